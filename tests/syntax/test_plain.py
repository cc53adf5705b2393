import random
from fractions import Fraction

import oracle
import pytest
import sympy as sp
from hypothesis import given

from symverify.core.algebra import canonical
from symverify.syntax.errors import FormulaError, InputError
from symverify.syntax.plain import parse
from symverify.syntax.reading import read, read_together
from symverify.syntax.sympy_bridge import from_sympy, to_sympy
from symverify.syntax.tree import EULER, make, substitute, sym


@pytest.mark.parametrize(
    ("text", "same", "different"),
    [
        ("-x^2", "-(x**2)", "(-x)^2"),
        ("2^-x*3", "3*2^(-x)", "2^(-3*x)"),
        ("a/b*c", "(a*c)/b", "a/(b*c)"),
        ("a^b^c", "a^(b^c)", "(a^b)^c"),
        ("θ² − 2·θ₀ ≤ 1", "theta^2 - 2*theta_0 <= 1", "theta*2 - 2*theta_0 <= 1"),
        ("0 < x <= 1", "(0 < x) & (x <= 1)", "0 < x or x <= 1"),
        ("1e-3 + .5", "501/1000", "1/2"),
        ("Derivative(f(x), x, 2)", "Derivative(Derivative(f(x), x), x)", "Derivative(f(x), x)"),
    ],
)
def test_precedence_and_spelling(text, same, different):
    assert canonical(parse(text)) == canonical(parse(same)) != canonical(parse(different))


def test_nothing_is_simplified_and_spans_point_into_the_source():
    node = parse("1 + x/x")
    assert node.args[1] == make("div", sym("x"), sym("x"))
    assert node.args[1].span == (4, 7)


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("2x + 1", 1, "needs \\*"),
        ("log(1 + x", 3, "never closed"),
        ("x +", 3, "too soon"),
        ("1 + sin(x, y)", 4, "2 arguments"),
        ("|x| > 0", 0, "Abs"),
    ],
)
def test_a_malformed_formula_gets_a_caret(text, column, cause):
    with pytest.raises(FormulaError, match=cause) as error:
        parse(text)
    assert str(error.value).splitlines()[2].index("^") == column + 2


@pytest.mark.parametrize(
    "text", ["(" * 10_000 + "1" + ")" * 10_000, "-" * 10_000 + "1", "1e99999", "1" + "/x" * 10_000], ids=len
)
def test_limits(text):
    with pytest.raises(FormulaError):
        parse(text)


@oracle.examples(300)
@given(oracle.generators)
def test_damaged_formulas_are_read_or_refused(rng):
    pieces = [*"()[]{},^*/<=!'.θ²⁻₀ \u00a0", "Sum", "Limit", "Piecewise", "Derivative", " in ", "E", "1e5", "not "]
    text = list(oracle.text(("<=", oracle.term(rng), oracle.term(rng))))
    for _ in range(rng.randint(1, 4)):
        place = rng.randrange(len(text))
        text[place : place + rng.randrange(3)] = [rng.choice(pieces)]
    try:
        assert parse("".join(text)).span is not None
    except FormulaError as error:
        assert "^" in str(error)


def test_e_is_eulers_number_unless_it_is_declared():
    assert EULER in read("e^x").walk()
    assert sym("e") in read_together(["e^x > 0", "e > 0"]).nodes[0].free


def test_substitution_does_not_capture():
    total = substitute(parse("Sum(k*a, (k, 1, k))"), {sym("a"): sym("k")})
    assert total == parse("Sum(k_1*k, (k_1, 1, k))")


def test_sympy_there_and_back():
    x, k = sp.Symbol("x", positive=True), sp.Symbol("k", integer=True)
    for expr in (
        -3 / (4 * x**2) + sp.sqrt(x),
        sp.Sum(x**k, (k, 0, sp.oo)),
        sp.Piecewise((1, x < 1), (sp.erf(x), True)),
    ):
        assert to_sympy(from_sympy(expr), {"x": x, "k": k}) == expr
    assert read_together([x + k]).declared == (parse("k in Integers"), parse("x > 0"))


def test_two_symbols_of_one_name_are_refused():
    with pytest.raises(InputError, match="two different symbols"):
        read(sp.Symbol("x") + sp.Symbol("x", real=True))


def test_floats():
    assert read(0.06999999999999999).value == Fraction(7, 100)
    rng, refused = random.Random(0), 0
    for _ in range(200):
        try:
            read(rng.randint(1, 1000) / 1009)
        except InputError:
            refused += 1
    assert refused > 190
