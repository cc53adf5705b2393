"""Each step of an argument is a premise for later ones, and nothing rests on itself."""

import pytest
from notes.judging import FLAGGED, RAISED, VERIFIED, last, planned, statuses, steps, theorems, version

from symverify.core.status import Status
from symverify.engine.step import Step
from symverify.notes.support import Origin, resolved

UNKNOWN = r"It is known that \begin{equation}\label{e} g(a) + h(a) = 3b \end{equation}" + "\n"
FILLER = r"Also $(u+1)^2 \ge 0$. And $(v+1)^2 \ge 0$. And $(w+1)^2 \ge 0$." + "\n"

FOLLOWING = {
    "the line above": UNKNOWN + r"Hence $2g(a) + 2h(a) = «6|5»b$.",
    "rearranged": UNKNOWN + r"Hence $g(a) - 3b = «-|+»h(a)$.",
    "cited": UNKNOWN + FILLER + r"By \eqref{e}, $g(a) - b = «2|4»b - h(a)$.",
    "above the sign": UNKNOWN + FILLER + r"So \[ g(a) - b \overset{\eqref{e}}{=} «2|4»b - h(a) \]",
    "a whole chain": r"We have \[ g(a) \le h(a) + 1 \le k(a) + 2 . \] So $g(a) - «2|1» \le k(a)$.",
    "since": r"We have $g(a) + 1 \le b + «1|0»$, since $g(a) \le b$.",
    "where": r"\[ S = \sum_{i=1}^n (k_i - c) = s - «n c|c» \] where $s = \sum_{i=1}^n k_i$.",
    "another subscript": r"Let $x_{t+1} = 2 x_t + 1$. Then $x_{k+1} - 1 = «2|3» x_k$.",
    "a new argument": r"Suppose that $g(x) \le x^2$ for all $x > 0$. Then $g(«3|-3») \le 9$.",
    "a cited lemma": r"\begin{lemma}\label{l} Let $x > 0$. Then $g(x) \le 2x$. \end{lemma} "
    r"By Lemma \ref{l}, $g(«3|-3») \le 6$.",
}


@pytest.mark.parametrize("name", FOLLOWING)
def test_a_step_follows_and_its_false_twin_does_not(name):
    good, bad = (steps(version(FOLLOWING[name], side)) for side in (1, 2))
    right, wrong = next(pair for pair in zip(good, bad, strict=True) if pair[0].text != pair[1].text)
    assert right.status in VERIFIED
    assert right.follows_from
    assert wrong.status not in VERIFIED


@pytest.mark.parametrize(
    ("file", "equation", "reference"),
    [("a.qmd", "$$\nE\n$$ {#eq-k}", "@eq-k"), ("a.md", "```{math}\n:label: k\nE\n```", "{eq}`k`")],
)
def test_markdown_references(file, equation, reference):
    note = f"{equation.replace('E', 'g(a) + h(a) = 3b')}\n\n{FILLER}By REF, $g(a) - b = 2b - h(a)$."
    assert last(note.replace("REF", reference), file).status == "conditional"
    assert last(note.replace("REF", "hand"), file).status == "undecided"


def test_a_step_is_proved_from_a_hypothesis_and_conditional_on_a_claim():
    note = "%s $g(a) + h(a) = 3b$.\nHence $2g(a) + 2h(a) = 6b$."
    assert last(note % "Suppose that").status == "proved"
    step = last(note % "We have")
    assert (step.status, step.message) == ("conditional", "holds if the step at line 1 does")


def test_a_restatement_of_an_unverified_formula_is_not_verified():
    assert statuses(UNKNOWN + "Recall that $g(a) + h(a) = 3b$.") == ["undecided", "undecided"]
    assert statuses(UNKNOWN + "That is, $3b = g(a) + h(a)$.") == ["undecided", "undecided"]


def test_one_slip_gives_one_flag():
    assert statuses(r"\[ (x+1)^2 = x^2 + 3x + 1 = x^2 + 2x + 1 \]") == ["suspect", "undecided"]
    assert statuses(r"We have $(x+1)^2 = x^2 + 3x + 1$. So $(x+1)^2 - 1 = x^2 + 3x$.") == ["suspect", "conditional"]


def test_a_false_line_proves_nothing_that_is_only_true_where_it_is():
    assert last(r"We have $(x+1)^2 = x^2 + 3x + 1$. So $x^3 + x = 2x$.").status not in VERIFIED


@pytest.mark.parametrize(
    "lead",
    ["With high probability,", "On the event $A$,", "It might be that", "It is not the case that", "For some $a$,"],
)
def test_a_qualified_line_is_no_premise(lead):
    note = r"%s $g(a) \le b$. Hence $g(a) - 1 \le b$."
    assert last(note % "We have").status == "conditional"
    assert last(note % lead).status not in VERIFIED


def test_a_line_keeps_the_conditions_under_which_it_was_stated():
    note = r"For $x > 0$ we have $|x| + g(x) \le 1$. %s, $|x| + g(x) \le 2$."
    assert last(note % "For $x > 1$").status == "conditional"
    assert last(note % "For $x < 0$").status not in VERIFIED


def test_a_line_ends_when_its_symbol_is_bound_anew():
    note = r"We have $g(a) + 1 \le b$. %s So $g(a) \le b$."
    assert last(note % "").status == "conditional"
    assert last(note % "Now let $g$ be another function.").status not in VERIFIED


