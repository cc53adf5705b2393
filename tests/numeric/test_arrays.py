"""The arithmetics on arrays, and the rigorous values of integrals, against Arb and known closed forms."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest
from flint import ctx

from symverify.numeric.array_intervals import INTERVALS
from symverify.numeric.arrays import FLOATS, Balls
from symverify.numeric.balls import Unknown, ball, ends
from symverify.numeric.envelopes import enclosed
from symverify.numeric.evaluate import evaluate
from symverify.numeric.tape import primitive
from symverify.syntax.plain import parse
from symverify.syntax.tree import num, substitute, sym

T, X = sym("t"), sym("x")
ENCLOSED = [
    ("Integral(log(1 + (x - t)^2)/(1 + x^2), (x, -oo, oo))", "pi*log(4 + t^2)"),
    ("Integral(exp(-5000*(x - 100*t)^2), (x, -oo, oo))", "sqrt(pi/5000)"),
    ("Integral(exp(-x) + x^4999*exp(-x)/factorial(4999), (x, 0, oo))", "2"),
    ("Integral(x^(t - 1)/sqrt(1 - x), (x, 0, 1))", "beta(t, 1/2)"),
    ("Integral(Abs(x^2 - t), (x, 0, 2))", "8/3 - 2*t + 4*t^(3/2)/3"),
    ("Integral(Max(0, x - t)*exp(-x)/(1 + exp(-x))^2, (x, -oo, oo))", "log(1 + exp(-t))"),
    ("Integral(-log((1 + erf(x))/2)*exp(-x^2), (x, -oo, oo))", "sqrt(pi)"),
    ("Integral(-log(1 - exp(-exp(x)))*exp(x), (x, -oo, oo))", "pi^2/6"),
    ("Integral(exp(t*x - exp(x)), (x, -oo, oo))", "gamma(t)"),
    ("Integral(exp(-log(x)^2/2)*x^t, (x, 0, oo))", "sqrt(2*pi)*exp((t + 1)^2/2)"),
    ("Integral(1/(t + x^2)^(3/2), (x, -oo, 0))", "1/t"),
    ("Sum((exp(-t)*t^k + exp(-300)*300^k)/factorial(k), (k, 0, oo))", "2"),
    ("Sum(exp(loggamma(k + t) - loggamma(k + 1))/2^k, (k, 0, oo))", "gamma(t)*2^t"),
]
SLOW = [("Sum(1/k^(1 + t), (k, 1, oo))", "zeta(1 + t)"), ("Sum(1/(k^2 + t^2), (k, -oo, oo))", "pi/t/tanh(pi*t)")]


def exactly(text):
    with ctx.workprec(300):
        return ball(evaluate(parse(text), {T: Fraction(3, 4)}, 300))


@pytest.mark.parametrize(("term", "value"), ENCLOSED + SLOW)
def test_integrals_and_series_in_floats_and_to_many_digits(term, value):
    assert FLOATS.compute((parse(term),), {T: np.array([0.75, 1.5])})[0][0] == pytest.approx(
        float(exactly(value)), 1e-7
    )
    with ctx.workprec(500):
        kind = Balls(30)
        assert abs(kind.compute((parse(term),), {T: kind.numbers([0.75])})[0][0].mid() / exactly(value) - 1) < 1e-30


@pytest.mark.parametrize(("term", "value"), ENCLOSED)
@pytest.mark.parametrize("bits", [4, 12, 60])
def test_an_enclosure_holds_the_value(term, value, bits):
    """With few bits the tail is a large part of it."""
    found = enclosed(primitive(substitute(parse(term), {T: num(Fraction(3, 4))})), bits)
    assert found.contains(exactly(value)) and found.rad() < 2.0 ** (9 - bits)


@pytest.mark.parametrize(
    "term",
    [
        "Integral(exp(x/100)/(1 + x^2), (x, 0, oo))",
        "Integral(log(1 + x/100)*exp(-x^2), (x, -oo, oo))",
        "Integral(1/x, (x, 0, 1))",
        "Integral(1/(x*log(x)), (x, 2, oo))",
        "Sum(1/k, (k, 1, oo))",
    ],
)
def test_what_does_not_exist_gets_no_number(term):
    assert not math.isfinite(FLOATS.compute((parse(term),), {T: np.zeros(1)})[0][0])
    with pytest.raises(Unknown):
        enclosed(primitive(parse(term)), 20)


def random_term(rng, depth):
    if not depth:
        return rng.choice(["x", "t", "x", "t", "2", "1/3", "-7/10"])
    forms = (
        "{} + {};{} - {};{}*{};{}/{};{}^2;{}^3;{}^(-2);{}^(3/2);{}^{};Max({}, {});Piecewise(({}, x < t), ({}, True))"
    )
    names = "exp log sin cos tanh cosh erf erfc abs atan floor sign loggamma gamma"
    form = rng.choice([*forms.split(";"), *[f"{name}({{}})" for name in names.split()]])
    return form.format(*[f"({random_term(rng, depth - 1)})" for _ in range(form.count("{}"))])


def test_ranges_hold_the_values_of_random_terms():
    rng, checked = random.Random(0), 0
    for _ in range(600):
        term = parse(random_term(rng, rng.randint(1, 3)))
        places = [rng.choice([0.0, 1.0, rng.gauss(0, 2), rng.gauss(0, 20)]) for _ in range(24)]
        boxes = np.sort(np.array(places).reshape(2, 2, 6), axis=1)
        try:
            (found,) = INTERVALS.compute((term,), {X: boxes[0], T: boxes[1]})
        except ArithmeticError:
            continue
        for i, share in ((i, share) for i in range(6) for share in (0, Fraction(rng.random()), 1)):
            point = {
                s: Fraction(lo) + share * (Fraction(hi) - Fraction(lo))
                for s, (lo, hi) in zip((X, T), boxes[..., i], strict=True)
            }
            try:
                low, high = ends(evaluate(term, point))
            except ArithmeticError:
                continue
            checked += 1
            assert float(found[0, i]) <= high and low <= float(found[1, i]), (term, point)
    assert checked > 5000
