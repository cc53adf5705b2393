"""Polynomials on a closed region, where the minimum is at a stationary point of some face. Resultants find them all."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from typing import Any

from flint import fmpq_mpoly_ctx, fmpq_poly

from symverify.core.algebra import canonical, is_whole
from symverify.core.derivative import derivative
from symverify.core.logic import slack
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import determinant
from symverify.core.proof import Proof, by
from symverify.core.risk_rules import Coercivity, Compactness
from symverify.numeric.evaluate import holds
from symverify.numeric.floats import approximate
from symverify.numeric.rationals import fraction, rational
from symverify.prover import smt
from symverify.prover.region import Region
from symverify.risk.numbers.polynomial_roots import ascending_roots
from symverify.risk.parameter_cases import Case
from symverify.risk.survey import Candidate, Goal, Point, Survey, pruned
from symverify.syntax.tree import Node, all_of, any_of, make, substitute

_MAX_VARIABLES = 3
_MAX_CONDITIONS = 7
_MAX_DEGREE = 300
_MAX_POINTS = 4000


def _polynomial(node: Node, generators: dict[Node, Any], one: Any) -> Any:
    if node.op == "num" or node in generators:
        return one * rational(node.value) if node.op == "num" else generators[node]
    if node.op == "pow" and is_whole(node.args[1]) and 0 < node.args[1].value < 20:
        return _polynomial(node.args[0], generators, one) ** int(node.args[1].value)
    if node.op not in ("add", "mul"):
        raise NoMethod("{} is not a polynomial with rational coefficients", node)
    parts = [_polynomial(arg, generators, one) for arg in node.args]
    return sum(parts) if node.op == "add" else math.prod(parts)


def _coordinates(equations: Sequence[Any], place: int) -> list[Node]:
    """Numbers among which this coordinate of every common zero is."""
    for other in (i for i in range(len(equations[0].degrees())) if i != place):
        involved = sorted((p for p in equations if p.degrees()[other] > 0), key=lambda p: p.degrees()[other])
        if not involved:
            continue
        pivot, *rest = involved
        if any(p.total_degree() * pivot.total_degree() > _MAX_DEGREE for p in rest):
            raise NoMethod("the equations for the stationary points are of too high a degree")
        equations = [*(p for p in equations if p.degrees()[other] <= 0), *(pivot.resultant(p, other) for p in rest)]
    common = fmpq_poly(0)
    for equation in equations:
        by_degree = {powers[place]: c for powers, c in equation.terms()}
        common = common.gcd(fmpq_poly([by_degree.get(k, 0) for k in range(max(by_degree, default=0) + 1)]))
    if common == 0:
        raise NoMethod("the stationary points are not isolated")
    return [root for root, _ in ascending_roots(common)]


def _stationary(f: Node, active: Sequence[Node], variables: Point) -> Iterator[Point]:
    """Some points, among them all those of the face at which the gradients of f and the conditions are dependent."""
    rows = [[derivative(g, x) for x in variables] for g in (f, *active)]
    minors = [
        determinant([[row[j] for j in own] for row in rows]) for own in combinations(range(len(variables)), len(rows))
    ]
    ring = fmpq_mpoly_ctx.get(("x", len(variables)))
    generators = dict(zip(variables, ring.gens(), strict=True))
    equations = [_polynomial(g, generators, ring.constant(1)) for g in (*active, *minors)]
    options = [_coordinates(equations, place) for place in range(len(variables))]
    if math.prod(map(len, options)) > _MAX_POINTS:
        raise NoMethod("there are too many stationary points")
    for point in product(*options):
        values = dict(zip(variables, point, strict=True))
        if not any(holds(make("ne", g, 0), values, precisions=(80,)) for g in (*active, *minors)):
            yield point


def survey(goal: Goal, case: Case) -> Survey | None:
    f, variables = canonical(goal.f), goal.variables
    if len(variables) > _MAX_VARIABLES or len(goal.region) > _MAX_CONDITIONS:
        return None
    if not all(c.op in ("eq", "le", "ge") for c in goal.region) or goal._replace(f=f).has_constants:
        return None
    equations, walls = ([slack(c) for c in goal.region if (c.op == "eq") == kind] for kind in (True, False))
    found = []
    for count in range(max(len(variables) - len(equations), 0) + 1):
        for active in combinations(walls, count):
            for point in _stationary(f, [*equations, *active], variables):
                values = dict(zip(variables, map(case.simplify, point), strict=True))
                if all(case.holds(substitute(c, values)) for c in goal.region):
                    found.append(Candidate(canonical(substitute(f, values)), tuple(values.values())))
    if not found:
        raise NoMethod("{} has no stationary point", f)
    why = _growth(f, goal) or _confinement(f, goal, math.ceil(min(approximate(c.value) for c in found)) + 1)
    return Survey(pruned(found, case), (why,))


def _growth(f: Node, goal: Goal) -> Proof | None:
    """Weigh each variable by its highest pure power. If the heaviest terms are positive, f tends to +oo."""
    ring = fmpq_mpoly_ctx.get(("x", len(goal.variables)))
    monomials = list(_polynomial(f, dict(zip(goal.variables, ring.gens(), strict=True)), ring.constant(1)).terms())
    tops = [max((int(k[i]) for k, _ in monomials if k[i] == sum(k)), default=0) for i in range(len(goal.variables))]
    if not all(tops):
        return None
    leading = []
    for powers, c in monomials:
        weight = sum(Fraction(int(k), top) for k, top in zip(powers, tops, strict=True))
        if weight > 1 and (c < 0 or any(k % 2 for k in powers)):
            return None
        if weight == 1:
            leading.append(
                make("mul", fraction(c), *[x ** int(k) for x, k in zip(goal.variables, powers, strict=True)])
            )
    claim, away = make("gt", canonical(make("add", *leading)), 0), any_of(make("ne", x, 0) for x in goal.variables)
    return by(Coercivity(), claim, given=(away,)) if smt.implies(Region.of((away,)), claim) else None


def _confinement(f: Node, goal: Goal, ceiling: int) -> Proof:
    for given, reach in product(((), (make("le", f, ceiling),)), (10, 10**4)):
        inside = all_of(make("le", side * x, reach) for x in goal.variables for side in (1, -1))
        if smt.implies(Region.of(goal.region + given), inside, 0.3):
            return by(Compactness(), inside, given=given)
    raise NoMethod("{} was not shown to have a minimum", f)
