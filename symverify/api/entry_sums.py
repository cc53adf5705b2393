"""Sums over the entries of SymPy's matrices as matrix products. SymPy writes `(w.T * A * w)[0, 0]` as such a sum."""

from itertools import product
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

# Factors, and for each index that they are summed over, how many values it takes from 0 on.
Term = tuple[list[Any], dict[Any, Any]]


def as_products(expr: Any) -> Any:
    """The same number, with 1 by 1 products for its sums. It is left as it is unless every sum is one."""
    found = [_contracted(*term) for term in _terms(expr)]
    return expr if any(term is None for term in found) else sp.Add(*found)


def _terms(expr: Any) -> list[Term]:
    if not expr.has(MatrixElement):
        return [([expr], {})]
    if expr.is_Add:
        return [term for part in expr.args for term in _terms(part)]
    if expr.is_Mul or (expr.is_Pow and expr.exp == 2):
        choices = product(*map(_terms, expr.args if expr.is_Mul else [expr.base] * 2))
        return [
            ([factor for own, _ in choice for factor in own], {i: n for _, own in choice for i, n in own.items()})
            for choice in choices
        ]
    if isinstance(expr, sp.Sum) and len(expr.limits[-1]) == 3:
        (*inner, (old, low, high)), new = expr.limits, sp.Dummy(integer=True)
        body = (sp.Sum(expr.function, *inner) if inner else expr.function).subs(old, new + low)
        return [(factors, sizes | {new: high - low + 1}) for factors, sizes in _terms(body)]
    return [([expr], {})]


def _contracted(factors: list[Any], sizes: dict[Any, Any]) -> Any:
    """Each chain of entries runs from a row vector to a column vector, and each link is a whole range."""
    entries = [factor for factor in factors if isinstance(factor, MatrixElement)]
    found, unused = [factor for factor in factors if not isinstance(factor, MatrixElement)], dict(sizes)
    chain, index, size = list[Any](), 0, 1
    while entries:
        ways = [(own, *way) for own in entries for way in ((own.parent, own.i, own.j), (own.parent.T, own.j, own.i))]
        if (way := next((way for way in ways if way[2] == index and way[1].rows == size), None)) is None:
            return None
        entry, matrix, _, index = way
        entries.remove(entry)
        chain, size = [*chain, matrix], matrix.cols
        if (index, size) == (0, 1):
            found, chain = [*found, MatrixElement(sp.MatMul(*chain), 0, 0)], []
        elif unused.pop(index, None) != size:
            return None
    return None if chain or unused or any(factor.has(*sizes) for factor in found) else sp.Mul(*found)
