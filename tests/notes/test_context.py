"""What is no claim, what is taken for granted, and how long it lasts."""

import pickle

import pytest
from notes.judging import FLAGGED, VERIFIED, last, planned, statuses, steps

from symverify.notes.explain import explain

NO_CLAIMS = [
    r"Let $f(x) = x^2$. A second example is $f(x) = x^3$.",
    r"Let $J(w) = (w-3)^2 + w^2$. A heavier penalty gives $J(w) = (w-3)^2 + 2w^2$.",
    r"Setting the derivative to zero gives $\eta e^{-a} = (1 - \eta) e^{a}$.",
    r"At the median, $e^{-\lambda m} = 1 - e^{-\lambda m}$.",
    r"Let $f(x) = x^3 - x$. Critical points have $f'(x) = 0$.",
    r"Given $0 < \delta < 1$, we want $2e^{-2nt^2} \le \delta$.",
    r"In code one writes $w = w - 2a(w - 3)$.",
    r"Many students write $(a+b)^2 = a^2 + b^2$.",
    r"Consider the rule $(a+b)^2 = a^2 + ab + b^2$. That is wrong.",
    r"\paragraph{A common mistake.} $\frac{d}{dx} \frac{1}{x} = \frac{1}{x^2}$.",
    r"Modulo two, $1 + 1 = 0$.",
    r"The weights add up to one, so $\sum_{j=1}^k w_j (x_j + c) = \sum_{j=1}^k w_j x_j + c$.",
    r"The runs are separate, so $\mathrm{Var}(U + V) = \mathrm{Var}(U) + \mathrm{Var}(V)$.",
    r"The constraint is $\sum_{i=1}^n \alpha_i y_i = 0$.",
    r"Take $d = 10$; for twenty features, $2^d = 1048576$.",
    r"We observe $Z = 1.2$, so $P(Z > 1.2) = 0.1151$.",
    r"The residual is $e = 120 - 120.58$.",
    r"$$s = \sqrt{x^2} = x$$",
]


@pytest.mark.parametrize("note", NO_CLAIMS)
def test_silence(note):
    assert not set(statuses(note)) & {*FLAGGED, *VERIFIED}


def test_a_definition_is_never_counted_as_proved():
    assert statuses(r"Let $v = s^2/n$. Recall that $v = s^2/n$.") == ["assumed", "assumed"]


def test_no_link_is_proved_from_its_own_chain():
    assert statuses(r"Let $m = E[X] = 3$.")[-1] not in VERIFIED


def test_conditions_are_listed():
    step = last(r"$$\frac{x^2 - 1}{x - 1} = x + 1$$")
    assert (step.status, step.message) == ("conditional", "holds if x - 1 != 0")
    assert last(r"For $x > 1$, $$\frac{x^2 - 1}{x - 1} = x + 1$$").status == "proved"
    assert last(r"$$\sqrt{\sigma^2} = \sigma$$").message == "holds if sigma > 0"


def test_a_range_from_another_section_is_only_a_condition():
    note = r"\section{A} %s $x > 0$. \section{B} Then $|x| + x = 2x$."
    assert last(note % "Let").status == "conditional"
    assert last(note % "Throughout,").status == "proved"


def test_a_new_range_replaces_the_old():
    assert last(r"Let $x > 0$. Then $|x| + x = 2x$ for every real $x$.").status == "suspect"


def test_each_case_has_its_own_range():
    assert statuses(r"We have $|x| + x = 2x$ for $x > 0$ and $|x| + x = 0$ for $x < 0$.")[::2] == ["proved", "proved"]


def test_the_values_of_an_old_example_prove_nothing_general():
    note = "Take $a = 1$. %s Then $a^2 x + x = 2x$."
    assert last("Take $a = 1$. Then $a^2 x + x = 2ax$.").status not in VERIFIED
    assert last(note % "").status == "proved"
    assert last(note % "\n\n").status not in VERIFIED


def test_a_theorem_is_no_fact_inside_its_proof():
    note = r"\begin{%s} Let $a > 0$. Then $b = 2a$. \end{%s} \begin{proof} We have $b - a = a$. \end{proof}"
    assert last(note % ("theorem", "theorem")).status not in VERIFIED
    assert last(note % ("remark", "remark")).status in VERIFIED


def test_conditions_that_no_point_meets_prove_nothing():
    assert last(r"$$S = \sqrt{-1 - f(x)^2} + 1 = \sqrt{-1 - f(x)^2} + 2 - 1$$").status not in VERIFIED


def test_bold_letters_do_not_commute():
    assert last(r"$$\mathbf{A}\mathbf{B} + \mathbf{B}\mathbf{A} = 2\mathbf{A}\mathbf{B}$$").status not in VERIFIED
    assert last(r"$$ab + ba = 2ab$$").status == "proved"


