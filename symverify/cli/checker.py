"""Checks a set of files: plans the notes, judges their steps and verifies the derivations."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from symverify.cli.cache import Cache
from symverify.cli.discovery import Shelves, is_excluded, is_fragment
from symverify.cli.planning import Note, Order, Row, Ruling, judge_task, plan_note, undefined_macros
from symverify.cli.progress import Progress
from symverify.cli.report import Report, fails
from symverify.cli.settings import Settings
from symverify.core.status import FLAGGED, RAISED, Status
from symverify.documents.project import Project, name_of, roots_of
from symverify.engine.step import Notice, Step
from symverify.notes.support import Outline, theorem
from symverify.syntax.errors import InputError

A = TypeVar("A")
T = TypeVar("T")
PLANNING_SECONDS = 300


class Selection(NamedTuple):
    """The files of a note that were asked for. The rest of it only gives them context."""

    note: Note
    files: set[str]

    @property
    def numbers(self) -> list[int]:
        return [number for number, row in enumerate(self.note.rows) if row.step.file in self.files]

    @property
    def outlines(self) -> list[Outline]:
        return [each for each in self.note.outlines if self.note.rows[each.conclusions[0]].step.file in self.files]

    @property
    def needed(self) -> list[int]:
        """The rows of the files, and of the proofs of their theorems."""
        return [*self.numbers, *(number for each in self.outlines for number in (*each.conclusions, *each.proof))]

    @property
    def is_unfinished(self) -> bool:
        """Whether it came from the cache with a row that is still to be judged."""
        rows = (self.note.rows[number] for number in self.note.closure(self.needed))
        return any(row.key and not row.task for row in rows)

    @property
    def notices(self) -> list[Notice]:
        unasked = self.note.included - self.files
        return [notice for notice in self.note.notices if notice.fatal or notice.file not in unasked]


class Checker:
    def __init__(self, paths: Sequence[Path], settings: Settings, cache: Cache, jobs: int = 1) -> None:
        self.settings, self.cache, self.jobs = settings, cache, jobs
        self.project = Project(roots_of([*paths, settings.folder]))
        self._macros = tuple(name_of(settings.folder / name) for name in settings.macros)
        # The notes that were read, by their order without its folders. Another checker may take them over.
        self.notes: dict[Order, Note] = {}
        self.stores_notes = True

    def check(self, files: Sequence[str]) -> Report:
        selections = self.select([name for name in files if not name.lower().endswith(".py")])
        try:
            self.settle([(selection.note, selection.needed) for selection in selections])
        finally:
            for note in (selection.note for selection in selections if not selection.note.from_cache):
                self._remember(note)
            self.cache.save()
        found = [(selection, selection.note.steps(selection.needed)) for selection in selections]
        steps = once_each(rows[number] for selection, rows in found for number in selection.numbers)
        theorems = {theorem(outline, rows) for selection, rows in found for outline in selection.outlines}
        notices = [notice for selection in selections for notice in selection.notices] + undefined_macros(steps)
        for name in (name for name in files if name.lower().endswith(".py")):
            try:
                steps += self.verify(name)
            except InputError as error:
                notices.append(_failure(name, error))
        steps.sort(key=lambda step: (step.file, step.line, step.column))
        notices = sorted(set(notices), key=lambda notice: (notice.file, notice.line, notice.column, notice.message))
        report = Report(sorted({*files, *(step.file for step in steps)}), steps, notices, self.settings.strict)
        return replace(report, theorems=tuple(sorted(theorems, key=lambda each: (each.place, each.open_steps))))

    def select(self, files: Sequence[str], *, with_tasks: bool = False) -> list[Selection]:
        """Each file once: as part of the note that includes it, if there is one, or else alone."""
        asked = set(files)
        fragments = [name for name in files if is_fragment(name, self.project)]
        notes = self._notes(sorted(asked - set(fragments)), with_tasks)
        notes += self._books(_left_out(fragments, notes), set(asked), with_tasks)
        notes += self._notes(_left_out(fragments, notes), with_tasks)
        selections = [self._selection(note, asked) for note in self._outermost(notes)]
        unfinished = [chosen.note.file for chosen in selections if chosen.is_unfinished]
        again = {note.file: self._selection(note, asked) for note in self._notes(unfinished, with_tasks=True)}
        return [again.get(selection.note.file, selection) for selection in selections]

    def _selection(self, note: Note, asked: set[str]) -> Selection:
        files = {name for name in note.reach(asked) if name in asked or not is_excluded(Path(name), self.settings)}
        return Selection(note, files)

    def _books(self, chapters: list[str], tried: set[str], with_tasks: bool) -> list[Note]:
        """The main files, not themselves asked for, that include these chapters."""
        shelves, wanted = Shelves(self.project), set(chapters)
        books = []
        for chapter in chapters:
            for name in shelves.candidates(chapter) if chapter in wanted else ():
                if chapter in wanted and name not in tried:
                    tried.add(name)
                    (book,) = self._notes([name], with_tasks)
                    if wanted & book.included:
                        books.append(book)
                        wanted -= book.included
        return books

    @staticmethod
    def _outermost(notes: list[Note]) -> list[Note]:
        """Of files that include each other, the first stays."""
        kept: list[Note] = []
        inside: set[str] = set()
        for note in sorted(notes, key=lambda note: (-len(note.included), note.file)):
            if note.file not in inside:
                kept.append(note)
                inside |= note.included
        return kept

    def order(self, file: str) -> Order:
        return replace(self._portable(file), here=os.getcwd(), roots=self.project.roots, texts=self.project.texts)

    def _portable(self, file: str) -> Order:
        return Order(file, "", (), self._macros, self.settings.assume, self.settings.disable)

    def _notes(self, files: Sequence[str], with_tasks: bool) -> list[Note]:
        notes = {} if with_tasks else {file: known for file in files if (known := self._recall(file))}
        orders = [self.order(file) for file in files if file not in notes]
        for order, note in zip(orders, self.run_all(plan_note, orders, PLANNING_SECONDS, "reading"), strict=True):
            if isinstance(note, Note):
                self._remember(note)
            else:
                failure = Notice(order.file, 1, 1, f"the note was not read: {note}", fatal=True)
                note = Note(order.file, notices=[failure])
            notes[order.file] = note
        for note in notes.values():
            self.project.seen.update(note.seen)
            self.notes[self._portable(note.file)] = note
        return [notes[file] for file in files]

    def _recall(self, file: str) -> Note | None:
        if (held := self.notes.get(self._portable(file))) and held.seen and self.project.still_has(held.seen):
            return held
        stored = self.cache.get(self.order(file), self.settings.timeout) if self.stores_notes else None
        if stored is None:
            return None
        note = Note.from_json(file, stored)
        return note if self.project.still_has(note.seen) else None

    def _remember(self, note: Note) -> None:
        if self.stores_notes and not any(notice.fatal for notice in note.notices):
            self.cache.put(note.to_json(), self.order(note.file), self.settings.timeout)

    def settle(self, wanted: Sequence[tuple[Note, Sequence[int]]]) -> None:
        """Judge these rows of these notes, and then the rows in other files that they turn out to rest on."""
        done: set[tuple[str, int]] = set()
        while due := {
            (note.file, number): note.rows[number]
            for note, numbers in wanted
            for number in sorted(note.closure(numbers))
            if note.rows[number].key and (note.file, number) not in done
        }:
            self._judge(list(due.values()))
            done |= due.keys()

    def _judge(self, rows: Sequence[Row]) -> None:
        """Fill in the rows. One that runs out of time is reported as undecided, and stays open for the next run."""
        seconds = self.settings.timeout
        waiting = {row.key: row.task for row in rows if row.key}
        rulings = {key: Ruling(*stored) for key in waiting if (stored := self.cache.get(key, seconds))}
        keys = [key for key in waiting if key not in rulings]
        questions = [(waiting[key], seconds) for key in keys]
        for key, result in zip(keys, self.run_all(judge_task, questions, grace(seconds), "checking"), strict=True):
            rulings[key] = result if isinstance(result, Ruling) else Ruling(Status.UNDECIDED, str(result))
            if rulings[key].final:
                self.cache.put(rulings[key], key, seconds)
        for row in rows:
            if row.key:
                ruling = rulings[row.key]
                if ruling.rule in self.settings.disable and not row.step.required:
                    ruling = Ruling(Status.UNDECIDED, f"the rule {ruling.rule} is turned off", final=ruling.final)
                row.fill(ruling)

    def verify(self, file: str) -> list[Step]:
        """A derivation is a program, which may import others, so it is never cached."""
        from symverify.api.derivation_files import load
        from symverify.engine.verify import steps, verified

        self.project.read(Path(file))
        found = steps(verified(load(file), timeout=self.settings.timeout, jobs=self.jobs))
        return [replace(step, file=name_of(step.file)) for step in found]

    def run_all(
        self, work: Callable[[A], T], items: Sequence[A], seconds: float, label: str
    ) -> Iterator[T | Exception]:
        """Each item's result, or the exception that says why it has none."""
        if items:
            from symverify.engine import worker

            with Progress(label, len(items)) as progress:
                for result in worker.run_all(work, items, timeout=seconds, jobs=self.jobs):
                    progress.advance()
                    yield result


def grace(seconds: float) -> float:
    """A step keeps its own time. Its worker is killed only if it is stuck inside a library."""
    return 2 * seconds + 5


def _failure(file: str, error: InputError) -> Notice:
    """The message about a derivation may begin with its place."""
    place = re.match(rf"{re.escape(file)}(?::(\d+))?: ", str(error))
    line = int(place[1] or 1) if place else 1
    return Notice(file, line, 1, str(error)[place.end() if place else 0 :], fatal=True)


def _left_out(fragments: list[str], notes: list[Note]) -> list[str]:
    included = {name for note in notes for name in note.included}
    return [name for name in fragments if name not in included]


def _gravity(step: Step) -> tuple[bool, ...]:
    return step.status is Status.REFUTED, step.status in FLAGGED, step.status in RAISED, fails(step, strict=True)


def once_each(steps: Iterable[Step]) -> list[Step]:
    """The worst result for each place: a file may be included twice, and a judged step may have a fault of form."""
    worst_last = sorted(steps, key=_gravity)
    return list({(step.file, step.line, step.column, step.text): step for step in worst_last}.values())
