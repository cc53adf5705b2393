r"""Named laws, which stand after `\sim`."""

from __future__ import annotations

from symverify.syntax.latex.decorations import bare
from symverify.syntax.latex.formula_tokens import Token, holds, spelt, split
from symverify.syntax.latex.parser import Parser
from symverify.syntax.latex.vocabulary import LAWS
from symverify.syntax.tree import Node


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
    if any(holds(token.items, "mid") for token in rest):
        return None
    if bare(head.text) == "chi":
        unsquared = [token for token in rest if not (token.kind == "^" and spelt(token.items) == "2")]
        rest = unsquared if len(unsquared) < len(rest) else []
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


def divergence(parser: Parser, token: Token) -> Node | None:
    r"""`KL(P \| Q)` in any of its spellings, such as `D_{KL}[P, Q]`."""
    scripted = parser.next.kind == "_"
    letters = bare(token.text) + "".join(bare(item.text) for item in parser.next.items if scripted)
    group = parser.peek(scripted)
    if letters not in ("KL", "DKL", "dKL") or not group.is_group("()", "[]", "{}"):
        return None
    halves = split(group.items, ("mid",) if holds(group.items, "mid") else ",;")
    if len(halves) != 2:
        return None
    parser.at += 1 + scripted
    laws = [parser.within(half, group, _law_or_term) for half in halves]
    return parser.node("call", (Node("sym", name="KL"), *laws), token.start, style="()‖")


def _law_or_term(parser: Parser) -> Node:
    is_density = any(holds(token.items, ";") for token in parser.tokens)
    return (None if is_density else law(parser)) or parser.listing()
