"""The part of the context that one step needs."""

from collections.abc import Iterable

from symverify.core.parts import INDEX_LETTERS, free_in
from symverify.engine.prepare import connected
from symverify.notes.context import Context, Fact, Kind, parameters
from symverify.notes.names import IDENTITIES, MOMENTS, is_capital, name_of, unbarred
from symverify.notes.tasks import Snapshot
from symverify.syntax.tree import COMPARISONS, TRUE, Facts, Node, ordered, sym

_MOST_DOUBTS = 6
_SIZES = ("size", "vector", "matrix")
_COUNTERS = frozenset(map(sym, "ij"))


def snapshot(context: Context, claim: Node) -> Snapshot:
    live = tuple(formula for formula, life in context.declared if not life.over)
    relevant = connected(claim.free, live)
    declared = _formulas(formula for formula in live if not formula.free or formula in relevant)
    context.used.update(declared)
    facts, reach = _gathered(context, claim, declared)
    parts = {part for node in (claim, *(fact.formula for fact in facts)) for part in node.walk()}
    defined = {fact.name for fact in facts if fact.kind is Kind.DEFINITION}
    # What the text says of a matrix that it has defined is a claim, not a hypothesis.
    lasting = [
        f for f in facts if f.kind is Kind.LAW or (f.kind is Kind.SHAPE and (f.name not in defined or f.slot in _SIZES))
    ]
    values = [fact for fact in facts if fact.kind is Kind.VALUE and not _is_observed(fact.name, claim)]
    firm, presumed, doubts = _hypotheses(context, reach - (_COUNTERS - claim.free), parts)
    return Snapshot(
        declared,
        stated=_of([*(fact for fact in facts if fact.kind is Kind.DEFINITION), *lasting, *firm]),
        rewrites=_of(fact for fact in facts if fact.kind is Kind.REWRITE),
        values=_of(values),
        presumed=_of(presumed),
        doubts=_of(f for f in sorted(doubts, key=lambda f: -f.number) if f.formula != claim)[:_MOST_DOUBTS],
        values_are_near=not any(fact.life.over for fact in values),
        natures=_of(fact for x in ordered(reach) for fact in context.current(x, Kind.NATURE)),
        withheld=any(
            context.meaning(part, Kind.DEFINITION) not in (None, *facts) for part in claim.walk() if part.op == "index"
        ),
    )


def _gathered(context: Context, claim: Node, declared: Facts) -> tuple[list[Fact], set[Node]]:
    """The definitions, laws and shapes that the claim leads to, and all the symbols in them."""
    fixed = {name_of(formula.args[0]) for formula in declared if formula.op == "define"}
    terms, facts, reach = [claim, *declared], dict[Fact, None](), set[Node]()
    while terms:
        meanings = [fact for fact in context.meanings_in(*terms) if fact not in facts and fact.name not in fixed]
        # A value stands in for the general definition only in its own example.
        hidden = [context.meaning(fact.name, Kind.DEFINITION) for fact in meanings if fact.kind is Kind.VALUE]
        general = [fact for fact in hidden if fact is not None and fact not in facts and not parameters(fact)]
        new = set().union(*(t.free for t in terms), *(f.formula.free.difference(parameters(f)) for f in meanings))
        new = (new | set(map(unbarred, new))) - reach
        lasting = [f for x in ordered(new) for f in context.current(x, Kind.LAW, Kind.SHAPE) if f not in facts]
        classes = [f.formula.args[1] for x in ordered(new) for f in context.ranges(x)[0] if f.slot in ("set", "best")]
        facts.update(dict.fromkeys([*meanings, *general, *lasting]))
        reach |= new
        terms = [f.formula for f in lasting if f.formula.op != "maps"] + [f.formula.args[1] for f in general] + classes
    return list(facts), reach


def _hypotheses(context: Context, reach: set[Node], parts: set[Node]) -> tuple[list[Fact], list[Fact], list[Fact]]:
    """Those that are in force, those that may be presumed, and those that only cast doubt on a failure."""
    firm: list[Fact] = []
    presumed: list[Fact] = []
    doubts: list[Fact] = []
    for symbol in ordered(reach):
        # The range of x_0 is of no use to a step about x_1, but that of x_i is.
        ranges, lapsed = (
            [f for f in found if f.name.op != "index" or f.name in parts or f.name.free & INDEX_LETTERS]
            for found in context.ranges(symbol)
        )
        firm += ranges
        for fact in lapsed:
            (doubts if any(other.name == fact.name for other in ranges) else presumed).append(fact)
        presumed += [f for f in context.current(symbol, Kind.CUSTOM) if f.slot != "custom" or not (ranges or lapsed)]
        for fact in context.current(symbol, Kind.CASE, Kind.DOUBT):
            free = fact.formula.free - IDENTITIES - _sizes(fact.formula)
            if fact.kind is Kind.CASE and free <= reach and not fact.life.over:
                firm.append(fact)
            elif fact.kind is Kind.CASE and free <= reach and _is_abstract(fact.formula):
                presumed.append(fact)
            elif 2 * len(free & reach) > len(free):
                doubts.append(fact)
    # Of "for p < q" and "for q < p", in two rows of one display, only the later holds.
    bounds = [
        fact for fact in (*firm, *presumed) if fact.kind is Kind.RANGE and fact.formula.op in ("lt", "le", "gt", "ge")
    ]
    stale = [f for f in presumed if any(g.number > f.number and _is_converse(f.formula, g.formula) for g in bounds)]
    return firm, [fact for fact in presumed if fact not in stale], doubts


def _sizes(formula: Node) -> frozenset[Node]:
    """The k of I_k."""
    return free_in(*(part for part in formula.walk() if part.op == "index" and part.args[0] in IDENTITIES))


def _is_converse(first: Node, second: Node) -> bool:
    same_way = (first.op in ("lt", "le")) == (second.op in ("lt", "le"))
    return first.op in ("lt", "le", "gt", "ge") and first.args == (second.args[::-1] if same_way else second.args)


def _is_observed(name: Node, claim: Node) -> bool:
    """In P(Z > 1.2), an earlier Z = 1.2 was one outcome, and does not make Z a constant."""
    chances = [part for part in claim.walk() if part.op == "P" or part.op in MOMENTS]
    events = [event for part in chances for event in part.walk() if event.op in COMPARISONS]
    return any(event.args[0] == name for event in events) or any(
        name.free <= part.free and (is_capital(name) or part.free == name.free) for part in chances
    )


def _is_abstract(formula: Node) -> bool:
    """A bound on the minimum of an unknown function is set down once, and then cited in words."""
    return formula.op != "eq" and not formula.ops.isdisjoint({"inf", "min_over", "argmin", "forall"})


def _of(facts: Iterable[Fact]) -> Facts:
    return _formulas(fact.formula for fact in facts)


def _formulas(formulas: Iterable[Node]) -> Facts:
    return tuple(formula for formula in dict.fromkeys(formulas) if formula != TRUE)
