"""Recurrences and exact values of the special functions."""

import math
from collections.abc import Callable
from fractions import Fraction

from symverify.core.algebra import (
    add,
    canonical,
    is_whole,
    leading_coefficient,
    split_coefficient,
    split_constant,
    terms,
)
from symverify.core.functions import (
    AT_INVERSE,
    BINOMIAL,
    INCOMPLETE,
    INCOMPLETE_RECURRENCES,
    INCOMPLETE_VALUES,
    RECURRENCES,
    SINES,
    instance,
)
from symverify.prover.region import NEGATIVE, POSITIVE, Region
from symverify.prover.signs import possible_signs
from symverify.syntax.tree import HALF, MINUS_ONE, PI, ZERO, Node, make, num

_MAX_SHIFT = 40
_REFLECTION = "pi/(sin(pi*x)*gamma(1 - x))"
_AT_HALF = {"loggamma": "log(pi)/2", "digamma": "digamma(1) - 2*log(2)"}
ADDITION = {"sin": "sin(x)*cos(y) + cos(x)*sin(y)", "cos": "cos(x)*cos(y) - sin(x)*sin(y)"}


def reduced(node: Node, region: Region, simplified: Callable[[Node], Node]) -> Node | None:
    """The same value from simpler arguments, if there is a way."""
    op, x = node.op, node.args[-1]
    if op == "floor":
        whole = [term for term in terms(x) if region.is_integer(term)]
        return add(*whole) + make("floor", x - add(*whole)) if whole else None
    if op == "binomial":
        return _binomial(node.args[0], x, region)
    if op in INCOMPLETE:
        return _incomplete(node, region, simplified)
    if op == "gamma" and x.op == "num" and Fraction(1, 2) < x.value < 1 and 12 % x.value.denominator == 0:
        return instance(_REFLECTION, x)
    if x == num(Fraction(1, 2)) and op in _AT_HALF:
        return instance(_AT_HALF[op])
    if op == "polygamma" and x == HALF and is_whole(order := node.args[0]) and order.value > 0:
        return instance("(2^(x + 1) - 1)*polygamma(x, 1)", order)
    if op == "polygamma" and x == num(1) and is_whole(order := node.args[0]) and order.value > 0:
        return instance("(-1)^(x + 1)*factorial(x)*zeta(x + 1)", order)
    if op in RECURRENCES and abs(shift := split_constant(x)[0]) <= _MAX_SHIFT:
        # Move the constant part of the argument into [0, 1), as far as no pole is in the way.
        if shift < 0 and not is_whole(x):
            return instance(RECURRENCES[op][1], x, node.args[0])
        if shift >= 1 and possible_signs(below := canonical(x - 1), region) == POSITIVE:
            return instance(RECURRENCES[op][0], below, node.args[0])
    return None


def _incomplete(node: Node, region: Region, simplified: Callable[[Node], Node]) -> Node | None:
    """By a lower function whose parameters have their constant parts in [0, 1), as far as they stay positive."""
    op, args = node.op, node.args
    if any(possible_signs(parameter, region) != POSITIVE for parameter in args[:-1]):
        return None
    if op == "uppergamma":
        return instance("gamma(x) - lowergamma(x, y)", *args)
    for place, argument, value in INCOMPLETE_VALUES[op]:
        if args[place] == canonical(instance(argument)):
            return instance(value, *args)
    shifts = [split_constant(parameter)[0] for parameter in args[:-1]]
    for place, shift in enumerate(shifts if sum(map(abs, shifts)) <= _MAX_SHIFT else ()):
        if shift < 0 or (shift >= 1 and possible_signs(canonical(args[place] - 1), region) == POSITIVE):
            return instance(INCOMPLETE_RECURRENCES[op, place][shift < 0], *args)
    if op != "betainc":
        return None
    a, b, x = args
    return _reflected_beta(a, b, x, simplified(canonical(1 - x)))


def _reflected_beta(a: Node, b: Node, x: Node, rest: Node) -> Node | None:
    """Of the integrals up to x and up to the `rest`, which is 1 - x, the simpler one stands for both."""
    if a == b == HALF:
        return instance("2*asin(sqrt(x))", x)
    if a == b and x == rest:
        return make("beta", a, b) / 2
    if (rest.size, rest.key, b.key) < (x.size, x.key, a.key):
        return make("beta", a, b) - make("betainc", b, a, rest)
    return None


def unified_gammas(node: Node, region: Region) -> Node:
    """With gamma(1 - x) reflected, and gamma(2x) taken apart by the duplication formula."""
    if node.op == "gamma" and node.free:
        if leading_coefficient(node.args[0]) < 0 and region.shows(instance("0 < x < 1", *node.args)):
            return instance(_REFLECTION, *node.args)
        shift, rest = split_constant(node.args[0])
        if shift.denominator == 1 and all(split_coefficient(term)[0] % 2 == 0 for term in terms(rest)):
            return instance("2^(x - 1)*gamma(x/2)*gamma(x/2 + 1/2)/sqrt(pi)", node.args[0])
    return node.map(lambda part: unified_gammas(part, region))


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
        value = instance(SINES[min(k % 12, 12 - k % 12)])
        return value if k < 12 else -value
    if PI in angle.args and angle.op == "mul" and region.is_integer(turns := canonical(size * angle / PI)):
        return ZERO if op == "sin" else MINUS_ONE**turns
    if size.denominator == 1 and abs(size) <= 12 and f"{op} {angle.op}" in AT_INVERSE:
        if abs(size) == 1:
            return instance(AT_INVERSE[f"{op} {angle.op}"], angle.args[0]) * (size if op == "sin" else 1)
        return instance(ADDITION[op], size // 2 * angle, (size - size // 2) * angle)
    return None
