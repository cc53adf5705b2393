"""Rigorous bounds on a minimum that a search has found.

Near the point an augmented Lagrangian, which is at most the function on the region, has a Hessian of at least m. So
the only minimizer there is within about |gradient|/m of the point. No other point is as low if the problem is convex,
or if branch and bound discards all the rest.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import product
from typing import NamedTuple

import numpy as np
from flint import arb, ctx, fmpq_mat

from symverify.budget import remaining, spend, within
from symverify.core.algebra import add, factors, mul, scale, terms
from symverify.core.derivative import derivative
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof, by
from symverify.core.risk_rules import StrongConvexity
from symverify.numeric.array_intervals import INTERVALS, plus, times
from symverify.numeric.balls import Ball, Real, ends
from symverify.numeric.envelopes import enclosed
from symverify.numeric.evaluate import evaluate, holds
from symverify.numeric.floats import approximate
from symverify.numeric.intervals import around
from symverify.numeric.rationals import rational
from symverify.numeric.tape import OPERATORS, Array, primitive
from symverify.risk.numerical.branch_and_bound import WALL_ERROR, ranges, smooth, sweep
from symverify.risk.numerical.landscape import Landscape, fraction, landscapes
from symverify.risk.numerical.optimum import Optimum, optimum
from symverify.risk.numerical.polishing import Minimum
from symverify.risk.numerical.symmetry import symmetries
from symverify.risk.parameter_cases import given
from symverify.risk.several.convexity import hessian, is_convex_problem
from symverify.risk.several.quadratic import nullity
from symverify.risk.survey import Goal, Point
from symverify.syntax.numbers import to_digits
from symverify.syntax.tree import Node, make, num, substitute

Bounds = tuple[Fraction, Fraction]
_SECONDS, _CONVEXITY_SECONDS, _SEARCH_SECONDS = 1.2, 0.4, 0.3
_PANELS = 2000


class ConvexBox(NamedTuple):
    """On it the Lagrangian with this penalty has a Hessian of at least `modulus`."""

    ends: Array
    radius: float
    penalty: Fraction
    modulus: Fraction


class Bowl(NamedTuple):
    """The function has one minimizer on the part of the region in `box`. It is within `error` of the point."""

    point: tuple[Fraction, ...]
    error: Fraction
    value: Bounds
    box: ConvexBox

    def balls(self, names: Point) -> dict[Node, Ball]:
        """The coordinates of the minimizer."""
        with ctx.workprec(400):
            return {x: arb(rational(p), rational(self.error)) for x, p in zip(names, self.point, strict=True)}


class Certificate(NamedTuple):
    """Every sequence along which the function tends to its infimum ends up in the bowls.

    `boxes` counts those of branch and bound, and is 0 for a convex problem. With `is_tied`, each bowl has a minimizer.
    """

    bowls: list[Bowl]
    boxes: int
    is_tied: bool

    @property
    def value(self) -> Bounds:
        return min(bowl.value[0] for bowl in self.bowls), min(bowl.value[1] for bowl in self.bowls)

    def proof(self, kind: type[StrongConvexity], claim: Node, *fields: Node) -> Proof:
        """`fields` are those that the kind of step adds."""
        return by(kind(len(self.bowls), self.boxes, *fields), claim)


def rigorous(term: Node, values: Mapping[Node, Real], digits: int) -> Bounds:
    """Integrals and series aim at so many places, and take rational values only. Raises ArithmeticError."""

    def operator(node: Node, _: object) -> Ball:
        return enclosed(primitive(substitute(node, {x: num(values[x]) for x in node.free})), math.ceil(3.33 * digits))

    value = evaluate(term, values, bits := 12 * digits + 400, operator)
    with ctx.workprec(bits):
        # A number such as exp(-10^9) would make too long a fraction.
        return ends(value if isinstance(value, Fraction) else value + (tiny := arb(2) ** -bits) - tiny)


def _partial_derivative(node: Node, x: Node) -> Node:
    """Under the integral sign. For a convex integrand this gives a subgradient, which is all that is needed."""

    def inside(part: Node) -> Node:
        if part.op == "derivative" and part.body.op in OPERATORS:
            return part.body.with_args([derivative(part.body.args[0], x), *part.body.args[1:]])
        return part.map(inside)

    return inside(derivative(node, x))


def _curvature(land: Landscape, term: Node, boxes: Array) -> Array:
    """The ranges of the Hessian's entries, of a convex term's integral or sum over only a stretch of its range."""
    size, whole = len(land.variables), next((p for p in factors(term) if p.op in OPERATORS and p.free), None)
    if whole is None:
        return np.array(ranges(land, [e for row in hessian(term, land.variables) for e in row], boxes))
    body, y, *limits = whole.args
    low, high = (
        np.nan_to_num(approximate(end), nan=side * math.inf) for end, side in zip(limits, (-1, 1), strict=True)
    )
    if whole.op == "sum":
        places = max(low, -_PANELS / 2) + np.arange(int(min(high - max(low, -_PANELS / 2), _PANELS // 15)) + 1)
        panels, widths = np.stack([places, places]), (1.0, 1.0)
    else:
        first, last = np.clip([-5, 5], *np.arcsinh([low, high]))
        knots = np.sinh(np.linspace(first, last, _PANELS))[1:-1]
        panels, widths = np.stack([knots[:-1], knots[1:]]), plus((knots[1:],) * 2, (-knots[:-1],) * 2)
    weighted = mul(body, *[part for part in factors(term) if part is not whole])
    entries = tuple(entry for row in hessian(weighted, land.variables) for entry in row)
    columns = {y: panels} | {
        x: np.broadcast_to(boxes[0, i][:, None], panels.shape) for i, x in enumerate(land.variables)
    }
    found = np.array([times(entry, widths) for entry in INTERVALS.compute(entries, columns)])
    # Any panel may be left out, and one with a wide range does more harm than good.
    found = found[:, :, (found[:, 1] - found[:, 0]).max(axis=0) * size < 4 * found[:: size + 1, 0].min(axis=0) + 1e-4]
    return (found.sum(axis=2) + 1e-12 * abs(found).sum(axis=2) * [-1, 1])[:, :, None]


def _modulus(entries: Array, units: Array) -> Fraction | None:
    """A positive lower bound on the eigenvalues of every matrix within these ranges. The units are powers of 2."""
    size = len(units)
    scaled = entries.reshape(size, size, 2) * (units * units[:, None])[..., None]
    scaled = np.where(np.tri(size, dtype=bool)[..., None], scaled, scaled.transpose(1, 0, 2))
    if not np.isfinite(scaled).all():
        return None
    # Each entry is its centre but for a radius, which the diagonal pays for.
    radii = np.diff(scaled)[..., 0] / 2 + 1e-14 * abs(scaled).sum(axis=2)
    matrix = scaled.mean(axis=2) - np.diag(radii.sum(axis=1) * (1 + 1e-9))
    if not (least := np.linalg.eigvalsh(matrix)[0] / 2) > 0:
        return None
    shifted = [
        [rational(Fraction(e) - Fraction(least) * (i == j)) for j, e in enumerate(row)] for i, row in enumerate(matrix)
    ]
    return Fraction(least) / Fraction(units.max()) ** 2 if nullity(fmpq_mat(shifted)) is not None else None


def _nudged(found: Minimum, margin: Fraction, digits: int) -> dict[Node, Fraction] | None:
    """The point, moved just inside the walls that it touches."""
    land, slacks = found.land, [wall.slack for wall, _ in found.multipliers]
    point = dict(zip(land.variables, map(fraction, found.point), strict=True))
    if slacks:
        normals = land.floats(tuple(derivative(c, x) for c in slacks for x in land.variables), found.near[None])
        inwards = np.linalg.lstsq(normals.reshape(len(slacks), -1), np.ones(len(slacks)), rcond=None)[0]
        depth = 4 * (
            max(abs(rigorous(c, point, digits)[0]) for c in slacks) + margin + Fraction(1, 100 ** (digits + 9))
        )
        point = {x: p + depth * Fraction(step) for (x, p), step in zip(point.items(), inwards, strict=True)}
    point = {x: Fraction(to_digits(p, 2 * digits + 40)) for x, p in point.items()}
    is_inside = all(
        holds(make("gt", wall.slack, margin) if wall.op != "ne" else wall.formula, point)
        for wall in land.walls
        if wall.op != "eq"
    )
    return point if is_inside else None


def _convex_box(found: Minimum, centre: Array, explicit: Node, parts: list[Node], is_convex: bool) -> ConvexBox | None:
    """The largest box tried on which the Lagrangian, with some penalty on the walls held, is strongly convex."""
    land, slacks = found.land, [wall.slack for wall, _ in found.multipliers]
    diagonal = abs(_curvature(land, explicit, np.stack([centre] * 2, axis=1)[None])[:: len(centre) + 1, 1, 0]) + 1e-300
    units = 2.0 ** np.round(-np.log2(np.clip(diagonal / diagonal.max(), 1 if parts else 1e-12, 1)) / 2)
    radii = np.array([1e-7] if is_convex else 2.0 ** np.arange(2, -34, -0.5))
    boxes = centre[:, None] + (radii[:, None] * units + 1e-15 * abs(centre))[..., None] * [-1, 1]
    hessians: Array = np.array(
        reduce(plus, [_curvature(land, term, boxes).swapaxes(0, 1) for term in (explicit, *parts)])
    )
    stiffness = _curvature(land, add(*[mul(c, c) for c in slacks]), boxes).swapaxes(0, 1)
    is_smooth, *clearances = ranges(land, [smooth(land, explicit), *slacks], boxes)
    order = np.round(np.log2(abs(hessians[..., -1]).max() + 1e-30) / 2)
    penalties = 4.0 ** (order + np.arange(-2, 6)) if slacks else ()
    for k, penalty in product(np.flatnonzero(is_smooth[0]), (0.0, *penalties)):
        spend(150)
        entries = np.stack(plus(hessians[..., k], penalty * stiffness[..., k]), axis=1)
        # The penalty must not outweigh the multipliers, so that the whole stays below the function.
        is_below = all(2 * penalty * c[1, k] <= w for c, (_, w) in zip(clearances, found.multipliers, strict=True))
        if is_below and (modulus := _modulus(entries, units)):
            return ConvexBox(boxes[k], radii[k], Fraction(penalty), modulus)
    return None


def _bowl(found: Minimum, margin: Fraction, digits: int, is_convex: bool) -> Bowl | None:
    """The walls may be wrong by `margin`."""
    land, held = found.land, {wall: fraction(weight) for wall, weight in found.multipliers}
    is_regular = found.attained and found.strict and all(w in land.walls and w.op == "ge" and held[w] > 0 for w in held)
    if not is_regular or (point := _nudged(found, margin, digits)) is None:
        return None
    parts = [term for term in terms(land.f) if term.free and not term.ops.isdisjoint(OPERATORS)]
    explicit = add(*[t for t in terms(land.f) if t.free and t not in parts], *[scale(-held[w], w.slack) for w in held])
    if (box := _convex_box(found, np.array(list(map(float, point.values()))), explicit, parts, is_convex)) is None:
        return None
    lagrangian = add(explicit, *parts, *[scale(box.penalty, mul(wall.slack, wall.slack)) for wall in held])
    places = digits + 5 + max(0, -int(math.log10(box.modulus)))
    gradient_norm = sum(
        max(map(abs, rigorous(_partial_derivative(lagrangian, x), point, places))) for x in land.variables
    )
    # The Lagrangian is less than the function at the point by no more than this.
    shortfall = 2 * sum(weight * (rigorous(wall.slack, point, places)[1] + margin) for wall, weight in held.items())
    error = 2 * gradient_norm / box.modulus + rigorous(make("sqrt", 2 * shortfall / box.modulus), {}, places)[1]
    low, high = rigorous(land.f, point, places)
    bowl = Bowl(tuple(point.values()), error, (low - shortfall - gradient_norm * error, high), box)
    clear = [w.formula if w.op == "ne" else make("gt", w.slack, margin) for w in land.walls if w not in held]
    is_clear = error < min(box.radius / 4, 1e-8) and all(holds(c, bowl.balls(land.variables)) for c in clear)
    return bowl if is_clear else None


def _minorant(found: Minimum) -> Node:
    """The Lagrangian, which bounds the function better near a curved wall that holds the minimum."""
    held = [(wall.slack, Fraction(float(weight))) for wall, weight in found.multipliers if wall in found.land.curved]
    return add(found.land.f, *[scale(-weight, add(slack, num(WALL_ERROR))) for slack, weight in held])


def _certificate(goal: Goal, found: Optimum, margin: Fraction, digits: int) -> Certificate | Array | None:
    """Or else a lower point, if one turns up."""
    lands, minima = landscapes(goal), found.minima
    if not math.isfinite(found.value) or any(land.whole.any() for land in lands):
        return None
    is_single = len(minima) == len(lands) == 1 and minima[0].strict and minima[0].attained
    seconds = min(_CONVEXITY_SECONDS, remaining() / 2)
    if is_single and within(seconds, partial(is_convex_problem, lands[0].goal, given(()))):
        bowl = _bowl(minima[0], margin, digits, is_convex=True)
        return Certificate([bowl], 0, True) if bowl else None
    if any(land.is_costly for land in lands):
        return None
    pairs = []
    with suppress(ArithmeticError):
        pairs = [(own, bowl) for own in minima if (bowl := _bowl(own, margin, digits, is_convex=False))]
    # With a bowl missing nothing can be proved, but the sweep may still find what the search has missed.
    is_whole, least, boxes = len(pairs) == len(minima), float(found.value), 0
    ceiling = max(around(bowl.value[1]).high for _, bowl in pairs) if is_whole else least - 1e-6 * abs(least) - 1e-9
    for land in lands:
        here = [(own, bowl) for own, bowl in pairs if own.land.goal == land.goal]
        minorants = [g for g in dict.fromkeys(_minorant(own) for own, _ in here[:2]) if g != land.f]
        work = partial(sweep, land, [bowl.box.ends for _, bowl in here], minorants, ceiling)
        if not isinstance(swept := within(_SECONDS if is_whole else _SEARCH_SECONDS, work), int):
            return swept
        boxes += swept
    ties = (pair for own in minima[1:] for pair in ((minima[0], own.point), (own, minima[0].point)))
    is_tied = is_whole and all(next(symmetries(goal, *pair), None) for pair in ties)
    return Certificate([bowl for _, bowl in pairs], boxes, is_tied) if is_whole else None


def checked(goal: Goal, digits: int, margin: Fraction = Fraction(0)) -> tuple[Optimum, Certificate | None]:
    """The global minimum, with a certificate if a part of the work left gives one. Raises NoMethod if in doubt."""
    starts: tuple[tuple[float, ...], ...] = ()
    for _ in range(4):
        found = optimum(goal, digits, -math.inf, starts)
        try:
            outcome = within(min(_SECONDS, remaining() / 3), partial(_certificate, goal, found, margin, digits))
        except ArithmeticError:
            outcome = None
        if isinstance(outcome, Certificate):
            return found, outcome
        if outcome is None:
            return found.sure(), None
        starts += (tuple(outcome),)
    raise NoMethod("there are so many local minima that a search may have missed the lowest")
