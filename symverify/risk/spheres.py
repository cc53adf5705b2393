"""The least excess risk at each distance from the target, in several parameters.

The gap and the best constant are both infima of it. For a quadratic it comes from an eigenvalue. In the plane it is
taken on a few curves that do not depend on the distance.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

from symverify.core.algebra import canonical, factors, is_whole, mul, split_power, subtract
from symverify.core.derivative import derivative
from symverify.core.domain import conditions
from symverify.core.logic import elementary, negation, slack
from symverify.core.parts import made_weak
from symverify.core.proof import Proof, by
from symverify.core.risk_rules import LagrangeCurves, LeastEigenvalue
from symverify.prover.conditions import all_evident, evident
from symverify.prover.normal_forms import factor
from symverify.prover.unknowns_solved import affine
from symverify.risk.line.analytic_cells import JUMPS, first_kink, plainly, sides_of
from symverify.risk.minimize import Reduction, reduced, survey
from symverify.risk.parameter_cases import Case, given
from symverify.risk.several.quadratic import Quadratic, least_ratio, quadratic
from symverify.risk.space import is_barrier
from symverify.risk.survey import Goal, Point, Survey, union
from symverify.risk.target import Target
from symverify.syntax.tree import COMPARISONS, INEQUALITIES, TRUE, Facts, Node, make, substitute

_MAX_BRANCHES = 40


class Flat(NamedTuple):
    """The excess risk, the target and the distance to it, once the linear equations of the domain are solved."""

    reduction: Reduction
    centre: Point
    distance: Node

    @property
    def goal(self) -> Goal:
        return self.reduction.goal

    def lowered(self, node: Node, params: Point) -> Node:
        return canonical(substitute(node, dict(zip(params, self.reduction.point, strict=True))))

    def at_centre(self, node: Node) -> Node:
        return self.goal.at(node, self.centre)


def flattened(target: Target, case: Case) -> Flat | None:
    """None unless the target is one point and the metric is a norm."""
    if target.single is None:
        return None
    reduction = reduced(target.goal, case)
    flat = Flat(reduction, reduction.goal.hints[0], target.distance)
    return flat._replace(distance=flat.lowered(target.distance, target.problem.params))


class Bowl(NamedTuple):
    """The excess risk and the squared distance are these quadratics, and `ratio` is the least of their quotient."""

    excess: Quadratic
    square: Quadratic
    ratio: Node
    proof: Proof


def bowl(flat: Flat, case: Case) -> Bowl | None:
    """For a quadratic that is stationary at the target, with the Euclidean distance."""
    goal = flat.goal
    excess, square = quadratic(goal.f, goal.variables), quadratic(mul(flat.distance, flat.distance), goal.variables)
    if excess is None or square is None:
        return None
    if any(case.sign(flat.at_centre(derivative(goal.f, x))) for x in goal.variables):
        return None
    ratio = least_ratio(excess.matrix, square.matrix, case)
    return Bowl(excess, square, ratio, by(LeastEigenvalue(ratio), make("ge", goal.f, ratio * flat.distance**2)))


def is_interior(flat: Flat, case: Case) -> bool:
    """Whether the region holds a ball around the target."""
    return all(
        c.op in COMPARISONS - {"eq"}
        and c.ops.isdisjoint(JUMPS)
        and all(_inside(d, flat, case) for d in (*conditions(c), c))
        for c in flat.goal.region
    )


def _inside(condition: Node, flat: Flat, case: Case) -> bool:
    return condition.op in COMPARISONS and case.sign(flat.at_centre(subtract(*map(canonical, condition.args)))) != 0


def _is_seamless(piecewise: Node, facts: Facts) -> bool:
    """Whether any two branches agree wherever the closures of their regions meet."""
    values, tests = piecewise.args[::2], [elementary(test) for test in piecewise.args[1::2]]
    if any(conditions(part) for part in piecewise.args):
        return False
    regions = [[_weakened(c) for c in (test, *map(negation, tests[:i]))] for i, test in enumerate(tests)]
    pairs = combinations(zip(values, regions, strict=True), 2)
    return all(evident(make("eq", u, v), (*facts, *here, *there)) for (u, here), (v, there) in pairs)


def _weakened(formula: Node) -> Node:
    """It holds on the closure of the set where the formula does."""
    if formula.op in ("and", "or"):
        return formula.map(_weakened)
    return made_weak(formula) if formula.op in (*INEQUALITIES, "eq") else TRUE


def is_closed(goal: Goal, case: Case) -> bool:
    """Whether f is continuous, and the part of the region in which it is below any level is closed."""
    if not goal.f.ops.isdisjoint(JUMPS - {"piecewise"}) or any(not c.ops.isdisjoint(JUMPS) for c in goal.region):
        return False
    if not all(_is_seamless(part, case.facts) for part in goal.f.walk() if part.op == "piecewise"):
        return False
    if any(
        part.op == "pow" and part.args[0].free and not part.args[1].free.isdisjoint(goal.variables)
        for part in goal.f.walk()
    ):
        return False
    moving = [c for c in goal.region if not c.free.isdisjoint(goal.variables)]
    walls = [c for c in moving if not c.ops.isdisjoint(("gt", "lt", "ne", "notin"))]
    needs = tuple(need for c in moving for need in conditions(c))
    if walls and not (all(c.op in ("gt", "lt") for c in walls) and all_evident(needs, case.facts)):
        return False
    sides = [slack(c) for c in walls]
    closure = (*[c for c in goal.region if c not in walls], *[make("ge", side, 0) for side in sides])
    return not walls or is_barrier(goal.f, [make("gt", side, 0) for side in sides], case.facts + closure)


def _branches(term: Node, switches: list[Node]) -> Iterator[Node]:
    """The smooth formulas of a continuous term. The terms at whose zeros it changes between them are collected."""
    if (kink := first_kink(term, None)) is None:
        switches += [p.args[0] for p in term.walk() if p.op == "pow" and not is_whole(p.args[1])]
        yield term
        return
    switch, sides = sides_of(kink)
    switches.append(switch)
    for side in (1, -1):
        yield from _branches(canonical(substitute(term, {kink: sides[side]})), switches)


def curves(flat: Flat, case: Case) -> list[Node] | None:
    """Terms whose zeros hold a point of least excess risk on every circle about the target.

    Such a point is on an edge or a kink, or the gradients of the risk and the distance are parallel there. If they
    are everywhere, the risk is constant along the circle, as far as an edge, a kink or a line through the centre.
    """
    goal = flat.goal._replace(f=plainly(flat.goal.f))
    if len(goal.variables) != 2 or not all(c.op in COMPARISONS for c in goal.region) or not is_closed(goal, case):
        return None
    if not goal.f.ops.isdisjoint(("asin", "acosh", "LambertW", "piecewise")):
        return None
    x, y = goal.variables
    found: list[Node] = []
    gauge = flat.distance if "abs" in flat.distance.ops else mul(flat.distance, flat.distance)
    pairs = list(islice(_branches(make("tuple", goal.f, gauge), found), _MAX_BRANCHES + 1))
    if len(pairs) > _MAX_BRANCHES:
        return None
    for f, d in (pair.args for pair in pairs):
        parallel = canonical(derivative(f, x) * derivative(d, y) - derivative(f, y) * derivative(d, x))
        # With constants, it may vanish identically for some values of them.
        proper = parallel.free <= {x, y} and _is_rational(parallel) and given(()).seen(parallel) - {0}
        found += [parallel] if proper else [parallel, subtract(y, flat.centre[1])]
    found += [subtract(*c.args) for c in map(canonical, goal.region) if c.op in ("ge", "le", "eq")]
    facts = case.facts + goal.region
    powers = (split_power(part) for term in found for part in factors(canonical(factor(term, case.facts))))
    return list(
        dict.fromkeys(
            b
            for b, e in powers
            if not b.free.isdisjoint((x, y)) and not (e.op == "num" and e.value < 0) and not _never_zero(b, facts)
        )
    )


def _is_rational(term: Node) -> bool:
    return term.ops <= {"add", "mul", "pow", "sym", "num"} and all(
        is_whole(p.args[1]) for p in term.walk() if p.op == "pow" and p.free
    )


def _never_zero(term: Node, facts: Facts) -> bool:
    return evident(make("ne", term, 0), facts) is not None


def are_simple(found: list[Node], variables: Point) -> bool:
    """Graphs and conics."""
    return all(any(x in c.free and affine(c, x) for x in variables) or quadratic(c, variables) for c in found)


def along(found: list[Node], goal: Goal, case: Case) -> Survey:
    """The survey of a goal on these curves only."""
    parts = [
        survey(goal._replace(region=(*conditions(curve), make("eq", curve, 0), *goal.region)), case) for curve in found
    ]
    step = by(LagrangeCurves(), make("or", *[make("eq", curve, 0) for curve in found]))
    return union([Survey((), (step,), partial=True), *parts])
