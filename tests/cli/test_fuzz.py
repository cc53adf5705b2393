"""Damaged settings, baselines, notebooks and sheets get a report or a message, and never a traceback."""

import json
import re
import sys
from pathlib import Path

import pytest
from fuzzing import ODD_VALUES, PIECES, damaged, fuzz, misshapen

NOTE = {"a.md": "We get $1 + 1 = 3$."}
SETTINGS = {
    "paths": ["a.md"],
    "exclude": ["b*"],
    "macros": ["a.md"],
    "assume": ["x > 0"],
    "disable": ["near-miss"],
    "timeout": 5,
    "min-verified": 0,
    "strict": False,
    "baseline": "b.json",
    "cache-dir": "cache",
}
BASELINE = {"version": 1, "steps": [{"file": "a.md", "formula": "1 + 1 = 3", "status": "refuted"}]}
NOTEBOOK = {"cells": [{"cell_type": "markdown", "source": ["We get\n", "$1 + 1 = 3$."]}], "metadata": {}, "nbformat": 4}
# With no slash and no dot, a damaged path stays in the folder of the test.
PUNCTUATION = [*"[]{}\"'=,:#*?\\\n\0é", "\\u", "nan", "1e999", "[tool]", "x", "1"]
EXERCISE = {
    "exercise": {"wording": "Let $a > 0$.", "title": "A", "points": 2, "draw": {"a": [2, "1/3"]}, "where": ["a > 1"]},
    "part": {"wording": "Find $a^2$.", "points": 2, "hint": ["Square $a$."]},
    "text": {"prose": "So $a x = x a$."},
    "assume": ["x > a"],
    "claim": {"formula": "a*x > 0", "because": "signs", "given": ["x < 9"], "using": []},
    "chain": ["a + a", "= 2*a"],
    "solve": ["a^2"],
}
SHEET = """import symverify as sv
calls = {!r}
d = sv.Derivation("Sheet")
with d.exercise(**calls["exercise"]), d.part(**calls["part"]):
    d.text(**calls["text"])
    d.assume(*calls["assume"])
    d.claim(**calls["claim"])
    d.chain(*calls["chain"])
    d.solve(*calls["solve"])
"""


def as_toml(table):
    rows = table.items() if isinstance(table, dict) else [("paths", table)]
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in rows)


def is_answered(outcome):
    assert "failed on this" not in outcome.out + outcome.err
    return outcome.status in (0, 1) or (
        outcome.status == 2 and re.search('error|"fatal": true', outcome.out + outcome.err)
    )


@pytest.mark.parametrize(
    ("name", "content", "written"),
    [
        ("symverify.toml", SETTINGS, as_toml),
        ("symverify-baseline.json", BASELINE, json.dumps),
        ("a.ipynb", NOTEBOOK, json.dumps),
    ],
    ids=["settings", "baseline", "notebook"],
)
def test_damaged_files(author, name, content, written):
    def attempt(chance):
        is_typo = chance.random() < 0.3
        text = damaged(chance, written(content), PUNCTUATION, 1) if is_typo else written(misshapen(chance, content))
        author.write(NOTE | {name: text})
        form = chance.choice(["text", "json", "github", "sarif", "junit"])
        assert is_answered(author.check("--format", form, "--jobs", "1", *["--write-baseline"] * (form == "json")))

    fuzz(attempt, 40)


def test_damaged_sheets(author):
    sys.stderr.reconfigure(errors="backslashreplace")  # as it is outside pytest

    def spoilt(chance, value):
        if isinstance(value, dict | list) and value:
            copy, key = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
            copy[key] = spoilt(chance, value[key])
            return copy
        is_typo = isinstance(value, str) and chance.random() < 0.8
        return damaged(chance, value, [*PIECES, *"a+-*/^()" * 20], 1) if is_typo else chance.choice(ODD_VALUES)

    def attempt(chance):
        Path("sheet.py").write_text(SHEET.format(spoilt(chance, EXERCISE)), "utf-8")
        options = ["--exercise"] * chance.randrange(2)
        assert is_answered(author.run("render", "sheet.py", *options, "-o", chance.choice(["a.tex", "a.md", "a.html"])))

    fuzz(attempt, 30)
