"""What stands in the brackets of a call, and in the scripts of an operator."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from symverify.syntax.latex import cases_and_matrices
from symverify.syntax.latex.formula_tokens import Token, holds, split
from symverify.syntax.latex.parser import Parser, infix, slots
from symverify.syntax.tree import (
    Node,
    all_of,
)

Scripts: TypeAlias = tuple[Token | None, Token | None]


def arguments(parser: Parser, group: Token) -> list[Node]:
    """What stands between the brackets of a call. All of `x, y | z` is one given(tuple(x, y), z)."""
    bars = [i for i, item in enumerate(group.items) if item.kind == "mid" and not _evaluates(group.items, i)]
    if holds(group.items, "gap") or (len(bars) > 1 and group.text == "[]" and not holds(group.items, "sign", ",")):
        return [cases_and_matrices.matrix(parser, [group.items], group)]
    if len(halves := split(group.items, ":")) == 2 and not bars and not holds(group.items, "link"):
        event = parser.set_builder(group) if holds(halves[1], "sign") else None
        return [event or infix(parser, ":", [_one(parser, half, group) for half in halves])]
    if not bars:
        return parser.items(group.items, group)
    if doubled := [i for i in bars if group.items[i].text == "‖"]:
        laws = group.items[: doubled[0]], group.items[doubled[0] + 1 :]
        return [infix(parser, r"\,\|\,", [_one(parser, half, group) for half in laws])]
    subject = _one(parser, group.items[: bars[0] - holds(group.items[bars[0] - 1 : bars[0]], ",")], group)
    given = parser.items(group.items[bars[0] + 1 :], group)
    return [Node("given", (subject, *given), span=(group.items[0].start, group.items[-1].end))]


def _evaluates(items: Sequence[Token], position: int) -> bool:
    return position + 1 < len(items) and items[position + 1].kind == "_"


def _one(parser: Parser, items: Sequence[Token], place: Token) -> Node:
    parts = arguments(parser, Token("group", "()", place.start, place.end, items))
    span = items[0].start, items[-1].end
    return parts[0] if len(parts) == 1 else Node("tuple", tuple(parts), style="list", span=span)


def contents(parser: Parser, group: Token) -> Node:
    return _one(parser, group.items, group)


def scripts(parser: Parser) -> Scripts:
    """The subscript and the superscript of an operator, in either order."""
    found: dict[str, Token] = {}
    while parser.next.kind in ("_", "^") and parser.next.kind not in found:
        script = parser.take()
        found[script.kind] = script
    return found.get("_"), found.get("^")


def unknown(parser: Parser, token: Token, form: str, marks: Scripts, operands: Sequence[Node]) -> Node:
    """An operator with no meaning here. In `form`, `@` is the place of its scripts and `#` that of its operands."""
    written = [script for script in marks if script]
    shown = "".join(f"{script.kind}{{#{i}}}" for i, script in enumerate(written, 1))
    name = form.replace("#", slots(len(written) + 1, len(written) + len(operands))).replace("@", shown)
    return parser.node("opaque", [*(mark(parser, script) for script in written), *operands], token.start, name)


def mark(parser: Parser, script: Token) -> Node:
    """What a script of an operator says: a term, a list or a condition."""
    if len(script.items) == 1 and script.items[0].kind == "mark":
        return Node("text", name=script.items[0].text)
    if holds(script.items, "mid", ":") or not holds(script.items, "sign"):
        return contents(parser, script)
    return all_of(parser.conditions(script.items, script))
