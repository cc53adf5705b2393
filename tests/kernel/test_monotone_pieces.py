"""Answers about a risk in one parameter are certified, and the same proofs certify no other answer."""

from dataclasses import replace
from fractions import Fraction

import pytest

from symverify.budget import afresh
from symverify.core.extremum_rules import MonotonePiece
from symverify.core.parts import replaced
from symverify.kernel.certify import Invalid, certify
from symverify.kernel.consequences import Hypotheses
from symverify.kernel.interval_signs import stays_positive
from symverify.kernel.leading_terms import Approach
from symverify.kernel.semantics import Unreadable
from symverify.risk import gaps, growth, infimum, power, separation
from symverify.risk.problem import Problem
from symverify.syntax.plain import parse
from symverify.syntax.tree import INFINITY, ZERO, make, num, sym

t = sym("t")
TINY = num(Fraction(1, 10**6))


def problem(risk, *conditions):
    formulas = [parse(text) for text in conditions]
    return Problem(parse(risk), (t,), *(tuple(c for c in formulas if (t in c.free) == own) for own in (True, False)))


def is_certified(verdict, proof=None, claim=None):
    try:
        return afresh(20, lambda: certify(proof or verdict.proof, claim or verdict.claim, verdict.facts, 2)).certified
    except Invalid:
        return False


def restated(verdict, change):
    """Whether the proof certifies another claim, if its first step says so too."""
    claim = change(verdict.claim)
    return is_certified(verdict, replace(verdict.proof, statement=claim), claim)


RISKS = [
    ("(t - m)^2 + 1",),
    ("t^4 - 2*t^2 + t/2",),
    ("exp(t) - 3*t",),
    ("t - a*log(t)", "t > 0", "a > 0"),
    ("abs(t - 1) + t^2", "-2 <= t", "t <= 2"),
    ("(t - 3)^2", "0 < t", "t < 1"),
    ("exp(-t)",),
    ("t^2 + log(1 + exp(-t))",),
    ("t/10 + 1/t^2", "t in Integers", "t >= 1"),
    ("1 - exp(-(t - m)^2)",),
    ("max(abs(t) - 1, 0)",),
]
VALUES = [
    *[(infimum.infimum, risk, ()) for risk in RISKS],
    (gaps.gap, RISKS[0], (sym("eps"),)),
    (gaps.gap, RISKS[2], (num(1),)),
    (growth.best_constant, ("cosh(t)",), (num(2),)),
    (growth.best_constant, ("t - log(t)", "1/2 <= t", "t <= 2"), (num(2),)),
    (growth.best_constant, ("t^2/(1 + t^2)",), (num(2),)),
]


@pytest.mark.parametrize(("question", "risk", "numbers"), VALUES)
def test_a_value_is_certified_and_none_beside_it(question, risk, numbers):
    verdict = afresh(20, lambda: question(problem(*risk), *numbers))
    assert is_certified(verdict)
    for shift in (TINY, -TINY):
        assert not restated(verdict, lambda claim, shift=shift: make("eq", claim.args[0], claim.args[1] + shift))


@pytest.mark.parametrize("risk", [*RISKS, ("(t^2 - 1)^2",)])
def test_the_minimizers_are_certified_and_no_other_set(risk):
    verdict = afresh(20, lambda: infimum.minimizers(problem(*risk)))
    written, members = verdict.claim.args
    assert is_certified(verdict)
    others = [make("union", members, make("set", num(Fraction(37, 5))))]
    if members.args:
        others.append(make("set", *members.args[1:]))
    for other in others:
        assert not restated(verdict, lambda _, other=other: make("eq", written, other))


@pytest.mark.parametrize("risk", RISKS[1:5])
def test_damaged_pieces_certify_no_false_infimum(risk):
    """Each damage hides the true minimizer, and the claim is that the function stays above its least value."""
    verdict = afresh(20, lambda: infimum.infimum(problem(*risk)))
    proof, claim = verdict.proof, make("eq", verdict.claim.args[0], verdict.value + TINY)
    for i, step in enumerate(proof.premises):
        assert isinstance(step.rule, MonotonePiece)
        equation, sign = step.statement.args
        flipped = replace(
            step,
            rule=replace(step.rule, trend=-step.rule.trend),
            statement=step.statement.with_args([equation, make("lt" if sign.op == "gt" else "gt", *sign.args)]),
        )
        for damaged in ((), (flipped,), (replace(step, given=()),)):
            premises = (*proof.premises[:i], *damaged, *proof.premises[i + 1 :])
            assert not is_certified(verdict, replace(proof, statement=claim, premises=premises), claim)
            assert not damaged or not is_certified(verdict, replace(proof, premises=premises))


