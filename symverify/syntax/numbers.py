"""Decimals, binary floats as the decimals that were meant, and a bound on the size of written numbers."""

import math
from decimal import Context, Decimal
from fractions import Fraction

from symverify.syntax.errors import InputError
from symverify.syntax.tree import Node

MAX_POWER_DIGITS = 10**9


def to_digits(value: Fraction, digits: int, rounding: str | None = None) -> Decimal:
    """With at most so many significant digits."""
    return Context(prec=digits, rounding=rounding).divide(value.numerator, value.denominator)


def typed(decimal: Decimal) -> Node:
    """The number as if it had been typed with these digits: a minus sign is an operator."""
    size = Node("num", value=abs(Fraction(decimal)), style=f"{decimal.copy_abs():f}")
    return -size if decimal < 0 else size


def short_decimal(value: Fraction, bits: int = 53) -> Node:
    """The short decimal within a few roundings of a float: 0.06999999999999999 is 0.07, and 1/3 is refused."""
    # Four digits to spare make it unlikely that a long decimal is this close to a short one by chance.
    decimal = to_digits(value, max(int(bits * math.log10(2)) - 4, 1))
    if abs(Fraction(decimal) - value) > abs(value) * Fraction(16, 2**bits):
        raise InputError(
            f"{Decimal(value.numerator) / value.denominator:.17g} is a rounded float, not a short decimal: "
            "write it exactly, as in sympy.Rational(1, 3) or the string '1/3'"
        )
    digits = f"{decimal:f}"
    return Node("num", value=Fraction(decimal), style=digits.rstrip("0").rstrip(".") if "." in digits else digits)


def refuse_towers(node: Node) -> float | None:
    """Raise on a power of numbers that is too large to work with. Returns log10 of a bound on a literal's size."""
    sizes = [refuse_towers(arg) for arg in node.args]
    if node.op == "num":
        return math.log10(max(abs(node.value.numerator) // node.value.denominator, 1))
    known = [size for size in sizes if size is not None]
    if len(known) < len(sizes) or node.op not in ("pow", "mul") or (node.op == "pow" and not known[0]):
        return None
    if node.op == "mul":
        return sum(known)
    if known[1] + math.log10(known[0]) > math.log10(MAX_POWER_DIGITS):
        raise InputError(f"a power of numbers may have at most {MAX_POWER_DIGITS:,} digits")
    return known[0] * math.pow(10, known[1])
