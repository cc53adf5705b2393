"""For a terminal: `text` shows each failure in its line, and `concise` gives one line to each."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from symverify.cli.report import Report
from symverify.core.status import FLAGGED, VERIFIED
from symverify.documents.project import read_text
from symverify.engine.step import Notice, Step, Theorem, seen_from
from symverify.syntax.errors import InputError

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_CONTEXT = 80
_RED, _GREEN, _YELLOW = 31, 32, 33


def printable(text: str) -> str:
    """A note's control characters must not reach a terminal or an XML parser."""
    return _CONTROL.sub("\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def severity(notice: Notice) -> str:
    return "error" if notice.fatal else "warning"


def headline(row: Step | Notice, *, colour: bool = False) -> str:
    if isinstance(row, Notice):
        label, code = severity(row), _RED if row.fatal else _YELLOW
    else:
        label, code = row.status, _RED if row.status in FLAGGED else _GREEN if row.status in VERIFIED else _YELLOW
    label = f"\x1b[1;{code}m{label}\x1b[0m" if colour else label
    message = row.message if isinstance(row, Notice) else reason_of(row)
    return f"{one_line(row.file)}:{row.line}:{row.column}: {label}: {one_line(message)}".rstrip(": ")


def reason_of(step: Step) -> str:
    """The message, and the name by which its rule is looked up or turned off."""
    return f"{step.message} [{step.rule}]" if step.rule else step.message


def account(step: Step) -> str:
    """The message and the details, for a format that gives the place itself."""
    return printable("\n".join([reason_of(step) or step.status, *step.details]))


class Excerpts:
    def __init__(self, texts: Mapping[str, bytes] | None = None) -> None:
        self._texts = texts or {}
        self._lines: dict[str, list[str]] = {}

    def __call__(self, step: Step) -> Iterator[str]:
        """The step's line with a caret under the sign, and then its details."""
        if line := self._line(step):
            start = max(step.column - 1 - _CONTEXT, 0)
            before, after = line[start : step.column - 1], line[step.column - 1 : step.column + _CONTEXT]
            before = ("..." * bool(start) + before).expandtabs(4)
            number = f"{step.line:>5}"
            yield printable(f"{number} | {before}{after}{'...' * (len(line) > step.column + _CONTEXT)}")
            yield f"{' ' * len(number)} | {' ' * sum(map(_width, before))}^"
        yield from (f"   {printable(line)}" for detail in step.details for line in detail.splitlines())
        if step.follows_from and step.status in VERIFIED:
            yield printable(f"   follows from {seen_from(step.file, step.follows_from)}")

    def _line(self, step: Step) -> str:
        if step.file not in self._lines:
            try:
                self._lines[step.file] = read_text(Path(step.file), self._texts.get(step.file)).split("\n")
            except InputError:
                self._lines[step.file] = []
        return "".join(self._lines[step.file][step.line - 1 : step.line])


def _width(character: str) -> int:
    return 0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")


def summary(theorem: Theorem) -> str:
    file, line, column = theorem.place
    gaps = f", open at {seen_from(file, theorem.open_steps)}" if theorem.open_steps else ""
    return one_line(f"{file}:{line}:{column}: {theorem.title}: {theorem.status}{gaps}")


def text(report: Report, *, concise: bool = False, everything: bool = False, colour: bool = False) -> str:
    excerpts = Excerpts(report.texts)
    lines = [headline(notice, colour=colour) for notice in report.notices]
    for step in report.steps if everything else report.findings:
        lines += [headline(step, colour=colour), *(() if concise else excerpts(step))]
    lines += map(summary, report.theorems if everything else ())
    return "".join(f"{line}\n" for line in lines)
