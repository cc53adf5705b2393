"""Minimization over the integers: only those next to the ends of the monotone pieces need be tried."""

from collections.abc import Sequence

from symverify.core.algebra import add, at, canonical, negate
from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.prover.limits import infinite
from symverify.risk.line.analytic_cells import cells_of, resolved, split
from symverify.risk.line.charts import Cell, spanning
from symverify.risk.line.profile import Piece, approaching, beside, clipped_profile, joins, profile_of, step_of
from symverify.risk.line.sign_charts import Axis
from symverify.risk.parameter_cases import Case
from symverify.risk.survey import Candidate, Survey, pruned, union
from symverify.syntax.tree import INTEGERS, MINUS_ONE, ONE, Facts, Node, make, num

_MAX_LISTED = 64


def on_integers(f: Node, region: Facts, axis: Axis) -> Survey:
    """The least value on a monotone piece is at the integer nearest to its low end."""
    x, case, cells = axis.x, axis.case, cells_of(region, axis)
    if not cells:
        return Survey(())
    low, high = spanning(cells).hull(case)
    if high - low <= _MAX_LISTED or (high - low <= 100 * _MAX_LISTED and "binomial" in f.ops):
        return _listed(f, region, [num(k) for k in range(int(low) - 1, int(high) + 2)], axis)
    if not all(defined for cell in cells for _, defined in split(conditions(f), axis.on(cell))):
        raise NoMethod("{} is not defined between the integers", f)
    profile = clipped_profile(f, region, axis) or profile_of(f, cells, axis)
    nearest, others = [], []
    for i, (cell, formula, trend) in enumerate(profile):
        end = cell.start(trend)
        if cell.is_point:
            if not any(_climbs_from(profile, i, side, f, axis) for side in (-1, 1)) and not _is_summit(
                profile, i, f, axis
            ):
                nearest.append(_rounded(end, -1, case))
        elif not trend:
            others += _plateau(cell, formula, axis)
        elif infinite(end):
            others.append(approaching(formula, end, trend, axis))
        elif (point := beside(profile, i, -trend)) and joins(profile[i], point, trend, f, axis):
            nearest.append(_rounded(end, trend, case))
        else:
            nearest.append(add(_rounded(end, -trend, case), ONE if trend > 0 else MINUS_ONE))
    steps = tuple(step_of(piece, x) for piece in profile if not piece.cell.is_point)
    return union([Survey(tuple(others), steps), _listed(f, region, nearest, axis)])


def _climbs_from(profile: Sequence[Piece], i: int, side: int, f: Node, axis: Axis) -> bool:
    gap = beside(profile, i, side)
    return gap is not None and gap.trend == side and joins(gap, profile[i], side, f, axis)


def _is_summit(profile: Sequence[Piece], i: int, f: Node, axis: Axis) -> bool:
    """Whether the function falls from this point through a gap that certainly holds an integer."""
    gaps = [(side, gap) for side in (-1, 1) if (gap := beside(profile, i, side)) and gap.trend == -side]
    return any(infinite(gap.cell.start(-side)) and joins(gap, profile[i], side, f, axis) for side, gap in gaps)


def _rounded(value: Node, direction: int, case: Case) -> Node:
    """The nearest integer on that side."""
    if case.region.is_integer(value):
        return value
    if value.free:
        return make("ceil" if direction > 0 else "floor", value)
    if direction > 0:
        return negate(_rounded(negate(value), -1, case))
    low, high = Cell(value, value).hull(case)
    options = [num(int(low) + k) for k in (1, 0, -1)]
    if high - low > 0.5:
        raise NoMethod("{} is too large to round", value)
    return next(option for option in options if case.compare(option, value) <= 0)


def _plateau(cell: Cell, formula: Node, axis: Axis) -> list[Candidate]:
    x, case = axis.x, axis.case
    side = 1 if not infinite(cell.low) else -1
    start = cell.start(side) if not all(map(infinite, cell)) else cell.inner()
    options = [canonical(_rounded(start, -side, case) + side * k) for k in (1, 2)]
    examples = tuple((option,) for option in options if cell.contains(option, case))
    where = (make("in", x, INTEGERS), *cell.facts(x))
    value = case.simplify(at(formula, x, cell.inner()))
    return [Candidate(value, (x,), free=(x,), where=where, examples=examples)] if examples else []


def _listed(f: Node, region: Facts, points: Sequence[Node], axis: Axis) -> Survey:
    x, case = axis.x, axis.case
    inside = [point for point in dict.fromkeys(points) if all(case.holds(at(c, x, point)) for c in region)]
    found = [Candidate(resolved(at(f, x, point), case), (point,)) for point in inside]
    return Survey(pruned(found, case))
