"""Many linear hypotheses cost work in proportion to their number."""

import pytest

from symverify.budget import afresh
from symverify.engine.questions import checked, decide
from symverify.syntax.plain import parse

LINKS = 200
RISING = [f"x_{i + 1} > x_{i}" for i in range(LINKS)]
STEPS = [f"x_{i + 1} >= x_{i} + 1/2" for i in range(LINKS)]


@pytest.mark.parametrize(
    ("claim", "hypotheses", "status"),
    [
        ("x_200 > x_0", RISING, "proved"),
        ("x_200 < x_0", RISING, "refuted"),
        ("x_200 >= x_0 + 100", STEPS[::-1], "proved"),
        ("x_200 >= x_0 + 101", STEPS[::-1], "refuted"),
        ("x_7 < 1", ["x_0 > 0", *RISING, "x_200 < 1"], "proved"),
        ("x_7 < 1/2", ["x_0 > 0", *RISING, "x_200 < 1"], "refuted"),
        ("x_200 == x_0 + 200", [f"x_{i + 1} == x_{i} + 1" for i in range(LINKS)], "proved"),
    ],
)
def test_a_chain_is_decided(claim, hypotheses, status):
    verdict = afresh(5, lambda: checked(decide(parse(claim), tuple(map(parse, hypotheses)))))
    assert verdict.status == status
    assert status == "refuted" or verdict.proof.certified
