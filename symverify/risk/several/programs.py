"""Convex quadratic programs with rational data: absolute values, hinges and linear constraints.

Each of these is a maximum of y (a'x + b) over an interval of multipliers y. Descent in floating point on the dual
guesses which multipliers are at an end, and the Karush-Kuhn-Tucker conditions are then solved and checked exactly.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq_mat

from symverify.core.algebra import add, canonical, mul, split_coefficient, subtract, terms
from symverify.core.logic import slack
from symverify.core.proof import by
from symverify.core.risk_rules import KuhnTuckerPoint, VanishingGradient
from symverify.numeric.rationals import echelon, exact, fraction, rational
from symverify.risk.several.quadratic import Quadratic, nullity, quadratic
from symverify.risk.survey import Candidate, Goal, Survey
from symverify.syntax.tree import ZERO, Node, make, num, substitute

_SWEEPS = (8, 30, 120, 500, 2000)
_MULTIPLIERS = {"eq": (-math.inf, math.inf), "ge": (-math.inf, 0), "le": (-math.inf, 0)}


class _Hinge(NamedTuple):
    """The maximum of y * line over low <= y <= high."""

    line: Node
    low: Fraction | float
    high: Fraction | float


def _split(goal: Goal) -> tuple[Node, list[_Hinge]]:
    smooth, hinges = [], [_Hinge(slack(c), *_MULTIPLIERS[c.op]) for c in goal.region if c.op in _MULTIPLIERS]
    for term in terms(canonical(goal.f)):
        weight, part = split_coefficient(term)
        if weight > 0 and part.op == "abs":
            hinges.append(_Hinge(part.args[0], -weight, weight))
        elif weight > 0 and part.op == "max" and len(part.args) == 2:
            smooth.append(mul(num(weight), part.args[0]))
            hinges.append(_Hinge(subtract(part.args[1], part.args[0]), 0, weight))
        else:
            smooth.append(term)
    return add(*smooth), hinges


def survey(goal: Goal) -> Survey | None:
    if not all(condition.op in _MULTIPLIERS for condition in goal.region):
        return None
    smooth, hinges = _split(goal)
    form = quadratic(smooth, goal.variables)
    if form is None or not form.is_rational or (flat := nullity(exact(form.matrix))) is None:
        return None
    if flat:
        return None if hinges else _valley(goal, form)
    lines = [line for hinge in hinges if (line := quadratic(hinge.line, goal.variables))]
    if len(lines) < len(hinges) or not all(m.is_affine and m.is_rational and m.constant.op == "num" for m in lines):
        return None
    if (solution := _solved(form, lines, hinges)) is None:
        return None
    point = tuple(num(fraction(entry)) for entry in solution.entries())
    value = goal.at(goal.f, point)
    rule = KuhnTuckerPoint() if hinges else VanishingGradient(is_definite=True)
    step = by(rule, make("eq", make("tuple", *goal.variables), make("tuple", *point)))
    return Survey((Candidate(value, point),), (step,))


def _column(entries: list[Node]) -> Any:
    return exact([[entry] for entry in entries])


def _solved(form: Quadratic, lines: list[Quadratic], hinges: list[_Hinge]) -> Any:
    hessian = 2 * exact(form.matrix)
    start = -hessian.solve(_column(form.linear))
    if not hinges:
        return start
    normals = exact([line.linear for line in lines])
    response = hessian.solve(normals.transpose())
    # The lines take the values offset - gram y at the point that the multipliers y lead to.
    gram, offset = normals * response, normals * start + _column([line.constant for line in lines])
    for guess in _ascent(gram, offset, hinges):
        if (y := _multipliers(gram, offset, hinges, guess)) is not None:
            return start - response * y
    return None


def _ascent(gram: Any, offset: Any, hinges: list[_Hinge]) -> Iterator[list[float]]:
    rows = [[float(fraction(entry)) for entry in row] for row in gram.tolist()]
    values, y = [float(fraction(entry)) for entry in offset.entries()], [0.0] * len(hinges)
    for sweeps in _SWEEPS:
        for _ in range(sweeps):
            for i, (row, (_, low, high)) in enumerate(zip(rows, hinges, strict=True)):
                moved = min(max(y[i] + values[i] / (row[i] or 1e-9), float(low)), float(high))
                if step := moved - y[i]:
                    y[i], values = moved, [value - step * entry for value, entry in zip(values, row, strict=True)]
        yield y


def _multipliers(gram: Any, offset: Any, hinges: list[_Hinge], guess: list[float]) -> Any:
    """Exact ones, if those that the guess puts at an end are right."""
    ends = [next((end for end in hinge[1:] if float(end) == y), None) for hinge, y in zip(hinges, guess, strict=True)]
    y = fmpq_mat([[rational(Fraction(near if end is None else end))] for near, end in zip(guess, ends, strict=True)])
    inner, values = [i for i, end in enumerate(ends) if end is None], offset - gram * y
    if inner:
        for j, row in echelon(fmpq_mat([[*(gram[i, j] for j in inner), values[i, 0]] for i in inner])).items():
            if j < len(inner):
                y[inner[j], 0] += rational(row[-1])
    for (_, low, high), multiplier, value in zip(
        hinges, map(fraction, y.entries()), (offset - gram * y).entries(), strict=True
    ):
        if not low <= multiplier <= high or (value > 0 and multiplier != high) or (value < 0 and multiplier != low):
            return None
    return y


def _valley(goal: Goal, form: Quadratic) -> Survey | None:
    """With a singular Hessian, the minimizers are all the solutions of the normal equations."""
    system = exact([*(mul(num(2), e) for e in row), b] for row, b in zip(form.matrix, form.linear, strict=True))
    solved = {}
    for j, row in echelon(system).items():
        if j == len(goal.variables):
            return None
        rest = zip(row[j + 1 :], (*goal.variables[j + 1 :], num(1)), strict=True)
        solved[goal.variables[j]] = add(*[mul(num(-entry), x) for entry, x in rest])
    free = tuple(x for x in goal.variables if x not in solved)
    point = tuple(solved.get(x, x) for x in goal.variables)
    examples = tuple(tuple(canonical(substitute(p, dict.fromkeys(free, v))) for p in point) for v in (ZERO, num(1)))
    value = goal.at(goal.f, examples[0])
    statement = make("eq", make("tuple", *goal.variables), make("tuple", *point))
    step = by(VanishingGradient(is_definite=False), statement)
    return Survey((Candidate(value, point, free=free, examples=examples),), (step,))
