"""The normal form of formulas and events. A comparison becomes one with 0, and a probability the mean of `holds`."""

from symverify.core.algebra import SATISFYING, add, factors, negate, terms
from symverify.core.logic import denial, elementary, involves_infinity
from symverify.core.no_method import NoMethod
from symverify.core.parts import ARITHMETIC
from symverify.elaboration.named_events import formula_of
from symverify.reasoning.monomials import at, kind, primitive
from symverify.reasoning.normal_form import Form, form_of
from symverify.syntax.tree import (
    COMPARISONS,
    FALSE,
    INFINITY,
    MINUS_ONE,
    ONE,
    TRUE,
    ZERO,
    Node,
    all_of,
    any_of,
    make,
    ordered,
)


@form_of(*COMPARISONS)
def _comparison(form: Form, node: Node) -> Node:
    if node.op == "lt" and node.args[1] == INFINITY and not involves_infinity(value := form(node.args[0])):
        return TRUE if value.ops <= {"num", "sym", "add", "mul"} else make("finite", value)
    if involves_infinity(node) or any(map(_is_no_number, node.args)):
        return make("unread", node)
    left, right = map(form, node.args[::-1] if node.op in ("lt", "le") else node.args)
    op, value = {"lt": "gt", "le": "ge"}.get(node.op, node.op), add(left, negate(right))
    if value.op == "num":
        return TRUE if (value.value > 0) - (value.value < 0) in SATISFYING[op] else FALSE
    return make("unread", node) if kind(value) and op != "eq" else make(op, value, 0)


def _is_no_number(side: Node) -> bool:
    sets = ("set", "interval", "union", "intersection", "setminus", "setof", "argmin", "argmax", "tuple", "law")
    return side.op in sets or not side.ops.isdisjoint(("order", "text") if "scope" not in side.ops else ("order",))


@form_of("and", "or")
def _connective(form: Form, node: Node) -> Node:
    absorbing = FALSE if node.op == "and" else TRUE
    found = [y for x in map(form, node.args) for y in (x.args if x.op == node.op else (x,))]
    return absorbing if absorbing in found else (all_of if node.op == "and" else any_of)(dict.fromkeys(found))


@form_of("not")
def _negation(form: Form, node: Node) -> Node:
    inner = denial(form(node.args[0]))
    return inner if inner.op == "not" else form(inner)


@form_of("in", "notin")
def _membership(form: Form, node: Node) -> Node:
    member, members = node.args
    if node.op == "in" and members.op == "setof" and members.args[0] == members.args[1] and not members.name:
        return form(at(members, member, 2))
    spelt = elementary(node)
    return node.map(form) if spelt == node else form(spelt)


@form_of("random", "constant")
def _declaration(form: Form, node: Node) -> Node:
    """A constant is a random variable too."""
    return TRUE if node.op == "random" or not form.context.sorts.is_random(node) else node


@form_of("to")
def _arrow(form: Form, node: Node) -> Node:
    """Its arithmetic stays as it is written, since the grouping shows the rate."""

    def inside(part: Node) -> Node:
        return part.map(inside) if part.op in ARITHMETIC or part.op == "law" else form(part)

    return node.map(inside)


@form_of("range", "between")
def _limits(form: Form, node: Node) -> Node:
    return node.map(lambda x: x if involves_infinity(x) else form(x))


@form_of("P")
def _probability(form: Form, node: Node) -> Node:
    return form(make("E", make("indicator", *node.args[:-1]), node.args[-1]))


@form_of("indicator")
def _indicator(form: Form, node: Node) -> Node:
    try:
        return form(make("holds", _formula(node.args[0] if len(node.args) == 1 else make("tuple", *node.args))))
    except NoMethod:
        return make("holds", make("unread", *node.args))


def _formula(event: Node) -> Node:
    if event.op in ("exists", "forall"):
        return event.with_args([_formula(event.args[0]), *event.args[1:]])
    return formula_of(event)


@form_of("holds")
def _holds(form: Form, node: Node) -> Node:
    found = form(_event(form, form(node.args[0])))
    return ONE if found == TRUE else ZERO if found == FALSE else make("holds", found)


def _event(form: Form, formula: Node) -> Node:
    """With each comparison scaled so that its random part is primitive."""
    if formula.op in ("and", "or"):
        return Node(formula.op, tuple(ordered(_event(form, part) for part in formula.args)))
    if formula.op not in COMPARISONS:
        return formula
    value, is_random = formula.args[0], form.context.sorts.is_random
    scalar = primitive(add(*filter(is_random, terms(value))) if is_random(value) else value)[0]
    sizes = [x if formula.op in ("eq", "ne") else form.size(x) for x in factors(scalar) if x.op == "num"]
    sizes += [x for x in factors(scalar) if x.op != "num" and not is_random(x) and form.is_positive(x)]
    return make(formula.op, form.product(value, *[form.power(x, MINUS_ONE) for x in sizes]), 0)
