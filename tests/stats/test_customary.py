"""Answers as a textbook writes them."""

import pytest

from symverify.budget import afresh
from symverify.stats.customary import customary
from symverify.syntax.printer import latex
from symverify.syntax.reading import read_together

UNIT = "0 < p < 1"


def written(*sources):
    term, *facts = read_together(sources).nodes
    return latex(afresh(5, lambda: customary(term, tuple(facts))))


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (["-p*(p - 1)"], "p(1 - p)"),
        (["log(p)/2 - log(1 - p)/2", UNIT], r"\frac{1}{2} \log \frac{p}{1 - p}"),
        (["p*log(1 - p) - log(1 - p) - p*log(p)", UNIT], r"-p \log p - (1 - p) \log(1 - p)"),
        (["-p*s/(p*r - r - p*s)", UNIT, "r > 0", "s > 0"], r"\frac{p s}{r(1 - p) + p s}"),
        (["1/2 - erf(sqrt(2)*m/(2*s))/2", "s > 0"], r"\Phi\left(-\frac{m}{s}\right)"),
        (["n*gamma(n)/a^n", "n in Naturals"], r"\frac{n!}{a^n}"),
        (["gamma(a + 1)", "a > 0"], r"\Gamma(a + 1)"),
        (["v + m^2 - 2*m*t + t^2"], "(m - t)^2 + v"),
        (["2*sqrt(p)*sqrt(1 - p)", UNIT], r"2\sqrt{p(1 - p)}"),
        ([r"n / \sum_{i=1}^n X_i", r"\bar X := \frac1n \sum_{i=1}^n X_i", r"n \in \mathbb{N}"], r"\frac{1}{\bar{X}}"),
    ],
)
def test_the_customary_form(sources, expected):
    assert written(*sources) == expected


def test_matrices_keep_their_order():
    assert written("$B A - A B$", r"A \in \mathbb{R}^{n \times n}", r"B \in \mathbb{R}^{n \times n}") == "B A - A B"


def test_a_root_is_not_taken_where_the_sign_is_unknown():
    assert written("sqrt(x^2)") in ("|x|", r"\sqrt{x^2}")
    assert written("log(x^2) - log(y^2)") not in (r"2\log \frac{x}{y}",)


def test_phi_is_not_used_if_the_author_has_another_meaning_for_it():
    assert "Phi" not in written("erf(x)", "Phi > 0")
