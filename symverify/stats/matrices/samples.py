"""Small rational matrices of the kinds that hypotheses ask for. They are only candidates: each is then checked."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from random import Random

from symverify.core.polynomials import determinant
from symverify.stats.matrices.entries import Matrix, flat, inverse, matrix, scaled, times, transpose
from symverify.syntax.tree import ZERO, num

_SCALARS = (1, 2, 3, -1, Fraction(1, 2), Fraction(1, 3), Fraction(3, 4), 5, -2, 0)


def candidates(rows: int, columns: int, random: Random, spread: int) -> Iterator[Matrix]:
    """Unstructured ones first. The entries are drawn from -spread + 1 to spread."""

    def drawn(height: int, width: int) -> Matrix:
        return matrix((random.randint(1 - spread, spread) for _ in range(width)) for _ in range(height))

    if rows == columns == 1:
        near = list(_SCALARS[: 2 * spread + 1])
        random.shuffle(near)
        yield from (matrix([[value]]) for value in (*near, *_SCALARS[len(near) :]))
        return
    for _ in range(3):
        yield scaled(num(Fraction(1, random.choice((1, 1, 10)) if spread > 2 else 1)), drawn(rows, columns))
        if rows == columns:
            yield from _square(rows, drawn, random)
        turn = _rotation(max(rows, columns), drawn)
        yield matrix(row[:columns] for row in turn[:rows])
        yield scaled(num(Fraction(1, 4)), drawn(rows, columns))
    yield matrix([Fraction(1, rows)] * columns for _ in range(rows))
    yield matrix([0] * columns for _ in range(rows))


def _square(n: int, drawn: Callable[[int, int], Matrix], random: Random) -> Iterator[Matrix]:
    root, tall, wide = drawn(n, n), drawn(n, rank := random.randint(1, n - 1)), drawn(rank, n)
    yield matrix((root[min(i, j)][max(i, j)] for j in range(n)) for i in range(n))
    yield matrix((x.value + (i == j) for j, x in enumerate(row)) for i, row in enumerate(times(root, transpose(root))))
    for across in (wide, transpose(tall)):
        if determinant(middle := times(across, tall)) != ZERO:
            yield times(tall, times(inverse(middle), across))
    yield matrix((random.randint(1, 3) * (i == j) for j in range(n)) for i in range(n))


def _rotation(n: int, drawn: Callable[[int, int], Matrix]) -> Matrix:
    """One or two reflections, which are rational."""
    result = matrix((int(i == j) for j in range(n)) for i in range(n))
    for _ in range(2):
        u = [x.value for x in flat(drawn(n, 1))]
        if length := sum(x * x for x in u):
            result = times(
                result, matrix(((i == j) - 2 * a * b / length for j, b in enumerate(u)) for i, a in enumerate(u))
            )
    return result