def test_pieces_say_nothing_of_a_wider_domain_or_another_function():
    verdict = afresh(20, lambda: infimum.infimum(problem("(t - 3)^2", "0 <= t", "t <= 1")))
    assert is_certified(verdict)
    assert not restated(verdict, lambda claim: replaced(claim, {parse("t <= 1"): parse("t <= 2")}))
    assert not restated(verdict, lambda claim: replaced(claim, {parse("t <= 1"): parse("t <= 1/2")}))
    assert not restated(verdict, lambda claim: replaced(claim, {parse("(t - 3)^2"): parse("4 - t*(1 - t)")}))


def test_separation_needs_the_tails():
    verdict = afresh(20, lambda: separation.separated(problem("t^2/(1 + t^2)")))
    assert is_certified(verdict)
    # The minimum of this one is certified too, but it is approached again at infinity.
    escaping = problem("t^2/(1 + t^4)")
    (minimum,) = afresh(20, lambda: infimum.excess(escaping)).proof.premises
    claim = replaced(verdict.claim, {parse("t^2/(1 + t^2)"): escaping.risk})
    assert claim != verdict.claim
    assert not is_certified(verdict, replace(verdict.proof, statement=claim, premises=(minimum,)), claim)


def test_a_power_gap_is_certified_with_its_own_constant():
    verdict = afresh(20, lambda: power.power_gap(problem("cosh(t)"), num(Fraction(1, 2)), num(2)))
    assert is_certified(verdict)
    assert not restated(verdict, lambda claim: make("ge", claim.args[0], (1 + TINY) * claim.args[1]))


def test_a_root_has_to_exist_and_be_alone():
    verdict = afresh(20, lambda: infimum.minimizers(problem("t^2 + log(1 + exp(-t))")))
    (root,) = verdict.value.args
    assert root.op == "zero"
    x = root.args[1]
    for body in (x**2 + 1, (x - root.args[2] / 2 - root.args[3] / 2) ** 2):
        change = lambda node, body=body: replaced(node, {root: root.with_args([body, *root.args[1:]])})  # noqa: E731
        assert not is_certified(verdict, verdict.proof.map(change), change(verdict.claim))


@pytest.mark.parametrize(
    ("term", "point", "value"),
    [
        ("(cosh(t) - 1)/t^2", "0", "1/2"),
        ("(t - 1 - log(t))/(t - 1)^2", "1", "1/2"),
        ("(exp(t) - 1 - t)/t^3", "0", "oo"),
        ("floor(t)", "1", None),
        ("sin(1/t)", "0", None),
    ],
)
def test_limits_whose_leading_terms_cancel(term, point, value):
    nothing = Hypotheses((), set())
    try:
        found = Approach(t, parse(point), 1 if value else -1, nothing).limit(parse(term))
    except Unreadable:
        found = None
    if value is None:
        assert found is None or (term == "floor(t)" and nothing.holds(make("eq", found, 0)))
    else:
        assert found == INFINITY if value == "oo" else nothing.holds(make("eq", found, parse(value)))


@pytest.mark.parametrize(
    ("positive", "not_positive"),
    [
        ("exp(t) - 1 - t - t^2/2", "exp(t) - 1 - t - t^2/2 - t^3/5"),
        ("t*sinh(t) - 2*cosh(t) + 2", "t*sinh(t) - 3*cosh(t) + 3"),
        ("log(1 + t) - t/(1 + t)", "log(1 + t) - t/(1 + t/3)"),
        ("1/t + 1", "1/(t - 1)^2"),
    ],
)
def test_signs_from_derivatives(positive, not_positive):
    assert stays_positive(parse(positive), t, ZERO, INFINITY, Hypotheses((), set()))
    assert not stays_positive(parse(not_positive), t, ZERO, INFINITY, Hypotheses((), set()))
