"""The loops with which a preamble defines a family of macros."""

import re
from collections.abc import Callable

from symverify.documents.size_limits import Refusal
from symverify.documents.tokens import Stream, Text, Token, Tokens, spell

LOOPS = frozenset({r"\foreach", r"\@for", r"\@tfor", r"\forcsvlist", r"\docsvlist"})
_MOST_ITEMS = 200


def unrolled(loop: Token, stream: Stream, expanded: Callable[[Tokens], Tokens]) -> list[Tokens]:
    """The body once for each item, with the item in place of the variable."""
    variable = "#1"
    body: Tokens
    if loop.text.endswith("csvlist"):
        handler = stream.argument() if loop.text == r"\forcsvlist" else [loop.spelled(r"\do")]
        listing, body = stream.argument(), [*handler, *map(loop.spelled, ("{", variable, "}"))]
    else:
        variable = spell(stream.argument())
        stream.until(["i", "n"] if loop.text == r"\foreach" else [":", "="])
        listing = stream.argument() if loop.text == r"\foreach" else stream.until([r"\do"])
        body = stream.argument()
    text = spell(expanded(listing))
    items = re.findall(r"\{[^{}]*\}|\\\w+|\S", text) if loop.text == r"\@tfor" else _with_ranges(text).split(",")
    if len(items) > _MOST_ITEMS:
        raise Refusal(f"a loop may have at most {_MOST_ITEMS} items")
    values = [[loop.spelled(token.text) for token in Text(item.strip("{} "))] for item in items]
    return [[part for token in body for part in (value if token.text == variable else [token])] for value in values]


def _with_ranges(listing: str) -> str:
    """`A,...,Z` in full."""
    return re.sub(
        r"\b([a-zA-Z]), ?\.\.\., ?([a-zA-Z])\b",
        lambda ends: ",".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1))),
        listing,
    )
