"""Each line of the text files is `status | claim ; hypothesis ; ...`. A proved claim also has a false twin."""

from fractions import Fraction
from pathlib import Path

import pytest

from symverify.core.logic import involves_infinity, negation
from symverify.core.status import Status
from symverify.engine.decide import decide
from symverify.numeric.evaluate import holds
from symverify.syntax.printer import plain
from symverify.syntax.reading import read
from symverify.syntax.tree import conjuncts, make

LINES = [line for path in sorted(Path(__file__).parent.glob("*.txt")) for line in path.read_text("utf-8").splitlines()]


def ask(claim, *facts):
    return decide(read(claim), tuple(map(read, facts)))


def false_twin(claim):
    if claim.op == "eq" and not involves_infinity(claim):
        return make("eq", claim.args[0], claim.args[1] + Fraction(1, 1000))
    return negation(conjuncts(claim)[0])


@pytest.mark.parametrize("line", LINES)
def test_verdict(line):
    status, _, question = line.partition(" | ")
    claim, *facts = map(read, question.split(" ; "))
    assert decide(claim, tuple(facts)).status == status.strip()
    if status.strip() == "proved":
        assert decide(false_twin(claim), tuple(facts)).status == Status.REFUTED


def test_sauer_bound_needs_its_hypothesis():
    claim, counts = "Sum(binomial(n, k), (k, 0, d)) <= (E*n/d)^d", ("n in Naturals", "d in Naturals")
    assert ask(claim, *counts, "d <= n").status == Status.PROVED
    assert ask(claim, *counts).status == Status.REFUTED


def test_a_far_witness_is_exact():
    verdict = ask("Sum(1/sqrt(k), (k, 1, n)) >= 2*sqrt(n) - 1.46", "n in Naturals")
    ((_, n),) = verdict.witness
    assert verdict.status == Status.REFUTED
    assert n.value.denominator == 1 and n.value > 10**6


def test_a_witness_names_the_symbols_that_cancel():
    verdict = ask("Integral(exp(-(x - m)^2), (x, -oo, oo)) == 1")
    assert [plain(x) for x, _ in verdict.witness] == ["m"]


@pytest.mark.parametrize(
    ("claim", "facts"),
    [
        ("Sum(r^k, (k, 0, oo)) == 1/(1 - r)", ()),
        ("Integral(exp(-b*x), (x, 0, oo)) == 1/b", ("b != 0",)),
        (r"\log \prod_{i=1}^n p_i = \sum_{i=1}^n \log p_i", ("n in Naturals",)),
        (r"\frac{\partial}{\partial w_j} \sum_{i=1}^n w_i^2 = 2 w_j", ("n in Naturals",)),
        (r"\int_0^1 2 f(x) \, dx = 2 \int_0^1 f(t) \, dt", ()),
    ],
)
def test_the_missing_hypothesis_is_named(claim, facts):
    claim, facts = read(claim), tuple(map(read, facts))
    verdict = decide(claim, facts)
    assert verdict.status != Status.PROVED
    for _ in range(3):
        if verdict.undefined is not None:
            facts += conjuncts(verdict.undefined)
            verdict = decide(claim, facts)
    assert verdict.status == Status.PROVED


def test_few_terms_refute_a_claim_about_sequences():
    claim = read(r"\left(\sum_{i=1}^n x_i\right)^2 = \sum_{i=1}^n x_i^2")
    point = dict(decide(claim, (read("n in Naturals"),)).witness)
    assert point[read("n")].value == 2
    assert holds(claim, point) is False


def test_proofs_name_what_they_rest_on():
    gibbs = (r"\sum_{i=1}^n w_i = 1", "n in Naturals")
    assert "the Cauchy-Schwarz inequality" in ask(r"\sum_{i=1}^n w_i^2 \ge 1/n", *gibbs).proof.trusted
    assert "Arb" in ask("Integral(x^x, (x, 0, 1)) > 0.78").proof.trusted
    assert "the gamma integral" in ask("Integral(x^a*exp(-x), (x, 0, oo)) == gamma(a + 1)", "a > 0").proof.trusted
