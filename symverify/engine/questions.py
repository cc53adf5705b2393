"""What callers send to a worker. The prover is imported there, and so never in the caller's process."""

from dataclasses import replace

from symverify.core.verdict import Verdict
from symverify.syntax.tree import Facts, Node


def decide(claim: Node, facts: Facts) -> Verdict:
    from symverify.engine import decide

    return decide.decide(claim, facts)


def readable(verdict: Verdict) -> Verdict:
    """The verdict with the solver's steps redone by hand where that is short. Only a worked solution needs it."""
    from symverify.prover.prove import by_hand

    return replace(verdict, proof=verdict.proof and by_hand(verdict.proof))
