"""One self-contained HTML page: the notes as typed, with each step coloured and its reasons a click away."""

from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment

from symverify.cli.formats.text import headline, printable
from symverify.cli.report import Report
from symverify.documents.notebook import markdown_cells
from symverify.documents.project import read_text
from symverify.documents.source import Source
from symverify.engine.step import Step
from symverify.syntax.errors import InputError


class Piece(NamedTuple):
    """A stretch of one line, and the number of the step that colours it."""

    text: str
    step: int | None


def page(report: Report) -> str:
    by_file = groupby(enumerate(report.steps), lambda numbered: numbered[1].file)
    notes = {file: list(_listing(file, dict(steps))) for file, steps in by_file}
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("report.html").read_text("utf-8"))
    findings = set(report.findings)
    failures = [number for number, step in enumerate(report.steps) if step in findings]
    notices = [headline(notice) for notice in report.notices]
    return printable(template.render(report=report, notes=notes, failures=failures, notices=notices))


def _listing(file: str, steps: dict[int, Step]) -> Iterator[tuple[int, list[Piece]]]:
    """The numbered lines of a file, or of a notebook's Markdown cells."""
    with suppress(InputError):  # the file went away after it was checked
        whole = Source.of(file, read_text(Path(file)))
        for source in markdown_cells(whole) if file.lower().endswith(".ipynb") else [whole]:
            owners, start = _owners(source, steps), 0
            for line in source.text.split("\n"):
                runs = groupby(range(start, start + len(line)), owners.get)
                yield source.position(start)[0], [Piece("".join(source.text[i] for i in run), n) for n, run in runs]
                start += len(line) + 1


def _owners(source: Source, steps: dict[int, Step]) -> dict[int, int]:
    """The step of each character. Neighbours in a chain share a side, which goes with the sign before it."""
    owners: dict[int, int] = {}
    first, last = source.position(0), source.position(len(source.text))
    for number, step in steps.items():
        if first <= (step.line, step.column) <= last:
            sign = source.offset(step.line, step.column)
            start = source.text.find(step.text, max(sign - len(step.text), 0), sign + len(step.text) + 1)
            end = start + len(step.text) if start >= 0 else source.text.find("\n", sign)
            start = sign if start < 0 or start in owners else start
            owners.update(dict.fromkeys(range(start, max(end, sign + 1)), number))
    return owners
