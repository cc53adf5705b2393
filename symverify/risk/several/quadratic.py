"""Quadratic functions of many variables, by exact linear algebra."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NamedTuple

from symverify.core.algebra import add, canonical, factors, is_whole, mul, power, split_power, subtract, terms
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import determinant
from symverify.numeric.rationals import exact
from symverify.prover.normal_forms import expand
from symverify.risk.line.charts import LINE
from symverify.risk.line.sign_charts import Axis
from symverify.risk.numbers.polynomial_roots import ascending_roots
from symverify.risk.parameter_cases import Case
from symverify.risk.survey import Point
from symverify.syntax.tree import HALF, ONE, ZERO, Node, make, sym

_MAX_SYMBOLIC = 4
_EIGENVALUE = sym("#lambda")


class Quadratic(NamedTuple):
    """x' matrix x + linear' x + constant, with a symmetric matrix."""

    matrix: list[list[Node]]
    linear: list[Node]
    constant: Node

    @property
    def is_affine(self) -> bool:
        return all(entry == ZERO for row in self.matrix for entry in row)

    @property
    def is_rational(self) -> bool:
        return all(entry.op == "num" for row in (*self.matrix, self.linear) for entry in row)


def quadratic(f: Node, variables: Point) -> Quadratic | None:
    place = {x: i for i, x in enumerate(variables)}
    if not _is_polynomial(f := canonical(f), frozenset(variables)):
        return None
    found: dict[tuple[int, ...], list[Node]] = {}
    for term in terms(f if all(map(_is_monomial, terms(f))) else canonical(expand(f))):
        powers = [split_power(part) for part in factors(term) if not part.free.isdisjoint(place)]
        if any(base not in place or exponent.value > 2 for base, exponent in powers):
            return None
        key = tuple(sorted(place[base] for base, exponent in powers for _ in range(int(exponent.value))))
        found.setdefault(key, []).append(mul(*[part for part in factors(term) if part.free.isdisjoint(place)]))
    if max(map(len, found)) > 2:
        return None
    matrix = [[ZERO] * len(place) for _ in place]
    for i, j in (key for key in found if len(key) == 2):
        matrix[i][j] = matrix[j][i] = mul(ONE if i == j else HALF, add(*found[i, j]))
    return Quadratic(matrix, [add(*found.get((i,), ())) for i in place.values()], add(*found.get((), ())))


def _is_monomial(term: Node) -> bool:
    return "add" not in term.ops


def _is_polynomial(node: Node, variables: frozenset[Node]) -> bool:
    if node.op == "sym" or node.free.isdisjoint(variables):
        return True
    if node.op == "pow":
        return is_whole(node.args[1]) and 0 < node.args[1].value <= 2 and _is_polynomial(node.args[0], variables)
    return node.op in ("add", "mul") and all(_is_polynomial(arg, variables) for arg in node.args)


def nullity(matrix: Any) -> int | None:
    """How many eigenvalues of a symmetric matrix are 0, or None if one is negative. By Descartes' rule."""
    coefficients = (-matrix).charpoly().coeffs()
    return None if any(c < 0 for c in coefficients) else next(i for i, c in enumerate(coefficients) if c)


def least_ratio(top: list[list[Node]], bottom: list[list[Node]], case: Case) -> Node:
    """The minimum of x' top x / x' bottom x, where `bottom` is positive definite: the least root of a determinant."""
    if all(entry.op == "num" for row in top + bottom for entry in row):
        return next(ascending_roots(exact(bottom).solve(exact(top)).charpoly()))[0]
    if len(top) > _MAX_SYMBOLIC:
        raise NoMethod("the eigenvalues of so large a symbolic matrix were not found")
    rows = zip(top, bottom, strict=True)
    pencil = [[subtract(a, mul(_EIGENVALUE, b)) for a, b in zip(*pair, strict=True)] for pair in rows]
    polynomial = canonical(expand(determinant(pencil), case.facts))
    return Axis(_EIGENVALUE, LINE, case).chart(polynomial).points[0]


def ellipse(f: Node, variables: Point, cosine: Node, sine: Node, case: Case) -> list[Point] | None:
    """The two halves of the ellipse f = 0 in the plane, from the right half of the unit circle."""
    if (form := quadratic(f, variables)) is None:
        return None
    ((a, b), (_, c)), (d, e) = form.matrix, form.linear
    if not case.knows(make("gt", area := canonical(a * c - b * b), 0)):
        return None
    centre = [case.simplify(top / (2 * area)) for top in (b * e - c * d, b * d - a * e)]
    square = case.simplify(-(form.constant + (d * centre[0] + e * centre[1]) / 2) / a)
    if case.sign(square) <= 0:
        return None
    radius, stretch = case.simplify(power(square, HALF)), case.simplify(power(canonical(a * a / area), HALF))
    steps = (radius * (cosine - b / a * stretch * sine), radius * stretch * sine)
    return [tuple(canonical(p + side * step) for p, step in zip(centre, steps, strict=True)) for side in (1, -1)]


def negative_direction(matrix: list[list[Fraction]]) -> list[Fraction] | None:
    """A vector x with x' matrix x < 0, by completing squares."""
    if not matrix:
        return None
    (pivot, *edge), size = matrix[0], len(matrix) - 1
    if pivot < 0:
        return [Fraction(1)] + [Fraction(0)] * size
    if pivot == 0 and any(edge):
        j = next(j for j, entry in enumerate(edge) if entry)
        return [-(abs(matrix[j + 1][j + 1]) + 1) / edge[j], *[Fraction(i == j) for i in range(size)]]
    shares = [entry / (pivot or 1) for entry in edge]
    rest = [
        [a - share * b for a, b in zip(row[1:], edge, strict=True)]
        for row, share in zip(matrix[1:], shares, strict=True)
    ]
    tail = negative_direction(rest)
    return tail and [-sum(map(Fraction.__mul__, shares, tail), Fraction(0)), *tail]
