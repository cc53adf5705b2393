"""Expectations, covariances and probabilities over the outcomes of a model."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from symverify.elaboration.symbols import operands
from symverify.models import linear_algebra as linear
from symverify.models.interpreter import Scope
from symverify.models.number_systems import FLOATS, OUTCOME, Array
from symverify.numeric.balls import Unknown
from symverify.syntax.tree import Node

_MOST_COMPARED = 81


def moment(scope: Scope, node: Node, weights: Array, held: list[Array], read: Callable[[Node], Array]) -> Array:
    """Given the `held` variables, with these weights on the outcomes. `read` gives the value of an operand."""
    apply, numbers = scope.apply, scope.numbers
    if held:
        if weights.shape[OUTCOME] > _MOST_COMPARED:
            raise Unknown
        # The outcome at which the mean is taken stays, and a new axis after it runs over all.
        alike = [linear.total(numbers, apply("eq", _here(x), _there(x)), "min") for x in held]
        weights = reduce(partial(apply, "mul"), alike, _there(weights))
    is_possible, mass = apply("ne", weights, scope.number(0)), numbers.fold("add", weights, OUTCOME)

    def mean(values: Array) -> Array:
        values = _there(values) if held else values
        terms = apply("mul", weights, numbers.where(is_possible, values, scope.number(0)))
        result = apply("div", numbers.fold("add", terms, OUTCOME), mass)
        return result[..., 0, :, :, :] if held else result

    def covariance(a: Array, b: Array) -> Array:
        if numbers is FLOATS and not held:
            # The difference of two large means would lose its digits.
            return mean(linear.product(numbers, a - mean(a), linear.transposed(b - mean(b))))
        whole = mean(linear.product(numbers, a, linear.transposed(b)))
        return apply("add", whole, apply("neg", linear.product(numbers, mean(a), linear.transposed(mean(b)))))

    own = operands(node)[0]
    first, last = read(own[0]), read(own[-1])
    if node.op == "Corr":
        spread = apply("sqrt", apply("mul", covariance(first, first), covariance(last, last)))
        return apply("div", covariance(first, last), apply("mul", spread, apply("gt", spread, scope.number(0))))
    return mean(first) if node.op in ("E", "P") else covariance(first, last)


def _here(values: Array) -> Array:
    return np.expand_dims(values, OUTCOME)


def _there(values: Array) -> Array:
    return np.expand_dims(values, OUTCOME - 1)
