"""What the words around a formula say about its standing: supposed, to be solved, asserted, or shown as a mistake."""

import re
from enum import Enum, auto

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


_WORDS = {
    Mood.SOLVE: r"""solv(?:e|es|ing)|solutions? (?:of|to)|roots? of|equat(?:e|ing)|(?:set|setting)\b[^,.;:]* to (?:zero|0)
        |(?:if and only|exactly|precisely|only) (?:if|when)|iff|with equality|(?:vanishes|is zero) (?:if|when|at)
        |find (?:all|the|an?|every)|for (?:which|what) (?:values?|constants?)|subject to|s\.t\.|until|unless|whether
        |(?:large|small) enough|(?:first[- ]order|stationarity|optimality) conditions?|constraints?|null hypothesis""",
    Mood.WISH: r"""wants?|needs?|would like|wish|must|requir(?:e|es|ing)|demand|ensur(?:e|es)|to (?:get|make|achieve)
        |(?:at|for|in) which|region|event|criterion|asks? for|amounts to|obeys?|guarantees?|suffices|is enough|conditions?|equations?|satisf(?:y|ies)|becomes the requirement""",
    Mood.DEFINE: r"""defin(?:e|es|ed|ing)|by definition|denot(?:e|es|ed|ing)|writ(?:e|ing)|call(?:ed)?|abbreviat(?:e|ing)
        |introduc(?:e|ing)|put""",
    Mood.GIVEN: r"""let|letting|suppos(?:e|ing)|assum(?:e|es|ed|ing|ption)|fix|throughout|such that|satisfying|impos(?:e|ing)""",
    Mood.LOCAL: r"""if|when|whenever|provided|(?:as|so) long as|only while|as soon as|once|in the (?:special )?case|say""",
    Mood.ASSERT: r"""then|so|hence|thus|therefore|whence|consequently|gives?|giving|yields?|yielding|because|since|as
        |(?:we|you|one) (?:\w+ )?(?:ha(?:ve|s)|gets?|obtains?|finds?|sees?|know|showed|saw|arrives?|conclude|end up)
        |recall|remember|note that|notice|observe|follows|becomes?|implies|shows?|proves?|check|verify|using|use|holds?
        |(?:simplif|reduc)(?:y|ies|es?) to|leaves?|identity|in particular|indeed|that is|i\.e\.|in other words""",
    Mood.WITH: r"""with|where|given(?! by| as)|take|taking|pick|choose|choosing|consider|set|setting|try|now|here""",
    Mood.FOR: r"""for(?! which)|at|on|under|over|plug(?:ging)? in|substitut(?:e|ing)|insert(?:ing)?""",
}


def _either(words: str) -> str:
    return re.sub(r"\n\s*", "", words)


