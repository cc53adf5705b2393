"""Arbitrary values for symbols, sequences and unknown functions, within the ranges that the hypotheses give.

The last axis of an array runs over the points, and the one before it over the outcomes of a finite probability space.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from symverify.budget import memo
from symverify.core.logic import elementary
from symverify.core.parts import INDEX_LETTERS, INEQUALITIES, ascending
from symverify.notes.names import head, is_variable, members
from symverify.numeric.floats import approximate
from symverify.syntax.tree import INTEGERS, NATURALS, Facts, Node, conjuncts, sym

Array: TypeAlias = NDArray[np.float64]

POINTS = 32
# At the first points everything lies between 0 and 1, where most formulas are defined and rounding does no harm.
TAME = np.arange(POINTS) < 12
OUTCOMES = np.arange(9.0).reshape(-1, 1)
_COUNTERS = INDEX_LETTERS - {sym("t")}
_COUNTING_LAWS = ("Binomial", "Poisson", "Geometric", "NegativeBinomial", "Hypergeometric")


@memo
def _constants(name: int) -> tuple[Array, Array, list[Array]]:
    """A phase, a scale and some frequencies, for each point."""
    rng = Random(name)
    rows = np.frombuffer(rng.randbytes(16 * POINTS), "<u2").reshape(8, POINTS) / 2**16
    scale = np.where(TAME, 1.0, np.array([1.0, 1, 4, 4, 20, -2])[(6 * rows[1]).astype(int)])
    return 2 * math.pi * rows[0], scale, list(0.6 + 1.2 * rows[2:])


def wave(name: int, arguments: Sequence[Array]) -> Array:
    """A smooth function with values between 0 and 1, different for each name and at each point."""
    phase, _, frequencies = _constants(name)
    for position, argument in enumerate(arguments):
        phase = phase + frequencies[position % len(frequencies)] * argument
    return np.asarray(0.5 + 0.42 * np.sin(phase))


def level(name: int, arguments: Sequence[Array]) -> Array:
    """One of three levels at each outcome, so that conditioning on a variable leaves some chance."""
    return np.floor(3 * (1e3 * wave(~name, [*arguments, OUTCOMES]) % 1))


@dataclass(slots=True)
class Range:
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    choices: tuple[float, ...] = ()

    def draw(self, name: int, arguments: Sequence[Array]) -> Array:
        share, scale = wave(name, arguments), _constants(name)[1]
        if self.choices:
            return np.take(np.array(self.choices, float), np.nan_to_num(1e3 * share).astype(int), mode="wrap")
        if self.whole:
            first = math.floor(min(max(self.low + 1, 2), self.high - 3))
            return np.asarray(np.clip(first + np.floor(4 * (1e3 * share % 1)), np.ceil(self.low), np.floor(self.high)))
        if math.isfinite(self.high - self.low):
            return self.low + (self.high - self.low) * share
        if self.low >= 0:
            return self.low + abs(scale) * share
        return self.high - abs(scale) * share if self.high < 1 else scale * share


class Ranges:
    """What holds of one entry of a sequence is taken to hold of all, unless that entry has a range of its own."""

    def __init__(self, facts: Facts) -> None:
        self._ranges: dict[object, Range] = {}
        for fact in facts:
            self._read(fact)

    def of(self, x: Node) -> Range:
        found = self._ranges.get(x) or self._ranges.get((head(x), x.op))
        return found or Range(whole=x in _COUNTERS or x.name.startswith(r"\mathit{N}"))

    def _own(self, x: Node) -> Range:
        runs = x.op == "index" and not x.free.isdisjoint(INDEX_LETTERS)
        return self._ranges.setdefault((head(x), x.op) if runs else x, Range(whole=x in _COUNTERS))

    def _read(self, fact: Node) -> None:
        if fact.op in INEQUALITIES:
            small, large = ascending(fact)
            for x in filter(is_variable, members(large) if not small.free else ()):
                self._own(x).low = max(self._own(x).low, approximate(small))
            for x in filter(is_variable, members(small) if not large.free else ()):
                self._own(x).high = min(self._own(x).high, approximate(large))
        elif fact.op == "in" and fact.args[1].op == "interval" and (bounds := elementary(fact)) != fact:
            for bound in conjuncts(bounds):
                self._read(bound)
        elif fact.op in ("in", "sim"):
            for x in filter(is_variable, members(fact.args[0])):
                self._place(x, fact.args[1])

    def _place(self, x: Node, among: Node) -> None:
        if among.op == "set" and "dots" not in among.ops and not among.free:
            self._own(x).choices = tuple(map(approximate, among.args))
        elif among.name == "Bernoulli":
            self._own(x).choices = (0, 1)
        elif among in (INTEGERS, NATURALS) or among.name in _COUNTING_LAWS or among.op == "set":
            self._own(x).whole = True
        elif among.name.startswith("positive"):
            self._own(x).low = 0
