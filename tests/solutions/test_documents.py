"""Worked solutions in each form, and what `symverify check` makes of them."""

import json
import re
import shutil
from collections import Counter
from xml.etree import ElementTree

import pytest

import symverify as sv
from symverify.cli.main import main
from symverify.core.proof import say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.solutions import compiling, documents
from symverify.syntax.errors import InputError
from symverify.syntax.tree import make, sym

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
LONG = " + ".join(f"(a_{i} - b_{i})^2" for i in range(1, 9))
HOSTILE = r"50% of $x_1$ & \input{secret} <script>alert(1)</script> θ ≤ {#}"


@pytest.fixture(scope="module")
def verdicts():
    quartic = sv.Risk("(t - 0.3)^2 + 0.2*(t - 0.3)^4", "t", domain=["t >= -1", "t <= 1"])
    results = {
        "descent": sv.check("log(1 + x) >= x/(1 + x)", ["x > -1"]),
        "square": sv.check("(a + b)^2 <= 2*a^2 + 2*b^2"),
        "false": sv.check("(a + b)^2 <= a^2 + b^2"),
        "derivative": sv.check("Derivative(log(1 + exp(x)), x) == 1/(1 + exp(-x))"),
        "moments": sv.check(r"\mathbb{E}[(X - t)^2] = v + (m - t)^2", [r"\mathbb{E}[X] = m", r"\mathrm{Var}(X) = v"]),
        "long": sv.check(f"({LONG})/(1 + c^2) >= 0"),
        "gap": quartic.gap("eps"),
    }
    return {name: result.verdict for name, result in results.items()}


def test_a_proof_shows_the_factored_difference(verdicts):
    text = documents.fragment(verdicts["square"])
    assert re.findall(r"\\textbf\{(\w+)", text) == ["Problem", "Solution"]
    assert r"= (a - b)^2 \ge 0" in text and "Z3" not in text


def test_a_refutation_is_a_worked_counterexample(verdicts):
    text = documents.fragment(verdicts["false"])
    assert "Prove or disprove" in text and "Take $a = " in text and "is greater than the right side" in text


def test_decimals_stay_as_typed(verdicts):
    text = documents.fragment(verdicts["gap"])
    assert "(t - 0.3)^2 + 0.2(t - 0.3)^4" in text and "1.3" in text and r"\frac{13}{10}" not in text


@pytest.mark.parametrize("status", [Status.NUMERIC, Status.UNDECIDED])
def test_what_is_not_proved_is_not_shown_as_proved(status):
    text = documents.fragment(Verdict(status, say("no luck"), claim=make("ge", sym("x"), 0)))
    assert "Prove or disprove" in text and "No luck" in text and "Solution" not in text


