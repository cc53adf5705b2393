"""How rows, columns, commas and prose divide a display into statements. Nothing is parsed here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from symverify.syntax.letters import LETTERS
from symverify.syntax.latex.model import QUALIFIERS, Link
from symverify.syntax.latex.tokens import ENDINGS, Token, holds
from symverify.syntax.latex.vocabulary import LINKS

_SEPARATORS = frozenset({"row", "&", "quad", ",", ";", ".", ":", "link"})
_OPERATORS = frozenset({"+", "-", "pm", "times", "/", "setop", "binary"})
_GLUE = _OPERATORS | {"sign", "^", "_"}


@dataclass
class Draft:
    """The tokens of one statement. `gaps` are the places where a product is all that can be made of a break."""

    tokens: list[Token]
    link: Link
    row: int
    words: list[str] = field(default_factory=list)
    gaps: list[Token] = field(default_factory=list)
    aligned: bool = False
    signed: bool = False
    last_row: int = 0


@dataclass
class _Cell:
    """A run of tokens, and the separators and prose before it."""

    gap: list[Token]
    tokens: list[Token]

    def has(self, *kinds: str) -> bool:
        return holds(self.gap, *kinds)


def link_of(phrase: str) -> Link:
    words = phrase.lower().replace(",", " ").lstrip("([ ").split()
    return next((LINKS[key] for n in (3, 2, 1) if (key := " ".join(words[:n])) in LINKS), "")


def drafts(tokens: Sequence[Token]) -> list[Draft]:
    cells = _cells(tokens)
    found: list[Draft] = []
    current: Draft | None = None
    row = column = 0
    for position, cell in enumerate(cells):
        before, after = _about_row(cell.gap)
        if cell.has("row"):
            row, column = row + 1, 0
        words = [token.text for token in (before if cell.has("row") or not cell.tokens else ()) if token.kind == "text"]
        if current is not None:
            current.words += words
        if not cell.tokens:
            continue
        link = _link(cell.gap if not cell.has("row") or _ends_with_link(before) else after)
        if cell.tokens[0].kind == "sign" and found and (link in ("", "since") or not holds(after, "link")):
            current = (
                _resumed(found, row, column, cells[position + 1 :]) if cell.has("row") or column < 0 else found[-1]
            )
            current.words += [token.text for token in after if token.kind == "text"]
        elif current is not None and not link and _joins(current, cells, position):
            _join(current, cell)
        else:
            link = link or _implied_link(current, cell, cells[position + 1 :])
            if link == "and" and current is not None and current.link in QUALIFIERS and not cell.has("row"):
                link = current.link
            current = Draft([], link, row, [token.text for token in after if token.kind == "text"])
            column += bool(found) and not cell.has("row") and link not in QUALIFIERS
            found.append(current)
        current.aligned |= cell.tokens[0].kind == "sign" and cell.has("&")
        current.tokens += cell.tokens
        current.signed |= holds(cell.tokens, "sign")
        current.last_row = row
    return found


def _about_row(gap: list[Token]) -> tuple[list[Token], list[Token]]:
    """What stands before the last row break of a gap, and what after."""
    cut = max((i for i, token in enumerate(gap) if token.kind == "row"), default=-1)
    return (gap[:cut], gap[cut + 1 :]) if cut >= 0 else (gap, gap)


def _ends_with_link(gap: list[Token]) -> bool:
    """Whether a row ends in a word or a sign that leads into the next row, and not in a reason."""
    return any(token.kind == "link" or (token.kind == "text" and token.text.strip(", ") in LINKS) for token in gap)


def _link(gap: list[Token]) -> Link:
    links = [
        token.text if token.kind == "link" else link_of(token.text) for token in gap if token.kind in ("link", "text")
    ]
    links = [link for link in links if link]
    chosen = next((link for link in links if link in QUALIFIERS), links[0] if links else "")
    return chosen  # type: ignore[return-value]


def _implied_link(current: Draft | None, cell: _Cell, rest: list[_Cell]) -> Link:
    if current is None:
        return ""
    if cell.has(":"):
        return "" if current.link in QUALIFIERS else "label"
    if cell.has("row"):
        return ""
    if current.link in QUALIFIERS and current.row == current.last_row and cell.has(","):
        return current.link if not cell.has("quad") or current.link != "forall" or _follows_claim(current) else ""
    ranged = [token.kind for token in cell.tokens[:2]] == ["name", "sign"] and cell.tokens[1].text == "eq"
    listed = next((i for i, later in enumerate(rest[:6]) if holds(later.tokens, "sign") or later.has("row")), 6)
    if ranged and current.signed and any(holds(each.tokens, "dots") for each in (cell, *rest[:listed])):
        return "for"
    return ""


def _follows_claim(draft: Draft) -> bool:
    return draft.tokens[0].start > 12


def _resumed(found: list[Draft], row: int, column: int, rest: list[_Cell]) -> Draft:
    """The chain that a row continues when it opens with a sign: the aligned one of the last row that has any."""
    chains = [draft for draft in found[-20:] if draft.link not in QUALIFIERS] or found[-1:]
    latest = [draft for draft in chains if draft.last_row == chains[-1].last_row]
    return next((draft for draft in latest if draft.aligned), latest[-1])


def _joins(current: Draft, cells: list[_Cell], position: int) -> bool:
    """Whether a cell goes on with the side before it."""
    cell = cells[position]
    first, last = cell.tokens[0], current.tokens[-1]
    if cell.has("text", ".", ";"):
        return False
    if cell.has(":"):
        return not current.signed and _is_map(current, cell)
    if last.kind in _OPERATORS or last.kind in ("sign", "op") or first.kind in ("^", "_"):
        return not cell.has(",")
    signed = holds(cell.tokens, "sign") or _sign_follows(cells, position)
    if cell.has(","):
        if cell.has("row") or not current.signed:
            return not cell.has("row") and not (
                cell.has("quad") and signed and last.kind != "dots" and not _is_name(current.tokens)
            )
        if holds(current.tokens[-2:], "dots") and not signed:
            return True
        return not signed and not _starts_list(cells, position)
    if first.kind in _OPERATORS:
        indented = not cell.has("row") or holds(_about_row(cell.gap)[1], "&")
        return first.kind != "-" or not (signed and current.signed) or (indented and cell.has("row"))
    if not current.signed:
        return not cell.has("row") or (not signed and _ends_with_operator(current.tokens))
    if signed or (cell.has("&") and not cell.has("row") and not _ends_with_operator(current.tokens)):
        return False
    return not cell.has("row") or holds(_about_row(cell.gap)[1], "&")


def _ends_with_operator(tokens: list[Token]) -> bool:
    return next((token.kind for token in reversed(tokens) if token.kind not in ("^", "_")), "") == "op"


def _is_name(tokens: Sequence[Token]) -> bool:
    return tokens[0].kind == "name" and all(token.kind in ("_", "^", "'") for token in tokens[1:])


def _is_map(current: Draft, cell: _Cell) -> bool:
    return [token.text for token in cell.tokens if token.kind == "sign"] == ["to"]


def _sign_follows(cells: list[_Cell], position: int) -> bool:
    """Whether the cell is the left side of a sign that only alignment parts from it."""
    following = cells[position + 1 : position + 2]
    return any(
        cell.tokens[:1] and cell.tokens[0].kind == "sign" and not cell.has("row", ",", "text") for cell in following
    )


def _starts_list(cells: list[_Cell], position: int) -> bool:
    """Whether this is the `a` of `a, b > 0`."""
    for cell, following in zip(cells[position : position + 8], cells[position + 1 : position + 9], strict=False):
        if not (_is_name(cell.tokens) or cell.tokens[0].kind == "dots") or [token.kind for token in following.gap] != [
            ","
        ]:
            return False
        if not following.tokens or holds(following.tokens, "sign"):
            return bool(following.tokens) and cells[position].tokens[0].kind != "dots"
    return False


def _join(current: Draft, cell: _Cell) -> None:
    kept = [token for token in cell.gap if token.kind in (",", ":")]
    last, first = current.tokens[-1], cell.tokens[0]
    if not kept and last.kind in ENDINGS and first.kind not in _GLUE and not _ends_with_operator(current.tokens):
        current.gaps.append(cell.gap[0])
        first.spaced = True
    current.tokens += kept[:1]


def _cells(tokens: Sequence[Token]) -> list[_Cell]:
    cells = [_Cell([], [])]
    for i, token in enumerate(tokens):
        inside = _aside(tokens, i)
        if inside is not None:
            opening = [] if inside[0].kind in ("text", "link") else [Token("link", "for", token.start, token.start)]
            for cell in _cells([*opening, *inside]):
                _extend(cells, cell.gap, cell.tokens)
        elif token.kind in _SEPARATORS or _is_prose(tokens, i):
            _extend(cells, [token if token.kind != "name" else Token("text", token.text, token.start, token.end)], [])
        elif token.kind == "wedge" and holds(cells[-1].tokens, "sign") and holds(tokens[i : i + 12], "sign"):
            _extend(cells, [Token("link", token.text, token.start, token.end)], [])
        else:
            cells[-1].tokens.append(token)
    return cells


def _extend(cells: list[_Cell], gap: list[Token], tokens: list[Token]) -> None:
    if cells[-1].tokens and gap:
        cells.append(_Cell([], []))
    cells[-1].gap += gap
    cells[-1].tokens += tokens


def _aside(tokens: Sequence[Token], position: int) -> Sequence[Token] | None:
    r"""What is inside `\quad (x > 0)` or `&& [\text{by symmetry}]`."""
    token = tokens[position]
    if not position or not token.is_group("()", "[]") or not token.items:
        return None
    before = _neighbour(tokens, position, -1)
    apart = tokens[position - 1].kind in ("quad", "&", ",") or token.spaced
    if not apart or before is None or before.kind in _OPERATORS or before.kind in ("sign", "op", "row"):
        return None
    after = _neighbour(tokens, position, 1)
    if after is not None and after.kind not in _SEPARATORS:
        return None
    wide = tokens[position - 1].kind != "name" and tokens[position - 1].kind in ("quad", "&")
    worded = token.items[0].kind == "text" or (
        wide and len(token.items) == 1 and len(token.items[0].text) > 3 and token.items[0].text.isalpha()
    )
    if worded and token.items[0].kind != "text":
        return [Token("text", token.items[0].text, token.start, token.end)]
    return token.items if worded or (holds(token.items, "sign") and (wide or before.kind != "name")) else None


def _neighbour(tokens: Sequence[Token], position: int, step: int) -> Token | None:
    position += step
    while 0 <= position < len(tokens) and tokens[position].kind in ("&", "quad"):
        position += step
    return tokens[position] if 0 <= position < len(tokens) else None


def _is_prose(tokens: Sequence[Token], position: int) -> bool:
    """Words are a term only where a sign or an operator needs one."""
    token = tokens[position]
    if token.kind != "text" and not (
        token.kind == "name" and len(token.text) > 2 and position and _stands_apart(tokens, position)
    ):
        return False
    if token.text.strip(", ").lower() in LINKS:
        return True
    before, after = _neighbour(tokens, position, -1), _neighbour(tokens, position, 1)
    if before is not None and (before.kind in _OPERATORS or before.kind == "sign"):
        return False
    if after is None or token.text.endswith(":"):
        return True
    called = after.is_group("()") and after is tokens[position + 1] and not after.spaced and not link_of(token.text)
    return not called and (after.kind not in _GLUE or (after.kind == "-" and bool(link_of(token.text))))


def _stands_apart(tokens: Sequence[Token], position: int) -> bool:
    token = tokens[position]
    return (
        token.text[0] != "\\"
        and token.text not in LETTERS
        and (token.spaced or tokens[position - 1].kind in ("quad", "&"))
    )
