"""Exact points of a region: simple ones first, then edges and many scales. The same on every run."""

import math
import random
from collections.abc import Iterator
from fractions import Fraction
from itertools import count, islice, takewhile
from typing import NamedTuple

from symverify.budget import memo, spend
from symverify.core.algebra import canonical, divide, negate
from symverify.numeric.balls import Real, ball, ends
from symverify.numeric.evaluate import evaluate, holds
from symverify.numeric.floats import approximate, compile_float
from symverify.prover.region import Region
from symverify.prover.unknowns_solved import affine, unknowns, unknowns_of
from symverify.syntax.tree import COMPARISONS, Node, make, num, substitute

SIMPLE = tuple(
    map(Fraction, ("1", "0", "2", "-1", "1/2", "3", "-2", "1/3", "4", "-1/2", "1/4", "3/4", "5", "10", "-3"))
)
# After so many points at which a hypothesis has no value, and none that is admitted, there is no hope.
_PATIENCE = 16
# The effort of sampling does not grow with the number of unknowns beyond this.
_COORDINATES = 8
_SHARES = tuple(map(Fraction, ("1/2", "1/4", "3/4", "1/3", "2/3", "1/10", "9/10", "1/100", "99/100")))


class Sample(NamedTuple):
    """Closed terms for the unknowns, and the same as floats."""

    point: dict[Node, Node]
    floats: list[float]


class _Edge(NamedTuple):
    """The hypothesis slope*x + rest (op) 0, whose solution for x is `root`."""

    op: str
    slope: Node
    root: Node
    others: frozenset[Node]


class _End(NamedTuple):
    value: Fraction
    closed: bool


@memo
def sampler(region: Region, variables: tuple[Node, ...]) -> "Sampler":
    return Sampler(region, variables)


def sampler_for(region: Region, *nodes: Node) -> "Sampler":
    return sampler(region, unknowns([*nodes, *_readable(region)]))


def _readable(region: Region) -> list[Node]:
    """That a point lies in some unknown set rules none out."""
    return [
        fact
        for fact in region.facts
        if fact.op in COMPARISONS or fact.op == "or" or (fact.op in ("in", "notin") and fact.args[1].op == "const")
    ]


