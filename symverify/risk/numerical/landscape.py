"""A function with no constants on a region, as numbers: in floats for many points, or to many digits for a few."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import Any, NamedTuple

import mpmath
import numpy as np
from flint import arb, ctx

from symverify.budget import spend
from symverify.core.algebra import split_constant
from symverify.core.derivative import derivative
from symverify.core.logic import slack
from symverify.core.no_method import NoMethod
from symverify.core.parts import disjuncts
from symverify.numeric.arrays import FLOATS, Balls
from symverify.numeric.floats import approximate
from symverify.numeric.tape import OPERATORS, Array, primitive
from symverify.prover.unknowns_solved import affine, root_of
from symverify.risk.survey import Goal
from symverify.syntax.tree import COMPARISONS, FALSE, INTEGERS, Facts, Node, conjuncts, make, num

_MAX_PARTS = 32
_PROJECTIONS = 12


class Wall(NamedTuple):
    """`slack` is in the relation `op` to 0: ge, gt, eq or ne."""

    slack: Node
    op: str

    @staticmethod
    def of(comparison: Node) -> Wall:
        return Wall(slack(comparison), {"le": "ge", "lt": "gt"}.get(comparison.op, comparison.op))

    @property
    def formula(self) -> Node:
        return make(self.op, self.slack, 0)


def fraction(number: Any) -> Fraction:
    """The exact value of a finite number of mpmath."""
    sign, mantissa, exponent, _ = mpmath.mpf(number)._mpf_
    return (
        (-1) ** sign * int(mantissa) * Fraction(2) ** exponent
        if mpmath.mag(number) > -8 * mpmath.mp.prec
        else Fraction(0)
    )


def number(value: Fraction) -> Any:
    return mpmath.mpf(value.numerator) / value.denominator


def exactly(point: Sequence[Any]) -> tuple[Node, ...]:
    return tuple(num(fraction(coordinate)) for coordinate in point)


def _middle(ball: Any) -> Any:
    """What is lost in rounding is 0."""
    return mpmath.nan if not ball.is_finite() else mpmath.mpf(ball if ball.rel_accuracy_bits() > 10 else 0)


_middles = np.frompyfunc(_middle, 1, 1)


class Landscape:
    """The region is one conjunction. The bounds on single variables form a box, and the other walls are `curved`."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.variables, self.f = goal, goal.variables, primitive(goal.f)
        self.is_costly = any(not node.ops.isdisjoint(OPERATORS) for node in (self.f, *goal.region))
        self.whole = np.array([make("in", x, INTEGERS) in goal.region for x in self.variables])
        self.walls = [Wall.of(primitive(c)) for c in goal.region if c.op in COMPARISONS]
        if odd := [c for c in goal.region if c.op not in (*COMPARISONS, "notin") and c.args[0] not in self.variables]:
            raise NoMethod("no numerical method applies where {}", odd[0])
        self.box = np.array([[-math.inf, math.inf]] * len(self.variables))
        self.is_open = np.zeros(self.box.shape, dtype=bool)
        self.curved = [wall for wall in self.walls if wall.op != "ne" and not self._bounds(wall)]
        self.inner = self.box + np.where(self.is_open, np.fmax(1e-15 * abs(self.box), 1e-40), 0) * [1, -1]
        self.inner[self.whole] = np.stack([np.ceil(self.inner[:, 0]), np.floor(self.inner[:, 1])], axis=1)[self.whole]
        # A large constant would drown the rest in floats.
        self.offset, self.varying = split_constant(self.f)

    def _bounds(self, wall: Wall) -> bool:
        """Narrow the box by this wall, if it is a bound on one variable."""
        x = next(iter(wall.slack.free), None)
        if x is None or len(wall.slack.free) > 1 or not (line := affine(wall.slack, x)):
            return False
        i, end, slope = self.variables.index(x), approximate(root_of(line)), approximate(line[0])
        for side in (0, 1) if wall.op == "eq" else (int(slope < 0),):
            if (beyond := (end - self.box[i, side]) * (1 - 2 * side)) >= 0:
                self.box[i, side], self.is_open[i, side] = (
                    end,
                    wall.op == "gt" or (not beyond and self.is_open[i, side]),
                )
        return not math.isnan(end)

    @property
    def is_empty(self) -> bool:
        """Whether the ends of the box cross by more than their rounding."""
        low, high = self.box.T
        return bool((low - high > 1e-12 * (abs(low) + abs(high))).any())

    def exact_end(self, i: int, end: float) -> Any:
        """A finite end of the box, to mpmath's current precision."""
        lines = (affine(w.slack, self.variables[i]) for w in self.walls if w.slack.free == {self.variables[i]})
        place = next(root_of(line) for line in lines if line and approximate(root_of(line)) == end)
        return self.precise((place,), self.inner[None, :, 0], mpmath.mp.dps)[0, 0]

    def floats(self, nodes: tuple[Node, ...], points: Array) -> Array:
        """A row for each point and a column for each term."""
        return np.stack(FLOATS.compute(nodes, dict(zip(self.variables, points.T, strict=True))), axis=1).astype(float)

    def heights(self, points: Array) -> Array:
        """The function less its `offset`: nan where that is not known."""
        found = self.floats((self.varying,), points)[:, 0]
        return np.where(found == -math.inf, math.nan, found)

    def sizes(self, points: Array) -> Array:
        """The length against which a change in each coordinate is measured."""
        to_ends = np.where(self.is_open, abs(points[..., None] - self.box), math.inf).min(axis=-1)
        return np.clip(np.minimum(to_ends, self.box[:, 1] - self.box[:, 0]), 1e-300, np.maximum(abs(points), 1))

    def projected(self, points: Array) -> tuple[Array, Array]:
        """Points of the region near to these, by the Gauss-Newton method, and whether each was found."""
        points = np.clip(np.where(self.whole, np.round(points), points), *self.inner.T)
        found, rows, size = np.ones(len(points), dtype=bool), np.arange(len(points)), len(self.variables)
        slacks, is_equation = tuple(w.slack for w in self.curved), np.array([w.op == "eq" for w in self.curved])
        held = np.zeros(points.shape, dtype=bool) | self.whole
        for turn in range(_PROJECTIONS if slacks else 0):
            here = points[rows]
            values = self.floats(slacks, here)
            broken = ~(np.where(is_equation, -abs(values), values) >= -1e-13 * (1 + abs(here).max(axis=1))[:, None])
            found[rows] = ~broken.any(axis=1)
            left = ~found[rows] & np.isfinite(values).all(axis=1)
            rows, here, values, broken = rows[left], here[left], values[left], broken[left]
            if not len(rows) or turn == _PROJECTIONS - 1:
                break
            spend(150 + len(rows) * size)
            steps = 1e-7 * self.sizes(here)
            moved = self.floats(slacks, (here[:, None, :] + steps[:, :, None] * np.eye(size)).reshape(-1, size))
            jacobian = np.nan_to_num((moved.reshape(len(rows), size, -1) - values[:, None, :]) / steps[:, :, None])
            used = broken | (abs(values) < 1e-9)
            jacobian = np.clip(jacobian, -1e100, 1e100) * used[:, None, :] * ~held[rows][:, :, None]
            gram = jacobian.transpose(0, 2, 1) @ jacobian
            gram += np.eye(len(slacks)) * (1e-12 * gram + 1e-200)
            free = here - (jacobian @ np.linalg.solve(gram, (values * used)[:, :, None]))[:, :, 0]
            points[rows] = np.clip(free, *self.inner.T)
            held[rows] |= points[rows] != free
        return points, found & (self.inner[:, 0] <= self.inner[:, 1]).all()

    def precise(self, nodes: tuple[Node, ...], points: Array, digits: int, spare: int = 0) -> Array:
        """As `floats`, in numbers of mpmath with well over so many digits. Cancellation is met with more bits."""
        for bits in (7 * digits + 40, 14 * digits + 400, 28 * digits + 3000):
            with ctx.workprec(bits + 4 * spare):
                kind = Balls(digits)
                found = np.stack(
                    kind.compute(nodes, dict(zip(self.variables, map(kind.numbers, points.T), strict=True)))
                )
                spend(8 * found.size)
                noise = arb(10) ** (-8 * digits // 5)
                if all(ball.rad() <= noise * abs(ball.mid()) or ball.rad() < noise**2 for ball in found.flat):
                    break
        return _middles(found.T)

    def lines(self) -> Array:
        """The affine subterms, as rows of coefficients of the variables and those of integration, and a constant."""
        names = list(dict.fromkeys([*self.variables, *[x for part in self.f.walk() for x in part.bound]]))
        parts = {arg: None for part in self.f.walk() if part.op not in ("add", "mul") for arg in part.args}
        parts |= {slack(part): None for part in self.f.walk() if part.op in COMPARISONS}
        rows = []
        for part in parts:
            if (
                part.op == "add"
                and part.free
                and all(len(t.free) < 2 and affine(t, *t.free) for t in part.args if t.free)
            ):
                constant = make("add", 0, *[term for term in part.args if not term.free])
                rows.append([*[approximate(derivative(part, x)) for x in names], approximate(constant)])
        return np.nan_to_num(np.array(rows).reshape(-1, len(names) + 1))


def _conjunctions(region: Facts) -> Iterator[Facts]:
    if all(condition.op != "or" for condition in region):
        yield region
        return
    for choice in product(*map(disjuncts, region)):
        yield from _conjunctions(conjuncts(*choice))


def landscapes(goal: Goal) -> list[Landscape]:
    """One for each part of a region that is a union."""
    parts = list(islice(_conjunctions(conjuncts(*map(primitive, goal.region))), _MAX_PARTS + 1))
    if len(parts) > _MAX_PARTS:
        raise NoMethod("the domain has too many parts for a numerical search")
    found = [Landscape(goal._replace(region=part)) for part in parts if FALSE not in part]
    return [land for land in found if not land.is_empty]
