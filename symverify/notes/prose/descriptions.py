"""What a sentence says in words about its symbols: "let X be a positive definite matrix", "for every real a"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, combinations

from symverify.core.parts import INDEX_LETTERS
from symverify.notes.densities.density_notation import density_at
from symverify.notes.names import is_signature, is_variable, members, mentions, undecorated
from symverify.notes.prose import lexicon
from symverify.notes.prose.grammar import SUPPOSING, Mood, Parse, Shape, pattern
from symverify.notes.prose.laws_in_words import (
    VALUE,
    Terms,
    joint_moments,
    law,
    moments,
    names_a_law,
    respective,
    value_of,
)
from symverify.notes.prose.sentences import LIST, numbers_in
from symverify.syntax.tree import TRUE, Node, all_of, fresh, make, substitute, sym


@dataclass(frozen=True, slots=True)
class Description:
    """The words from `start` to `end` speak of the formulas with these `numbers`.

    `customs` are what a noun only suggests, as that a variance is positive. `natures` say that a subject is no real
    constant. `role` is the parameter of a law that it is called. If it is `anew`, the subjects are being introduced.
    It `is_attached` to a function that the sentence has named, as "with minimizer x" is.
    """

    start: int
    end: int
    numbers: tuple[int, ...]
    subjects: tuple[Node, ...]
    facts: tuple[Node, ...] = ()
    customs: tuple[Node, ...] = ()
    natures: tuple[Node, ...] = ()
    role: str = ""
    anew: bool = False
    is_attached: bool = False


_GROUP = re.compile(LIST)
_VERB = r"(?:be|is|are|has|have|having|follows?|following|denotes?|takes?|taking|equals?|stands? for|will be)"
_PREDICATE = pattern(rf""",? ?(?:(?:each|both|all|also|now|again|which|that|to|as) )?(?:conditionally )?
    (?:{_VERB}|an?|with|i\.?i\.?d
    |[a-z]+s(?= {VALUE} with probab)|of (?=(?:zero |unit )?(?:mean|variance))|for the|depends?|grows?|var(?:y|ies)
    |independent|uniform|standard|normal|gaussian|poisson|bernoulli|binomial|exponential|invertible|symmetric|convex
    |(?:column |square )?(?:vectors|matrices))\b""")
_ASIDE = pattern(r" (?:that|which|of|in|per|from|until|between)(?: (?:[a-z-]+|F)){1,8}?(?= (?:is|are|as|follows?) )")
_PARAMETER = pattern(r"\b(?:mean|variance|covariance|rate|parameter) $")
_SECOND_NAME = pattern(r"\blet F be .*(?:,|\band) $")
_RENAMING = pattern(r"""\bcall (?:[a-z]+ ){1,4}(F)|(F) stands for|\bwrite (F) for|\breplace (F) by its
    |\b(?:standardi[sz]|rescal|normali[sz]|relabell?)(?:e|ing) (F)""")
_SAMPLE = pattern(r"(?:sample|variables|draws|observations|i\.?i\.?d\.?), $")
_OBJECT = pattern(r"(?<!distribution)(?<!law)(?<!each)(?<!both) (?:of|in|at|on|over|to|from|between|with \w+) $")
_NEXT_SUBJECT = pattern(rf"""[;:]|\b(?:then|so|let|where|if|when|while|suppose|assume|because|since|hence|thus|we|but
    |such that|for which)\b|(?:,|\band) (?:that )?(?:(?:the|each|an?) (?:[a-z-]+ ){{0,3}})?{LIST} (?:{_VERB}|an?|that)\b
    |(?:(?<=matrix)|(?<=vector)|(?<=scalar)|(?<=variable)|(?<=ible)|(?<=ric))(?:,? and |, )F(?!-)
    |(?:,|\band) the [a-z]+ (?:is|are|has|have)\b|\ban? (?:[a-z]+ ){{1,2}}F with\b""")
_FUNCTION_WORD = rf"""(?:{_VERB}|an?|the|any|all|every|each|some|for|of|with|and|or|to|in|on|at|by|from|that|if|when
    |let|where|then|so|as|since|than|given|fix|take|pick|choose|suppose|assume|consider|get|gives|we|its|their|this
    |these|two|three|satisf(?:y|ies|ying)|obeys?|yields?)"""
_MODIFIERS = pattern(rf"(?:(?:\b(?!{_FUNCTION_WORD} )[a-z][a-z.-]*,? )|(?:F(?:-[a-z-]+)? (?=[a-z]))){{1,6}}$")
_HEAD_END = pattern(
    r"\b(?:with|of|on|for(?! the)|that|which|whose|in|from|at|by|to|and its|under|over|between)\b|(?<=.), an? "
)
_INTRODUCING = pattern(r"\blet (?:[a-z]+ ){0,3}$")
_RENEWING = pattern(r"\b(?:now|new|here|this (?:\w+ )?(?:section|slide|time|part|example)|instead)\b")
_OVER = r"(?: (?:over|on|in)(?: [a-z]+){0,4} (?P<domain>F))?"
_MINIMIZES = (
    pattern(rf"""(?P<point>F) (?:(?:min|max)imi[sz]es?|(?:be|is) (?:an?|the|any) (?:min|max)imi[sz]er of)
        (?: [a-z]+){{0,3}} (?P<objective>F){_OVER}"""),
    pattern(rf"\b(?:with|has|denote) (?:(?:an?|the|its|unique|global) )*minimi[sz]er (?:by )?(?P<point>F){_OVER}"),
    pattern(rf"(?P<point>F) (?:be|denotes?) (?:its|the) (?:unique |global )*minimi[sz]er{_OVER}"),
)
# It stands for the function that the passage is about, where "the minimizer" names none.
OBJECTIVE = sym("the objective")
_DENSITY_OF = pattern(r"""(F) (?:(?:be|is|denotes?) )?
    (?:(?:the (?:density|pdf)(?: function)?|that) of (?:an? |the )?|the (?=F density))(F)""")
_DRAWN = pattern(r"""(F) (?:(?:be|is|are|i\.?i\.?d\.?|independent\w*|drawn|an?|random|continuous|variables?|sample),? )*
    (?:ha(?:s|ve)|with|from) (?:(?:an?|the|another|common|positive|probability) )*(?:density|pdf)(?: function)? (F)""")
_DIAMETER = pattern(r"(F) (?:[a-z-]+,? ){0,6}(?:with|of|has) diameter (?:at most )?(F)")
_SLOPES = pattern(
    r"(F) (?:[a-z-]+,? ){0,6}(?:whose )?(?:sub)?gradients (?:on F )?(?:have norm at most|bounded (?:in norm )?by) (F)"
)
_ALL_SLOPES = pattern(r"\b(?:all|the) (?:sub)?gradients (?:have norm at most|are bounded (?:in norm )?by) (F)")
_LENGTHS = pattern(r"(F) (?:has|have|with|of) (?:euclidean )?(?:norm|length) at most (F)")
_IID = pattern(r"\bi\.? ?i\.? ?d\b|independent,? (?:and )?identically|random sample|independent (?:copies|draws)")
_CONDITIONED = pattern(r"\bgiven\b|\bwithout\b|mean[ -]independent|pairwise|the independent var")
_ERRORS = pattern(r"\bthe (?:errors|(?:error|noise) terms)(?= (?:are|have) )")
_VARYING = pattern(r"(?:functions? of|depends? on|(?:grows?|var(?:y|ies)) with|proportional to|the first) (F)")


def describe(parse: Parse, terms: Terms, noise: Node | None = None) -> Iterator[Description]:
    """`terms` holds, for each formula of the sentence, the term that the words around it would speak of.

    `noise` is the error term of the latest model.
    """
    text = parse.text
    for group in _GROUP.finditer(text):
        numbers, after = _without_sizes(numbers_in(group[0]), terms), _predicate(text, *group.span())
        if after.startswith(",") and _PARAMETER.search(text, 0, group.start()):  # "with variance v, independent of X"
            after = ""
        if after.startswith(", with") and _SAMPLE.search(text, 0, group.start()):  # "a sample, n > 1, with mean m"
            continue
        # In "n independent draws" the formula only counts them.
        if len(numbers) == 1 and (term := terms[numbers[0]]) and term.op == "sym":
            after = "" if re.match(r" (?:i\.?i|independent (?!of))", after) else after
        modifiers = _MODIFIERS.search(text, max(0, group.start() - 90), group.start())
        before = modifiers[0] if modifiers and not modifiers[0].endswith(", ") else ""
        # In "with mean m, and Y is ..." the verb belongs to the last formula alone.
        split = len(numbers) > 1 and bool(re.match(r" (?:is|has|an?|follows|denotes)\b", after) or ", and" in group[0])
        parts = [(numbers[:-1], before, ""), (numbers[-1:], "", after)] if split else [(numbers, before, after)]
        for chosen, first, second in parts:
            listed = [term for number in chosen if (term := terms[number]) is not None]
            if listed and (first or second):
                yield _description(parse, group, tuple(chosen), listed, first, second, terms)
    yield from _both(text, terms)
    yield from _minimizers(text, terms)
    yield from _normal_densities(text, terms)
    yield from _drawn(text, terms)
    yield from _sizes(text, terms)
    yield from _errors(text, terms, noise)
    for found in _RENAMING.finditer(text):
        numbers = numbers_in("".join(filter(None, found.groups())))
        if (term := terms[numbers[0]]) is not None and parse.shapes[numbers[0]] is Shape.TERM:
            yield Description(*found.span(), tuple(numbers), members(term), anew=True)


def _without_sizes(numbers: list[int], terms: Terms) -> list[int]:
    """In "X_1, ..., X_n, n > 1, are" the n is an aside."""
    first = terms[numbers[0]]
    size = first.args[-1].args[-1:] if first is not None and first.op == "tuple" and "dots" in first.ops else ()
    return [number for number in numbers if terms[number] not in size]


def _predicate(text: str, first: int, start: int) -> str:
    """The words that are said of the formulas at `first:start`."""
    aside = _ASIDE.match(text, start)
    if aside and (names_a_law(rest := text[aside.end() : aside.end() + 40]) or _IID.search(rest)):
        start = aside.end()
    elif _OBJECT.search(text, max(0, first - 24), first) and re.match(r" (?:is|are|has|have)\b", text[start:]):
        return ""
    is_elided = text.startswith(" the ", start) and bool(_SECOND_NAME.search(text, 0, first))
    if not is_elided and not _PREDICATE.match(text, start):
        return ""
    end = _NEXT_SUBJECT.search(text, start + 2)
    return " be" * is_elided + text[start : end.start() if end else len(text)]


def _description(
    parse: Parse,
    group: re.Match[str],
    numbers: tuple[int, ...],
    listed: list[Node],
    before: str,
    after: str,
    terms: Terms,
) -> Description:
    lead, whole = parse.text[max(0, group.start() - 90) : group.start()], f"{before} {after}"
    has = re.match(r" ha(?:s|ve|ving)\b(?! full| an? \w+ (?:law|dist))", after)
    noun = f"{before} {'' if has else _HEAD_END.split(after, maxsplit=1)[0]}"
    variables = [term for term in listed if members(term)]
    subjects = tuple(x for term in variables for x in members(term))
    facts = [
        f for f in _random(variables, before, noun, after, terms) if f.op == "random" or not _CONDITIONED.search(whole)
    ]
    if "pairwise independent" in noun and len(subjects) > 1:
        facts += [make("indep", *pair) for pair in combinations(subjects, 2)]
    facts += [fact for x in subjects for fact in lexicon.qualities(x, noun, whole, terms)]
    if len(listed) == 1 and not variables and listed[0].op in ("add", "mul") and after:
        # What is said of a compound term is a claim, which is taken on trust.
        claimed = [*lexicon.properties(listed[0], noun, whole, terms), *moments(listed[0], after, terms)]
        trusted = (*claimed, make("sim", listed[0], found)) if (found := law(whole, terms)) else tuple(claimed)
        return Description(group.start(), group.end() + len(after), numbers, tuple(listed), customs=trusted)
    natures = [nature for term in listed for x in members(term) or (term,) for nature in lexicon.natures(x, noun)]
    if (varying := _VARYING.search(after)) and (x := value_of(varying[1], terms)) is not None and is_variable(x):
        natures += [make("define", y, make("call", y, x)) for y in subjects]
    customs = tuple(fact for x in subjects for fact in lexicon.customs(x, lead, before, after))
    mood = parse.clause_at(group.start()).mood
    is_named = re.match(
        r" (?:(?:is|are) (?!un|non|[a-z]+(?:ed|ive|ble)\b)|denotes?|stands?|will)", after
    ) and _RENEWING.search(lead + after[:12])
    anew = bool(is_named or (_INTRODUCING.search(lead) and re.match(r" (?:be|denote|have|take)", after)))
    anew = anew or (mood in SUPPOSING - {Mood.WHERE} and bool(re.search(r"\b(?:any|every|arbitrary) \w* ?\w* $", lead)))
    role = lexicon.role(before, after)
    return Description(
        group.start(), group.end() + len(after), numbers, subjects, (*facts,), customs, (*natures,), role, anew
    )


def _both(text: str, terms: Terms) -> Iterator[Description]:
    """Such as "with shape a and rate b, both positive"."""
    for found in re.finditer(r", (?:both|all) (?:of them )?((?:strictly )?positive|non-?negative)\b", text):
        numbers = numbers_in(text[: found.start()])[-2:]
        subjects = tuple(x for number in numbers if (x := terms[number]) is not None and is_variable(x))
        if len(subjects) == 2:
            facts = tuple(fact for x in subjects for fact in lexicon.qualities(x, found[1], "", terms))
            yield Description(found.start() - 1, found.end(), tuple(numbers), subjects, facts)


def _minimizers(text: str, terms: Terms) -> Iterator[Description]:
    """Such as "let g minimize R over H", and "denote the minimizer by x"."""
    for found in chain.from_iterable(words.finditer(text) for words in _MINIMIZES):
        marks = found.groupdict()
        point, domain = (value_of(mark, terms) if (mark := marks.get(key)) else None for key in ("point", "domain"))
        objective = value_of(marks["objective"], terms) if "objective" in marks else OBJECTIVE
        if point is None or objective is None or not is_variable(point):
            continue
        # Words after the function may name a set over which it is minimized.
        if domain is None and not re.match(r" ?(?:[.,;]|and\b|$)", text[found.end() :]):
            continue
        function = objective.args[0] if is_signature(objective) and len(objective.args) == 2 else objective
        x = fresh("h", point, objective, domain or point) if is_variable(function) else undecorated(point)
        body = make("call", function, x) if is_variable(function) else objective
        if x != point and mentions(body, x):
            extremum = make("argmax" if "maximi" in found[0] else "argmin", body, x, TRUE)
            extremum = extremum.with_args([body, x, make("in", x, domain)]) if domain else extremum
            numbers = tuple(numbers_in(marks["point"]))
            facts, is_attached = (make("in", point, extremum),), found[0].startswith(("with", "has"))
            yield Description(*found.span(), numbers, (point,), facts, is_attached=is_attached)


def _normal_densities(text: str, terms: Terms) -> Iterator[Description]:
    """Such as "let p be the density of N(0, 1)". Any other law would need its support."""
    for found in _DENSITY_OF.finditer(text) if "density" in text or "pdf" in text else ():
        name, named = (value_of(mark, terms) for mark in found.groups())
        if name is not None and named is not None and named.name == "Normal" and named.op == "law":
            signature = name if is_signature(name) else make("call", name, fresh("x", named))
            if is_signature(signature) and (formula := density_at(named, signature.args[1])) is not None:
                facts = (make("define", signature, formula),)
                yield Description(*found.span(), tuple(numbers_in(found[1])), (), facts)


def _pairs(words: re.Pattern[str], text: str, terms: Terms) -> Iterator[tuple[Description, Node, Node]]:
    """The two formulas of each such phrase, with a description of the first that as yet says nothing."""
    for found in words.finditer(text):
        subject, other = (value_of(mark, terms) for mark in found.groups())
        if subject is not None and other is not None and members(subject):
            yield Description(*found.span(), tuple(numbers_in(found[1])), members(subject)), subject, other


def _drawn(text: str, terms: Terms) -> Iterator[Description]:
    """Such as "X has density p". The law is a nature, since only the reading by densities knows what it means."""
    for blank, subject, density in _pairs(_DRAWN, text, terms) if "density" in text or "pdf" in text else ():
        name = density.args[0] if is_signature(density) and len(density.args) == 2 else density
        if is_signature(name):  # it has parameters, with which the law moves
            yield replace(blank, natures=tuple(make("sim", x, name) for x in blank.subjects))
        is_sample = "dots" in subject.ops and re.search(r"independ|i\.?i\.?d", text[blank.start : blank.end])
        if is_variable(name) and not _CONDITIONED.search(text):
            facts = (make("iid", subject),) if is_sample else ()
            yield replace(blank, facts=facts, natures=tuple(make("sim", x, name) for x in blank.subjects))


def _sizes(text: str, terms: Terms) -> Iterator[Description]:
    """The diameter of a set, and a bound on the gradients of a function."""
    for blank, subject, bound in _pairs(_DIAMETER, text, terms) if "diameter" in text else ():
        x, y = (fresh(name, subject, bound) for name in "xy")
        inside = all_of(make("in", point, subject) for point in (x, y))
        yield replace(
            blank, facts=(make("forall", make("le", make("norm", x - y), bound), make("tuple", x, y), inside),)
        )
    for blank, _, bound in _pairs(_SLOPES, text, terms) if "gradients" in text else ():
        yield replace(blank, facts=tuple(make("property", f, bound, name="Lipschitz") for f in blank.subjects))
    if (found := _ALL_SLOPES.search(text)) and (slope := value_of(found[1], terms)) is not None:
        yield Description(*found.span(), (), (), (make("property", OBJECTIVE, slope, name="Lipschitz"),))
    for blank, _, bound in _pairs(_LENGTHS, text, terms) if "norm" in text else ():
        yield replace(blank, facts=tuple(make("le", make("norm", x), bound) for x in blank.subjects))


def _is_record(term: Node) -> bool:
    """Such as (X_i, Y_i): the pairs are independent of each other, and their entries need not be."""
    return term.op == "tuple" and all(x.op == "index" and x.args[-1] in INDEX_LETTERS for x in term.args)


def _errors(text: str, terms: Terms, noise: Node | None) -> Iterator[Description]:
    """Such as "the errors are uncorrelated, with mean 0", where a model has just had an ε_i."""
    if noise is not None and (found := _ERRORS.search(text)) and not _CONDITIONED.search(text):
        after = _predicate(text, *found.span())
        facts = _random([noise], "", _HEAD_END.split(after, maxsplit=1)[0], after, terms) if after else ()
        yield Description(found.start(), found.end() + len(after), (), (noise,), tuple(facts))


def _random(listed: list[Node], before: str, noun: str, after: str, terms: Terms) -> Iterator[Node]:
    whole = f"{before} {after}"
    # "X is the mean of a normal sample" names some other thing's law.
    is_role = re.match(r" (?:is|be|are|denotes?) the (?!.*\b(?:with|having)\b)|.*\b(?:whose|function of)\b", after)
    found = None if is_role or not (after or "random" in before or names_a_law(before)) else law(whole, terms)
    independent = bool(_IID.search(whole) or re.search(r"(?<!linearly )\bindependent\b(?! of| trials| toss)", noun))
    independent = independent and not re.search(
        r"independent of (?!each other|one another)", after[: len(noun) + 20].partition(" and ")[0]
    )
    for position, term in enumerate([] if is_role else listed):
        sample = "dots" in term.ops or (term.op == "index" and term.args[-1] in INDEX_LETTERS)
        words = respective(after, position, len(listed)) or before
        if _is_record(term) and independent:
            if _IID.search(whole):
                yield make("iid", term)
            continue
        for x in members(term):
            if found is not None:
                yield make("sim", term if sample else x, found, name="iid" if sample and independent else "")
                continue
            if sample and independent:
                alike = _IID.search(whole) or re.search(r"common (?:law|distribution)", whole)
                yield make("iid" if alike else "indep", term)
            if (after or "random" in before) and not lexicon.alters_law(noun):
                yield from moments(x, words, terms)
    singles = [x for term in listed for x in ([term] if "dots" in term.ops or _is_record(term) else members(term))]
    is_each = bool(re.search(r"\b(?:each|both) (?:is |are )?(?:i\.?i|independent)", after))  # in its own sample
    if independent and len(singles) > 1 and not is_each and (not is_role or "independent" in after[:24]):
        yield make("indep", *singles)
    elif "uncorrelated" in noun and len(singles) == 1 and (x := members(listed[0])[0]).args[1:] == (sym("i"),):
        i, j = sym("i"), sym("j")
        yield make("implies", make("ne", i, j), make("eq", make("Cov", x, substitute(x, {i: j})), 0))
    elif "uncorrelated" in noun and len(singles) == 2:
        yield make("eq", make("Cov", *singles), 0)
    elif len(singles) == 2:
        yield from joint_moments(singles[0], singles[1], after, terms)
    other = pattern(r"\bindependent of (?:[a-z]+ ){0,3}(F)").search(after)
    if other and (y := value_of(other[1], terms)) is not None and members(y):
        yield from (make("indep", x, y) for x in singles)
