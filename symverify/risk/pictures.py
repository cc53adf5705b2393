"""What a picture of a risk shows, worked out for given values of the constants."""

import math
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.parts import bundled
from symverify.numeric.floats import approximate
from symverify.prover.region import Region
from symverify.risk import gaps, growth
from symverify.risk.cases import Stuck, given
from symverify.risk.minimize import survey
from symverify.risk.problem import Problem
from symverify.risk.space import space_of
from symverify.risk.survey import winners
from symverify.risk.target import target_of
from symverify.syntax.tree import TRUE, Node, all_of, make

Place = tuple[float, ...]


class Picture(NamedTuple):
    """`risk` is undefined outside the domain. What could not be found is left out."""

    risk: Node
    ranges: list[tuple[float, float]]
    minimizers: list[Place]
    target: Place | None = None
    distance: Node | None = None
    gap: Node | None = None
    minorant: Node | None = None


def picture(problem: Problem, eps: Node | None, c: Node | None, q: Node, target: Node | None) -> Picture:
    """With no c, the minorant has the best constant."""
    case, goal = given(()), space_of(problem).goal
    try:
        points = [p for candidate in winners(survey(goal, case), case) if candidate.attained for p in candidate.members]
    except Stuck:
        points = []
    places = [tuple(map(approximate, point)) for point in points]
    box, reach = Region.of(goal.region).box, 3 if eps is None else 3 * approximate(eps)
    ranges = []
    for i, x in enumerate(problem.params):
        own, (low, high) = [place[i] for place in places] or [0.0], box.get(x, (-math.inf, math.inf))
        own = [min(max(p, low), high) for p in own]
        ranges.append(
            (low, high) if high - low < 20 * reach else (max(low, min(own) - reach), min(high, max(own) + reach))
        )
    region = all_of(condition for condition in goal.region if condition.op not in ("in", "eq"))
    found = Picture(goal.f if region == TRUE else make("piecewise", goal.f, region), ranges, places)
    if not points:
        return found
    target = bundled(points[0]) if target is None else target
    aim = target_of(problem, target, case)
    c = growth.best_constant(problem, q, target).value if c is None else c
    return found._replace(
        target=tuple(map(approximate, aim.goal.hints[0])),
        distance=aim.distance,
        gap=eps and gaps.gap(problem, eps, target).value,
        minorant=canonical(c * aim.distance**q) if c is not None and 0 < approximate(c) < math.inf else None,
    )
