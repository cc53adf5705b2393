from pathlib import Path

import pytest

DERIVATION = 'import symverify as sv\n\nd = sv.Derivation("Squares")\nd.claim("(x + 1)^2 == x^2 + {}*x + 1")\n'


@pytest.mark.parametrize("command", ["check", "prove", "analyze", "render"])
def test_help_shows_examples(author, command):
    status, out, _ = author.run(command, "--help")
    assert status == 0
    assert f"examples:\n  symverify {command} " in out


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        (["log(1 + x) <= x", "--assume", "x > -1"], 0, "proved"),
        (["log(1 + x) < x", "--assume", "x > -1"], 1, "x = 0"),
        (["-x^2<=0"], 0, "proved"),
        ([r"\sqrt{x^2} = -x", "--assume", "-x>0"], 0, "proved"),
        (["x + * 2 > 0"], 2, "  x + * 2 > 0\n      ^"),
        (["x > 5", "--assume", "x > 1", "--assume", "x < 0"], 2, "contradict"),
        (["x = x", "-o", "a.doc"], 2, ".tex"),
    ],
)
def test_prove(author, arguments, status, expected):
    outcome = author.run("prove", *arguments)
    assert outcome.status == status
    assert expected in outcome.out + outcome.err


def test_a_worked_solution_is_written(author):
    assert author.run("prove", "x^2 + 1 >= 2*x", "-o", "proof.tex").status == 0
    assert r"\begin{document}" in Path("proof.tex").read_text("utf-8")


def test_compute(author):
    density = r"f_X(x) = 2x \text{ for } 0 < x < 1"
    status, out, _ = author.run("compute", "-Var(X)", "--assume", density, "-o", "variance.md")
    assert (status, out.splitlines()[0]) == (0, "proved: -Var(X) = -1/18")
    assert r"\frac{1}{18}" in Path("variance.md").read_text("utf-8")
    assert author.run("compute", "Var(Y)", "--assume", density).status == 1
    assert author.run("compute", "x < 1").status == 2


def test_analyze(author):
    status, out, _ = author.run("analyze", "theta^2/(1+theta^4)", "-o", "risk.md")
    assert status == 0
    assert "Minimizers (proved): {0}" in out
    assert "Separation (refuted)" in out
    assert Path("risk.md").exists()


def test_analyze_names_a_root(author):
    out = author.run("analyze", "m*t^2 + log(1 + exp(-t))", "--param", "t", "--assume", "m > 0").out
    assert out.startswith("Write r for the t in") and "Minimizers (proved): {r}" in out and out.count("the t in") == 1


def test_analyze_with_a_domain_and_constants(author):
    assert "Minimizers (proved): {1}" in author.run("analyze", "(t - 2)^2", "--domain", "[-1, 1]").out
    assert "--param" in author.run("analyze", "(a - b)^2").err
    assert "Minimizers (proved): {b}" in author.run("analyze", "(a - b)^2", "--param", "a").out


def test_render_leaves_the_old_file_if_a_step_is_false(author):
    author.write({"good.py": DERIVATION.format(2), "bad.py": DERIVATION.format(3)})
    assert author.run("render", "good.py", "-o", "out.md").status == 0
    written = Path("out.md").read_bytes()
    status, out, _ = author.run("render", "bad.py", "-o", "out.md")
    assert (status, Path("out.md").read_bytes()) == (1, written)
    assert b"Squares" in written
    assert "bad.py:4:" in out
