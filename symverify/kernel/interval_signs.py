"""The sign of a function on an interval, from its limits at the ends and the signs of its derivatives."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from symverify.kernel.consequences import Hypotheses
from symverify.kernel.descartes import has_positive_coefficients
from symverify.kernel.interval_arithmetic import between, exactly, is_positive
from symverify.kernel.leading_terms import Approach
from symverify.kernel.regularity import derivative, smoothness
from symverify.kernel.semantics import Unreadable, conditions, infinite
from symverify.syntax.tree import ZERO, Facts, Node, all_of, make, num

_MAX_DERIVATIVES = 8
_MAX_PIECES = 400
# The parts of an interval next to its ends that are left to the derivatives.
_MARGINS = (Fraction(1, 8), Fraction(1, 128))


def inside(x: Node, low: Node, high: Node) -> Facts:
    return tuple(make(op, x, end) for op, end in (("gt", low), ("lt", high)) if not infinite(end))


def stays_positive(term: Node, x: Node, low: Node, high: Node, base: Hypotheses) -> bool:
    """Whether the term is shown to be defined and positive between the ends. Neither they nor `base` mention x."""
    if has_positive_coefficients(term, x, low, high) or _by_derivatives(term, x, low, high, base, _MAX_DERIVATIVES):
        return True
    if term.free != {x} or not base.assuming(*inside(x, low, high)).holds(all_of(conditions(term))):
        return False
    for margin in _MARGINS:
        left, right = (num(cut) for cut in _cuts(low, high, base, margin))
        inner = all_of([make("lt", low, left), make("lt", left, right), make("lt", right, high)])
        if not base.is_plain(inner) or not base.in_ring(
            lambda: is_positive(term, {x: between(left, right)}, (), _MAX_PIECES)  # noqa: B023
        ):
            return False
        if all(_by_derivatives(term, x, *ends, base, _MAX_DERIVATIVES) for ends in ((low, left), (right, high))):
            base.tools.add("Arb")
            return True
    return False


def _cuts(low: Node, high: Node, base: Hypotheses, margin: Fraction) -> tuple[Fraction, Fraction]:
    """Rationals near the ends."""
    found = [None if infinite(end) else base.in_ring(lambda: base.evaluator(end).low) for end in (low, high)]  # noqa: B023
    a, b = (exactly(end) if end is not None and end.is_finite() else None for end in found)
    step = margin * (b - a if a is not None and b is not None else 1)
    left = a + step if a is not None else (b or 0) - 1 / margin
    right = b - step if b is not None else (a or 0) + 1 / margin
    scale = 4 / step if step > 0 else 1
    return left.limit_denominator(int(scale) + 1), right.limit_denominator(int(scale) + 1)


def _by_derivatives(term: Node, x: Node, low: Node, high: Node, base: Hypotheses, depth: int) -> bool:
    """A function that rises away from an end, where its limit is not negative, is positive."""
    interval = inside(x, low, high)
    known = base.assuming(*interval)
    if known.is_plain(make("gt", term, 0)):
        return True
    if depth <= 0 or x not in term.free or not known.holds(all_of(conditions(term))):
        return False
    core = known.in_ring(lambda: known.ring.node(known.ring.whole(known.core(known.value(term)))))
    if x not in core.free or not known.holds(all_of(smoothness(core, x))):
        return known.holds(make("gt", core, 0))
    deriv, limits = derivative(core, x), {}
    ends = sorted(((low, 1), (high, -1)), key=lambda pair: (abs(infinite(pair[0])), pair[0] == ZERO))
    for end, side in ends:
        with suppress(Unreadable):
            limits[side] = Approach(x, end, side, base, interval).limit(core)
        if side in limits and not infinite(limits[side]) and base.is_plain(make("eq", limits[side], ZERO)):
            return _by_derivatives(side * deriv, x, low, high, base, depth - 1)
    return any(
        not infinite(limit)
        and base.holds(make("ge", limit, 0))
        and _by_derivatives(side * deriv, x, low, high, base, depth - 3)
        for side, limit in limits.items()
    )
