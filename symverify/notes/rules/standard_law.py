"""A density, a moment or a generating function is one token from the usual forms of a law that is named."""

import math
import re
from collections.abc import Iterator
from itertools import product

from symverify.budget import memo
from symverify.core.named_laws import LAWS, law_of
from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.token_outline import letter_of
from symverify.notes.rules.total_mass import TOLERANCE, mass
from symverify.notes.rules.usual_forms import (
    LARGEST,
    POINTS,
    fingerprint,
    fingerprints,
    nearest,
    operators,
    variables,
)
from symverify.syntax.latex.vocabulary import LAWS as SPELLINGS
from symverify.syntax.tree import ONE, PI, ZERO, Node, make, substitute, sym

_WORDS = {
    "Normal": "normal|gaussian",
    "LogNormal": "log-?normal",
    "ChiSquared": "chi-?squared?",
    "NegativeBinomial": "negative binomial|geometric",
    "Trials": "negative binomial",
    "StudentT": "student|t-distribution",
    "Binomial": "binomial|bernoulli",
}
_NAMES = {name: re.compile(rf"\b(?:{_WORDS.get(name, name.lower())})\b") for name in LAWS}
_DENSITIES = frozenset({"f", "p", "g", "q", "phi", "varphi", "pi", *SPELLINGS})


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    for statement in passage.statements:
        subject, *sides = statement.sides
        kind = _kind(subject.node) if subject.node else ""
        for sign, side in zip(statement.signs, sides, strict=True):
            if not kind or sign.op not in ("eq", "define"):
                break
            value = side.node or ZERO
            while value.op in ("piecewise", "product"):
                value = value.args[0]
            is_formula = 4 < value.size <= LARGEST and not operators(value)
            for name in _named(passage, neighbours, value) if is_formula else ():
                if repair := _repair(value, name, kind):
                    message = f"this is one token from the {kind} of the {name} law"
                    yield Fault(side.span[0], message, (value, repair), weak=kind != "density")


def _kind(subject: Node) -> str:
    """Which formula of a law this left side asks for."""
    if subject.op in ("E", "Var") and len(subject.args) == 1 and subject.args[0].op in ("sym", "index"):
        return "mean" if subject.op == "E" else "variance"
    if subject.op == "P":
        event = subject.args[0].args[0] if subject.args[0].op == "given" else subject.args[0]
        return "density" if event.op == "eq" and event.args[1].free else ""
    head = subject.args[0] if subject.op == "call" else ZERO
    letter = letter_of((head.args[0] if head.op == "index" else head).name)
    return "density" if letter in _DENSITIES else "generating function" if letter == "M" else ""


def _named(passage: Passage, neighbours: Neighbours, value: Node) -> list[str]:
    """By the sentence, the heading or a formula just above. The normal law is known by its pi as well."""
    spelt = {SPELLINGS.get(word) for near in (passage, *neighbours.before(4)) for word in near.letters if len(word) > 2}
    spelt |= {"Normal"} if PI in value.walk() else set()
    return [name for name in LAWS if name in spelt or _NAMES[name].search(f"{passage.sentence} {passage.heading}")]


def _repair(value: Node, name: str, kind: str) -> Node | None:
    """None if the formula may be right as it stands: a form of another law, or of this one in other parameters."""
    letters = variables(value)
    forms = _forms(name, kind, len(letters))
    repair = nearest(value, forms, rescaled=kind != "density") if forms else None
    if repair is None or any(fingerprint(value, letters) in _forms(law, kind, len(letters)) for law in LAWS):
        return None
    if kind != "density":
        return repair
    point = dict(zip(letters, POINTS[0], strict=False))
    masses = (mass(value, x, point, low, math.inf) for x in letters for low in (-math.inf, 0))
    return None if any(abs(each - 1) < TOLERANCE / 10 for each in masses) else repair


@memo
def _forms(name: str, kind: str, count: int) -> frozenset[str]:
    """Those in so many letters, with each usual choice of the parameters."""
    parameters = [sym(letter) for letter in LAWS[name].parameters.split()]
    law = law_of(make("law", *parameters, name=name))
    if law is None or count > len(parameters) + 2:
        return frozenset()
    mean, square = law.moment(1), law.moment(2)
    formulas = {"density": law.formula("density"), "generating function": law.formula("mgf"), "mean": mean}
    formula = square - mean**2 if kind == "variance" and mean and square else formulas.get(kind)
    if formula is None or (kind == "density" and "Uniform" in name):
        return frozenset()
    choices = product(*(_usual(name, parameter) for parameter in parameters))
    terms = [substitute(formula, dict(zip(parameters, chosen, strict=True))) for chosen in choices]
    if (name, kind) == ("Normal", "density"):
        terms += [term * (2 * PI) ** ((1 - sym("d")) / 2) for term in terms]  # in d dimensions
    return frozenset().union(*(fingerprints(term) for term in terms if len(variables(term)) == count))


def _usual(name: str, p: Node) -> list[Node]:
    """A variance, deviation or precision; a rate or a scale; the chance of either outcome; and the standard value."""
    if p.name == "m":
        return [p, ONE if name == "Binomial" else ZERO]
    return {"v": [p, p**2, 1 / p, 1 / p**2, ONE], "p": [p, 1 - p], "a": [p], "d": [p]}.get(p.name, [p, 1 / p, ONE])
