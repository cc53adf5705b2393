"""What a picture of a risk shows, worked out for given values of the constants."""

import math
from typing import NamedTuple

from symverify.budget import share
from symverify.core.algebra import canonical
from symverify.core.parts import bundled
from symverify.numeric.floats import approximate
from symverify.prover.region import Region
from symverify.risk import gaps, growth, infimum
from symverify.risk.parameter_cases import given
from symverify.risk.problem import Problem
from symverify.risk.space import space_of
from symverify.risk.target import distance_from, shape_of
from symverify.syntax.tree import TRUE, Node, all_of, make

Place = tuple[float, ...]


class Picture(NamedTuple):
    """`risk` is undefined outside the domain, and `target` is a point of the target. What was not found is left out."""

    risk: Node
    ranges: list[tuple[float, float]]
    minimizers: list[Place]
    target: Place | None = None
    distance: Node | None = None
    gap: Node | None = None
    minorant: Node | None = None
    is_curve: bool = False


def picture(problem: Problem, eps: Node | None, c: Node | None, q: Node, target: Node | None) -> Picture:
    """With no c, the minorant has the best constant. With no target, it is one minimizer, or a whole curve of them."""
    case, goal = given(()), space_of(problem).goal
    members = share(0.4, lambda: infimum.minimizers(problem).value)
    points, _, anchors = shape_of(problem, members, case) if members and members.args else ((), [], [])
    is_curve = len(problem.params) > 1 and len(anchors) > len(points)
    places = [tuple(map(approximate, point)) for point in anchors]
    central = sorted(places, key=lambda place: max(map(abs, place)))[: 2 if is_curve else None]
    box, reach = Region.of(goal.region).box, 3 if eps is None else 3 * approximate(eps)
    ranges = []
    for i, x in enumerate(problem.params):
        own, (low, high) = [place[i] for place in central] or [0.0], box.get(x, (-math.inf, math.inf))
        own = [min(max(p, low), high) for p in own]
        ranges.append(
            (low, high) if high - low < 20 * reach else (max(low, min(own) - reach), min(high, max(own) + reach))
        )
    region = all_of(condition for condition in goal.region if condition.op not in ("in", "eq"))
    found = Picture(goal.f if region == TRUE else make("piecewise", goal.f, region), ranges, [] if is_curve else places)
    if not anchors or members is None:
        return found
    # The only minimizer need not be named, and so need not be checked again.
    asked = target or (members if is_curve else bundled(anchors[0]) if anchors[1:] else None)
    points, spans, anchors = shape_of(problem, asked or members, case)
    distance = distance_from(problem, points, spans)
    gap = eps and share(0.5, lambda: gaps.gap(problem, eps, asked).value)
    c = share(0.9, lambda: growth.best_constant(problem, q, asked).value) if c is None else c
    minorant = canonical(c * distance**q) if c is not None and 0 < approximate(c) < math.inf else None
    place = tuple(map(approximate, anchors[0]))
    return found._replace(
        target=place, distance=distance, gap=gap, minorant=minorant, is_curve=len(anchors) > len(points)
    )
