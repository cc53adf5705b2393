"""Each true claim about rates has a false twin, which an explicit sequence must break."""

import pytest

from symverify.core.status import Status
from symverify.engine.decide import decide
from symverify.syntax import latex, plain
from symverify.syntax.errors import InputError

P, D, AS = r"\xrightarrow{p}", r"\xrightarrow{d}", r"\xrightarrow{a.s.}"
MEAN = r"\bar X_n := \frac{1}{n}\sum_{i=1}^n X_i"
MOMENTS = [r"X_1, \dots, X_n \text{ iid}", r"E[X_i] = \mu", r"\mathrm{Var}(X_i) = \sigma^2", r"\sigma > 0", MEAN]
COIN = [r"X_1, \dots, X_n \overset{iid}{\sim} \mathrm{Bernoulli}(p)", "0 < p < 1", MEAN]
GAUSSIAN = [r"X_1, \dots, X_n \overset{iid}{\sim} N(\mu, \sigma^2)", r"\sigma > 0", MEAN]
GAUSSIAN += [r"V_n := \frac{1}{n}\sum_{i=1}^n (X_i - \bar X_n)^2"]
ROOT_N = [rf"\sqrt{{n}}(T_n - \theta) {D} N(0, \sigma^2)", r"\sigma > 0"]
GAP = ["c > 0", "q > 0", r"d_n \ge 0", r"c \, d_n^q \le G_n"]

