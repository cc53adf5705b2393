"""Where words change what a letter means or give up a hypothesis, the old one proves nothing without being named."""

import pytest
from notes.judging import RAISED, VERIFIED, last, version

NOTES = {
    "a letter that stands for another thing": r"Let $S = a + b$. «Next,|Now $S$ stands for the spread, and» "
    r"$$2S - 2a = 2b$$",
    "a standardized variable": r"Let $X \sim N(m, 1)$. «Hence|After standardizing $X$, we have» $$E[X^2] = m^2 + 1$$",
    "a truncated law": r"Let $X \sim N(0, 1)$«| truncated to the positive numbers». Then $$E[X + 1] = 1$$",
    "a supposed equality": r"Suppose that $a_1 = a_2$. The laws agree«|, which we have ruled out». So "
    r"$$(a_1 - a_2)^2 = 0$$",
    "a sum of functions that is applied": r"Then $$(«a + b|f + g») (x + 1) = «a|f» x + «b|g» x + «a + b|f + g»$$",
    "another case": r"Let $X$ and $Y$ be independent. Means multiply. «|Now consider the dependent case.» We get "
    r"$$E[2XY] = 2 E[X] E[Y]$$",
    "two samples": r"Let $u_i$ and $v_i$ be «independent|each i.i.d.» with mean zero and variance $s$. Then "
    r"$$E[u_i v_i] + s = s$$",
    "the value of a term": r"Suppose $f(2a) = 0$. «Next|Now suppose $f(2a) \neq 0$», $$3 f(2a) + 1 = 1$$",
    "draws with a random parameter": r"«Let $0 < p < 1$.|Let $p$ be a random variable.» Let $X_1, \dots, X_n$ be "
    r"i.i.d. Bernoulli$(p)$. Then $$\mathrm{Cov}(X_1, X_2) = 0$$",
}


@pytest.mark.parametrize("name", NOTES)
def test_it_follows_from_the_meaning_and_not_after_the_change(name):
    assert last(version(NOTES[name], 2)).status not in (*VERIFIED, *RAISED)
    assert last(version(NOTES[name], 1)).status in VERIFIED


NAMED = {
    "t := 1": r"«Let $t = 1$.|If $t = 1$ the case is trivial.» Then $$t^2 + t = 2$$",
    "p <= 1/2": r"Assume $0 \le p \le 1/2$. «Then|When the inequality is reversed, we have» $$\min(p, 1 - p) = p$$",
    "argmin": r"Let $f$ be convex«, with minimizer $x^*$|. Add a penalty, and let $x^*$ be the minimizer». "
    r"Then $$2 f(x^*) \le 2 f(x)$$",
}


@pytest.mark.parametrize("premise", NAMED)
def test_a_premise_that_may_be_given_up_is_named(premise):
    assert last(version(NAMED[premise], 1)).status == "proved"
    step = last(version(NAMED[premise], 2))
    assert step.status == "conditional"
    assert premise in step.message


def test_a_proof_keeps_the_values_of_its_theorem():
    note = r"Let $n > 0$ and $s > 0$. \begin{theorem} With $s = «|2»\sqrt{n}$, $$c \le 2 \sqrt{n}.$$ \end{theorem} "
    note += r"\begin{proof} We get $$c \le n/s + s = 2 \sqrt{n}$$ for our choice of $s$. \end{proof}"
    assert last(version(note, 1)).status in VERIFIED
    assert last(version(note, 2)).status not in VERIFIED
