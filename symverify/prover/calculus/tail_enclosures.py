"""Bounds on what a series or an integral holds beyond a cut. Each rests on a sign that is proved out to infinity."""

import math
import operator
from fractions import Fraction
from functools import reduce

from flint import arb, ctx

from symverify.core.algebra import add, apply, at, factors, is_whole, mul, power, split_power
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.numeric.balls import Ball, ball
from symverify.numeric.evaluate import evaluate
from symverify.numeric.intervals import Box, around, enclose
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.combinations import powers_of, spread
from symverify.prover.calculus.convergence import oscillation
from symverify.prover.calculus.pieces import quickly
from symverify.prover.conditions import all_evident, evident
from symverify.prover.limits import limit
from symverify.prover.normal_forms import expand, is_zero
from symverify.syntax.tree import INFINITY, MINUS_ONE, ONE, ZERO, Facts, Node, make, num

_DECAYS = (Fraction(2), Fraction(5, 4), Fraction(101, 100))
# B_2m/(2m)!
_BERNOULLI = (Fraction(1, 12), Fraction(-1, 720), Fraction(1, 30240))
_MAX_VANISHING = 4


def value_of(node: Node) -> Ball:
    return ball(evaluate(node, bits=ctx.prec))


def _within(size: Ball) -> Ball:
    return size.abs_upper() * arb(0, 1)


def _beyond(x: Node, cut: Node) -> Box:
    return {x: (around(cut.value).low, math.inf)}


def majorant(body: Node, x: Node, cut: Node) -> Ball | None:
    """A ball around both the integral beyond the cut and the sum of the terms after it."""
    whole = _product_majorant(body, x, cut)
    if whole is not None or len(combination := spread(body, x)) < 2:
        return whole
    parts = [_product_majorant(mul(coefficient, part), x, cut) for part, coefficient in combination.items()]
    return None if any(part is None for part in parts) else reduce(operator.add, parts)


def _product_majorant(body: Node, x: Node, cut: Node) -> Ball | None:
    """If x^p h(x) falls in size, the tail of h is at most cut |h(cut)|/(p - 1)."""
    bounds = [_bound(factor, x, cut) for factor in factors(body)]
    size, h, far = math.prod(size for size, _ in bounds), mul(*[shape for _, shape in bounds]), (make("ge", x, cut),)
    if not all_evident((*smoothness(h, x), *(make("ne", factor, 0) for factor in factors(h))), far):
        return None
    rate = add(*[expand(derivative(factor, x) / factor, far) for factor in factors(h)])
    steepest = enclose(rate, _beyond(x, cut)).high * around(cut.value).low
    for p in _DECAYS:
        if steepest < -2 * p or evident(falls := make("le", x * rate, -p), far) or quickly(falls, far):
            return _within(size * value_of(at(h * x, x, cut)) / ball(p - 1))
    return None


def _bound(factor: Node, x: Node, cut: Node) -> tuple[Ball, Node]:
    """c and h such that |factor| <= c |h| beyond the cut, with h simpler if that loses little."""
    base, exponent = split_power(factor)
    if x not in factor.free:
        return abs(value_of(factor)), ONE
    if x not in base.free:
        return arb(1), factor if factor.op == "exp" else power(apply("abs", base), exponent)
    if base != x and exponent.op == "num" and (found := _vanishing(base, x, cut)) is not None:
        order, low, high = found
        return arb(high if exponent.value > 0 else low) ** ball(exponent.value), power(x, mul(num(-order), exponent))
    box = _beyond(x, cut)
    if base.op in ("log", "sin", "atan") and exponent.op == "num" and exponent.value > 0:
        # log(1 + z), sin z and atan z are at most 2 |z| in size, if |z| < 1/2.
        z = expand(base.args[0] - int(base.op == "log"))
        if z.op != "add" and max(map(abs, enclose(z, box))) < 0.5 and is_whole(exponent):
            return arb(2) ** int(exponent.value), power(z, exponent)
    low, high = enclose(factor, box)
    steady = low > 0 or high < 0 or not factor.ops.isdisjoint(("sin", "cos"))
    return (arb(max(-low, high)), ONE) if steady and math.isfinite(high - low) else (arb(1), factor)


def _vanishing(node: Node, x: Node, cut: Node) -> tuple[int, float, float] | None:
    """j, and positive bounds on |node| x^j, by Taylor's theorem in 1/x."""
    function, reach = at(node, x, 1 / x), around(1 / cut.value).high
    if not all_evident(smoothness(function, x), (make("ge", x, 0), make("le", x, 1 / cut))):
        return None
    for order in range(_MAX_VANISHING + 1):
        if not is_zero(at(function, x, ZERO)):
            low, high = enclose(function / math.factorial(order), {x: (0.0, reach)})
            least, most = sorted((abs(low), abs(high)))
            return (order, least, most) if low * high > 0 and math.isfinite(most) else None
        function = derivative(function, x)
    return None


def _derivatives(body: Node, x: Node, count: int, far: Facts) -> list[Node] | None:
    """The term and so many derivatives, if the last keeps its sign."""
    found = [body]
    for _ in range(count):
        found.append(derivative(found[-1], x))
    if not all_evident(smoothness(body, x), far) or "derivative" in found[-1].ops:
        return None
    signs = [make(op, found[-1], 0) for op in ("ge", "le")]
    return (
        found if any(evident(s, far) for s in signs) or (count <= 2 and any(quickly(s, far) for s in signs)) else None
    )


def euler_maclaurin(body: Node, over: Range) -> Ball | None:
    """The sum of the terms after the first, less the integral. A series must converge.

    Where the derivative of order 2m keeps its sign, the remainder is at most twice the term with B_2m.
    """

    def change(node: Node) -> Ball:
        return (value_of(at(node, over.x, over.high)) if over.finite else 0) - value_of(at(node, over.x, over.low))

    if not body.ops.isdisjoint(("gamma", "factorial", "binomial", "sin", "cos")):
        return None
    for m in range(len(_BERNOULLI), 0, -1):
        if (derivs := _derivatives(body, over.x, 2 * m, over.facts[1:])) is not None:
            *kept, last = (ball(_BERNOULLI[i]) * change(derivs[2 * i + 1]) for i in range(m))
            return change(body) / 2 + sum(kept) + _within(2 * last)
    return None


def oscillating(body: Node, x: Node, cut: Node, *, whole: bool) -> Ball | None:
    """What lies beyond the cut, of a convergent wave with a monotone size, by Abel's inequality.

    Of alternating terms with convex sizes, the sum is close to half the first.
    """
    if (wave := oscillation(body, x, whole)) is None:
        return None
    (size, frequency), far = wave, (make("ge", x, cut),)
    if MINUS_ONE in powers_of(body) and frequency == ONE and _derivatives(size, x, 2, far) is not None:
        first, second = (value_of(at(body, x, cut + step)) for step in (1, 2))
        return first / 2 + _within((first + second) / 2)
    end = limit(size, x, INFINITY, "", ())
    if end is None or end.value != ZERO or _derivatives(size, x, 1, far) is None:
        return None
    return _within(value_of(at(size, x, cut) / frequency))
