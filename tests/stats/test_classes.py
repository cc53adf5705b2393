"""Theorems about unspecified classes, each beside a false twin."""

from fractions import Fraction

import pytest

from symverify.engine.decide import decide
from symverify.solutions.passages import passage
from symverify.syntax.errors import InputError
from symverify.syntax.reading import read_together
from symverify.syntax.tree import conjuncts

R = [r"R : H \to [0, 1]"]
FG = [r"f : X \to [-1, 1]", r"g : X \to [-1, 1]"]
D = [*R, r"\hat R_n : H \to [0, 1]", r"D_n := \sup_{h \in H} |\hat R_n(h) - R(h)|"]
BEST = [*D, r"R_* := \inf_{h \in H} R(h)"]
ERM = [*BEST, r"\hat h \in \arg\min_{h \in H} \hat R_n(h)"]
NEAR = [*BEST, r"\eta \ge 0", r"\hat h \in H", r"\hat R_n(\hat h) \le \inf_{h \in H} \hat R_n(h) + \eta"]
METRIC = [r"d : H \times H \to [0, \infty)", r"h^* \in \arg\min_{h \in H} R(h)"]
GAP = [*METRIC, r"\epsilon > 0", r"\delta := \inf_{h \in H :\, d(h, h^*) \ge \epsilon} \{R(h) - R(h^*)\}"]
GROWTH = [*METRIC, "c > 0", "q > 0", r"R(h) - R_* \ge c \, d(h, h^*)^q \quad \forall h \in H"]
SIEVE = [
    *D[:2],
    r"H_m \subseteq H",
    r"h_m^* \in \arg\min_{h \in H_m} R(h)",
    r"\hat h_m \in \arg\min_{h \in H_m} \hat R_n(h)",
    r"D_m := \sup_{h \in H_m} |\hat R_n(h) - \hat R_n(h_m^*) - R(h) + R(h_m^*)|",
    r"\Delta_m := \sup_{h \in H_m} |\hat R_n(h) - R(h)|",
]
GAME = [r"L : A \times B \to [0, 1]"]
SUP, INF = r"\sup_{x \in X}", r"\inf_{x \in X}"

