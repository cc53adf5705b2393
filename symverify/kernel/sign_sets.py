"""The signs that a term may have, as a sum of NEGATIVE, NOUGHT and POSITIVE."""

from fractions import Fraction

NEGATIVE, NOUGHT, POSITIVE, NONZERO, ANY = 1, 2, 4, 5, 7
SATISFYING = {"gt": POSITIVE, "ge": NOUGHT | POSITIVE, "eq": NOUGHT, "ne": NONZERO}


def mirrored(signs: int) -> int:
    return signs & NOUGHT | (signs & NEGATIVE) << 2 | signs >> 2


def times(a: int, b: int) -> int:
    return (a | b) & NOUGHT | (b if a & POSITIVE else 0) | (mirrored(b) if a & NEGATIVE else 0)


def plus(a: int, b: int) -> int:
    return ANY if (a | b) & NONZERO == NONZERO else (a | b) & NONZERO | a & b & NOUGHT


def raised(signs: int, n: int) -> int:
    signs &= NONZERO if n < 0 else ANY
    return POSITIVE if not n else signs if n % 2 else signs & NOUGHT | POSITIVE * bool(signs & NONZERO)


def sign_of(number: Fraction) -> int:
    return POSITIVE if number > 0 else NEGATIVE if number else NOUGHT
