"""Orders of magnitude and modes of convergence: o, O, o_p, O_p and the arrows."""

from symverify.core.verdict import Verdict
from symverify.elaboration.typed_problem import TypedProblem
from symverify.stats.rates.statements import as_arrow, is_asymptotic


def applies(problem: TypedProblem) -> bool:
    """A limit at infinity belongs here if a hypothesis about its sequences does."""
    claim = problem.claim
    return is_asymptotic(claim) or (as_arrow(claim).op == "to" and any(map(is_asymptotic, problem.facts)))


def can_hold(problem: TypedProblem) -> bool:
    """Whether sequences were seen to meet the hypotheses. Raises InputError if it is shown that none do."""
    from symverify.stats.rates.judgement import are_met

    return are_met(problem.claim, problem.facts)


def decide(problem: TypedProblem, *, thorough: bool = True) -> Verdict:
    from symverify.stats.rates.judgement import judgement

    return judgement(problem.claim, problem.facts)
