"""A refutation as a worked example: the values, and what the two sides come to."""

from __future__ import annotations

from collections.abc import Iterator

from symverify.core.proof import Phrase, say
from symverify.core.verdict import Verdict
from symverify.numeric.evaluate import evaluate
from symverify.solutions.blocks import Block, Paragraph, framed, listed, sentence
from symverify.solutions.displays import Line, display
from symverify.solutions.wording import Wording
from symverify.syntax.tree import COMPARISONS, FUNCTIONS, LIMITED_BINDERS, Node, make, substitute

_ARITHMETIC = {*FUNCTIONS, *LIMITED_BINDERS, "num", "sym", "const", "add", "neg", "mul", "div", "pow", "derivative"}
_FINDINGS = {"eq": "differs from", "ne": "equals", "lt": "is not less than", "gt": "is not greater than"}
_FINDINGS |= {"le": "is greater than", "ge": "is less than"}


def counterexample(verdict: Verdict, wording: Wording) -> Iterator[Block]:
    claim = verdict.claim
    if claim is None or len(verdict.sides) != 2 or verdict.undefined is not None:
        yield Paragraph(sentence(wording.phrase(verdict.reason)))
        return
    witness = {name: wording.term(value) for name, value in verdict.witness}
    if witness:
        checked = ", which the hypotheses allow." if verdict.facts else "."
        yield Paragraph(framed("Take ", listed([_choice(name, value) for name, value in witness.items()]), checked))
    if sum(value.op == "law" for value in witness.values()) > 1:
        yield Paragraph(say("There is no dependence other than that stated."))
    sides = [wording.term(side) for side in verdict.sides]
    filled = [substitute(side, witness) for side in claim.args] if claim.op in COMPARISONS else []
    if not filled or any(side.free or not side.ops <= _ARITHMETIC for side in filled):
        yield Paragraph(say("Then the left side is {} and the right side is {}.", *sides))
        return
    lines = [Line(_comes_to(side, value)) for side, value in zip(filled, sides, strict=True) if side != value]
    if lines:
        which = (
            "the two sides are" if lines[1:] else "the left side is" if filled[0] != sides[0] else "the right side is"
        )
        yield from (Paragraph(say(f"Then {which}" if witness else sentence(say(which), "").template)), display(lines))
    yield Paragraph(say(f"So the left side, {{}}, {_FINDINGS[claim.op]} the right side, {{}}.", *sides))


def _comes_to(term: Node, value: Node) -> Node:
    """A value with typed digits has been rounded, unless exact arithmetic gives just that."""
    try:
        exact = not any("." in part.style for part in value.walk()) or evaluate(term) == evaluate(value)
    except ArithmeticError:
        exact = False
    return make("eq" if exact else "approx", term, value)


def _choice(name: Node, value: Node) -> Phrase:
    if value.op != "law":
        return say("{}", make("eq", name, value))
    if value.name != "Finite":
        return say("{}", make("sim", name, value))
    subject = (
        say("{}", name)
        if name.op != "given"
        else say("{}, given {},", name.args[0], make("tuple", *name.args[1:]) if name.args[2:] else name.args[1])
    )
    outcomes = (
        [say("{} with probability {}", *pair.args) for pair in value.args]
        if value.args[1:]
        else [value.args[0].args[0]]
    )
    return framed(
        f"{subject.template} equal to ", Phrase((found := listed(outcomes)).template, subject.terms + found.terms), ""
    )