_CUE = re.compile(
    "(?<![a-z-])(?:" + "|".join(f"(?P<{mood.name}>{_either(words)})" for mood, words in _WORDS.items()) + ")(?![a-z-])"
)
_WEAK = (Mood.WITH, Mood.FOR)
_ADJACENT = re.compile(
    rf"(?: (?:all|any|every|each|some|that|instead|also|again))*(?: {MARK}(?:, {MARK})* (?:and|or))? ?"
)
_LIST = re.compile(rf"{MARK}(?:,? and |, ?)(?={MARK}|$)|,? ?(?:for (?:example|instance)|say|e\.g\.),? ?")
_PURPOSE = re.compile(
    r"\b(?:cho(?:ose|sen|osing)|pick(?:ed|ing)?|select|tune|adjust|find)\b[^.;:]*\b(?:so|such) that\b"
)
_QUESTION = re.compile(r"^(?:[^ ]+ ){0,3}?(?:for )?(?:which|what|when|how|is|are|does|can)\b.*\?")
_SOLVING = re.compile(
    _either(r"""\b(?:to (?:zero|0)|solv|equat(?:e|ing)|vanish|stationar|critical point|first[- ]order|fixed point
    |at the (?:optimum|minimum|maximum)|balancing|rearrang|break[- ]even|both sides|equivalent|isolat)""")
)
_MISTAKE = re.compile(
    _either(r"""\b(?:(?:common|classic|typical|frequent|popular|usual|standard|easy|is a|be a) (?:mistake|slip|blunder|trap)
    |(?:common|classic|typical|frequent|popular|tempting|sign|algebra) errors?|mistaken|misconception|fallac|pitfall
    |tempt|naively|naive (?:guess|answer|formula|argument|calculation)|erroneous|incorrect|wrongly|falsely|flawed|faulty|bogus|nonsense|invalid|careless|sloppy|typo|misprint
    |(?:is|are|was|be|'s|looks) (?:\w+ly |just |plain |also |all )?(?:wrong|false|not (?:true|correct|right|valid))|isn't (?:true|right|correct)
    |wrong(?: (?:answer|formula|claim|way|step|reasoning|version)|[:!])|false (?:claim|identity|statement|in general)
    |(?:do|does|need|must|should|can|may|will) ?(?:not|n't) (?:\w+ )?(?:hold|follow|write|say|claim|conclude|have)
    |(?:do not|don't|never|cannot|can't|resist|avoid)\W+(?:\w+\W+){0,3}?(?:write|writing|simplif|cancel|split|use|swap|think)
    |not the case|no reason|fails? (?:in general|for|when|if|here)|beware|counterexample|(?:which|that|this|it) forgets|by forgetting|forgot\b|MARK,? (?:fails|(?:is|does|need|can|may|will) ?(?:not|n't))|spot the|dream
    |(?:students?|somebody|someone|people|beginners?|of you) (?:\w+ ){0,3}?(?:wr[io]te|claim|hand|think|tr[yi]|argue|believe)
    |(?:might|may|could|would) (?:\w+ )?(?:think|guess|hope|expect|believe)|los(?:e|es|t) (?:\w+ )?(?:marks|points)
    |true or false|disprove|(?:rather than|instead of|and not|but not|, not|is not) MARK)|^\W*(?:please )?(?:do not|don't|never)
    """).replace("MARK", MARK)
)
_RETORT = re.compile(r"^\W*(?:no|nope|wrong|false|not so|not true|oops|it is not|it isn't|it does not|it doesn't)\W*$")
_RIDDLE = re.compile(r"(?:find|spot|see|where is) the (?:flaw|error|mistake|slip)|what(?: is|'s| went) wrong")
_BACKWARD = re.compile(r"^\W*(?:but |of course,? |unfortunately,? )?(?:this|that|it|these|both|here|which|the \w+)\b")
_WARNING = re.compile(
    r"mistake|pitfall|\btraps?\b|wrong|tempting|fallac|warning|caution|danger|do not|don't|\bnot to\b"
)
_LEAD = re.compile(
    r"^(?:\w+ ){0,2}(?:mistakes?|pitfalls?|traps?|warning|caution|careful|wrong \w+|watch out)[.:!]|which of (?:these|the following)|true or false"
)
_TRAILING = re.compile(
    r"^[ ,.(]*(?:(?:which|that|(?:and )?this|it) )?(?:(?:only )?(?:needs|requires|assumes) $|(?:(?:is )?(?:valid|true) |holds |holding )?(?:only )?"
    r"(?:for|where|when|whenever|if|provided|as long as|with(?! equality)|on|at|assuming|given|as)\b)"
)
_THROUGHOUT = re.compile(r"throughout|all the way|from (?:now|here) on|henceforth|in what follows|in these notes")
_STRUCTURE = re.compile(
    _either(r"""\b(?:independen|uncorrelated|i\.?i\.?d|orthogonal|orthonormal|symmetr|idempotent|projection|diagonal|eigen
    |cent(?:e?red|ering|ring)|standardi[sz]ed|normali[sz]ed|unbiased|convex|concave|disjoint|mutually|stationary
    |commut|binary|indicator|(?:sums?|adds? up) to|averages? out|integrates? to)""")
)
_INEXACT = re.compile(
    r"\b(?:up to|constant terms?|ignoring|dropping|neglect|omitting|approximately|roughly|to (?:first|second|leading) order|for (?:very )?(?:large|small|big)\b|replac|in the limit|asymptotic)"
)
_OTHER_ARITHMETIC = re.compile(
    r"\b(?:modulo|modular|floating[- ]point|(?:single|double) precision|overflow|in binary|xor|boolean)"
)
_OPENING = re.compile(r"\W*(?:(?:now|but|so|and|finally|here|then),? )?(?:if|when|for|at|in the|say|with)\b")
_VERB = re.compile(r"\b(?:is|are|was|equals|reads|looks|can|will|has|have)\b|:")
_SEQUEL = re.compile(r"\b(?:this|that|it|which) (?:only )?(?:needs|requires)$")
_ANOTHER = re.compile(rf"{MARK},? (?:and|but|while) $")
_UNIVERSAL = re.compile(r"\bfor (?:all|every|each|any)\b")
_NEW_CLAUSE = re.compile(r", (?:and )?(?:the|this|its|their|it|we|our)\b")


