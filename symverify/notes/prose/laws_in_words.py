"""Laws and moments that are given in words."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from symverify.notes.names import MOMENTS
from symverify.notes.prose.sentences import MARK, numbers_in
from symverify.syntax.tree import HALF, INFINITY, ONE, ZERO, Node, make, num

Terms = Sequence[Node | None]

_NUMBER_WORDS = {word: num(value) for value, word in enumerate(["zero", "one", "two", "three", "four", "five", "six"])}
_NUMBER_WORDS |= {"unit": ONE, "half": HALF, "one half": HALF, "a half": HALF, "one-half": HALF}
_NUMBER = r"[-+−]?(?<!\d)\d{1,100}(?:\.\d{1,100})?(?:/[1-9]\d{0,100})?(?![\d%])"
VALUE = rf"(?:{MARK}|{_NUMBER}|\b(?:(?:one[ -]|a )?half|{'|'.join(_NUMBER_WORDS)})\b)"
_ALTERED = "(?:or less|or more|times|plus|minus|divided|multiplied)"
_LIST = rf"{VALUE}(?:(?:,? (?:and|or) |, ?){VALUE})*"

# The words for each parameter of each law, in the order of its arguments.
_CHANCE = "probability|probability of \\w+|parameter|mean|bias"
_LAWS: dict[str, tuple[str, tuple[str, ...]]] = {
    "Bernoulli": ("bernoulli", (_CHANCE,)),
    "Binomial": ("(?<!negative )binomial", ("size|index", "probability")),
    "Poisson": ("poisson", ("mean|rate|parameter|intensity",)),
    "Exponential": ("exponential(?:ly)?", ("rate|parameter",)),
    "Gamma": ("gamma", ("shape", "rate")),
    "Beta": ("beta", ("first", "second")),
    "ChiSquared": ("chi-?squared?", ("degrees",)),
    "Rademacher": ("rademacher|(?:random|fair) signs?", ()),
    "Normal": ("(?<!log-)(?<!log)(?<!sub-)(?:normal(?:ly|s)?|gaussians?)", ("mean", "variance")),
}
_WRITTEN = re.compile(rf"\b(?:is|are|be|from|follow\w*|as|to|an?|the|i\.?i\.?d\.?|independent) (?:\w+ )?({MARK})")
# The words that may stand between a variable and the name of its law.
_PLAIN_WORDS = frozenset(
    """a according again all also an and another are as be both by centered centred common conditionally continuous
    copies data discrete distributed distribution draw drawn draws each error errors fair follow following follows from
    generated has have having i identically iid independent independently is jointly law mean measurement measurements
    modeled modelled mutually noise now number numbers observation observations observe observed one population prior
    random real sample sampled samples scalar simple single standard taken that the three to two unit univariate value
    values variable variables variance vector vectors which will with zero d multivariate isotropic of""".split()  # noqa: SIM905
)
_OTHER_LAW = re.compile(r"\b(?:geometric|laplace|cauchy|pareto|weibull|student|log-?normal|multinomial|dirichlet)\b")


def value_of(text: str, terms: Terms) -> Node | None:
    if numbers := numbers_in(text):
        return terms[numbers[0]]
    above, _, below = text.replace("−", "-").partition("/")
    return _NUMBER_WORDS.get(text) or num(Fraction(above) / int(below or 1))


def _values(text: str, terms: Terms) -> list[Node]:
    found: list[Node] = []
    for word in re.findall(VALUE, text):
        if (value := value_of(word, terms)) is None:
            return []
        if value.op == "opaque" and value.name.startswith("\\pm") and len(value.args) == 1:
            found += [value.args[0], -value.args[0]]
        else:
            found += value.args if value.op in ("tuple", "set", "interval") else [value]
    return found


def _parameter(words: str, text: str, terms: Terms) -> Node | None:
    """The value in "mean m", "a mean of 0", "zero mean" or "unit-variance"."""
    noun = rf"\b(?:{words})(?: parameter| vector| matrix)?"
    after = re.search(
        rf"(?:{noun}(?: equal to)?|\b(?:an?|and|with)(?: (?!the )[a-z]+)? {noun} of)[ -]({VALUE})(?! {_ALTERED})",
        text,
    )
    before = re.search(rf"\b(zero|unit)[ -](?:{words})\b", text)
    if before and after and re.search(r"(?:mean|variance) $", text[: before.start()]):
        before = None
    return value_of(found[1], terms) if (found := before or after) else None


def _variance(text: str, terms: Terms) -> Node | None:
    deviation = _parameter("standard deviation|sd", text, terms)
    return _parameter("variance", text, terms) if deviation is None else deviation**2


def moments(x: Node, text: str, terms: Terms) -> Iterator[Node]:
    mean = ZERO if re.search(r"\bcent(?:e?red)\b", text) else _parameter("mean|expectation|expected value", text, terms)
    values = {
        make("E", x): mean,
        make("Var", x): _variance(text, terms),
        make("Cov", x): _parameter("covariance", text, terms),
        make("E", x**2): _parameter("second moment", text, terms),
        make("E", x**4): _parameter("fourth moment", text, terms),
        make("E", (x - make("E", x)) ** 4): _parameter("fourth central moment", text, terms),
    }
    # "With mean E[X] = m" says it in a formula of its own.
    yield from (make("eq", moment, v) for moment, v in values.items() if v is not None and v.ops.isdisjoint(MOMENTS))
    if re.search(r"finite (?:\w+ and )?(?:variance|second moment)|square[- ]integrable", text):
        yield make("lt", make("E", x**2), INFINITY)
    elif re.search(r"finite (?:mean|expectation)|\bintegrable", text):
        yield make("lt", make("E", make("abs", x)), INFINITY)


def respective(text: str, position: int, count: int) -> str:
    """What "with means a and b" says of one of so many variables."""

    def own(found: re.Match[str]) -> str:
        values = re.findall(VALUE, found[2])
        return f"{found[1]} {values[position]}" if len(values) == count > 1 else found[0]

    return re.sub(rf"\b(mean|expectation|variance|standard deviation)s ({_LIST})", own, text)


def joint_moments(x: Node, y: Node, text: str, terms: Terms) -> Iterator[Node]:
    value = _parameter("correlation(?: coefficient)?", text, terms)
    if value is not None and value.ops.isdisjoint(MOMENTS):
        yield make("eq", make("Corr", x, y), value)


def names_a_law(text: str) -> bool:
    return bool(_OTHER_LAW.search(text)) or any(re.search(rf"\b(?:{words})\b", text) for words, _ in _LAWS.values())


def law(text: str, terms: Terms) -> Node | None:
    """The law that these words describe, if all its parameters are there."""
    for written in _WRITTEN.findall(text):
        if (term := value_of(written, terms)) is not None and term.op == "law":
            return term
    for name, (words, parameters) in _LAWS.items():
        if found := re.search(rf"\b(?:{words})\b", text):
            if not _is_plainly_named(text[: found.start()], text[found.end() :]):
                return None
            values = _arguments(name, parameters, text, text[found.end() :], terms)
            return None if None in values else Node("law", tuple(v for v in values if v is not None), name)
    return _uniform(text, terms) or _finite(text, terms)


def _is_plainly_named(before: str, after: str) -> bool:
    """Whether it is the variable's own law, and no truncated or compound one, or that of its logarithm or its terms."""
    lead = re.split(r",|\b(?:is|are|be|has)\b|  ", before)[-1]
    return set(re.findall(r"[a-z]+", lead)) <= _PLAIN_WORDS and not re.match(r"\w* (?:process|mixture)", after)


