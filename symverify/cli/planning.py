"""From a main file to its rows: what the workers do, and what they hand back."""

from __future__ import annotations

import pickle
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from symverify.core.status import Status
from symverify.documents.project import Project
from symverify.engine.step import Edit, Notice, Step
from symverify.notes.support import Origin, Outline, grounds, resolved

if TYPE_CHECKING:
    from symverify.documents.document import Document, Formula, Formulas
    from symverify.notes.tasks import Entry, Plan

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
    texts: Mapping[str, bytes] = field(default_factory=dict, repr=False, compare=False)


class Ruling(NamedTuple):
    """The offsets of a `repair` count back from the end of the step, whose left side may lie in an earlier display."""

    status: str
    message: str
    details: Sequence[str] = ()
    final: bool = False
    rule: str = ""
    used: Sequence[int] = ()
    restates: int | None = None
    assume: str = ""
    repair: tuple[int, int, str] | None = None


@dataclass(slots=True)
class Row:
    """A row is final once it has no `key`.

    Its `task` stays pickled between the worker that plans it and the one that judges it, and is never cached. Nor are
    its `formula`, and the `origins` of the task's facts, of which `grounds` are those that its ruling used.
    """

    step: Step
    key: str = ""
    task: bytes = b""
    origins: Sequence[Origin] = ()
    grounds: Sequence[Origin] = ()
    formula: Formula | None = None

    def fill(self, ruling: Ruling) -> None:
        status, details = Status(ruling.status), tuple(ruling.details)
        self.step = replace(self.step, status=status, message=ruling.message, details=details, rule=ruling.rule)
        repair = self.formula.edit_step(self.step, *ruling.repair) if self.formula and ruling.repair else None
        self.step = replace(self.step, assume=ruling.assume, repair=repair)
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


def _values(record: Step | Notice | Edit) -> list[Any]:
    values = (getattr(record, name) for name in record.__dataclass_fields__)
    return [_values(value) if isinstance(value, Edit) else value for value in values]


def _step(*values: Any) -> Step:
    fields = dict(zip(Step.__dataclass_fields__, values, strict=True))
    fields |= {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    fields.update(status=Status(fields["status"]), repair=fields["repair"] and Edit(*fields["repair"]))
    return Step(**fields)


def scanned(order: Order) -> tuple[Document, Project]:
    from symverify.documents.scan import scan

    project = Project(order.roots, texts=order.texts)
    with chdir(order.here):  # a reused worker may have been started elsewhere
        return scan(Path(order.file), project, order.macros, order.assume), project


def plan_note(order: Order) -> Note:
    from symverify.notes.plan import plan

    document, project = scanned(order)
    return note_of(order, document, plan(document), project)


def rows_of(entries: Iterable[Entry], disable: Sequence[str], formulas: Formulas) -> list[Row]:
    """The rows that have a rule already come last, so leaving some out moves no other."""
    enabled = (entry for entry in entries if entry.step.rule not in disable)
    return [
        Row(e.step, e.task.key, pickle.dumps(e.task), e.origins, formula=formulas.of(e.step)) if e.task else Row(e.step)
        for e in enabled
    ]


def note_of(order: Order, document: Document, plan: Plan, project: Project) -> Note:
    from symverify.documents.document import Formulas
    from symverify.documents.scan import SETTINGS

    rows = rows_of(plan.entries, order.disable, Formulas(document.blocks))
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
    outcome = judge(loaded := sharing.loads(task), seconds)
    repair, length = outcome.repair, len(loaded.wording.text.rstrip())
    return Ruling(
        outcome.status,
        outcome.message,
        outcome.details,
        not outcome.timed_out,
        outcome.rule,
        outcome.used,
        outcome.restates,
        outcome.assume,
        repair and (repair[0] - length, repair[1] - length, repair[2]),
    )


def explain_rows(order: Order, steps: dict[int, Step], seconds: float) -> list[str]:
    from symverify.notes.explain import explain
    from symverify.notes.plan import plan

    entries = [entry for entry in plan(scanned(order)[0]).entries if entry.step.rule not in order.disable]
    return [explain(entries[index], step, seconds) for index, step in steps.items()]
