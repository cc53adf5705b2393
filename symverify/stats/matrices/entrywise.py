"""Typed formulas whose sizes are all numbers, as formulas in the entries."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations, product
from typing import TypeAlias

from symverify.core.algebra import add, apply, canonical, divide, is_whole, mul, power
from symverify.core.domain import own_condition
from symverify.core.no_method import Uncovered
from symverify.core.polynomials import cofactor, determinant
from symverify.elaboration.array_terms import DEFINITE, DIAGONAL, SEMIDEFINITE, name_of, shape, written
from symverify.stats.matrices.differential import at_point, directional_derivative
from symverify.syntax.tree import (
    COMPARISONS,
    CONNECTIVES,
    FUNCTIONS,
    HALF,
    ONE,
    ZERO,
    Node,
    all_of,
    any_of,
    make,
    num,
    substitute,
)

Matrix: TypeAlias = tuple[tuple[Node, ...], ...]

MAX_SIZE = 6


def matrix(rows: Iterable[Iterable[Node | int]]) -> Matrix:
    return tuple(tuple(x if isinstance(x, Node) else num(x) for x in row) for row in rows)


def as_node(m: Matrix) -> Node:
    return m[0][0] if len(m) == len(m[0]) == 1 else make("matrix", *[make("tuple", *row) for row in m])


def flat(m: Matrix) -> list[Node]:
    return [x for row in m for x in row]


def transpose(m: Matrix) -> Matrix:
    return tuple(zip(*m, strict=True))


def scaled(factor: Node, m: Matrix) -> Matrix:
    return matrix((mul(factor, x) for x in row) for row in m)


def times(a: Matrix, b: Matrix) -> Matrix:
    for single, other in ((a, b), (b, a)):
        if len(single) == len(single[0]) == 1:
            return scaled(single[0][0], other)
    return matrix((_dot(row, column) for column in transpose(b)) for row in a)


def _dot(u: Sequence[Node], v: Sequence[Node]) -> Node:
    return add(*[mul(x, y) for x, y in zip(u, v, strict=True)])


def unit(rows: int, columns: int, row: int, column: int) -> Matrix:
    return matrix((int((i, j) == (row, column)) for j in range(columns)) for i in range(rows))


def _minor(m: Matrix, rows: Iterable[int], columns: Sequence[int]) -> Matrix:
    return matrix((m[i][j] for j in columns) for i in rows)


def inverse(m: Matrix) -> Matrix:
    indices = range(len(m))
    return scaled(divide(ONE, determinant(m)), matrix((cofactor(m, j, i) for j in indices) for i in indices))


def quality(m: Matrix, name: str) -> Node:
    """By Sylvester's criterion. The symmetry of a definite matrix is stated separately."""
    indices = range(len(m))
    if name == DEFINITE:
        return all_of(make("gt", determinant(_minor(m, range(k + 1), range(k + 1))), 0) for k in indices)
    if name == SEMIDEFINITE:
        subsets = (subset for k in indices for subset in combinations(indices, k + 1))
        return all_of(make("ge", determinant(_minor(m, subset, subset)), 0) for subset in subsets)
    if name == DIAGONAL:
        return all_of(make("eq", m[i][j], 0) for i in indices for j in indices if i != j)
    return make("ne", determinant(m if len(m) == len(m[0]) else times(transpose(m), m)), 0)


def count(size: Node) -> int:
    if not is_whole(value := canonical(size)) or not 0 < value.value <= MAX_SIZE:
        raise Uncovered(size)
    return int(value.value)


