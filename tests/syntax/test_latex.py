"""Single formulas, each against its tree."""

import pytest

from symverify.syntax import latex
from symverify.syntax.errors import FormulaError
from symverify.syntax.latex import Notation

READINGS = [
    (r"-2x^2 + \frac12", "add(neg(mul(2, pow(x, 2))), div(1, 2))"),
    (r"a/b \cdot c", "mul(div(a, b), c)"),
    (r"1/2 x", "mul(div(1, 2), x)"),
    (r"1/4n", "div(1, mul(4, n))"),
    (r"x^2/2\sigma^2", "div(pow(x, 2), mul(2, pow(sigma, 2)))"),
    (r"x - \underbrace{a + b}_{=c}", "add(x, neg(a), b)"),
    (r"{n \choose k} n!", "mul(binomial(n, k), factorial(n))"),
    (r"\sqrt[3]{x} \lceil y \rceil", "mul(root(x, 3), ceil(y))"),
    (r"1{,}000 + 0{,}5 + 10,000 + 1\,000 + 13.5\%", "add(1000, 1/2, 10000, 1000, 27/200)"),
    (r"x \in [0,100]", "in(x, interval[[]](0, 100))"),
    ("θ̂ − μ² ≤ √n·½ + x₁", r"le(add(\hat{theta}, neg(pow(mu, 2))), add(mul(sqrt(n), div(1, 2)), index(x, 1)))"),
    (r"\widehat{\theta_n} - f_m^\star", r"add(index(\hat{theta}, n), neg(index(f^*, m)))"),
    (r"\bm{\hat\beta} - \hat{\boldsymbol\beta}", r"add(\hat{\mathbf{beta}}, neg(\hat{\mathbf{beta}}))"),
    (r"x^2_i k_\text{post} x_{ij}", r"mul(pow(index(x, i), 2), k_\text{post}, index(x, i, j))"),
    (r"x^{(i)}_j", "index[super](index(x, j), i)"),
    (r"p(1-p) f(x) g(1-x)", "mul(p, add(1, neg(p)), call(f, x), call(g, add(1, neg(x))))"),
    (r"p(y|\theta, m)", "call(p, given(y, theta, m))"),
    (r"f''(x)", "call(prime(prime(f)), x)"),
    (r"e^x e_i \pi \pi_k", "mul(pow(e, x), index(e, i), pi, index(pi, k))"),
    (r"\log 2\pi + \log x \cdot y", "add(log(mul(2, pi)), mul(log(x), y))"),
    (r"\sin^2 x \cos x + \log_2 8", "add(mul(pow(sin(x), 2), cos(x)), log(8, 2))"),
    (r"||x| - |y|| + |a||b| + ||x||_2", "add(abs(add(abs(x), neg(abs(y)))), mul(abs(a), abs(b)), norm(x, 2))"),
    (r"P(|X| > a | Y)", "P(given(gt(abs(X), a), Y))"),
    (r"\mathbb{E}(Y-t)^2 + \mathrm{E}(X)^2", "add(E(pow(add(Y, neg(t)), 2)), pow(E(X), 2))"),
    (r"\mathbb{E} X^2 - \mathbb{V}[X]", "add(E(pow(X, 2)), neg(Var(X)))"),
    (r"\mathbf{1}\{Y < t\}", "indicator(lt(Y, t))"),
    (r"X \sim \chi^2_n", "sim(X, law[ChiSquared](n))"),
    (r"X_n \xrightarrow{d} N(0, 1)", "to[d](index(X, n), law[Normal](0, 1))"),
    (r"\sum_{i=1}^n x_i + c", "add(sum(index(x, i), i, 1, n), c)"),
    (r"\sum_i a_i + b_i", "sum_over(add(index(a, i), index(b, i)), i, true)"),
    (r"1 + r + r^2 + \dots + r^n", "add(1, sum(pow(r, i), i, 1, n))"),
    (r"1 + 3 + \dots + n", "opaque[#1](add(1, 3, dots(), n))"),
    (r"\inf_{\epsilon \le |t| \le 1} t", "inf(t, t, and(le(epsilon, abs(t)), le(abs(t), 1)))"),
    (r"\underset{x > 0}{\operatorname{argmin}} x + 1/x", "argmin(add(x, div(1, x)), x, gt(x, 0))"),
    (r"\sup\{R(h) : h \in H\}", "sup(call(R, h), h, in(h, H))"),
    (r"\lim_{x \to 0^+} x", "limit[+](x, x, 0)"),
    (r"\int_0^1 \frac{dx}{1+x}", "integral(div(1, add(1, x)), x, 0, 1)"),
    (r"\int_0^1 \int_0^y x \, dx \, dy", "integral(integral(x, x, 0, y), y, 0, 1)"),
    (r"\left[x^2\right]_0^1", "add(at(pow(x, 2), x, 1), neg(at(pow(x, 2), x, 0)))"),
    (r"\frac{d^2}{dx^2} x^3", "derivative(derivative(pow(x, 3), x), x)"),
    (r"\nabla_x x^\top A x", "gradient(mul(transpose(x), A, x), x)"),
    (r"\left. \frac{d}{dx} x^2 + x \right|_{x=1}", "at(add(derivative(pow(x, 2), x), x), x, 1)"),
    (r"\inf_{t > 0,\ |m - t| \ge 1} t", "inf(t, t, and(gt(t, 0), ge(abs(add(m, neg(t))), 1)))"),
    (r"x \downarrow 0", "to(x, opaque[#1^{+}](0))"),
    (r"Y \mid X = x \sim N(x, 1)", "sim(given(Y, eq(X, x)), law[Normal](x, 1))"),
    (r"\nabla f(x)^\top (z - x)", "mul(transpose(gradient(call(f, x))), add(z, neg(x)))"),
    (r"X \xrightarrow{L^2} 0", r"opaque[#1 \overset{\mathrm{l2}}{\to} #2](X, 0)"),
    (r"X \xrightarrow[n \to \infty]{\mathbb{P}} 0", "to[p](X, 0)"),
    (r"2 \lim_{x \to 0} x + x", "add(mul(2, limit(x, x, 0)), x)"),
    (r"\lim_{x \to 0} x + x", "limit(add(x, x), x, 0)"),
    (r"2\frac12 + 2\frac12 x", "add(add(2, div(1, 2)), mul(2, div(1, 2), x))"),
    (r"n \in \mathbb{Z}_{\ge 2}", "and(in(n, Integers), in(n, interval[[)](2, oo)))"),
    (r"A \succeq 0", "in(A, text[positive semidefinite]())"),
    (r"\begin{cases} x, & \text{if } x > 0 \\ 0 & \text{otherwise.} \end{cases}", "piecewise(x, gt(x, 0), 0, true)"),
    (r"a, b > 0", "and(gt(a, 0), gt(b, 0))"),
    (r"\forall x > 0: x \ne 0", "forall(ne(x, 0), x, gt(x, 0))"),
    (r"x^3 > 0 \text{ if } x > 0", "implies(gt(x, 0), gt(pow(x, 3), 0))"),
    (r"X, Y \text{ independent}", "indep(X, Y)"),
    (r"R : H \to \mathbb{R}", "maps(R, H, Reals)"),
]


