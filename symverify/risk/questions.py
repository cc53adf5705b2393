"""The infimum of a risk, its minimizers, the excess risk and the gap."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from symverify.core.algebra import canonical, mul, power, subtract
from symverify.core.proof import Phrase, Proof, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.prover.conditions import evident
from symverify.prover.normal import factor
from symverify.risk import convexity, estimates, spheres
from symverify.risk.answers import (
    as_formula,
    as_set,
    by_cases,
    explicit,
    in_cases,
    joined,
    one_set,
    question,
    rounded,
    with_indices,
)
from symverify.risk.cases import Case, Stuck, given, in_each_case
from symverify.risk.minimize import Method, first_of, survey
from symverify.risk.problem import Problem, bundled, extremum, guarded, space_of
from symverify.risk.survey import Candidate, Least, Survey, least, size, tidied, union, winners
from symverify.risk.target import Target, target_of
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import FALSE, INFINITY, ONE, TRUE, Facts, Node, fresh, make, num, substitute


def _where(problem: Problem, found: Least, case: Case) -> tuple[Phrase, tuple[tuple[Node, Node], ...]]:
    """In words, and as a witness."""
    if not found.rivals:
        infinite_there = space_of(problem).note is not None
        return say("The region is empty" + (", or the risk is +∞ all over it." if infinite_there else ".")), ()
    if found.rivals[1:]:
        return say("It is the least of the values at the places where it may lie."), ()
    best, names = found.rivals[0], bundled(problem.params)
    if not best.members:
        return say("It is attained." if best.attained else "It is not attained."), ()
    *point, indices = with_indices(
        [*[tidied(p, case) for p in best.members[0]], make("tuple", *best.indices)], problem.risk, *problem.facts
    )
    witness = tuple(zip(problem.params, point, strict=True))
    if best.attained:
        return say("It is attained at {}.", make("eq", names, rounded(bundled(point)))), witness
    turns = ", and then ".join(["{} grows"] * len(indices.args))
    return say(
        f"It is {'not attained, but ' * (found.attained == FALSE)}approached along {{}} as {turns}.",
        make("eq", names, rounded(bundled(point))),
        *indices.args,
    ), witness


def lowest(problem: Problem, written: Node, solve: Callable[[Case], tuple[Least, tuple[Proof, ...]]]) -> Verdict:
    """The verdict that gives the value of a written infimum."""
    found = in_each_case(given(problem.facts), solve)
    value = by_cases([(case, own.value) for case, (own, _) in found])
    known = [(case, own.attained) for case, (own, _) in found if own.attained is not None]
    attained = as_formula(by_cases(known)) if len(known) == len(found) else None
    places = [_where(problem, own, case) for case, (own, _) in found]
    proofs = [
        (case, Proof("infimum", make("eq", written, own.value), place, steps))
        for (case, (own, steps)), (place, _) in zip(found, places, strict=True)
    ]
    claim, (reason, witness) = make("eq", written, value), places[0]
    if len(set(places)) > 1:
        empty = any(not own.rivals for _, (own, _) in found)
        reason, witness = say("It depends on the case." + " Where it is ∞, the region is empty." * empty), ()
    reason = joined(reason, space_of(problem).note)
    proof = in_cases(claim, proofs)
    return explicit(
        Verdict(Status.PROVED, reason, proof, witness, value=value, attained=attained, claim=claim, facts=problem.facts)
    )


@question
@estimates.or_else(estimates.infimum)
def infimum(problem: Problem, over: Facts = ()) -> Verdict:
    def solve(case: Case) -> tuple[Least, tuple[Proof, ...]]:
        goal = space_of(problem).goal
        found = survey(goal._replace(region=goal.region + guarded(over, problem.facts + goal.region)), case)
        return least(found, case), found.steps

    return lowest(problem, extremum("inf", problem.risk, problem, *over), solve)


@question
@estimates.or_else(estimates.minimizers)
def minimizers(problem: Problem) -> Verdict:
    written = extremum("argmin", problem.risk, problem)

    def solve(case: Case) -> tuple[Node, Proof]:
        found = survey(space_of(problem).goal, case)
        best = winners(found, case)
        reached = [candidate for candidate in best if candidate.attained]
        if found.partial and reached:
            raise Stuck("the infimum is {}, but not all the points that attain it were found", best[0].value)
        (members,) = with_indices([as_set(reached, case)], problem.risk, *problem.facts)
        value = tidied(best[0].value, case) if best else INFINITY
        reason = say(
            "The least value is {}." if reached else "The infimum is {}, and no point attains it.", rounded(value)
        )
        return members, Proof("minimizers", make("eq", written, members), reason, found.steps)

    found = in_each_case(given(problem.facts), solve)
    value = one_set(by_cases([(case, members) for case, (members, _) in found]))
    attained = as_formula(by_cases([(case, TRUE if members.args else FALSE) for case, (members, _) in found]))
    proof = in_cases(claim := make("eq", written, value), [(case, proof) for case, (_, proof) in found])
    reason = joined(proof.reason, space_of(problem).note)
    return explicit(
        Verdict(Status.PROVED, reason, proof, value=value, attained=attained, claim=claim, facts=problem.facts)
    )


def least_value(problem: Problem, target: Node | None) -> Node:
    """The risk at the target, to restate a question with."""
    found = in_each_case(given(problem.facts), lambda case: target_of(problem, target, case).least)
    return by_cases(found)


def excess_as_written(problem: Problem, target: Node | None) -> Node:
    floor = least_value(problem, target)
    return problem.risk if floor == num(0) else problem.risk - floor


def distance_as_written(problem: Problem, target: Node | None) -> Node:
    return by_cases(in_each_case(given(problem.facts), lambda case: target_of(problem, target, case).distance))


@question
def excess(problem: Problem, target: Node | None = None) -> Verdict:
    def solve(case: Case) -> tuple[Node, Proof]:
        aim = target_of(problem, target, case)
        facts = case.facts + aim.goal.region
        return min(canonical(factor(aim.goal.f, facts)), aim.goal.f, key=size), aim.proof

    found = in_each_case(given(problem.facts), solve)
    value = by_cases([(case, own) for case, (own, _) in found])
    claim = make("eq", excess_as_written(problem, target), value)
    reason = say("Subtract the least value of the risk.")
    proof = in_cases(claim, [(case, Proof("excess", claim, reason, (own,))) for case, (_, own) in found])
    return explicit(
        Verdict(Status.PROVED, reason, proof, value=value, claim=claim, facts=problem.facts + problem.domain)
    )


def positive(problem: Problem, term: Node, name: str) -> Problem:
    """A symbol is taken to be positive, and any other term has to be."""
    if not term.free.isdisjoint(problem.params):
        raise InputError(f"{name} must not depend on the parameters")
    claim = make("gt", term, 0)
    if evident(claim, problem.facts):
        return problem
    if term.op == "sym" and next(Case((*problem.facts, claim)).examples(), None) is not None:
        return replace(problem, facts=(*problem.facts, claim))
    raise InputError(f"{name} must be positive, and {plain(term)} is not known to be")


def surveys_by_distance(aim: Target, f: Node, conditions: Facts, case: Case) -> Iterator[Method]:
    """Ways to minimize a function that increases with the excess risk and otherwise depends only on the distance."""
    goal = aim.goal._replace(f=f, region=aim.goal.region + conditions)
    direct = partial(survey, goal, case)
    flat = spheres.flattened(aim, case) if len(goal.variables) > 1 else None
    if flat is None or (curves := spheres.curves(flat, case)) is None:
        yield direct
        return
    lower = partial(flat.lowered, params=goal.variables)
    planar = flat.goal._replace(f=lower(f), region=(*flat.goal.region, *map(lower, conditions)))
    methods = [lambda: flat.reduction.restored(spheres.along(curves, planar, case)), direct]
    yield from methods if spheres.are_simple(curves, planar.variables) else reversed(methods)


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
            return degree, Proof(
                "homogeneous", claim, say("So the values at distance 1 settle all others."), given=(make("gt", s, 0),)
            )
    return None


def _on_the_sphere(aim: Target, eps: Node, case: Case) -> Survey | None:
    goal = aim.goal
    if not (convexity.has_convex_region(goal, case) and convexity.is_convex(goal.f, goal.variables, goal.region, case)):
        return None
    sphere = make("eq", mul(aim.distance, aim.distance), mul(eps, eps))
    step = Proof(
        "convex", sphere, say("A convex risk does not fall along a ray from its minimizer, so the gap is taken here.")
    )
    return union([Survey((), (step,)), survey(goal._replace(region=(*goal.region, sphere)), case)])


def gap_in(aim: Target, eps: Node, case: Case) -> tuple[Least, tuple[Proof, ...]]:
    if len(aim.goal.variables) > 1 and (flat := spheres.flattened(aim, case)) and not flat.goal.region:
        if bowl := spheres.bowl(flat, case):
            value = tidied(mul(bowl.ratio, eps, eps), case)
            return Least(value, TRUE, [Candidate(value, (), free=aim.goal.variables)]), (bowl.proof,)
        if eps.free and (scaling := homogeneous(aim, case)):
            unit, steps = gap_in(aim, ONE, case)
            value = tidied(mul(unit.value, power(eps, scaling[0])), case)
            return Least(value, unit.attained, [Candidate(value, (), free=aim.goal.variables)]), (scaling[1], *steps)
    methods = [*surveys_by_distance(aim, aim.goal.f, guarded(aim.beyond(eps), case.facts + aim.goal.region), case)]
    if len(aim.goal.variables) > 1 and aim.single and aim.problem.metric == "l2":
        methods.insert(int(bool(eps.free)), partial(_on_the_sphere, aim, eps, case))
    found = first_of(methods)
    return least(found, case), found.steps


@question
@estimates.or_else(estimates.gap)
def gap(problem: Problem, eps: Node, target: Node | None = None) -> Verdict:
    problem = positive(problem, eps, "eps")

    def solve(case: Case) -> tuple[Least, tuple[Proof, ...]]:
        aim = target_of(problem, target, case)
        found, steps = gap_in(aim, case.pinned(eps), case)
        return found, tuple(dict.fromkeys((aim.proof, *[step for step in steps if step not in aim.proof.premises])))

    far = make("ge", distance_as_written(problem, target), eps)
    return lowest(problem, extremum("inf", excess_as_written(problem, target), problem, far), solve)
