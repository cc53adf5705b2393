"""Several parameters, some of them integers: the problem over the reals bounds the few values worth listing."""

import math
from collections.abc import Callable
from dataclasses import replace

from symverify.core.algebra import at, canonical, negate
from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof, by
from symverify.core.risk_rules import IntegerRange
from symverify.numeric.evaluate import holds
from symverify.numeric.floats import approximate
from symverify.numeric.intervals import enclose
from symverify.prover.conditions import all_evident
from symverify.prover.region import Region
from symverify.prover.sampling import sampler
from symverify.risk.parameter_cases import Case
from symverify.risk.survey import Goal, Point, Survey, least, pruned, union
from symverify.syntax.tree import INTEGERS, Node, make, num, substitute

Solver = Callable[[Goal, Case], Survey]
_MAX_VALUES = 60


def survey(goal: Goal, case: Case, solve: Solver) -> Survey | None:
    whole = [x for x in goal.variables if make("in", x, INTEGERS) in goal.region]
    if not whole or goal.has_constants:
        return None
    k, place = whole[0], goal.variables.index(whole[0])
    low, high = Region.of(goal.region).box.get(k, (-math.inf, math.inf))
    steps: tuple[Proof, ...] = ()
    if high - low > _MAX_VALUES:
        low, high, steps = _range(goal, k, whole, case, solve)
    if not high - low <= _MAX_VALUES:
        raise NoMethod("too many values of {} would have to be tried", k)
    parts = [Survey((), steps)]
    for value in map(num, range(math.ceil(low), math.floor(high) + 1)):
        others = tuple(x for x in goal.variables if x != k)
        found = solve(Goal(at(goal.f, k, value), others, tuple(at(c, k, value) for c in goal.region)), case)

        def placed(point: Point, value: Node = value) -> Point:
            return (*point[:place], value, *point[place:])

        moved = [replace(c, point=placed(c.point), examples=tuple(map(placed, c.examples))) for c in found.candidates]
        parts.append(Survey(tuple(moved), partial=found.partial))
    total = union(parts)
    return total._replace(candidates=pruned(total.candidates, case))


def _range(goal: Goal, k: Node, whole: list[Node], case: Case, solve: Solver) -> tuple[float, float, tuple[Proof, ...]]:
    """Of k, where the function is no more than it is at some point of the lattice."""
    real = goal._replace(region=tuple(c for c in goal.region if c.op != "in"))
    if not all_evident(conditions(goal.f), real.region):
        raise NoMethod("{} is not defined between the integers", goal.f)
    points = [sample.point for sample in sampler(Region.of(goal.region), goal.variables).samples(60)]
    for best in (c.members[0] for c in least(solve(real, case), case).rivals if c.attained):
        near = zip(goal.variables, best, strict=True)
        points.append({x: num(round(approximate(p))) if x in whole else p for x, p in near})
    values = [
        enclose(substitute(goal.f, point), {}).high for point in points if all(holds(c, point) for c in goal.region)
    ]
    if not math.isfinite(min(values, default=math.inf)):
        raise NoMethod("no point of the lattice was found in the region")
    level = make("le", goal.f, math.floor(min(values)) + 1)
    below = real._replace(region=(*real.region, level))
    low, high = (enclose(least(solve(below._replace(f=f), case), case).value, {}).low for f in (k, negate(k)))
    if not math.isfinite(low + high):
        raise NoMethod("the values of {} that have to be tried were not bounded", k)
    span = make("and", make("ge", k, math.floor(low)), make("le", k, math.ceil(-high)))
    return low, -high, (by(IntegerRange(), canonical(span), given=(level,)),)
