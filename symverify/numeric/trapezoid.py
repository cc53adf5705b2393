"""Integrals and series for many values of their parameters. The value is nan unless it is seen to converge.

The range is cut at the landmarks of the integrand. Each piece is mapped onto the line, so that the integrand falls
doubly exponentially at both ends, and the step of the trapezoidal rule is halved until two results agree.
"""

import math
from typing import Any

import numpy as np
from flint import arb, ctx

from symverify.budget import memo, spend
from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.domain import conditions
from symverify.core.logic import involves_infinity, slack
from symverify.numeric.cuts import landmarks, taken, zeros
from symverify.numeric.tape import Arithmetic, Array, Columns, primitive
from symverify.syntax.tree import INFINITY, TRUE, ZERO, Node, make, sym

# The line is followed over this range, in steps of 1/2 at first.
_FIRST, _STEPS = -6.5, 37
_MAX_HALVINGS = 8
_LONG = 40.0
_CHUNK = 1 << 14
_DIRECT_TERMS, _MAX_TERMS = 512, 1 << 15
_SPREAD = np.outer((-1, 1), np.exp([*range(-40, -2, 3), *np.arange(-2, 4, 0.15), *range(4, 40, 3)])).ravel()
_CUT, _WIDTH = sym("#cut"), sym("#width")


class Numbers(Arithmetic):
    """An arithmetic with one number for each point. `epsilon` is its relative spacing."""

    digits: int
    epsilon: float

    def numbers(self, values: Any) -> Array:
        raise NotImplementedError


def value_of(node: Node, columns: Columns, kind: Numbers, floats: Numbers) -> Array:
    """Of an integral, a series, or the infimum of a smooth function of one variable. `floats` finds the landmarks."""
    size = len(next(iter(columns.values())))
    columns = {name: columns[name] for name in node.free} or {_CUT: kind.numbers([0])}
    body, x, *ends = node.args
    if node.op == "inf":
        return np.broadcast_to(_least(body, x, ends[0].args, columns, kind, floats), size)
    low, high = (_end(end, columns, kind) for end in ends)
    return np.broadcast_to(
        (_series if node.op == "sum" else _integral)(body, x, low, high, columns, kind, floats), size
    )


def _end(end: Node, columns: Columns, kind: Numbers) -> Array:
    if involves_infinity(end):
        return kind.numbers([math.inf if end == INFINITY else -math.inf] * len(next(iter(columns.values()))))
    return kind.compute((end,), columns)[0]


def _rough(values: Array) -> Array:
    """As floats. Arb's infinities stay infinite, and what it could not compute is nan."""
    return np.asarray(values, dtype=float)


def _values(body: Node, x: Node, places: Array, rows: Array, columns: Columns, kind: Numbers) -> Array:
    starts = range(0, len(rows), _CHUNK)
    chunks = [{**taken(columns, rows[i : i + _CHUNK]), x: places[i : i + _CHUNK]} for i in starts]
    return np.concatenate([kind.compute((body,), chunk)[0] for chunk in chunks] or [places])


def _totals(rows: Array, values: Array, size: int, kind: Numbers) -> Array:
    """The sum of the values in each row. The rows are in order."""
    totals, starts = kind.numbers([0])[np.zeros(size, dtype=int)], np.flatnonzero(np.diff(rows, prepend=-1))
    if len(rows):
        totals[rows[starts]] = np.add.reduceat(values, starts)
    return totals


