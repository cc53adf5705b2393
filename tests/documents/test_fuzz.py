"""Damaged notes must never raise or hang. Set SYMVERIFY_FUZZ_MINUTES for a long run."""

import itertools
import json
import os
import random
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from symverify.documents.document import Close, Formula, Open
from symverify.documents.project import Project
from symverify.documents.scan import scan, scan_text
from symverify.syntax import latex, printer
from symverify.syntax.errors import InputError

LECTURES = Path(__file__).parents[1] / "cases" / "lectures"
SEEDS = [path.read_text("utf-8") for path in sorted(LECTURES.iterdir()) if path.suffix != ".jsonl"]
MARKUP = r"""$ $$ { } [ ] \[ \] \( \) % & # #1 ##1 \\ \ * < > = ` ``` ~~~ ~~ ::: | _ --- <!-- --> {% %} \a \b \a \b x 1
    \def \def\a \def\b#1 \def\a#1,#2. \edef\a \gdef\b \let \let\a \global \newcommand \newcommand\a[2][x] \begin \end
    \newenvironment{e} \NewEnviron{e} \BODY \begin{e} \end{e} \begin{align} \end{align} \begin{alignat} \begin{frame}
    \end{frame} \begin{document} \end{document} \documentclass \begin{verbatim} \begin{tabular} \begin{tikzpicture}
    \iffalse \iftrue \ifx \ifnum \ifdefined \newif \else \fi \csname \endcsname \expandafter \ensuremath \frac \hat
    \NewDocumentCommand\a{som} \IfNoValueTF \@ifstar \@ifnextchar \DeclarePairedDelimiter\b \newtheorem \section \item
    \newtcolorbox{e} \declaretheorem [title= \ifthenelse \equal \ifblank \pause \mathpalette
    \input \usepackage \IfFileExists \footnote \frame \frametitle \verb \alert \par \text{ ```{math} ```{note} {math}`
    ```{include} <pre> &lt; &#57344; &#57345; é − 😀 \foreach in \@for := \do \forcsvlist \csdef
    \usepackage{physics} \pdv \mqty
    \eval \require{physics} \intertext \label{a} \tag{1} \eqref{a} \cref \Sexpr{ `r \equation \newtcbtheorem [^a] [^a]:
    (\#eq:a) @eq-a {eq}` {#eq-a} {%m%} {%em%} <script> </script> macros: "\\a": , ( ) \\{ \\} \| Theorem. Proof: \qed
    \left. \right| \left\{ \right. \begin{array}{c} \end{array} \begin{cases} \end{cases} \quad \;\; \forall :
    \overset \underset \underbrace \only<1> \alt \genfrac \norm \abs \E \log ^ ' . \dots + - \cap \mid \sum \int d \to
    \min \nabla \frac{df}{dx} \text{convex} \text{is} \kern \hspace{ \dot ? \# KL s.t. \not \; ~ 0"""
PIECES = [
    *MARKUP.split(),
    *["\n", "\n\n", " ", "\t", "    ", "\n> ", "\n- ", "\n# ", "\n::: {.a}\n", "\ue000", "\0", "\x0c", "\u2028"],
    *[
        "\n!!! a\n    ",
        "\n(a) ",
        "\n:   ",
        "\n<<child='a'>>=\n",
        "\n@\n",
        "\n```{r child='a.Rmd'}\n",
        "\ufffd",
        "\n(a)=\n",
    ],
    *["\n% symverify: assume ", "<!-- symverify: check ", "{{< include a >}}"],
]


def damaged(chance, text):
    for _ in range(chance.randint(1, 12)):
        start = chance.randint(0, len(text))
        end = start + chance.choice([0, 0, 1, 5, 40])
        inserted = "".join(chance.choices(PIECES, k=chance.randint(0, 6))) * chance.choice([1, 1, 1, 1, 2, 300])
        text = text[:start] + inserted + text[end:]
    return text


def sample(chance, suffix):
    seed = chance.choice(SEEDS)
    start = chance.randrange(len(seed))
    text = damaged(chance, seed[start : start + chance.choice([0, 100, 1000])])
    if suffix != ".ipynb":
        return text
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": text.splitlines(True)}]}, indent=1)
    return damaged(chance, notebook) if chance.random() < 0.2 else notebook


@contextmanager
def no_hang():
    """Scanning builds no nodes, so the count of work cannot stop it."""
    if not hasattr(signal, "setitimer"):
        pytest.skip("no timer of CPU time here")
    signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("a hang"))
    signal.setitimer(signal.ITIMER_VIRTUAL, 30)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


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


def fuzz(attempt):
    minutes = float(os.environ.get("SYMVERIFY_FUZZ_MINUTES", 0))
    deadline = time.process_time() + 60 * minutes
    seeds = itertools.takewhile(lambda _: time.process_time() < deadline, itertools.count(random.getrandbits(40)))
    for seed in seeds if minutes else range(80):
        try:
            with no_hang():
                attempt(random.Random(seed))
        except BaseException as error:
            error.add_note(f"seed {seed}")
            raise


@pytest.mark.parametrize("suffix", [".tex", ".md", ".qmd", ".txt", ".ipynb"])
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
