"""A risk of one parameter whose table is no help: from terms that are never negative, or from a limit."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.core.algebra import canonical, terms
from symverify.core.derivative import derivative
from symverify.core.logic import elementary
from symverify.core.parts import chained
from symverify.core.verdict import Verdict
from symverify.prover import normal_forms
from symverify.prover.limits import infinite
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods.curves import KINKS
from symverify.solutions.methods.terrain import Terrain
from symverify.solutions.methods.variations import ends_of, limit_of, written_limit
from symverify.solutions.methods.working import Inapplicable, Working, call, need
from symverify.syntax.tree import INEQUALITIES, ZERO, Node, conjuncts, make, substitute


class Minorant(Terrain):
    """`parts` add up to the excess risk, and none is negative."""

    def __init__(self, w: Working, verdicts: Sequence[Verdict]) -> None:
        super().__init__(w, verdicts)
        need(len(self.variables) == 1 and self.members.op == "set" and not self.points[1:])
        self.x = self.variables[0]
        self.parts = [] if infinite(self.least) else self._parts()

    def _parts(self) -> list[Node]:
        w, written = self.w, terms(self.body)
        constant = w.tidy(make("add", -self.least, *(part for part in written if self.x not in part.free)))
        parts = []
        for part in (part for part in written if self.x in part.free):
            if not w.is_evident(make("ge", part, 0), *self.domain):
                part, constant = w.sum(constant, part), ZERO
            need(w.is_evident(make("ge", part, 0), *self.domain))
            parts.append(part)
        need(constant == ZERO)
        return parts

    def infimum(self) -> None:
        w = self.w
        if self.points:
            need(w.holds(make("eq", substitute(self.risk, {self.x: self.points[0]}), self.least)))
            w.say(
                "The terms {} are never negative," if self.parts[1:] else "The term {} is never negative,",
                listed(self.parts),
            )
            w.say(
                "so {}. Equality holds at {}, so", make("ge", self.risk, self.least), make("eq", self.x, self.points[0])
            )
            return
        bounds = tuple(fact for fact in conjuncts(*map(elementary, self.domain)) if fact.op in INEQUALITIES)
        for end, side in zip(ends_of(self.x, bounds), "+-", strict=True):
            with w.optionally():
                need(canonical(limit_of(w, self.body, self.x, end, side)) == canonical(self.least))
                if infinite(self.least):
                    w.say("The risk is not bounded below.")
                    self._term_by_term(end, side)
                else:
                    need(w.holds(above := make("gt", self.risk, self.least), *self.domain))
                    w.say("Everywhere {}, but the risk comes as close to that as we like:", above)
                w.lines(Line(make("eq", written_limit(self.body, self.x, end, side), self.least)))
                w.say("Hence")
                return
        raise Inapplicable

    def _term_by_term(self, end: Node, side: str) -> None:
        w = self.w
        with w.optionally():
            limits = [make("to", part, limit_of(w, part, self.x, end, side)) for part in terms(self.body)]
            need(limits[1:])
            w.say("As {} we have {}.", make("to", self.x, end), listed(limits))
        w.say("So")

    def minimizers(self) -> None:
        w = self.w
        if not self.points:
            w.say("There is none, since at every point the risk is above {}.", self.least)
            return
        place = make("eq", self.x, self.points[0])
        sharp = [part for part in self.parts if w.holds(make("implies", make("eq", part, 0), place), *self.domain)]
        need(sharp)
        w.say("The risk equals {} only if {}, that is, at {}.", self.least, make("eq", sharp[0], 0), place)
        w.say("This is the only minimizer.")

    def growth(self, q: Node) -> None:
        w, x, f = self.w, self.x, self.risk.args[0]
        need(q.value == 2 and self.body.ops.isdisjoint(KINKS))
        second = w.tidy(derivative(derivative(self.body, x), x))
        there = w.simplified(substitute(second, {x: self.points[0]}))
        need(w.holds(make("gt", there, 0)))
        w.say("The second derivative is {}. At the minimizer", make("eq", call(f, x, 2), second))
        w.show(make("eq", call(f, self.targets[0], 1), 0), make("eq", call(f, self.targets[0], 2), there), stop=",")
        w.say(
            "so by Taylor's theorem the excess risk is {} to leading order.",
            w.product(w.tidy(there / 2), self.power(q)),
        )

    def best_constant(self, q: Node, value: Node, witness: Sequence[Node]) -> None:
        w, bound = self.w, self.w.product(value, self.power(q))
        rest = w.tidy(normal_forms.simplify(w.expanded(self.over - bound), w.region(*self.domain)))
        rest = next((part for part in self.parts if w.are_equal(part, rest, *self.domain)), rest)
        sharp = [point for point in witness if not point.free and w.are_equal(substitute(rest, {self.x: point}), ZERO)]
        need(sharp and w.is_evident(make("ge", rest, 0), *self.domain) and not w.are_equal(sharp[0], self.points[0]))
        w.say("With the constant {} the bound holds, since", value)
        w.show(chained(make("eq", self.over - bound, rest), make("ge", rest, 0)), given=self.domain)
        w.say("Equality holds at {}, so no larger constant will do.", make("eq", self.x, w.tidy(sharp[0])))
