"""Damaged input, and the loop that tries it. SYMVERIFY_FUZZ_MINUTES sets the length of a long run of each test."""

import itertools
import json
import os
import random
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

LECTURES = Path(__file__).parent / "cases" / "lectures"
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
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1.5,
    10**30,
    "",
    " ",
    "a",
    "\0",
    "\ud800",
    "a" * 5000,
    [],
    [[]],
    [1],
    [""],
    {},
    {"a": 1},
]


def damaged(chance, text, pieces=PIECES, most=12):
    for _ in range(chance.randint(1, most)):
        start = chance.randint(0, len(text))
        end = start + chance.choice([0, 0, 1, 5, 40])
        inserted = "".join(chance.choices(pieces, k=chance.randint(0, 6))) * chance.choice([1, 1, 1, 1, 2, 300])
        text = text[:start] + inserted + text[end:]
    return text


def misshapen(chance, value):
    """JSON data with one part left out, or of another type."""
    if isinstance(value, dict | list) and value and chance.random() < 0.85:
        copy, key = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy[key] = misshapen(chance, value[key])
        if chance.random() < 0.1:
            del copy[key]
        return copy
    return chance.choice(ODD_VALUES)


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


def fuzz(attempt, rounds=80):
    minutes = float(os.environ.get("SYMVERIFY_FUZZ_MINUTES", 0))
    deadline = time.perf_counter() + 60 * minutes
    seeds = itertools.takewhile(lambda _: time.perf_counter() < deadline, itertools.count(random.getrandbits(40)))
    for seed in seeds if minutes else range(rounds):
        try:
            with no_hang():
                attempt(random.Random(seed))
        except BaseException as error:
            error.add_note(f"seed {seed}")
            raise
