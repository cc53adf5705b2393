"""Each rule of form finds a slip, and is silent on its mended twin and on notation that only looks like one."""

import pytest

from symverify.documents.scan import scan_text
from symverify.notes.grade import GRADES
from symverify.notes.plan import plan
from symverify.notes.rules.form import RULES


def planned(text):
    return plan(scan_text(text if "$" in text or r"\[" in text else rf"\[ {text} \]", "note.tex"))


def found(text):
    return [entry.step for entry in planned(text).entries if entry.step.rule]


NORMAL = r"f(x) = \frac{1}{\sqrt{2\pi}\sigma} \exp\left(-\frac{(x - \mu)^2}{2\sigma^2}\right)"
SEVERAL = r"p(x) = (2\pi)^{-d/2} |S|^{-1/2} \exp(-\frac12 (x - m)^T S^{-1} (x - m))"
POISSON = r"A Poisson count has $P(N = k) = e^{-r} r^k / k!$."
THEOREM = r"\begin{lemma}\[ v = \frac{a + b}{2 n} \]\end{lemma}\begin{proof}\[ v = w = \frac{a + b}{2 n} \]\end{proof}"
# The rule, a right formula, and an edit that spoils it.
TWINS = [
    ("unpaired-bracket", r"V = E[(X - m)^2]", "m)", "m"),
    ("unpaired-bracket", r"\mystery{a} + \log(1 + x)", "(1", "1"),
    ("unpaired-bracket", r"\left( a + g(b) \right)^2", "(b)", "(b"),
    ("unpaired-bracket", r"s = \langle u, v \rangle + c", r"\rangle", ""),
    ("unpaired-bracket", r"m = E[X]", "]", ")"),
    ("stray-operator", r"s = a + b + c", "+ c", "+ + c"),
    ("stray-operator", r"X \sim N(0, v)", r"\sim", r"= \sim"),
    ("stray-operator", r"\langle u, v \rangle \ge 0", r"\ge", ""),
    ("rebound-index", r"T = \sum_r \sum_c a_{rc}", r"\sum_c", r"\sum_r"),
    ("unused-index", r"s = \sum_{k=1}^p w_k x_k", "w_k x_k", "w_j x_j"),
    ("unused-index", r"L = \prod_{i=1}^n p(x_i)", "x_i", "x_n"),
    ("unused-index", r"L = \sum_i a y_i - \sum_i \log y_i", r"\log y_i", r"\log y"),
    ("unused-index", r"H = \sum_u q(u) - \sum_v r(v)", "r(v)", "r(u)"),
    ("unused-index", r"\min_{W} \|A - W\|", "{W}", "{w}"),
    ("unused-index", r"\det W \to \min_{W}", "{W}", "{w}"),
    ("free-index", r"r_j = y_j - m_j = u_j", "u_j", "u_i"),
    ("free-index", r"\sum_i a_{ij} = c_j", "c_j", "c_i"),
    ("idle-condition", r"y_i = b x_i, \quad i = 1, \dots, n", "i = 1", "j = 1"),
    ("idle-condition", r"h(t) = \log t, \quad t > 0", "t > 0", "s > 0"),
    ("wrong-differential", r"G(t) = \int_0^t g(s) \, ds", "ds", "dt"),
    ("wrong-differential", r"E[U \mid V = v] = \int u f(u \mid v) \, du", "du", "dv"),
    ("wrong-differential", r"H = \sum_u q(u) \log q(u) .", " .", r"\, du"),
    ("wrong-differential", r"m = \int_0^1 u g(u) \, du", r"\, du", ""),
    ("unused-argument", r"p(y \mid m) = N(y; m, 1)", "N(y", "N(x"),
    ("unused-argument", r"L(w, a, b) = g(w) + a h(w) + b k(w)", "b k", "c k"),
    ("repeated-term", r"D = g(t_1) - g(t_0)", "t_0", "t_1"),
    ("repeated-term", r"g(u) < g(v)", "g(v)", "g(u)"),
    ("repeated-term", r"s = w_1 x_1 + \dots + w_n x_n", "w_n x_n", "w_1 x_1"),
    ("repeated-term", r"b = (b_1, b_2)", "b_2", "b_1"),
    ("repeated-term", r"c_1 = u \\ c_2 = v + w \\ c_3 = z", "c_3", "c_2"),
    ("stray-symbol", r"Take $Y_t$. \[ m + Y_t = a Y_{t-1} + c Y_{t-2} \]", "c Y", "c y"),
    ("missing-transpose", r"Q = (x - m)^T S^{-1} (x - m)", "^T", ""),
    ("missing-transpose", r"Q = v' A v + 1", "v +", "v' +"),
    ("shape-mismatch", r"Let $X \in \mathbb{R}^{n \times p}$ and $b \in \mathbb{R}^p$. \[ y = X b \]", "X b", "X^T b"),
    ("norm-power", r"\|w\|^2 = \sum_j w_j^2", r"\|^2", r"\|"),
    ("norm-power", r"\|y - Xb\|^2 = (y - Xb)^T (y - Xb)", r"\|^2", r"\|"),
    ("standard-law", NORMAL, r"2\sigma^2", r"\sigma^2"),
    ("standard-law", NORMAL, r"(-\frac", r"(\frac"),
    ("standard-law", SEVERAL, "S^{-1} (", "S ("),
    ("standard-law", POISSON, "e^{-r}", "e^{r}"),
    ("standard-law", r"A binomial count has $P(N = k) = \binom{n}{k} p^k (1-p)^{n-k}$.", "n-k", "n+k"),
    ("standard-law", r"A binomial count has $\mathrm{Var}(N) = n p (1-p)$.", "1-p", "1+p"),
    ("standard-law", r"A Poisson count has $M(t) = \exp(r \cdot (e^t - 1))$.", "- 1", "+ 1"),
    ("standard-formula", r"\mathrm{Var}(Z) = E[Z^2] - (E[Z])^2", "-", "+"),
    ("standard-formula", r"P(|Z - E[Z]| \ge a) \le \mathrm{Var}(Z) / a^2", "a^2", "a"),
    ("standard-formula", r"g(s u + (1-s) v) \le s g(u) + (1-s) g(v)", "g(v)", "g(u)"),
    (
        "standard-formula",
        r"\frac{p(a | y)}{p(b | y)} = \frac{p(a)}{p(b)} \frac{p(y | a)}{p(y | b)}",
        "b | y",
        "b",
    ),
    ("standard-formula", r"g(s u + (1-s) v) \le \max(g(u), g(v))", "-s) v", "-s v)"),
    (
        "standard-formula",
        r"q = g(x) + \langle \nabla g(x), y - x \rangle + \frac L2 \|y - x\|^2",
        "y - x",
        "y + x",
    ),
    ("norm-power", r"We put $s = z^T z$, so \[ s = \sum_i z_i^2 \]", "z_i^2", "z_i"),
    ("changed-copy", THEOREM, "a + b", "a - b"),
    ("changed-copy", r"\[ v = \frac{a + b}{n - 2} \] Hence \[ v = \frac{a + b}{n - 2} \le 1 \]", "n - 2", "n - 1"),
    ("total-mass", r"The density is $f(x) = 3x^2, \quad 0 < x < 1$.", "3x", "2x"),
    (
        "total-mass",
        r"The pdf is $f(x) = \begin{cases} 2e^{-2x} & x > 0 \\ 0 & x \le 0 \end{cases}$.",
        "2e",
        "e",
    ),
]


