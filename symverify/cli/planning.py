"""From a main file to its rows: what the workers do, and what they hand back."""

from __future__ import annotations

import pickle
import re
from collections.abc import Iterable, Sequence
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from symverify.core.status import Status
from symverify.documents.project import Project
from symverify.engine.step import Notice, Step
from symverify.notes.support import Origin, Outline, grounds, resolved

if TYPE_CHECKING:
    from symverify.documents.model import Document
    from symverify.notes.model import Plan

_UNKNOWN_COMMAND = re.compile(r"(\\\w+) is not known here")
_MANY_UNREAD = 5


@dataclass(frozen=True, slots=True)
class Order:
    """Everything but the files' contents on which the plan of a note depends."""

    file: str
    here: str
    roots: tuple[Path, ...]
    macros: tuple[str, ...]
    assume: tuple[str, ...]
    disable: tuple[str, ...]


class Ruling(NamedTuple):
    status: str
    message: str
    details: Sequence[str] = ()
    final: bool = False
    rule: str = ""
    used: Sequence[int] = ()
    restates: int | None = None
    assume: str = ""


@dataclass(slots=True)
class Row:
    """A row is final once it has no `key`.

    Its `task` stays pickled between the worker that plans it and the one that judges it, and is never cached. Nor are
    the `origins` of the task's facts, of which `grounds` are those that its ruling used.
    """

    step: Step
    key: str = ""
    task: bytes = b""
    origins: Sequence[Origin] = ()
    grounds: Sequence[Origin] = ()

    def fill(self, ruling: Ruling) -> None:
        status, details = Status(ruling.status), tuple(ruling.details)
        self.step = replace(self.step, status=status, message=ruling.message, details=details, rule=ruling.rule)
        self.step = replace(self.step, assume=ruling.assume)
        self.grounds = grounds(self.origins, ruling.used, restates=ruling.restates)
        self.key = "" if ruling.final else self.key


@dataclass(slots=True)
class Note:
    """A main file with all that it includes. `seen` holds the fingerprints of the files that it rests on."""

    file: str
    rows: list[Row] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    includes: list[tuple[str, str]] = field(default_factory=list)
    seen: dict[str, str] = field(default_factory=dict)
    outlines: list[Outline] = field(default_factory=list)
    from_cache: bool = False

    @property
    def included(self) -> set[str]:
        return {included for _, included in self.includes}

    def reach(self, files: set[str]) -> set[str]:
        """Those of `files` that are part of this note, with all that they include."""
        reached = files & {self.file, *self.included}
        while more := {included for including, included in self.includes if including in reached} - reached:
            reached |= more
        return reached

    def closure(self, numbers: Iterable[int]) -> set[int]:
        """These rows, and those that they rest on as far as they have been judged."""
        found, pending = set[int](), list(numbers)
        while pending:
            if (number := pending.pop()) not in found:
                found.add(number)
                pending += [row for origin in self.rows[number].grounds for row in origin.rows]
        return found

    def steps(self, numbers: Iterable[int]) -> dict[int, Step]:
        """The judged rows of the closure, each in the light of what it rests on."""
        rows = {number: self.rows[number] for number in sorted(self.closure(numbers))}
        return resolved({n: row.step for n, row in rows.items()}, {n: r.grounds for n, r in rows.items() if r.grounds})

    def to_json(self) -> list[Any]:
        rows = [[row.key, row.grounds, *_values(row.step)] for row in self.rows]
        return [self.seen, self.includes, [_values(notice) for notice in self.notices], rows, self.outlines]

    @staticmethod
    def from_json(file: str, stored: list[Any]) -> Note:
        seen, includes, notices, rows, outlines = stored
        return Note(
            file,
            [Row(_step(*values), key, grounds=[Origin(*o) for o in origins]) for key, origins, *values in rows],
            [Notice(*notice) for notice in notices],
            [(including, included) for including, included in includes],
            seen,
            [Outline(*outline) for outline in outlines],
            from_cache=True,
        )


def _values(record: Step | Notice) -> list[Any]:
    return [getattr(record, name) for name in record.__dataclass_fields__]


def _step(*values: Any) -> Step:
    step = Step(*values)
    step = replace(step, details=tuple(step.details), sides=(step.sides[0], step.sides[1]), follows_from=())
    return replace(step, status=Status(step.status))


def read_note(order: Order) -> tuple[Document, Plan, Project]:
    from symverify.documents.scan import scan
    from symverify.notes.plan import plan

    project = Project(order.roots)
    with chdir(order.here):  # a reused worker may have been started elsewhere
        document = scan(Path(order.file), project, order.macros, order.assume)
    whole = plan(document)
    entries = tuple(entry for entry in whole.entries if entry.step.rule not in order.disable)
    return document, replace(whole, entries=entries), project


def plan_note(order: Order) -> Note:
    from symverify.documents.scan import SETTINGS

    document, plan, project = read_note(order)
    rows = [Row(e.step, e.task.key, pickle.dumps(e.task), e.origins) if e.task else Row(e.step) for e in plan.entries]
    notices = [
        Notice(SETTINGS, 1, 1, f"assume {order.assume[notice.line - 1]}: {notice.message}", fatal=True)
        if notice.file == SETTINGS
        else notice
        for notice in (*document.notices, *plan.notices)
    ]
    return Note(order.file, rows, notices, list(document.includes), project.seen, list(plan.outlines))


def undefined_macros(steps: Sequence[Step]) -> list[Notice]:
    """One notice, if commands that nothing defines have left many steps unread."""
    places: dict[str, list[Step]] = {}
    for step in steps:
        if step.status == Status.UNREAD and (unknown := _UNKNOWN_COMMAND.search(step.message)):
            places.setdefault(unknown[1], []).append(step)
    if (count := sum(map(len, places.values()))) < _MANY_UNREAD:
        return []
    commands = sorted(places, key=lambda command: -len(places[command]))
    first, listed = places[commands[0]][0], ", ".join(commands[:3]) + (" and others" if commands[3:] else "")
    message = f"{count} steps are unread for want of a definition of {listed}: name the file that has it in `macros`"
    return [Notice(first.file, first.line, first.column, message)]


def judge_task(question: tuple[bytes, float]) -> Ruling:
    from symverify.notes.judge.examine import judge
    from symverify.syntax import sharing

    task, seconds = question
    outcome = judge(sharing.loads(task), seconds)
    return Ruling(
        outcome.status,
        outcome.message,
        outcome.details,
        not outcome.timed_out,
        outcome.rule,
        outcome.used,
        outcome.restates,
        outcome.assume,
    )


def explain_rows(order: Order, steps: dict[int, Step], seconds: float) -> list[str]:
    from symverify.notes.explain import explain

    entries = read_note(order)[1].entries
    return [explain(entries[index], step, seconds) for index, step in steps.items()]
