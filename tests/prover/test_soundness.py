"""Each layer of the prover, held against an independent evaluator on random formulas."""

from fractions import Fraction

import oracle
import pytest
from hypothesis import given
from oracle import Unclear, Undefined, examples, generators, text

from symverify import InputError
from symverify.budget import within
from symverify.core.algebra import canonical
from symverify.engine.decide import decide
from symverify.numeric.balls import Unknown, ends
from symverify.numeric.evaluate import evaluate
from symverify.prover import conditions, descent, goal, normal_forms, signs, structure
from symverify.prover.prove import prove
from symverify.prover.region import NEGATIVE, POSITIVE, ZERO_SIGN, Region
from symverify.syntax.plain import parse
from symverify.syntax.tree import sym


def facts_of(hypotheses):
    return tuple(map(parse, oracle.stated(hypotheses)))


def number(node, point=None):
    low, high = ends(evaluate(node, {sym(name): value for name, value in (point or {}).items()}, 400))
    return low if low == high else oracle.real(low)


def assert_right(verdict, claim, hypotheses, rng):
    if verdict.status == "proved":
        for point in oracle.points(rng, hypotheses, 150):
            try:
                assert oracle.value(claim, point), (text(claim), hypotheses, point)
            except Unclear:
                continue
            except Undefined:
                pytest.fail(f"{text(claim)} is proved under {hypotheses}, but undefined at {point}")
    elif verdict.status == "refuted":
        point = {x.name: number(value) for x, value in verdict.witness}
        try:
            assert all(oracle.value(fact, point) for fact in hypotheses), (text(claim), hypotheses, point)
            assert not oracle.value(claim, point), (text(claim), hypotheses, point)
        except (Unclear, Undefined):
            return


def verdict_on(claim, hypotheses):
    try:
        return within(0.4, lambda: decide(parse(text(claim)), facts_of(hypotheses)))
    except InputError:
        return None


@examples(120)
@given(generators)
def test_verdicts_on_random_claims(rng):
    hypotheses = oracle.hypotheses(rng)
    claim = oracle.claim(rng, hypotheses)
    if (verdict := verdict_on(claim, hypotheses)) is not None:
        assert_right(verdict, claim, hypotheses, rng)


X_POSITIVE, X_UNIT, Y_UNIT = [(">", "x", "0")], [(">", "x", "0"), ("<", "x", "1")], [(">", "y", "0"), ("<", "y", "1")]
KL = ("+", *(("*", p, ("log", ("/", p, q))) for p, q in (("x", "y"), (("-", "1", "x"), ("-", "1", "y")))))
THEOREMS = [
    (("<=", ("log", "x"), ("-", "x", "1")), X_POSITIVE),
    ((">=", ("exp", "x"), ("+", "1", "x")), []),
    (("<=", ("cosh", "x"), ("exp", ("/", ("^", "x", "2"), "2"))), []),
    ((">=", KL, ("*", "2", ("^", ("-", "x", "y"), "2"))), X_UNIT + Y_UNIT),
    (("<=", ("^", ("-", "1", "x"), "n"), ("exp", ("*", ("-", "0", "n"), "x"))), [*X_UNIT, (">=", "n", "0")]),
    ((">=", ("^", ("+", "1", "x"), "n"), ("+", "1", ("*", "n", "x"))), [(">=", "x", "-1"), (">=", "n", "0")]),
    (("<=", ("sqrt", ("+", "x", "y")), ("+", ("sqrt", "x"), ("sqrt", "y"))), [(">=", "x", "0"), (">=", "y", "0")]),
    (("<=", ("erfc", "x"), ("exp", ("-", "0", ("^", "x", "2")))), [(">=", "x", "0")]),
    (("<=", ("sin", "x"), "x"), [(">=", "x", "0")]),
    (("==", ("log", ("*", "x", "y")), ("+", ("log", "x"), ("log", "y"))), [*X_POSITIVE, (">", "y", "0")]),
    (("==", ("gamma", ("+", "x", "1")), ("*", "x", ("gamma", "x"))), X_POSITIVE),
    (("<=", ("^", "x", "y"), ("+", "1", ("*", "y", ("-", "x", "1")))), X_POSITIVE + Y_UNIT),
]


def nudged(rng, claim, hypotheses):
    """A constant, a sign, a dropped or weakened hypothesis, or a strict sign for a weak one."""
    op, left, right = claim
    kind = rng.randrange(5)
    if kind == 0 and hypotheses:
        i = rng.randrange(len(hypotheses))
        weaker = [(hypotheses[i][0][0] + "=", *hypotheses[i][1:])] * rng.randrange(2)
        return claim, hypotheses[:i] + weaker + hypotheses[i + 1 :]
    if kind == 1:
        return (op[0].replace("=", "<"), left, right), hypotheses
    if kind == 2:
        return (op, left, oracle.mutated(rng, right)), hypotheses
    change = str(rng.choice([1, -1]) * Fraction(1, 10 ** rng.randrange(13)))
    return (op, left, ("+", right, change) if kind == 3 else ("*", right, ("+", "1", change))), hypotheses


@examples(60)
@given(generators)
def test_verdicts_on_nudged_theorems(rng):
    claim, hypotheses = nudged(rng, *rng.choice(THEOREMS))
    if (verdict := verdict_on(claim, hypotheses)) is not None:
        assert_right(verdict, claim, hypotheses, rng)


@examples(60)
@given(generators)
def test_the_rules_are_sound_without_sampling_to_steer_them(rng):
    hypotheses = oracle.hypotheses(rng)
    claim, hypotheses = (
        nudged(rng, *rng.choice(THEOREMS)) if rng.random() < 0.4 else (oracle.claim(rng, hypotheses), hypotheses)
    )
    with pytest.MonkeyPatch.context() as patch:
        for module in (conditions, descent, goal, signs, structure):
            patch.setattr(module, "fails_somewhere", lambda *_, **__: False)
        proof = within(0.15, lambda: prove(parse(text(claim)), facts_of(hypotheses)))
    for point, holds in oracle.defined_values(claim, rng, hypotheses) if proof else ():
        assert holds, (text(claim), hypotheses, point)


@examples(250)
@given(generators)
def test_normal_forms_and_signs_keep_the_value(rng):
    term, hypotheses = oracle.term(rng, rng.choice([2, 3, 4])), oracle.hypotheses(rng)
    node, facts = canonical(parse(text(term))), facts_of(hypotheses)
    forms = within(
        2,
        lambda: [
            node,
            *(form(node, facts) for form in (normal_forms.simplify, normal_forms.factor, normal_forms.expand)),
        ],
    )
    allowed = signs.possible_signs(node, Region.of(facts))
    for point, expected in list(oracle.defined_values(term, rng, hypotheses))[:12]:
        if isinstance(expected, Fraction) or abs(expected) > 1e-60:
            assert allowed & (POSITIVE if expected > 0 else NEGATIVE if expected else ZERO_SIGN), (
                text(term),
                facts,
                point,
            )
        for form in forms or ():
            try:
                found = number(form, point)
            except Unknown:
                continue
            assert abs(oracle.minus(found, expected)) < 1e-30 * (1 + abs(expected)), (text(term), facts, point, form)


def test_a_hypothesis_that_collapses_keeps_its_direction():
    facts = (parse("a < 0 or a < 0"),)
    assert conditions.evident(parse("a <= 0"), facts)
    assert not conditions.evident(parse("a >= 0"), facts)
