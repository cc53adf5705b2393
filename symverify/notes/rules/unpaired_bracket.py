"""A bracket with no partner."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.syntax.latex.vocabulary import SYMBOLS

_PHANTOM = r"\\[hv]?phantom\s*\{(?:[^\\{}]|\\.|\{(?:[^\\{}]|\\.|\{[^{}]*\})*\})*\}"
_MARKS = re.compile(rf"{_PHANTOM}|\\(?:left|right)\s*(?P<angle>[<>])|\\[a-zA-Z]+|\\.|[][()⟨⟩,;:]")
_OUTWARD_INTERVAL = re.compile(r"(?:\\left)?[][](?:[^][,;=&]+[,;][^][,;=&]+)[][]")
_PARTNERS = dict(zip("([{<⌊⌈", ")]}>⌋⌉", strict=True))


class _Bracket(NamedTuple):
    start: int
    end: int
    shape: str

    @property
    def opens(self) -> bool:
        return self.shape in _PARTNERS


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    for bracket in _unpaired(passage.formula.text):
        if not _is_continued(bracket, passage, neighbours):
            if bracket.opens:
                message = f"never closed: {passage.quote(bracket.start, bracket.end + 30)}"
            else:
                message = f"never opened: {passage.quote(max(bracket.start - 30, 0), bracket.end)}"
            yield Fault(bracket.start, f"a bracket is {message}")


def _unpaired(text: str) -> list[_Bracket]:
    opened: list[_Bracket] = []
    lone: list[_Bracket] = []
    listing: set[_Bracket] = set()
    for mark in _MARKS.finditer(text):
        kind, shape = SYMBOLS.get({"<": "⟨", ">": "⟩"}.get(mark["angle"], mark[0]), ("", ""))
        if kind in (",", ";", ":"):
            listing.update(opened[-1:])
        elif kind == "open":
            opened.append(_Bracket(*mark.span(), shape))
        elif kind == "close" and opened and opened[-1].shape + shape in ("[)", "(]") and opened[-1] in listing:
            opened.pop()
        elif kind == "close":
            depths = (i for i in reversed(range(len(opened))[-5:]) if _PARTNERS[opened[i].shape] == shape)
            depth = next(depths, len(opened))
            lone += opened[depth + 1 :] if opened[depth:] else [_Bracket(*mark.span(), shape)]
            del opened[depth:]
    return [bracket for bracket in sorted(lone + opened)[:10] if not _may_stand_alone(bracket, text)]


def _may_stand_alone(bracket: _Bracket, text: str) -> bool:
    """The uses of one bracket: ]0, 1[, a brace beside rows, the limits of an antiderivative, and the label 1)."""
    before, after = text[: bracket.start], text[bracket.end :]
    if bracket.shape in "[]":
        starts = (i for i, sign in enumerate(text[: bracket.end]) if sign in "[]")
        intervals = filter(None, (_OUTWARD_INTERVAL.match(text, i) for i in list(starts)[-2:]))
        is_outward = any(found.end() >= bracket.end and found[0][0] + found[0][-1] != "[]" for found in intervals)
        return is_outward or (bracket.shape == "]" and bool(re.match(r"\s*(?:_[^^]+\^|\^[^_]+_)", after)))
    if bracket.shape in "{}":
        return bool(re.search(r"\\begin|\\\\|\\atop|\\cr\b", after if bracket.opens else before)) and bool(
            re.search(r"\\right\s*\." if bracket.opens else r"\\left\s*\.", text) or re.match(r"[\s{]*\\begin", after)
        )
    if bracket.shape in "<>":
        return (">" if bracket.opens else "<") in text
    return bracket.shape == ")" and bool(
        re.search(r"(?:^|\\\\|\\text\w*\s*\{|quad)[\s&]*(?:\d+|[a-z]|[ivx]+)$", before)
    )


def _is_continued(bracket: _Bracket, passage: Passage, neighbours: Neighbours) -> bool:
    """Whether its partner may be in the words of the sentence, or in a formula close by on that side."""
    words = passage.sentence[passage.place :] if bracket.opens else passage.sentence[: passage.place]
    near = neighbours.after if bracket.opens else neighbours.before
    others = [other for number, other in enumerate(near(8)) if not number or other.sentence is passage.sentence]
    texts = (words, *(other.formula.text for other in others))
    return any(other.opens != bracket.opens for text in texts for other in _unpaired(text))