# The hypotheses, a true claim and a false one.
TWINS = [
    ([], r"\frac{n^2}{1+n^4} = O(n^{-2})", r"\frac{n^2}{1+n^4} = o(n^{-2})"),
    ([], r"\log n = o(\sqrt{n})", r"\sqrt{n} = O(\log^5 n)"),
    ([], r"(1 + 1/n)^n = e + O(1/n)", r"(1 + 1/n)^n = e + O(1/n^2)"),
    ([], r"\sum_{i=1}^n i = \frac{n^2}{2}(1 + o(1))", r"\sum_{i=1}^n i = n^2 (1 + o(1))"),
    ([], r"\frac{(-1)^n}{n} = O(1/n)", r"(-1)^n \to 1"),
    ([], r"n - \log n \to \infty", r"\log n - n \to \infty"),
    ([], r"\lceil \sqrt{n} \rceil = \sqrt{n} + O(1)", r"\lceil \sqrt{n} \rceil = O(1)"),
    (["a > 0"], r"\frac{a}{n + a} = \frac{a}{n} + O(n^{-2})", r"n^{-a} = O(1/n)"),
    ([r"x \to 0"], r"\log(1 + x) = x + O(x^2)", r"\log(1 + x) = x + o(x^2)"),
    ([r"x \to 0"], r"|x| = O(x)", r"|x| = x + o(x)"),
    ([r"x \to \infty"], r"x^3 = o(e^x)", r"e^x = O(x^3)"),
    ([], r"O_p(1) \, o_p(1) = o_p(1)", r"O_p(1) \, O_p(1) = o_p(1)"),
    ([], r"O_p(1/n) + O_p(1/\sqrt{n}) = O_p(1/\sqrt{n})", r"O_p(1/n) + O_p(1/\sqrt{n}) = O_p(1/n)"),
    ([], r"O(1/n) - O(1/n) = O(1/n)", r"O(1/n) - O(1/n) = o(1/n)"),
    ([], r"\frac{1}{1 + o_p(1)} = 1 + o_p(1)", r"\frac{1}{1 + o_p(1)} = 1 + O_p(1/n)"),
    (["X_n = O_p(1/n)"], r"\sqrt{n} X_n = o_p(1)", "X_n = O(1/n)"),
    (["X_n = O_p(a_n)", "a_n > 0", r"a_n \to 0"], "X_n^2 = o_p(a_n)", "X_n = o_p(a_n)"),
    (["X_n = O_p(a_n)", "Y_n = O_p(b_n)", "a_n > 0", "b_n > 0"], "X_n + Y_n = O_p(a_n + b_n)", "X_n Y_n = O_p(a_n)"),
    ([*GAP, "G_n = O_p(1/n)"], "d_n = O_p(n^{-1/q})", "d_n = o_p(n^{-1/q})"),
    ([*GAP, "G_n = O_p(a_n)", "a_n > 0"], "d_n = O_p(a_n^{1/q})", "d_n = O_p(a_n^q)"),
    ([r"(T_n - \theta)^2 = O_p(1/n)"], r"T_n = \theta + O_p(n^{-1/2})", r"T_n = \theta + O_p(1/n)"),
    ([rf"X_n {AS} 0"], rf"X_n {P} 0", r"E[X_n] \to 1"),
    ([rf"X_n {P} 0"], r"P(|X_n| > 0.1) \to 0", rf"X_n {AS} 0"),
    ([rf"X_n {P} 0"], rf"e^{{X_n}} {P} 1", r"E[X_n] \to 0"),
    ([rf"X_n {P} 0"], rf"\sqrt{{|X_n|}} {P} 0", rf"\mathbf{{1}}\{{X_n > 0\}} {P} 0"),
    ([rf"X_n {P} a", rf"Y_n {P} b", r"b \neq 0"], rf"X_n / Y_n {P} a / b", rf"X_n Y_n {P} a + b"),
    ([rf"X_n {P} 1", rf"Y_n {P} 2"], rf"\max(X_n, Y_n) {P} 2", rf"X_n^n {P} 1"),
    ([r"0 \le G_n \le 2 D_n + b_n", rf"D_n {P} 0", rf"b_n {P} 0"], rf"G_n {P} 0", rf"G_n {AS} 0"),
    ([r"0 \le G_n \le A_n + D_n", r"A_n \to 0", "D_n = O_p(1)"], "G_n = O_p(1)", rf"G_n {P} 0"),
    ([r"a_n \le X_n \le b_n", r"a_n \to 3", r"b_n \to 3"], r"X_n \to 3", "X_n = 3 + O(1/n)"),
    ([r"h_n \to 0", r"n h_n \to \infty"], r"h_n^4 + \frac{1}{n h_n} \to 0", r"n h_n^2 \to \infty"),
    ([r"E[X_n^2] \le 1/n"], r"X_n = O_p(n^{-1/2})", "X_n = O_p(1/n)"),
    ([r"E[T_n] \to \theta", r"\mathrm{Var}(T_n) \to 0"], rf"T_n {P} \theta", r"T_n = \theta + O_p(1/n)"),
    (ROOT_N, r"T_n - \theta = O_p(n^{-1/2})", r"T_n - \theta = o_p(n^{-1/2})"),
    (
        ROOT_N,
        rf"\sqrt{{n}}(T_n^2 - \theta^2) {D} N(0, 4\theta^2\sigma^2)",
        rf"\sqrt{{n}}(T_n^2 - \theta^2) {D} N(0, 2\theta^2\sigma^2)",
    ),
    (
        [*ROOT_N, rf"S_n {P} \sigma"],
        rf"\frac{{\sqrt{{n}}(T_n - \theta)}}{{S_n}} {D} N(0, 1)",
        rf"\frac{{\sqrt{{n}}(T_n - \theta)}}{{S_n^2}} {D} N(0, 1)",
    ),
    (ROOT_N, rf"\frac{{n(T_n - \theta)^2}}{{\sigma^2}} {D} \chi^2_1", rf"n(T_n - \theta)^2 {D} \chi^2_1"),
    ([rf"X_n {D} N(0,1)", rf"Y_n {D} N(0,1)"], "X_n + Y_n = O_p(1)", rf"X_n + Y_n {D} N(0, 2)"),
    ([r"x \to 0^+"], r"1/x \to \infty", r"x \log x = O(x)"),
    ([r"a_n \to 0"], r"\log(1 + a_n) = a_n + O(a_n^2)", r"\log(1 + a_n) = a_n + o(a_n^2)"),
    ([r"a_n \ge n"], r"a_n \to \infty", "a_n = O(n)"),
    ([r"T_n^2 + T_n^4 = O_p(1/n)"], "T_n = O_p(n^{-1/2})", "T_n = O_p(1/n)"),
    ([r"X_n \sim N(\mu, 4/n)"], rf"\sqrt{{n}}(X_n - \mu) {D} N(0, 4)", rf"\sqrt{{n}}(X_n - \mu) {D} N(0, 2)"),
    ([rf"X_n {D} N(0, 1)"], r"P(|X_n| \le 2) \to \mathrm{erf}(\sqrt{2})", r"P(X_n \le 0) \to 1"),
    (MOMENTS, r"P(\bar X_n \le \mu) \to 1/2", r"P(|\bar X_n - \mu| > 0.1) \to 1"),
    (MOMENTS, rf"\bar X_n {AS} \mu", rf"\bar X_n {P} 0"),
    (MOMENTS, rf"\sqrt{{n}}(\bar X_n - \mu) {D} N(0, \sigma^2)", rf"\sqrt{{n}}(\bar X_n - \mu) {D} N(0, 1)"),
    (MOMENTS, r"\bar X_n = \mu + O_p(n^{-1/2})", r"\bar X_n = \mu + O_p(1/n)"),
    (MOMENTS, rf"X_1 / n {P} 0", rf"X_1 {P} \mu"),
    (MOMENTS, r"E[(\bar X_n - \mu)^2] = O(1/n)", r"E[(\bar X_n - \mu)^2] = o(1/n)"),
    (
        COIN,
        rf"\sqrt{{n}}(\log \bar X_n - \log p) {D} N(0, (1-p)/p)",
        rf"\sqrt{{n}}(\log \bar X_n - \log p) {D} N(0, p(1-p))",
    ),
    (
        COIN,
        rf"\frac{{\bar X_n - p}}{{\sqrt{{\bar X_n (1 - \bar X_n)/n}}}} {D} N(0, 1)",
        rf"\frac{{\bar X_n - p}}{{\sqrt{{\bar X_n / n}}}} {D} N(0, 1)",
    ),
    (GAUSSIAN, rf"V_n {P} \sigma^2", rf"V_n {P} \sigma"),
    (GAUSSIAN, rf"\sqrt{{n}}(V_n - \sigma^2) {D} N(0, 2\sigma^4)", rf"\sqrt{{n}}(V_n - \sigma^2) {D} N(0, 3\sigma^4)"),
    ([r"K_n \sim \mathrm{Binomial}(n, p)", "0 < p < 1"], rf"K_n / n {P} p", rf"K_n / n {P} 1/2"),
]

