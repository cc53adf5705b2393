"""Matrices, and functions that are defined by cases."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.syntax.latex.formula_tokens import OPERANDS, Token, holds, split
from symverify.syntax.latex.parser import Parser
from symverify.syntax.latex.vocabulary import CASES, LINKS, MATRICES
from symverify.syntax.tree import TRUE, Node, all_of, is_formula

_OTHERWISE = ("otherwise", "else", "elsewhere", "o.w", "ow", "o/w")


def table(parser: Parser, token: Token) -> Node:
    if token.text in CASES:
        return _cases(parser, token)
    if token.text not in MATRICES:
        parser.fail(f"the environment {token.text} is not read", token)
    node = matrix(parser, token.parts, token)
    wrapper = {"vmatrix": "det", "Vmatrix": "norm"}.get(token.text)
    return parser.node(wrapper, (node,), token.start) if wrapper else node


def matrix(parser: Parser, lines: Sequence[Sequence[Token]], place: Token) -> Node:
    """It is opaque unless each of its entries is a term."""
    rows = [
        Node("tuple", tuple(_entry(parser, cell, place) for cell in split(line, ("&", "mid", "gap")))) for line in lines
    ]
    node = Node("matrix", tuple(rows), span=(place.start, place.end))
    is_plain = not any(is_formula(entry) or entry.op == "tuple" for row in rows for entry in row.args)
    whole = rows and is_plain and "dots" not in node.ops and len({len(row.args) for row in rows}) == 1
    return node if whole and not any(holds(line, "quad") for line in lines if not holds(line, "&")) else _opaque(node)


def _opaque(node: Node) -> Node:
    return Node("opaque", (node,), "#1", span=node.span)


def _entry(parser: Parser, tokens: Sequence[Token], place: Token) -> Node:
    """An empty entry, or a line that is drawn through one, stands for what is not shown."""
    tokens = _trimmed(tokens)
    if not holds(tokens, *OPERANDS):
        return Node("dots")
    parts = parser.conditions(tokens, place)
    return parts[0] if len(parts) == 1 else Node("tuple", tuple(parts), style="list")


def _trimmed(tokens: Sequence[Token]) -> list[Token]:
    kept = [token for token in tokens if token.kind not in ("&", "quad")]
    while kept and kept[-1].kind in (",", ".", ";"):
        del kept[-1]
    return kept


def _cases(parser: Parser, table: Token) -> Node:
    """They are opaque unless each is a value with a condition."""
    cases = [_case(parser, row, table) for row in table.parts]
    parts = [part for value, condition in cases for part in (value, condition or Node("text"))]
    node = parser.node("piecewise", parts, table.start)
    is_function = all(
        condition is not None and not is_formula(value) and value.op != "dots" for value, condition in cases
    )
    return node if cases and is_function else _opaque(node)


def _case(parser: Parser, row: Sequence[Token], table: Token) -> tuple[Node, Node | None]:
    """A value, then after `&`, a comma or "if" its condition."""
    row = row[holds(row[:1], "&") :]
    cuts = (i for i, token in enumerate(row) if i and _ends_value(token, row[i + 1 : i + 2]))
    cut = next(cuts, len(row))
    value, condition = _entry(parser, row[:cut], table), _trimmed(row[cut:])
    while condition and (
        condition[0].kind in (",", ";", ":") or _word(condition[0]) in ("if", "for", "when", "forall")
    ):
        del condition[0]
    if not condition:
        return value, None
    if len(condition) == 1 and _word(condition[0]) in _OTHERWISE:
        return value, TRUE
    worded = any(token.kind == "text" and token.text not in ("and", "or") for token in condition)
    if worded or not holds(condition, "sign"):
        return value, Node("text", name=parser.source[condition[0].start : condition[-1].end])
    return value, all_of(parser.conditions(condition, table))


def _ends_value(token: Token, following: Sequence[Token]) -> bool:
    if token.kind in ("&", "quad"):
        return not holds(following, "sign", "+", "-", "times") or (token.kind == "&" and holds(following, "-"))
    return (
        token.kind in (",", ";")
        or _word(token) in _OTHERWISE
        or (token.kind in ("text", "link") and _word(token) in LINKS)
    )


def _word(token: Token) -> str:
    return token.text.strip(",. ").lower()
