"""A variable with a named law, at each outcome of a finite probability space."""

from fractions import Fraction
from functools import partial, reduce

import numpy as np
from flint import fmpq, fmpq_mat

from symverify.budget import memo
from symverify.core.named_laws import POINT, Law
from symverify.models import linear_algebra as linear
from symverify.models.bound_variables import double_exponential
from symverify.models.declared_laws import Source
from symverify.models.interpreter import Scope
from symverify.models.joint_laws import JointLaw
from symverify.models.number_systems import OUTCOME, Array
from symverify.syntax.tree import INFINITY, ONE, ZERO, make, sym

_VARIANCE = sym("@variance")
_FAR, _REMOTE = 100, 1e10


def drawn(scope: Scope, joint: JointLaw, source: Source) -> tuple[Array, Array, Array]:
    """Its value, the weight of that, and whether it can happen. A rule for polynomials has signed weights."""
    assert source.law is not None
    law, apply, one = joint.table(source.law), scope.apply, scope.number(1)
    if not source.is_infinite:
        value = weight = one
        for k, (point, mass) in enumerate(law.atoms):
            is_here = source.branches[0] == k
            value, weight = np.where(is_here, scope.value(point), value), np.where(is_here, scope.value(mass), weight)
        return value, weight, apply("gt", weight, scope.number(0))
    if law.node.name == "Normal":
        return _gaussian(scope, joint, source, law)
    if law.node.name == "Uniform":
        (low, high), standard = map(scope.value, law.ends), joint.table(make("law", 0, 1, name="Uniform"))
        value, weight = _rule(scope, joint, standard, source.branches[0], source.sizes[0])
        return apply("add", low, apply("mul", apply("add", high, apply("neg", low)), value)), weight, one
    value, weight = _rule(scope, joint, law, source.branches[0], source.sizes[0])
    return value, weight, apply("gt", _density(scope, law, value), scope.number(0)) if law.discrete else one


def _gaussian(scope: Scope, joint: JointLaw, source: Source, law: Law) -> tuple[Array, Array, Array]:
    """The mean, plus a column of the factor L of the covariance L D L' times each of some independent normals."""
    apply, (value, spread) = scope.apply, map(scope.value, law.node.args)
    weight, centred = scope.number(1), joint.table(make("law", 0, _VARIANCE, name="Normal"))
    for k, branch in enumerate(source.branches):
        pivot = spread[..., k : k + 1, k : k + 1]
        column = apply("div", spread[..., k : k + 1], apply("mul", pivot, apply("gt", pivot, scope.number(0))))
        point, mass = _rule(Scope(scope.model, {_VARIANCE: pivot}, scope), joint, centred, branch, source.sizes[k])
        value, weight = apply("add", value, apply("mul", column, point)), apply("mul", weight, mass)
        spread = apply("add", spread, apply("neg", apply("mul", column, spread[..., k : k + 1, :])))
    return value, weight, scope.number(1)


def _density(scope: Scope, law: Law, points: Array) -> Array:
    return Scope(scope.model, {POINT: points}, scope).value(law.formula("density") or ONE)


def _rule(scope: Scope, joint: JointLaw, law: Law, branch: Array, count: int) -> tuple[Array, Array]:
    if not joint.is_exact:
        return _approximate_rule(scope, law, branch, count)
    scope.model.accuracy = max(scope.model.accuracy, 2e-7)
    low, high = law.ends
    order = joint.order + 1
    if high != INFINITY:
        points = [*(Fraction(k + 1, order + 1) for k in range(order)), Fraction(1, _FAR), 1 - Fraction(1, _FAR)]
    elif low.op == "num":
        points = [*(low.value + k + (not law.discrete) for k in range(order)), low.value + _FAR]
        points.append(low.value + (_FAR + 1 if law.discrete else Fraction(1, _FAR)))
    else:
        points = [*(Fraction(k - order // 2) for k in range(order)), Fraction(_FAR), Fraction(-_FAR)]
    # Points beyond those of the rule have no weight. A claim about the variable itself is tested there too.
    rows = [*_lagrange(tuple(points[:order])), *[(Fraction(0),) * order] * 2]
    columns = [scope.numbers.array([row[k] for row in rows])[branch] for k in range(order)]
    moments = [scope.value(law.moment(k) or ZERO) for k in range(order)]
    weights = reduce(partial(scope.apply, "add"), map(partial(scope.apply, "mul"), columns, moments))
    return scope.numbers.array(points)[branch], weights


@memo
def _lagrange(points: tuple[Fraction, ...]) -> list[tuple[Fraction, ...]]:
    """For each point, the coefficients of the polynomial that is 1 there and 0 at the others."""
    powers = fmpq_mat([[fmpq(*x.as_integer_ratio()) ** k for x in points] for k in range(len(points))])
    return [tuple(Fraction(int(c.p), int(c.q)) for c in row) for row in powers.inv().tolist()]


def _approximate_rule(scope: Scope, law: Law, branch: Array, count: int) -> tuple[Array, Array]:
    """Good enough for an example of the hypotheses, and to see that a claim is far from true."""
    scope.model.approximate(0.1 if count > 100 else None)
    low, high = (scope.value(end) for end in law.ends)
    # The variance of a normal law may differ from one outcome to another.
    scale = np.sqrt(scope.value(law.node.args[1])) if law.node.name == "Normal" else np.ones(1)
    if law.discrete:
        points, widths = low + np.arange(float(count)).reshape(-1, 1, 1, 1), np.ones(1)
    elif law.node.name == "Normal":
        scores = np.linspace(-1, 1, count).reshape(-1, 1, 1, 1) * min(count**0.5, 12) + 1e-3
        points, widths = scores, np.ones(1)
    else:
        points, widths = double_exponential(count, low, high, (-1, 1, 1, 1), reach=min(count / 4, 3.0))
    own, widths = (np.take(part, branch.ravel(), OUTCOME) * scale for part in (points, widths + 0 * points))
    weights = np.nan_to_num(_density(scope, law, own) * widths, posinf=0)
    if np.isinf(high).all():
        # With no weight, but a bound on the variable has to hold out there too.
        own = np.where(branch == count - 1, _REMOTE, np.where((branch == 0) & np.isinf(low), -_REMOTE, own))
        weights = np.where(abs(own) == _REMOTE, 0, weights)
    # Each branch comes equally often among the outcomes.
    return own, weights / (linear.total(scope.numbers, weights).mean(OUTCOME, keepdims=True) * count)
