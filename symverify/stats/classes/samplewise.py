"""Inequalities between probabilities or between means that follow from one inequality on every sample."""

from symverify.core.algebra import canonical, split_coefficient, terms
from symverify.core.logic import slack
from symverify.core.parts import ascending
from symverify.elaboration.typed_problem import OUTCOME, TypedProblem
from symverify.syntax.tree import Node, all_of, any_of, make, substitute


def samplewise(problem: TypedProblem) -> Node | None:
    """A statement without P and E that implies the claim, if it holds on every sample."""
    claim, facts = problem.claim, problem.facts
    if claim.op not in ("le", "ge") or "given" in claim.ops or {"P", "E"} <= claim.ops:
        return None
    if "E" in claim.ops:
        return _domination(claim, problem)
    smaller, larger = ascending(claim)
    # A bound on one probability is passed on from a hypothesis that bounds another.
    for low, high in (ascending(fact) for fact in facts if fact.op in ("le", "ge") and "given" not in fact.ops):
        if "P" not in larger.ops | high.ops and (passed := _inclusion(smaller, low)):
            return all_of([passed, make("le", high, larger)])
        if "P" not in smaller.ops | low.ops and (passed := _inclusion(high, larger)):
            return all_of([passed, make("le", smaller, low)])
    return _inclusion(smaller, larger)


def _inclusion(smaller: Node, larger: Node) -> Node | None:
    """P(A) <= P(B) + P(C) if A implies B or C."""
    if any(part.op != "P" or len(part.args) != 1 for part in (smaller, *terms(larger))):
        return None
    events = [part.args[0] for part in (smaller, *terms(larger))]
    return None if "P" in all_of(events).ops else make("implies", events[0], any_of(events[1:]))


def _domination(claim: Node, problem: TypedProblem) -> Node | None:
    """Means with numerical weights, beside terms that are not random."""
    parts = [split_coefficient(term)[1] for term in terms(slack(claim))]
    means = [part for part in claim.walk() if part.op == "E"]
    if {canonical(mean) for mean in means} != {part for part in parts if part.op == "E"}:
        return None
    if any("E" in mean.args[0].ops for mean in means):
        return None
    if any(part.op != "E" and ("E" in part.ops or OUTCOME in problem.varies_with(part)) for part in parts):
        return None
    return substitute(claim, {mean: mean.args[0] for mean in means})
