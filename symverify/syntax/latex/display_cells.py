"""A display cut at every row, column, comma, wide space and piece of prose."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from symverify.syntax.latex.citations import NUMBER
from symverify.syntax.latex.display_data import Link
from symverify.syntax.latex.formula_tokens import ENDINGS, Token, holds, spelt
from symverify.syntax.latex.properties import with_properties
from symverify.syntax.latex.ratios import with_ratios
from symverify.syntax.latex.vocabulary import LINKS, SCALES
from symverify.syntax.letters import LETTERS

OPERATORS = frozenset({"+", "-", "pm", "times", "/", "setop", "binary"})
GLUE = OPERATORS | {"sign", "^", "_"}
_SEPARATORS = frozenset({"row", "&", "quad", ",", ";", ".", ":", "link"})
_INERT = frozenset({"^", "_", "'", "+", "-", "/", "times", "frac", "op"})


@dataclass
class Cell:
    """A run of tokens, and the separators and prose before it."""

    gap: list[Token]
    tokens: list[Token]

    def has(self, *kinds: str) -> bool:
        return holds(self.gap, *kinds)

    @property
    def indent(self) -> list[Token]:
        """The part of the gap that is on this cell's own row."""
        cut = max((i for i, token in enumerate(self.gap) if token.kind == "row"), default=-1)
        return self.gap[cut + 1 :]

    def opens_with(self, *kinds: str) -> bool:
        return holds(self.tokens[:1], *kinds)


def link_of(phrase: str) -> Link:
    words = phrase.lower().replace(",", " ").replace(":", " ").lstrip("([ ").split()
    return next((LINKS[key] for n in (3, 2, 1) if (key := " ".join(words[:n])) in LINKS), "")


def cut(tokens: Sequence[Token]) -> list[Cell]:
    cells = [Cell([], [])]
    remark, tokens = False, with_properties(with_ratios(tokens))
    for i, token in enumerate(tokens):
        if token.kind in _INERT and not remark:
            cells[-1].tokens.append(token)
            continue
        remark = token.kind != "row" and (remark or _opens_remark(tokens, i))
        if remark:
            _extend(cells, [Token("text", "|", token.start, token.end)], [])
        elif (inside := _aside(tokens, i)) is not None:
            opening = [] if inside[0].kind in ("text", "link") else [Token("link", "for", token.start, token.start)]
            for cell in cut([*opening, *inside]):
                _extend(cells, cell.gap, cell.tokens)
        elif _is_ornament(tokens, i):
            _extend(cells, [Token("text", "...", token.start, token.end)], [])
        elif token.kind in _SEPARATORS:
            _extend(cells, [token], [])
        elif token.kind in ("text", "name") and _is_prose(tokens, i):
            _extend(cells, [Token("text", token.text, token.start, token.end)], [])
        elif token.text == "to" and _leads_on(tokens, i):
            _extend(cells, [Token("link", "implies", token.start, token.end)], [])
        elif token.kind == "wedge" and _joins_relations(tokens, i):
            _extend(cells, [Token("link", token.text, token.start, token.end)], [])
        elif _starts_range(tokens, i) and holds(cells[-1].tokens, "sign"):
            _extend(cells, [Token("quad", "quad", token.start, token.start)], [token])
        else:
            cells[-1].tokens.append(token)
    return cells


def _extend(cells: list[Cell], gap: list[Token], tokens: list[Token]) -> None:
    if cells[-1].tokens and gap:
        cells.append(Cell([], []))
    cells[-1].gap += gap
    cells[-1].tokens += tokens


def _opens_remark(tokens: Sequence[Token], position: int) -> bool:
    r"""`\quad | \cdot 2` says what is done to both sides next."""
    if tokens[position].kind not in ("bar", "mid") or not position:
        return False
    return tokens[position - 1].kind in ("quad", "&") and holds(tokens[:position], "sign")


def _is_ornament(tokens: Sequence[Token], position: int) -> bool:
    """Dots that stand for whole rows, and the `(a)` or `1)` that numbers a row."""
    token, following = tokens[position], tokens[position + 1 : position + 2]
    if token.kind == "dots":
        before, after = (_neighbour(tokens, position, step, ("&", "quad", "dots")) for step in (-1, 1))
        return before == "row" and after in ("row", "")
    if token.kind == "close":
        return (
            position > 0 and tokens[position - 1].kind == "num" and _neighbour(tokens, position - 1, -1) in ("row", "")
        )
    if token.kind not in ("num", "group") or _neighbour(tokens, position, -1) not in ("row", ""):
        return False
    if token.kind == "num":
        return holds(following, "close")
    is_apart = holds(following, "quad")
    return (
        is_apart
        and bool(NUMBER.fullmatch(_tag(token)))
        and _neighbour(tokens, position, 1) not in (*GLUE, "group", "num")
    )


