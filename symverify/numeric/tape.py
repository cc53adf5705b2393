"""Terms evaluated at many points at once, in any arithmetic on NumPy arrays. A shared subterm is computed once."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from symverify.budget import memo
from symverify.core.algebra import canonical, scale, split_coefficient, split_constant, terms
from symverify.core.functions import BINOMIAL, TABLE, instance, unfolded
from symverify.core.logic import elementary
from symverify.numeric.balls import Unknown
from symverify.syntax.tree import COMPARISONS, FALSE, MINUS_ONE, TRUE, Node, make

Array: TypeAlias = Any
# The values of each symbol, all of one length.
Columns: TypeAlias = Mapping[Node, Array]

OPERATORS = frozenset({"integral", "sum", "inf"})
_STRUCTURE = COMPARISONS | {"add", "mul", "pow", "piecewise", "and", "or"}


class Arithmetic:
    """Subclasses say what the numbers are. Where a term is undefined its value is nan."""

    def constant(self, node: Node) -> Any:
        raise NotImplementedError

    def apply(self, node: Node, args: list[Any]) -> Any:
        raise NotImplementedError

    def operator(self, node: Node, columns: Columns) -> Any:
        raise Unknown

    def column(self, value: Any, size: int) -> Array:
        """The finished form of a result."""
        raise NotImplementedError

    def compute(self, nodes: tuple[Node, ...], columns: Columns) -> list[Array]:
        """A column for each term or formula. Raises Unknown if one has an operator with no rule."""
        steps, outputs = _tape(nodes)
        values: list[Any] = []
        with np.errstate(all="ignore"):
            for node, places in steps:
                if places:
                    values.append(self.apply(node, [values[place] for place in places]))
                elif node.op in OPERATORS:
                    values.append(self.operator(node, columns))
                elif node in (TRUE, FALSE):
                    values.append(np.bool_(node == TRUE))
                else:
                    values.append(columns[node] if node.free else self.constant(node))
            size = np.shape(next(iter(columns.values())))[-1]
            return [self.column(values[place], size) for place in outputs]


@memo
def _tape(nodes: tuple[Node, ...]) -> tuple[list[tuple[Node, tuple[int, ...]]], list[int]]:
    steps: list[tuple[Node, tuple[int, ...]]] = []
    places: dict[Node, int] = {}

    def record(node: Node) -> int:
        if node not in places:
            is_number = not node.free and node.ops.isdisjoint(OPERATORS | COMPARISONS)
            is_leaf = is_number or node.op == "sym" or node.op in OPERATORS
            if not (is_leaf or node.op in _STRUCTURE or node.op in TABLE):
                raise Unknown
            steps.append((node, () if is_leaf else tuple(map(record, node.args))))
            places[node] = len(steps) - 1
        return places[node]

    return steps, [record(primitive(node)) for node in nodes]


@memo
def primitive(node: Node) -> Node:
    """Canonical, in functions that have no definition by others or are better computed without it."""
    node = canonical(elementary(canonical(node).map(primitive)))
    if node.op == "binomial":
        return primitive(instance(BINOMIAL, *node.args))
    if node.op == "product":
        return make("exp", make("sum", make("log", node.body), *node.args[1:]))
    if node.op in TABLE and not TABLE[node.op].ball and (definition := unfolded(node)) is not None:
        return primitive(definition)
    # The normal and logistic distribution functions lose all their digits in one tail, unless they are rewritten.
    constant, rest = split_constant(node)
    for weight, part in map(split_coefficient, terms(rest) if constant else ()):
        if part.op == "erf" and abs(weight) == abs(constant):
            tail = make("erfc", scale(-weight / constant, part.args[0]))
            return canonical(rest - weight * part + constant * tail)
        if part.op == "erfc" and 2 * weight == -constant:
            return canonical(rest - weight * part - weight * make("erfc", -part.args[0]))
        if part.op == "pow" and part.args[1] == MINUS_ONE and split_constant(part.args[0])[0] * constant == -weight:
            return canonical(rest - weight * part + constant * split_constant(part.args[0])[1] * part)
    return node
