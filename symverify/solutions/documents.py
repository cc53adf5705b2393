"""A verdict, a report or a derivation as LaTeX, PDF, Markdown or HTML."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from symverify.core.figure import Figure
from symverify.core.proof import Phrase, say
from symverify.core.verdict import Verdict
from symverify.engine.derivation_record import Section
from symverify.engine.files import replace_file
from symverify.solutions import figures, forms
from symverify.solutions.blocks import Block, Picture
from symverify.solutions.chapters import chapter
from symverify.solutions.compiling import compiled
from symverify.solutions.mathml import mathml
from symverify.solutions.paragraphs import composed
from symverify.solutions.reports import report
from symverify.syntax.errors import InputError
from symverify.syntax.printer import latex

if TYPE_CHECKING:
    from jinja2 import Environment

# A report is a list of verdicts with their titles.
Subject: TypeAlias = Verdict | Sequence[tuple[str, Verdict]] | Section

FORMS = (".tex", ".pdf", ".md", ".html")
_TEMPLATES = Path(__file__).parent / "templates"


def fragment(verdict: Verdict) -> str:
    """The worked solution as LaTeX with no preamble and no figure."""
    return _filled("body.tex.jinja", None, blocks=composed(_blocks(verdict, exercise=False, pictures=False)))


def write(
    subject: Subject,
    path: str | PathLike[str],
    *,
    title: str = "",
    exercise: bool = False,
    fragment: bool = False,
    templates: str | PathLike[str] | None = None,
    method: str = "",
) -> None:
    """The ending of the path picks the form. Figures of a .tex or .md file are written beside it."""
    path, ending = Path(path), Path(path).suffix.lower()
    if ending not in FORMS:
        raise InputError(f"{path}: the ending must be one of {', '.join(FORMS)}")
    if fragment and ending == ".pdf":
        raise InputError(f"{path}: a fragment cannot be a PDF")
    if templates is not None and not Path(templates).is_dir():
        raise InputError(f"{templates}: there is no such folder of templates")
    if method and isinstance(subject, Section):
        raise InputError("a method is chosen for a result, and not for a whole derivation")
    form = "tex" if ending == ".pdf" else ending[1:]
    blocks = composed(_blocks(subject, exercise, pictures=True, method=method))
    names, images = _images(blocks, form, re.sub(r"[^A-Za-z0-9-]+", "-", path.stem))
    text = _filled(
        f"{'body' if fragment else 'page'}.{form}.jinja",
        None if templates is None else Path(templates),
        title=say("{}", title) if title else _title(subject, exercise),
        blocks=blocks,
        images=names,
    )
    if ending == ".pdf":
        replace_file(path, compiled(text, images)[0])
        return
    for name, content in images.items():
        replace_file(path.with_name(name), content)
    replace_file(path, text)


def _title(subject: Subject, exercise: bool) -> Phrase:
    if isinstance(subject, Section):
        return subject.title
    title = "Exercise" if exercise else "Worked solution"
    return say(title if isinstance(subject, Verdict) else f"{title}s")


def _blocks(subject: Subject, exercise: bool, pictures: bool, method: str = "") -> Iterator[Block]:
    if isinstance(subject, Section):
        return chapter(subject, exercise)
    return report([("", subject)] if isinstance(subject, Verdict) else subject, exercise, pictures, method)


def _images(blocks: Sequence[Block], form: str, stem: str) -> tuple[dict[Figure, str], dict[str, bytes]]:
    """What the document calls each figure, and the files that must stand beside it."""
    kind = "pdf" if form == "tex" else "svg"
    drawn = {block.figure: figures.image(block.figure, kind) for block in blocks if isinstance(block, Picture)}
    if form == "html":
        return {key: f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}" for key, svg in drawn.items()}, {}
    names = {figure: f"{stem}-figure-{number}.{kind}" for number, figure in enumerate(drawn, 1)}
    return names, {names[figure]: content for figure, content in drawn.items()}


def _filled(template: str, folder: Path | None, **values: object) -> str:
    import jinja2

    try:
        text = _environment(folder).get_template(template).render(values)
    except Exception as error:  # A user's template is a program, and may raise anything.
        if folder is None:
            raise
        place = f"{error.filename}:{error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else template
        raise InputError(f"{place}: the template cannot be used: {error}") from None
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


@cache
def _environment(folder: Path | None) -> Environment:
    """A template in the user's folder takes the place of the one with its name."""
    import jinja2.sandbox

    loader = jinja2.FileSystemLoader([*([folder] if folder else []), _TEMPLATES], encoding="utf-8-sig")
    environment = jinja2.sandbox.SandboxedEnvironment(
        loader=loader, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"tex": forms.tex, "tex_note": forms.tex_note, "markdown": forms.markdown, "latex": latex}
    environment.filters |= {"html": forms.hypertext, "mathml": mathml}
    return environment
