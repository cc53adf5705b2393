"""Damaged notes must never raise or hang. Set SYMVERIFY_FUZZ_MINUTES for a long run."""

import itertools
import json
import os
import random
import time
from pathlib import Path

import pytest

from symverify.budget import within
from symverify.documents.model import Close, Formula, Open
from symverify.documents.scan import scan_text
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
    ```{include} <pre> &lt; &#57344; &#57345; é − 😀"""
PIECES = [
    *MARKUP.split(),
    *["\n", "\n\n", " ", "\t", "    ", "\n> ", "\n- ", "\n# ", "\n::: {.a}\n", "\ue000", "\0", "\x0c", "\u2028"],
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


def examine(text, suffix):
    try:
        document = within(10, lambda: scan_text(text, "note" + suffix))
    except InputError as error:
        assert suffix == ".ipynb" or "never closed" in str(error)
        return
    assert document is not None, "a hang"
    scopes = []
    for block in document.blocks:
        if isinstance(block, Open):
            scopes.append(block.kind)
        elif isinstance(block, Close):
            assert scopes.pop() == block.kind
        elif isinstance(block, Formula):
            for sign in {0, len(block.text) // 2, len(block.text) - 1}:
                step = block.step(0, sign, len(block.text))
                assert 1 <= step.first_line <= step.line <= step.last_line <= text.count("\n") + 1
                assert step.column >= 1
    assert not scopes


@pytest.mark.parametrize("suffix", [".tex", ".md", ".qmd", ".txt", ".ipynb"])
def test_damaged_notes(suffix):
    minutes = float(os.environ.get("SYMVERIFY_FUZZ_MINUTES", 0))
    deadline = time.monotonic() + 60 * minutes
    seeds = itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count(random.getrandbits(40)))
    for seed in seeds if minutes else range(80):
        try:
            examine(sample(random.Random(seed), suffix), suffix)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
