"""The part of the context that one step needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache  # noqa: TID251 (reading a note is no question)

from symverify.core.parts import INDEX_LETTERS, free_in
from symverify.engine.prepare import connected
from symverify.notes.context.store import MEANINGS, Context, Record
from symverify.notes.names import (
    IDENTITIES,
    PROBABILITY_OPERATORS,
    contains,
    family,
    head,
    is_capital,
    is_signature,
    is_variable,
    name_of,
    symbols,
    unbarred,
)
from symverify.notes.tasks import Fact, Kind, Reach, Source
from symverify.syntax.tree import COMPARISONS, TRUE, Facts, Node, ordered

_MOST_MEANINGS = 24
_SIGNS = {op: Node("text", name=op) for op in ("norm", "inner")}


def declared(context: Context, claim: Node) -> list[Fact]:
    """What directives assume of the claim's symbols."""
    live = tuple(formula for formula, lifetime in context.declared if not lifetime.over)
    relevant = connected(claim.free, live)
    formulas = [f for f in dict.fromkeys(live) if f != TRUE and (not f.free or f in relevant)]
    context.used.update(formulas)
    kinds = (Kind.DEFINITION if formula.op == "define" else Kind.HYPOTHESIS for formula in formulas)
    return [
        Fact(formula, kind, Source.DIRECTIVE, Reach.ARGUMENT) for formula, kind in zip(formulas, kinds, strict=True)
    ]


def gather(context: Context, terms: Sequence[Node], assumed: Facts = ()) -> list[Record]:
    """The records that these terms lead to, oldest first. `assumed` by directives, a definition overrides the text."""
    search = _Search(context, {name_of(formula.args[0]) for formula in assumed if formula.op == "define"})
    for term in (*terms, *assumed):
        search.visit(term)
    return sorted(search.finish(terms), key=lambda record: record.number)


class _Search:
    """`reach` holds the free symbols so far, and `uses` each part with the number of arguments that it is given."""

    def __init__(self, context: Context, fixed: set[Node]) -> None:
        self.context, self.fixed = context, fixed
        self.found: dict[Record, None] = {}
        self.waiting: dict[Record, None] = {}
        self.reach: set[Node] = set()
        self.uses: set[tuple[Node, int | None]] = set()

    def visit(self, term: Node, parameters: Facts = ()) -> None:
        letters = term.free.difference(parameters)
        self.uses |= _all_uses(term)
        new = ordered((letters | set(map(unbarred, letters))) - self.reach)
        self.reach.update(new)
        for symbol in (*new, *(sign for op, sign in _SIGNS.items() if op in term.ops)):
            self.waiting.update((r, None) for r in self.context.records(symbol) if r not in self.found)

    def finish(self, claims: Sequence[Node]) -> list[Record]:
        while due := [record for record in self.waiting if self._leads_on(record)]:
            for record in due:
                del self.waiting[record]
                if _is_special(record, claims[0]):
                    self.found[replace(record, kind=Kind.QUALIFIED)] = None
                elif len(self.found) < _MOST_MEANINGS and not (
                    _is_observed(record, claims) or _is_varied(record, claims[0])
                ):
                    self._take(record)
        rest = [record for record in self.waiting if self._bears(record)]
        defined = {record.name for record in self.found if record.kind is Kind.DEFINITION}
        ranged = {record.name for record in (*self.found, *rest) if record.slot in ("low", "high", "set")}
        return [r for r in (*self.found, *rest) if r.formula != TRUE and not _is_redundant(r, defined, ranged)]

    def _take(self, record: Record) -> None:
        self.found[record] = None
        formula = record.formula
        if record.kind in MEANINGS:
            left, body = formula.args
            parameters = left.args[1:] if record.kind is Kind.DEFINITION and is_signature(left) else ()
            self.visit(body, parameters)
            # A risk R(g) applies what it is given, so the h of R(h) is used as a function.
            applied = {part.args[0] for part in body.walk() if part.op == "call"}
            calls = [use.args[1:] for use, _ in self.uses if use.op == "call" and use.args[:1] == left.args[:1]]
            self.uses |= {(x, -1) for own in calls for x, p in zip(own, parameters, strict=False) if p in applied}
        elif formula.op != "maps":
            self.visit(formula)

    def _leads_on(self, record: Record) -> bool:
        """Whether it is a meaning, law or sort of something that is used, and so brings in its own symbols."""
        name, left = record.name, record.formula.args[0] if record.formula.args else TRUE
        if record.kind is Kind.TERM:
            return (name, None) in self.uses
        if record.kind in MEANINGS:
            arities = (len(left.args) - 1, -1) if left.op == "call" else (None,)
            return name not in self.fixed and any((name, arity) in self.uses for arity in arities)
        slot = record.slot[0] if isinstance(record.slot, tuple) else record.slot
        return record.kind is Kind.HYPOTHESIS and slot in ("law", "moment", "sort", "set", "best")

    def _bears(self, record: Record) -> bool:
        name = record.name
        if record.kind in MEANINGS or record.slot == "parameter":
            return False
        if is_variable(name):
            # The range of x_0 is of no use to a step about x_1, but that of x_i is.
            return name.op != "index" or (name, None) in self.uses or not name.free.isdisjoint(INDEX_LETTERS)
        sizes = free_in(*(part for part in name.walk() if part.op == "index" and part.args[0] in IDENTITIES))
        return name.free - IDENTITIES - INDEX_LETTERS - sizes <= self.reach or record.formula.op == "indep"


