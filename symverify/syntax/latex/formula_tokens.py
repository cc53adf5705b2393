"""The pieces of a formula once its markup is resolved, with brackets nested."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from symverify.syntax.tree import COMPARISONS

MAX_DEPTH = 40
_MAX_BARS = 400

_JOINS = {"union": "or", "or": "or", "intersection": "and", "and": "and"}
_PAIRS = frozenset({"()", "[]", "[)", "(]", "{}", "<>", "⌊⌋", "⌈⌉"})
# The kinds of token that can begin a factor, and those that can end one.
OPERANDS = frozenset(
    {"num", "name", "const", "empty", "op", "group", "frac", "binom", "root", "accent", "table", "text", "dots", "bad"}
    | {"unknown", "prescript"}
)
ENDINGS = (OPERANDS - {"op", "prescript"}) | {"^", "_", "'", "!", "%", "close"}


class Token:
    """`items` holds what a group or a script contains, and `parts` the arguments of a command.

    `spaced` is the width of any explicit space before it. `note` holds a number as typed, the words above a sign,
    the side of a bar, or how `<` was typed. A "bad" token carries the message for whoever has to read it.
    """

    __slots__ = ("end", "items", "kind", "note", "parts", "spaced", "start", "text")

    def __init__(self, kind: str, text: str, start: int, end: int, items: Sequence[Token] = (), note: str = "") -> None:
        self.kind, self.text, self.start, self.end, self.items, self.note = kind, text, start, end, items, note
        self.parts: Sequence[Sequence[Token]] = ()
        self.spaced = 0

    def is_group(self, *brackets: str) -> bool:
        return self.kind == "group" and self.text in brackets


def holds(tokens: Sequence[Token], *kinds: str) -> bool:
    for token in tokens:  # noqa: SIM110 (a generator costs three times as much, and this is called for every token)
        if token.kind in kinds:
            return True
    return False


def spelt(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)


def split(tokens: Sequence[Token], kinds: Collection[str]) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind in kinds:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces


def descend(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """This list and every list inside it."""
    yield tokens
    for token in tokens:
        if token.items:
            yield from descend(token.items)
        for part in token.parts:
            yield from descend(part)


def refused(source: str, message: str) -> list[Token]:
    """A formula past a limit is not read, but it still has its first sign, so that a report has a row for it."""
    sign = re.search(r"[=<>≤≥]|\\(?:[lg]eq?|approx)\b", source)
    if sign is None:
        return [Token("bad", message, 0, len(source))]
    return [
        Token("bad", message, 0, sign.start()),
        Token("sign", "eq", *sign.span()),
        Token("bad", message, sign.end(), len(source)),
    ]


def nest(tokens: list[Token], rows: bool = False) -> list[Token]:
    """Turn each pair of brackets or bars into a group. Layout is dropped, except at the top level if `rows`."""
    if len(tokens) < 2:
        return tokens
    done: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        if token.kind == "open" and len(opened) < MAX_DEPTH:
            opened.append(len(done))
        elif token.kind == "close" and opened and done[opened[-1]].text + token.text in _PAIRS:
            first = opened.pop()
            opener, inside = done[first], done[first + 1 :]
            del done[first:]
            token = _group(
                opener.text + token.text, opener, token, _finish(_spaced_row(inside) if opener.text in "([" else inside)
            )
        elif token.kind == "sign" and opened and _starts_row(done):
            opened.clear()  # A bracket left open by mistake must not hide the signs of the rows below it.
        done.append(token)
    return _pair_bars(_pair_angles(_brace_cases(done))) if rows else _finish(done)


def _starts_row(done: list[Token]) -> bool:
    return done[-1].kind == "row" or (done[-1].kind == "&" and done[-2].kind == "row")


def _group(brackets: str, opener: Token, closer: Token, items: Sequence[Token]) -> Token:
    group = Token("group", brackets, opener.start, closer.end, items)
    group.spaced = opener.spaced
    return group


def _without_layout(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.kind not in ("row", "&", "quad")]


def _spaced_row(tokens: list[Token]) -> list[Token]:
    r"""In `[a \quad b]` the wide space parts the entries of a row."""
    if not holds(tokens, "quad") or holds(tokens, "row", "&", "sign", ",", ";", "mid", "op", "text", "link"):
        return tokens
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.kind == "quad" and before.kind in ENDINGS and after.kind in OPERANDS:
            token.kind = "gap"
    return tokens


def _pair_angles(tokens: list[Token]) -> list[Token]:
    """`<a, b>` is an inner product where one of its two signs could not be a relation."""
    done: list[Token] = []
    first = -1
    for i, token in enumerate(tokens):
        if first >= 0 and token.kind == "sign" and token.note in (">", ">="):
            inside, after = done[first + 1 :], tokens[i + 1 : i + 2]
            compares = holds(done[max(first - 1, 0) : first], *ENDINGS) and holds(after, *OPERANDS, "-")
            if len(split(inside, ",")) == 2 and inside[0].kind != "," and not compares and not holds(inside, "row"):
                done[first:] = [_group("<>", done[first], token, _pair_bars(_without_layout(inside)))]
                done += [Token("sign", "eq", token.start + 1, token.end)] * (token.note == ">=")
                first = -1
                continue
        if token.kind == "sign":
            first = len(done) if token.note == "<" else -1
        done.append(token)
    return done


def _finish(tokens: list[Token]) -> list[Token]:
    tokens = _pair_angles(_brace_cases(_without_layout(tokens)))
    if len(tokens) > 2 and tokens[-1].kind == "." and tokens[-2].kind in ("group", "frac", "^"):
        del tokens[-1]  # The sentence ends inside the bracket.
    _join_events(tokens)
    for i, token in enumerate(tokens):
        if token.kind == "over":
            fraction = Token(token.text, "", tokens[0].start, tokens[-1].end)
            fraction.parts = (_pair_bars(tokens[:i]), _pair_bars(tokens[i + 1 :]))
            return [fraction]
    return _pair_bars(tokens)


def _join_events(tokens: list[Token]) -> None:
    r"""In `P(X > 1 \cap Y > 1)` the sign for sets joins two events, and is no part of a side."""
    marks = [token for token in tokens if token.kind in ("sign", "setop", "wedge", ",", "mid", ":")]
    for before, token, after in zip(marks, marks[1:], marks[2:], strict=False):
        if token.text in _JOINS and {before.text, after.text} <= COMPARISONS:
            token.kind, token.text = "text", _JOINS[token.text]


def _brace_cases(tokens: list[Token]) -> list[Token]:
    """An array after a lone brace is a list of cases."""
    for i in range(len(tokens) - 1, 0, -1):
        if tokens[i].kind == "table" and tokens[i - 1].kind == "open" and tokens[i - 1].text == "{":
            tokens[i].text, tokens[i].start = "cases", tokens[i - 1].start
            del tokens[i - 1]
            return tokens
    return tokens


def _pair_bars(tokens: list[Token]) -> list[Token]:
    """No pair of bars has a sign or a comma between them, so each stretch is settled on its own."""
    if not holds(tokens, "bar"):
        return tokens
    done: list[Token] = []
    stretch: list[Token] = []
    for token in tokens:
        if token.kind in ("sign", ",", "link", "mid"):
            done += [*_pair_stretch(stretch), token]
            stretch = []
        else:
            stretch.append(token)
    return done + _pair_stretch(stretch)


def _pair_stretch(tokens: list[Token]) -> list[Token]:
    roles = _bar_roles(tokens) if sum(token.kind == "bar" for token in tokens) <= _MAX_BARS else None
    if roles is None:
        return tokens
    done: list[Token] = []
    opened: list[int] = []
    for i, token in enumerate(tokens):
        role = roles.get(i)
        if role == "open":
            opened.append(len(done))
        elif role == "close":
            first = opened.pop()
            opener, inside = done[first], _without_layout(done[first + 1 :])
            del done[first:]
            doubled = len(inside) == 1 and inside[0].is_group("||") and token.text == "|"
            token = _group("‖‖" if doubled else token.text * 2, opener, token, inside[0].items if doubled else inside)
        elif role == "mid" and roles.get(i - 1) == "mid":
            token = Token("mid", "‖", done.pop().start, token.end)
        elif role == "mid":
            token = Token("mid", token.text, token.start, token.end)
        done.append(token)
    return done


def _bar_roles(tokens: list[Token]) -> dict[int, str] | None:
    """Whether each bar opens, closes or separates: the first choice, in that order of need, that pairs them all."""
    readings: dict[tuple[str, str], dict[int, str]] = {("", ""): {}}
    for i, token in enumerate(tokens):
        if token.kind != "bar":
            continue
        following = tokens[i + 1].kind if i + 1 < len(tokens) else "end"
        before = [each for each in tokens[max(0, i - 3) : i] if each.kind not in ("^", "_")][-1:]
        ends_term = any(
            each.kind in ENDINGS or (each.text == "cdot" and (i < 3 or tokens[i - 2].kind == "bar"))
            for each in before or tokens[i - 1 : i]
        )
        ends_term |= i > 1 and tokens[i - 1].kind in ("^", "_") and holds(before, "bar")
        further: dict[tuple[str, str], dict[int, str]] = {}
        for (pending, last), roles in list(readings.items())[:16]:
            adjacent = last if i - 1 in roles else ""
            after_operand = adjacent == "close" or ends_term
            if pending.endswith(token.text) and after_operand and token.note != "open":
                further.setdefault((pending[:-1], "close"), {**roles, i: "close"})
            if following not in ("end", "^", "_") and token.note != "close" and len(pending) < 6:
                further.setdefault((pending + token.text, "open"), {**roles, i: "open"})
            if not pending and (after_operand or adjacent == "mid"):
                further.setdefault(("", "mid"), {**roles, i: "mid"})
        readings = further
    return next((roles for (pending, _), roles in readings.items() if not pending), None)
