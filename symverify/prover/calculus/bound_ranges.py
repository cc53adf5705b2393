"""The range of a bound variable."""

from __future__ import annotations

from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.prover.calculus.elementwise import instances
from symverify.prover.extent import between, inner_point
from symverify.prover.limits import infinite
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import INTEGERS, Facts, Node, make


class Range(NamedTuple):
    """The integers from low to high, or else the open interval between them."""

    x: Node
    low: Node
    high: Node
    whole: bool

    @staticmethod
    def of(operator: Node) -> Range:
        _, x, low, high = operator.args
        return Range(x, canonical(low), canonical(high), operator.op != "integral")

    @property
    def facts(self) -> Facts:
        if not self.whole:
            return between(self.x, self.low, self.high)
        bounds = (make(op, self.x, end) for op, end in (("ge", self.low), ("le", self.high)) if not infinite(end))
        return (make("in", self.x, INTEGERS), *bounds)

    @property
    def finite(self) -> bool:
        return not infinite(self.low) and not infinite(self.high)

    @property
    def length(self) -> Node:
        return canonical(self.high - self.low + int(self.whole))

    @property
    def middle(self) -> Node:
        return inner_point(canonical(self.low), canonical(self.high))

    def between(self, low: Node, high: Node) -> Range:
        return self._replace(low=canonical(low), high=canonical(high))

    def operator(self, body: Node) -> Node:
        return make("sum" if self.whole else "integral", body, self.x, self.low, self.high)

    def inside(self, given: Provisos, *nodes: Node) -> Provisos:
        """The hypotheses for a point of the range, with what they say of the entries in these nodes."""
        given = given.under(*self.facts)
        return given.under(*instances(nodes, given, self.x))
