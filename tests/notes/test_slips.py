"""Each note is right as written, and wrong with the text after the bar in place of that before it."""

import pytest
from notes.judging import FLAGGED, RAISED, VERIFIED, last, statuses, steps, version

NOTES = {
    "link": r"$$(a+b)^2 - (a-b)^2 = a^2 + 2ab + b^2 - (a^2 - 2ab + b^2) = «4|2»ab$$",
    "function": r"Let $f(x) = x e^{-x}$. Its slope is $f'(x) = (1 «-|+» x) e^{-x}$.",
    "late binding": r"Let $g(x) = h(x)^2$, and take $h(x) = x + 1$. Then $g(2) = «9|6»$.",
    "solved value": r"Let $f(x) = (x-a)^2 + x^2$. The minimizer is $x^* = a/2$, so $f(x^*) = a^2/«2|4»$.",
    "range after": r"We use $\log(1+x) \ge x - x^2/«2|4»$ for $x \ge 0$.",
    "range in the next sentence": r"We use $e^{-x} \le 1 - «x/2|x»$. This holds for $0 \le x \le 1$.",
    "real in words": r"Recall that $\cosh t \ge 1 + «t^2/2|t^2»$ for every real $t$.",
    "law in words": r"Let $N$ be Poisson with rate $\lambda > 0$. Then $E[N^2] = \lambda «+|-» \lambda^2$.",
    "law as a formula": r"The count $K$ is $\mathrm{Bin}(n, q)$, so $\mathrm{Var}(K/n) = q(1-q)/«n|n^2»$.",
    "two values": r"Let $G$ be $2$ with probability $1/3$ and $-1$ otherwise. Then $E[G^2] = «2|3»$.",
    "signs": r"Let $S$ be $\pm 1$ with equal probability. Then $E[(S + c)^2] = c^2 + «1|2»$.",
    "moments": r"Noise $Z$ has mean zero and unit variance, so $E[(3 + 2Z)^2] = «13|11»$.",
    "sample": r"Let $X_1, \dots, X_n$ be i.i.d. with variance $v$. Then $\mathrm{Var}(\bar X) = v/«n|n^2»$.",
    "sum": r"$$\sum_{i=1}^n (x_i - c)^2 = \sum_{i=1}^n x_i^2 - «2c|c» \sum_{i=1}^n x_i + nc^2$$",
    "stray index": r"$$S = \sum_{j=1}^n 2 a_j b_j = 2\sum_{j=1}^n «a_j b_j|a_i b_i»$$",
    "integral": r"For $b > 0$, $$\int_0^\infty x e^{-bx}\,dx = 1/«b^2|b»$$",
    "limit": r"Hence $\frac{2n + 1}{n} \to «2|1»$ as $n \to \infty$.",
    "infimum": r"For $a > 0$ we have $\inf_{x > 0} (x + a/x) = «2|3»\sqrt{a}$.",
    "matrix": r"Let $A$ be a symmetric matrix and $x$ a vector. Then $\nabla_x (x^\top A x) = «2A|A» x$.",
    "values": r"Take $n = 16$ and $s = 2$. Then $s/\sqrt{n} = «0.5|0.125»$.",
    "bits": r"Logarithms are to base 2. Let $h(p) = -p \log p$. Then $h(1/4) \approx «0.50|0.35»$.",
    "trailing dots": r"$e^{-1} = «0.367|0.376»\ldots$",
    "entropy": r"$$H = \sum_x p(x) \log \frac{1}{q(x)} = «-|+»\sum_x p(x) \log q(x)$$",
    "linearity": r"$$m = E[(z - c)^2] = E[z^2] «-|+» 2c E[z] + c^2$$",
    "events": r"If $0 < P(B) < 1$, then $$q = P(A) = P(A \mid B) P(B) + P(A \mid B^c) «P(B^c)|P(B)»$$",
    "entries": r"$\begin{pmatrix}1&2\\0&1\end{pmatrix}^2 = \begin{pmatrix}1&«4|7»\\0&1\end{pmatrix}$",
    "order": r"Let $A$ and $B$ be invertible $n \times n$ matrices. Then $(AB)^{-1} = «B^{-1}A^{-1}|A^{-1}B^{-1}»$.",
    "gradient": r"Let $f(x, y) = x^2 y$. Then $\nabla f(x, y) = (2xy, «x^2|y^2»)$.",
    "one term": r"$$\sum_{i=1}^n w_i (y_i + c) = \sum_{i=1}^n w_i y_i + «c \sum_{i=1}^n w_i|\sum_{i=1}^n w_i»$$",
    "respectively": r"Let $X$ and $Y$ be independent with variances $a$ and $b$. So $\mathrm{Var}(X-Y) = a «+|-» b$.",
    "labelled variance": r"Let $X$ have variance $\sigma_X^2$. Then $\mathrm{Var}(3X) = «9|3»\sigma_X^2$.",
    "correlation": r"Let $X$ and $Y$ have variance one and correlation $r$. Then $\mathrm{Var}(X+Y) = 2 + «2|3»r$.",
    "scale": r"Let $Y$ be gamma with shape $k > 0$ and scale $s > 0$. Then $E[Y] = «k s|k s^2»$.",
    "aside": r"Let $X_1, \dots, X_n$ be an i.i.d. sample, $n \ge 2$, with mean $m$. Then $E[\bar X + 1] = m «+|-» 1$.",
    "orthonormal": r"Let $W$ be a $p \times k$ matrix with $W^\top W = I_k$. Put $P = W W^\top$. Then $P^2 = «1|2» P$.",
    "class": r"Put $D = \sup_{h \in H} \lvert S(h) - R(h) \rvert$, and let $g \in H$. Then $R(g) \le S(g) «+|-» D$.",
}
DOUBTED = ("values", "events", "class", "one term")


