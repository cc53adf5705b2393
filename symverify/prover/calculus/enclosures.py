"""Rigorous numerical values of series and integrals: a finite part by Arb, and a proved bound on each tail."""

from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from flint import arb, ctx

from symverify.core.algebra import add, apply, at, canonical, factors, mul, power, split_power
from symverify.core.budget import within
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.numeric.balls import Ball, Real, Undefined, Unknown, ball
from symverify.numeric.evaluate import Point, evaluate
from symverify.numeric.intervals import enclose
from symverify.numeric.quadrature import quadrature
from symverify.prover.calculus.closed import OPERATORS, Failed, closed, opened
from symverify.prover.calculus.convergence import outwards, regular_at
from symverify.prover.calculus.existence import require_exists
from symverify.prover.calculus.integrals import orientation
from symverify.prover.calculus.pieces import Range, pieces
from symverify.prover.calculus.shapes import line, powers_of, spread
from symverify.prover.conditions import all_evident, evident
from symverify.prover.limits import infinite
from symverify.prover.normal import expand
from symverify.prover.prove import prove
from symverify.prover.provisos import NoMethod, Provisos
from symverify.syntax.tree import INFINITY, MINUS_ONE, ONE, ZERO, Facts, Node, make, num, substitute

_SECONDS = 0.15
_DECAYS = (Fraction(2), Fraction(5, 4), Fraction(101, 100))
_MAX_BITS, _MAX_DOUBLINGS, _TERMS = 256, 1024, (64, 512, 4096)


