"""Enclosures discard the stretches of the line on which a function is above a value that it takes elsewhere."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from symverify.core.algebra import at
from symverify.core.extremum_rules import Pruning
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof, by
from symverify.core.rules import Enclosure
from symverify.numeric.floats import compile_float
from symverify.numeric.intervals import enclose
from symverify.risk.line.charts import Cell, spanning
from symverify.risk.line.sign_charts import Axis
from symverify.syntax.tree import Node, make, num

_ROUNDS = 48
_MAX_ALIVE = 200
Span = tuple[float, float]


def middle(low: float, high: float) -> float:
    """A place to cut. An infinite stretch is cut ever further out."""
    if math.isinf(low):
        return 0.0 if math.isinf(high) else high - max(1.0, abs(high))
    if math.isinf(high):
        return low + max(1.0, abs(low))
    unit = 2.0 ** math.floor(math.log2((high - low) / 8)) if high > low else 1.0
    return round((low / 2 + high / 2) / unit) * unit


def narrowed(f: Node, run: Sequence[Cell], axis: Axis) -> tuple[list[Cell], tuple[Proof, ...]]:
    """The cells of an interval that are left, and why the others hold no value near the infimum."""
    x, case = axis.x, axis.case
    whole = spanning(run)
    low, high = whole.hull(case)
    function, alive = compile_float(f, (x,)), [(low, high)]
    best, ceiling = None, math.inf
    trials = [hint for hint in axis.hints if not hint.free]
    for turn in range(_ROUNDS):
        cuts = [middle(*span) for span in alive]
        scored = [(value, cut) for cut in cuts if not math.isnan(value := function([cut]))]
        for trial in [*trials, num(Fraction(min(scored)[1]))] if scored else trials:
            if whole.contains(trial, case) and (top := enclose(at(f, x, trial), {}).high) < ceiling:
                best, ceiling = trial, top
        trials = []
        halves = [
            half
            for (a, b), cut in zip(alive, cuts, strict=True)
            for half in ([(a, cut), (cut, b)] if b - a > 1e-11 * abs(cut) and a < cut < b else [(a, b)])
        ]
        alive = [half for half in halves if not enclose(f, {x: half}).low > ceiling]
        bounded = all(map(math.isfinite, (alive[0][0], alive[-1][1])))
        if len(alive) > _MAX_ALIVE or (bounded and turn > 7 and _is_fine(alive, f, x, ceiling)):
            break
    if best is None:
        raise NoMethod("no value of {} could be enclosed", f)
    kept = [cell for span in _joined(alive) for cell in _inside(span, (low, high), run)]
    spans = make("union", *[make("interval", *cell, name="[]") for cell in kept if not cell.is_point])
    above = make("gt", f, at(f, x, best))
    edges = [whole.low, *[end for cell in kept if not cell.is_point for end in cell], whole.high]
    stretches = [cell for cell in map(Cell, edges[::2], edges[1::2]) if not cell.is_point]
    parts = [by(Enclosure(((x, *cell),), 1), above, given=cell.facts(x)) for cell in stretches]
    if not parts:
        return kept, ()
    return kept, (by(Pruning(), above, *parts, given=(*whole.facts(x), make("notin", x, spans))),)


def _is_fine(alive: list[Span], f: Node, x: Node, ceiling: float) -> bool:
    return all(enclose(f, {x: span}).high < ceiling + 1e-2 * (1 + abs(ceiling)) for span in alive)


def _joined(alive: list[Span]) -> list[Span]:
    found = alive[:1]
    for low, high in alive[1:]:
        found[-1:] = [(found[-1][0], high)] if found[-1][1] == low else [found[-1], (low, high)]
    return found


def _inside(span: Span, hull: Span, run: Sequence[Cell]) -> Iterator[Cell]:
    """An end of the whole interval stays as it was, open or closed."""
    left, right = span[0] == hull[0], span[1] == hull[1]
    low, high = run[0].low if left else num(Fraction(span[0])), run[-1].high if right else num(Fraction(span[1]))
    if not left or run[0].is_point:
        yield Cell(low, low)
    yield Cell(low, high)
    if not right or run[-1].is_point:
        yield Cell(high, high)
