"""A risk with its minimum and its target as numbers, and how the excess risk grows near that target."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import mpmath
from mpmath import mpf

from symverify.core.algebra import canonical, subtract
from symverify.core.no_method import NoMethod
from symverify.core.parts import bundled
from symverify.core.proof import Phrase, say
from symverify.numeric.tape import OPERATORS, Array
from symverify.risk.minimize import reduced
from symverify.risk.numerical.certificates import Bounds, Certificate, checked, rigorous
from symverify.risk.numerical.closed_forms import USUAL_DIGITS
from symverify.risk.numerical.landscape import Landscape, exactly, fraction
from symverify.risk.numerical.optimum import Optimum, is_lower, is_same, optimum
from symverify.risk.numerical.polishing import Minimum
from symverify.risk.parameter_cases import given
from symverify.risk.problem import Problem, extremum, is_rounded
from symverify.risk.space import guarded, space_of
from symverify.risk.survey import Goal, Point
from symverify.risk.target import distance_from, shape_of
from symverify.syntax.errors import InputError
from symverify.syntax.numbers import to_digits, typed
from symverify.syntax.printer import plain
from symverify.syntax.tree import INFINITY, ZERO, Facts, Node, make, num, sym

_MAX_INTEGRAL_DIGITS = 100


class TooFewDigits(Exception):
    """A number is so small that the work has to be done again with so many more."""

    def __init__(self, count: int) -> None:
        self.count = count


class Setting:
    """All is worked out in the parameters that are left once the linear equations of the domain are solved.

    The work is done with `more` digits than are shown.
    """

    def __init__(self, problem: Problem, more: int) -> None:
        self.problem = problem
        try:
            whole = space_of(problem).goal
        except NoMethod:
            whole = Goal(canonical(problem.risk), problem.params, guarded(problem.domain, ()))
        if any("notin" in condition.ops for condition in guarded(problem.domain, ())):
            raise NoMethod("no numerical method applies to a domain that leaves out the integers")
        if problem.digits > _MAX_INTEGRAL_DIGITS and not whole.f.ops.isdisjoint(OPERATORS):
            raise NoMethod(
                "an integral or a series with no closed form has at most {} digits", num(_MAX_INTEGRAL_DIGITS)
            )
        self.path = reduced(whole, given(()))
        self.goal = self.path.goal
        self.digits = problem.digits + more if self.goal.f.ops & OPERATORS else max(problem.digits, USUAL_DIGITS) + more

    @cached_property
    def _checked(self) -> tuple[Optimum, Certificate | None]:
        return checked(self.goal, self.digits)

    @property
    def searched(self) -> Optimum:
        """It may be in doubt."""
        return optimum(self.goal, self.digits, -math.inf, ())

    @property
    def found(self) -> Optimum:
        """Branch and bound checks the search, if there is no integral. Raises NoMethod."""
        return self._checked[0] if self.goal.f.ops.isdisjoint(OPERATORS) else self.searched.sure()

    @property
    def certificate(self) -> Certificate | None:
        """Ask for it last, so that it takes no work from the answer itself."""
        return self._checked[1]

    def lowered(self, term: Node) -> Node:
        return self.problem.at(term, self.path.point)

    def values(self, land: Landscape, nodes: Sequence[Node], point: Array, extra: int = 0) -> Array:
        return land.precise(tuple(nodes), point[None], self.digits + 10 + extra)[0]

    def decimal(self, value: Any, error: Any, digits: int | None = None) -> Node:
        """Rounded to the digits asked, or to so many. It is 0 if it cannot be told from that."""
        if not mpmath.isfinite(value):
            return INFINITY if value > 0 else -INFINITY
        if abs(value) <= 100 * error:
            return ZERO
        if digits is None and (lack := self.problem.digits + 2 + mpmath.log10(error / abs(value))) > 0:
            raise TooFewDigits(int(lack) + 2)
        return typed(to_digits(fraction(value), digits or self.problem.digits))

    def shown(self, found: Minimum, digits: int | None = None) -> Point:
        """All the parameters, in decimals."""
        point = self.values(found.land, self.path.point, found.point, self.digits)
        return tuple(
            num(int(p)) if p == int(p) and abs(p) < 1e9 else self.decimal(p, found.error, digits) for p in point
        )

    def place(self, found: Minimum) -> Node:
        return make("eq", bundled(self.problem.params), bundled(self.shown(found, 10)))


class Aim:
    """`centres` are the points of the target, if it is a finite set. `distance` and `excess` have numbers for them."""

    def __init__(self, setting: Setting, written: Node | None, *, any_minimizer: bool = False) -> None:
        self.setting, problem = setting, setting.problem
        self.found = setting.found
        self.is_given = written is not None and not is_rounded(written)
        if not self.found.reached:
            raise InputError("the risk has no minimizer to take as the target")
        self.land = self.found.minima[0].land
        spans: list[Node] = []
        if written is None:
            self.centres = [self.found.reached[0] if any_minimizer else self._only_minimizer()]
        else:
            points, spans, anchors = shape_of(problem, written, given(()))
            self.centres = [self._minimizer_at(point) for point in anchors][: len(points)]
        self.is_finite = not spans
        self.points = [setting.path.lifted(exactly(own.point)) for own in self.centres]
        self.exact = list(anchors) if written and self.is_given else self.points
        self.distance = setting.lowered(distance_from(problem, self.points, spans))
        self.exact_distance = distance_from(problem, self.exact[: len(self.points)], spans)
        self.least = self.found.minima[0].value
        self.excess = subtract(setting.goal.f, num(fraction(self.least)))
        self.goal = setting.goal._replace(
            hints=tuple(exactly(own.point) for own in self.centres or self.found.reached[:3])
        )
        names = [tuple(sym(f"{x.name}^*") for x in problem.params)] if written is None else points
        self.written_distance = distance_from(problem, names, spans)
        if "inf" in self.written_distance.ops:
            self.written_distance = make("call", sym(r"\text{dist}"), bundled(problem.params), written or ZERO)
        at_target = self.is_given and self.is_finite
        self.written_excess = problem.risk - (
            problem.at(problem.risk, points[0]) if at_target else extremum("inf", problem.risk, problem)
        )

    def _only_minimizer(self) -> Minimum:
        first, *others = self.found.reached
        if others and self.found.complete and all(own.strict for own in others):
            members = plain(make("set", *[bundled(self.setting.shown(own, 15)) for own in self.found.reached]))
            raise InputError(f"the minimizers are {members}: give one, or a set of them, as the target")
        if others or not is_isolated(self.setting, self.found, first):
            raise NoMethod("the minimizer does not seem to be unique; give a target")
        return first

    def _minimizer_at(self, target: Point) -> Minimum:
        setting, params, best = self.setting, self.setting.problem.params, self.found.minima[0]
        point = setting.values(
            self.land, [target[params.index(x)] for x in self.land.variables], best.point, 2 * setting.digits
        )
        for own in self.found.reached:
            if is_same(self.land, own.point, point, 1e-8 if is_rounded(bundled(target)) else 1000 * own.error):
                return own._replace(point=point) if self.is_given else own
        if not all(given(()).holds(setting.problem.at(c, target)) for c in guarded(setting.problem.domain, ())):
            raise InputError(f"the target {plain(bundled(target))} is outside the domain")
        (value,) = setting.values(self.land, [setting.goal.f], point)
        if abs(value - best.value) <= 100 * best.noise + abs(value) * mpf(10) ** -(setting.digits + 8):
            return best._replace(point=point, strict=False, curvature=None)
        if not value > best.value:
            raise NoMethod("the risk at the target is unknown, or lower than any that a search found")
        where = plain(setting.place(best))
        raise InputError(f"the target is not a minimizer: at {where} the risk is {float(value - best.value):.3g} less")

    @property
    def caveat(self) -> Phrase | None:
        """For a refutation, which is rigorous but for which point the target is."""
        if self.is_given or self.setting.certificate:
            return None
        return say("The target is the lowest minimum that a search found, which is not certified to be the global one.")

    @property
    def margin(self) -> Fraction | None:
        """A bound on the error of `distance`, if a certificate gives one."""
        problem, certificate = self.setting.problem, self.setting.certificate
        is_plain = isinstance(problem.metric, str) and self.goal.variables == problem.params and self.is_finite
        if not certificate or certificate.bowls[1:] or self.centres[1:] or not is_plain:
            return None
        (bowl,), (centre,) = certificate.bowls, self.centres
        return 2 * sum(
            abs(p - fraction(c)) + bowl.error for p, c in zip(bowl.point, centre.point, strict=True)
        ) + Fraction(1, 1000**self.setting.digits)

    def least_bounds(self, digits: int) -> Bounds:
        """On the risk at the target. Raises ArithmeticError."""
        if not self.is_given and self.setting.certificate:
            return self.setting.certificate.value
        return rigorous(self.setting.problem.at(self.setting.problem.risk, self.exact[0]), {}, digits)

    def beyond(self, radius: Node) -> Facts:
        if len(self.setting.problem.params) == len(self.points) == 1 and self.is_finite:
            return (*self.goal.region, self.setting.problem.beyond(self.points[0], radius))
        return (*self.goal.region, make("ge", self.distance, radius))


def is_isolated(setting: Setting, found: Optimum, minimum: Minimum) -> bool:
    """Whether no valley of minimizers runs through it. At a degenerate minimum, a small sphere has to show that."""
    if minimum.strict or not found.complete:
        return found.complete
    land, sizes = minimum.land, minimum.land.sizes(minimum.near)
    steps = [(x - p) / Fraction(size) for x, p, size in zip(land.variables, exactly(minimum.point), sizes, strict=True)]
    sphere = make("eq", make("sqrt", make("add", *[step**2 for step in steps])), Fraction(1, 100))
    around = optimum(land.goal._replace(region=(*land.goal.region, sphere)), setting.digits)
    is_alone = not around.sure().minima or is_lower(minimum, around.minima[0])
    if is_alone and minimum.is_vague:
        raise NoMethod(
            "the minimum near {} is so flat that the digits of that point were not confirmed", setting.place(minimum)
        )
    return is_alone
