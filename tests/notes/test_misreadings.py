"""Steps whose verdict would change under a careless reading of the text."""

from unicodedata import normalize

import pytest
from notes.judging import FLAGGED, VERIFIED, last, steps, version

NOTES = {
    "a point of interest": r"""The curve turns at $x = m + s$.

        Let $f(x) = (x - m)^3$. Then $$\frac{d f(x)}{dx} = 3 (x - m) «(x - m)|s»$$""",
    "a change of variable": r"Let $u = 2t$. Then $$\frac{d}{du} («u^2|u^2 + t») = 2u$$",
    "a variable drawn anew": r"Let $X \sim N(0, 1)$. Now let $«Y|X» \sim N(X, 1)$. Then $$E[X^2] + 1 = 2$$",
    "a parameter with parts": r"Let $f_\theta(x) = w x$ and $L(\theta) = f_\theta(1)^2$. "
    r"Then $$L(a) + 1 \ge «L(a)|L(b) + 1»$$",
    "a function as its value": r"Define $$KL(g; f) = E_G[\log g(y)] - E_G[\log f(y)].$$ "
    r"Then $$KL[g(y); f(y, a)] + c^2 \ge KL[g(y); f(y, «a|b»)]$$",
    "a differential": r"Let $A$ be a matrix, let $x \in S$, and let $x_i$ be a scalar. Then "
    r"$$\langle Ax, dx \rangle + \langle A^T x, dx \rangle = \langle «(A + A^T)|2A» x, dx \rangle$$",
    "a second difference": r"We have $$«\Delta^2 x = \Delta \Delta x|(\Delta x)^2 = \Delta^2 x^2»$$",
    "an entry of a power": r"Then $$2 «x_{ij}^{m+n} = 2 x_{ij}^m x_{ij}^n|P_{ij}^{m+n} = 2 P_{ij}^m P_{ij}^n»$$",
    "an entry of an inverse": r"Then $$«\Sigma_{11}^{-1} \Sigma_{11}|\Sigma^{-1}_{ij} \Sigma_{ij}» x = x$$",
    "a column of ones": r"Let $A$ be a matrix and $x$ a vector. Then $$x^T A 1 = «1^T A^T x|1 x^T A»$$",
    "a row of ones": r"Let $x$ be a vector. Then $$1^T x = «x^T 1|x»$$",
    "a vector with one entry": r"Let $x$ be a vector. Then $$x^T x = «\mathrm{tr}(x x^T)|x x^T»$$",
    "the matrix of an example": r"\begin{example} Let $B = A^T A$. \end{example} So $$(C B)^T = B«^T|» C^T$$",
    "a special matrix": r"\section{A} Here $V = I_n$. \section{B} Then $$2 X^T V^{«T|-1»} X = 2 (V X)^T X$$",
    "two constants": r"We have $\log p(x) = x^2 + C$. Also $\log q(x) = x + «1|C»$. "
    r"So $$\log p(x) - \log q(x) = x^2 - x «+ C - 1|»$$",
}


@pytest.mark.parametrize("name", NOTES)
def test_the_truth_is_verified_and_its_twin_is_not(name):
    assert last(version(NOTES[name], 2)).status not in VERIFIED
    assert last(version(NOTES[name], 1)).status in VERIFIED


UNFLAGGED = {
    "masses given elsewhere": r"Let $W$ take the values 0 and 2 with «the same probabilities|equal probability». "
    r"Therefore $$E[W] = 1/3$$",
    "a function of the variance": r"Let $l(m, s) = m^2 / s^2$. Therefore "
    r"$$\frac{\partial}{\partial m} l(m, «s^2|s») = \frac{2 m}{s^«2|4»}$$",
    "a derivative under a limit": r"So $$L = \lim_{x \to 0} \frac{\sin x}{«\frac{d}{dx} x|x»} «|dx»$$",
}


@pytest.mark.parametrize("name", UNFLAGGED)
def test_a_custom_is_not_flagged_and_a_slip_is(name):
    assert all(step.status not in FLAGGED for step in steps(version(UNFLAGGED[name], 1)))
    assert any(step.status in FLAGGED for step in steps(version(UNFLAGGED[name], 2)))


@pytest.mark.parametrize(
    "note",
    [
        r"The wait at rate $r$ is an $\text{Exponential}(r)$ random variable. So $$e^{-r} r^0 = e^{-r}$$",
        r"Let $h \sim \mathrm{LogNormal}(m_h, 1)$. Then $\log h \sim N(m_h, 1)$.",
    ],
)
def test_a_law_that_leads_back_to_its_variable_is_no_error(note):
    assert "symverify failed" not in last(note).message


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_combining_accent_does_not_split_a_word(form):
    assert last(normalize(form, "We have, for Günö, $$(a + 1)^2 = a^2 + a + 1$$")).status == "suspect"


@pytest.mark.parametrize(
    "note",
    [
        r"Define $\zeta(x) = x^2$. Then $$\zeta(2) = «4|\pi^2/6»$$",
        r"Let $\Gamma(t) := 2t$. Then $$\Gamma(3) = «6|2»$$",
        r"Let $B(a, b) = a + b$. Then $$B(1, 2) = «3|1/2»$$",
        r"Let $\Gamma(x) = \int_0^\infty t^{x-1} e^{-t} dt$. Then $$\Gamma(4) = «6|24»$$",
    ],
)
def test_a_special_function_gives_way_to_the_notes_own(note):
    assert last(version(note, 1)).status in VERIFIED
    assert last(version(note, 2)).status not in VERIFIED
