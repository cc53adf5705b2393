"""Values for the variables of a clause that its trigger leaves open."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import cast

from symverify.core.algebra import negate
from symverify.core.derivative import derivative
from symverify.core.domain import conditions as domain
from symverify.prover.normal_forms import coefficients, factored
from symverify.reasoning.clauses import Clause
from symverify.reasoning.contexts import Context
from symverify.reasoning.goals import Knowledge
from symverify.reasoning.monomials import UNCONDITIONAL, array, at, atoms, closed_parts, is_plain, kind, original
from symverify.reasoning.normal_form import Form
from symverify.reasoning.patterns import Captured, Values, instance
from symverify.syntax.tree import ONE, TRUE, ZERO, Node, conjuncts, make, ordered, sym

SCOPE = sym("?scope")
_MOST_CHOICES = 4


def completions(
    clause: Clause,
    values: Values,
    form: Form,
    knowledge: Knowledge,
    nearby: Callable[[], Sequence[Node]] = tuple,
    remainder: Callable[[], Node | None] = lambda: None,
) -> Iterator[Values]:
    """From the other factors of the goal, which are `nearby`, or else from the rest of it or from the conditions."""
    missing = clause.variables - values.keys()
    if not missing:
        yield values
        return
    sides = [x for x in clause.formula.args if x in missing]
    if sides and clause.on and missing - {SCOPE} == {sides[0]}:
        if (rest := remainder()) is not None:
            yield from clause.matcher(form).match(sides[0], form(rest), {SCOPE: UNCONDITIONAL, **values})
        return
    with suppress(Captured):
        choices = list(islice(_from_goal(clause, values, form, nearby()), _MOST_CHOICES))
        if clause.on or not choices:
            choices[:0] = islice(_from_conditions(clause, values, form, knowledge), _MOST_CHOICES)
        for more in choices or _by_default(clause, values, form, ordered(missing)[0]):
            yield from completions(clause, more, form, knowledge, nearby, remainder)


def _from_goal(clause: Clause, values: Values, form: Form, nearby: Sequence[Node]) -> Iterator[Values]:
    missing, matcher = clause.variables - values.keys(), clause.matcher(form)
    is_random = form.context.sorts.is_random
    patterns = [form(instance(x, values, is_random)) for x in clause.on or (clause.formula,)]
    if clause.on and missing.isdisjoint(make("tuple", *patterns).free):
        patterns = [form(instance(clause.formula, values, is_random))]
    seen: list[Values] = []
    for pattern in dict.fromkeys(x for whole in patterns for x in closed_parts(make("tuple", whole))):
        if (
            missing.isdisjoint(pattern.free)
            or is_plain(pattern)
            or (pattern.args[0] in missing and pattern.op == "array")
        ):
            continue
        for factor in dict.fromkeys(x for x in nearby if x.op == pattern.op):
            for more in matcher.match(pattern, factor, values):
                if more not in seen and not _is_trivial(more, values):
                    seen.append(more)
                    yield more


def _is_trivial(more: Values, values: Values) -> bool:
    """The same point twice gives nothing new."""
    return all(value in values.values() for x, value in more.items() if x not in values)


def _from_conditions(clause: Clause, values: Values, form: Form, knowledge: Knowledge) -> Iterator[Values]:
    missing, context = clause.variables - values.keys(), cast(Context, form.context)
    condition = next((x for x in clause.conditions if missing & x.free and values.keys() & x.free), None)
    wanted = TRUE if condition is None else form(instance(condition, values, context.sorts.is_random))
    if wanted.op == "forall":
        x, _, context = context.entering(wanted)
        wanted = at(wanted, x)
    matcher, seen = clause.matcher(context.form()), []
    facts = dict.fromkeys((*knowledge.known_at(context), *context.general, *map(Clause, knowledge.root.assumed)))
    for pattern in (x for x in conjuncts(wanted) if missing & x.free and x.free - missing):
        for stated in (x for fact in facts for x in _stated(fact, pattern, context.form())):
            for more in islice(matcher.match(pattern, stated, values), 1):
                # A match may move anything into a variable. The fact must speak of all the rest of the pattern.
                if more != values and more not in seen and pattern.free - missing <= stated.free:
                    seen.append(more)
                    yield more


def _stated(fact: Clause, pattern: Node, form: Form) -> Iterator[Node]:
    """The fact, at any values of its variables that make it speak of an atom of the pattern."""
    if fact.constants.isdisjoint(pattern.free) or (stated := form(fact.formula)).op not in (pattern.op, "eq", "gt"):
        return
    if not fact.variables:
        if stated.op == "eq" and pattern.op in ("eq", "ge"):
            yield make(pattern.op, negate(stated.args[0]), 0)
        yield make(pattern.op, *stated.args, name=stated.name) if pattern.op == "ge" else stated
        return
    for own in closed_parts(make("tuple", *stated.args)):
        for atom in closed_parts(make("tuple", *pattern.args)) if fact.variables <= own.free else ():
            for values in islice(fact.matcher(form).match(own, atom, {}), 1):
                yield from _stated(Clause(instance(fact.formula, values, form.context.sorts.is_random)), pattern, form)


def _by_default(clause: Clause, values: Values, form: Form, variable: Node) -> Iterator[Values]:
    """A parameter of a bound takes its best value. Else a variable of an earlier result stands for itself."""
    if SCOPE in clause.variables - values.keys():
        yield {**values, SCOPE: UNCONDITIONAL}
        return
    if variable not in clause.formula.free:
        for x in (original(variable), ONE):
            yield from clause.matcher(form).match(variable, x, values)
        return
    for best in _stationary_points(
        form(instance(clause.formula, values, form.context.sorts.is_random)), variable, form
    ):
        yield from clause.matcher(form).match(variable, best, values)
    if variable.name[0] == "!":
        shapes = [kind(x) for x in clause.formula.walk() if x.op == "array" and x.args[0] == variable]
        yield {**values, variable: array(original(variable), shapes[0] if shapes else "")}


def _stationary_points(formula: Node, x: Node, form: Form) -> Iterator[Node]:
    """Where a factor of the derivative is linear in x, or in its square."""
    if formula.op not in ("ge", "gt") or any(x in atom.free for atom in atoms(formula)):
        return
    context = cast(Context, form.context)
    deriv = derivative(context.abstract(formula.args[0]), x)
    for factor, times in factored(deriv).powers:
        found = coefficients(factor, x) if times > 0 and x in factor.free else None
        if found is not None and found[0] != ZERO and (len(found) == 2 or found[1:-1] == [ZERO]):
            root = context.concrete(-found[0] / found[-1])
            root = root if len(found) == 2 else make("sqrt", root)
            if all(map(context.shows, domain(root))):
                yield form(root)
