"""Expectations, variances and probabilities, reduced to scalar terms in the constants and the unknown moments."""

from __future__ import annotations

from collections.abc import Callable

from symverify.core.algebra import canonical, divide, mul, power, subtract
from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.core.parts import ascending, in_range, outermost
from symverify.elaboration.named_events import formula_of, is_event, names_in
from symverify.elaboration.symbols import OPERATORS, assign, family, has_operator, is_symbol, operands
from symverify.prover.normal_forms import simplify
from symverify.stats.random.indexed_sums import FEW_TERMS, index_range, summation, written_out
from symverify.stats.random.mean_derivatives import differentiated
from symverify.stats.random.moment_table import MomentTable, Step
from symverify.stats.random.monomial_means import expectation_of
from symverify.stats.random.moving_laws import as_integral, chain_rule
from symverify.stats.random.scalar import by_cases
from symverify.stats.random.scope import Found, Scope
from symverify.stats.random.unknowns import Moment
from symverify.syntax.tree import (
    BINDERS,
    FALSE,
    HALF,
    INEQUALITIES,
    INFINITY,
    INTEGERS,
    TRUE,
    Node,
    all_of,
    conjuncts,
    make,
    substitute,
)

_FOREIGN = frozenset({"transpose", "trace", "det", "norm", "inner", "matrix", "gradient", "opaque", "dots", "text"})


class Expectations(MomentTable):
    def _by_rules(self, monomial: Node, scope: Scope) -> Found:
        return expectation_of(self, monomial, scope)

    def reduce(self, node: Node, scope: Scope) -> Node:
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
            raise NoMethod("{} is not about scalar random variables", node)
        named = [x for item in (*args, *given) for x in names_in(item)] if node.op == "P" else []
        if any(x in scope.bound for x in named):
            raise NoMethod("{} is read as the probability of an event, but its argument is a bound variable", node)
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
            raise NoMethod("conditioning on {} is not supported: condition on variables or events", item)
        return [item]

    def _body(self, body: Node, scope: Scope) -> Node:
        """Canonical, with its inner operators and derivatives carried out, and shown to be defined."""
        body = differentiated(self, self.reduce(body, scope), scope)
        if not _FOREIGN.isdisjoint(body.ops) or INFINITY in body.walk():
            raise NoMethod("{} is not read as a scalar random variable", body)
        self._require_defined(body, scope)
        return canonical(body)

    def _require_defined(self, node: Node, scope: Scope) -> None:
        for condition in conditions(node):
            self.require(condition, scope)
        for part in outermost(node, BINDERS):
            ends = index_range(part)
            if ends is None:
                raise NoMethod("{} stands inside an expectation", part)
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
                        raise NoMethod("{} never has the value {}", x, point)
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


def _eventually(fact: Node, n: Node) -> bool:
    """Whether a hypothesis about n stays true as n grows."""
    if fact.op == "in":
        return fact.args[0] == n and fact.args[1].op == "const"
    small, large = ascending(fact) if fact.op in INEQUALITIES else (n, n)
    return large == n and n not in small.free
