"""Claims that invite a wrong verdict. Each row is a claim and its assumptions."""

import contextlib

import pytest
import sympy as sp

import symverify as sv

VECTOR, SAMPLE = r"x \in \mathbb{R}^n", r"X_1, \dots, X_n \overset{iid}{\sim} N(0, 1)"
SCALED = [r"X \sim N(0, 1)", "$Y = t X$"]
CURVED = [r"X \sim N(\theta, v)", r"v = \theta^2", r"\theta > 0"]
IMAGE = [r"A \in \mathbb{R}^{2 \times 2}", r"x \in \mathbb{R}^2", r"y \in \mathbb{R}^2", "$y = A x$"]
SHIFTED = r"X_1, \dots, X_n \overset{iid}{\sim} N(\theta, 1)"
MEAN = r"\bar x = \frac{1}{n} \sum_{i=1}^n x_i"
LAYER = ["z := w*x + b", "L := (z - y)^2"]
g, Y = sp.Function("g", positive=True), sp.IndexedBase("Y", positive=True)
k, n = sp.symbols("k n", integer=True, positive=True)


def positive(term):
    return sp.Gt(term, 0, evaluate=False)


PROVED = [
    (positive(g(k) + g(n)),),
    (positive(sp.Sum(Y[k], (k, 1, n))),),
    (positive(sp.Symbol("q", zero=False) ** 2),),
    (positive(1 - sp.Symbol("q", positive=False)),),
    (positive(sp.Symbol("θ")), "theta > 1"),
    (positive(sp.Symbol("x_{1}")), r"x_1 \ge 1"),
    (positive(sp.Symbol(r"\hat{\theta}")), r"\hat\theta \ge 1"),
    ("f(3) == 9", "x := 2", "f(x) := x^2"),
    ("g(2) == 5", "g(x) := Y + 1", "Y := x^2"),
    ("Derivative(x^2, x) == 4", "x := 2"),
    ("Derivative(x^3, (x, 2)) == 12", "x := 2"),
    ("Derivative(u^2, u) == 2*u", "u := x^2"),
    ("Derivative(L, z) == 2*(z - y)", *LAYER),
    ("Derivative(L, w) == 2*(z - y)*x", *LAYER),
    ("Derivative(y, x) == 2*x", "y := x^2"),
    ("Derivative((t - m)^2, t) == 0", "t == m"),
    ("f(log(x), y) == y", "f(a, b) := b", "x > 0"),
    ("x_1 > 0", "x_i > 0"),
    ("a_2 == 4", "a_n := 2^n"),
    ("x in (-oo, oo)",),
    (r"\frac{d}{dt} E[Y^2] = 2 t", *SCALED),
    (r"\lim_{t \to 0} E[Y^2] = 0", *SCALED),
    (r"\operatorname{MLE}(\theta) = \bar X", SHIFTED),
    (r"\mathrm{Var}(\bar X_n) = 1/n", SHIFTED),
    (r"E[\hat p] = \theta", SHIFTED, r"\hat p = \bar X"),
    (r"\operatorname{Fisher}(\theta) = 3/\theta^2", *CURVED),
    (r"\mathrm{Cov}(X) = \Sigma", r"X \sim N(\mu, \Sigma)"),
    ("$y_2 = A_{21} x_1 + A_{22} x_2$", *IMAGE),
    (r"\sum_{t=1}^3 E[Y^2] = 14", *SCALED),
]

