"""A risk on a parameter space with a metric, and the questions about it as they would be written."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

from symverify.core.algebra import add, apply, canonical, mul, power, subtract
from symverify.core.parts import bundled
from symverify.risk.survey import Point
from symverify.syntax.printer import plain
from symverify.syntax.tree import HALF, Facts, Node, all_of, any_of, fresh, make, num, substitute, sym

METRICS = ("l2", "l1", "linf")


def partner(x: Node) -> Node:
    """The symbol for this coordinate of the second point of a metric."""
    return sym(f"{x.name}'")


def named(values: Mapping[Node, Node]) -> str:
    return ", ".join(f"{plain(x)} = {plain(value)}" for x, value in values.items())


def is_rounded(target: Node | None) -> bool:
    """A target with nine or more places stands for the minimizer that it rounds."""
    return target is not None and any(part.value.denominator > 10**7 for part in target.walk())


@dataclass(frozen=True, slots=True)
class Problem:
    """`domain` restricts the parameters and `facts` the constants.

    The metric is one of METRICS, or a term in the parameters and their partners. `digits` is for values that have no
    closed form.
    """

    risk: Node
    params: Point
    domain: Facts = ()
    facts: Facts = ()
    metric: str | Node = "l2"
    digits: int = 30

    def at(self, term: Node, point: Point) -> Node:
        return canonical(substitute(term, dict(zip(self.params, point, strict=True))))

    def distance(self, point: Point) -> Node:
        if isinstance(self.metric, Node):
            return canonical(substitute(self.metric, dict(zip(map(partner, self.params), point, strict=True))))
        sizes = [apply("abs", subtract(x, p)) for x, p in zip(self.params, point, strict=True)]
        if len(sizes) == 1 or self.metric != "l2":
            return apply("max", *sizes) if self.metric == "linf" else add(*sizes)
        return power(add(*[mul(size, size) for size in sizes]), HALF)

    def beyond(self, point: Point, radius: Node) -> Node:
        """The condition that the distance from the point is at least the radius, which is positive."""
        steps = [subtract(x, p) for x, p in zip(self.params, point, strict=True)]
        if isinstance(self.metric, Node):
            return make("ge", self.distance(point), radius)
        if self.metric == "linf" or len(steps) == 1:
            return any_of(make("ge", side * step, radius) for step in steps for side in (1, -1))
        if self.metric == "l1" and len(steps) <= 6:
            faces = (make("add", *map(Node.__rmul__, steps, sides)) for sides in product((1, -1), repeat=len(steps)))
            return any_of(make("ge", face, radius) for face in faces)
        return make("ge", power(self.distance(point), num(2)), radius**2)


def extremum(op: str, body: Node, problem: Problem, *conditions: Node) -> Node:
    """As it would be written, over the domain."""
    return make(op, body, bundled(problem.params), all_of((*problem.domain, *conditions)))


def separation_claim(problem: Problem, excess: Node, distance: Node) -> Node:
    eps = fresh("epsilon", problem.risk, *problem.facts, *problem.domain, distance)
    gap = extremum("inf", excess, problem, make("ge", distance, eps))
    return make("forall", make("gt", gap, 0), eps, make("gt", eps, 0))
