"""Minimization in one variable: cut the region into pieces on which the function is monotone."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from symverify.budget import remaining, within
from symverify.core.algebra import at
from symverify.core.no_method import NoMethod
from symverify.prover.limits import infinite
from symverify.prover.prove import prove
from symverify.risk.line import periodic, pruning
from symverify.risk.line.analytic_cells import cells_of, pieces, plainly
from symverify.risk.line.charts import Cell, spanning
from symverify.risk.line.integer_minima import on_integers
from symverify.risk.line.profile import (
    Piece,
    approaching,
    axis_of,
    beside,
    clipped_profile,
    joins,
    profile_of,
    step_of,
    touch,
)
from symverify.risk.line.rolle import waves
from symverify.risk.line.sign_charts import Axis
from symverify.risk.parameter_cases import Case, settled
from symverify.risk.survey import Candidate, Goal, Survey, least, pruned, union
from symverify.syntax.tree import INTEGERS, Node, make


def survey(goal: Goal, case: Case) -> Survey:
    """Every sequence along which the function tends to its infimum has a subsequence that tends to a candidate."""
    axis = axis_of(goal, case)
    x, f = axis.x, case.pinned(plainly(goal.f))
    region = tuple(condition for condition in goal.region if condition != make("in", x, INTEGERS))
    if len(region) < len(goal.region):
        return on_integers(f, region, axis)
    if (profile := clipped_profile(f, region, axis)) is not None:
        return _read(profile, f, axis)
    found = []
    for run in _runs(cells_of(region, axis)):
        try:
            found.append(_on_interval(f, run, axis))
        except NoMethod:
            if (at_an_end := settled(partial(_by_ends, f, run, axis))) is None:
                raise
            found.append(at_an_end)
    return union(found)


def _by_ends(f: Node, run: Sequence[Cell], axis: Axis) -> Survey | None:
    """Whatever the function does between them, the kinks and ends suffice if it stays above the lowest of those."""
    case, parts = axis.case, [part for whole in run for part in pieces(f, axis.on(whole))]
    found = [Candidate(value, (cell.low,)) for cell, value in parts if cell.is_point]
    gaps = [(cell, formula) for cell, formula in parts if not cell.is_point]
    found += [approaching(formula, cell.start(side), side, axis) for cell, formula in gaps for side in (1, -1)]
    floor, steps = least(Survey(tuple(found)), case).value, []
    if infinite(floor) < 0:
        return Survey(tuple(found))
    for cell, formula in gaps:
        claim, inside = make("gt", formula, floor), cell.facts(axis.x)
        proof = None if infinite(floor) else within(0.5, partial(prove, claim, case.facts + inside))
        if proof is None:
            return None
        steps.append(replace(proof, given=inside))
    return Survey(tuple(found), tuple(steps))


def _on_interval(f: Node, run: Sequence[Cell], axis: Axis) -> Survey:
    def solve(cells: Sequence[Cell]) -> Survey:
        return _read(profile_of(f, cells, axis), f, axis)

    whole, wavy = spanning(run), bool(waves(f, axis.x))
    if wavy and any(map(infinite, whole)) and (found := periodic.survey(f, run, axis, solve)):
        return found
    if f.free != {axis.x} or whole.free or whole.is_point:
        return solve(run)
    low, high = whole.hull(axis.case)
    if not (wavy and high - low > 12):
        with suppress(NoMethod):
            if found := within(min(1.0, remaining() / 3), lambda: solve(run)):
                return found
    kept, steps = pruning.narrowed(f, run, axis)
    if wavy and (infinite(kept[0].low) or infinite(kept[-1].high)):
        return periodic.squeezed(f, run, axis, solve)
    return union([Survey((), steps), solve(kept)])


def _runs(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The connected parts."""
    runs: list[list[Cell]] = []
    for cell in cells:
        if runs and touch(runs[-1][-1], cell):
            runs[-1].append(cell)
        else:
            runs.append([cell])
    return runs


def _read(profile: Sequence[Piece], f: Node, axis: Axis) -> Survey:
    found = [candidate for i in range(len(profile)) if (candidate := _candidate(profile, i, f, axis))]
    steps = tuple(step_of(piece, axis.x) for piece in profile if not piece.cell.is_point)
    return Survey(pruned(found, axis.case), steps)


def _candidate(profile: Sequence[Piece], i: int, f: Node, axis: Axis) -> Candidate | None:
    x, case, (cell, formula, trend) = axis.x, axis.case, profile[i]
    if cell.is_point:
        for side in (-1, 1):
            gap = beside(profile, i, side)
            if gap and gap.trend == -side and joins(gap, profile[i], side, f, axis):
                return None
        return Candidate(case.pinned(at(formula, x, cell.low)), (cell.low,))
    if not trend:
        inner = cell.inner()
        examples = ((inner,), (Cell(inner, cell.high).inner(),))
        value = case.simplify(at(formula, x, inner))
        return Candidate(value, (x,), free=(x,), where=cell.facts(x), examples=examples)
    point = beside(profile, i, -trend)
    if point and joins(profile[i], point, trend, f, axis):
        return None
    return approaching(formula, cell.start(trend), trend, axis)