REFUTED = [
    (r"\operatorname{Fisher}(\theta) = 1/v", *CURVED),
    (r"\operatorname{MLE}(\theta) = 2 \bar X", SHIFTED),
    (r"\mathrm{Var}(\bar X_n) = 1", SHIFTED),
    (r"E[\hat p] = 0", SHIFTED, r"\hat p = \bar X"),
    (r"\mathrm{Cov}(X) = 0", r"X \sim N(\mu, \Sigma)"),
    ("$y_2 = A_{12} x_1 + A_{22} x_2$", *IMAGE),
    (r"\frac{d}{dt} E[Y^2] = 0", *SCALED),
    (r"\max_{1 \le x \le 3} x(3 - x) = 2",),
    (r"\mathrm{E}[2X] = \mu_X", r"\mathrm{E}[X] = \mu_X"),
    (r"x^\top x \ge 2", "$x_1 = 1$", VECTOR),
    (r"P(X > t) \le e^{-2t}", r"P(X > t) \le e^{-t}", "t > 0"),
    (positive(g(k) - 1),),
    (positive(Y[k] - Y[n]),),
    (positive(sp.Symbol("q", negative=False)),),
    ("f(3) == 4", "x := 2", "f(x) := x^2"),
    ("Derivative(x^2, x) == 0", "x := 2"),
    ("Derivative(L, z) == 0", *LAYER),
    ("f(log(x), y) == y", "f(a, b) := b"),
    ("x_1 > 1", "x_1 > 0"),
    ("f(x) > f(y)", "f(x) >= f(y)"),
    ("Sum(a_ij, (i, 1, n)) == n*a_ij", "n in Naturals"),
    ("x in (oo, oo)",),
    ("tanh(1000) == 1",),
    ("1 + exp(-10000) == 1",),
]

# False on a natural reading.
NOT_PROVED = [
    (r"\frac{\partial}{\partial x_1} (x_1 - \bar x) = 1", MEAN),
    (r"\frac{d}{d\tau} E[\tau X^2] = \sigma^2", r"X \sim N(0, \sigma^2)", r"\tau = 1/\sigma^2", r"\sigma > 0"),
    (r"\operatorname{Fisher}(\theta) = 1", r"X \sim N(\theta + m, 1)", r"m + \theta = 2"),
    (r"\frac{d}{dt} E[Y^2] = 0", *SCALED, r"Y \perp Z"),
    (r"\mathrm{Var}(X + u) = \mathrm{Var}(X)", r"X \sim \mathrm{Uniform}(0, 1)", r"u \ge X", r"E[u^2] < \infty"),
    (r"X \perp Y", r"X \sim N(0, 1)", r"Y \sim N(0, 1)", r"\mathrm{Cov}(X, Y) = 0", "$X^2 = Y^2$"),
    (r"\lim_{n \to \infty} E[\min(X, n)] < \infty", r"X \ge 0"),
    (r"X \perp Y", r"-1 \le X \le 1", r"-1 \le Y \le 1", r"X^2 \perp Y^2"),
    (r"X \perp Y", r"-1 \le X \le 1", r"-1 \le Y \le 1"),
    # The bounds in Hoeffding's lemma are constants, so X - E[X] is none.
    (r"E[\max_{1 \le i \le n} X_i] \le \sqrt{\log n}", r"X_1, \dots, X_n \overset{iid}{\sim} N(0, 1)", r"n \ge 2"),
    (r"E[e^{s X}] \le e^{s^2 / 4}", "$E[X] = 0$", r"E[e^{s X}] < \infty"),
    (r"\nabla_w \|r\|^2 = 0", r"r = 2 \cdot w", VECTOR.replace("x", "r, w")),
    (r"\mathrm{E}[X_j] = 0", SAMPLE, r"j := \arg\max_i X_i"),
    (r"\mathrm{E}[X_1 X_2 Y] = 0", SAMPLE, r"Y \sim N(0, 1)", r"X_i \perp Y", "n >= 2"),
    ("Derivative(y, x) == 0", "y == x^2"),
    ("Derivative(x^4, u) == 0", "u := x^2"),
    (r"\frac{dy}{dx} = 0",),
    ("Limit(p, n, oo) == p", "p == 1/n"),
    ("oo in Reals",),
    ("oo in [0, oo)",),
    (r"k \le 1", r"k \in \{5, \dots, 1\}"),
    (r"z^2 \ge 0", r"z \in \mathbb{C}"),
]

