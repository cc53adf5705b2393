"""The two kinds of number that a model is evaluated in: floats to search, and exact terms to confirm.

Every value is an array. Its last axes are the outcome, the trial, the row and the column, and each bound variable has
one in front of them. A truth value is 1 or 0, and what is undefined spreads as nan does.
"""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symverify.budget import spend
from symverify.core.algebra import add, canonical, exact_power, mul, negate, terms
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.functions import unfolded
from symverify.numeric.balls import Undefined, Unknown
from symverify.numeric.evaluate import evaluate, refined, truth
from symverify.numeric.floats import approximate, floating
from symverify.syntax.tree import COMPARISONS, INFINITY, ONE, TRUE, ZERO, Node, make, num, substitute, sym

Array: TypeAlias = NDArray[Any]

AXES, OUTCOME, TRIAL = 4, -4, -3
# Floats that are closer than this, in proportion, count as equal.
TOLERANCE = 1e-9
UNDEFINED = make("div", 1, 0)
_PRECISIONS = (80, 320)
_NUMPY = {"mul": "multiply", "div": "divide", "pow": "power", "neg": "negative", "min": "minimum", "max": "maximum"}
_ARGUMENTS = (sym("x"), sym("y"))


class Numbers(Protocol):
    def array(self, values: Sequence[Any]) -> Array:
        """Closed terms or rationals, in a row."""

    def apply(self, op: str, *arguments: Array) -> Array:
        """Arithmetic, a function of the table or a comparison, entry by entry."""

    def fold(self, op: str, values: Array, axis: int) -> Array:
        """By add, mul, min or max along an axis, which is kept."""

    def where(self, condition: Array, then: Array, otherwise: Array) -> Array: ...

    def floats(self, values: Array) -> Array: ...


def constant(numbers: Numbers, value: Node | Fraction | int) -> Array:
    return numbers.array([value]).reshape(1, 1, 1, 1)