@pytest.mark.parametrize(("rule", "right", "old", "new"), TWINS)
def test_a_slip_is_found_and_its_twin_is_not(rule, right, old, new):
    assert found(right) == []
    assert {step.rule for step in found(right.replace(old, new, 1))} == {rule}


def test_every_rule_is_tried_and_graded():
    assert {rule for rule, *_ in TWINS} == set(RULES) <= set(GRADES)


@pytest.mark.parametrize(
    "text",
    [
        r"x \in [0, 1) \cup (2, 3] \cup ]4, 5[ \cup [6, 7[",
        r"x \in \left]0, 1\right[",
        r"a = \left( b \right. \\ \phantom{\left( \right.} \left. + c \right)",
        r"g = \left\{ \begin{array}{ll} 1 & x > 0 \\ 0 & x \le 0 \end{array} \right.",
        r"I = \left. \frac{x^2}{2} \right]_0^1",
        r"1) \; x + y = 3",
        r"Take $P(A$ or $B)$, and (so $x > 0)$.",
        r"\[ a = (b + \] \[ c + d) \]",
        r"s = a + \\ + b",
        r"P(T = + \mid D = -) = F(x-)",
        r"S = \sum_i (y_i - \frac1n \sum_i y_i)^2",
        r"\sum_{i=1}^n \sum_{j=1}^{n_i} (m_i - m)^2 = \sum_{i=1}^n \bar{x}_n",
        r"L = \prod_{deaths} f(t_i) \prod_{\text{lost}} S(t_i)",
        r"V = \sum_i \mathrm{Var}(X_i) = \sum_i \mathrm{Var}(X)",
        r"x_i = x_j",
        r"I(X; Y) = H(X) + H(Y) - H(X, Y)",
        r"\[ v = \frac{a + b}{n - 2} \] If the mean is known, we get \[ v = \frac{a + b}{n - 1} \]",
        r"\[ v = \frac{a + b}{n - 2} \] Since $n = m$, \[ v = \frac{a + b}{m - 2} \]",
        r"\[ v = \frac{a + \mu}{n - 2} \] Hence \[ v = \frac{a + \hat\mu}{n - 2} \]",
        r"m = \int_0^1 g(x) \, dF(x) = \int_a^b c \, dx",
        r"u = g(x) - g(x) = 0",
        r"C = \mathrm{Cov}(X_1, X_1), \quad p = (1/k, \dots, 1/k)",
        r"V = A^{-1} B A^{-1}",
        r"\|x\|_0 = \sum_i x_i^2",
        r"\|A x\| = \|x\|",
        r"P^T P = P",
        r"f(x) = \frac{2}{\sqrt{2\pi}} e^{-x^2/2}, \quad x > 0",
        r"f(x) = \frac{1}{\sqrt{2\pi}} e^{-(x - 2a)^2/2}",
        r"f(x) = \sqrt{\frac{\tau}{2\pi}} \exp(-\tau (x - m)^2 / 2)",
        r"A geometric count has $p(k) = q (1-q)^k$, or $p(k) = q (1-q)^{k-1}$.",
        r"An exponential time has $f(t) = e^{-t/b}/b$ and $P(T > t) = e^{-t/b}$.",
        r"P(|Z - m| \ge c \sqrt{n}) \le 1/c^2",
        r"g(s u + (1-s) v) \ge s g(u) + (1-s) g(v)",
    ],
)
def test_usual_notation_is_left_alone(text):
    assert found(text) == []


