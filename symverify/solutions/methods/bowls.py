"""A strictly convex quadratic risk of several parameters, from the eigenvalues of its Hessian."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.parts import bundled, coordinates
from symverify.core.polynomials import determinant
from symverify.core.verdict import Verdict
from symverify.prover import normal_forms
from symverify.prover.zeros import candidate_zeros
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods.terrain import Terrain
from symverify.solutions.methods.variations import less
from symverify.solutions.methods.working import Working, eq, need
from symverify.syntax.tree import ZERO, Node, make, num, substitute


class Bowl(Terrain):
    def __init__(self, w: Working, verdicts: Sequence[Verdict]) -> None:
        super().__init__(w, verdicts)
        need(1 < len(self.variables) <= 3 and len(self.points) == 1 and not self.domain)
        self.derivs = [w.tidy(normal_forms.expand(derivative(self.body, x), w.region())) for x in self.variables]
        self.hessian = [[w.tidy(derivative(deriv, x)) for x in self.variables] for deriv in self.derivs]
        need(all(entry.free.isdisjoint(self.variables) for row in self.hessian for entry in row))
        self.name, t = w.unused("H", "A"), w.unused("t", "z")
        shifted = [[canonical(a - t if i == j else a) for j, a in enumerate(row)] for i, row in enumerate(self.hessian)]
        polynomial = normal_forms.expand(determinant(shifted), w.region())
        roots = [w.tidy(z) for z in candidate_zeros(polynomial, t, w.region())]
        self.eigenvalues = [z for z in roots if w.are_equal(substitute(polynomial, {t: z}), ZERO)]
        least = [z for z in self.eigenvalues if all(w.holds(make("le", z, other)) for other in self.eigenvalues)]
        need(least and w.holds(make("gt", least[0], 0)))
        need(w.holds(make("implies", make("eq", polynomial, 0), make("in", t, make("set", *self.eigenvalues)))))
        self.lowest, self.constant = least[0], w.tidy(least[0] / 2)
        self.offsets = [less(x, own) for x, own in zip(self.variables, coordinates(self.points[0]), strict=True)]
        self.square, self.step = make("add", *(h**2 for h in self.offsets)), w.unused("h", "v")
        self.form = make("mul", 1 / num(2), make("transpose", self.step), self.name, self.step)

    def infimum(self) -> None:
        w, point = self.w, self.points[0]
        w.say("The partial derivatives are")
        pairs = zip(self.variables, self.derivs, strict=True)
        w.lines(*(w.line(Node("derivative", (self.risk, x), style="partial"), eq(deriv)) for x, deriv in pairs))
        w.say("They vanish together only at {}. The Hessian is constant,", make("eq", bundled(self.variables), point))
        w.lines(Line(make("define", self.name, make("matrix", *(make("tuple", *r) for r in self.hessian)))), stop=",")
        w.say(
            f"with the positive {'eigenvalues' if self.eigenvalues[1:] else 'eigenvalue'} {{}}.",
            listed(self.eigenvalues),
        )
        w.say("So the risk is strictly convex, and is least at that point:")

    def minimizers(self) -> None:
        self.w.say("A strictly convex function has at most one minimizer, so the only one is {}.", self.points[0])

    def excess(self) -> None:
        w, parts = self.w, []
        for i, row in enumerate(self.hessian):
            for j, entry in enumerate(row[i:], i):
                weight = w.tidy(entry / 2) if i == j else entry
                powers = [self.offsets[i] ** 2] if i == j else [self.offsets[i], self.offsets[j]]
                if weight != ZERO:
                    parts.append(w.product(weight, *powers))
        if self.least == ZERO and canonical(make("add", *parts)) == canonical(self.body):
            super().excess()
            return
        w.say("The gradient vanishes at the minimizer, so Taylor's formula leaves only {},", self.form)
        w.say("where {} is the displacement from it. That is,", make("eq", self.step, make("tuple", *self.offsets)))
        w.show(make("eq", self.over, make("add", *parts)))

    def gap(self, eps: Node, value: Node) -> Node:
        w = self.w
        w.say("At a displacement {} from the minimizer the excess risk is {}.", self.step, self.form)
        w.say("The least eigenvalue of {} is {}, so", self.name, self.lowest)
        w.show(make("ge", self.over, w.product(self.constant, self.square)), stop=",")
        w.say("with equality when the displacement is an eigenvector for it. Take one of length {}:", eps)
        return w.tidy(value)

    def growth(self, q: Node) -> None:
        self.w.say("The excess risk is a positive definite quadratic form in the displacement,")
        self.w.say("so it lies between two positive multiples of the squared distance.")

    def best_constant(self, q: Node, value: Node, witness: Sequence[Node]) -> None:
        need(q.value == 2)
        self.w.say(
            "As was found for the gap, the bound holds if the constant is half the least eigenvalue of {}.", self.name
        )
        self.w.say("It is then an equality along an eigenvector for that eigenvalue, so no larger constant will do.")
