"""The author's text, and the way back to it from text that was rewritten."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from symverify.engine.step import Notice

# Editors slip these in unseen. Each becomes one space, so that positions hold.
SPACES = str.maketrans(dict.fromkeys("\u00a0\u2007\u2009\u202f\u200b\ufeff", " "))
_SPACE = re.compile(f"[{''.join(map(chr, SPACES))}]")  # faster than `translate` on a long text


class Anchor(NamedTuple):
    """From `offset` on, each character of a source moves one column on in its file."""

    offset: int
    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Source:
    """The text of a file, or of a notebook's Markdown cells. `file` is its name in reports."""

    file: str
    text: str = field(repr=False)
    anchors: tuple[Anchor, ...] = field(repr=False)

    @staticmethod
    def of(file: str, text: str) -> Source:
        starts = [0, *(match.end() for match in re.finditer("\n", text))]
        return Source(
            file, _SPACE.sub(" ", text), tuple(Anchor(start, line, 1) for line, start in enumerate(starts, 1))
        )

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1."""
        anchor = self.anchors[max(bisect_right(self.anchors, (offset + 1,)) - 1, 0)]
        return anchor.line, anchor.column + offset - anchor.offset

    def end(self, offset: int) -> tuple[int, int]:
        """The position after the character before `offset`. In a notebook, that character may take several columns."""
        (line, column), after = self.position(offset - 1), self.position(offset)
        return after if after[0] == line else (line, column + 1)

    def offset(self, line: int, column: int) -> int:
        index = bisect_right(self.anchors, (line, column), key=lambda anchor: anchor[1:]) - 1
        return self.anchors[index].offset + column - self.anchors[index].column

    def notice(self, offset: int, message: str, *, fatal: bool = False) -> Notice:
        return Notice(self.file, *self.position(offset), message, fatal)


class Origin(NamedTuple):
    """From `offset` on, a formula's text came from `start:end` of the source: as typed, or out of a macro there."""

    offset: int
    start: int
    end: int
    typed: bool


def common_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many items the two share at the start, and how many more at the end."""
    head = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    rests = list(zip(old[head:][::-1], new[head:][::-1], strict=False))
    return head, next((at for at, (a, b) in enumerate(rests) if a != b), len(rests))
