"""From a file to a document."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from symverify.documents.document import Block, Document, Formula
from symverify.documents.formulas import read_directive
from symverify.documents.latex import read_latex, read_macros
from symverify.documents.latex_commands import TEX_SUFFIXES
from symverify.documents.macros import Macro
from symverify.documents.notebook import markdown_cells
from symverify.documents.project import Project, name_of
from symverify.documents.scanning import Scanning
from symverify.documents.sites import read_definitions, read_site
from symverify.documents.source import SPACES, Anchor, Source
from symverify.engine.step import Notice

SETTINGS = "settings"  # the "file" of the standing assumptions, which has one on each line
_BODY = re.compile(r"^[^%\n]*?(\\begin\s*\{document\})", re.MULTILINE)
_NOTES = (".md", ".markdown", ".qmd", ".rmd", ".ipynb", ".txt")


def scan(path: Path, project: Project, macros: Sequence[str] = (), assume: Sequence[str] = ()) -> Document:
    """`macros` are files of definitions, and `assume` are formulas. Both hold from the start of the document."""
    main = project.main_file_of(path) if path.suffix.lower() == ".tex" else None
    scanning = Scanning(main or path, project)
    scanning.macros.lender = lambda command: _borrow(command, scanning)
    if path.suffix.lower() not in TEX_SUFFIXES:
        read_site(path, scanning)
    if main is not None:  # A chapter is scanned alone only while its book does not include it.
        scanning.read(main, _read_preamble)
    for name in macros:
        _read_macro_file(Path(name), scanning)
    for number, formula in enumerate(assume, 1):
        source = Source(SETTINGS, f"symverify: assume {formula}".translate(SPACES), (Anchor(0, number, 1),))
        read_directive(source, 0, len(source.text), scanning)
    scanning.read(path, _read)
    return replace(scanning.outline.finish(name_of(path)), macros=scanning.macros)


def scan_text(text: str, file: str) -> Document:
    """The ending of `file` gives the format. No file is opened."""
    scanning = Scanning(Path(file), Project(()))
    _read(Source.of(file, text), scanning)
    return scanning.outline.finish(file)


def scan_excerpt(document: Document, file: str, lines: Sequence[str], first_line: int) -> tuple[Block, ...]:
    """Some lines of one of the document's files, with the document's macros. No file is opened."""
    scanning, source = Scanning(Path(file), Project(())), Source.of(file, "\n".join(lines) + "\n")
    scanning.macros = document.macros.copy()
    anchors = tuple(anchor._replace(line=anchor.line + first_line - 1) for anchor in source.anchors)
    _read(replace(source, anchors=anchors), scanning)
    return scanning.outline.finish(file).blocks


def _read_macro_file(path: Path, scanning: Scanning) -> None:
    alone = Scanning(scanning.root, scanning.project)  # The site may have defined the same macros already.
    for reading in (scanning, alone):
        with reading.for_definitions():
            reading.read(path, _read if path.suffix.lower() in _NOTES else read_definitions)
    left = alone.outline.finish("")
    if not (alone.macros.table or alone.macros.theorems or left.blocks or left.notices):
        message = (
            "this file is named in `macros`, but defines none. It should hold TeX, or the settings of MathJax or KaTeX"
        )
        scanning.outline.notices.append(Notice(name_of(path), 1, 1, message))


def _borrow(command: str, scanning: Scanning) -> Macro | None:
    """The meaning that the nearest files of the project agree on, for a command that the note leaves undefined."""

    def distance(path: Path) -> int:
        return -len(Path(os.path.commonpath([os.path.abspath(scanning.root), os.path.abspath(path)])).parts)

    for _, paths in groupby(sorted(scanning.project.definers(command), key=distance), distance):
        macros = [macro for path in paths if (macro := _lent(path, scanning).get(command))]
        if spellings := {(macro.parameters, "".join(macro.body).replace(" ", "")) for macro in macros}:
            return macros[0] if len(spellings) == 1 else None
    return None


def _lent(path: Path, scanning: Scanning) -> dict[str, Macro]:
    """A note keeps its macros to itself, but the pages of a site share theirs.

    A main file lends to a chapter that it leaves out: one in a folder below it, or one that it names in a comment.
    """
    if path not in scanning.lenders:
        lender, suffix = Scanning(path, scanning.project), path.suffix.lower()
        if suffix in TEX_SUFFIXES and _BODY.search(text := scanning.project.peek(path)):
            is_above = Path(os.path.abspath(path)).parent in Path(os.path.abspath(scanning.root)).parents[1:]
            if not scanning.has_class and (is_above or re.search(rf"[{{/]{re.escape(scanning.root.stem)}[.}}]", text)):
                lender.consult(path, _read_preamble)
        else:
            is_shared = suffix not in (*_NOTES, ".tex", ".rnw") or (suffix in _NOTES and scanning.site is not None)
            if not is_shared:
                trial = Scanning(path, scanning.project)
                trial.read(path, _read)
                is_shared = not any(isinstance(block, Formula) for block in trial.outline.finish("").blocks)
            if is_shared:
                lender.consult(path, read_definitions)
        scanning.lenders[path] = lender.macros.table
    return scanning.lenders[path]


def _read_preamble(source: Source, scanning: Scanning) -> None:
    body = _BODY.search(source.text)
    read_macros(source, scanning, end=body.start(1) if body else None)


def _read(source: Source, scanning: Scanning) -> None:
    suffix = Path(source.file).suffix.lower()
    if suffix in TEX_SUFFIXES:
        read_latex(source, scanning)
        return
    from symverify.documents.markdown import read_markdown

    for part in markdown_cells(source) if suffix == ".ipynb" else [source]:
        read_markdown(part, scanning)
