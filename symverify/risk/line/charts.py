"""Sign charts: where on an interval a function is negative, zero and positive."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from symverify.core.algebra import negate
from symverify.numeric.intervals import Interval, enclose
from symverify.prover.extent import between, inner_point
from symverify.prover.limits import infinite
from symverify.risk.parameter_cases import Case
from symverify.syntax.tree import INFINITY, Facts, Node, make


class Cell(NamedTuple):
    """An open interval that is not empty, or the point `low` if the ends are the same."""

    low: Node
    high: Node

    @property
    def is_point(self) -> bool:
        return self.low == self.high

    @property
    def free(self) -> frozenset[Node]:
        return self.low.free | self.high.free

    def facts(self, x: Node) -> Facts:
        if self.is_point:
            return (make("eq", x, self.low),)
        return between(x, self.low, self.high)

    def inner(self) -> Node:
        """A point of the cell."""
        return inner_point(self.low, self.high)

    def start(self, direction: int) -> Node:
        """The end from which one crosses the cell in this direction: the high one for -1, and else the low one."""
        return self.high if direction < 0 else self.low

    def hull(self, case: Case) -> tuple[float, float]:
        """Doubles around the cell, whatever the constants are."""
        low = -math.inf if infinite(self.low) else enclose(self.low, case.region.box).low
        return low, math.inf if infinite(self.high) else enclose(self.high, case.region.box).high

    def contains(self, point: Node, case: Case) -> bool:
        """Strictly between the ends."""
        return case.compare(self.low, point) < 0 < case.compare(self.high, point)


LINE = Cell(negate(INFINITY), INFINITY)


def spanning(cells: Sequence[Cell]) -> Cell:
    """From the start of the first to the end of the last."""
    return Cell(cells[0].low, cells[-1].high)


class Chart(NamedTuple):
    """`points` lie inside the interval, in order. `signs` alternate between the gaps and the points."""

    points: tuple[Node, ...]
    signs: tuple[int, ...]

    def times(self, sign: int) -> Chart:
        return Chart(self.points, tuple([sign * own for own in self.signs])) if sign else constant(0)

    def cells(self, whole: Cell) -> Iterator[tuple[Cell, int]]:
        """The gaps and points of the interval in order, each with its sign."""
        ends = (whole.low, *self.points, whole.high)
        for i, sign in enumerate(self.signs):
            yield Cell(ends[(i + 1) // 2], ends[i // 2 + 1]), sign


def constant(sign: int) -> Chart:
    return Chart((), (sign,))


def crossing(point: Node, trend: int = 1) -> Chart:
    """The chart of a function with this one zero, through which it rises or, for a trend of -1, falls."""
    return Chart((point,), (-trend, 0, trend))


def tidy(points: Sequence[Node], signs: Sequence[int]) -> Chart:
    """Without the points at which nothing happens."""
    kept = [i for i in range(len(points)) if len(set(signs[2 * i : 2 * i + 3])) > 1]
    return Chart(tuple([points[i] for i in kept]), (signs[0], *[s for i in kept for s in signs[2 * i + 1 : 2 * i + 3]]))


def joined(parts: Sequence[tuple[Cell, Chart]]) -> Chart:
    """From the charts of consecutive cells: gaps and points by turns."""
    points = [point for cell, chart in parts for point in ((cell.low,) if cell.is_point else chart.points)]
    return tidy(points, [sign for _, chart in parts for sign in chart.signs])


def combined(first: Chart, second: Chart, rule: Callable[[int, int], int], case: Case) -> Chart:
    """The chart of rule(first, second), point by point."""
    points, signs = [], [rule(first.signs[0], second.signs[0])]
    i = j = 0
    while i < len(first.points) or j < len(second.points):
        both = i < len(first.points) and j < len(second.points)
        order = case.compare(first.points[i], second.points[j]) if both else -1 if i < len(first.points) else 1
        left, right = order <= 0, order >= 0
        points.append(first.points[i] if left else second.points[j])
        signs.append(rule(first.signs[2 * i + left], second.signs[2 * j + right]))
        i, j = i + left, j + right
        signs.append(rule(first.signs[2 * i], second.signs[2 * j]))
    return tidy(points, signs)


def product(charts: Sequence[Chart], case: Case) -> Chart:
    total = constant(1)
    for chart in charts:
        total = combined(total, chart, int.__mul__, case)
    return total


def clipped(chart: Chart, cell: Cell, case: Case) -> Chart:
    """The chart of a smaller interval."""
    start, stop = 0, len(chart.points)
    while start < stop and case.compare(chart.points[start], cell.low) <= 0:
        start += 1
    while start < stop and case.compare(chart.points[stop - 1], cell.high) >= 0:
        stop -= 1
    return Chart(chart.points[start:stop], chart.signs[2 * start : 2 * stop + 1])


@dataclass(frozen=True, slots=True)
class Stretch(ABC):
    """An open interval of values of x. `hints` are points at which a function may well vanish."""

    x: Node
    cell: Cell
    case: Case
    hints: tuple[Node, ...] = ()
    depth: int = 0

    def on(self, cell: Cell) -> Self:
        return replace(self, cell=cell)

    def range(self, term: Node) -> Interval:
        return enclose(term, {**self.case.region.box, self.x: self.cell.hull(self.case)})

    @abstractmethod
    def chart(self, g: Node) -> Chart:
        """The signs of g, which must be analytic on the interval. Raises NoMethod."""
