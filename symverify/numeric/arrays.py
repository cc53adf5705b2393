"""Two arithmetics for many points at once: floats to search, and Arb's numbers to polish what was found.

Neither is rigorous, since the error of an integral or a series is only estimated.
"""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx

from symverify.budget import memo, spend
from symverify.core.algebra import is_whole
from symverify.core.functions import INCOMPLETE, TABLE
from symverify.numeric import trapezoid
from symverify.numeric.balls import ball, whole_power
from symverify.numeric.evaluate import evaluate
from symverify.numeric.floats import floating
from symverify.numeric.tape import Array, Columns
from symverify.syntax.tree import COMPARISONS, Node

_UFUNCS: dict[str, Any] = {op: getattr(np, op) for op in ("exp", "log", "abs", "sign", "floor", "sin", "cos", "tanh")}
_UFUNCS |= {"sinh": np.sinh, "cosh": np.cosh, "asinh": np.arcsinh, "asin": np.arcsin, "atan": np.arctan}
_LOGIC: dict[str, Any] = {"and": np.logical_and, "or": np.logical_or}
_LOGIC |= {op: getattr(operator, op) for op in COMPARISONS}
# A product of a few exponentials of this size does not overflow.
_SAFE_EXPONENT = 100.0


def elementwise(op: str, *args: Array) -> Array:
    """A function of the table, in plain floats."""
    if op in _UFUNCS:
        return _UFUNCS[op](*args)
    spend(np.size(args[-1]) // 10 if TABLE[op].floating else 8 * np.size(args[-1]))
    if function := TABLE[op].floating:
        with suppress(ArithmeticError, ValueError):
            return np.array(list(map(function, np.ravel(args[0]).tolist())), dtype=float).reshape(np.shape(args[0]))
    return np.asarray(np.frompyfunc(floating(op), len(args), 1)(*args), dtype=float)


def _chosen(args: list[Any], otherwise: Any) -> Array:
    """The value of a piecewise."""
    for value, condition in zip(args[-2::-2], args[::-2], strict=True):
        otherwise = np.where(condition, value, otherwise)
    return otherwise


class _Scaled(NamedTuple):
    """mantissa * exp(scale), for numbers beyond the range of floats, as in log(1 + exp(x)) or 5^k/k!."""

    mantissa: Array
    scale: Array


def _plain(value: Any) -> Array:
    return value.mantissa * np.exp(value.scale) if type(value) is _Scaled else value


def _scaled(value: Any) -> _Scaled:
    return value if type(value) is _Scaled else _Scaled(value, 0.0)


def _exponential(mantissa: Array, scale: Array) -> Any:
    return mantissa * np.exp(scale) if np.abs(scale).max() < _SAFE_EXPONENT else _Scaled(mantissa, scale)


class Floats(trapezoid.Numbers):
    digits = 7
    epsilon = 2.0**-52

    def constant(self, node: Node) -> Any:
        return _float(node)

    def numbers(self, values: Any) -> Array:
        return np.asarray(values, dtype=float)

    def column(self, value: Any, size: int) -> Array:
        value = _plain(value)
        return value if np.ndim(value) else np.full(size, value)

    def operator(self, node: Node, columns: Columns) -> Array:
        return trapezoid.value_of(node, columns, self, self)

    def apply(self, node: Node, args: list[Any]) -> Any:
        op, last = node.op, args[-1]
        is_wide = _Scaled in map(type, args)
        size = getattr(last.scale if type(last) is _Scaled else last, "size", 1)
        spend((1 + len(args) + size * len(args) // 700) * (4 if is_wide or op not in ("add", "mul") else 1))
        if op in ("add", "mul") and not is_wide:
            return reduce(getattr(operator, op), args)
        if op in ("add", "mul"):
            mantissas, scales = zip(*map(_scaled, args), strict=True)
            if op == "mul":
                return _Scaled(reduce(operator.mul, mantissas), reduce(operator.add, scales))
            top = np.maximum(reduce(np.maximum, scales), -1e308)
            return _Scaled(sum(m * np.exp(s - top) for m, s in zip(mantissas, scales, strict=True)), top)
        if op == "log":
            # What cancels to 0 is mostly far out in a tail, where any finite logarithm does no harm.
            return np.log(last.mantissa + 1e-300) + last.scale if is_wide else np.log(last + 1e-300)
        if op == "pow":
            return self._power(args[0], _plain(last), node.args[1])
        return self._function(op, list(map(_plain, args)))

    @staticmethod
    def _power(base: Any, exponent: Array, written: Node) -> Any:
        mantissa, scale = _scaled(base)
        if written.op == "num" and abs(written.value) <= 6:
            if is_whole(written) and written.value:
                # NumPy's own power is many times slower.
                small = reduce(
                    operator.mul, [mantissa if written.value > 0 else 1 / mantissa] * abs(int(written.value))
                )
            else:
                small = mantissa ** float(exponent)
            return _Scaled(small, scale * exponent) if type(base) is _Scaled else small
        size = np.log(np.where(mantissa == 0, 1, np.abs(mantissa))) + scale
        return _exponential(1.0 if np.all(mantissa > 0) else np.sign(mantissa) ** exponent, exponent * size)

    @staticmethod
    def _function(op: str, args: list[Array]) -> Any:
        x = args[0]
        if op == "exp":
            return _exponential(1.0, x)
        if op in ("cosh", "sinh"):
            return _exponential(_UFUNCS[op](near := np.clip(x, -40, 40)), np.abs(x - near))
        if op == "gamma":
            size = elementwise("loggamma", x)
            return _exponential(np.where(x > 0, 1.0, (-1.0) ** np.floor(x)), np.where(np.isnan(size + x), np.inf, size))
        if op == "erfc":
            # The series takes over well before erfc comes near to the least float, which a logarithm would feel.
            far, is_far = np.maximum(x, 22.0), x > 22
            mills = np.polyval([105, -15, 3, -1, 1], 1 / (2 * far**2)) / (far * math.sqrt(math.pi))
            return _exponential(np.where(is_far, mills, elementwise(op, x)), np.where(is_far, -(far**2), 0.0))
        if op in ("min", "max"):
            return reduce(np.minimum if op == "min" else np.maximum, args)
        if op == "piecewise":
            return _chosen(args, np.nan)
        return reduce(_LOGIC[op], args) if op in _LOGIC else elementwise(op, *args)


@memo
def _float(node: Node) -> Any:
    value = _ball(node, 128)
    if value == 0 or 1e-200 < abs(value) < 1e200:
        return np.float64(value)
    return _Scaled(np.float64(value.sgn()), np.float64(abs(value).log()))


@memo
def _ball(node: Node, bits: int) -> Any:
    with ctx.workprec(bits):
        return ball(evaluate(node, bits=bits))


FLOATS = Floats()
_middles = np.frompyfunc(lambda x: x.mid(), 1, 1)
_METHODS: dict[str, Callable[..., Any]] = {"abs": abs, "sign": lambda x: x.mid().sgn(), "pow": operator.pow}
_METHODS |= {"floor": lambda x: x.mid().floor(), "min": lambda x, y: x.min(y), "max": lambda x, y: x.max(y)}

# Arb's bound on the error that erfc inherits is far too wide in the tail.
_METHODS["erfc"] = lambda x: x.mid().erfc() if x.is_finite() else x
_SLOW = ("erf", "erfc", "erfinv", "gamma", "loggamma", "digamma", "polygamma", "zeta", "LambertW", *INCOMPLETE)


class Balls(trapezoid.Numbers):
    """At Arb's current precision. An integral or a series is refined until its first `digits` digits stand still."""

    def __init__(self, digits: int) -> None:
        self.digits, self.epsilon = digits, 2.0 ** -min(ctx.prec - 8, 1000)

    def constant(self, node: Node) -> Any:
        return np.array([_ball(node, ctx.prec)])

    def numbers(self, values: Any) -> Array:
        return np.array([arb(value) for value in values], dtype=object)

    def column(self, value: Any, size: int) -> Array:
        return np.broadcast_to(value, size).copy()

    def operator(self, node: Node, columns: Columns) -> Array:
        return trapezoid.value_of(node, columns, self, FLOATS)

    def apply(self, node: Node, args: list[Any]) -> Any:
        op, size, words = node.op, max(map(np.size, args)), 1 + ctx.prec // 128
        if op in ("add", "mul") or (op == "pow" and is_whole(node.args[1])):
            spend(2 * len(args) + size * (len(args) - 1) * (3 + words) // 20)
            if op != "pow":
                return reduce(getattr(operator, op), args)
            n = int(node.args[1].value)
            return args[0] ** n if n < 0 else args[0] * args[0] if n == 2 else _whole_powers(args[0], n)
        spend(3 + size * (2 + words + words**2 // 8) * (6 if op in _SLOW else 1) // 2)
        if op == "piecewise":
            return _chosen(args, np.array([arb.nan()]))
        if op in _LOGIC:
            return reduce(_LOGIC[op], map(_middles, args) if op in COMPARISONS else args)
        if op in ("min", "max"):
            return reduce(np.frompyfunc(_METHODS[op], 2, 1), args)
        method: Any = _METHODS.get(op) or TABLE[op].ball
        return np.frompyfunc(method, len(args), 1)(*args)


_whole_powers = np.frompyfunc(lambda x, n: whole_power(x, n) if x.contains(0) and x.is_finite() else x**n, 2, 1)
