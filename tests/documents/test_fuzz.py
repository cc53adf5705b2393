"""Scanning a damaged note must never raise or hang."""

from pathlib import Path

import pytest
from fuzzing import PIECES, damaged, fuzz, sample

from symverify.documents.document import Close, Formula, Open
from symverify.documents.project import Project
from symverify.documents.scan import scan, scan_text
from symverify.syntax import latex, printer
from symverify.syntax.errors import InputError


def examine(text, suffix):
    try:
        document = scan_text(text, "note" + suffix)
    except InputError as error:
        assert suffix == ".ipynb" or "never closed" in str(error)
        return
    scopes = []
    for block in document.blocks:
        if isinstance(block, Open):
            scopes.append(block.kind)
        elif isinstance(block, Close):
            assert scopes.pop() == block.kind
        elif isinstance(block, Formula):
            latex.braces(block.text)
            for side in (side for statement in latex.read(block.text) for side in statement.sides):
                assert 0 <= side.span[0] <= side.span[1] <= len(block.text)
                assert side.error or (printer.latex(side.node) and printer.plain(side.node)) is not None
            for sign in {0, len(block.text) // 2, len(block.text) - 1}:
                step = block.step(0, sign, len(block.text))
                assert 1 <= step.first_line <= step.line <= step.last_line <= text.count("\n") + 1
                assert step.column >= 1
    assert not scopes


@pytest.mark.parametrize("suffix", [".tex", ".md", ".qmd", ".Rmd", ".Rnw", ".txt", ".ipynb"])
def test_damaged_notes(suffix):
    fuzz(lambda chance: examine(sample(chance, suffix), suffix))


def test_random_formulas():
    pieces = [piece for piece in PIECES if "$" not in piece and "%" not in piece and "\n" not in piece]
    fuzz(lambda chance: examine(f"\\[{' '.join(chance.choices(pieces + list('xxxab12==') * 8, k=12))}\\]", ".tex"))


def test_damaged_configurations(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "a.md": "---\nlayout: a\nmath: {'\\a': '#1'}\n---\n$\\a \\b \\c = \\d$",
        "_config.yml": "a: &a [*a]\nin_header: [m.js, {file: _config.yml}]\nmacros:\n  b: ['#1', 1, x]\n? [a]\n: b\n",
        "m.js": 'macros: {c: ["#1" + "\\\\b", 1, ["x"]], /* a */ "\\\\e": `x`} "\\\\def\\\\f{1}"',
        "other.sty": "\\def\\d{\\c}",
    }

    def attempt(chance):
        for name, text in files.items():
            Path(name).write_text(damaged(chance, text) if chance.random() < 0.4 else text, "utf-8")
        assert scan(Path("a.md"), Project((tmp_path.resolve(),))).file == "a.md"

    fuzz(attempt)
