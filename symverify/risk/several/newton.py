"""A smooth minimum in several variables: found by Newton's method, and certified by enclosures.

Where the Hessian is at least m times the identity on a box, the least point lies within |gradient|/m of any other.
It is the global one if the function is convex, or if branch and bound discards everything outside the box.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import count
from typing import NamedTuple

from flint import fmpq_mat

from symverify.budget import memo, within
from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.parts import made_strict
from symverify.core.proof import Phrase, Proof, say
from symverify.numeric.balls import ends
from symverify.numeric.evaluate import evaluate
from symverify.numeric.floats import compile_float
from symverify.numeric.intervals import Box, Interval, around, enclose, plus, satisfied, times
from symverify.numeric.rationals import fraction, rational
from symverify.prover.region import Region
from symverify.prover.sampling import sampler
from symverify.risk.cases import Case, Stuck
from symverify.risk.line.pruning import middle
from symverify.risk.several import convexity
from symverify.risk.several.quadratic import nullity
from symverify.risk.survey import Candidate, Goal, Survey
from symverify.syntax.tree import COMPARISONS, Node, make, num, substitute

Vector = list[Fraction]

_MAX_BOXES = 6000
_SWEEP_SECONDS = 1.0
_MAX_VARIABLES = 12


class Basin(NamedTuple):
    """The only minimizer in the box is within `error` of the point. `why` says why it is the global one."""

    point: Vector
    error: Fraction
    value: tuple[Fraction, Fraction]
    why: Phrase | None
    tied: bool = False


class _Landscape:
    def __init__(self, goal: Goal) -> None:
        self.goal, self.f, self.variables = goal, canonical(goal.f), goal.variables
        self.gradient = [derivative(self.f, x) for x in self.variables]
        self.hessian = convexity.hessian(self.f, self.variables)
        self.smooth = tuple(dict.fromkeys(c for x in self.variables for c in smoothness(self.f, x)))
        self.sampler = sampler(Region.of(goal.region), self.variables)
        self._float = compile_float(self.f, self.variables)

    def height(self, point: Sequence[float]) -> float:
        value = self._float(point) if self.sampler.admits(list(point)) else math.nan
        return math.inf if math.isnan(value) else value

    def near(self, nodes: Sequence[Node], point: Vector, bits: int) -> list[tuple[Fraction, Fraction]]:
        values = dict(zip(self.variables, point, strict=True))
        return [ends(evaluate(node, values, bits)) for node in nodes]

    def curvature(self, point: Vector, bits: int) -> fmpq_mat:
        return fmpq_mat([[rational(low) for low, _ in self.near(row, point, bits)] for row in self.hessian])

    def descend(self, start: Sequence[float], bits: int) -> Vector:
        """Newton's steps, damped until the function falls."""
        point, size = list(map(Fraction, start)), len(start)
        identity = fmpq_mat([[int(i == j) for j in range(size)] for i in range(size)])
        for _ in range(80):
            slope = fmpq_mat([[rational(low)] for low, _ in self.near(self.gradient, point, bits)])
            matrix, here = self.curvature(point, bits), self.height(list(map(float, point)))
            for damping in [Fraction(0), *(Fraction(4) ** k for k in range(-6, 24))]:
                if nullity(damped := matrix + identity * rational(damping)) == 0:
                    step = list(map(fraction, damped.solve(slope).entries()))
                    moved = [Fraction(round((p - s) * 2**bits), 2**bits) for p, s in zip(point, step, strict=True)]
                    if self.height(list(map(float, moved))) <= here + 1e-12 * (1 + abs(here)):
                        break
            else:
                break
            point = moved
            if max(map(abs, step)) * 2 ** (bits - 24) < 1:
                return point
        raise Stuck("Newton's method found no interior minimum of {}", self.f)

    def is_inside(self, box: Box) -> bool:
        """Whether the function is smooth, and the region's conditions hold strictly, on the whole box."""
        strict = map(made_strict, self.goal.region)
        return all(satisfied(condition, box) for condition in (*strict, *self.smooth))

    def modulus(self, box: Box) -> Fraction | None:
        """A positive lower bound on the eigenvalues of the Hessian in the box."""
        entries = [[enclose(entry, box) for entry in row] for row in self.hessian]
        if not self.is_inside(box) or not all(math.isfinite(end) for row in entries for entry in row for end in entry):
            return None
        # Each entry off the diagonal is its centre but for a radius, which the diagonal pays for.
        pairs = [[entries[min(i, j)][max(i, j)] for j in range(len(entries))] for i in range(len(entries))]
        rows = [[(Fraction(low) + Fraction(high)) / 2 for low, high in row] for row in pairs]
        for i, row in enumerate(pairs):
            rows[i][i] -= sum((Fraction(high) - Fraction(low)) / 2 for low, high in row)
        bound = Fraction(1, 2**40)
        shifted = [[rational(entry - bound * (i == j)) for j, entry in enumerate(row)] for i, row in enumerate(rows)]
        return bound if nullity(fmpq_mat(shifted)) is not None else None

    def bowl(self, point: Vector) -> tuple[Box, Fraction, float]:
        """The largest box tried on which the function is strongly convex, the modulus, and the box's radius."""
        for radius in (2.0**-k for k in range(-2, 40)):
            box = {
                x: (float(p) - 2 * radius, float(p) + 2 * radius) for x, p in zip(self.variables, point, strict=True)
            }
            if max(map(abs, point)) < 2**48 * radius and (modulus := self.modulus(box)):
                return box, modulus, radius
        raise Stuck("the Hessian of {} was not shown to be positive definite at its minimum", self.f)

    def floor(self, box: Box, ceiling: float) -> float:
        """A lower bound on the box, or infinity if it can hold no minimizer."""
        if any(satisfied(condition, box) is False for condition in self.goal.region):
            return math.inf
        low = enclose(self.f, box).low
        if low > ceiling or not all(math.isfinite(end) for span in box.values() for end in span):
            return low
        if not all(satisfied(condition, box) for condition in self.smooth):
            return low
        slopes = [enclose(slope, box) for slope in self.gradient]
        if any(slope.low > 0 or slope.high < 0 for slope in slopes) and self.is_inside(box):
            return math.inf
        centre = {x: (span[0] / 2 + span[1] / 2,) * 2 for x, span in box.items()}
        total = enclose(self.f, centre)
        for x, slope in zip(self.variables, slopes, strict=True):
            total = plus(total, times(slope, plus(Interval(*box[x]), Interval(-centre[x][0], -centre[x][0]))))
        return max(low, total.low)

    def sweep(self, bowl: Box, ceiling: float) -> bool | list[float]:
        """True if nothing outside the bowl is as low as the ceiling, or else a lower point if one turns up."""
        hull, ticket = Region.of(self.goal.region).box, count()
        waiting = [(-math.inf, next(ticket), {x: hull.get(x, (-math.inf, math.inf)) for x in self.variables})]
        for _ in range(_MAX_BOXES):
            if not waiting:
                return True
            box = heapq.heappop(waiting)[2]
            centre = [middle(*span) for span in box.values()]
            if self.height(centre) < ceiling - 1e-9 * (1 + abs(ceiling)):
                return centre
            x, cut = max(zip(self.variables, centre, strict=True), key=lambda pair: _width(*box[pair[0]]))
            if not box[x][0] < cut < box[x][1] or abs(cut) > 1e30:
                return False
            for half in ({**box, x: (box[x][0], cut)}, {**box, x: (cut, box[x][1])}):
                inside = all(bowl[y][0] <= low and high <= bowl[y][1] for y, (low, high) in half.items())
                if not inside and not (floor := self.floor(half, ceiling)) > ceiling:
                    heapq.heappush(waiting, (floor, next(ticket), half))
        return False

    def starts(self) -> list[list[float]]:
        """Samples at many scales, lowest first."""
        points = [sample.floats for sample in self.sampler.samples(200)]
        return sorted((point for point in points if math.isfinite(self.height(point))), key=self.height)

    def rivals(self, point: Vector, value: float) -> Iterator[list[float]]:
        """Other points about as low, or lower, that descent leads to from other starts."""
        starts = self.starts()
        for start in (*starts[1:8], *starts[8:100:8]):
            end = self._slide(start)
            far = any(abs(a - b) > 1e-2 * (1 + abs(b)) for a, b in zip(end, point, strict=True))
            if far and self.height(end) < value + 1e-6 * (1 + abs(value)):
                yield end

    def _slide(self, start: list[float]) -> list[float]:
        slopes = [compile_float(slope, self.variables) for slope in self.gradient]
        here, rate = start, 1.0
        for _ in range(300):
            moved = [p - rate * slope(here) for p, slope in zip(here, slopes, strict=True)]
            here, rate = (moved, 1.6 * rate) if self.height(moved) < self.height(here) else (here, rate / 3)
        return here


