"""Whether every parameter away from the target pays a price in risk."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from symverify.budget import remaining, within
from symverify.core.algebra import add, apply, mul, subtract
from symverify.core.domain import continuity, defined_and_continuous
from symverify.core.extremum_rules import Separation
from symverify.core.no_method import NoMethod
from symverify.core.parts import bundled, equations, free_in
from symverify.core.proof import Proof, by, joined, say
from symverify.core.risk_rules import (
    EscapingSequence,
    Periodicity,
    RivalMinimizer,
    SeparationByCompactness,
    SeparationByConvexity,
    SeparationByGrowth,
)
from symverify.core.rules import Rule
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved
from symverify.prover import smt
from symverify.prover.conditions import all_evident, evident
from symverify.prover.region import Region
from symverify.risk import spheres
from symverify.risk.case_verdicts import in_cases, question, rounded, with_indices
from symverify.risk.fallback import or_numerically
from symverify.risk.gaps import gap_in
from symverify.risk.infimum import distance_as_written, excess_as_written
from symverify.risk.line.analytic_cells import JUMPS, resolved
from symverify.risk.line.rolle import edge
from symverify.risk.minimize import survey
from symverify.risk.parameter_cases import Case, given, in_each_case, settled
from symverify.risk.problem import Problem, separation_claim
from symverify.risk.several import convexity
from symverify.risk.space import space_of
from symverify.risk.survey import Candidate, Point, tidied, winners
from symverify.risk.target import Target, is_same, target_of
from symverify.risk.target_sets import across_subspaces
from symverify.syntax.tree import INFINITY, ONE, ZERO, Facts, Node, all_of, make, num, substitute


class Failure(NamedTuple):
    """A rival minimizer, or a sequence that stays away from the target while its excess risk tends to 0."""

    target: Node
    candidate: Candidate
    point: Point
    steps: tuple[Proof, ...]


@question
@across_subspaces
@or_numerically
def separated(problem: Problem, target: Node | None = None) -> Verdict:
    def solve(case: Case) -> Proof | Failure | NoMethod:
        try:
            return _judged(target_of(problem, target or _any_minimizer(problem, case), case), case)
        except NoMethod as stuck:
            return stuck

    found = in_each_case(given(problem.facts), solve)
    for case, outcome in found:
        if isinstance(outcome, Failure) and (verdict := _refutation(problem, outcome, case)) is not None:
            return verdict
    for _, outcome in found:
        if not isinstance(outcome, Proof):
            raise outcome if isinstance(outcome, NoMethod) else NoMethod("it fails in a case that may never arise")
    claim = _claim(problem, target)
    proof = in_cases(claim, [(case, replace(own, statement=claim)) for case, own in found if isinstance(own, Proof)])
    return Verdict(
        Status.PROVED, joined([proved(proof).reason, space_of(problem).note]), proof, claim=claim, facts=problem.facts
    )


def _claim(problem: Problem, target: Node | None) -> Node:
    return separation_claim(problem, excess_as_written(problem, target), distance_as_written(problem, target))


def _any_minimizer(problem: Problem, case: Case) -> Node | None:
    """With a tie, any one will do: the others refute it."""
    reached = [c for c in winners(survey(space_of(problem).goal, case), case) if c.attained and c.members]
    tied = len(reached) > 1 or any(candidate.free for candidate in reached)
    return bundled([tidied(p, case) for p in reached[0].members[0]]) if tied else None


def _refutation(problem: Problem, failure: Failure, case: Case) -> Verdict | None:
    constants = free_in(problem.risk, failure.target, *problem.domain)
    example = next(case.examples(*(constants - {*problem.params})), None)
    if example is None:
        return None
    aim, *point = with_indices(
        [tidied(substitute(p, example), given(())) for p in (failure.target, *failure.point)], problem.risk, *example
    )
    place = make("eq", bundled(problem.params), rounded(bundled(point)))
    rule = (RivalMinimizer if failure.candidate.attained else EscapingSequence)(rounded(aim), place)
    when = say("Take {}.", equations(example.items())) if example else None
    own = target_of(problem, failure.target, case)
    claim = separation_claim(problem, own.goal.f, own.distance)
    proof = by(rule, make("not", claim), *failure.steps, given=case.conditions)
    reason = joined([when, proved(proof).reason, space_of(problem).note])
    witness = (*zip(problem.params, point, strict=True), *example.items())
    return Verdict(Status.REFUTED, reason, proof, witness, claim=claim, facts=problem.facts)


def _stays_away(aim: Target, candidate: Candidate, case: Case) -> Point | None:
    """A point of the candidate at a positive distance, or its sequence if the distance does not tend to 0."""
    for member in candidate.members:
        distance = aim.problem.at(aim.distance, member)
        if candidate.indices:
            approach = partial(edge, distance, candidate.indices[0], INFINITY, -1, case)
            # In several parameters, a proof of separation does not rest on the sequences.
            distance = approach() if not member[1:] else (not candidate.indices[1:] and settled(approach)) or ZERO
        if case.compare(resolved(distance, case), ZERO) > 0:
            return member
    return None


def _judged(aim: Target, case: Case) -> Proof | Failure:
    problem, statement = aim.problem, separation_claim(aim.problem, aim.goal.f, aim.distance)
    found = survey(aim.space, case)
    best = sorted(winners(found, case), key=lambda c: (not c.attained, c.point[0].op == "mul"))
    for candidate in best:
        if point := _stays_away(aim, candidate, case):
            return Failure(aim.written, candidate, point, (aim.proof,))
    if found.partial or any(c.free and not _is_covered(aim, c, case) for c in best):
        raise NoMethod("the target was not shown to hold all the minimizers")
    if not _is_continuous(aim, case):
        raise NoMethod("the metric was not shown to be continuous, and 0 at the target")
    if len(problem.params) == 1 and not any(isinstance(step.rule, Periodicity) for step in found.steps):
        return by(Separation(), statement, aim.proof)
    alone = all(not c.free and any(is_same(p, c.point, case) for p in aim.points) for c in best if c.attained)
    if alone and (argument := _confined(aim, case)):
        return by(argument, statement, aim.proof)
    for radius in (ONE, num(Fraction(1, 100))):
        gap, steps = gap_in(aim, radius, case)
        for rival in gap.rivals:
            if rival.members and not rival.indices[1:] and case.compare(rival.value, ZERO) == 0:
                return Failure(aim.written, rival, rival.members[0], steps)
    raise NoMethod("the minimizer is unique, but the risk was not shown to stay away from its minimum far from it")


def _is_covered(aim: Target, family: Candidate, case: Case) -> bool:
    """Whether a whole family of minimizers lies in the target."""
    distance = aim.problem.at(aim.distance, family.point)
    return evident(make("le", distance, 0), case.facts + family.where) is not None


def _is_continuous(aim: Target, case: Case) -> bool:
    problem = aim.problem
    if isinstance(problem.metric, str):
        return True
    needs = [c for x in problem.params for c in defined_and_continuous(aim.distance, x)]
    return all(case.knows(problem.at(c, point)) for point in aim.points for c in (*needs, make("eq", aim.distance, 0)))


def _confined(aim: Target, case: Case) -> Rule | None:
    """Why parameters of nearly least risk must lie in a compact set on which the risk is continuous."""
    goal = aim.goal
    closed = spheres.is_closed(goal, case)
    box = Region.of(case.facts + goal.region).box
    if closed and all(x in box and all(map(math.isfinite, box[x])) for x in goal.variables):
        return SeparationByCompactness()
    if len(aim.points) != 1:
        return _by_growth(aim, [ONE] * len(goal.variables), case) if closed and aim.points else None
    if (closed or _is_locally_closed(aim, case)) and convexity.is_convex_problem(goal, case):
        return SeparationByConvexity()
    for radii in _radii(aim.points[0], case) if not closed else [[ONE] * len(goal.variables)]:
        if (closed or _is_closed_within(aim, radii, case)) and (argument := _by_growth(aim, radii, case)):
            return argument
    return None


def _is_locally_closed(aim: Target, case: Case) -> bool:
    """Conditions that jump nowhere hold near the target, or are closed."""
    needs = [c for x in aim.goal.variables for c in continuity(aim.goal.f, x)]
    steady = all(c.ops.isdisjoint(JUMPS) for c in aim.goal.region)
    return steady and all(case.knows(aim.problem.at(c, aim.points[0])) for c in needs)


def _radii(centre: Point, case: Case) -> Iterator[list[Node]]:
    for share in (Fraction(1, 2), Fraction(1, 20)):
        sizes = [resolved(apply("abs", p), case) if 0 not in case.possible(p) else ONE for p in centre]
        yield [mul(num(share), size) for size in sizes]


def _box(variables: Point, centre: Point, radii: list[Node]) -> Facts:
    return tuple(
        make("le", side * (x - p), r) for x, p, r in zip(variables, centre, radii, strict=True) for side in (1, -1)
    )


def _is_closed_within(aim: Target, radii: list[Node], case: Case) -> bool:
    """Whether the box about the target meets no open edge of the region and no jump of the risk."""
    goal, facts = aim.goal, case.facts + _box(aim.goal.variables, aim.points[0], radii)
    for condition in goal.region:
        if not condition.ops.isdisjoint(JUMPS):
            return False
        if not condition.ops.isdisjoint(("gt", "lt", "ne", "notin")) and not evident(condition, facts):
            return False
        facts += (condition,)
    return all_evident(tuple(c for x in goal.variables for c in continuity(goal.f, x)), facts)


def _by_growth(aim: Target, radii: list[Node], case: Case) -> Rule | None:
    """Outside a box about the target, the excess risk has a positive lower bound."""
    goal = aim.goal
    if len(aim.points) > 1:
        reach = [
            add(ONE, *[apply("abs", subtract(p[i], aim.points[0][i])) for p in aim.points]) for i in range(len(radii))
        ]
        radii = [resolved(r, case) for r in reach]
    walls = _box(goal.variables, aim.points[0], radii)
    for level in (Fraction(1, 100), Fraction(1, 10**6)):
        if smt.implies(Region.of((*case.facts, *goal.region, make("le", goal.f, level))), all_of(walls), 0.2):
            return SeparationByGrowth(walls)
    for wall in walls:
        outside = goal._replace(region=(*goal.region, make("ge", *wall.args)))
        bound = within(remaining() / 2, lambda: settled(lambda: survey(outside, case)))  # noqa: B023
        if bound is None or any(case.compare(c.value, ZERO) <= 0 for c in bound.candidates):
            return None
    return SeparationByGrowth(walls)
