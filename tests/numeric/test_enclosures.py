"""Every kind of enclosure holds the value, and every row of the table of functions is true."""

from fractions import Fraction
from itertools import product

import oracle
import pytest
from hypothesis import given
from oracle import Unclear, examples, generators, mp, text

from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, smoothness
from symverify.core.functions import ARGUMENTS, TABLE, instance, unfolded
from symverify.numeric.balls import Undefined, Unknown, ends
from symverify.numeric.bisection import positive_on, tight_enclosure
from symverify.numeric.evaluate import enclosure, evaluate, holds
from symverify.numeric.floats import compile_float
from symverify.numeric.intervals import enclose
from symverify.syntax.plain import parse
from symverify.syntax.tree import FUNCTIONS, make, num, sym

X, Y = sym("x"), sym("y")
GRID = [Fraction(k, 8) for k in range(-30, 31)] + [Fraction(v) for v in ("1/1000", "-1/1000", "7", "50", "-9.3")]


def at(point):
    return {sym(name): value for name, value in point.items()}


def close(found, expected):
    low, high = map(oracle.real, ends(found))
    return low - 1e-60 * (1 + abs(low)) <= oracle.real(expected) <= high + 1e-60 * (1 + abs(high))


@examples(300)
@given(generators)
def test_the_evaluator_and_the_domain_agree_with_the_oracle(rng):
    term = oracle.term(rng)
    node = parse(text(term))
    for point in oracle.points(rng, [], 8):
        try:
            try:
                expected = oracle.value(term, point)
            except oracle.Undefined:
                assert not all(holds(condition, at(point)) for condition in conditions(node)), (text(term), point)
                with pytest.raises((Undefined, Unknown)):
                    evaluate(node, at(point))
            else:
                assert close(evaluate(node, at(point)), expected), (text(term), point)
                assert all(holds(condition, at(point)) is not False for condition in conditions(node))
        except (Unclear, Unknown):
            continue


@examples(300)
@given(generators)
def test_intervals_hold_every_value(rng):
    term = oracle.term(rng)
    node = canonical(parse(text(term)))
    for point, expected in list(oracle.defined_values(term, rng, []))[:6]:
        widths = [0, 0, 1e-9, 0.01, 0.5, 3, float("inf")]
        box = {
            x: (v - 1e-15 * abs(v) - rng.choice(widths), v + 1e-15 * abs(v) + rng.choice(widths))
            for x, v in at(point).items()
        }
        for low, high in (enclose(node, box), tight_enclosure(node, box, 1)):
            assert low - mp.mpf(1e-60) <= oracle.real(expected) <= high + mp.mpf(1e-60), (text(term), point, box)


@examples(150)
@given(generators)
def test_derivatives_match_difference_quotients_where_they_claim_to(rng):
    term, h = oracle.term(rng), Fraction(1, 10**25)
    node = parse(text(term))
    for point, here in list(oracle.defined_values(term, rng, []))[:5]:
        if all(holds(condition, at(point)) for condition in smoothness(node, X)):
            try:
                deriv = oracle.real(ends(evaluate(derivative(node, X), at(point), 300))[0])
                nearby = [oracle.value(term, point | {"x": point["x"] + step}) for step in (h, -h)]
            except (Unclear, Unknown):
                continue
            for there, step in zip(nearby, (h, -h), strict=True):
                quotient = oracle.real(oracle.minus(there, here)) / oracle.real(step)
                assert abs(quotient - deriv) < 1e-8 * (1 + abs(deriv) + abs(here)), (text(term), point)


def test_every_function_has_a_row():
    assert set(TABLE) == set(FUNCTIONS)


def arguments(op):
    if FUNCTIONS[op][0] == 1:
        return [(num(x),) for x in GRID]
    if FUNCTIONS[op][0] == 3:
        return list(
            product(*(map(num, map(Fraction, row)) for row in ((0, "1/2", 3), (-1, "1/3", 2), (0, "1/4", 1, 2))))
        )
    return [(num(x), num(y)) for x in map(Fraction, (0, 1, 2, 3, 7, "5/2", "-1/2")) for y in GRID[::3]]


