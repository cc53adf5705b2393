r"""`x_1 + \dots + x_n` as a sum, where the terms shown leave no doubt about the rest."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.syntax.tree import INFINITY, ONE, ZERO, Node, fresh, num, ordered, substitute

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
    for pattern, low, last in _progressions(before[-1], after[0] if after else None) if before else ():
        shown = 0
        while shown < len(before) and _shows(pattern, low - shown, before[-shown - 1]):
            shown += 1
        # A subscript counts, but the terms 1, x or x^2 could go on in many ways.
        needed = 1 if _is_counted(pattern) else 2
        if not after:  # These dots may also stand for any terms of higher order.
            needed = 2 if any(part.op == "index" and _HOLE in part.free for part in pattern.walk()) else 4
        if shown >= needed and not (last.op == "num" and last.value <= low):
            shown -= low == shown - 1 and substitute(pattern, {_HOLE: ZERO}) != before[-shown]  # 0^0 has no value
            k = fresh("i", node)
            limits = (substitute(pattern, {_HOLE: k}), k, num(low - shown + 1), last)
            whole = Node("sum" if node.op == "add" else "product", limits, style="dots", span=node.span)
            rest = (*before[:-shown], whole, *after[1:])
            return whole if len(rest) == 1 else node.with_args(rest)
    return None


def _progressions(first: Node, last: Node | None) -> Iterator[tuple[Node, int, Node]]:
    """Each term with a hole that may give these two, with what fills the hole in the first and in the last."""
    if last is None:
        numbers = {part for part in first.walk() if part.op == "num" and part.value.denominator == 1}
        yield from ((substitute(first, {n: _HOLE}), int(n.value), INFINITY) for n in ordered(numbers))
    elif (match := _pattern(first, last)) and match[1].op == "num" and match[1].value.denominator == 1:
        yield match[0], int(match[1].value), match[2]
    else:  # The first term may hide its exponent 1.
        yield from ((substitute(last, {n: _HOLE}), 1, n) for n in ordered(last.free - first.free))


def _is_counted(pattern: Node) -> bool:
    """Whether the hole stands in subscripts only."""
    return pattern != _HOLE and (pattern.op == "index" or all(map(_is_counted, pattern.args)))


def _shows(pattern: Node, k: int, term: Node) -> bool:
    instance = substitute(pattern, {_HOLE: num(k)})
    return term == instance or term == _as_typed(instance)


def _as_typed(term: Node) -> Node:
    """Without the exponents 0 and 1."""
    term = term.map(_as_typed)
    if term.op == "pow" and term.args[1] in (ZERO, ONE):
        return term.args[0] if term.args[1] == ONE else ONE
    factors = [factor for factor in term.args if factor != ONE] if term.op == "mul" else []
    return factors[0] if len(factors) == 1 else term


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
