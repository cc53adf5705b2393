"""A point at which a step fails. Only that shows it to be invalid, and not merely too hard to replay."""

from __future__ import annotations

import random
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from symverify.kernel.consequences import Hypotheses
from symverify.kernel.encoding import Effort, Encoding
from symverify.kernel.interval_arithmetic import Evaluator, exactly
from symverify.kernel.semantics import Unreadable, negation, normal
from symverify.syntax.tree import ZERO, Node, all_of, num, ordered, substitute

_TRIES = 150
_SIZES = tuple(map(Fraction, ("0", "1", "2", "3", "1/2", "1/3", "3/2", "7", "1/10", "1/1000", "40")))


def refutes(known: Hypotheses, formula: Node) -> bool:
    """Whether the formula is false at a point where all the hypotheses hold."""
    wanted = all_of([negation(normal(formula)), *known.facts])
    entries = {part for part in wanted.walk() if part.op == "index"}
    if known.unread or not wanted.ops.isdisjoint(("forall", "call")):
        return False
    # Only numbered entries are sure to take values of their own.
    if any(place.op != "num" for entry in entries for place in entry.args[1:]):
        return False
    unknowns = entries | substitute(wanted, dict.fromkeys(entries, ZERO)).free
    for point in _points(known, normal(formula), ordered(unknowns - known.solved.keys())):
        values = {x: num(value) for x, value in point.items()}
        for x, value in reversed(known.solved.items()):
            values[x] = substitute(value, values)
        with suppress(Unreadable):
            there = substitute(wanted, values)
            if not there.free and Evaluator({}).truth(there) is not False and Hypotheses((), set()).holds(there):
                return True
    return False


def _points(known: Hypotheses, formula: Node, symbols: list[Node]) -> Iterator[dict[Node, Fraction]]:
    for integers in (False, True):
        with suppress(Unreadable):
            model = known.quickly(partial(_model, known, formula, Effort(0.05, integers=integers)))
            for size in (10, 1000, 10**9, 10**30):
                yield {x: model.get(x, Fraction(1)).limit_denominator(size) for x in symbols}
    rng = random.Random(0)
    ranges = known.in_ring(lambda: [known.evaluator(x) for x in symbols])
    ends = [[exactly(end).limit_denominator(10**9) if end.is_finite() else None for end in each] for each in ranges]
    for _ in range(_TRIES if symbols else 1):
        yield {x: _drawn(rng, *pair) for x, pair in zip(symbols, ends, strict=True)}


def _model(known: Hypotheses, formula: Node, effort: Effort) -> dict[Node, Fraction]:
    return Encoding(known, effort).counterexample(formula)


def _drawn(rng: random.Random, low: Fraction | None, high: Fraction | None) -> Fraction:
    size = rng.choice(_SIZES)
    if low is None or high is None:
        return low + size if low is not None else high - size if high is not None else rng.choice((size, -size))
    inward = min(size, (high - low) * size / (1 + size))
    return rng.choice((low + inward, high - inward, low + (high - low) * size / (1 + size)))
