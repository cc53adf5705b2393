import pytest
from flint import arb

from symverify.numeric.balls import Unknown, ball
from symverify.numeric.evaluate import evaluate
from symverify.numeric.quadrature import quadrature
from symverify.syntax.plain import parse


def integrate(body, low, high):
    return quadrature(parse(body), parse("x"), arb(low), arb(high), 30)


@pytest.mark.parametrize(
    ("body", "low", "high", "expected"),
    [
        ("sqrt(x)", 1, 4, "14/3"),
        ("abs(x - 1/4)", 0, 1, "5/16"),
        ("max(x, 1/3) + floor(3*x)", 0, 1, "14/9"),
        ("Piecewise((x, x < 1/3), (1, True))", 0, 1, "13/18"),
        ("exp(-(x - 100)^2/2)", -1000, 1000, "sqrt(2*pi)"),
        ("atan(x) + asin(x)", 0, 1, "3*pi/4 - 1 - log(2)/2"),
    ],
)
def test_kinks_and_narrow_peaks(body, low, high, expected):
    found = integrate(body, low, high)
    assert found.overlaps(ball(evaluate(parse(expected))))
    assert found.rad() < 1e-6


@pytest.mark.parametrize("body", ["1/x", "log(x)", "sqrt(x)"])
def test_no_ball_for_what_is_not_a_real_integral(body):
    with pytest.raises(Unknown):
        integrate(body, -1, 1)
