import pytest

from symverify.kernel.descartes import has_positive_coefficients
from symverify.syntax.plain import parse
from symverify.syntax.tree import sym


@pytest.mark.parametrize(
    ("term", "inside", "too_wide"),
    [
        ("(t - 1)/(t^4 + 1)", ("1", "oo"), ("99/100", "oo")),
        ("(1 - t)*(t - 1/3)", ("1/3", "1"), ("1/3", "101/100")),
        ("-t^3 - 8", ("-oo", "-2"), ("-oo", "-1")),
        ("(t - 1)^2", ("1", "3"), ("0", "3")),
        ("(t - 1)/(t - 1)", ("1", "2"), ("0", "2")),
        ("1 + 1/(1/(t - 1))^2", ("0", "1"), ("0", "2")),
        ("1 + ((t - 1)^(-1))^(-2)", ("0", "1"), ("0", "2")),
    ],
)
def test_a_rational_function_is_positive_only_where_it_is_defined(term, inside, too_wide):
    assert has_positive_coefficients(parse(term), sym("t"), *map(parse, inside))
    assert not has_positive_coefficients(parse(term), sym("t"), *map(parse, too_wide))
