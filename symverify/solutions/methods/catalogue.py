"""The methods by name, and the choice among them."""

from collections.abc import Callable
from dataclasses import replace

from symverify.budget import share
from symverify.core.parts import outermost, replaced
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.engine.decide import decide
from symverify.solutions.blocks import Block
from symverify.solutions.displays import Line
from symverify.solutions.methods import (
    by_conditioning,
    by_first_derivative,
    calculations,
    inequality_methods,
    limit_theorems,
    linear_models,
    moment_methods,
    tail_bounds,
)
from symverify.solutions.methods.working import Inapplicable, Working, need
from symverify.syntax.tree import Facts


def _with_means_worked_out(w: Working) -> None:
    """An inequality about means, as one about their values."""
    w.sides("le", "lt")
    terms = list(dict.fromkeys(outermost(w.claim, ("E", "Var", "Cov", "P", "call"))))
    need(terms)
    rest = replaced(w.claim, {term: calculations.justify(w, term) for term in terms})
    verdict = decide(rest, w.scalar_facts())
    need(verdict.status == Status.PROVED)
    w.say("It remains to show that")
    w.lines(Line(rest))
    w.blocks += by_method(replace(verdict, claim=rest, facts=w.scalar_facts()), "", ()) or []


# In the order in which they are tried.
METHODS: dict[str, tuple[Callable[[Working], None], ...]] = {
    "quadratic": (by_conditioning.quadratic_loss,),
    "quantile": (by_conditioning.linear_loss,),
    "derivative": (by_first_derivative.derivative_test, inequality_methods.differentiation),
    "slutsky": (limit_theorems.slutsky, limit_theorems.recentring),
    "delta": (limit_theorems.delta_method, limit_theorems.squared_mean),
    "large-numbers": (limit_theorems.large_numbers,),
    "extreme-value": (limit_theorems.extreme_value,),
    "hoeffding": (tail_bounds.hoeffding,),
    "chernoff": (tail_bounds.chernoff, tail_bounds.maximal_inequality),
    "markov": (tail_bounds.markov, tail_bounds.weighted_tail),
    "least-squares": (linear_models.linear_in_the_noise,),
    "chain-rule": (linear_models.chain_rule, linear_models.squared_residual),
    "multiply-out": (linear_models.matrix_identity,),
    "eigenvalues": (linear_models.eigenvalues,),
    "conditioning": (
        by_conditioning.tower_rule,
        by_conditioning.total_probability,
        by_conditioning.bayes_formula,
        by_conditioning.quotient,
    ),
    "standardize": (moment_methods.standardization,),
    "bias-variance": (
        moment_methods.sum_of_squares,
        moment_methods.bias_and_variance,
        moment_methods.mean_squared_error,
        by_conditioning.orthogonality,
    ),
    "generating-function": (moment_methods.generating_function,),
    "integral": (moment_methods.integration,),
    "laws": (calculations.calculation,),
    "jensen": (inequality_methods.jensen,),
    "tangent": (inequality_methods.tangent_of_logarithm,),
    "unroll": (inequality_methods.unrolling, inequality_methods.unrolling_with_noise),
    "binomial": (inequality_methods.binomial_weights,),
    "lemmas": (inequality_methods.smoothness_bound, inequality_methods.known_bounds),
    "algebra": (inequality_methods.squaring, inequality_methods.factoring, _with_means_worked_out),
}


def by_method(verdict: Verdict, name: str, named: Facts) -> list[Block] | None:
    """The solution of a proved claim by the method of this name or, with no name, by the first that applies."""
    for method in METHODS[name] if name else (method for group in METHODS.values() for method in group):
        blocks = share(0.6, lambda: _written(method, Working(verdict, named)))  # noqa: B023
        if blocks is not None:
            return blocks
    return None


def _written(method: Callable[[Working], None], working: Working) -> list[Block] | None:
    try:
        method(working)
    except Inapplicable:
        return None
    return working.blocks
