"""`symverify check --explain FILE:LINE`"""

from contextlib import suppress

from symverify.cli.checker import Checker, grace
from symverify.cli.formats.text import Excerpts, headline, printable
from symverify.cli.planning import Row
from symverify.cli.report import fails
from symverify.engine import worker
from symverify.notes.explain import explain as explain_entry
from symverify.syntax.errors import InputError


def explain(checker: Checker, file: str, line: int) -> int:
    rows = _rows_at(checker, file, line)
    checker.judge(rows)
    print(*(_story(row, checker.settings.timeout) for row in rows), sep="\n\n")
    return int(any(fails(row.step, checker.settings.strict) for row in rows))


def _story(row: Row, seconds: float) -> str:
    if row.entry is not None:
        with suppress(worker.Overrun):  # There may be several tries, to find a directive that helps.
            return printable(worker.run(explain_entry, row.entry, seconds, timeout=4 * grace(seconds)))
    return "\n".join([headline(row.step), *Excerpts()(row.step)])


def _rows_at(checker: Checker, file: str, line: int) -> list[Row]:
    """The steps whose sign is on the line, or else those that run through it."""
    if file.endswith(".py"):
        rows = [Row(step) for step in checker.verify(file)]
    else:
        selection = checker.select([file], with_tasks=True)[0]
        if fatal := [notice for notice in selection.notices if notice.fatal]:
            raise InputError(f"{fatal[0].file}: {fatal[0].message}")
        rows = [row for row in selection.rows if row.step.file == file]
    found = [row for row in rows if row.step.line == line]
    found = found or [row for row in rows if row.step.first_line <= line <= row.step.last_line]
    if not found:
        nearest = min((row.step.line for row in rows), key=lambda other: abs(other - line), default=None)
        raise InputError(f"{file}:{line}: no step here" + (f". The nearest is on line {nearest}" if nearest else ""))
    return found
