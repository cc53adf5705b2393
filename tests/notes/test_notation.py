"""Notation that looks like plain algebra and is not. Each case has a twin that keeps its verdict."""

import pytest
from notes.judging import FLAGGED, VERIFIED, statuses

MATRICES, VECTORS = "Let $A$ and $B$ be matrices. Then ", "Let $a$ and $b$ be vectors. Then "


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"It is $45/50 = 90$\%.", r"It is $45/50 = 80$\%."),
        (r"It is $45/50 > 80$\%.", r"It is $45/50 > 95$\%."),
        (r"It is \[ \frac{2}{3} = 66.7 \] percent.", r"It is \[ \frac{2}{3} = 76.7 \] percent."),
        (r"In percent, $1/4 = 25$.", r"So $1/4 = 25$."),
        (r"So $0.25 \times 100 = 25\%$.", r"So $0.25 \times 100 = 35\%$."),
        (r"It is $2000 \times 1000 = 2$ million.", r"It is $2000 \times 1000 = 3$ million."),
        (r"It is $1024 \times 1024 = 1$ MB.", r"It is $1024 \times 1024 = 3$ MB."),
        (r"It takes $2 \times 60 = 2$ hours.", r"It takes $2 \times 60 = 130$ minutes."),
        (r"It is $\arccos(0) = 90$ degrees.", r"It has $10 - 1 = 8$ degrees of freedom."),
        (r"The ratio is $2:4 = 1:2$.", r"Case $n = 1: 2 + 2 = 5$."),
        (r"We have $6 : 2 = 3$.", r"We have $H_0: 6/2 = 4$."),
        (r"Then $1 = 0$, a contradiction.", r"Then $1 + 1 = 3$, as required."),
        (r"Then $1 + 1 < 1$. This is absurd.", r"Then $1 + 1 < 1$. This is useful."),
        (r"We need $10/3 = 4$, rounded up.", r"We need $10/3 = 5$, rounded up."),
        (r"With integer division, $7/2 = 3$.", r"So $7/2 = 3$."),
        (r"In $\mathbb{F}_2$ we have $1 + 1 = 0$.", r"We have $1 + 1 = 0$."),
        (r"So $(3) = (4)$.", r"So $(3)(1) = (4)$."),
        (r"So $(x + \Delta x)^2 = x^2 + 2x\Delta x + \Delta x^2$.", r"So $(x + \Delta)^2 = x^2 + x\Delta + \Delta^2$."),
    ],
)
def test_what_is_right_as_meant_is_not_flagged(right, wrong):
    assert not set(statuses(right)) & set(FLAGGED)
    assert statuses(wrong)[-1] in FLAGGED


