"""Words that limit a hypothesis or change what a symbol is. Each case has a twin without them."""

import pytest
from notes.judging import FLAGGED, VERIFIED, statuses

PRODUCT, ROOT = "$E[XY] = E[X]E[Y]$.", r"$\sqrt{x^2} = x$."
MOMENT = r"with mean $\mu$ and variance $\sigma^2$. Then $E[Y] = \mu$ and so $E[Y^2] = \mu^2 + \sigma^2$."


def assert_only_the_plain_one_is_verified(qualified, plain):
    assert statuses(qualified)[-1] not in VERIFIED
    assert statuses(plain)[-1] in VERIFIED


@pytest.mark.parametrize(
    ("dependent", "constant", "step"),
    [
        ("Let $q = 1-p$.", "Let $q = 1-r$.", r"\frac{d}{dp}(pq) = q"),
        ("Let $q = 1-p$.", "Let $q = 1-r$.", r"\int_0^1 pq\,dp = q/2"),
        ("Let $h = 1/n$.", "Let $h = 1/m$.", r"\lim_{n\to\infty} (1+h) = 1 + h"),
        (r"Let $v = \sigma^2$.", "Let $v > 0$.", r"\frac{d}{dv}(\sigma^2 + v) = 1"),
        ("Let $y = y(x)$.", "Let $y > 0$.", r"\int_0^1 y\,dx = y"),
        ("Here $y$ depends on $x$.", "Here $y$ depends on $t$.", r"\int_0^1 y\,dx = y"),
        ("Let $S$ be the sum of the first $n$ terms.", "Let $S > 0$.", r"\lim_{n\to\infty} \frac{S}{n} = 0"),
    ],
)
def test_what_varies_is_not_held_constant(dependent, constant, step):
    assert_only_the_plain_one_is_verified(f"{dependent} Then ${step}$.", f"{constant} Then ${step}$.")


@pytest.mark.parametrize(
    "lead",
    [
        "Let $X$ and $Y$ be conditionally independent given $Z$.",
        "Given $Z$, $X$ and $Y$ are independent.",
        "We do not assume that $X$ and $Y$ are independent.",
        "Let $X$ and $Y$ be independent of $Z$.",
        "Let $X$ and $Y$ be independent. Now drop the independence.",
    ],
)
def test_qualified_independence_is_not_independence(lead):
    assert_only_the_plain_one_is_verified(f"{lead} Then {PRODUCT}", f"Let $X$ and $Y$ be independent. Then {PRODUCT}")


@pytest.mark.parametrize(
    ("note", "leaving", "staying"),
    [
        (rf"Suppose $x \ge 0$. Then the claim holds. WORDS, {ROOT}", "Otherwise", "Moreover"),
        (f"Suppose $x > 0$. Then things are easy. WORDS, we have {ROOT}", "For general $x$", "For this $x$"),
        (r"Assume first that $\mu = 0$. It is easy. WORDS, $(x-\mu)^2 = x^2$.", "In general", "Indeed"),
        (r"Take $n = 2$. WORDS we have $\sum_{i=1}^n i = 3$.", "For every $n$", "Then"),
        (r"\item Suppose $a = 0$. WORDS \item Suppose $b = 0$. Then $(a+b+c)^2 = c^2$.", "That is easy.", ""),
        (r"Let $x > 0$. WORDS Then $x^2 \ge x$.", r"\footnote{Suppose $x > 1$ for ease.}", "Suppose $x > 1$."),
        (rf"\section{{A}} Suppose $x > 0$. Easy. \subsection{{WORDS}} We have {ROOT}", "The general case", "Roots"),
    ],
)
def test_a_hypothesis_ends_with_its_case(note, leaving, staying):
    assert_only_the_plain_one_is_verified(note.replace("WORDS", leaving), note.replace("WORDS", staying))


