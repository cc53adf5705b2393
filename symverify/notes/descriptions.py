"""What a sentence says in words about its symbols: "let X be a positive definite matrix", "for every real a"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from symverify.core.parts import INDEX_LETTERS
from symverify.notes.laws import VALUE, Terms, joint_moments, law, moments, names_a_law, respective, value_of
from symverify.notes.names import head, is_capital, is_signature, is_variable, members
from symverify.notes.sentences import LIST, MARK, numbers_in
from symverify.syntax.tree import INTEGERS, NATURALS, REALS, Node, fresh, make


@dataclass(frozen=True, slots=True)
class Description:
    """`presumed` facts are only customary, as that a variance is positive. `anew` drops what was known before."""

    position: int
    subjects: tuple[Node, ...]
    facts: tuple[Node, ...]
    presumed: tuple[Node, ...]
    anew: bool


_GROUP = re.compile(LIST)
_VERB = r"(?:be|is|are|has|have|having|follows?|following|denotes?|takes?|taking|equals?|stands? for|will be)"
_PREDICATE = re.compile(
    rf",? ?(?:(?:each|both|all|also|now|again|which|that|to) )?(?:{_VERB}|an?"
    rf"|[a-z]+s(?= {VALUE} with probab)|with|of (?=(?:zero |unit )?(?:mean|variance))|i\.?i\.?d)\b"
)
_BARE_PREDICATE = (
    r",?(?: (?:each|all|both))? (?:independent|uniform|standard|normal|gaussian|poisson|bernoulli|binomial|exponential"
    r"|invertible|symmetric|(?:column |square )?(?:vectors|matrices))"
)
_ASIDE = re.compile(r" (?:that|which|of|in|per|from|until|between)(?: [a-z-]+){1,8}(?= (?:is|are|follows?) )")
_AFTER_NOUN = re.compile(r"(?:sample|variables|draws|observations|i\.?i\.?d\.?), $")
_PART_OF = re.compile(
    r"(?<!distribution)(?<!law)(?<!each)(?<!both) of $|\b(?:error|change|derivative|slope|value) (?:in|at) $"
)
_NEXT_SUBJECT = re.compile(
    rf"[;:]|\b(?:then|so|let|where|if|when|while|suppose|assume|because|since|hence|thus|we|but|such that|for which)\b"
    rf"|(?:,|\band) (?:that )?(?:(?:the|each|an?) (?:[a-z-]+ ){{0,3}})?"
    rf"{MARK}(?:(?:,? and |, ?){MARK})* (?:{_VERB}|an?)\b"
    rf"|(?:(?<=matrix)|(?<=vector)|(?<=scalar)|(?<=variable)|(?<=ible)|(?<=ric))(?:,? and |, ){MARK}"
    r"|(?:,|\band) the [a-z]+ (?:is|are|has|have)\b"
    rf"|\ban? (?:random|noise|error|variable)(?: [a-z]+)? {MARK} with\b"
)
_FUNCTION_WORD = (
    rf"(?:{_VERB}|an?|the|any|all|every|each|some|for|of|with|and|or|to|in|on|at|by|from|that|if|when|let|where|then|so"
    r"|as|since|than|given|fix|take|pick|choose|suppose|assume|consider|get|gives|we|its|their|this|these|two|three"
    r"|satisf(?:y|ies|ying)|obeys?|yields?)"
)
_MODIFIERS = re.compile(rf"(?:(?:\b(?!{_FUNCTION_WORD} )[a-z][a-z.-]*,? )|(?:{MARK}(?:-[a-z]+)? (?=[a-z]))){{1,6}}$")
_HEAD_END = re.compile(
    r"\b(?:with|of|on|for|that|which|whose|in|from|at|by|to|and its|under|over|between)\b|(?<=.), an? "
)
_NEGATED = re.compile(
    r"\b(?:not|no|never|neither|nor|almost|nearly|approximately|asymptotically|roughly|usually|often|typically|rarely)\b"
    r"|n't|\bnon-?(?!neg|zero|sing)"
)
_WAIVER = re.compile(r",? \(?(?:but )?not necessarily [a-z-]+(?: definite)?\)?|, [a-z]+ or not\b")
_NOT_SUPPOSED = re.compile(r"(?:not|n't|never|without) (?:\w+ )?(?:assum|requir|suppos|need)\w* (?:that )?$")
# What makes a law or independence conditional, or weaker than it sounds.
_QUALIFIED = re.compile(
    rf"conditional|\bgiven {MARK}|without replacement|mean[ -]independent|pairwise|the independent var"
)
_GIVEN = re.compile(rf"(?:given|conditional(?:ly)? on) {MARK}, {MARK}")
_RENEWAL = re.compile(
    r"\b(?:now|new|from here|this (?:\w+ )?(?:section|slide|time|part|example)|unrelated|re-?use|instead)\b"
)
_MINIMIZES = re.compile(
    rf"({MARK}) (?:minimi[sz]es?|(?:be|is) (?:an?|the|any) minimi[sz]er of)(?: [a-z]+){{0,3}} ({MARK}) (?:over|on|in)"
    rf"(?: [a-z]+){{0,2}} ({MARK})"
)
_IID = re.compile(r"\bi\.? ?i\.? ?d\b|independent,? (?:and )?identically|random sample|independent (?:copies|draws)")

_SIGNS = {
    r"(?<!non-)\bpositive\b(?![ -](?:semi|definite|class|label|part|example))": "gt",
    r"\bnon-?negative\b(?![ -]definite)": "ge",
    r"(?<!non-)\bnegative\b(?![ -](?:semi|definite|class|label|log|binomial|gradient|example))": "lt",
    r"\bnon-?zero\b": "ne",
}
_PROPERTIES = {
    "symmetric": r"(?<!skew.)(?<!anti.)\bsymmetric\b",
    "positive definite": r"\bpositive[ -]definite|\bspd\b",
    "positive semidefinite": r"\bpositive[ -]semi-?definite|\bpsd\b|non-?negative[ -]definite|covariance matri",
    "invertible": r"\binvertible|\bnon-?singular",
    "full column rank": r"full[ -]column[ -]rank|independent columns",
    "full row rank": r"full[ -]row[ -]rank",
    "orthogonal": r"\bortho(?:gonal|normal) (?!proj)(?:\S+ )?matri|\b(?:is|be) orthogonal(?! to| proj)",
    "idempotent": r"\bidempotent|oblique projection",
    "projection": r"orthogonal projection|(?<!oblique )\b(?:projection matri|projector)",
    "diagonal": r"(?<!block.)\bdiagonal (?:\S+ )?matri|\b(?:is|be) diagonal",
    "square": r"\bsquare (?:\S+ )?matri",
}
_MATRIX = re.compile(r"\bmatri(?:x|ces)\b|definite|full[ -]\w+[ -]rank|invertible|non-?singular|idempotent")
_COUNT = re.compile(r"\b(?:size|number of|dimension|count|degree|horizon)\b")
_POSITIVE = re.compile(
    r"\b(?:variance|deviation|rate|scale|precision|bandwidth|width|radius|tolerance|temperature)s? $"
)
_CHANCE = re.compile(r"(?<!log.)\b(?:probability|proportion|prevalence|level) $")


def describe(text: str, terms: Terms) -> Iterator[Description]:
    """`terms` holds, for each formula of the sentence, the term that the words around it would speak of."""
    for group in _GROUP.finditer(text):
        numbers = numbers_in(group[0])
        after = _WAIVER.sub("", _predicate(text, *group.span()))
        # In "n independent draws" the formula only counts them.
        counts = len(numbers) == 1 and (term := terms[numbers[0]]) is not None and term.op == "sym"
        after = "" if counts and re.match(r" (?:i\.?i|independent (?!of))", after) else after
        modifiers = _MODIFIERS.search(text, max(0, group.start() - 90), group.start())
        before = modifiers[0] if modifiers and not modifiers[0].endswith(", ") else ""
        # In "a sample, n > 1, with mean m" the words after the aside are not about it.
        if (not before and not after) or (after.startswith(", with") and _AFTER_NOUN.search(text, 0, group.start())):
            continue
        # In "with mean m, and Y is ..." the verb belongs to the last formula alone.
        split = len(numbers) > 1 and bool(re.match(r" (?:is|has|an?|follows|denotes)\b", after) or ", and" in group[0])
        parts = [(numbers[:-1], before, ""), (numbers[-1:], "", after)] if split else [(numbers, before, after)]
        for chosen, first, second in parts:
            listed = [term for number in chosen if (term := terms[number]) is not None and members(term)]
            if listed and not _NEGATED.search(first + second) and not _NOT_SUPPOSED.search(text, 0, group.start()):
                yield _description(text, group.start(), listed, first, second, terms)


def both(text: str, terms: Terms) -> Iterator[Description]:
    """Such as "with shape a and rate b, both positive"."""
    for found in re.finditer(r", (?:both|all) (?:of them )?((?:strictly )?positive|non-?negative)\b", text):
        names = [terms[number] for number in numbers_in(text[: found.start()])[-2:]]
        subjects = tuple(x for x in names if x is not None and is_variable(x))
        if len(subjects) == 2:
            facts = tuple(fact for x in subjects for fact in _numbers(x, found[1], "", terms))
            yield Description(found.start(), subjects, facts, (), anew=False)


def minimizers(text: str, terms: Terms) -> Iterator[Description]:
    """Such as "let g minimize R over H"."""
    for found in _MINIMIZES.finditer(text):
        point, objective, domain = (value_of(mark, terms) for mark in found.groups())
        if point is None or objective is None or domain is None or not is_variable(point):
            continue
        x = fresh("h", point, objective, domain)
        function = objective.args[0] if is_signature(objective) and len(objective.args) == 2 else objective
        if is_variable(function):
            best = make("argmin", make("call", function, x), x, make("in", x, domain))
            yield Description(found.start(), (point,), (make("in", point, best),), (), anew=False)


def _predicate(text: str, first: int, start: int) -> str:
    """The words that are said of the formulas at `first:start`."""
    if (aside := _ASIDE.match(text, start)) and names_a_law(text[aside.end() : aside.end() + 40]):
        start = aside.end()
    elif _PART_OF.search(text, 0, first) and re.match(r" (?:is|are|has|have)\b", text[start:]):
        return ""
    if not _PREDICATE.match(text, start) and not re.match(_BARE_PREDICATE, text[start:]):
        return ""
    end = _NEXT_SUBJECT.search(text, start + 2)
    return text[start : end.start() if end else len(text)]


def _description(text: str, position: int, listed: list[Node], before: str, after: str, terms: Terms) -> Description:
    subjects = tuple(x for term in listed for x in members(term))
    core = (
        ""
        if re.match(r" ha(?:s|ve|ving)\b(?! full| an? \w+ (?:law|dist))", after)
        else _HEAD_END.split(after, maxsplit=1)[0]
    )
    noun, lead = f"{before} {core}", text[:position]
    function = bool(re.search(r"\b(?:function|density|map|loss|kernel|polynomial)s?\b", noun))
    is_qualified = _QUALIFIED.search(f"{lead[-12:]}{before} {after}") or _GIVEN.match(text)
    facts = [f for f in _random(listed, before, noun, after, terms) if not is_qualified or f.op == "random"]
    if "pairwise independent" in noun and len(subjects) > 1:
        facts += [make("indep", *pair) for pair in combinations(subjects, 2)]
    for x in () if function else subjects:
        shapes = list(_shapes(x, noun, f"{before} {after}", terms))
        facts += shapes or _numbers(x, noun, f"{before} {after}", terms)
        if re.search(r"\b(?:constants?|fixed|deterministic|non-?random)\b", noun):
            facts.append(make("constant", x))
    presumed = tuple(fact for x in subjects for fact in _customary(x, lead, before, after))
    introduced = bool(re.search(r"\blet (?:[a-z]+ ){0,3}$", lead)) and bool(
        re.match(r" (?:be|denote|have|take)", after)
    )
    anew = introduced or (
        bool(_RENEWAL.search(lead + after[:12])) and bool(re.match(r" (?:is|are|denotes?|stands?|will)\b", after))
    )
    return Description(position, subjects, tuple(facts), presumed, anew)


def _numbers(x: Node, noun: str, whole: str, terms: Terms) -> Iterator[Node]:
    yield from (make(op, x, 0) for words, op in _SIGNS.items() if re.search(words, noun))
    if re.search(r"\bintegers?\b|whole number", noun):
        yield make("in", x, INTEGERS)
    elif "natural number" in noun:
        yield make("in", x, NATURALS)
    elif re.search(r"\breals?\b", noun) and not re.search(r"random|positive|negative", noun):
        yield make("in", x, REALS)
    if re.search(r"\bscalars?\b", noun):
        yield _has(x, "scalar")
    if not re.search(r"uniform", whole) and (
        found := re.search(rf"(strictly )?between ({VALUE}) and ({VALUE})", whole)
    ):
        low, high = value_of(found[2], terms), value_of(found[3], terms)
        if low is not None and high is not None and not re.search(r"\b(?:the|an?) \w+ between", whole):
            yield make("in", x, make("interval", low, high, name="()" if found[1] else "[]"))


def _has(x: Node, quality: str) -> Node:
    return make("in", x, Node("text", name=quality))


def _shapes(x: Node, noun: str, whole: str, terms: Terms) -> Iterator[Node]:
    vector = bool(re.match(r"(?:(?!matri).)*\bvectors?\b", noun))
    sizes = [size for number in numbers_in(noun) if (size := terms[number]) is not None]
    table = next((size.args for size in sizes if size.op in ("mul", "cartesian") and len(size.args) == 2), None)
    # A random variable may be symmetric too.
    symmetric = is_capital(x) and head(x).name not in "TUXYZ" and re.search(r"\b(?:is|be|are) symmetric[ ,.]*$", noun)
    if not (vector or symmetric or _MATRIX.search(noun) or (table and re.search(rf"\b(?:is|be|are) {MARK}", noun))):
        return
    if table is not None:
        yield make("in", x, REALS ** (table[0] if table[1].value == 1 else make("cartesian", *table)))
    elif vector and sizes and re.search(rf"{MARK}-(?:dim|vector)", noun):
        yield make("in", x, REALS ** sizes[0])
    elif "row" not in noun.split():
        yield _has(x, "vector" if vector else "matrix")
    if vector and re.search(r"\bunit (?:\w+ )?vectors?\b", noun):
        yield make("eq", make("norm", x) ** 2, 1)
    if not vector:
        yield from (_has(x, quality) for quality, words in _PROPERTIES.items() if re.search(words, whole))
        if "identity matri" in noun:
            yield make("define", x, Node("sym", name="I")) if x.free != {Node("sym", name="I")} else _has(x, "square")


def _random(listed: list[Node], before: str, noun: str, after: str, terms: Terms) -> Iterator[Node]:
    whole = f"{before} {after}"
    # "X is the mean of a normal sample" names some other thing's law.
    is_role = re.match(r" (?:is|be|are|denotes?) the (?!.*\b(?:with|having)\b)", after)
    found = None if is_role or not (after or "random" in before or names_a_law(before)) else law(whole, terms)
    independent = bool(_IID.search(whole) or re.search(r"(?<!linearly )\bindependent\b(?! of| trials| toss)", noun))
    independent = independent and not re.search(
        r"independent of (?!each other|one another)", after[: len(noun) + 20].partition(" and ")[0]
    )
    for term in () if is_role or re.search(r"\b(?:whose|mixture|truncated|function of)\b", after) else listed:
        sample = "dots" in term.ops or (term.op == "index" and term.args[-1] in INDEX_LETTERS)
        for x in members(term):
            words = respective(after, listed.index(term), len(listed)) or before
            facts = list(moments(x, words, terms)) if found is None and (after or "random" in before) else []
            if found is not None:
                yield make("sim", term if sample else x, found, name="iid" if sample and independent else "")
            elif sample and independent:
                alike = _IID.search(whole) or re.search(r"common (?:law|distribution)", whole)
                yield make("iid" if alike else "indep", term)
            elif not facts and re.search(r"\brandom (?:variable|vector)|\b(?:is|are) random\W*$", noun):
                yield make("random", x)
            yield from facts
    singles = [x for term in listed for x in ([term] if "dots" in term.ops else members(term))]
    if independent and len(singles) > 1 and (not is_role or "independent" in after[:24]):
        yield make("indep", *singles)
    elif "uncorrelated" in noun and len(singles) == 2:
        yield make("eq", make("Cov", *singles), 0)
    elif len(singles) == 2:
        yield from joint_moments(singles[0], singles[1], after, terms)
    other = re.search(rf"\bindependent of (?:[a-z]+ ){{0,3}}({MARK})", after)
    if other and (y := value_of(other[1], terms)) is not None and members(y):
        yield from (make("indep", x, y) for x in singles)


def _customary(x: Node, lead: str, before: str, after: str) -> Iterator[Node]:
    if re.search(r"\b(?:size|number of(?: [a-z]+){1,2}|dimension) $", lead) or _COUNT.search(after[:24]):
        yield make("in", x, NATURALS)
    elif _POSITIVE.search(before):
        yield make("gt", x, 0)
    elif _CHANCE.search(before) or re.match(
        r" (?:is|be) (?:an?|the) (?:(?!log)\w+ )?probability\b(?! (?:dens|mass|dist|meas))", after
    ):
        yield make("in", x, make("interval", 0, 1, name="()"))
