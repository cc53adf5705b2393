"""One-sided limits, from the leading term of a normal form."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import cached_property, reduce
from typing import NamedTuple

from symverify.core.functions import TABLE, instance
from symverify.kernel.consequences import Hypotheses
from symverify.kernel.regularity import continuity, derivative, smoothness
from symverify.kernel.semantics import Unreadable, conditions, infinite, literal, needs, normal, put, slack
from symverify.syntax.tree import COMPARISONS, INFINITY, ONE, ZERO, Facts, Node, all_of, fresh, make, num

_MAX_DERIVATIVES = 6


class _Term(NamedTuple):
    """(coefficient + o(1)) exp(exponent) t^-power log(1/t)^logs as t falls to 0. The coefficient may be 0."""

    coefficient: Node
    exponent: Node = ZERO
    power: Fraction = Fraction(0)
    logs: Fraction = Fraction(0)


class Approach:
    """x comes to the point from the right (1) or the left (-1), through an interval. `base` does not mention x.

    Terms are to be defined on the interval, and the answers hold wherever the interval reaches the point.
    """

    def __init__(self, x: Node, point: Node, side: int, base: Hypotheses, interval: Facts = ()) -> None:
        self._t = t = fresh("t#", point, *interval, *base.facts)
        self._path = {x: infinite(point) / t if infinite(point) else point + side * t}
        self._x, self._point, self._base, self._interval = x, point, base, interval

    @cached_property
    def _near(self) -> Hypotheses:
        return self._base.assuming(make("gt", self._t, 0), *[put(bound, self._path) for bound in self._interval])

    @cached_property
    def _expansion(self) -> _Expansion:
        return _Expansion(self._t, self._base, self._near)

    def _along(self, node: Node) -> Node:
        if self._t in node.free:
            raise Unreadable
        return put(node, self._path)

    def limit(self, term: Node) -> Node:
        """It may be infinite. Raises Unreadable."""
        if not infinite(self._point):
            with suppress(Unreadable):
                there = {self._x: self._point}
                if self._base.is_plain(put(all_of([*conditions(self._point), *continuity(term, self._x)]), there)):
                    return put(term, there)
        elif self._interval:
            # Far out, the bounds seldom matter, and without them all approaches share one normal form.
            with suppress(Unreadable):
                return Approach(self._x, self._point, 1, self._base).limit(term)
        return self._limit(self._along(term), _MAX_DERIVATIVES)

    def _limit(self, term: Node, derivatives: int) -> Node:
        form = self._near.normal_form(term)
        with suppress(Unreadable):
            leading = self._expansion.of(form)
            found = self._expansion.finite(leading)
            return found or (INFINITY if self._expansion.sign(leading.coefficient) > 0 else -INFINITY)
        # L'Hopital's rule, for leading terms that cancel.
        if form.op != "div" or not derivatives or not self._eventually(all_of(smoothness(form, self._t))):
            raise Unreadable
        if not all(self._base.holds(make("eq", self._limit(part, 0), 0)) for part in form.args):
            raise Unreadable
        top, bottom = (derivative(part, self._t) for part in form.args)
        if not self._eventually(make("ne", bottom, 0)):
            raise Unreadable
        return self._limit(top / bottom, derivatives - 1)

    def eventually(self, formula: Node) -> bool:
        """Whether it is shown to hold at all x that are near enough."""
        return self._eventually(self._along(formula))

    def _eventually(self, formula: Node) -> bool:
        formula = normal(formula)
        if self._near.is_plain(formula):
            return True
        if formula.op in ("and", "or"):
            return (all if formula.op == "and" else any)(map(self._eventually, formula.args))
        if formula.op in COMPARISONS and formula.op != "eq" and all(map(self._eventually, needs(formula))):
            term, op = slack(formula)
            with suppress(Unreadable):
                leading = self._expansion.of(self._near.normal_form(term))
                return self._expansion.sign(leading.coefficient) > 0 or op == "ne"
        return self._near.holds(formula)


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
