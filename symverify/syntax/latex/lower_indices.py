"""What a subscript holds: one index, several, or the margin of a table."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.syntax.latex import argument_lists
from symverify.syntax.latex.formula_tokens import Token, holds, split
from symverify.syntax.latex.parser import Parser, infix
from symverify.syntax.tree import Node, sym


def indices(parser: Parser, script: Token) -> list[Node]:
    """`ij`, `1j` and `i,j` are two subscripts, and `2k` is one."""
    found: list[Node] = []
    for piece in split(script.items, ",;"):
        if _is_margin(piece):
            found += [
                _subscript(parser, [x], script) if x.kind in ("name", "num") else Node("text", name=x.text)
                for x in piece
            ]
            continue
        if len(piece) > 1 and all(item.kind in ("name", "num", "mark") or item.text == "cdot" for item in piece):
            doubled = (
                len(piece) == 2 and piece[0].kind == "num" and piece[0].text[0] not in "01" and piece[1].kind == "name"
            )
            if not doubled or (piece[1].text in "nkm") != parser.guess("subscript", script):
                found += [_subscript(parser, [item], script) for item in piece]
                continue
        found.append(_subscript(parser, piece, script))
    return found


def _is_margin(piece: Sequence[Token]) -> bool:
    """In the totals n_{+j} and n_{i+} of a table, the plus takes the place of a subscript, as may a dot or a colon."""
    kinds = [item.kind for item in piece]
    ends = {*kinds[:1], *kinds[-1:]} - ({"+"} if len(kinds) == 1 else set())
    return ("." in kinds or not ends.isdisjoint("+:")) and set(kinds) <= {*"+.:", "name", "num"}


def _subscript(parser: Parser, piece: Sequence[Token], script: Token) -> Node:
    if len(piece) == 1 and piece[0].kind in ("name", "op"):
        return Node("sym", name=piece[0].text, span=(piece[0].start, piece[0].end))
    if len(piece) == 1 and piece[0].kind == "num" and piece[0].text[0] == "0" and piece[0].text[1:].isdecimal():
        return Node("text", name=piece[0].text)  # The entry 01 is not the entry 1.
    if len(piece) == 1 and piece[0].kind == "num":
        return parser.within(piece, script, type(parser).factor)
    if len(piece) == 1 and piece[0].is_group("()") and not holds(piece[0].items, ","):
        return Node("opaque", (argument_lists.contents(parser, piece[0]),), "(#1)", span=(script.start, script.end))
    if len(pieces := split(piece, ":")) == 2:
        return infix(parser, ":", [parser.within(each, script) for each in pieces])
    return _side_by_side(argument_lists.contents(parser, Token("group", "()", script.start, script.end, piece)))


def _side_by_side(node: Node) -> Node:
    """In the subscripts `0(X)`, `i(j+1)` and `ij+1` nothing is multiplied, so nothing may cancel or commute."""
    node = node.map(_side_by_side)
    if node.op != "mul" or node.style:
        return node
    first, counters = node.args[0], sum(not arg.free.isdisjoint(map(sym, "ijl")) for arg in node.args)
    if (first.op == "num" and first.value in (0, 1)) or counters > 1:
        return Node(
            "opaque", node.args, "#1" + "".join(f"(#{i})" for i in range(2, len(node.args) + 1)), span=node.span
        )
    return node
