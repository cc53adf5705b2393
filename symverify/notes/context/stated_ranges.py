"""The ranges to which a hypothesis confines its variables, and the earlier ones that it ends."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core.algebra import canonical
from symverify.core.logic import elementary
from symverify.core.parts import MIRRORED
from symverify.notes.context.store import Record
from symverify.notes.names import (
    bounded,
    contains,
    is_closed,
    members,
    name_of,
)
from symverify.syntax.tree import (
    EXTREMA,
    INTEGERS,
    NATURALS,
    REALS,
    TRUE,
    Node,
    conjuncts,
    make,
)

RANGES = ("low", "high", "whole", "set")
_SIDES = {"gt": "low", "ge": "low", "lt": "high", "le": "high"}


def bounds_in(formula: Node) -> Iterator[tuple[Node, object, Node]]:
    """Each variable that the formula confines, with the slot of the bound and the bound."""
    if formula.op in (*MIRRORED, "ne") and (x := bounded(formula)) is not None and "call" not in formula.ops:
        if not contains(formula.args[0], name_of(x)) and formula.args[0].op != "tuple":
            formula = make(MIRRORED.get(formula.op, "ne"), *formula.args[::-1])
        side, other = formula.args
        bound = formula.with_args([x, other]) if side.op == "tuple" else formula
        if is_closed(other) and side.op not in ("abs", "pow"):
            yield name_of(x), _SIDES.get(formula.op, bound), bound
        else:
            yield name_of(x), ("bound", formula.op, side, None if is_closed(other) else other), bound
    elif formula.op in ("in", "notin"):
        where = formula.args[1]
        for x in members(formula.args[0]):
            member = formula.with_args([x, where])
            if where == REALS:
                yield from ((name_of(x), "low", member), (name_of(x), "high", TRUE))
            elif where.op == "interval" and formula.op == "in":
                yield name_of(x), "high", TRUE
                yield from (bound for part in conjuncts(elementary(member)) for bound in bounds_in(part))
            else:
                slot = "whole" if where in (INTEGERS, NATURALS) else "best" if where.op in EXTREMA else "set"
                yield name_of(x), slot, member


def is_superseded(old: Record, bound: Node) -> bool:
    """A new bound ends those that it contradicts, and the ranges of another passage."""
    is_range = old.slot in RANGES or (isinstance(old.slot, tuple) and old.slot[0] == "bound")
    return is_range and (old.inherited or excludes(old.formula, bound))


def excludes(first: Node, second: Node) -> bool:
    """Whether two bounds, each with its variable on the left, leave no value."""
    if first.op in ("lt", "le"):
        first, second = second, first
    if first.op not in ("gt", "ge") or second.op not in ("lt", "le") or first.args[0] != second.args[0]:
        return False
    room = canonical(second.args[1] - first.args[1])
    return room.op == "num" and (room.value < 0 or (room.value == 0 and (first.op, second.op) != ("ge", "le")))
