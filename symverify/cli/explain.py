"""`symverify check --explain FILE:LINE`"""

from symverify.cli.checker import Checker, grace
from symverify.cli.formats.text import Excerpts, headline, printable
from symverify.cli.planning import Row
from symverify.cli.report import fails
from symverify.engine import worker
from symverify.notes import explain as explanation
from symverify.syntax.errors import InputError


def explain(checker: Checker, file: str, line: int) -> int:
    rows = _rows_at(checker, file, line)
    checker.judge(rows)
    seconds, excerpts = checker.settings.timeout, Excerpts()
    for row in rows:
        print(headline(row.step), *excerpts(row.step, details=file.endswith(".py")), sep="\n")
        try:
            if not file.endswith(".py"):
                story = worker.run(explanation.explain, row.entry, seconds, timeout=grace(seconds))
                print(printable(story).rstrip())
        except worker.Overrun as overrun:
            print(f"no explanation: {overrun}")
        print()
    return int(any(fails(row.step, checker.settings.strict) for row in rows))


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