PAIRS = [
    (FG, rf"{SUP} (f(x) + g(x)) \le {SUP} f(x) + {SUP} g(x)", rf"{SUP} (f(x) + g(x)) = {SUP} f(x) + {SUP} g(x)"),
    (FG, rf"{INF} (f(x) + g(x)) \ge {INF} f(x) + {INF} g(x)", rf"{INF} (f(x) + g(x)) \le {INF} f(x) + {INF} g(x)"),
    (FG, rf"|{INF} f(x) - {INF} g(x)| \le {SUP} |f(x) - g(x)|", rf"|{INF} f(x) - {INF} g(x)| \le {INF} |f(x) - g(x)|"),
    (FG, rf"{SUP} (-f(x)) = -{INF} f(x)", rf"{SUP} (-f(x)) = -{SUP} f(x)"),
    ([*FG, "c > 0"], rf"{SUP} (c f(x) + b) = c {SUP} f(x) + b", rf"{SUP} (b f(x) + c) = b {SUP} f(x) + c"),
    (FG, rf"{SUP} f(x)^2 = ({SUP} |f(x)|)^2", rf"{SUP} f(x)^2 = ({SUP} f(x))^2"),
    (FG, rf"{SUP} |f(x) g(x)| \le ({SUP} |f(x)|) ({SUP} |g(x)|)", rf"{SUP} f(x) g(x) \le ({SUP} f(x)) ({SUP} g(x))"),
    (FG, rf"{SUP} |f(x)| = \max\{{{SUP} f(x), -{INF} f(x)\}}", rf"{SUP} |f(x)| = |{SUP} f(x)|"),
    (FG, rf"\sup_{{x, y \in X}} |f(x) - f(y)| = {SUP} f(x) - {INF} f(x)", r"\sup_{x, y \in X} |f(x) - f(y)| \le 1"),
    (
        GAME,
        r"\sup_{b \in B} \inf_{a \in A} L(a, b) \le \inf_{a \in A} \sup_{b \in B} L(a, b)",
        r"\sup_{b \in B} \inf_{a \in A} L(a, b) \ge \inf_{a \in A} \sup_{b \in B} L(a, b)",
    ),
    (
        GAME,
        r"\inf_{b \in B} \inf_{a \in A} L(a, b) = \inf_{a \in A} \inf_{b \in B} L(a, b)",
        r"\inf_{b \in B} \inf_{a \in A} L(a, b) = \inf_{a \in A} \sup_{b \in B} L(a, b)",
    ),
    (
        [*R, r"A \subseteq H", r"B \subseteq H", r"A \ne \emptyset", r"B \ne \emptyset"],
        r"\inf_{h \in A \cup B} R(h) = \min\{\inf_{h \in A} R(h), \inf_{h \in B} R(h)\}",
        r"\inf_{h \in A \cap B} R(h) = \max\{\inf_{h \in A} R(h), \inf_{h \in B} R(h)\}",
    ),
    (BEST, r"\inf_{h \in H} (R(h) + D_n) = R_* + D_n", r"\inf_{h \in H} \hat R_n(h) = R_* + D_n"),
    (BEST, r"|\inf_{h \in H} \hat R_n(h) - R_*| \le D_n", r"\inf_{h \in H} \hat R_n(h) \le R_*"),
    (ERM, r"R(\hat h) - R_* \le 2 D_n", r"R(\hat h) - R_* \le 1.99 D_n"),
    (ERM, r"\hat R_n(\hat h) = \min_{h \in H} \hat R_n(h)", r"R(\hat h) = \min_{h \in H} R(h)"),
    (NEAR, r"0 \le R(\hat h) - R_* \le 2 D_n + \eta", r"R(\hat h) - R_* \le 2 D_n + 0.999 \eta"),
    (NEAR, r"R(\hat h) - R_* > t \implies D_n > t/4 \lor \eta > t/2", r"R(\hat h) - R_* > t \implies D_n > t/4"),
    (
        NEAR,
        r"P(R(\hat h) - R_* > t) \le P(D_n > t/4) + P(\eta > t/2)",
        r"R(\hat h) - R_* > t \implies D_n > t/2 \lor \eta > t/2",
    ),
    (ERM, r"E[R(\hat h)] - R_* \le 2 E[D_n]", r"R(\hat h) \le \hat R_n(\hat h)"),
    ([*NEAR, r"D_n \le 0.02", r"\eta = 0.01"], r"R(\hat h) - R_* \le 0.05", r"R(\hat h) - R_* \le 0.04"),
    (
        [*BEST, r"M_n := \arg\min_{h \in H} \hat R_n(h)", r"M_n \ne \emptyset"],
        r"\sup_{h \in M_n} \{R(h) - R_*\} \le 2 D_n",
        r"\sup_{h \in M_n} \{R(h) - R_*\} \le D_n",
    ),
    (
        [*BEST, r"\eta \ge 0", r"M := \{h \in H : \hat R_n(h) \le \inf_{g \in H} \hat R_n(g) + \eta\}"],
        r"\sup_{h \in M} R(h) - R_* \le 2 D_n + \eta",
        r"\sup_{h \in M} R(h) - R_* \le 2 D_n",
    ),
    (
        [*BEST, r"\hat h := \arg\min_{h \in H} \hat R_n(h)"],
        r"R(\hat h) \le R_* + 2 D_n",
        r"R(\hat h) \le R_* + D_n",
    ),
    (SIEVE, r"R(\hat h_m) - R(h_m^*) \le D_m", r"R(\hat h_m) - R(h_m^*) \le \Delta_m"),
    (SIEVE, r"R(\hat h_m) - R(h_m^*) \le 2 \Delta_m", r"\Delta_m \le 2 D_m"),
    ([*ERM, *GAP, r"2 D_n < \delta"], r"d(\hat h, h^*) < \epsilon", r"d(\hat h, h^*) < \epsilon / 2"),
    ([*ERM, *GAP], r"d(\hat h, h^*) \ge \epsilon \implies D_n \ge \delta / 2", r"D_n \ge \delta / 2"),
    ([*BEST, *GROWTH, *GAP[2:]], r"\delta \ge c \epsilon^q", r"\delta \le c \epsilon^q"),
    ([*ERM, *GROWTH], r"d(\hat h, h^*) \le (2 D_n / c)^{1/q}", r"d(\hat h, h^*) \le (D_n / c)^{1/q}"),
    (
        [*ERM, *METRIC, "c > 0", r"R(h) - R(h^*) \ge c \, d(h, h^*)^2 \quad \forall h \in H"],
        r"d(\hat h, h^*) \le \sqrt{2 D_n / c}",
        r"d(\hat h, h^*) \le 2 D_n / c",
    ),
    (
        [*ERM, r"n \ge 1", r"0 < \alpha < 1", r"D_n \le \sqrt{\frac{\log(2/\alpha)}{2n}}"],
        r"R(\hat h) - R_* \le \sqrt{\frac{2 \log(2/\alpha)}{n}}",
        r"R(\hat h) - R_* \le \sqrt{\frac{\log(2/\alpha)}{2n}}",
    ),
    (
        [
            *D,
            r"\Omega : H \to [0, \infty)",
            r"\lambda > 0",
            r"\hat h \in \arg\min_{h \in H} \{\hat R_n(h) + \lambda \Omega(h)\}",
        ],
        r"R(\hat h) \le \inf_{h \in H} \{R(h) + \lambda \Omega(h)\} + 2 D_n",
        r"R(\hat h) \le \inf_{h \in H} R(h) + 2 D_n",
    ),
    (
        [
            *D[:2],
            r"|\hat R_n(h) - R(h)| \le R(h)/2 + a \quad \forall h \in H",
            r"\hat h \in \arg\min_{h \in H} \hat R_n(h)",
        ],
        r"R(\hat h) \le 3 \inf_{h \in H} R(h) + 4 a",
        r"R(\hat h) \le 2 \inf_{h \in H} R(h) + 4 a",
    ),
    (
        [*R, r"H_m \subseteq H_{m+1}", r"H_{m+1} \subseteq H", r"H_m \ne \emptyset"],
        r"\inf_{h \in H_{m+1}} R(h) \le \inf_{h \in H_m} R(h)",
        r"\inf_{h \in H_{m+1}} R(h) < \inf_{h \in H_m} R(h)",
    ),
    (
        [r"M \in \mathbb{N}", r"M \ge 1"],
        r"\min_{1 \le m \le M} (A_m + U_m) \ge \min_{1 \le m \le M} A_m + \min_{1 \le m \le M} U_m",
        r"\min_{1 \le m \le M} (A_m + U_m) \le \min_{1 \le m \le M} A_m + \min_{1 \le m \le M} U_m",
    ),
    (
        [r"f : \mathbb{R} \to [0, 1]", r"g : \mathbb{R} \to [0, 1]"],
        r"\sup_x f(x) - \sup_x g(x) \le \sup_x (f(x) - g(x))",
        r"\sup_x f(x) - \sup_x g(x) \ge \sup_x (f(x) - g(x))",
    ),
    (
        [
            r"\Theta \subseteq \mathbb{R}^d",
            r"R : \Theta \to \mathbb{R}",
            r"a \in \Theta",
            r"b \in \Theta",
            r"R(t) - R(a) \ge \|t - a\|^2 \quad \forall t \in \Theta",
            r"R(b) \le R(a) + 4",
        ],
        r"\|b - a\| \le 2",
        r"\|b - a\| \le 1/2",
    ),
    (
        [*R, r"|H| < \infty"],
        r"\min_{h \in H} R(h) \le \max_{h \in H} R(h)",
        r"\min_{h \in H} R(h) < \max_{h \in H} R(h)",
    ),
    (
        [*R, r"a \in H", r"R(a) < R(h) \quad \forall h \in H \setminus \{a\}"],
        r"\arg\min_{h \in H} R(h) = \{a\}",
        r"\arg\max_{h \in H} R(h) = \{a\}",
    ),
    (
        [*ERM, *GROWTH, r"2 D_n < c \epsilon^q", r"\epsilon > 0"],
        r"d(\hat h, h^*) < \epsilon",
        r"d(\hat h, h^*) < \epsilon^q",
    ),
    ([*R, "$|H| = 2$"], r"\min_{h \in H} R(h) \le 1", r"\min_{h \in H} R(h) = \max_{h \in H} R(h)"),
    ([r"M \in \mathbb{N}", "a_i > 0"], r"\min_{1 \le j \le M} a_j > 0", r"\min_{1 \le j \le M} a_j \ge 1"),
]

