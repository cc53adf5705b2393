"""The nouns and adjectives that are understood, each as a formula about the symbol that it describes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symverify.notes.names import head, is_capital, is_variable
from symverify.notes.prose.grammar import pattern
from symverify.notes.prose.laws_in_words import VALUE, Terms, names_a_law, value_of
from symverify.notes.prose.sentences import numbers_in
from symverify.syntax.tree import EULER, INTEGERS, NATURALS, PI, REALS, Node, make, num, sym

_SIGNS = {
    "gt": pattern(r"(?<!non-)\bpositive\b(?![ -](?:semi|definite|class|label|part|example))"),
    "ge": pattern(r"\bnon-?negative\b(?![ -]definite)"),
    "lt": pattern(r"(?<!non-)\bnegative\b(?![ -](?:semi|definite|class|label|log|binomial|gradient|example))"),
    "ne": pattern(r"\bnon-?zero\b"),
}
_OF_MATRICES = {
    "symmetric": pattern(r"(?<![a-z-])(?<!skew )symmetric\b"),
    "positive definite": pattern(r"\bpositive[ -]definite|\bspd\b"),
    "positive semidefinite": pattern(
        r"\bpositive[ -]semi-?definite|\bpsd\b|non-?negative[ -]definite|covariance matri"
    ),
    "invertible": pattern(r"(?<![a-z-])invertible|\bnon-?singular"),
    "full column rank": pattern(r"full[ -]column[ -]rank|independent columns"),
    "full row rank": pattern(r"full[ -]row[ -]rank"),
    "orthogonal": pattern(r"\bortho(?:gonal|normal) (?!proj)(?:\S+ )?matri|\b(?:is|be) orthogonal(?! to| proj)"),
    "idempotent": pattern(r"\bidempotent|oblique projection"),
    "projection": pattern(r"orthogonal projection|(?<!oblique )\b(?:projection matri|projector)"),
    "diagonal": pattern(r"(?<!block.)\bdiagonal (?:\S+ )?matri|\b(?:is|be) diagonal"),
    "square": pattern(r"\bsquare (?:\S+ )?matri"),
}
# Each property of a function or a law, with the place of its parameter.
_PROPERTIES = {
    "convex": pattern(r"(?<![a-z-])(?<!strongly )convex\b(?! (?:hull|cone|comb|conj))()"),
    "concave": pattern(r"(?<![a-z-])(?<!strongly )concave\b()"),
    "strongly convex": pattern(r"(F)-strongly[ -]convex|strongly[ -]convex with (?:parameter|constant|modulus) (F)"),
    "smooth": pattern(r"(F)-smooth|smooth with (?:parameter|constant) (F)"),
    "Lipschitz": pattern(r"(F)-lipschitz(?! (?:cont\w+ )?grad)|lipschitz(?: continuous)? with constant (F)"),
    "sub-Gaussian": pattern(r"(F)-sub-?gaussian|sub-?gaussian with (?:.* and )?variance proxy (F)"),
}
_BY_DEVIATION = pattern(r"sub-?gaussian with (?:.* and )?parameter (F)")
_MATRIX = pattern(r"\bmatri(?:x|ces)\b|definite|full[ -]\w+[ -]rank|invertible|non-?singular|idempotent")
_FUNCTION = pattern(r"\b(?:function|density|map|loss|kernel|polynomial)s?\b")
# What a symbol is, if it is no real constant.
_NATURES = {
    "function": pattern(r"\b(?:function|activation|sigmoid)s?\b(?! of)"),
    "complex": pattern(r"\bcomplex\b(?! conj)"),
    "a set": pattern(r"(?<!and )(?<!we )\b(?:sub)?sets?\b"),
    "an event": pattern(r"\bevents?\b"),
    "an operator": pattern(r"\b(?:operators?|differentials?)\b"),
    "a matrix": pattern(r"""\b(?:hessian|jacobian|rotation|reflection|permutation|projection|covariance|kernel
        |linear (?:map|transformation))s?\b"""),
    "a design matrix": pattern(r"\bdesign matrix\b"),
    "random": pattern(r"\b(?:random|estimators?|sample (?:standard deviation|variance|mean)|the index|noise)\b"),
    "a label": pattern(r"\b(?:iterates?|iterations?|outcomes?|counterfactuals?|superscripts?|examples?)\b"),
}
_COUNT = pattern(r"\b(?:size|number of|dimension|count|degree|horizon)\b")
_POSITIVE = pattern(r"\b(?:variance|deviation|rate|scale|precision|bandwidth|width|radius|tolerance|temperature)s? $")
_CHANCE = pattern(r"""(?<!log.)\b(?:probability|proportion|prevalence|level) $
    | (?:is|be) (?:an?|the) (?:(?!log)\w+ )?probability\b(?! (?:dens|mass|dist|meas))""")
_ROLE = r"(mean|scale|rate|precision|standard deviation|variance)"
_ROLES = pattern(rf"\b{_ROLE}(?: parameter)? $|^ (?:is|be|denotes?) (?:the|its|a) {_ROLE}\b(?! (?:number|count|rate))")
_USUAL = pattern(r"number|constant|base|gamma|euler|circle")
_NATURAL = pattern(r"natural log|\bnats\b|log\w*(?: [a-z]+){0,4} natural")
_BARE_LOG = re.compile(r" ?\\log(?:_\{?(2|10)\}?)? ?")
_BASE = pattern(r"\bin bits\b|base[ -](?:2|two|(10|ten))\b|binary log|log\w*(?: [a-z]+){0,4} binary")
_UNIT = pattern(r"[ (-]*(?:in )?(?!(?:and|or|so|for|is|as|to|of|if|with|which|but|when|by|the)\b)([a-z]+|[%°‰])")
_GAMMA = sym("Gamma")


def has(x: Node, quality: str) -> Node:
    return make("in", x, Node("text", name=quality))


def alters_law(noun: str) -> bool:
    """Whether the parameters after this noun may be those of a law that was then truncated, mixed or the like."""
    return names_a_law(noun) and bool(re.search(r"[a-z]+ed\b(?<!distributed)|mixture|log", noun))


def qualities(x: Node, noun: str, whole: str, terms: Terms) -> Iterator[Node]:
    """`noun` is the head of the description, and `whole` is all of it."""
    own = list(properties(x, noun, whole, terms))
    yield from own
    if _FUNCTION.search(noun) or any(fact.name != "sub-Gaussian" for fact in own):
        return
    yield from list(_shapes(x, noun, whole, terms)) or _numbers(x, noun, whole, terms)
    if re.search(r"\bunit vectors?\b", noun):
        yield make("eq", make("norm", x), 1)
    if re.search(r"\b(?:constants?|fixed|deterministic|non-?random)\b", noun):
        yield make("constant", x)
    elif re.search(r"\brandom (?:variable|vector)|\b(?:is|are) random\W*$", noun):
        yield make("random", x)


def properties(x: Node, noun: str, whole: str, terms: Terms) -> Iterator[Node]:
    is_set = bool(_NATURES["a set"].search(noun) or re.search(r"\b(?:closed|compact)\b", noun))
    for name, words in _PROPERTIES.items():
        if (found := words.search(noun if name in ("convex", "concave") else whole)) and (
            name == "convex" or not is_set
        ):
            parameters = [value_of(mark, terms) for mark in found.groups() if mark]
            if None not in parameters:
                yield make("property", x, *filter(None, parameters), name=name)
    if (found := _BY_DEVIATION.search(whole)) and (spread := value_of(found[1], terms)) is not None:
        yield make("property", x, spread if spread.op == "pow" else spread**2, name="sub-Gaussian")


def _numbers(x: Node, noun: str, whole: str, terms: Terms) -> Iterator[Node]:
    yield from (make(op, x, 0) for op, words in _SIGNS.items() if words.search(noun))
    if re.search(r"\bintegers?\b|whole number", noun):
        yield make("in", x, INTEGERS)
    elif "natural number" in noun:
        yield make("in", x, NATURALS)
    elif re.search(r"\breals?\b", noun) and not re.search(r"random|positive|negative", noun):
        yield make("in", x, REALS)
    if re.search(r"\bscalars?\b", noun):
        yield has(x, "scalar")
    found = re.search(rf"(strictly )?between ({VALUE}) and ({VALUE})", whole)
    if found and not re.search(r"uniform|\b(?:the|an?) \w+ between", whole):
        low, high = value_of(found[2], terms), value_of(found[3], terms)
        if low is not None and high is not None:
            yield make("in", x, make("interval", low, high, name="()" if found[1] else "[]"))


def _shapes(x: Node, noun: str, whole: str, terms: Terms) -> Iterator[Node]:
    vector = bool(re.match(r"(?:(?!matri).)*\bvectors?\b", noun))
    sizes = [size for number in numbers_in(noun) if (size := terms[number]) is not None]
    table = next((size.args for size in sizes if size.op in ("mul", "cartesian") and len(size.args) == 2), None)
    # A random variable may be symmetric too.
    symmetric = is_capital(x) and head(x).name not in "TUXYZ" and re.search(r"\b(?:is|be|are) symmetric[ ,.]*$", noun)
    if not (vector or symmetric or _MATRIX.search(noun) or (table and pattern(r"\b(?:is|be|are) F").search(noun))):
        return
    if table is not None:
        yield make("in", x, REALS ** (table[0] if table[1].value == 1 else make("cartesian", *table)))
    elif vector and sizes and pattern(r"F-(?:dim|vector)").search(noun):
        yield make("in", x, REALS ** sizes[0])
    elif "row" not in noun.split():
        yield has(x, "vector" if vector else "matrix")
    if vector and re.search(r"\bunit (?:\w+ )?vectors?\b", noun):
        yield make("eq", make("norm", x) ** 2, 1)
    if not vector:
        yield from (has(x, quality) for quality, words in _OF_MATRICES.items() if words.search(whole))
        if "identity matri" in noun:
            yield make("define", x, sym("I")) if x.free != {sym("I")} else has(x, "square")


def natures(x: Node, noun: str) -> Iterator[Node]:
    """A standard letter that the words describe as something else is `its own`."""
    if x in (PI, EULER, _GAMMA):
        is_named = re.search(r"\b(?:is|be|denotes?) (?:an?|any|the) ", noun) and not _USUAL.search(noun)
        yield from [has(x, "its own")] * bool(is_named)
        return
    for nature, words in _NATURES.items():
        fits = x.op == "pow" and is_variable(x.args[0]) if nature == "a label" else is_variable(x)
        if fits and (nature != "a matrix" or is_capital(x)) and words.search(noun) and "non-random" not in noun:
            yield has(x, nature)


def customs(x: Node, lead: str, before: str, after: str) -> Iterator[Node]:
    if re.search(r"\b(?:size|number of(?: [a-z]+){1,2}|dimension) $", lead) or _COUNT.search(after[:24]):
        yield make("in", x, NATURALS)
    elif _POSITIVE.search(before):
        yield make("gt", x, 0)
    elif _CHANCE.search(before) or _CHANCE.match(after):
        yield make("in", x, make("interval", 0, 1, name="()"))


def role(before: str, after: str) -> str:
    """Which parameter of a law the symbol is called, or an empty string."""
    found = _ROLES.search(before) or _ROLES.search(after)
    return found[1] or found[2] if found else ""


def base_of_logarithms(text: str, formulas: list[str]) -> Node | None:
    """In words, or as in "log means log_2"."""
    bases = [found[1] or "" for formula in formulas if (found := _BARE_LOG.fullmatch(formula))]
    if "" in bases and any(bases):
        return num(int(max(bases)))
    if found := _BASE.search(text):
        return num(10 if found[1] else 2)
    return EULER if _NATURAL.search(text) else None


def unit(tail: str) -> str:
    """The word straight after a formula, if it may be the unit of its last number."""
    found = _UNIT.match(tail)
    return found[1] if found else ""
