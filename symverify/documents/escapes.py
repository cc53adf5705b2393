"""What authors type to get a formula past Markdown, and what stands in it for a label or for computed output."""

import re
from collections.abc import Iterable, Iterator

from symverify.documents.islands import Island
from symverify.documents.tokens import OUTPUT, Text, Token

_ALWAYS = (
    r"&(?:lt|gt|amp|nbsp);|(?<!\\)\\[_*]|(?<=\d)%|\(\\\#(?P<label>[\w:./-]+)\)"
    r"|(?P<output>`(?:r|\{\w+\})\s[^`]*`|\{eval\}`[^`]*`|\{\{<\s*(?:var|meta)\s[^>]{0,200}>\}\})|\{%\s*(?:end)?raw\s*%\}"
)
_TEXT = re.compile(r"\\(?:text\w*|mbox|mathrm|operatorname|label|eqref)\{[^{}]*$")
_UNESCAPED = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&nbsp;": "~", "%": r"\%"}


def tokens_of(island: Island, text: str, *, quotes: int, in_table: bool) -> Iterable[Token]:
    """The tokens of a formula as Markdown passes it on, without the `>` of the `quotes` that it is in."""
    content = text[island.start : island.end]
    patterns = [_ALWAYS]
    # Elsewhere, `\\{` is a new row that starts with a group.
    if (island.kind == "inline" and r"\begin" not in content) or re.search(r"\\\\\}|left\\\\", content):
        patterns.append(r"(?<!\\)\\\\[{}|,;!%]")
    if re.search(r"\\\\[a-zA-Z]{3}", content) and not re.search(r"(?<!\\)\\[a-zA-Z]", content):
        patterns.append(r"\\\\\\\\|\\\\(?:[a-zA-Z]+|.)")
    if in_table:
        patterns.append(r"(?<!\\)\\\|")
    if quotes:
        patterns.append(rf"(?<=\n)(?:[ \t]*>){{1,{quotes}}}")
    escapes = list(re.compile("|".join(patterns)).finditer(text, island.start, island.end))
    return _unescaped(island, text, escapes) if escapes or island.label else Text(text, island.start, island.end)


def _unescaped(island: Island, text: str, escapes: list[re.Match[str]]) -> Iterator[Token]:
    position = island.start
    for match in escapes:
        found = match[0]
        if found == r"\_" and _TEXT.search(text, max(island.start, match.start() - 60), match.start()):
            continue
        yield from Text(text, position, match.start())
        position = match.end()
        if match["label"]:
            yield from _label(match["label"], *match.span())
        elif found[0] == "\\":
            yield Token(r"\\" if found == "\\" * 4 else found[1:], *match.span(), 1)
        else:
            yield Token(OUTPUT if match["output"] else _UNESCAPED.get(found, " "), *match.span(), 1)
    yield from Text(text, position, island.end)
    if island.label:
        yield from _label(island.label, island.end - 1, island.end)


def _label(label: str, start: int, end: int) -> list[Token]:
    return [Token(text, start, end, 1) for text in (r"\label", "{", re.sub(r"[\\{}%$]", "-", label), "}")]
