"""Steps whose meaning depends on which case, range or method the text has in mind. Each has a twin that is decided."""

import pytest
from notes.judging import FLAGGED, RAISED, VERIFIED, statuses, steps

TEST = r"Under $H_0$, $Z\sim N(0,1)$. Under $H_1$, $Z\sim N(2,1)$. "
PRIOR = r"The prior is $\theta\sim \mathrm{Beta}(2,2)$. "
DENSITY = "The density is $f(x,y)=8xy$ for $0<x<y<1$. Then "
SAMPLE = r"Let $X_1,\dots,X_n$ be i.i.d. with mean $\mu$ and variance $\sigma^2$. "
NORMAL = r"Let $X\sim N(0,1)$. "


@pytest.mark.parametrize(
    ("false", "true"),
    [
        (DENSITY + r"$\int_0^1 f(x,y)\,dy=4x$.", DENSITY + r"$\int_x^1 f(x,y)\,dy=4x(1-x^2)$."),
        (
            r"Let $f(x)=2x$ on $[0,1]$. Then $\int_0^2 f(x)\,dx=4$.",
            r"Let $f(x)=2x$ on $[0,1]$. Then $\int_0^1 f(x)\,dx=1$.",
        ),
        (r"Let $F(x)=x^2$ for $0<x<1$. Then $F(2)-F(0)=4$.", r"Let $F(x)=x^2$ for $0<x<1$. Then $F(1)-F(0)=1$."),
        (NORMAL + "Let $s$ be the sample variance. Then $Var(sX)=s^2$.", NORMAL + "Let $s>0$. Then $Var(sX)=s^2$."),
        (
            SAMPLE + r"Let $n$ be the random time at which we stop. Then $E[\bar X]=\mu$.",
            SAMPLE + r"Then $E[\bar X]=\mu$.",
        ),
        (
            r"Let $X$ be the design matrix. Then $(X^\top X)^{-1}X^\top y=X^{-1}y$.",
            r"Let $X$ be an invertible matrix. Then $(X^\top X)^{-1}X^\top y=X^{-1}y$.",
        ),
        (r"Take $n=25$. If we quadruple the sample size, $10/\sqrt n=2$.", r"Take $n=25$. Then $10/\sqrt n=2$."),
        ("The level is $0.05/10=0.01$.", "The level is $0.05/3=0.017$."),
        (
            r"Let $\sigma$ be the activation function. Then $\sigma(a+b)=\sigma a+\sigma b$.",
            r"Let $\sigma$ be the scale. Then $\sigma(a+b)=\sigma a+\sigma b$.",
        ),
        ("With the operator $B$, $B(X_tY_t)=(BX_t)Y_t$.", "With the constant $B$, $B(X_tY_t)=(BX_t)Y_t$."),
    ],
)
def test_what_is_false_as_meant_is_not_verified(false, true):
    assert statuses(false)[-1] not in VERIFIED
    assert statuses(true)[-1] in VERIFIED


@pytest.mark.parametrize(
    ("note", "meant", "plain"),
    [
        (r"Let $X\sim\mathrm{Bin}(100,0.5)$. WORDS $P(X\ge 60)\approx 0.023$.", "By the CLT,", "Then"),
        (r"WORDS gives $\int_0^1x^2\,dx\approx 0.375$.", "The trapezoid rule", "Calculus"),
        (r"We WORDS $\mu=105$. Then $(104-\mu)/2=2$.", r"test $\mu=100$ against", "take"),
        (r"The pmf is $p(k)=k/10$ WORDS. Then $p(4)+p(5)=0.4$.", "for $k=1,2,3,4$", "for $k=1,2,3,4,5$"),
        (r"Let WORDS $f(y)=2(1-y)$. Hence $f(x)f(y)=4(1+x)(1-y)$.", "$f(x)=2(1+x)$ and", ""),
        (SAMPLE + r"WORDS $Var(\bar X)=\rho\sigma^2+\frac{1-\rho}{n}\sigma^2$.", "For correlated trees,", "Then"),
        ("The odds ratio is $e^{WORDS}=2$.", "0.69", "0.59"),
        (r"So $\frac{5.3-5}{0.13}=2.37$ WORDS.", "(from unrounded values)", "here"),
    ],
)
def test_what_is_right_as_meant_is_not_flagged(note, meant, plain):
    assert not set(statuses(note.replace("WORDS", meant))) & set(FLAGGED)
    assert statuses(note.replace("WORDS", plain))[-1] in RAISED


@pytest.mark.parametrize(
    "note",
    [
        TEST + "The type I error is $P(Z>2)=0.5$.",
        TEST + "Under $H_0$ we have $P(Z>1.96)=0.025$.",
        PRIOR + r"The posterior mean is $E[\theta]=1/2$.",
        PRIOR + r"The posterior mean is $E[\theta]=9/14$.",
        r"Write $N(\mu,\sigma)$. If $X\sim N(10,2)$, then $Var(X)=4$.",
    ],
)
def test_one_law_among_several_decides_nothing(note):
    assert statuses(note)[-1] not in (*VERIFIED, *RAISED)


