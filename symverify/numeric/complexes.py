"""Unreliable evaluation over the complex numbers. It may withhold a verdict, and never gives one."""

import cmath
import math
import operator
from collections.abc import Callable, Mapping

from symverify.syntax.tree import COMPARISONS, EULER, PI, Node

_CONSTANTS = {EULER: math.e, PI: math.pi}
_OPERATIONS: dict[str, Callable[..., complex]] = {
    **{name: getattr(cmath, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: math.prod(parts),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": operator.pow,
    "abs": abs,
}
_CLOSE = 1e-9


def seems_to_hold(formula: Node, point: Mapping[Node, complex]) -> bool | None:
    """None if it cannot be told, or if numbers that are not real are put in order."""
    if formula.op == "and":
        parts = [seems_to_hold(part, point) for part in formula.args]
        return None if None in parts else all(parts)
    if formula.op not in COMPARISONS:
        return None
    try:
        left, right = (_value(side, point) for side in formula.args)
    except (ArithmeticError, KeyError, ValueError):
        return None
    slack = _CLOSE * (1 + abs(left) + abs(right))
    if formula.op not in ("eq", "ne") and abs(left.imag) + abs(right.imag) > slack:
        return None
    gap = 0 if abs(left - right) <= slack else (left - right).real or 1
    return bool(getattr(operator, formula.op)(gap, 0))


def _value(node: Node, point: Mapping[Node, complex]) -> complex:
    if node in point:
        return point[node]
    if not node.args:
        return complex(float(node.value) if node.op == "num" else _CONSTANTS[node])
    # Adding 0 turns -0.0 into 0.0, which keeps a negative number on the principal side of the cut.
    return complex(_OPERATIONS[node.op](*[_value(arg, point) for arg in node.args])) + 0j
