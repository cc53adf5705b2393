"""The moves of logic: the parts of a goal, its cases, induction, and facts that are no comparisons."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from symverify.core import rules
from symverify.core.algebra import canonical, split_constant, terms
from symverify.core.logic import denial
from symverify.core.parts import free_in
from symverify.core.reasoning_rules import Combination, InductionOnIndex
from symverify.prover.region import NEGATIVE
from symverify.reasoning.clauses import Clause, is_arithmetic
from symverify.reasoning.contexts import Context
from symverify.reasoning.definedness import needs
from symverify.reasoning.goals import EASY, Goal, Knowledge, Move, goal_of
from symverify.reasoning.instantiation import completions
from symverify.reasoning.monomials import SCALAR, at, kind
from symverify.reasoning.ranges import bounds
from symverify.reasoning.replacement import citing_of
from symverify.syntax.tree import FALSE, INTEGERS, ONE, TRUE, ZERO, Node, make, ordered, substitute, sym

_MOST_INSTANCES = 3
_GROWING = {"sum_over": "add", "product_over": "mul"}
# Marks the context of an inductive step, so that none is begun inside it.
_INDUCTION = Node("const", name="induction")


def by_parts(goal: Goal, _: Knowledge) -> Iterator[Move]:
    formula, context = goal.formula, goal.context
    if formula.op in ("and", "range"):
        yield Move(0, rules.Conjunction(), tuple(goal_of(part, context) for part in bounds(formula)))
    elif formula.op == "forall":
        x, _condition, inside = context.entering(formula)
        yield Move(0, rules.Generalization(x), (goal_of(at(formula, x), inside),))
    elif formula.op == "implies":
        yield Move(0, rules.Disjunction(), (goal_of(formula.args[1], context.assuming(formula.args[0])),))
    elif formula.op == "or":
        for part in formula.args:
            others = context.assuming(*(denial(other) for other in formula.args if other != part))
            yield Move(EASY, rules.Disjunction(), (goal_of(part, others),))
    elif formula.op == "ne":
        for sign in (1, -1):
            yield Move(EASY, rules.Disjunction(), (goal_of(make("gt", sign * formula.args[0], 0), context),))
    elif formula.op == "eq" and not formula.ops.isdisjoint(("sup", "holds")):
        yield Move(0.7, rules.Antisymmetry(), (goal.about(goal.value, op="ge"), goal.about(-goal.value, op="ge")))


def _conditions(node: Node) -> Iterator[Node]:
    """The simplest parts of the events that stand outside every mean and binder."""
    if node.op in SCALAR or node.op in ("and", "or", "holds"):
        for arg in node.args:
            is_event = node.op not in SCALAR and arg.op not in ("and", "or")
            yield from [arg] if is_event else _conditions(arg)


def _given(node: Node, event: Node, truth: Node) -> Node:
    if node == event:
        return truth
    return (
        node.map(lambda arg: _given(arg, event, truth))
        if node.op in SCALAR or node.op in ("and", "or", "holds")
        else node
    )


def by_cases(goal: Goal, _: Knowledge) -> Iterator[Move]:
    """An event is shown to hold, or to fail, or else each case is taken."""
    context = goal.context
    events = [event for event in dict.fromkeys(_conditions(goal.value)) if event.op != "unread"]
    # Where an event counts against the goal, its case is the one that says something.
    harmful = {x for term in terms(goal.value) if context.signs(term) & NEGATIVE for x in _conditions(term)}
    for rank, event in enumerate(sorted(events, key=lambda event: event not in harmful)[:2]):
        cases = [(event, _given(goal.value, event, TRUE)), (denial(event), _given(goal.value, event, FALSE))]
        both = tuple(goal.about(value, context.assuming(case)) for case, value in cases)
        is_forced = any(each.formula == FALSE for each in both)
        yield from () if is_forced else (Move(0.15 + 0.5 * rank, rules.Cases(), both),)
        for case, value in cases:
            if (left := goal.about(value)).formula != FALSE:
                yield Move((0.1 if is_forced else 0.7) + 0.5 * rank, rules.Cases(), (left, goal_of(case, context)))


def _recurring(clause: Clause) -> set[tuple[Node, int]]:
    """The sequences that it speaks of at two indices, each with the place of that subscript."""
    named = [part for part in clause.formula.walk() if part.op in ("index", "call")]
    found = {
        (x.args[0], place, canonical(i))
        for x in named
        for place, i in enumerate(x.args)
        if place and i.free & clause.variables
    }
    counts = Counter((head, place, split_constant(i)[1]) for head, place, i in found)
    return {key[:2] for key, count in counts.items() if count > 1}


def by_induction(goal: Goal, knowledge: Knowledge) -> Iterator[Move]:
    """On a subscript of the goal, if a clause is a recurrence. All that is known of that subscript stays as it is."""
    context = goal.context
    if not goal.is_comparison or _INDUCTION in context.assumed:
        return
    recurring = {
        pair
        for clause in knowledge.clauses
        if clause.variables and len(clause.sources) == 1
        for pair in _recurring(clause)
    }
    named = [part for part in goal.value.walk() if part.op in ("index", "call")]
    places = [i for x in named for place, i in enumerate(x.args) if (x.args[0], place) in recurring]
    for n in ordered(free_in(*places) & goal.value.free):
        if context.sorts.is_random(n) or not context.shows(make("in", n, INTEGERS)):
            continue
        k = sym(f"${len(context.opened)}")
        lows = [fact.args[0] for fact in context.assumed if fact.op == "ge" and n in fact.free and context.opened]
        starts = [context.form()(n - low) for low in lows if n not in context.form()(n - low).free]
        ends = [context.form()(n + low) for low in lows if n not in context.form()(n + low).free]
        for start in dict.fromkeys((ZERO, ONE, *starts)):
            yield from _induction(goal, n, k, start, 1)
        for end in ends:
            yield from _induction(goal, n, k, end, -1)


def _induction(goal: Goal, n: Node, k: Node, start: Node, step: int) -> Iterator[Move]:
    context = goal.context
    reach = goal_of(make("ge", step * (n - start), 0), context)
    if not context.shows(reach.formula):
        return
    first = goal_of(substitute(goal.formula, {n: start}), context)
    span = bounds(make("range", k, *((start, n - 1) if step > 0 else (n + 1, start))))
    inside = context.assuming(*span, _INDUCTION, opens=(k,))
    before = context.assuming(*span, opens=(k,))
    found = [x for x in needs(substitute(goal.formula, {n: k}), before) if x.term is None]
    # That it is defined may itself take the induction, as the logarithm of a weight does.
    carried = [
        x.formula for x in found if x.context is before and _has_member(x.formula) and not before.shows(x.formula)
    ]
    defined = [goal_of(x.formula, x.context) for x in found if x.formula not in carried]
    inside = inside.assuming(*carried).assuming(substitute(goal.formula, {n: k}))
    following = _without_last_terms(goal.formula, n, inside, k) if step > 0 else goal.formula
    goals = [first, goal_of(substitute(following, {n: k + step}), inside)]
    for place, where in ((start, context), (k + step, inside)):
        goals += [goal_of(substitute(formula, {k: place}), where) for formula in carried]
    whole = goal_of(make("in", start, INTEGERS), context)
    yield Move(0.45, InductionOnIndex(n, start), tuple(goals), conditions=(whole, *defined))


def _has_member(formula: Node) -> bool:
    return not formula.ops.isdisjoint(("index", "call"))


def _without_last_terms(node: Node, n: Node, inside: Context, k: Node) -> Node:
    """With the last term taken out of each sum or product that grows with n. The result is equal at n = k + 1."""
    if n not in node.free or node.ops.isdisjoint(_GROWING):
        return node
    if node.op not in _GROWING or node.args[2].op != "range":
        return node if node.bound else node.map(lambda arg: _without_last_terms(arg, n, inside, k))
    body, x, (_, low, high) = *node.args[:2], node.args[2].args
    is_growing = n not in low.free and split_constant(high)[1] == n and not (node.op == "product_over" and kind(body))
    if not is_growing or not inside.shows(make("le", low, substitute(high, {n: k + 1}))):
        return node
    return make(_GROWING[node.op], node.with_args([body, x, make("range", x, low, high - 1)]), at(node, high))


def by_facts(goal: Goal, knowledge: Knowledge) -> Iterator[Move]:
    """A goal that is no comparison is an instance of a clause."""
    form = goal.context.form()
    for clause in (*knowledge.known_at(goal.context), *knowledge.lemmas) if not goal.is_comparison else ():
        if is_arithmetic(clause) or clause.formula.op != goal.formula.op:
            continue
        for values in islice(clause.matcher(form).match(form(clause.formula), goal.formula, {}), _MOST_INSTANCES):
            for whole in completions(clause, values, form, knowledge):
                citing = citing_of(clause, frozenset(whole.items()), goal.context, False)
                if citing is not None and citing.statement == goal.formula:
                    yield Move(EASY * bool(citing.conditions), Combination(), (), (citing,))