def operator_at(node: Node, point: Point, facts: Facts = ()) -> Real:
    """For the evaluator. The facts say only which limits are those of sequences."""
    values = {x: v if isinstance(v, Node) else num(v) for x, v in point.items() if isinstance(v, Node | int | Fraction)}
    if node.op not in OPERATORS or (node := substitute(node, values)).free:
        raise Unknown
    try:
        return evaluate(closed(node, Provisos(facts)), bits=ctx.prec)
    except Failed as failure:
        if failure.missing is not None:
            raise Undefined from None
    except NoMethod:
        pass
    if (value := numerical(node, min(ctx.prec, _MAX_BITS) // 2)) is None:
        raise Unknown
    return value


@lru_cache(maxsize=1 << 8)
def numerical(node: Node, bits: int) -> Ball | None:
    """A ball around an operator without free symbols, which is shown to exist. It aims at so many bits."""
    given = Provisos(())
    try:
        with ctx.workprec(2 * bits + 40):
            require_exists(node, given)
            return _enclosed(node, bits, given)
    except (NoMethod, Unknown, Undefined):
        return None


def _enclosed(node: Node, bits: int, given: Provisos) -> Ball:
    body, over, _ = opened(node, given)
    if node.op == "product":
        over.inside(given).require(make("gt", body, 0))
        return _series(canonical(make("log", body)), over, bits).exp()
    if not over.whole and orientation(over, given) < 0:
        return -_enclosed(over.between(over.high, over.low).operator(body), bits, given)
    body = canonical(closed(body, over.inside(given)))
    return _series(body, over, bits) if over.whole else _integral(body, over, bits)


def _value(node: Node) -> Ball:
    return ball(evaluate(node, bits=ctx.prec))


def _error(size: Ball) -> Ball:
    return size.abs_upper() * arb(0, 1)


def _integral(body: Node, over: Range, bits: int) -> Ball:
    x, given = over.x, Provisos(())
    if over.finite:
        try:
            if (direct := quadrature(body, x, _value(over.low), _value(over.high), bits)).rad() < arb(2) ** (-bits // 2):
                return direct
        except Unknown:
            pass
    total = arb(0)
    for piece in pieces(body, over, given):
        _, low, high, _ = piece.over
        middle = canonical(
            (low + high) / 2 if piece.over.finite else ZERO if infinite(low) and infinite(high) else high - 1 if infinite(low) else low + 1
        )
        for end, side in ((low, -1), (high, 1)):
            if regular_at(piece.body, x, end, given):
                total += side * quadrature(piece.body, x, _value(middle), _value(end), bits)
            else:
                start = side * middle if infinite(end) else side / (end - middle)
                total += _to_infinity(outwards(piece.body, piece.over, end), x, _value(start), bits)
    return total


def _to_infinity(body: Node, x: Node, start: Ball, bits: int) -> Ball:
    first = max(2, int(start.abs_upper().ceil().unique_fmpz()).bit_length())
    for doublings in dict.fromkeys(min(first + step, _MAX_DOUBLINGS) for step in (2, 4, 6, 10, 16, 40, 100, 300, 1000)):
        cut = num(2**doublings)
        if doublings < _MAX_DOUBLINGS and doublings < first + 1000 and not _negligible(body, x, cut, bits):
            continue
        if (tail := _tail(body, x, cut)) is not None:
            knots = [start, *(arb(2) ** k for k in range(first, doublings, 3)), arb(2) ** doublings]
            with ctx.workprec(ctx.prec + doublings):
                return sum((quadrature(body, x, a, b, bits) for a, b in pairwise(knots)), tail)
    raise Unknown


def _negligible(body: Node, x: Node, cut: Node, bits: int) -> bool:
    return bool(abs(ball(evaluate(at(body * x, x, cut), bits=ctx.prec + cut.value.numerator.bit_length()))) < arb(2) ** -bits)


def _shown(formula: Node, facts: Facts) -> bool:
    return (evident(formula, facts) or within(_SECONDS, lambda: prove(formula, facts, rounds=1))) is not None


def _tail(body: Node, x: Node, cut: Node) -> Ball | None:
    """A ball around both the integral beyond the cut and the sum of the terms after it."""
    whole = _majorant(body, x, cut)
    if whole is not None or len(combination := spread(body, x)) < 2:
        return whole
    parts = [_majorant(mul(coefficient, part), x, cut) for part, coefficient in combination.items()]
    return None if any(part is None for part in parts) else sum(parts, arb(0))


def _majorant(body: Node, x: Node, cut: Node) -> Ball | None:
    """If x^p h(x) decreases, the tail of h is at most cut h(cut)/(p - 1). Bounded factors are left out of h."""
    far, box = (make("ge", x, cut),), {x: (float(min(cut.value, 2**1000)), float("inf"))}
    size, kept = arb(1), []
    for factor in factors(body):
        base, exponent = split_power(factor)
        if x not in base.free and x in exponent.free:
            factor = power(apply("abs", base), exponent)
        low, high = enclose(factor, box)
        if max(-low, high) < float("inf") and (not factor.ops.isdisjoint(("sin", "cos")) or x not in factor.free or low > 0 or high < 0):
            size *= abs(_value(factor)) if x not in factor.free else max(-low, high)
        else:
            kept.append(factor)
    h = mul(*kept)
    if not all_evident((*smoothness(h, x), *(make("ne", base, 0) for base in powers_of(h))), far):
        return None
    logs = [mul(exponent, apply("log", base)) if x not in base.free else None for base, exponent in powers_of(h).items()]
    rate = add(*[derivative(log, x) if log else expand(derivative(f, x) / f, far) for log, f in zip(logs, factors(h), strict=False)])
    for p in _DECAYS:
        if enclose(rate, box).high * float(min(cut.value, 2**1000)) < -2 * p or _shown(make("le", x * rate, -p), far):
            height = ball(evaluate(at(h * x, x, cut), bits=ctx.prec + cut.value.numerator.bit_length()))
            return _error(size * height / ball(p - 1))
    return None


def _series(body: Node, over: Range, bits: int) -> Ball:
    k, low = over.x, over.low
    if infinite(low) or low.op != "num":
        raise Unknown
    if over.finite:
        return _long_sum(body, over, bits)
    for count in _TERMS:
        cut = num(max(low.value, 0) + count)
        if count < _TERMS[-1] and not _negligible(body, k, cut, bits):
            continue
        tail = _tail(body, k, cut) if _negligible(body, k, cut, bits) else None
        if tail is None:
            tail = _alternating(body, k, cut) or _trapezoid(body, over.between(cut, INFINITY), bits) or _tail(body, k, cut)
        if tail is not None:
            return _value(over.between(low, cut).operator(body)) + tail
    raise Unknown


def _long_sum(body: Node, over: Range, bits: int) -> Ball:
    cut = add(over.low, num(_TERMS[-1]))
    if not over.length.value > _TERMS[-1] or (rest := _trapezoid(body, over.between(cut, over.high), bits)) is None:
        return _value(over.operator(body))
    return _value(over.between(over.low, cut).operator(body)) + rest


def _keeps_sign(node: Node, x: Node, far: Facts) -> bool:
    return all_evident(smoothness(node, x), far) and any(_shown(make(op, node, 0), far) for op in ("ge", "le"))


def _trapezoid(body: Node, over: Range, bits: int) -> Ball | None:
    """The terms after the first, of a convergent sum. The rule errs by an eighth of the change in a monotone slope."""
    k, first, last, _ = over
    far, slope = over.facts[1:], derivative(body, k)
    if not all_evident(smoothness(body, k), far) or not _keeps_sign(derivative(slope, k), k, far):
        return None
    if (area := _area(body, over._replace(whole=False), bits)) is None:
        return None

    def change(node: Node) -> Ball:
        return (_value(at(node, k, last)) if over.finite else 0) - _value(at(node, k, first))

    return area + change(body) / 2 + _error(change(slope) / 8)


def _area(body: Node, over: Range, bits: int) -> Ball | None:
    try:
        return _value(closed(over.operator(body), Provisos(())))
    except NoMethod:
        return numerical(over.operator(body), min(bits, 60))


def _alternating(body: Node, k: Node, cut: Node) -> Ball | None:
    """The terms after the cut, of a convergent series whose sizes are convex or concave."""
    turns = line(signs := powers_of(body).get(MINUS_ONE, ZERO), k)
    size, far = mul(body, power(MINUS_ONE, canonical(-signs))), (make("ge", k, cut),)
    if turns is None or turns[0] not in (ONE, MINUS_ONE) or not all_evident(smoothness(size, k), far):
        return None
    if not _keeps_sign(derivative(derivative(size, k), k), k, far):
        return None
    first, second = (_value(at(body, k, cut + step)) for step in (1, 2))
    return first / 2 + _error((first + second) / 2)
