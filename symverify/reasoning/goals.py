"""What is to be shown, and the moves that reduce it to other goals."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from symverify.core.proof import Proof, by
from symverify.core.reasoning_rules import Assumption
from symverify.core.rules import Rule
from symverify.core.verdict import Verdict
from symverify.reasoning.clauses import Clause
from symverify.reasoning.contexts import Context
from symverify.syntax.tree import ZERO, Facts, Node, make


class Goal(NamedTuple):
    """A normal formula, which is to hold wherever the context does. If it `expands`, it is multiplied out."""

    formula: Node
    context: Context
    expands: bool = False

    @property
    def is_comparison(self) -> bool:
        return self.formula.op in ("ge", "gt", "eq")

    @property
    def value(self) -> Node:
        """The polynomial that a comparison compares with 0."""
        return self.formula.args[0] if self.is_comparison else ZERO

    def about(self, value: Node, context: Context | None = None, op: str = "") -> Goal:
        """The same comparison of another term."""
        return goal_of(make(op or self.formula.op, value, 0), context or self.context, self.expands)


def goal_of(formula: Node, context: Context, expands: bool = False) -> Goal:
    return Goal(context.form(expands)(formula), context, expands)


class Citing(NamedTuple):
    """An instance of a clause, which holds if its conditions do. `sides` are as written."""

    clause: Clause
    statement: Node
    conditions: tuple[Goal, ...]
    context: Context
    sides: Facts

    def proof(self, outer: Context, *conditions: Proof) -> Proof:
        first, *others = self.clause.sources or (Assumption(),)
        step = by(first, self.statement, *conditions, given=self.context.beyond(outer))
        return step.provided(*(by(source, self.statement) for source in others))


Solver: TypeAlias = Callable[[Goal], "Proof | None"]


class Move(NamedTuple):
    """The goal holds if the `cited` instances, the side `conditions` and the `goals` do.

    The search tries cheap moves first, and limits the total `cost` along a path. One that plainly helps costs EASY.
    """

    cost: float
    rule: Rule
    goals: tuple[Goal, ...]
    cited: tuple[Citing, ...] = ()
    conditions: tuple[Goal, ...] = ()


class Later(NamedTuple):
    """Moves that are worked out only once the search can afford the least that they `cost`."""

    cost: float
    moves: Callable[[], Iterable[Option]]


class Attempt(NamedTuple):
    """A costly way to close the goal. It is given a way to prove side conditions."""

    cost: float
    proof: Callable[[Solver], Proof | None]


Option: TypeAlias = Move | Later | Attempt
EASY = 0.3


@dataclass(eq=False)
class Knowledge:
    """The clauses of a step, whose triggers are normal in the `root` context, and the engine for what is left."""

    root: Context
    clauses: list[Clause]
    lemmas: list[Clause]
    hypotheses: Facts
    decide: Callable[[Node, Facts], Verdict]
    claim: Node
    questions: int = 0

    def known_at(self, context: Context) -> list[Clause]:
        """All but the library's."""
        return [*reversed(context.local), *self.clauses]


# A method offers moves, and a closer proves a goal outright. `proof_search` lists both.
Method: TypeAlias = Callable[[Goal, Knowledge], Iterable[Option]]
Closer: TypeAlias = Callable[[Goal, Knowledge], "Proof | None"]
