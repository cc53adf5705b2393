"""Labels, references and theorems come out alike in every format."""

import pytest
from outlines import formulas, outline

from symverify.documents.document import Formula, Open, Prose
from symverify.documents.scan import scan_text
from symverify.syntax import latex


@pytest.mark.parametrize(
    ("file", "text", "label"),
    [
        ("a.tex", r"\begin{equation} a = b \label{e:1} \end{equation} By \eqref{e:1}", "e:1"),
        ("a.tex", r"\begin{align} \label{k} a = b \end{align} By \cref{k}", "k"),
        ("a.qmd", "$$\na = b\n$$ {#eq-sum_1}\n\nBy [@Eq-sum_1].", "eq-sum_1"),
        ("a.Rmd", "\\begin{equation}\na = b (\\#eq:k)\n\\end{equation}\nBy \\@ref(eq:k).", "eq:k"),
        ("a.md", "$$\na = b\n$$ (k)\n\nBy {eq}`k`.", "k"),
        ("a.md", "```{math}\n:label: k\na = b\n```\nBy [](#k).", "k"),
        ("a.md", "$$ \\label{eq:k} a = b $$\n\nBy $\\eqref{eq:k}$.", "eq:k"),
        ("a.md", "$$ \\label{eq:k} a = b $$\n\nBy \\eqref{eq:k}.", "eq:k"),
    ],
)
def test_a_reference_names_its_equation(file, text, label):
    blocks = scan_text(text, file).blocks
    (formula,) = (block for block in blocks if isinstance(block, Formula))
    (prose,) = (block for block in blocks if isinstance(block, Prose))
    assert latex.read(formula.text)[0].labels == prose.references == (label,)
    assert prose.text.strip(" .") == "By [ref]"


@pytest.mark.parametrize(
    ("file", "text", "label"),
    [
        ("a.tex", r"\newtheorem{lem}{Lemma} \begin{lem}[Title] Text. \label{k} \end{lem}", "k"),
        ("a.tex", r"\begin{block}{Lemma 2} Text. \end{block}", ""),
        ("a.tex", r"\noindent\textbf{Lemma 2.1 (Title).} Text.", ""),
        ("a.qmd", "::: {#lem-k}\nText.\n:::", "lem-k"),
        ("a.Rmd", "::: {.lemma #k}\nText.\n:::", "lem:k"),
        ("a.Rmd", "```{lemma, k, name='Title'}\nText.\n```", "lem:k"),
        ("a.md", "```{prf:lemma} Title\n:label: k\nText.\n```", "k"),
        ("a.md", "**Lemma:** Text.", ""),
    ],
)
def test_a_lemma_has_its_label(file, text, label):
    assert [(b.kind, b.label) for b in scan_text(text, file).blocks if isinstance(b, Open)] == [("lemma", label)]


def test_a_run_in_head_lasts_until_the_next():
    text = "**Theorem.** A.\n\n*Proof.* B $x \\quad \\square$\n\nC.\n\nTheorem 3.2 gives D."
    assert outline(text, "a.md") == (
        r"<theorem> Theorem. A. </theorem> <proof> Proof. B [x \quad \square] </proof> C. Theorem 3.2 gives D."
    )


def test_the_label_of_a_figure_is_not_that_of_its_section():
    text = r"\section{A}\label{a} \section{B} Text." + "\n\n" + r"\begin{figure}\caption{C}\label{c}\end{figure}"
    assert [block.label for block in scan_text(text, "a.tex").blocks if isinstance(block, Open)] == ["a", ""]


def test_text_inside_a_display_is_prose():
    text = r"\begin{align} a &= b \\ \intertext{since $x > 0$,} &= c \footnote{If $y = 1$.} \end{align}"
    assert outline(text) == r"[[a &= b \\]] since [x > 0] , [[&= c]] (If [y = 1] .)"
    assert [b.continues for b in scan_text(text, "a.tex").blocks if isinstance(b, Formula)] == [0, 0, 1, 0]
    assert formulas(r"\[ a \] \[ = b \]") == ["a", "= b"]
