"""Rigorous numerical values of series and integrals: a finite part by Arb, and a proved bound on each tail."""

from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from flint import arb, ctx

from symverify.budget import memo, remaining
from symverify.core.algebra import at, canonical
from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.numeric.balls import Ball, Real, Undefined, Unknown, ball
from symverify.numeric.evaluate import Point, evaluate, holds
from symverify.numeric.quadrature import quadrature
from symverify.prover.calculus import tail_enclosures
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.closed_values import OPERATORS, Failed, closed, opened
from symverify.prover.calculus.combinations import polynomial
from symverify.prover.calculus.convergence import outwards, regular_at
from symverify.prover.calculus.existence import require_exists
from symverify.prover.calculus.integrals import orientation
from symverify.prover.calculus.pieces import Piece, continuous_pieces
from symverify.prover.calculus.tail_enclosures import value_of
from symverify.prover.limits import infinite
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import INFINITY, ONE, ZERO, Facts, Node, make, num, substitute

# A first try, and one for close calls.
BITS = (28, 128)
_WAVE_DOUBLINGS, _LEAST_SECONDS = 10, 0.1
# A range is cut at 2^k for one of these k, and a series after one of these numbers of terms.
_DOUBLINGS, _TERMS = (2, 4, 6, 10, 16, 40, 100, 300, 900), (64, 256, 4096)


def operator_at(node: Node, point: Point, facts: Facts = ()) -> Real:
    """For the evaluator. The facts say only which limits are those of sequences."""
    values = {x: v if isinstance(v, Node) else num(v) for x, v in point.items() if isinstance(v, Node | int | Fraction)}
    if node.op not in OPERATORS or (node := substitute(node, values)).free:
        raise Unknown
    try:
        return evaluate(closed(node, Provisos(facts)), bits=ctx.prec)
    except NoMethod as failure:
        if isinstance(failure, Failed) and failure.missing is not None:
            raise Undefined from None
    if remaining() < _LEAST_SECONDS or (value := numerical(node, BITS[1] if ctx.prec > 128 else BITS[0])) is None:
        raise Unknown
    return value


@memo
def numerical(node: Node, bits: int) -> Ball | None:
    """A ball around an operator without free symbols, which is shown to exist. It aims at so many bits."""
    given = Provisos(())
    with suppress(NoMethod, Unknown, Undefined), ctx.workprec(2 * bits + 40):
        if node.op == "product":
            body, over, _ = opened(node, given)
            over.inside(given).require(make("gt", body, 0))
            logarithm = numerical(over.operator(make("log", body)), bits)
            return None if logarithm is None else logarithm.exp()
        require_exists(node, given)
        body, over, _ = opened(node, given)
        sign = 1 if over.whole else orientation(over, given)
        over = over if sign >= 0 else over.between(over.high, over.low)
        body = canonical(closed(body, over.inside(given)))
        return _series(body, over, bits) if over.whole else sign * _integral(body, over, bits)
    return None


def _integral(body: Node, over: Range, bits: int) -> Ball:
    if over.finite and all(holds(c, {over.x: end}) for c in conditions(body) for end in over[1:3]):
        with suppress(Unknown):
            direct = quadrature(body, over.x, value_of(over.low), value_of(over.high), bits)
            if direct.rad() < arb(2) ** (-bits // 2):
                return direct
    return sum(
        (_half(piece, side, bits) for piece in continuous_pieces(body, over, Provisos(())) for side in (-1, 1)), arb(0)
    )


def _half(piece: Piece, side: int, bits: int) -> Ball:
    """The integral between the middle of the piece and one end."""
    x, middle, end = piece.over.x, piece.over.middle, piece.over.high if side > 0 else piece.over.low
    if regular_at(piece.body, x, end, Provisos(())):
        return side * quadrature(piece.body, x, value_of(middle), value_of(end), bits)
    body = outwards(piece.body, piece.over, end)
    start = value_of(side * middle if infinite(end) else side / (end - middle))
    first = max(2, int(start.abs_upper().ceil().unique_fmpz()).bit_length())
    last, tail = _cut_off(body, x, first, bits)
    knots = [start, *(arb(2) ** k for k in range(first, last, 3)), arb(2) ** last]
    with ctx.workprec(ctx.prec + 3 * last):
        return sum((quadrature(body, x, a, b, bits) for a, b in pairwise(knots)), tail)


def _cut_off(body: Node, x: Node, first: int, bits: int) -> tuple[int, Ball]:
    """k, and a ball around the integral beyond 2^k. Quadrature cannot follow a wave very far."""
    waves = any(part.op in ("sin", "cos") and polynomial(part.args[0], x) is not None for part in body.walk())
    lasts = [first + count for count in _DOUBLINGS if not waves or count <= _WAVE_DOUBLINGS]
    for last in lasts:
        cut = num(2**last)
        with ctx.workprec(ctx.prec + 3 * last):
            tail = tail_enclosures.oscillating(body, x, cut, whole=False) if waves and last == lasts[-1] else None
            if tail is None and (last == lasts[-1] or _negligible(body, x, cut, bits)):
                tail = tail_enclosures.majorant(body, x, cut)
        if tail is not None:
            return last, tail
    raise Unknown


def _negligible(body: Node, x: Node, cut: Node, bits: int) -> bool:
    return bool(abs(value_of(at(body * x, x, cut))) < arb(2) ** -bits)


def _series(body: Node, over: Range, bits: int) -> Ball:
    if infinite(over.low):
        middle = ZERO if infinite(over.high) else over.high
        below = _series(at(body, over.x, -over.x), over.between(-middle, INFINITY), bits)
        return below + (_series(body, over.between(ONE, INFINITY), bits) if infinite(over.high) else 0)
    if over.low.op != "num":
        raise Unknown
    for count in _TERMS:
        cut = num(max(over.low.value, ZERO.value) + count)
        if over.finite and over.high.value <= cut.value + _TERMS[-1]:
            break
        if (rest := _rest(body, over.between(cut, over.high), bits, count)) is not None:
            return value_of(over.between(over.low, cut).operator(body)) + rest
    return value_of(over.operator(body))


def _rest(body: Node, over: Range, bits: int, count: int) -> Ball | None:
    """The terms after the first."""
    k, cut = over.x, over.low
    if (
        not over.finite
        and _negligible(body, k, cut, bits)
        and (tail := tail_enclosures.majorant(body, k, cut)) is not None
    ):
        return tail
    if count == _TERMS[0]:
        return None
    if (correction := tail_enclosures.euler_maclaurin(body, over)) is not None:
        area = over._replace(whole=False).operator(body)
        with suppress(Unknown):
            return correction + ball(operator_at(area, {}))
    if count < _TERMS[-1] or over.finite:
        return None
    wave = tail_enclosures.oscillating(body, k, cut, whole=True)
    return tail_enclosures.majorant(body, k, cut) if wave is None else wave
