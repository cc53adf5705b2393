"""The expectation of one random monomial: the first rule that applies gives it."""

from __future__ import annotations

from symverify.core import probability_rules as rules
from symverify.core.algebra import (
    add,
    apply,
    at,
    canonical,
    factors,
    is_whole,
    mul,
    power,
    split_power,
    subtract,
    terms,
)
from symverify.core.no_method import NoMethod
from symverify.core.parts import in_range
from symverify.core.polynomials import separate, split_product
from symverify.elaboration.symbols import assign, family, position
from symverify.prover.conditions import evident
from symverify.stats.random.independent_sums import by_cumulants, by_product, rows_are_independent
from symverify.stats.random.indexed_sums import count, new_index, summation, written_out
from symverify.stats.random.indicators import indicator
from symverify.stats.random.integration import by_law
from symverify.stats.random.known_statistics import by_statistic
from symverify.stats.random.moment_table import MomentTable
from symverify.stats.random.random_variables import distinct
from symverify.stats.random.scope import Found, Scope
from symverify.syntax.tree import ONE, Node, make, num, ordered, substitute

MOST_WRITTEN_OUT = 60


def expectation_of(engine: MomentTable, monomial: Node, scope: Scope) -> Found:
    for x in engine.model.variables(monomial):
        if (place := position(x)) is not None and engine.model.variables(place):
            raise NoMethod("the subscript of {} is random", x)
        for condition in engine.model.within_range(x):
            engine.require(condition, scope)
    for rule in _RULES:
        if (found := rule(engine, monomial, scope)) is not None:
            return found
    return _unknown(engine, monomial, scope)


def _tower(engine: MomentTable, monomial: Node, scope: Scope) -> Found | None:
    """E[g(X) E(Y | X)] is E[g(X) Y]; with a second conditional mean, all else is conditioned on X too."""
    moments = engine.unknowns.moments
    names = [x for x in ordered(engine.moving(monomial, scope)) if x in moments]
    if not names:
        return None
    name = max(names, key=lambda x: len(moments[x].given))
    inner = scope.assuming(*engine.model.surely(moments[name].given))._replace(given=moments[name].given)
    if not scope.given <= inner.given:
        return None
    fixed, moving = split_product(monomial, lambda part: engine.moving(part, inner))
    others, own = separate(fixed, name)
    if moving == ONE and own == name and not any(moments[x].given == inner.given for x in names if x != name):
        body = mul(others, moments[name].monomial)
    elif moving != ONE and not any(x in moments for x in engine.moving(moving, inner)):
        engine.require_integrable(monomial, scope)
        body = mul(fixed, canonical(engine.unknowns.resolved(engine.expect(moving, inner))))
    else:
        return None
    return Found(engine.expect(body, scope), rules.TowerRule(body, tuple(ordered(inner.given))))


def _independence(engine: MomentTable, monomial: Node, scope: Scope) -> Found | None:
    pieces = [piece for part in factors(monomial) for piece in _pieces(part)]
    roots = [engine.roots(piece) for piece in pieces]
    for parts in engine.model.partitions(scope.given.union(*roots), scope.facts):
        for part in parts:
            if part.isdisjoint(scope.given) and all(own <= part or own.isdisjoint(part) for own in roots):
                inside = mul(*[piece for piece, own in zip(pieces, roots, strict=True) if own <= part])
                outside = mul(*[piece for piece, own in zip(pieces, roots, strict=True) if not own <= part])
                value = mul(engine.expect(inside, scope._replace(given=frozenset())), engine.expect(outside, scope))
                return Found(value, rules.Independence(inside, outside))
    return None


def _pieces(part: Node) -> list[Node]:
    return [apply("exp", term) for term in terms(part.args[0])] if part.op == "exp" else [part]


def _stated_conditional(engine: MomentTable, monomial: Node, scope: Scope) -> Found | None:
    for given in engine.conditions:
        if scope.given < given and engine.moving(monomial, scope._replace(given=given)):
            value = engine.closed_conditional(monomial, given, scope)
            if value is not None:
                if not evident(make("ge", monomial, 0), engine.facts_about(monomial, scope)):
                    engine.require_integrable(monomial, scope)
                return Found(engine.expect(value, scope), rules.StatedConditional(value, tuple(ordered(given))))
    return None


