"""Shapes by unification, once it is settled which symbols are scalars."""

import re
from collections.abc import Callable
from itertools import pairwise

from symverify.core.algebra import canonical, is_whole
from symverify.stats.errors import Uncovered
from symverify.stats.matrices.optimum import optimum, stationary
from symverify.stats.matrices.typed import (
    DEFINITE,
    EITHER,
    INJECTIVE,
    PRIMITIVE,
    SCALAR,
    SEMIDEFINITE,
    Shape,
    at_point,
    block,
    gradient,
    has,
    letter,
    shape,
    transposed,
    written,
)
from symverify.syntax.tree import (
    COMPARISONS,
    CONNECTIVES,
    EXTREMA,
    FUNCTIONS,
    HALF,
    INFINITY,
    INTEGERS,
    ONE,
    REALS,
    TRUE,
    ZERO,
    Node,
    all_of,
    make,
    substitute,
    sym,
)

SQUARE = ("square", "symmetric", "idempotent", "projection", "orthogonal", *(p for p in PRIMITIVE if p != INJECTIVE))
PROPERTIES = (*SQUARE, "scalar", "vector", "matrix", EITHER, INJECTIVE, "full row rank")
_MAX_POWER = 12


class Mismatch(Exception):
    """The shapes do not fit."""


def special(node: Node) -> str:
    """The operator that I, I_n, a bold 1, 1_n or a bold 0 stands for, or "" for any other symbol."""
    base = node.args[0] if node.op == "index" and len(node.args) == 2 else node
    if base.op == "num":
        return {0: "zeros", 1: "ones"}.get(int(base.value), "") if base is not node or base == ZERO else ""
    found = re.fullmatch(r"(?:\\math[a-z]+\{)?([I01])\}?", base.name) if base.op == "sym" else None
    return {"I": "identity", "0": "zeros", "1": "ones"}[found[1]] if found else ""


def sizes(space: Node) -> tuple[Node, ...]:
    """(n,) for R^n and (n, d) for R^(n x d); nothing for any other set."""
    if space.op != "pow" or space.args[0] != REALS:
        return ()
    size = space.args[1]
    return tuple(map(canonical, size.args if size.op == "cartesian" else (size,)))


def is_anonymous(size: Node) -> bool:
    return size.name.startswith("#")


