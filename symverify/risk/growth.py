"""Power gaps: bounds of the excess risk from below by c d^q."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

from symverify.core.algebra import apply, canonical, divide, mul, power, subtract
from symverify.core.budget import remaining, within
from symverify.core.proof import Phrase, Proof, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.numeric.balls import ends
from symverify.numeric.evaluate import evaluate
from symverify.prover import smt
from symverify.prover.decide import decide
from symverify.prover.limits import infinite
from symverify.prover.prove import prove
from symverify.prover.search import counterexample
from symverify.prover.witness import Examiner
from symverify.risk import convexity, line, newton, spheres
from symverify.risk.answers import by_cases, in_cases, joined, question, rounded
from symverify.risk.cases import Case, Stuck, given, in_each_case, settled
from symverify.risk.cells import cells_of, pieces, resolved
from symverify.risk.descent import edge
from symverify.risk.minimize import Method, Reduction, first_of, reduced, survey
from symverify.risk.problem import Problem, extremum, space_of
from symverify.risk.quadratic import negative_direction
from symverify.risk.questions import (
    distance_as_written,
    excess_as_written,
    gap_in,
    homogeneous,
    lowest,
    positive,
    surveys_by_distance,
)
from symverify.risk.survey import Candidate, Goal, Least, Survey, least, union
from symverify.risk.target import Target, target_of, violation
from symverify.syntax.errors import InputError
from symverify.syntax.tree import FALSE, ONE, TRUE, ZERO, Facts, Node, make, num, substitute, sym

_TWO = num(2)
_ALONG = sym("#s")


def _away(aim: Target) -> Facts:
    if aim.single and len(aim.single) == 1:
        return (make("ne", aim.goal.variables[0], aim.single[0]),)
    return (make("gt", mul(aim.distance, aim.distance) if aim.distance.op == "pow" else aim.distance, 0),)


def _lines(aim: Target, case: Case) -> Iterator[Reduction]:
    """The excess risk on a few lines through the target."""
    if any(condition.op == "in" for condition in aim.goal.region):
        return
    if len(aim.goal.variables) == 1:
        yield Reduction(aim.goal, aim.goal.variables)
    elif flat := spheres.flattened(aim, case):
        size = len(flat.centre)
        axes = [[int(i == j) for j in range(size)] for i in range(size)]
        mixed = [[a + s * b for a, b in zip(*pair, strict=True)] for pair in combinations(axes[:4], 2) for s in (1, -1)]
        for direction in (*axes[:6], *mixed, *[[1] * size] * (size > 2)):
            point = flat.reduction.lifted(
                tuple(canonical(p + k * _ALONG) for p, k in zip(flat.centre, direction, strict=True))
            )
            on = partial(aim.problem.at, point=point)
            yield Reduction(Goal(on(aim.goal.f), (_ALONG,), tuple(map(on, aim.goal.region)), ((ZERO,),)), point)


def _on(path: Reduction, f: Node, conditions: Facts, aim: Target) -> Goal:
    on = partial(aim.problem.at, point=path.point)
    return path.goal._replace(f=on(f), region=(*path.goal.region, *map(on, conditions)))


def _ends(goal: Goal, case: Case) -> Iterator[tuple[Node, Node, int]]:
    """The formula, the end and the side on which the cell lies, for each end of each analytic piece."""
    axis = line.axis_of(goal, case)
    for whole in cells_of(goal.region, axis):
        for cell, formula in pieces(goal.f, axis.on(whole)):
            if not cell.is_point:
                yield from ((formula, end, side) for end, side in zip(cell, (1, -1), strict=True))


def _limits(aim: Target, ratio: Node, case: Case) -> Iterator[Candidate]:
    """Finite limits of the ratio along lines, at the target and at infinity."""
    for path in _lines(aim, case):
        goal = _on(path, ratio, _away(aim), aim)
        for formula, end, side in settled(partial(list, _ends(goal, case))) or ():
            if infinite(end) or (end,) in goal.hints:
                found = settled(partial(line.approaching, formula, end, side, line.axis_of(goal, case)))
                if found and not infinite(found.value):
                    yield replace(found, point=path.lifted(found.point))


def _squeezed(aim: Target, ratio: Node, q: Node, case: Case) -> Survey | None:
    """The least ratio on some lines is the infimum if the bound can be proved with it."""
    found = [
        settled(lambda: path.restored(survey(_on(path, ratio, _away(aim), aim), case))) for path in _lines(aim, case)
    ]  # noqa: B023
    lines = union(part._replace(steps=()) for part in found if part)
    best = least(lines, case)
    if not best.rivals or infinite(best.value):
        return None
    proof = _bounded(aim, best.value, q, case)
    if proof is None:
        return None
    return Survey(lines.candidates, (proof,), partial=True)


def _bounded(aim: Target, c: Node, q: Node, case: Case) -> Proof | None:
    claim = make("ge", aim.goal.f, c * aim.distance**q)
    return _by_curvature(aim, c, q, case) or within(
        remaining() / 2, lambda: prove(claim, case.facts + aim.goal.region, rounds=3)
    )


def _by_curvature(aim: Target, c: Node, q: Node, case: Case) -> Proof | None:
    """If R - c d^2 is convex, it has the same slopes at the target as R, and so is least there too."""
    flat = spheres.flattened(aim, case) if q == _TWO and aim.problem.metric == "l2" else None
    if flat is None:
        return None
    goal, rest = flat.goal, subtract(flat.goal.f, mul(c, flat.distance, flat.distance))
    if not (convexity.has_convex_region(goal, case) and convexity.is_convex(rest, goal.variables, goal.region, case)):
        return None
    reason = say("The difference is convex, and at the target it has the slopes of the risk, so it is least there.")
    return Proof("convex", make("ge", aim.goal.f, c * aim.distance**q), reason)


def best_in(aim: Target, q: Node, case: Case) -> tuple[Least, tuple[Proof, ...]]:
    ratio, several = divide(aim.goal.f, power(aim.distance, q)), len(aim.goal.variables) > 1
    if several and q == _TWO and (flat := spheres.flattened(aim, case)) and spheres.is_interior(flat, case):
        if bowl := spheres.bowl(flat, case):
            return Least(bowl.ratio, TRUE, [Candidate(bowl.ratio, (), free=aim.goal.variables)]), (bowl.proof,)
    if several and (scaling := homogeneous(aim, case)) and scaling[0] == q:
        unit, steps = gap_in(aim, ONE, case)
        return unit, (scaling[1], *steps)
    if found := _nought(aim, ratio, case):
        return found, (Proof("nonnegative", make("ge", ratio, 0), say("The excess risk is never negative.")),)
    methods = [*surveys_by_distance(aim, ratio, _away(aim), case)]
    whole = first_of([*methods, partial(_squeezed, aim, ratio, q, case)] if several else methods)
    return least(whole, case), whole.steps


def _nought(aim: Target, ratio: Node, case: Case) -> Least | None:
    """The best constant is 0 if there is a rival minimizer, or a sequence along which the ratio tends to 0."""
    found = settled(lambda: survey(aim.space, case))
    ties = [c for c in found.candidates if c.attained and case.compare(c.value, aim.least) == 0] if found else []
    for member in (member for candidate in ties for member in candidate.members):
        if case.sign(resolved(aim.problem.at(aim.distance, member), case)):
            return Least(ZERO, TRUE, [Candidate(ZERO, member)])
    alone = found is not None and not found.partial and not any(candidate.free for candidate in ties)
    sequence = next((c for c in _limits(aim, ratio, case) if case.vanishes(c.value)), None)
    return sequence and Least(ZERO, FALSE if alone else None, [sequence])


@question
def best_constant(problem: Problem, q: Node, target: Node | None = None) -> Verdict:
    problem = positive(problem, q, "q")

    def solve(case: Case) -> tuple[Least, tuple[Proof, ...]]:
        aim = target_of(problem, target, case)
        found, steps = best_in(aim, case.pinned(q), case)
        return found, (aim.proof, *steps)

    distance = distance_as_written(problem, target)
    return lowest(
        problem,
        extremum("inf", excess_as_written(problem, target) / distance**q, problem, make("gt", distance, 0)),
        solve,
    )


def _steepest(aim: Target, flat: spheres.Flat, bowl: spheres.Bowl, c: Node, case: Case) -> Candidate | None:
    """A sequence to the target, from a direction in which the quadratic grows more slowly than c d^2."""
    example = next(case.examples(c, *[entry for row in bowl.excess.matrix for entry in row]), None)
    if example is None:
        return None
    rows = zip(bowl.excess.matrix, bowl.square.matrix, strict=True)
    matrix = [[ends(evaluate(a - c * b, example, 256))[0] for a, b in zip(*pair, strict=True)] for pair in rows]
    if (direction := negative_direction(matrix)) is None:
        return None
    point = tuple(canonical(p + k / _ALONG) for p, k in zip(flat.centre, direction, strict=True))
    return Candidate(ZERO, flat.reduction.lifted(point), (_ALONG,))


def _numerically(aim: Target, f: Node, case: Case) -> Iterator[Method]:
    """Enclosures come first for a transcendental function of several parameters, whose zeros are hard to find."""
    path = reduced(aim.goal._replace(f=f), case)
    if len(path.goal.variables) > 1 and not smt.is_algebraic(f):
        yield lambda: path.restored(newton.survey(path.goal, case))


def _power_gap_in(aim: Target, c: Node, q: Node, case: Case) -> Proof | dict[Node, Node]:
    """A proof, or values at which the bound fails."""
    bound, goal = mul(c, power(aim.distance, q)), aim.goal
    claim = make("ge", goal.f, bound)
    facts, slack = case.facts + goal.region, subtract(goal.f, bound)
    if len(goal.variables) > 1 or "zero" in slack.ops:
        if proof := _by_curvature(aim, c, q, case):
            return proof
        if q == _TWO and (flat := spheres.flattened(aim, case)) and (bowl := spheres.bowl(flat, case)):
            if case.compare(bowl.ratio, c) >= 0:
                return Proof("eigenvalue", claim, say("The constant is no more than the eigenvalue."), (bowl.proof,))
            if (slow := _steepest(aim, flat, bowl, c, case)) and (values := violation(claim, goal, slow, case)):
                return values
    if (refutation := counterexample(claim, facts, thorough=False)) is not None:
        return dict(refutation.witness)
    for far in _limits(aim, divide(goal.f, power(aim.distance, q)), case) if len(slack.free) > 1 else ():
        if -1 in case.seen(subtract(far.value, c)) and (values := violation(claim, goal, far, case)):
            return values
    try:
        found = first_of([*_numerically(aim, slack, case), *surveys_by_distance(aim, slack, (), case)], patient=False)
        below = [candidate for candidate in found.candidates if case.compare(candidate.value, ZERO) < 0]
    except Stuck:
        pass
    else:
        if not below:
            return Proof("infimum", claim, say("The least value of the difference is 0."), found.steps)
        if values := next(filter(None, (violation(claim, goal, candidate, case) for candidate in below)), None):
            return values
    verdict = decide(claim, facts)
    if verdict.status == Status.REFUTED and verdict.undefined is None:
        return dict(verdict.witness)
    if verdict.status != Status.PROVED or verdict.proof is None:
        raise Stuck("neither a proof of the bound nor a counterexample was found")
    return verdict.proof


@question
def power_gap(problem: Problem, c: Node, q: Node, target: Node | None = None) -> Verdict:
    problem = positive(problem, q, "q")
    if not c.free.isdisjoint(problem.params):
        raise InputError("c must not depend on the parameters")

    def solve(case: Case) -> Proof | dict[Node, Node] | Stuck:
        aim = target_of(problem, target, case)
        try:
            outcome = _power_gap_in(aim, case.pinned(c), case.pinned(q), case)
        except Stuck as stuck:
            return stuck
        return replace(outcome, premises=(aim.proof, *outcome.premises)) if isinstance(outcome, Proof) else outcome

    claim = make("ge", excess_as_written(problem, target), c * distance_as_written(problem, target) ** q)
    facts, found = problem.facts + problem.domain, in_each_case(given(problem.facts), solve)
    for _, outcome in found:
        if isinstance(outcome, dict) and (verdict := _refutation(claim, facts, outcome)) is not None:
            near = within(0.05, lambda: _holds_near(problem, c, q, target))
            return replace(verdict, reason=joined(verdict.reason, near), claim=claim, facts=facts)
    for _, outcome in found:
        if not isinstance(outcome, Proof):
            raise outcome if isinstance(outcome, Stuck) else Stuck("a counterexample could not be confirmed")
    proof = in_cases(claim, [(case, own) for case, own in found if isinstance(own, Proof)])
    return Verdict(Status.PROVED, joined(proof.reason, space_of(problem).note), proof, claim=claim, facts=facts)


def _refutation(claim: Node, facts: Facts, values: dict[Node, Node]) -> Verdict | None:
    examiner = Examiner(claim, facts, None)
    missing = claim.free.union(*[fact.free for fact in facts]) - {*values}
    failure = examiner.failure({**dict.fromkeys(missing, ONE), **values})
    return examiner.verdict(failure) if failure else None


def _holds_near(problem: Problem, c: Node, q: Node, target: Node | None) -> Phrase | None:
    found = radius(problem, c, q, target) if len(problem.risk.free | c.free | {*problem.params}) == 1 else None
    if found is None or found.value is None or found.value == ZERO:
        return None
    return say("(the bound does hold at distances less than {})", rounded(found.value))


@question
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


def _exponent_in(aim: Target, case: Case) -> tuple[Node, Proof]:
    orders = []
    for path in _lines(aim, case):
        goal = _on(path, make("tuple", aim.goal.f, aim.distance), _away(aim), aim)
        for pair, end, side in _ends(goal, case):
            if not infinite(end) and case.vanishes(substitute(pair.args[1], {goal.variables[0]: end})):
                flat = case.vanishes(pair.args[0])
                slope = divide(*[apply("log", part) for part in pair.args])
                orders.append(line.LINE.high if flat else edge(slope, goal.variables[0], end, side, case))
    if not orders:
        raise Stuck("the growth exponent needs points that come arbitrarily near to the target")
    order = next(own for own in orders if all(case.compare(own, other) >= 0 for other in orders))
    written = make(
        "limit", make("log", aim.goal.f) / make("log", aim.distance), aim.goal.variables[0], aim.goal.hints[0][0]
    )
    if len(aim.goal.variables) == 1 or infinite(order):
        return order, Proof("limit", make("eq", written, order), say("This is on the side where it grows more slowly."))
    for own in dict.fromkeys((order, _TWO)):
        near = aim._replace(goal=aim.goal._replace(region=(*aim.goal.region, make("le", aim.distance**2, 1))))
        if case.compare(own, order) == 0:
            best, steps = best_in(aim, own, case)
            if case.compare(best.value, ZERO) <= 0:
                best, steps = best_in(near, own, case)
            if case.compare(best.value, ZERO) > 0:
                bound = make("ge", aim.goal.f, best.value * aim.distance**own)
                return own, Proof(
                    "growth", bound, say("This holds near the target, and along a line no lower power does."), steps
                )
    raise Stuck("the excess risk grows like the power {} along lines, but was not shown to in every direction", order)


@question
def growth_exponent(problem: Problem, target: Node | None = None) -> Verdict:
    """The infimum of the q for which some bound c d^q holds near the target."""
    found = in_each_case(given(problem.facts), lambda case: _exponent_in(target_of(problem, target, case), case))
    value = by_cases([(case, own) for case, (own, _) in found])
    claim = make("eq", sym("q"), value)
    reason = say("Near the target the excess risk grows like this power of the distance.")
    proof = Proof("growth", claim, reason, tuple(replace(own, given=case.conditions) for case, (_, own) in found))
    return Verdict(Status.PROVED, reason, proof, value=value, claim=claim, facts=problem.facts)


@question
def parameter_rate(problem: Problem, rate: Node, q: Node, target: Node | None = None) -> Verdict:
    """The bound on the distance that follows from a bound on the excess risk."""
    best = best_constant(problem, q, target)
    if best.status != Status.PROVED or best.value is None or best.proof is None:
        return best
    if infinite(best.value) or not prove(make("gt", best.value, 0), problem.facts, rounds=2):
        raise Stuck("no rate follows: the best constant for the power {} is {}, and it must be positive", q, best.value)
    value = power(divide(canonical(rate), best.value), power(canonical(q), num(-1)))
    claim = make("le", distance_as_written(problem, target), value)
    reason = say("Solve the power gap with the constant {} for the distance.", best.value)
    facts = (*best.facts, *problem.domain, make("le", excess_as_written(problem, target), rate))
    return Verdict(
        Status.PROVED, reason, Proof("rate", claim, reason, (best.proof,)), value=value, claim=claim, facts=facts
    )
