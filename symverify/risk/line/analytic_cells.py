"""Cutting the line into cells, on each of which a condition is settled or a term is analytic."""

import math
from collections.abc import Iterator

from symverify.core.algebra import SATISFYING, at, canonical, is_whole, scale, subtract
from symverify.core.domain import smoothness
from symverify.core.functions import unfolded
from symverify.core.logic import elementary
from symverify.core.no_method import NoMethod
from symverify.core.parts import piecewise
from symverify.risk.line.charts import Cell
from symverify.risk.line.sign_charts import Axis
from symverify.risk.parameter_cases import Case
from symverify.syntax.tree import BINDERS, TRUE, Facts, Node, make, num, substitute

KINKS = frozenset({"abs", "sign", "min", "max", "piecewise", "floor"})
JUMPS = frozenset({"sign", "piecewise", "floor", "ceil", "mod"})
_BY_DEFINITION = frozenset({"ceil", "tan", "cot", "sec", "csc", "factorial", "beta", "harmonic", "acos"})
_MAX_STEPS = 300


def first_kink(node: Node, x: Node | None) -> Node | None:
    """One whose arguments have none, or a piecewise, whose branches may be undefined until it is settled."""
    if node.op == "piecewise":
        return node
    if node.op in BINDERS or node.ops.isdisjoint(KINKS):
        return None
    inner = next((kink for arg in node.args if (kink := first_kink(arg, x))), None)
    return inner or (node if node.op in KINKS and (node.op != "floor" or x in node.free) else None)


def sides_of(kink: Node) -> tuple[Node, dict[int, Node]]:
    """The term whose sign settles a kink, and what the kink then is."""
    first = kink.args[0]
    if kink.op in ("abs", "sign"):
        return first, {s: scale(num(s).value, first) if kink.op == "abs" else num(s) for s in (-1, 0, 1)}
    second, rest = kink.args[1], kink.args[2:]
    larger, smaller = (first, second) if kink.op == "max" else (second, first)
    return subtract(first, second), {s: make(kink.op, larger if s >= 0 else smaller, *rest) for s in (-1, 0, 1)}


def _otherwise(piecewise: Node) -> Node:
    if len(piecewise.args) == 2:
        raise NoMethod("no branch of {} applies", piecewise)
    return piecewise.with_args(piecewise.args[2:])


def resolved(term: Node, case: Case) -> Node:
    """A term in the constants, without its kinks."""
    term = case.pinned(term)
    while kink := first_kink(term, None):
        if kink.op == "piecewise":
            branch = kink.args[0] if case.holds(kink.args[1]) else _otherwise(kink)
        else:
            switch, sides = sides_of(kink)
            signs = case.possible(switch)
            branch = sides[sum(signs) if kink.op != "sign" and not {-1, 1} <= signs else case.sign(switch)]
        term = canonical(substitute(term, {kink: branch}))
    return term


def plainly(node: Node) -> Node:
    """Canonical, with the functions that only abbreviate others written out."""
    node = canonical(node)
    if node.ops.isdisjoint(_BY_DEFINITION):
        return node
    node = node.map(plainly)
    return canonical((unfolded(node) or node) if node.op in _BY_DEFINITION else node)


def _branches(kink: Node, axis: Axis) -> Iterator[tuple[Cell, Node]]:
    if kink.op == "piecewise":
        for cell, taken in where(kink.args[1], axis):
            yield cell, kink.args[0] if taken else _otherwise(kink)
    elif kink.op == "floor":
        low, high = axis.range(kink.args[0])
        if not high - low < _MAX_STEPS:
            raise NoMethod("{} has too many steps", kink)
        steps = range(math.floor(low), math.floor(high) + 1)
        conditions = [*[make("lt", kink.args[0], k + 1) for k in steps[:-1]], TRUE]
        yield axis.cell, piecewise(zip(steps, conditions, strict=True))
    else:
        switch, sides = sides_of(kink)
        yield from ((cell, sides[sign]) for cell, sign in signs_of(switch, axis))


def pieces(term: Node, axis: Axis) -> Iterator[tuple[Cell, Node]]:
    """The cells in order, each with the term's value, or an analytic formula for it. The term must be defined."""
    x, case = axis.x, axis.case
    term = case.pinned(plainly(term))
    if axis.cell.is_point or x not in term.free:
        yield axis.cell, resolved(at(term, x, axis.cell.low) if axis.cell.is_point else term, case)
    elif kink := first_kink(term, x):
        for cell, branch in _branches(kink, axis) if x in kink.free else [(axis.cell, resolved(kink, case))]:
            yield from pieces(substitute(term, {kink: branch}), axis.on(cell))
    else:
        for cell, smooth in split(_roughness(term, x), axis):
            if not smooth and not cell.is_point:
                raise NoMethod("{} is not differentiable between {} and {}", term, *cell)
            yield cell, resolved(at(term, x, cell.low), case) if cell.is_point else term


def _roughness(term: Node, x: Node) -> Facts:
    """What smoothness asks beyond being defined."""
    if not any(part.op in ("asin", "acosh", "LambertW") or _is_root(part) for part in term.walk() if x in part.free):
        return ()
    return tuple(condition for condition in smoothness(term, x) if x in condition.free)


def _is_root(node: Node) -> bool:
    return node.op == "pow" and not is_whole(node.args[1])


def signs_of(term: Node, axis: Axis) -> Iterator[tuple[Cell, int]]:
    for cell, formula in pieces(term, axis):
        if cell.is_point:
            yield cell, axis.case.sign(formula)
        else:
            yield from axis.on(cell).chart(formula).cells(cell)


def where(formula: Node, axis: Axis) -> list[tuple[Cell, bool]]:
    """The cells in order, each with whether the formula holds there. It must be defined."""
    formula = canonical(elementary(formula))
    if axis.cell.is_point or axis.x not in formula.free:
        return [(axis.cell, axis.case.holds(at(formula, axis.x, axis.cell.low) if axis.cell.is_point else formula))]
    if formula.op in ("and", "or"):
        return split(formula.args, axis, decisive=formula.op == "or")
    if formula.op not in SATISFYING:
        raise NoMethod("the condition {} is not a comparison", formula)
    return _merged([(cell, sign in SATISFYING[formula.op]) for cell, sign in signs_of(subtract(*formula.args), axis)])


def split(formulas: Facts, axis: Axis, *, decisive: bool = False) -> list[tuple[Cell, bool]]:
    """Where all the formulas hold, or any if `decisive`. Each is looked at only where those before leave it open."""
    found = [(axis.cell, not decisive)]
    for formula in formulas:
        found = [
            part
            for cell, holds in found
            for part in ([(cell, holds)] if holds == decisive else where(formula, axis.on(cell)))
        ]
    return _merged(found)


def _merged(parts: list[tuple[Cell, bool]]) -> list[tuple[Cell, bool]]:
    found: list[tuple[Cell, bool]] = []
    for cell, holds in parts:
        if len(found) > 1 and not cell.is_point and found[-1][1] == found[-2][1] == holds:
            found[-2:] = [(Cell(found[-2][0].low, cell.high), holds)]
        else:
            found.append((cell, holds))
    return found


def cells_of(region: Facts, axis: Axis) -> list[Cell]:
    return [cell for cell, inside in split(region, axis) if inside]
