"""A risk of several parameters that is a sum of squares, or that can be minimized in one parameter after another."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations, product

from symverify.core.algebra import canonical, factors, terms
from symverify.core.derivative import derivative
from symverify.core.parts import bundled, coordinates
from symverify.core.polynomials import determinant
from symverify.core.verdict import Verdict
from symverify.prover import normal_forms
from symverify.prover.zeros import candidate_zeros
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods.curves import KINKS, Curve
from symverify.solutions.methods.terrain import Terrain
from symverify.solutions.methods.variations import limit_of
from symverify.solutions.methods.working import Inapplicable, Working, eq, need
from symverify.syntax.tree import INFINITY, ZERO, Node, all_of, make, num, substitute


class Surface(Terrain):
    """`solved` has each parameter that a linear constraint gives in terms of the others."""

    def __init__(self, w: Working, verdicts: Sequence[Verdict]) -> None:
        super().__init__(w, verdicts)
        need(1 < len(self.variables) <= 3)
        self.solved: dict[Node, Node] = {}
        for fact in (fact for fact in self.domain if fact.op == "eq"):
            x = self.variables[-1]
            weights = normal_forms.coefficients(fact.args[0] - fact.args[1], x, w.region()) or []
            need(not self.solved and len(weights) == 2 and weights[1].op == "num")
            self.solved[x] = w.tidy(-weights[0] / weights[1])
        self.squares: list[Node] = []
        self.is_told = False

    def infimum(self) -> None:
        w = self.w
        with w.optionally():
            self.by_squares()
            self.is_told = True
            return
        for order in permutations(x for x in self.variables if x not in self.solved):
            with w.optionally():
                self.in_turn(order)
                self.is_told = True
                return
        raise Inapplicable

    def by_squares(self) -> None:
        w, moving = self.w, [part for part in terms(self.body) if not part.free.isdisjoint(self.variables)]
        bases = [[f.args[0] for f in factors(part) if f.op == "pow" and f.args[1] == num(2)] for part in moving]
        need((self.points or not self.domain) and all(len(own) == 1 for own in bases))
        weights = [
            normal_forms.simplify(part / own[0] ** 2, w.region()) for part, own in zip(moving, bases, strict=True)
        ]
        need(all(w.is_evident(make("gt", weight, 0)) for weight in weights))
        need(w.are_equal(self.body - make("add", *moving, 0), self.least))
        w.say("A square is never negative, so {}.", make("ge", self.risk, self.least))
        zeros = [make("eq", own[0], 0) for own in bases]
        if self.members.args:
            w.say("Equality holds where {}, so", listed(zeros))
        else:
            self.approach([own[0] for own in bases])
        self.squares = zeros

    def approach(self, bases: Sequence[Node]) -> None:
        """Along a curve on which one square vanishes, the others tend to 0."""
        w = self.w
        need(len(self.variables) == 2)
        for base in bases:
            for x, y in permutations(self.variables):
                for root in candidate_zeros(normal_forms.expand(base, w.region()), y, w.region(make("gt", x, 0))):
                    rest = w.tidy(normal_forms.simplify(substitute(self.body, {y: root}), w.region(make("gt", x, 0))))
                    for end, side in ((ZERO, "+"), (INFINITY, "")):
                        with w.optionally():
                            need(x in rest.free and limit_of(w, rest, x, end, side) == self.least)
                            w.say("Along the curve {}, where one square vanishes,", make("eq", y, w.tidy(root)))
                            w.chain(substitute(self.risk, {y: w.tidy(root)}), eq(rest), given=[make("gt", x, 0)])
                            w.say("This tends to {} as {}, so", self.least, make("to", x, end))
                            return
        raise Inapplicable

    def in_turn(self, order: Sequence[Node]) -> None:
        w, body, name = self.w, substitute(self.body, self.solved), self.risk
        domain = [substitute(fact, self.solved) for fact in self.domain if fact.op != "eq"]
        need(len(self.points) == 1 and all(len(fact.free & {*self.variables}) == 1 for fact in domain))
        for x, value in self.solved.items():
            name = substitute(name, self.solved)
            w.say("The constraint gives {}, so", make("eq", x, value))
            w.chain(name, eq(body), given=domain)
        for x in order:
            own, domain = [f for f in domain if x in f.free], [f for f in domain if x not in f.free]
            with w.supposing(*domain):
                curve = Curve(w, body, x, all_of(own))
                need(not curve.kinks)
                (piece,) = curve.pieces
                roots = [z for z in curve.zeros(piece) if w.holds(substitute(all_of(piece.where), {x: z}))]
                need(len(roots) == 1 and curve.falls_then_rises(roots[0]))
                deriv, body = w.factored(piece.deriv, *piece.where), curve.at(body, roots[0])
            w.say("Minimize over {}" + (" with the rest fixed." if x != order[-1] else "."), x)
            w.say(
                "The derivative {} changes sign from negative to positive at {}, and there",
                deriv,
                make("eq", x, roots[0]),
            )
            name = substitute(name, {x: roots[0]}).map(w.tidy)
            w.chain(name, eq(body), given=domain)
        need(w.are_equal(body, self.least))
        w.say("So")

    def minimizers(self) -> None:
        w = self.w
        need(self.is_told)
        if not self.squares:
            w.say("Each step above had only one best point, so the only minimizer is {}.", self.place())
            return
        w.say("The risk equals {} only if every square vanishes, that is, if {}.", self.least, listed(self.squares))
        if self.members.op != "set":
            w.say("Every solution is a minimizer, so there are infinitely many, and the parameters are not identified.")
        elif not self.points:
            w.say("These equations have no common solution, so there is no minimizer: the infimum is not attained.")
        elif self.points[1:]:
            w.say("The solutions, and so the minimizers, are {}.", listed(self.points))
        else:
            within = " in the domain" if self.domain else ""
            w.say(f"The only solution{within}, and so the only minimizer, is {{}}.", self.place())

    def place(self) -> Node:
        return make("eq", bundled(self.variables), self.points[0])

    def multiple(self) -> Node:
        """The constant, if the excess risk is one times the squared distance."""
        w = self.w
        need(len(self.points) == 1)
        top, bottom = (substitute(w.expanded(term), self.solved) for term in (self.over, self.distance**2))
        ratio = w.simplified(normal_forms.expand(top, w.region()) / normal_forms.expand(bottom, w.region()))
        need(ratio.free.isdisjoint(self.variables))
        return ratio

    def gap(self, eps: Node, value: Node) -> Node:
        w, ratio = self.w, self.multiple()
        need(w.are_equal(value, ratio * eps**2))
        top, bottom = (w.factored(substitute(w.expanded(term), self.solved)) for term in (self.over, self.distance**2))
        w.say("On the domain,")
        w.show(make("eq", self.over, top), make("eq", self.distance**2, bottom), given=self.domain)
        w.say("So the excess risk is {} times the squared distance, and", ratio)
        return w.tidy(value)

    def growth(self, q: Node) -> None:
        w = self.w
        need(q.value == 2 and len(self.points) == 1)
        free = [x for x in self.variables if x not in self.solved]
        body, at = (
            substitute(self.body, self.solved),
            dict(zip(self.variables, coordinates(self.points[0]), strict=True)),
        )
        need(body.ops.isdisjoint(KINKS))

        def there(term: Node) -> Node:
            return w.simplified(substitute(term, at))

        rows = [[there(derivative(derivative(body, x), y)) for y in free] for x in free]
        minors = [
            there(determinant([list(map(canonical, row[:k])) for row in rows[:k]])) for k in range(1, len(free) + 1)
        ]
        need(all(there(derivative(body, x)) == ZERO for x in free) and all(w.holds(make("gt", m, 0)) for m in minors))
        if free[1:]:
            w.say("At the minimizer the gradient vanishes, and the Hessian in {} is", bundled(free))
            w.lines(Line(make("matrix", *(make("tuple", *row) for row in rows))), checked=False)
            w.say("Its leading minors {} are positive, so it is positive definite.", listed(minors))
        else:
            w.say("At the minimizer the derivative in {} vanishes, and the second is {}.", free[0], minors[0])
        w.say("By Taylor's theorem the excess risk lies between two positive multiples of the squared distance nearby.")

    def best_constant(self, q: Node, value: Node, witness: Sequence[Node]) -> None:
        if value == ZERO:
            self.too_slow(q)
            return
        need(q.value == 2)
        self.w.say(
            "As was found for the gap, the excess risk is exactly {} times the squared distance.", self.multiple()
        )

    def too_slow(self, q: Node) -> None:
        """The ratio to a power of the distance tends to 0 along a ray from the minimizer."""
        w, t = self.w, self.w.unused("t", "r")
        need(len(self.points) == 1)
        start = dict(zip(self.variables, coordinates(self.points[0]), strict=True))
        for x in self.variables:
            ray = start | {x: w.sum(start[x], t)}
            with w.optionally():
                need(all(w.holds(substitute(fact, ray), make("gt", t, 0)) for fact in self.domain))
                need(limit_of(w, substitute(self.body - self.least, ray) / t**q, t, INFINITY, "") == ZERO)
                w.say("Move {} away from the minimizer by {}. Far out, the risk grows too slowly:", x, t)
                w.lines(Line(make("eq", make("limit", substitute(self.over, ray) / t**q, t, INFINITY), 0)))
                return
        self.along_a_valley(q)

    def along_a_valley(self, q: Node) -> None:
        """The ratio tends to 0 on a curve where one square vanishes."""
        w = self.w
        need(len(self.variables) == 2 and not self.domain)
        for square, (x, y) in product(self.squares, permutations(self.variables)):
            for root in candidate_zeros(normal_forms.expand(square.args[0], w.region()), y, w.region(make("gt", x, 0))):
                top, bottom = (substitute(w.expanded(term), {y: root}) for term in (self.over, self.power(q)))
                with w.optionally():
                    need(x in root.free and limit_of(w, top / bottom, x, INFINITY, "") == ZERO)
                    w.say("Follow the curve {}, on which one square vanishes.", make("eq", y, w.tidy(root)))
                    w.say("There the ratio of the excess risk to {} tends to 0:", self.power(q))
                    ratio = w.tidy(top) / (bottom.args[0].args[0] if q.value == 2 else bottom)
                    w.lines(Line(make("eq", make("limit", ratio, x, INFINITY), 0)))
                    return
        raise Inapplicable
