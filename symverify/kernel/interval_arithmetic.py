"""Enclosures, as pairs of exact Arb numbers that may be infinite. One holds each value where the term is defined."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from symverify.budget import spend
from symverify.core.functions import TABLE, instance
from symverify.kernel.regularity import definition, derivative, smoothness
from symverify.kernel.semantics import Unreadable, branches, infinite, literal, slack
from symverify.kernel.sign_sets import NEGATIVE, POSITIVE, SATISFYING, ZERO_SIGN
from symverify.syntax.tree import BY_CASES, COMPARISONS, EULER, FALSE, PI, TRUE, Node

_ZERO, _ONE, _BELOW, _ABOVE = arb(0), arb(1), arb("-inf"), arb("inf")


class Interval(NamedTuple):
    low: Any
    high: Any

    @property
    def signs(self) -> int:
        low, high = self
        return int((low < 0) * NEGATIVE | (low <= 0 <= high) * ZERO_SIGN | (high > 0) * POSITIVE)

    @property
    def is_finite(self) -> bool:
        return bool(self.low.is_finite() and self.high.is_finite())

    def within(self, other: Interval) -> Interval:
        return Interval(max(self.low, other.low), min(self.high, other.high))


Box: TypeAlias = Mapping[Node, Interval]
WHOLE = Interval(_BELOW, _ABOVE)


def around(ball: Any) -> Interval:
    return Interval(ball.lower(), ball.upper()) if ball.is_finite() else WHOLE


def exactly(end: Any) -> Fraction:
    mantissa, exponent = end.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def _plus(a: Interval, b: Interval) -> Interval:
    return Interval(around(a.low + b.low).low, around(a.high + b.high).high)


def _product(a: Any, b: Any) -> Interval:
    if a.is_zero() or b.is_zero():
        return Interval(_ZERO, _ZERO)
    if (ball := a * b).is_finite():
        return around(ball)
    return Interval(_ABOVE, _ABOVE) if (a > 0) == (b > 0) else Interval(_BELOW, _BELOW)


def _hull(parts: Sequence[Interval]) -> Interval:
    return Interval(min([part.low for part in parts]), max([part.high for part in parts]))


def _times(a: Interval, b: Interval) -> Interval:
    if a.low >= 0 and b.low >= 0:
        return Interval(_product(a.low, b.low).low, _product(a.high, b.high).high)
    return _hull([_product(x, y) for x in a for y in b])


def _negative(a: Interval) -> Interval:
    return Interval(around(-a.high).low, around(-a.low).high)


def _size(a: Interval) -> Interval:
    return Interval(max(a.low, _negative(a).low, _ZERO), max(a.high, _negative(a).high))


def _reciprocal(a: Interval) -> Interval:
    if a.low >= 0 and a.high > 0:
        return Interval(max(around(1 / a.high).low, _ZERO), around(1 / a.low).high)
    return _negative(_reciprocal(_negative(a))) if a.high <= 0 and a.low < 0 else WHOLE


def _whole_power(a: Interval, n: int) -> Interval:
    if n <= 1:
        return a if n == 1 else _reciprocal(_whole_power(a, -n)) if n else Interval(_ONE, _ONE)
    if n % 2 == 0:
        half = _size(_whole_power(a, n // 2))
        return _times(half, half)
    low, high = (around(end**n) if not end.is_zero() else Interval(end, end) for end in a)
    return Interval(low.low, high.high)


def _monotone(op: str, a: Interval) -> Interval:
    """From the two ends, since Arb is loose on a wide ball. An end outside the domain gives no bound."""
    row = TABLE[op]
    first, last = (around(row.ball(end)) if row.ball and end.is_finite() else WHOLE for end in a[:: row.trend])
    return Interval(first.low, last.high).within(Interval(*map(arb, row.image)))


class Evaluator:
    """The box bounds some symbols and entries. The precision is FLINT's current one."""

    def __init__(self, box: Box) -> None:
        self._known = dict(box)

    def __call__(self, term: Node) -> Interval:
        if (found := self._known.get(term)) is None:
            spend(8)
            found = self._known[term] = self._enclosure(term)
        return found

    def _enclosure(self, term: Node) -> Interval:
        op, args = term.op, term.args
        if op == "num":
            return around(arb(fmpq(*term.value.as_integer_ratio())))
        if term in (PI, EULER):
            return around(arb.pi() if term == PI else arb.const_e())
        if op in ("add", "mul"):
            return reduce(_plus if op == "add" else _times, map(self, args))
        if op == "neg":
            return _negative(self(args[0]))
        if op == "div":
            return _times(self(args[0]), _reciprocal(self(args[1])))
        if op == "pow":
            return self._power(self(args[0]), args[1])
        if op in BY_CASES:
            return _hull([self(value) for value, case in branches(term) if self.truth(case) is not False] or [WHOLE])
        return self._function(term) if op in TABLE else WHOLE

    def _power(self, base: Interval, exponent: Node) -> Interval:
        value = literal(exponent)
        if value is not None and value.denominator == 1 and abs(value) < 1 << 60:
            return _whole_power(base, int(value))
        signed = base.low < 0 and (value is None or value.denominator == 1)
        size = _size(base) if signed else base.within(Interval(_ZERO, _ABOVE))
        if size.high <= 0:
            return Interval(_ZERO, _ONE)
        found = _monotone("exp", _times(self(exponent), _monotone("log", size)))
        return _hull([found, _negative(found)]) if signed else found

    def _function(self, term: Node) -> Interval:
        op, row, args = term.op, TABLE[term.op], [self(arg) for arg in term.args]
        x, image = args[-1], Interval(*map(arb, row.image))
        if op in ("min", "max"):
            return Interval(*map(min if op == "min" else max, zip(*args, strict=True)))
        if op == "abs":
            return _size(x)
        if op == "sign":
            return Interval(*(arb((end > 0) - (end < 0)) for end in x))
        if op == "floor":
            return Interval(around(x.low.floor()).low, around(x.high.floor()).high)
        if row.trend and len(args) == 1 and self.truth(instance(row.regular, *term.args)):
            return _monotone(op, x)
        if (other := definition(term)) is not None:
            return self(other).within(image)
        if row.ball and all(arg.is_finite for arg in args):
            return around(row.ball(*[arg.low.union(arg.high) for arg in args])).within(image)
        return image

    def truth(self, formula: Node) -> bool | None:
        """True if a normal formula holds wherever its terms are defined in the box, and False if nowhere."""
        if formula.op in ("and", "or"):
            found, decisive = {self.truth(part) for part in formula.args}, formula.op == "or"
            return decisive if decisive in found else None if None in found else not decisive
        if formula.op not in COMPARISONS:
            return {TRUE: True, FALSE: False}.get(formula)
        term, op = slack(formula)
        signs = self(term).signs
        return False if not signs & SATISFYING[op] else None if signs & ~SATISFYING[op] else True