# False, or without meaning, in ways that a careless rule would miss.
NOT_PROVED = [
    (["X_n = O(1)", "Y_n = O(1)"], "X_n = Y_n"),
    (["X_n = O_p(1/n)", "Y_n = O_p(1/n)"], "X_n - Y_n = o_p(1/n)"),
    (["X_n = O_p(1/n)"], "1/X_n = O_p(n)"),
    ([], "O(1/n) = 1/n"),
    ([], r"\sum_i X_i = O(n)"),
    ([r"X_n \xrightarrow{m.s.} 0"], rf"X_n {AS} 0"),
    (["X_n = O(1/n)", "a_n = 0"], "X_n = O(a_n)"),
    (["X_n = O(1/n)"], "X_n = O(a_n - a_n)"),
    (["T = X_n"], r"T/n \to 0"),
    ([r"S = \sum_{i=1}^n X_i"], r"S/n \to 0"),
    (
        [r"X_1, \dots, X_n \overset{iid}{\sim} \mathrm{Bernoulli}(1/2)"],
        rf"\frac{{1}}{{n}} \sum_{{i=1}}^n X_i/X_i {P} 1",
    ),
    ([], r"\mathbf{A}_n \mathbf{B}_n - \mathbf{B}_n \mathbf{A}_n \to 0"),
    ([rf"X_n {P} 0"], rf"X_n / X_n {P} 1"),
    ([rf"X_n {P} 0"], rf"\sqrt{{X_n}} {P} 0"),
    ([rf"X_n {P} 1"], rf"\lfloor X_n \rfloor {P} 1"),
    ([rf"X_n {P} 0"], r"P(X_n > 0) \to 0"),
    ([rf"X_n {D} X"], rf"X_n {P} X"),
    ([rf"X_n {D} Z", r"Z \sim N(0, 1)"], rf"X_n - Z {P} 0"),
    ([rf"X_n {P} \infty"], r"1/X_n \to 0"),
    ([r"X_n \le 1/n"], r"X_n \to 0"),
    ([r"m \le n", "m > 0"], r"m/n \to 0"),
    ([r"n \le 100"], r"1/n \to 0"),
    ([], r"\hat\theta = O_p(1)"),
    ([], r"\frac{E[X^2]}{n} \to 0"),
    (["X_n = O_p(1)"], r"\frac{1}{n^2} \sum_{i=1}^n X_i = O_p(1/n)"),
    ([r"X_1, \dots, X_n \text{ iid}", MEAN], r"\bar X_n = O_p(1)"),
    ([r"E[X_i] = \mu", r"\mathrm{Var}(X_i) = 1", MEAN], rf"\bar X_n {P} \mu"),
    ([r"X_1, \dots, X_n \overset{iid}{\sim} N(0, n)", MEAN], rf"\bar X_n {P} 0"),
    ([r"X_1, \dots, X_n \overset{iid}{\sim} \mathrm{Cauchy}(0, 1)", MEAN], rf"\bar X_n {P} 0"),
    (MOMENTS, r"\bar X_n \to \mu"),
    (MOMENTS, r"\bar X_n = \mu + O(n^{-1/2})"),
    (MOMENTS, rf"\frac{{1}}{{n}} \sum_{{i=1}}^n i X_i {P} \mu"),
    (MOMENTS, rf"1 / \bar X_n {P} 1 / \mu"),
    ([r"A_n \in \mathbb{R}^{2 \times 2}", r"B_n \in \mathbb{R}^{2 \times 2}"], r"A_n B_n - B_n A_n \to 0"),
]