@pytest.mark.parametrize(
    ("lead", "false", "true"),
    [
        (MATRICES, "e^{A+B} = e^Ae^B", "A(A + B) = A^2 + AB"),
        (MATRICES, "(AB)^k = A^kB^k", "(AB)^2 = ABAB"),
        (MATRICES, r"\sqrt{A} B = B\sqrt{A}", r"\sqrt{2} B = B\sqrt{2}"),
        (MATRICES, "f(A) B = B f(A)", "f(t) B = B f(t)"),
        (MATRICES, "A^t A = A A^t", r"(A^\top A)^\top = A^\top A"),
        (VECTORS, r"|a \cdot b| = |a||b|", r"a \cdot b = b \cdot a"),
        (VECTORS, r"a \times b = b \times a", r"2 \times (a + b) = 2a + 2b"),
        ("With $*$ the elementwise product, ", "A * B = AB", "A + B = B + A"),
        ("So ", r"|2\pi\Sigma| = 2\pi|\Sigma|", r"|2\pi\sigma| = 2\pi|\sigma|"),
        ("Let $H$ be the Hessian and $J$ the Jacobian. Then ", "HJ = JH", "H(J + H) = HJ + H^2"),
        ("Let $X^t$ denote the transpose. Then ", "(AB)^t = A^tB^t", "(2e)^n = 2^ne^n"),
        ("Let $L$ be the lag operator. Then ", "L(x_t y_t) = x_t L y_t", "(1 - L)y_t = y_t - Ly_t"),
        ("So ", r"TP \cdot FN = FP \cdot TN", r"\frac{TP}{TP + FN} = 1 - \frac{FN}{TP + FN}"),
        ("A matrix has an exponential. So ", "e^{AB} e^{BA} = e^{2AB}", r"\log(AB) = \log A + \log B"),
        ("So ", r"\frac{\Sigma xy}{\Sigma x^2} = \frac{y}{x}", r"\Sigma (x + y) = \Sigma x + \Sigma y"),
        ("So ", "TPR/FPR = T/F", "ABC/BC = A"),
        ("So ", r"\frac{\Delta y}{\Delta x} = \frac{y}{x}", r"\frac{\Delta y}{\Delta} = y"),
        ("So ", r"\Delta(x_t y_t) = x_t \Delta y_t", r"\Delta(2x_t + y_t) = 2\Delta x_t + \Delta y_t"),
        ("So ", r"\Delta y^2 = y \Delta y", r"(x + \Delta x)^2 = x^2 + 2x\Delta x + (\Delta x)^2"),
        ("So ", r"\Sigma x_i y_i = x_i \Sigma y_i", r"\Sigma c x_i = c \Sigma x_i"),
        ("So ", r"\Sigma_{i=1}^n x_i y_i = x_i \Sigma_{i=1}^n y_i", r"\Sigma_{i=1}^n i = n(n+1)/2"),
        ("So ", r"\sum_{k \text{ odd}} p_k - \sum_{k \text{ even}} p_k = 0", r"\sum_k p_k - \sum_j p_j = 0"),
        ("So ", r"\sum_{\text{cases}} y_i - \sum_{\text{controls}} y_i = 0", r"\sum_i 2y_i = 2\sum_i y_i"),
        ("So ", r"\sum_x x\,p(x) = \sum_y y\,p(y)", r"\sum_x 2x\,p(x) = 2\sum_x x\,p(x)"),
        ("As $i$ runs over cases and $j$ over controls, ", r"\sum_i x_i = \sum_j x_j", r"\sum_i 2x_i = 2\sum_i x_i"),
        ("Let $x^k$ be the $k$-th iterate. Then ", "x^{n+1} - x^n = x^n(x-1)", "y^{n+1} - y^n = y^n(y-1)"),
        ("Let $x^k$ be the $k$-th iterate. Then ", "x^k x^k = x^{2k}", "(x^k - x)^2 = (x^k)^2 - 2x^k x + x^2"),
        ("Let $Y^1$ and $Y^0$ be potential outcomes. So ", "E[Y^1 - Y^0] = E[Y] - 1", "E[Y^1 - Y^0] = E[Y^1] - E[Y^0]"),
        ("So ", r"\hat\beta^{OLS} \hat\beta^{GLS} = \hat\beta^{OLS+GLS}", r"b^{KL} b^{GL} = b^{GL} b^{KL}"),
        ("So ", "n_{+1} + n_{+2} = n_1 + n_2", "n_{1+} + n_{+1} = n_{+1} + n_{1+}"),
    ],
)
def test_what_is_false_as_meant_is_not_verified(lead, false, true):
    assert statuses(f"{lead}${false}$.")[-1] not in VERIFIED
    assert statuses(f"{lead}${true}$.")[-1] in VERIFIED


@pytest.mark.parametrize(
    "text",
    [
        r"So $0.25 = 25\%$.",
        r"It takes $2 \times 60 = 120$ minutes.",
        r"Let $\Delta > 0$. Then $\frac{\Delta y}{\Delta x} = \frac{y}{x}$.",
        r"So $p^t p = p^{t+1}$.",
        r"So $AB = BA$.",
        r"A matrix comes later. So $E[XY] - E[X]E[Y] = \mathrm{Cov}(X, Y)$.",
        r"Let $\theta$ be a vector. Then $(\theta - 1)^2 = \theta^2 - 2\theta + 1$.",
        r"Let $w$ and $x$ be vectors. Then $\|w + x\|^2 = \|w\|^2 + 2 w \cdot x + \|x\|^2$.",
        r"Let $TP = 40$ and $FP = 10$. Then $\frac{TP}{TP + FP} = 0.8$.",
        r"Let $\gamma^t$ be the discount at time $t$. Then $\gamma^t \gamma = \gamma^{t+1}$.",
        r"Let $p^n$ be the probability of the observations. Then $p^n p = p^{n+1}$.",
        r"Let $x$ be the observation. Then $x^{n+1} - x^n = x^n(x-1)$.",
        r"So $\forall x > 0 : 2x > x$.",
    ],
)
def test_plain_algebra_stays_verified(text):
    assert statuses(text)[-1] in VERIFIED
