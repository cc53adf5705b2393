"""Targets that are curves or subspaces, and the distance to them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from itertools import islice

from symverify.core.algebra import add, apply, canonical, mul, power, subtract
from symverify.core.derivative import derivative
from symverify.core.domain import conditions
from symverify.core.logic import slack
from symverify.core.no_method import NoMethod
from symverify.core.parts import bundled, coordinates
from symverify.core.proof import joined, say
from symverify.core.verdict import Verdict
from symverify.numeric.rationals import echelon, exact, fraction
from symverify.prover.normal_forms import is_zero
from symverify.risk.line.analytic_cells import cells_of
from symverify.risk.line.profile import axis_of
from symverify.risk.minimize import survey
from symverify.risk.parameter_cases import Case, given, settled
from symverify.risk.problem import Problem
from symverify.risk.several.quadratic import quadratic
from symverify.risk.space import guarded
from symverify.risk.survey import Candidate, Goal, Point, index_for
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import HALF, ZERO, Node, conjuncts, fresh, is_formula, make, num, substitute


def is_family(part: Node) -> bool:
    return part.op == "setof" or is_formula(part)


def families(problem: Problem, part: Node, case: Case) -> list[Candidate]:
    """The points that satisfy a relation, or those of a set, as single points and as images of free symbols."""
    if part.op == "setof" and part.body != part.variable:
        names = {x: index_for(x) for x in part.bound}
        point, where = coordinates(substitute(part.body, names)), conjuncts(substitute(part.condition, names))
        found = [
            Candidate(ZERO, tuple(map(canonical, point)), free=tuple(names.values()), where=guarded(where, case.facts))
        ]
    else:
        relation = _relation(problem, part)
        members = survey(Goal(ZERO, problem.params, guarded((*problem.domain, relation), case.facts)), case).candidates
        found = [own.given({x: index_for(x) for x in own.free}) for own in members]
        found = [replace(own, free=tuple(map(index_for, own.free))) for own in found]
    if any(len(own.point) != len(problem.params) for own in found):
        raise InputError(f"the target must give a value to each of {', '.join(map(plain, problem.params))}")
    return found


def _relation(problem: Problem, part: Node) -> Node:
    return part if is_formula(part) else substitute(part.args[2], dict(zip(part.bound, problem.params, strict=False)))


def members_of(family: Candidate, case: Case) -> list[Point]:
    """A few of its points."""
    examples = islice(given((*case.facts, *family.where)).examples(*family.free), 6)
    return [family.given({x: example[x] for x in family.free}).point for example in examples]


def _projection(family: Candidate) -> tuple[list[list[Node]], Point] | None:
    """For a whole affine subspace with rational directions: the matrix that projects onto these, and one point."""
    directions = [[derivative(p, x) for x in family.free] for p in family.point]
    if family.where or not family.free or any(entry.op != "num" for row in directions for entry in row):
        return None
    if (basis := exact(directions)).rank() < len(family.free):
        return None
    matrix = basis * (basis.transpose() * basis).inv() * basis.transpose()
    return [[num(fraction(entry)) for entry in row] for row in matrix.tolist()], family.given(
        dict.fromkeys(family.free, ZERO)
    ).point


def _applied(matrix: list[list[Node]], vector: Point) -> Point:
    return tuple(add(*map(mul, row, vector)) for row in matrix)


def distance_to(problem: Problem, family: Candidate, case: Case) -> Node:
    """The Euclidean one. To a curve it is an `inf` over the interval between two ends, which only numbers can give."""
    if problem.metric != "l2":
        raise NoMethod("the distance to a curve or a subspace has to be the Euclidean one")
    steps = tuple(map(subtract, problem.params, family.point))
    if flat := _projection(family):
        steps = tuple(map(subtract, problem.params, flat[1]))
        return power(add(*[mul(own, own) for own in map(subtract, steps, _applied(flat[0], steps))]), HALF)
    if family.free[1:]:
        raise NoMethod("the distance to a curved surface was not found")
    square = add(*[mul(step, step) for step in steps])
    goal = Goal(square, family.free, (*family.where, *conditions(square)))
    cells = cells_of(goal.region, axis_of(goal, case))
    return power(apply("min", *[make("inf", square, *family.free, make("tuple", *cell)) for cell in cells]), HALF)


def distance_to_sphere(problem: Problem, part: Node) -> Node | None:
    """If the relation is the equation of one, and the domain has no say in it."""
    relation = _relation(problem, part) if part.op != "setof" or part.body == part.variable else part
    form = (
        quadratic(slack(relation), problem.params)
        if relation.op == "eq" and not problem.domain and problem.metric == "l2"
        else None
    )
    if form is None or (k := form.matrix[0][0]) == ZERO or k.op != "num":
        return None
    if any(entry != (k if i == j else ZERO) for i, row in enumerate(form.matrix) for j, entry in enumerate(row)):
        return None
    centre = tuple(canonical(-entry / (2 * k)) for entry in form.linear)
    radius = power(canonical(-problem.at(slack(relation), centre) / k), HALF)
    return apply("abs", subtract(problem.distance(centre), radius))


def _slice(problem: Problem, target: Node) -> tuple[Problem, Node] | None:
    """The problem across a subspace along which neither the risk nor the domain changes, and where the two meet."""
    found = settled(lambda: families(problem, target, given(problem.facts)))
    if not found or found[1:] or (flat := _projection(found[0])) is None:
        return None
    (matrix, point), s = flat, fresh("s", problem.risk, *problem.domain, *problem.facts)
    for row in matrix:
        moved = tuple(x + s * entry for x, entry in zip(problem.params, row, strict=True))
        is_level = is_zero(problem.at(problem.risk, moved) - problem.risk, problem.facts)
        if not is_level or any(problem.at(c, moved) != canonical(c) for c in problem.domain):
            return None
    basis = [list(map(num, row)) for row in echelon(exact(matrix)).values()]
    across = [make("eq", part, 0) for part in _applied(basis, tuple(map(subtract, problem.params, point)))]
    return replace(problem, domain=(*problem.domain, *across)), bundled(point)


def across_subspaces(ask: Callable[..., Verdict]) -> Callable[..., Verdict]:
    """If nothing changes along a subspace that is the target, the question is about one point of a slice across it."""

    @wraps(ask)
    def sliced(problem: Problem, *args: Node | None) -> Verdict:
        target = args[-1] if args else None
        if not (target and is_family(target) and problem.metric == "l2" and (found := _slice(problem, target))):
            return ask(problem, *args)
        verdict = ask(found[0], *args[:-1], found[1])
        note = say("The risk does not change along the target, so the slice across it through {} is enough.", found[1])
        return replace(verdict, reason=joined([note, verdict.reason])) if verdict.claim else verdict

    return sliced
