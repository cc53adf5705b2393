"""The checks of one open file: the whole of it as `check` would, and first the lines that were just edited."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from symverify.budget import afresh
from symverify.cli.baseline import Baseline
from symverify.cli.cache import Cache
from symverify.cli.checker import PLANNING_SECONDS, Checker, once_each
from symverify.cli.planning import Note, Order, Row, note_of, plan_note, rows_of, scanned
from symverify.cli.report import Report
from symverify.cli.settings import Settings, cores
from symverify.documents.document import Formula, Formulas
from symverify.documents.source import common_ends
from symverify.engine.step import Notice, Step
from symverify.notes.tasks import Entry
from symverify.server.buffers import Buffer
from symverify.server.excerpts import splice
from symverify.server.snapshots import Reading

A = TypeVar("A")
T = TypeVar("T")
JOBS = min(cores(), 4)
_MOST_EDITED_LINES = 100


class Found(NamedTuple):
    """A step, with what is needed to explain it. One that was only carried past an edit has no `entry`."""

    step: Step
    entry: Entry | None = None
    formula: Formula | None = None


@dataclass(frozen=True, slots=True)
class Result:
    """One that is not `whole` has only the edited lines checked, and the rest as they were before."""

    buffer: Buffer
    settings: Settings
    found: list[Found] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    whole: bool = True


class LiveChecker(Checker):
    """It reads in this process, where formulas stay parsed, and calls `pause` wherever it may be stopped."""

    def __init__(self, settings: Settings, name: str, texts: Mapping[str, bytes], pause: Callable[[], None]) -> None:
        super().__init__([Path(name)], settings, Cache(settings.folder / settings.cache_dir), JOBS)
        self.project.texts, self.stores_notes, self._pause = texts, False, pause
        self.readings: dict[str, Reading] = {}

    def run_all(self, work: Callable[[A], T], items: Sequence[A], seconds: float, label: str) -> Iterator[Any]:
        # Few at a time: to stop a worker in the middle of a step is to lose it, with all that it has imported.
        size = 1 if work is plan_note else 2 * self.jobs
        for start in range(0, len(items), size):
            self._pause()
            if isinstance(order := items[start], Order):
                yield self._read(order)
            else:
                yield from super().run_all(work, items[start : start + size], seconds, label)

    def _read(self, order: Order) -> Note | Exception:
        def read() -> Note:
            self._pause()
            document, project = scanned(order)
            self.readings[order.file] = reading = Reading(document, order.texts.keys())
            return note_of(order, document, reading.plan, project)

        try:
            return afresh(PLANNING_SECONDS, read) or Exception("it needs too much work")
        except Exception as error:  # as in a worker, where it costs only this note
            return error


class Checked:
    """A finished check of a file, from which the next edit is previewed."""

    def __init__(self, buffer: Buffer, checker: LiveChecker) -> None:
        self._checker, self._lines = checker, buffer.lines
        settings, name = checker.settings, buffer.name
        self._baseline = Baseline(settings.folder / settings.baseline)
        report = self._baseline.apply(checker.check([name]))
        chosen = next(each for each in checker.select([name]) if name in each.files)
        self._note, self._steps = chosen.note, chosen.note.steps(chosen.needed)
        self._reading = reading = checker.readings.get(chosen.note.file)
        steps = [step for step in report.steps if step.file == name]
        found = _found(steps, reading.plan.entries, Formulas(reading.document.blocks)) if reading else []
        notices = [notice for notice in report.notices if notice.file == name or notice.fatal]
        self.result = Result(buffer, settings, found, notices)

    def preview(self, shown: Result, buffer: Buffer) -> Result | None:
        """What was `shown`, with the lines that have changed since checked anew. None if that would be slow."""
        old, new, name = shown.buffer.lines, buffer.lines, buffer.name
        head, tail = common_ends(old, new)
        edited = range(head, len(new) - tail)
        if self._reading is None or name.lower().endswith(".ipynb") or len(edited) > _MOST_EDITED_LINES:
            return None
        change = splice(self._reading.document, name, self._lines, new, edited)
        if change is None:
            return None
        first, entries = self._reading.resumed(change)
        fresh = self._judged(first, entries, Formulas(change.blocks))
        places, shift = {each.step.place for each in fresh}, len(new) - len(old)

        def carried(first_line: int, last_line: int) -> int | None:
            return 0 if last_line <= head else shift if first_line > len(old) - tail else None

        for step in (each.step for each in shown.found):
            if (by := carried(step.first_line, step.last_line)) is not None:
                step = replace(
                    step, line=step.line + by, first_line=step.first_line + by, last_line=step.last_line + by
                )
                fresh += [Found(step)] * (step.place not in places)
        notices = [replace(n, line=n.line + by) for n in shown.notices if (by := carried(n.line, n.line)) is not None]
        return Result(buffer, shown.settings, sorted(fresh, key=lambda each: each.step.place), notices, whole=False)

    def _judged(self, first: int, entries: Sequence[Entry], formulas: Formulas) -> list[Found]:
        """The steps of these formulas. Other rows, such as those before the `first`, are taken as they were judged."""
        rows = [Row(self._steps[n]) if n in self._steps else row for n, row in enumerate(self._note.rows[:first])]
        numbers = []
        for entry in entries:
            if formulas.of(entry.step) and (fresh := rows_of([entry], self._checker.settings.disable, formulas)):
                numbers.append(len(rows))
                rows += fresh
            else:
                old = self._steps.get(len(rows), entry.step)
                rows.append(Row(old if old.text == entry.step.text else entry.step))
        note = Note(self._note.file, rows)
        self._checker.settle([(note, numbers)])
        self._checker.cache.save()
        steps = note.steps(numbers)
        report = self._baseline.apply(Report([], once_each(steps[number] for number in numbers), []))
        return _found(report.steps, entries, formulas)


def _found(steps: Sequence[Step], entries: Sequence[Entry], formulas: Formulas) -> list[Found]:
    # A fault of form comes after the entry of the step that it is in, and only that has a reading.
    by_place = {entry.step.place: entry for entry in reversed(entries)}
    return [Found(step, by_place.get(step.place) or Entry(step), formulas.of(step)) for step in steps]
