"""What is supposed for one case, one direction or one point proves nothing about another."""

import pytest
from notes.judging import VERIFIED, last, version

PROOFS = {
    "a converse": r"Suppose $x > 1$. Let $z = 2y$. «Next.|Conversely, let $y > 0$.» Then $$x^3 + z > 1 + 2y$$",
    "a line of the other direction": r"So $x + y > 3$. «Next.|We now show the only if part.» Now $$2x + 2y > 6$$",
    "a line of another case": r"Suppose $x > 1$. Then $x^3 + x > 2$. «Hence|Otherwise» $$2x^3 + 2x > 4$$",
    "the hypothesis of another case": r"Suppose $f(x) + g(x) > 1$. «Hence|Otherwise» $$2f(x) + 2g(x) > 2$$",
    "another event": r"Suppose $f(X) \le t$. «So|On the complement of this event» $$2f(X) \le 2t$$",
    "a contradiction": r"Suppose that $x > 1$. Then $2x > 2$«|, a contradiction». Therefore $$x^2 + x > 2$$",
    "a contradiction in words": r"Suppose not. Then $g(y) + g(z) > 1$. «|This is absurd.» So $$2g(y) + 2g(z) > 2$$",
    "a contradiction to come": r"Suppose for contradiction that $f(x) > 1$. «|That is impossible.» So $$2f(x) > 2$$",
    "a bound at one step": r"Suppose $f(x_k) \le 2^{-k}$« for all $k$|». Then $$2 f(x_{k+1}) \le 2^{-k}$$",
    "a line from such a bound": r"Suppose $f(x_k) \le c$. So $2f(x_k) \le 2c$. Then $$4f(x_{«k|k+1»}) \le 4c$$",
    "an induction hypothesis": r"By the «lemma|induction hypothesis», $f(x_t) \le t$. So $$2f(x_{t+1}) \le 2t + 2$$",
    "a partial sum": r"Assume $\sum_{i=1}^k x_i = u_k^2$. Then $$\sum_{i=1}^{k+1} x_i = «u_k^2 + x_{k+1}|u_{k+1}^2»$$",
    "a mean at one step": r"Assume $E[X_t] = t$. Then $$2 E[X_{«t|t+1»}] = 2«t|(t+1)»$$",
    "an order at one step": r"Assume $a_k \le a_{k+1}$. Then $$«2a_k \le 2a_{k+1}|2a_{k+1} \le 2a_{k+2}»$$",
    "a formula at one step": r"«Let|Suppose» $a_k = 2^k$. Then $$a_{k+1} + 1 = 2^{k+1} + 1$$",
    "a function at one step": r"«Let|Suppose» $T(n) = n^2$. Then $$T(n+1) - 1 = (n+1)^2 - 1$$",
    "a point that is fixed": r"Fix $x$ with $f(x) \le x$. Then $$f(«x|y») + f(x) \le x + «x|y»$$",
}
PASSAGES = {
    "one job": r"Suppose that $L(D_{k-1}) = n+1$. Then $$2 L(D_{«k-1|k»}) \ge 2n+2$$",
    "a chosen subscript": r"«So|Choose $j$ with» $g(x_j) \ge c$. So $$\sum_{j=1}^n g(x_j) \ge nc$$",
    "the best one": r"Let $j$ be «an|the best» arm. Then $g(x_j) \ge c$. So $$\sum_{i=1}^n g(x_i) \ge nc$$",
    "a fixed point": r"Let $x$ be a «number|fixed point». Then $g(x) = x$. Hence $$g(2x) + 1 = 2x + 1$$",
    "an optimum": r"«Here|At the optimum,» $f(x) = \lambda x$. Hence $$f(2x) - f(x) = \lambda x$$",
    "a mean value": r"By the «above|mean value theorem», $f(x) = f(a) + f'(c)(x-a)$. So $$f(y) - f(x) = f'(c)(y-x)$$",
}
NOTES = PASSAGES | {name: rf"\begin{{proof}} {text} \end{{proof}}" for name, text in PROOFS.items()}


@pytest.mark.parametrize("name", NOTES)
def test_it_holds_within_its_reach_and_not_beyond(name):
    assert last(version(NOTES[name], 2)).status not in VERIFIED
    assert last(version(NOTES[name], 1)).status in VERIFIED


def test_a_listed_conclusion_is_no_definition_in_its_proof():
    note = r"""**Theorem:** Let $y = m + e$. «Here are the parameters.|Then the following holds.»

1) The parameters are related as follows: $$d = m - c$$

2) Then $y - c = d + e$.

**Proof:** We have $$c + d + e = m + e$$"""
    assert last(version(note, 1), "note.md").status in VERIFIED
    assert last(version(note, 2), "note.md").status not in VERIFIED


def test_a_form_that_the_theorem_concludes_is_no_definition_in_its_proof():
    note = r"""**Theorem:** Let $y = m + e$. «Define the gap|Then, the gap can be expressed» as $$d = m - c$$
and so $$2 y = 2 m + 2 e$$

**Proof:** We have $$c + d + e = m + e$$"""
    assert last(version(note, 1), "note.md").status in VERIFIED
    assert last(version(note, 2), "note.md").status not in VERIFIED
