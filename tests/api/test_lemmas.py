import pytest

import symverify as sv


def statuses(d):
    return [step.status for step in d.check() if step.status != "assumed"]


def test_a_lemma_is_used_at_new_arguments_that_meet_its_conditions():
    d = sv.Derivation("")
    with d.section("A bound"):
        d.assume(r"g(u) \le u^2 \quad \forall u > 0", "x > 0")
        d.lemma("bound", r"g(x) + g(2x) \le 5 x^2")
    d.claim(r"g(1) + g(2) \le 5", using="bound", given=r"g(u) \le u^2 \quad \forall u > 0")
    d.claim(r"g(1) + g(2) \le 5", using="bound")
    d.claim(r"g(-1) + g(-2) \le 5", using="bound", given=r"g(u) \le u^2 \quad \forall u > 0")
    found = statuses(d)
    assert found[:2] == ["proved", "proved"]
    assert "proved" not in found[2:]


def test_a_lemma_on_a_random_variable_applies_to_another():
    d = sv.Derivation("")
    d.lemma("mgf", r"E[e^{s X}] \le e^{s^2 / 2}", given=["E[X] = 0", r"-1 \le X", r"X \le 1"])
    d.assume("E[Y] = 0", r"-1 \le Y", r"Y \le 1")
    d.chain(r"\log E[e^{Y}]", r"\le 1/2", using="mgf")
    d.claim(r"\log E[e^{Z}] \le 1/2", using="mgf")
    found = statuses(d)
    assert found[:2] == ["proved", "proved"]
    assert found[2] != "proved"


def test_what_rests_on_a_false_lemma_is_not_proved():
    d = sv.Derivation("")
    d.lemma("slip", r"\cosh(x) \le e^{x^2 / 4}")
    d.claim(r"\cosh(f(a)) \le e^{f(a)^2 / 4}", using="slip")
    lemma, claim = d.check()
    assert (lemma.status, claim.status) == ("refuted", "undecided")
    assert "slip" in claim.message


def test_a_lemma_on_numbers_says_nothing_of_matrices():
    d = sv.Derivation("")
    d.lemma("commute", "$A B = B A$", given=[r"A \in \mathbb{R}", r"B \in \mathbb{R}"])
    d.lemma("undeclared", "$A B = B A$")
    d.assume(r"A \in \mathbb{R}^{n \times n}", r"B \in \mathbb{R}^{n \times n}")
    d.claim("$A B = B A$", using=["commute", "undeclared"])
    assert statuses(d)[-1] != "proved"


def test_names_are_checked():
    d = sv.Derivation("")
    d.lemma("square", "x^2 >= 0")
    with pytest.raises(sv.InputError, match="a name of its own"):
        d.lemma("square", "x^4 >= 0")
    with pytest.raises(sv.InputError, match="no lemma named 'cube'"):
        d.claim("x^2 >= 0", using="cube")
