"""Counterexamples show their values, hypotheses need a model, and a proof that fails in one is withdrawn."""

import pytest
import sympy as sp

import symverify as sv
from symverify.core.proof import by
from symverify.core.rules import Theorem
from symverify.core.verdict import proved
from symverify.elaboration.typed_problem import elaborate
from symverify.engine import decide as engine
from symverify.models.model_search import ModelSearch
from symverify.syntax.reading import read_together

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"


def read(*texts):
    claim, *facts = read_together([f"${text}$" for text in texts]).nodes
    return claim, tuple(facts)


def test_a_counterexample_in_matrices_has_all_its_values():
    result = sv.check("$A B = B A$", [SQUARE, r"A \succ 0", "$B^2 = B$"])
    a, b = (sp.Matrix(result.witness[sp.Symbol(name)]) for name in "AB")
    assert a * b != b * a and a.is_positive_definite and a == a.T and b * b == b
    assert "A = [[" in result.message and "B = [[" in result.message


@pytest.mark.parametrize(
    ("facts", "exists"),
    [
        ([r"E[u u^T] = s I_n", r"u \in \mathbb{R}^n", "s > 0"], True),
        ([r"E[u u^T] = s I_n", r"u \in \mathbb{R}^n", "s < 0"], False),
        ([r"\sum_{i=1}^n a_i = 2", "a_i > 0"], True),
        ([r"\sum_{i=1}^n a_i = -2", "a_i > 0"], False),
        ([r"X \sim \mathrm{Exp}(1)", r"X \ge 0"], True),
        ([r"X \sim \mathrm{Exp}(1)", r"X \le 1000"], False),
        ([r"X \sim N(0, 1)", r"Y \sim N(0, 1)", r"\mathrm{Cov}(X, Y) = 1/2"], True),
        ([r"X \sim N(0, 1)", r"Y \sim N(0, 1)", r"\mathrm{Cov}(X, Y) = 1/2", r"X \perp Y"], False),
    ],
)
def test_all_the_hypotheses_are_tested_together(facts, exists):
    problem = elaborate(*read("1 = 1", *facts))
    assert ModelSearch(problem, problem.readings[0], {}).has_model() == exists


@pytest.mark.parametrize(
    ("true", "false", "facts"),
    [
        ("(A B)^T = B^T A^T", "(A B)^T = A^T B^T", [SQUARE]),
        ("E[X^2] = 2", "E[X^2] = 1", ["E[X] = 1", r"\mathrm{Var}(X) = 1"]),
        (r"\frac{d}{dm} E[X^2] = 2 m", r"\frac{d}{dm} E[X^2] = 0", [r"X \sim N(m, 1)"]),
        (r"P(X > 1) \le 1/2", r"P(X > 1) \ge 1/2", [r"X \sim N(0, 1)"]),
        (r"\inf_{h \in H} R(h) \le R(g)", r"\inf_{h \in H} R(h) \ge R(g)", [r"R : H \to [0, 1]", r"g \in H"]),
    ],
)
def test_a_faulty_rule_is_caught_by_the_audit(monkeypatch, true, false, facts):
    monkeypatch.setattr(engine, "by_theories", lambda problem, thorough: proved(by(Theorem("any"), problem.claim)))
    assert engine.decide(*read(true, *facts)).status == "proved"
    assert "withdrawn" in str(engine.decide(*read(false, *facts)).reason)
