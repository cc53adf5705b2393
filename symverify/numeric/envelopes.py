"""Rigorous values of integrals and series with no constants, whose tails are bounded by interval arithmetic alone.

Beyond a cut, a term or the logarithm of its size lies in an *envelope*: a sum of the functions x^r log(x)^j, each with
an interval for its coefficient. No proof is searched for, so the work is small and can be foreseen.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from flint import arb, ctx

from symverify.budget import memo, spend
from symverify.core.algebra import at, canonical, is_whole, negate, scale, split_constant
from symverify.core.domain import conditions, smoothness
from symverify.core.functions import unfolded
from symverify.core.logic import involves_infinity
from symverify.core.parts import branches_of
from symverify.numeric.balls import Ball, Unknown, ball, ends
from symverify.numeric.evaluate import evaluate, holds
from symverify.numeric.intervals import Interval, around, enclose, plus, satisfied, times
from symverify.numeric.quadrature import quadrature
from symverify.syntax.tree import HALF, INFINITY, ONE, Node, make, num

Order = tuple[Fraction, int]
Envelope = dict[Order, Interval]
_ONE, _LOG, _ZERO = (Fraction(0), 0), (Fraction(0), 1), Interval(0.0, 0.0)
_MAX_TERMS = 4096


def _sum(parts: Iterable[Envelope]) -> Envelope:
    total: Envelope = {}
    for order, weight in (item for part in parts for item in part.items()):
        total[order] = plus(total.get(order, _ZERO), weight)
    return {order: weight for order, weight in total.items() if weight != _ZERO}


def _product(first: Envelope, second: Envelope) -> Envelope:
    spend(12 * len(first) * len(second))
    return _sum({(r + s, j + k): times(a, b)} for (r, j), a in first.items() for (s, k), b in second.items())


def _scaled(part: Envelope, low: float, high: float) -> Envelope:
    return _product(part, {_ONE: Interval(low, high)})


def _hull(parts: list[Envelope]) -> Envelope:
    weights = {order: [part.get(order, _ZERO) for part in parts] for part in parts for order in part}
    return {order: Interval(min(w.low for w in own), max(w.high for w in own)) for order, own in weights.items()}


def _log(value: float) -> Interval:
    return around(arb(value).log()) if 0 < value < math.inf else Interval(-math.inf, math.inf)


class _Tail:
    """What holds for x >= cut >= 3. Each method raises Unknown unless the term is defined there."""

    def __init__(self, x: Node, cut: int) -> None:
        self.x, self.cut, self.box = x, arb(cut), {x: (float(cut), math.inf)}

    def leading(self, envelope: Envelope, top: Order | None = None) -> tuple[Order, Interval]:
        """The envelope as a multiple of its highest function."""
        top, total = top or max(envelope, default=_ONE), _ZERO
        for (r, j), weight in envelope.items():
            if not ball(top[0] - r) * self.cut.log() >= j - top[1]:
                raise Unknown
            share = around(self.cut ** ball(r - top[0]) * self.cut.log() ** (j - top[1])).high
            total = plus(total, weight if (r, j) == top else times(weight, Interval(0.0, share)))
        return top, total

    def sign(self, node: Node) -> int:
        low, high = self.leading(self.value(node))[1]
        return (low > 0) - (high < 0)

    def value(self, node: Node) -> Envelope:
        op, args = node.op, node.args
        spend(8)
        if node == self.x:
            return {(Fraction(1), 0): Interval(1.0, 1.0)}
        if self.x not in node.free:
            return {_ONE: around(evaluate(node))}
        if op in ("add", "mul"):
            return _sum(map(self.value, args)) if op == "add" else reduce(_product, map(self.value, args))
        if op == "pow" and is_whole(args[1]) and 0 < args[1].value <= 12:
            return reduce(_product, [self.value(args[0])] * int(args[1].value))
        if op == "log" and (found := self.size(args[0]))[0] > 0:
            return found[1]
        if op == "abs":
            sign = self.sign(args[0])
            return _scaled(self.value(args[0]), sign or -1, sign or 1)
        if op == "asinh":
            return _scaled(self.value(args[0]), 0, 1)
        if op in ("min", "max"):
            return _hull(list(map(self.value, args)))
        if op == "piecewise":
            return _hull(list(map(self.value, self._branches(node))))
        if op in ("loggamma", "digamma") and enclose(u := args[0], self.box).low >= 1:
            # Stirling's bounds.
            main = canonical((u - HALF) * make("log", u) - u if op == "loggamma" else make("log", u))
            return _sum([self.value(main), {_ONE: Interval(0.9, 1.01) if op == "loggamma" else Interval(-1.0, 0.0)}])
        if math.isfinite(sum(found_range := enclose(node, self.box))) and self._is_defined(node):
            return {_ONE: found_range}
        if op == "exp" and self.sign(args[0]) > 0 and self.leading(self.value(args[0]))[0] > _LOG:
            order, (low, _) = self.leading(self.value(canonical(args[0] ** 2 / 2)))
            return {order: Interval(low, math.inf)}
        if op not in ("pow", "exp"):
            raise Unknown
        sign, size = self.size(node)
        if not size.keys() <= {_ONE, _LOG} or math.isinf((rate := size.get(_LOG, _ZERO)).high):
            raise Unknown
        most = around(arb(size.get(_ONE, _ZERO).high).exp()).high
        return {(Fraction(rate.high), 0): Interval(-most * (sign <= 0), most * (sign >= 0))}

    def _is_defined(self, node: Node) -> bool:
        return all(
            satisfied(c, self.box) or (c.op in ("gt", "ne") and self.size(canonical(c.args[0] - c.args[1]))[0] > 0)
            for c in conditions(node)
        )

    def _branches(self, node: Node) -> list[Node]:
        found = []
        for value, condition in branches_of(node):
            found += [value] * ((taken := satisfied(condition, self.box)) is not False)
            if taken:
                return found
        raise Unknown

    def size(self, node: Node) -> tuple[int, Envelope]:
        """The sign, or 0 if that is not known, and an envelope of the logarithm of the absolute value."""
        op, args = node.op if self.x in node.free else "", node.args
        if op == "mul":
            signs, sizes = zip(*map(self.size, args), strict=True)
            return math.prod(signs), _sum(sizes)
        if op == "pow":
            sign, size = self.size(args[0])
            if sign <= 0 and not (is_whole(args[1]) and (sign or args[1].value > 0)):
                raise Unknown
            return sign if args[1].value % 2 else abs(sign), _product(self.value(args[1]), size)
        if op in ("exp", "gamma"):
            return 1, self.value(args[0] if op == "exp" else make("loggamma", *args))
        if op == "erfc" and enclose(args[0], self.box).low >= 1:
            return 1, _sum([self.value(canonical(-(args[0] ** 2))), _scaled(self.value(args[0]), -2, 0)])
        if op == "abs":
            sign, size = self.size(args[0])
            return abs(sign), size
        constant, rest = split_constant(node)
        rise = scale(-1 / constant, rest) if constant and op else HALF
        small = canonical(args[0] - 1) if op == "log" else rise.args[0] if rise.op == "exp" else ONE
        if max(map(abs, enclose(small, self.box))) <= 0.5:
            # log(1 + u) and exp(u) - 1 are u times a number between 1/2 and 2.
            sign, size = self.size(small if op == "log" else scale(-constant, small))
            return sign, _sum([size, {_ONE: Interval(-0.7, 0.7)}])
        if op in ("cosh", "sinh"):
            return self.size(canonical(unfolded(node) or node))
        if op == "piecewise" and len(branches := self._branches(node)) == 1:
            return self.size(branches[0])
        if op == "add" and not node.ops.isdisjoint(("exp", "gamma", "erfc", "cosh", "sinh", "pow")):
            with suppress(Unknown):
                if (
                    (found := self._size_of_value(node))[0]
                    and all(math.isfinite(w.high) for w in found[1].values())
                    and "exp" not in node.ops
                ):
                    return found
            return self._size_of_sum(list(map(self.size, args)))
        return self._size_of_value(node)

    def _size_of_value(self, node: Node) -> tuple[int, Envelope]:
        (r, j), (low, high) = self.leading(self.value(node))
        sign, (least, most) = (low > 0) - (high < 0), sorted((abs(low), abs(high)))
        # log log x lies between 0 and its tangent, as a function of log x, at the cut.
        level, slope = (Interval(0.0, around(j * part).high) for part in (self.cut.log().log(), 1 / self.cut.log()))
        weight = Interval(_log(least * abs(sign)).low, _log(max(most, 1e-300)).high)
        return sign, _sum([{_ONE: weight, _LOG: around(r)}, {_ONE: level, _LOG: slope}])

    def _size_of_sum(self, parts: list[tuple[int, Envelope]]) -> tuple[int, Envelope]:
        """That of a term which outweighs the others, or else one that covers them all."""
        is_alike = len({sign for sign, _ in parts}) == 1 and parts[0][0]
        for i, (sign, size) in enumerate(parts):
            upper = {order: Interval(w.high, w.high) for order, w in size.items()}
            gaps = [_sum([other, _scaled(size if sign else upper, -1, -1)]) for _, other in parts[:i] + parts[i + 1 :]]
            rest = sum(arb(self._highest(gap)).exp() for gap in gaps)
            if is_alike and rest < 1e6:
                return sign, _sum([size, {_ONE: Interval(0.0, around(arb(1 + rest).log()).high)}])
            if rest < 0.5:
                return sign, _sum([size, {_ONE: Interval(-0.7, 0.5)}])
        slack = Interval(0.0 if is_alike else -math.inf, _log(len(parts)).high)
        return int(is_alike), _sum([_hull([size for _, size in parts]), {_ONE: slack}])

    def _highest(self, envelope: Envelope) -> float:
        upper = {order: Interval(w.high, w.high) for order, w in envelope.items() if w.high}
        (r, j), weight = self.leading(upper, max([_ONE, *upper]))
        return (
            math.inf
            if (r, j) > _ONE and weight.high > 0
            else around(weight.high * self.cut ** ball(r) * self.cut.log() ** j).high
        )

    def bound(self, body: Node) -> Ball:
        """On the integral of the absolute value, and on the sum of those after the first term."""
        upper = {order: Interval(w.high, w.high) for order, w in self.size(body)[1].items() if w.high}
        (r, j), weight = self.leading(upper, max([_LOG, *upper]))
        start = weight.high * self.cut ** ball(r) * self.cut.log() ** j
        # The logarithm of the bound is concave in log x, so the bound falls at least like this power.
        decay = -start * ball(r) if r else -start / self.cut.log()
        if not decay > 1:
            raise Unknown
        return start.exp() * self.cut / (decay - 1)


def _cut(body: Node, x: Node, start: Fraction, bits: int, limit: int) -> tuple[list[int], Ball]:
    """Knots up to a place beyond which little is left, and a ball around that rest."""
    knots = [4 + 2 * abs(math.ceil(start))]
    while knots[-1] < limit:
        with suppress(Unknown):
            if (rest := _Tail(x, knots[-1]).bound(body)) < arb(2) ** -bits or 2 * knots[-1] >= limit:
                return knots, rest.abs_upper() * arb(0, 1)
        knots.append(knots[-1] * (2 if knots[-1] < _MAX_TERMS else 16))
    raise Unknown


def _outwards(body: Node, x: Node, start: Node, end: Node, side: int, bits: int) -> Ball:
    """The integral between a point and the end of the range on this side of it."""
    first = ball(evaluate(start, bits=ctx.prec))
    if not involves_infinity(end):
        if all(holds(c, {x: end}) for c in smoothness(body, x)):
            return side * quadrature(body, x, first, ball(evaluate(end, bits=ctx.prec)), bits)
        shrink = side * (end - start) * make("exp", -x)
        body, side, first = canonical(make("at", body, x, end - side * shrink) * shrink), 1, arb(0)
    body = at(body, x, negate(x)) if side < 0 else body
    knots, rest = _cut(body, x, ends(first)[1], bits, 1 << 200)
    return sum((quadrature(body, x, a, b, bits) for a, b in pairwise([side * first, *map(arb, knots)])), rest)


@memo
def enclosed(node: Node, bits: int) -> Ball:
    """A ball around a canonical integral or series, which aims at an error of 2^-bits. Raises ArithmeticError."""
    body, x, low, high = node.args
    with ctx.workprec(2 * bits + 60):
        if node.op == "sum":
            if high != INFINITY:
                return ball(evaluate(node, bits=ctx.prec))
            knots, rest = _cut(body, x, ends(evaluate(low))[1], bits, _MAX_TERMS + 1)
            return ball(evaluate(node.with_args([body, x, low, num(knots[-1])]), bits=ctx.prec)) + rest
        if not holds(
            make(
                "lt",
                *[
                    num(10**300 * side) if end == canonical(side * INFINITY) else end
                    for end, side in ((low, -1), (high, 1))
                ],
            )
        ):
            raise Unknown
        finite = [end + side for end, side in ((low, 1), (high, -1)) if not involves_infinity(end)]
        middle = canonical((low + high) / 2 if finite[1:] else finite[0] if finite else num(0))
        return _outwards(body, x, middle, low, -1, bits) + _outwards(body, x, middle, high, 1, bits)
