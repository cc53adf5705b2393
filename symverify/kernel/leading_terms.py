"""One-sided limits, from the leading term of a normal form."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from symverify.core.functions import TABLE, instance
from symverify.kernel.consequences import Hypotheses
from symverify.kernel.semantics import Unreadable, conditions, infinite, literal, put
from symverify.syntax.tree import ONE, ZERO, Facts, Node, all_of, fresh, make, num


class _Term(NamedTuple):
    """(coefficient + o(1)) exp(exponent) t^-power log(1/t)^logs as t falls to 0. The coefficient may be 0."""

    coefficient: Node
    exponent: Node = ZERO
    power: Fraction = Fraction(0)
    logs: Fraction = Fraction(0)


def limit(term: Node, x: Node, point: Node, side: int, base: Hypotheses, interval: Facts) -> Node:
    """The finite limit as x comes to the point from the right (1) or the left (-1). Raises Unreadable.

    The term is defined on the interval, which reaches the point. `base` does not mention x.
    """
    t = fresh("t", term, point, *interval, *base.facts)
    path = {x: infinite(point) / t if infinite(point) else point + side * t}
    near = base.assuming(make("gt", t, 0), *[put(bound, path) for bound in interval])
    expansion = _Expansion(t, base, near)
    found = expansion.finite(expansion.of(near.normal_form(put(term, path))))
    if found is None:
        raise Unreadable
    return found


class _Expansion:
    def __init__(self, t: Node, base: Hypotheses, near: Hypotheses) -> None:
        self.t, self.base, self.near = t, base, near

    def sign(self, coefficient: Node) -> int:
        for sign in (1, -1):
            if self.base.holds(make("gt", sign * coefficient, 0)):
                return sign
        raise Unreadable

    def compare(self, a: _Term, b: _Term) -> int:
        """1 if the scale of a outgrows that of b, -1 for the reverse, and 0 if they are the same."""
        if a.exponent == b.exponent or self.near.normal_form(a.exponent - b.exponent) == ZERO:
            return (a[2:] > b[2:]) - (a[2:] < b[2:])
        gap = self.of(self.near.normal_form(a.exponent - b.exponent + (b.power - a.power) * make("log", self.t)))
        if self.compare(gap, _Term(ONE, logs=Fraction(1))) < 0:
            raise Unreadable
        return self.sign(gap.coefficient)

    def finite(self, term: _Term) -> Node | None:
        order = self.compare(term, _Term(ONE))
        return None if order > 0 else ZERO if order else term.coefficient

    def plus(self, a: _Term, b: _Term) -> _Term:
        order = self.compare(a, b)
        return a if order > 0 else b if order else a._replace(coefficient=a.coefficient + b.coefficient)

    def raised(self, a: _Term, r: Fraction) -> _Term:
        if not self.base.holds(all_of(conditions(coefficient := a.coefficient**r))):
            raise Unreadable
        return _Term(coefficient, ZERO if a.exponent == ZERO else r * a.exponent, r * a.power, r * a.logs)

    def of(self, term: Node) -> _Term:
        """Of a term in normal form."""
        op, args = term.op, term.args
        if self.t not in term.free or term == self.t:
            return _Term(ONE, power=Fraction(-1)) if term == self.t else _Term(term)
        if op == "add":
            return reduce(self.plus, map(self.of, args))
        if op == "mul":
            return reduce(_times, map(self.of, args))
        if op == "div":
            return _times(self.of(args[0]), self.raised(self.of(args[1]), Fraction(-1)))
        if op == "pow" and (r := literal(args[1])) is not None:
            return self.raised(self.of(args[0]), r)
        if op not in TABLE or len(args) > 1:
            raise Unreadable
        return self.function(op, args[0], self.of(args[0]))

    def function(self, op: str, argument: Node, inner: _Term) -> _Term:
        row = TABLE[op]
        if op == "abs":
            return inner._replace(coefficient=make("abs", inner.coefficient))
        if op == "log" and inner.exponent == ZERO and inner.power and self.sign(inner.coefficient) > 0:
            return _Term(num(inner.power), logs=Fraction(1))
        if (place := self.finite(inner)) is not None:
            if self.base.holds(all_of([*conditions(make(op, place)), instance(row.continuous, place)])):
                return _Term(make(op, place))
        elif op == "exp":
            return _Term(ONE, argument)
        elif row.at_infinity:
            return _Term(instance(row.at_infinity) * (1 if self.sign(inner.coefficient) > 0 else row.parity))
        elif op in ("sin", "cos"):
            return _Term(ZERO, logs=Fraction(1))
        raise Unreadable


def _times(a: _Term, b: _Term) -> _Term:
    exponent = b.exponent if a.exponent == ZERO else a.exponent if b.exponent == ZERO else a.exponent + b.exponent
    return _Term(a.coefficient * b.coefficient, exponent, a.power + b.power, a.logs + b.logs)
