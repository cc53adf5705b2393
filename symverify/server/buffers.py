"""What an editor holds open, and the way between a report's places and the editor's positions."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from lsprotocol.types import Position, Range, TextEdit
from pygls.workspace import PositionCodec, TextDocument

from symverify.cli.formats.patch import as_stored
from symverify.engine.step import Edit

_LINE_END = re.compile(r"\r\n?|\n")
# The protocol ends a line only so. pygls would also end one at a form feed, and put later edits in the wrong place.
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
TextDocument.lines = property(lambda document: _LINE.findall(document.source))  # type: ignore[assignment,method-assign]


class _Line(NamedTuple):
    uri: str
    number: int
    text: str


class Buffer:
    """A file as it is now. A notebook that is open as `cells` is written out with a line of JSON for each line."""

    def __init__(self, name: str, parts: Sequence[TextDocument], codec: PositionCodec, *, cells: bool = False) -> None:
        self.name, self._codec, self._cells = name, codec, cells
        self.versions = {part.uri: part.version for part in parts}
        self.sources = [part.source for part in parts]
        self._lines = [
            _Line(part.uri, number, text) for part in parts for number, text in enumerate(_LINE_END.split(part.source))
        ]
        self.lines = [line.text for line in self._lines]
        self.content = (self._as_notebook() if cells else self.sources[0]).encode(errors="replace")

    def _as_notebook(self) -> str:
        cell = '"cell_type": "markdown", "source": [""'
        rows = ['{"cells": [{' + cell]
        for line in self._lines:
            rows[-1] += "," if line.number else f"]}}, {{{cell},"
            rows.append(json.dumps(f"{line.text}\n", ensure_ascii=False))
        return "\n".join(rows) + "]}]}"

    def _line(self, line: int) -> _Line:
        return self._lines[max(min(line - 1 - self._cells, len(self._lines) - 1), 0)]

    def uri(self, line: int) -> str:
        return self._line(line).uri

    def position(self, line: int, column: int) -> Position:
        _, number, text = self._line(line)
        if self._cells:
            widths = (len(json.dumps(text[:count], ensure_ascii=False)) for count in range(len(text)))
            count = sum(width < column for width in widths)
        else:
            count = column - 1 + (line == 1 and text.startswith("\ufeff"))
        return Position(number, self._codec.client_num_units(text[:count]))

    def range(self, line: int, column: int, end_line: int, end_column: int) -> Range:
        return Range(self.position(line, column), self.position(end_line, end_column))

    def change(self, edit: Edit) -> TextEdit:
        newline = "\r\n" if "\r\n" in self.sources[0] else "\n"
        text = edit.text if self._cells else as_stored(edit)
        return TextEdit(self.range(edit.line, edit.column, edit.end_line, edit.end_column), text.replace("\n", newline))
