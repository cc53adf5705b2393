"""The part of the context that one step needs."""

from collections import defaultdict
from collections.abc import Iterable

from symverify.engine.prepare import connected
from symverify.notes.context import Context, Fact, Kind, parameters
from symverify.notes.names import MOMENTS, is_capital, name_of, unbarred
from symverify.notes.tasks import Snapshot
from symverify.syntax.tree import TRUE, Facts, Node, ordered, sym

_MOST_DOUBTS = 6
_COUNTERS = frozenset(map(sym, "ij"))


def snapshot(context: Context, claim: Node) -> Snapshot:
    live = tuple(formula for formula, life in context.declared if not life.over)
    relevant = connected(claim.free, live)
    declared = _distinct(formula for formula in live if not formula.free or formula in relevant)
    context.used.update(declared)
    facts, reach = _gathered(context, claim, declared)
    defined = {fact.name for fact in facts if fact.kind is Kind.DEFINITION}
    by_kind: dict[Kind, list[Node]] = defaultdict(list)
    for fact in facts:
        if fact.kind is Kind.VALUE and _is_observed(fact.name, claim):
            continue
        # What the text says of a matrix that it has defined is a claim, not a hypothesis.
        if fact.kind is not Kind.SHAPE or fact.name not in defined or fact.slot in ("size", "vector", "matrix"):
            by_kind[fact.kind].append(fact.formula)
    firm, presumed, doubts = _hypotheses(context, reach - (_COUNTERS - claim.free))
    return Snapshot(
        declared,
        _distinct([*by_kind[Kind.DEFINITION], *by_kind[Kind.LAW], *by_kind[Kind.SHAPE], *(f.formula for f in firm)]),
        _distinct(by_kind[Kind.REWRITE]),
        _distinct(by_kind[Kind.VALUE]),
        _distinct(fact.formula for fact in presumed),
        _distinct(f.formula for f in sorted(doubts, key=lambda f: -f.number) if f.formula != claim)[:_MOST_DOUBTS],
        not any(fact.life.over for fact in facts if fact.kind is Kind.VALUE),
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
        new |= {unbarred(symbol) for symbol in new}
        lasting = [f for x in ordered(new - reach) for f in context.current(x, Kind.LAW, Kind.SHAPE) if f not in facts]
        facts.update(dict.fromkeys([*meanings, *general, *lasting]))
        reach |= new
        terms = [fact.formula for fact in lasting] + [fact.formula.args[1] for fact in general]
    return list(facts), reach


def _hypotheses(context: Context, reach: set[Node]) -> tuple[list[Fact], list[Fact], list[Fact]]:
    """Those that are in force, those that may be presumed, and those that only cast doubt on a failure."""
    firm: list[Fact] = []
    presumed: list[Fact] = []
    doubts: list[Fact] = []
    for symbol in ordered(reach):
        ranges, lapsed = context.ranges(symbol)
        firm += ranges
        for fact in lapsed:
            (doubts if any(other.name == fact.name for other in ranges) else presumed).append(fact)
        presumed += [f for f in context.current(symbol, Kind.CUSTOM) if f.slot != "custom" or not (ranges or lapsed)]
        for fact in context.current(symbol, Kind.CASE, Kind.DOUBT):
            free = fact.formula.free
            if fact.kind is Kind.CASE and free <= reach and not fact.life.over:
                firm.append(fact)
            elif fact.kind is Kind.CASE and free <= reach and _is_abstract(fact.formula):
                presumed.append(fact)
            elif 2 * len(free & reach) > len(free):
                doubts.append(fact)
    return firm, presumed, doubts


def _is_observed(name: Node, claim: Node) -> bool:
    """In P(Z > 1.2), an earlier Z = 1.2 was one outcome, and does not make Z a constant."""
    chances = [part for part in claim.walk() if part.op == "P" or part.op in MOMENTS]
    return any(name.free <= part.free and (is_capital(name) or part.free == name.free) for part in chances)


def _is_abstract(formula: Node) -> bool:
    """A bound on the minimum of an unknown function is set down once, and then cited in words."""
    return formula.op != "eq" and not formula.ops.isdisjoint({"inf", "min_over", "argmin", "forall"})


def _distinct(formulas: Iterable[Node]) -> Facts:
    return tuple(formula for formula in dict.fromkeys(formulas) if formula != TRUE)