# True on a natural reading.
NOT_REFUTED = [
    (r"1 + 3 + 5 + \dots + (2 n - 1) = n^2", r"n \in \mathbb{N}"),
    (r"1 - \frac{1}{2} + \frac{1}{3} - \frac{1}{4} + \dots = \log 2",),
    (r"(2n)!! = 2^n n! \cdot 1", r"n \in \mathbb{N}"),
    (r"\mathrm{Cov}(1_A, 1_B) = P(A \cap B) - a b", "$P(A) = a$", "$P(B) = b$"),
    ("$(A')_{12} = A_{21}$", r"A \in \mathbb{R}^{2 \times 2}"),
    (r"\frac{\partial}{\partial x_1} \bar x = 1/n", MEAN),
    (r"E[\hat p] = \theta", r"X_1, \dots, X_n \overset{iid}{\sim} N(\theta, 1)", r"\hat p = \bar x"),
    (r"\operatorname{MLE}(\theta) = \hat\theta", SHIFTED),
    (r"\operatorname{MLE}(v) = S^2 (n-1)/n", r"X_1, \dots, X_n \overset{iid}{\sim} N(\theta, v)"),
    (r"\frac{d}{dt} E[Y^2] = 2 t", *SCALED, r"Y \perp Z"),
    ("$E[b] = 0$", "$a = b$", r"a \sim N(0, 1)"),
    (r"\max_{i \in [n]} x_i \ge x_1",),
    (r"\max_{1 \le k \le 3} k(3 - k) = 2",),
    (r"n^2 \ge n", r"n \in \mathbf{Z}"),
    (r"x^\top x \ge 1", "$x_1 = 1$", VECTOR),
    (r"x^\top x \ge 1", "$x_1 := 1$", VECTOR),
    (r"x^\top x = n", "$x_i = 1$", VECTOR),
    (r"\sum_{j=1}^n w_j = 1", "$w_i := 1/n$", "n in Naturals"),
    (r"\mathrm{E}[X] = 0", r"\mathrm{E}[e^{tX}] \le e^{t^2/2}"),
    (r"P(X > 2) \le e^{-2}", r"P(X > t) \le e^{-t}", "t > 0"),
    (r"\mathrm{E}[X_{n+1}] = 0", r"\mathrm{E}[X_n] = 0"),
    ("Derivative(y, x) == 2*x", "y == x^2"),
    ("Integral(y, (x, 0, 1)) == 1/3", "y == x^2"),
    ("Limit(n*p, n, oo) == c", "p == c/n"),
    (r"\min_x y = 0", "y == x^2"),
    ("x_1 == x_i", "i == 1"),
    ("f(x + 1) >= 0", "f(x) >= 0"),
    (r"x_{n+2} \ge x_n", r"x_{n+1} \ge x_n"),
    ("Integral(f(t), (t, 0, 1)) == 1/3", "f(x) == x^2"),
    ("$a_3 = 4$", "$a_1 := 1$", "$a_{n+1} := 2 a_n$"),
    ("1/2 in Rationals",),
    (r"1 \in \mathbb{C}",),
    (r"x^+ \ge 0",),
    (r"\bar{x} \le 1", r"x_i \le 1"),
]

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"
TRACE, TRANSPOSED, CHANCE = r"\operatorname{tr}", "$(A B)^T = B^T A^T$", r"P(X > 0) \le 1"
CLASS, BELOW_SUP = (r"R : H \to [0, 1]", r"h \in H"), r"R(h) \le \sup_{g \in H} R(g)"
EQUAL_VARIANCES = (r"\mathrm{Var}(X_i) = 1", r"\mathrm{Cov}(X_i, X_j) = c", r"i \ne j")
NORMAL_PAIR = (r"X \sim N(0, 1)", r"Y \sim N(0, 1)", r"X \perp Y")
LIGHT, STRONG = r"X \text{ is } 1\text{-sub-Gaussian}", r"f \text{ is } 2\text{-strongly convex}"
ON_SPACE = (r"f : \mathbb{R}^d \to \mathbb{R}", r"x \in \mathbb{R}^d", r"y \in \mathbb{R}^d")
MIDPOINT = r"f(1/2) \le f(0)/2 + f(1)/2"
TANGENT = r"f(y) \ge f(x) + \nabla f(x)^T (y - x)"

