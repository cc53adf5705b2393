"""Inequalities by enclosures. In one variable, derivatives settle the tight points and the tails."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from symverify.core import rules
from symverify.core.algebra import at, canonical, mul, scale
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.parts import made_strict
from symverify.core.proof import Proof, by
from symverify.numeric.bisection import positive_on, tight_enclosure
from symverify.numeric.evaluate import holds
from symverify.numeric.floats import approximate, compile_float
from symverify.numeric.intervals import Box, enclose
from symverify.prover import smt
from symverify.prover.conditions import all_evident, by_solver, evident, side_conditions
from symverify.prover.extent import INFINITIES, approach, between, extent
from symverify.prover.goal import Goal
from symverify.prover.limits import MINUS_INFINITY
from symverify.prover.normal_forms import factored, is_zero
from symverify.prover.region import NEGATIVE, POSITIVE, Region
from symverify.prover.structure import isolations
from symverify.prover.unknowns_solved import affine, root_of, unknowns
from symverify.prover.zeros import candidate_zeros, simple_points
from symverify.syntax.tree import INFINITY, PI, Facts, Node, make, num

_MAX_DERIVATIVES = 10
_ANYWHERE = Region.of(())


def by_enclosures(goal: Goal) -> Proof | None:
    """For a goal in at most three symbols. With several, the region must be bounded and the goal strict there."""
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
    return _enclosure(goal.statement, box, pieces)


def _enclosure(statement: Node, box: Box, pieces: int, given: Facts = ()) -> Proof:
    def end(value: float) -> Node:
        return num(Fraction(value)) if math.isfinite(value) else INFINITY if value > 0 else MINUS_INFINITY

    sides = tuple((x, end(low), end(high)) for x, (low, high) in box.items())
    return by(rules.Enclosure(sides, pieces), statement, given=given)


def _on_the_line(goal: Goal, x: Node) -> Proof | None:
    f, span = goal.value, extent(goal.region, x, goal.value)
    low = next((end.value for end in span.lows if not end.value.free), MINUS_INFINITY)
    high = next((end.value for end in span.highs if not end.value.free), INFINITY)
    marks = [low, *_tight_points(goal, x, _position(low), _position(high)), high]
    cases: list[Proof] = []
    holes: list[Proof] = []
    for mark in (mark for mark in marks if mark not in INFINITIES):
        if hole := evident(make("ne", x, mark), goal.region):
            holes.append(hole)
        elif there := evident(make(goal.op, at(f, x, mark), 0)):
            cases.append(replace(there, given=(make("eq", x, mark),)))
        else:
            return None
    for left, right in pairwise(marks):
        if not (left in INFINITIES or right in INFINITIES or holds(make("lt", left, right))):
            return None
        first, last = _Side(x, left, 1, right).cut(f), _Side(x, right, -1, left).cut(f)
        if first is None or last is None:
            return None
        cases += [first[1], last[1]]
        if first[0] < last[0]:
            box = {x: (first[0], last[0])}
            if not (pieces := positive_on(f, box)):
                return None
            inside = (make("ge", x, Fraction(first[0])), make("le", x, Fraction(last[0])))
            cases.append(_enclosure(make("gt", f, 0), box, pieces, inside))
    return by(rules.CasesOfInterval(tuple(marks)), goal.statement, *cases).provided(*holes)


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
    proof: Proof


def _signed(sign: int, f: Node) -> Node:
    return make("gt", scale(Fraction(sign), f), 0)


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

    def _bounds(self, reach: int) -> Facts:
        near, cut = self.point, num(Fraction(self.cuts[reach]))
        inner = between(self.x, near, INFINITY) if self.side > 0 else between(self.x, MINUS_INFINITY, near)
        return (*inner, make("le" if self.side > 0 else "ge", self.x, cut))

    def _stretch(self, reach: int) -> Region:
        return _ANYWHERE.given(*self._bounds(reach))

    def cut(self, f: Node) -> tuple[float, Proof] | None:
        """A number such that f is positive from just beside the point up to it, and the proof of that."""
        found = self._sign(f, 0, _MAX_DERIVATIVES) if self.cuts else None
        if found is None or found.sign < 0:
            return None
        return self.cuts[found.reach], replace(found.proof, given=self._bounds(found.reach))

    def _sign(self, f: Node, reach: int, depth: int) -> _Sign | None:
        if direct := self._enclosed(f, reach):
            return direct
        product = factored(f, self._stretch(reach))
        sign, premises = (product.constant > 0) - (product.constant < 0), []
        for base, k in product.powers:
            found = self._enclosed(base, reach) or self._solved(base, reach) or self._monotone(base, reach, depth)
            if found is None:
                return None
            sign, reach = sign * found.sign ** (k % 2), found.reach
            premises.append(found.proof)
        rule = rules.Factorization(scale(Fraction(sign), product.node))
        return _Sign(sign, reach, by(rule, _signed(sign, f), *premises)) if sign else None

    def _enclosed(self, f: Node, start: int) -> _Sign | None:
        if (signs := self._stretch(start).signs(f)) in (POSITIVE, NEGATIVE):
            sign = 1 if signs == POSITIVE else -1
            return _Sign(sign, start, by(rules.Signs(), _signed(sign, f)))
        here = (_position(self.point),) * 2 if self.point in INFINITIES else enclose(self.point, {})
        for reach in range(start, min(start + 14, len(self.cuts))):
            cut = self.cuts[reach]
            box = {self.x: (here[0], cut) if self.side > 0 else (cut, here[1])}
            low, high = tight_enclosure(f, box, 0)
            if sign := (low > 0) - (high < 0):
                return _Sign(sign, reach, _enclosure(_signed(sign, f), box, 1))
        return None

    def _solved(self, f: Node, start: int) -> _Sign | None:
        if not smt.is_algebraic(f):
            return None
        nearest = num(Fraction(self.cuts[-1]))
        sign = 1 if holds(make("gt", at(f, self.x, nearest), 0)) else -1
        for reach in range(start, len(self.cuts)):
            if proof := by_solver(_signed(sign, f), self._stretch(reach), 0.05):
                return _Sign(sign, reach, proof)
        return None

    def _monotone(self, f: Node, reach: int, depth: int) -> _Sign | None:
        """Of f, or of its quotient by a factor whose sign is found."""
        if not depth:
            return None
        c, quotient = next(isolations(f, self.x, self._stretch(reach)), (None, f))
        if c is None or (outer := self._sign(c, reach, depth - 1)) is None:
            return self._between_ends(f, reach, depth)
        if (inner := self._between_ends(quotient, outer.reach, depth)) is None:
            return None
        sign = outer.sign * inner.sign
        rule = rules.Factorization(mul(num(sign), c, quotient))
        return _Sign(sign, inner.reach, by(rule, _signed(sign, f), outer.proof, inner.proof))

    def _between_ends(self, f: Node, first: int, depth: int) -> _Sign | None:
        """A strictly monotone function lies between its limit at the point and its value at the cut."""
        x, reaches = self.x, range(first, min(first + 6, len(self.cuts)))
        reach = next((r for r in reaches if all_evident(smoothness(f, x), self._stretch(r))), -1)
        start = approach(f, x, self.point, self.side, _ANYWHERE) if reach >= 0 else None
        deriv = self._sign(derivative(f, x), reach, depth - 1) if start else None
        if start is None or deriv is None:
            return None
        smooth = side_conditions(smoothness(f, x), self._stretch(reach)) or ()
        deriv = deriv._replace(proof=deriv.proof.provided(*smooth))
        if start.value not in INFINITIES and is_zero(start.value):
            return self._descent(f, deriv.sign * self.side, deriv)
        sign = 1 if start.value == INFINITY else -1 if start.value == MINUS_INFINITY else 0
        sign = sign or next((s for s in (1, -1) if holds(make("gt", s * start.value, 0))), 0)
        for reach in range(deriv.reach, len(self.cuts)):
            if holds(make("gt", sign * f, 0), {x: Fraction(self.cuts[reach])}):
                return self._descent(f, sign, deriv._replace(reach=reach))
        return None

    def _descent(self, f: Node, sign: int, deriv: _Sign) -> _Sign | None:
        """From the end at which f is nearer to 0."""
        statement, side = _signed(sign, f), sign * deriv.sign
        anchor = self.point if side == self.side else num(Fraction(self.cuts[deriv.reach]))
        start = approach(statement.args[0], self.x, anchor, side, _ANYWHERE)
        if start is None or not (start.is_reached or side == self.side):
            return None
        if (begins := evident(make("ge" if side == self.side else "gt", start.value, 0))) is None:
            return None
        rises = replace(deriv.proof, given=tuple(map(made_strict, self._bounds(deriv.reach))))
        return _Sign(
            sign, deriv.reach, by(rules.Descent(self.x, anchor, (side,), ()), statement, start.proof, begins, rises)
        )
