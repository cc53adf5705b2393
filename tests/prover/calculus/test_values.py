"""Random operators with unrestricted parameters, against term-by-term evaluation and mpmath."""

import random
from fractions import Fraction
from itertools import product

import mpmath
import pytest
from flint import ctx

from symverify.core.no_method import NoMethod
from symverify.numeric.balls import Undefined, ball
from symverify.numeric.evaluate import evaluate
from symverify.prover.calculus.closed_values import closed, closed_form
from symverify.prover.calculus.integral_enclosures import numerical
from symverify.prover.calculus.linearity import normal_form
from symverify.prover.normal_forms import is_zero
from symverify.prover.provisos import Provisos
from symverify.syntax.plain import parse
from symverify.syntax.reading import read
from symverify.syntax.tree import ordered

COUNTS = tuple(map(parse, ("n in Integers", "m in Integers", "m >= 0")))
VALUES = {"a": (0, 1, -1, 2, Fraction(1, 2)), "n": (-1, 0, 1, 2, 5), "m": (0, 1, 3)}
FACTORS = (
    *("k", "k^2", "(k + a)", "1/k", "1/(k + 1)", "1/(k + 2)", "1/(2*k + 1)", "(n - k)", "abs(k - m)", "min(k, m)"),
    *("a^k", "a^(n - k)", "(1 - a)^(k - 1)", "(-1)^k", "1/2^(k - 1)", "3^(2*k + 1)", "exp(a*k)", "cos(a*k)"),
    *("binomial(n, k)", "binomial(n + 1, k + 1)", "binomial(m, n - k)", "binomial(k, m)", "factorial(k)"),
)


@pytest.mark.parametrize("operator", ["Sum", "Product"])
def test_finite_closed_forms_agree_with_the_terms(operator):
    rng, compared = random.Random(1), 0
    for _ in range(50):
        body = "*".join(rng.choices(FACTORS, k=rng.randint(1, 3 if operator == "Sum" else 2)))
        node = parse(f"{operator}({body}, (k, {rng.choice('0012m')}, {rng.choice(('n', 'n', 'n - 1', 'm'))}))")
        try:
            value = closed(node, Provisos(COUNTS), partial=True)
        except NoMethod:
            continue
        symbols = ordered(node.free)
        for values in product(*(VALUES[x.name] for x in symbols)):
            point = dict(zip(symbols, values, strict=True))
            try:
                expected = ball(evaluate(node, point))
            except Undefined:
                with pytest.raises(Undefined):
                    evaluate(value, point)
                continue
            with ctx.workprec(128):
                assert ball(evaluate(value, point)).overlaps(expected), (body, point)
            compared += 1
    assert compared > 300


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        ("Integral(x^x, (x, 0, 1))", lambda: mpmath.quad(lambda x: x**x, [0, 1])),
        ("Integral(sin(x)/x, (x, 0, pi))", lambda: mpmath.si(mpmath.pi)),
        ("Integral(sin(x)/x, (x, 1, oo))", lambda: mpmath.pi / 2 - mpmath.si(1)),
        ("Integral(exp(-x)/x, (x, 1, oo))", lambda: mpmath.e1(1)),
        ("Integral(1/(1 + x^8), (x, -oo, oo))", lambda: mpmath.pi / 4 / mpmath.sin(mpmath.pi / 8)),
        ("Integral(exp(-(x - 100)^4), (x, -oo, oo))", lambda: 2 * mpmath.gamma(1.25)),
        ("Sum(k^(-3/2), (k, 1, oo))", lambda: mpmath.zeta(1.5)),
        ("Sum(log(k)/k^2, (k, 1, oo))", lambda: -mpmath.zeta(2, derivative=1)),
        ("Sum((-1)^k/sqrt(k), (k, 1, oo))", lambda: -mpmath.altzeta(0.5)),
        ("Sum(sin(k)/k, (k, 1, oo))", lambda: (mpmath.pi - 1) / 2),
        ("Sum(1/sqrt(k), (k, 1, 10^9))", lambda: mpmath.zeta(0.5) - mpmath.zeta(0.5, 10**9 + 1)),
        ("Sum(1/factorial(k)^2, (k, 0, oo))", lambda: mpmath.besseli(0, 2)),
        ("Product(1 + 1/k^2, (k, 1, oo))", lambda: mpmath.sinh(mpmath.pi) / mpmath.pi),
    ],
)
def test_enclosures_hold_the_value(operator, expected):
    enclosure = numerical(parse(operator), 28)
    with mpmath.workdps(40), ctx.workprec(128):
        assert enclosure.contains(ball(Fraction(str(expected()))))
    assert enclosure.rad() < 1e-3


@pytest.mark.parametrize(
    "operator",
    [
        "Sum(1/(k*log(k)), (k, 2, oo))",
        "Sum((-1)^k, (k, 0, oo))",
        "Integral(x/(1 + x^2), (x, -oo, oo))",
        "Integral(1/x^2, (x, -1, 1))",
        "Integral(sin(x), (x, 0, oo))",
        "Integral(log(x), (x, -1, 1))",
    ],
)
def test_what_does_not_exist_has_no_value(operator):
    assert closed_form(parse(operator), ()) is None
    assert numerical(parse(operator), 28) is None


def test_a_closed_form_covers_the_degenerate_parameter():
    value = closed_form(parse("Integral(exp(t*x), (x, 0, 1))"), ()).value
    assert evaluate(value, {parse("t"): 0}) == 1


def test_normal_forms_tell_sums_apart():
    def same(left, right):
        return is_zero(normal_form(read(left) - read(right), (parse("n in Naturals"),)))

    square = r"\left(\sum_{i=1}^n x_i\right)^2"
    assert same(square, r"\sum_{j=0}^{n-1} \sum_{k=1}^n x_k x_{j+1}")
    assert not same(square, r"\sum_{j=1}^n \sum_{k=1}^j x_k x_j")
