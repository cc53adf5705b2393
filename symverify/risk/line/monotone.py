"""Minimization in one variable: cut the region into pieces on which the function is monotone."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symverify.core.algebra import add, at, canonical, negate
from symverify.core.budget import remaining, within
from symverify.core.derivative import derivative
from symverify.core.domain import conditions
from symverify.core.parts import chained
from symverify.core.proof import Proof, say
from symverify.prover.limits import infinite
from symverify.prover.linear import affine, root_of
from symverify.prover.prove import prove
from symverify.risk.cases import Case, Stuck, inherited, settled
from symverify.risk.line import periodic, pruning
from symverify.risk.line.cells import JUMPS, cells_of, pieces, plainly, resolved, split
from symverify.risk.line.charts import LINE, Cell
from symverify.risk.line.descent import edge, waves
from symverify.risk.line.signs import Axis
from symverify.risk.survey import Candidate, Goal, Survey, index_for, least, order, pruned, union
from symverify.syntax.tree import INTEGERS, MINUS_ONE, ONE, Facts, Node, make, num

_TRENDS = {1: ("gt", "increases"), -1: ("lt", "decreases"), 0: ("eq", "is constant")}
_MAX_LISTED = 64
_MAX_HINTS = 6


class Piece(NamedTuple):
    """The function is `formula` on the cell, and its derivative has the sign `trend`."""

    cell: Cell
    formula: Node
    trend: int = 0


def axis_of(goal: Goal, case: Case) -> Axis:
    """Besides the goal's own hints, a function often turns where a line inside it, such as x - 3, vanishes."""
    x, hints = goal.variables[0], [hint[0] for hint in goal.hints]
    for part in canonical(goal.f).walk():
        if (
            part.op == "pow"
            and part.args[0].op == "add"
            and (line := affine(part.args[0], x))
            and line[0].op == "num"
            and line[0].value
        ):
            hints.append(root_of(line))
    return Axis(x, LINE, case, tuple(dict.fromkeys(map(case.pinned, hints)))[:_MAX_HINTS])


def survey(goal: Goal, case: Case) -> Survey:
    """Every sequence along which the function tends to its infimum has a subsequence that tends to a candidate."""
    axis = axis_of(goal, case)
    x, f = axis.x, case.pinned(plainly(goal.f))
    region = tuple(condition for condition in goal.region if condition != make("in", x, INTEGERS))
    if len(region) < len(goal.region):
        return _on_integers(f, region, axis)
    if (profile := _clipped_profile(f, region, axis)) is not None:
        return _read(profile, f, axis)
    found = []
    for run in _runs(cells_of(region, axis)):
        try:
            found.append(_on_interval(f, run, axis))
        except Stuck:
            if (at_an_end := settled(partial(_by_ends, f, run, axis))) is None:
                raise
            found.append(at_an_end)
    return union(found)


def _by_ends(f: Node, run: Sequence[Cell], axis: Axis) -> Survey | None:
    """Whatever the function does between them, the kinks and ends suffice if it stays above the lowest of those."""
    case, parts = axis.case, [part for whole in run for part in pieces(f, axis.on(whole))]
    found = [Candidate(value, (cell.low,)) for cell, value in parts if cell.is_point]
    gaps = [(cell, formula) for cell, formula in parts if not cell.is_point]
    found += [approaching(formula, cell[side < 0], side, axis) for cell, formula in gaps for side in (1, -1)]
    floor, steps = least(Survey(tuple(found)), case).value, []
    for cell, formula in () if infinite(floor) < 0 else gaps:
        claim, inside = make("gt", formula, floor), cell.facts(axis.x)
        proof = None if infinite(floor) else within(0.5, partial(prove, claim, case.facts + inside))
        if proof is None:
            return None
        steps.append(replace(proof, given=inside))
    return Survey(tuple(found), tuple(steps))


