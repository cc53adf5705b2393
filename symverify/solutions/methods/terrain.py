"""What the parts of a risk's analysis share: its names, its minimizers, and the steps that each shape must supply."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.core.algebra import canonical
from symverify.core.parts import coordinates, replaced
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.solutions.methods.variations import less, readable
from symverify.solutions.methods.working import Inapplicable, Working, eq
from symverify.solutions.problems import root_facts, unknown
from symverify.stats.customary import cost
from symverify.syntax.tree import ONE, ZERO, Facts, Node, conjuncts, make, sym

_LONG = 4


class Terrain:
    """`floor` is the infimum and `targets` are the minimizers, each under a name if it is long.

    `over` is the excess risk and `distance` that to the targets, as they are written. `names` define those names.
    A step that a shape does not supply is told from the proof that was found.
    """

    def __init__(self, w: Working, verdicts: Sequence[Verdict]) -> None:
        extremum, least = unknown(verdicts[0]), verdicts[0].value
        proved = (verdict for verdict in verdicts if verdict.status == Status.PROVED)
        found = (v.value for v in proved if extremum and unknown(v) == make("argmin", *extremum.args))
        members = next(found, None)
        if extremum is None or least is None or members is None:
            raise Inapplicable
        self.w, self.extremum, self.names = w, extremum, list[Node]()
        self.body, self.variables = extremum.args[0], coordinates(extremum.args[1])
        self.domain: Facts = conjuncts(extremum.args[2])
        self.risk = w.named[0].args[0]
        self.members = members
        self.points = [w.tidy(member) for member in members.args if members.op == "set"]
        self.targets = list(self.points)
        if len(self.points) == 1 == len(self.variables):
            self.targets = [self.named(f"{self.variables[0].name}^*", self.points[0])]
        self.least = w.tidy(least)
        self.floor = self.named(f"{self.risk.args[0].name}^*", self.least)
        self.over = less(self.risk, self.floor)
        distances = [self.distance_to(target) for target in self.targets]
        self.distance = make("min", *distances) if distances[1:] else distances[0] if distances else ZERO
        if len(distances) > 1 or self.variables[1:]:
            self.names.append(make("define", make("call", w.unused("d", "D"), *self.variables), self.distance))
            self.distance, w.facts = self.names[-1].args[0], (*w.facts, self.names[-1])
        self.verdicts = verdicts
        self.found_gap: Node | None = None

    def named(self, letter: str, term: Node) -> Node:
        if term.size < _LONG:
            return term
        name = self.w.unused(letter)
        if term.op == "zero":
            self.w.wording.name_root(term, name)
            self.names += root_facts(term, name)
            return term
        self.names.append(make("define", name, term))
        self.w.facts += (self.names[-1],)
        return name

    def distance_to(self, target: Node) -> Node:
        offsets = [less(x, own) for x, own in zip(self.variables, coordinates(target), strict=True)]
        return make("sqrt", make("add", *(h**2 for h in offsets))) if offsets[1:] else make("abs", offsets[0])

    def power(self, q: Node) -> Node:
        return self.distance if q == ONE else self.distance**q

    def is_excess(self, term: Node) -> bool:
        infima = {part: self.least for part in term.walk() if part.op == "inf" and part.args[0] == self.body}
        return self.w.are_equal(replaced(term, infima), self.body - self.least)

    def is_distance(self, term: Node) -> bool:
        """To the minimizers, in the usual metric."""
        own = self.w.expanded(self.distance)
        if len(self.points) == 1 == len(self.variables):
            term = replaced(term, {sym(f"{self.variables[0].name}^*"): self.points[0]})
        return canonical(term) == canonical(own) or self.w.holds(make("eq", term, own))

    def infimum(self) -> None:
        """The argument, up to the words that lead to the value."""
        raise Inapplicable

    def minimizers(self) -> None:
        raise Inapplicable

    def excess(self) -> None:
        w = self.w
        if self.least == ZERO:
            w.say("The least value is 0, so the excess risk is {} itself.", self.risk)
            return
        w.say("Subtract the least value from the risk:")
        plain = w.tidy(self.body - self.least, *self.domain)
        centres = [] if self.variables[1:] else self.targets
        best = readable(w, self.body - self.least, self.variables[0], centres, *self.domain)
        forms = [less(self.body, self.least), *([plain] if cost(plain) <= cost(best) + 3 else []), best]
        w.chain(
            self.over,
            *(eq(form) for form in forms if form is forms[0] or cost(form) < cost(forms[0]) - 1),
            given=self.domain,
        )

    def gap(self, eps: Node, value: Node) -> Node:
        """The argument, up to the words that lead to the value. It returns that as it is best written."""
        raise Inapplicable

    def separated(self) -> None:
        """It is asked only once the gap has been found."""
        self.w.say("The gap found above is positive.")

    def escapes(self) -> None:
        raise Inapplicable

    def growth(self, q: Node) -> None:
        raise Inapplicable

    def best_constant(self, q: Node, value: Node, witness: Sequence[Node]) -> None:
        raise Inapplicable
