"""A repair of a formula's tree, as the smallest change to the LaTeX that the author typed."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from symverify.core.parts import replaced
from symverify.documents.source import common_ends
from symverify.syntax import latex, printer
from symverify.syntax.latex import Notation
from symverify.syntax.tree import Node, make

# Brackets that only size or group are passed over, since authors and the printer differ in them.
_TOKEN = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)(?![a-zA-Z])|\\[,;:! ]|[{}&]|(\\[a-zA-Z]+|\\.|\S)")
_PARENTHESIS = re.compile(r"(?:\\left|\\right)?[()]")
_GROUPING = re.compile(r"\\(?:left|right|begin|end)(?![a-zA-Z])|[{}]")
_MOST_TRIES = 30  # for each part


class Respelling(NamedTuple):
    """`text` takes the place of a formula's LaTeX from `start` up to `end`."""

    start: int
    end: int
    text: str


def respelling(text: str, old: Node, new: Node, notation: Notation) -> Respelling | None:
    """A change after which `text` is read with `new` in place of `old`, and otherwise as before, if one is found."""
    before = _read(text, notation)
    after = replaced(before, {old: new})
    if after == before:
        return None
    wanted = list(map(printer.latex, after.args))
    for start, end, piece in dict.fromkeys(_candidates(text, before, after)):
        if text[:start].rstrip().endswith(("^", "_")) and len(piece) > 1 and piece[0] != "{":
            piece = f"{{{piece}}}"
        if not (_is_balanced(piece) and _is_balanced(text[start:end])):  # The reader forgives what TeX does not.
            continue
        if list(map(printer.latex, _read(text[:start] + piece + text[end:], notation).args)) == wanted:
            return Respelling(start, end, piece)
    return None


def _read(text: str, notation: Notation) -> Node:
    steps = (each.step(position) for each in latex.read(text, notation) for position in range(len(each.signs)))
    return make("tuple", *(step for step in steps if step is not None))


def _is_balanced(text: str) -> bool:
    depths = list(accumulate(1 if mark in ("{", r"\left", r"\begin") else -1 for mark in _GROUPING.findall(text)))
    return not depths or min(depths) == depths[-1] == 0


def _candidates(text: str, before: Node, after: Node) -> Iterator[Respelling]:
    """First only the tokens that differ, and then ever larger parts around them."""
    parts = []
    for old, new in reversed(list(_differing(before, after))):
        if spans := [part.span for part in old.walk() if part.span]:
            start, end = min(low for low, _ in spans), max(high for _, high in spans)
            parts.append((start, end, printer.latex(old), printer.latex(new)))
    for start, end, was, printed in parts:
        yield from islice(_token_changes(text, start, end, was, printed), _MOST_TRIES)
        # The printer may need brackets where the author does not, as around E[X] before a power.
        bare = (_PARENTHESIS.sub(" ", spelling) for spelling in (was, printed))
        yield from islice(_token_changes(text, start, end, *bare), _MOST_TRIES)
    for start, end, _, printed in parts:
        for piece in printed, f"+ {printed}", f"({printed})", f" {printed} ":
            yield Respelling(start, end, piece)


def _differing(before: Node, after: Node) -> Iterator[tuple[Node, Node]]:
    """The pairs of parts that lead down to the first difference."""
    if before.op == after.op and len(before.args) == len(after.args):
        pairs = [(old, new) for old, new in zip(before.args, after.args, strict=True) if old != new]
        if len(pairs) == 1 or (pairs and before.op == "tuple"):
            yield pairs[0]
            yield from _differing(*pairs[0])


def _token_changes(text: str, start: int, end: int, old: str, new: str) -> Iterator[Respelling]:
    """Each place in `text[start:end]` that has the tokens by which `old` differs from `new`, with those of `new`.

    The likeliest are as far from one end as those tokens are in `old`.
    """
    olds, news, written = _tokens(old, 0, len(old)), _tokens(new, 0, len(new)), _tokens(text, start, end)
    old_words, new_words, words = map(_words, (olds, news, written))
    head, tail = common_ends(old_words, new_words)
    removed, added = old_words[head : len(olds) - tail], news[head : len(news) - tail]
    if not {"(", ")", "[", "]", "|", r"\sqrt"}.isdisjoint([*removed, *_words(added)]):
        return
    piece = new[added[0].start() : added[-1].end()] if added else ""
    piece += "}" * (piece.count("{") - piece.count("}"))
    ends = [start, *(token.end() for token in written)]
    places = [at for at in range(len(words) + 1) if words[at : at + len(removed)] == removed]
    for at in sorted(places, key=lambda at: min(abs(at - head), abs(len(words) - len(removed) - at - tail))):
        low, high = written[at].start() if removed else ends[at], ends[at + len(removed)]
        high += text.count("{", low, high) - text.count("}", low, high)
        for spelling in piece, f"{{{piece}}}", f" {piece} ":
            yield Respelling(low, high, spelling)
        if not removed and text[low : low + 1] == "}":
            yield Respelling(low + 1, low + 1, piece)


def _tokens(text: str, start: int, end: int) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text, start, end) if token[1]]


def _words(tokens: list[re.Match[str]]) -> list[str]:
    return [re.sub(r"(?<=\\[lg]e)q(?:slant)?", "", token[0]) for token in tokens]
