"""What a claim needs in order to be defined. The normal form and the moves take it for granted."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symverify.core.domain import conditions, own_condition
from symverify.core.logic import involves_infinity
from symverify.core.parts import NAMES, replaced
from symverify.elaboration.named_events import is_event
from symverify.prover.region import NEGATIVE
from symverify.reasoning.contexts import Context, unknowns
from symverify.reasoning.monomials import UNCONDITIONAL, at, collected, kind
from symverify.reasoning.ranges import with_condition
from symverify.syntax.tree import BINDERS, INFINITY, INTEGERS, ONE, Node, all_of, conjuncts, make, substitute

_CONVERGENT = Node("text", name="absolutely convergent, term by term")
_EXTREMA = {"sup": "lt", "max_over": "lt", "inf": "gt", "min_over": "gt"}


class Need(NamedTuple):
    """`formula` has to hold in the `context`, and is `stated` with the binders around it.

    If it says that a `term` is finite, that is so wherever a fact speaks of the term.
    """

    formula: Node
    context: Context
    stated: Node
    term: Node | None = None


def needs(node: Node, context: Context) -> Iterator[Need]:
    """Of a typed claim, inner terms first."""
    if not node.args or node.op in ("unread", "opaque", "derivative", "gradient", "grad", "piecewise", "limit"):
        return
    if node.op in BINDERS and node.args[1].op == "sym":
        yield from _of_binder(node, context)
        return
    for arg in node.args:
        yield from needs(arg, context.almost_surely() if node.args[-1].op == "scope" else context)
    if node.args[-1].op == "scope":
        yield from _of_mean(node, context)
    elif node.op == "inverse":
        yield Need(need := make("has", node.args[0], name="invertible"), context, need)
    else:
        yield from (Need(part, context, part) for part in conjuncts(own_condition(node)))


def _of_binder(node: Node, context: Context) -> Iterator[Need]:
    if node.op in ("at", "zero"):
        return
    binder = with_condition(node)
    x, condition, inside = context.entering(binder)
    if condition.op == "range":
        low, high = (written for written in binder.args[2].args[1:])
        ends = [make("in", end, INTEGERS) for end in (low, high) if not involves_infinity(end)]
        ends += [make("ge", high + (node.op not in _EXTREMA), low)] if len(ends) == 2 else []
        yield from (Need(end, context, end) for end in ends)
    for need in needs(at(binder, x), inside):
        stated = substitute(need.stated, {x: node.args[1]})
        yield need._replace(stated=make("forall", stated, *binder.args[1:]) if x in need.stated.free else stated)
    is_bounded = condition.op == "range" and not involves_infinity(condition)
    if node.op in _EXTREMA and not is_bounded:
        finite = make(_EXTREMA[node.op], node, INFINITY if _EXTREMA[node.op] == "lt" else -INFINITY)
        yield Need(finite, context, finite, node)
        if condition.op == "in" and condition.args[1].op in NAMES:
            yield Need(filled := make("ne", condition.args[1], make("set")), context, filled, node)
    elif binder.op == "integral_over" or (
        condition.op == "range" and not is_bounded and node.op not in ("forall", "exists")
    ):
        yield Need(convergent := make("in", node, _CONVERGENT), context, convergent, node)


def _of_mean(node: Node, context: Context) -> Iterator[Need]:
    *own, scope = node.args
    if events := [x for x in scope.args if is_event(x) and x.op != "eq"]:
        possible = make("gt", make("P", all_of(events), UNCONDITIONAL), 0)
        yield Need(possible, context, possible, node)
    plain = Node("scope", (), scope.name)
    for x in own if node.op != "P" else ():
        value = context.almost_surely().form()(x)
        if _is_bounded(value, context.almost_surely()):
            continue
        size = make("norm", x, name="2") if kind(value) else make("abs", x) if context.signs(value) & NEGATIVE else x
        finite = make("lt", make("E", size if node.op == "E" else (size if kind(value) else x) ** 2, plain), INFINITY)
        yield Need(finite, context, finite, node)
    if node.op == "Corr":
        for x in own:
            yield Need(spread := make("gt", make("Var", x, scope), 0), context, spread)


def _is_bounded(value: Node, context: Context) -> bool:
    """Whether it is a continuous function of events, and of random numbers that lie between constants."""
    if not context.sorts.is_random(value):
        return True
    if kind(value) or any(context.sorts.is_random(condition) for condition in conditions(value)):
        return False
    for x in filter(
        context.sorts.is_random, unknowns(replaced(value, {x: ONE for x in value.walk() if x.op == "holds"}))
    ):
        facts = [fact for fact in (*context.assumed, *context.about(x)) if fact.op in ("ge", "gt")]
        pairs = [collected(fact.args[0], x) for fact in facts]
        if {
            size.value > 0
            for size, rest in pairs
            if size.op == "num" and size.value and not context.sorts.is_random(rest)
        } != {True, False}:
            return False
    return True