@pytest.mark.parametrize("ending", ["tex", "md"])
def test_round_trip(verdicts, ending, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, verdict in verdicts.items():
        documents.write(verdict, f"{name}.{ending}")
    assert main(["check", ".", "--format", "json", "--no-cache", "--jobs", "1"]) == 0
    steps = json.loads(capsys.readouterr().out)["steps"]
    shown = Counter(step["status"] for step in steps if step["display"] and step["status"] != "assumed")
    assert shown.total() > 20 and shown["proved"] + shown["conditional"] >= 0.9 * shown.total()


@needs_tex
def test_everything_compiles_within_the_margins(verdicts, tmp_path):
    documents.write(list(verdicts.items()), tmp_path / "all.tex", title=HOSTILE)
    images = {file.name: file.read_bytes() for file in tmp_path.glob("*.pdf")}
    pdf, log = compiling.compiled((tmp_path / "all.tex").read_text(encoding="utf-8"), images)
    assert images and pdf.startswith(b"%PDF") and "Overfull" not in log


def test_html_needs_no_other_file(verdicts, tmp_path):
    documents.write(verdicts["gap"], tmp_path / "gap.html", title=HOSTILE)
    (page,) = [file.read_text(encoding="utf-8") for file in tmp_path.iterdir()]
    assert "<script" not in page and "http" not in page and 'src="data:image/svg' in page
    formulas = re.findall(r"<math.*?</math>", page)
    assert formulas and not any("\\" in "".join(ElementTree.fromstring(each).itertext()) for each in formulas)


@pytest.mark.parametrize("ending", ["tex", "md", "html"])
def test_names_and_titles_stay_text(ending, tmp_path):
    claim = make("ge", sym(r"\input{secret}<b>-->$") ** 2, make("text", name="<b>"))
    documents.write(Verdict(Status.UNDECIDED, say("{}", HOSTILE), claim=claim), tmp_path / f"a.{ending}", title=HOSTILE)
    text = (tmp_path / f"a.{ending}").read_text(encoding="utf-8")
    assert not re.search(r"(?<!\\)\\input" if ending == "tex" else r"(?<!\\)<(script|b>)", text)


def test_an_exercise_gives_nothing_away(tmp_path):
    sv.Risk("(t - 3)^2 + 17", "t").minimizers().write(tmp_path / "sheet.md", exercise=True)
    text = (tmp_path / "sheet.md").read_text(encoding="utf-8")
    assert "Find" in text and "Solution" not in text and r"\{3\}" not in text


def test_several_results_share_a_document(tmp_path):
    results = {"A bound": sv.check("x^2 >= 0"), "A slip": sv.check("x^2 >= x")}
    sv.write(results, tmp_path / "a.md")
    assert re.findall("^#+ (.*)", (tmp_path / "a.md").read_text(), re.M) == ["Worked solutions", "A bound", "A slip"]
    for untitled in (list(results.values()), results["A slip"], {}, {"A bound": "x^2 >= 0"}):
        with pytest.raises(InputError, match="with their titles"):
            sv.write(untitled, tmp_path / "a.md")


def test_a_computed_value_is_shown_with_the_term_that_gives_it(tmp_path):
    chapter, pair = sv.Derivation("Values"), sv.FiniteClass([0.4, 0.5], [0.42, 0.45])
    chapter.value(r"C \approx 0.891", sv.Proportion(10, 0.5).coverage())
    chapter.show(pair.table())
    chapter.value("D = 0.05", pair.deviation())
    chapter.value("v = 2", sv.compute(r"\mathrm{Var}(X)", [r"X \sim \mathrm{Poisson}(2)"]))
    chapter.write(tmp_path / "sheet.md", exercise=True)
    assert ":=" not in (tmp_path / "sheet.md").read_text()
    chapter.write(tmp_path / "a.md")
    text = (tmp_path / "a.md").read_text()
    assert r"v &:= \operatorname{Var}(X) = 2 \quad \text{for } X \sim" in text
    assert r"C &:= \sum_{k=3}^{7}" in text and r"D &:= \max(|0.42 - 0.4|, |0.45 - 0.5|) = 0.05" in text
    (tmp_path / "b.md").write_text(text.replace("k=3", "k=2"))
    assert [main(["check", str(tmp_path / name), "--no-cache"]) for name in ("a.md", "b.md")] == [0, 1]


def test_a_template_can_be_replaced(verdicts, tmp_path):
    (tmp_path / "page.tex.jinja").write_text('Sheet 3: {{ title | tex }}\n{% include "body.tex.jinja" %}')
    documents.write(verdicts["square"], tmp_path / "a.tex", templates=tmp_path)
    assert (tmp_path / "a.tex").read_text().startswith("Sheet 3: Worked solution")


@pytest.mark.parametrize("template", ["{% if %}", "{{ missing }}", "{{ 1 // 0 }}", r"\undefined"])
def test_a_failure_leaves_the_file_as_it_was(verdicts, template, tmp_path):
    (tmp_path / "page.tex.jinja").write_text(template)
    (tmp_path / "a.pdf").write_text("old")
    with pytest.raises(InputError):
        documents.write(verdicts["square"], tmp_path / "a.pdf", templates=tmp_path)
    assert (tmp_path / "a.pdf").read_text() == "old"


def test_a_pdf_needs_tex(verdicts, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs pdflatex"):
        documents.write(verdicts["square"], tmp_path / "a.pdf")


def test_a_derivation_is_written_only_if_nothing_in_it_is_false(tmp_path):
    chapter = sv.Derivation("Squares")
    chapter.chain("(x + 1)^2", ("== x^2 + 2*x + 1", "multiply out"), (">= 2*x + 1", "drop a square"))
    chapter.write(tmp_path / "a.tex")
    sound = (tmp_path / "a.tex").read_text()
    assert r"&\ge 2x + 1. && \text{drop a square}" in sound
    chapter.claim("x^2 >= x")
    with pytest.raises(InputError, match="is false"):
        chapter.write(tmp_path / "a.tex")
    assert (tmp_path / "a.tex").read_text() == sound
