"""The excess risk over a power of the distance: away from the target by a search, and near it as a limit."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
from mpmath import mpf

from symverify.core.algebra import canonical, divide, power
from symverify.core.no_method import NoMethod
from symverify.numeric.evaluate import holds
from symverify.numeric.floats import approximate
from symverify.numeric.tape import Array
from symverify.risk.numerical.certificates import rigorous
from symverify.risk.numerical.landscape import Landscape, exactly, fraction, number
from symverify.risk.numerical.multistart import promising
from symverify.risk.numerical.optimum import optimum
from symverify.risk.numerical.polishing import Minimum, polished
from symverify.risk.numerical.targets import Aim
from symverify.risk.numerical.unattained import escaped, limit_of
from symverify.risk.problem import partner
from symverify.risk.survey import Goal
from symverify.syntax.tree import ONE, ZERO, Node, make, num

_ROUGH = 12


def _ratio(aim: Aim, q: Node) -> Node:
    return divide(aim.excess, power(aim.distance, q))


def _inner_radius(aim: Aim) -> Fraction:
    """Nearer to the target than this, floats may not tell the risk from its minimum."""
    if not aim.is_finite:
        return Fraction(1, 256)
    land, centre = aim.land, aim.centres[0].near
    axes = np.concatenate([np.eye(len(centre)), -np.eye(len(centre))]) * land.sizes(centre)
    points, _ = land.projected(centre + (2.0 ** -np.arange(1, 40)[:, None, None] * axes).reshape(-1, len(centre)))
    excess, distance = land.floats((aim.excess, aim.distance), points).T.reshape(2, -1, len(axes))
    is_away = distance > 1e-14
    scale = abs(float(aim.least)) + 1e-2 * np.nanmin(np.where(is_away[0], excess[0], np.inf))
    row = int(np.cumprod(((excess > 1e-6 * scale) | ~is_away).all(axis=1)[1:]).sum())
    return Fraction(2.0 ** np.floor(np.log2(distance[row].max() or 1e-3)))


def _on_sphere(aim: Aim, radius: Fraction) -> list[Minimum]:
    goal = aim.goal._replace(f=aim.excess, region=(*aim.goal.region, make("eq", aim.distance, radius)))
    if not (found := optimum(goal, _ROUGH, 0.0).sure().minima):
        raise NoMethod("no points were found near the target")
    return found


class _Approach:
    """The points of least excess risk on ever smaller spheres about the target, from one on the inner sphere."""

    def __init__(self, aim: Aim, start: Minimum, q: Node, digits: int, order: float) -> None:
        self.aim, self.q, self.digits, self.order, self.points = aim, q, digits, order, list[Array]()
        centre = min(aim.centres, key=lambda own: max(abs(own.point - start.point)))
        is_exact = aim.is_given or not centre.strict or centre.error < mpf(10) ** -(2 * digits + 14)
        if (sharper := centre if is_exact else polished(centre.land, centre.point, 2 * digits + 10)) is None:
            raise NoMethod("the target was not found to enough digits")
        # Off a wall or a kink that holds the target, the ratio is far steeper than along it.
        self.is_held = bool(centre.multipliers)
        self.centre, self.direction, self.radius = sharper.point, start.point - centre.point, _inner_radius(aim)

    def value_at(self, k: int) -> Any:
        """Of the ratio, at 10^-k times the inner radius. The variables are scaled to the unit sphere."""
        aim, goal, setting, extra = self.aim, self.aim.goal, self.aim.setting, math.ceil(self.order * (k + 2))
        radius, centre = self.radius / 10**k, exactly(self.centre)
        moved = tuple(canonical(p + radius * x) for p, x in zip(centre, goal.variables, strict=True))
        distance = setting.lowered(setting.problem.distance(setting.path.lifted(centre)))
        least = aim.land.precise((goal.f,), self.centre[None], self.digits + extra)[0, 0]
        ratio, unit = (
            goal.at(term, moved) for term in ((goal.f - fraction(least)) / distance**self.q, distance / radius)
        )
        land = Landscape(
            Goal(ratio, goal.variables, (make("eq", unit, ONE), *[goal.at(c, moved) for c in aim.land.goal.region]))
        )
        self.direction = self.direction / land.precise((unit,), self.direction[None], self.digits + k)[0, 0]
        if len(centre) == 1:
            value = land.precise((ratio,), self.direction[None], self.digits + extra)[0, 0]
        elif found := polished(land, self.direction, self.digits + 3 * k * self.is_held, extra):
            value, self.direction = found.value, found.point
        else:
            return mpmath.nan
        self.points.append(self.centre + self.direction * number(radius))
        return value


def is_regular(aim: Aim) -> bool:
    """Whether the Hessian is positive definite at each point of the target, and the metric is a norm."""
    return isinstance(aim.setting.problem.metric, str) and all(own.strict and own.curvature for own in aim.centres)


def exponent(aim: Aim) -> Fraction:
    """The power of the distance with which the excess risk grows near the target. Raises NoMethod."""
    if not aim.is_finite:
        raise NoMethod("the growth near a target that is not a finite set was not found")
    if (
        isinstance(aim.setting.problem.metric, str)
        and all(own.strict for own in aim.centres)
        and not aim.land.whole.any()
    ):
        # It rises in proportion off each wall or kink that holds it, and quadratically along them all.
        return Fraction(2 if any(len(own.multipliers) < len(own.point) for own in aim.centres) else 1)
    orders = []
    for start in _on_sphere(aim, _inner_radius(aim))[:2]:
        approach = _Approach(aim, start, ZERO, _ROUGH, 4 if aim.land.is_costly else 12)
        first, second, third = (approach.value_at(k) for k in (3, 6, 9))
        slopes = [
            float(mpmath.log10(a / b)) / 3 if a > 0 < b else math.nan for a, b in ((first, second), (second, third))
        ]
        order = Fraction(slopes[1]).limit_denominator(12) if abs(slopes[0] - slopes[1]) < 1e-2 else None
        if order is None or abs(order - slopes[1]) > 1e-4:
            raise NoMethod("the excess risk was not seen to grow like a simple power of the distance")
        orders.append(order)
    return max(orders)


def _near_target(aim: Aim, start: Minimum, q: Node, outer: Minimum) -> Minimum:
    """The least ratio within the inner sphere, where the excess risk grows like the power q, or else `outer`."""
    approach = _Approach(aim, start, q, aim.setting.digits, approximate(q))
    if (found := limit_of(approach.value_at, aim.setting.digits, is_costly=True)) is None:
        raise NoMethod("the limit of the ratio at the target was not found")
    limit, values = found
    noise = abs(limit) * mpf(10) ** -(aim.setting.digits + 3)
    if min(values) >= limit - 100 * noise:
        return Minimum(aim.land, approach.points[0], limit, mpf(0), noise, attained=False)
    if min(values) > 1.05 * outer.value:
        return outer
    # The ratio rises to its limit, so it is least on the way there.
    land = Landscape(aim.land.goal._replace(f=_ratio(aim, q)))
    inside = polished(land, approach.points[0] / 2 + start.point / 2, aim.setting.digits, 10)
    # At the target itself the ratio has no value.
    if (
        inside is None
        or inside.value > min(values)
        or not aim.setting.values(land, [aim.distance], inside.point)[0] > 0
    ):
        raise NoMethod("the ratio is least very near to the target, but that place was not found")
    return inside


def _vanishing(aim: Aim, q: Node) -> Minimum | None:
    """The ratio is never negative, so if it tends to 0 along an axis, no search is needed."""
    land, centre = Landscape(aim.land.goal._replace(f=_ratio(aim, q))), aim.centres[0].near
    axes = np.concatenate([-np.eye(len(centre)), np.eye(len(centre))]) * land.sizes(centre)
    if land.curved or not len(axes := axes[np.isinf(land.box.T).ravel()]):
        return None
    near, far = (land.heights(centre + length * axes) for length in (20, 200))
    for i in np.argsort(far / near)[:2]:
        if far[i] < 0.3 * near[i]:
            found = escaped(land, land.projected((centre + 200 * axes[i])[None])[0][0], aim.setting.digits, 0.0)
            if found and found.value == 0:
                return found
    return None


def _may_fall(aim: Aim, q: Node, radius: Fraction, outer: Minimum) -> bool:
    """Whether the ratio is not seen to level off above `outer`, from where it is low at this distance inwards."""
    first, second = (
        Landscape(aim.goal._replace(f=_ratio(aim, q), region=(*aim.goal.region, make("eq", aim.distance, own))))
        for own in (radius, radius / 4)
    )
    points, _ = promising(first, 600, 12, np.random.default_rng(0))
    nearer, is_found = second.projected(points)
    if not is_found.any():
        return True
    before, after = first.heights(points)[is_found], second.heights(nearer)[is_found]
    return not (after > np.maximum(0.95 * before, 1.05 * float(outer.value))).all()


def least_ratio(aim: Aim, q: Node, enough: float = -math.inf) -> Minimum | None:
    """None if the target is the whole domain. A ratio below `enough` may be returned though it is not the least."""
    radius, best = _inner_radius(aim), aim.found.minima[0]
    for rival in aim.found.reached:
        if aim.setting.values(aim.land, [aim.distance], rival.point)[0] > 1e-6:
            return rival._replace(value=mpf(0))
    if aim.is_finite and (order := exponent(aim)) > approximate(q):
        start = _on_sphere(aim, radius)[0]
        return best._replace(point=start.point, value=mpf(0), attained=False)
    if aim.land.is_costly and aim.is_finite and (far := _vanishing(aim, q)):
        return far
    found = optimum(aim.goal._replace(f=_ratio(aim, q), region=aim.beyond(num(radius))), aim.setting.digits, 0.0)
    if found.value < enough or (outer := found.best()) is None:
        return next(iter(found.minima), None)
    # The error of the least risk enters the ratio too.
    (distance,) = aim.setting.values(aim.land, [power(aim.distance, q)], outer.point)
    outer = outer._replace(noise=outer.noise + best.noise / distance)
    is_inner = aim.setting.values(aim.land, [aim.distance], outer.point)[0] < radius * 1.0001
    if outer.value == 0 or (aim.is_finite and order < approximate(q) and not is_inner):
        return outer
    if not aim.is_finite:
        if is_inner or _may_fall(aim, q, radius, outer):
            raise NoMethod("the ratio may be least in the limit at the target, which is not a finite set")
        return outer
    is_round = (
        is_regular(aim) and aim.setting.problem.metric == "l2" and aim.goal.variables == aim.setting.problem.params
    )
    if is_round and not is_inner and min(own.curvature for own in aim.centres) / 2 > 1.05 * outer.value:
        return outer
    inner = [
        own for own in _on_sphere(aim, radius)[:2] if own.value / float(radius) ** approximate(q) < 1.3 * outer.value
    ]
    return min([outer, *[_near_target(aim, start, q, outer) for start in inner]][is_inner:], key=lambda own: own.value)


def nearest_failure(aim: Aim, c: Node, q: Node) -> Minimum | None:
    """The infimum of the distance to a point at which the ratio is less than c, or None if there is no such point."""
    ratio, radius, level = _ratio(aim, q), _inner_radius(aim), approximate(c)
    if not aim.is_finite:
        raise NoMethod("the radius about a target that is not a finite set was not found")
    order, start = exponent(aim), _on_sphere(aim, radius)[0]
    if order >= approximate(q):
        near = _Approach(aim, start, q, _ROUGH, float(order)).value_at(9) if order == approximate(q) else 0
        if near < level * (1 - 1e-7):
            return start._replace(value=mpf(0), attained=False)
        if not near > level * (1 + 1e-7):
            raise NoMethod("c is the limit of the ratio at the target, as far as the digits show")
    if start.value / float(radius) ** approximate(q) <= level:
        raise NoMethod("the bound fails too near to the target for a search")
    lowest = optimum(aim.goal._replace(f=ratio, region=aim.beyond(num(radius))), _ROUGH, 0.0)
    if not lowest.value < level:
        return lowest.sure() and None
    goal = aim.goal._replace(f=aim.distance, region=(*aim.beyond(num(radius)), make("lt", ratio, c)))
    starts = tuple(tuple(own.near) for own in lowest.minima if abs(own.near).max() < 1e6)
    if not (found := optimum(goal, aim.setting.digits, starts=starts).sure().minima):
        raise NoMethod("the nearest point at which the bound fails was not found")
    return found[0]


def _simple_points(aim: Aim, found: Minimum) -> Iterator[tuple[Array, int]]:
    """Short decimals on the line from the target through a point, the plainest first."""
    centre = min(aim.centres or aim.found.reached, key=lambda own: max(abs(own.point - found.point))).point
    step = found.point - centre
    is_far = max(abs(step)) > 1e6
    shares = (
        [mpf(10) ** k / max(abs(step)) for k in (1, 2, 3, 6, 12)]
        if is_far
        else [1, 1e-2, 1e-6][: 1 if found.attained else 3]
    )
    for places in (1, 2, 4, 8, 16, 32):
        for share in shares:
            for pull in (1, 1 - mpf(10) ** (1 - places) / 2):
                yield (
                    np.array([mpmath.nint(p * 10**places) / mpf(10) ** places for p in centre + step * share * pull]),
                    places,
                )


def violation(aim: Aim, c: Node, q: Node, found: Minimum) -> list[Fraction] | None:
    """A point near to this one at which the excess risk is certainly less than c times the distance to the q."""
    goal = aim.goal
    for place, places in _simple_points(aim, found):
        values = {
            x: Fraction(round(fraction(p) * 10**places), 10**places) for x, p in zip(goal.variables, place, strict=True)
        }
        if not all(holds(condition, values) for condition in goal.region):
            continue
        excess, bound = aim.land.precise((aim.excess, canonical(c * aim.distance**q)), place[None], 2 * places + 10)[0]
        if not bound - excess > 100 * aim.found.minima[0].noise + 1e-3 * bound * (1 - found.value / approximate(c)):
            continue
        with suppress(ArithmeticError):
            digits = 5 + max(0, -int(mpmath.log10(bound - excess)))
            if rigorous(goal.f, values, digits)[1] - aim.least_bounds(digits)[0] < _least_bound(aim, c, q, values):
                return list(values.values())
        return None
    return None


def _least_bound(aim: Aim, c: Node, q: Node, values: dict[Node, Fraction]) -> Fraction:
    """A lower bound on c times the distance to the q, wherever in its enclosure the target lies."""
    setting, problem = aim.setting, aim.setting.problem
    if aim.is_given or not setting.certificate:
        return rigorous(setting.lowered(c * aim.exact_distance**q), values, setting.digits)[0]
    names = tuple(map(partner, aim.goal.variables))
    bound = setting.lowered(c * problem.distance(setting.path.lifted(names)) ** q)
    bowls = [
        bowl for bowl in setting.certificate.bowls if any(max(abs(own.near - bowl.point)) < 1e-9 for own in aim.centres)
    ]
    return min(rigorous(bound, {**values, **bowl.balls(names)}, setting.digits)[0] for bowl in bowls)
