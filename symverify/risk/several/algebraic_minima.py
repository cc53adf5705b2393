"""Algebraic functions on algebraic regions: Z3 narrows the minimum down, and then proves a simple guess right."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from symverify.core.algebra import canonical
from symverify.core.no_method import NoMethod
from symverify.core.proof import by
from symverify.core.risk_rules import SolverMinimum
from symverify.numeric.floats import approximate
from symverify.prover import smt
from symverify.prover.region import Region
from symverify.risk.numbers.exact_relations import simple_forms
from symverify.risk.parameter_cases import Case
from symverify.risk.survey import Candidate, Goal, Point, Survey
from symverify.syntax.tree import COMPARISONS, RELATIONS, Node, any_of, make, num, substitute

_SECONDS = 0.25
_MAX_POINTS = 8


def _model(goal: Goal, *conditions: Node) -> Point | None:
    """A point of the region at which the conditions hold, to 40 places, or None if there is none."""
    answer = smt.solve(Region.of(goal.region), conditions, _SECONDS)
    if answer.status == "unknown":
        raise NoMethod("Z3 did not settle how low {} goes", goal.f)
    return tuple(num(answer.model.get(x, Fraction(0))) for x in goal.variables) if answer.status == "sat" else None


def _minimum(goal: Goal, start: Point) -> Node:
    """A simple number that the function is never below, and that it reaches."""
    high = Fraction(approximate(goal.at(goal.f, start))).limit_denominator(10**6) + 1
    low = next((high - 4**k for k in range(1, 12) if _model(goal, make("le", goal.f, high - 4**k)) is None), None)
    while low is not None and high - low > (abs(high) + 1) / 10**15:
        middle, width = (low + high) / 2, high - low
        for guess in (num(middle.limit_denominator(int(float(width) ** -0.4) + 1)), *simple_forms(float(high))):
            bound = low <= approximate(guess) <= high + width and _model(goal, make("lt", goal.f, guess)) is None
            if bound and _model(goal, make("le", goal.f, guess)) is not None:
                return guess
        low, high = (middle, high) if _model(goal, make("le", goal.f, middle)) is None else (low, middle)
    raise NoMethod("the infimum of {} is not a simple number that is attained", goal.f)


def _is_exact(node: Node, variables: Point) -> bool:
    """Whether Z3 sees all of it, so that its models are real."""
    exponents = [part.args[1].value.as_integer_ratio() for part in node.walk() if part.op == "pow"]
    low_degree = all(abs(top) + bottom <= smt.MAX_DEGREE for top, bottom in exponents)
    return node.free <= {*variables} and smt.is_algebraic(node) and low_degree and node.ops & RELATIONS <= COMPARISONS


def survey(goal: Goal, case: Case) -> Survey | None:
    if not all(_is_exact(canonical(node), goal.variables) for node in (goal.f, *goal.region)):
        return None
    if (start := _model(goal)) is None:
        return Survey(())
    value = _minimum(goal, start)
    steps = (by(SolverMinimum(), make("ge", goal.f, value)),)
    found: list[Candidate] = []
    while len(found) < _MAX_POINTS:
        others = [any_of(map(partial(make, "ne"), goal.variables, c.point)) for c in found]
        if (model := _model(goal, make("le", goal.f, value), *others)) is None:
            return Survey(tuple(found), steps)
        point = tuple(next(simple_forms(float(p.value)), p) for p in model)
        values = goal.values(point)
        if not (
            case.vanishes(goal.at(goal.f, point) - value)
            and all(case.knows(substitute(c, values)) for c in goal.region)
        ):
            break
        found.append(Candidate(value, point))
    level = Candidate(value, goal.variables, free=goal.variables, where=(*goal.region, make("eq", goal.f, value)))
    return Survey((replace(level, examples=tuple(c.point for c in found)),), steps, partial=not found)
