"""`symverify check --explain FILE:LINE`"""

from collections.abc import Sequence

from symverify.cli.checker import PLANNING_SECONDS, Checker
from symverify.cli.formats.text import Excerpts, headline, printable, summary
from symverify.cli.planning import explain_rows
from symverify.cli.report import fails
from symverify.engine import worker
from symverify.engine.step import Step
from symverify.notes.support import theorem
from symverify.syntax.errors import InputError


def explain(checker: Checker, file: str, line: int) -> int:
    if file.lower().endswith(".py"):
        steps = checker.verify(file)
        steps = [steps[index] for index in _at(steps, file, line)]
        stories = ["\n".join([headline(step), *Excerpts()(step)]) for step in steps]
    else:
        steps, stories = _explained(checker, file, line)
    print(*map(printable, stories), sep="\n\n")
    return int(any(fails(step, checker.settings.strict) for step in steps))


def _explained(checker: Checker, file: str, line: int) -> tuple[list[Step], list[str]]:
    note = checker.select([file], with_tasks=True)[0].note
    if fatal := [notice for notice in note.notices if notice.fatal]:
        raise InputError(f"{fatal[0].file}: {fatal[0].message}")
    indices = _at([row.step for row in note.rows], file, line)
    asked = [outline for outline in note.outlines if not set(indices).isdisjoint(outline.conclusions)]
    needed = [*indices, *(number for outline in asked for number in (*outline.conclusions, *outline.proof))]
    checker.settle([(note, needed)])
    found, seconds = note.steps(needed), checker.settings.timeout
    steps = {index: found[index] for index in indices}
    try:
        stories = worker.run(explain_rows, checker.order(note.file), steps, seconds, timeout=PLANNING_SECONDS)
    except worker.Overrun as overrun:
        raise InputError(f"{file}:{line}: {overrun}") from None
    return list(steps.values()), stories + [summary(theorem(outline, found)) for outline in asked]


def _at(steps: Sequence[Step], file: str, line: int) -> list[int]:
    """The steps whose sign is on the line, or else those that run through it."""
    here = {index: step for index, step in enumerate(steps) if step.file == file}
    found = [index for index, step in here.items() if step.line == line]
    found = found or [index for index, step in here.items() if step.first_line <= line <= step.last_line]
    if not found:
        nearest = min((step.line for step in here.values()), key=lambda other: abs(other - line), default=None)
        raise InputError(f"{file}:{line}: no step here" + (f". The nearest is on line {nearest}" if nearest else ""))
    return found
