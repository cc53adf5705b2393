r"""Named laws, which stand after `\sim`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symverify.syntax.latex.decorations import bare
from symverify.syntax.latex.vocabulary import LAWS
from symverify.syntax.tree import Node

if TYPE_CHECKING:
    from symverify.syntax.latex.parser import Parser


def law(parser: Parser) -> Node | None:
    r"""`N(0, 1)`, `U[a, b]`, `\chi^2_n` or `t(n)`, if that is the whole of the side."""
    head = parser.next
    name = LAWS.get(bare(head.text)) if head.kind == "name" else None
    length = 1
    while parser.peek(length).kind in ("^", "_", "group"):
        length += 1
    if name is None or parser.peek(length).kind not in ("end", "sign"):
        return None
    rest = [parser.peek(i) for i in range(1, length)]
    if name == "ChiSquared":
        rest = [token for token in rest if not (token.kind == "^" and [item.text for item in token.items] == ["2"])]
    elif name == "Normal" and len(rest) == 2 and rest[0].kind == "_":
        rest = rest[1:]  # The dimension, which the parameters give too.
    if len(rest) != 1 and not (name == "Rademacher" and not rest):
        return None
    if not rest:
        parameters = []
    elif rest[0].kind == "^" or (rest[0].kind == "_" and name not in ("ChiSquared", "StudentT")):
        return None
    elif rest[0].is_group("{}"):
        parameters = [parser.within(rest, head)]
    else:
        parameters = parser.items(rest[0].items, rest[0])
    parser.at += length
    if any(parameter.op == "eq" for parameter in parameters):
        return parser.node("call", (Node("sym", name=head.text), *parameters), head.start)
    return parser.node("law", parameters, head.start, name)