def _uniform(text: str, terms: Terms) -> Node | None:
    if re.search(r"integers (?:in|from|between)", text):
        return None
    if "uniform on the unit interval" in text:
        return make("law", 0, 1, name="Uniform")
    if (listed := re.search(rf"\buniform ?({MARK})", text)) and len(ends := _values(listed[1], terms)) == 2:
        return make("law", *ends, name="Uniform")
    found = re.search(
        rf"\buniform(?:ly)?\b[a-z ]*? (on|over|in|from|between) [a-z ]*?({VALUE})(?: and ({VALUE}))?", text
    )
    first, second = (
        value_of(word, terms) if word else None for word in (found.groups()[1:] if found else (None, None))
    )
    if found and first is not None and second is not None and found[1] == "between":
        return make("law", first, second, name="Uniform")
    if first is not None and first.op in ("interval", "tuple", "set"):
        return make("law", *((first,) if first.op == "set" else first.args), name="Uniform")
    return None


def _arguments(name: str, parameters: tuple[str, ...], text: str, rest: str, terms: Terms) -> list[Node | None]:
    if name == "Normal" and re.search(r"\bstandard (?:normal|gaussian)", text):
        return [ZERO, ONE]
    listed = re.match(rf" ?({MARK})|.*\b(?:parameters|shapes) ({_LIST})", rest)
    if listed and len(values := _values(listed[1] or listed[2], terms)) == len(parameters):
        return list(values)
    found = [_parameter(words, text, terms) for words in parameters]
    if name == "Normal":
        found[0] = ZERO if re.search(r"\bcent(?:e?red)\b", text) else found[0]
        found[1] = _variance(text, terms) or _parameter("covariance", text, terms)
    if name == "Exponential" and (mean := _parameter("mean|scale", text, terms)) is not None:
        found[0] = 1 / mean
    if name == "Gamma" and found[1] is None and (scale := _parameter("scale", text, terms)) is not None:
        found[1] = 1 / scale
    count = re.search(rf"({VALUE}) (?:independent )?(?:trials|tosses|flips|draws|degrees)", text)
    if count and name in ("Binomial", "ChiSquared"):
        found[0] = value_of(count[1], terms)
    return found


