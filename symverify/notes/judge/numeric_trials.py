"""Whether a step and its variants seem to hold, by numbers alone. It proves nothing, and spares the engine much."""

from __future__ import annotations

from functools import cached_property

from symverify.budget import within
from symverify.core.no_method import NoMethod
from symverify.core.parts import outermost, replaced
from symverify.models.sifting import Sifter, sifter
from symverify.notes.names import FOREIGN, MATRIX_OPERATORS, PROBABILITY_OPERATORS, arrays, head
from symverify.syntax.errors import InputError
from symverify.syntax.tree import COMPARISONS, Facts, Node, ordered, substitute, sym

_MOMENT_SECONDS = 0.14


class Sieve:
    """Models for a claim with its definitions put in. `verdict` is False only if no proof can exist."""

    def __init__(self, claim: Node, facts: Facts, needs: Facts = ()) -> None:
        self.claim, self.facts = claim, facts
        # The conditions of a step that is defined nowhere would leave no points.
        facts = tuple(fact for fact in facts if fact not in needs)
        self._model = sifter(claim, facts) if claim.op in COMPARISONS else None
        answer = None if self._model is None else self._model.holds(claim)
        self.fails = answer is False
        self.verdict = None if self._model is None or (self.fails and not self._model.exact) else answer

    @cached_property
    def _moments(self) -> dict[Node, Node]:
        """The value of each moment and probability, if the laws that are given settle them all."""
        claim, is_given = self.claim, any(fact.op in ("sim", "eq", "iid", "indep") for fact in self.facts)
        if not is_given or claim.ops.isdisjoint(PROBABILITY_OPERATORS) or claim.ops & MATRIX_OPERATORS:
            return {}
        return within(_MOMENT_SECONDS, lambda: _values(claim, self.facts)) or {}

    @cached_property
    def _worked(self) -> Sifter | None:
        lawless = tuple(
            f for f in self.facts if f.op not in ("sim", "iid", "indep") and f.ops.isdisjoint(PROBABILITY_OPERATORS)
        )
        return Sifter(substitute(self.claim, self._moments), lawless) if self._moments else None

    @property
    def knows_moments(self) -> bool:
        return bool(self._moments) and self.worked_out.ops.isdisjoint(PROBABILITY_OPERATORS)

    @property
    def worked_out(self) -> Node:
        """The claim with the values of its moments, if the laws settle them."""
        return substitute(self.claim, self._moments)

    @property
    def is_faithful(self) -> bool:
        """Whether each operator of the claim has its own meaning in the model, and no stand-in."""
        return self._model is not None and self._model.faithful and self.claim.ops.isdisjoint(FOREIGN)

    def holds(self, variant: Node) -> bool | None:
        """None if there is no telling."""
        if self._worked is not None and all(
            part in self._moments for part in outermost(variant, PROBABILITY_OPERATORS)
        ):
            return self._worked.holds(substitute(variant, self._moments))
        return None if self._model is None else self._model.holds(variant)

    def ignores(self, side: Node, names: frozenset[Node]) -> bool:
        """Whether the side keeps its value when these variables give way to others under the same hypotheses."""
        twins = {name: sym(f"{head(name).name}_{number}_twin") for number, name in enumerate(ordered(names))}
        side, facts = (substitute(side, self._moments), ()) if self._moments else (side, self.facts)
        facts += tuple(substitute(fact, twins) for fact in facts)
        return not names or bool(Sieve(Node("eq", (side, substitute(side, twins))), facts).verdict)

    def is_telling(self, other: Sieve) -> bool:
        """Whether to hold here is news: the hypotheses are met, and the other sieve saw the step fail."""
        return other.holds(other.claim) is False and self._model is not None and self._model.meets_hypotheses

    @property
    def changes_sign(self) -> bool:
        """Whether each side is seen to be the larger somewhere, so that the equation has a solution."""
        left, right = self.claim.args
        if left.free == right.free and arrays(self.claim, self.facts):
            return False  # factors in another order change single entries either way
        gaps = [a - b for a, b in self.sides(Node("le", self.claim.args)) if abs(a - b) > 1e-9 * (abs(a) + abs(b))]
        return bool(gaps) and min(gaps) < 0 < max(gaps)

    def sides(self, variant: Node) -> list[tuple[float, float]]:
        """At each point where the hypotheses hold and both are defined."""
        if self._worked is not None and all(
            part in self._moments for part in outermost(variant, PROBABILITY_OPERATORS)
        ):
            left, right = self._worked.sides(substitute(variant, self._moments))
        elif self._model is not None:
            left, right = self._model.sides(variant)
        else:
            return []
        return list(zip(left.tolist(), right.tolist(), strict=True))


def _values(claim: Node, facts: Facts) -> dict[Node, Node]:
    from symverify.stats.random.compute import compute

    values = {}
    for part in outermost(claim, PROBABILITY_OPERATORS):
        try:
            value = compute(part, facts).value
        except (InputError, NoMethod):
            return {}
        if value is None or "P" in value.ops:
            return {}
        values[part] = value
    return values


def can_hold(claim: Node, facts: Facts, conditions: Facts) -> bool:
    """Whether a generic point is seen to meet these inequalities, with the plain bounds among the facts."""
    bounds = [fact for fact in facts if fact.op in ("lt", "le", "gt", "ge") and fact.size == 3]
    tested = [fact for fact in conditions if fact.op in ("lt", "le", "gt", "ge") and fact.free]
    # A generic model has no laws, so it is no judge of a mean.
    tested = [_at_one_entry(fact) for fact in tested if fact.ops.isdisjoint(PROBABILITY_OPERATORS)]
    return all(Sifter(claim, (*(b for b in bounds if b.free <= c.free), c)).meets_hypotheses for c in tested)


def _at_one_entry(condition: Node) -> Node:
    """With a symbol for each function that has a subscript. The condition has to hold only somewhere."""
    heads = {part.args[0] for part in condition.walk() if part.op == "call" and part.args[0].op == "index"}
    return replaced(condition, {x: sym(f"{head(x).name}^{{{number}}}") for number, x in enumerate(ordered(heads))})
