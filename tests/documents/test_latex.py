from itertools import pairwise

import pytest
from outlines import formulas, formulas_of, outline, signs, warnings

from symverify.documents.scan import scan_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Let $x>0$ and \(y\), so \[a\] or $$b$$.", "Let [x>0] and [y] , so [[a]] or [[b]] ."),
        ("$a$$b$", "[a] [b]"),
        (r"\emph{Very} \textcolor{red}{red}\label{x}, see \eqref{y}~and 5\%.", "Very red, see [ref] and 5%."),
        (r"Let $x$\footnote{or $y$} be", "Let [x] (or [y] ) be"),
        (r"\begin{itemize}\item<1-> a \item[b)] c\end{itemize}", "* a * b) c"),
        (r"\begin{tabular}{ll} a & $b$ \\ c & d \end{tabular}", "| a | [b] | c | d"),
        (r"\begin{minipage}[t]{0.5\textwidth}a\end{minipage}", "a"),
        (r"\def\a{\hsize=2cm plus 1fil\setbox0=\hbox{--}}\a \vskip .5em 3 in all\kern1pt, $x$", "3 in all, [x]"),
        (r"\sout{$1=2$} no", "<mistake> [1=2] </mistake> no"),
        (r"$x \text{ if $y>0$}$", r"[x \text{ if $y>0$}]"),
        (r"\ensuremath{x=1}", "[x=1]"),
        (
            r"\section{A}a\subsection*{B}b\section[c]{C $x$}",
            "<section:A> A a <section:B> B b </section> </section> <section:C x> C [x] </section>",
        ),
        (
            r"\newtheorem{thm}{Theorem}[section]\begin{thm}[Bayes]a\end{thm}\begin{proof}b\end{proof}",
            "<theorem:Bayes> Bayes a </theorem> <proof> b </proof>",
        ),
        (
            r"\begin{frame}[t]\frametitle{T}\begin{alertblock}{No}a\end{alertblock}\end{frame}",
            "<frame:T> T <alertblock:No> No a </alertblock> </frame>",
        ),
        (r"\frame{$x$}\begin{vbframe}{T}\end{vbframe}", "<frame> [x] </frame> <frame:T> T </frame>"),
        (
            r"\newtcolorbox{oops}[1][]{colback=red, title={A slip}, #1}\begin{oops}$a$\end{oops}",
            "<oops> <tcolorbox:A slip> A slip [a] </tcolorbox> </oops>",
        ),
        (r"\declaretheorem[name=Lemma]{lem}\begin{lem}[label=a]b\end{lem}", "<lemma> b </lemma>"),
        (r"\begin{proof}a \end{lemma} b", "<proof> a b </proof>"),
        (
            "\\documentclass{article}\\title{$a=b$}\n% symverify: assume x>0\n\\begin{document}c\\end{document}$d$",
            "!assume(x>0) c",
        ),
    ],
)
def test_structure(text, expected):
    assert outline(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        r"It costs \$5, or \$6.",
        "% $1=2$",
        r"\verb|$1=2$| \lstinline{$1=2$} \url{a$b=c$%}",
        r"\begin{verbatim}$1=2$\end{verbatim}",
        "\\begin{lstlisting}[language=R]\nx$a = y$b\n\\end{lstlisting}",
        r"\begin{comment}$1=2$\end{comment}",
        r"\iffalse $1=2$ \ifnum1=1 \else \fi $3=4$ \fi",
        r"\if0 $1=2$ \fi",
        r"\begin{tikzpicture}\draw ($(a)+(b)$);\end{tikzpicture}",
        r"\begin{algorithmic}\State $i = i + 1$\end{algorithmic}",
        r"\lstnewenvironment{R}{}{}\begin{R}x$a = y$b\end{R}",
        r"\newenvironment{hide}{\begin{comment}}{\end{comment}}\begin{hide}$1=2$\end{hide}",
        "<<chunk>>=\nx$a = y$b\n@",
    ],
)
def test_what_is_not_maths(text):
    assert formulas(text + "\n$z$") == ["z"]
    assert not warnings(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newcommand{\f}[2]{#2-#1} $\f{a}{b}\f12$", "b-a2-1"),
        (r"\newcommand\x[1][i]{x_{#1}} $\x+\x[j]$", "x_{i}+x_{j}"),
        (r"\def\a{\alpha} $\a x\a{}$", r"\alpha x\alpha{}"),
        (r"\def\a#1{\alpha#1} $\a x$", r"\alpha x"),
        (r"\def\p(#1,#2){#1^#2} $\p(a,{bc})$", "a^bc"),
        (r"\let\old\sum \renewcommand\sum{\old\limits} $\sum$", r"\sum\limits"),
        (r"\def\a{1}\let\b=\a\edef\c{\a}\def\a{2} $\a\b\c$", "211"),
        (r"\def\a{1}\providecommand\a{2} $\a$", "1"),
        (r"\DeclareMathOperator*{\am}{arg\,min} $\am_x$", r"\operatorname{arg\,min}_x"),
        (r"\DeclarePairedDelimiter\ab{|}{|} $\ab*{x}\ab[\big]{y}$", r"\left|x\right|\left|y\right|"),
        (r"\DeclarePairedDelimiterX\ip[2]{(}{)}{#1,#2} $\ip{a}{b}$", r"\left(a,b\right)"),
        (r"\NewDocumentCommand\E{s o m}{E\IfValueT{#2}{_#2}\IfBooleanTF{#1}{(#3)}{[#3]}} $\E{X}\E*[p]Y$", "E[X]E_p(Y)"),
        (r"\def\E#1{E\ifthenelse{\equal{#1}{}}{}{_#1}\ifblank{#1}{!}{}} $\E{}\E p$", "E!E_p"),
        (r"\def\E#1{E\ifx\relax#1\relax\else_#1\fi} $\E{}\E\theta$", r"EE_\theta"),
        (r"\ifx\a\undefined\def\a{1}\fi\ifx\a\undefined\def\a{2}\fi $\a$", "1"),
        (r"\def\sqrt{\mathpalette\mine} $\sqrt x$", r"\sqrt x"),
        ("\\newcommand\\fig[2][]{#2}\\fig[$x$\n\n$y$]{$z$}", "z"),
        (r"$x^\alert{ab}\pause[3]$", "x^{ab}"),
        (r"\def\n{\@ifstar{a}{b}} $\n*\n$", "ab"),
        (r"\def\s{a+b} $\frac\s\s+\hat\s+\frac{1}\s$", r"\frac{a+b}{a+b}+\hat{a+b}+\frac{1}{a+b}"),
        (r"\newcommand\R{\ensuremath{\mathbb{R}}\xspace} $\R$", r"\mathbb{R}"),
        (r"\def\m#1{\expandafter\def\csname b#1\endcsname{\mathbf{#1}}}\m{x} $\bx$", r"\mathbf{x}"),
        (r"\def\o#1{\def\i##1{#1##1}}\o{a} $\i b$", "ab"),
        (r"\def\a{1}{\def\a{2}}\begin{center}\def\a{3}\end{center} $\a$", "1"),
        (r"\def\a{1}{\gdef\a{2}} $\a$", "2"),
        (r"\def\a{1}\ifdefined\a\def\b{2}\else\def\b{3}\fi $\b$", "2"),
        (r"\documentclass{x}\newif\ifq\qtrue\ifq\def\a{1}\else\def\a{2}\fi\begin{document}$\a$", "1"),
        (r"\documentclass{x}\AtBeginDocument{\def\a{1}}\begin{document}$\a$", "1"),
        (r"\newif\ifsolutions \ifsolutions $a$ \fi", "a"),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a=b\ee", "a=b"),
        (r"\newcommand\al[1]{\begin{align*}#1\end{align*}} \al{a&=b\\&=c}", r"a&=b\\&=c"),
        (r"\newenvironment{eq}{\[}{\]} \begin{eq}a\end{eq}", "a"),
        (r"\newenvironment{m}{\begin{pmatrix}}{\end{pmatrix}} $\begin{m}a\end{m}$", r"\begin{pmatrix}a\end{pmatrix}"),
        (r"\NewEnviron{eq}{\[\BODY\]} \begin{eq}a\end{eq}", "a"),
        (r"\def\({\left(}\def\){\right)} $\(a\)$", r"\left(a\right)"),
        (r"\begin{alignat*}{2}a&=b\end{alignat*}", "a&=b"),
        (r"$a\uncover<2->{=b}\pause=\alert<3>{c}$", "a=b=c"),
        ("$a% no\n  +b$", "a+b"),
    ],
)
def test_macros(text, expected):
    assert formulas(text) == [expected]
    assert not warnings(text)