def changed(note):
    good, bad = steps(version(note, 1)), steps(version(note, 2))
    return next((right, wrong) for right, wrong in zip(good, bad, strict=True) if right.text != wrong.text)


@pytest.mark.parametrize("name", NOTES)
def test_the_truth_is_verified_and_the_slip_is_flagged(name):
    right, wrong = changed(NOTES[name])
    assert right.status in VERIFIED
    assert wrong.status in (RAISED if name in DOUBTED else FLAGGED)


def test_the_correction_is_shown():
    step = last(r"$$R = \tfrac12(2-c)^2 = \tfrac12(4-2c+c^2)$$")
    assert step.status == "suspect"
    assert any("did you mean" in line and "4 - 4c + c^2" in line for line in step.details)


def test_declared_context_refutes_where_prose_only_suspects():
    claim = r"Hence $\sqrt{x^2} + x = 3x$."
    assert last("Let $x > 0$. " + claim).status == "suspect"
    assert last("% symverify: assume x > 0\n" + claim).status == "refuted"


@pytest.mark.parametrize(
    ("formula", "status"),
    [
        (r"1/1.75 \approx 0.571", "proved"),
        (r"1/1.75 \approx 0.517", "suspect"),
        (r"2/3 = 0.67", "proved"),
        (r"2/3 = 0.66", "undecided"),
        (r"e^{-2} \approx 13.5\%", "proved"),
        (r"e^{-2} \approx 1.35\%", "refuted"),
        (r"0.01 + 2(0.02) = 0.04", "refuted"),
        (r"7/2 = 4", "refuted"),
        (r"\sqrt{0.0029} \approx 0.06", "suspect"),
        (r"\sqrt{0.0029} \approx 0.08", "refuted"),
        (r"1000/7 = 143", "proved"),
        (r"\lceil 200 \ln 40000 \rceil = 2119", "refuted"),
        (r"1/3 + 1/7 = 0.333 + 0.143", "proved"),
        (r"1/3 + 1/7 = 0.333 + 0.134", "suspect"),
        (r"3 \times 4.1 \times 10^{-3} \approx 1.2 \times 10^{-2}", "proved"),
        (r"\log 8 = 3", "undecided"),
        (r"\ln 8 = 3", "refuted"),
        (r"0 \log 0 = 0", "undecided"),
    ],
)
def test_rounding(formula, status):
    assert last(f"${formula}$").status == status


@pytest.mark.parametrize(
    ("lead", "formula"),
    [
        ("For balanced data,", r"u^2 + v^2 = (u - v)^2/2"),
        (r"\section{True or false?}", "(a + b)^2 = a^2 + ab + b^2"),
    ],
)
def test_words_before_a_step_can_make_it_no_identity(lead, formula):
    assert last(f"Then ${formula}$.").status in FLAGGED
    assert last(f"{lead} ${formula}$.").status not in FLAGGED


def test_a_number_that_came_from_rounding_is_not_exact():
    assert last(r"We have $1/3 \approx 0.33$, and so $30 \times 0.33 = 10.0$.").status == "proved"
    assert last(r"The price is 0.33, and so $30 \times 0.33 = 10.0$.").status == "refuted"
    assert last(r"We have $1/14 \approx 0.07$, and so $0.07 \times 273 = 19.9$.").status not in VERIFIED


@pytest.mark.parametrize(
    ("note", "ending"),
    [
        (
            r"For $x > 0$ we have \[ e^x - x = (e^x - 1) + (1 - x) \le 1 + x^2 . \] ",
            "This holds when the step is small.",
        ),
        (r"Let $U$ be uniform on $[0, 1]$. We get $E[U^2] = 1/4$. ", "No, the square is convex."),
    ],
)
def test_words_after_a_step_can_restrict_or_retract_it(note, ending):
    assert set(FLAGGED) & set(statuses(note))
    assert not set(FLAGGED) & set(statuses(note + ending))


def test_a_slip_in_a_definition_is_shown_at_the_step_that_uses_it():
    note = r"Let $g(r) = d r - d^%d/2$ and $h(r) = r^2/2$. They meet, so $g(d) = h(d)$."
    assert last(note % 2).status == "proved"
    assert last(note % 3).status in RAISED


def test_a_counterexample_among_many_unexplained_letters_is_a_doubt():
    assert last(r"Hence \[ \sum_{k=0}^{n} \binom{n}{k} a^k b^{n-k} = (a + 2b)^{2n} + a b \]").status == "doubtful"
    assert last(r"Hence \[ \sum_{k=0}^{n} \binom{n}{k} a^k = (a + 2)^{2n} + a \]").status == "suspect"