@pytest.mark.parametrize("op", TABLE)
def test_a_row_of_the_table(op):
    row, checked = TABLE[op], 0
    for args in arguments(op):
        node = make(op, *args)
        if not holds(instance(row.domain, *args)):
            with pytest.raises(Undefined):
                evaluate(node)
            continue
        low, high = ends(evaluate(node))
        checked += 1
        assert row.image[0] <= high and low <= row.image[1]
        function = compile_float(make(op, *ARGUMENTS[: len(args)]), ARGUMENTS[: len(args)])
        assert function([float(a.value) for a in args]) == pytest.approx(float(low), rel=1e-9, abs=1e-12)
        equal = [unfolded(node), row.parity * make(op, -args[0]) if row.parity else None]
        assert all(holds(make("eq", node, other), precisions=[200]) is not False for other in equal if other)
        assert all(holds(instance(bound, *args), precisions=[8000]) is not False for bound in row.bounds), args
        if len(args) == 1:
            below, above = make(op, args[0] - Fraction(1, 1000)), make(op, args[0] + Fraction(1, 1000))
            if holds(instance(row.regular, args[0] - Fraction(1, 500))) and holds(
                make("in", below + above, parse("Reals"))
            ):
                assert not row.trend or holds(make("gt", row.trend * (above - below), 0)) is not False
                assert not row.curvature or holds(make("gt", row.curvature * (above + below - 2 * node), 0))
    assert checked
    for x, value in row.values.items():
        assert (
            holds(make("eq", make(op, parse(x) + make("sin", 1) - make("sin", 1)), parse(value)), precisions=[200])
            is not False
        )


@pytest.mark.parametrize("name", oracle.UNARY)
def test_a_function_has_the_value_and_the_derivative_that_mpmath_gives(name):
    node = parse(f"{name}(x)")
    for x in GRID[1::4]:
        try:
            expected = oracle.UNARY[name](x)
        except (oracle.Undefined, Unclear):
            continue
        assert close(evaluate(node, {X: x}), expected)
        deriv = derivative(node, X)
        if "derivative" not in deriv.ops and all(holds(condition, {X: x}) for condition in smoothness(node, X)):
            h = Fraction(1, 10**20)
            quotient = oracle.real(oracle.minus(oracle.UNARY[name](x + h), expected)) / oracle.real(h)
            assert float(evaluate(deriv, {X: x})) == pytest.approx(float(quotient), rel=1e-9, abs=1e-12)


def test_a_zero_is_refined_to_any_number_of_digits():
    low, high = enclosure(make("zero", parse("x - 1/(1 + exp(x))"), X, 0, 1), 60)
    assert oracle.real(low) < mp.findroot(lambda x: x - 1 / (1 + mp.exp(x)), 0.4) < oracle.real(high)
    assert high - low < Fraction(1, 10**60)


def test_branch_and_bound_does_not_miss_a_narrow_well():
    assert positive_on(canonical(parse("1 - exp(-10^12*(x - 1/7)^2)/2")), {X: (0.0, 1.0)})
    assert not positive_on(canonical(parse("1 - 2*exp(-10^12*(x - 1/7)^2)")), {X: (0.0, 1.0)})


@pytest.mark.parametrize(
    ("written", "function"),
    [
        ("lowergamma(5/2, x)", lambda x: mp.gammainc(2.5, 0, x)),
        ("uppergamma(5/2, x)", lambda x: mp.gammainc(2.5, x)),
        ("uppergamma(-1/2, x)", lambda x: mp.gammainc(-0.5, x)),
        ("betainc(1/2, 7/2, 0, x)", lambda x: mp.betainc(0.5, 3.5, 0, x)),
        ("betainc(3, -1/2, 1/8, x)", lambda x: mp.betainc(3, -0.5, 0.125, x)),
        ("betainc_regularized(3/2, 1/4, 0, x)", lambda x: mp.betainc(1.5, 0.25, 0, x, regularized=True)),
    ],
)
def test_an_incomplete_function_agrees_with_mpmath(written, function):
    node, x = canonical(parse(written)), Fraction(3, 8)
    for term, expected in ((node, function(0.375)), (derivative(node, X), mp.diff(function, 0.375))):
        assert float(ends(evaluate(term, {X: x}))[0]) == pytest.approx(float(expected), rel=1e-12)
    low, high = enclose(node, {X: (0.25, 0.75)})
    assert all(low <= function(place) <= high for place in (0.25, 0.5, 0.75))
