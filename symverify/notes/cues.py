"""What the words around a formula say about its standing: supposed, to be solved, or asserted."""

import re
from enum import Enum, auto

from symverify.notes import phrases
from symverify.notes.sentences import MARK


class Mood(Enum):
    NONE = auto()
    DEFINE = auto()  # define, denote, by definition
    GIVEN = auto()  # let, suppose: lasts
    LOCAL = auto()  # if, when: for this sentence
    WITH = auto()  # with, where, given: lasts, but may also bring in a claim
    FOR = auto()  # for, at, on: for this sentence, but may also bring in a claim
    SOLVE = auto()  # an equation or a condition, true at some points only
    WISH = auto()  # want, need: usually a condition
    ASSERT = auto()


_NAMED = "|".join(f"(?P<{mood}>{phrases.either(words)})" for mood, words in phrases.CUES.items())
_CUE = re.compile(rf"(?<![a-z-])(?:{_NAMED})(?![a-z-])")
_WEAK = (Mood.WITH, Mood.FOR)
_ADJACENT = re.compile(rf"(?: (?:all|any|every|each|some|that|instead|also))*(?: {MARK}(?:, {MARK})* (?:and|or))? ?")
_LIST = re.compile(rf"{MARK}(?:,? and |, ?)(?={MARK}|$)|,? ?(?:for (?:example|instance)|say|e\.g\.),? ?")
_VERB = re.compile(r"\b(?:is|are|was|equals|reads|looks|can|will|has|have)\b|:")
_NEW_CLAUSE = re.compile(r", (?:and )?(?:the|this|its|their|it|we|our|which)\b")
_SEQUEL = re.compile(r"\b(?:this|that|it|which) (?:only )?(?:needs|requires)$")
_AFTERTHOUGHT = re.compile(rf" (?:is|reads) {MARK}, and ")
_NEEDING = re.compile(r"\b(?:that|which|if|when|suppose|assume|let)\b[^,]*$|solution|minimi[sz]er|optim|estimat|root")
_ANOTHER = re.compile(rf"{MARK},? (?:and|but|while) $")


def mood_at(text: str, position: int, *, plain: bool) -> Mood:
    """The mood of the formula at this place in a sentence. A `plain` one, such as `x > 0`, takes a cue from afar."""
    if phrases.QUESTION.match(text):
        return Mood.SOLVE
    for cue in reversed(list(_CUE.finditer(text, max(0, position - 400), position))):
        if (mood := _mood_from(cue, text, position, plain)) is not None:
            return mood
    return Mood.NONE


def _mood_from(cue: re.Match[str], text: str, position: int, plain: bool) -> Mood | None:
    """None if this cue has nothing to do with the formula, so that an earlier one may."""
    word, mood, gap = cue[0], Mood[cue.lastgroup or ""], text[cue.end() : position]
    # In "F for x > 0 and G for x < 0", G is no second condition.
    if not plain and _ANOTHER.search(gap) and text.startswith(f" {word} ", position + 1):
        return None
    if word == "as" and _CUE.search(text[max(0, cue.start() - 60) : cue.start()]):  # "define it as"
        return None
    if plain and mood is Mood.WISH and _SEQUEL.search(text, 0, cue.end()):
        return Mood.LOCAL
    if (
        word == "satisfies"
        and not plain
        and phrases.ALWAYS.search(text, 0, cue.start())
        and not _NEEDING.search(text, 0, cue.start())
    ):
        return Mood.ASSERT
    if word in ("so", "such that") and phrases.PURPOSE.search(text, 0, position):
        return Mood.SOLVE
    if mood not in _WEAK:
        return mood if plain or _reaches(word, mood, gap, text[position:]) else Mood.NONE
    if not (plain and not _VERB.search(gap)) and not (_ADJACENT.fullmatch(gap) and word not in ("now", "here")):
        return None
    if word in ("set", "setting") and not plain:
        return Mood.SOLVE
    # In "let X be a variable with F", the verb rules F too.
    outer = mood_at(text, cue.start(), plain=False) if mood is Mood.WITH else Mood.NONE
    return outer if outer in (Mood.GIVEN, Mood.LOCAL, Mood.SOLVE) else mood


def _reaches(word: str, mood: Mood, gap: str, rest: str) -> bool:
    """Whether no clause ends between a cue and the formula."""
    if mood is not Mood.ASSERT and _NEW_CLAUSE.search(gap):
        return False
    if word in ("region", "event") and _VERB.search(gap):
        return False
    if mood is Mood.SOLVE and _AFTERTHOUGHT.fullmatch(gap):
        return False
    if mood in (Mood.ASSERT, Mood.SOLVE, Mood.WISH):
        return ";" not in gap and (mood is Mood.ASSERT or len(re.findall(MARK, _LIST.sub("", gap))) < 2)
    if ";" in gap or (":" in gap and mood is Mood.LOCAL):
        return False
    if mood is Mood.LOCAL or word.endswith("ing") or word == "throughout":
        listed = bool(re.search(r"\bthen\b", rest)) or bool(re.search(r"[^,] and $", gap))
        return "," not in (_LIST.sub("", gap) if listed else gap)
    return True


def is_left_open(text: str, position: int) -> bool:
    """Whether this formula is denied, or is one of two alternatives, so that later steps must not rest on it."""
    return any(position in (m.start(), m.end() - 1) for m in phrases.ALTERNATIVE.finditer(text)) or bool(
        re.match(r" (?:fails|does not hold|is false)", text[position + 1 :])
    )