# A claim and some hypotheses, then one that contradicts them and its twin that does not.
VACUOUS = [
    ("$A^T = A$", [r"A \succ 0"], rf"{TRACE}(A) < 0", rf"{TRACE}(A) < 1"),
    (TRANSPOSED, [SQUARE, "$A^T A = I$"], r"\det A = 0", r"\det A = -1"),
    (TRANSPOSED, [SQUARE, VECTOR, "$A x = B x$"], "$x^T x = -1$", "$x^T x = 1$"),
    (TRANSPOSED, [SQUARE, "$A = -A^T$", r"\det A \ne 0"], "$A = A^T$", "$A^T A = I$"),
    (TRANSPOSED, [SQUARE], "$A B - B A = I$", "$A B + B A = I$"),
    (TRANSPOSED, [SQUARE, "$A^2 = A$", "n >= 30"], rf"{TRACE}(A) = 1/2", rf"{TRACE}(A) = 2"),
    (TRANSPOSED, [SQUARE, VECTOR, r"x \sim N(0, A)"], r"\det A < 0", r"\det A = 2"),
    (r"\|X b\| = \|b\|", ["$X^T X = I$"], r"X \in \mathbb{R}^{3 \times 100}", r"X \in \mathbb{R}^{100 \times 3}"),
    (r"\det A^2 = 1", [r"A \in \mathbb{R}^{2 \times 2}", "$A^T A = I$"], r"\det A = 0", r"\det A < 0"),
    (CHANCE, [r"X \sim N(0, 1)"], "X > 0", "X != 0"),
    (CHANCE, [r"E[X^2] < \infty"], r"E[|X|] = \infty", "$E[|X|] = 1$"),
    (CHANCE, ["$E[X] = 1$"], "$E[e^X] = 1$", r"E[e^X] \ge 3"),
    (CHANCE, ["X >= 0", "$E[X] = 1$"], r"P(X \ge 10) = 1/2", r"P(X \ge 2) = 1/2"),
    (CHANCE, [r"X \sim N(0, 1)", r"Y \sim N(0, 1)"], "X < Y", r"\mathrm{Cov}(X, Y) = 1/2"),
    (CHANCE, ["$P(X = 1) = 0.2$", "$P(X = 2) = 0.3$"], "$E[X^2] = 1$", "$P(X = 3) = 0.1$"),
    (r"\mathrm{Var}(X_1 + X_2 + X_3) = 3 + 6 c", EQUAL_VARIANCES, "c == -0.9", "c == -0.4"),
    ("$E[Y] = 0$", [r"X \sim N(0, 1)", r"Y \sim N(0, 2)"], r"Y \mid X \sim N(X, 2)", r"Y \mid X \sim N(X, 1)"),
    (r"\mathrm{Var}(\sum_{i=1}^{10} X_i) \le 10", EQUAL_VARIANCES, "c == -0.2", "c == -0.1"),
    ("$E[X] = 4$", [r"X \sim \mathrm{Poisson}(4)"], r"\mathrm{SD}(X) = 3", r"\mathrm{SD}(X) = 2"),
    ("$E[X] = 0$", NORMAL_PAIR, r"X + Y \perp X", r"X + Y \perp X - Y"),
    ("$E[X] = 1$", [r"X \sim \mathrm{Exponential}(1)"], r"X \perp X^2", r"X \perp Y^2"),
    (
        r"P(X \ge 1) \le 1",
        [],
        *(rf"P(X \ge t) \le e^{{-t^2/2}} \quad \forall t {s}" for s in (r"\in \mathbb{R}", "> 0")),
    ),
    ("$E[X] = 2$", [r"X \sim \mathrm{Poisson}(2)"], "X <= 50", "X >= -50"),
    ("$E[X] = 0$", [r"X \sim N(0, 1)"], "X <= c", "X^2 >= -1"),
    ("$E[X + Y] = 0$", NORMAL_PAIR, r"X + Y \sim \mathrm{Uniform}(-3, 3)", r"X + Y \sim N(0, 2)"),
    (r"P(X \ge 3) \le e^{-9/2}", [LIGHT, "$E[X] = 0$"], r"\mathrm{Var}(X) = 4", r"\mathrm{Var}(X) = 1/2"),
    ("$E[X] = 0$", [LIGHT], r"X \sim \mathrm{Laplace}(0, 1/9)", r"X \sim \mathrm{Uniform}(-1, 1)"),
    (TANGENT, [*ON_SPACE, STRONG, r"f \text{ is } L\text{-smooth}"], "L < 2", "L > 2"),
    (TANGENT, [*ON_SPACE, STRONG], r"f \text{ is } 5\text{-Lipschitz}", r"f \text{ is } 5\text{-smooth}"),
    (MIDPOINT, [r"f \text{ convex}", "$f(0) < f(1)$"], r"f : \mathbb{R} \to [0, 1]", r"f : \mathbb{R} \to \mathbb{R}"),
    ("$E[X] = 0$", [r"X \sim N(0, 1)", r"Y \sim N(0, 4)"], "X <= Y + 5", r"X \perp Y"),
    ("$E[X] = 0$", [LIGHT, "$E[X] = 0$"], r"P(X \ge 3) = 0.05", r"E[X^2] = 1/2"),
    (r"f(0) \le f(1)", ["$f(-1) = 1$", "$f(0) = 0$", "$f(1) = 1$"], r"f \text{ is } 1\text{-smooth}", STRONG),
    (
        CHANCE,
        [],
        r"P(|X| \ge t) \le e^{-t^2}/2 \quad \forall t \ge 0",
        r"P(|X| \ge t) \le 2 e^{-t^2} \quad \forall t \ge 0",
    ),
    (BELOW_SUP, CLASS, "$|H| = 0$", "$|H| = 100$"),
    (BELOW_SUP, CLASS, "$R(h)^2 > 2$", "$R(h)^2 > 1/2$"),
    (BELOW_SUP, [*CLASS, r"k \in H", "$R(k) < R(h)$"], "$|H| = 1$", "$|H| = 2$"),
    (r"X_n^2 \to 0", [r"X_n \to 0"], r"X_n \ge 1", r"X_n < 0"),
    (r"X_n \to a", [r"X_n \to a", r"X_n \to b"], "a < b", "a <= b"),
    (r"G_n \to 0", [r"G_n \le a_n", r"a_n \to 0"], r"G_n \ge 1", r"G_n \ge 0"),
    (r"X_n = O_p(1)", [r"X_n \xrightarrow{d} N(0, 1)"], r"X_n \ge 0", r"X_n^2 \ge 0"),
]

