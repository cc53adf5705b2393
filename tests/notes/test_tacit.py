"""Each step fails as read. It is left alone after the first words, and flagged after the second."""

import pytest
from notes.judging import FLAGGED, last, statuses

SPREAD = r"$$V = \sum_{i=1}^n (z_i - \bar z)^2 = \sum_{i=1}^n z_i^2$$"
STEPS = [
    ("The outcome is an indicator.", "Multiply out.", r"$$L = (y-a)^2 = y - 2ya + a^2$$"),
    ("Labels are plus or minus one.", "Multiply out.", r"$$L = (1 - y a)^2 = 1 - 2ya + a^2$$"),
    ("The scores are centred.", "Multiply out.", SPREAD),
    (
        "The weights add up to one.",
        "Multiply out.",
        r"$$V = \sum_{i=1}^n w_i (x_i + c) = \sum_{i=1}^n w_i x_i + c$$",
    ),
    (
        "The residuals are named next.",
        "Multiply out.",
        r"$$S = \sum_{i=1}^n (x_i + e_i)^2 = \sum_{i=1}^n x_i^2 + \sum_{i=1}^n e_i^2$$",
    ),
    ("For all practical purposes,", "Hence", r"$$S = \log(1 + e^{-u}) + u^2 = -u + u^2$$"),
    ("A colleague assured me that", "Hence", r"$$(a+b)^2 + (a-b)^2 = 2a^2 + b^2$$"),
]


@pytest.mark.parametrize(("hint", "plain", "step"), STEPS)
def test_words_excuse_a_step_that_holds_by_their_custom(hint, plain, step):
    assert last(f"{hint} {step}").status not in FLAGGED
    assert last(f"{plain} {step}").status in FLAGGED


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"The outcome is an indicator. $$L = (y-a)^2 = y - 2ya + a^2$$", r"y - 3ya + a^2"),
        (r"$$\ell(t) = \sum_{i=1}^n (k_i \log t - t - \log k_i!) = \sum_{i=1}^n k_i \log t - n t$$", "-2nt"),
        (r"$$q = 1 - P(A) + P(A \cap B) = 1 - P(A) + P(A) P(B)$$", r"1 + P(A) + P(A \cap B)"),
    ],
)
def test_a_custom_excuses_only_what_holds_under_it(right, wrong):
    assert last(right).status == "undecided"
    assert last(f"{right.rpartition(' = ')[0]} = {wrong}$$").status != "proved"
    assert "seems to hold" not in last(f"{right.rpartition(' = ')[0]} = {wrong}$$").message


def test_a_claim_that_the_next_lines_put_right_is_a_mistake_on_show():
    shown = "The gambler's sum was\n$$1 - (1/2)^3 = 3/2.$$\n"
    assert statuses(shown) == ["refuted"]
    assert statuses(shown + "Here is the real one:\n$$1 - (1/2)^3 = 7/8.$$") == ["ignored", "proved"]


def test_a_binomial_coefficient_is_not_flagged_outside_its_support():
    step = r"$$\int_0^1 \binom{n}{k} t^k (1-t)^{n-k}\,dt = \frac{1}{%s}$$"
    assert last(step % "n+1").status not in FLAGGED
    assert last(step % "n+2").status in FLAGGED
