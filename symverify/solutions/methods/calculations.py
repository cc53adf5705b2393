"""A calculation from stated laws, told from its own lines, with each sum and integral done as by hand."""

from __future__ import annotations

from symverify.core import method_rules as rules
from symverify.solutions.methods import (
    told_information,
    told_laws,
    told_means,
    told_optima,
)
from symverify.solutions.methods.teller import (
    Teller,
    Telling,
    by_methods,
    has_methods,
    in_usual_letters,
)
from symverify.solutions.methods.working import Inapplicable, Working, need
from symverify.syntax.tree import INEQUALITIES, Node

_LINES: dict[str, Telling] = {
    "cases": Teller.cases,
    "cdf": told_laws.tell_cdf,
    "definition": Teller.definition,
    "derivative": told_optima.tell_derivative,
    "derivative of cdf": told_laws.tell_order_statistic,
    "evidence": told_means.tell_evidence,
    "integral": told_means.tell_mean,
    "known moment": told_means.tell_moment_by_density,
    "linearity": told_means.tell_linearity,
    "match moment": told_optima.tell_match,
    "maximum": told_optima.tell_turning,
    "minimum": told_optima.tell_turning,
    "named law": told_laws.tell_named_law,
    "order statistic": told_laws.tell_order_statistic,
    "quotient": told_means.tell_quotient,
    "solve": told_optima.tell_solve,
    "solve moments": told_optima.tell_solve_moments,
    "stationary point": told_optima.tell_stationary,
    "sum": told_means.tell_mean,
    "value": Teller.value,
}
_METHODS: dict[type, Telling] = {
    rules.BayesRule: told_laws.tell_posterior,
    rules.Convolution: told_laws.tell_convolution,
    rules.Divergence: told_information.tell_divergence,
    rules.DistributionFunction: told_laws.tell_extreme,
    rules.Entropy: told_information.tell_entropy,
    rules.FisherInformation: told_information.tell_information,
    rules.MaximumLikelihood: told_optima.tell_likelihood,
    rules.Mode: told_optima.tell_mode,
}


def calculation(w: Working) -> None:
    proof = w.verdict.proof
    if proof is not None and not has_methods(proof) and w.claim.op == "eq":
        proof = by_methods(w, w.claim.args[0])
        need(w.are_equal(proof.statement.args[1], w.claim.args[1]) or w.verdict.value is not None)
    if proof is None or not has_methods(proof) or w.claim.op in INEQUALITIES:
        raise Inapplicable
    teller = teller_of(w)
    teller.steps(in_usual_letters(proof).premises)
    teller.finish()


def teller_of(w: Working) -> Teller:
    return Teller(w, _LINES, _METHODS)


def justify(w: Working, term: Node, *given: Node) -> Node:
    """The value of a mean or the like under these suppositions, after the lines that find it."""
    with w.supposing(*given, keeping=True):
        return teller_of(w).justify(term)