class Entries:
    """`needs` gathers the conditions for the terms to be defined."""

    def __init__(self) -> None:
        self._known: dict[Node, Matrix] = {}
        self.needs: list[Node] = []

    def formula(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op in CONNECTIVES or op == "const":
            return node.map(self.formula)
        if op in COMPARISONS:
            pairs = zip(*[flat(self.matrix(arg)) for arg in args], strict=True)
            return (any_of if op == "ne" else all_of)(make(op, a, b) for a, b in pairs)
        if op == "has":
            return quality(self.matrix(args[0]), node.name)
        if op == "in":
            return make(op, self.value(args[0]), args[1].map(self.value))
        raise Uncovered(written(node))

    def value(self, node: Node) -> Node:
        return node if node.op in ("const", "dots") else self.matrix(node)[0][0]

    def matrix(self, node: Node) -> Matrix:
        if node not in self._known:
            self._known[node] = self._matrix(node)
        return self._known[node]

    def _matrix(self, node: Node) -> Matrix:
        op, args = node.op, node.args
        if op in ("identity", "zeros", "ones"):
            rows, columns = map(count, shape(node))
            return matrix(
                (int(op == "ones" or (op == "identity" and i == j)) for j in range(columns)) for i in range(rows)
            )
        if op == "matrix":
            return matrix(map(self.value, row.args) for row in args)
        if op in ("add", "neg", "mul", "div", "transpose", "inverse", "diag"):
            return self._ring(op, [self.matrix(arg) for arg in args])
        if op == "block":
            return _unknown_entries(node)
        if op == "sum":
            steps = range(1, count(args[3]) + 1)
            return self.matrix(make("add", *[substitute(args[0], {args[1]: num(i)}) for i in steps]))
        if op == "grad":
            return self._gradient(node)
        if op == "provided":
            self.needs.append(self.formula(args[1]))
            return self.matrix(args[0])
        return ((self._scalar(node),),)

    def _ring(self, op: str, parts: list[Matrix]) -> Matrix:
        first = parts[0]
        if op == "add":
            return matrix((add(*xs) for xs in zip(*rows, strict=True)) for rows in zip(*parts, strict=True))
        if op == "mul":
            return reduce(times, parts)
        if op == "diag":
            return matrix((row[0] if i == j else ZERO for j in range(len(first))) for i, row in enumerate(first))
        if op in ("neg", "transpose"):
            return scaled(num(-1), first) if op == "neg" else transpose(first)
        count(num(len(parts[-1])))
        self.needs.append(make("ne", determinant(parts[-1]), 0))
        return inverse(first) if op == "inverse" else times(inverse(parts[1]), first)

    def _scalar(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op in ("num", "const", "sym", "index"):
            return canonical(node)
        if op in (*FUNCTIONS, "pow"):
            self.needs.append(own_condition(function := node.map(self.value)))
            return canonical(function)
        if op not in ("trace", "det", "inner", "norm", "entry"):
            raise Uncovered(written(node))
        m = self.matrix(args[0])
        if op == "entry":
            i, j = (*map(count, args[1:]), 1)[:2]
            if i > len(m) or j > len(m[0]):
                raise Uncovered(written(node))
            return m[i - 1][j - 1]
        if op == "det":
            count(num(len(m)))
            return determinant(m)
        if op == "trace":
            return add(*[row[i] for i, row in enumerate(m)])
        return _dot(flat(m), flat(self.matrix(args[1]))) if op == "inner" else _norm(m, node.name)

    def _gradient(self, node: Node) -> Matrix:
        body, x, point = node.args
        self.matrix(at_point(body, x, point))
        rows, columns = map(count, shape(x))
        steps = [as_node(unit(rows, columns, i, j)) for i, j in product(range(rows), range(columns))]
        derivs = [self.matrix(directional_derivative(node, step)) for step in steps]
        if len(steps) == 1:
            return derivs[0]
        if len(flat(derivs[0])) == 1:
            return matrix((derivs[i * columns + j][0][0] for j in range(columns)) for i in range(rows))
        jacobian = transpose(matrix(map(flat, derivs)))
        if body.op != "grad" and jacobian != transpose(jacobian):
            raise Uncovered(written(body))
        return jacobian


def _unknown_entries(x: Node) -> Matrix:
    rows, columns = map(count, shape(x))
    places = [[(i,) if columns == 1 else (i, j) for j in range(1, columns + 1)] for i in range(1, rows + 1)]
    return matrix((make("index", name_of(x), *place) for place in row) for row in places)


def _norm(m: Matrix, kind: str) -> Node:
    sizes = [apply("abs", x) for x in flat(m)]
    if kind in ("1", "oo"):
        return add(*sizes) if kind == "1" else apply("max", *sizes)
    square = _dot(flat(m), flat(m))
    if kind == "operator" and min(len(m), len(m[0])) > 1:
        gram = times(transpose(m), m) if len(m[0]) == 2 else times(m, transpose(m))
        if len(gram) != 2:
            raise Uncovered(as_node(m))
        square = canonical((square + make("sqrt", square**2 - 4 * determinant(gram))) / 2)
    return power(square, HALF)