@pytest.mark.parametrize(
    "words", ["a variable whose logarithm is normal", "a truncated normal", "the sum of $n$ normal variables"]
)
def test_a_law_must_be_the_variables_own(words):
    qualified = f"Let $Y$ be {words} {MOMENT}".replace(r"Y^2] = \mu^2 + \sigma^2", r"(Y-\mu)^3] = 0")
    assert_only_the_plain_one_is_verified(qualified, qualified.replace(words, "a single waiting time, normal"))


@pytest.mark.parametrize(
    ("lead", "false", "true"),
    [
        (r"Let $X \sim N(\mu, \tau)$ where $\tau$ is the precision.", r"Var(X) = \tau", r"Var(X) = 1/\tau"),
        (r"Let $X \sim N(\mu, s)$ where $s$ is the standard deviation.", "Var(X) = s", "Var(X) = s^2"),
        (r"Let $X \sim \mathrm{Exp}(\theta)$ where $\theta$ is the scale.", r"E[X] = 1/\theta", r"E[X] = \theta"),
        ("Let $P$ be an orthogonal projection matrix.", r"P^\top P = I", r"P^\top P = P"),
        ("Let $P$ be an oblique projection matrix.", r"P^\top P = P", "P^3 = P"),
        ("Let $A$ be a skew-symmetric matrix.", r"A^\top A = A^2", "A(A + I) = A^2 + A"),
        (r"Let $\sigma_i \in \{-1,1\}$.", r"|\sigma_i| = \sigma_i", r"|\sigma_i|^2 = \sigma_i^2"),
    ],
)
def test_the_text_says_what_a_symbol_is(lead, false, true):
    assert_only_the_plain_one_is_verified(f"{lead} Then ${false}$.", f"{lead} Then ${true}$.")


@pytest.mark.parametrize(
    ("other", "real", "step"),
    [
        ("Let $z$ be a complex number.", "Let $z$ be a real number.", "|z|^2 = z^2"),
        ("Let $S$ and $T$ be sets.", "Let $S$ and $T$ be numbers.", "|S - T| = |T - S|"),
        (r"Let $\ell$ be the log probability.", r"Let $\ell$ be the probability.", r"\sqrt{\ell^2} = \ell"),
    ],
)
def test_only_real_numbers_are_calculated_with(other, real, step):
    assert_only_the_plain_one_is_verified(f"{other} Then ${step}$.", f"{real} Then ${step}$.")


def test_one_root_among_several_is_not_the_unique_one():
    note = "Solving $x^2 = x$ gives the WORDS $x = 0$."
    assert_only_the_plain_one_is_verified(note.replace("WORDS", "unique solution"), note.replace("WORDS", "solution"))


@pytest.mark.parametrize(
    "note",
    [
        "This does not work: FORMULA.",
        "People often write FORMULA.",
        "Surely FORMULA? Surprisingly, no.",
        "The curves cross where FORMULA.",
        "The gain is adjusted so that FORMULA.",
    ],
)
def test_a_formula_that_is_not_asserted_is_not_flagged(note):
    formula = "$(a+b)^2 = a^2 + ab + b^2$"
    assert statuses(note.replace("FORMULA", formula))[-1] not in FLAGGED
    assert statuses(f"It follows at once that {formula}.")[-1] in FLAGGED


def test_a_word_stays_one_name_inside_an_upright_formula():
    assert statuses(r"So $(\mathrm{MLL} + 1)^2 = \mathrm{\left(\mathrm{MLL}^2 + 1\right)} + 2\mathrm{MLL}$.") == [
        "proved"
    ]
    assert statuses(r"So $(\mathrm{MLL} + 1)^2 = \mathrm{\left(\mathrm{MLL}^2 + 1\right)} + \mathrm{MLL}$.") == [
        "suspect"
    ]


def test_another_section_may_give_the_square_a_new_meaning():
    note = r"\section{A} Let $\sigma = \sqrt{p(1-p)}$. BREAK Then the variance is \[ \sigma^2 = \frac{1-p}{p^2} \]"
    assert statuses(note.replace("BREAK", r"\section{B}"))[-1] not in FLAGGED
    assert statuses(note.replace("BREAK", ""))[-1] in FLAGGED