def between(low: Node, high: Node) -> Interval:
    """An interval that holds all that lies between two closed terms."""
    closed = Evaluator({})
    return Interval(_BELOW if infinite(low) else closed(low).low, _ABOVE if infinite(high) else closed(high).high)


def _narrowed(term: Node, box: Box, on: Evaluator, order: int) -> Interval:
    """The natural enclosure, narrowed by the mean value theorem up to `order` times."""
    natural = on(term)
    if not order or not natural.signs & ZERO_SIGN or not all(side.is_finite for side in box.values()):
        return natural
    try:
        if not all(on.truth(condition) for x in box for condition in smoothness(term, x)):
            return natural
        derivs = {x: _narrowed(derivative(term, x), box, on, order - 1) for x in box}
    except Unreadable:
        return natural
    ends = []
    for end in (0, 1):
        # About the corner where a monotone function is least, and then where it is greatest.
        centre = {
            x: box[x][end] if deriv.low >= 0 else box[x][1 - end] if deriv.high <= 0 else _middle(box[x])
            for x, deriv in derivs.items()
        }
        points = {x: Interval(value, value) for x, value in centre.items()}
        changes = [_times(deriv, _plus(box[x], _negative(points[x]))) for x, deriv in derivs.items()]
        ends.append(reduce(_plus, changes, Evaluator(points)(term))[end])
    return natural.within(Interval(*ends))


def _middle(side: Interval) -> Any:
    low, high = side
    wide = low * high > 0 and not 1 / 16 < high / low < 16
    middle = ((low * high).sqrt() * high.sgn() if wide else (low + high) / 2).mid()
    return min(max(middle, low), high)


def is_positive(term: Node, box: Box, constraints: Sequence[Node], pieces: int) -> bool:
    """Whether so many pieces show it, for the points of the box where the constraints hold and the term is defined."""
    stack = [dict(box)]
    for _ in range(pieces):
        if not stack:
            break
        piece = stack.pop()
        on = Evaluator(piece)
        if any(on.truth(constraint) is False for constraint in constraints):
            continue
        if (signs := _narrowed(term, piece, on, 3 if len(box) == 1 else 1).signs) == POSITIVE:
            continue
        if not all(side.is_finite for side in piece.values()) or (signs == NEGATIVE and len(box) == 1):
            return False
        x = max(piece, key=lambda x: float(piece[x].high - piece[x].low) / (float(box[x].high - box[x].low) or 1))
        middle = _middle(piece[x])
        stack += [{**piece, x: Interval(piece[x].low, middle)}, {**piece, x: Interval(middle, piece[x].high)}]
    return not stack
