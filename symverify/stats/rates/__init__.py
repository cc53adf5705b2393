"""Orders of magnitude and modes of convergence: o, O, o_p, O_p and the arrows."""

from symverify.core.verdict import Verdict
from symverify.stats.rates.statements import applies
from symverify.syntax.tree import Facts, Node

__all__ = ["applies", "decide"]


def decide(claim: Node, facts: Facts) -> Verdict:
    from symverify.stats.rates.judgement import judgement

    return judgement(claim, facts)
