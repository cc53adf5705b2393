"""What the checker works out by itself, held against an independent evaluator on random formulas."""

import random
from contextlib import suppress
from fractions import Fraction

import oracle
import pytest
from oracle import Unclear, Undefined, text

from symverify import InputError
from symverify.budget import afresh
from symverify.engine.decide import decide
from symverify.engine.questions import checked
from symverify.kernel.consequences import Hypotheses
from symverify.kernel.encoding import Effort
from symverify.kernel.interval_arithmetic import Evaluator, exactly
from symverify.kernel.leading_terms import Approach
from symverify.kernel.regularity import derivative, smoothness
from symverify.kernel.semantics import Unreadable, conditions
from symverify.syntax.plain import parse
from symverify.syntax.tree import all_of, make, num, substitute, sym

x = sym("x")


def draws(count):
    for seed in range(count):
        rng = random.Random(seed)
        hypotheses = oracle.hypotheses(rng)
        yield rng, hypotheses, tuple(map(parse, oracle.stated(hypotheses)))


def at(node, point):
    return substitute(node, {sym(name): num(value) for name, value in point.items()})


def is_inside(value, interval, slack=1e-40):
    value, margin = oracle.real(value), slack * (1 + abs(oracle.real(value)))
    low, high = (oracle.real(exactly(end)) if end.is_finite() else None for end in interval)
    return (low is None or low - margin <= value) and (high is None or value <= high + margin)


def test_what_it_shows_is_defined_and_true():
    shown = 0
    for rng, hypotheses, facts in draws(300):
        claim = oracle.claim(rng, hypotheses)
        with suppress(Unreadable):
            if afresh(1, lambda: Hypotheses(facts, set()).holds(parse(text(claim)), Effort(0.05))):  # noqa: B023
                shown += 1
                for point in oracle.points(rng, hypotheses):
                    with suppress(Unclear):
                        assert oracle.value(claim, point), (text(claim), facts, point)
    assert shown > 60


def test_normal_forms_and_enclosures_keep_the_value():
    compared = 0
    for rng, hypotheses, facts in draws(400):
        term, known = oracle.term(rng), Hypotheses(facts, set())
        node = parse(text(term))
        with suppress(Unreadable):
            form = known.normal_form(node)
            wide = known.in_ring(lambda: known.evaluator(node))  # noqa: B023
            for point, value in list(oracle.defined_values(term, rng, hypotheses))[:4]:
                assert is_inside(value, wide), (text(term), facts, point)
                assert is_inside(value, Evaluator({})(at(form, point))), (text(term), facts, point)
                compared += 1
    assert compared > 800


def test_conditions_say_where_a_term_is_defined():
    failing = 0
    for rng, _, _ in draws(300):
        term, point = oracle.term(rng), next(oracle.points(rng, []))
        try:
            oracle.value(term, point)
        except Undefined:
            failing += 1
            with suppress(Unreadable):
                assert not Hypotheses((), set()).holds(at(all_of(conditions(parse(text(term)))), point)), text(term)
        except Unclear:
            continue
    assert failing > 30


def test_derivatives_are_difference_quotients_where_a_term_is_smooth():
    compared, step = 0, Fraction(1, 10**40)
    for rng, _, _ in draws(400):
        term, point = oracle.term(rng), next(oracle.points(rng, []))
        with suppress(Unreadable, Unclear):
            if Hypotheses((), set()).holds(at(all_of(smoothness(node := parse(text(term)), x)), point)):
                left, right = (oracle.value(term, point | {"x": point["x"] + side * step}) for side in (-1, 1))
                quotient = oracle.real(oracle.minus(right, left)) / oracle.real(2 * step)
                assert is_inside(quotient, Evaluator({})(at(derivative(node, x), point)), 1e-12), (text(term), point)
                compared += 1
    assert compared > 150


def test_no_true_proof_is_rejected():
    certified = []
    for rng, hypotheses, facts in draws(150):
        claim = parse(text(oracle.claim(rng, hypotheses)))
        with suppress(InputError):
            verdict = afresh(0.5, lambda: decide(claim, facts))  # noqa: B023
            if verdict is not None and verdict.status == "proved":
                verdict = checked(verdict)
                assert verdict.status == "proved", str(verdict.reason)
                certified.append(verdict.proof.certified)
    assert sum(certified) >= 0.9 * len(certified) > 25


@pytest.mark.parametrize(
    ("term", "point", "value"),
    [
        ("x*log(x) + 1", "0", "1"),
        ("x^a*log(x)^2", "0", "0"),
        ("exp(-1/x)/x^3", "0", "0"),
        ("log(x + 1) - log(x) + sin(x)/x", "oo", "0"),
        ("x^5*exp(-a*x) + atan(-x)", "oo", "-pi/2"),
        ("sqrt(4*x^2 + 1)/(x + erf(x))", "oo", "2"),
        ("log(x)", "0", "-oo"),
        ("exp(1/x)*x^9", "0", "oo"),
        ("sin(x)", "oo", None),
        ("exp(-b*x)", "oo", None),
        ("floor(1 - x)", "0", None),
        ("(exp(x) - 1)/x^2", "0", "oo"),
    ],
)
def test_limits(term, point, value):
    base = Hypotheses((parse("a > 0"),), set())
    approach = Approach(x, parse(point), 1 if point == "0" else -1, base, (parse("x > 0"),))
    if value is None:
        with pytest.raises(Unreadable):
            approach.limit(parse(term))
    elif value in ("oo", "-oo"):
        assert approach.limit(parse(term)) == parse(value)
    else:
        assert base.holds(make("eq", approach.limit(parse(term)), parse(value)))