def _on_interval(f: Node, run: Sequence[Cell], axis: Axis) -> Survey:
    def solve(cells: Sequence[Cell]) -> Survey:
        return _read(_profile(f, cells, axis), f, axis)

    whole, wavy = Cell(run[0].low, run[-1].high), bool(waves(f, axis.x))
    if wavy and any(map(infinite, whole)) and (found := periodic.survey(f, run, axis, solve)):
        return found
    if f.free != {axis.x} or whole.free or whole.is_point:
        return solve(run)
    low, high = whole.hull(axis.case)
    if not (wavy and high - low > 12):
        with suppress(Stuck):
            if found := within(min(1.0, remaining() / 3), lambda: solve(run)):
                return found
    kept, step = pruning.narrowed(f, run, axis)
    if wavy and (infinite(kept[0].low) or infinite(kept[-1].high)):
        return periodic.squeezed(f, run, axis, solve)
    return union([Survey((), (step,)), solve(kept)])


def _clipped_profile(f: Node, region: Facts, axis: Axis) -> list[Piece] | None:
    """A bound such as |x| >= epsilon only clips the pieces, which are easier to find without it."""
    count = next((i for i, condition in enumerate(region) if not condition.free - {axis.x} <= f.free), len(region))
    wide = Goal(f, (axis.x,), (*region[:count], *conditions(f)), tuple((hint,) for hint in axis.hints))
    profile = _wide_profile(wide, axis.case) if count < len(region) else None
    return (
        None
        if profile is None
        else [
            Piece(cell, piece.formula, 0 if cell.is_point else piece.trend)
            for piece in profile
            for cell in cells_of(region[count:], axis.on(piece.cell))
        ]
    )


@inherited
def _wide_profile(goal: Goal, case: Case) -> list[Piece] | None:
    f, axis = goal.f, axis_of(goal, case)
    try:
        cells = cells_of(goal.region, axis)
        if waves(f, axis.x) and any(infinite(end) for cell in cells for end in cell):
            return None
        return _profile(f, cells, axis)
    except Stuck:
        return None


