"""For GitHub Actions: annotations, and the Markdown summary of the step."""

import os
import re
from pathlib import Path

from symverify.cli.formats.text import account, one_line, printable, severity
from symverify.cli.report import Report, fails
from symverify.core.status import FLAGGED
from symverify.engine.step import Notice, Step

_MOST_ROWS = 200  # a summary may not pass 1 MB


def _escaped(message: str) -> str:
    return printable(message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _command(level: str, message: str, **properties: object) -> str:
    values = {name: _escaped(str(value)).replace(":", "%3A").replace(",", "%2C") for name, value in properties.items()}
    return f"::{level} {','.join(f'{name}={value}' for name, value in values.items())}::{_escaped(message)}\n"


def _in_workspace(file: str) -> str:
    """Annotations are placed from the top of the checkout, whatever the working folder."""
    path, top = Path(os.path.abspath(file)), os.environ.get("GITHUB_WORKSPACE")
    return path.relative_to(top).as_posix() if top and path.is_relative_to(top) else file


def _worst_first(report: Report) -> list[Step]:
    """GitHub shows only the first ten."""
    return sorted(report.findings, key=lambda step: step.status not in FLAGGED and not step.was)


def annotations(report: Report) -> str:
    lines = [_command("error", report.shortfall, title="symverify")] * bool(report.shortfall)
    for step in _worst_first(report):
        columns = {"col": step.column, "endColumn": step.column} if step.first_line == step.last_line else {}
        place = {"file": _in_workspace(step.file), "line": step.first_line, "endLine": step.last_line, **columns}
        level, message = "error" if fails(step, report.strict) else "warning", f"{one_line(step.text)}\n{account(step)}"
        lines.append(_command(level, message, title=f"symverify: {step.status}", **place))
    for notice in sorted(report.notices, key=lambda notice: not notice.fatal):
        place = {"file": _in_workspace(notice.file), "line": notice.line, "col": notice.column}
        lines.append(_command(severity(notice), notice.message, title="symverify", **place))
    return "".join(lines)


def _cell(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~$@]", lambda sign: f"&#{ord(sign[0])};", one_line(text)[:500])


def summary(report: Report) -> str:
    rows = [
        (step, step.status.value, f"<code>{_cell(step.text)}</code>", account(step)) for step in _worst_first(report)
    ]
    found: list[tuple[Step | Notice, str, str, str]] = [
        *rows,
        *((notice, severity(notice), "", notice.message) for notice in report.notices),
    ]
    lines = ["## symverify", "", report.totals, *(["", f"**{report.shortfall}**"] if report.shortfall else [])]
    if found:
        lines += ["", "| Place | Status | Step | Why |", "|---|---|---|---|"]
    for row, status, formula, why in found[:_MOST_ROWS]:
        reasons = "<br>".join(map(_cell, why.splitlines()[:5]))
        lines.append(f"| {_cell(row.file)}:{row.line} | {status} | {formula} | {reasons} |")
    if len(found) > _MOST_ROWS:
        lines += ["", f"There are {len(found) - _MOST_ROWS} more in the log."]
    return "\n".join(lines) + "\n\n"
