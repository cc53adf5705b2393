"""What the common tools and packages typeset."""

import pytest
from outlines import formulas, outline, warnings

from symverify.syntax import latex


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("a.md", '??? done "Title"\n    a\n\n\n    $$x$$\nb', "<done:Title> Title a [[x]] </done> b"),
        ("a.md", '=== "One"\n\n    $x$', "<tab:One> One [x] </tab>"),
        ("a.qmd", "a.  One\n\n    $$x$$\n\n(ii) Two\n(@) Three", "* One [[x]] * Two * Three"),
        ("a.qmd", "As in\n(2) we have $x$", "As in (2) we have [x]"),
        ("a.qmd", "Term\n\n:   One\n\n    $$x$$", "* Term / One [[x]]"),
        ("a.qmd", "A.[^n]\n\n[^n]: B.\n\n    $$x$$", "A. B. [[x]]"),
        ("a.Rmd", "```{block2, type='rmdnote'}\n$x$\n```", "<rmdnote> [x] </rmdnote>"),
        ("a.Rmd", "\\begin{theorem}\n$x$\n\\end{theorem}", "<theorem> [x] </theorem>"),
        ("a.md", "{% math %}x{% endmath %} {% m %}y{% em %}", "[[x]] [y]"),
        ("a.md", '<script type="math/tex; mode=display">x</script> {{< katex >}}y{{< /katex >}}', "[[x]] [y]"),
        ("a.md", "---\nlayout: a\n---\n* \\$$x$$ b", "* [x] b"),
        ("a.md", r"\begin{align} \\{a\\} \\\ b \end{align}", r"[[\{a\} \\\ b]]"),
        ("a.md", r"\begin{align} a \\{b} \end{align}", r"[[a \\{b}]]"),
        ("a.md", r"\\[ \\frac{a}{b} \\\\ \\pi \\]", r"[[\frac{a}{b} \\ \pi]]"),
        ("a.md", "```{math} a\n\nb\n```", "[[a]] [[b]]"),
        ("a.md", "```{math}\n\\begin{aligned} a\n\nb \\end{aligned}\n```", r"[[\begin{aligned} a b \end{aligned}]]"),
        ("a.md", "| a |\n|---|\n| $P(A \\| B)$ |", "| a | [P(A | B)] |"),
        ("a.qmd", "| a |\n|---|\n| $\\|x\\|$ |", r"| a | [\|x\|] |"),
        ("a.md", "$$a =$$\n\n$$= b$$\n\n$$c$$", r"[[a = \\ = b]] [[c]]"),
        ("a.Rmd", "$x = `r d$y`$ and $$`{python} z`$$", r"[x = \Sexpr{1:6}] and [[\Sexpr{1:21}]]"),
        ("a.Rnw", r"$x = \Sexpr{d$y %% 2}$", r"[x = \Sexpr{1:6}]"),
        ("a.tex", r"\newenvironment{e}{\equation}{\endequation}\begin{e}x\end{e}", "<e> [[x]] </e>"),
        ("a.tex", "$$\\begin{matrix}a\n\nb\\end{matrix}$$", r"[[\begin{matrix}a b\end{matrix}]]"),
    ],
)
def test_structure(file, text, expected):
    assert outline(text, file) == expected
    assert not warnings(text, file)


@pytest.mark.parametrize(
    "preamble",
    [
        r"\def\loop#1{\ifx\loop#1\else\one{#1}\expandafter\loop\fi}"
        r"\def\one#1{\expandafter\def\csname v#1\endcsname{[#1]}}\loop abc\loop",
        r"\foreach \x in {a,...,c}{\expandafter\xdef\csname v\x\endcsname{[\x]}}",
        r"\@for\x:=a,b,c\do{\expandafter\edef\csname v\x\endcsname{[\x]}}",
        r"\@tfor\x:=abc\do{\expandafter\edef\csname v\x\endcsname{[\x]}}",
        r"\def\one#1{\csdef{v#1}{[#1]}}\forcsvlist{\one}{a, b, c}",
    ],
)
def test_loops_define_families(preamble):
    assert formulas(rf"\documentclass{{a}}{preamble}\begin{{document}}$\va\vb\vc$") == ["[a][b][c]"]


@pytest.mark.parametrize(
    ("preamble", "source", "plain"),
    [
        (r"\usepackage{physics}", r"\abs{x + 1} \norm*{y} \qty(a + b)", r"|x + 1| \|y\| (a + b)"),
        (r"\usepackage{physics}", r"\pdv[2]{f}{x} + \dv{x} g", r"\frac{\partial^2 f}{\partial x^2} + \frac{d}{dx} g"),
        (r"\usepackage{physics}", r"\pdv{f}{x}{y}", r"\frac{\partial^2 f}{\partial x \partial y}"),
        (r"\usepackage{physics}", r"\int_0^1 x \dd{x} = \eval{x^2}_0^1", r"\int_0^1 x \,dx = \left. x^2 \right|_0^1"),
        (r"\usepackage{physics}", r"\mqty((a) & b)", r"\begin{pmatrix} a & b \end{pmatrix}"),
        (r"\usepackage{commath}", r"\od{f}{x} \del{a + b}", r"\frac{df}{dx} (a + b)"),
        (r"\DeclarePairedDelimiterXPP\p[1]{P}(){}{#1}", r"\p*{X > 0}", "P(X > 0)"),
        (r"\NewDocumentCommand\e{e_ d()}{E\IfValueT{#1}{_{#1}}[#2]}", r"\e(X) + \e_q(f(X))", "E[X] + E_q[f(X)]"),
        (r"\def\v#1{\ifcat\noexpand#1\relax\bar{#1}\else\hat{#1}\fi}", r"\v\mu + \v{x}", r"\bar\mu + \hat x"),
        (r"\def\ind{\mathpalette\draw{\perp}}", r"X \ind Y", r"X \perp Y"),
    ],
)
def test_packages(preamble, source, plain):
    (text,) = formulas(f"{preamble}${source}$")
    assert latex.parse(text) == latex.parse(plain)


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("a.md", "Text\n\n    $$a = b$$\n\n    $$c = d$$", "indented"),
        ("a.md", r"So [ \frac{a}{b} = \sum c ]", "outside any formula"),
        ("a.tex", r"\begin{strange} \frac{a}{b} = \sum c \end{strange}", "outside any formula"),
        ("a.Rmd", "```{strange}\n$$a = b$$\n```", "taken for code"),
    ],
)
def test_mathematics_that_gave_no_formula_is_reported_once(file, text, cause):
    (message,) = warnings(text, file)
    assert cause in message


def test_a_byte_matters_only_inside_a_formula(scanned):
    found, notices = scanned({"a.tex": "% Lévy\nHölder: $a = b$ and $c = 2 × d$".encode("latin-1")})
    good, bad = (latex.read(text.removeprefix("a.tex: "))[0] for text in found)
    assert not notices and good.node is not None
    assert "UTF-8" in bad.sides[1].error.message
