"""The answer to a problem, from the proof that was found: the argument and the conclusion."""

from __future__ import annotations

from collections.abc import Iterator
from math import isfinite

from symverify.core.proof import say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.numeric.floats import approximate
from symverify.solutions.blocks import Block, Directive, Heading, Paragraph, sentence
from symverify.solutions.counterexamples import counterexample
from symverify.solutions.displays import Line, display
from symverify.solutions.narration import Narrator
from symverify.solutions.passages import passage
from symverify.solutions.polish import abridged, polished
from symverify.solutions.problems import roots, unknown
from symverify.solutions.wording import Wording, rounded
from symverify.syntax.tree import TRUE, Node, make, substitute

_MOST_DIGITS = 12


def answer(verdict: Verdict, wording: Wording, narrator: Narrator) -> Iterator[Block]:
    """The proof that was found, told step by step, or else why there is none."""
    if verdict.claim is None or verdict.status == Status.UNDECIDED:
        yield Paragraph(sentence(verdict.reason), "Not decided.")
        return
    if verdict.status == Status.NUMERIC:
        yield Paragraph(sentence(verdict.reason).map(_to_few_digits), "Numerical evidence, not a proof.")
        if unknown(verdict) is not None:
            yield from (Directive("ignore"), *display(Line(wording.term(make("approx", *verdict.claim.args)))))
        return
    narrator.introduce(verdict.claim, *verdict.facts)
    argument, conclusion = list(_argument(verdict, wording, narrator)), list(_conclusion(verdict, wording))
    yield from (*roots(wording), *argument)
    # The hypotheses of the last case must not hold for the conclusion.
    if any(isinstance(block, Heading) for block in argument):
        yield Heading(3, say("Conclusion"))
        yield from conclusion or [Paragraph(say("The claim holds in every case."))]
    elif argument[-1:] != conclusion[-1:]:
        yield from conclusion


def result_alone(verdict: Verdict, wording: Wording) -> Iterator[Block]:
    """For a proof that is too long to teach anything. A number with no closed form is given in decimals."""
    yield Paragraph(say("The proof is an exact computation with many cases, and is too long to give here."))
    sought, value = unknown(verdict), verdict.value
    if sought is not None and value is not None and "zero" in value.ops and not value.free:
        yield from (Paragraph(say("The answer is")), Directive("ignore"))
        yield from display(Line(make("approx", wording.term(sought), rounded(approximate(value)))))
        return
    conclusion = list(_conclusion(verdict, wording))
    yield from (*roots(wording), *conclusion)


def _to_few_digits(term: Node) -> Node:
    if term.op == "num" and len(term.style or str(term.value)) > _MOST_DIGITS and isfinite(near := approximate(term)):
        return rounded(near)
    return term.map(_to_few_digits)


def _argument(verdict: Verdict, wording: Wording, narrator: Narrator) -> Iterator[Block]:
    if verdict.proof is None or verdict.status == Status.REFUTED:
        yield from counterexample(verdict, wording)
        return
    whole = polished(passage(verdict.proof), verdict.facts)
    short = abridged(whole)
    by_cases = unknown(verdict) is not None and short.kind == "cases"
    yield from narrator.solution(short.map(wording.term), stated=short.statement == verdict.claim and not by_cases)
    yield from _value_there(verdict, wording)
    if short != whole:
        yield Paragraph(say("The routine checks behind these steps were made, and are left out here."))


def _value_there(verdict: Verdict, wording: Wording) -> Iterator[Block]:
    """The function at the point where its infimum is attained."""
    sought = unknown(verdict)
    if sought is None or verdict.value is None or sought.op != "inf" or verdict.attained != TRUE:
        return
    if verdict.claim is not None and verdict.claim.op == "approx":
        return
    there = substitute(wording.term(sought.args[0]), {x: wording.term(value) for x, value in verdict.witness})
    if verdict.witness and there != verdict.value and "piecewise" not in there.ops and there.size < 70:
        yield Paragraph(say("The value there is"))
        yield from display(Line(make("eq", there, wording.term(verdict.value))))


def _conclusion(verdict: Verdict, wording: Wording) -> Iterator[Block]:
    if verdict.status == Status.REFUTED:
        fault = "false" if verdict.undefined is None else "not even defined there, so it cannot hold as stated"
        yield Paragraph(say(f"The statement is {fault}."))
        return
    if verdict.claim is not None and unknown(verdict) is not None:
        sought, value = map(wording.term, verdict.claim.args)
        yield Paragraph(say("The answer is"))
        spelt_out = Wording(wording.written).term(verdict.claim.args[1])
        if verdict.claim.op == "approx":
            yield Directive("ignore")
        yield from display(Line(spelt_out if sought == value else make(verdict.claim.op, sought, value)))
