"""Oscillating functions on unbounded intervals, where they have infinitely many monotone pieces."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import TypeAlias

from symverify.budget import remaining, within
from symverify.core.algebra import add, at, canonical, divide, mul, scale, subtract
from symverify.core.no_method import NoMethod
from symverify.core.parts import OF_SIGN, made_weak
from symverify.core.proof import by
from symverify.core.risk_rules import Periodicity
from symverify.prover.limits import infinite
from symverify.prover.prove import prove
from symverify.prover.unknowns_solved import affine, root_of
from symverify.risk.line.charts import Cell, spanning
from symverify.risk.line.rolle import edge, waves
from symverify.risk.line.sign_charts import Axis
from symverify.risk.parameter_cases import given, settled
from symverify.risk.survey import Candidate, Survey, index_for, least
from symverify.syntax.tree import INFINITY, INTEGERS, ONE, PI, Node, make, num, substitute

Solver: TypeAlias = Callable[[Sequence[Cell]], Survey]
_WINDOW = 13


def survey(f: Node, run: Sequence[Cell], axis: Axis, solve: Solver) -> Survey | None:
    """`run` is an unbounded interval, as a gap and the end point that it includes."""
    period = _period(f, axis)
    return period and _periodic(f, *period, run, axis, solve)


def _period(f: Node, axis: Axis) -> tuple[Node, Node] | None:
    """A period, and the centre of a window of that length."""
    x, found = axis.x, waves(f, axis.x)
    lines = [line for wave in found if (line := affine(wave.args[0], x))]
    if len(lines) < len(found) or x in substitute(f, dict.fromkeys(found, ONE)).free:
        return None
    slope = lines[0][0]
    if not (trend := axis.case.sign(slope)):
        return None
    ratios = [divide(own, slope) for own, _ in lines]
    if any(ratio.op != "num" for ratio in ratios):
        return None
    turns = math.lcm(*[ratio.value.denominator for ratio in ratios])
    centre = root_of(lines[0])
    return divide(scale(Fraction(2 * turns * trend), PI), slope), centre if centre.free else num(0)


def _periodic(f: Node, period: Node, centre: Node, run: Sequence[Cell], axis: Axis, solve: Solver) -> Survey:
    x, half = axis.x, scale(Fraction(1, 2), period)
    low, high = subtract(centre, half), add(centre, half)
    # Both ends are surveyed, so that neither seems to be approached and not reached.
    found = solve([Cell(low, low), Cell(low, high), Cell(high, high)])
    kept = [candidate for candidate in found.candidates if candidate.point != (low,)]
    step = by(Periodicity(x, period), make("eq", at(f, x, add(x, period)), f))
    return Survey(tuple(_repeated(candidate, period, run, x) for candidate in kept), (step, *found.steps))


def _repeated(candidate: Candidate, period: Node, run: Sequence[Cell], x: Node) -> Candidate:
    """All the copies of a candidate that lie in the run."""
    whole, k = spanning(run), index_for(x)
    direction = 1 if infinite(whole.high) else -1
    end, start = whole.start(direction), candidate.members[0][0]
    anchor = start if candidate.attained else substitute(start, {k: ONE})
    turns = num(0) if infinite(end) else direction * (make("floor", direction * (end - anchor) / period) + 3)
    first = canonical(start + turns * period)
    if not candidate.attained:
        return replace(candidate, point=(first,))
    point = add(candidate.point[0], mul(k, period))
    closed = run[0].is_point or run[-1].is_point
    beyond = make(OF_SIGN[direction], point, end)
    bound = () if infinite(end) else (made_weak(beyond) if closed else beyond,)
    examples = ((first,), (canonical(first + direction * period),))
    where = (*candidate.where, make("in", k, INTEGERS), *bound)
    return Candidate(candidate.value, (point,), free=(*candidate.free, k), where=where, examples=examples)


def squeezed(f: Node, run: Sequence[Cell], axis: Axis, solve: Solver) -> Survey:
    """The least value in a window, or along crests and troughs further out, is the infimum if it is a lower bound."""
    x, case, whole = axis.x, axis.case, spanning(run)
    cells = list(run)
    if infinite(whole.low):
        cells[:1] = [Cell(left := canonical(whole.inner() - _WINDOW), left), Cell(left, cells[0].high)]
    if infinite(whole.high):
        cells[-1:] = [Cell(cells[-1].low, right := canonical(whole.inner() + _WINDOW)), Cell(right, right)]
    found = Survey((*solve(cells).candidates, *_far_out(f, whole, axis)), partial=True)
    claim = make("ge", f, (best := least(found, case)).value)
    if infinite(best.value):
        return found
    if not (proof := within(remaining() / 2, lambda: prove(claim, case.facts + whole.facts(x), rounds=3))):
        raise NoMethod("{} oscillates for ever, and no bound was found for its tails", f)
    return found._replace(steps=(replace(proof, given=whole.facts(x)),))


def _far_out(f: Node, whole: Cell, axis: Axis) -> Iterator[Candidate]:
    x, n = axis.x, index_for(axis.x)
    line = affine(waves(f, x)[0].args[0], x)
    if line is None or line[0].free:
        return
    counting = given((*axis.case.facts, make("in", n, INTEGERS)))
    for side, quarter in product((side for side in (1, -1) if infinite(whole.start(-side))), range(4)):
        point = canonical((side * axis.case.sign(line[0]) * (2 * n + Fraction(quarter, 2)) * PI - line[1]) / line[0])
        along = counting.simplify(at(f, x, point))
        if (value := settled(partial(edge, along, n, INFINITY, -1, counting))) is not None:
            yield Candidate(value, (point,), (n,))
