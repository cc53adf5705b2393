"""The sign of a rational function between rational ends, by Descartes' rule. It is the quick way for most risks."""

from __future__ import annotations

from typing import Any

from flint import fmpq, fmpq_poly

from symverify.budget import memo, spend
from symverify.kernel.semantics import infinite, literal
from symverify.syntax.tree import Node

_X, _ONE = fmpq_poly([0, 1]), fmpq_poly([1])
_RATIONAL = frozenset({"num", "sym", "add", "neg", "mul", "div", "pow"})
_MAX_DEGREE = 60


def has_positive_coefficients(term: Node, x: Node, low: Node, high: Node) -> bool:
    """Once the interval is mapped to the positive numbers. The term is then defined and positive on it."""
    a, b = (None if (end := literal(node)) is None else fmpq(*end.as_integer_ratio()) for node in (low, high))
    if term.free != {x} or not term.ops <= _RATIONAL or (parts := _fraction(term)) is None:
        return False
    polynomial = parts[0] * parts[1]
    spend(20 + 2 * polynomial.degree())
    if a is not None and b is not None:
        # x = a + (b - a)/(1 + u), times a power of 1 + u.
        polynomial = fmpq_poly(polynomial(a + (b - a) * _X).coeffs()[::-1])(_X + 1)
    elif a is not None and infinite(high) > 0:
        polynomial = polynomial(a + _X)
    elif b is not None and infinite(low) < 0:
        polynomial = polynomial(b - _X)
    else:
        return False
    return not polynomial.is_zero() and all(coefficient >= 0 for coefficient in polynomial.coeffs())


@memo
def _fraction(term: Node) -> tuple[Any, Any] | None:
    """A top and a bottom in the one symbol. Nothing is cancelled, so the bottom is 0 wherever the term is undefined."""
    if not term.args:
        return _X if term.op == "sym" else _ONE * fmpq(*term.value.as_integer_ratio()), _ONE
    parts = [part for arg in term.args if (part := _fraction(arg)) is not None]
    if len(parts) < len(term.args):
        return None
    top, bottom = parts[0]
    if term.op == "neg":
        top = -top
    elif term.op == "pow":
        n = literal(term.args[1])
        if not n or n.denominator != 1 or abs(n) * max(top.degree(), bottom.degree(), 1) > _MAX_DEGREE:
            return None
        top, bottom = (top, bottom) if n > 0 else (bottom * bottom, top * bottom)
        top, bottom = top ** abs(int(n)), bottom ** abs(int(n))
    if term.op != "pow":
        for over, under in parts[1:]:
            if term.op == "div":
                over, under = under * under, over * under
            top, bottom = top * under + over * bottom if term.op == "add" else top * over, bottom * under
    return (top, bottom) if max(top.degree(), bottom.degree()) <= _MAX_DEGREE else None
