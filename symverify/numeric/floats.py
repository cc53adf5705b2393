"""Fast and unreliable evaluation, to steer searches. No verdict may rest on it."""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

from flint import arb

from symverify.budget import memo, spend
from symverify.core.functions import TABLE, unfolded
from symverify.core.logic import elementary
from symverify.numeric.evaluate import evaluate
from symverify.syntax.tree import INTEGERS, TRUE, Node

Floating: TypeAlias = Callable[[Sequence[float]], float]

_BINARY: dict[str, Callable[[float, float], float]] = {
    **{op: getattr(operator, op) for op in ("eq", "ne", "lt", "le", "gt", "ge", "add", "mul")},
    "div": operator.truediv,
    "pow": math.pow,
}


def compile_float(node: Node, variables: Sequence[Node]) -> Floating:
    """A function of the list of the variables' values. It gives nan where it fails, and 0 or 1 for a formula."""
    function, units = _compile(node, _places(tuple(variables))), 1 + node.size // 6

    def guarded(values: Sequence[float]) -> float:
        spend(units)
        try:
            return function(values)
        except (ArithmeticError, ValueError, TypeError):
            return math.nan

    return guarded


def floating(op: str) -> Callable[..., float]:
    """A function of the table that has no definition by others. It gives nan where it fails."""
    function = _floating(op)

    def guarded(*arguments: float) -> float:
        try:
            return function(*arguments)
        except (ArithmeticError, ValueError):
            return math.nan

    return guarded


def approximate(node: Node) -> float:
    """A closed term as a float, or nan."""
    try:
        return float(evaluate(node))
    except ArithmeticError:
        return math.nan


class _Places(dict[Node, int]):
    """The place of each variable in the list of values. As a key it is itself, so a long one costs no more."""

    __hash__ = object.__hash__  # type: ignore[assignment]


@memo
def _places(variables: tuple[Node, ...]) -> _Places:
    return _Places((x, i) for i, x in enumerate(variables))


@memo
def _compile(node: Node, variables: _Places) -> Floating:
    if node in variables:
        return operator.itemgetter(variables[node])
    op = node.op
    if op in ("num", "const", "zero") and not node.free:
        value = 1.0 if node == TRUE else 0.0 if node.name == "false" else approximate(node)
        return lambda _: value
    if (reduced := elementary(node)) != node:
        return _compile(reduced, variables)
    row = TABLE.get(op)
    if (op == "log" or row is None or row.floating is None) and (definition := unfolded(node)) is not None:
        return _compile(definition, variables)
    if (
        op in _STRUCTURE
        or op in _BINARY
        or (row and (row.floating or row.ball))
        or (op in ("in", "notin") and node.args[1] == INTEGERS)
    ):
        parts = [_compile(arg, variables) for arg in node.args[: 1 if op in ("in", "notin") else None]]
        if op in _STRUCTURE:
            return _STRUCTURE[op](parts)
        return _applied(_BINARY.get(op) or _floating(op), parts, folded=op in _BINARY)
    return lambda values: float(evaluate(node, {x: Fraction(values[i]) for x, i in variables.items()}, 64))


def _floating(op: str) -> Callable[..., float]:
    if op in ("in", "notin"):
        return lambda x: (x == round(x)) == (op == "in")
    row = TABLE[op]
    if op == "exp":
        return lambda x: math.inf if x > 709 else math.exp(x)
    return row.floating or (lambda *xs: float(row.ball(*map(arb, xs))) if row.ball else math.nan)


def _applied(function: Callable[..., float], parts: list[Floating], *, folded: bool) -> Floating:
    first = parts[0]
    if len(parts) == 1:
        return first if folded else lambda values: function(first(values))
    if len(parts) > 2 and not folded:
        return lambda values: function(*[part(values) for part in parts])
    half = len(parts) // 2
    left, right = (_applied(function, side, folded=True) for side in (parts[:half], parts[half:]))
    return lambda values: function(left(values), right(values))


def _piecewise(parts: list[Floating]) -> Floating:
    branches = list(zip(parts[::2], parts[1::2], strict=True))
    return lambda values: next((value(values) for value, condition in branches if condition(values)), math.nan)


_STRUCTURE: dict[str, Callable[[list[Floating]], Floating]] = {
    "neg": lambda parts: _applied(operator.neg, parts, folded=False),
    "indicator": lambda parts: parts[0],
    "and": lambda parts: lambda values: all(part(values) for part in parts),
    "or": lambda parts: lambda values: any(part(values) for part in parts),
    "piecewise": _piecewise,
}
