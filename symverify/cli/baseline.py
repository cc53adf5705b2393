"""The failures that a project has accepted for now. They are known by their formula, so they may move."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from symverify.cli.report import Report, fails
from symverify.core.status import RAISED, Status
from symverify.documents.project import name_of, read_text
from symverify.engine.files import replace_file
from symverify.engine.step import Notice, Step
from symverify.syntax.errors import InputError

VERSION = 1
_LAYOUT = re.compile(r"\s|&|\\\\")


class Known(NamedTuple):
    """`file` is relative to the baseline's folder."""

    file: str
    formula: str
    status: str


class Baseline:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._known = _load(path) if os.path.exists(path) else []

    def apply(self, report: Report) -> Report:
        """Each entry excuses one step. One that is left over is reported, since it would excuse a new slip."""
        if not self._known:
            return report
        unused = self._by_formula()
        steps = [self._excused(step, unused) if fails(step, strict=True) else step for step in report.steps]
        checked = {self._relative(name) for name in report.files}
        stale = [
            Notice(name_of(self.path), 1, 1, f"this entry matches no failing step: {known.file}: {known.formula}")
            for alike in unused.values()
            for known in alike
            if known.file in checked or not self._exists(known)
        ]
        return replace(report, steps=steps, notices=[*report.notices, *stale])

    def excuses(self, step: Step) -> bool:
        return bool(self._known) and self._excused(step, self._by_formula()) is not step

    def write(self, report: Report) -> None:
        """Record the report's failures and doubts, and keep those of the files that it did not check."""
        checked = {self._relative(name) for name in report.files}
        kept = [known for known in self._known if known.file not in checked and self._exists(known)]
        found = [Known(self._relative(step.file), " ".join(step.text.split()), step.status) for step in report.findings]
        self._known = sorted(kept + found)
        content = {"version": VERSION, "steps": [known._asdict() for known in self._known]}
        replace_file(self.path, json.dumps(content, indent=2) + "\n")

    def _by_formula(self) -> dict[tuple[str, str], list[Known]]:
        table: dict[tuple[str, str], list[Known]] = {}
        for known in self._known:
            table.setdefault((known.file, _LAYOUT.sub("", known.formula)), []).append(known)
        return table

    def _excused(self, step: Step, unused: dict[tuple[str, str], list[Known]]) -> Step:
        alike = unused.get((self._relative(step.file), _LAYOUT.sub("", step.text)), [])
        # A step that was accepted as undecided is news again once a rule raises it. A rule may change its grade.
        known = next((known for known in alike if (known.status in RAISED) == (step.status in RAISED)), None)
        if known is None:
            return step
        alike.remove(known)
        return replace(step, status=Status.IGNORED, message=f"in the baseline ({step.status}: {step.message})")

    def _exists(self, known: Known) -> bool:
        return os.path.exists(self.path.parent / known.file)

    def _relative(self, file: str) -> str:
        return os.path.relpath(file, self.path.parent).replace(os.sep, "/")


def _load(path: Path) -> list[Known]:
    try:
        content = json.loads(read_text(path))
        if content["version"] != VERSION:
            raise InputError(f"its version is {content['version']!r}, and this release of symverify reads {VERSION}")
        entries = [Known(*(entry[name] for name in Known._fields)) for entry in content["steps"]]
        if not all(isinstance(value, str) and value for entry in entries for value in entry):
            raise TypeError
        if unknown := {entry.status for entry in entries} - set(Status):
            raise InputError(f"{min(unknown)!r} is not a status")
    except (InputError, json.JSONDecodeError) as error:
        raise InputError(f"{name_of(path)}: the baseline cannot be read: {error}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        form = '{"version": 1, "steps": [{"file": ..., "formula": ..., "status": ...}]}'
        raise InputError(f"{name_of(path)}: a baseline has the form {form}") from None
    return entries
