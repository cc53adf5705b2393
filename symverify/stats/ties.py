"""For any sample, a bad hypothesis that fits it as well as the best one does."""

import math
from bisect import bisect_right
from fractions import Fraction

from symverify.core.class_rules import EmptyCells
from symverify.core.proof import by
from symverify.core.verdict import Verdict, computed
from symverify.syntax.errors import InputError
from symverify.syntax.tree import make, num, sym

MAX_CELLS = 200_000

Cells = list[tuple[Fraction, Fraction]]


def avoiding_cells(sample: list[Fraction], cells: int | None = None) -> Cells:
    """Half of the equal half-open cells of [0, 1), with no point in them. Neighbours are merged.

    Each point lies in at most one cell, so twice as many cells as points will always do.
    """
    if not sample or not all(0 <= z <= 1 for z in sample):
        raise InputError("the sample must be one or more points of [0, 1]")
    count = 2 * len(sample) if cells is None else cells
    if not isinstance(count, int) or count % 2 or not 0 < count <= MAX_CELLS:
        raise InputError(f"the number of cells must be even, positive and at most {MAX_CELLS:,}")
    hit = {math.floor(z * count) for z in sample}
    empty = [cell for cell in range(count) if cell not in hit][: count // 2]
    if len(empty) < count // 2:
        raise InputError(f"the sample meets more than half of {count} cells; {2 * len(sample)} cells are enough")
    runs: list[list[int]] = []
    for cell in empty:
        if runs and runs[-1][1] == cell:
            runs[-1][1] += 1
        else:
            runs.append([cell, cell + 1])
    return [(Fraction(low, count), Fraction(high, count)) for low, high in runs]


def risks_of_indicator(cells: Cells, sample: list[Fraction]) -> tuple[list[Fraction], list[Fraction]]:
    """The population and the empirical risks of 0 and of the indicator of the cells, under the uniform law."""
    ends = [end for cell in cells for end in cell]
    inside = sum(bisect_right(ends, z) % 2 for z in sample)
    length = sum((high - low for low, high in cells), Fraction(0))
    return [Fraction(0), length], [Fraction(0), Fraction(inside, len(sample))]


def bad_set(cells: Cells, sample: list[Fraction]) -> Verdict:
    parts = [make("interval", low, high, name="[)") for low, high in cells]
    members = make("union", *parts) if parts[1:] else parts[0]
    claim = make("eq", sym("A"), members)
    return computed(members, by(EmptyCells(tuple(map(num, sample))), claim))
