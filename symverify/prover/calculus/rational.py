"""Partial fractions in one variable, with coefficients that may hold parameters."""

from fractions import Fraction
from typing import NamedTuple, TypeAlias

from symverify.core.algebra import add, divide, is_whole, mul, negate, power, subtract
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import separate
from symverify.prover.calculus.combinations import polynomial, powers_of
from symverify.prover.normal_forms import factor
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import ONE, ZERO, Node, make

# Coefficients, from the constant one up.
Polynomial: TypeAlias = list[Node]


class Pole(NamedTuple):
    """top/bottom^order, where the bottom is monic, of degree one or two, and the top is of lower degree."""

    top: Polynomial
    bottom: Polynomial
    order: int


def is_rational(node: Node, x: Node) -> bool:
    if x not in node.free or node == x:
        return True
    if node.op == "pow":
        return is_whole(node.args[1]) and is_rational(node.args[0], x)
    return node.op in ("add", "mul") and all(is_rational(arg, x) for arg in node.args)


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    degrees = range(len(first) + len(second) - 1)
    return [add(*[mul(a, second[k - i]) for i, a in enumerate(first) if 0 <= k - i < len(second)]) for k in degrees]


def _divmod(top: Polynomial, monic: Polynomial, given: Provisos) -> tuple[Polynomial, Polynomial]:
    degree = len(monic) - 1
    rest, quotient = [*top, *[ZERO] * (degree - len(top))], []
    while len(rest) > degree:
        quotient.append(lead := given.simplify(rest.pop()))
        rest[-degree:] = [subtract(a, mul(lead, b)) for a, b in zip(rest[-degree:], monic, strict=False)]
    return quotient[::-1], [given.simplify(coefficient) for coefficient in rest]


def _inverse(value: Polynomial, monic: Polynomial, given: Provisos) -> Polynomial:
    """Modulo the monic polynomial: the conjugate over the norm."""
    rest = _divmod(value, monic, given)[1]
    conjugate = [subtract(rest[0], mul(rest[1], monic[1])), negate(rest[1])] if rest[1:] else [ONE]
    norm = _divmod(_times(rest, conjugate), monic, given)[1][0]
    given.require(make("ne", norm, 0))
    return [divide(coefficient, norm) for coefficient in conjugate]


def _real_factors(monic: Polynomial, given: Provisos) -> list[Polynomial]:
    """Of degree one or two. Beyond that, only x^3 + c and x^4 + b x^2 + c are taken apart."""
    if len(monic) <= 3:
        return [monic]
    c, b = monic[0], monic[2]
    if monic[1:] == [ZERO, ZERO, ONE]:
        r = given.simplify(given.sign(c) * make("abs", c) ** Fraction(1, 3))
        return [[r, ONE], [mul(r, r), negate(r), ONE]]
    if monic != [c, ZERO, b, ZERO, ONE]:
        raise NoMethod
    if given.decides(make("gt", b**2, 4 * c)):
        return [[given.simplify((b + side * make("sqrt", b**2 - 4 * c)) / 2), ZERO, ONE] for side in (1, -1)]
    q = given.simplify(make("sqrt", c))
    return [[q, given.simplify(side * make("sqrt", 2 * q - b)), ONE] for side in (1, -1)]


def partial_fractions(node: Node, x: Node, given: Provisos) -> tuple[Polynomial, list[Pole]]:
    """The polynomial part and the poles of a rational function."""
    top, moving = separate(factor(node, given.facts), x)
    bottoms: list[tuple[Polynomial, int]] = []
    for base, exponent in powers_of(moving).items():
        coefficients = polynomial(base, x)
        if coefficients is None or not is_whole(exponent):
            raise NoMethod
        if exponent.value > 0:
            top = mul(top, power(base, exponent))
            continue
        given.require(make("ne", lead := coefficients[-1], 0))
        top = mul(top, power(lead, exponent))
        monic = [given.simplify(divide(c, lead)) for c in coefficients]
        bottoms += [(part, -int(exponent.value)) for part in _real_factors(monic, given)]
    if (rest := polynomial(top, x)) is None:
        raise NoMethod
    poles = []
    while bottoms:
        monic, multiplicity = bottoms.pop()
        others = [ONE]
        for other in (other for other, count in bottoms for _ in range(count)):
            others = _times(others, other)
        inverse = _inverse(others, monic, given)
        for order in range(multiplicity, 0, -1):
            residue = _divmod(_times(rest, inverse), monic, given)[1]
            poles.append(Pole(residue, monic, order))
            taken = _times(residue, others)
            difference = [subtract(_entry(rest, k), _entry(taken, k)) for k in range(max(len(rest), len(taken)))]
            rest = _divmod(difference, monic, given)[0]
    return rest, [pole for pole in poles if any(coefficient != ZERO for coefficient in pole.top)]


def _entry(coefficients: Polynomial, k: int) -> Node:
    return coefficients[k] if k < len(coefficients) else ZERO