def _ranges(firsts: Array, counts: Array) -> tuple[Array, Array]:
    """Ranges of whole numbers, laid end to end: the number of the range, and the member."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts - firsts, counts)


@memo
def _nodes(level: int, bits: int) -> tuple[Array, Array]:
    """y = exp(u - exp(-u) + exp(u - 6)) and its derivative, at the u that are new at this level. 0 bits mean floats."""
    count = (_STEPS - 1) << (level - 1) if level else _STEPS
    u = _FIRST + (2 * np.arange(count) + 1) / 2 ** (level + 1) if level else _FIRST + np.arange(count) / 2
    spend(count * (bits // 32))
    u = np.array(list(map(arb, u))) if bits else u
    left, right = np.exp(-u), np.exp(u - 6)
    y = np.exp(u - left + right)
    return y, y * (1 + left + right)


def _refined(term: Node, x: Node, places: Array, columns: Columns, kind: Numbers) -> Array:
    """Zeros that were found in floats, by Newton's method. A jump through 0 stays where it was found."""
    found = start = kind.numbers(places)
    if start.dtype != object or not len(start):
        return start
    for _ in range((ctx.prec // 40).bit_length()):
        value, deriv = kind.compute((term, derivative(term, x)), {**columns, x: found})
        found = np.array([place.mid() for place in found - value / deriv])
    return np.where(abs(_rough(found) - places) < 1e-9 * (1 + abs(places)), found, start)


def _cuts(
    places: tuple[Node, ...], terms: tuple[Node, ...], x: Node, low: Array, high: Array, *context: Any
) -> tuple[Array, Array]:
    """The ends, and the places and zeros between them: their rows and themselves, in order."""
    columns, kind, floats = context
    spend(200 + 5 * len(low))
    every, bottom, top = np.arange(len(low)), _rough(low), _rough(high)
    rows, found = [every] * len(places), kind.compute(places, columns)
    if terms:
        centres = [own for own in (bottom, top, *map(_rough, found)) if np.isfinite(own).any()][:3]
        grid = np.hstack([np.nan_to_num(own, posinf=0, neginf=0)[:, None] + _SPREAD for own in centres or [0 * every]])
        if np.isfinite(top - bottom).all():
            grid = np.hstack([grid[:, ::3], bottom[:, None] + (top - bottom)[:, None] * np.linspace(0, 1, 100)])
        grid = np.sort(np.clip(grid, bottom[:, None], top[:, None]), axis=1)
        for term in terms:
            own, near = zeros(term, x, {name: _rough(column) for name, column in columns.items()}, grid, floats)
            rows.append(own)
            found.append(_refined(term, x, near, taken(columns, own), kind))
    row, place = np.concatenate([every[:0], *rows]), np.concatenate([low[:0], *found])
    inside = (abs(_rough(place)) < 1e200) & (place > low[row]) & (place < high[row])
    row, place = np.concatenate([every, row[inside], every]), np.concatenate([low, place[inside], high])
    order = np.argsort(place, kind="stable")
    order = order[np.argsort(row[order], kind="stable")]
    return row[order], place[order]


def _pieces(row: Array, cut: Array, kind: Numbers) -> tuple[Array, Array, Array, Array, Array]:
    """Each as its row, a finite end, a direction, and the reciprocals of its scale and of its length.

    A long piece is halved, so that the nodes crowd at both of its ends.
    """
    kept = (row[:-1] == row[1:]) & (cut[:-1] < cut[1:])
    row, left, right = row[:-1][kept], cut[:-1][kept], cut[1:][kept]
    has_left, has_right = np.isfinite(_rough(left)), np.isfinite(_rough(right))
    length = np.where(has_left & has_right, right - left, kind.numbers([math.inf]))
    is_long = _rough(length) > _LONG
    inverse = np.where(is_long, 2, 1) / length
    piece, is_right = np.nonzero(np.stack([has_left, has_right & is_long], axis=1))
    end, inverse = np.where(is_right, right[piece], left[piece]), inverse[piece]
    return row[piece], end, kind.numbers(1.0 - 2 * is_right), inverse + kind.numbers(1.0 * is_long[piece]), inverse


def _integral(body: Node, x: Node, low: Array, high: Array, columns: Columns, kind: Numbers, floats: Numbers) -> Array:
    size, flipped = len(low), low > high
    low, high = np.where(flipped, high, low), np.where(flipped, low, high)
    places, terms = landmarks(body, x)
    # The whole line needs at least one cut, whatever the parameters.
    places += (ZERO,) * all(place.free for place in places)
    row, cut = _cuts(places, terms, x, low, high, columns, kind, floats)
    row, end, side, narrow, short = _pieces(row, cut, kind)
    bits, tolerance = ctx.prec * (cut.dtype == object), 10.0**-kind.digits
    stop = _rough(end) + _rough(side) / _rough(short)

    def summands(level: int, piece: Array, step: Array) -> tuple[Array, Array]:
        spend(150 + len(piece) * (2 if bits else 0) + len(piece) // 16)
        y, deriv = (table[step] for table in _nodes(level, bits))
        shrink = 1 / (narrow[piece] + y * short[piece])
        place = end[piece] + side[piece] * y * shrink
        found = _values(_guarded(body, x), x, place, row[piece], columns, kind) * (
            deriv * narrow[piece] * shrink * shrink
        )
        near = _rough(found)
        if not np.isfinite(near).all():
            # A node that rounds to the end of its piece may meet a singularity there.
            offset = np.minimum(_rough(y * shrink), _rough(narrow[piece] * shrink / short[piece]))
            reach = np.maximum(abs(_rough(end)), np.where(np.isfinite(stop), abs(stop), 0))[piece]
            lost = ~np.isfinite(near) & (offset <= 4 * kind.epsilon * reach)
            found[lost], near[lost] = kind.numbers([0]), 0
        return found, abs(near)

    count = len(row)
    found, sizes = (part.reshape(count, _STEPS) for part in summands(0, *np.divmod(np.arange(count * _STEPS), _STEPS)))
    mass = np.bincount(row, np.nansum(sizes, axis=1) / 2, size)
    # Only the stretch with terms that count is refined. Beyond it an overflow does no harm.
    counts = sizes > (tolerance**1.7 * mass[row])[:, None]
    first = np.maximum(counts.argmax(axis=1) - 1, 0)
    last = np.where(counts.any(axis=1), np.minimum(_STEPS - counts[:, ::-1].argmax(axis=1), _STEPS - 1), first)
    stretch = (first[:, None] <= np.arange(_STEPS)) & (np.arange(_STEPS) <= last[:, None]) & (last > first)[:, None]
    total = _totals(np.nonzero(stretch)[0], found[stretch], count, kind) / 2
    failed = (np.fmax(sizes[:, 0], sizes[:, -1]) > tolerance * mass[row]) | np.isnan(sizes[:, 8:18]).all(axis=1)
    failed |= np.isinf(mass[row])
    greatest = np.nan_to_num(sizes).argmax(axis=1)
    diverges = np.isinf(sizes).any(axis=1) | (failed & (greatest % (_STEPS - 1) == 0))
    failure = np.where(diverges, np.inf * np.sign(_rough(found[np.arange(count), greatest])), np.nan)
    open_ = np.flatnonzero((last > first) & ~failed)
    for level in range(1, _MAX_HALVINGS + 1 + kind.digits // 60):
        if not len(open_):
            break
        own, step = _ranges(first[open_] << (level - 1), (last - first)[open_] << (level - 1))
        more, sizes = summands(level, open_[own], step)
        better = total[open_] / 2 + _totals(own, more, len(open_), kind) / 2 ** (level + 1)
        change, total[open_] = abs(_rough(better - total[open_])), better
        mass = np.fmax(mass, np.bincount(row[open_[own]], sizes, size) / 2**level)
        open_ = open_[change > tolerance * mass[row[open_]]]
    failed[open_] = True
    signs = np.where(low <= high, 1.0 - 2 * flipped, np.nan)
    return _totals(row, np.where(failed, kind.numbers(failure), total), size, kind) * kind.numbers(signs)


@memo
def _guarded(body: Node, x: Node) -> Node:
    """The integrand, made infinite where a logarithm or a root has a negative argument, even far out in a tail."""
    needs = [c for c in conditions(body) if c.op in ("gt", "ge") and slack(c).ops <= {"add", "mul", "sym", "num"}]
    fails = [make("lt", slack(c), 0) for c in needs if x in c.free and slack(c) != x]
    return primitive(make("piecewise", *[p for c in fails for p in (make("exp", 10**4), c)], body, TRUE))


def _series(body: Node, k: Node, low: Array, high: Array, columns: Columns, kind: Numbers, floats: Numbers) -> Array:
    size, bottom, top = len(low), _rough(low), _rough(high)
    if np.isinf(bottom).any():
        mirrored, start = canonical(make("at", body, k, -k)), kind.numbers(np.maximum(-top, 0))
        rest = _series(body, k, kind.numbers([1] * size), high, columns, kind, floats)
        return rest + _series(mirrored, k, start, -low, columns, kind, floats)
    counts = np.nan_to_num(np.floor(top - bottom + 1e-9) + 1)
    places, peaks = _far_terms(body, k, bottom, columns, kind)
    total, mass, done = kind.numbers([0] * size), np.zeros(size), 0
    open_, slow, limit = np.flatnonzero(counts > 0), np.zeros(size), _DIRECT_TERMS if kind is floats else _MAX_TERMS
    while len(open_):
        block = max(done // 2, 32)
        own, step = _ranges(np.full(len(open_), done), np.minimum(counts[open_] - done, block).astype(int))
        found = _values(body, k, low[open_[own]] + kind.numbers(1.0 * step), open_[own], columns, kind)
        spend(150 + len(own) // (16 if kind is floats else 1))
        total[open_] += _totals(own, found, len(open_), kind)
        sizes, done = abs(_rough(found)), done + block
        mass[open_] += np.bincount(own, sizes)
        least = 10.0 ** (-1.7 * kind.digits - 3) * mass[open_]
        is_small = np.bincount(own, sizes * (step >= done - 8)) < least
        is_ahead = 2 * places[open_] > done
        has_peak = (is_ahead & (peaks[open_] > least[:, None]) & (2 * places[open_] < limit)).any(axis=1)
        is_beyond = (is_ahead & (peaks[open_] > least[:, None])).any(axis=1)
        is_long = counts[open_] > _MAX_TERMS
        is_over = (done >= counts[open_]) | ~np.isfinite(mass[open_]) | (is_long & is_small & ~is_beyond)
        is_slow = ~is_over & is_long & ~has_peak & (done >= _DIRECT_TERMS + 16 * kind.digits)
        # An integral stands in for the terms only where they are smooth, or for a search.
        is_rough = (is_ahead & (peaks[open_] > 10.0**-kind.digits * mass[open_, None])).any(axis=1) & (
            kind is not floats
        )
        total[open_[is_slow & is_rough]], slow[open_[is_slow]] = kind.numbers([math.nan]), done
        open_ = open_[~is_over & ~is_slow]
    if len(rows := np.flatnonzero(slow)):
        start = low[rows] + kind.numbers(slow[rows])
        total[rows] += _tail(body, k, start, high[rows], taken(columns, rows), kind, floats)
    return total


def _far_terms(body: Node, k: Node, bottom: Array, columns: Columns, kind: Numbers) -> tuple[Array, Array]:
    """The terms may rise again at a landmark. For each row: how far off some terms about those are, and their sizes."""
    marks = np.stack([bottom, *map(_rough, kind.compute(landmarks(body, k)[0], columns))], axis=1)
    places = np.clip(
        np.round(np.nan_to_num(marks[:, :, None] + [-1, 2], posinf=0)).reshape(len(bottom), -1) - bottom[:, None],
        0,
        1e300,
    )
    rows, own = np.nonzero(places > 16)
    peaks = np.zeros(places.shape)
    peaks[rows, own] = abs(
        _rough(_values(body, k, kind.numbers((places + bottom[:, None])[rows, own]), rows, columns, kind))
    )
    return places, peaks


def _tail(body: Node, k: Node, start: Array, high: Array, columns: Columns, kind: Numbers, floats: Numbers) -> Array:
    """The terms from `start` on, of a series that converges slowly.

    A smooth step hands them over from a sum to an integral, which by Poisson's formula has the same value.
    """
    if np.isfinite(_rough(high)).any() or not body.ops.isdisjoint(("sin", "cos", "floor")):
        return kind.numbers([math.nan] * len(start))
    width = 1 + math.sqrt(4 * kind.digits) / 2
    half = math.ceil(width * math.sqrt(4 * kind.digits + 8))
    columns = {**columns, _CUT: start + half, _WIDTH: kind.numbers([width] * len(start))}
    falling, rising = (primitive(body * make("erfc", side * (k - _CUT) / _WIDTH) / 2) for side in (1, -1))
    summed = _series(falling, k, start, start + 2 * half, columns, kind, floats)
    return summed + _integral(rising, k, start, high, columns, kind, floats)


def _least(body: Node, x: Node, bounds: tuple[Node, ...], columns: Columns, kind: Numbers, floats: Numbers) -> Array:
    """The least value at the zeros of the derivative and at the finite ends."""
    low, high = (_end(end, columns, kind) for end in bounds)
    row, cut = _cuts((), (derivative(body, x),), x, low, high, columns, kind, floats)
    values = _values(body, x, cut, row, columns, kind)
    order = np.lexsort((np.nan_to_num(_rough(values), nan=math.inf, posinf=math.inf), row))
    return values[order[np.flatnonzero(np.diff(row[order], prepend=-1))]]