class Floats:
    def array(self, values: Sequence[Any]) -> Array:
        return np.array([_float(value) for value in values], float)

    def apply(self, op: str, *arguments: Array) -> Array:
        if op in COMPARISONS:
            left, right = arguments
            gap = left - right
            gap = np.where(abs(gap) < TOLERANCE * (1 + abs(left)), 0, gap)
            result = np.where(np.isnan(gap), math.nan, getattr(operator, op)(gap, 0))
        elif (function := getattr(np, _NUMPY.get(op, op), None)) is not None and function.nin == len(arguments):
            result = function(*arguments)
        else:
            result = self._function(op, arguments)
        spend((12 if op in COMPARISONS else 3) + result.size // 150)
        return np.asarray(result)

    def _function(self, op: str, arguments: tuple[Array, ...]) -> Array:
        if op == "binomial":
            n, k = arguments
            outside = (k % 1 == 0) & ((k < 0) | ((n % 1 == 0) & (n >= 0) & (n < k)))
            parts = [self.apply("gamma", x + 1) for x in (n, k, n - k)]
            return np.where(outside, 0, parts[0] / parts[1] / parts[2])
        if (definition := unfolded(Node(op, _ARGUMENTS[: len(arguments)]))) is not None:
            return self._formula(definition, arguments)
        spend(np.broadcast(*arguments).size)
        return np.asarray(np.frompyfunc(floating(op), len(arguments), 1)(*arguments), float)

    def _formula(self, node: Node, arguments: tuple[Array, ...]) -> Array:
        if not node.args:
            return arguments[_ARGUMENTS.index(node)] if node.op == "sym" else constant(self, node)
        parts = [self._formula(arg, arguments) for arg in node.args]
        if node.op == "piecewise" or len(parts) < 3:
            return self.where(parts[1], parts[0], parts[2]) if parts[2:] else self.apply(node.op, *parts)
        return reduce(partial(self.apply, node.op), parts)

    def fold(self, op: str, values: Array, axis: int) -> Array:
        spend(8 + values.size // 100)
        return np.asarray(getattr(np, _NUMPY.get(op, op)).reduce(values, axis, keepdims=True))

    def where(self, condition: Array, then: Array, otherwise: Array) -> Array:
        spend(8 + max(condition.size, then.size) // 100)
        return np.where(condition == 0, otherwise, np.where(np.isnan(condition), math.nan, then))

    def floats(self, values: Array) -> Array:
        return values


def _float(value: Any) -> float:
    if not isinstance(value, Node) or value.op == "num":
        try:
            return float(value.value if isinstance(value, Node) else value)
        except OverflowError:
            return math.nan
    return math.inf if value == INFINITY else 1.0 if value == TRUE else approximate(value)


class Terms:
    """Rationals are worked out, and any other closed term is compared in balls. Raises Unknown where that fails.

    A term may hold the variable of a derivative that is still to be taken.
    """

    def array(self, values: Sequence[Any]) -> Array:
        result = np.empty(len(values), object)
        result[:] = [value if isinstance(value, Node) else num(Fraction(value)) for value in values]
        return result

    def apply(self, op: str, *arguments: Array) -> Array:
        return _each(partial(_exactly, op), *arguments)

    def fold(self, op: str, values: Array, axis: int) -> Array:
        parts = np.split(values, values.shape[axis], axis)
        while len(parts) > 1:
            # In pairs, so that a long sum is no deep term.
            parts = [*map(partial(self.apply, op), parts[::2], parts[1::2]), *parts[len(parts) // 2 * 2 :]]
        return parts[0]

    def where(self, condition: Array, then: Array, otherwise: Array) -> Array:
        return _each(_chosen, condition, then, otherwise)

    def floats(self, values: Array) -> Array:
        if any(value.free for value in values.flat):
            raise Unknown
        return np.asarray(_each(_float, values), float)

    def derivative(self, values: Array, step: Node) -> Array:
        """In the step, at 0."""

        def differentiate(value: Node) -> Node:
            if step not in value.free:
                return value if value is UNDEFINED else _exactly("mul", ZERO, value)
            if value.free != {step}:
                # Another derivative is still to be taken, so this one has to be written out.
                if smoothness(value, step):
                    raise Unknown
                return substitute(derivative(value, step), {step: ZERO})
            return _settled(make("at", make("derivative", value, step), step, 0))

        return _each(differentiate, values)


def _each(function: Callable[..., Any], *arguments: Array) -> Array:
    spend(8 + 4 * np.broadcast(*arguments).size)
    return np.asarray(np.frompyfunc(function, len(arguments), 1)(*arguments))


def _exactly(op: str, *args: Node) -> Node:
    if any(arg is UNDEFINED for arg in args):
        return UNDEFINED
    if all(arg.op == "num" for arg in args):
        if op in COMPARISONS or op in ("add", "mul", "neg"):
            return num(Fraction(getattr(operator, op)(*[arg.value for arg in args])))
        if op == "pow" and args[0].value and (power := exact_power(args[0].value, args[1].value)) is not None:
            return num(power)
    if op in ("add", "mul") and (neutral := ZERO if op == "add" else ONE) in args:
        return args[args[0] == neutral]
    if op == "pow" and args[1].value in range(2, 9) and _is_surd(args[0]):
        return reduce(partial(_exactly, "mul"), [args[0]] * int(args[1].value))
    if op in ("add", "mul", "neg") and all(map(_is_surd, args)):
        # Multiplied out, sums of square roots have one form.
        if op == "mul":
            return add(*(mul(a, b) for a in terms(args[0]) for b in terms(args[1])))
        return add(*args) if op == "add" else add(*map(negate, terms(args[0])))
    node = Node(op, args)
    if op in COMPARISONS:
        return make("indicator", node) if node.free else _decided(node)
    if op == "mul" and ZERO in args and not node.free and INFINITY not in args:
        return ZERO
    return node if op in ("add", "mul", "neg") else _settled(node)


def _is_surd(node: Node) -> bool:
    return node.ops <= {"num", "add", "mul", "pow"} and node.size < 40 and canonical(node) == node


def _settled(node: Node) -> Node:
    """A rational if the term is one, and else the term, once it is seen to be defined."""
    if node.free:
        return node
    try:
        value = refined(lambda: evaluate(node), _PRECISIONS[:1])
    except Undefined:
        return UNDEFINED
    return num(value) if type(value) is Fraction else canonical(node) if node.op in ("sqrt", "div", "abs") else node


def _decided(comparison: Node) -> Node:
    left, right = comparison.args
    if right == INFINITY and INFINITY not in left.walk():
        return num(comparison.op in ("lt", "le", "ne"))
    try:
        return num(truth(comparison, precisions=_PRECISIONS))
    except Undefined:
        return UNDEFINED
    except Unknown:
        # No number of bits shows that two roots are equal.
        if canonical(left - right) != ZERO or INFINITY in comparison.walk():
            raise
        return num(comparison.op in ("eq", "le", "ge"))


def _chosen(condition: Node, then: Node, otherwise: Node) -> Node:
    if condition.op == "num" or condition is UNDEFINED:
        return condition if condition is UNDEFINED else then if condition.value else otherwise
    test = condition.args[0] if condition.op == "indicator" else make("gt", condition, 0)
    return make("piecewise", then, test, otherwise, TRUE)


FLOATS, TERMS = Floats(), Terms()
