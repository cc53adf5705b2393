"""Canonical terms as sums of products: what every expansion does, whatever its variables are."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

from symverify.core.algebra import add, factors, mul, negate, power
from symverify.syntax.tree import ONE, ZERO, Node, make, num

Key = TypeVar("Key")


def split_product(product: Node, moves: Callable[[Node], object]) -> tuple[Node, Node]:
    """The factors that do not move, and those that do."""
    fixed, moving = list[Node](), list[Node]()
    for part in factors(product):
        (moving if moves(part) else fixed).append(part)
    return mul(*fixed), mul(*moving)


def separate(product: Node, x: Node) -> tuple[Node, Node]:
    """The factors without x, and those with it."""
    return split_product(product, lambda part: x in part.free)


def collected(pairs: Iterable[tuple[Key, Node]]) -> dict[Key, Node]:
    """The total coefficient of each monomial, unless it is 0."""
    like: dict[Key, list[Node]] = {}
    for monomial, coefficient in pairs:
        like.setdefault(monomial, []).append(coefficient)
    return {monomial: total for monomial, parts in like.items() if (total := add(*parts)) != ZERO}


def assemble(combination: Mapping[Node, Node]) -> Node:
    """The sum of the monomials, each times its coefficient."""
    return add(*[mul(coefficient, monomial) for monomial, coefficient in combination.items()])


def polynomial_in(x: Node, coefficients: Iterable[Node]) -> Node:
    """The coefficients start from the constant term."""
    return add(*[mul(coefficient, power(x, num(k))) for k, coefficient in enumerate(coefficients)])


def content(numbers: Collection[Fraction]) -> Fraction:
    """The greatest rational of which each is a whole multiple."""
    return Fraction(math.gcd(*[r.numerator for r in numbers]), math.lcm(*[r.denominator for r in numbers]))


def quadratic_root(a: Node, b: Node, discriminant: Node, sign: int) -> Node:
    """Of a x^2 + b x + c, as the formula writes it."""
    return (sign * make("sqrt", discriminant) - b) / (2 * a)


def determinant(rows: Sequence[Sequence[Node]]) -> Node:
    if not rows:
        return ONE
    return add(*[mul(entry, cofactor(rows, 0, j)) for j, entry in enumerate(rows[0]) if entry != ZERO])


def cofactor(rows: Sequence[Sequence[Node]], i: int, j: int) -> Node:
    minor = determinant([[*row[:j], *row[j + 1 :]] for k, row in enumerate(rows) if k != i])
    return negate(minor) if (i + j) % 2 else minor