def _random_size(engine: MomentTable, monomial: Node, scope: Scope) -> Found | None:
    """Condition on the number of terms, as in Wald's identity."""
    ends = [end for part in monomial.walk() if part.op == "sum" for end in part.limits]
    if not (sizes := engine.moving(make("tuple", *ends), scope)):
        return None
    rest, sums = split_product(monomial, lambda part: "sum" in part.ops)
    powers = [split_power(part) for part in factors(sums)]
    inner = scope.assuming(*engine.model.surely(sizes))._replace(given=sizes)
    is_plain = all(base.op == "sum" and is_whole(k) and k.value > 0 for base, k in powers)
    if scope.given or not is_plain or not rows_are_independent(engine, monomial, inner):
        raise NoMethod("the number of terms in {} is random, and not known to be independent of them", monomial)
    # The mean of the absolute value must be finite too, which centred terms would hide.
    engine.expect(mul(rest, *[power(count(base.args[2], base.args[3], inner.facts), k) for base, k in powers]), scope)
    value = canonical(engine.unknowns.resolved(engine.expect(monomial, inner)))
    return Found(engine.expect(value, scope), rules.RandomSize(value, tuple(ordered(sizes))))


def _linearity(engine: MomentTable, monomial: Node, scope: Scope) -> Found | None:
    for part in factors(monomial):
        total, exponent = part.args if part.op == "pow" else (part, ONE)
        if total.op == "sum" and exponent.op == "num" and exponent.value in range(1, 9):
            body, k, low, high = total.args
            i = new_index(monomial, *scope.facts, *scope.bound)
            rest = mul(*[other for other in factors(monomial) if other != part], power(total, num(exponent.value - 1)))
            inner = scope.binding(i).assuming(*in_range(i, low, high))
            term = canonical(engine.unknowns.resolved(engine.expect(mul(rest, at(body, k, i)), inner)))
            return Found(summation(term, i, low, high, scope.facts), rules.MeanOfSum(total))
    return None


def _term_by_term(engine: MomentTable, monomial: Node, scope: Scope) -> Found | None:
    """A short sample with a finite law is summed over, one variable at a time."""
    for part in monomial.walk():
        if part.op in ("sum", "product") and (explicit := written_out(part, MOST_WRITTEN_OUT)) is not None:
            laws = [engine.model.law(x) for x in engine.moving(explicit, scope)]
            if laws and all(law is not None and law.atoms for law in laws):
                value = engine.expect(canonical(substitute(monomial, {part: explicit})), scope)
                return Found(value, rules.Outcomes(part))
    return None


def _few_values(engine: MomentTable, monomial: Node, scope: Scope) -> Found | None:
    """A function of a variable with a few values is a combination of the indicators of all but the first."""
    for x in ordered(engine.moving(monomial, scope)):
        values = engine.model.values(x) if x not in engine.unknowns.moments else None
        if values is None or family(x) in engine.model.variables(monomial) - {x} or len(values) > 12:
            continue
        points = [indicator(make("eq", x, value)) for value in values[1:]]
        if mul(*[part for part in factors(monomial) if x in engine.model.variables(part)]) not in points:
            first, *others = (canonical(assign(monomial, x, value)) for value in values)
            body = add(first, *[mul(point, subtract(own, first)) for point, own in zip(points, others, strict=True)])
            return Found(engine.expect(body, scope), rules.FewValues(x, make("set", *values)))
    return None


def _unknown(engine: MomentTable, monomial: Node, scope: Scope) -> Found:
    unknowns = engine.unknowns
    name = unknowns.symbol(monomial, scope.given, scope.bound)
    if unknowns.resolved(name) == name:
        engine.require_integrable(monomial, scope)
    if len(name.args) == 3 and name.args[0] in unknowns.patterns and not distinct(*name.args[1:], scope.facts):
        return Found(_diagonal_or_not(engine, monomial, name, scope), rules.CasesOfSubscripts(*name.args[1:]))
    return Found(name, rules.StatedMoment())


def _diagonal_or_not(engine: MomentTable, monomial: Node, name: Node, scope: Scope) -> Node:
    """What is stated of X_i and X_j is for distinct i and j."""
    i, j = name.args[1:]
    merged = {x: substitute(x, {j: i}) for x in engine.model.variables(monomial)}
    diagonal, apart = engine.expect(canonical(substitute(monomial, merged)), scope), engine.unknowns.resolved(name)
    return add(canonical(apart), mul(indicator(make("eq", i, j)), subtract(diagonal, canonical(apart))))


_RULES = (
    _tower,
    _random_size,
    _independence,
    by_cumulants,
    by_product,
    by_statistic,
    by_law,
    _stated_conditional,
    _linearity,
    _term_by_term,
    _few_values,
)
