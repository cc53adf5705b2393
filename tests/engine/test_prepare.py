import pytest

from symverify import InputError
from symverify.engine.decide import decide
from symverify.engine.prepare import relevant
from symverify.syntax.plain import parse
from symverify.syntax.reading import read_together


def status(claim, *facts):
    claim, *facts = read_together([claim, *facts]).nodes
    return decide(claim, tuple(facts)).status


@pytest.mark.parametrize(
    ("facts", "left", "right", "wrong"),
    [
        ([r"$f(x) := x^2$", r"$g(y) := f(y) + f(2y)$"], "g(1)", "5", "3"),
        ([r"$f(x) := x^3$"], "f''(2)", "12", "6"),
        ([r"$f(x) := x^3$"], "f'(2x)", "12 x^2", "24 x^2"),
        ([r"$Y := x^2$"], r"\frac{d}{dx} Y", "2x", "0"),
        ([r"\theta_j := 2^{-j}"], r"\sum_{k=1}^3 \theta_k", r"\frac{7}{8}", r"3 \theta_j"),
        ([r"\sigma^2 := 4", r"\sigma > 0"], r"\sigma^3", "8", "12"),
        ([r"S(m) := \sum_{k=1}^3 k m"], "S(k)", "6k", "14"),
    ],
)
def test_definitions(facts, left, right, wrong):
    assert status(f"${left} = {right}$", *facts) == "proved"
    assert status(f"${left} = {wrong}$", *facts) == "refuted"


def test_an_entry_is_not_constant_in_another_that_may_be_the_same():
    assert status(r"\frac{\partial}{\partial b_1} (b_1 b_2) = b_2") == "proved"
    assert status(r"\frac{\partial}{\partial b_j} b_k = 0") != "proved"
    assert status(r"\frac{\partial}{\partial b_1} |b_1| = \operatorname{sign}(b_1)") != "proved"


def test_plain_and_latex_subscripts_are_one_spelling():
    assert status("$x_1 x_2 > 0$", "x_i > 0") == "proved"
    assert status("$x_1 x_2 > 1$", "x_i > 0") == "refuted"


def test_a_function_has_one_definition():
    assert status("f(2) == 4", "f(x) := x^2", "f(y) := y*y") == "proved"
    with pytest.raises(InputError, match="two different"):
        status("f(2) == 4", "f(x) := x^2", "f(y) := y^3")


def test_a_recursive_definition_refutes_nothing():
    assert status(r"$a_2 = a_1 + 1$", r"$a_n := a_{n-1} + 1$") != "refuted"


def test_definitions_cannot_blow_a_claim_up():
    doubling = [f"a{i + 1} := a{i}*sin(a{i})" for i in range(40)]
    with pytest.raises(InputError, match="parts"):
        status("a40 > 0", *doubling)


def test_a_hypothesis_on_a_bound_variable_does_not_restrict_it():
    facts = parse("x > 0"), parse("a > b"), parse("b > 0"), parse("c > 0")
    assert relevant(parse("Integral(a*x, (x, -1, 1)) > 0"), facts) == facts[1:3]
