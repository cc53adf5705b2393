"""The statement of a problem: its hypotheses, its definitions and what is asked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from symverify.core.logic import involves_infinity
from symverify.core.proof import Phrase, framed, joined, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.numeric.floats import approximate
from symverify.solutions.blocks import Block, Directive, Paragraph, listed
from symverify.solutions.displays import Line, display
from symverify.solutions.wording import Wording, hypotheses, rounded
from symverify.syntax.tree import (
    BINDERS,
    COMPARISONS,
    FUNCTIONS,
    REALS,
    Facts,
    Node,
    conjuncts,
    make,
    ordered,
    substitute,
)

_SCALAR = {*FUNCTIONS, *COMPARISONS, *BINDERS, "and", "or", "num", "sym", "const", "add", "neg", "mul", "div", "pow"}
_SCALAR |= {"derivative", "piecewise", "interval", "set", "tuple", "in"}
_DIRECTIVES = {Status.PROVED: "check", Status.REFUTED: "expect-false"}


def problem(verdict: Verdict, wording: Wording, stated: Facts, open_question: bool = False) -> Iterator[Block]:
    """The question alone, less the hypotheses already `stated`. An `open_question` does not tell if a claim is true."""
    verdict = _opened(verdict)
    claim, sought = verdict.claim, unknown(verdict)
    yield Paragraph(Phrase(), "Problem.")
    if claim is None:
        yield Paragraph(say("No answer was found to this question."))
        return
    asked = wording.term(sought or claim)
    facts = [fact for fact in _bearing(verdict, claim) if fact not in stated]
    if asked.op != "sym":
        yield from _reals(claim, verdict.facts)
    yield from (*suppositions(facts), *roots(wording))
    if asked.op == "sym":
        yield Paragraph(say("Find {}.", asked))
    elif sought is not None:
        yield Paragraph(say("Simplify" if sought.ops <= _SCALAR - BINDERS else "Find"))
        yield from display(Line(asked))
    else:
        status = Status.UNDECIDED if open_question else verdict.status
        yield Paragraph(say("Show that" if status == Status.PROVED else "Prove or disprove:"))
        yield Directive(_DIRECTIVES.get(status, "ignore"))
        yield from display(Line(asked))


def unknown(verdict: Verdict) -> Node | None:
    """The term whose value was asked for, if one was."""
    claim = verdict.claim
    return claim.args[0] if verdict.value is not None and claim is not None and claim.op in ("eq", "approx") else None


def _opened(verdict: Verdict) -> Verdict:
    """A claim for all x is put as a claim about any one x."""
    claim = verdict.claim
    if claim is None or claim.op != "forall" or any(not fact.free.isdisjoint(claim.bound) for fact in verdict.facts):
        return verdict
    return replace(verdict, claim=claim.args[0], facts=verdict.facts + conjuncts(claim.args[2]))


def _bearing(verdict: Verdict, claim: Node) -> list[Node]:
    """The hypotheses, less those on a letter that is only ever bound."""
    dummies = {x for part in claim.walk() for x in part.bound} - claim.free
    return [fact for fact in verdict.facts if not (fact.free and fact.free <= dummies and fact.ops <= _SCALAR)]


def _reals(claim: Node, facts: Facts) -> Iterator[Block]:
    """The letters of a scalar claim of which nothing else is said."""
    letters = ordered(x for x in claim.free if all(x not in fact.free for fact in facts) and "\\" not in x.name)
    if letters and all(node.ops <= _SCALAR for node in (claim, *facts)):
        yield from (Directive("assume", make("in", letter, REALS)) for letter in letters)
        yield Paragraph(framed("Let ", listed(letters), " be real."))


def suppositions(facts: Sequence[Node], silently: bool = False) -> Iterator[Block]:
    """Hypotheses in a sentence, or `silently` for the checker alone, and definitions in a display."""
    for defining, run in groupby(map(Wording(()).term, facts), lambda fact: fact.op == "define"):
        group = list(run)
        yield from (Directive("assume", fact) for fact in group)
        if defining:
            yield from (Paragraph(say("Define")), *display(*map(Line, group)))
        elif not silently:
            yield Paragraph(framed("Suppose that ", listed(hypotheses(group))))


def root_facts(root: Node, name: Node) -> Facts:
    """What tells the checker which number the name stands for."""
    body, x, *ends = root.args
    bounds = [make(op, name, end) for op, end in zip(("ge", "le"), ends, strict=True) if not involves_infinity(end)]
    return (make("eq", substitute(body, {x: name}), 0), *bounds)


def roots(wording: Wording) -> Iterator[Block]:
    """Introduce the numbers that have a name and no closed form."""
    for (body, _), run in groupby(wording.new_roots().items(), lambda entry: entry[0].args[:2]):
        values = []
        for root, name in run:
            yield from (Directive("assume", fact) for fact in root_facts(root, name))
            values.append(
                make("in", name, make("interval", *root.args[2:], name="()"))
                if root.free
                else make("approx", name, rounded(approximate(root)))
            )
        verb = " are solutions of" if values[1:] else " is the only solution of" if root.free else " is a solution of"
        yield Paragraph(joined((framed("Here ", listed(values), verb), say("{}.", make("eq", wording.term(body), 0)))))
