"""Broken lines keep their value, and figures show the right numbers."""

import math
from fractions import Fraction

import pytest

from symverify.prover.normal_forms import is_zero
from symverify.solutions import figures, plots
from symverify.solutions.widths import broken, width
from symverify.syntax import latex as reader
from symverify.syntax.errors import InputError
from symverify.syntax.plain import parse
from symverify.syntax.printer import latex
from symverify.syntax.tree import sym

SUM = " + ".join(f"{i}*x^{i}/y" for i in range(2, 12))
T, N = sym("t"), sym("n")


@pytest.mark.parametrize(
    "source", [SUM, f"2*({SUM})", f"({SUM})/(1 + x)", f"x/({SUM})", "*".join(f"(x + {i})" for i in range(12))]
)
def test_broken_lines_fit_and_read_back(source):
    lines = broken(latex(parse(source)), 20)
    assert len(lines) > 1 and all(width(line) <= 22 for line in lines)
    assert all(line.count(r"\left") == line.count(r"\right") for line in lines)
    assert is_zero(reader.parse(r" \\ & ".join(lines)) - parse(source))


def marks(figure):
    return {str(mark.label): mark for mark in figure.marks}


def test_the_gap_is_drawn_above_the_least_risk():
    found = marks(plots.risk_with_gap(parse("1 + t^2"), T, -2, 2, target=0, eps=1, gap=1, minorant=parse("t^2/2")))
    assert found["least risk plus the gap"].ys == (2, 2) and found["minorant"].ys[-1] == 3


def test_an_empty_region_has_no_point_on_the_gap_curve():
    (curve,) = plots.gap_curve(parse("Piecewise((t^2, t <= 1), (oo, True))"), T, 2).marks
    assert [math.isnan(y) for y in curve.ys] == [x > 1 for x in curve.xs]


def test_ties_are_all_ringed():
    assert marks(plots.tradeoff([1, 2, 3], [1, 0.2, 0], [0.1, 0.1, 0.3]))["oracle"].xs == (2, 3)
    assert marks(plots.ties("abc", [0.1, 0.2, 0.3], [0.2, 0.1, 0.1]))["empirical minimizers"].xs == (1, 2)


def test_the_binomial_bars_have_area_one():
    assert sum(marks(plots.binomial_law(10, Fraction(1, 2)))["exact law"].ys) / 10 == pytest.approx(1)


def test_standard_error_is_on_logarithmic_axes():
    (axes,) = figures.draw(plots.standard_error(parse("1/sqrt(n)"), N, 1, 100)).axes
    assert (axes.get_xscale(), axes.get_yscale(), axes.lines[0].get_ydata()[-1]) == ("log", "log", pytest.approx(0.1))


def test_an_image_is_the_same_each_time():
    figure = plots.ties([r"$5 \foo", sym("theta")], [1, 2], [2, 1])
    assert figures.image(figure, "svg") == figures.image(figure, "svg")


def test_a_constant_needs_a_value():
    with pytest.raises(InputError, match="needs a value for a"):
        plots.risk_with_gap(parse("a*t^2"), T, -1, 1)
