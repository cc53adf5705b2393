"""Expectations, variances and probabilities, reduced to scalar terms in the constants and the unknown moments."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

from symverify.core.algebra import add, apply, at, canonical, divide, mul, power, subtract
from symverify.core.domain import conditions
from symverify.core.logic import elementary, negation, slack
from symverify.core.named_laws import TILT
from symverify.core.parts import ascending, in_range, outermost
from symverify.core.probability_rules import AvoidedValue, FiniteMoment
from symverify.core.proof import Proof, by
from symverify.elaboration.named_events import formula_of, is_event, names_in
from symverify.elaboration.symbols import (
    ANY,
    OPERATORS,
    Unsupported,
    assign,
    family,
    has_operator,
    is_symbol,
    operands,
)
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import region_of, simplify
from symverify.prover.unknowns_solved import affine
from symverify.stats.random.indexed_sums import FEW_TERMS, count, index_range, summation, written_out
from symverify.stats.random.integrability import Integrability
from symverify.stats.random.mean_derivatives import differentiated
from symverify.stats.random.monomial_means import expectation_of
from symverify.stats.random.moving_laws import as_integral, chain_rule
from symverify.stats.random.random_monomials import Expander, Polynomial
from symverify.stats.random.random_variables import Model, Variables
from symverify.stats.random.scalar import by_cases
from symverify.stats.random.scope import Found, Scope
from symverify.stats.random.unknowns import Moment, Unknowns
from symverify.syntax.tree import (
    BINDERS,
    FALSE,
    HALF,
    INEQUALITIES,
    INFINITY,
    INTEGERS,
    ONE,
    TRUE,
    ZERO,
    Facts,
    Node,
    all_of,
    conjuncts,
    fresh,
    make,
    num,
    substitute,
)

T = TypeVar("T")
_FOREIGN = frozenset({"transpose", "trace", "det", "norm", "inner", "matrix", "gradient", "opaque", "dots", "text"})


class Step(NamedTuple):
    """An operator as written, its value, and the monomials whose expectations went into that."""

    term: Node
    bodies: tuple[Node, ...]
    value: Node
    parts: tuple[tuple[Node, Scope], ...]
    scope: Scope


class Expectations:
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
        except Unsupported:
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
            raise Unsupported("the term is defined only if {}", self.unknowns.written(condition))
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
            raise Unsupported("it is not shown that {} has an expectation", self.unknowns.written(monomial))
        self.missing += wanted
        if not wanted:
            self._keep(by(FiniteMoment(), make("lt", make("E", make("abs", monomial)), INFINITY)), scope.facts)

    def reduce(self, node: Node, scope: Scope) -> Node:
        """The formula as written, with the value of each operator in its place."""
        if not has_operator(node):
            return node
        if node.op in OPERATORS:
            return self._operator(node, scope)
        if node.op == "lt" and node.args[1] == INFINITY and node.args[0].op in OPERATORS:
            self._operator(node.args[0], scope)
            return TRUE
        if node.op == "derivative":
            inner = self.reduce(node.body, scope._replace(bound=(*scope.bound, node.variable)))
            if moments := self._moving_moments(inner, node.variable):
                return chain_rule(canonical(inner), node.variable, moments, self.model)
            return node.with_args([inner, node.variable])
        return self._binder(node, scope) if node.op in BINDERS else node.map(lambda arg: self.reduce(arg, scope))

    def _binder(self, node: Node, scope: Scope) -> Node:
        is_short = node.op in ("sum", "product") and not self._moving_with(node.variable)
        if is_short and (explicit := written_out(node, FEW_TERMS)) is not None:
            return self.reduce(explicit, scope)
        inner, x = scope.binding(*node.bound), node.args[1]
        rest = [self.reduce(arg, inner if node.binds_in(i) else scope) for i, arg in enumerate(node.args) if i > 1]
        if node.op == "limit" and rest[0] == INFINITY:
            inner = inner.assuming(*(fact for fact in scope.facts if _eventually(fact, x)))
        if node.op in ("sum", "product"):
            inner = inner.assuming(*in_range(x, *rest))
        elif node.binds_in(2):
            inner = inner.assuming(*conjuncts(rest[0]))
        body = self.reduce(node.args[0], inner)
        if moments := self._moving_moments(body, *node.bound):
            body = substitute(body, {name: as_integral(moment, self.model) for name, moment in moments.items()})
        if node.op != "sum" or conditions(body) or INFINITY in all_of(rest).walk():
            return node.with_args([body, x, *rest])
        for end in rest:
            self.require(make("in", end, INTEGERS), scope)
        return summation(canonical(body), x, canonical(rest[0]), canonical(rest[1]), scope.facts)

    def _moving_moments(self, body: Node, *variables: Node) -> dict[Node, Moment]:
        """The unknown moments in the body of a binder or a derivative that hide a law which moves."""
        moved = frozenset().union(*map(self._moving_with, variables))
        moments = {name: self.unknowns.moment(name) for name in self.unknowns.within(body)} if moved else {}
        return {name: moment for name, moment in moments.items() if not moved.isdisjoint(moment.monomial.free)}

    def _operator(self, node: Node, scope: Scope) -> Node:
        args, given = operands(node)
        if node.op != "P" and len(args) != (2 if node.op in ("Cov", "Corr") else 1):
            raise Unsupported("{} is not about scalar random variables", node)
        named = [x for item in (*args, *given) for x in names_in(item)] if node.op == "P" else []
        if any(x in scope.bound for x in named):
            raise Unsupported("{} is read as the probability of an event, but its argument is a bound variable", node)
        events = [item for item in given if is_event(item) or family(item) in self.model.events]
        held = [x for item in given if item not in events for x in self._held(item)]
        bodies = [make("indicator", all_of(map(formula_of, args)))] if node.op == "P" else args
        bodies = [self._body(body, scope) for body in bodies]
        outer, self._parts = self._parts, []
        value = self._given(node.op, bodies, all_of(map(formula_of, events)), held, scope)
        value = by_cases(canonical(self.unknowns.resolved(value)), scope.facts)
        self.steps.append(Step(node, tuple(bodies), value, tuple(dict.fromkeys(self._parts)), scope))
        self._parts = outer
        return value

    def _held(self, item: Node) -> list[Node]:
        if not is_symbol(item) or self.model.variables(item) != {item}:
            raise Unsupported("conditioning on {} is not supported: condition on variables or events", item)
        return [item]

    def _body(self, body: Node, scope: Scope) -> Node:
        """Canonical, with its inner operators and derivatives carried out, and shown to be defined."""
        body = differentiated(self, self.reduce(body, scope), scope)
        if not _FOREIGN.isdisjoint(body.ops) or INFINITY in body.walk():
            raise Unsupported("{} is not read as a scalar random variable", body)
        self._require_defined(body, scope)
        return canonical(body)

    def _require_defined(self, node: Node, scope: Scope) -> None:
        for condition in conditions(node):
            self.require(condition, scope)
        for part in outermost(node, BINDERS):
            ends = index_range(part)
            if ends is None:
                raise Unsupported("{} stands inside an expectation", part)
            for end in ends:
                self.require(make("in", end, INTEGERS), scope)
            if part.op in ("max_over", "min_over"):
                self.require(make("le", *ends), scope)
            self._require_defined(part.args[0], scope.binding(part.args[1]).assuming(*in_range(part.args[1], *ends)))

    def _given(self, op: str, bodies: list[Node], event: Node, held: list[Node], scope: Scope) -> Node:
        """Given an event, a mean is a ratio; given X = x, it is the regression function if one is stated."""
        points = {part.args[0]: part.args[1] for part in conjuncts(event) if part.op == "eq"}
        is_fixed = len(points) == len(conjuncts(event)) > 0 and not any(map(self.model.variables, points.values()))
        if is_fixed and frozenset(points) in self.conditions:
            value = self.unknowns.resolved(self._given(op, bodies, TRUE, [*held, *points], scope))
            if not any(x in self.unknowns.moments for x in self.model.variables(value)):
                for x, point in points.items():
                    if any(canonical(assign(fact, x, point)) == FALSE for fact in self.model.surely([x])):
                        raise Unsupported("{} never has the value {}", x, point)
                    value = assign(value, x, point)
                return canonical(value)
        inner = scope.assuming(*self.model.surely(held))._replace(given=frozenset(held))
        if event == TRUE:
            return self._combine(op, bodies, lambda body: self.expect(body, inner), scope)
        weight = self._body(make("indicator", event), scope)
        mass = self.unknowns.resolved(self.expect(weight, inner))
        self.require(make("gt", simplify(mass, scope.facts), 0), scope)
        return self._combine(op, bodies, lambda body: divide(self.expect(mul(weight, body), inner), mass), scope)

    def _combine(self, op: str, bodies: list[Node], mean: Callable[[Node], Node], scope: Scope) -> Node:
        def covariance(x: Node, y: Node) -> Node:
            return subtract(mean(mul(x, y)), mul(mean(x), mean(y)))

        x, y = bodies[0], bodies[-1]
        if op != "Corr":
            return mean(x) if op in ("E", "P") else covariance(x, y)
        variances = [simplify(self.unknowns.resolved(covariance(z, z)), scope.facts) for z in (x, y)]
        for variance in variances:
            self.require(make("gt", variance, 0), scope)
        return divide(covariance(x, y), mul(*[power(variance, HALF) for variance in variances]))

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
                self.found[key] = self.apart(lambda: expectation_of(self, monomial, scope))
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
        except Unsupported:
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


def _eventually(fact: Node, n: Node) -> bool:
    """Whether a hypothesis about n stays true as n grows."""
    if fact.op == "in":
        return fact.args[0] == n and fact.args[1].op == "const"
    small, large = ascending(fact) if fact.op in INEQUALITIES else (n, n)
    return large == n and n not in small.free
