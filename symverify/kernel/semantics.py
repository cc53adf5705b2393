"""What a formula says, and when a term is defined.

A comparison *holds* where its sides are defined and it is true. `and` and `or` join that, so a formula and its
negation may both fail to hold.
"""

from __future__ import annotations

import operator
from collections.abc import Mapping
from fractions import Fraction
from math import prod
from typing import Any

from flint import fmpq

from symverify.budget import memo
from symverify.core.functions import TABLE, instance
from symverify.syntax.tree import (
    BY_CASES,
    COMPARISONS,
    EULER,
    FALSE,
    INFINITY,
    INTEGERS,
    NATURALS,
    PI,
    REALS,
    TRUE,
    Facts,
    Node,
    all_of,
    any_of,
    conjuncts,
    make,
    substitute,
)

# An entry of an unknown sequence or function is some real number, which depends only on its arguments.
ENTRIES = ("index", "call")
_RATIONAL = frozenset({"num", "add", "neg", "mul", "div", "pow", "abs"})
_MAX_BITS = 10_000
_OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "in": "notin", "notin": "in"}


class Unreadable(Exception):
    """The checker has no way to deal with this, which says nothing of its truth."""


def infinite(node: Node) -> int:
    """1 for infinity, -1 for minus infinity, and 0 for any other term."""
    if node.op == "neg" or (node.op == "mul" and len(node.args) == 2 and literal(node.args[0]) == -1):
        return -infinite(node.args[-1])
    return int(node == INFINITY)


def literal(node: Node) -> Fraction | None:
    """The value of arithmetic on numbers, such as -1/2."""
    if node.op == "num":
        return node.value
    if not node.ops <= {"num", "add", "neg", "mul", "div"}:
        return None
    parts = [value for arg in node.args if (value := literal(arg)) is not None]
    if len(parts) < len(node.args) or (node.op == "div" and not parts[1]):
        return None
    if node.op in ("add", "mul"):
        return Fraction(sum(parts) if node.op == "add" else prod(parts))
    return -parts[0] if node.op == "neg" else parts[0] / parts[1]


def is_true_arithmetic(formula: Node) -> bool:
    """Whether it is a true comparison of rationals, which needs no hypotheses."""
    if formula.op not in COMPARISONS or not formula.ops <= _RATIONAL | COMPARISONS:
        return False
    left, right = map(_rational, formula.args)
    return left is not None and right is not None and bool(getattr(operator, formula.op)(left, right))


@memo
def _rational(node: Node) -> Any:
    """The value, if it is defined and its powers are small and whole."""
    if node.op == "num":
        return fmpq(*node.value.as_integer_ratio())
    parts = list(map(_rational, node.args))
    if node.op not in _RATIONAL or any(part is None for part in parts):
        return None
    first, last = parts[0], parts[-1]
    if node.op == "pow":
        is_small = last.q == 1 and abs(last) * first.height_bits() <= _MAX_BITS
        return first ** int(last.p) if is_small and (first or last > 0) else None
    if node.op == "div":
        return first / last if last else None
    return (
        -first if node.op == "neg" else abs(first) if node.op == "abs" else (sum if node.op == "add" else prod)(parts)
    )


@memo
def normal(formula: Node) -> Node:
    """Comparisons, `in` or `notin` the integers, and `forall`, joined by `and` and `or`."""
    op, args = formula.op, formula.args
    if op in ("and", "or"):
        return (all_of if op == "and" else any_of)(map(normal, args))
    if op == "not":
        return negation(normal(args[0]))
    if op == "implies":
        return any_of([negation(normal(args[0])), normal(args[1])])
    if op == "iff":
        return all_of([normal(make("implies", *args)), normal(make("implies", *args[::-1]))])
    if op in ("in", "notin") and args[1] != INTEGERS:
        member = normal(_membership(*args))
        return member if op == "in" else negation(member)
    if op in COMPARISONS and bool(infinite(args[0])) != bool(infinite(args[1])):
        return all_of([*conditions(args[bool(infinite(args[0]))]), make(op, *map(infinite, args))])
    if op in _OPPOSITE:
        needs(formula)
    elif op != "forall" and formula not in (TRUE, FALSE):
        raise Unreadable
    return formula