@pytest.mark.parametrize(("source", "tree"), READINGS)
def test_reading(source, tree):
    assert repr(latex.parse(source)) == tree


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"x + \foo", r"\foo is not known"),
        (r"(x + 1", "has no partner"),
        (r"\frac{1}{2", "is missing"),
        (r"2^10", "put the number in braces"),
        (r"x +", "a term is missing"),
        (r"\int_0^1 x", "no differential"),
        (r"x > 0 \text{ almost never}", "not understood"),
        (r"\nabla_x^\cancel f", "nothing follows"),
        (r"1 2", "side by side"),
        ("{" * 10_000 + "x" + "}" * 10_000, "nested at most"),
        ("(" * 10_000 + "x" + ")" * 10_000, "nested at most"),
        ("-" * 5000 + "x", "nested at most"),
        ("x" + "/x" * 5000, "nested at most"),
        ("x" + "!" * 5000, "nested at most"),
        (r"\log" * 5000 + " x", "nested at most"),
        ("(" * 13 + "a" + (")" + "/b" * 39) * 13, "nested too deeply"),
        ("|a" * 20_000, "has no partner"),
        ("9" * 5000, "at most 1000 digits"),
        ("x+" * 50_000, "at most 50000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_refusal(source, message):
    with pytest.raises(FormulaError) as refusal:
        latex.parse(source)
    assert message in refusal.value.message


def test_notation_settles_calls_and_usual_meanings():
    assert latex.parse("a(x+1)", Notation(functions=frozenset("a"))).op == "call"
    assert latex.parse("f(x+1)", Notation(values=frozenset("f"))).op == "mul"
    assert latex.parse("f(x) := 1", Notation(values=frozenset("f"))).args[0].op == "call"
    assert latex.parse(r"\log p(x)", Notation(values=frozenset("p"))).args[0].op == "call"
    assert latex.parse("e^2", Notation(values=frozenset("e"))).args[0].op == "sym"
    assert latex.parse("x^T", Notation(values=frozenset("T"))).op == "pow"


def test_notation_is_learnt_from_hypotheses():
    known = latex.notation_of(map(latex.parse, [r"P \in \mathbb{R}^{n \times n}", r"m(t) := t^2"]))
    assert [latex.parse(source, known).op for source in ("P(x - y)", "m(1 - t)")] == ["mul", "call"]


@pytest.mark.parametrize(
    ("source", "kind", "other"),
    [
        ("a(b+c)", "product", "call(a, add(b, c))"),
        ("f(x)", "call", "mul(f, x)"),
        ("a/bc", "slash", "mul(div(a, b), c)"),
        (r"\ln x y", "scope", "mul(log(x), y)"),
        (r"\log x", "base", "log(x, 2)"),
        (r"\mathbb{E}(X+Y)^2", "scope", "pow(E(add(X, Y)), 2)"),
        ("x^i", "superscript", "index[super](x, i)"),
        ("1{,}250", "number", "5/4"),
    ],
)
def test_a_guess_can_be_overruled(source, kind, other):
    (guess,) = latex.read(source)[0].sides[0].guesses
    assert guess.kind == kind
    assert repr(latex.parse(source, Notation().overruling(guess))) == other != repr(latex.parse(source))


def test_decimals_keep_their_digits():
    assert [latex.parse(source).style for source in ("0.50", "0{,}50", r"13.50\%")] == ["0.50", "0.50", "13.50%"]
