"""A function on a region that inequalities describe, and its integral as iterated integrals and sums."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cmp_to_key
from itertools import islice, pairwise, permutations
from typing import NamedTuple, TypeVar

from symverify.calculation.isolation import alternatives, settled, spans
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core.algebra import canonical
from symverify.core.logic import negation
from symverify.core.no_method import NoMethod
from symverify.core.parts import piecewise, replaced, summed
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.limits import infinite
from symverify.prover.provisos import Unsettled
from symverify.syntax.tree import INTEGERS, MINUS_ONE, ONE, TRUE, ZERO, Facts, Node, all_of, make, substitute

T = TypeVar("T")
KINKS = frozenset({"abs", "max", "min", "sign", "indicator", "piecewise"})
_OPERATORS = frozenset({"sum", "integral"})
_MOST_ORDERS = 3


class Cell(NamedTuple):
    """`weight` where the conditions hold. `terms` are carried along, and change with the variables."""

    conditions: Facts
    weight: Node
    terms: tuple[Node, ...] = ()

    def where(self, values: dict[Node, Node]) -> Cell:
        conditions, terms = (
            tuple(substitute(node, values) for node in nodes) for nodes in (self.conditions, self.terms)
        )
        return Cell(conditions, substitute(self.weight, values), terms)

    def restricted(self, formula: Node) -> list[Cell]:
        return [self._replace(conditions=self.conditions + further) for further in alternatives(formula)]


class Piece(NamedTuple):
    over: Range
    formula: Node


def smooth_cells(cell: Cell, variables: Sequence[Node], work: Worksheet) -> Iterator[Cell]:
    """The cell, cut wherever a term in these variables has a kink or a jump."""
    nodes = (*cell.conditions, cell.weight, *cell.terms)
    for place, node in enumerate(nodes):
        kink = next((part for part in node.walk() if part.op in KINKS and not part.free.isdisjoint(variables)), None)
        if kink is None:
            continue
        before, after = cell.conditions[:place], cell.conditions[place:]
        for condition, value in _branches(kink):
            for further in alternatives(condition):
                if not any(work.knowing(*before).holds(negation(part)) for part in further):
                    *rest, weight = (replaced(part, {kink: value}) for part in (*after, cell.weight))
                    terms = tuple(replaced(term, {kink: value}) for term in cell.terms)
                    yield from smooth_cells(Cell((*before, *further, *rest), weight, terms), variables, work)
        return
    if canonical(cell.weight) != ZERO:
        yield cell


def _branches(kink: Node) -> list[tuple[Node, Node]]:
    first, *others = kink.args
    if kink.op == "sign":
        return [(make(op, first, 0), value) for op, value in (("lt", MINUS_ONE), ("eq", ZERO), ("gt", ONE))]
    if kink.op == "abs":
        return [(make("lt", first, 0), -first), (make("ge", first, 0), first)]
    if kink.op == "indicator":
        return [(first, ONE), (make("not", first), ZERO)]
    if kink.op == "piecewise":
        if others[0] == TRUE:
            return [(TRUE, first)]
        if not others[1:]:
            raise Obstacle("{} is not defined everywhere", kink)
        return [(others[0], first), (make("not", others[0]), kink.with_args(others[1:]))]
    if not others:
        return [(TRUE, first)]
    rest = kink.with_args(others) if others[1:] else others[0]
    wins = make("ge" if kink.op == "max" else "le", first, rest)
    return [(wins, first), (negation(wins), rest)]


def iterated(cells: Sequence[Cell], order: Sequence[Node], discrete: frozenset[Node], work: Worksheet) -> list[Cell]:
    """With these variables integrated or summed out, the innermost first. The operators are left as they are."""
    found = [part for cell in cells for part in smooth_cells(cell._replace(terms=()), order, work)]
    found = [cell._replace(weight=canonical(cell.weight)) for cell in found]
    for x in order:
        found = [part for cell in found for part in _without(cell, x, work, discrete=x in discrete)]
    return found


def _without(cell: Cell, x: Node, work: Worksheet, *, discrete: bool) -> Iterator[Cell]:
    for span in spans(cell.conditions, x, work, discrete=discrete):
        if not span.is_point:
            yield Cell(span.conditions, Range(x, span.low.value, span.high.value, discrete).operator(cell.weight))
        elif discrete:
            yield Cell(span.conditions, substitute(cell.weight, {x: span.low.value}))


def in_some_order(variables: Sequence[Node], bound: Sequence[Node], attempt: Callable[[Sequence[Node]], T]) -> T:
    """The result for the first order of integration that has one.

    If none has, a doubt that is free of the `bound` variables is raised first, since cases can settle it.
    """
    failures: list[NoMethod] = []
    for order in islice(permutations(reversed(variables)), _MOST_ORDERS):
        try:
            return attempt(order)
        except NoMethod as failure:
            failures.append(failure)
    raise next((f for f in failures if isinstance(f, Unsettled) and f.cases[0].free.isdisjoint(bound)), failures[0])


def stages(node: Node, work: Worksheet) -> list[Node]:
    """The node, and what it becomes as its operators are evaluated from the inside. The last is its value."""
    found = [node]
    while not found[-1].ops.isdisjoint(_OPERATORS):
        found.append(_innermost(found[-1], work))
    return [*found, work.tidy(found[-1])]


def _innermost(node: Node, work: Worksheet) -> Node:
    if node.op not in _OPERATORS:
        return node.map(lambda arg: _innermost(arg, work)) if node.ops & _OPERATORS else node
    if node.args[0].ops.isdisjoint(_OPERATORS):
        return work.closed(node)
    inside = work.apart(node.args[1]).under(*Range.of(node).facts)
    return node.with_args([_innermost(node.args[0], inside), *node.args[1:]])


def total(cells: Sequence[Cell], variables: Sequence[Node], discrete: frozenset[Node], work: Worksheet) -> list[Node]:
    """The stages of the integral over all the variables. That their order may be changed is for the caller to show."""

    def attempt(order: Sequence[Node]) -> list[Node]:
        parts = iterated(cells, order, discrete, work)
        return stages(summed([part.weight for part in parts if all(map(work.decides, part.conditions))]), work)

    return in_some_order(variables, variables, attempt)


def is_null(cells: Sequence[Cell], variables: Sequence[Node], discrete: frozenset[Node], work: Worksheet) -> bool:
    """Whether the cells were shown to have no volume."""
    try:
        return not iterated([Cell(cell.conditions, ONE) for cell in cells], variables[::-1], discrete, work)
    except NoMethod:
        return False


def pieces_of(cells: Sequence[Cell], x: Node, work: Worksheet, *, discrete: bool) -> list[Piece]:
    """The sum of cells in one variable, on ranges that do not overlap, from left to right."""
    ranges = []
    for cell in cells:
        for span in settled(cell.conditions, x, work, discrete=discrete):
            if span.is_point and discrete and not work.holds(make("in", span.low.value, INTEGERS)):
                raise Obstacle("{} takes the value {}, which is not an integer", x, span.low.value)
            if discrete or not span.is_point:
                ranges.append((span.low.value, _shifted(span.high.value, int(discrete)), cell.weight))

    def compare(left: Node, right: Node) -> int:
        if infinite(left) or infinite(right):
            return infinite(left) - infinite(right)
        if work.equal(left, right):
            return 0
        return 1 if work.holds(make("ge", left, right)) or not work.decides(make("le", left, right)) else -1

    ends: list[Node] = []
    for end in (end for low, high, _ in ranges for end in (low, high)):
        if not any(work.equal(end, other) for other in ends):
            ends.append(end)
    ends.sort(key=cmp_to_key(compare))

    def place(end: Node) -> int:
        return next(i for i, other in enumerate(ends) if work.equal(end, other))

    found: list[Piece] = []
    for i, (low, high) in enumerate(pairwise(ends)):
        if weights := [weight for first, last, weight in ranges if place(first) <= i < place(last)]:
            found.append(Piece(Range(x, low, _shifted(high, -int(discrete)), discrete), summed(weights)))
    return found


def _shifted(end: Node, step: int) -> Node:
    return end if infinite(end) else canonical(end + step)


def as_term(pieces: Sequence[Piece]) -> Node:
    """The function that is 0 outside its pieces."""
    branches = [(piece.formula, all_of(piece.over.facts)) for piece in pieces]
    return branches[0][0] if branches[0][1] == TRUE else piecewise([*branches, (ZERO, TRUE)])
