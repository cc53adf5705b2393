"""A risk of one parameter, from the table of where it rises and falls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.parts import chained
from symverify.core.verdict import Verdict
from symverify.numeric.floats import approximate
from symverify.prover.extent import between
from symverify.prover.limits import infinite
from symverify.solutions.blocks import listed
from symverify.solutions.methods.curves import Curve
from symverify.solutions.methods.densities import termwise_derivative
from symverify.solutions.methods.terrain import Terrain
from symverify.solutions.methods.variations import Stretch, differentiate, ends_of, stretches, tabulate
from symverify.solutions.methods.working import Working, call, need
from symverify.solutions.wording import rounded
from symverify.syntax.tree import ZERO, Node, all_of, make


class Dip(NamedTuple):
    """A local minimum, or an end that is not in the domain and towards which the risk falls."""

    point: Node
    value: Node
    is_reached: bool
    side: str


class Flank(NamedTuple):
    """From a minimizer in one direction, up to the `edge` of the domain or of the points that are nearest to it."""

    target: Node
    direction: int
    edge: Node
    is_closed: bool
    first: Stretch

    @property
    def side(self) -> str:
        return "+" if self.direction > 0 else "-"

    @property
    def ends(self) -> tuple[Node, Node]:
        return (self.target, self.edge) if self.direction > 0 else (self.edge, self.target)

    def at(self, distance: Node) -> Node:
        step = distance if self.direction > 0 else -distance
        return step if self.target == ZERO else Working.sum(self.target, step)


class Profile(Terrain):
    def __init__(self, w: Working, verdicts: Sequence[Verdict]) -> None:
        super().__init__(w, verdicts)
        need(len(self.variables) == 1 and self.members.op == "set")
        self.x, self.f = self.variables[0], self.risk.args[0]
        self.bounds = Curve(w, self.body, self.x, all_of(self.domain)).domain
        self.low, self.high = ends_of(self.x, self.bounds)
        self.table = stretches(w, self.body, self.x, self.low, self.high, self.targets)
        # A level stretch may only be a summit, so that every low point ends a strict fall or rise.
        signs = [1, *(stretch.sign for stretch in self.table), -1]
        need(all(a > 0 > c for a, b, c in zip(signs, signs[1:], signs[2:], strict=False) if not b) and any(signs[1:-1]))
        for end, value in ((self.low, self.table[0].start), (self.high, self.table[-1].end)):
            need(not self.has(end) or w.holds(make("eq", call(self.f, end), value)))
        self.is_smooth = len({stretch.body for stretch in self.table}) == 1
        self.dips = list(self._dips())
        self.others = [dip for dip in self.dips if not any(self.is_at(dip.point, own) for own in self.targets)]
        self.flanks = list(self._flanks())

    def has(self, end: Node) -> bool:
        return any(fact.op in ("le", "ge") and end in fact.args for fact in self.bounds)

    def is_at(self, point: Node, other: Node) -> bool:
        return not infinite(point) and not infinite(other) and self.w.are_equal(point, other)

    def _dips(self) -> Iterator[Dip]:
        if self.table[0].sign > 0:
            yield Dip(self.low, self.table[0].start, self.has(self.low), "+")
        yield from (Dip(a.high, a.end, True, "") for a, b in pairwise(self.table) if a.sign < 0 < b.sign)
        if self.table[-1].sign < 0:
            yield Dip(self.high, self.table[-1].end, self.has(self.high), "-")

    def _flanks(self) -> Iterator[Flank]:
        middles = [self.w.tidy((a + b) / 2) for a, b in pairwise(self.targets)]
        need(all(self.w.holds(make("lt", *pair)) for pair in pairwise(self.targets)))
        for target, (low, high) in zip(self.targets, pairwise((self.low, *middles, self.high)), strict=False):
            for stretch in self.table:
                if self.is_at(stretch.high, target):
                    yield Flank(target, -1, low, low in middles or self.has(low), stretch)
                elif self.is_at(stretch.low, target):
                    yield Flank(target, 1, high, high in middles or self.has(high), stretch)

    def infimum(self) -> None:
        w, x, f = self.w, self.x, self.f
        w.say("" if self.is_smooth else "The risk is continuous, and is given by several formulas.")
        differentiate(w, f, x, self.table)
        zeros = [a.high for a, b in pairwise(self.table) if a.body == b.body]
        if zeros:
            w.say("The derivative vanishes at {}.", listed([self.spelt(x, zero) for zero in zeros]))
        if any(zero.op == "zero" for zero in zeros) and self.is_smooth:
            with w.optionally():
                curvature = termwise_derivative(w, termwise_derivative(w, self.body, x), x)
                need(w.holds(make("gt", curvature, 0), *between(x, self.low, self.high)))
                w.say("This point has no closed form. It is the only one, since")
                w.show(
                    chained(make("eq", call(f, x, 2), curvature), make("gt", curvature, 0)),
                    given=between(x, self.low, self.high),
                )
        w.say("The table shows where the risk falls and where it rises:")
        tabulate(w, f, x, self.table)
        best = next(dip for dip in sorted(self.dips, key=lambda d: not d.is_reached) if self.is_least(dip))
        if len(self.dips) > 1:
            values = listed([*dict.fromkeys(dip.value for dip in self.dips)])
            is_tie = len({dip.value for dip in self.dips}) == 1
            w.say("The lowest value in the table is {}, so" if is_tie else "Compare the low points {}:", values)
        elif not best.is_reached:
            w.say("The risk is monotone, so its infimum is its limit as {}:", make("to", x, best.point))
        elif best.side:
            w.say("The risk is monotone, so it is least at the end {} of the domain:", make("eq", x, best.point))
        else:
            w.say(
                "The risk falls and then rises, so it is least at {}:",
                best.point if "*" in best.point.name else make("eq", x, best.point),
            )

    def spelt(self, x: Node, point: Node) -> Node:
        if point.op == "zero":
            return make("approx", point, rounded(approximate(point)))
        value = self.w.expanded(point)
        return make("eq", x, point) if value == point else make("define", point, value)

    def is_least(self, dip: Dip) -> bool:
        return canonical(dip.value) == canonical(self.least) or self.is_at(dip.value, self.least)

    def minimizers(self) -> None:
        w = self.w
        if not self.points:
            w.say(
                "There is none. By the table, the risk comes arbitrarily close to {}, but never reaches it.", self.floor
            )
            return
        where = "on each interval of the table" if all(s.sign for s in self.table) else "wherever it is not at a summit"
        w.say(f"The risk is strictly monotone {where}, so it takes the value {{}}", self.floor)
        if self.points[1:]:
            w.say("only at {}. These are the minimizers.", listed(self.points))
        else:
            is_named = self.targets != self.points and "zero" not in self.points[0].ops
            place = make("eq", self.targets[0], self.points[0]) if is_named else self.spelt(self.x, self.targets[0])
            w.say("only at {}. This is the only minimizer.", place)
