"""Derivatives under an expectation, such as a score, and the events of indicators there."""

from __future__ import annotations

from symverify.core.algebra import add, at, mul
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.no_method import NoMethod
from symverify.core.parts import in_range
from symverify.elaboration.named_events import formula_of
from symverify.stats.random.moment_table import MomentTable
from symverify.stats.random.scope import Scope
from symverify.syntax.tree import INFINITY, Node, fresh, make, substitute


def differentiated(engine: MomentTable, node: Node, scope: Scope) -> Node:
    """The random variables are held fixed, and the term has to be smooth almost surely."""
    if node.ops.isdisjoint(("derivative", "indicator", "at")):
        return node
    if node.op == "at":
        body, x, point = node.args
        inner, missing = engine.apart(lambda: differentiated(engine, body, scope))
        for condition in missing:
            engine.require(substitute(condition, {x: point}), scope)
        return substitute(inner, {x: point})
    inside = scope.binding(node.variable).assuming(*in_range(*node.args[1:])) if node.op == "sum" else scope
    node = node.map(lambda arg: differentiated(engine, arg, inside))
    if node.op == "indicator":
        return node.map(formula_of)
    return _derivative(engine, node.body, node.variable, scope) if node.op == "derivative" else node


def _derivative(engine: MomentTable, body: Node, x: Node, scope: Scope) -> Node:
    """By the chain rule through each finite sum, and term by term inside it."""
    total = next((part for part in body.walk() if part.op == "sum" and x in part.free), None)
    if total is None:
        for condition in smoothness(body, x):
            engine.require(condition, scope)
        if "derivative" in (deriv := derivative(body, x)).ops:
            raise NoMethod("the derivative of {} is not known", body)
        return deriv
    term, k, low, high = total.args
    if x in low.free | high.free or INFINITY in (*low.walk(), *high.walk()):
        raise NoMethod("the derivative of {} is not known", body)
    inner = make("sum", _derivative(engine, term, x, scope.binding(k).assuming(*in_range(k, low, high))), k, low, high)
    held = fresh("s", body, *scope.facts)
    outer, around = substitute(body, {total: held}), scope.binding(held)
    return at(
        add(_derivative(engine, outer, x, around), mul(_derivative(engine, outer, held, around), inner)), held, total
    )
