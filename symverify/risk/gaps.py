"""The gap: the least excess risk at a given distance from the target, or further."""

from __future__ import annotations

from functools import partial

from symverify.core.algebra import canonical, mul, power, subtract
from symverify.core.proof import Proof, by
from symverify.core.risk_rules import GapOnSphere, Homogeneity
from symverify.core.verdict import Verdict
from symverify.risk import spheres
from symverify.risk.case_verdicts import question
from symverify.risk.fallback import or_numerically
from symverify.risk.infimum import distance_as_written, excess_as_written, lowest
from symverify.risk.minimize import Method, first_of, survey
from symverify.risk.parameter_cases import Case, given
from symverify.risk.problem import Problem, extremum
from symverify.risk.several import convexity
from symverify.risk.space import guarded, positive
from symverify.risk.survey import Candidate, Least, Survey, least, tidied
from symverify.risk.target import Target, target_of
from symverify.risk.target_sets import across_subspaces
from symverify.syntax.tree import ONE, TRUE, Facts, Node, fresh, make, num, substitute


def surveys_by_distance(aim: Target, f: Node, conditions: Facts, case: Case) -> list[Method]:
    """Ways to minimize a function that increases with the excess risk and otherwise depends only on the distance."""
    goal = aim.goal._replace(f=f, region=aim.goal.region + conditions)
    direct = partial(survey, goal, case)
    flat = spheres.flattened(aim, case) if len(goal.variables) > 1 else None
    if flat is None or (curves := spheres.curves(flat, case)) is None:
        return [direct]
    lower = partial(flat.lowered, params=goal.variables)
    planar = flat.goal._replace(f=lower(f), region=(*flat.goal.region, *map(lower, conditions)))
    methods: list[Method] = [lambda: flat.reduction.restored(spheres.along(curves, planar, case)), direct]
    return methods if spheres.are_simple(curves, planar.variables) else methods[::-1]


def homogeneous(aim: Target, case: Case) -> tuple[Node, Proof] | None:
    """The degree of an excess risk that scales with the displacement, on a region that is a whole flat."""
    flat = spheres.flattened(aim, case)
    if flat is None or flat.goal.region or len(flat.centre) > 6:
        return None
    goal, s = flat.goal, fresh("s", aim.goal.f, *case.facts)
    stretched = {x: p + s * (x - p) for x, p in zip(goal.variables, flat.centre, strict=True)}

    for degree in map(num, (2, 1, 4)):
        claim = make("eq", substitute(goal.f, stretched), s**degree * goal.f)
        if given((*case.facts, make("gt", s, 0))).vanishes(subtract(*map(canonical, claim.args))):
            return degree, by(Homogeneity(degree), claim, given=(make("gt", s, 0),))
    return None


def _on_the_sphere(aim: Target, eps: Node, case: Case) -> Survey | None:
    goal = aim.goal
    if not convexity.is_convex_problem(goal, case):
        return None
    sphere = make("eq", mul(aim.distance, aim.distance), mul(eps, eps))
    return survey(goal._replace(region=(*goal.region, sphere)), case).after(by(GapOnSphere(), sphere))


def gap_in(aim: Target, eps: Node, case: Case) -> tuple[Least, tuple[Proof, ...]]:
    """The gap in one case of the constants, with its steps."""
    if len(aim.goal.variables) > 1 and (flat := spheres.flattened(aim, case)) and not flat.goal.region:
        if bowl := spheres.bowl(flat, case):
            value = tidied(mul(bowl.ratio, eps, eps), case)
            return Least(value, TRUE, [Candidate(value, (), free=aim.goal.variables)]), (bowl.proof,)
        if eps.free and (scaling := homogeneous(aim, case)):
            unit, steps = gap_in(aim, ONE, case)
            value = tidied(mul(unit.value, power(eps, scaling[0])), case)
            return Least(value, unit.attained, [Candidate(value, (), free=aim.goal.variables)]), (scaling[1], *steps)
    methods = surveys_by_distance(aim, aim.goal.f, guarded(aim.beyond(eps), case.facts + aim.goal.region), case)
    if len(aim.goal.variables) > 1 and aim.single and aim.problem.metric == "l2":
        methods.insert(1 if eps.free else 0, partial(_on_the_sphere, aim, eps, case))
    found = first_of(methods)
    return least(found, case), found.steps


@question
@across_subspaces
@or_numerically
def gap(problem: Problem, eps: Node, target: Node | None = None) -> Verdict:
    problem = positive(problem, eps, "eps")

    def solve(case: Case) -> tuple[Least, tuple[Proof, ...]]:
        aim = target_of(problem, target, case)
        found, steps = gap_in(aim, case.pinned(eps), case)
        return found, (aim.proof, *dict.fromkeys(steps))

    far = make("ge", distance_as_written(problem, target), eps)
    return lowest(problem, extremum("inf", excess_as_written(problem, target), problem, far), solve)
