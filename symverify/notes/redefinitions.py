"""Standard symbols and brackets to which a section gives a meaning of its own."""

import re

from symverify.notes.scopes import Life, Scopes
from symverify.notes.sentences import Sentence
from symverify.notes.tasks import Task
from symverify.syntax.tree import EULER, PI, Node, sym

_IS_CALLED = (
    r"F (?:be|is|denotes?) (?:an?|the) (?!.*(?:number|constant|base|ratio|gamma|euler|circle|area|period|limit))"
)
# Each symbol, how a formula writes it, and the words that must go with it. F stands for that formula.
_SIGNS = {
    "π": (r"\\pi", _IS_CALLED),
    "e": (r"e", _IS_CALLED),
    "Γ": (r"\\Gamma", _IS_CALLED),
    "the square bracket": (r"\[ ?\w ?\]", r"integer part|floor|fractional part"),
    "the norm": (r"(?:\\\||\\lVert) ?\\cdot ?(?:\\\||\\rVert)", r"^(?!.*(?:euclid|usual|standard)).*\bnorm"),
    "the inner product": (r"\\langle.*\\rangle ?:?=.*(?:(?<!\^)(?<!\{)[A-SU-Z]|\\int).*", r"\b(?:defin|let|weighted)"),
}
_WRITTEN = {name: re.compile(written) for name, (written, _) in _SIGNS.items()}
_EUCLIDEAN = re.compile(r"(?:\\ell|L)[_^]\{?2")
_LAWS = frozenset({sym("N"), sym(r"\mathcal{N}")})


class Redefinitions:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._said: dict[str, Life] = {}

    def notice(self, sentence: Sentence) -> None:
        for number, formula in enumerate(sentence.formulas):
            for name in (name for name, written in _WRITTEN.items() if written.fullmatch(formula.text.strip())):
                words = _SIGNS[name][1].replace("F", sentence.text[sentence.position(number)])
                if re.search(words, sentence.text) and not any(_EUCLIDEAN.match(f.text) for f in sentence.formulas):
                    self._said[name] = self._scopes.section

    def doubt(self, task: Task) -> str:
        if any(part.op == "add" and sum(map(_has_law, part.args)) > 1 for part in task.claim.walk()):
            return "it calculates with laws as if they were numbers"
        used = (name for name, life in self._said.items() if not life.over and _uses(task, name))
        return next((f"the text gives {name} a meaning of its own" for name in used), "")


def _has_law(term: Node) -> bool:
    if term.op in ("neg", "mul"):
        return any(map(_has_law, term.args))
    return term.op == "law" or (term.op == "call" and term.args[0] in _LAWS and len(term.args) == 3)


def _uses(task: Task, name: str) -> bool:
    parts = list(task.claim.walk())
    return {
        "π": PI in parts,
        "e": EULER in parts,
        "Γ": "gamma" in task.claim.ops,
        "the square bracket": "[" in task.wording.text,
        "the norm": any(part.op == "norm" and len(part.args) == 1 for part in parts),
        "the inner product": "inner" in task.claim.ops,
    }[name]