def _width(low: float, high: float) -> float:
    """Far out, a wide stretch counts for little."""
    if math.isfinite(high - low):
        return math.asinh(high) - math.asinh(low)
    return 3 / math.sqrt(1 + math.log1p(abs(middle(low, high))))


@memo
def basin(goal: Goal, case: Case, digits: int = 30) -> Basin:
    """The lowest interior minimum that is found. Raises Stuck."""
    if goal.has_constants or len(goal.variables) > _MAX_VARIABLES:
        raise Stuck("no closed form was found, and numerical methods need values for the constants")
    if (
        not all(c.op in COMPARISONS - {"eq"} for c in goal.region)
        or "derivative" in derivative(goal.f, goal.variables[0]).ops
    ):
        raise Stuck("no method applies to {} on this region", goal.f)
    land, bits = _Landscape(goal), 4 * digits + 140
    try:
        return _lowest(land, case, bits)
    except ArithmeticError:
        raise Stuck("{} could not be evaluated near its minimum", goal.f) from None


def _lowest(land: _Landscape, case: Case, bits: int) -> Basin:
    goal = land.goal
    start = next(iter(land.starts()), None)
    convex = convexity.is_convex_problem(goal, case)
    for _ in range(6):
        if start is None:
            break
        point = land.descend(start, bits)
        bowl, modulus, radius = land.bowl(point)
        slope = sum(max(map(abs, pair)) for pair in land.near(land.gradient, point, 2 * bits))
        ((low, high),) = land.near([land.f], point, 2 * bits)
        if (error := Fraction(slope) / modulus) > radius:
            break
        swept: bool | list[float] | None = True
        if not convex:
            swept = within(_SWEEP_SECONDS, partial(land.sweep, bowl, around(high).high))
        rivals = [] if swept else sorted(land.rivals(point, float(high)), key=land.height)
        if rivals and land.height(rivals[0]) < high - 1e-9 * (1 + abs(high)):
            swept = rivals[0]
        if not isinstance(swept, list):
            why = "It is convex, so" if convex else "Interval arithmetic shows that"
            reason = say(f"The function is strongly convex near a stationary point. {why} no other point is as low.")
            return Basin(point, error, (low - slope * error, high), reason if swept else None, bool(rivals))
        start = swept
    raise Stuck("no global minimum of {} was found", goal.f)


def survey(goal: Goal, case: Case) -> Survey:
    """For a minimizer that turns out to be a point of interest, or to have simple rational coordinates."""
    found = basin(goal, case)
    simple = tuple(num(p.limit_denominator(10**4)) for p in found.point)
    for point in (*goal.hints, simple):
        values = goal.values(point)
        close = all(
            case.knows(make("le", make("abs", p - q), Fraction(1, 2**60)))
            for p, q in zip(point, found.point, strict=True)
        )
        if (
            found.why
            and close
            and all(case.vanishes(substitute(derivative(goal.f, x), values)) for x in goal.variables)
        ):
            value = canonical(substitute(goal.f, values))
            step = Proof("newton", make("ge", goal.f, value), found.why, rests_on="Arb")
            return Survey((Candidate(value, point),), (step,))
    raise Stuck("the minimizer of {} has no closed form that was found", goal.f)
