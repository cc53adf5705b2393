"""A real number known exactly or inside an Arb ball, with Arb's traps fenced off."""

from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, fmpq

Ball: TypeAlias = Any
Real: TypeAlias = "Fraction | Ball"


class Undefined(ArithmeticError):
    """The term is certainly not a real number at this point."""


class Unknown(ArithmeticError):
    """No rigorous value was found."""


class Imprecise(Unknown):
    """More bits may help."""


def ball(value: Real) -> Ball:
    if type(value) is Fraction:
        return arb(value.numerator) if value.denominator == 1 else arb(fmpq(value.numerator, value.denominator))
    return value


def finite(value: Ball) -> Ball:
    """Arb lets nan turn back into a number (nan**0 is 1), so every result passes through here."""
    if not value.is_finite():
        raise Imprecise
    return value


def sign(value: Real) -> int:
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:
        return 0
    raise Imprecise


def whole_power(base: Ball, exponent: int) -> Ball:
    """Arb's own power is nan on a ball that is centred at 0."""
    if exponent > 0 and base.contains(0):
        bound = base.abs_upper() ** exponent
        return finite(bound.union(-bound if exponent % 2 else arb(0)))
    return finite(base**exponent)


def ends(value: Real) -> tuple[Fraction, Fraction]:
    """Rationals on either side."""
    if type(value) is Fraction:
        return value, value
    middle, radius = _exact(ball(value).mid()), _exact(ball(value).rad())
    return middle - radius, middle + radius


def _exact(point: Ball) -> Fraction:
    mantissa, exponent = map(int, finite(point).man_exp())
    if abs(exponent) > 1 << 20:
        raise Unknown
    return mantissa * Fraction(2) ** exponent
