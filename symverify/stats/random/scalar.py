"""What is left of a claim once its expectations are computed goes to the layers below."""

from symverify.core.verdict import Verdict
from symverify.prover.decide import decide
from symverify.syntax.tree import BINDERS, EXTREMA, Facts, Node


def needs_calculus(claim: Node, facts: Facts) -> bool:
    """Whether there is more to it than algebra and inequalities."""
    return not (BINDERS | {"derivative"}).isdisjoint(claim.ops) or any("sum" in fact.ops for fact in facts)


def decide_scalar(claim: Node, facts: Facts) -> Verdict:
    if not EXTREMA.isdisjoint(claim.ops):
        from symverify.risk import extrema

        if extrema.applies(claim, facts):
            return extrema.decide(claim, facts)
    return decide(claim, facts)
