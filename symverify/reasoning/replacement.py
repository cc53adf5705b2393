"""The move that uses a clause: replace an atom by a bound or an equal, at a place where the goal is monotone in it.

With a polynomial q at the place and an instance F >= 0, the new polynomial is q - k F. That is sound for any k of the
right sign. The k that is chosen removes the atom.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from symverify.budget import memo, spend
from symverify.core.algebra import factors, mul, power, terms
from symverify.core.domain import conditions as domain
from symverify.core.parts import ARITHMETIC
from symverify.core.proof import Proof
from symverify.core.reasoning_rules import Replacement
from symverify.prover.region import NEGATIVE, POSITIVE, ZERO_SIGN
from symverify.reasoning.clauses import Clause, is_arithmetic, notable
from symverify.reasoning.closing import together
from symverify.reasoning.contexts import Context
from symverify.reasoning.goals import EASY, Attempt, Citing, Goal, Knowledge, Later, Move, Option, Solver, goal_of
from symverify.reasoning.instantiation import completions
from symverify.reasoning.monomials import atoms, collected, is_plain, kind, parts, primitive, weight
from symverify.reasoning.monotonicity import Place, direction, places, rewritten
from symverify.reasoning.normal_form import Form
from symverify.reasoning.patterns import Captured, Values, instance
from symverify.reasoning.ranges import bounds
from symverify.syntax.tree import FALSE, MINUS_ONE, ONE, TRUE, ZERO, Node, make

_MOST_INSTANCES = 6
_LIBRARY, _COVERED = 0.4, 0.25


class _Use(NamedTuple):
    cost: float
    place: Place
    factor: Node
    citing: Citing


def by_clauses(goal: Goal, knowledge: Knowledge) -> Iterator[Option]:
    if goal.is_comparison:
        found = _Replacements(goal, knowledge)
        yield from found.options(is_library=False)
        yield Later(_LIBRARY, partial(found.options, is_library=True))
        yield from [Attempt(_COVERED, found.combined)] * found.is_covered()
        yield Attempt(_LIBRARY + 0.15, found.combined)


class _Replacements:
    def __init__(self, goal: Goal, knowledge: Knowledge) -> None:
        self.goal, self.knowledge = goal, knowledge
        self.places = list(places(Place(goal.value, goal.context)))
        self.atoms = {x for place in self.places for x in atoms(place.value)}
        self.pattern_form = knowledge.root.form(goal.expands)
        self.cited: dict[Node, Citing] = {}
        self.tried: list[Citing] = []

    def options(self, *, is_library: bool) -> Iterator[Option]:
        """Each factor that can spoil the goal has to go. So the one with the fewest ways of going is tried first."""
        found: dict[Node, list[_Use]] = defaultdict(list)
        for place in self.places:
            known = self.knowledge.lemmas if is_library else self.knowledge.known_at(place.context)
            for factor in parts(place.value):
                found[place.outermost(factor)] += self._options_at(known, place, factor)
        harmful = [x for x, own in found.items() if own and self._is_harmful(x)]
        focus = min(harmful, key=lambda x: (is_plain(x), len(found[x]), -x.size), default=None)
        for factor, own in found.items():
            extra = 0 if factor == focus or (is_library and factor in harmful) else 0.2 if is_library else 0.4
            for cost, place, part, citing in own:
                cost += min(extra, 0.1) if _is_unfolding(place, part, citing) else extra
                yield Later(cost, partial(self._replacing, place, part, citing, cost))

    def _is_harmful(self, factor: Node) -> bool:
        having = [term for term in terms(self.goal.value) if factor in factors(term)]
        return self.goal.formula.op == "eq" or any(self.goal.context.signs(term) & NEGATIVE for term in having)

    def _options_at(self, known: list[Clause], place: Place, factor: Node) -> Iterator[_Use]:
        seen, signs = set[tuple[Node, bool | tuple[Goal, ...]]](), place.context.signs
        for clause in self._clauses(known, place, factor):
            for citing in islice(self._instances(clause, place, factor), _MOST_INSTANCES):
                statement = citing.statement
                # Lemmas that bound a term by the rest of the claim differ only in their conditions.
                key = statement, bool(clause.on) and citing.conditions
                if (
                    statement.op not in ("ge", "gt", "eq")
                    or key in seen
                    or any(x.formula == FALSE for x in citing.conditions)
                ):
                    continue
                seen.add(key)
                if place.context is self.goal.context and not kind(statement.args[0]):
                    self.cited.setdefault(statement, citing)
                own, wanted = (collected(value, factor)[0] for value in (statement.args[0], place.value))
                if own != ZERO and (
                    statement.op == "eq" or direction(signs(own)) * direction(signs(wanted)) * place.polarity >= 0
                ):
                    yield _Use(self._cost(citing, factor, place), place, factor, citing)

    def _clauses(self, known: list[Clause], place: Place, factor: Node) -> Iterator[Clause]:
        spend(len(known))
        ops = notable(factor)
        for clause in known:
            if clause.on:
                fits = not is_plain(factor) and any(own <= ops for own in clause.needed_operators)
            else:
                fits = not clause.constants.isdisjoint(factor.free) or (bool(clause.variables) and not is_plain(factor))
            is_equation = clause.formula.op == "eq"
            if is_equation and is_plain(factor) and place.outer is not None and _is_identity(clause.formula):
                continue
            if fits and is_arithmetic(clause) and (is_equation or (self.goal.formula.op != "eq" and place.polarity)):
                yield clause

    def _cost(self, citing: Citing, factor: Node, place: Place) -> float:
        """Less for each atom of the goal that the instance speaks of, and more for each that it brings in."""
        clause, value, is_equation = citing.clause, citing.statement.args[0], citing.statement.op == "eq"
        # A term that only strengthens the bound can be dropped.
        weighty = [x for x in terms(value) if is_equation or factor in factors(x) or place.context.signs(x) & POSITIVE]
        new = {x for term in weighty for x in atoms(term)} - self.atoms
        shared = len(self.atoms.intersection(atoms(value)).difference(atoms(factor)))
        if clause.on:
            is_open = not all(other.context.shows(other.formula) for other in citing.conditions)
            return (
                _LIBRARY
                + sum(0.15 if self._is_bounded(x) else 0.6 for x in new)
                + 0.15 * is_open
                + (0 if shared else 0.1 if new else 0.4)
            )
        strangers = sum(x.op in ("call", "index", "array") for x in new) + bool(value.free - self.goal.value.free)
        is_backwards = is_equation and not _is_unfolding(place, factor, citing)
        cost = EASY + min(0.07 * len(new) + 0.08 * strangers, 0.7) - 0.05 * min(shared, 2)
        return (
            cost
            + 0.2 * (is_backwards and not shared)
            + 0.4 * (is_backwards and bool(kind(value) and new and collected(value, factor)[0].free))
            + 0.05 * (len(clause.sources) > 1)
            + 0.2 * (place.factor.op == "holds")
        )

    def _is_bounded(self, atom: Node) -> bool:
        """Whether a fact of the step may speak of it, or the goal has it under another mean."""
        ops = notable(atom) - {"E"}
        if any(
            x.free <= atom.free and notable(x) - {"E"} == ops
            for x in self.atoms
            if x.op != atom.op or x.op == "sum_over"
        ):
            return True
        known = filter(is_arithmetic, self.knowledge.known_at(self.goal.context))
        found = [
            (x, c.variables)
            for c in known
            if not c.on and c.constants & atom.free
            for x in c.triggers(self.pattern_form)
        ]
        return any(
            ops - {"sum", "product"} == notable(x) - {"E", "sum", "product"} or ops == notable(x) - {"E"}
            for x, own in found
            if not is_plain(x) and frozenset() < x.free - own <= atom.free
        )

    def _instances(self, clause: Clause, place: Place, factor: Node) -> Iterator[Citing]:
        context, expands = place.context, self.goal.expands
        nearby, remainder = partial(self._nearby, place), partial(self._remainder, place, factor)
        patterns = context.form(expands) if clause in context.local else self.pattern_form
        for values in _matches(clause, factor, context.form(expands), patterns):
            for whole in completions(clause, values, context.form(expands), self.knowledge, nearby, remainder):
                if (citing := citing_of(clause, frozenset(whole.items()), context, expands)) is not None:
                    yield citing

    def _nearby(self, place: Place) -> list[Node]:
        return [x for other in self.places if place.context.lies_in(other.context) for x in parts(other.value)]

    def _remainder(self, place: Place, factor: Node) -> Node | None:
        """The value of the factor at which the goal's polynomial is 0."""
        if place.outer is not None or kind(place.value):
            return None
        coefficient, rest = collected(place.value, factor)
        return None if place.context.signs(coefficient) & ZERO_SIGN else -rest / coefficient

    def _replacing(self, place: Place, factor: Node, citing: Citing, cost: float) -> Iterator[Move]:
        goal, context, statement = self.goal, place.context, citing.statement
        size, others = collected(statement.args[0], factor)
        if size == ZERO or kind(size):
            return
        is_equal = statement.op == "eq"
        if is_equal and (whole := self._substituted(place, factor, citing, size, others)) is not None:
            yield from self._move(cost, factor, citing, goal.about(whole), ())
            return
        coefficient, rest = collected(place.value, factor)
        for share in [coefficient, *terms(coefficient)] if coefficient.op == "add" else [coefficient]:
            k = _quotient(share, size, context)
            if k is None or (is_equal and factor.free <= k.free and factor in k.walk()):
                continue
            sign = 1 if is_equal else direction(context.proven_signs(k)) * place.polarity
            if sign < 0 or (sign == 0 and not self._is_told_of(k)):
                if sign < 0 and share is coefficient:
                    return
                continue
            new = (coefficient - share) * factor + rest - k * others
            whole, needed = place.replaced(new, is_equal=is_equal)
            needed += [] if sign else [(make("ge", place.polarity * k, 0), context)]
            is_slack = statement.op == "gt" and place.outer is None and not context.proven_signs(k) & ZERO_SIGN
            left = goal.about(whole, op="ge" if is_slack else "")
            yield from self._move(cost, factor, citing, left, tuple(goal_of(*pair) for pair in needed))
            if share is coefficient:
                return

    def _is_told_of(self, k: Node) -> bool:
        """Whether some inequality is about nothing but the symbols of a multiplier."""
        known = self.knowledge.clauses
        return any(c.formula.op != "eq" and is_arithmetic(c) and c.constants and c.constants <= k.free for c in known)

    def _substituted(self, place: Place, factor: Node, citing: Citing, size: Node, others: Node) -> Node | None:
        """The goal's polynomial with the factor replaced throughout, if the equation is solved for it."""
        written = citing.clause.formula.args
        is_identity = is_plain(factor) and all(factor.free <= side.free for side in written) and written[1] != ZERO
        if (
            is_identity
            or any(factor in x.walk() for x in (size, others))
            or (k := _quotient(ONE, size, place.context)) is None
        ):
            return None
        context, value = self.goal.context, -k * others
        is_pointwise = context.almost_surely() is not context and context.sorts.is_random(citing.statement)
        if citing.context is context and factor.free.isdisjoint(place.context.opened[len(context.opened) :]):
            return rewritten(self.goal.value, factor, value, is_pointwise=is_pointwise)
        is_pointwise = place.context.almost_surely() is not place.context
        return place.replaced(rewritten(place.value, factor, value, is_pointwise=is_pointwise), is_equal=True)[0]

    def _move(self, cost: float, factor: Node, citing: Citing, left: Goal, needed: tuple[Goal, ...]) -> Iterator[Move]:
        if left.formula not in (self.goal.formula, FALSE):
            cost += 0.1 * (weight(left.value) >= weight(self.goal.value)) + weight(left.value) / 10_000
            yield Move(cost, Replacement(factor, citing.statement.op == "eq"), (left,), (citing,), needed)

    def is_covered(self) -> bool:
        """Whether the instances so far speak of every atom of the goal."""
        told = {x for citing in self._fitting() for x in atoms(citing.statement)}
        return len(told) > 1 and told.issuperset(atoms(self.goal.value))

    def combined(self, solve: Solver) -> Proof | None:
        """The instances that bring no new atom may give the goal together, in a way that is not linear."""
        fitting = self._fitting()
        is_new, self.tried = fitting != self.tried, fitting
        return together(self.goal, fitting, solve) if is_new and not kind(self.goal.value) else None

    def _fitting(self) -> list[Citing]:
        goal, own = self.goal, set(atoms(self.goal.value))
        return [
            citing
            for citing in self.cited.values()
            if own.issuperset(atoms(citing.statement)) and citing.statement not in goal.context.assumed
            if not _is_identity(citing.clause.formula) and citing.statement.args[0] != goal.value
        ]


