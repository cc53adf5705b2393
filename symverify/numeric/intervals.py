"""The range of a term over a box, in doubles that are rounded outwards. Ends may be infinite.

An enclosure holds every value that the term takes where it is defined in the box. It does not show that it is defined.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple, TypeAlias

from flint import arb

from symverify.budget import memo, spend
from symverify.core.algebra import SATISFYING, canonical, exact_value
from symverify.core.functions import INCOMPLETE, TABLE, instance, unfolded
from symverify.core.logic import elementary
from symverify.core.parts import branches_of
from symverify.numeric.balls import Ball, Real, ball
from symverify.numeric.evaluate import evaluate
from symverify.syntax.tree import FALSE, TRUE, Node

INF = math.inf


class Interval(NamedTuple):
    low: float
    high: float


Box: TypeAlias = Mapping[Node, tuple[float, float]]
WHOLE = Interval(-INF, INF)
# Brackets the minimizer of the gamma function.
GAMMA_TURN = Interval(1.4616321449683, 1.4616321449684)


def _down(x: float) -> float:
    return math.nextafter(x, -INF)


def _up(x: float) -> float:
    return math.nextafter(x, INF)


def around(value: Real) -> Interval:
    """Doubles on either side of a rational or a ball."""
    if type(value) is Fraction:
        if abs(value) > 1e308:
            return Interval(1e308, INF) if value > 0 else Interval(-INF, -1e308)
        near = float(value)
        return Interval(near if near <= value else _down(near), near if near >= value else _up(near))
    if not ball(value).is_finite():
        return WHOLE
    low, high = _down(float(ball(value).lower())), _up(float(ball(value).upper()))
    return Interval(max(low, 0.0) if value >= 0 else low, min(high, 0.0) if value <= 0 else high)


def enclose(node: Node, box: Box) -> Interval:
    """The box may bound any canonical subterm, not only symbols. What it does not bound is any real number."""
    return _enclose(canonical(node), box)


def _enclose(node: Node, box: Box) -> Interval:
    if not node.free and (known := _constant(node)) is not None:
        return known
    op = node.op
    if op == "sym":
        return Interval(*box.get(node, WHOLE))
    spend(5)
    if op == "add":
        found = reduce(plus, [_enclose(arg, box) for arg in node.args])
    elif op == "mul":
        found = reduce(times, [_enclose(arg, box) for arg in node.args])
    elif op == "pow":
        found = _power(_enclose(node.args[0], box), node.args[1], box)
    elif op == "piecewise":
        found = _piecewise(node, box)
    else:
        found = _function(node, box) if op in TABLE else WHOLE
    low, high = box.get(node, WHOLE)
    return Interval(max(found.low, low), min(found.high, high)) if low <= found.high and found.low <= high else found


@memo
def _constant(node: Node) -> Interval | None:
    try:
        return around(evaluate(node))
    except ArithmeticError:
        return None


def _sum(a: float, b: float, outward: float) -> float:
    total = a + b
    if math.isnan(total):
        return outward
    # The sum is exact when both differences give the other term back.
    return total if total - a == b and total - b == a else math.nextafter(total, outward)


def plus(a: Interval, b: Interval) -> Interval:
    return Interval(_sum(a.low, b.low, -INF), _sum(a.high, b.high, INF))


def _product(a: float, b: float, outward: float) -> float:
    if not a or not b:
        return 0.0
    if abs(a) == 1 or abs(b) == 1:
        return a * b
    rounded = math.nextafter(a * b, outward)
    return max(rounded, 0.0) if (a > 0) == (b > 0) else min(rounded, 0.0)


def times(a: Interval, b: Interval) -> Interval:
    if a.low >= 0 and b.low >= 0:
        return Interval(_product(a.low, b.low, -INF), _product(a.high, b.high, INF))
    pairs = [(x, y) for x in a for y in b]
    return Interval(min([_product(x, y, -INF) for x, y in pairs]), max([_product(x, y, INF) for x, y in pairs]))


def _reciprocal(x: Interval) -> Interval:
    if x.low < 0 < x.high or x.high <= 0 <= x.low:
        return WHOLE
    if x.high <= 0:
        return _negative(_reciprocal(_negative(x)))
    return Interval(
        1.0 if x.high == 1 else max(_down(1 / x.high), 0.0), 1.0 if x.low == 1 else _up(1 / x.low) if x.low else INF
    )


def _negative(x: Interval) -> Interval:
    return Interval(-x.high, -x.low)


def _absolute(x: Interval) -> Interval:
    return Interval(max(x.low, -x.high, 0.0), max(-x.low, x.high))


def _hull(*parts: Interval) -> Interval:
    return Interval(min(part.low for part in parts), max(part.high for part in parts))


def _whole_power(x: Interval, n: int) -> Interval:
    if n < 0:
        return _reciprocal(_whole_power(x, -n))
    if n == 1:
        return x
    if n % 2 == 0:
        half = _absolute(_whole_power(x, n // 2))
        return times(half, half)
    low, high = (times(end, _whole_power(end, n - 1)) for end in (Interval(x.low, x.low), Interval(x.high, x.high)))
    return Interval(low.low, high.high)


def _power(base: Interval, exponent: Node, box: Box) -> Interval:
    if exponent.op == "num" and exponent.value.denominator == 1 and abs(exponent.value) < 1 << 60:
        return _whole_power(base, int(exponent.value))
    negative = base.low < 0 and (exponent.op != "num" or exponent.value.denominator == 1)
    size = _absolute(base) if negative else Interval(max(base.low, 0.0), max(base.high, 0.0))
    if size.high == 0:
        return Interval(0.0, 1.0)
    found = _monotone("exp", times(_enclose(exponent, box), _monotone("log", size)))
    return Interval(-found.high, found.high) if negative else found


@memo
def _at(op: str, *args: float) -> Interval:
    if not all(map(math.isfinite, args)):
        return WHOLE
    if args[0] in (0, 1) and (exact := exact_value(op, *map(Fraction, args))) is not None:
        return around(exact)
    function: Callable[..., Ball] | None = TABLE[op].ball
    return around(function(*map(arb, args))) if function else WHOLE


def _monotone(op: str, x: Interval) -> Interval:
    """From the two ends: Arb is loose on a wide ball."""
    row = TABLE[op]
    first, last = x if row.trend > 0 else x[::-1]
    return Interval(max(_at(op, first).low, row.image[0]), min(_at(op, last).high, row.image[1]))


def _wave(op: str, x: Interval) -> Interval:
    if not x.high - x.low < 7 or max(-x.low, x.high) > 1e12:
        return Interval(-1.0, 1.0)
    low, high = _hull(_at(op, x.low), _at(op, x.high))
    # Crests lie at even multiples of pi in this phase, and troughs at odd ones.
    phase = plus(times(x, _PER_PI), Interval(-0.5, -0.5) if op == "sin" else Interval(0.0, 0.0))
    turns = range(math.ceil(phase.low), math.floor(phase.high) + 1)
    return Interval(
        -1.0 if any(k % 2 for k in turns) else max(low, -1.0), 1.0 if any(k % 2 == 0 for k in turns) else min(high, 1.0)
    )


_PER_PI = around(1 / arb.pi())


def _function(node: Node, box: Box) -> Interval:
    op, row = node.op, TABLE[node.op]
    args = [_enclose(arg, box) for arg in node.args]
    x = args[-1]
    if op in ("min", "max"):
        pick = min if op == "min" else max
        return Interval(pick(arg.low for arg in args), pick(arg.high for arg in args))
    if op == "abs":
        return _absolute(x)
    if op in ("sign", "floor") and row.floating:
        return Interval(*(end if op == "floor" and math.isinf(end) else float(row.floating(end)) for end in x))
    if op in ("sin", "cos"):
        return _wave(op, x)
    if op == "cosh":
        return Interval(max(_at(op, _absolute(x).low).low, 1.0), _at(op, _absolute(x).high).high)
    if op in ("gamma", "loggamma") and x.low >= 0:
        turn = GAMMA_TURN.low <= x.high and x.low <= GAMMA_TURN.high
        least = _at(op, min(max(x.low, GAMMA_TURN.low), x.high)).low - 1e-12 * turn
        return Interval(least, max(_at(op, x.low).high, _at(op, x.high).high))
    if op == "polygamma" and x.low >= 0 and args[0].low == args[0].high >= 1:
        near, far = _at(op, args[0].low, x.low), _at(op, args[0].low, x.high)
        return Interval(max(far.low, 0.0), near.high) if args[0].low % 2 else Interval(near.low, min(far.high, 0.0))
    if op in INCOMPLETE:
        return _incomplete(op, args)
    if row.trend and row.ball and satisfied(instance(row.regular, *node.args), box):
        return _monotone(op, x)
    definition = unfolded(node)
    return enclose(definition, box) if definition is not None else Interval(*row.image)


def _incomplete(op: str, args: list[Interval]) -> Interval:
    """It is monotone in the end of its integral. Arb takes care of the parameters."""
    *parameters, x = args
    function, balls = TABLE[op].ball, [arb(low).union(arb(high)) for low, high in parameters]
    if function is None or not all(parameter > 0 and parameter.is_finite() for parameter in balls):
        return Interval(0.0, INF)
    spend(60)
    ends = (min(max(end, 0.0), 1.0 if op == "betainc" else INF) for end in x[:: -1 if op == "uppergamma" else 1])
    least, most = (around(function(*balls, arb(end))) if end < INF else WHOLE for end in ends)
    return Interval(max(least.low, 0.0), most.high)


def _piecewise(node: Node, box: Box) -> Interval:
    parts = []
    for value, condition in branches_of(node):
        if (taken := satisfied(condition, box)) is not False:
            parts.append(_enclose(value, box))
        if taken:
            break
    return _hull(*parts) if parts else WHOLE


def satisfied(formula: Node, box: Box) -> bool | None:
    """True if the formula holds wherever it is defined in the box, False if nowhere, and else None."""
    formula = elementary(formula)
    if formula.op in SATISFYING:
        low, high = enclose(formula.args[0] - formula.args[1], box)
        signs = {-1} if high < 0 else {1} if low > 0 else {0, -(low < 0), int(high > 0)}
        return (
            True
            if signs.issubset(SATISFYING[formula.op])
            else False
            if signs.isdisjoint(SATISFYING[formula.op])
            else None
        )
    if formula.op in ("and", "or"):
        found, decisive = {satisfied(part, box) for part in formula.args}, formula.op == "or"
        return decisive if decisive in found else None if None in found else not decisive
    return True if formula == TRUE else False if formula == FALSE else None
