"""Sums of rational functions, by the digamma function and its derivatives."""

from fractions import Fraction
from math import factorial

from symverify.core.algebra import add, apply, canonical, mul, scale, subtract
from symverify.core.functions import instance
from symverify.core.no_method import NoMethod
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.rational import Pole
from symverify.prover.normal_forms import is_zero
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import ZERO, Node, make, num

# The sum of 1/(j + z)^m over j >= 0, by m and z. For m = 1 it stands for -digamma(z).
_HURWITZ = {
    (1, "1/3"): "-digamma(1) + pi*sqrt(3)/6 + 3*log(3)/2",
    (1, "2/3"): "-digamma(1) - pi*sqrt(3)/6 + 3*log(3)/2",
    (1, "1/4"): "-digamma(1) + pi/2 + 3*log(2)",
    (1, "3/4"): "-digamma(1) - pi/2 + 3*log(2)",
    (1, "1/6"): "-digamma(1) + pi*sqrt(3)/2 + 2*log(2) + 3*log(3)/2",
    (1, "5/6"): "-digamma(1) - pi*sqrt(3)/2 + 2*log(2) + 3*log(3)/2",
    (2, "2/3"): "4*pi^2/3 - polygamma(1, 1/3)",
    (2, "3/4"): "2*pi^2 - polygamma(1, 1/4)",
    (3, "1/4"): "28*zeta(3) + pi^3",
    (3, "3/4"): "28*zeta(3) - pi^3",
}
_MAX_STEPS = 200


def _hurwitz(m: int, z: Node) -> Node:
    if z.op == "num" and not 0 < z.value <= 1 and abs(z.value) < _MAX_STEPS:
        steps = -int((1 - z.value) // 1)
        base = z.value - steps
        between = sum((Fraction(1) / (min(base, z.value) + j) ** m for j in range(abs(steps))), Fraction(0))
        return add(_hurwitz(m, num(base)), num(-between if steps > 0 else between))
    if z.op == "num" and (m, str(z.value)) in _HURWITZ:
        return canonical(instance(_HURWITZ[m, str(z.value)]))
    if z == num(Fraction(1, 2)) and m > 1:
        return scale(Fraction(2**m - 1), apply("zeta", num(m)))
    return scale(Fraction((-1) ** m, factorial(m - 1)), apply("polygamma", num(m - 1), z))


def rational_sum(poles: list[Pole], over: Range, given: Provisos) -> Node:
    """Over a range that starts at 0."""
    residues = [pole.top[-1] for pole in poles if pole.order == 1]
    if not over.finite and not is_zero(add(*residues), given.facts):
        raise NoMethod
    return add(*[(_linear if len(pole.top) == 1 else _quadratic)(pole, over, given) for pole in poles])


def _linear(pole: Pole, over: Range, given: Provisos) -> Node:
    (size,), (z, _), m = pole
    if over.finite and given.holds(make("lt", over.high + z, 0)):
        size, z = scale(Fraction((-1) ** m), size), canonical(-over.high - z)
    if z.op != "num" or z.value.denominator == 1:
        given.require(make("gt", z, 0))
    return mul(
        size, subtract(_hurwitz(m, z), _hurwitz(m, given.simplify(add(z, over.length))) if over.finite else ZERO)
    )


def _quadratic(pole: Pole, over: Range, given: Provisos) -> Node:
    """1/((j + h)^2 + a^2), from the partial fractions of coth."""
    h = given.simplify(canonical(pole.bottom[1] / 2))
    square = given.simplify(canonical(pole.bottom[0] - h**2))
    if (
        over.finite
        or pole.order > 1
        or pole.top[1] != ZERO
        or h.op != "num"
        or h.value.denominator > 1
        or not 0 <= h.value < _MAX_STEPS
    ):
        raise NoMethod
    given.require(make("gt", square, 0))
    whole = instance("(1 + pi*x*coth(pi*x))/(2*x^2)", make("sqrt", square))
    return mul(pole.top[0], canonical(whole - add(*[canonical(1 / (square + j * j)) for j in range(int(h.value))])))