THEOREM = r"""\begin{theorem}[Squares] Let $a > 0$. Then $g(a) \le «4|3»a$. \end{theorem}
\begin{proof} LEAD
\[ g(a) \le h(a)
 \le 2a + 2a
 = 4a \]
\end{proof}"""


def test_a_theorem_is_verified_when_its_proof_gives_it():
    (found,) = theorems(version(THEOREM, 1).replace("LEAD", ""))
    assert (found.title, found.status) == ("theorem Squares", "conditional")
    assert [place.line for place in found.open_steps] == [3, 4]
    (found,) = theorems(version(THEOREM, 2).replace("LEAD", ""))
    assert (found.status, found.open_steps[0].line) == ("undecided", 1)


def test_a_theorem_is_proved_when_no_step_is_open():
    note = r"""\begin{theorem} Suppose $g(a) \le h(a)$ and $h(a) \le k(a)$ and $k(a) \le 4a$. Then $g(a) \le 4a$.
    \end{theorem} \begin{proof} \[ g(a) \le h(a) \le k(a) \le 2a + 2a = 4a \] \end{proof}"""
    (found,) = theorems(note)
    assert found.status == "proved"


def test_what_a_proof_supposes_is_not_granted_to_its_theorem():
    (found,) = theorems(version(THEOREM, 1).replace("LEAD", "Suppose first that $a > 5$. Then"))
    assert found.status == "undecided"


def test_a_theorem_is_no_premise_inside_its_proof():
    note = r"\begin{theorem}\label{t} Then $g(a) \le b$. \end{theorem} %s By Theorem \ref{t}, $g(a) \le b + 1$. %s"
    assert last(note % ("", "")).status == "conditional"
    assert last(note % (r"\begin{proof}", r"\end{proof}")).status == "undecided"


def test_a_false_theorem_is_flagged():
    assert last(r"\begin{theorem} Let $x > 0$. Then \[ x \le \log(1+x). \] \end{theorem}").status in FLAGGED


def test_steps_that_rest_on_each_other_are_not_verified():
    rows = {n: Step("a.tex", n, 1, n, n, True, "", Status.PROVED) for n in range(3)}
    found = resolved(rows, {0: [Origin([1], "claimed")], 1: [Origin([0], "claimed")]})
    assert [step.status for step in found.values()] == ["undecided", "undecided", "proved"]


def test_a_near_copy_of_a_cited_equation_is_raised():
    step = last(UNKNOWN + r"By \eqref{e}, \[ g(a) + h(a) - b + c = 2b - c \]")
    assert (step.status in RAISED, step.rule) == (True, "near-copy")


def test_an_edit_changes_the_tasks_of_only_a_few_steps():
    lines = [rf"Then $g_{{{n}}}(a) + {n} \le h_{{{n}}}(a) + b$." for n in range(40)]
    before = [entry.task.key for entry in planned("\n".join(lines)).entries]
    lines[5] = lines[5].replace("+ b", "+ 2b")
    after = [entry.task.key for entry in planned("\n".join(lines)).entries]
    assert 1 <= sum(old != new for old, new in zip(before, after, strict=True)) <= 3


IN_CONTEXT = {
    "a term of a sum": r"Let $w_i > 0$ for all $i$, and $W = \sum_{i=1}^K w_i$. "
    r"Then \[ \log W \ge \log w_j «|+ 1» \]",
    "a function that is passed on": r"Let $R(g) = E[(g(X) - 1)^2]$ and $h(x) = 2x$. "
    r"Then \[ R(h) = E[(«2|3»X - 1)^2] \]",
    "a regression function at its variable": r"Let $m(x) = E[Y \mid X = x]$. "
    r"Then \[ E[m(X)^2] = «E[E[Y \mid X]^2]|E[Y]^2» \]",
    "named numbers in their ranges": r"Let $a < 0 < b$ and $s > 0$. Put $p = -a/(b-a)$ and $u = s(b-a)$. "
    r"Then \[ \log(1 - p + p e^u) - p u \le u^2 / «8|9» \]",
    "two spellings of one mean": r"We have \[ E_{X \sim p}[g(X)] \le c \] Hence \[ E_«p|q»[2 g(X)] \le 2c \]",
}


@pytest.mark.parametrize("name", IN_CONTEXT)
def test_a_step_is_verified_from_its_context_and_its_false_twin_is_not(name):
    right, wrong = (last(version(IN_CONTEXT[name], side)) for side in (1, 2))
    assert right.status in VERIFIED
    assert wrong.status not in VERIFIED


def test_what_spells_out_a_hypothesis_is_one_too():
    note = r"Let $f$ be convex. %s \[ f(y) \ge f(x) + \nabla f(x)^\top (y - x) \]"
    assert last(note % "That is,").status == "assumed"
    assert last(note % "Hence").status in VERIFIED


def test_a_bound_on_a_name_is_the_conclusion_of_its_theorem():
    note = r"\begin{theorem} Let $h = g(a) - g(b)$. For all $k \ge 1$, \[ h \le 1/k \] \end{theorem}"
    assert last(note).status == "undecided"


def test_a_counterexample_keeps_the_value_that_its_sentence_gives():
    note = r"Let $d \ge 3$ and $Z \sim N(m, I_d)$. %s have $\|Z\|^2 \sim \chi^2_d$."
    assert last(note % "At $m = 0$ we").status not in RAISED
    assert last(note % "Then we").status in RAISED
