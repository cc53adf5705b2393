"""Spellings that are easily misread, each beside its look-alike."""

import pytest

from symverify.syntax import latex
from symverify.syntax.printer import plain


def trees(source):
    return [statement.node for statement in latex.read(source)]


def outline(source, notation=latex.Notation()):  # noqa: B008
    return " ; ".join(f"{each.link} {plain(each.node)}".strip() for each in latex.read(source, notation))


@pytest.mark.parametrize(
    ("source", "same"),
    [
        (r"\left.2 u\right|_{u=1}", r"\left. 2u \right|_{u=1}"),
        (r"\frac{d^2 h}{du^2}(u)", r"\frac{d^2}{du^2} h(u)"),
        (r"\frac{df}{dx}(0)", r"\left.\frac{d}{dx} f(x)\right|_{x=0}"),
        (r"\frac{dy}{dx}(1 + x)", r"\frac{dy}{dx} \cdot (1 + x)"),
        (r"r[n] + \mathsf{V}[X]", r"r(n) + \operatorname{Var}(X)"),
        (r"a[b + c]", r"a \cdot (b + c)"),
        (r"W_j^1 + p^1", r"W_j^{(1)} + (p)^1"),
        (r"x^{k+1} = x^k - \rho^k", r"x^{(k+1)} = x^{(k)} - (\rho)^k"),
        (r"x^{k+1} = x^k x", r"(x)^{k+1} = (x)^k x"),
        (r"Y^{1,0} + z^{\prime 2}", r"Y^{(1,0)} + (z')^2"),
        (r"\int_0^1 dx \, x^2", r"\int_0^1 x^2 \, dx"),
        (r"\abs{x + 1} y + \E{X} Y + \norm{v}", r"|x + 1| y + E[X] Y + \|v\|"),
        (r"\log{a + b} + \sin{x} y", r"\log(a + b) + \sin(x) y"),
        (r"2<a, b> = <c, d>", r"2 \langle a, b \rangle = \langle c, d \rangle"),
        (r"0 < a, b > -1", r"0 < a \text{ and } b > -1"),
        (r"P(X > 1 \cap Y > 1)", "P(X > 1, Y > 1)"),
        (r"X_n \to_p 0", r"X_n \xrightarrow{p} 0"),
        (r"X \mathop\sim\limits^{iid} Y", r"X \overset{iid}{\sim} Y"),
        (r"\underset{n \times p}{X} \textbf{v} \upmu", r"X \mathbf{v} \mu"),
        (r"a = \only<1>{b}\only<2>{c} + \alt<2>{d}{e}", "a = c + d"),
        (r"[a \quad b + c]", r"\begin{bmatrix} a & b + c \end{bmatrix}"),
        (
            r"\left|{\begin{array}{c|c} 1 & 0 \\ \hline 0 & 1 \end{array}}\right|",
            r"\begin{vmatrix}1&0\\0&1\end{vmatrix}",
        ),
        (r"a_0 + a_1 x + \dots + a_n x^n", r"a_0 + \sum_{i=1}^n a_i x^i"),
        (r"1 + x + x^2 + x^3 + \dots", r"1 + \sum_{i=1}^\infty x^i"),
        (r"x_1 + x_2 + \cdots", r"\sum_{i=1}^\infty x_i"),
        (r"1\{X = k\} + \widehat{se}(a + b)", r"\mathbf{1}\{X = k\} + \widehat{\mathrm{se}}(a + b)"),
        (r"LATE + Val(x) + ABCD", r"\mathrm{LATE} + \mathrm{Val}(x) + A B C D"),
        (r"\mbox{\boldmath$\beta$} \mbox{\bf x} X^{\text{\sf T}}", r"\bm\beta \mathbf{x} X^\top"),
        (r"\mathbb{V}\mathrm{ar}(X) + 1\!\!1\{x \in {\rm I\!R}\}", r"\Var(X) + \mathbb{1}\{x \in \mathbb{R}\}"),
        (r"X \buildrel iid \over \sim Y", r"X \overset{iid}{\sim} Y"),
        (r"\pmatrix{a & b \cr c & d}", r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}"),
        (r"\cases{1 & if $x > 0$ \cr 0 & otherwise}", r"\begin{cases} 1 & x > 0 \\ 0 & \text{else} \end{cases}"),
        (r"\mid x \mid + \parallel y \parallel + P(A \mid B)", r"|x| + \|y\| + P(A | B)"),
        (r"\sum_1^n x_i", r"\sum_{i=1}^n x_i"),
        (r"\sum_{i=1, i \ne j}^n x_i", r"\sum_{1 \le i, i \le n, i \ne j} x_i"),
        (r"x \in ]0, 1[ \cup [2, 3[", r"x \in (0, 1) \cup [2, 3)"),
        (r"a = 1 \ if \ x > 0", r"a = 1 \text{ if } x > 0"),
        (r"P(X = 1 \text{ and } Y = 2)", "P(X = 1, Y = 2)"),
        (r"a \dot= n \% 2", r"a \approx n \bmod 2"),
        (r"\overline{\lim} a + \text{plim} b", r"\limsup a + \plim b"),
        (r"x \in \mathbf{R}^n", r"x \in \mathbb{R}^n"),
        (r"X \perp\kern-5pt\perp Y", r"X \perp Y"),
    ],
)
def test_two_spellings(source, same):
    assert trees(source) == trees(same) != [None]


