"""False steps that would be true under a careless reading of the text."""

import pytest
from notes.judging import VERIFIED, last, version

NOTES = {
    "a point of interest": r"""The curve turns at $x = m + 1$.

        Let $f(x) = (x - m)^3$. Then $$\frac{d f(x)}{dx} = 3 (x - m)^«2|4»$$""",
    "a parameter with parts": r"Let $f_\theta(x) = w x$ and $L(\theta) = f_\theta(1)^2$. "
    r"Then $$L(a) + 1 \ge «L(a)|L(b) + 1»$$",
    "a function as its value": r"Define $$KL(g; f) = E_G[\log g(y)] - E_G[\log f(y)].$$ "
    r"Then $$KL[g(y); f(y, a)] + c^2 \ge KL[g(y); f(y, «a|b»)]$$",
    "a differential": r"Let $A$ be a matrix, let $x \in S$, and let $x_i$ be a scalar. Then "
    r"$$\langle Ax, dx \rangle + \langle A^T x, dx \rangle = \langle «(A + A^T)|2A» x, dx \rangle$$",
}


@pytest.mark.parametrize("name", NOTES)
def test_the_truth_is_verified_and_its_twin_is_not(name):
    assert last(version(NOTES[name], 2)).status not in VERIFIED
    assert last(version(NOTES[name], 1)).status in VERIFIED
