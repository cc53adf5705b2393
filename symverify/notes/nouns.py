"""Words that keep a symbol from being a plain real constant, or a parameter from having its usual meaning."""

import re
from collections.abc import Iterable, Iterator, Mapping

from symverify.notes.laws import Terms
from symverify.notes.names import is_quantity, is_signature, is_variable, name_of
from symverify.notes.sentences import LIST, MARK, numbers_in
from symverify.syntax.printer import plain
from symverify.syntax.tree import ONE, Node, make, sym

_ROLE = "mean|scale|rate|precision|standard deviation|variance"
_CALLED = re.compile(
    rf"\b({_ROLE})(?: parameter)? ({MARK})"
    rf"|({MARK}) (?:is|be|denotes?) (?:the|its|a) ({_ROLE})\b(?! (?:number|count|rate))"
)
_VARYING = re.compile(
    rf"({LIST}) (?:(?:is|are|be) (?:an? )?(?:[a-z]+ ){{0,2}}functions? of|depends? on|(?:grows?|var(?:y|ies)) with"
    rf"|(?:is|be) the (?:sum|mean|average|product|maximum|minimum) of the first) ({MARK})"
)
_UNREAL = re.compile(rf"({LIST}) (?:is|are|be) (?:an? |two )?(?:(?:finite|disjoint) )?(complex\b|sets?\b|subsets?\b)")
_FUNCTION = re.compile(rf"({LIST}) (?:is|be|denotes?) (?:an?|the) (?:activation|link|sigmoid|logistic) function")
_RANDOM = (
    r"sample (?:standard deviation|variance|mean)|(?:least[ -]squares )?estimator"
    r"|random (?:number|time|size|intercept|slope|effect|coefficient|index)|dropout mask|index of the"
)
_KINDS = {
    "random": re.compile(
        rf"({LIST}) (?:is|be) (?:an?|the) (?:{_RANDOM}|[a-z ]+ estimated from|[a-z ]+, an? [a-z]+ variable)"
        rf"|\bwith sample (?:standard deviation|variance) ({MARK})"
    ),
    "a design matrix": re.compile(rf"({MARK}) (?:is|be) (?:an?|the) design matrix|\bdesign matrix ({MARK})"),
}
_OTHER_SUPPORT = {"Uniform": r"discrete|integers|\bdi(?:e|ce)\b", "Bernoulli": r"\bcoded\b"}
_LAPSED = "lapsed"
_SIGMA = sym("sigma")
# Stands for the second parameter of every normal law, once the note has written N(m, sigma).
_SECOND = Node("text", name="spread")
# Each law with the nouns for the reciprocal of its last parameter.
_RECIPROCAL = {"Exponential": ("mean", "scale"), "Gamma": ("scale",), "Normal": ("precision",)}


def listed(text: str, terms: Terms) -> list[Node]:
    """The terms that this stretch of a sentence names."""
    found = (term for number in numbers_in(text) if (term := terms[number]) is not None)
    return [x for term in found for x in (term.args if term.op == "tuple" else (term,))]


def _variables(text: str, terms: Terms) -> list[Node]:
    return list(filter(is_variable, listed(text, terms)))


def nouns(text: str, terms: Terms) -> Iterator[tuple[Node, str]]:
    for found in _CALLED.finditer(text):
        yield from ((x, found[1] or found[4]) for x in _variables(found[2] or found[3], terms))
    if any(term is not None and (term.op, term.name, term.args[-1:]) == ("law", "Normal", (_SIGMA,)) for term in terms):
        yield _SECOND, "standard deviation"


def lapsed(called: Mapping[Node, str]) -> dict[Node, str]:
    """In a new section, what was called a scale may still be one, or may be a rate."""
    return {x: _LAPSED for x, noun in called.items() if x != _SECOND and noun not in ("rate", "variance")}


def functions(text: str, terms: Terms) -> list[Node]:
    return [x for found in _FUNCTION.finditer(text) for x in _variables(found[1], terms)]


def is_parametrised_otherwise(law: Node, text: str, called: Mapping[Node, str]) -> bool:
    """The usual geometric law counts trials, and the usual normal law has a variance as its second parameter."""
    if law.args and called.get(law.args[-1]) == _LAPSED and law.name in _RECIPROCAL:
        return True
    if law.name == "Geometric":
        return "failures" in text
    if law.name in _OTHER_SUPPORT:
        return bool(re.search(_OTHER_SUPPORT[law.name], text))
    if law.name != "Normal" or len(law.args) != 2:
        return False
    spread = law.args[1]
    if spread in called or spread == ONE or "pow" in spread.ops:
        return False
    return (
        spread == _SIGMA
        or _SECOND in called
        or bool(re.search(rf"deviation (?:of )?{re.escape(plain(spread))}\b(?!\.\d)", text))
    )


def as_called(law: Node, called: Mapping[Node, str]) -> Node:
    """The law in its usual parameters, if the text calls its last one a scale, a precision or the like."""
    noun = called.get(law.args[-1], "") if law.op == "law" and law.args else ""
    if noun in _RECIPROCAL.get(law.name, ()):
        return law.with_args([*law.args[:-1], 1 / law.args[-1]])
    if (law.name, noun) == ("Normal", "standard deviation"):
        return law.with_args([*law.args[:-1], law.args[-1] ** 2])
    return law


def natures(text: str, terms: Terms) -> Iterator[Node]:
    """That y varies with x is y := y(x). A complex number or a set is a member of its kind."""
    for found in _VARYING.finditer(text):
        for x in _variables(found[2], terms):
            yield from (make("define", y, make("call", y, x)) for y in _variables(found[1], terms))
    for found in _UNREAL.finditer(text):
        kind = Node("text", name="complex" if found[2] == "complex" else "a set")
        yield from (make("in", z, kind) for z in _variables(found[1], terms))
    for name, pattern in _KINDS.items():
        named = (x for found in pattern.finditer(text) for x in listed(found[1] or found[2], terms) if is_quantity(x))
        yield from (make("in", name_of(x), Node("text", name=name)) for x in named)


def dependent(links: Iterable[Node]) -> Iterator[Node]:
    """The same as `natures`, where it is written y = y(x)."""
    for link in links:
        if link.op == "eq" and is_signature(link.args[1]) and link.args[1].args[0] == link.args[0]:
            yield make("define", *link.args)
