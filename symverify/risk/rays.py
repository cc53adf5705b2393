"""What can be learnt of the growth of a risk along lines through its target."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

from symverify.core.algebra import canonical, mul, subtract
from symverify.core.proof import Proof, by
from symverify.core.risk_rules import ConvexDifference
from symverify.prover.limits import infinite
from symverify.risk import spheres
from symverify.risk.line.analytic_cells import cells_of, pieces
from symverify.risk.line.profile import approaching, axis_of
from symverify.risk.minimize import Reduction
from symverify.risk.parameter_cases import Case, settled
from symverify.risk.several import convexity
from symverify.risk.survey import Candidate, Goal
from symverify.risk.target import Target
from symverify.syntax.tree import ZERO, Facts, Node, make, num, sym

TWO = num(2)
ALONG = sym("#s")


def away(aim: Target) -> Facts:
    if aim.single and len(aim.single) == 1:
        return (make("ne", aim.goal.variables[0], aim.single[0]),)
    return (make("gt", mul(aim.distance, aim.distance) if aim.distance.op == "pow" else aim.distance, 0),)


def lines_through(aim: Target, case: Case) -> Iterator[Reduction]:
    """The excess risk on a few lines through the target."""
    if any(condition.op == "in" for condition in aim.goal.region):
        return
    if len(aim.goal.variables) == 1:
        yield Reduction(aim.goal, aim.goal.variables)
    elif flat := spheres.flattened(aim, case):
        size = len(flat.centre)
        axes = [[int(i == j) for j in range(size)] for i in range(size)]
        mixed = [[a + s * b for a, b in zip(*pair, strict=True)] for pair in combinations(axes[:4], 2) for s in (1, -1)]
        for direction in (*axes[:6], *mixed, *([[1] * size] if size > 2 else [])):
            point = flat.reduction.lifted(
                tuple(canonical(p + k * ALONG) for p, k in zip(flat.centre, direction, strict=True))
            )
            on = partial(aim.problem.at, point=point)
            yield Reduction(Goal(on(aim.goal.f), (ALONG,), tuple(map(on, aim.goal.region)), ((ZERO,),)), point)


def on_line(path: Reduction, f: Node, conditions: Facts, aim: Target) -> Goal:
    on = partial(aim.problem.at, point=path.point)
    return path.goal._replace(f=on(f), region=(*path.goal.region, *map(on, conditions)))


def piece_ends(goal: Goal, case: Case) -> list[tuple[Node, Node, int]]:
    """The formula, the end and the side on which the cell lies, for each end of each analytic piece."""
    axis = axis_of(goal, case)
    parts = [part for whole in cells_of(goal.region, axis) for part in pieces(goal.f, axis.on(whole))]
    return [(formula, cell.start(side), side) for cell, formula in parts if not cell.is_point for side in (1, -1)]


def end_limits(aim: Target, ratio: Node, case: Case) -> Iterator[Candidate]:
    """Finite limits of the ratio along lines, at the target and at infinity."""
    for path in lines_through(aim, case):
        goal = on_line(path, ratio, away(aim), aim)
        for formula, end, side in settled(partial(piece_ends, goal, case)) or ():
            if infinite(end) or (end,) in goal.hints:
                found = settled(partial(approaching, formula, end, side, axis_of(goal, case)))
                if found and not infinite(found.value):
                    yield replace(found, point=path.lifted(found.point))


def by_curvature(aim: Target, c: Node, q: Node, case: Case) -> Proof | None:
    """If R - c d^2 is convex, it has the same derivatives at the target as R, and so is least there too."""
    flat = spheres.flattened(aim, case) if q == TWO and aim.problem.metric == "l2" else None
    if flat is None:
        return None
    goal, rest = flat.goal, subtract(flat.goal.f, mul(c, flat.distance, flat.distance))
    if not convexity.is_convex_problem(goal._replace(f=rest), case):
        return None
    return by(ConvexDifference(c), make("ge", aim.goal.f, c * aim.distance**q))
