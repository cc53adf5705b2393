"""Whether the excess risk is at least c d^q, and within what distance of the target."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

from symverify.budget import within
from symverify.core.algebra import canonical, divide, mul, power, subtract
from symverify.core.extremum_rules import LowerBound
from symverify.core.logic import slack
from symverify.core.no_method import NoMethod
from symverify.core.parts import free_in
from symverify.core.proof import Phrase, Proof, by, joined, say
from symverify.core.risk_rules import BelowEigenvalue
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved
from symverify.numeric.balls import ends
from symverify.numeric.evaluate import evaluate
from symverify.prover import smt
from symverify.prover.counterexample_search import counterexample
from symverify.prover.real_claims import decide_real
from symverify.prover.witness import Examiner
from symverify.risk import spheres
from symverify.risk.case_verdicts import in_cases, question, rounded
from symverify.risk.fallback import or_numerically
from symverify.risk.gaps import surveys_by_distance
from symverify.risk.infimum import distance_as_written, excess_as_written, lowest
from symverify.risk.minimize import Method, by_enclosures, first_of, reduced
from symverify.risk.parameter_cases import Case, given, in_each_case
from symverify.risk.problem import Problem, extremum
from symverify.risk.rays import ALONG, TWO, by_curvature, end_limits
from symverify.risk.several.quadratic import negative_direction
from symverify.risk.space import positive, space_of
from symverify.risk.survey import Candidate, Least, least
from symverify.risk.target import Target, target_of, violation
from symverify.risk.target_sets import across_subspaces
from symverify.syntax.errors import InputError
from symverify.syntax.tree import ONE, ZERO, Facts, Node, make

# A proof, or values at which the bound fails.
Outcome: TypeAlias = Proof | dict[Node, Node]


def _steepest(flat: spheres.Flat, bowl: spheres.Bowl, c: Node, case: Case) -> Candidate | None:
    """A sequence to the target, from a direction in which the quadratic grows more slowly than c d^2."""
    example = next(case.examples(c, *[entry for row in bowl.excess.matrix for entry in row]), None)
    if example is None:
        return None
    rows = zip(bowl.excess.matrix, bowl.square.matrix, strict=True)
    matrix = [[ends(evaluate(a - c * b, example, 256))[0] for a, b in zip(*pair, strict=True)] for pair in rows]
    if (direction := negative_direction(matrix)) is None:
        return None
    point = tuple(canonical(p + k / ALONG) for p, k in zip(flat.centre, direction, strict=True))
    return Candidate(ZERO, flat.reduction.lifted(point), (ALONG,))


def _numerically(aim: Target, f: Node, case: Case) -> Iterator[Method]:
    """Enclosures come first for a transcendental function of several parameters, whose zeros are hard to find."""
    path = reduced(aim.goal._replace(f=f), case)
    if len(path.goal.variables) > 1 and not smt.is_algebraic(f):
        yield lambda: path.restored(by_enclosures(path.goal, case))


def _by_eigenvalue(aim: Target, claim: Node, c: Node, case: Case) -> Outcome | None:
    flat = spheres.flattened(aim, case)
    if flat is None or (bowl := spheres.bowl(flat, case)) is None:
        return None
    if case.compare(bowl.ratio, c) >= 0:
        return by(BelowEigenvalue(c), claim, bowl.proof)
    slow = _steepest(flat, bowl, c, case)
    return violation(claim, aim.goal, slow, case) if slow else None


def _by_search(aim: Target, claim: Node, c: Node, q: Node, case: Case) -> Outcome | None:
    """At simple points, and then at the ends of lines through the target."""
    if (refutation := counterexample(claim, case.facts + aim.goal.region, thorough=False)) is not None:
        return dict(refutation.witness)
    far = end_limits(aim, divide(aim.goal.f, power(aim.distance, q)), case) if len(claim.free) > 1 else ()
    low = (end for end in far if -1 in case.seen(subtract(end.value, c)))
    return next(filter(None, (violation(claim, aim.goal, end, case) for end in low)), None)


def _by_minimizing(aim: Target, claim: Node, case: Case) -> Outcome | None:
    room = slack(claim)
    try:
        found = first_of([*_numerically(aim, room, case), *surveys_by_distance(aim, room, (), case)], patient=False)
        below = [candidate for candidate in found.candidates if case.compare(candidate.value, ZERO) < 0]
    except NoMethod:
        return None
    if not below:
        return by(LowerBound(aim.goal.variables), claim, *found.steps)
    return next(filter(None, (violation(claim, aim.goal, candidate, case) for candidate in below)), None)


def _as_a_claim(aim: Target, claim: Node, case: Case) -> Outcome:
    verdict = decide_real(claim, case.facts + aim.goal.region)
    if verdict.status == Status.REFUTED and verdict.undefined is None:
        return dict(verdict.witness)
    if verdict.status != Status.PROVED or verdict.proof is None:
        raise NoMethod("neither a proof of the bound nor a counterexample was found")
    return by(LowerBound(aim.problem.params), verdict.proof.statement, replace(verdict.proof, given=aim.goal.region))


def _power_gap_in(aim: Target, c: Node, q: Node, case: Case) -> Outcome:
    claim = make("ge", aim.goal.f, mul(c, power(aim.distance, q)))
    quadratic = q == TWO and (len(aim.goal.variables) > 1 or "zero" in claim.ops)
    if quadratic and (found := by_curvature(aim, c, q, case) or _by_eigenvalue(aim, claim, c, case)):
        return found
    return _by_search(aim, claim, c, q, case) or _by_minimizing(aim, claim, case) or _as_a_claim(aim, claim, case)


@question
@across_subspaces
@or_numerically
def power_gap(problem: Problem, c: Node, q: Node, target: Node | None = None) -> Verdict:
    """Whether the excess risk is at least c d^q on the whole domain, where d is the distance to the target."""
    problem = positive(problem, q, "q")
    if not c.free.isdisjoint(problem.params):
        raise InputError("c must not depend on the parameters")

    def solve(case: Case) -> Outcome | NoMethod:
        aim = target_of(problem, target, case)
        try:
            outcome = _power_gap_in(aim, case.pinned(c), case.pinned(q), case)
        except NoMethod as stuck:
            return stuck
        if not isinstance(outcome, Proof):
            return outcome
        return replace(outcome, premises=(aim.proof, *outcome.premises))

    claim = make("ge", excess_as_written(problem, target), c * distance_as_written(problem, target) ** q)
    facts, found = problem.facts + problem.domain, in_each_case(given(problem.facts), solve)
    for _, outcome in found:
        if isinstance(outcome, dict) and (verdict := _refutation(claim, facts, outcome)) is not None:
            near = within(0.05, lambda: _holds_near(problem, c, q, target))
            return replace(verdict, reason=joined([verdict.reason, near]), claim=claim, facts=facts)
    for _, outcome in found:
        if not isinstance(outcome, Proof):
            raise outcome if isinstance(outcome, NoMethod) else NoMethod("a counterexample could not be confirmed")
    proof = in_cases(claim, [(case, own) for case, own in found if isinstance(own, Proof)])
    return Verdict(
        Status.PROVED, joined([proved(proof).reason, space_of(problem).note]), proof, claim=claim, facts=facts
    )


def _refutation(claim: Node, facts: Facts, values: dict[Node, Node]) -> Verdict | None:
    examiner = Examiner(claim, facts, None)
    missing = free_in(claim, *facts) - {*values}
    failure = examiner.failure({**dict.fromkeys(missing, ONE), **values})
    return examiner.verdict(failure) if failure else None


def _holds_near(problem: Problem, c: Node, q: Node, target: Node | None) -> Phrase | None:
    found = radius(problem, c, q, target) if len(problem.risk.free | c.free | {*problem.params}) == 1 else None
    if found is None or found.value is None or found.value == ZERO:
        return None
    return say("(the bound does hold at distances less than {})", rounded(found.value))


@question
@across_subspaces
@or_numerically
def radius(problem: Problem, c: Node, q: Node, target: Node | None = None) -> Verdict:
    """The distance from the target to the nearest point at which the bound fails."""
    problem = positive(positive(problem, q, "q"), c, "c")

    def solve(case: Case) -> tuple[Least, tuple[Proof, ...]]:
        aim = target_of(problem, target, case)
        fails = make("lt", aim.goal.f, c * aim.distance**q)
        found = first_of(surveys_by_distance(aim, aim.distance, (fails,), case))
        return least(found, case), (aim.proof, *found.steps)

    distance = distance_as_written(problem, target)
    fails = make("lt", excess_as_written(problem, target), c * distance**q)
    return lowest(problem, extremum("inf", distance, problem, fails), solve)
