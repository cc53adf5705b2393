"""Trees print as a person writes them, and read back as the same value."""

import json
import random
import re
from pathlib import Path

import pytest

from symverify.core.algebra import canonical
from symverify.numeric.floats import compile_float
from symverify.syntax import latex as reader
from symverify.syntax import plain as plain_reader
from symverify.syntax.errors import FormulaError
from symverify.syntax.printer import latex, plain
from symverify.syntax.tree import PI, make, num, sym

CASES = [json.loads(line) for line in (Path(__file__).parents[1] / "cases/statements.jsonl").read_text().splitlines()]
FORMULAS = sorted({formula for case in CASES for formula in (*case["assume"], case["true"], case["false"])})


@pytest.mark.parametrize(
    ("source", "as_latex", "as_plain"),
    [
        ("1 - x", "1 - x", "1 - x"),
        ("-3*x/(2*y)", r"-\frac{3x}{2y}", "-3*x/(2*y)"),
        ("1/sqrt(n)", r"\frac{1}{\sqrt{n}}", "1/sqrt(n)"),
        ("n**(-1/5)*a", r"\frac{a}{n^{1/5}}", "a/n^(1/5)"),
        ("exp(-x**2/2)", "e^{-x^2/2}", "exp(-x^2/2)"),
        ("theta_hat - eps", r"\hat{\theta} - \varepsilon", "theta_hat - eps"),
    ],
)
def test_canonical_trees(source, as_latex, as_plain):
    node = canonical(plain_reader.parse(source))
    assert (latex(node), plain(node)) == (as_latex, as_plain)


@pytest.mark.parametrize(
    "source", [r"(\theta - 0.30)^2", r"\hat{\theta}_n \cdot \ln x", r"\sigma^2/n + \tfrac{1}{2}", r"A^{-1} x", r"5\%"]
)
def test_typed_notation_is_kept(source):
    assert latex(reader.parse(source)) == source


def test_statements_read_back():
    assert [source for source in FORMULAS if reader.parse(latex(reader.parse(source))) != reader.parse(source)] == []


def term(chance, depth):
    if not depth:
        return chance.choice([sym("x"), sym("theta"), sym("f"), sym("d"), PI, num(2), num(-3), num(17)])
    op = chance.choice(["add", "mul"] * 3 + ["neg", "div", "pow", "log", "sin", "exp", "sqrt", "abs", "max", "sum"])
    if op == "sum":
        return make(op, term(chance, depth - 1), sym("k"), 1, sym("n"))
    count = 2 if op in ("add", "mul", "div", "pow", "max") else 1
    return make(op, *(term(chance, chance.randrange(depth)) for _ in range(count)))


def test_random_terms_read_back():
    chance = random.Random(1)
    point = {sym("x"): 0.7, sym("theta"): 1.3, sym("f"): 2.1, sym("d"): 0.4, sym("n"): 3}
    values = reader.Notation(values=frozenset(x.name for x in point))
    for _ in range(1000):
        node = term(chance, 4)
        readings = [reader.parse(latex(tree), values) for tree in (node, canonical(node))] + [
            plain_reader.parse(plain(node))
        ]
        expected, *found = (compile_float(tree, list(point))(list(point.values())) for tree in (node, *readings))
        if abs(expected) < 1e6:
            assert found == pytest.approx([expected] * 3, rel=1e-6, abs=1e-6), latex(node)


def test_damaged_formulas_are_read_or_refused():
    chance = random.Random(2)
    pieces = [re.findall(r"\\[a-zA-Z]+ ?|\\.|.", source) for source in FORMULAS]
    noise = [*{piece: 0 for formula in pieces for piece in formula}, "&", r"\\", r"\begin{cases}", r"\over ", "²", "\0"]
    refused = 0
    for _ in range(3000):
        damaged = list(chance.choice(pieces))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(damaged) + 1)
            damaged[at : at + chance.randint(0, 2)] = chance.choices(noise, k=chance.randint(0, 2))
        try:
            node = reader.parse("".join(damaged))
        except FormulaError:
            refused += 1
        else:
            assert latex(node) and plain(node)
    assert 500 < refused < 2500


def test_deep_nesting_does_not_double_the_work_at_each_level():
    node = plain_reader.parse("exp(" * 60 + "x" + ")" * 60)
    for printed in (latex(node), latex(canonical(node))):
        assert printed.count("exp") + printed.count("e^") == 60