def mood_at(text: str, position: int, *, plain: bool) -> Mood:
    """The mood of the formula at this place in a sentence. A `plain` one, such as `x > 0`, takes a cue from afar."""
    if _QUESTION.match(text):
        return Mood.SOLVE
    strong = Mood.NONE
    for cue in reversed(list(_CUE.finditer(text, max(0, position - 400), position))):
        mood, gap = Mood[cue.lastgroup or ""], text[cue.end() : position]
        # In "F for x > 0 and G for x < 0", G is no second condition.
        if not plain and _ANOTHER.search(gap) and text.startswith(f" {cue[0]} ", position + 1):
            continue
        if plain and mood is Mood.WISH and _SEQUEL.search(text, 0, cue.end()):
            return Mood.LOCAL
        if cue[0] in ("so", "such that") and _PURPOSE.search(text, 0, position):
            return Mood.SOLVE
        if mood not in _WEAK and not (cue[0] == "as" and _CUE.search(text[max(0, cue.start() - 60) : cue.start()])):
            strong = mood if plain or _reaches(cue[0], mood, gap, text[position:]) else Mood.NONE
            break
        if mood in _WEAK and (
            (plain and not _VERB.search(gap)) or (_ADJACENT.fullmatch(gap) and cue[0] not in ("now", "here"))
        ):
            return Mood.SOLVE if cue[0] in ("set", "setting") and not plain else _weak(mood, text, cue.start())
    return strong


def _weak(mood: Mood, text: str, position: int) -> Mood:
    """In "let X be a variable with F", the verb rules F too."""
    outer = mood_at(text, position, plain=False) if mood is Mood.WITH else Mood.NONE
    return outer if outer in (Mood.GIVEN, Mood.LOCAL, Mood.SOLVE) else mood


def _reaches(word: str, mood: Mood, gap: str, rest: str) -> bool:
    """Whether no clause ends between a cue and the formula."""
    if mood is not Mood.ASSERT and _NEW_CLAUSE.search(gap):
        return False
    if mood in (Mood.ASSERT, Mood.SOLVE, Mood.WISH):
        return ";" not in gap
    if ";" in gap or (":" in gap and mood is Mood.LOCAL):
        return False
    if mood is Mood.LOCAL or word.endswith("ing") or word == "throughout":
        listed = bool(re.search(r"\bthen\b", rest)) or bool(re.search(r"[^,] and $", gap))
        return "," not in (_LIST.sub("", gap) if listed else gap)
    return True


def is_solving(text: str) -> bool:
    """Whether the words announce equations that are being solved or rearranged."""
    return bool(_SOLVING.search(text))


def shows_mistake(text: str, following: str) -> bool:
    """Whether a sentence, or the one after it, disowns its formulas."""
    if _MISTAKE.search(text) or _OTHER_ARITHMETIC.search(text) or _RETORT.match(following) or _RIDDLE.search(following):
        return True
    return bool(_BACKWARD.match(following) and _MISTAKE.search(following))


def announces_mistake(text: str) -> bool:
    """Whether a sentence without formulas says that the next one is wrong."""
    return bool(not re.search(MARK, text) and _MISTAKE.search(text) and not _BACKWARD.match(text))


def heads_mistake(text: str) -> bool:
    """Whether a sentence is a heading, such as "Common mistake.", for the rest of its paragraph."""
    return bool(_LEAD.search(text))


def is_warning(title: str) -> bool:
    return bool(_WARNING.search(title.lower()))


def trails(gap: str) -> bool:
    """Whether these words, which follow a formula, put a condition on it."""
    return bool(_TRAILING.match(gap))


def is_standing(text: str) -> bool:
    """Whether a sentence speaks for the rest of the note."""
    return bool(_THROUGHOUT.search(text))


def hints_at_structure(text: str) -> bool:
    """Whether the words may bring in a hypothesis that no formula states."""
    return bool(_STRUCTURE.search(text))


def is_inexact(text: str) -> bool:
    """Whether the words allow an equation to be wrong in small or constant terms."""
    return bool(_INEXACT.search(text))


def opens_with_condition(text: str) -> bool:
    """Whether a sentence sets up a case, which the next ones may go on with."""
    return bool(_OPENING.match(text))


def is_universal(text: str) -> bool:
    return bool(_UNIVERSAL.search(text))
