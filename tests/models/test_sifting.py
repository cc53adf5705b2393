"""The model must tell each true step from its false twin, and must not call a true one false."""

import re

import pytest

from symverify.models.sifting import sifter
from symverify.notes.judge.numeric_trials import Sieve
from symverify.syntax.latex import parse

# The model is a real one for these, so a failure in it is certain.
EXACT = [
    r"\sum_{i=1}^k \sum_{j=1}^{n_i} (y_{ij} - m_i) = \sum_{i=1}^k \sum_{j=1}^{n_i} y_{ij} - \sum_{i=1}^k «n_i|k» m_i",
    r"\sum_{x \in S} p(x) \log \frac{p(x)}{q(x)} = \sum_{x \in S} p(x) \log p(x) «-|+» \sum_{x \in S} p(x) \log q(x)",
    r"\int (f(x) + 2 g(x))\,dx = \int f(x)\,dx + «2|3» \int g(x)\,dx",
    r"\frac{\partial}{\partial w_j} \sum_{i=1}^n w_i^2 = «2|3» w_j",
    r"\mathrm{Var}(a X + Y) = a^2 \mathrm{Var}(X) + «2|1» a \mathrm{Cov}(X, Y) + \mathrm{Var}(Y)",
    r"\mathrm{Var}(X) = E[\mathrm{Var}(X \mid Y)] «+|-» \mathrm{Var}(E[X \mid Y])",
    r"(y - X b)^\top (y - X b) = y^\top y - «2|3» b^\top X^\top y + b^\top X^\top X b",
    r"\binom{n}{k} k! = \frac{n!}{(n «-|+» k)!}",
    r"\log(1 + x) \le «x|x/2»",
]
# For these it has approximations, or arbitrary values.
LOOSE = [
    r"\int_0^\infty x e^{-b x}\,dx = b^{-«2|3»}",
    r"\sum_{m=0}^\infty \frac{x^m}{m!} = e^{«x|2x»}",
    r"\lim_{m \to \infty} (1 + x/m)^m = e^{«x|-x»}",
    r"P(A \cup B) = P(A) + P(B) «-|+» P(A \cap B)",
]
COUNTS = tuple(map(parse, (r"n \in \mathbb{N}", r"k \in \mathbb{N}", r"n_i \in \mathbb{N}", r"j \le n", r"k \le n")))


def seems_true(claim, facts):
    return Sieve(claim, facts).verdict


def twins(text):
    return [parse(re.sub("«(.*?)\\|(.*?)»", lambda match, side=side: match[side], text)) for side in (1, 2)]


@pytest.mark.parametrize("text", EXACT)
def test_a_failure_in_an_exact_model_is_certain(text):
    assert [seems_true(claim, COUNTS) for claim in twins(text)] == [True, False]


@pytest.mark.parametrize("text", LOOSE)
def test_a_loose_model_tells_the_twins_apart_but_rules_nothing_out(text):
    true, false = twins(text)
    assert (seems_true(true, COUNTS), seems_true(false, COUNTS)) == (True, None)
    assert sifter(false, COUNTS).holds(false) is False


@pytest.mark.parametrize(
    ("claim", "fact"),
    [
        (r"E[X Y] = E[X] E[Y]", r"X \perp Y"),
        (r"\sum_{i=1}^n w_i (x + 1) = x + 1", r"\sum_{i=1}^n w_i = 1"),
        (r"y^2 = 1", r"y \in \{-1, 1\}"),
        (r"|x| = -x", r"x < 0"),
        (r"\sqrt{x} \ge 10", r"x > 100"),
    ],
)
def test_a_step_that_rests_on_a_hypothesis_fails_only_without_it(claim, fact):
    assert seems_true(parse(claim), (*COUNTS, parse(fact))) is not False
    assert seems_true(parse(claim), COUNTS) is False


def test_a_determinant_is_judged_with_the_size_of_its_matrix():
    shape = (parse(r"V \in \mathbb{R}^{n \times n}"),)
    true, false = twins(r"\det(a V) = a^{«n|2n»} \det(V)")
    assert (seems_true(true, shape), seems_true(false, shape)) == (True, False)


def test_matrices_do_not_commute_and_edits_share_the_model():
    facts = (parse(r"A \in \mathbb{R}^{n \times n}"), parse(r"B \in \mathbb{R}^{n \times n}"))
    model = sifter(parse("(A B)^T = A^T B^T"), facts)
    edits = ["(A B)^T = A^T B^T", "(A B)^T = B^T A^T", "(A B)^T = B^T + 1"]
    assert [model.holds(parse(edit)) for edit in edits] == [False, True, None]
    assert model.exact


def test_a_limit_that_rounding_swamps_has_no_value():
    true, false = twins(r"\lim_{t \to 0} \frac{e^t - 1}{t} = «1|2»")
    assert (sifter(true, ()).holds(true), sifter(false, ()).holds(false)) == (True, False)
    swamped = parse(r"\lim_{t \to 0} \frac{e^{-t} + t - 1}{t^2} = \frac12")
    assert sifter(swamped, ()).holds(swamped) is None
