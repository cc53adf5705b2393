"""Stating a derivation, loading its file and checking it."""

import textwrap

import pytest
import sympy as sp

import symverify as sv
from symverify.api.derivation_files import load
from symverify.engine import verify


def statuses(derivation):
    return [step.status for step in derivation.check() if step.status != "assumed"]


def saved(tmp_path, body, **options):
    path = tmp_path / "notes.py"
    path.write_text('import symverify as sv\nd = sv.Derivation("Notes")\n' + textwrap.dedent(body), **options)
    return path


def test_an_assumption_ends_with_its_section():
    d = sv.Derivation("Scopes")
    with d.section("Positive"):
        d.assume("x > 0")
        with d.example("Inside"):
            d.claim("sqrt(x^2) == x")
    d.claim("sqrt(x^2) == x")
    d.claim("sqrt(x^2) == x", given="x >= 0")
    d.claim("sqrt(x^2) == x")
    assert statuses(d) == ["proved", "refuted", "proved", "refuted"]


def test_each_link_of_a_chain_is_judged_alone():
    d = sv.Derivation("Chain")
    d.define(r"R(c) := \frac{1}{2} c^2 + \frac{1}{2} (2 - c)^2")
    d.chain("R(c)", ("= c^2 - c + 2", "a slip"), "<= c^2 - c + 3", r"= (c - \frac{1}{2})^2 + \frac{11}{4}")
    assert statuses(d) == ["refuted", "proved", "proved"]


def test_a_mistake_needs_a_counterexample():
    d = sv.Derivation("Mistakes")
    d.mistake("(x + 1)^2 == x^2 + 1")
    d.mistake("(x + 1)^2 == x^2 + 2*x + 1")
    d.mistake("x/x == 1")
    d.mistake(sv.Risk("t^2/(1 + t^4)", "t").separated())
    d.claim(sv.Risk("t^2/(1 + t^4)", "t").separated())
    assert statuses(d) == ["proved", "refuted", "undecided", "proved", "refuted"]
    assert d.check()[0].message.startswith("false, as expected")


@pytest.mark.parametrize(
    ("formula", "status"),
    [
        (r"\log 2 \approx 0.693", "proved"),
        (r"\log 2 \approx 0.6930", "refuted"),
        (r"\log 2 \approx 0.694", "refuted"),
        (r"-\log 2 \approx -0.69", "proved"),
        (r"\log 2 \approx 69.3\%", "proved"),
        (r"\log 2 = 0.693", "refuted"),
    ],
)
def test_a_decimal_is_judged_at_its_printed_precision(formula, status):
    d = sv.Derivation("Rounding")
    d.claim(formula)
    assert statuses(d) == [status]


def test_a_computed_value_is_compared_with_the_stated_one():
    d, table = sv.Derivation("Values"), sv.FiniteClass([0.4, 0.35], [0.42, 0.42])
    d.value("D = 0.07", table.deviation())
    d.value("D = 0.02", table.deviation())
    d.value(r"M = \{h_2, h_1\}", table.minimizers())
    d.value(r"M = \{h_1\}", table.minimizers())
    d.value("W = 0", sv.CountableClass("1/k", "1/k").worst_excess())
    d.mistake("D < 0.07", table.deviation())
    d.mistake("D <= 0.07", table.deviation())
    assert statuses(d) == ["proved", "refuted", "proved", "refuted", "undecided", "proved", "refuted"]
    assert "7/100" in d.check()[1].message


def test_a_value_keeps_the_hypotheses_that_it_was_computed_under():
    d = sv.Derivation("Conditions")
    d.value("m = 0", sv.Risk("a*t^2", "t", assuming="a > 0").infimum())
    assert [str(fact) for fact in d.outline.claims[0].given] == ["gt(a, 0)"]


def test_sympy_symbols_bring_their_assumptions():
    d, x = sv.Derivation("SymPy"), sp.Symbol("x", positive=True)
    d.claim(sp.Ge(x + 1 / x, 2, evaluate=False))
    assert statuses(d) == ["proved"]


def test_a_step_is_placed_at_its_sign(tmp_path):
    path = saved(tmp_path, 'd.claim("x + x == 3*x")\nd.chain(\n    "(x + 1)^2",\n    "= x^2 + 1",\n)\n')
    steps = verify.steps(verify.verified(load(path)))
    assert [(step.file, step.line, step.column, step.status) for step in steps] == [
        (str(path), 3, 16, "refuted"),
        (str(path), 6, 6, "refuted"),
    ]


def test_a_file_saved_on_windows_is_the_same(tmp_path):
    path = saved(tmp_path, 'd.claim("θ ≤ θ + 1")\n', encoding="utf-8-sig", newline="\r\n")
    assert [(step.line, step.column, step.status) for step in verify.steps(verify.verified(load(path)))] == [
        (3, 12, "proved")
    ]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("\n1 / 0\n", "notes.py:4: ZeroDivisionError"),
        ("def f():\n    return missing\nf()\n", "notes.py:4: NameError"),
        ("d.claim(\n", "notes.py:3: .*never closed"),
        ("raise SystemExit(0)\n", "notes.py:3: SystemExit"),
        ('d.claim("x + == 1")\n', r"(?s)notes.py:3: unexpected.*\^"),
        ('d.claim("x + 1")\n', "notes.py:3: this is a term"),
        ("d.claim(1 == 1)\n", "notes.py:3: Python or SymPy has already"),
        ('d.text("It costs $5.")\n', "notes.py:3: a dollar sign"),
        ('d.text("An angle $\\theta$.")\n', "notes.py:3: .*raw string"),
        ('d.define("a := 1")\nd.define("a := 2")\n', "notes.py:4: .*already defined"),
        ('d.chain("x", "x + 1")\n', "notes.py:3: a link"),
        ('d.chain("x", "+ 1 = 2")\n', "notes.py:3: a link"),
        ('d.section("Forgotten")\n', "notes.py:3: .*with"),
        ('d.claim(r"x \\approx y")\n', "notes.py:3: .*decimal"),
        ('d.assume("x > 1", "x < 0")\nd.claim("x == 2")\n', "notes.py:4: .*contradict"),
    ],
)
def test_a_faulty_file_gets_a_message_with_its_line(tmp_path, body, message):
    with pytest.raises(sv.InputError, match=message):
        verify.verified(load(saved(tmp_path, body)))


def test_each_folder_has_its_own_helpers(tmp_path):
    for name, value, status in (("a", 1, "proved"), ("b", 2, "refuted")):
        (folder := tmp_path / name).mkdir()
        (folder / "_common.py").write_text(f"ONE = {value}")
        path = saved(folder, 'from _common import ONE\nd.claim(f"{ONE} == 1")\n')
        assert [step.status for step in verify.steps(verify.verified(load(path)))] == [status]


def test_a_file_must_state_a_derivation(tmp_path):
    (tmp_path / "empty.py").write_text("x = 1\n")
    with pytest.raises(sv.InputError, match="no derivation"):
        load(tmp_path / "empty.py")


def test_no_derivation_of_a_file_is_lost(tmp_path, capsys):
    path = saved(tmp_path, 'd.claim("1 == 2")\nprint("hello")\nd = sv.Derivation("More")\nd.claim("1 == 1")\n')
    assert [step.status for step in verify.steps(verify.verified(load(path)))] == ["refuted", "proved"]
    assert capsys.readouterr().out == ""
