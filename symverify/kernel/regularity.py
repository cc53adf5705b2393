"""Derivatives, and conditions that are enough for a term to be continuous or differentiable."""

from __future__ import annotations

from collections.abc import Iterable

from symverify.budget import memo
from symverify.core.functions import TABLE, instance, unfolded
from symverify.kernel.semantics import Unreadable, conditions, literal, normal, put
from symverify.syntax.tree import EULER, ONE, TRUE, ZERO, Facts, Node, conjuncts, make, num


def moves(node: Node, x: Node) -> bool:
    """Whether the node depends on x, which is a symbol or an entry that no other in the node can be."""
    if x.op == "sym":
        return x in node.free
    entries = {part for part in node.walk() if part.op == "index" and part.args[0] == x.args[0]}
    numbered = all(place.op == "num" for entry in (x, *entries) for place in entry.args[1:])
    if x.op != "index" or not (numbered or entries <= {x}):
        raise Unreadable
    return x in entries


def definition(term: Node) -> Node | None:
    """The same term in other functions, where it is defined."""
    if term.op not in ("min", "max"):
        return unfolded(term)
    first, *others = term.args
    formula = "(x + y + abs(x - y))/2" if term.op == "max" else "(x + y - abs(x - y))/2"
    return instance(formula, first, make(term.op, *others) if others[1:] else others[0]) if others else first


def _sum(terms: Iterable[Node]) -> Node:
    kept = [term for term in terms if term != ZERO]
    return make("add", *kept) if kept[1:] else kept[0] if kept else ZERO


def _product(*factors: Node) -> Node:
    kept = [factor for factor in factors if factor != ONE]
    return ZERO if ZERO in kept else make("mul", *kept) if kept[1:] else kept[0] if kept else ONE


@memo
def derivative(term: Node, x: Node) -> Node:
    """It is right wherever `smoothness` holds."""
    op, args = term.op, term.args
    if term == x or not moves(term, x):
        return ONE if term == x else ZERO
    if op == "add":
        return _sum(derivative(arg, x) for arg in args)
    if op == "neg":
        return -derivative(args[0], x)
    if op == "mul":
        return _sum(_product(*args[:i], derivative(arg, x), *args[i + 1 :]) for i, arg in enumerate(args))
    if op == "div":
        return derivative(args[0] * args[1] ** -1, x)
    if op == "pow":
        base, exponent = args
        lower = exponent - 1 if (value := literal(exponent)) is None else num(value - 1)
        through_base = _product(ZERO if value == 0 else exponent, base**lower, derivative(base, x))
        return _sum([through_base, _product(term, make("log", base), derivative(exponent, x))])
    if _has_own_rule(term, x):
        return _product(instance(TABLE[op].derivative, *args), derivative(args[-1], x))
    return derivative(_unfolded(term, x), x)


def _has_own_rule(term: Node, x: Node) -> bool:
    row = TABLE.get(term.op)
    fixed = not any(moves(arg, x) for arg in term.args[:-1])
    return row is not None and bool(row.derivative) and fixed and unfolded(term) is None


def _unfolded(term: Node, x: Node) -> Node:
    # The root of a negative number is defined only at isolated degrees.
    if (other := definition(term)) is None or (term.op == "root" and moves(term.args[1], x)):
        raise Unreadable
    return other


def smoothness(term: Node, x: Node) -> Facts:
    """Where these hold, the term is defined and differentiable for all values of x nearby."""
    return tuple(dict.fromkeys((*conditions(term), *_regularity(term, x, True))))


def continuity(term: Node, x: Node) -> Facts:
    """Where these hold, the term is defined, and continuous in x within its domain."""
    return tuple(dict.fromkeys((*conditions(term), *_regularity(term, x, False))))


@memo
def _regularity(term: Node, x: Node, smooth: bool) -> Facts:
    op, args = term.op, term.args
    if term == x or not moves(term, x):
        return ()
    if op in ("add", "neg", "mul", "div"):
        own = TRUE
    elif op == "pow":
        own = instance(_power_regularity(args[0], args[1], x, smooth), *args)
    elif _has_own_rule(term, x):
        own = instance(TABLE[op].smooth if smooth else TABLE[op].continuous, *args)
    else:
        return _regularity(_unfolded(term, x), x, smooth)
    return (*(condition for arg in args for condition in _regularity(arg, x, smooth)), *conjuncts(normal(own)))


def _power_regularity(base: Node, exponent: Node, x: Node, smooth: bool) -> str:
    value = literal(exponent)
    if base == EULER or (value is not None and value.denominator == 1):
        return "True"
    if moves(exponent, x):
        return "x > 0" if smooth else "x > 0 or x >= 0 and y > 0"
    if not smooth:
        return "True"
    return "x > 0 or y in Integers and (y >= 1 or x != 0)" if value is None else "x > 0"


def differentiated(node: Node, outer: Facts = ()) -> tuple[Node, Facts]:
    """The node with its derivatives carried out, and conditions under which that is right.

    `outer` are the variables of the derivatives around it, which move too.
    """
    if node.ops.isdisjoint(("derivative", "at")):
        return node, ()
    if node.op == "derivative":
        x = node.variable
        body, needed = differentiated(node.body, (*outer, x))
        return derivative(body, x), (*needed, *(c for y in (x, *outer) for c in smoothness(body, y)))
    if node.op == "at" and not outer:
        (body, needed), (point, more) = differentiated(node.body), differentiated(node.args[2])
        place = {node.variable: point}
        return put(body, place), (*more, *conditions(point), *(put(condition, place) for condition in needed))
    if node.bound:
        raise Unreadable
    parts = [differentiated(arg, outer) for arg in node.args]
    return node.with_args(arg for arg, _ in parts), tuple(condition for _, needed in parts for condition in needed)
