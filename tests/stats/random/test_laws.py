"""Every formula in the table of laws, against numerical sums and integrals of the density."""

from fractions import Fraction

import mpmath
import pytest

from symverify.core.named_laws import LAWS, POINT, TILT, law_of
from symverify.numeric.floats import approximate, compile_float
from symverify.syntax.tree import INFINITY, make, num, substitute

PARAMETERS = {
    "Binomial": (5, "1/3"), "Poisson": ("3/2",), "Geometric": ("2/5",), "NegativeBinomial": (3, "3/5"),
    "Trials": (3, "3/5"), "DiscreteUniform": (2, 7), "Uniform": (-1, 3), "Normal": (1, 2), "Exponential": ("3/2",),
    "Gamma": (3, 2), "ChiSquared": (4,), "Beta": (2, 3), "Laplace": (1, "1/2"), "LogNormal": ("1/2", "1/9"),
    "StudentT": (9,), "Cauchy": (1, 2),
}  # fmt: skip


def named(name):
    return law_of(make("law", *map(Fraction, PARAMETERS[name]), name=name))


def mean(law, function, top=mpmath.inf):
    density = compile_float(law.formula("density"), (POINT,))
    low, high = (
        side * mpmath.inf if INFINITY in end.walk() else approximate(end)
        for side, end in zip((-1, 1), law.ends, strict=True)
    )
    high = min(high, top)
    if law.discrete:
        return sum(function(k) * density([k]) for k in range(int(low), int(min(high, 120)) + 1))
    return mpmath.fp.quad(lambda x: (d := density([x])) and function(x) * d, [low, *[1] * (low < 1 < high), high])


def at(law, name, **values):
    point = {{"x": POINT, "t": TILT}[key]: num(Fraction(value)) for key, value in values.items()}
    return approximate(substitute(law.formula(name), point))


@pytest.mark.parametrize("name", LAWS)
def test_row(name):
    law, close = named(name), lambda value: pytest.approx(value, rel=1e-6, abs=1e-8)
    assert mean(law, lambda x: 1) == close(1)
    for k in range(1, 5) if law.formula("moment") else ():
        assert approximate(law.moment(k)) == close(mean(law, lambda x, k=k: x**k))
    if law.formula("mgf"):
        assert at(law, "mgf", t="1/10") == close(mean(law, lambda x: mpmath.fp.exp(x / 10)))
    if law.formula("mellin"):
        assert at(law, "mellin", t="3/2") == close(mean(law, lambda x: x**1.5))
    if law.formula("cdf"):
        top = 0.75 if name == "Beta" else 2
        assert at(law, "cdf", x=top) == close(mean(law, lambda x: 1, top=top))
    for level in (0.25, 0.875) if law.formula("quantile") else ():
        assert at(law, "cdf", x=at(law, "quantile", t=level)) == close(level)
    if law.formula("total"):
        assert at(law.total(num(3)), "mgf", t="1/10") == close(at(law, "mgf", t="1/10") ** 3)