class Typing:
    """`kind` says whether a symbol is a scalar, a vector or a matrix, and `family` which symbols share one shape.

    If `merged` is a list, two named sizes that differ are taken to be equal, and the equation is put into it.
    """

    def __init__(self, kind: Callable[[Node], str], family: Callable[[Node], Node], merged: list[Node] | None) -> None:
        self._kind, self._family, self.merged = kind, family, merged
        self.shapes: dict[Node, Shape] = {}
        self._same: dict[Node, Node] = {}
        self._count = 0

    def fresh(self) -> Node:
        self._count += 1
        return sym(f"#n{self._count}")

    def size(self, size: Node) -> Node:
        while size in self._same:
            size = self._same[size]
        return size

    def of(self, node: Node) -> Shape:
        return Shape(*map(self.size, shape(node)))

    def unify(self, a: Node, b: Node) -> None:
        a, b = sorted((self.size(a), self.size(b)), key=lambda size: (not is_anonymous(size), size.op != "sym"))
        if a != b and not is_anonymous(a):
            if self.merged is None or a.op != "sym" or b == ONE or a in b.free:
                raise Mismatch
            self.merged.append(make("eq", a, b))
        if a != b:
            self._same[a] = b

    def fit(self, node: Node, size: Shape) -> Node:
        for own, wanted in zip(shape(node), size, strict=True):
            self.unify(own, wanted)
        return node

    def resolved(self, node: Node) -> Node:
        """With every size in its final form. What turned out to be 1 x 1 is a scalar."""
        if node.op == "block":
            return block(node.args[0], self.of(node))
        if node.op in ("identity", "zeros", "ones"):
            final = node.map(self.size)
            return final if shape(final) != SCALAR else ZERO if node.op == "zeros" else ONE
        node = node.map(self.resolved)
        if node.op in ("transpose", "inverse", "half", "trace", "det") and shape(x := node.args[0]) == SCALAR:
            return {"inverse": 1 / x, "half": make("sqrt", x)}.get(node.op, x)
        if node.op == "vector norm":
            # Of a matrix, only the norm with the subscript 2 has a meaning that everyone agrees on.
            if ONE not in shape(node.args[0]) and node.name != "2":
                raise Uncovered(make("norm", written(node.args[0])))
            return make("norm", *node.args, name=node.name or "2" if ONE in shape(node.args[0]) else "operator")
        return node

    def formula(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op in CONNECTIVES or op == "const":
            return node.map(self.formula)
        if op in ("eq", "ne"):
            return node.with_args(self._alike(args))
        if op in COMPARISONS:
            return node.map(self.scalar)
        if op == "notin" and args[1] == INTEGERS:
            return make("not", self._membership(*args))
        if op == "in":
            return self._membership(*args)
        if op == "forall" and len(node.bound) == 1:
            return make(op, self.formula(args[0]), self.term(args[1]), self.formula(args[2]))
        if op == "sim" and args[1].op == "law" and args[1].name == "Normal" and len(args[1].args) == 2:
            x, mean = self._alike((args[0], args[1].args[0]))
            square = Shape(shape(x).rows, shape(x).rows)
            return make("normal", self.column(x), mean, self.fit(self.term(args[1].args[1]), square), name=node.name)
        if op == "indep":
            return node.map(self.term)
        raise Uncovered(node)

    def _membership(self, member: Node, space: Node) -> Node:
        if space.op in ("argmin", "argmax"):
            body, x = self._objective(space)
            return stationary(space.op, body, x, self.fit(self.term(member), shape(x)))
        x = self.term(member)
        if declared := sizes(space):
            if len(declared) > 2:
                raise Uncovered(space)
            self.fit(x, Shape(*(*declared, ONE)[:2]))
            return TRUE
        if space.op != "text":
            return make("in", self.fit(x, SCALAR), space)
        if space.name not in PROPERTIES:
            raise Uncovered(space)
        if space.name in SQUARE:
            self.unify(*shape(x))
        elif space.name in ("scalar", "vector"):
            self.fit(x, SCALAR if space.name == "scalar" else Shape(shape(x).rows, ONE))
        return _property(x, space.name)

    def scalar(self, node: Node) -> Node:
        return self.fit(self.term(node), SCALAR)

    def column(self, x: Node) -> Node:
        self.unify(shape(x).columns, ONE)
        return x

    def _square(self, node: Node) -> Node:
        self.unify(*shape(x := self.term(node)))
        return x

    def _alike(self, nodes: tuple[Node, ...]) -> list[Node]:
        first, *others = map(self.term, nodes)
        return [first, *[self.fit(other, shape(first)) for other in others]]

    def term(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op in ("num", "const", "sym", "index", "call"):
            return self._leaf(node)
        if op in ("add", "neg", "E"):
            return node.with_args(self._alike(args))
        if op == "mul":
            return self._written_product(node)
        if op == "div":
            return make(op, self.term(args[0]), self.scalar(args[1]))
        if op == "pow":
            return self._power(*args)
        if op == "transpose" and args[0].op == "tuple":
            return self.term(args[0])
        if op in ("transpose", "rank"):
            return node.map(self.term)
        if op in ("trace", "det") or (op == "abs" and self.of(self.term(args[0])).columns != ONE):
            return make("trace" if op == "trace" else "det", self._square(args[0]))
        if op in FUNCTIONS:
            return node.map(self.scalar)
        if op in ("Var", "Cov"):
            return make("Cov", *[self.column(self.term(arg)) for arg in (args[0], args[-1])])
        if op == "inner":
            return node.with_args(self._alike(args))
        if op == "sum" and canonical(args[2]) == ONE and args[3] != INFINITY:
            return make(op, self.term(args[0]), args[1], ONE, canonical(args[3]))
        return self._construction(node)

    def _construction(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op == "norm":
            return self._norm(node)
        if op == "diag" and len(args) == 1:
            return make(op, self.column(self.term(args[0])))
        if op in ("matrix", "tuple", "diag") and "dots" not in node.ops:
            diagonal = [[arg if i == j else ZERO for j in range(len(args))] for i, arg in enumerate(args)]
            rows = {"matrix": [list(row.args) for row in args], "tuple": [[x] for x in args], "diag": diagonal}[op]
            if len(set(map(len, rows))) == 1:
                return make("matrix", *[make("tuple", *map(self.scalar, row)) for row in rows])
        if op in ("gradient", "derivative") and len(args) == 2 and args[1].op in ("sym", "index"):
            body, x = self.term(args[0]), self.term(args[1])
            if SCALAR not in (self.of(body), self.of(x)):
                body, x = self.column(body), self.column(x)
            return gradient(body, x, op)
        if op == "at":
            return at_point(self.term(args[0]), *self._alike(args[1:]))
        if op in EXTREMA:
            return optimum(op, *self._objective(node))
        raise Uncovered(node)

    def _objective(self, node: Node) -> tuple[Node, Node]:
        """The body of an extremum over all vectors of some size, and its variable under a name of its own."""
        body, x, region = node.args
        space = region.args[1] if region.op == "in" and region.args[0] == x else REALS if region == TRUE else region
        if x.op == "tuple" or not (space == REALS or sizes(space)):
            raise Uncovered(node)
        self.formula(region)
        typed = self.column(self.term(x))
        own = block(sym(f"#{x.name}"), shape(typed))
        return substitute(self.scalar(body), {typed: own}), own

    def _leaf(self, node: Node) -> Node:
        if (op := special(node)) and self._kind(node) == "special":
            size = canonical(node.args[1]) if node.args else self.fresh()
            return make(op, size, self.fresh()) if op == "zeros" else make(op, size)
        if node.op in ("num", "const"):
            return node
        if node.op == "index" and node.args[0].op not in ("sym", "index"):
            whole = self.term(node.args[0])
            return make("entry", self.column(whole) if len(node.args) == 2 else whole, *node.args[1:])
        key, kind = self._family(node), self._kind(node)
        if key not in self.shapes:
            rows = ONE if kind == "scalar" else self.fresh()
            self.shapes[key] = Shape(rows, self.fresh() if kind == "matrix" else ONE)
        return block(node, self.shapes[key])

    def _written_product(self, node: Node) -> Node:
        """A dot between two columns is their inner product. f(A) beside a matrix may be a number or a matrix."""
        factors = [self.term(arg) for arg in node.args]
        arrays = [size for size in map(self.of, factors) if size != SCALAR]
        if node.style == "cdot" and len(arrays) == 2 and all(size.columns == ONE for size in arrays):
            left, right = (x for x in factors if self.of(x) != SCALAR)
            scalars = [x for x in factors if self.of(x) == SCALAR]
            return self._product([*scalars, make("inner", left, self.fit(right, arrays[0]))])
        for arg, factor in zip(node.args, factors, strict=True):
            of_matrix = arg.op == "call" and len(arg.args) == 2 and self._kind(arg.args[1]) == "matrix"
            if of_matrix and self.of(factor) == SCALAR and arrays:
                raise Uncovered(arg)
        return self._product(factors)

    def _product(self, factors: list[Node]) -> Node:
        """A run from a row vector to the next column vector is a scalar, and may stand anywhere."""
        scalars, runs = [], list[list[Node]]([[]])
        for factor in factors:
            if factor.op == "zeros" or self.of(factor) == SCALAR:
                scalars.append(self.fit(factor, SCALAR))
                continue
            if self.of(factor).rows == ONE:
                runs.append([])
            runs[-1].append(factor)
            if len(runs) > 1 and self.of(factor).columns == ONE:
                scalars.append(self._chain(runs.pop()))
        rest = [factor for run in runs for factor in run]
        parts = [*scalars, self._chain(rest)] if rest else scalars
        return parts[0] if len(parts) == 1 else make("mul", *parts)

    def _chain(self, factors: list[Node]) -> Node:
        for left, right in pairwise(factors):
            self.unify(shape(left).columns, shape(right).rows)
        return factors[0] if len(factors) == 1 else make("mul", *factors)

    def _power(self, base: Node, exponent: Node) -> Node:
        x, value = self.term(base), canonical(exponent)
        if self.of(x).columns == ONE or value.op != "num":
            return make("pow", self.fit(x, SCALAR), self.scalar(exponent))
        self.unify(*shape(x))
        if abs(value.value) == HALF.value:
            x = make("half", x)
        elif not is_whole(value) or not 0 < abs(value.value) <= _MAX_POWER:
            raise Uncovered(base**exponent)
        x = make("inverse", x) if value.value < 0 else x
        return self._chain([x] * abs(value.value.numerator))

    def _norm(self, node: Node) -> Node:
        x, kind = self.term(node.args[0]), canonical(node.args[-1]) if len(node.args) > 1 else None
        label = "" if kind is None else str(kind.value) if kind.op == "num" else kind.name
        if re.fullmatch(r"(\\\w+\{)?(F|Fro?)\}?", label):
            return make("norm", x, name="2")
        if re.fullmatch(r"(\\\w+\{)?op\}?", label):
            return make("norm", x, name="operator")
        if kind is not None and kind.op != "num" and letter(kind)[:1].isupper():
            return make(
                "sqrt", self.fit(self._chain([make("transpose", self.column(x)), self.term(node.args[1]), x]), SCALAR)
            )
        if label not in ("", "1", "2", "oo") or (kind is not None and not label):
            raise Uncovered(node)
        return make("vector norm", x, name=label)


def _property(x: Node, quality: str) -> Node:
    symmetric, idempotent = make("eq", transposed(x), x), make("eq", make("mul", x, x), x)
    if quality in (DEFINITE, SEMIDEFINITE):
        return all_of([symmetric, has(x, quality)])
    if quality == "orthogonal":
        return make("eq", make("mul", transposed(x), x), make("identity", shape(x).rows))
    if quality == "full row rank":
        return has(transposed(x), INJECTIVE)
    meanings = {"symmetric": symmetric, "idempotent": idempotent, "projection": all_of([symmetric, idempotent])}
    return has(x, quality) if quality in PRIMITIVE else meanings.get(quality, TRUE)
