import pytest

import symverify as sv

# The claim with a place for its right side, the assumptions, the right value, and a wrong one.
PAIRS = [
    (r"\inf_{x > 0} (x + a/x) = #", ["a > 0"], r"2\sqrt{a}", r"\sqrt{a}"),
    (r"\sup_{\lambda \ge 0} (\lambda t - \lambda^2/2) = #", [], r"\max(t, 0)^2/2", r"t^2/2"),
    (r"\sup_x (x y - e^x) = #", ["y < 0"], r"\infty", "0"),
    (r"\inf_{|t| \ge r} (e^t - t - 1) = #", ["r > 0"], r"e^{-r} + r - 1", r"e^r - r - 1"),
    (
        r"\min_{m \in \{1, \dots, n\}} (1/m + m/n) \le #",
        ["n in Integers", "n >= 1"],
        r"2/\sqrt{n} + 1/n",
        r"2/\sqrt{n}",
    ),
    (r"\min_a \max_{p \in [0, 1]} (a - p)^2 = #", [], "1/4", "0"),
    (r"\arg\min_t 3(t^2 - 1)^2 = #", [], r"\{-1, 1\}", "1"),
    (r"\arg\min_t (|t| + |t - 1|) = #", [], "[0, 1]", "1/2"),
    (r"# \in \arg\min_t (|t| + |t - 1|)", [], "1/2", "2"),
    (r"\arg\max_{p \in (0, 1)} (k \log p + (n - k) \log(1 - p)) = #", ["0 < k < n"], "k/n", "k/(n + 1)"),
    (r"\arg\min_{(a, b)} ((a - 1)^2 + (a + b - x_0)^2) = #", [], "(1, x_0 - 1)", "(1, x_0)"),
    (r"\min_{a, b} ((a - c)^2 e^b + \sin^2(ab) + c) = #", [], "c", "c + 1"),
    (r"\#_{x > 0} \frac{1}{x} = 0", [], "inf", "min"),
    (r"\arg\min_{x > 0} \frac{1}{x} # \emptyset", [], "=", r"\neq"),
]


@pytest.mark.parametrize(("claim", "assuming", "right", "wrong"), PAIRS)
def test_a_true_claim_and_its_false_twin(claim, assuming, right, wrong):
    statuses = [sv.check(claim.replace("#", side), assuming, timeout=30).status for side in (right, wrong)]
    assert statuses == ["proved", "refuted"]


def test_a_body_that_is_undefined_names_the_missing_hypothesis():
    result = sv.check(r"\sup_{p \in (0, 1)} \frac{p(1-p)}{n} = \frac{1}{4n}", timeout=30)
    assert result.status == "refuted" and "n != 0" in result.message


@pytest.mark.parametrize(
    "claim",
    [
        r"\min_h (h^4 + 4/h) = 5",
        r"\sup_{x^2 + y^2 \le 1} (3x + 4y) = 5",
        r"\arg\min_t \max(|t| - 1, 0) = [-1, 0] \cup [0, 1]",
    ],
)
def test_what_is_true_as_meant_is_not_refuted(claim):
    assert sv.check(claim, timeout=30).status != "refuted"
