"""Empirical risk minimization over a finite or countable class, in exact arithmetic."""

import math
from bisect import bisect_right
from fractions import Fraction

from symverify.core.proof import Proof, say
from symverify.core.verdict import Verdict, computed
from symverify.prover.conditions import evident
from symverify.risk.answers import question
from symverify.risk.cases import Stuck
from symverify.stats.indexed import Found, Indexed, answer, finite, greatest, worked
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import FALSE, HALF, TRUE, ZERO, Node, make, substitute, sym

HYPOTHESIS = sym("h")
RISK, EMPIRICAL = (make("call", sym(name), HYPOTHESIS) for name in ("R", r"\hat{R}"))
_BEST, _DEVIATION = sym("R^*"), sym("D")
MAX_CELLS = 200_000
Cells = list[tuple[Fraction, Fraction]]


def _of(column: Node, member: Node) -> Node:
    return substitute(column, {HYPOTHESIS: member})


def _deviation(family: Indexed) -> Found:
    return greatest(family, make("abs", EMPIRICAL - RISK))


def _nearly_minimal(family: Indexed, eta: Node) -> tuple[Node, Found]:
    """The condition for an approximate empirical minimizer, and the infimum that it rests on."""
    if not evident(make("ge", eta, 0), family.facts):
        raise InputError(f"a tolerance must not be negative, and {plain(eta)} is not known to be at least 0")
    floor = family.least(EMPIRICAL)
    return make("le", EMPIRICAL, finite(floor) + eta), floor


@question
def best_risk(family: Indexed) -> Verdict:
    return answer(family, family.least(RISK), _BEST)


@question
def deviation(family: Indexed) -> Verdict:
    return answer(family, _deviation(family), _DEVIATION)


@question
def minimizers(family: Indexed, eta: Node) -> Verdict:
    condition, floor = _nearly_minimal(family, eta)
    members = family.lowest(EMPIRICAL) if eta == ZERO else family.satisfying(condition)
    proof = Proof("minimizers", members.proof.statement, members.proof.reason, (floor.proof, *members.proof.premises))
    return answer(family, Found(members.value, proof))


def _excess(family: Indexed, member: Node) -> Found:
    best = family.least(RISK)
    arithmetic = family.at(RISK, member) - finite(best)
    return worked(family, _of(RISK, member) - _BEST, arithmetic, say("Subtract the best risk in the class."), best)


@question
def excess(family: Indexed, member: Node) -> Verdict:
    return answer(family, _excess(family, member))


def _tolerance(family: Indexed, member: Node) -> Found:
    floor = family.least(EMPIRICAL)
    name = _of(EMPIRICAL, member) - make("inf", EMPIRICAL, family.variable, family.range)
    reason = say("Subtract the infimum of the empirical risk.")
    return worked(family, name, family.at(EMPIRICAL, member) - finite(floor), reason, floor)


@question
def tolerance(family: Indexed, member: Node) -> Verdict:
    return answer(family, _tolerance(family, member))


@question
def worst_excess(family: Indexed, eta: Node) -> Verdict:
    condition, floor = _nearly_minimal(family, eta)
    if floor.attained != TRUE and not evident(make("gt", eta, 0), family.facts):
        raise Stuck("there is no empirical minimizer" if floor.attained == FALSE else "there may be no minimizer")
    best, worst = family.least(RISK), greatest(family, RISK, condition)
    name = worst.name - _BEST
    reason = say("Take the largest risk among the minimizers, and subtract the best risk in the class.")
    return answer(family, worked(family, name, finite(worst) - finite(best), reason, floor, worst, best))


def _bound(family: Indexed, eta: Node) -> Found:
    spread = _deviation(family)
    reason = say("No minimizer with this tolerance has a larger excess risk.")
    return worked(family, 2 * _DEVIATION + eta, 2 * finite(spread) + eta, reason, spread)


@question
def bound(family: Indexed, eta: Node) -> Verdict:
    _nearly_minimal(family, eta)
    return answer(family, _bound(family, eta))


@question
def slack(family: Indexed, member: Node) -> Verdict:
    """How far the excess risk is below the bound, with the least tolerance that admits the member."""
    least = _tolerance(family, member)
    above, below = _bound(family, least.value), _excess(family, member)
    name = 2 * _DEVIATION + least.value - (_of(RISK, member) - _BEST)
    reason = say("Subtract the excess risk from its bound.")
    return answer(family, worked(family, name, above.value - below.value, reason, least, above, below))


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


def bad_set(cells: Cells) -> Verdict:
    parts = [make("interval", low, high, name="[)") for low, high in cells]
    members = make("union", *parts) if parts[1:] else parts[0]
    claim = make("eq", sym("A"), members)
    reason = say("These cells hold no point of the sample, and their lengths add up to {}.", HALF)
    return computed(members, Proof("construction", claim, reason))