# What the message names, a question whose readings differ, and a twin on which they agree, with its status.
TWO_READINGS = [
    ("Kronecker", (r"\delta_{ij} = \delta_{ji}",), (r"\delta_{ij} = 2",), "refuted"),
    ("Kronecker", (r"\delta_{ij}^2 = \delta_{ij}",), (r"\delta_{ij}^2 = \delta_{ij}", r"\delta_{ij} > 0"), "refuted"),
    ("Kronecker", (r"\delta_{12} = 0",), (r"\delta_1 = 0",), "refuted"),
    ("Kronecker", ("delta_ii == 1",), ("delta_ij + delta_ij == 2*delta_ij",), "proved"),
    ("Kronecker", (r"\sum_{j=1}^3 \delta_{2,j} x_j = x_2",), (r"\sum_{j=1}^3 \delta_{2,j} = 2",), "refuted"),
    ("imaginary", (r"e^{i\pi} = -1",), (r"e^{i\pi} = 2",), "refuted"),
    ("imaginary", ("i^2 == -1",), ("i^2 == -1", "i in Reals"), "refuted"),
    ("imaginary", ("i^2 >= 0",), ("i^2 >= 0", "i in Integers"), "proved"),
    ("imaginary", (r"e^{ix} = \cos x + i \sin x",), ("$e^{ix} e^{iy} = e^{i(x + y)}$",), "proved"),
    ("imaginary", ("Abs(exp(I*x)) == 1",), ("(i + 1)^2 == i^2 + 1",), "refuted"),
    (
        "imaginary",
        ("$E[e^{itX}] = e^{-t^2/2}$", r"X \sim N(0, 1)"),
        ("$E[e^{tX}] = e^{-t^2/2}$", r"X \sim N(0, 1)"),
        "refuted",
    ),
    ("denominator", ("$1/2n = n/2$", "n > 0"), ("$1/2n > 0$", "n > 0"), "proved"),
    ("denominator", (r"1/2n = \frac{1}{2n}", "n > 0"), ("$1/2n = n$", "n > 0"), "refuted"),
    ("denominator", ("$1/2 x = x/2$",), (r"1/2 \cdot x = (1/2) x",), "proved"),
    ("denominator", ("x < 1", "$x = 1/2n$", "n > 1"), (r"x^2/2n = \frac{x^2}{2n}", "n > 1"), "proved"),
]