def _starts_range(tokens: Sequence[Token], position: int) -> bool:
    r"""Even after one space, `i = 1, \dots, n` and `x \in S` are no part of the side before them."""
    if tokens[position].spaced < 5 or tokens[position].kind != "name" or tokens[position - 1].kind not in ENDINGS:
        return False
    sign, *rest = tokens[position + 1 : position + 8] or [tokens[position]]
    return sign.kind == "sign" and (sign.text == "in" or (holds(rest[1:2], ",") and holds(rest, "dots")))


def _leads_on(tokens: Sequence[Token], position: int) -> bool:
    """An arrow that is set wide between two equations means "so"."""
    before, after = tokens[max(0, position - 40) : position], tokens[position + 1 : position + 40]
    is_wide = holds(before[-1:], "quad") and holds(after[:1], "quad")
    return is_wide and all(any(token.text == "eq" for token in side) for side in (before, after))


def _joins_relations(tokens: Sequence[Token], position: int) -> bool:
    r"""`\wedge` is also a minimum, so it needs a sign on each side and no sign beside it but by a wide space."""
    before, after = tokens[max(0, position - 30) : position], tokens[position + 1 : position + 30]
    signs = [[token.text for token in side if token.kind == "sign"] for side in (before, after)]
    return all(signs) and (tokens[position].spaced > 0 or holds(before[-1:], "quad") or signs[1] != ["eq"])


def _aside(tokens: Sequence[Token], position: int) -> Sequence[Token] | None:
    r"""What is inside `\quad (x > 0)` or `&& [\text{by symmetry}]`."""
    token = tokens[position]
    if not position or not token.is_group("()", "[]") or not token.items:
        return None
    wide = tokens[position - 1].kind in ("quad", "&", ",")
    before, after = _neighbour(tokens, position, -1), _neighbour(tokens, position, 1)
    if not (wide or token.spaced) or before in GLUE - {"^", "_"} or before in ("op", "row", ""):
        return None
    if after and after not in _SEPARATORS:
        return None
    first = token.items[0]
    if (
        wide
        and after != ","
        and not holds(tokens[position - 1 : position], ",")
        and NUMBER.fullmatch(tag := _tag(token))
    ):
        return [Token("text", tag, token.start, token.end)]
    if wide and len(token.items) == 1 and first.kind == "name" and _is_word(first):
        return [Token("text", first.text, token.start, token.end)]
    worded = first.kind in ("text", "link") or (wide and token.items[-1].kind == "text")
    return token.items if worded or (holds(token.items, "sign") and (wide or before != "name")) else None


def _tag(group: Token) -> str:
    return group.text[0] + spelt(group.items).replace("ast", "*") + group.text[1]


def _neighbour(tokens: Sequence[Token], position: int, step: int, passed: tuple[str, ...] = ("&", "quad")) -> str:
    """The kind of the nearest token that is not alignment."""
    position += step
    while 0 <= position < len(tokens) and tokens[position].kind in passed:
        position += step
    return tokens[position].kind if 0 <= position < len(tokens) else ""


def _is_word(token: Token) -> bool:
    return len(token.text) > 2 and token.text[0] != "\\" and token.text not in LETTERS


def _is_prose(tokens: Sequence[Token], position: int) -> bool:
    """Words are a term only where a sign or an operator needs one."""
    token = tokens[position]
    apart = position > 0 and tokens[position - 1].kind in ("quad", "&")
    if token.kind == "name" and not (_is_word(token) and (apart or token.spaced)):
        return False
    if token.text == r"\#":
        return False
    if token.text.strip(", ").lower() in LINKS:
        return True
    before, after = _neighbour(tokens, position, -1), _neighbour(tokens, position, 1)
    if before in OPERATORS or before == "sign" or token.text.partition(" ")[0].rstrip(".,") in SCALES:
        return False
    if not after or token.text.endswith(":"):
        return True
    following = tokens[position + 1]
    if following.is_group("()", "[]") and not following.spaced and not link_of(token.text):
        return False
    return after not in GLUE or (after == "-" and bool(link_of(token.text)))
