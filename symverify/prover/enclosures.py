"""Inequalities by enclosures. In one variable, derivatives settle the tight points and the tails."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from symverify.core.algebra import at, canonical
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.proof import Proof, say
from symverify.numeric.bisection import positive_on, tight_enclosure
from symverify.numeric.evaluate import holds
from symverify.numeric.floats import approximate, compile_float
from symverify.numeric.intervals import enclose
from symverify.prover import smt
from symverify.prover.conditions import all_evident, evident
from symverify.prover.extent import INFINITIES, approach, between, extent
from symverify.prover.goal import Goal
from symverify.prover.limits import MINUS_INFINITY
from symverify.prover.linear import affine, root_of, unknowns
from symverify.prover.normal import factored, is_zero
from symverify.prover.region import NEGATIVE, POSITIVE, Region
from symverify.prover.structure import isolations
from symverify.prover.zeros import candidate_zeros, simple_points
from symverify.syntax.tree import INFINITY, PI, Node, make, num

_MAX_DERIVATIVES = 10
_ANYWHERE = Region.of(())


def by_enclosures(goal: Goal) -> Proof | None:
    variables = unknowns([goal.value])
    if not variables or len(variables) > 3 or any(x.op != "sym" for x in variables):
        return None
    if len(variables) == 1:
        return _on_the_line(goal, variables[0])
    box = {x: goal.region.box.get(x, (-math.inf, math.inf)) for x in variables}
    if not all(math.isfinite(end) for ends in box.values() for end in ends) or goal._replace(op="gt").hopeless:
        return None
    if (pieces := positive_on(goal.value, box, goal.region.facts, 1500)) is None:
        return None
    reason = say("Interval arithmetic shows it to be positive on each of {} boxes.", num(pieces))
    return Proof("enclosure", goal.statement, reason, rests_on="Arb")


def _on_the_line(goal: Goal, x: Node) -> Proof | None:
    f, span = goal.value, extent(goal.region, x, goal.value)
    low = next((end.value for end in span.lows if not end.value.free), MINUS_INFINITY)
    high = next((end.value for end in span.highs if not end.value.free), INFINITY)
    marks = [low, *_tight_points(goal, x, _position(low), _position(high)), high]
    for mark in marks:
        if mark not in INFINITIES and not (
            evident(make("ne", x, mark), goal.region) or evident(make(goal.op, at(f, x, mark), 0))
        ):
            return None
    for left, right in pairwise(marks):
        ordered = left in INFINITIES or right in INFINITIES or holds(make("lt", left, right))
        cuts = [_Side(x, left, 1, right).cut(f), _Side(x, right, -1, left).cut(f)] if ordered else [None]
        if cuts[0] is None or cuts[1] is None or (cuts[0] < cuts[1] and not positive_on(f, {x: (cuts[0], cuts[1])})):
            return None
    places = make("set", *marks)
    reason = say(
        "Near each of {} the signs of the derivatives settle it, and between them interval arithmetic does.", places
    )
    return Proof("enclosure", goal.statement, reason, rests_on="Arb")


def _position(point: Node) -> float:
    return math.inf if point == INFINITY else -math.inf if point == MINUS_INFINITY else approximate(point)


def _tight_points(goal: Goal, x: Node, low: float, high: float) -> list[Node]:
    """Where the function is found to vanish exactly, and the points that the hypotheses leave out."""
    f, function = goal.value, compile_float(goal.value, [x])
    simple = [num(Fraction(p, q)) for q in range(1, 7) for p in range(-5 * q, 5 * q + 1) if math.gcd(p, q) == 1]
    turns = [canonical(PI * Fraction(k, 12)) for k in range(-48, 49) if k] if f.ops & {"sin", "cos", "tan"} else []
    candidates = [*simple, *turns, *candidate_zeros(derivative(f, x), x, goal.region)]
    candidates += simple_points(f, x, goal.region)
    found = {
        _position(point): point
        for point in candidates[::-1]
        if abs(function([_position(point)])) < 1e-9 and is_zero(at(f, x, point))
    }
    for fact in goal.region.facts:
        if fact.op == "ne" and fact.free == {x} and (line := affine(fact.args[0], x)):
            hole = root_of(line)
            found[_position(hole)] = hole
    return [found[position] for position in sorted(found) if low < position < high]


class _Sign(NamedTuple):
    """A strict sign that holds from just beside the point up to the cut with this number."""

    sign: int
    reach: int


class _Side:
    """One side of a point, or one tail. Each later cut is closer to the point."""

    def __init__(self, x: Node, point: Node, side: int, other: Node) -> None:
        self.x, self.point, self.side = x, point, side
        self.cuts = list(self._cuts(_position(point), _position(other)))

    def _cuts(self, here: float, other: float) -> Iterator[float]:
        if math.isinf(here):
            start = max(1.0, 2 * abs(other) if math.isfinite(other) else 0.0)
            yield from (-self.side * start * 2.0**k for k in (*range(8), *range(8, 200, 8)))
            return
        width = 2.0 ** math.floor(math.log2(min(abs(other - here) / 2, max(1.0, abs(here) / 2))))
        for k in (*range(8), *range(8, 100, 4)):
            cut = (round(here / (width / 2**k) * 8) / 8 + self.side) * (width / 2**k)
            if not holds(make("gt", self.side * (num(Fraction(cut)) - self.point), 0)):
                return
            yield cut

    def _stretch(self, reach: int) -> Region:
        near, cut = self.point, num(Fraction(self.cuts[reach]))
        inner = between(self.x, [near], []) if self.side > 0 else between(self.x, [], [near])
        return _ANYWHERE.given(*inner, make("le" if self.side > 0 else "ge", self.x, cut))

    def cut(self, f: Node) -> float | None:
        """A number such that f is positive from just beside the point up to it."""
        found = self._sign(f, 0, _MAX_DERIVATIVES) if self.cuts else None
        return self.cuts[found.reach] if found is not None and found.sign > 0 else None

    def _sign(self, f: Node, reach: int, depth: int) -> _Sign | None:
        if direct := self._enclosed(f, reach):
            return direct
        constant, powers = factored(f, self._stretch(reach))
        sign = (constant > 0) - (constant < 0)
        for base, k in powers:
            found = self._enclosed(base, reach) or self._solved(base, reach) or self._monotone(base, reach, depth)
            if found is None:
                return None
            sign, reach = sign * found.sign ** (k % 2), found.reach
        return _Sign(sign, reach) if sign else None

    def _enclosed(self, f: Node, start: int) -> _Sign | None:
        if (signs := self._stretch(start).signs(f)) in (POSITIVE, NEGATIVE):
            return _Sign(1 if signs == POSITIVE else -1, start)
        here = (_position(self.point),) * 2 if self.point in INFINITIES else enclose(self.point, {})
        for reach in range(start, min(start + 14, len(self.cuts))):
            cut = self.cuts[reach]
            low, high = tight_enclosure(f, {self.x: (here[0], cut) if self.side > 0 else (cut, here[1])}, 0)
            if low > 0 or high < 0:
                return _Sign(1 if low > 0 else -1, reach)
        return None

    def _solved(self, f: Node, start: int) -> _Sign | None:
        if not smt.is_algebraic(f):
            return None
        nearest = num(Fraction(self.cuts[-1]))
        sign = 1 if holds(make("gt", at(f, self.x, nearest), 0)) else -1
        for reach in range(start, len(self.cuts)):
            if smt.implies(self._stretch(reach), make("gt", sign * f, 0), 0.05):
                return _Sign(sign, reach)
        return None

    def _monotone(self, f: Node, reach: int, depth: int) -> _Sign | None:
        """A strictly monotone function lies between its limit at the point and its value at the cut."""
        x, scale = self.x, _Sign(1, reach)
        if not depth:
            return None
        for c, quotient in isolations(f, x, self._stretch(reach)):
            if found := self._sign(c, reach, depth - 1):
                f, scale = quotient, found
            break
        smooth = (
            r
            for r in range(scale.reach, min(scale.reach + 6, len(self.cuts)))
            if all_evident(smoothness(f, x), self._stretch(r))
        )
        reach = next(smooth, -1)
        start = approach(f, x, self.point, self.side, _ANYWHERE) if reach >= 0 else None
        slope = self._sign(derivative(f, x), reach, depth - 1) if start else None
        if start is None or slope is None:
            return None
        if start.value not in INFINITIES and is_zero(start.value):
            return _Sign(scale.sign * slope.sign * self.side, slope.reach)
        sign = 1 if start.value == INFINITY else -1 if start.value == MINUS_INFINITY else 0
        sign = sign or next((s for s in (1, -1) if holds(make("gt", s * start.value, 0))), 0)
        for reach in range(slope.reach, len(self.cuts)):
            if holds(make("gt", sign * f, 0), {x: Fraction(self.cuts[reach])}):
                return _Sign(scale.sign * sign, reach)
        return None
