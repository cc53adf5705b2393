"""A refutation as a worked example: the values, and what the two sides come to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby

from symverify.core.algebra import canonical
from symverify.core.parts import ARITHMETIC
from symverify.core.proof import Phrase, framed, joined, say
from symverify.core.verdict import Verdict
from symverify.numeric.evaluate import evaluate
from symverify.solutions.blocks import Block, Paragraph, listed, sentence
from symverify.solutions.displays import Line, display
from symverify.solutions.wording import Wording
from symverify.syntax.printing.base import is_chain
from symverify.syntax.tree import COMPARISONS, LIMITED_BINDERS, Node, make, substitute

_ARITHMETIC = ARITHMETIC | LIMITED_BINDERS | {"derivative"}
_FINDINGS = {"eq": "differs from", "ne": "equals", "lt": "is not less than", "gt": "is not greater than"}
_FINDINGS |= {"le": "is greater than", "ge": "is less than"}


def counterexample(verdict: Verdict, wording: Wording) -> Iterator[Block]:
    claim = verdict.claim
    if claim is None or len(verdict.sides) != 2 or verdict.undefined is not None:
        yield Paragraph(sentence(_spelt_out(verdict.reason.map(wording.term))))
        return
    witness = {name: wording.term(value) for name, value in verdict.witness}
    yield from map(Paragraph, _choices(witness))
    opening = "The hypotheses hold, but" if witness and verdict.facts else "Here"
    sides = [wording.term(side) for side in verdict.sides]
    filled = [substitute(side, witness) for side in claim.args] if claim.op in COMPARISONS else []
    if filled and all(
        (not side.free and side.ops <= _ARITHMETIC) or (not witness and side.args[:1] and side.op != "index")
        for side in filled
    ):
        pairs = zip(filled, sides, strict=True)
        lines = [Line(_comes_to(side, value)) for side, value in pairs if canonical(side) != canonical(value)]
        if lines:
            yield from (
                Paragraph(say(opening if verdict.facts and witness else "Then" if witness else "We have")),
                *display(*lines),
            )
            opening = "So"
    if claim.op in COMPARISONS:
        yield Paragraph(say(f"{opening} the left side, {{}}, {_FINDINGS[claim.op]} the right side, {{}}.", *sides))
    else:
        yield Paragraph(say(opening + " the left side is {} and the right side is {}.", *sides))


def _spelt_out(phrase: Phrase) -> Phrase:
    """With each conjunction in it as a list."""
    lists = [
        listed(t.args) if isinstance(t, Node) and t.op == "and" and not is_chain(t) else say("{}", t)
        for t in phrase.terms
    ]
    if "{{" in phrase.template:
        return phrase
    return Phrase(phrase.template.format(*(own.template for own in lists)), joined(lists).terms)


def _comes_to(term: Node, value: Node) -> Node:
    """A value with typed digits has been rounded, unless exact arithmetic gives just that."""
    try:
        exact = not any("." in part.style for part in value.walk()) or evaluate(term) == evaluate(value)
    except ArithmeticError:
        exact = False
    return make("eq" if exact else "approx", term, value)


def _choices(witness: Mapping[Node, Node]) -> Iterator[Phrase]:
    laws = {name: value for name, value in witness.items() if value.op == "law" and value.name == "Finite"}
    values = [
        make("sim" if value.op == "law" else "eq", name, value) for name, value in witness.items() if name not in laws
    ]
    if values:
        yield framed("Take ", listed(values))
    for (law, conditions), run in groupby(laws, lambda name: (laws[name], name.args[1:] if name.op == "given" else ())):
        subjects = [name.args[0] if conditions else name for name in run]
        outcomes, chances = ([pair.args[i] for pair in law.args] for i in (0, 1))
        opening = framed("Given ", listed(conditions), ", let") if conditions else say("Let")
        verb = (" each" if subjects[1:] else "") + (" take the values" if outcomes[1:] else " be equal to")
        ending = framed(" with probabilities ", listed(chances)) if outcomes[1:] else say(".")
        yield joined((joined((opening, framed("", listed(subjects), verb), listed(outcomes))), ending), "")
    if len(laws) > 1:
        yield say("There is no other dependence.")
