"""The verdict on a claim about real numbers. The methods of calculus are imported only if it needs them."""

from symverify.core.verdict import Verdict
from symverify.prover.scalar_claims import decide_scalar
from symverify.syntax.tree import Facts, Node

_CALCULUS = frozenset({"sum", "product", "integral", "limit", "sum_over", "product_over", "integral_over", "dots"})


def decide_real(claim: Node, facts: Facts = ()) -> Verdict:
    if any(node.ops & _CALCULUS for node in (claim, *facts)):
        from symverify.prover.calculus import calculus_claims as calculus

        if calculus.applies(claim, facts):
            return calculus.decide_calculus(claim, facts)
    return decide_scalar(claim, facts)
