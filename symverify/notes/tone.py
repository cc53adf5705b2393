"""What the words of a sentence, and of those around it, mean for all of its formulas."""

import re
from dataclasses import dataclass

from symverify.documents.model import Formula
from symverify.notes import mistakes, phrases
from symverify.notes.cues import Mood
from symverify.notes.scopes import THEOREMS, Life, Scopes
from symverify.notes.sentences import Sentence
from symverify.syntax.tree import EULER, Node, num

_HEADING = re.compile(
    rf"^(?:worked )?({'|'.join(sorted(THEOREMS))}|proof|example|definition|remark)\b[^.:,]{{0,40}}[.:]"
)
_NATURAL = re.compile(r"natural log|\bnats\b|log\w*(?: [a-z]+){0,4} natural")
_BINARY = re.compile(r"\bin bits\b|base[ -](?:2|two)\b|binary log|log\w*(?: [a-z]+){0,4} binary")
_NUMBER = re.compile(
    r"\d|\b(?:three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|\w+ty|hundred|thousand|doubl|halv)"
)


@dataclass(frozen=True, slots=True)
class Tone:
    """`base` is that of a bare logarithm. A sentence is `solving` if equations are being solved just before it.

    It is `restricted` if it has a condition in words, such as "when the step is small enough", and `inexact` in a
    paragraph that disregards constants.
    """

    text: str
    disowned: bool
    solving: bool
    hints: frozenset[str]
    base: Node | None
    restricted: bool
    customs: tuple[str, ...]
    inexact: bool

    def has_numbers(self, start: int, end: int) -> bool:
        """Whether these words may give a symbol a new value."""
        return bool(_NUMBER.search(self.text, start, end))

    def life(self, mood: Mood, scopes: Scopes) -> Life:
        """For how long a hypothesis in this mood is in force."""
        if mood is Mood.GIVEN and re.match(r"\((?:suppos|assum)", self.text):  # an aside, or a footnote
            return scopes.sentence
        if mood is not Mood.LOCAL and phrases.STANDING.search(self.text):
            return scopes.document
        if mood in (Mood.LOCAL, Mood.FOR) and phrases.OPENING_CASE.match(self.text):
            return scopes.example
        return scopes.sentence if mood in (Mood.LOCAL, Mood.FOR, Mood.SOLVE, Mood.ASSERT) else scopes.passage


class Narration:
    """Follows the prose from sentence to sentence."""

    def __init__(self, scopes: Scopes) -> None:
        self.scopes = scopes
        self.after_equation = self.among_matrices = False
        self._previous = ""
        self._base: Node | None = None
        self._warned = Life(over=True)
        self._inexact = Life(over=True)
        self._hints: dict[str, Life] = {}
        self._customs: dict[str, Life] = {}

    def tone(self, sentence: Sentence, following: str) -> Tone:
        scopes, text, previous = self.scopes, sentence.text, self._previous
        self._advance(sentence)
        disowned = bool(sentence.formulas) and (
            not self._warned.over
            or mistakes.disowns(previous, text, following)
            or any(mistakes.WARNING_TITLE.search(title.lower()) for title in scopes.titles)
        )
        solving = self.after_equation or bool(phrases.SOLVING.search(previous))
        self.after_equation = False
        hints = frozenset(kind for kind, life in self._hints.items() if not life.over)
        customs = tuple(sorted(kind for kind, life in self._customs.items() if not life.over))
        restricted = bool(
            phrases.PROVISO.search(f"{text} {following}" if phrases.CONTINUATION.match(following) else text)
        )
        return Tone(text, disowned, solving, hints, self._base, restricted, customs, not self._inexact.over)

    def _advance(self, sentence: Sentence) -> None:
        scopes, text, previous = self.scopes, sentence.text, self._previous
        self._previous = text
        scopes.next_sentence(new_paragraph=sentence.opens_paragraph, new_numbers=bool(_NUMBER.search(text)))
        if heading := _HEADING.match(text):
            scopes.heading(heading[1])
        self._hints |= {kind: scopes.section for kind, words in phrases.HINTS.items() if words.search(text)}
        for kind, words in phrases.CUSTOMS.items():
            if self._customs.get(kind) is not scopes.chapter and words.search(text):
                self._customs[kind] = scopes.chapter
        if phrases.CARELESS.search(text):
            self._inexact = scopes.paragraph
        if mistakes.WARNING_LEAD.search(text) or (sentence.opens_paragraph and mistakes.WARNING_LEAD.search(previous)):
            self._warned = scopes.paragraph
        self.among_matrices |= "matri" in text
        if _BINARY.search(text):
            self._base = num(2)
        elif _NATURAL.search(text) or (self._base is None and any(map(_is_analytic, sentence.formulas))):
            self._base = EULER


def _is_analytic(formula: Formula) -> bool:
    """In a note that has exponentials, a logarithm is natural."""
    return "e^" in formula.text or "\\exp" in formula.text
