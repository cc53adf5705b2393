"""Matrices in either kind of number. All that needs a determinant comes from the characteristic polynomial."""

from fractions import Fraction
from functools import partial, reduce

import numpy as np

from symverify.elaboration.array_terms import DEFINITE, DIAGONAL, SEMIDEFINITE
from symverify.models.number_systems import Array, Numbers, constant
from symverify.numeric.balls import Unknown


def is_scalar(a: Array) -> bool:
    return a.shape[-2:] == (1, 1)


def transposed(a: Array) -> Array:
    return a.swapaxes(-1, -2)


def identity(numbers: Numbers, size: int) -> Array:
    return numbers.array(np.eye(size, dtype=int).ravel().tolist()).reshape(1, 1, size, size)


def assembled(rows: list[list[Array]]) -> Array:
    """A matrix from its entries."""
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    entries = np.broadcast_arrays(*[entry for row in rows for entry in row])
    if len(set(map(len, rows))) > 1 or entries[0].shape[-2:] != (1, 1):
        raise Unknown
    return np.stack(entries, -1).reshape(*entries[0].shape[:-2], len(rows), len(rows[0]))


def entries(a: Array) -> list[Array]:
    return [a[..., i : i + 1, j : j + 1] for i, j in np.ndindex(a.shape[-2:])]


def total(numbers: Numbers, a: Array, op: str = "add") -> Array:
    """Of all the entries."""
    return a if is_scalar(a) else numbers.fold(op, a.reshape(*a.shape[:-2], 1, -1), -1)


def product(numbers: Numbers, a: Array, b: Array) -> Array:
    if is_scalar(a) or is_scalar(b):
        return numbers.apply("mul", a, b)
    if a.shape[-1] != b.shape[-2]:
        raise Unknown
    return numbers.fold("add", numbers.apply("mul", a[..., None], b[..., None, :, :]), -2)[..., 0, :]


def trace(numbers: Numbers, a: Array) -> Array:
    return total(numbers, np.diagonal(a, axis1=-2, axis2=-1)[..., None])


def invariants(numbers: Numbers, a: Array) -> tuple[list[Array], Array]:
    """The sums of the principal minors of each order, and the adjugate, by Faddeev and LeVerrier."""
    size, apply = a.shape[-1], numbers.apply
    if a.shape[-2] != size:
        raise Unknown
    unit = adjugate = identity(numbers, size)
    sums = []
    for order in range(1, size + 1):
        step = product(numbers, a, adjugate)
        sums.append(apply("mul", trace(numbers, step), constant(numbers, Fraction(1, order))))
        if order < size:
            adjugate = apply("add", apply("mul", sums[-1], unit), apply("neg", step))
    return sums, adjugate


def determinant(numbers: Numbers, a: Array) -> Array:
    return invariants(numbers, a)[0][-1]


def inverse(numbers: Numbers, a: Array) -> Array:
    sums, adjugate = invariants(numbers, a)
    is_regular = numbers.apply("ne", sums[-1], constant(numbers, 0))
    return numbers.apply("div", adjugate, numbers.apply("mul", sums[-1], is_regular))


def gram(numbers: Numbers, a: Array) -> Array:
    return product(numbers, transposed(a), a)


def rank(numbers: Numbers, a: Array) -> Array:
    signs = [numbers.apply("gt", s, constant(numbers, 0)) for s in invariants(numbers, gram(numbers, a))[0]]
    return reduce(partial(numbers.apply, "add"), signs)


def conditions(numbers: Numbers, a: Array, quality: str) -> list[tuple[str, Array]]:
    """How some arrays must compare with 0 for the matrix to have the quality. Symmetry is stated apart."""
    if quality in (DEFINITE, SEMIDEFINITE):
        return [("gt" if quality == DEFINITE else "ge", value) for value in invariants(numbers, a)[0]]
    if quality == DIAGONAL:
        return [("eq", np.where(np.eye(a.shape[-1], dtype=bool), constant(numbers, 0), a))]
    if a.shape[-1] == a.shape[-2]:
        return [("ne", determinant(numbers, a))]
    return [("gt", determinant(numbers, gram(numbers, a)))]


def square_root(numbers: Numbers, a: Array) -> Array:
    """Of a definite matrix of up to two rows, by Cayley and Hamilton."""
    apply = numbers.apply
    if a.shape[-1] != 2:
        return apply("sqrt", _scalar(a))
    is_symmetric = total(numbers, apply("eq", a, transposed(a)), "min")
    root = apply("sqrt", apply("div", determinant(numbers, a), is_symmetric))
    scale = apply("sqrt", apply("add", trace(numbers, a), apply("add", root, root)))
    return apply("div", apply("add", a, apply("mul", root, identity(numbers, 2))), scale)


def _scalar(a: Array) -> Array:
    if not is_scalar(a):
        raise Unknown
    return a


def norm(numbers: Numbers, a: Array, kind: str) -> Array:
    apply = numbers.apply
    if kind in ("1", "oo") or is_scalar(a):
        return total(numbers, apply("abs", a), "add" if kind == "1" else "max")
    square = total(numbers, apply("mul", a, a))
    if kind == "operator" and min(a.shape[-2:]) == 2:
        small = determinant(numbers, gram(numbers, a if a.shape[-1] == 2 else transposed(a)))
        gap = apply("add", apply("mul", square, square), apply("mul", constant(numbers, -4), small))
        square = apply("div", apply("add", square, apply("sqrt", apply("abs", gap))), constant(numbers, 2))
    elif kind not in ("", "2") and not (kind == "operator" and 1 in a.shape[-2:]):
        raise Unknown
    return apply("sqrt", square)
