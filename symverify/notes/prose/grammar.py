"""The clauses of a sentence, and what they do with each formula: suppose it, pose it or assert it.

The lists here are of English function words and of the verbs of mathematical prose. Whatever they leave over, and
could limit a formula, makes it `qualified`. All text is in lower case, with one character for each formula.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from symverify.notes.prose.sentences import LIST, MARK, mark, numbers_in
from symverify.syntax.tree import Node


def pattern(text: str) -> re.Pattern[str]:
    """A pattern that may run over several lines, with `F` for a formula."""
    return re.compile(re.sub(r"(?<![A-Z])F(?![A-Z])", MARK, re.sub(r"\n\s*", "", text)))


class Mood(Enum):
    NONE = auto()
    DEFINE = auto()
    SUPPOSE = auto()
    CHOOSE = auto()  # a value or a range, but "take logarithms" supposes nothing
    WHERE = auto()  # it may name something, or give a reason
    LOCAL = auto()  # a condition of this sentence
    POSE = auto()  # an equation or a requirement, true at some points only
    SINCE = auto()
    ASSERT = auto()


class Shape(Enum):
    """All that the grammar knows of a formula."""

    TERM = auto()
    RANGE = auto()  # an inline range or law
    VALUE = auto()  # an inline value or definition
    RELATION = auto()


PLAIN = (Shape.RANGE, Shape.VALUE)
SUPPOSING = frozenset({Mood.DEFINE, Mood.SUPPOSE, Mood.CHOOSE, Mood.WHERE, Mood.LOCAL})
_OPERATION = r"(?:(?!F)[a-z]+ ){0,2}(?:logs?\b|logarithm|expectation|square root|derivative|limit|supremum|infimum)"
# A verb governs the rest of its sentence, and a clause only what stands before its comma.
_VERBS = {
    "POSE": r"""solve|equate|set(?= [^,.;:]* to (?:zero|0))|find (?:all|the|an?|every)|solutions? (?:of|to)|roots? of
        |subject to|s\.t\.|constraints?|whether|wants?|(?<!this )(?<!which )(?:needs?|requires?)
        |wish|would like|must|ensures?|suffices
        |(?:if and only|only|exactly|precisely) (?:if|when)|iff|with equality|null hypothesis
        |(?<=[a-z\ue000-\uf8ff] )(?<!and )so that(?! for)""",
    "DEFINE": r"defines?|defined|denotes?|denoted|write|call|called|put|abbreviate",
    "SUPPOSE": r"let|suppose|assumes?|assumed|fix|throughout",
    "CHOOSE": rf"""take(?! {_OPERATION})|pick|choose|consider
        |(?:^|(?<=[,;:] )|(?<=and )|(?<=we )|(?<=now )|(?<=then ))set""",
    "ASSERT": r"""then|so|hence|thus|therefore|whence|consequently|gives?|giving|yields?|yielding|leads to|becomes?
        |(?:we|you|one) (?:\w+ )?(?:ha(?:ve|s)|gets?|obtains?|finds?|sees?|know|showed|saw|arrives?|conclude)
        |(?:to|and) (?:get|find|obtain)|recall|note that|notice|observe that|follows that|implies|shows?|proves?
        |(?:simplif|reduc)(?:ies|es) to|that is|i\.e\.|in particular|in which case""",
}
_CLAUSES = {
    "POSE": r"solving|equating|setting(?= [^,.;:]* to (?:zero|0))|until|(?:at|for) which",
    "DEFINE": r"defining|denoting|writing|putting",
    "SUPPOSE": r"letting|supposing|assuming|such that|satisfying|where(?= [a-z ]+ satisf(?:y|ies))",
    "CHOOSE": rf"taking(?! {_OPERATION})|choosing|setting",
    "WHERE": r"where|here",
    "LOCAL": r"""if|when|whenever|provided|unless|(?:as|so) long as|(?<!at )once|in the case
        |for (?=all|any|every|each|some)|(?:this|which) (?:needs|requires)""",
    "SINCE": r"since|because|using|used?|as(?= F)",
}
# A preposition is a cue only just before a plain formula.
_PREPOSITIONS = {"SUPPOSE": r"with|given(?! by| as)", "LOCAL": r"for|at|on|over|substituting|plugging in"}
_CUE = pattern(
    r"(?P<stop>[;:,()])|(?P<formula>F)|(?<![a-z-])(?:"
    + "|".join(
        f"(?P<{kind}_{mood}>{words})"
        for kind, table in (("verb", _VERBS), ("clause", _CLAUSES), ("preposition", _PREPOSITIONS))
        for mood, words in table.items()
    )
    + r")(?:(?<= )|(?![a-z-]))"
)
_MAIN_VERB = pattern("|".join(_VERBS.values()))
_PREPOSED = pattern("|".join(_PREPOSITIONS.values()))
_OPENING = pattern(r"(?:^|[,;:(]|\b(?:and|but|so|that|then|hence|thus|now|since|because|here|what happens)) ?$")
_RELATIVE = pattern(r"\b(?:which|that|and) (?!holds|is valid|is true|this)")
_CHOSEN = pattern(r"F:")
_IF = pattern(r"\b(?:iff?|when|unless)\b")
_HOLDING = pattern(r", which (?:holds|is valid|is true)")
_PREPOSITION = r"(?:with|without|on|in|under|for|at|up to|given|after|upon|over|conditional(?:ly)? on|modulo)"
_NOUN_PHRASE = pattern(r" ?(?:(?!(?:is|are|be|has|have|of|we|by|to|least|most|between) )[a-z][a-z.-]* ){0,5}(?=F)")
_LISTED = pattern(rf" ?(?:and |or )?{_NOUN_PHRASE.pattern}")
_NEGATION = pattern(r"\b(?:not|no|never|cannot|neither|nor|unless|except|false|rather than|instead of)\b|n't\b")
_WAIVER = pattern(r"""\(?(?:but )?not necessarily [a-z-]+(?: definite)?\)?|[a-z]+ or not\b|\bno (?:larger|more|less)
    |\bnot all (?:equal|zero|the same)|\b(?:never|cannot|not) exceeds?""")
# These say that a formula holds only at times, or that a law is one of several.
_MODAL = pattern(r"""\b(?:might|could|would|for some|either|often|sometimes|almost(?! surely))\b""")
_OTHER_MEASURE = pattern(r"\b(?:conditional(?:ly)?|prior|posterior|null|alternative|approximate)\b")
_MODEL = pattern(r"\bprior\b|\bconditionally\b|\bgiven F")
_NO_MODEL = pattern(r"\b(?:posterior|predictive|null|alternative|approximate|either)")
_GIVEN = pattern(r"\bgiven (F)")
_EITHER = pattern(r"F,? or F")
# These speak of the numbers and the sums of the whole sentence.
_LOOSENING = pattern(r"round(?:ed|ing)\b|\b(?:runs?|ranges?) over\b")
_ADVERB = pattern(r"""\b(?!(?:strict|sure|independent|identical|normal|uniform|exponential|mutual|joint|linear|strong
    |continuous|simp|similar|final|clear|obvious|equivalent|consequent|respective|direct|immediate|easi|exact|precise
    |name|actual|additional|explicit|specific|formal|equal|repeated|conditional|app|imp|multip|fami|on|re)ly\b)[a-z]+ly\b""")
_ADJUNCT = pattern(rf"\W*(?:(?:and|but|now|so|then) )?{_PREPOSITION}\b")
_CONNECTIVE = pattern(r"""\W*\w* ?(?:for (?:example|instance|all|any|every|each)\b|on the (?:other|one) hand
    |in (?:particular|general|fact|addition|other words|summary|turn|this section|order to)\b
    |with (?:respect to|th(?:is|ese|at))|given (?:an?|any|one|two)\b
    |(?:at|in|on) (?:(?:each|every) (?:step|iteration|round|time)|(?:step|iteration|round|time) F))""")
_LIMITING = pattern(rf"(?: (?:holds?|is true))? {_PREPOSITION}\b")
_CUT_OFF = pattern(r",? (?:truncated|restricted|conditioned|censored)\b")
_QUANTIFIER = pattern(r"for (?:all|any|every|each)\b")
_ARBITRARY = pattern(r"\b(?:fix|any|arbitrary)(?: [a-z]+)? $")
_STANDING = pattern(r"\b(?:throughout|all the way|from (?:now|here) on|henceforth|in what follows|in these notes)\b")
_DENIED_BEFORE = pattern(r"""(?:\bnot\W+(?:true|the case) that|\b(?:false|wrong) (?:that|to (?:say|write)(?: that)?)
    |(?:\bnot|n't|\bnever) (?:have|write|get|imply|mean)(?: that)?)\W*$""")
_DENIED_AFTER = pattern(r",? (?:which )?(?:is (?:false|wrong|incorrect|not (?:true|correct))|does not hold|fails)\b")
# Someone else's words, a guess or a question.
_REPORT = pattern(r"""\b(?:some(?:body|one)|(?:you|one) (?:might|may)|tempt\w+|naive(?:ly| guess)|claimed that
    |(?:people|students?|they|he|she) (?:\W?\w+ ){0,2}\W?(?:wr[io]te|sa[yi]|claim|think|believe|argue|guess|simplif)\w*
    |(?:is|was|be|common) (?:an? )?(?:wrong|false|incorrect|mistake)|contradict\w+|absurd|impossible)\b
    |\?|^(?:please )?(?:do not|don't|never)\b""")
_RETORT = pattern(r"""^\W*(?:no[,.:!]|wrong\W|false\W)
    |^\W*(?:but )?(?:this|that|it|which) (?:\w+ ){0,2}(?:is|was) (?:\w+ )?
    (?:wrong|false|incorrect|not (?:true|right|correct)|absurd|impossible|contradiction)""")
_WARNING = pattern(r"""\b(?:warning|caution|danger|alertblock|pitfalls?|fallac\w+|true or false|do not|don't|tempting
    |(?:common|typical|classic) (?:mistake|error)s?)\b""")
_HYPOTHESIS = pattern(r"\b(?:suppos|assum|induct\w+ hypothesis)")
_POINT = r"""(?:fixed point|(?:critical|stationary) point|eigenvector|root|solution|(?:min|max)im(?:um|i[sz]er)|optimum
    |equilibrium)"""
_EXISTS = r"\bthere (?:is|exists)(?: an?| some)?(?: [a-z]+)? F (?:with|such that)"
_PARTICULAR = pattern(rf"\bmean[ -]value theorem|\bat (?:the |an? )?{_POINT}|{_EXISTS}")
_PICKED = pattern(rf"""(F) (?:be|is|denotes?) (?:the (?:[a-z]+est|first|last|optimal|index)|(?:an?|the) {_POINT})\b
    |\b(?:the|a) point (F),? (?:where|at which)|\b(?:choose|pick|fix|take|let|there (?:is|exists))
    (?: an?| some)?(?: [a-z]+)? (F)
    (?: be)? (?:with|such that) (F)""")
_QUANTIFIED = pattern(rf"\b(?:for|and) (?:all|any|every|each) (?:[a-z]+ ){{0,2}}({LIST})")


class Clause(NamedTuple):
    """`cue` is the word that opens it, or an empty string after a comma."""

    start: int
    end: int
    mood: Mood
    cue: str


class Usage(NamedTuple):
    """What a sentence does with one formula. A `universal` one is said to hold for all values of the symbols
    `over`, and a `standing` one throughout the note. A `rivalled` law or moment is that of one of several measures.
    An `arbitrary` range is one from which any value is picked. A `hypothetical` formula is supposed, and not named.
    A `particular` one holds at some point, whatever letter that has.
    A `modelled` law is a prior, or holds given its parameters. A `conditional` formula follows "if" or "when".
    """

    mood: Mood = Mood.NONE
    qualified: bool = False
    reported: bool = False
    denied: bool = False
    universal: bool = False
    standing: bool = False
    rivalled: bool = False
    arbitrary: bool = False
    hypothetical: bool = False
    particular: bool = False
    modelled: bool = False
    conditional: bool = False
    over: frozenset[Node] = frozenset()


def is_retort(text: str) -> bool:
    """Whether the sentence takes back the one before it."""
    return bool(_RETORT.search(text))


def is_warning(title: str) -> bool:
    """Whether what stands under this heading may be wrong on purpose."""
    return bool(_WARNING.search(title.lower()))


class Parse:
    """`shapes` has one entry for each formula of the sentence."""

    def __init__(self, text: str, shapes: Sequence[Shape]) -> None:
        self.text, self.shapes = _WAIVER.sub(lambda waiver: " " * len(waiver[0]), text), shapes
        self.clauses = list(self._clauses())
        self._starts = [clause.start for clause in self.clauses]
        self.reported = bool(_REPORT.search(self.text))
        self.universal, self.standing = bool(_QUANTIFIER.search(text)), bool(_STANDING.search(text))

    def clause_at(self, position: int) -> Clause:
        return self.clauses[bisect_right(self._starts, position) - 1]

    def quantified(self) -> list[int]:
        """The formulas after "for all"."""
        return [number for found in _QUANTIFIED.findall(self.text) for number in numbers_in(found)]

    def picked(self) -> list[int]:
        """The formulas that name one particular point, as in "let j be the best arm" and "choose x such that"."""
        found = (numbers_in("".join(marks)) for marks in _PICKED.findall(self.text))
        # A range leaves the point arbitrary.
        return [point for point, *condition in found if all(self.shapes[n] is not Shape.RANGE for n in condition)]

    def trails(self, main: int, number: int) -> bool:
        """Whether a formula stands in a clause that hangs on an earlier one, as after "where" or "since"."""
        start, position = (self.text.index(mark(n)) for n in (main, number))
        between = [clause for clause in self.clauses if start < clause.start <= position and clause.cue]
        if not between or _RELATIVE.search(self.text, start, between[0].start):
            return False
        return not any(_MAIN_VERB.fullmatch(clause.cue) for clause in between)

    def usage(self, position: int, described: Collection[int] = (), end: int | None = None) -> Usage:
        """Of the formula at this position, or of the words from there to `end`.

        `described` holds the formulas of which the words say something that was understood.
        """
        text, clause = self.text, self.clause_at(position)
        denied = bool(
            _DENIED_BEFORE.search(text, max(0, position - 40), position) or _DENIED_AFTER.match(text, position + 1)
        )
        # A formula after a colon is spoken of by the words before it.
        lead = self.clause_at(clause.start - 1) if text.endswith(": ", 0, position) else clause
        negated = bool(_NEGATION.search(text, lead.start, position))
        words = text[max(clause.start - 8, 0) if clause.cue else clause.start : max(clause.end, end or 0)]
        qualified = (
            denied
            or bool(_LOOSENING.search(text))
            or (self.reported and clause.mood not in (Mood.SUPPOSE, Mood.CHOOSE, Mood.DEFINE))
            or any(
                self._says_something(*either.span(), ()) for either in _EITHER.finditer(text, clause.start, clause.end)
            )
            or any(limit.search(words) for limit in (_NEGATION, _MODAL, _ADVERB))
            or (end is None and self._is_limited(position + 1, described))
            or any(self._is_proviso(other, position, described) for other in self.clauses if other is not clause)
        )
        rivalled = bool(_OTHER_MEASURE.search(words)) or text.endswith("given ", 0, position)
        rivalled |= text.startswith("given ") and not text.startswith(f"given {text[position]}") and self._is_observed()
        # In "it vanishes when F" the condition is not one of the formulas after it.
        is_answer = clause.cue in ("if", "when") and not _OPENING.search(text, 0, clause.start)
        subject = max(text.rfind(", which ", 0, clause.start), 0)
        is_answer = is_answer and (
            not self._says_something(subject, clause.start, ()) and not _HOLDING.search(text, subject, clause.start)
        )
        mood = Mood.POSE if is_answer else clause.mood
        reported, arbitrary = self.reported or negated, bool(_ARBITRARY.search(text, max(0, position - 24), position))
        hypothetical = bool(_HYPOTHESIS.search(text, 0, position)) and mood in (Mood.SUPPOSE, Mood.NONE, Mood.ASSERT)
        particular = bool(_PARTICULAR.search(text, 0, position)) and not self.universal
        modelled = bool(_MODEL.search(text)) and not (reported or _NO_MODEL.search(text) or self._is_observed())
        scope, manner = (self.universal, self.standing), (arbitrary, hypothetical, particular, modelled)
        return Usage(mood, qualified, reported, denied, *scope, rivalled, *manner, bool(_IF.search(clause.cue)))

    def _is_observed(self) -> bool:
        """Whether something is said "given Y = k"."""
        return any(self.shapes[numbers_in(given)[0]] is not Shape.TERM for given in _GIVEN.findall(self.text))

    def _clauses(self) -> Iterator[Clause]:
        text, start, mood, governing, word = self.text, 0, Mood.NONE, Mood.NONE, ""
        for cue in _CUE.finditer(text):
            kind, _, name = (cue.lastgroup or "").partition("_")
            if kind == "formula" and not (mood is not governing and self._begins_main_clause(word, cue.start())):
                continue
            if kind == "preposition" and not self._is_plain_at(_NOUN_PHRASE, cue.end()):
                continue
            if cue[0] == "," and mood is not governing and self._goes_on(word, start, cue.end()):
                continue
            yield Clause(start, cue.start(), mood, word)
            # "Suppose that we have" goes on supposing, but ", we have" does not.
            is_inner = cue[0].startswith(("we ", "you ", "one ")) and not text.endswith(", ", 0, cue.start())
            if kind in ("stop", "formula"):
                is_over = cue[0] == ";" or (governing is Mood.CHOOSE and _CHOSEN.match(text, max(cue.start() - 1, 0)))
                mood = governing = Mood.NONE if is_over else governing
            elif governing is Mood.SUPPOSE and text.startswith("so that", cue.start()) and name == "ASSERT":
                mood = Mood.WHERE
            elif governing is Mood.SUPPOSE and (name in ("WHERE", "CHOOSE") or is_inner):
                mood = governing
            else:
                mood = Mood[name]
                governing = mood if kind == "verb" else governing
            start, word = cue.end() if kind == "stop" else cue.start(), cue[0].strip() if name else ""
        yield Clause(start, len(text), mood, word)

    def _begins_main_clause(self, word: str, position: int) -> bool:
        """Whether this formula ends a clause that has no comma, as in "for x > 0 F"."""
        if self.shapes[numbers_in(self.text[position])[0]] is not Shape.RELATION:
            return False
        return bool(_PREPOSED.fullmatch(word) or numbers_in(self.text[max(position - 2, 0) : position]))

    def _is_plain_at(self, lead: re.Pattern[str], position: int) -> bool:
        found = lead.match(self.text, position)
        return found is not None and self.shapes[numbers_in(self.text[found.end()])[0]] in PLAIN

    def _goes_on(self, word: str, start: int, position: int) -> bool:
        """Whether a comma only parts the items of a list, as in "if a > 0, b > 0, then"."""
        text = self.text
        if word == "if" and re.match(r"(?:(?!\bif\b).)*\bthen\b", text[position:]):
            return not text.startswith(" then", position)
        is_trailing = any(self.shapes[number] is not Shape.TERM for number in numbers_in(text[:start]))
        later = [number for number in numbers_in(text[position:]) if self.shapes[number] is not Shape.TERM]
        if re.match(rf" ?(?:and )?{MARK}", text[position:]) and numbers_in(text[position:])[0] not in later:
            return bool(numbers_in(text[position - 2 : position]))
        return self._is_plain_at(_LISTED, position) and (is_trailing or len(later) > 1)

    def _says_something(self, start: int, end: int, described: Collection[int]) -> bool:
        return any(self.shapes[n] is not Shape.TERM or n in described for n in numbers_in(self.text[start:end]))

    def _is_limited(self, position: int, described: Collection[int]) -> bool:
        """Whether a phrase such as "with probability 1/2" or "for some i" follows."""
        if _CUT_OFF.match(self.text, position):
            return True
        found = _LIMITING.match(self.text, position)
        if found is None or _CONNECTIVE.match(self.text, position):
            return False
        following = self.clause_at(found.end())
        return following.start < position or (following.cue == "for" and self.text.startswith(" some", found.end()))

    def _is_proviso(self, clause: Clause, position: int, described: Collection[int]) -> bool:
        """Whether another clause is a condition in words, such as "when the step is small" or "on the event A"."""
        words = self.text[clause.start : clause.end]
        if _CONNECTIVE.match(words):
            return False
        is_leading = clause.end <= position and bool(_ADJUNCT.match(words))
        if (clause.mood is Mood.LOCAL and clause.cue) or is_leading:
            is_negated = clause.end <= position and bool(_NEGATION.search(words) or _MODAL.search(words))
            is_observed = clause.cue == "given" and any(self.shapes[n] is Shape.VALUE for n in numbers_in(words))
            return is_negated or is_observed or not self._says_something(clause.start, clause.end, described)
        return False
