"""Recurrences and exact values of the special functions."""

import math
from fractions import Fraction

from symverify.core.algebra import add, canonical, is_whole, split_constant, terms
from symverify.core.functions import BINOMIAL, instance
from symverify.prover.region import NEGATIVE, POSITIVE, Region
from symverify.prover.signs import possible_signs
from symverify.syntax.tree import MINUS_ONE, PI, ZERO, Node, make, num

_MAX_SHIFT = 40
# f(x + 1), for x > 0.
_RECURRENCES = {"gamma": "x*gamma(x)", "loggamma": "log(x) + loggamma(x)", "digamma": "1/x + digamma(x)"}
_AT_HALF = {"loggamma": "log(pi)/2", "digamma": "digamma(1) - 2*log(2)"}
# sin(k*pi/12)
_SINES = ("0", "(sqrt(6) - sqrt(2))/4", "1/2", "sqrt(2)/2", "sqrt(3)/2", "(sqrt(6) + sqrt(2))/4", "1")
_OF_INVERSE = {
    "sin asin": "x",
    "cos asin": "sqrt(1 - x^2)",
    "sin atan": "x/sqrt(1 + x^2)",
    "cos atan": "1/sqrt(1 + x^2)",
}


def reduced(node: Node, region: Region) -> Node | None:
    """The same value from simpler arguments, if there is a way."""
    op, x = node.op, node.args[-1]
    if op == "floor":
        whole = [term for term in terms(x) if region.is_integer(term)]
        return add(*whole) + make("floor", x - add(*whole)) if whole else None
    if op == "binomial":
        return _binomial(node.args[0], x, region)
    if x == num(Fraction(1, 2)) and op in _AT_HALF:
        return instance(_AT_HALF[op])
    if op == "polygamma" and x == num(1) and is_whole(order := node.args[0]) and order.value > 0:
        return (-1) ** int(order.value + 1) * math.factorial(int(order.value)) * make("zeta", order + 1)
    below = canonical(x - 1)
    if (op in _RECURRENCES or op == "polygamma") and abs(split_constant(x)[0]) <= _MAX_SHIFT:
        # Step down to the least argument that is still known to be positive.
        if split_constant(x)[0] > -3 and possible_signs(below, region) == POSITIVE:
            template = _RECURRENCES.get(op, "polygamma(y, x) + (-1)^y*factorial(y)/x^(y + 1)")
            return instance(template, below, node.args[0])
    return None


def _binomial(n: Node, k: Node, region: Region) -> Node | None:
    natural = region.is_integer(n) and not region.signs(n) & NEGATIVE
    for count in (k, canonical(n - k)) if natural else (k,):
        if is_whole(count) and count.value <= _MAX_SHIFT:
            size = int(count.value)
            return make("mul", 1, *(n - i for i in range(size))) / math.factorial(size) if size >= 0 else ZERO
    if all(possible_signs(canonical(x + 1), region) == POSITIVE for x in (n, k, n - k)):
        return instance(BINOMIAL, n, k)
    return None


def wave(op: str, size: Fraction, angle: Node, region: Region) -> Node | None:
    """sin or cos of size*angle, where it is algebraic."""
    if not size or (angle == PI and (12 * size).denominator == 1):
        k = (int(12 * size) + 6 * (op == "cos")) % 24
        value = instance(_SINES[min(k % 12, 12 - k % 12)])
        return value if k < 12 else -value
    if PI in angle.args and angle.op == "mul" and region.is_integer(turns := canonical(size * angle / PI)):
        return ZERO if op == "sin" else MINUS_ONE**turns
    if abs(size) == 1 and f"{op} {angle.op}" in _OF_INVERSE:
        return instance(_OF_INVERSE[f"{op} {angle.op}"], angle.args[0]) * (size if op == "sin" else 1)
    return None
