"""True proofs are certified, and what cannot be replayed is named and not rejected."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from certificates import CASES, read, verdict_of

import symverify as sv
from symverify.budget import afresh
from symverify.core import calculus_rules, class_rules, matrix_rules, probability_rules, rate_rules, rules
from symverify.core.proof import by
from symverify.engine.questions import checked, readable
from symverify.kernel.certify import Invalid, certify
from symverify.solutions import reasons
from symverify.solutions.passages import passage
from symverify.syntax.plain import parse
from symverify.syntax.tree import make, sym

TOOLS = {"Arb", "Z3"}
x, y = sym("x"), sym("y")


def replayed(proof, claim, *hypotheses, seconds=5):
    return certify(proof, parse(claim), tuple(map(parse, hypotheses)), seconds)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_a_true_claim_is_certified_and_its_proof_does_not_serve_for_the_twin(case):
    claim, twin, *hypotheses = case
    verdict = checked(verdict_of(claim, *hypotheses))
    assert verdict.proof.certified, verdict.proof.trusted
    assert set(verdict.proof.trusted) <= TOOLS
    assert verdict_of(twin, *hypotheses).status == "refuted"
    false, facts = read(twin, *hypotheses)
    try:
        assert not certify(replace(verdict.proof, statement=false), false, facts, 2).certified
    except Invalid as invalid:
        assert invalid.step.statement == false


def test_the_textbook_claims_are_certified():
    kinds = {"real": "{0} in Reals", "positive": "{0} > 0", "nonnegative": "{0} >= 0", "posint": "{0} in Naturals"}
    certified = []
    for case in map(json.loads, (Path(__file__).parent.parent / "cases" / "claims.jsonl").read_text().splitlines()):
        if case["truth"] and not any(word in case["claim"] for word in ("Sum", "Product", "Integral", "Limit")):
            declared = [kinds[kind].format(name) for name, kind in case["symbols"].items()]
            verdict = checked(verdict_of(case["claim"], *declared, *case["assume"]))
            assert verdict.status == "proved", (case["id"], str(verdict.reason))
            certified.append(verdict.proof.certified)
    assert sum(certified) >= 0.95 * len(certified) > 50


def test_every_rule_has_one_name_and_a_sentence():
    def kinds(rule):
        return [each for kind in rule.__subclasses__() for each in (kind, *kinds(kind))]

    own = [kind for kind in kinds(rules.Rule) if kind.__module__.startswith("symverify.")]
    assert len({kind.__name__ for kind in own}) == len(own)
    modules = (rules, calculus_rules, class_rules, matrix_rules, probability_rules, rate_rules)
    tabled = {kind for kind in own if kind.__module__ in {module.__name__ for module in modules}}
    unsaid = tabled - {*reasons._FIXED, *reasons._FILLED, *reasons._COMPOSED}
    assert all(kind.__subclasses__() for kind in unsaid)


def test_the_public_questions_are_checked():
    proof = sv.check("log(x) <= 10*x^(1/10)/E", ["x >= 1"]).proof
    assert proof.certified and set(proof.trusted) <= TOOLS
    assert sv.check("(a + b)^2 == a^2 + 2*a*b + b^2").proof.trusted == ()
    proof = sv.check("Integral(x^2, (x, 0, 1)) == 1/3").proof
    assert not proof.certified and "antiderivative" in proof.trusted


def test_a_changed_proof_is_no_longer_certified():
    proof = checked(verdict_of("x^2 >= 0")).proof
    assert proof.certified
    assert not replace(proof, statement=parse("x^2 > 0")).certified
    assert not by(rules.Conjunction(), parse("1 == 2"), proof).certified


def test_too_little_work_leaves_steps_trusted():
    verdict = verdict_of(*CASES[0][::2])
    proof = certify(verdict.proof, verdict.claim, verdict.facts, 0.0001)
    assert not proof.certified and "rearrangement" in proof.trusted


def test_a_true_step_that_is_too_hard_is_trusted_and_a_false_one_rejected():
    true, false = "gamma(x + 1) >= (x/E)^x", "gamma(x + 1) >= x^x"
    assert "signs" in replayed(by(rules.Signs(), parse(true)), true, "x > 0").trusted
    with pytest.raises(Invalid):
        replayed(by(rules.Signs(), parse(false)), false, "x > 0")


def test_a_claim_must_be_defined():
    assert replayed(by(rules.Algebra(), parse("x/x == 1")), "x/x == 1", "x > 0").certified
    with pytest.raises(Invalid):
        replayed(by(rules.Algebra(), parse("x/x == 1")), "x/x == 1", "x >= 0")


def test_nothing_below_a_trusted_step_is_rejected():
    proof = by(rules.Theorem("convention"), parse("n > 0"), by(rules.Signs(), parse("n > 0")))
    assert {"convention", "signs"} <= set(replayed(proof, "n > 0").trusted)


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        ("a == b", ["y := a", "y := b"]),
        ("log(x_1) < x_1 + x_2", ["x_i > 0"]),
        ("Derivative(x^3, x) == 12", ["x := 2"]),
        ("Derivative(abs(x)^3, x) == 3*x*abs(x)", []),
        (r"\hat\theta > 0 \implies \hat\theta^3 > 0", []),
        (r"\log(1 + x_1) > 0", ["x_1 > 0"]),
        (r"1/(x_1 + x_2) \ge 0", ["$x_i > 0$"]),
    ],
)
def test_a_verdict_stands_where_the_checker_reads_less_than_the_prover(claim, hypotheses):
    assert checked(verdict_of(claim, *hypotheses)).status == "proved"


def test_symbols_that_may_not_be_numbers_are_not_certified():
    claim, facts = read("A B = B A \\,", r"A \in \mathbb{R}^{n \times n}")
    assert not certify(by(rules.Algebra(), claim), claim, facts, 1).certified
    assert certify(by(rules.Algebra(), claim), claim, (), 1).certified


def test_the_argument_that_is_shown_for_a_solver_is_checked_too():
    verdict = afresh(20, lambda: readable(verdict_of("a^2 + a*b + b^2 + 1 > a")))
    assert verdict.proof.certified and "sum of squares" in {step.kind for step in passage(verdict.proof).walk()}


def test_antisymmetry():
    sides = [by(rules.Signs(), parse(text)) for text in ("x >= 0", "-x >= 0")]
    assert replayed(by(rules.Antisymmetry(), parse("x == 0"), *sides), "x == 0", "0 <= x <= 0").certified
    with pytest.raises(Invalid):
        replayed(by(rules.Antisymmetry(), parse("x == 0"), sides[0], sides[0]), "x == 0", "0 <= x")


def test_an_instance_of_a_lemma_needs_its_conditions():
    lemma = replace(verdict_of("log(1 + x) >= x - x^2/2", "x >= 0").proof, given=(parse("x >= 0"),))
    claim = "log(1 + y^3) >= y^3 - y^6/2"
    proof = by(rules.Instance(((x, y**3),)), parse(claim), lemma)
    assert replayed(proof, claim, "y >= 0", "x < 0").certified
    with pytest.raises(Invalid):
        replayed(proof, claim, "y > -1", "x >= 0")


def test_a_lemma_may_not_use_the_hypotheses():
    proof = by(rules.Instance(((x, y),)), parse("y > 0"), by(rules.Signs(), parse("x > 0")))
    with pytest.raises(Invalid):
        replayed(proof, "y > 0", "x > 0")


def test_an_instance_of_a_hypothesis():
    general = make("forall", parse("f(x) >= x"), x, parse("x > 0"))
    claim = parse("f(y^2 + 1) > y^2")
    proof = by(rules.Instance(((x, y**2 + 1),)), claim, by(rules.Signs(), general))
    assert certify(proof, claim, (general,), 1).certified
    assert not certify(proof, claim, (), 1).certified
    assert not certify(replace(proof, rule=rules.Instance(((x, y**2),))), claim, (general,), 1).certified


@pytest.mark.parametrize(
    ("claim", "definition", "holds"),
    [
        ("f(2) == 4", "f(x) := x^2", True),
        ("f(2) == 4", "f(x) := x^3", False),
        ("y + 2 == 6", "y := 2^2", True),
        ("y + 2 == 6", "y := 2*3", False),
    ],
)
def test_definitions_are_put_in_again(claim, definition, holds):
    proof = by(rules.Definitions(), parse(claim), by(rules.Evaluation(True), parse("4 == 4")))
    if holds:
        assert replayed(proof, claim, definition).certified
    else:
        with pytest.raises(Invalid):
            replayed(proof, claim, definition)


def test_a_defined_name_cannot_be_bound_again():
    put_in = by(rules.Definitions(), parse("y == x^2"), by(rules.Algebra(), parse("x^2 == x^2")))
    forged = by(
        rules.Naming(y, parse("0")), parse("x^2 == 0"), by(rules.Solver((), False, ()), parse("x^2 == 0"), put_in)
    )
    assert not replayed(forged, "x^2 == 0", "y := x^2").certified


def test_a_defined_name_must_be_defined():
    with pytest.raises(Invalid):
        replayed(by(rules.Algebra(), parse("y == y")), "y == y", "y := log(x)")