def _finite(text: str, terms: Terms) -> Node | None:
    """Such as "1 with probability p and -1 otherwise", or "0, 1 or 2 with equal probability"."""
    with_chance = (
        rf"({_LIST}),? (?:each )?(?:with|w\.p\.) (?:respective )?(?:(?:probabilit(?:y|ies)|chance) )?({_LIST})"
    )
    pairs: list[tuple[Node, Node]] = []
    if even := re.search(
        rf"({_LIST}),? (?:each )?with (?:equal |the same (?!probabilities|chances))|equally likely to be ({_LIST})",
        text,
    ):
        values = _values(even[1] or even[2], terms)
        if any(value.op == "dots" for value in values):
            return make("law", make("set", *values), name="Uniform")
        pairs = [(value, num(Fraction(1, len(values)))) for value in values]
    elif re.search(r"probabilit|chance|w\.p\.", text):
        # The "and" between two clauses must not be taken for that of a list.
        text = re.sub(rf",? (?:and|or) (?={VALUE},? (?:with|w\.p\.|otherwise|else))", _divide, text)
        for clause in re.finditer(with_chance, text):
            values, chances = _values(clause[1], terms), _values(clause[2], terms)
            chances *= len(values) if len(chances) == 1 and (len(values) > 2 or _is_half(chances) or pairs) else 1
            if len(chances) != len(values):
                return None
            pairs += zip(values, chances, strict=True)
        other = re.search(rf"({VALUE}),? (?:otherwise|else|if not)|(?:otherwise|else),? ({VALUE})", text)
        if other and pairs and (last := value_of(other[1] or other[2], terms)) is not None:
            pairs.append((last, make("add", 1, *(-chance for _, chance in pairs))))
    if len(pairs) < 2 or any("dots" in value.ops for value, _ in pairs):
        return None
    return make("law", *(make("tuple", *pair) for pair in pairs), name="Finite")


def _divide(match: re.Match[str]) -> str:
    return " ; " if re.search(r"(?:probability|chance|w\.p\.) \S+$", match.string[: match.start()]) else match[0]


def _is_half(chances: list[Node]) -> bool:
    return chances[0] in (HALF, ONE / 2)
