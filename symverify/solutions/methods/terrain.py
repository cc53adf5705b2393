"""What the parts of a risk's analysis share: its names, its minimizers, and the steps that each shape must supply."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from symverify.core.algebra import canonical
from symverify.core.parts import coordinates
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.solutions.methods.variations import less
from symverify.solutions.methods.working import Inapplicable, Working
from symverify.solutions.problems import root_facts, unknown
from symverify.syntax.tree import ONE, ZERO, Facts, Node, conjuncts, make

_LONG = 4


class Terrain(ABC):
    """`floor` is the infimum and `targets` are the minimizers, each under a name if it is long.

    `over` is the excess risk and `distance` that to the targets, as they are written. `names` define those names.
    """

    def __init__(self, w: Working, verdicts: Sequence[Verdict]) -> None:
        extremum, least = unknown(verdicts[0]), verdicts[0].value
        proved = (verdict for verdict in verdicts if verdict.status == Status.PROVED)
        found = (v.value for v in proved if extremum and unknown(v) == make("argmin", *extremum.args))
        members = next(found, None)
        if extremum is None or least is None or members is None or members.op != "set":
            raise Inapplicable
        self.w, self.extremum, self.names = w, extremum, list[Node]()
        self.body, self.variables = extremum.args[0], coordinates(extremum.args[1])
        self.domain: Facts = conjuncts(extremum.args[2])
        self.risk = w.named[0].args[0]
        self.points = [w.tidy(member) for member in members.args]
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
        return self.w.are_equal(term, self.body - self.least)

    def is_distance(self, term: Node) -> bool:
        """To the minimizers, in the usual metric."""
        own = self.w.expanded(self.distance)
        return canonical(term) == canonical(own) or self.w.holds(make("eq", term, own))

    @abstractmethod
    def infimum(self) -> None:
        """The argument, up to the words that lead to the value."""

    @abstractmethod
    def minimizers(self) -> None: ...

    @abstractmethod
    def excess(self) -> None: ...

    @abstractmethod
    def gap(self, eps: Node, value: Node) -> Node:
        """The argument, up to the words that lead to the value. It returns that as it is best written."""

    @abstractmethod
    def separated(self) -> None: ...

    def escapes(self) -> None:
        raise Inapplicable

    @abstractmethod
    def growth(self, q: Node) -> None: ...

    @abstractmethod
    def best_constant(self, q: Node, value: Node, witness: Sequence[Node]) -> None: ...
