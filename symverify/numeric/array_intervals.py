"""The ranges of terms over many boxes at once. A value is a pair of arrays, the lower ends and the upper ones.

As in `intervals`, a range holds every value that the term takes where it is defined. A formula's is within [0, 1].
Sums and products are rounded outwards. Functions come from NumPy and the C library, which err by a few units in
the last place, and their results are widened by thousands.
"""

from functools import reduce
from typing import Any

import numpy as np

from symverify.budget import spend
from symverify.core.algebra import SATISFYING, is_whole
from symverify.core.functions import TABLE
from symverify.numeric.arrays import elementwise
from symverify.numeric.intervals import GAMMA_TURN, enclose
from symverify.numeric.tape import Arithmetic, Array
from symverify.syntax.tree import Node

Range = tuple[Array, Array]
_ROUNDING, _LIBRARY, _TINY, _HUGE = 2.0**-51, 2.0**-40, 1e-300, 1e300
_RISING = ("exp", "log", "tanh", "sinh", "asinh", "atan", "erf", "sign", "floor")


def _outwards(low: Array, high: Array, share: float = _ROUNDING, least: float = 0.0) -> Range:
    """An end that is nan becomes infinite."""
    low, high = np.minimum(low, _HUGE), np.maximum(high, -_HUGE)
    return np.fmax(low - (abs(low) * share + least), -np.inf), np.fmin(high + (abs(high) * share + least), np.inf)


def plus(a: Range, b: Range) -> Range:
    return _outwards(a[0] + b[0], a[1] + b[1])


def times(a: Range, b: Range) -> Range:
    corners = [x * y for x in a for y in b]
    low, high = _outwards(reduce(np.fmin, corners), reduce(np.fmax, corners), least=_TINY)
    return np.where((a[0] >= 0) & (b[0] >= 0), np.maximum(low, 0), low), high


def _absolute(x: Range) -> Range:
    return np.maximum(np.maximum(x[0], -x[1]), 0), np.maximum(-x[0], x[1])


def _whole_power(x: Range, n: int) -> Range:
    low, high = x if n % 2 else _absolute(x)
    ends = low ** float(n), high ** float(n)
    if n < 0:
        ends = (
            np.where(low >= 0, ends[1], np.where(high < 0, ends[1], np.nan)),
            np.where((low > 0) | (high < 0), ends[0], np.nan),
        )
    found = _outwards(*ends, _LIBRARY, _TINY)
    return np.where(low >= 0, np.maximum(found[0], 0), found[0]), found[1]


def _between(op: str, first: Array, last: Array) -> Range:
    """From the values at the places where a function is least and greatest."""
    floor, ceiling = TABLE[op].image
    low, high = _outwards(
        elementwise(op, first), elementwise(op, last), _LIBRARY, _LIBRARY if op in ("loggamma", "sin", "cos") else _TINY
    )
    return np.maximum(low, floor), np.minimum(high, ceiling)


def _function(op: str, x: Range) -> Range:
    if op in _RISING or op == "erfc":
        return _between(op, *x[:: -1 if op == "erfc" else 1])
    if op in ("abs", "cosh"):
        return _absolute(x) if op == "abs" else _between(op, *_absolute(x))
    whole = np.full(np.shape(x[0]), TABLE[op].image[0]), np.full(np.shape(x[0]), TABLE[op].image[1])
    if op in ("sin", "cos"):
        # Crests lie at even multiples of pi in this phase, and troughs at odd ones.
        first, last = _outwards(x[0] / np.pi - (op == "sin") / 2, x[1] / np.pi - (op == "sin") / 2, _LIBRARY, _LIBRARY)
        is_within = np.ceil(first / 2) > last / 2, np.ceil((first - 1) / 2) > (last - 1) / 2
        one, other = _between(op, x[0], x[0]), _between(op, x[1], x[1])
        return np.where(is_within[1], np.minimum(one[0], other[0]), -1), np.where(
            is_within[0], np.maximum(one[1], other[1]), 1
        )
    if op in ("gamma", "loggamma"):
        least = np.clip(GAMMA_TURN.low, *x)
        low, high = _between(op, least, x[0])[0], np.maximum(*(_between(op, least, end)[1] for end in x))
        return np.where(x[0] > 0, low, whole[0]), np.where(x[0] > 0, high, whole[1])
    return whole


class _Intervals(Arithmetic):
    def constant(self, node: Node) -> Range:
        low, high = enclose(node, {})
        return np.float64(low), np.float64(high)

    def column(self, value: Any, size: int) -> Array:
        return np.stack([np.broadcast_to(end, size) for end in _range(value)]).astype(float)

    def apply(self, node: Node, args: list[Any]) -> Any:
        op, args = node.op, list(map(_range, args))
        spend((12 + max(np.size(arg[0]) for arg in args) // 70) * max(len(args) - 1, 1) * (1 if op == "add" else 2))
        if op in ("add", "mul"):
            return reduce(plus if op == "add" else times, args)
        if op == "pow" and is_whole(node.args[1]):
            return _whole_power(args[0], int(node.args[1].value))
        if op == "pow":
            # A negative base needs a whole exponent, and 0^0 is 1.
            low, high = _function("exp", times(args[1], _function("log", _absolute(args[0]))))
            return np.where((args[0][0] < 0) & (node.args[1].op != "num"), -high, low), high
        if op in ("min", "max", "and", "or"):
            pick = np.minimum if op in ("min", "and") else np.maximum
            return reduce(pick, [arg[0] for arg in args]), reduce(pick, [arg[1] for arg in args])
        if op in SATISFYING:
            (a, b), (c, d) = args
            possible = {-1: a < d, 0: (a <= d) & (c <= b), 1: b > c}
            fails, holds = (
                reduce(np.logical_or, [possible[s] for s in possible if (s in SATISFYING[op]) == k]) for k in (0, 1)
            )
            return ~fails * 1.0, holds * 1.0
        if op == "piecewise":
            low, high = np.inf, -np.inf
            for value, (sure, possible) in zip(args[-2::-2], args[::-2], strict=True):
                low = np.where(sure, value[0], np.where(possible, np.minimum(value[0], low), low))
                high = np.where(sure, value[1], np.where(possible, np.maximum(value[1], high), high))
            return np.where(low <= high, low, -np.inf), np.where(low <= high, high, np.inf)
        return _function(op, args[-1])


def _range(value: Any) -> Range:
    return (value * 1.0, value * 1.0) if isinstance(value, np.bool_) else (value[0], value[1])


INTERVALS = _Intervals()
