"""The repairs as a unified diff, for `git apply` or `patch -p1`."""

import json
import os
import re
from collections.abc import Iterator
from difflib import unified_diff
from itertools import groupby
from pathlib import Path

from symverify.cli.report import Report
from symverify.engine.step import Edit

_LINE_END = re.compile(r"\r\n?|\n")
_LINE = re.compile(r".*\n|.+")


def patch(report: Report) -> bytes:
    """It keeps each file's line endings. Of two repairs that overlap, it has the first."""
    repairs = {step.repair for step in report.failures if step.repair is not None}
    lines: list[str] = []
    for file, edits in groupby(sorted(repairs), lambda edit: edit.file):
        old = (report.texts.get(file) or Path(file).read_bytes()).decode()
        lines += _diff(os.path.relpath(file).replace(os.sep, "/"), old, edited(old, list(edits)))
    return "".join(lines).encode(errors="surrogateescape")


def edited(text: str, edits: list[Edit]) -> str:
    """The text of a file as it was saved, after these edits, which are in order."""
    starts = [int(text.startswith("\ufeff")), *(match.end() for match in _LINE_END.finditer(text))]
    parts, reached = [], 0
    for edit in edits:
        start = starts[edit.line - 1] + edit.column - 1
        if start >= reached:
            parts += [text[reached:start], as_stored(edit)]
            reached = starts[edit.end_line - 1] + edit.end_column - 1
    return "".join(parts) + text[reached:]


def as_stored(edit: Edit) -> str:
    """The new text as its file holds it: in a notebook, inside a JSON string."""
    return json.dumps(edit.text, ensure_ascii=False)[1:-1] if edit.file.lower().endswith(".ipynb") else edit.text


def _diff(name: str, old: str, new: str) -> Iterator[str]:
    # A tab ends a name that has spaces, and quotes hold one with anything stranger.
    names = [f"{side}/{name}" for side in "ab"]
    before, after = (n + "\t" * (" " in n) if n.isprintable() else json.dumps(n, ensure_ascii=False) for n in names)
    for line in unified_diff(_LINE.findall(old), _LINE.findall(new), before, after):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
