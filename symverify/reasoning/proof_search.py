"""The search: close a goal, or else try its moves, cheapest first, to a growing total cost."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

from symverify.budget import remaining
from symverify.core.proof import Proof, all_proved, by
from symverify.reasoning import arrows, closing, connectives, independence, peeling, replacement
from symverify.reasoning.goals import EASY, Attempt, Closer, Goal, Knowledge, Later, Method, Move, Option
from symverify.syntax.tree import FALSE, TRUE

# To add a way of reasoning, add it to one of these.
CLOSERS: list[Closer] = [closing.at_sight, closing.by_algebra, independence.independent]
# Each method stands with the least cost of its moves.
METHODS: list[tuple[float, Method]] = [
    (0, connectives.by_parts),
    (0, connectives.by_facts),
    (0.2, replacement.by_clauses),
    (0.2, peeling.without_denominators),
    (0.2, independence.by_laws),
    (EASY, arrows.by_rates),
    (EASY, closing.by_matrix_equations),
    (EASY, peeling.over_one_range),
    (EASY, peeling.under_mean),
    (EASY, peeling.term_by_term),
    (0.1, connectives.by_cases),
    (EASY, peeling.by_tower),
    (0.2, peeling.by_congruence),
    (0.45, closing.by_search),
    (0.2, peeling.expanded),
    (0.45, connectives.by_induction),
    (0.8, closing.by_engine),
]
ROUNDS = (0.65, 1.15, 1.65, 2.25, 3, 4)
# The later rounds seldom succeed, least of all for an equation, so they need this many nominal seconds.
_AMPLE, _USUAL_ROUNDS = 0.6, 4
# A side condition may always take one plain move.
_SIDE = ROUNDS[0]


def _priced(option: Option) -> Option:
    """A move that leaves nothing to show costs next to nothing."""
    if not isinstance(option, Move) or option.conditions or any(citing.conditions for citing in option.cited):
        return option
    return option._replace(cost=0) if all(goal.formula == TRUE for goal in option.goals) else option


class Search:
    """Unless it `is_thorough`, it leaves out the costly methods."""

    def __init__(self, knowledge: Knowledge, *, is_thorough: bool = True) -> None:
        self.knowledge = knowledge
        self._methods = [pair for pair in sorted(METHODS, key=lambda x: x[0]) if is_thorough or pair[0] <= EASY]
        self._proofs: dict[Goal, Proof] = {}
        self._tried: dict[Goal, float] = {}
        self._options: dict[Goal, list[Option]] = {}
        self._was_cut = False
        self._nesting = 0

    def prove(self, goal: Goal, rounds: int = len(ROUNDS)) -> Proof | None:
        if remaining() < _AMPLE:
            rounds = min(rounds, _USUAL_ROUNDS - (goal.formula.op == "eq"))
        for allowance in ROUNDS[:rounds]:
            self._was_cut = False
            if (found := self._solve(goal, allowance)) is not None or not self._was_cut:
                return found
        return None

    def _solve(self, goal: Goal, allowance: float) -> Proof | None:
        if goal in self._proofs or goal.formula == FALSE:
            return self._proofs.get(goal)
        if self._tried.get(goal, -1) >= allowance:
            return None
        is_new, self._tried[goal] = goal not in self._tried, allowance
        found = next(filter(None, (closer(goal, self.knowledge) for closer in CLOSERS)), None) if is_new else None
        if is_new and found is None and closing.is_false(goal):
            self._tried[goal] = math.inf
            return None
        if (found := found or self._by_moves(goal, allowance)) is not None:
            self._proofs[goal] = found
        return found

    def _by_moves(self, goal: Goal, allowance: float) -> Proof | None:
        if goal not in self._options:
            self._options[goal] = [Later(cost, partial(method, goal, self.knowledge)) for cost, method in self._methods]
        options, place = self._options[goal], 0
        while place < len(options) and (option := options[place]).cost <= allowance:
            if isinstance(option, Later):
                options[place:] = sorted(
                    [*map(_priced, option.moves()), *options[place + 1 :]], key=lambda other: other.cost
                )
                continue
            if isinstance(option, Attempt):
                del options[place]
                found = option.proof(partial(self._condition, goal, allowance - option.cost))
            else:
                place += 1
                found = self._made(goal, option, allowance - option.cost)
            if found is not None:
                return found
        self._was_cut |= place < len(options)
        return None

    def _made(self, goal: Goal, move: Move, allowance: float) -> Proof | None:
        # Where a goal is left, the conditions are side conditions, and get little effort.
        effort = min(allowance, ROUNDS[1]) if any(other.formula.args for other in move.goals) else allowance
        cited = []
        for citing in move.cited:
            if (needed := self._side(goal, citing.conditions, effort)) is None:
                return None
            cited.append(citing.proof(goal.context, *needed))
        if (conditions := self._side(goal, move.conditions, effort)) is None:
            return None
        proofs = self._each(goal, move.goals, allowance)
        return None if proofs is None else by(move.rule, goal.formula, *cited, *proofs).provided(*conditions)

    def _condition(self, goal: Goal, allowance: float, condition: Goal) -> Proof | None:
        found = self._side(goal, (condition,), min(allowance, _SIDE))
        return found[0] if found else None

    def _side(self, goal: Goal, conditions: tuple[Goal, ...], allowance: float) -> tuple[Proof, ...] | None:
        self._nesting += 1
        try:
            return self._each(goal, conditions, max(allowance, _SIDE) if self._nesting == 1 else allowance)
        finally:
            self._nesting -= 1

    def _each(self, goal: Goal, others: tuple[Goal, ...], allowance: float) -> tuple[Proof, ...] | None:
        found = all_proved(self._solve(other, allowance) for other in others)
        pairs = zip(found or (), others, strict=False)
        return found and tuple(replace(x, given=other.context.beyond(goal.context) + x.given) for x, other in pairs)
