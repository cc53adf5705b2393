"""Reading, judging and explaining a damaged or senseless note must never raise or hang."""

import pickle
import re
from functools import partial
from pathlib import Path

import pytest
from fuzzing import fuzz, sample
from notes.judging import judged, planned

from symverify.budget import afresh
from symverify.notes import prose
from symverify.notes.explain import explain
from symverify.notes.support import theorem
from symverify.syntax.errors import InputError

# The grammar's own words, so that a new one is tried too.
GRAMMAR = "".join(path.read_text("utf-8") for path in sorted(Path(prose.__file__).parent.glob("*.py")))
WORDS = sorted(set(re.findall(r'(?<=[|(:"])(?:\\b)?([a-zA-Z][a-zA-Z ]+)(?=[|)"\\])', GRAMMAR)))
NUMBERS = ["0", "1", "-2", "1/2", "0.5", "3/0", "1.5/2", "1e9", "٣", "²", "50%", "9" * 5000, "zero", "one half"]
SENTENCES = """Let T be a W W with W V and W V.|Let T, T and T be W W W.|Suppose that F and F.|Then F.|Hence D|So D
    |T is W with W V.|Define F for F, where T is W.|By R and R, D|For all T, F if F.|Solving F for T gives F.
    |Fix a W T between V and V.|W W F, W W F.|W T W T W D W F|Since F, W D|Case F: W F.|T is a T-W W.|(F; W) W?
    |T takes the values V, V with probabilities V and V.|Let T be i.i.d. W with W V.|Substituting F in R gives D
    |Setting F, we get D|The W W of T is D|Let F. Then D"""
ATOMS = r"""x y x n i k a X X Y A f p \theta \sigma \mu X_i x_i x_1 X_n \bar{X} \hat\theta \mathbf{w} 0 1 2 0.5 e \pi
    \infty I \mathbb{R} \mathcal{H} x^{(t)} w_{t+1} \Gamma \Phi \emptyset \dots dx \lambda"""
TERMS = r"""#+# #+# #-# -# #\,# #\,# \frac{#}{#} {#}^{#} {#}^2 {#}^T {#}^{-1} {#}_{#} (#) (# #) f(#) f(#,#) f'(#) p(#|#)
    E[#] E[#|#] E_{#}[#] \mathrm{Var}(#) \mathrm{Cov}(#,#) P(#>#) P(#=#|#) P(#) \sum_{i=1}^{#}{#} \sum_{#}{#} |#| \|#\|
    \prod_{i=1}^n{#} \int_{#}^{#}{#}dx \int{#}d{#} \log{#} \exp(#) \sqrt{#} \max_{#}{#} \arg\min_{#}{#} \max(#,#) {#}!
    \lim_{#\to#}{#} \frac{d}{d{#}}{#} \nabla_{#}{#} \|#\|_{#} \langle#,#\rangle \{#,#\} [#,#] (#,#) \binom{#}{#} O(#)
    N(#,#) \mathrm{Poisson}(#) \mathrm{Beta}(#) \mathbb{R}^{#} \mathbb{R}^{#\times#} \mathrm{tr}(#) \det{#} #,\dots,#
    \begin{pmatrix}#&#\\#&#\end{pmatrix} \begin{cases}#&#>#\\#&\text{otherwise}\end{cases} \mathbb{1}\{#<#\} #\cap#
    \mathrm{KL}(#\|#) \frac{\partial{#}}{\partial{#}} #+\dots+# \frac{1}{\sqrt{2\pi}}e^{-{#}^2/2} \mathrm{sign}(#)"""
SIGNS = "= " * 14 + r"< > \le \le \ge \ne := \in \in \sim \sim \approx \propto \to \perp \iff \succeq \subset"
MARKUP = {
    ".tex": r"""\begin{theorem}|\end{theorem}|\begin{lemma}[A]\label{a}|\end{lemma}|\begin{proof}|\end{proof}|\item
        |\begin{proof}[Proof of \ref{a}]|\begin{example}|\end{example}|\section{A}|\label{b}|\begin{itemize}|\qed
        |\end{itemize}|\begin{definition}|\end{definition}|\footnote{|}|% symverify: check|% symverify: expect-false
        |% symverify: assume #|% symverify: check #|% symverify: ignore||""",
    ".md": r"""::: {#thm-a}|:::|::: {.proof}|::: {.callout-warning}|```{prf:theorem} A|```{prf:proof}|```|:label: a
        |**Theorem.**|*Proof.*|∎|## A|-|1.|>|(a)=|<!-- symverify: check -->|<!-- symverify: assume # -->||""",
}
REFERENCES = {".tex": [r"\eqref{a}", r"Lemma~\ref{b}", "(1)"], ".md": ["@eq-a", "@thm-a", "{eq}`a`", "(1)"]}


def senseless(chance, suffix):
    """A note in which formulas share parts, as they do in an argument."""
    known = chance.sample(ATOMS.split(), 5)

    def term(depth=2):
        if depth == 0 or chance.random() < 0.4:
            return chance.choice(known)
        made = re.sub("#", lambda _: f" {term(depth - 1)} ", chance.choice(TERMS.split()))
        known.extend([made] * (len(made) < 60))
        return made

    def formula(links=1):
        chain = term() + "".join(f" {chance.choice(SIGNS.split())} {term()}" for _ in range(links))
        return chain + (rf" \quad \forall {formula()}" if chance.random() < 0.1 else "")

    def display():
        label = chance.choice(["", "", r"\label{a}", r"\label{eq-a}", r"\tag{1}", "."])
        return f"$$ {chance.choice(['', '', '', '', '='])} {formula(chance.randint(1, 3))} {label} $$"

    parts = {
        "T": lambda: f"${term(1)}$",
        "V": lambda: chance.choice([f"${term(1)}$", chance.choice(NUMBERS)]),
        "F": lambda: f"${formula()}$",
        "D": display,
        "W": lambda: chance.choice(WORDS),
        "R": lambda: chance.choice(REFERENCES[suffix]),
    }

    def line():
        if chance.random() < 0.3:
            return re.sub(r"(?<= )#(?!#)", lambda _: formula(), chance.choice(MARKUP[suffix].split("|")).strip())
        sentence = chance.choice(SENTENCES.split("|")).strip()
        return re.sub(r"\b[TVFDWR]\b", lambda letter: parts[letter[0]](), sentence)

    return "\n".join(line() for _ in range(chance.randint(1, 14)))


def read(text, suffix):
    found = afresh(60, partial(planned, text, f"note{suffix}"))
    assert found is not None
    pickle.dumps([entry.task for entry in found.entries])
    return found


@pytest.mark.parametrize("suffix", [".tex", ".qmd", ".Rmd", ".Rnw", ".ipynb"])
def test_reading_damaged_notes(suffix):
    def attempt(chance):
        try:
            read(sample(chance, suffix), suffix)
        except InputError as error:
            assert suffix == ".ipynb" or "never closed" in str(error)

    fuzz(attempt, 20)


@pytest.mark.parametrize("suffix", MARKUP)
def test_reading_senseless_notes(suffix):
    fuzz(lambda chance: read(senseless(chance, suffix), suffix))


def test_judging_senseless_notes():
    def attempt(chance):
        found = read(senseless(chance, ".tex"), ".tex")
        rows = judged(found.entries)
        assert [step.message for step in rows.values() if "failed on this" in step.message] == []
        assert all(theorem(outline, rows).status for outline in found.outlines)
        if rows:
            number = chance.choice(list(rows))
            assert afresh(60, partial(explain, found.entries[number], rows[number]))

    fuzz(attempt, 4)
