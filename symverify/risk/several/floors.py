"""An evident lower bound that is attained: each term has its least value at one common point."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from symverify.core.algebra import add, at, subtract, terms
from symverify.core.domain import conditions
from symverify.numeric.intervals import enclose
from symverify.prover.conditions import evident
from symverify.prover.region import Region
from symverify.prover.zeros import candidate_zeros
from symverify.risk.parameter_cases import Case
from symverify.risk.survey import Candidate, Goal, Point, Survey
from symverify.syntax.tree import ONE, ZERO, Node, make, num, substitute

_MAX_POINTS = 40


def survey(goal: Goal, case: Case) -> Survey | None:
    """It gives the infimum and one minimizer, and says nothing of others."""
    region, parts = Region.of((*case.facts, *goal.region)), terms(goal.f)
    floors = [part if part.free.isdisjoint(goal.variables) else _floor(part, region) for part in parts]
    if None in floors or (proof := evident(make("ge", goal.f, value := add(*filter(None, floors))), region)) is None:
        return None
    gaps = [subtract(part, floor) for part, floor in zip(parts, floors, strict=True) if floor is not None]
    for point in islice(_common_zeros(gaps, goal.variables, goal.variables, region), _MAX_POINTS):
        needed = (*conditions(make("tuple", *point)), *(substitute(c, goal.values(point)) for c in goal.region))
        if all(map(case.knows, needed)) and case.knows(make("eq", goal.at(goal.f, point), value)):
            return Survey((Candidate(value, point),), (proof,), partial=True)
    return None


def _floor(term: Node, region: Region) -> Node | None:
    """A proposal."""
    low = enclose(term, region.box).low
    if low <= 0 and region.shows(make("ge", term, 0)):
        return ZERO
    return num(Fraction(low).limit_denominator(1000)) if math.isfinite(low) else None


def _common_zeros(gaps: list[Node], point: Point, free: Point, region: Region) -> Iterator[Point]:
    """Proposals: the simplest gap is solved for a variable, or else a variable gets a simple value."""
    if not free:
        yield point
        return
    moving = sorted((gap for gap in gaps if not gap.free.isdisjoint(free)), key=lambda gap: (len(gap.free), gap.size))
    variables = [x for x in free if moving and x in moving[0].free]
    zeros = [(x, zero) for x in variables for zero in candidate_zeros(moving[0], x, region) if x not in zero.free]
    first = (variables or free)[0]
    for x, value in dict.fromkeys((*zeros, (first, ZERO), (first, ONE))):
        rest = [at(gap, x, value) for gap in moving]
        if all(gap.op != "num" or gap == ZERO for gap in rest):
            others = tuple(y for y in free if y != x)
            yield from _common_zeros(rest, tuple(at(p, x, value) for p in point), others, region)
