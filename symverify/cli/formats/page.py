"""One self-contained HTML page: the findings, the theorems, and the notes with their maths typeset."""

from base64 import b64encode
from bisect import bisect_left
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment
from markupsafe import Markup, escape

from symverify.cli.checker import PLANNING_SECONDS, Checker
from symverify.cli.formats.text import headline, printable, reason_of
from symverify.cli.formats.typesetting import Stretch, typeset
from symverify.cli.planning import Order, scanned
from symverify.cli.report import Report
from symverify.core.status import FLAGGED
from symverify.documents.document import Block, Break, Close, Directive, Formula, Open, Prose
from symverify.engine import worker
from symverify.engine.step import Step

Numbered = list[tuple[int, Step]]
# Scopes that are drawn as a box with their name. Any other is only layout.
_BOXES = "theorem lemma proposition corollary claim proof example exercise solution definition remark assumption"


class Text(NamedTuple):
    """A note as HTML, and the numbers of the steps that it shows."""

    file: str
    html: Markup
    shown: set[int]


def page(report: Report, checker: Checker) -> str:
    numbered = list(enumerate(report.steps))
    by_file = {file: list(steps) for file, steps in groupby(numbered, lambda each: each[1].file)}
    orders = [
        (checker.order(chosen.note.file), {file: by_file.get(file, []) for file in chosen.files})
        for chosen in checker.select([name for name in report.files if not name.lower().endswith(".py")])
        if not chosen.files.isdisjoint(by_file)
    ]
    texts = [text for text in worker.run_all(_text, orders, PLANNING_SECONDS, checker.jobs) if isinstance(text, Text)]
    shown = {number for text in texts for number in text.shown}
    numbers, raised = {step.place: number for number, step in numbered}, set(report.findings)
    findings = sorted(((n, s) for n, s in numbered if s in raised), key=lambda each: each[1].status not in FLAGGED)
    reasons = [
        [s.file, s.line, s.status, reason_of(s), s.text, s.details, [numbers.get(p, p) for p in s.follows_from]]
        for s in report.steps
    ]
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("report.html").read_text("utf-8"))
    script = files(__package__).joinpath("report.js").read_text("utf-8")
    content = template.render(
        script=Markup(script),
        script_hash=Markup(f"sha256-{b64encode(sha256(script.encode()).digest()).decode()}"),
        report=report,
        texts=sorted(texts, key=lambda text: text.file),
        others=[(number, step) for number, step in numbered if number not in shown],
        findings=findings,
        by_file=by_file,
        numbers=numbers,
        reasons=reasons,
        headline=headline,
        typeset=typeset,
    )
    return printable(content)


def _text(order: tuple[Order, dict[str, Numbered]]) -> Text:
    """Of a book, only the sections of the files that were checked."""
    document, steps = scanned(order[0])[0], order[1]
    starts = [at for at, block in enumerate(document.blocks) if isinstance(block, Open) and block.kind == "section"]
    writer = _Writer(steps)
    for start, end in zip([0, *starts], [*starts, None], strict=True):
        section = document.blocks[start:end]
        sources = {block.source.file for block in section if isinstance(block, Formula)} or {document.file}
        if not sources.isdisjoint(steps):
            for block in section:
                writer.write(block)
    writer.end_paragraph()
    return Text(document.file, Markup("".join(writer.done) + "</div>" * writer.boxes), writer.shown)


class _Writer:
    def __init__(self, steps: dict[str, Numbered]) -> None:
        self.done: list[str] = []
        self.shown: set[int] = set()
        self.boxes = 0
        self._steps = steps
        self._parts: list[str] = []
        self._tag, self._style = "p", ""

    def write(self, block: Block) -> None:
        match block:
            case Prose():
                words = block.text.replace("``", "“").replace("''", "”")
                for label in block.references:
                    words = words.replace("[ref]", f"[{label or 'citation'}]", 1)
                self._parts.append(escape(words))
            case Formula():
                maths = typeset(block.text, block.display, list(self._stretches(block)))
                self._parts.append(f'<span class="display">{maths}</span>' if block.display else f"{maths}<wbr>")
            case Directive() if block.source.file in self._steps:
                said = block.formula and typeset(block.formula.text, False, list(self._stretches(block.formula)))
                self._parts.append(f'<span class="directive">{escape(block.name)} {said or ""}</span> ')
            case Break(kind="line" | "cell"):
                self._parts += ["<br>" if block.kind == "line" else "\u2003"] * bool(self._parts)
            case Break():
                self.end_paragraph()
                self._style = "item" if block.kind == "item" else ""
            case Open() | Close():
                self.end_paragraph()
                self._scope(block)

    def _scope(self, block: Open | Close) -> None:
        is_box = block.kind in _BOXES.split()
        if isinstance(block, Close):
            self.done += ["</div>"] * (is_box and self.boxes > 0)
            self.boxes -= is_box and self.boxes > 0
        elif is_box:
            self.boxes += 1
            self.done.append(f'<div class="box" data-kind="{"" if block.run_in else block.kind}">')
        elif block.kind == "section" or (block.kind == "frame" and block.title):
            self._tag = f"h{min(block.level + 3, 5) if block.kind == 'section' else 5}"

    def end_paragraph(self) -> None:
        if self._parts:
            self.done.append(f'<{self._tag} class="passage {self._style}">{"".join(self._parts)}</{self._tag}>\n')
        self._parts, self._tag, self._style = [], "p", ""

    def _stretches(self, formula: Formula) -> Iterator[Stretch]:
        """Neighbours in a chain share a side, which goes with the sign before it."""
        steps, reached = self._steps.get(formula.source.file, []), 0
        first, last = (bisect_left(steps, place, key=lambda each: each[1].place) for place in formula.extent)
        for number, step in steps[first:last]:
            left, right = step.sides
            if right and (start := formula.offset_of(step)) is not None and start + len(left) >= reached:
                end = start + len(left + right)
                yield Stretch(max(start, reached), end, number, step.status)
                self.shown.add(number)
                reached = end
