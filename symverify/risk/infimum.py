"""The infimum of a risk, its minimizers, and the excess risk."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from symverify.core.algebra import canonical
from symverify.core.extremum_rules import Excess, Infimum, Minimizers, MonotonePiece
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof, by, joined, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved
from symverify.prover.limits import infinite
from symverify.prover.normal_forms import factor
from symverify.risk.case_verdicts import as_formula, by_cases, in_cases, question, rounded, with_indices
from symverify.risk.fallback import or_numerically
from symverify.risk.minimize import survey
from symverify.risk.parameter_cases import Case, given, in_each_case
from symverify.risk.problem import Problem, extremum
from symverify.risk.sets import as_set, one_set
from symverify.risk.space import guarded, space_of
from symverify.risk.survey import Least, least, tidied, winners
from symverify.risk.target import target_of
from symverify.syntax.tree import FALSE, INFINITY, TRUE, Facts, Node, make, num


def _record(problem: Problem, found: Least, case: Case) -> Infimum:
    unplaced = Infimum((), (), found.attained, len(found.rivals), space_of(problem).note is not None)
    if len(found.rivals) != 1 or not (best := found.rivals[0]).members:
        return unplaced
    written = [*[tidied(p, case) for p in best.members[0]], make("tuple", *best.indices)]
    *point, indices = with_indices(written, problem.risk, *problem.facts)
    return replace(unplaced, witness=tuple(zip(problem.params, point, strict=True)), indices=indices.args)


def on_domain(steps: tuple[Proof, ...], problem: Problem) -> tuple[Proof, ...]:
    """A step that names no range of its own holds on the domain."""
    return tuple(
        step if step.given or isinstance(step.rule, MonotonePiece) else replace(step, given=problem.domain)
        for step in steps
    )


def lowest(problem: Problem, written: Node, solve: Callable[[Case], tuple[Least, tuple[Proof, ...]]]) -> Verdict:
    """The verdict that gives the value of a written infimum."""
    found = in_each_case(given(problem.facts), solve)
    value = by_cases([(case, own.value) for case, (own, _) in found])
    known = [(case, own.attained) for case, (own, _) in found if own.attained is not None]
    attained = as_formula(by_cases(known)) if len(known) == len(found) else None
    records = [_record(problem, own, case) for case, (own, _) in found]
    proofs = [
        (case, by(record, make("eq", written, own.value), *on_domain(steps, problem)))
        for (case, (own, steps)), record in zip(found, records, strict=True)
    ]
    claim, reason, witness = make("eq", written, value), proved(proofs[0][1]).reason, records[0].witness
    if len({(proved(proof).reason, record.witness) for (_, proof), record in zip(proofs, records, strict=True)}) > 1:
        empty = any(not own.rivals for _, (own, _) in found)
        reason, witness = (
            say("The infimum depends on the case." + (" Where it is ∞, the region is empty." if empty else "")),
            (),
        )
    reason = joined([reason, space_of(problem).note])
    proof = in_cases(claim, proofs)
    return Verdict(
        Status.PROVED, reason, proof, witness, value=value, attained=attained, claim=claim, facts=problem.facts
    )


@question
@or_numerically
def infimum(problem: Problem, over: Facts = ()) -> Verdict:
    """Over the part of the domain in which the conditions `over` hold."""

    def solve(case: Case) -> tuple[Least, tuple[Proof, ...]]:
        goal = space_of(problem).goal
        found = survey(goal._replace(region=goal.region + guarded(over, problem.facts + goal.region)), case)
        return least(found, case), found.steps

    return lowest(problem, extremum("inf", problem.risk, problem, *over), solve)


@question
@or_numerically
def minimizers(problem: Problem) -> Verdict:
    written = extremum("argmin", problem.risk, problem)

    def solve(case: Case) -> tuple[Node, Proof]:
        found = survey(space_of(problem).goal, case)
        best = winners(found, case)
        reached = [candidate for candidate in best if candidate.attained]
        if found.partial and best and not infinite(best[0].value):
            raise NoMethod("the infimum is {}, but it was not settled which points attain it", rounded(best[0].value))
        (members,) = with_indices([as_set(reached, case)], problem.risk, *problem.facts)
        value = tidied(best[0].value, case) if best else INFINITY
        return members, by(Minimizers(value), make("eq", written, members), *on_domain(found.steps, problem))

    found = in_each_case(given(problem.facts), solve)
    value = one_set(by_cases([(case, members) for case, (members, _) in found]))
    attained = as_formula(by_cases([(case, TRUE if members.args else FALSE) for case, (members, _) in found]))
    proof = in_cases(claim := make("eq", written, value), [(case, proof) for case, (_, proof) in found])
    reason = joined([proved(proof).reason, space_of(problem).note])
    return Verdict(Status.PROVED, reason, proof, value=value, attained=attained, claim=claim, facts=problem.facts)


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
@or_numerically
def excess(problem: Problem, target: Node | None = None) -> Verdict:
    def solve(case: Case) -> tuple[Node, Proof]:
        aim = target_of(problem, target, case)
        facts = case.facts + aim.goal.region
        return min(canonical(factor(aim.goal.f, facts)), aim.goal.f, key=lambda node: node.size), aim.proof

    found = in_each_case(given(problem.facts), solve)
    value = by_cases([(case, own) for case, (own, _) in found])
    claim = make("eq", excess_as_written(problem, target), value)
    reason = say("Subtract the least value of the risk.")
    proof = in_cases(claim, [(case, by(Excess(), claim, own)) for case, (_, own) in found])
    return Verdict(Status.PROVED, reason, proof, value=value, claim=claim, facts=problem.facts + problem.domain)