def _runs(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The connected parts."""
    runs: list[list[Cell]] = []
    for cell in cells:
        if runs and _touch(runs[-1][-1], cell):
            runs[-1].append(cell)
        else:
            runs.append([cell])
    return runs


def _touch(left: Cell, right: Cell) -> bool:
    return left.high == right.low and left.is_point != right.is_point


def _profile(f: Node, cells: Sequence[Cell], axis: Axis) -> list[Piece]:
    found = []
    for whole in cells:
        for cell, formula in pieces(f, axis.on(whole)):
            if cell.is_point:
                found.append(Piece(cell, formula))
            else:
                trends = axis.on(cell).chart(derivative(formula, axis.x))
                found += [Piece(part, formula, trend) for part, trend in trends.cells(cell)]
    return found


def _beside(profile: Sequence[Piece], i: int, side: int) -> Piece | None:
    """The neighbour on that side, if the two touch."""
    j = i + side
    return profile[j] if 0 <= j < len(profile) and _touch(profile[min(i, j)].cell, profile[max(i, j)].cell) else None


def _joins(gap: Piece, point: Piece, side: int, f: Node, axis: Axis) -> bool:
    """Whether the function is continuous from a gap, which lies on this side of a point, to the point."""
    x, place = axis.x, point.cell.low
    if gap.formula == point.formula or not may_jump(f, x):
        return True
    limit = edge(gap.formula, x, place, side, axis.case)
    return order(limit, at(point.formula, x, place), axis.case) == {0}


def may_jump(f: Node, x: Node) -> bool:
    return any(
        (part.op in JUMPS and x in part.free) or (part.op == "pow" and x in part.args[1].free and part.args[0].free)
        for part in f.walk()
    )


def _read(profile: Sequence[Piece], f: Node, axis: Axis) -> Survey:
    found = [candidate for i in range(len(profile)) if (candidate := _candidate(profile, i, f, axis))]
    steps = tuple(_step(piece, axis.x) for piece in profile if not piece.cell.is_point)
    return Survey(pruned(found, axis.case), steps)


def _candidate(profile: Sequence[Piece], i: int, f: Node, axis: Axis) -> Candidate | None:
    x, case, (cell, formula, trend) = axis.x, axis.case, profile[i]
    if cell.is_point:
        for side in (-1, 1):
            gap = _beside(profile, i, side)
            if gap and gap.trend == -side and _joins(gap, profile[i], side, f, axis):
                return None
        return Candidate(case.pinned(at(formula, x, cell.low)), (cell.low,))
    if not trend:
        inner = cell.inner()
        examples = ((inner,), (Cell(inner, cell.high).inner(),))
        value = case.simplify(at(formula, x, inner))
        return Candidate(value, (x,), free=(x,), where=cell.facts(x), examples=examples)
    point = _beside(profile, i, -trend)
    if point and _joins(profile[i], point, trend, f, axis):
        return None
    return approaching(formula, cell[trend < 0], trend, axis)


def approaching(formula: Node, end: Node, side: int, axis: Axis) -> Candidate:
    """The sequence that tends to an end of a cell, which lies on this side of it."""
    n = index_for(axis.x)
    sequence = canonical(-side * n if infinite(end) else end + side / n)
    return Candidate(edge(formula, axis.x, end, side, axis.case), (sequence,), (n,))


def _step(piece: Piece, x: Node) -> Proof:
    relation, words = _TRENDS[piece.trend]
    written = make("derivative", piece.formula, x)
    slope = derivative(piece.formula, x)
    statement = chained(make("eq", written, slope), make(relation, slope, 0))
    interval = make("interval", *piece.cell, name="()")
    reason = say(f"So the function {words} on {{}}.", interval)
    return Proof("monotone", statement, reason, given=piece.cell.facts(x))


def _on_integers(f: Node, region: Facts, axis: Axis) -> Survey:
    """The least value on a monotone piece is at the integer nearest to its low end."""
    x, case, cells = axis.x, axis.case, cells_of(region, axis)
    if not cells:
        return Survey(())
    low, high = Cell(cells[0].low, cells[-1].high).hull(case)
    if high - low <= _MAX_LISTED or (high - low <= 100 * _MAX_LISTED and "binomial" in f.ops):
        return _listed(f, region, [num(k) for k in range(int(low) - 1, int(high) + 2)], axis)
    if not all(defined for cell in cells for _, defined in split(conditions(f), axis.on(cell))):
        raise Stuck("{} is not defined between the integers", f)
    profile = _clipped_profile(f, region, axis) or _profile(f, cells, axis)
    nearest, others = [], []
    for i, (cell, formula, trend) in enumerate(profile):
        end = cell[trend < 0]
        if cell.is_point:
            if not any(_climbs_from(profile, i, side, f, axis) for side in (-1, 1)) and not _is_summit(
                profile, i, f, axis
            ):
                nearest.append(_rounded(end, -1, case))
        elif not trend:
            others += _plateau(cell, formula, axis)
        elif infinite(end):
            others.append(approaching(formula, end, trend, axis))
        elif (point := _beside(profile, i, -trend)) and _joins(profile[i], point, trend, f, axis):
            nearest.append(_rounded(end, trend, case))
        else:
            nearest.append(add(_rounded(end, -trend, case), ONE if trend > 0 else MINUS_ONE))
    steps = tuple(_step(piece, x) for piece in profile if not piece.cell.is_point)
    return union([Survey(tuple(others), steps), _listed(f, region, nearest, axis)])


def _climbs_from(profile: Sequence[Piece], i: int, side: int, f: Node, axis: Axis) -> bool:
    gap = _beside(profile, i, side)
    return gap is not None and gap.trend == side and _joins(gap, profile[i], side, f, axis)


def _is_summit(profile: Sequence[Piece], i: int, f: Node, axis: Axis) -> bool:
    """Whether the function falls from this point through a gap that certainly holds an integer."""
    gaps = [(side, gap) for side in (-1, 1) if (gap := _beside(profile, i, side)) and gap.trend == -side]
    return any(infinite(gap.cell[side > 0]) and _joins(gap, profile[i], side, f, axis) for side, gap in gaps)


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
        raise Stuck("{} is too large to round", value)
    return next(option for option in options if case.compare(option, value) <= 0)


def _plateau(cell: Cell, formula: Node, axis: Axis) -> list[Candidate]:
    x, case = axis.x, axis.case
    side = 1 if not infinite(cell.low) else -1
    start = cell[side < 0] if not all(map(infinite, cell)) else cell.inner()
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
