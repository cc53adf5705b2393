"""A value that the text gets from an equation is put back into it."""

import re

import pytest
from notes.judging import VERIFIED, last

SOLVED = [
    r"Solving $m/r = s$ gives $\hat r = «m/s|s/m»$.",
    r"Let $g(s) = s^2/4 - a s$. Setting $g'(s) = 0$ gives $s = «2|4»a$.",
    r"We have $\frac{d}{db}[(y-b)^2 + b^2] = 4b - 2y$, which vanishes when $b = y/«2|4»$.",
    r"For $0 < p < 1$ we need $e^{2a} = p/(1-p)$, so $a^* = \frac{1}{«2|3»} \log \frac{p}{1-p}$.",
    r"For $u, c > 0$ we have $u + c^2/u \ge 2c$, with equality if $u = «c|c^2»$.",
]


@pytest.mark.parametrize("note", SOLVED)
def test_the_solution_is_verified_and_a_near_miss_is_flagged(note):
    right, wrong = (last(re.sub("«(.*?)\\|(.*?)»", lambda match, side=side: match[side], note)) for side in (1, 2))
    assert right.status in VERIFIED
    assert right.message.startswith("it solves")
    assert wrong.status == "suspect"
    assert any("did you mean" in line for line in wrong.details)


@pytest.mark.parametrize(
    "note",
    [
        r"Solve $x^2 = 4$. As a first guess, try $x = 3$.",
        r"Solving $2x = 1$ gives $x = 1/2$. The other convention flips the sign, so $x = -1/2$.",
        r"We know that $(x+1)^2 = x^2 + 2x + 1$, and the data are coded so that $x = a + b$.",
        r"Solving $x + y = 3$ together with the other equation gives $x = 1$.",
    ],
)
def test_other_values_are_neither_verified_nor_flagged(note):
    assert last(note).status == "assumed"
