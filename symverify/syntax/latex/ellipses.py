r"""`x_1 + \dots + x_n` as a sum, where the terms shown leave no doubt about the rest."""

from __future__ import annotations

from symverify.syntax.tree import Node, fresh, num, substitute

_HOLE = Node("sym", name="")


def close_ellipsis(node: Node) -> Node:
    """Dots in a sum or a product stand for different terms each time, so what keeps them is opaque as a whole."""
    gaps = [i for i, arg in enumerate(node.args) if "dots" in (arg.op, arg.args[0].op if arg.op == "neg" else "")]
    if not gaps:
        return node
    closed = _closed(node, gaps[0]) if len(gaps) == 1 and node.args[gaps[0]].op == "dots" else None
    return closed or Node("opaque", (node,), "#1", span=node.span)


def _closed(node: Node, gap: int) -> Node | None:
    before, after = node.args[:gap], node.args[gap + 1 :]
    if not before or not after or (match := _pattern(before[-1], after[0])) is None:
        return None
    pattern, first, last = match
    if first.op != "num" or first.value.denominator != 1:
        return None
    low, shown = int(first.value), 1
    while shown < len(before) and _shows(pattern, low - shown, before[-shown - 1]):
        shown += 1
    in_subscript = all(_HOLE not in part.args or part.op == "index" for part in pattern.walk())
    if (shown == 1 and (pattern == _HOLE or not in_subscript)) or (last.op == "num" and last.value <= low):
        return None
    k = fresh("i", node)
    limits = (substitute(pattern, {_HOLE: k}), k, num(low - shown + 1), last)
    whole = Node("sum" if node.op == "add" else "product", limits, style="dots", span=node.span)
    rest = (*before[:-shown], whole, *after[1:])
    return whole if len(rest) == 1 else node.with_args(rest)


def _shows(pattern: Node, k: int, term: Node) -> bool:
    instance = substitute(pattern, {_HOLE: num(k)})
    return term == instance or (k == 1 and instance.op == "pow" and instance.args == (term, num(1)))


def _pattern(first: Node, last: Node) -> tuple[Node, Node, Node] | None:
    """The term with a hole, and what fills the hole in each of the two, if they differ in just one way."""
    fillings: set[tuple[Node, Node]] = set()

    def merge(one: Node, other: Node) -> Node:
        if one == other:
            return one
        if one.args and (one.op, one.name, len(one.args)) == (other.op, other.name, len(other.args)):
            return one.with_args(map(merge, one.args, other.args))
        fillings.add((one, other))
        return _HOLE

    pattern = merge(first, last)
    return (pattern, *fillings.pop()) if len(fillings) == 1 else None
