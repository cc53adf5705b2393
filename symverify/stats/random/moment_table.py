"""The means of monomials that have been found in one model, and the conditions that they need."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

from symverify.core.algebra import add, apply, at, canonical, mul, power
from symverify.core.logic import elementary, negation, slack
from symverify.core.named_laws import TILT
from symverify.core.no_method import NoMethod
from symverify.core.parts import in_range, outermost
from symverify.core.probability_rules import AvoidedValue, FiniteMoment
from symverify.core.proof import Proof, by
from symverify.elaboration.symbols import ANY, family, is_symbol
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import region_of
from symverify.prover.unknowns_solved import affine
from symverify.stats.random.indexed_sums import count
from symverify.stats.random.integrability import Integrability
from symverify.stats.random.random_monomials import Expander, Polynomial
from symverify.stats.random.random_variables import Model, Variables
from symverify.stats.random.scope import Found, Scope
from symverify.stats.random.unknowns import Unknowns
from symverify.syntax.tree import (
    BINDERS,
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Facts,
    Node,
    all_of,
    fresh,
    make,
    num,
    substitute,
)

T = TypeVar("T")


class Step(NamedTuple):
    """An operator as written, its value, and the monomials whose expectations went into that."""

    term: Node
    bodies: tuple[Node, ...]
    value: Node
    parts: tuple[tuple[Node, Scope], ...]
    scope: Scope


class MomentTable(ABC):
    """One model, and all that has been computed in it. `missing` has the conditions that could not be shown.

    `shown` has the proofs of the others.
    """

    def __init__(self, model: Model, moving_with: Callable[[Node], frozenset[Node]]) -> None:
        self.model, self._moving_with = model, moving_with
        self.unknowns = Unknowns(model)
        self.integrability = Integrability(model, self.unknowns, self._conditional_moments)
        self.scope = Scope(model.scalar)
        # The sets of variables that some hypothesis conditions on.
        self.conditions: list[Variables] = []
        self.missing: list[Node] = []
        self.shown: list[Proof] = []
        self.steps: list[Step] = []
        self.cited: list[Proof] = []
        self.found: dict[tuple[Node, Scope], tuple[Found, list[Node]]] = {}
        self._parts: list[tuple[Node, Scope]] = []

    def apart(self, work: Callable[[], T]) -> tuple[T, list[Node]]:
        """The result, with the conditions that this work alone is missing."""
        before, self.missing = self.missing, []
        try:
            return work(), list(dict.fromkeys(self.missing))
        finally:
            self.missing = before

    def quietly(self, formula: Node) -> Node | None:
        """The formula reduced, if nothing is missing for that. It leaves no steps."""
        before = len(self.steps)
        try:
            reduced, missing = self.apart(lambda: self.reduce(formula, self.scope))
        except NoMethod:
            return None
        finally:
            del self.steps[before:]
        return None if missing else reduced

    def moving(self, node: Node, scope: Scope) -> Variables:
        """The variables of a term that are not held fixed."""
        variables = self.model.variables(node)
        if not scope.given:
            return variables
        return frozenset(x for x in variables if not all({y, family(y)} & scope.given for y in self.roots(x)))

    def roots(self, node: Node) -> Variables:
        """The variables that a term is a function of. A conditional expectation is one of what is given."""
        moments = self.unknowns.moments
        return frozenset().union(*(moments[x].given if x in moments else {x} for x in self.model.variables(node)))

    def facts_about(self, node: Node, scope: Scope) -> Facts:
        """With what is sure of its variables, and of the sums in it."""
        scope = scope.assuming(*self.model.surely(self.model.variables(node)))
        for total in outermost(node, BINDERS):
            if total.op == "sum" and self.model.variables(total.body):
                scope = scope.assuming(*self._bounds_on_sum(total, scope))
        return scope.facts

    def facts_for_prover(self, node: Node) -> Facts:
        """What holds of every entry of a sequence is said with a quantifier."""
        facts, i = self.facts_about(node, self.scope), fresh("i", node, *self.scope.facts)

        def for_all(fact: Node) -> Node:
            ranges = [c for x in self.model.variables(fact) for c in self.model.within_range(x)]
            return make("forall", substitute(fact, {ANY: i}), i, substitute(all_of(ranges), {ANY: i}))

        return tuple(for_all(fact) if ANY in fact.free else fact for fact in facts)

    def _bounds_on_sum(self, total: Node, scope: Scope) -> Iterator[Node]:
        term, k, low, high = total.args
        facts = self.facts_about(term, scope.binding(k).assuming(*in_range(k, low, high)))
        if region_of(facts).shows(make("gt", term, 0)) and evident(make("le", low, high), scope.facts):
            yield make("gt", total, 0)
        elif region_of(facts).shows(make("ge", term, 0)):
            yield make("ge", total, 0)
        for op, end in zip(("ge", "le"), self.model.bounds(term, facts) if is_symbol(term) else (), strict=False):
            if end is not None and k not in end.free:
                yield make(op, total, mul(count(low, high, scope.facts), canonical(end)))

    def expand(self, body: Node, scope: Scope) -> Polynomial:
        def spelt_out(total: Node) -> bool:
            return not self.model.has_identical_rows(frozenset(map(family, self.moving(total, scope))))

        return Expander(lambda node: bool(self.moving(node, scope)), self.facts_about(body, scope), spelt_out)(body)

    def require(self, condition: Node, scope: Scope) -> None:
        """Note a condition as missing unless it is evident. If it is about a random term, it must hold surely."""
        facts = self.facts_about(condition, scope)
        if canonical(condition) == TRUE:
            return
        if (proof := evident(condition, facts)) is not None:
            self._keep(proof, facts)
            return
        if self._holds_almost_surely(condition):
            self._keep(by(AvoidedValue(), condition), facts)
            return
        if condition.free & {*scope.bound} or evident(negation(elementary(condition)), facts):
            raise NoMethod("the term is defined only if {}", self.unknowns.written(condition))
        self.missing.append(condition)

    def _keep(self, proof: Proof, facts: Facts) -> None:
        local = tuple(fact for fact in facts if fact not in self.scope.facts)
        self.shown.append(replace(proof, given=local + proof.given))

    def _holds_almost_surely(self, condition: Node) -> bool:
        """A variable or a statistic with a density avoids any one value."""
        variables = self.model.variables(condition)
        if condition.op != "ne" or len(variables) != 1:
            return False
        (x,) = variables
        if x == family(x) and x.args:
            return self.quietly(make("P", negation(condition))) == ZERO
        law, line = self.model.law(x), affine(slack(condition), x)
        return bool(law and not law.discrete and line and evident(make("ne", line[0], 0), self.scope.facts))

    def require_integrable(self, monomial: Node, scope: Scope) -> None:
        wanted = self.integrability.wanted(monomial, scope.facts)
        if any(self.model.law(x) and not self.model.given(x) for c in wanted for x in self.model.variables(c)):
            raise NoMethod("it is not shown that {} has an expectation", self.unknowns.written(monomial))
        self.missing += wanted
        if not wanted:
            self._keep(by(FiniteMoment(), make("lt", make("E", make("abs", monomial)), INFINITY)), scope.facts)

    def expect(self, body: Node, scope: Scope) -> Node:
        """By linearity. The body is canonical and has no operator in it."""
        return add(*[mul(coefficient, self.moment(m, scope)) for m, coefficient in self.expand(body, scope).items()])

    def moment(self, monomial: Node, scope: Scope) -> Node:
        if monomial == ONE:
            return ONE
        key = (monomial, scope)
        if key not in self.found:
            outer, self._parts = self._parts, []
            try:
                self.found[key] = self.apart(lambda: self._by_rules(monomial, scope))
            finally:
                self._parts = outer
        found, missing = self.found[key]
        self.missing += missing
        self._parts.append(key)
        return found.value

    def closed_conditional(self, monomial: Node, given: Variables, scope: Scope) -> Node | None:
        """The conditional expectation, if the hypotheses give it as a function of what is given."""
        inner = scope.assuming(*self.model.surely(given))._replace(given=given)
        try:
            value, missing = self.apart(lambda: self.unknowns.resolved(self.expect(monomial, inner)))
        except NoMethod:
            return None
        is_open = any(x in self.unknowns.moments for x in self.model.variables(value))
        return None if missing or is_open else canonical(value)

    def _conditional_moments(self, x: Node, order: int) -> Iterator[Node]:
        if (law := self.model.law(x)) is not None:
            moment = (
                add(*[power(apply("abs", v), num(order)) for v, _ in law.atoms]) if law.atoms else law.moment(order)
            )
            exists = at(law.formula("orders") or TRUE, TILT, num(order))
            if moment is not None and evident(exists, self.facts_about(exists, self.scope)):
                yield moment
        for given in self.conditions:
            name = self.unknowns.symbol(power(x, num(order)), given, ())
            if name in self.unknowns.values:
                yield canonical(self.unknowns.resolved(name))

    @abstractmethod
    def reduce(self, node: Node, scope: Scope) -> Node:
        """The formula as written, with the value of each operator in its place."""

    @abstractmethod
    def _by_rules(self, monomial: Node, scope: Scope) -> Found:
        """The mean of a monomial that is not in the table yet."""
