"""The real roots of a polynomial with rational coefficients, isolated exactly."""

import heapq
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise
from typing import Any

from flint import fmpq_poly

from symverify.budget import memo
from symverify.core.algebra import add, negate, power, scale
from symverify.core.polynomials import polynomial_in
from symverify.numeric.balls import ends
from symverify.numeric.evaluate import truth
from symverify.numeric.rationals import rational
from symverify.syntax.tree import HALF, Node, make, num, sym

_X = sym("x")


def _square_root(value: Fraction) -> Node:
    """With small squares taken out."""
    inside, outside = value.numerator * value.denominator, 1
    for prime in (2, 3, 5, 7, 11, 13):
        while inside % prime**2 == 0:
            inside, outside = inside // prime**2, outside * prime
    return scale(Fraction(outside, value.denominator), power(num(inside), HALF))


@memo
def real_roots(coefficients: tuple[Fraction, ...]) -> list[tuple[Node, int]]:
    """In increasing order, with multiplicities. The coefficients start from the constant term."""
    return list(ascending_roots(fmpq_poly([rational(c) for c in coefficients])))


def ascending_roots(polynomial: Any) -> Iterator[tuple[Node, int]]:
    each = [[(root, multiplicity) for root in _roots(part)] for part, multiplicity in polynomial.numer().factor()[1]]
    return heapq.merge(*each, key=cmp_to_key(_order))


def _order(left: tuple[Node, int], right: tuple[Node, int]) -> int:
    """Roots of different irreducible factors are never equal."""
    return -1 if truth(make("lt", left[0], right[0])) else 1


def _roots(irreducible: Any) -> list[Node]:
    own = [int(c) for c in irreducible.coeffs()]
    if len(own) == 2:
        return [num(Fraction(-own[0], own[1]))]
    if len(own) == 3:
        middle = Fraction(-own[1], 2 * own[2])
        if (square := middle**2 - Fraction(own[0], own[2])) < 0:
            return []
        return [add(num(middle), scale(Fraction(side), _square_root(square))) for side in (-1, 1)]
    if not any(own[1:-1]):
        value, degree = Fraction(-own[0], own[-1]), len(own) - 1
        root = power(num(abs(value)), num(Fraction(1, degree)))
        if degree % 2:
            return [root if value > 0 else negate(root)]
        return [negate(root), root] if value > 0 else []
    brackets = sorted(ends(root.real) for root, _ in irreducible.complex_roots() if root.imag.is_zero())
    body = polynomial_in(_X, map(num, own))
    roots = [make("zero", body, _X, low, high) for low, high in _widened(brackets)]
    if not any(own[1::2]):
        # Mirror images are written as such, so that ties between them are exact.
        half = roots[len(roots) // 2 :]
        return [*map(negate, reversed(half)), *half]
    return roots


def _widened(brackets: Sequence[tuple[Fraction, Fraction]]) -> Sequence[tuple[Fraction, Fraction]]:
    """Short decimals that still keep the roots apart."""
    for unit in (10**2, 10**6, 10**12):
        wide = [(Fraction(math.floor(a * unit), unit), Fraction(math.ceil(b * unit), unit)) for a, b in brackets]
        if all(left[1] < right[0] for left, right in pairwise(wide)):
            return wide
    return brackets
