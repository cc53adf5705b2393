"""Steps that fail as read, and hold under something that authors leave unsaid."""

import pytest
from notes.judging import FLAGGED, RAISED, VERIFIED, last, version


@pytest.mark.parametrize(
    "note",
    [
        r"$$\ell(t) = \sum_{i=1}^n (k_i \log t - t - \log k_i!) = \sum_{i=1}^n k_i \log t - «n|2n» t$$",
        r"$$q = 1 - P(A) + P(A \cap B) = 1 «-|+» P(A) + P(A) P(B)$$",
        r"$$V = \sum_{i=1}^n w_i (x_i + c) = \sum_{i=1}^n w_i x_i + «c|c^2»$$",
    ],
)
def test_it_is_neither_verified_nor_flagged(note):
    assert last(version(note, 1)).status not in (*VERIFIED, *RAISED)
    assert last(version(note, 2)).status not in VERIFIED


def test_a_binomial_coefficient_is_not_flagged_outside_its_support():
    step = r"$$\int_0^1 \binom{n}{k} t^k (1-t)^{n-k}\,dt = \frac{1}{%s}$$"
    assert last(step % "n+1").status not in FLAGGED
    assert last(step % "n+2").status in FLAGGED
