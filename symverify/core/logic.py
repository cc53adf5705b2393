"""Formulas reduced to comparisons and integrality, joined by `and` and `or`."""

from symverify.budget import memo
from symverify.core.algebra import canonical, negate
from symverify.core.parts import counting
from symverify.syntax.tree import (
    BINDERS,
    COMPARISONS,
    FALSE,
    INFINITY,
    INTEGERS,
    NATURALS,
    QUANTIFIERS,
    REALS,
    TRUE,
    Node,
    all_of,
    any_of,
    make,
)

OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "in": "notin", "notin": "in"}
_INFINITE = {INFINITY: 1, -INFINITY: -1, negate(INFINITY): -1}


def negation(formula: Node) -> Node:
    op = formula.op
    if op in OPPOSITE:
        return Node(OPPOSITE[op], formula.args)
    if op in ("and", "or"):
        return (any_of if op == "and" else all_of)(map(negation, formula.args))
    if op == "not":
        return formula.args[0]
    return FALSE if formula == TRUE else TRUE if formula == FALSE else make("not", formula)


def involves_infinity(node: Node) -> bool:
    """Whether infinity stands where algebra would take it for a number."""
    return "const" in node.ops and (
        node == INFINITY or (node.op not in BINDERS and any(map(involves_infinity, node.args)))
    )


def slack(comparison: Node) -> Node:
    """The larger side less the smaller one."""
    left, right = comparison.args
    return canonical(right - left if comparison.op in ("lt", "le") else left - right)


def slack_sign(op: str) -> str:
    """How the `slack` of such a comparison compares with 0."""
    return {"lt": "gt", "le": "ge"}.get(op, op)


@memo
def elementary(formula: Node) -> Node:
    """Without `not`, implications and explicit sets. What is not understood stays as it is."""
    op, args = formula.op, formula.args
    if op in ("and", "or"):
        return (all_of if op == "and" else any_of)(map(elementary, args))
    if op == "not":
        return negation(elementary(args[0]))
    if op == "implies":
        return elementary(any_of([make("not", args[0]), args[1]]))
    if op == "iff":
        return elementary(all_of([make("implies", *args), make("implies", *args[::-1])]))
    if op in ("in", "notin"):
        member = _membership(*args)
        return member if op == "in" else negation(member)
    if op in COMPARISONS and (args[0] in _INFINITE) != (args[1] in _INFINITE):
        finite, sign = (args[1], _INFINITE[args[0]]) if args[0] in _INFINITE else (args[0], -_INFINITE[args[1]])
        if finite.op in ("sym", "num"):
            return canonical(make(op, sign, 0))
    return formula


def _membership(x: Node, members: Node) -> Node:
    op, parts = members.op, members.args
    if x in _INFINITE:
        return make("in", x, members)
    if members == REALS:
        return TRUE
    if x.op == "tuple":
        return make("in", x, members)
    if members == NATURALS:
        return all_of(counting(x))
    if op == "interval":
        low = make("gt" if members.name[0] == "(" else "ge", x, parts[0])
        high = make("lt" if members.name[1] == ")" else "le", x, parts[1])
        return all_of(bound for side, bound in ((-1, low), (1, high)) if _INFINITE.get(bound.args[1]) != side)
    if op == "set" and "dots" not in members.ops:
        return any_of(make("eq", x, part) for part in parts)
    if op == "set" and (ends := _integer_range(parts)):
        whole = make("in", x - ends[0] if ends[0].free else x, INTEGERS)
        return all_of([whole, make("ge", x, ends[0]), *(make("le", x, end) for end in ends[1:])])
    if op in ("union", "intersection"):
        return (any_of if op == "union" else all_of)(_membership(x, part) for part in parts)
    if op == "setminus":
        return all_of([_membership(x, parts[0]), negation(_membership(x, parts[1]))])
    return make("in", x, members)


def _integer_range(parts: tuple[Node, ...]) -> tuple[Node, ...]:
    """The ends of {1, 2, ..., n}, or the start of {0, 1, ...}."""
    dots = [part.op for part in parts].index("dots") if any(part.op == "dots" for part in parts) else 0
    head, tail = [canonical(part) for part in parts[:dots]], parts[dots + 1 :]
    is_whole = bool(head) and head[0].op == "num" and head[0].value.denominator == 1
    if len(tail) > 1 or not (is_whole or (head[1:] and head[0].free)):
        return ()
    consecutive = all(part == canonical(head[0] + i) for i, part in enumerate(head))
    backwards = any(end.op == head[0].op == "num" and end.value < head[0].value for end in map(canonical, tail))
    return (head[0], *tail) if consecutive and not backwards and all(part.op != "dots" for part in tail) else ()


def denial(formula: Node) -> Node:
    """The negation, with the quantifiers turned as well."""
    op = formula.op
    if op in ("and", "or"):
        return (any_of if op == "and" else all_of)(map(denial, formula.args))
    if op in QUANTIFIERS:
        return make("exists" if op == "forall" else "forall", denial(formula.args[0]), *formula.args[1:])
    return negation(formula)
