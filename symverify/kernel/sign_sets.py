"""The signs that a term may have, as a sum of NEGATIVE, ZERO_SIGN and POSITIVE."""

from fractions import Fraction

NEGATIVE, ZERO_SIGN, POSITIVE, NONZERO, ANY = 1, 2, 4, 5, 7
SATISFYING = {"gt": POSITIVE, "ge": ZERO_SIGN | POSITIVE, "eq": ZERO_SIGN, "ne": NONZERO}


def mirrored(signs: int) -> int:
    return signs & ZERO_SIGN | (signs & NEGATIVE) << 2 | signs >> 2


def times(a: int, b: int) -> int:
    return (a | b) & ZERO_SIGN | (b if a & POSITIVE else 0) | (mirrored(b) if a & NEGATIVE else 0)


def plus(a: int, b: int) -> int:
    return ANY if (a | b) & NONZERO == NONZERO else (a | b) & NONZERO | a & b & ZERO_SIGN


def raised(signs: int, n: int) -> int:
    signs &= NONZERO if n < 0 else ANY
    return POSITIVE if not n else signs if n % 2 else signs & ZERO_SIGN | POSITIVE * bool(signs & NONZERO)


def sign_of(number: Fraction) -> int:
    return POSITIVE if number > 0 else NEGATIVE if number else ZERO_SIGN
