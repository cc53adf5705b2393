"""What a reader sees: the text of the compiled PDF, and of the HTML page."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import symverify as sv
from symverify.solutions.mathml import mathml
from symverify.syntax.latex import parse
from symverify.syntax.printer import latex

needs_poppler = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="pdflatex or Poppler is not installed"
)
FORMULAS = [
    r"\arg\min_{x > 0} f(x) = \arg\max_x g(x)",
    r"\hat{\boldsymbol\beta} = \mathbf{\Sigma} \mathbf{x}",
    r"A \in \mathscr{F}",
    r"X_1, \dots, X_n \overset{iid}{\sim} N(0, 1)",
    r"\bar X_n \xrightarrow{a.s.} \mu",
    r"\det(A) \propto \operatorname{tr}(A^\top) \bmod 2",
    r"\sum_{i=1}^n \binom{n}{i} \lfloor x \rfloor \ne \prod_k \|x\|_2 \langle u, v \rangle",
    r"\sinh x + \coth x + \arctan x + \ln x + \cot x + \sec x \le \liminf_n \sup_k x_k",
    r"X \perp Y \iff \nabla f(x) \notin A \setminus B \cup \emptyset",
    r"\int_0^\infty \frac{\partial}{\partial x} \sqrt[3]{x} \, dx \approx \mathbf{1}\{x > 0\}",
]


def seen(formula):
    return "".join(ElementTree.fromstring(mathml(latex(parse(formula)), block=True)).itertext())


def poppler(*command):
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert not run.stderr
    return run.stdout


@pytest.mark.parametrize("formula", FORMULAS)
def test_html_shows_no_command_and_needs_no_font_attribute(formula):
    assert "\\" not in seen(formula)
    assert set(re.findall('mathvariant="(.*?)"', mathml(latex(parse(formula))))) <= {"normal"}


@pytest.mark.parametrize(
    ("formula", "text"),
    [(r"\arg\min_x x", "argminxx"), (r"\boldsymbol\beta", "𝜷"), (r"\mathscr{F} \sim \mathscr{G}", "ℱ∼𝒢")],
)
def test_html_shows_the_right_characters(formula, text):
    assert seen(formula) == text


def test_bold_greek_reads_back():
    bold = parse(r"\hat{\boldsymbol\beta}_1")
    assert parse(latex(bold)) == bold != parse(r"\hat\beta_1")


@needs_poppler
def test_a_pdf_has_its_fonts_and_its_minus_signs(tmp_path):
    chapter = sv.Derivation("Fonts")
    chapter.text(" ".join(f"${formula}$" for formula in FORMULAS))
    chapter.plot("x^3", over=r"x \in [-2, 2]")
    chapter.write(tmp_path / "a.pdf")
    fonts, text = poppler("pdffonts", tmp_path / "a.pdf"), poppler("pdftotext", tmp_path / "a.pdf", "-")
    assert "Type 3" not in fonts and "rsfs" in fonts and re.search(r"LMMathItalic\d+-Bold", fonts)
    assert "arg min" in text and "−1.5" in text