def test_positions_point_into_the_source():
    text = "\\def\\al#1{\\begin{align}#1\\end{align}}\\def\\t{\\hat\\theta}\\def\\is{=}\n\\al{\\t + 1\n  &= é \\is \\t}"
    first, second = signs(text)
    assert (first.line, first.column, first.first_line, first.last_line) == (3, 4, 2, 3)
    assert (second.line, second.column) == (3, 8)
    assert first.text == "\\t + 1\n  &= é \\is \\t"


def test_a_macro_call_is_quoted_whole():
    assert [step.text for step in signs(r"\def\abs#1{|#1|} $\abs{x} = \abs{-x}$")] == [r"\abs{x} = \abs{-x}"]


def test_directives():
    text = "\\def\\R{\\mathbb{R}}\n%% Symverify: assume $x \\in \\R$ % why\n% symverify: ignore\n% symmetric: no\n$a$"
    assert outline(text) == r"!assume(x \in \mathbb{R}) !ignore() [a]"
    assert not warnings(text)


@pytest.mark.parametrize("comment", ["% symverfy: ignore", "% symverify ignore", "% symverify assume x > 0"])
def test_a_mistyped_directive_is_reported(comment):
    assert "not a directive" in warnings(comment)[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\def\a{\a} $\a = 1$", "calls itself"),
        (r"\def\a{x\b}\def\b{\a y} $\a = 1$", "calls itself"),
        (r"\def\a#1{\a{#1#1}} $\a x = 1$", "expands past"),
        (r"\def\a#1{#1#1} $\a\a = 1$", "expands past"),
        ("$" + "{" * 10_000 + "x" + "}" * 10_000 + " = 1$", "nested deeper"),
        ("$" + r"\frac{" * 5_000 + "x" + "}{2}" * 5_000 + " = 1$", "nested deeper"),
        ("$" + "x+" * 30_000 + "x = 1$", "longer than"),
        ("$x = 1", "never closed"),
        (r"\begin{align} x = 1 \section{}", "never closed"),
        (r"$x = \ifnum 1>0 a\else b\fi$", "only TeX"),
        (r"\iftoggle{t}{\def\a{1}}{\def\a{2}}\ifbool{t}{\gdef\a{1}}{\gdef\a{2}} $\a = 1$", "only TeX"),
        (r"\ifpdf\def\a{1}\else\def\a{2}\fi $\a = 1$", "only TeX"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_formula_is_refused_and_hides_no_other(text, cause):
    document = scan_text(text + "\n\n$y = 2$", "note.tex")
    bad, good = formulas_of(document)
    assert cause in bad.problem
    assert cause in document.notices[0].message
    assert (good.text, good.problem) == ("y = 2", "")


@pytest.mark.parametrize(
    "text", [r"\let\(\ensuremath \(a", r"\let\fi\ifthenelse \ifthenelse abc", r"\let\else\ifbool \else abc"]
)
def test_a_command_that_is_let_to_what_calls_it_is_refused(text):
    assert "calls itself" in warnings(text)[0]


def test_macros_that_double_are_refused():
    names = "abcdefghijklmnopqrstuvwxyz"
    text = "".join(rf"\def\m{a}{{\m{b}\m{b}}}" for a, b in pairwise(names)) + r"\ma $y$"
    assert "expands past" in warnings(text)[0]
    assert formulas(text) == ["y"]


@pytest.mark.parametrize("file", ["a.tex", "a.md"])
def test_a_formula_that_comes_again_has_its_own_place_and_macros(file):
    text = "\\def\\a{1}\n$\\a = x$\n\n $\\a = x$\n\n\\def\\a{2}\n$\\a = x$"
    assert formulas(text, file) == formulas("\n" + text, file) == ["1 = x", "1 = x", "2 = x"]
    assert [(step.line, step.column, step.text) for step in signs(text, file)] == [
        (line, column, r"\a = x") for line, column in ((2, 5), (4, 6), (7, 5))
    ]