@pytest.mark.parametrize(
    ("source", "statements"),
    [
        (r"a = 0 ~~~~ b = 1 \;\; c = 2 \ \ \ d = 3", "a = 0 ; b = 1 ; c = 2 ; d = 3"),
        (r"a = b \, c \hspace{1pt} g \;\; = h", "a = b*c*g = h"),
        (r"x_i = 0 \ i = 1, \dots, n", "x_i = 0 ; for i in {1, ..., n}"),
        (r"& x \le 2 \\ & x, y \ge 0", "x <= 2 ; x >= 0 and y >= 0"),
        (r"a &= b \\ &\quad c \\ g & h", "a = b*c ; g*h"),
        (r"\forall i \quad a \le b, \quad k = 0, 1", "forall i ; a <= b ; for k in {0, 1}"),
        (r"a = b \text{ ($X$ is small)}", "a = b ; X"),
        (r"a = \\ = b - \\ - c", "a = b - c"),
        (r"x_1 &= a \\ &\vdots \\ x_n &= b", "x_1 = a ; x_n = b"),
        (r"1) \; x = 1 \\ (b) \quad y = 2", "x = 1 ; y = 2"),
        (r"\text{s.t.: } & a \le b \\ & c = 1 \\ \text{so } & d = 1", "if a <= b ; if c = 1 ; implies d = 1"),
        (r"\left\{\begin{array}{l} a = 1 \\ b = 2 \end{array}\right.", "a = 1 ; b = 2"),
        (r"\begin{cases} a + b &= 1 \\ b &< 2 \end{cases}", "a + b = 1 ; b < 2"),
        (r"a &= \frac{b}{c} & \text{$s$s drop out} \\", "a = b/c ; s"),
        (r"Y \mid X = x, t \sim N(x, t)", "Y | X = x, t ~ Normal(x, t)"),
        (r"a = 1 \quad\to\quad b = 2", "a = 1 ; implies b = 2"),
        (r"P(\forall x \in S, a < x) = 1", "P(a < x for all x in S) = 1"),
    ],
)
def test_statements(source, statements):
    assert outline(source) == statements


@pytest.mark.parametrize(
    "source",
    [
        r"1 + 2 + 4 + \dots",
        r"1 + x + x^2 + \dots",
        r"1 + x + \frac{x^2}{2} + \dots",
        r"x + \dots + x^n",
        r"\frac{\partial f}{\partial x}(a, b)",
        r"f(x) \to \min_x",
        r"C \to \mathbb{R}",
        r"X \le_{st} Y",
        r"a \overset{c}{=} b",
        r"a \equiv b \pmod{n}",
        r"f(x-)",
        r"\#\{i : x_i > 0\} = 2",
        r"\partial_i f",
        r"\sum_1^n x_{ij}",
        r"\int f \, d\mathbb{P}",
        r"{}_nC_k",
        r"\Sexpr{1:1}",
        r"\mathbb{R}^n_+",
        r"\begin{cases} a \\ b \end{cases}",
        r"d\langle P, Q \rangle = \langle dP, Q \rangle",
    ],
)
def test_what_has_no_meaning_here_is_opaque(source):
    (statement,) = latex.read(source)
    assert "opaque" in statement.node.ops


def test_a_formula_that_is_written_to_be_checked_has_powers_and_products():
    assert plain(latex.parse(r"X^1 + x^{k+1} + x^k")) == "X^1 + x^(k + 1) + x^k"
    assert plain(latex.parse(r"a(b) + a[b]", latex.Notation(values=frozenset("a")))) == "a*b + a*b"


def test_chi_is_not_chi_squared():
    assert [latex.parse(rf"X \sim \chi{power}_k").args[1].op for power in ("", "^2")] == ["index", "law"]


def test_a_sign_in_the_braces_of_an_unknown_command_is_no_step():
    (statement,) = latex.read(r"m = \expect{u \mid A = 1}{B \\ = 2}")
    assert len(statement.signs) == 1 and r"\expect" in statement.sides[1].error.message


@pytest.mark.parametrize(
    ("source", "kind", "other"),
    [
        (r"W_j^0", "superscript", "W_j^0"),
        (r"Y(0)", "call", "Y*0"),
        (r"r[n]", "call", "r*n"),
        (r"\frac{df}{dx}(x)", "call", "Derivative(f, x)*x"),
        (r"\exp{1 + 1}", "scope", "exp(1) + 1"),
        (r"[a \quad b]", "gap", "a*b"),
    ],
)
def test_both_readings_are_recorded(source, kind, other):
    (side,) = latex.read(source)[0].sides
    notation = latex.Notation().overruling(next(guess for guess in side.guesses if guess.kind == kind))
    assert outline(source, notation) == other != outline(source)
