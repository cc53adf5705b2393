"""The pieces on which a function of one variable is monotone."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symverify.budget import within
from symverify.core.algebra import add, at, canonical, subtract
from symverify.core.derivative import derivative
from symverify.core.domain import conditions
from symverify.core.extremum_rules import MonotonePiece
from symverify.core.no_method import NoMethod
from symverify.core.parts import OF_SIGN, chained
from symverify.core.proof import Proof, by
from symverify.prover.limits import infinite
from symverify.prover.prove import prove
from symverify.prover.smt import is_algebraic
from symverify.prover.unknowns_solved import affine, root_of
from symverify.risk.line.analytic_cells import JUMPS, cells_of, pieces
from symverify.risk.line.charts import LINE, Cell, Chart
from symverify.risk.line.rolle import MAX_DEPTH, edge, monotone_chart, waves
from symverify.risk.line.sign_charts import Axis
from symverify.risk.parameter_cases import Case, inherited
from symverify.risk.survey import Candidate, Goal, index_for, order
from symverify.syntax.tree import Facts, Node, make, substitute

_MAX_HINTS = 6
_CHART_SECONDS, _PROOF_SECONDS = 0.2, 0.1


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


def profile_of(f: Node, cells: Sequence[Cell], axis: Axis) -> list[Piece]:
    """The cells, cut in order into pieces on which f is one monotone formula. Raises NoMethod."""
    found = []
    for whole in cells:
        for cell, formula in pieces(f, axis.on(whole)):
            if cell.is_point:
                found.append(Piece(cell, formula))
            else:
                trends = _trends(derivative(formula, axis.x), axis.on(cell))
                found += [Piece(part, formula, trend) for part, trend in trends.cells(cell)]
    return found


def _trends(deriv: Node, axis: Axis) -> Chart:
    """A derivative that rises has one zero at most. If that has no closed form, it is best left as an equation."""
    if deriv.free <= {axis.x}:
        return axis.chart(deriv)
    # Descent on an algebraic derivative leads to roots of polynomials in the constants, on which Z3 can hang.
    first = replace(axis, depth=MAX_DEPTH) if is_algebraic(deriv) else axis
    with suppress(NoMethod):
        found = within(_CHART_SECONDS, lambda: first.chart(deriv))
        if found and not any("zero" in point.ops and point.free for point in found.points):
            return found
    rises = make("gt", derivative(deriv, axis.x), 0)
    if within(_PROOF_SECONDS, lambda: prove(rises, axis.case.facts + axis.cell.facts(axis.x), rounds=1)):
        return monotone_chart(deriv, deriv, 1, 1, axis)
    return axis.chart(deriv)


def clipped_profile(f: Node, region: Facts, axis: Axis) -> list[Piece] | None:
    """A bound such as |x| >= epsilon only clips the pieces, which are easier to find without it."""
    count = next((i for i, condition in enumerate(region) if not condition.free - {axis.x} <= f.free), len(region))
    wide = Goal(f, (axis.x,), (*region[:count], *conditions(f)), tuple((hint,) for hint in axis.hints))
    profile = _wide_profile(wide, axis.case) if count < len(region) else None
    if profile is None:
        return None
    return [
        Piece(cell, piece.formula, 0 if cell.is_point else piece.trend)
        for piece in profile
        for cell in cells_of(region[count:], axis.on(piece.cell))
    ]


@inherited
def _wide_profile(goal: Goal, case: Case) -> list[Piece] | None:
    f, axis = goal.f, axis_of(goal, case)
    try:
        cells = cells_of(goal.region, axis)
        if waves(f, axis.x) and any(infinite(end) for cell in cells for end in cell):
            return None
        return profile_of(f, cells, axis)
    except NoMethod:
        return None


def touch(left: Cell, right: Cell) -> bool:
    return left.high == right.low and left.is_point != right.is_point


def beside(profile: Sequence[Piece], i: int, side: int) -> Piece | None:
    """The neighbour on that side, if the two touch."""
    j = i + side
    return profile[j] if 0 <= j < len(profile) and touch(profile[min(i, j)].cell, profile[max(i, j)].cell) else None


def joins(gap: Piece, point: Piece, side: int, f: Node, axis: Axis) -> bool:
    """Whether the function is continuous from a gap, which lies on this side of a point, to the point."""
    x, place = axis.x, point.cell.low
    if gap.formula == point.formula or not _may_jump(f, x):
        return True
    limit = edge(gap.formula, x, place, side, axis.case)
    return order(limit, at(point.formula, x, place), axis.case) == {0}


def _may_jump(f: Node, x: Node) -> bool:
    return any(
        (part.op in JUMPS and x in part.free) or (part.op == "pow" and x in part.args[1].free and part.args[0].free)
        for part in f.walk()
    )


def approaching(formula: Node, end: Node, side: int, axis: Axis) -> Candidate:
    """The sequence that tends to an end of a cell, which lies on this side of it."""
    n = index_for(axis.x)
    sequence = canonical(-side * n if infinite(end) else end + side / n)
    return Candidate(edge(formula, axis.x, end, side, axis.case), (sequence,), (n,))


def step_of(piece: Piece, x: Node) -> Proof:
    """The step that gives the derivative on the piece, and its sign."""
    deriv = derivative(piece.formula, x)
    links = make("eq", make("derivative", piece.formula, x), deriv), make(OF_SIGN[piece.trend], deriv, 0)
    return by(MonotonePiece(x, *piece.cell, piece.trend), chained(*links), given=piece.cell.facts(x))


def shifted(step: Proof, displacement: Node, x: Node, centre: Node) -> Proof:
    """A step about the displacement from a centre, as one about x."""
    change = partial(substitute, values={displacement: subtract(x, centre)})
    if not isinstance(rule := step.rule, MonotonePiece):
        return step.map(change)
    cell = Cell(*[end if infinite(end) else add(end, centre) for end in (rule.low, rule.high)])
    formula = step.statement.args[0].args[0].args[0]
    return step_of(Piece(cell, canonical(change(formula)), rule.trend), x)
