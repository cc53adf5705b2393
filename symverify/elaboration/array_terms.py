"""The tree once every shape is known. It is never given to `core.algebra`, which would reorder its products.

Scalars keep their operators. The others are
    block(name, rows, columns), identity(n), zeros(rows, columns), ones(n), basis(i, n), matrix(tuple, ...);
    add, neg, div, transpose, inverse, half (the definite square root), diag(vector), sum, E, Cov(a, b);
    mul(a, b, ...), from left to right, where a factor or a partial product that is 1 x 1 is a scalar;
    trace, det, rank, inner(a, b), entry(a, i, j);
    norm(a) named 2 (Euclidean or Frobenius), 1, oo, "operator", or otherwise if it is not said which is meant;
    grad(body, x, point), the derivative in x at the point; provided(value, condition).
A property is has(a), named as in PRIMITIVE, and `entries in`(a, set) confines each entry.
Any other operator stays, with typed arguments; if its value is an array, it is the name of a block.
"""

from typing import NamedTuple

from symverify.syntax.tree import INFINITY, ONE, ZERO, Node, make, num, sym

DEFINITE, SEMIDEFINITE, INVERTIBLE, INJECTIVE, DIAGONAL = PRIMITIVE = (
    "positive definite",
    "positive semidefinite",
    "invertible",
    "full column rank",
    "diagonal",
)
# What a capital is when only the text around it suggests a matrix.
EITHER = "matrix or number"


class Shape(NamedTuple):
    rows: Node
    columns: Node

    @property
    def transposed(self) -> "Shape":
        return Shape(self.columns, self.rows)

    def times(self, other: "Shape") -> "Shape":
        return other if self == SCALAR else self if other == SCALAR else Shape(self.rows, other.columns)


SCALAR = Shape(ONE, ONE)
_LIKE_FIRST = frozenset({"add", "neg", "div", "inverse", "half", "E", "provided", "given", "piecewise", "at", "limit"})
_LIKE_FIRST |= {"sum", "sum_over", "integral", "integral_over"}
_SHAPED = frozenset({"block", "zeros", "identity", "ones", "basis", "matrix", "transpose", "diag", "mul", "grad"})
_SHAPED |= {"Cov", "Corr"}


def shape(node: Node) -> Shape:
    while node.op in _LIKE_FIRST:
        node = node.args[0]
    op, args = node.op, node.args
    if op not in _SHAPED:
        return SCALAR
    if op in ("block", "zeros"):
        return Shape(args[-2], args[-1])
    if op in ("identity", "ones", "basis"):
        return Shape(args[-1], args[0] if op == "identity" else ONE)
    if op == "transpose":
        return shape(args[0]).transposed
    if op in ("diag", "Cov", "Corr") or (op == "grad" and shape(args[0]) != SCALAR and shape(args[1]) != SCALAR):
        return Shape(shape(args[0]).rows, shape(args[1] if op != "diag" and args[1:] else args[0]).rows)
    if op == "matrix":
        return Shape(num(len(args)), num(len(args[0].args)))
    result = SCALAR
    for factor in args if op == "mul" else args[:2]:
        result = result.times(shape(factor))
    return result


def block(name: Node, size: Shape) -> Node:
    return name if size == SCALAR else make("block", name, *size)


def name_of(symbol: Node) -> Node:
    return symbol.args[0] if symbol.op == "block" else symbol


def transposed(node: Node) -> Node:
    return node if shape(node) == SCALAR else node.args[0] if node.op == "transpose" else make("transpose", node)


def zeros(size: Shape) -> Node:
    return ZERO if size == SCALAR else make("zeros", *size)


def has(node: Node, quality: str) -> Node:
    return make("has", node, name=quality)


def as_mean(covariance: Node) -> Node:
    left, right = (side - make("E", side) for side in covariance.args)
    return make("E", left * transposed(right))


def gradient(body: Node, x: Node, spelling: str = "gradient") -> Node:
    return make("grad", body, x, x, name=spelling)


def first_moments(normal: Node) -> tuple[Node, Node]:
    x, mean, spread = normal.args
    return make("eq", make("E", x), mean), make("eq", make("Cov", x, x), spread)


def symbols(node: Node) -> list[Node]:
    """The unknown scalars, vectors and matrices, in order of appearance. Sizes and subscripts are not among them."""
    if node.op in ("block", "sym", "index", "call"):
        return [node]
    parts = node.args[: {"identity": 0, "zeros": 0, "ones": 0, "basis": 0, "entry": 1, "sum": 1}.get(node.op)]
    return list(dict.fromkeys(x for part in parts for x in symbols(part) if x not in node.bound))


def is_internal(node: Node) -> bool:
    """Whether it holds a symbol that was made up along the way, and means nothing to a reader."""
    return not node.ops.isdisjoint(("stack", "centred")) or any(x.name.startswith("#") for x in node.free)


def written(node: Node) -> Node:
    """As a person would write it."""
    op, args = node.op, tuple(map(written, node.args))
    if op in ("block", "provided"):
        return args[0]
    if op == "identity":
        return sym("I") if any(x.name.startswith("#") for x in args[0].free) else make("index", sym("I"), args[0])
    if op in ("zeros", "ones"):
        return ZERO if op == "zeros" else sym("\\mathbf{1}")
    if op in ("basis", "entry"):
        return make("index", sym("e"), args[0]) if op == "basis" else make("index", *args)
    if op in ("inverse", "half"):
        return args[0] ** (-ONE if op == "inverse" else ONE / 2)
    if op == "norm":
        frobenius = [sym("F")] if ONE not in shape(node.args[0]) else []
        return make(
            "norm", *args, *{"2": frobenius, "1": [ONE], "oo": [INFINITY], "operator": [num(2)]}.get(node.name, [])
        )
    if op == "has":
        return make("in", args[0], Node("text", name=node.name))
    if op == "opaque" and node.name.endswith(" of arrays"):
        return make("call", sym(node.name.split()[0]), *args)
    if op == "mul":
        return make("mul", *[factor for arg in args for factor in (arg.args if arg.op == "mul" else (arg,))])
    if op == "grad":
        general = make(node.name, *args[:2])
        return general if args[1] == args[2] else make("at", general, *args[1:])
    return node.with_args(args)