def test_algebra_inside_unknown_notation_is_checked():
    assert last(r"$$c = \arg\min_x (x^2 - 2ax + a^2) = \arg\min_x (x - a)^2$$").status == "proved"
    assert last(r"$$c = \arg\min_x (f(x) - 2a) = \arg\min_x (f(x) + 2a)$$").status not in FLAGGED


def test_a_display_may_carry_on_the_chain_before_it():
    assert statuses(r"$$S = (a+1)^2$$ and expanding, $$= a^2 + 2a + 1$$") == ["assumed", "proved"]


def key(note):
    return planned(note).entries[-1].task.key


def test_the_key_depends_on_the_context_that_is_used_and_on_nothing_else():
    note = "Let $y > %s$. Let $f(x) = x^%s$. %s Then $f'(1) = 2$."
    assert key(note % (0, 2, "")) == key(note % (5, 2, "More words.\n\n"))
    assert key(note % (0, 2, "")) != key(note % (0, 3, ""))
    assert key("$2/3 = 0.7$") != key("$2/3 = 0.70$")


def test_a_task_survives_pickling():
    task = planned(r"Let $x > 0$. Then $\sqrt{x^2} = x$.").entries[-1].task
    assert pickle.loads(pickle.dumps(task)).key == task.key


def explained(note):
    return explain(planned(note).entries[-1], last(note))


def test_explain_shows_the_reading_the_context_and_the_directive_that_would_help():
    text = explained(r"Let $f(x) = x^2$. Then $f'(3) = 6$.")
    assert "read as: f'(3) = 6" in text
    assert "from the text (this argument): f(x) := x^2" in text
    assert "proof:" in text
    assert "% symverify: assume x > 0" in explained(r"$$s = \sqrt{x^2} = x$$")


def test_capitals_do_not_commute_in_a_text_about_matrices():
    note = r"Here we need two matrices. Then $$(AB)^{-1} = %s$$"
    assert last(note % "B^{-1}A^{-1}").status in VERIFIED
    assert last(note % "A^{-1}B^{-1}").status not in VERIFIED


def test_a_description_stops_at_the_next_subject():
    note = r"Let $W$ be a matrix and $x$, $y$ column vectors. Then $$\|Wx\|^2 = x^\top %s x$$"
    assert last(note % r"W^\top W").status in VERIFIED
    assert last(note % r"W W^\top").status not in VERIFIED


def test_a_vector_that_is_only_an_argument_is_no_obstacle():
    note = r"$$L = (y - f(\mathbf{x}))^2 = y^2 %s 2 y f(\mathbf{x}) + f(\mathbf{x})^2$$"
    assert last(note % "-").status in VERIFIED
    assert last(note % "+").status == "suspect"


def test_a_false_series_is_not_proved_from_its_own_convergence():
    note = r"Let $0 < p < 1$ and $q = 1 - p$. Then $$\sum_{k=1}^\infty k p q^{k-1} = %s$$"
    assert last(note % "1/p").status in VERIFIED
    assert last(note % "q/p").status not in VERIFIED


def test_pi_may_name_a_proportion():
    assert last(r"Let $\pi = a/(a+b)$. Then $$(1-\pi) a = \pi b$$").status in VERIFIED


def test_a_formula_for_every_term_is_used_under_a_sum():
    note = r"Let $0 < r < 1$ and $w_k = (1-r) r^k$. Then $$\sum_{k=0}^\infty w_k = 1$$"
    assert last(note).status in VERIFIED


def test_the_condition_of_one_row_does_not_clash_with_that_of_the_next():
    rows = r"a - b &\le 0 \quad \text{for } a < b \\ 2a - 2b &\ge 0 \quad \text{for } b < a"
    found = steps(rf"\begin{{align}} {rows} \end{{align}}")
    assert not any("contradict" in step.message for step in found)


def test_independence_in_one_case_proves_nothing_general():
    case = r"If $X$ and $Y$ are independent, then $\mathrm{Var}(X - Y) = \mathrm{Var}(X) + \mathrm{Var}(Y)$."
    general = r"In general $\mathrm{Var}(X - Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) + 2 \mathrm{Cov}(X, Y)$."
    first, second = statuses(f"{case}\n\n{general}")
    assert first in VERIFIED
    assert second not in VERIFIED


def test_a_property_of_a_product_is_not_that_of_its_factors():
    note = r"Let $Z$ be an $n \times k$ matrix such that $Z^\top Z$ is invertible. Then $%s$."
    assert statuses(note % r"(Z^\top Z)^{-1} Z^\top Z = I")[-1] in VERIFIED
    assert statuses(note % r"Z (Z^\top Z)^{-1} Z^\top = I")[-1] not in VERIFIED
