"""From a main file to its rows: what a worker does, and how it is stored."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symverify.core.status import Status
from symverify.engine.step import Notice, Step
from symverify.notes.documents.project import Project

if TYPE_CHECKING:
    from symverify.notes.tasks import Entry


@dataclass(frozen=True, slots=True)
class Order:
    """Everything but the files' contents on which the plan of a note depends."""

    file: str
    here: str
    roots: tuple[Path, ...]
    macros: tuple[str, ...]
    assume: tuple[str, ...]


@dataclass(slots=True)
class Row:
    """A row is final once it has no `key`. One that comes from the cache has no `entry`."""

    step: Step
    key: str = ""
    entry: Entry | None = None


@dataclass(slots=True)
class Note:
    """A main file with all that it includes. `seen` holds the fingerprints of the files that it rests on."""

    file: str
    rows: list[Row] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    includes: list[tuple[str, str]] = field(default_factory=list)
    seen: dict[str, str] = field(default_factory=dict)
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

    def to_json(self) -> list[Any]:
        rows = [[row.key, *_values(row.step)] for row in self.rows]
        return [self.seen, self.includes, [_values(notice) for notice in self.notices], rows]

    @staticmethod
    def from_json(file: str, stored: list[Any]) -> Note:
        seen, includes, notices, rows = stored
        return Note(
            file,
            [Row(_step(*values), key) for key, *values in rows],
            [Notice(*notice) for notice in notices],
            [(including, included) for including, included in includes],
            seen,
            from_cache=True,
        )


def _values(record: Step | Notice) -> list[Any]:
    return [getattr(record, name) for name in record.__dataclass_fields__]


def _step(*values: Any) -> Step:
    *place, status, message, details, required = values
    return Step(*(*place, Status(status), message, tuple(details), required))


def plan_note(order: Order) -> Note:
    from contextlib import chdir

    from symverify.notes.documents.scan import SETTINGS, scan
    from symverify.notes.steps import plan

    project = Project(order.roots)
    with chdir(order.here):  # a reused worker may have been started elsewhere
        document = scan(Path(order.file), project, order.macros, order.assume)
    planned = plan(document)
    rows = [Row(entry.step, entry.task.key if entry.task else "", entry) for entry in planned.entries]
    notices = [
        Notice(SETTINGS, 1, 1, f"assume {order.assume[notice.line - 1]}: {notice.message}", fatal=True)
        if notice.file == SETTINGS
        else notice
        for notice in (*document.notices, *planned.notices)
    ]
    return Note(order.file, rows, notices, list(document.includes), project.seen)
