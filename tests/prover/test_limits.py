import pytest

from symverify.prover.limits import infinite, limit
from symverify.prover.normal_forms import is_zero
from symverify.syntax.plain import parse
from symverify.syntax.tree import conjuncts

# The function of x, the point, the side, the limit, a hypothesis, and a weaker one under which there is no one limit.
WITH_PARAMETERS = [
    ("x/(x + a)", "0", "+", "0", "a != 0", "True"),
    ("(a*x + 1)/(a*x + 2)", "oo", "", "1", "a != 0", "True"),
    ("x^a*exp(-b*x^c)", "oo", "", "0", "b > 0 and c > 0", "b >= 0 and c > 0"),
    ("r^x", "oo", "", "0", "x in Integers and -1 < r < 1", "x in Integers and -1 < r <= 1"),
    ("sin(pi*x)", "oo", "", "0", "x in Integers", "True"),
    ("(a^x + b^x)^(1/x)", "oo", "", "a", "a >= b > 0", "a > 0 and b > 0"),
    ("p*log(p/x) + (1 - p)*log(1/(1 - x))", "1", "-", "oo", "0 < p < 1", "0 < p <= 1"),
    ("x*(a + sin(x))", "oo", "", "oo", "a > 1", "a >= 1"),
    ("max(a*x, x)/x", "-oo", "", "1", "a >= 1", "True"),
    ("Piecewise((0, x < a), (1, True))", "0", "-", "0", "a >= 0", "True"),
]


def value(function, point, side="", facts="True"):
    found = limit(parse(function), parse("x"), parse(point), side, conjuncts(parse(facts)))
    return found and found.value


@pytest.mark.parametrize(("function", "point", "side", "expected", "enough", "too_weak"), WITH_PARAMETERS)
def test_a_limit_holds_for_all_parameters(function, point, side, expected, enough, too_weak):
    assert value(function, point, side, enough) == parse(expected)
    assert value(function, point, side, too_weak) is None


@pytest.mark.parametrize(
    ("function", "point", "expected"),
    [
        ("(sin(tan(x)) - tan(sin(x)))/x^7", "0", "-1/30"),
        ("factorial(x)/(sqrt(2*pi*x)*(x/E)^x)", "oo", "1"),
        ("x*erfc(x)*exp(x^2)", "oo", "1/sqrt(pi)"),
        ("x*(E - (1 + 1/x)^x)", "oo", "E/2"),
        ("harmonic(x) - log(x)", "oo", "-digamma(1)"),
        ("x*gamma(x)", "0", "1"),
        ("(x - 1)*zeta(x)", "1", "1"),
        ("LambertW(x) - log(x) + log(log(x))", "oo", "0"),
        ("erfinv(1 - 1/x)^2/log(x)", "oo", "1"),
        ("exp(-1/x^2)/x^10", "0", "0"),
        ("abs(sin(x))/x", "oo", "0"),
    ],
)
def test_classical_limits(function, point, expected):
    assert is_zero(value(function, point) - parse(expected))


@pytest.mark.parametrize(("function", "point"), [("abs(x)/x", "0"), ("sqrt(x)", "0"), ("sin(x)", "oo"), ("1/x", "0")])
def test_no_limit(function, point):
    assert value(function, point) is None


def test_sides():
    assert [infinite(value("1/x", "0", side)) for side in "+-"] == [1, -1]
    assert [value("floor(x)", "1", side).value for side in "+-"] == [1, 0]