# True, and each would be refuted by a finite table that ignores part of a hypothesis.
NO_FINITE_TABLE = [
    ([r"M \in \mathbb{N}", "a_m > 0"], r"\min_{1 \le m \le M} a_m > 0"),
    (
        [r"f : \mathbb{R} \to [0, 1]", r"f(x) \le f(y) \quad \forall x, y \in \mathbb{R} \text{ with } x \le y"],
        r"\inf_x f(x) \le \inf_{x \in [1, 2]} f(x)",
    ),
    ([*R, "$|H| = 1$"], r"\inf_{h \in H} R(h) = \sup_{h \in H} R(h)"),
    ([r"g \in F", r"f(a) \le 1 \quad \forall f \in F", r"k = g"], r"k(a) \le 1"),
    ([r"a_n \ge n \quad \forall n \in \mathbb{N}"], r"\sup_{n \in \mathbb{N}} a_n \ge 100"),
]

# False, and each would be proved by treating an infinite or undefined term as a number.
NOT_NUMBERS = [
    ([*R, r"G \subseteq H", r"\inf_{h \in G} R(h) \ge 2"], r"\inf_{h \in H} R(h) = 1"),
    ([*R, r"G \subseteq H", r"\sup_{h \in G} R(h) \le 1"], r"G \ne \emptyset"),
    ([*GAME, r"G \subseteq A"], r"\sup_{b \in B} \inf_{a \in G} L(a, b) < \infty"),
    (R, r"\sup_{h \in H} R(h) / R(h) = 1"),
    ([r"f : [0, 1] \to [0, 1]"], r"f(2) \le 1"),
    (ERM, r"E[R(\hat h)] \le R(\hat h)"),
    ([*ERM, r"P(D_n > 0.03) \le 0.05"], r"P(R(\hat h) - R_* > 0.05) \le 0.05"),
]

