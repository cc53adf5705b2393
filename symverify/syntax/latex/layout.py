"""Which cells of a display belong to one statement. Nothing is parsed here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from symverify.syntax.latex.display_cells import GLUE, OPERATORS, Cell, cut, link_of
from symverify.syntax.latex.display_data import QUALIFIERS, Link
from symverify.syntax.latex.formula_tokens import ENDINGS, Token, holds
from symverify.syntax.latex.vocabulary import CONSTRAINING, LINKS, WIDE

_AHEAD = 8


@dataclass
class Draft:
    """The tokens of one statement. `gaps` are the places where a product is all that can be made of a break."""

    link: Link
    row: int
    last_row: int = 0
    tokens: list[Token] = field(default_factory=list)
    words: list[Token] = field(default_factory=list)
    gaps: list[Token] = field(default_factory=list)
    aligned: bool = False
    signed: bool = False


def drafts(tokens: Sequence[Token]) -> list[Draft]:
    cells = cut(tokens)
    found: list[Draft] = []
    current: Draft | None = None
    row, constrains = 0, False
    for position, cell in enumerate(cells):
        row += cell.has("row")
        remarks, lead = _divided(cell, first=current is None)
        if current is not None:
            current.words += _words(remarks)
        if not cell.tokens:
            continue
        link, later = _link(lead), cells[position + 1 : position + _AHEAD]
        linked = holds(cell.indent, "link") or (link and not cell.opens_with("sign"))
        if found and cell.has("row") and _goes_on(cell, later) and not linked:
            current = _resumed(found)
        elif current is not None and cell.opens_with("sign") and not cell.has("link"):
            current = current if holds(cell.gap, "text") else found[-1]
        elif current is not None and not link and _joins(current, cell, later):
            _join(current, cell)
        else:
            # The constraints of a problem go on, a row each, until something else is said.
            constrains = any(token.text.lower().strip(" :") in CONSTRAINING for token in lead) or (
                constrains and (link in QUALIFIERS or not holds(cell.indent, "text", "link"))
            )
            current = Draft(_inherited(link, current, cell, later) or ("if" if constrains else ""), row)
            found.append(current)
        if cell.has("row") and _repeats(current.tokens, cell.tokens):
            current.tokens.pop()
        current.words += _words(lead)
        current.aligned |= cell.opens_with("sign") and cell.has("&")
        current.signed |= holds(cell.tokens, "sign", "property")
        current.tokens += cell.tokens
        current.last_row = row
    return found


def _repeats(before: Sequence[Token], after: Sequence[Token]) -> bool:
    """In some countries the sign at the end of a row is written again at the start of the next."""
    return bool(before) and before[-1].kind == after[0].kind and after[0].kind in ("sign", "-")


def _words(gap: Sequence[Token]) -> list[Token]:
    return list({token.text: token for token in gap if token.kind == "text" and token.text != "..."}.values())


def _divided(cell: Cell, first: bool) -> tuple[list[Token], list[Token]]:
    """The part of a gap that remarks on the statement before it, and the part that leads into the next."""
    if first or not cell.tokens:
        return ([], cell.gap) if first else (cell.gap, [])
    own_row = len(cell.gap) - len(cell.indent)
    for i, token in enumerate(cell.gap):
        leads = token.text.strip(", ") in LINKS if i < own_row else bool(link_of(token.text))
        if token.kind == "link" or (token.kind == "text" and leads):
            return cell.gap[:i], cell.gap[i:]
    closed = max((i + 1 for i, token in enumerate(cell.gap) if token.kind in ("row", ",", ";", ".")), default=0)
    return cell.gap[:closed], cell.gap[closed:]


def _link(lead: Sequence[Token]) -> Link:
    links = [
        LINKS[token.text] if token.kind == "link" else link_of(token.text)
        for token in lead
        if token.kind in ("link", "text")
    ]
    found = [link for link in links if link]
    return next((link for link in found if link in QUALIFIERS), found[0] if found else "")


def _inherited(link: Link, current: Draft | None, cell: Cell, later: Sequence[Cell]) -> Link:
    """A list of qualifiers goes on to the end of its row, unless it stands before what it qualifies."""
    if current is None or link not in ("", "and") or cell.has("row"):
        return link
    if cell.has(":"):
        return "" if current.link in QUALIFIERS else "label"
    if current.link in QUALIFIERS and (link or cell.has(",")):
        leading = current.link in ("forall", "exists") and current.tokens[0].start < 12
        last = not any(each.tokens for each in later[:1] if not each.has("row"))
        return "" if leading and (last or cell.has("quad")) else current.link
    listed = next((i for i, each in enumerate(later) if holds(each.tokens, "sign") or each.has("row")), _AHEAD)
    ranged = [token.kind for token in cell.tokens[:2]] == ["name", "sign"] and cell.tokens[1].text == "eq"
    is_listed = any(each.has(",") and [token.kind for token in each.tokens] == ["num"] for each in later[:1])
    is_range = is_listed or any(holds(each.tokens, "dots") for each in (cell, *later[:listed]))
    if ranged and current.signed and listed and is_range:
        return "for"
    return link


def _goes_on(cell: Cell, later: Sequence[Cell]) -> bool:
    """Whether a row opens with a sign, or with an operator that cannot be the minus of a new left side."""
    if cell.opens_with("sign") or (cell.opens_with(*OPERATORS) and not cell.opens_with("-", "pm")):
        return True
    indented = holds(cell.indent, "&", "quad") and not cell.has(",", ".", ";")
    return cell.opens_with("-", "pm") and (indented or not _has_sign(cell, later))


def _resumed(found: list[Draft]) -> Draft:
    """The chain that a row continues: the aligned one of the last row that has any."""
    chains = [draft for draft in found[-20:] if draft.link not in QUALIFIERS] or found[-1:]
    last_row = max(draft.last_row for draft in chains)
    latest = [draft for draft in chains if draft.last_row == last_row]
    latest = [draft for draft in latest if draft.signed] or latest
    return next((draft for draft in latest if draft.aligned), latest[-1])


def _has_sign(cell: Cell, later: Sequence[Cell]) -> bool:
    """Whether the cell has a sign, or is a left side or a label that only alignment parts from its sign."""
    if holds(cell.tokens, "sign", "property"):
        return True
    return any(each.has(":") or (each.opens_with("sign") and not each.has("row", ",", "text")) for each in later[:1])


def _joins(current: Draft, cell: Cell, later: Sequence[Cell]) -> bool:
    """Whether a cell goes on with the side before it."""
    if cell.has(".", ";"):
        return False
    if cell.has(":"):
        return not current.signed and [token.text for token in cell.tokens if token.kind == "sign"] == ["to"]
    signed = _has_sign(cell, later)
    if cell.has(","):
        return not cell.has("text") and _lists_on(current, cell, later, signed)
    if cell.has("text"):
        return current.signed and not signed and not cell.has("quad", "&", "row")
    if _is_unfinished(current.tokens) or cell.opens_with("^", "_"):
        return True
    if cell.opens_with(*OPERATORS, "mid"):
        return not (cell.opens_with("-") and signed and current.signed)
    if not current.signed:
        return not (signed and (cell.has("row") or (cell.has("quad") and current.link in ("forall", "exists"))))
    if cell.has("row", "quad") and _starts_list(cell, later):
        return False
    if signed or any(
        holds(each.gap[:1], "text") and (cell.has("&") or not each.has("row", "quad", "&")) for each in later[:1]
    ):
        return False
    if cell.has("row"):
        is_left_column = any(each.opens_with("sign") or (each.has("&") and not each.has("row")) for each in later[:1])
        return holds(cell.indent, "&") or not is_left_column
    return sum(token.kind == "&" for token in cell.gap) < 2


def _lists_on(current: Draft, cell: Cell, later: Sequence[Cell], signed: bool) -> bool:
    """Whether the comma before a cell is inside a list, and not between statements."""
    if cell.has("row"):
        return False
    if _awaits_law(current.tokens) and any(
        token.text.startswith("sim") for each in (cell, *later[:3]) for token in each.tokens
    ):
        return True
    if not current.signed:
        return not (cell.has("quad") and signed and not _is_name(current.tokens))
    return not signed and (holds(current.tokens[-2:], "dots") or not _starts_list(cell, later))


def _awaits_law(tokens: Sequence[Token]) -> bool:
    r"""Whether this is the `Y \mid X = x` of `Y \mid X = x, \theta \sim ...`."""
    marks = [token.text for token in tokens if token.kind in ("mid", "sign")]
    return marks[:1] in (["|"], ["‖"]) and set(marks[1:]) == {"eq"}


def _is_unfinished(tokens: list[Token]) -> bool:
    last = next((token.kind for token in reversed(tokens) if token.kind not in ("^", "_")), "")
    return last in OPERATORS or last in ("sign", "op")


def _is_name(tokens: Sequence[Token]) -> bool:
    return holds(tokens[:1], "name") and all(token.kind in ("_", "^", "'") for token in tokens[1:])


def _starts_list(cell: Cell, later: Sequence[Cell]) -> bool:
    """Whether this is the `a` of `a, b > 0`."""
    if not _is_name(cell.tokens):
        return False
    for following in later:
        if [token.kind for token in following.gap] != [","] or not following.tokens:
            return False
        if holds(following.tokens, "sign", "property"):
            return True
    return False


def _join(current: Draft, cell: Cell) -> None:
    if current.tokens[1:] and current.tokens[-1].kind == cell.tokens[0].kind == "dots" and not cell.has(","):
        current.tokens.pop()  # The dots are repeated on the new row.
    kept = [token for token in cell.gap if token.kind in (",", ":", "text")]
    apart = holds(current.tokens[-1:], *ENDINGS) and not cell.opens_with(*GLUE) and not _is_unfinished(current.tokens)
    if apart and not cell.has(",", ":"):
        current.gaps.append(cell.gap[0])
        cell.tokens[0].spaced = WIDE
    current.tokens += kept