# True, though no rule here may reach them.
NOT_REFUTED = [
    ([r"a_n \to 0"], r"a_{n+1} - a_n \to 0"),
    ([r"x_n \to 0"], r"f(x_n) - f(x_n) \to 0"),
    ([r"x_n = 1"], r"f(x_n) - f(1) \to 0"),
    ([r"\sqrt{n}(\hat\theta - \theta) " + D + " N(0, 1)"], rf"\hat\theta {P} \theta"),
    ([r"d \ge n"], "n^2 d = O(n d^2)"),
    ([], r"\hat\theta - \theta = O_p(n^{-1/2})"),
    ([], "T = O(n^2)"),
    ([r"X_n \xrightarrow{L^2} 0"], r"E[X_n] \to 0"),
    (["Y > 0", r"E[Y] \le 1"], r"\frac{1}{n Y} \to 0"),
    ([r"n/2 \in \mathbb{Z}"], r"(-1)^n \to 1"),
    ([r"x \to 0", r"x \in (0, 1)"], r"1/x \to \infty"),
    ([], r"\frac{1}{1 + e^{-z}} \to 1"),
    ([r"x \downarrow 0"], r"1/x \to \infty"),
    ([r"x \to 0", "x > 0"], r"|x| = x + o(x)"),
    ([r"\forall \epsilon > 0 : P(|X_n| > \epsilon) \to 0"], rf"X_n {P} 0"),
]


def verdict_on(claim, facts):
    return decide(latex.parse(claim), tuple(map(latex.parse, facts)))


@pytest.mark.parametrize(("facts", "true", "false"), TWINS)
def test_a_true_rate_is_proved(facts, true, false):
    assert verdict_on(true, facts).status is Status.PROVED


@pytest.mark.parametrize(("facts", "true", "false"), TWINS)
def test_its_false_twin_is_refuted(facts, true, false):
    assert verdict_on(false, facts).status is Status.REFUTED


@pytest.mark.parametrize(("facts", "claim"), NOT_PROVED)
def test_what_does_not_follow_is_not_proved(facts, claim):
    assert verdict_on(claim, facts).status is not Status.PROVED


@pytest.mark.parametrize(("facts", "claim"), NOT_REFUTED)
def test_what_may_be_true_is_not_refuted(facts, claim):
    assert verdict_on(claim, facts).status is not Status.REFUTED


def test_a_proof_names_the_theorems_that_it_cites():
    proof = verdict_on(rf"\sqrt{{n}}(\log \bar X_n - \log p) {D} N(0, (1-p)/p)", COIN).proof
    assert {"the central limit theorem", "the delta method", "Slutsky's theorem"} <= set(proof.trusted)
    assert "the strong law of large numbers" in verdict_on(rf"\bar X_n {AS} p", COIN).proof.trusted


@pytest.mark.parametrize(
    "facts",
    [[r"X_n \to 0", r"X_n \to 1"], [r"X_n \to 0", r"X_n \ge 1", r"X_n \le 0"], [r"X_n \to 0", r"1/n \to \infty"]],
)
def test_contradictory_hypotheses_prove_nothing(facts):
    with pytest.raises(InputError, match="contradict"):
        verdict_on(r"X_n^2 \to 0", facts)


def test_a_plain_symbol_with_the_index_is_a_sequence():
    assert decide(latex.parse(r"X_n/n \to 0"), (plain.parse("Abs(X_n) <= Y_n"),)).status is not Status.PROVED


def test_a_constant_that_may_be_zero_is_named():
    verdict = verdict_on(r"\frac{1}{a n} \to 0", [])
    assert verdict.status is Status.UNDECIDED
    assert verdict.undefined is not None and "a" in str(verdict.reason)


def test_a_missing_moment_is_named():
    verdict = verdict_on(r"\bar X_n = \mu + O_p(n^{-1/2})", [*MOMENTS[:2], MEAN])
    assert verdict.status is Status.UNDECIDED
    assert verdict.undefined is not None and "E" in verdict.undefined.ops


def test_the_witness_is_a_sequence():
    witness = dict(verdict_on("X_n = o_p(1/n)", ["X_n = O_p(1/n)"]).witness)
    assert (
        decide(
            latex.parse("a = 1/n").with_args([witness[latex.parse("X_n")], latex.parse("1/n")]), (latex.parse("n > 0"),)
        ).status
        is Status.PROVED
    )
