"""Exact linear algebra over the rationals, by FLINT."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat

from symverify.syntax.tree import Node


def rational(value: Fraction) -> Any:
    return fmpq(value.numerator, value.denominator)


def fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def exact(rows: Iterable[Iterable[Node]]) -> Any:
    """The matrix of these numbers."""
    return fmpq_mat([[rational(entry.value) for entry in row] for row in rows])


def echelon(matrix: Any) -> dict[int, list[Fraction]]:
    """The rows of the reduced echelon form that are not 0, each by the column of its pivot."""
    reduced, rank = matrix.rref()
    rows = [list(map(fraction, row)) for row in reduced.tolist()[:rank]]
    return {row.index(Fraction(1)): row for row in rows}
