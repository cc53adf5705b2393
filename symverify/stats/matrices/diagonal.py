"""Typed formulas about matrices that are 0 off the diagonal, as formulas about a few scalars at any size."""

from itertools import pairwise

from symverify.core.algebra import canonical, is_whole
from symverify.stats.errors import Uncovered
from symverify.stats.matrices.typed import DEFINITE, DIAGONAL, INVERTIBLE, SCALAR, SEMIDEFINITE, has, name_of, shape
from symverify.syntax.tree import COMPARISONS, CONNECTIVES, FUNCTIONS, ONE, TRUE, ZERO, Node, all_of, any_of, make, sym


class Diagonals:
    """Every size is a number. A diagonal is constant from one size or number to the next.

    Each such run is one unknown, and is named by its last place. A vector has only its first entry.
    """

    def __init__(self, formula: Node) -> None:
        ends = sorted({0, 1, *(_length(size) for part in formula.walk() for size in shape(part))})
        # A number may be a rank or a trace.
        numbers = [int(part.value) for part in formula.walk() if part.op == "num" and 0 < part.value < ends[-1]]
        ends = sorted({*ends, *numbers})
        self._lengths = {end: end - start for start, end in pairwise(ends)}

    def domain(self, node: Node) -> Node:
        """That each inverse and each root exists."""
        needs = {"inverse": INVERTIBLE, "half": DEFINITE}
        return all_of(self.formula(has(part.args[0], needs[part.op])) for part in node.walk() if part.op in needs)

    def formula(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op in CONNECTIVES or op == "const":
            return node.map(self.formula)
        if op in COMPARISONS:
            sides = [node.with_args(self._entry(side, run) for side in args) for run in self._runs(args[0])]
            return any_of(sides) if op == "ne" else all_of(sides)
        if op == "in":
            return make(op, self._entry(args[0], 1), args[1])
        if op != "has":
            raise Uncovered(node)
        sign = {DEFINITE: "gt", SEMIDEFINITE: "ge"}.get(node.name, "ne")
        columns = [run for run in self._lengths if run <= _length(shape(args[0]).columns)]
        return TRUE if node.name == DIAGONAL else all_of(make(sign, self._entry(args[0], run), 0) for run in columns)

    def _runs(self, node: Node) -> list[int]:
        return [run for run in self._lengths if run <= min(map(_length, shape(node)))]

    def _entry(self, node: Node, run: int) -> Node:
        op, args = node.op, node.args
        if run not in self._runs(node) or op == "zeros":
            return ZERO
        if op in ("block", "identity"):
            return ONE if op == "identity" else sym(f"#{name_of(node)!r}.{run}")
        if op in ("add", "neg"):
            return node.map(lambda arg: self._entry(arg, run))
        if op in ("transpose", "inverse", "half"):
            inner = self._entry(args[0], run)
            return {"transpose": inner, "inverse": 1 / inner, "half": make("sqrt", inner)}[op]
        if op in ("mul", "div"):
            parts = (make(op, *args[:-1]), args[-1]) if args[2:] else args
            return node.with_args(self._entry(part, 1 if shape(part) == SCALAR else run) for part in parts)
        return self._scalar(node)

    def _scalar(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op in ("num", "const", "sym", "index"):
            return node
        if op in (*FUNCTIONS, "pow"):
            return node.map(lambda arg: self._entry(arg, 1))
        if op == "norm" and node.name == "2":
            return make("sqrt", self._scalar(make("inner", *args, *args)))
        if op == "inner":
            return self._scalar(make("trace", make("transpose", args[0]) * args[1]))
        if op not in ("trace", "det", "rank", "norm"):
            raise Uncovered(node)
        runs = [(self._entry(args[0], run), self._lengths[run]) for run in self._runs(args[0])]
        if op == "det":
            return make("mul", ONE, *[value**length for value, length in runs])
        if op == "norm" and node.name != "1":
            return make("max", *[make("abs", value) for value, _ in runs])
        if op != "trace":
            runs = [(make("abs", make("sign", value) if op == "rank" else value), length) for value, length in runs]
        return make("add", ZERO, *[length * value for value, length in runs])


def _length(size: Node) -> int:
    value = canonical(size)
    if not is_whole(value) or value.value < 1:
        raise Uncovered(size)
    return int(value.value)