# Each of these is true of every finite class, so only a wrong proof could decide it.
FINITE_ONLY = [
    (R, r"\exists g \in H : R(g) = \inf_{h \in H} R(h)"),
    (R, r"\arg\min_{h \in H} R(h) \ne \emptyset"),
    ([r"R : H \to (0, 1]"], r"\inf_{h \in H} R(h) > 0"),
    ([*FG, r"f(x) < g(x) \quad \forall x \in X"], rf"{SUP} f(x) < {SUP} g(x)"),
    ([*R, *GAP, r"R(h) > R(h^*) \quad \forall h \in H \setminus \{h^*\}", "$d(h^*, h^*) = 0$"], r"\delta > 0"),
]

CONDITIONAL = [
    ([r"f : X \to \mathbb{R}", r"a \in X"], rf"f(a) \le {SUP} f(x)"),
    (R, r"\min_{h \in H} R(h) \ge 0"),
    ([*R, r"G \subseteq H"], r"\inf_{h \in G} R(h) \le 1"),
    (D, r"R(\hat h) \le \hat R_n(\hat h) + D_n"),
    ([r"D := \sup_{h \in H} |f(h) - g(h)|"], r"f(a) \le g(a) + D"),
]


def ask(facts, claim, *more):
    *hypotheses, statement = read_together([f"${text.strip('$')}$" for text in (*facts, claim)])[0]
    return decide(statement, (*hypotheses, *more))


@pytest.mark.parametrize(("facts", "true", "false"), PAIRS)
def test_proves_the_theorem_and_refutes_its_twin(facts, true, false):
    assert ask(facts, true).status == "proved"
    assert ask(facts, false).status == "refuted"


@pytest.mark.parametrize(("facts", "claim"), FINITE_ONLY)
def test_attainment_is_never_assumed(facts, claim):
    assert ask(facts, claim).status == "undecided"


@pytest.mark.parametrize(("facts", "claim"), CONDITIONAL)
def test_a_missing_side_condition_is_named_and_then_accepted(facts, claim):
    verdict = ask(facts, claim)
    assert verdict.status == "undecided"
    assert ask(facts, claim, *conjuncts(verdict.undefined)).status == "proved"


def test_a_bound_on_a_probability_is_passed_on():
    assert ask([*ERM, r"P(D_n > 0.03) \le 0.05"], r"P(R(\hat h) - R_* > 0.06) \le 0.05").status == "proved"


@pytest.mark.parametrize(("facts", "claim"), NO_FINITE_TABLE)
def test_a_counterexample_meets_every_hypothesis(facts, claim):
    assert ask(facts, claim).status != "refuted"


@pytest.mark.parametrize(("facts", "claim"), NOT_NUMBERS)
def test_an_infinite_or_undefined_term_proves_nothing(facts, claim):
    assert ask(facts, claim).status != "proved"


def test_a_minimizer_of_one_risk_need_not_minimize_another():
    facts = [r"\hat h \in \arg\min_{h \in H} R_n(h)", r"g \in H"]
    assert ask(facts, r"R_n(\hat h) \le R_n(g)").status == "proved"
    assert ask(facts, r"R_m(\hat h) \le R_m(g)").status != "proved"


def test_the_basic_bound_is_shown_as_a_chain():
    proof = ask(NEAR, r"R(\hat h) - R_* \le 2 D_n + \eta").proof
    (chain,) = [step.statement for step in passage(proof).walk() if step.kind == "chain"]
    assert [link.op for link in chain.args] == ["le"] * 5


def test_the_counterexample_shows_that_two_is_sharp():
    excess, bound = ask(ERM, r"R(\hat h) - R_* \le 1.99 D_n").sides
    assert 1 < excess.value / bound.value <= Fraction(200, 199)


def test_contradictory_hypotheses_prove_nothing():
    with pytest.raises(InputError):
        ask([*R, r"R(h) > 1 \quad \forall h \in H"], r"\inf_{h \in H} R(h) = 7")