def _membership(x: Node, members: Node) -> Node:
    op, parts = members.op, members.args
    if members == REALS:
        return TRUE if x.op == "sym" else make("eq", x, x)
    if members == NATURALS:
        return all_of([make("in", x, INTEGERS), make("ge", x, 1)])
    if op == "interval":
        low, high = members.name[0], members.name[1]
        return all_of(
            [make("gt" if low == "(" else "ge", x, parts[0]), make("lt" if high == ")" else "le", x, parts[1])]
        )
    if op == "set" and "dots" not in members.ops:
        return any_of(make("eq", x, part) for part in parts)
    if op == "set":
        return _counted(x, parts)
    if op in ("union", "intersection"):
        return make("or" if op == "union" else "and", *[make("in", x, part) for part in parts])
    if op == "setminus":
        return all_of([make("in", x, parts[0]), make("notin", x, parts[1])])
    raise Unreadable


def _counted(x: Node, parts: Facts) -> Node:
    """Membership of {1, 2, ..., n} or of {0, 1, ...}."""
    dots = next((i for i, part in enumerate(parts) if part.op == "dots"), 0)
    first, head, tail = literal(parts[0]), parts[:dots], parts[dots + 1 :]
    if first is None or first % 1 or not head or tail[1:] or any(literal(p) != first + i for i, p in enumerate(head)):
        raise Unreadable
    if any((last := literal(end)) is not None and last < first for end in tail):
        raise Unreadable
    return all_of([make("in", x, INTEGERS), make("ge", x, first), *[make("le", x, end) for end in tail]])


def negation(formula: Node) -> Node:
    """Of a normal formula: it holds where that is defined and false."""
    if formula.op in ("and", "or"):
        return (any_of if formula.op == "and" else all_of)(map(negation, formula.args))
    if formula.op == "forall":
        raise Unreadable
    return Node(_OPPOSITE[formula.op], formula.args) if formula.args else FALSE if formula == TRUE else TRUE


def slack(comparison: Node) -> tuple[Node, str]:
    """A term, and the one of gt, ge, eq and ne by which it compares with 0."""
    if comparison.op not in COMPARISONS:
        raise Unreadable
    left, right = comparison.args[::-1] if comparison.op[0] == "l" else comparison.args
    return left if right.op == "num" and not right.value else left - right, comparison.op.replace("l", "g")


def needs(formula: Node) -> Facts:
    """The conditions of the terms of a comparison, or of a term that is said to be an integer."""
    sides = formula.args if formula.op in COMPARISONS else formula.args[:1] if formula.op in _OPPOSITE else ()
    return tuple(condition for side in sides for condition in conditions(side))


@memo
def conditions(term: Node) -> Facts:
    """The term is defined exactly where all of these hold. Those of inner terms come first."""
    op, args = term.op, term.args
    if op in ("num", "sym") or term in (PI, EULER):
        return ()
    if op in BY_CASES:
        return conjuncts(any_of(all_of([case, *conditions(value)]) for value, case in branches(term)))
    if op not in TABLE and op not in ("add", "neg", "mul", "div", "pow", *ENTRIES):
        raise Unreadable
    inner = [condition for arg in args[op in ENTRIES :] for condition in conditions(arg)]
    return tuple(dict.fromkeys((*inner, *conjuncts(normal(_own_condition(term))))))


def _own_condition(term: Node) -> Node:
    op, args = term.op, term.args
    if op == "div":
        return TRUE if literal(args[1]) else make("ne", args[1], 0)
    if op == "log" and len(args) == 2:
        return instance("x > 0 and y > 0 and y != 1", *args)
    if op != "pow":
        return instance(TABLE[op].domain, *args) if op in TABLE else TRUE
    exponent = literal(args[1])
    if args[0] == EULER or (exponent is not None and exponent >= 0 and exponent.denominator == 1):
        return TRUE
    if exponent is None:
        return instance("x > 0 or x >= 0 and y >= 0 or y in Integers and (y >= 0 or x != 0)", *args)
    return make("ne" if exponent.denominator == 1 else "ge" if exponent > 0 else "gt", args[0], 0)


def branches(term: Node) -> list[tuple[Node, Node]]:
    """Each value of a piecewise or an indicator, with the normal formula that holds where it is the one taken."""
    args = term.args if term.op == "piecewise" else make("piecewise", 1, term.args[0], 0, TRUE).args
    cases = [normal(condition) for condition in args[1::2]]
    failed = [negation(case) for case in cases]
    return [(value, all_of([*failed[:i], cases[i]])) for i, value in enumerate(args[::2])]


def put(node: Node, values: Mapping[Node, Node]) -> Node:
    """`substitute`, for variables that do not also name a sequence or a function."""
    if not node.ops.isdisjoint(ENTRIES):
        heads = [part.args[0] for part in node.walk() if part.op in ENTRIES]
        if any(x in head.walk() for head in heads for x in values):
            raise Unreadable
    return substitute(node, values)