class Sampler:
    """The points satisfy the hypotheses in floating point only; a verdict has to check them again."""

    def __init__(self, region: Region, variables: tuple[Node, ...]) -> None:
        self.region, self.variables = region, variables
        self._edges: dict[Node, list[_Edge]] = {x: [] for x in variables}
        for fact in (fact for fact in region.facts if fact.op in ("gt", "ge", "eq")):
            for x in self._edges.keys() & unknowns_of(fact):
                if line := affine(fact.args[0], x):
                    root = divide(negate(line[1]), line[0])
                    self._edges[x].append(_Edge(fact.op, line[0], root, unknowns_of(fact) - {x}))
        self._tests = [compile_float(_tolerant(fact), variables) for fact in _readable(region)]
        self._drawn: list[Sample | None] = []
        self._unreadable = 0.0

    def samples(self, wanted: int) -> Iterator[Sample]:
        """Up to so many points; fewer if the region is hard to hit, or they have many coordinates."""
        wanted = min(wanted, 1 + _COORDINATES * wanted // max(len(self.variables), 1))
        tries = takewhile(lambda _: self._unreadable < _PATIENCE, range(4 * wanted))
        return islice((sample for i in tries if (sample := self._nth(i)) is not None), wanted)

    def _nth(self, i: int) -> Sample | None:
        while len(self._drawn) <= i:
            self._drawn.append(self._draw(len(self._drawn)) if self.variables or not self._drawn else None)
        return self._drawn[i]

    def admits(self, floats: list[float]) -> bool:
        for test in self._tests:
            if (met := test(floats)) != 1:
                self._unreadable += math.isnan(met)
                return False
        self._unreadable = -math.inf
        return True

    def sample(self, point: dict[Node, Node]) -> Sample | None:
        spend(len(point))
        floats = [_float(point[x]) for x in self.variables]
        return Sample(point, floats) if not any(map(math.isnan, floats)) and self.admits(floats) else None

    def moved(self, point: dict[Node, Node], x: Node, value: Node) -> Sample | None:
        """The point with one value changed, and another adjusted if an equation calls for it."""
        point = {**point, x: value}
        for y in reversed(self.variables):
            if y != x and (edge := next((e for e in self._edges[y] if e.op == "eq" and x in e.others), None)):
                point[y] = canonical(substitute(edge.root, {u: point[u] for u in edge.others}))
                break
        return self.sample(point)

    def _draw(self, i: int) -> Sample | None:
        rng = random.Random(i)
        order = list(self.variables)
        if i > 3:
            rng.shuffle(order)
        order = self._along_edges(order)
        order.sort(key=lambda x: any(edge.op == "eq" for edge in self._edges[x]) and x not in self.region.integers)
        point: dict[Node, Node] = {}
        try:
            for x in order:
                point[x] = self._choose(x, point, rng, i)
        except ArithmeticError:
            return None
        return self.sample(point)

    def _along_edges(self, order: list[Node]) -> list[Node]:
        """Each unknown as soon as an edge ties it to those before, so that a chain is fixed link by link."""
        if len(order) < 3:
            return order
        rank, found, pending = {x: i for i, x in enumerate(order)}, dict[Node, None](), order[::-1]
        while pending:
            if (x := pending.pop()) not in found:
                found[x] = None
                tied = {y for edge in self._edges[x] for y in edge.others if y in rank and y not in found}
                pending += sorted(tied, key=rank.__getitem__, reverse=True)
        return list(found)

    def _choose(self, x: Node, point: dict[Node, Node], rng: random.Random, i: int) -> Node:
        spend(25)
        lows, highs = list[_End](), list[_End]()
        for edge in self._edges[x]:
            if edge.others <= point.keys() and (slope := _value(edge.slope, point)) != 0:
                root = _value(edge.root, point)
                if edge.op == "eq" or (edge.op == "ge" and type(root) is not Fraction and rng.random() < 0.1):
                    return canonical(substitute(edge.root, point))
                (lows if slope > 0 else highs).append(_end(root, edge.op == "ge", slope > 0))
        box_low, box_high = self.region.box.get(x, (-math.inf, math.inf))
        if not lows and math.isfinite(box_low):
            lows.append(_End(Fraction(box_low), False))
        if not highs and math.isfinite(box_high):
            highs.append(_End(Fraction(box_high), False))
        low, high = max(lows, key=lambda e: (e.value, not e.closed), default=None), min(highs, default=None)
        whole = x in self.region.integers
        for value in islice(_proposals(low, high, list(point.values()), rng, i), 12):
            value = Fraction(math.ceil(value)) if whole else value
            if _inside(value, low, high):
                return num(value)
        raise ArithmeticError


def _value(term: Node, point: dict[Node, Node]) -> Real:
    """Most edges are a number or another unknown, which need no evaluator."""
    term = point.get(term, term)
    return term.value if term.op == "num" else evaluate(term, point)


def _end(root: Real, closed: bool, lower: bool) -> _End:
    if type(root) is Fraction:
        return _End(root, closed)
    return _End(
        Fraction(f"{float(ends(ball(root))[0]):.12e}") * (1 + Fraction(1 if lower == (root > 0) else -1, 10**11)), True
    )


def _inside(value: Fraction, low: _End | None, high: _End | None) -> bool:
    # In integers, since Fraction's own comparisons are slow. A closed end gives 1 to spare.
    top, bottom = value.as_integer_ratio()
    if low is not None and top * low.value.denominator + low.closed <= low.value.numerator * bottom:
        return False
    return high is None or top * high.value.denominator < high.value.numerator * bottom + high.closed


def _proposals(
    low: _End | None, high: _End | None, others: list[Node], rng: random.Random, i: int
) -> Iterator[Fraction]:
    edges = [end.value for end in (low, high) if end is not None]
    if i < 12:
        start = 0 if i == 0 else i if not others else rng.randrange(i + 1)
        yield from (value for value in SIMPLE[start:] if _inside(value, low, high))
    reach = 2 if i < 48 else 6 if i < 160 else 30
    for _ in count():
        kind = rng.random()
        size = (
            rng.randint(1, 9) * Fraction(10) ** rng.randint(-reach, reach - 1)
            if kind < 0.5
            else Fraction(rng.randint(1, 120), 20)
        )
        if edges and kind > 0.88:
            yield rng.choice(edges)
        elif others and 0.8 < kind <= 0.88:
            yield rng.choice(others).value + rng.choice((0, 1, -1)) * Fraction(10) ** -rng.randint(1, reach)
        elif len(edges) == 2:
            share = (
                size / (1 + size)
                if kind < 0.3
                else rng.choice(_SHARES)
                if kind < 0.5
                else Fraction(rng.randint(1, 39), 40)
            )
            first, last = rng.sample(edges, 2)
            yield first + share * (last - first)
        elif edges and rng.random() < 0.7:
            yield edges[0] + (size if low else -size)
        else:
            yield rng.choice((size, -size, rng.choice(SIMPLE)))


def _float(node: Node) -> float:
    top, bottom = node.value.as_integer_ratio()
    return top / bottom if node.op == "num" and top.bit_length() < 990 else approximate(node)


def _tolerant(fact: Node) -> Node:
    """A point on a closed edge may round to either side of it."""
    if fact.op == "eq":
        return make("le", make("abs", fact.args[0] - fact.args[1]), Fraction(1, 10**9))
    return make("ge", fact.args[0], Fraction(-1, 10**13)) if fact.op == "ge" else fact


def fails_somewhere(value: Node, region: Region, *, strict: bool = False, wanted: int = 40) -> bool:
    """Whether samples show that `value` >= 0, or > 0, is not worth trying to prove."""
    return is_violated(make("gt" if strict else "ge", value, 0), region, wanted)


def is_violated(formula: Node, region: Region, wanted: int) -> bool:
    """Whether the formula is false at one of so many samples."""
    points = sampler_for(region, formula)
    test = compile_float(_tolerant(formula), points.variables)
    suspects = (point for point, floats in points.samples(wanted) if test(floats) == 0)
    return any(
        holds(make("not", formula), point, precisions=(160,))
        and all(holds(fact, point, precisions=(160,)) is not False for fact in _readable(region))
        for point in islice(suspects, 3)
    )
