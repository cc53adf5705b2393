"""The ordinary notation and wording of proofs, each with a step that follows and a twin that does not."""

import pytest
from notes.judging import FLAGGED, RAISED, VERIFIED, last, steps, version

NOTES = {
    "a size as an aside": r"Let $X_1, \dots, X_n$, $n \ge 2$, be i.i.d. with mean $m$ and variance $v$. Then "
    r"$$\mathrm{Var}\left(\frac1n \sum_{i=1}^n X_i\right) = v / «n|n^2»$$",
    "pairs": r"Let $(X_i, Y_i)$ be i.i.d. pairs. Then $$E[X_1 Y_«2|1»] + 1 = E[X_1] E[Y_1] + 1$$",
    "errors": r"Let $Y_i = m + \epsilon_i$. The errors are uncorrelated, with mean $0$ and variance $v$. So "
    r"$$\mathrm{Var}\left(\sum_{i=1}^n Y_i\right) = «n|n^2» v$$",
    "standard normals": r"The coordinates $Z_1, \dots, Z_k$ of $Au$ are independent standard normals. So "
    r"$$E\left[\sum_{i=1}^k Z_i^4\right] = «3|2» k$$",
    "a total with the letter of its terms": r"Let $X_1, \dots, X_n$ be independent, and write $X = \sum_{i=1}^n X_i$. "
    r"Then $$E[e^{tX}] = \«prod|sum»_{i=1}^n E[e^{t X_i}]$$",
    "a function with a subscript": r"Let $f_k(x) = x + m_k$. Then $$f_1(x) - f_0(x) = m_1 - m_«0|k»$$",
    "a sum of functions": r"Let $f$ be convex and let $r$ be convex. Put $F = f + r$. "
    r"Then $$F(x) - f(x) + 1 = r(«x|y») + 1$$",
    "a subgradient": r"Let $f$ be convex, and let $g \in \partial f(x)$. "
    r"Then $$f(x) - f(y) \le \langle g, «x - y|y - x» \rangle$$",
    "the length of a subgradient": r"Let $f$ be convex. Suppose that all subgradients have norm at most $G$. "
    r"Let $g \in \partial f(x)$. Then $$2 \Vert g \Vert^2 \le «2|» G^2$$",
    "the optimal value": r"Let $f$ be convex, with minimizer $x^*$. Then $$2 f(x^*) - 2 f^* = «0|1»$$",
    "a dimension before a letter": r"Let $x \in \mathbb{R}^d$ and $L > 0$. Then $$\frac{2}{dL} - \frac{1}{dL} = "
    r"\frac{«1|2»}{L} \cdot \frac{1}{dL} L$$",
    "a sum of squares": r"Put $SS_W = a^2$ and $SS_B = b^2$. Then $$SS_W SS_B = «a^2 b^2|SS_W^2»$$",
    "a side condition": r"Let $m_i = m + a_i$, where the effects satisfy $\sum_{i=1}^k a_i = 0$. "
    r"Then $$\sum_{i=1}^k m_i = «k|» m$$",
    "a gradient through a name": r"Let $p = w^T x$ and $$J(w) = p^2.$$ Then $$\nabla J(w) = «2|» p x$$",
    "a derivative of a normalizer": r"Then $$\frac{d}{dt} \log \int h(x) e^{t T(x)} dx = "
    r"\frac{\int «T(x)|» h(x) e^{t T(x)} dx}{\int h(x) e^{t T(x)} dx}$$",
    "a name with an old meaning": r"\section{A} Let $b = A_1 A_2 u$. \section{B} Let $f(x) = b^T x$. "
    r"Then $$\nabla f(x) = «b|2 b»$$",
    "a general meaning after an example": r"\section{A} Let $g(x) = x^2$. \section{Example} Let $g(x) = 3x$. "
    r"\section{C} Then $$g(2) + 1 = «5|7»$$",
    "a kernel": r"We get $$p(\lambda \mid y) \propto \lambda^{a + y - 1} e^{-(b + 1) \lambda}.$$ "
    r"Let $a > 0$. So $$\lambda \mid y \sim \mathrm{Gamma}(a + y, b + «1|2»)$$",
    "a normal kernel": r"Let $A$ be a symmetric positive definite matrix, and $m$ a vector. We get "
    r"$$p(w \mid t) \propto \exp(-(w - m)^T A (w - m) / 2).$$ So $$w \mid t \sim N(m, A«^{-1}|»)$$",
    "a posterior": r"Given $\theta$, let $y_1, \dots, y_n$ be independent $N(\theta, 1)$. The prior is "
    r"$\theta \sim N(0, 1)$. So $$p(\theta \mid y) \propto e^{-\theta^2/«2|4»} \prod_{i=1}^n e^{-(y_i - \theta)^2/2}$$",
    "the mean of a derived law": r"Let $a > 0$ and $b > 0$. We get $p(\lambda \mid y) \propto \lambda^{a-1} "
    r"e^{-b \lambda}$. So $\lambda \mid y \sim \mathrm{Gamma}(a, b)$. Hence $$E[\lambda \mid y] = «a / b|a b»$$",
    "a bound on risks": r"Let $R(h) = E[l(h, Z)]$ and $R_n(h) = \frac1n \sum_{i=1}^n l(h, Z_i)$. Put "
    r"$D = \sup_{h \in H} \lvert R_n(h) - R(h) \rvert$. Let $g \in H$. Then $$R(g) \le R_n(g) «+|-» D$$",
}


