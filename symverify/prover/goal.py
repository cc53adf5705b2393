"""What the methods of proof work on."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from symverify.core.algebra import canonical
from symverify.core.proof import Proof, all_proved
from symverify.core.rules import Rule
from symverify.prover.region import Region
from symverify.prover.sampling import fails_somewhere
from symverify.syntax.tree import Facts, Node, make


class Goal(NamedTuple):
    """value > 0, >= 0 or = 0, as `op` is gt, ge or eq, wherever in the region the canonical `value` is defined.

    `given` is what the step above has added to the region.
    """

    value: Node
    op: str
    region: Region
    given: Facts = ()

    @property
    def statement(self) -> Node:
        return make(self.op, self.value, 0)

    @property
    def hopeless(self) -> bool:
        return fails_somewhere(self.value, self.region, strict=self.op == "gt")

    def about(self, value: Node, *facts: Node, op: str = "") -> "Goal":
        """A goal for another term, under further hypotheses."""
        return Goal(canonical(value), op or self.op, self.region.given(*facts) if facts else self.region, facts)

    def follows(self, rule: Rule, subgoals: Iterable["Goal"], prove: "Prover", *conditions: Proof) -> Proof | None:
        """A proof of this goal from all the subgoals. None is tried in earnest if sampling rules one out."""
        subgoals = list(subgoals)
        if any(subgoal.hopeless for subgoal in subgoals) or (premises := all_proved(map(prove, subgoals))) is None:
            return None
        return Proof(rule, self.statement, premises=premises, conditions=conditions)


Prover: TypeAlias = Callable[[Goal], Proof | None]
