"""Shapes by unification, once it is settled which symbols are scalars. The result is a tree of `array_terms`."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from copy import copy
from itertools import pairwise

from symverify.core.algebra import canonical, is_whole
from symverify.elaboration.array_terms import (
    DEFINITE,
    EITHER,
    INJECTIVE,
    PRIMITIVE,
    SCALAR,
    SEMIDEFINITE,
    Shape,
    block,
    gradient,
    has,
    shape,
    transposed,
)
from symverify.elaboration.spaces import entry_range, is_set_of_numbers, sizes
from symverify.elaboration.symbols import operands, operator, stem
from symverify.syntax.tree import (
    BINDERS,
    COMPARISONS,
    CONNECTIVES,
    DERIVATIVES,
    FUNCTIONS,
    HALF,
    MOMENTS,
    ONE,
    QUANTIFIERS,
    REALS,
    TRUE,
    ZERO,
    Node,
    all_of,
    is_formula,
    make,
    sym,
)

SQUARE = ("square", "symmetric", "idempotent", "projection", "orthogonal", *(p for p in PRIMITIVE if p != INJECTIVE))
PROPERTIES = (*SQUARE, "scalar", "vector", "matrix", EITHER, INJECTIVE, "full row rank")
_MAX_POWER = 12
_SPECIAL = re.compile(r"(?:\\math[a-z]+\{)?([I01])\}?")
_SHAPED_LIKE_BODY = ("sum", "sum_over", "integral", "integral_over", "limit")


class Mismatch(Exception):
    """The shapes do not fit. `term` is the smallest written part in which they do not."""

    term: Node | None = None


class NamedSizes(Mismatch):
    """It would fit here if two sizes with different names were equal."""


def special(node: Node) -> str:
    """The operator that I, I_n, a bold 1, 1_n or a bold 0 stands for, or "" for any other symbol."""
    base = node.args[0] if node.op == "index" and len(node.args) == 2 else node
    if base.op == "num":
        return {0: "zeros", 1: "ones"}.get(int(base.value), "") if base is not node or base == ZERO else ""
    found = _SPECIAL.fullmatch(base.name) if base.op == "sym" and base.name[-1:] in "I01}" else None
    return {"I": "identity", "0": "zeros", "1": "ones"}[found[1]] if found else ""


def is_anonymous(size: Node) -> bool:
    return size.op == "sym" and size.name.startswith("#")


class Typing:
    """`kind` says whether a symbol is a scalar, a vector or a matrix, and `family` which symbols share one shape.

    If `merging`, two named sizes that differ are taken to be equal, and the equation is put into `merged`.
    If `entrywise`, a function of an array is an unknown array of that shape; otherwise its argument is a scalar.
    """

    def __init__(
        self, kind: Callable[[Node], str], family: Callable[[Node], Node], *, merging: bool, entrywise: bool
    ) -> None:
        self._kind, self.family, self._merging, self._entrywise = kind, family, merging, entrywise
        self.merged: list[Node] = []
        self.shapes: dict[Node, Shape] = {}
        self.signatures: dict[Node, tuple[Node, Node]] = {}
        self._same: dict[Node, Node] = {}
        self._count = 0
        # By identity, since a definition that is put in many times is one object, and style counts here.
        self._typed: dict[int, tuple[Node, Node]] = {}
        self._resolved: dict[int, tuple[Node, Node]] = {}
        # What forks have typed before they learnt anything new. The edits of a formula have most of it in common.
        self._typed_in_forks: dict[int, tuple[Node, Node]] = {}
        # It is a Mismatch as soon as one of these families turns out to be a scalar.
        self.arrays: Collection[Node] = ()

    def fork(self) -> Typing:
        """A copy in which more can be unified."""
        other = copy(self)
        other.merged, other.shapes, other._same, other._merging = [], dict(self.shapes), dict(self._same), False
        other._typed, other.arrays = self._typed_in_forks, ()
        return other

    def _learn(self) -> None:
        if self._typed is self._typed_in_forks:
            self._typed = dict(self._typed)
        self._resolved = {}

    def fresh(self) -> Node:
        self._learn()
        self._count += 1
        return sym(f"#n{self._count}")

    def size(self, size: Node) -> Node:
        while size.op == "sym" and size in self._same:
            size = self._same[size]
        return size

    def of(self, node: Node) -> Shape:
        return self.final(shape(node))

    def final(self, size: Shape) -> Shape:
        return size if size is SCALAR else Shape(self.size(size.rows), self.size(size.columns))

    def is_scalar(self, key: Node) -> bool:
        """Whether this family has been met, and is 1 x 1."""
        return key in self.shapes and self.final(self.shapes[key]) == SCALAR

    def unify(self, a: Node, b: Node) -> None:
        if a is b or (a := self.size(a)) == (b := self.size(b)):
            return
        a, b = sorted((a, b), key=lambda size: (not is_anonymous(size), size.op != "sym"))
        if not is_anonymous(a):
            if a.op != "sym" or b == ONE or a in b.free:
                raise Mismatch
            if not self._merging:
                raise NamedSizes
            self.merged.append(make("eq", a, b))
        self._learn()
        self._same[a] = b
        if b == ONE and any(map(self.is_scalar, self.arrays)):
            raise Mismatch

    def fit(self, node: Node, size: Shape) -> Node:
        if (own := shape(node)) is not size:
            self.unify(own.rows, size.rows)
            self.unify(own.columns, size.columns)
        return node

    def resolved(self, node: Node) -> Node:
        """With every size in its final form. What turned out to be 1 x 1 is a scalar."""
        if not node.args:
            return node
        if (known := self._resolved.get(id(node))) is None:
            known = self._resolved[id(node)] = node, self._resolve(node)
        return known[1]

    def _resolve(self, node: Node) -> Node:
        if node.op == "block":
            name, size = self.resolved(node.args[0]), self.of(node)
            return name if size == SCALAR else node.with_args((name, *size))
        if node.op in ("identity", "zeros", "ones"):
            final = node.map(self.size)
            return final if shape(final) != SCALAR else ZERO if node.op == "zeros" else ONE
        node = node.map(self.resolved)
        if node.op in ("transpose", "inverse", "half", "trace", "det") and shape(x := node.args[0]) == SCALAR:
            return {"inverse": 1 / x, "half": make("sqrt", x)}.get(node.op, x)
        if node.op == "vector norm":
            if ONE in shape(node.args[0]):
                return make("norm", *node.args, name=node.name or "2")
            # Of a matrix, only the norm with the subscript 2 has a meaning that everyone agrees on.
            return make("norm", *node.args, name="operator" if node.name == "2" else f"unknown {node.name}")
        return node

    def term(self, node: Node) -> Node:
        """The typed form of a term or a formula. Raises Mismatch."""
        if known := self._typed.get(id(node)):
            return known[1]
        count = self._count
        try:
            typed = self._formula(node) if is_formula(node) else self._term(node)
        except Mismatch as mismatch:
            mismatch.term = mismatch.term or node
            raise
        # A term with a new size in it, such as I, may have another size elsewhere.
        if node.args and count == self._count:
            self._typed[id(node)] = node, typed
        return typed

    def _formula(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op in CONNECTIVES or op in ("const", "indep", "iid"):
            return node.map(self._listed if op in ("indep", "iid") else self.term)
        if op in ("eq", "ne", "approx") and "order" not in node.ops:
            return node.with_args(self._alike(args))
        if op == "to" and args[1].op != "law":
            return node.with_args(self._alike(args))
        if op in COMPARISONS and args[0].op != "tuple":
            sides = [self._operand(arg) for arg in args]
            return node.with_args(sides) if self._are_scalars(sides) else make("opaque", *sides, name=f"#1 {op} #2")
        if op in ("in", "notin") and args[0].op != "tuple":
            member = self._membership(*args)
            return member if op == "in" else make("not", member)
        if op == "sim":
            return self._distributed(node)
        if op in QUANTIFIERS:
            return self._binder(node, self.term(args[0]))
        return node

    def _listed(self, node: Node) -> Node:
        return node.map(self._listed) if node.op in ("tuple", "set", "given") else self._argument(node)

    def _distributed(self, node: Node) -> Node:
        subject, law = node.args
        if law.name != "Normal" or len(law.args) != 2:
            return node.with_args([self._listed(subject), law.map(self._argument) if law.op == "law" else law])
        is_list = subject.op == "tuple" and (subject.style == "list" or "dots" in subject.ops)
        members = [self._listed(subject) if is_list or subject.op == "given" else self.term(subject)]
        typed, mean = members[0], self.term(law.args[0])
        while members[0].op in ("tuple", "given"):
            members = [x for x in members[0].args[: 1 if members[0].op == "given" else None] if x.op != "dots"]
        for member in members:
            self.fit(self.column(member), shape(mean))
        spread = self.fit(self.term(law.args[1]), Shape(shape(mean).rows, shape(mean).rows))
        return node.with_args([typed, law.with_args([mean, spread])])

    def _membership(self, member: Node, space: Node) -> Node:
        x = self.term(member)
        if 0 < len(declared := sizes(space)) <= 2:
            self.fit(x, Shape(*(*declared, ONE)[:2]))
            return TRUE if (among := entry_range(space) or REALS) == REALS else make("entries in", x, among)
        if space.op in ("argmin", "argmax"):
            typed = self.term(space)
            return make("in", self.fit(x, shape(typed)), typed)
        if space.op != "text" or space.name not in PROPERTIES:
            x = self.fit(x, SCALAR) if is_set_of_numbers(space) else x
            return make("in", x, self._binder(space, self.term(space.body)) if space.op == "setof" else space)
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

    def _argument(self, node: Node) -> Node:
        """Of something that gives its arguments no shape, so that a 0 there is a number."""
        return node if node.op == "num" else self.term(node)

    def _operand(self, node: Node) -> Node:
        """Of a function of numbers."""
        return self._argument(node) if self._entrywise else self.scalar(node)

    def _are_scalars(self, typed: list[Node]) -> bool:
        return all(self.of(part) == SCALAR for part in typed)

    def _square(self, node: Node) -> Node:
        self.unify(*shape(x := self.term(node)))
        return x

    def _alike(self, nodes: tuple[Node, ...]) -> list[Node]:
        first, *others = map(self.term, nodes)
        return [first, *[self.fit(other, shape(first)) for other in others]]

    def _term(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op in ("num", "const", "sym", "index", "call"):
            return self._leaf(node)
        if op in ("add", "neg", "inner"):
            return node.with_args(self._alike(args))
        if op == "mul":
            return self._written_product(node)
        if op == "pow":
            return self._power(node)
        if op == "transpose" and args[0].op == "tuple":
            return self.term(args[0])
        if op in ("transpose", "rank"):
            return node.map(self.term)
        if op in ("trace", "det") or (op == "abs" and self.of(self._argument(args[0])).columns != ONE):
            return make("trace" if op == "trace" else "det", self._square(args[0]))
        rows = self.of(self._argument(args[0])).rows if op == "abs" and not self._entrywise else ONE
        if rows != ONE and not is_anonymous(rows):
            return make("vector norm", self.term(args[0]))
        if op in FUNCTIONS or op == "div":
            parts = [self.term(args[0]), self._operand(args[1])] if op == "div" else list(map(self._operand, args))
            arrays = [part for part in parts[op == "div" :] if self.of(part) != SCALAR]
            return self._atom(node, parts, shape(arrays[0])) if arrays else node.with_args(parts)
        if op in MOMENTS:
            own, given = operands(node)
            parts = [self.term(arg) if op == "E" else self.column(self.term(arg)) for arg in own]
            parts *= 2 if op in ("Var", "Cov") and len(parts) == 1 else 1
            return operator("Cov" if op == "Var" else op, *parts, given=tuple(map(self._argument, given)))
        return self._construction(node)

    def _construction(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op == "norm":
            return self._norm(node)
        if op == "diag" and len(args) == 1 and not (self._entrywise and self.of(self.term(args[0])).columns != ONE):
            return make(op, self.column(self.term(args[0])))
        if op in ("matrix", "tuple", "diag") and "dots" not in node.ops and (op != "diag" or args[1:]):
            diagonal = [[arg if i == j else ZERO for j in range(len(args))] for i, arg in enumerate(args)]
            rows = {"matrix": [list(row.args) for row in args], "tuple": [[x] for x in args], "diag": diagonal}[op]
            typed = [list(map(self._operand, row)) for row in rows]
            if len(set(map(len, rows))) == 1 and all(map(self._are_scalars, typed)):
                return make("matrix", *[make("tuple", *row) for row in typed])
        if op in DERIVATIVES:
            return self._derivative(node)
        if op == "at":
            return node.with_args([self.term(args[0]), args[1], self._alike(args[1:])[1]])
        if op in ("argmin", "argmax") and args[1].op != "tuple":
            return block(self._binder(node, self.scalar(args[0])), shape(self.term(args[1])))
        if op in BINDERS:
            return self._binder(node, self.term(args[0]) if op in _SHAPED_LIKE_BODY else self._operand(args[0]))
        if op in ("P", "indicator", "given", "interval", "set", "law"):
            return node.map(self._argument)
        if op == "piecewise":
            values = self._alike(args[::2])
            return node.with_args(self.term(arg) if i % 2 else values[i // 2] for i, arg in enumerate(args))
        parts = [self._listed(arg) for arg in args]
        is_array = op in ("matrix", "tuple", "diag") or not self._are_scalars(parts)
        return self._atom(node, parts, None if is_array else SCALAR)

    def _atom(self, node: Node, parts: list[Node], size: Shape | None) -> Node:
        """A term that has no rule here. Without a size, it has whichever its place gives it."""
        if size is None:
            size = self.shapes.setdefault(node, Shape(self.fresh(), self.fresh()))
        is_known = node.op in (*FUNCTIONS, "div", "pow", "matrix", "diag", "norm")
        return block(make("opaque", *parts, name=f"{node.op} of arrays") if is_known else node.with_args(parts), size)

    def _binder(self, node: Node, body: Node) -> Node:
        """Its variable stays as it is written."""
        for x in node.bound:
            self.term(x)
        rest = [self.term(arg) if is_formula(arg) else self._argument(arg) for arg in node.args[2:]]
        return node.with_args([body, node.args[1], *rest])

    def _derivative(self, node: Node) -> Node:
        body = self.term(node.args[0])
        if len(node.args) == 2 and node.args[1].op in ("sym", "index"):
            x = self.term(node.args[1])
            if SCALAR not in (self.of(body), self.of(x)):
                body, x = self.column(body), self.column(x)
            return gradient(body, x, node.op)
        inner = node.args[0].body if node.args[0].op == "gradient" else node.args[0]
        if len(node.args) == 2 or inner.op != "call" or len(inner.args) != 2 or self.of(self.term(inner)) != SCALAR:
            parts = [body, *map(self.term, node.args[1:])]
            return self._atom(node, parts, SCALAR if node.args[1:] and self._are_scalars(parts) else None)
        point = shape(self.term(inner.args[1]))
        return self._atom(node, [body], point if inner is node.args[0] else Shape(point.rows, point.rows))

    def _leaf(self, node: Node) -> Node:
        if (op := special(node)) and self._kind(node) == "special":
            size = canonical(node.args[1]) if node.args else self.fresh()
            return make(op, size, self.fresh()) if op == "zeros" else make(op, size)
        if node.op in ("num", "const"):
            return node
        if node.op == "index" and node.args[0].op not in ("sym", "index", "prime"):
            whole = self.term(node.args[0])
            return make("entry", self.column(whole) if len(node.args) == 2 else whole, *node.args[1:])
        key, kind = self.family(node), self._kind(node)
        if key not in self.shapes:
            if kind == "scalar" and key in self.arrays:
                raise Mismatch
            self._learn()
            self.shapes[key] = (
                SCALAR if kind == "scalar" else Shape(self.fresh(), self.fresh() if kind == "matrix" else ONE)
            )
        if node.op == "call" and node.args[1:]:
            domain, codomain = self.signatures.get(node.args[0], (TRUE, TRUE))
            arguments = [self.term(x) if sizes(domain) else self._argument(x) for x in node.args[1:]]
            for typed, space in ((arguments[0], domain), (block(node, self.shapes[key]), codomain)):
                if 0 < len(sizes(space)) <= 2 and (space is codomain or len(arguments) == 1):
                    self.fit(typed, Shape(*(*sizes(space), ONE)[:2]))
            node = node.with_args([node.args[0], *arguments])
        return block(node, self.final(self.shapes[key]))

    def _written_product(self, node: Node) -> Node:
        """A dot between two columns is their inner product. f(A) beside a matrix may be a number or a matrix."""
        factors = [self.term(arg) for arg in node.args]
        arrays = [size for size in map(self.of, factors) if size != SCALAR]
        if not arrays and factors[1:] and all(factor.op != "zeros" for factor in factors):
            return make("mul", *factors)
        if node.style == "cdot" and len(arrays) == 2 and all(size.columns == ONE for size in arrays):
            left, right = (x for x in factors if self.of(x) != SCALAR)
            scalars = [x for x in factors if self.of(x) == SCALAR]
            return self._product([*scalars, make("inner", left, self.fit(right, arrays[0]))])
        for arg, factor in zip(node.args, factors, strict=True):
            of_matrix = arg.op == "call" and len(arg.args) == 2 and self._kind(arg.args[1]) == "matrix"
            if of_matrix and self.of(factor) == SCALAR and arrays and arg.args[0] not in self.signatures:
                return self._atom(make("opaque", node, name="#1"), [make("tuple", *factors)], None)
        return self._product(factors)

    def _product(self, factors: list[Node]) -> Node:
        """A run from a row vector to the next column vector is a scalar, and may stand anywhere."""
        scalars, runs = [], list[list[Node]]([[]])
        for factor in factors:
            if factor.op == "zeros" or (size := self.of(factor)) == SCALAR:
                scalars.append(self.fit(factor, SCALAR))
                continue
            if size.rows == ONE:
                runs.append([])
            runs[-1].append(factor)
            if len(runs) > 1 and size.columns == ONE:
                scalars.append(self._chain(runs.pop()))
        rest = [factor for run in runs for factor in run]
        parts = [*scalars, self._chain(rest)] if rest else scalars
        return parts[0] if len(parts) == 1 else make("mul", *parts)

    def _chain(self, factors: list[Node]) -> Node:
        for left, right in pairwise(factors):
            self.unify(shape(left).columns, shape(right).rows)
        return factors[0] if len(factors) == 1 else make("mul", *factors)

    def _power(self, node: Node) -> Node:
        x, value = self.term(node.args[0]), canonical(node.args[1])
        if self.of(x).columns == ONE or value.op != "num":
            parts = [x if self._entrywise else self.fit(x, SCALAR), self._operand(node.args[1])]
            arrays = [part for part in parts if self.of(part) != SCALAR]
            return self._atom(node, parts, shape(arrays[0])) if arrays else node.with_args(parts)
        self.unify(*shape(x))
        if abs(value.value) == HALF.value:
            x = make("half", x)
        elif not is_whole(value) or not 0 < abs(value.value) <= _MAX_POWER:
            return self._atom(node, [x, value], shape(x))
        x = make("inverse", x) if value.value < 0 else x
        return self._chain([x] * abs(value.value.numerator))

    def _norm(self, node: Node) -> Node:
        x, kind = self.term(node.args[0]), canonical(node.args[-1]) if len(node.args) > 1 else None
        label = "" if kind is None else str(kind.value) if kind.op == "num" else kind.name
        if re.fullmatch(r"(\\\w+\{)?(F|Fro?)\}?", label):
            return make("norm", x, name="2")
        if re.fullmatch(r"(\\\w+\{)?op\}?", label):
            return make("norm", x, name="operator")
        if kind is not None and kind.op != "num" and stem(kind)[:1].isupper() and "mathcal" not in label:
            weighted = self._chain([make("transpose", self.column(x)), self.term(node.args[1]), x])
            return make("sqrt", self.fit(weighted, SCALAR))
        if label not in ("", "1", "2", "oo") or (kind is not None and not label):
            return self._atom(node, [x, node.args[-1]], SCALAR)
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
