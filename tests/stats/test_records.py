"""A proof keeps what its steps need, and only its telling leaves things out."""

from symverify.core import class_rules, matrix_rules, probability_rules, rate_rules
from symverify.engine.decide import decide
from symverify.solutions.passages import passage
from symverify.stats.classes.ground_problems import Solver
from symverify.syntax.latex import notation_of, parse
from symverify.syntax.printer import plain


def proof_of(claim, *given):
    notation = notation_of(map(parse, given))
    verdict = decide(parse(claim, notation), tuple(parse(fact, notation) for fact in given))
    assert verdict.status == "proved"
    return verdict.proof


def steps(proof, kind):
    return [step for step in proof.walk() if isinstance(step.rule, kind)]


def test_the_instances_in_a_proof_contradict_its_doubt():
    claim = r"\sup_{x \in X} (f(x) + g(x)) \le \sup_{x \in X} f(x) + \sup_{x \in X} g(x)"
    (step,) = steps(proof_of(claim, r"f : X \to [-1, 1]", r"g : X \to [-1, 1]"), class_rules.Instantiation)
    formulas = [premise.statement for premise in step.premises]
    assert Solver().check([step.rule.doubt, *formulas], 1) == "unsat"
    bounds = [premise.statement for premise in steps(step, class_rules.SupremumAtPoint)]
    assert Solver().check([step.rule.doubt, *(formula for formula in formulas if formula not in bounds)], 1) == "sat"
    assert all(plain(formula) for formula in formulas)
    assert len(list(passage(step).walk())) < len(list(step.walk()))


def test_the_mean_of_every_monomial_is_kept_though_not_told():
    (step,) = steps(proof_of("E[(X + 1)^{10}] = 9496", r"X \sim N(0, 1)"), probability_rules.LinearityOfMean)
    assert len(steps(step, probability_rules.UnderLaw)) == 10
    assert passage(step).premises == ()


def test_the_domain_of_a_mean_is_kept():
    proof = proof_of(r"E[\log X] = -1", r"X \sim \mathrm{Beta}(1, 1)")
    assert "X > 0" in [plain(step.statement) for step in proof.walk()]


def test_a_matrix_identity_states_its_claim_and_holds_the_common_form():
    given = (r"A \in \mathbb{R}^{n \times n}", r"B \in \mathbb{R}^{n \times n}")
    (step,) = steps(proof_of("(A + B)^2 = A (A + B) + B (A + B)", *given), matrix_rules.MatrixAlgebra)
    assert step.statement.op == "eq"
    assert [link.args[1] for link in passage(step).statement.args] == [step.rule.common, step.statement.args[1]]


def test_a_rate_keeps_the_limits_that_it_used():
    (step,) = steps(proof_of(r"a_n \to 0", "a_n = O(1/n)"), rate_rules.OrderOfTerms)
    assert [plain(premise.statement) for premise in steps(step, rate_rules.StatedRate)] == ["a_n = O(1/n)"]
    assert any("limit" in condition.statement.ops for condition in step.conditions)
