"""How fast the excess risk grows: the best constant for a power, the local exponent, and the rate that follows."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from symverify.budget import remaining, within
from symverify.core.algebra import apply, canonical, divide, power
from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.core.parts import free_in
from symverify.core.proof import Proof, by, joined
from symverify.core.risk_rules import ExponentOnLines, GrowthExponent, LocalPowerGap, ParameterRate
from symverify.core.verdict import Verdict, computed, proved
from symverify.prover.conditions import all_evident
from symverify.prover.limits import infinite
from symverify.prover.prove import prove
from symverify.risk import spheres
from symverify.risk.case_verdicts import by_cases, question
from symverify.risk.fallback import or_numerically
from symverify.risk.gaps import gap_in, homogeneous, surveys_by_distance
from symverify.risk.infimum import distance_as_written, excess_as_written, lowest
from symverify.risk.line.analytic_cells import resolved
from symverify.risk.line.rolle import edge
from symverify.risk.minimize import first_of, survey
from symverify.risk.parameter_cases import Case, given, in_each_case, settled
from symverify.risk.problem import Problem, extremum
from symverify.risk.rays import TWO, away, by_curvature, end_limits, lines_through, on_line, piece_ends
from symverify.risk.space import positive
from symverify.risk.survey import Candidate, Least, Survey, is_explicit, least, union
from symverify.risk.target import Target, target_of
from symverify.risk.target_sets import across_subspaces
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import FALSE, INFINITY, ONE, TRUE, ZERO, Facts, Node, make, num, ordered, substitute, sym


def _squeezed(aim: Target, ratio: Node, q: Node, case: Case) -> Survey | None:
    """The least ratio on some lines is the infimum if the bound can be proved with it."""
    paths = list(lines_through(aim, case))
    found = [settled(partial(survey, on_line(path, ratio, away(aim), aim), case)) for path in paths]
    lines = union(path.restored(part) for path, part in zip(paths, found, strict=True) if part)
    best = least(lines, case)
    if not best.rivals or infinite(best.value):
        return None
    claim, facts = make("ge", aim.goal.f, best.value * aim.distance**q), case.facts + aim.goal.region
    proof = by_curvature(aim, best.value, q, case) or within(remaining() / 2, lambda: prove(claim, facts, rounds=3))
    return None if proof is None else Survey(lines.candidates, (proof,), partial=True)


def best_in(aim: Target, q: Node, case: Case) -> tuple[Least, tuple[Proof, ...]]:
    """The infimum of the excess risk over the q-th power of the distance, in one case of the constants."""
    ratio, several = divide(aim.goal.f, power(aim.distance, q)), len(aim.goal.variables) > 1
    flat = spheres.flattened(aim, case) if several and q == TWO else None
    if flat and spheres.is_interior(flat, case) and (bowl := spheres.bowl(flat, case)):
        return Least(bowl.ratio, TRUE, [Candidate(bowl.ratio, (), free=aim.goal.variables)]), (bowl.proof,)
    if several and (scaling := homogeneous(aim, case)) and scaling[0] == q:
        unit, steps = gap_in(aim, ONE, case)
        return unit, (scaling[1], *steps)
    if found := _nought(aim, ratio, case):
        return found, ()
    if not is_explicit(ratio):
        # The ratio is hard to survey about a root in the constants. A ridge term makes it least in a limit.
        for end in end_limits(aim, ratio, case):
            if proof := by_curvature(aim, end.value, q, case):
                return Least(end.value, None, [end]), (proof,)
    methods = surveys_by_distance(aim, ratio, away(aim), case)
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
    sequence = next((c for c in end_limits(aim, ratio, case) if case.vanishes(c.value)), None)
    return Least(ZERO, FALSE if alone else None, [sequence]) if sequence else None


@question
@across_subspaces
@or_numerically
def best_constant(problem: Problem, q: Node, target: Node | None = None) -> Verdict:
    """The largest c for which the excess risk is at least c d^q on the whole domain."""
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


def _exponent_in(aim: Target, case: Case) -> tuple[Node, Proof]:
    orders = []
    for path in lines_through(aim, case):
        goal = on_line(path, make("tuple", aim.goal.f, aim.distance), away(aim), aim)
        for pair, end, side in piece_ends(goal, case):
            if not infinite(end) and case.vanishes(substitute(pair.args[1], {goal.variables[0]: end})):
                flat = case.vanishes(pair.args[0])
                slope = divide(*[apply("log", part) for part in pair.args])
                orders.append(INFINITY if flat else edge(slope, goal.variables[0], end, side, case))
    if not orders:
        raise NoMethod("the growth exponent needs points that come arbitrarily near to the target")
    order = next(own for own in orders if all(case.compare(own, other) >= 0 for other in orders))
    written = make(
        "limit", make("log", aim.goal.f) / make("log", aim.distance), aim.goal.variables[0], aim.goal.hints[0][0]
    )
    if len(aim.goal.variables) == 1 or infinite(order):
        return order, by(ExponentOnLines(), make("eq", written, order))
    near = aim._replace(goal=aim.goal._replace(region=(*aim.goal.region, make("le", aim.distance**2, 1))))
    for part in (aim, near):
        best, steps = best_in(part, order, case)
        if case.compare(best.value, ZERO) > 0:
            return order, by(LocalPowerGap(), make("ge", aim.goal.f, best.value * aim.distance**order), *steps)
    raise NoMethod(
        "the excess risk grows like the power {} along lines, but was not shown to in every direction", order
    )


@question
@across_subspaces
@or_numerically
def growth_exponent(problem: Problem, target: Node | None = None) -> Verdict:
    """The infimum of the q for which some bound c d^q holds near the target."""
    found = in_each_case(given(problem.facts), lambda case: _exponent_in(target_of(problem, target, case), case))
    value = by_cases([(case, own) for case, (own, _) in found])
    claim = make("eq", sym("q"), value)
    proof = by(GrowthExponent(), claim, *[replace(own, given=case.conditions) for case, (_, own) in found])
    return computed(value, proof, problem.facts)


def _sizes(rate: Node, problem: Problem) -> Facts:
    """A symbol of which nothing is known is a sample size."""
    known = free_in(problem.risk, *problem.facts, *problem.domain)
    return tuple(make("ge", n, 1) for n in ordered(rate.free - known))


@question
@across_subspaces
def parameter_rate(problem: Problem, rate: Node, q: Node, target: Node | None = None) -> Verdict:
    """The bound on the distance that follows from a bound on the excess risk."""
    problem = replace(problem, facts=(*problem.facts, *_sizes(rate, problem)))
    if not rate.free.isdisjoint(problem.params) or not all_evident(
        (*conditions(rate), make("ge", rate, 0)), problem.facts
    ):
        raise InputError(f"the rate {plain(rate)} must be defined, not negative, and free of the parameters")
    best = best_constant(problem, q, target)
    if best.value is None:
        return best
    if infinite(best.value) or not prove(make("gt", best.value, 0), problem.facts, rounds=2):
        raise NoMethod(
            "no rate follows: the best constant for the power {} is {}, and it must be positive", q, best.value
        )
    value = power(divide(canonical(rate), best.value), power(canonical(q), num(-1)))
    assert best.claim is not None
    excess, (distance, _) = best.claim.args[0].args[0].args[0], best.claim.args[0].args[0].args[1].args
    claim = make("le", distance, value)
    step = by(ParameterRate(best.value), claim, *filter(None, [best.proof]))
    facts = (*best.facts, *problem.domain, make("le", excess, rate))
    if best.proof is None:
        reason = joined([proved(step).reason, best.reason])
        return replace(best, reason=reason, value=value, claim=claim, facts=facts, witness=())
    return computed(value, step, facts)
