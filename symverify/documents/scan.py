"""From a file to a document."""

import re
from collections.abc import Sequence
from pathlib import Path

from symverify.documents.formulas import read_directive
from symverify.documents.latex import read_latex, read_macros
from symverify.documents.model import Document
from symverify.documents.notebook import markdown_cells
from symverify.documents.project import Project, name_of
from symverify.documents.scanning import Scanning
from symverify.documents.source import SPACES, Anchor, Source

SETTINGS = "settings"  # the "file" of the standing assumptions, which has one on each line


def scan(path: Path, project: Project, macros: Sequence[str] = (), assume: Sequence[str] = ()) -> Document:
    """`macros` are files of definitions, and `assume` are formulas. Both hold from the start of the document."""
    main = project.main_file_of(path) if path.suffix.lower() == ".tex" else None
    scanning = Scanning(main or path, project)
    if main is not None:  # A chapter is scanned alone only while its book does not include it.
        scanning.read(main, _read_preamble)
    for name in macros:
        with scanning.for_definitions():
            scanning.read(Path(name), _read)
    for number, formula in enumerate(assume, 1):
        source = Source(SETTINGS, f"symverify: assume {formula}".translate(SPACES), (Anchor(0, number, 1),))
        read_directive(source, 0, len(source.text), scanning)
    scanning.read(path, _read)
    return scanning.outline.finish(name_of(path))


def scan_text(text: str, file: str) -> Document:
    """The ending of `file` gives the format. No file is opened."""
    scanning = Scanning(Path(file), Project(()))
    _read(Source.of(file, text), scanning)
    return scanning.outline.finish(file)


def _read_preamble(source: Source, scanning: Scanning) -> None:
    body = re.search(r"^[^%\n]*?(\\begin\s*\{document\})", source.text, re.MULTILINE)
    read_macros(source, scanning, end=body.start(1) if body else None)


def _read(source: Source, scanning: Scanning) -> None:
    suffix = Path(source.file).suffix.lower()
    if suffix in (".tex", ".ltx", ".rnw", ".sty", ".cls"):
        read_latex(source, scanning)
        return
    from symverify.documents.markdown import read_markdown

    for part in markdown_cells(source) if suffix == ".ipynb" else [source]:
        read_markdown(part, scanning)