REFUSED = [
    ("cannot be used", positive((sp.Symbol("q", rational=True) ** 2 - 2) ** 2)),
    ("not a real", positive(sp.Symbol("q", complex=True) ** 2 + 1)),
    (r"write X\*Y", "E[XY] == E[X]*E[Y]", "Cov(X, Y) == 0"),
    ("a product needs", "p(1 - p) <= 1/4"),
    ("write Integers", "n^2 >= n", "n in Z"),
    ("write oo", "Sum(1/k, (k, 1, inf)) > 1"),
    (r"write A\*B", "AB = BA", r"A, B \in \mathbb{R}^{1 \times 1}"),
]


def status(row):
    result = sv.check(row[0], row[1:])
    assert "failed on this" not in result.message
    return result.status


@pytest.mark.parametrize("row", PROVED, ids=str)
def test_proved(row):
    assert status(row) == "proved"


@pytest.mark.parametrize("row", REFUTED, ids=str)
def test_refuted(row):
    assert status(row) == "refuted"


@pytest.mark.parametrize("row", NOT_PROVED, ids=str)
def test_not_proved(row):
    assert status(row) in ("refuted", "undecided")


@pytest.mark.parametrize("row", NOT_REFUTED, ids=str)
def test_not_refuted(row):
    assert status(row) != "refuted"


@pytest.mark.parametrize(("claim", "facts", "contradictory", "consistent"), VACUOUS, ids=str)
def test_only_hypotheses_that_can_be_met_prove_anything(claim, facts, contradictory, consistent):
    assert status((claim, *facts, consistent)) == "proved"
    try:
        message = sv.check(claim, [*facts, contradictory], timeout=20).message
    except sv.InputError as error:
        message = str(error)
    assert "contradict" in message


@pytest.mark.parametrize(("cause", "row", "twin", "expected"), TWO_READINGS, ids=str)
def test_no_verdict_where_the_readings_differ(cause, row, twin, expected):
    result = sv.check(row[0], row[1:])
    assert result.status == "undecided"
    assert cause in result.message
    assert status(twin) == expected


@pytest.mark.parametrize("row", REFUSED, ids=str)
def test_refused(row):
    with pytest.raises(sv.InputError, match=row[0]):
        sv.check(row[1], row[2:])


