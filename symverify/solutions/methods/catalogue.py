"""The methods by name, and the choice among them."""

from collections.abc import Callable

from symverify.budget import share
from symverify.core.verdict import Verdict
from symverify.solutions.blocks import Block
from symverify.solutions.methods import (
    calculations,
    conditioning,
    extrema,
    inequalities,
    limit_laws,
    linear_models,
    means,
    tail_bounds,
)
from symverify.solutions.methods.working import Inapplicable, Working
from symverify.syntax.tree import Facts

# In the order in which they are tried.
METHODS: dict[str, tuple[Callable[[Working], None], ...]] = {
    "quadratic": (conditioning.quadratic_loss,),
    "derivative": (extrema.derivative_test, inequalities.differentiation),
    "slutsky": (limit_laws.slutsky, limit_laws.recentring),
    "delta": (limit_laws.delta_method,),
    "large-numbers": (limit_laws.large_numbers,),
    "hoeffding": (tail_bounds.hoeffding,),
    "chernoff": (tail_bounds.chernoff, tail_bounds.maximal_inequality),
    "markov": (tail_bounds.markov,),
    "least-squares": (linear_models.linear_in_the_noise,),
    "chain-rule": (linear_models.chain_rule,),
    "eigenvalues": (linear_models.eigenvalues,),
    "conditioning": (conditioning.tower_rule, conditioning.total_probability, conditioning.bayes_formula),
    "standardize": (means.standardization,),
    "bias-variance": (means.sum_of_squares, means.bias_and_variance, conditioning.orthogonality),
    "generating-function": (means.generating_function,),
    "integral": (means.integration,),
    "laws": (calculations.calculation,),
    "jensen": (inequalities.jensen,),
    "tangent": (inequalities.tangent_of_logarithm,),
    "unroll": (inequalities.unrolling,),
    "binomial": (inequalities.binomial_weights,),
    "lemmas": (inequalities.known_bounds,),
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
