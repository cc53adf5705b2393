"""Rigorous quadrature over a finite range, by Arb's Gauss-Legendre rule with error bounds from complex balls."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

from flint import acb, arb, ctx

from symverify.budget import UNITS_PER_SECOND, remaining, spend
from symverify.core.algebra import SATISFYING, canonical, is_whole
from symverify.core.functions import unfolded
from symverify.core.logic import elementary
from symverify.core.parts import branches_of
from symverify.numeric.balls import Ball, Unknown, ball, finite
from symverify.numeric.evaluate import evaluate
from symverify.syntax.tree import TRUE, Node

Complex: TypeAlias = Any
# Arb's error bound is right only if, when the flag is set, the value is nan unless the function is holomorphic.
Holomorphic: TypeAlias = Callable[[Complex, bool], Complex]

_NAN = acb("nan")
_EVALUATIONS = 20_000
_MEROMORPHIC = ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc", "gamma", "digamma", "zeta")
_FUNCTIONS: dict[str, Holomorphic] = {
    "log": lambda z, flag: z.log(analytic=flag),
    "abs": lambda z, flag: z.real_abs(analytic=flag),
    "sign": lambda z, flag: z.real_sgn(analytic=flag),
    "floor": lambda z, flag: z.real_floor(analytic=flag),
    "loggamma": lambda z, _: z.lgamma() if z.real > 0 else _NAN,
    "atan": lambda z, _: z.atan() if abs(z.imag) < 1 or z.real != 0 else _NAN,
    "asin": lambda z, flag: z.asin() if not flag or abs(z.real) < 1 or z.imag != 0 else _NAN,
}


def quadrature(body: Node, x: Node, low: Ball, high: Ball, bits: int) -> Ball:
    """A ball around the integral of a real function of x alone, aiming at an error of 2^-bits. Raises Unknown."""
    function = _compile(canonical(body), x)
    tolerance = arb(2) ** -bits

    units = body.size * (1 + bits // 100)
    allowed, calls = remaining() * UNITS_PER_SECOND / units, 0

    def integrand(z: Complex, flag: bool) -> Complex:
        # The exception that ends a limit cannot pass through Arb, so the work is spent afterwards.
        nonlocal calls
        calls += 1
        return function(z, flag) if calls <= allowed + 1 else _NAN

    total = acb.integral(integrand, low, high, rel_tol=tolerance, abs_tol=tolerance, eval_limit=_EVALUATIONS)
    spend(int(min(calls, allowed + 2)) * units)
    if not finite(total).imag.contains(0):
        raise Unknown
    return total.real


def _compile(node: Node, x: Node) -> Holomorphic:
    if node == x:
        return lambda z, _: z
    if x not in node.free:
        value = acb(ball(evaluate(node, bits=ctx.prec)))
        return lambda _z, _flag: value
    if node.op == "piecewise":
        return _piecewise(node, x)
    if (operation := _operation(node)) is None:
        if (definition := unfolded(node)) is None:
            raise Unknown
        return _compile(canonical(definition), x)
    parts = [_compile(arg, x) for arg in node.args]

    def function(z: Complex, flag: bool) -> Complex:
        values = [part(z, flag) for part in parts]
        # Some functions turn nan back into a bounded ball.
        return operation(values, flag) if all(value.is_finite() for value in values) else _NAN

    return function


def _operation(node: Node) -> Callable[[list[Complex], bool], Complex] | None:
    op = node.op
    if op in ("add", "mul"):
        return lambda values, _: reduce(getattr(operator, op), values)
    if op in ("min", "max"):
        return lambda values, flag: reduce(lambda a, b: getattr(a, f"real_{op}")(b, analytic=flag), values)
    if op == "pow" and is_whole(node.args[1]):
        return lambda values, _: values[0] ** int(node.args[1].value)
    if op == "pow":
        return lambda values, flag: values[0].pow(values[1], analytic=flag)
    if op in _MEROMORPHIC:
        return lambda values, _: getattr(values[0], op)()
    return (lambda values, flag: _FUNCTIONS[op](values[0], flag)) if op in _FUNCTIONS else None


def _piecewise(node: Node, x: Node) -> Holomorphic:
    branches = [(_compile(value, x), _test(c, x)) for value, c in branches_of(node)]

    def function(z: Complex, flag: bool) -> Complex:
        possible = []
        for value, test in branches:
            if (taken := test(z, flag)) is None and flag:
                return _NAN
            if taken is not False:
                possible.append(value(z, flag))
            if taken:
                return reduce(acb.union, possible) if all(part.is_finite() for part in possible) else _NAN
        return _NAN

    return function


def _test(condition: Node, x: Node) -> Callable[[Complex, bool], bool | None]:
    """The truth of the condition, if it is the same on the whole ball."""
    condition = elementary(condition)
    if condition == TRUE:
        return lambda _z, _flag: True
    if condition.op in ("and", "or"):
        parts, decisive = [_test(part, x) for part in condition.args], condition.op == "or"

        def connective(z: Complex, flag: bool) -> bool | None:
            found = {part(z, flag) for part in parts}
            return decisive if decisive in found else None if None in found else not decisive

        return connective
    if condition.op not in SATISFYING:
        raise Unknown
    difference = _compile(canonical(condition.args[0] - condition.args[1]), x)

    def comparison(z: Complex, flag: bool) -> bool | None:
        value = difference(z, flag)
        sign = (value.real > 0) - (value.real < 0)
        return sign in SATISFYING[condition.op] if sign and value.is_finite() else None

    return comparison
