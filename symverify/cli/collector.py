"""Steps as pytest items. Collecting only reads; each step is judged when its test runs, so -k and xdist save time."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from symverify.cli.baseline import Baseline
from symverify.cli.cache import Cache
from symverify.cli.checker import Checker
from symverify.cli.discovery import NOTES, ONLY_WHEN_NAMED, discover
from symverify.cli.formats.text import Excerpts, headline, one_line, reason_of
from symverify.cli.planning import Note
from symverify.cli.report import fails
from symverify.cli.settings import load_settings
from symverify.core.status import RAISED, VERIFIED, Status
from symverify.documents.project import name_of
from symverify.engine.step import Step
from symverify.syntax.errors import InputError


class NoteWarning(UserWarning):
    """A missing include, an unused directive, a doubtful step and the like."""


class Case(NamedTuple):
    place: Step
    decide: Callable[[], Step]


class Collector:
    def __init__(self, config: pytest.Config) -> None:
        paths = [Path(argument.partition("::")[0]) for argument in config.args]
        tests = [*config.getini("python_files"), "conftest.py"]
        paths = [
            path
            for path in paths
            if path.is_dir() or (path.suffix.lower() in NOTES + ONLY_WHEN_NAMED and not _matches(path, tests))
        ]
        try:
            settings = load_settings(paths)
            found = discover(paths, settings)
            self.files = [name for name in found.files if not _matches(Path(name), tests)]
            self.baseline = Baseline(settings.folder / settings.baseline)
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        if not self.files:
            raise pytest.UsageError(f"--symverify {found.warning or 'found no notes or derivations'}")
        if found.warning:
            config.issue_config_time_warning(NoteWarning(found.warning), stacklevel=2)
        self.strict = settings.strict or config.getoption("symverify_strict")
        self.checker = Checker(paths, settings, Cache(settings.folder / settings.cache_dir))
        self._by_path = {Path(name).absolute(): name for name in self.files}
        self._cases: dict[str, list[Case] | str] = {}

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if file_path not in self._by_path:
            return None
        return NoteFile.from_parent(parent, path=file_path, owner=self, file=self._by_path[file_path])

    def pytest_sessionfinish(self) -> None:
        self.checker.cache.save()

    def cases(self, file: str) -> list[Case]:
        if file.lower().endswith(".py"):
            return self._derivation(file)
        if not self._cases:
            self._read_notes()
        if isinstance(cases := self._cases[file], str):
            raise InputError(cases)
        return cases

    def _read_notes(self) -> None:
        """An included file that was not asked for is tested under the file that was."""
        notes = [name for name in self.files if not name.lower().endswith(".py")]
        found: dict[str, dict[object, Case]] = {name: {} for name in notes}
        errors = {}
        for selection in self.checker.select(notes, with_tasks=True):
            home = min(selection.files & found.keys(), key=lambda name: (name != selection.note.file, name))
            for number in selection.numbers:
                row = selection.note.rows[number]
                if row.key or row.step.status in VERIFIED | RAISED or fails(row.step, self.strict):
                    case = Case(row.step, partial(self._judged, selection.note, number))
                    found.get(row.step.file, found[home]).setdefault((row.step, row.key), case)
            for notice in selection.notices:
                if notice.fatal:
                    errors[home] = headline(notice)
                else:
                    warnings.warn_explicit(notice.message, NoteWarning, notice.file, notice.line)
        self._cases = {name: errors.get(name) or list(cases.values()) for name, cases in found.items()}

    def _judged(self, note: Note, number: int) -> Step:
        self.checker.settle([(note, [number])])
        return note.steps([number])[number]

    def _derivation(self, file: str) -> list[Case]:
        from symverify.api.derivation_files import load
        from symverify.engine.derivation_record import Claim
        from symverify.engine.verify import step, verified_claim

        def decided(claim: Claim) -> Step:
            return replace(step(verified_claim(claim, self.checker.settings.timeout)), file=name_of(claim.place.file))

        return [Case(claim.place, partial(decided, claim)) for claim in load(file).claims]


def _matches(path: Path, patterns: list[str]) -> bool:
    return any(fnmatch(path.name, pattern) for pattern in patterns)


class NoteFile(pytest.File):
    def __init__(self, *, owner: Collector, file: str, **others: Any) -> None:
        super().__init__(**others)
        self._owner, self._file = owner, file

    def collect(self) -> Iterator[pytest.Item]:
        try:
            cases = self._owner.cases(self._file)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        taken: set[str] = set()
        for case in cases:
            place = case.place
            elsewhere = f"{Path(place.file).name}:" * (name_of(place.file) != self._file)
            name = f"{elsewhere}{place.line}:{place.column} {one_line(place.text)[:80]}"
            # In a test's name, pytest reads these as a class and as parameters, and --lf would not find it again.
            name = name.replace("::", ": :").replace("[", "(").replace("]", ")")
            name += f" #{len(taken)}" * (name in taken)
            taken.add(name)
            yield StepItem.from_parent(self, name=name, owner=self._owner, case=case)


class StepItem(pytest.Item):
    def __init__(self, *, owner: Collector, case: Case, **others: Any) -> None:
        super().__init__(**others)
        self._owner, self._case = owner, case
        self.funcargs: dict[str, object] = {}  # Some plugins expect it of every item.

    def runtest(self) -> None:
        try:
            step = self._case.decide()
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if fails(step, self._owner.strict):
            if self._owner.baseline.excuses(step):
                pytest.xfail(f"in the baseline ({step.status})")
            pytest.fail("\n".join([headline(step), *Excerpts()(step)]), pytrace=False)
        if step.status is Status.DOUBTFUL and not self._owner.baseline.excuses(step):
            warnings.warn_explicit(f"{step.status}: {reason_of(step)}", NoteWarning, step.file, step.line)
        if step.status not in VERIFIED:
            reason = step.status if step.status is Status.ASSUMED else f"{step.status}: {step.message}"
            raise pytest.skip.Exception(reason, _use_item_location=True)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._case.place.line - 1, f"{self.path.name}:{self.name}"
