"""Steps that follow once they are read as densities, as blocks, or by the part that changes."""

import pytest
from notes.judging import FLAGGED, VERIFIED, last, version

NOTES = {
    "product rule": r"So $p(x, y) = p(y \mid x) p(«x|y»)$.",
    "Bayes": r"So $$p(\theta \mid y) \propto p(y \mid \theta) p(«\theta|y»)$$",
    "marginal": r"So $$\log p(«x|z») = \log \sum_z p(x, z)$$",
    "total probability": r"So $$p(y \mid x) = \frac{p(x \mid y) p(y)}{\int p(x \mid y') p(«y'|y») dy'}$$",
    "Jensen": r"So $$\log p(x) «\ge|\le» \sum_z q(z) \log \frac{p(x, z)}{q(z)}$$",
    "lower bound": r"So $$\mathbb{E}_{q(z)}[\log p(x \mid z)] - KL(q(z) \| p(z)) "
    r"= \log p(x) «-|+» KL(q(z) \| p(z \mid x))$$",
    "tail of a mean": r"Let $Y_1, \ldots, Y_n$ be i.i.d. with $E[Y_i] = m$ and $\mathrm{Var}(Y_i) = v$, and $t > 0$. "
    r"Then $P(|\bar{Y}_n - m| \ge t) \le v / («n|n^2» t^2)$.",
    "entropy": r"So $$H(X) - H(X \mid Y) = H(X) + H(Y) «-|+» H(X, Y)$$",
    "mean as an integral": r"So $$E[X^2] = \int_{-\infty}^\infty x^«2|3» f_X(x) dx$$",
    "named density": r"So $$\log \mathcal{N}(y; \mu, \tau^{-1}) "
    r"= \frac12 \log \frac{\tau}{2\pi} - \frac{\tau}{«2|4»} (y - \mu)^2$$",
    "normal density": r"Let $p$ be the density of $N(m, v^2)$, with $v > 0$. So $$\mathbb{E}_p[X^2] - m^2 = «v^2|v»$$",
    "stated density": r"Let $X$ have density $q$. So $$\mathrm{Var}(h(X)) + E[h(X)]^2 = \int h(u)^«2|3» q(u) du$$",
    "line under a derivative": r"So $g(t) = t^2$. Hence $$\frac{d}{dt} (t\,g(t)) = «3|2»t^2$$",
    "kernel": r"So $$\sum_y \frac{q(x, y)}{q(«x, y|y, x»)} a_y = \sum_y a_y$$",
    "linear derivative": r"So $$\frac{\partial}{\partial W} \sum_{n=1}^N L(y_n) "
    r"= \sum_{n=«1|2»}^N \frac{\partial L(y_n)}{\partial W}$$",
    "score": r"So $$\frac{d}{dt} \int h(x) g_t(x) dx "
    r"= \int h(x) \frac{\partial \log g_t(x)}{\partial t} «g_t|h»(x) dx$$",
    "carried order": r"So $$a (q + h) \delta + o(\delta) = a q \delta «+|-» a h \delta + o(\delta)$$",
    "carried gradient": r"So $$\nabla_\theta m(\theta_0)^T J^{-1} J K v = \nabla_\theta m(\theta_0)^T «K|K^T» v$$",
    "blocks": r"So $$\begin{pmatrix} A & B \end{pmatrix} \begin{pmatrix} C \\ D \end{pmatrix} = A C + «B D|D B»$$",
    "block inverse": r"""So $$\begin{pmatrix} A & B \\ 0 & D \end{pmatrix}^{-1} =
        \begin{pmatrix} A^{-1} & -«A^{-1} B D^{-1}|D^{-1} B A^{-1}» \\ 0 & D^{-1} \end{pmatrix}$$""",
    "peeled matrices": r"So $$\arg\min_w \|w^T A (B + C) w\| = \arg\min_w \|w^T (A B + «A C|C A») w\|$$",
    "folded matrices": r"Let $u = X^T X$ and $v = Y^T Y$. So $$(A \otimes B) + u (v + u) "
    r"= (A \otimes B) + «u v|v u» + u u$$",
    "set of matrices": r"Let $A_i, B_i \in M_n(\mathbb{R})$. So $$\sum_i A_i (B_i + A_i) "
    r"= \sum_i («A_i B_i|B_i A_i» + A_i A_i)$$",
    "symmetric matrices": r"Let $A, B \in \mathbb{S}^n$. So $$(A + B)(A - B) = A^2 «+ B A - A B |»- B^2$$",
    "hidden variable": r"Let $y = x^2$. So $$(a \otimes b) + \int_0^1 «2|y» y\,dx "
    r"= (a \otimes b) + «2|y» \int_0^1 y\,dx$$",
    "hidden chance": r"Let $c = 2X$. So $$(a \otimes b) + E[«2|c» c] = (a \otimes b) + «2|c» E[c]$$",
}


@pytest.mark.parametrize("name", NOTES)
def test_the_truth_is_verified_and_its_twin_is_not(name):
    assert last(version(NOTES[name], 1)).status in VERIFIED
    assert last(version(NOTES[name], 2)).status not in VERIFIED


def test_a_proportion_that_holds_in_another_letter_is_not_flagged():
    note = r"Let $\lambda > 0$. So $$p(z) = \frac{e^{-\lambda} \lambda^z}{z!} \propto e^{«-|2»\lambda} \lambda^z$$"
    assert last(version(note, 1)).status not in FLAGGED
    assert last(version(note, 2)).status in FLAGGED
    assert "twin" not in " ".join(last(version(note, 2)).details)
