"""Branch and bound in several variables: the parts of a region in which a function may be as low as a given value."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

import numpy as np

from symverify.budget import spend
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.numeric.array_intervals import INTERVALS, plus, times
from symverify.numeric.tape import Array
from symverify.risk.numerical.landscape import Landscape
from symverify.syntax.tree import COMPARISONS, FALSE, Node, all_of, any_of, make

_BATCH = 1500
# A wall is known to this accuracy at least, where it depends on a minimizer that is known only by its digits.
WALL_ERROR = Fraction(1, 10**20)


def ranges(land: Landscape, nodes: Sequence[Node], boxes: Array) -> list[Array]:
    """Boxes are indexed by number, variable and end."""
    return INTERVALS.compute(tuple(nodes), {x: boxes[:, i].T for i, x in enumerate(land.variables)})


def smooth(land: Landscape, *nodes: Node) -> Node:
    """A condition, of comparisons alone, under which the terms are smooth."""

    def compared(formula: Node) -> Node:
        if formula.op in ("and", "or"):
            return (all_of if formula.op == "and" else any_of)(map(compared, formula.args))
        return formula if formula.op in (*COMPARISONS, "const") else FALSE

    return all_of(dict.fromkeys(compared(c) for node in nodes for x in land.variables for c in smoothness(node, x)))


def _mean_value(centre: Array, derivs: Sequence[Array], boxes: Array, middles: Array) -> Array:
    steps = [plus(tuple(boxes[:, i].T), (-middles[:, i],) * 2) for i in range(len(derivs))]
    return reduce(plus, map(times, derivs, steps), centre)[0]


def _middles(boxes: Array) -> Array:
    """An infinite stretch is cut ever further out, and a very long one by its order of magnitude."""
    low, high = boxes[..., 0], boxes[..., 1]
    finite = np.where(high - low > 50, np.sinh((np.arcsinh(low) + np.arcsinh(high)) / 2), low / 2 + high / 2)
    outer = np.where(np.isinf(low), np.where(np.isinf(high), 0, high - 1 - 3 * abs(high)), low + 1 + 3 * abs(low))
    return np.clip(np.where(np.isinf(high - low), outer, finite), low, high)


def sweep(land: Landscape, bowls: Sequence[Array], minorants: Sequence[Node], ceiling: float) -> int | Array | None:
    """The number of boxes which show that outside the bowls no sequence tends to an infimum of at most `ceiling`.

    Otherwise a lower point, if one turns up, or None. The `minorants` are at most the function on the region.
    """
    size, functions = len(land.variables), [land.f, *minorants]
    derivs = [derivative(g, x) for g in functions for x in land.variables]
    walls = [wall for wall in land.walls if wall in land.curved or wall.op == "ne"]
    slacks = [side * wall.slack for wall in walls for side in {"ne": (), "eq": (1, -1)}.get(wall.op, (1,))]
    outside = any_of(make("lt", slack, -WALL_ERROR) for slack in slacks)
    inside = all_of([*[make("gt", slack, WALL_ERROR) for slack in slacks], *[w.formula for w in walls if w.op == "ne"]])
    # The ends of the box were rounded, so the true ones lie in these strips.
    blur = 1e-15 * abs(np.nan_to_num(land.box, posinf=0, neginf=0)) + 2 * float(WALL_ERROR)
    hull, core = land.box + blur * [-1, 1], land.box - blur * [-1, 1]
    waiting, used = hull[None], 0
    while len(waiting):
        boxes, waiting = waiting[:_BATCH], waiting[_BATCH:]
        spend(600 + len(boxes) * size // 2 + len(waiting) // 50)
        used, middles, before = used + len(boxes), _middles(boxes), np.diff(np.arcsinh(boxes)).max(axis=(1, 2))
        is_smooth, is_out, is_in, value, *found = ranges(
            land, [smooth(land, *functions), outside, inside, land.f, *derivs], boxes
        )
        is_feasible, *centres = ranges(land, [inside, *functions], np.stack([middles, middles], axis=-1))
        is_lower = (is_feasible[0] > 0) & (centres[0][1] < ceiling - 1e-9 * abs(ceiling) - 1e-13)
        if is_lower.any():
            return middles[np.argmin(np.where(is_lower, centres[0][1], np.inf))]
        is_regular, floor = (is_smooth[0] > 0) & np.isfinite(boxes).all(axis=(1, 2)), value[0]
        for k, centre in enumerate(centres):
            floor = np.where(
                is_regular, np.fmax(floor, _mean_value(centre, found[k * size :][:size], boxes, middles)), floor
            )
        kept = (floor <= ceiling) & (is_out[0] == 0)
        for bowl in bowls:
            kept &= ~((bowl[:, 0] <= boxes[..., 0]) & (boxes[..., 1] <= bowl[:, 1])).all(axis=1)
        # Where the function is monotone in a variable, a minimizer can only be at the low end of that variable's range.
        for i, (low, high) in enumerate(found[:size]):
            for side, falls in enumerate((low > 0, high < 0)):
                falls = falls & is_regular & (is_in[0] > 0)
                at_end = (boxes[:, i, side] - core[i, side]) * (1 - 2 * side) <= 0
                kept &= ~falls | at_end
                if not land.is_open[i, side]:
                    boxes[falls & at_end, i] = sorted((hull[i, side], core[i, side]))
        boxes, steepness = boxes[kept], np.stack([abs(deriv).max(axis=0) for deriv in found[:size]], axis=1)[kept]
        middles, widths = _middles(boxes), np.diff(np.arcsinh(boxes))[..., 0]
        widths = np.where(np.isinf(widths), 3 / np.sqrt(1 + np.log1p(abs(middles))), widths)
        smear = np.diff(boxes)[..., 0] * steepness
        is_small = np.isfinite(smear).all(axis=1) & (widths.max(axis=1) < 1)
        axis = np.where(is_small, np.argmax(smear * np.sqrt(widths), axis=1), np.argmax(widths, axis=1))
        each = np.arange(len(boxes))
        if (before[kept] < 1e-12).any() or (abs(middles) > 1e30).any():
            return None
        lower, upper = boxes.copy(), boxes
        lower[each, axis, 1] = upper[each, axis, 0] = middles[each, axis]
        waiting = np.concatenate([waiting, lower, upper])
    return used