@pytest.mark.parametrize(
    ("step", "sides"),
    [
        ("P(X>1) = 0.25", "the left side is 0.158655 and the right side is 0.25"),
        ("P(X>1) = 0.11", "the left side is 0.158655 and the right side is 0.11"),
        ("0.31 = P(X>1)", "the left side is 0.31 and the right side is 0.158655"),
    ],
)
def test_a_rounded_number_is_reported_as_printed(step, sides):
    assert sides in steps(f"{NORMAL}Then ${step}$.")[-1].details


def test_a_design_matrix_may_be_random_or_invertible():
    note = r"Let $X$ be the design matrix. Suppose $X$ is WORDS. Then $(X^\top X)^{-1}X^\top y=X^{-1}y$."
    assert statuses(note.replace("WORDS", "random"))[-1] == "undecided"
    assert statuses(note.replace("WORDS", "invertible"))[-1] in VERIFIED


@pytest.mark.parametrize(
    ("own", "usual", "step"),
    [
        (r"Let $\pi$ be the mixing proportion.", r"Let $\pi$ be the usual constant.", r"\pi^2 \ge \pi"),
        ("Let $e$ be the residual.", "Let $e$ be the base of the logarithm.", "|e| = e"),
        (r"Let $\Gamma$ be the autocovariance.", r"Let $\Gamma$ be the gamma function.", r"\Gamma(1) = \Gamma(2)"),
        ("Let $[x]$ denote the integer part.", "", "[x+y] = [x]+[y]"),
        (r"Let $\|\cdot\|$ be any norm.", r"Let $\|\cdot\|$ be the Euclidean norm.", r"|x^\top y| \le \|x\|\|y\|"),
        (r"Define $\langle u,v\rangle = u^\top A v$.", "Let $u$ be a vector.", r"\langle u,u\rangle = u^\top u"),
        (NORMAL + "Let $b$ be a random intercept.", NORMAL + "Let $b$ be the intercept.", "Var(X+b) = 1"),
        ("Let $A$ and $B$ be the class covariances.", "Let $A$ and $B$ be numbers.", "AB = BA"),
    ],
)
def test_a_sign_keeps_the_meaning_that_the_text_gives_it(own, usual, step):
    assert statuses(f"{own} Then ${step}$.")[-1] not in VERIFIED
    assert statuses(f"{usual} Then ${step}$.")[-1] in VERIFIED


def test_laws_are_not_added_like_numbers():
    assert statuses("So $N(0,1) + N(0,1) = 2N(0,1)$.") == ["undecided"]
    assert statuses("So $g(0,1) + g(0,1) = 2g(0,1)$.") == ["proved"]


@pytest.mark.parametrize(
    ("note", "meant", "plain"),
    [
        (r"So $(x+1)^2 + WORDS = x^2 + 2x + WORDS$.", "C", "a"),
        (r"The roll is WORDS, $X\sim U(1,6)$. Then $Var(X) = 35/12$.", "discrete uniform", "uniform"),
        (r"Let $Y\sim\mathrm{Bernoulli}(p)$ WORDS. Then $E[Y] = 2p-1$.", r"be coded as $\pm1$", ""),
        (NORMAL + "Then $P(-1<X<1) = WORDS$.", "0.6826", "0.6816"),
        (r"Let $X \sim N(10, 4)$. WORDS, $E[X] = 0$.", "After standardizing", "Then"),
        (r"So $\mathrm{sign}(WORDS) = 1$.", "0", "-2"),
    ],
)
def test_a_convention_of_the_author_is_not_flagged(note, meant, plain):
    assert not set(statuses(note.replace("WORDS", meant))) & set(FLAGGED)
    assert statuses(note.replace("WORDS", plain))[-1] in FLAGGED


def test_rounded_inputs_excuse_only_the_last_digit():
    note = r"We have $13/20.1 \approx 0.65$ and $5/7 \approx 0.71$, so $0.65 \times 0.71 = WORDS$."
    assert statuses(note.replace("WORDS", "0.463"))[-1] == "proved"
    assert statuses(note.replace("WORDS", "0.456"))[-1] == "undecided"


@pytest.mark.parametrize(
    ("note", "false", "true"),
    [
        (r"Let $f(x)=2x$ on $[0,1]$. For $WORDS$, $\int_0^t f(x)\,dx=t^2$.", "t > 1", "0 < t < 1"),
        ("Let $f(x)=2x$ for $0<x<1$. Let $a = WORDS$. Then $f(a) - f(0) = 2a$.", "3", "1/2"),
        ("Let $f(x)=2x$ for $0<x<1$. For $WORDS$, $f(t) - f(0) = 2t$.", "t > 1", "0 < t < 1"),
        (r"Let $f(x)=2x$ for $0<x<1$. Let $g(t)=\int_0^t f(x)\,dx$. Then $g(WORDS)-g(0)=WORDS^2$.", "2", "1"),
        (r"\section{A} Let $b$ be the scale. WORDS Let $X \sim \mathrm{Exp}(b)$. Then $E[X] = b$.", r"\section{B}", ""),
        (r"Let $X \sim \mathrm{Exp}(b)$, where $b$ is the WORDS. Then $E[X] = b$.", "mean number of events", "mean"),
    ],
)
def test_a_range_or_a_noun_reaches_as_far_as_it_is_meant(note, false, true):
    assert statuses(note.replace("WORDS", false))[-1] not in VERIFIED
    assert statuses(note.replace("WORDS", true))[-1] in VERIFIED