def _is_unfolding(place: Place, factor: Node, citing: Citing) -> bool:
    return citing.statement.op == "eq" and factor in map(place.context.form(), citing.sides)


def _is_identity(formula: Node) -> bool:
    """An equation with a symbol on both sides holds for all its values, or is a slip. It is not there to be solved."""
    left, right = formula.args
    return formula.op == "eq" and bool(left.free & right.free) and left.ops | right.ops <= ARITHMETIC


def _quotient(top: Node, bottom: Node, context: Context) -> Node | None:
    """None unless all that it divides by is known not to be 0."""
    pieces = [y for x in primitive(bottom) for y in factors(x)]
    found = mul(*primitive(top), *[power(x, MINUS_ONE) for x in pieces])
    shared = {y for x in primitive(top) for y in factors(x)}
    return found if all(x in shared or not context.proven_signs(x) & ZERO_SIGN for x in pieces) else None


@memo
def _matches(clause: Clause, factor: Node, form: Form, patterns: Form) -> list[Values]:
    triggers = [x for x in clause.triggers(patterns) if x.op == factor.op or (x.op == "array" and clause.variables)]
    found = (values for x in triggers for values in clause.matcher(form).match(x, factor, {}))
    return list(islice(found, _MOST_INSTANCES))


@memo
def citing_of(clause: Clause, chosen: frozenset[tuple[Node, Node]], context: Context, expands: bool) -> Citing | None:
    """None if a value would be captured. Beside its own conditions, the instance must be defined at the new values."""
    values = dict(sorted(chosen, key=lambda pair: pair[0].key))
    defined = [c for c in domain(clause.formula) if not c.free.isdisjoint(values)]
    try:
        statement, *conditions = (
            instance(x, values, context.sorts.is_random) for x in (clause.formula, *clause.conditions, *defined)
        )
    except Captured:
        return None
    sure = context.almost_surely() if clause.has_chance else context
    goals = [goal for whole in conditions for x in bounds(whole) if (goal := goal_of(x, sure)).formula != TRUE]
    return Citing(clause, context.form(expands)(statement), tuple(goals), context, statement.args)