@pytest.mark.parametrize(("rule", "right", "old", "new"), [twin for twin in TWINS if twin[0].startswith("standard")])
def test_a_repair_is_itself_right(rule, right, old, new):
    (step,) = found(right.replace(old, new, 1))
    repair = step.details[0].removeprefix("did you mean ").removesuffix("?")
    if rule == "standard-law":
        repair = right[: right.rindex(") = ") + 4] + repair + "$" * ("$" in right)
    assert found(repair) == []
    assert "unread" not in [entry.step.status for entry in planned(repair).entries]


def test_the_constant_of_a_density_is_mended_before_its_exponent():
    (step,) = found(r"f(x) = \frac{1}{\sqrt{2\pi s}} e^{-x^2/(2s^2)}")
    assert r"\sqrt{2\pi s^2}" in step.details[0]


def test_a_fault_is_placed_in_its_step_or_else_at_itself():
    (step,) = found("\\[ a = b \\\\\n = (c + d \\\\\n = e \\]")
    assert (step.line, step.status) == (2, "suspect")
    (step,) = found(r"Take $\log(1 + x$.")
    assert (step.column, step.text) == (11, r"\log(1 + x")


@pytest.mark.parametrize("formula", [r"\[ \log(1 + x \]", r"\[ y = \log(1 + x \]"])
@pytest.mark.parametrize("frame", ["% symverify: ignore\n{}\n", "% symverify: off\n{}\n% symverify: on\n"])
def test_a_directive_silences_one_fault_and_no_more(formula, frame):
    text = frame.format(formula) + r"Next, $z = (u$."
    assert [step.text for step in found(text)] == ["z = (u"]
    assert planned(text).notices == ()
