import pytest

from symverify.budget import afresh
from symverify.engine.inference import follows
from symverify.syntax.latex import parse


def inferred(claim, hypotheses=(), premises=(), presumed=()):
    groups = [tuple(map(parse, group)) for group in (hypotheses, premises, presumed)]
    return afresh(20, lambda: follows(parse(claim), *groups))


@pytest.mark.parametrize(
    ("premises", "true", "false"),
    [
        (["f(a) = b + 1"], "2 f(a) = 2b + 2", "2 f(a) = 2b + 1"),
        (["f(a) \\le b"], "f(a) \\le b + 1", "f(a) \\le b - 1"),
        (["f(a) \\le b"], "f(a) - c \\le b - c", "f(a) - c < b - c"),
        (["f(a) = b", "g(a) = c"], "f(a) g(a) = b c", "f(a) g(a) = b + c"),
        (["g(x) = x^2 \\quad \\forall x > 0"], "g(3) = 9", "g(-3) = 9"),
        (["x^2 = 4"], "x^2 + 1 = 5", "\\frac{d}{dx} x^2 = 0"),
    ],
)
def test_a_premise_gives_the_claim_and_not_its_false_twin(premises, true, false):
    found = inferred(true, premises=premises)
    assert (found.verdict.status, found.premises) == ("proved", tuple(range(len(premises))))
    assert inferred(false, premises=premises).verdict.status == "undecided"


def test_a_false_premise_does_not_narrow_the_symbols():
    assert inferred("x^3 = x", premises=["(x+1)^2 = x^2 + 3x + 1"]).verdict.status == "undecided"


def test_only_the_presumed_hypotheses_that_are_needed_are_returned():
    found = inferred("|x| + y = x + y", presumed=["x > 0", "y > 0"])
    assert found.hypotheses == (parse("x > 0"),)


def test_a_definition_is_not_left_out_where_its_variable_moves():
    assert inferred("\\frac{d}{dp}(pq) = q", ["q := 1 - r"]).verdict.status == "proved"
    assert inferred("\\frac{d}{dp}(pq) = q", ["q := 1 - p"]).verdict.status == "refuted"


def test_a_caller_that_wants_only_a_proof_gets_no_counterexample_from_a_model():
    def status(claim, *, refuting):
        return afresh(20, lambda: follows(parse(claim), (), refuting=refuting)).verdict.status

    true, false = "(A B)^T = B^T A^T", "(A B)^T = A^T B^T"
    assert status(true, refuting=False) == "proved"
    assert (status(false, refuting=True), status(false, refuting=False)) == ("refuted", "undecided")
