"""Formulas that have no meaning as they are read are undecided, and never a failure of the program."""

import pytest
from notes.judging import steps

NOTES = {
    "sides of different sizes": r"Let $u \in \mathbb{R}^2$ and $v \in \mathbb{R}^3$. Then \[ 2 u^T \le v^T + v^T \]",
    "a condition that is no event": r"Let $P(A) > 0$. So \[ E[X \mid A^2] \le E[X] + 1 . \] "
    r"Hence \[ 2 E[X \mid A^2] \le 2 E[X] + 2 \]",
    "a mean among the parameters": r"Let $Y \sim \mathrm{Bernoulli}(E[Y])$. Then \[ E[Y^2] = E[Y] + E[Y]^2 \]",
    "a vector for a chance": r"Let $q \in \mathbb{R}^n$ and $Y \sim \mathrm{Poisson}(q)$. Then \[ E[Y^T Y] = q^T q \]",
    "a law given nothing random": r"Then \[ U \mid V \sim N(m, s) \]",
    "the covariance of one vector": r"We have \[ \mathrm{Cov}(z^T) = 2 W . \] Hence \[ \mathrm{Cov}(z^T) \propto W \]",
}


@pytest.mark.parametrize("name", NOTES)
def test_no_step_fails(name):
    found = steps(NOTES[name])
    assert found
    assert [step.message for step in found if "failed on this" in step.message] == []
