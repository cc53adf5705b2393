"""What callers send to a worker. The prover is imported there, and so never in the caller's process."""

from symverify.core.verdict import Verdict
from symverify.syntax.tree import Facts, Node


def decide(claim: Node, facts: Facts) -> Verdict:
    from symverify.engine import decide

    return decide.decide(claim, facts)
