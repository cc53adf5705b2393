"""Standard signs to which the text gives a meaning of its own. A step that uses one is left alone."""

import re

from symverify.notes.context.scopes import Lifetime, Scopes
from symverify.notes.prose.grammar import pattern
from symverify.notes.prose.sentences import Sentence

# Each sign as it is shown when it is explained, and as it stands in a step.
_SIGNS = {
    "the square bracket": (r"\[ ?\w ?\]", r"\["),
    "the norm": (r"(?:\\\||\\lVert) ?\\cdot ?(?:\\\||\\rVert)", r"\\\||\\lVert"),
    "the inner product": (r"\\langle.*\\rangle ?:?=.*(?:(?<![\^{])[A-SU-Z]|\\int).*", r"\\langle"),
    "the star": (r"\*|\\ast", r"(?<![\^_{])(?:\*|\\ast)"),
    "the superscript t": (r"[A-Z] ?\^ ?\{?t\}?", r"[A-Z)] ?\^ ?\{?t\b"),
}
_EXPLAINING = pattern(r"\b(?:denot|defin)|F (?:be|is|for|the) |F the ")
_USUAL = re.compile(r"euclid|usual|standard|\\ell_\{?2|L_\{?2")


class Signs:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._own: dict[str, Lifetime] = {}

    def notice(self, sentence: Sentence) -> None:
        texts = [formula.text.strip() for formula in sentence.formulas]
        for name, (shown, _) in _SIGNS.items():
            is_explained = any(re.fullmatch(shown, text) for text in texts) and _EXPLAINING.search(sentence.text)
            if is_explained and not any(map(_USUAL.search, (sentence.text, *texts))):
                self._own[name] = self._scopes.section

    def own_in(self, text: str) -> str:
        """The name of such a sign in this LaTeX, or an empty string."""
        return next(
            (name for name, lifetime in self._own.items() if not lifetime.over and re.search(_SIGNS[name][1], text)), ""
        )