@pytest.mark.parametrize("name", NOTES)
def test_the_truth_is_verified_and_its_twin_is_not(name):
    assert last(version(NOTES[name], 2)).status not in VERIFIED
    assert last(version(NOTES[name], 1)).status in VERIFIED


SLIPS = {
    "one too few in a subscript": r"Let $x_t$ be vectors. So $$\sum_{t=0}^{T-1} (\Vert x_t \Vert^2 - "
    r"\Vert x_{t+1} \Vert^2) = \Vert x_0 \Vert^2 - \Vert x_{«T|T-1»} \Vert^2$$",
    "a bound that is not exceeded": r"The signal never exceeds $\sum_{j=1}^\infty 4^{-j} = \frac{«1|4»}{3}$.",
    "a union of equal terms": r"So $$\sum_{a=1}^K \sum_{s=1}^T e^{-s r(s)} «|x_b» \ge 0$$",
}


@pytest.mark.parametrize("name", SLIPS)
def test_the_slip_is_flagged_and_the_truth_is_not(name):
    assert all(step.status not in RAISED for step in steps(version(SLIPS[name], 1)))
    assert any(step.status in FLAGGED for step in steps(version(SLIPS[name], 2)))


def test_what_is_known_given_a_field_is_not_held_against_a_step():
    note = r"Let $D = M - N$. Then $$E[e^{M}] = E[e^{N} E[e^{D} \mid \mathcal{F}]]$$"
    assert last(note).status not in RAISED


def test_a_heading_in_plain_text_ends_the_example_before_it():
    note = "Let $g(x) = x^2$.\n\nWorked Example: A Line\n\nLet $g(x) = 3x$.\n\n«Back to Ho\u0308lder|That is a line.»"
    note += "\n\nThen $$g(2) + 1 = 5$$"
    assert last(version(note, 1), "note.txt").status in VERIFIED
    assert last(version(note, 2), "note.txt").status not in VERIFIED


def test_what_a_definition_asks_for_is_no_claim():
    note = r"Let $f(x) = x^2$. «\begin{definition}|» The point is flat. $$2 f(x) \ge 0$$ «\end{definition}|»"
    assert last(version(note, 1)).status == "assumed"
    assert last(version(note, 2)).status in VERIFIED


def test_a_product_after_a_slash_may_be_the_denominator():
    note = r"So $$\frac{c \cdot u / d \cdot v}{u / v} = «|2» \frac{c}{d}$$"
    assert last(version(note, 1)).status not in (*RAISED, *VERIFIED)
    assert last(version(note, 2)).status not in VERIFIED
    assert last(r"So $$\frac{c \cdot u / d \cdot v}{u v} = 2 \frac{c}{d}$$").status in FLAGGED
