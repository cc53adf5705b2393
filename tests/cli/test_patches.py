import io
import json
import re
import subprocess
from pathlib import Path

import pytest

SLIP = "Multiplying out,\n$$(a + b)^2 = a^2 - 2ab + b^2.$$"


@pytest.mark.parametrize("command", [["git", "apply"], ["patch", "-p1", "--binary"]])
def test_the_patch_applies_and_keeps_every_other_byte(author, command):
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": f"é\n\n{SLIP}"}]})
    files = {"a é.md": f"\ufeff𝔼\x0c {SLIP}\n".replace("\n", "\r\n"), "in/b.tex": SLIP, "c.ipynb": notebook}
    author.write(files)
    status, patch, totals = author.check("--diff")
    assert (status, totals[:18]) == (1, "3 steps in 3 files")
    assert {name: Path(name).read_bytes().decode() for name in files} == files
    subprocess.run(command, input=patch.encode(), check=True)
    mended = {name: text.replace("- 2ab", "+ 2ab") for name, text in files.items()}
    assert {name: Path(name).read_bytes().decode() for name in files} == mended
    assert author.check("--diff")[:2] == (0, "")


@pytest.mark.parametrize(
    "marked",
    [
        r"We get $2 + 2 = «5|4»$.",
        r"We get $1/8 + 1/2 = 0.«525|625»$.",
        r"Multiplying out, $$\left(a + b\right)^{2} = a^{2} + «3|2»\,a b + b^2 .$$",
        r"Multiplying out, \begin{align} (a + b)^2 + 1 &= a^2 \\ &\quad «-|+» 2ab + b^2 + 1 \end{align}",
        r"\def\a{\alpha} Multiplying out, $$(\a + b)^2 = \a^2 «-|+» 2\a b + b^2.$$",
        r"Multiplying out, $$(a + b)(a - b) = a^2 - ab + ab - b«|^2» = a^2 - b^2.$$",
        r"\def\E{\mathbb{E}} The variance is $\mathrm{Var}(X) = \E[X^2] - \E[X]«|^2»$.",
        r"The normal density is $$f(x) = \frac{1}{\sqrt{2\pi}\sigma} e^{«|-»\frac{(x-\mu)^2}{2\sigma^2}}.$$",
    ],
)
def test_a_repair_changes_only_the_slip(author, marked):
    written, mended = (re.sub(r"«(.*)\|(.*)»", part, marked) + "\n" for part in (r"\1", r"\2"))
    author.write({"a.tex": written})
    patch = author.check("--diff").out
    assert patch.endswith(f"\n-{written}+{mended}")
    assert author.check("--diff").out == patch  # from the cache


def test_a_repair_inside_a_macro_is_left_out(author):
    author.write({"a.tex": r"\def\m{- 2ab} Multiplying out, $$(a + b)^2 = a^2 \m + b^2.$$"})
    assert author.check("--diff")[:2] == (1, "")


@pytest.fixture
def piped(author, monkeypatch):
    def check(content, *arguments):
        data = content if isinstance(content, bytes) else content.encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return author.check("-", *arguments)

    return check


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("We get\r\n$1 + 1 = 3$.", "stdin.md:2:8"),
        ("\\section{A}\n% $1 = 2$\n    We get $1 + 1 = 3$.", "stdin.tex:3:19"),
        ('{"cells": [{"cell_type": "markdown", "source": "We get $1 + 1 = 3$."}]}', "stdin.ipynb:1:63"),
    ],
)
def test_standard_input(piped, text, place):
    status, out, _ = piped(text)
    assert (status, out.count(": refuted: "), f"{place}: refuted" in out, "$1 + 1 = 3$" in out) == (1, 1, True, True)


def test_standard_input_stands_for_a_chapter(author, piped):
    author.write({"main.tex": r"\documentclass{book}\def\k{2}\begin{document}\input{one}", "one.tex": r"$\k + 1 = 3$"})
    assert author.check("one.tex").status == 0
    assert "one.tex:1:16: refuted" in piped(r"We get $\k + 1 = 4$", "--stdin-filename", "one.tex").out
    assert "+++ b/one.tex" in piped(SLIP, "--stdin-filename", "one.tex", "--diff").out
    assert author.check("one.tex").status == 0


def test_bad_standard_input(piped):
    assert "not text in UTF-8" in piped("$1 = 1$".encode("utf-16")).out
    assert "not a note" in piped("print(1)", "--stdin-filename", "d.py").err
    assert piped("", "--watch").status == 2
