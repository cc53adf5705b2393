import json

from symverify.documents.document import Formula
from symverify.documents.scan import scan_text
from symverify.engine.step import Edit


def formula(text, file="a.tex"):
    return next(block for block in scan_text(text, file).blocks if isinstance(block, Formula))


def test_a_step_knows_its_columns_and_its_expanded_sides():
    found = formula("\\def\\h{\\frac12}\nSo $\\h + 1\n = 2\\h$.")
    step = found.step(0, found.text.index("="), len(found.text))
    assert (step.first_line, step.first_column, step.last_line, step.end_column) == (2, 5, 3, 7)
    assert step.sides == (r"\frac12 + 1 ", r"= 2\frac12")


def test_only_what_the_author_typed_is_edited():
    found = formula("\\def\\h{\\frac12}\nSo $\\h + 1 = 2\\h$.")
    plus = found.text.index("+")
    assert found.edit(plus, plus + 1, "-") == Edit("a.tex", 2, 8, 2, 9, "-")
    assert found.edit(plus, plus, "x") == Edit("a.tex", 2, 7, 2, 8, " x")
    assert found.edit(0, 0, "-") is None
    assert found.edit(5, 6, "3") is None


def test_an_escape_of_a_notebook_is_covered_whole():
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": ["So $1 = é$."]}]})
    edit = formula(notebook, "a.ipynb").edit(4, 5, "1")
    assert notebook[edit.column - 1 : edit.end_column - 1] == "\\u00e9"