def _is_redundant(record: Record, defined: set[Node], ranged: set[Node]) -> bool:
    """What the text says of a matrix that it has defined is a claim, and a custom gives way to a stated range."""
    slot = record.slot
    if isinstance(slot, tuple) and slot[0] == "sort" and record.formula.op == "in":
        return record.name in defined and slot[1] not in ("size", "vector", "matrix")
    return slot == "custom" and record.name in ranged


@lru_cache(maxsize=1 << 10)
def _all_uses(term: Node) -> frozenset[tuple[Node, int | None]]:
    """Under a sum over k, only a formula for every p_k says what p_k is."""
    found = [(part, arity) for part, arity in _uses(term) if part.op != "index" or part.free <= term.free]
    return frozenset(found + [(family(part), arity) for part, arity in _uses(term) if part.op == "index"])


def _uses(node: Node, arity: int | None = None) -> Iterator[tuple[Node, int | None]]:
    """Each part that could have a meaning, with the number of arguments that it is given (-1 for any)."""
    if node.op in ("num", "const"):
        return
    yield node, arity
    if node.op == "call":
        yield from _uses(node.args[0], len(node.args) - 1)
    elif node.op in ("prime", "gradient", "derivative") and is_variable(node.args[0]):
        yield from _uses(node.args[0], arity)
        yield from _uses(node.args[0], -1)
    if node.op == "opaque" or (node.op == "call" and node.args[0].name == "KL"):
        # The subscript of a mean, and the argument of a divergence, may name a density.
        laws = node.args[1:3] if node.op == "call" else node.args[:1]
        yield from ((law, -1) for law in laws if is_variable(law))
    if node.op != "index":
        for arg in node.args[node.op == "call" :]:
            yield from _uses(arg)


def _is_varied(record: Record, claim: Node) -> bool:
    """A derivative in x that is set equal to a formula in x is meant for every x, and not only at x = m + s.

    With x = 2t it is a change of variable, which stays: then t moves with x.
    """
    if record.kind not in MEANINGS or claim.op not in COMPARISONS or len(record.formula.args[1].free) < 2:
        return False
    is_variable_of = any(part.op == "derivative" and part.args[1] == record.name for part in claim.walk())
    return is_variable_of and all(record.name in side.free for side in claim.args)


def _is_special(record: Record, claim: Node) -> bool:
    """A formula with a name on both sides is general. What the name was in an example would make it a special case."""
    if record.kind not in MEANINGS or not record.inherited or claim.op not in COMPARISONS:
        return False
    left, body = record.formula.args
    is_constant = head(body) in IDENTITIES or not symbols(body)
    return (record.lifetime.example or is_constant) and all(contains(side, name_of(left)) for side in claim.args)


def _is_observed(record: Record, claims: Sequence[Node]) -> bool:
    """In P(Z > 1.2), an earlier Z = 1.2 was one outcome, and does not make Z a constant."""
    if record.kind is not Kind.VALUE:
        return False
    name = record.name
    chances = [
        part
        for claim in claims
        for part in claim.walk()
        if part.op in PROBABILITY_OPERATORS and head(name) in part.free
    ]
    events = [event for part in chances for event in part.walk() if event.op in COMPARISONS]
    return any(event.args[0] == name for event in events) or any(
        is_capital(name) or p.free == name.free for p in chances
    )
