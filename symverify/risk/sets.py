"""The points of some candidates, written as a set."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.core.parts import bundled
from symverify.risk.line.charts import LINE
from symverify.risk.parameter_cases import Case
from symverify.risk.survey import Candidate, Point, tidied
from symverify.syntax.tree import Node, all_of, make


def as_set(found: Sequence[Candidate], case: Case) -> Node:
    """The points of these candidates."""
    points = list(dict.fromkeys(tuple(tidied(p, case) for p in c.point) for c in found if not c.free))
    parts: list[Node] = []
    for family in (candidate for candidate in found if candidate.free):
        if family.point == family.free[:1] and all(
            c.op in ("gt", "lt") and c.args[0] == family.point[0] for c in family.where
        ):
            parts.append(_interval(family, points, parts, case))
        else:
            parts.append(make("setof", bundled(family.point), bundled(family.free), all_of(family.where)))
    if points or not parts:
        parts.append(make("set", *map(bundled, points)))
    return parts[0] if len(parts) == 1 else make("union", *parts)


def _interval(family: Candidate, points: list[Point], parts: list[Node], case: Case) -> Node:
    """It takes in the points at its ends, and the interval before it if they touch."""
    ends = {condition.op: tidied(condition.args[1], case) for condition in family.where}
    low, high = ends.get("gt", LINE.low), ends.get("lt", LINE.high)
    brackets = ("[" if (low,) in points else "(") + ("]" if (high,) in points else ")")
    points[:] = [point for point in points if point not in ((low,), (high,))]
    if parts and parts[-1].op == "interval" and parts[-1].args[1] == low and parts[-1].name[1] == "]":
        before = parts.pop()
        low, brackets = before.args[0], before.name[0] + brackets[1]
    return make("interval", low, high, name=brackets)


def one_set(node: Node) -> Node:
    """A piecewise of single points is the set of one piecewise point."""

    def leaves(part: Node) -> list[Node]:
        return [leaf for value in part.args[::2] for leaf in leaves(value)] if part.op == "piecewise" else [part]

    def picked(part: Node, i: int) -> Node:
        if part.op != "piecewise":
            return part.args[0].args[i] if part.args[0].op == "tuple" else part.args[0]
        args = [arg if place % 2 else picked(arg, i) for place, arg in enumerate(part.args)]
        return args[0] if len(set(args[::2])) == 1 else part.with_args(args)

    if not all(leaf.op == "set" and len(leaf.args) == 1 for leaf in leaves(node)):
        return node
    first = leaves(node)[0].args[0]
    return make("set", bundled([picked(node, i) for i in range(len(first.args) if first.op == "tuple" else 1)]))