def test_a_number_of_many_digits_reaches_the_solver():
    assert status(("(x - 3^5000*3^5000)^2 + 2*x*y + y^2 >= 2*3^5000*3^5000*y",)) == "proved"


@pytest.mark.parametrize(
    "row",
    [("oo - oo",), (r"\min_{x > 0} x",), ("Derivative(Abs(x), x)",), ("E[X]", r"X \sim \mathrm{Gamma}(k, \theta)")],
    ids=str,
)
def test_no_value_is_computed(row):
    assert sv.compute(row[0], row[1:]).status == "undecided"


def test_a_primed_vector_is_no_number():
    given = (r"u \in \mathbb{R}^p", r"u^\top u = 1")
    assert status(("$u u' = u' u$", *given)) != "proved"
    assert status((r"u^\top u' = u'^\top u", *given)) == "proved"


@pytest.mark.parametrize(
    ("impossible", "possible"),
    [(r"\mathrm{Var}(X) = -1", r"\mathrm{Var}(X) = 1"), (r"v^\top v = -1", r"v^\top v = 1")],
)
def test_a_contradiction_among_other_symbols_leaves_no_counterexample(impossible, possible):
    assert status(("x^2 > 1", possible)) == "refuted"
    with contextlib.suppress(sv.InputError):
        assert status(("x^2 > 1", impossible)) == "undecided"


@pytest.mark.parametrize(
    ("one", "other"),
    [("0(X)", "0"), ("1(X)", "X"), ("0k", "0m"), ("0n", "0"), ("10k", "10m"), ("ij+1", "ji+1"), ("i(j+1)", "(j+1)i")],
)
def test_labels_side_by_side_in_a_subscript_are_not_multiplied(one, other):
    assert status((f"$b_{{{one}}} + b_{{{one}}} = 2 b_{{{one}}}$",)) == "proved"
    assert status((f"$b_{{{one}}} = b_{{{other}}}$",)) != "proved"


def test_a_multiple_in_a_subscript_is_arithmetic():
    assert status(("$b_{2(k+1)} = b_{2k+2}$",)) == "proved"
    assert status(("$b_{2(k+1)} = b_{2k+1}$",)) != "proved"


def test_a_primed_point_is_not_its_own_transpose():
    stationary = r"\nabla L(b) + \nabla^2 L(b) (b' - b) = 0"
    assert status((r"\nabla L(b) = 0", stationary)) != "proved"
    assert status((r"\nabla L(b) = \nabla^2 L(b) (b - b')", stationary)) == "proved"
    assert status((r"\nabla L(b)^\top (b' - b) = 0",)) == "refuted"


def test_a_bare_j_may_be_the_imaginary_unit():
    assert status((r"e^{jt} = \cos t + j \sin t",)) == "undecided"
    assert status((r"e^{jt} = \cos t + j \sin t", "j > 0")) == "refuted"


def test_the_gradient_of_a_vector_is_no_column():
    claim = r"\nabla F(x) G(x) = G(x) \nabla F(x)"
    assert status((claim, r"F: \mathbb{R}^d \to \mathbb{R}^d")) != "proved"
    assert status((claim, r"F: \mathbb{R}^d \to \mathbb{R}", r"G: \mathbb{R}^d \to \mathbb{R}")) == "proved"


def test_a_law_with_two_subscripts_is_that_of_the_diagonal_too():
    facts = (r"X_{ij} \sim N(0, 1)", r"m \in \mathbb{N}", r"k \in \mathbb{N}")
    assert status((r"E[\sum_{i=1}^k \sum_{j=1}^m X_{ij}^2] = m k", *facts)) != "refuted"
    assert status((r"E[\sum_{i=1}^k \sum_{j=1}^m X_{ij}^2] = m", *facts)) == "refuted"


def test_a_script_in_braces_marks_latex():
    assert status(("x_{ij} + x_{ij} = 2 x_{ij}",)) == "proved"
    assert status(("x^{2} = 2 x",)) == "refuted"
