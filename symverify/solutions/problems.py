"""One verdict as a problem, the idea, the solution and the conclusion."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from symverify.core.proof import Phrase, Proof, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.numeric.floats import approximate
from symverify.solutions.blocks import Block, Directive, Heading, Paragraph, Picture, framed, joined, listed, sentence
from symverify.solutions.counterexamples import counterexample
from symverify.solutions.displays import Line, display
from symverify.solutions.illustrations import illustration
from symverify.solutions.narration import Narrator
from symverify.solutions.polish import abridged, polished
from symverify.solutions.wording import Wording, hypotheses, rounded, size
from symverify.syntax.tree import (
    BINDERS,
    COMPARISONS,
    FUNCTIONS,
    REALS,
    TRUE,
    Facts,
    Node,
    conjuncts,
    make,
    ordered,
    substitute,
)

_SCALAR = {*FUNCTIONS, *COMPARISONS, *BINDERS, "and", "or", "num", "sym", "const", "add", "neg", "mul", "div", "pow"}
_SCALAR |= {"derivative", "piecewise", "interval", "set", "tuple", "in"}
# The first rule of a proof that is listed here gives its idea.
_IDEAS = {
    "algebra": "Bring both sides to the same form.",
    "factor": "Factor the difference of the two sides.",
    "squares": "Write the difference of the two sides as a sum of squares.",
    "descent": "Find where the difference of the two sides is least, from the sign of its derivative.",
    "concavity": "A concave function is least at an end of its interval.",
    "differentiate": "Differentiate, and simplify.",
    "induction": "Use induction.",
    "evaluate": "Find a closed form, and compare.",
    "evaluation": "This is a matter of arithmetic.",
    "signs": "The sign can be read off from the terms.",
    "moments": "Reduce everything to moments, by the linearity of expectation.",
    "expectation": "Reduce everything to moments, by the linearity of expectation.",
    "instances": "Use what an infimum and a supremum are, at well chosen points.",
    "chain": "Pass from one side to the other through the hypotheses, one bound at a time.",
    "matrix algebra": "Multiply out, keeping the matrices in their order.",
    "convex": "A convex function is least where its slope vanishes or points out of the region.",
    "eigenvalue": "A quadratic form grows most slowly along the eigenvector of its least eigenvalue.",
    "profile": "Minimize over one variable at a time.",
    "slope": "Follow the sign of the derivative, and compare the places where the function turns or ends.",
    "solver": "No short argument was found. The claim is decided by an exact solver.",
    "enclosure": "No short argument was found. The claim is decided by interval arithmetic.",
}
_DIRECTIVES = {Status.PROVED: "check", Status.REFUTED: "expect-false"}
_TOOLS = {"Z3": "the solver Z3, in exact arithmetic", "Arb": "interval arithmetic with rigorous error bounds"}


def problem(verdict: Verdict, stated: Facts = ()) -> Iterator[Block]:
    """The question alone, less the hypotheses that are already `stated`."""
    verdict = _opened(verdict)
    claim = verdict.claim
    yield Paragraph(Phrase(), "Problem.")
    if claim is None:
        yield Paragraph(say("No answer was found to this question."))
        return
    wording = Wording((claim, *verdict.facts))
    yield from suppositions([fact for fact in _bearing(verdict) if fact not in stated], claim)
    if _asks_for_value(verdict):
        yield from (Paragraph(say("Find")), *display(Line(wording.term(claim.args[0]))))
    else:
        yield Paragraph(say("Show that" if verdict.status == Status.PROVED else "Prove or disprove:"))
        yield Directive(_DIRECTIVES.get(verdict.status, "ignore"))
        yield from display(Line(wording.term(claim)))
    yield from _roots(wording)


def _opened(verdict: Verdict) -> Verdict:
    """A claim for all x is put as a claim about any one x."""
    claim = verdict.claim
    if claim is None or claim.op != "forall" or any(not fact.free.isdisjoint(claim.bound) for fact in verdict.facts):
        return verdict
    return replace(verdict, claim=claim.args[0], facts=verdict.facts + conjuncts(claim.args[2]))


def _asks_for_value(verdict: Verdict) -> bool:
    return verdict.value is not None and verdict.claim is not None and verdict.claim.op == "eq"


def _bearing(verdict: Verdict) -> list[Node]:
    """The hypotheses, less those on a letter that is only ever bound."""
    claim = verdict.claim
    dummies = {x for part in claim.walk() for x in part.bound} - claim.free if claim else set()
    return [fact for fact in verdict.facts if not (fact.free and fact.free <= dummies and fact.op == "in")]


def suppositions(facts: Sequence[Node], claim: Node | None = None) -> Iterator[Block]:
    """Hypotheses in a sentence, and definitions in a display. The letters of a scalar claim are declared real."""
    facts = list(map(Wording(()).term, facts))
    if claim is not None and all(node.ops <= _SCALAR for node in (claim, *facts)):
        plain = ordered(x for x in claim.free if all(x not in fact.free for fact in facts) and "\\" not in x.name)
        if plain:
            yield Directive(
                "assume", make("in", Node("tuple", tuple(plain), style="list") if plain[1:] else plain[0], REALS)
            )
            yield Paragraph(framed("Let ", listed(plain), " be real."))
    yield from (Directive("assume", fact) for fact in facts)
    for defining, run in groupby(facts, lambda fact: fact.op == "define"):
        if defining:
            yield from (Paragraph(say("Define")), *display(*map(Line, run)))
        else:
            yield Paragraph(framed("Suppose that ", listed(hypotheses(list(run)))))


def _roots(wording: Wording) -> Iterator[Block]:
    """Introduce the numbers that have a name and no closed form."""
    for (body, x), run in groupby(dict(wording.roots).items(), lambda entry: entry[0].args[:2]):
        roots = dict(run)
        for root, name in roots.items():
            facts = (
                make("eq", substitute(body, {x: name}), 0),
                make("ge", name, root.args[2]),
                make("le", name, root.args[3]),
            )
            yield from (Directive("assume", fact) for fact in facts)
        values = [make("approx", name, rounded(approximate(root))) for root, name in roots.items()]
        solves = " are solutions of " if values[1:] else " is a solution of "
        yield Paragraph(
            joined((framed("Here ", listed(values), solves), say("{}.", make("eq", wording.term(body), 0))), "")
        )


def solution(verdict: Verdict, narrator: Narrator, figures: bool) -> Iterator[Block]:
    if verdict.claim is None or verdict.status == Status.UNDECIDED:
        yield Paragraph(sentence(verdict.reason), "Not decided.")
        return
    wording = Wording((verdict.claim, *verdict.facts))
    narrator.introduce(verdict.claim, *verdict.facts)
    if verdict.status == Status.NUMERIC:
        yield Paragraph(sentence(verdict.reason), "Numerical evidence, not a proof.")
        if _asks_for_value(verdict):
            yield from (Directive("ignore"), *display(Line(make("approx", *wording.term(verdict.claim).args))))
        return
    argument = list(_argument(verdict, wording, narrator))
    conclusion = list(_conclusion(verdict, wording))
    if any(isinstance(block, Heading) for block in argument) and isinstance(opening := conclusion[0], Paragraph):
        conclusion[:1] = Heading(3, say("Conclusion")), Paragraph(opening.text)
    yield Paragraph(say(_idea(verdict)), "Idea.")
    yield Paragraph(Phrase(), "Solution.")
    yield from (*_roots(wording), *argument, *conclusion)
    if figures and (figure := illustration(verdict)) is not None:
        yield Picture(figure)


def _argument(verdict: Verdict, wording: Wording, narrator: Narrator) -> Iterator[Block]:
    if verdict.proof is None or verdict.status == Status.REFUTED:
        yield from counterexample(verdict, wording)
        return
    whole = polished(verdict.proof, verdict.facts)
    short = abridged(whole)
    stated = short.statement == verdict.claim
    if _asks_for_value(verdict) and short.rule == "cases":
        stated = False
    yield from narrator.solution(short.map(wording.term), stated)
    yield from _value_there(verdict, wording)
    if short != whole:
        yield Paragraph(say("The routine checks behind these steps were made, and are left out here."))


def _value_there(verdict: Verdict, wording: Wording) -> Iterator[Block]:
    """The function at the point where its infimum is attained."""
    claim = verdict.claim
    if claim is None or verdict.value is None or verdict.attained != TRUE or claim.args[0].op != "inf":
        return
    there = substitute(claim.args[0].args[0], dict(verdict.witness))
    if verdict.witness and there != verdict.value and "piecewise" not in there.ops and size(there) < 70:
        yield from (
            Paragraph(say("The value there is")),
            *display(Line(wording.term(make("eq", there, verdict.value)))),
        )


def _idea(verdict: Verdict) -> str:
    if verdict.status == Status.REFUTED or verdict.proof is None:
        return (
            "One counterexample is enough to disprove it." if verdict.status == Status.REFUTED else "Compute directly."
        )
    rules = ("slope" if _is_slope(step) else step.rule for step in verdict.proof.walk())
    return next((_IDEAS[rule] for rule in rules if rule in _IDEAS), "Work from the definitions.")


def _is_slope(step: Proof) -> bool:
    return step.rule == "monotone" and "derivative" in step.statement.ops


def _conclusion(verdict: Verdict, wording: Wording) -> Iterator[Block]:
    if verdict.status == Status.REFUTED:
        fault = "false" if verdict.undefined is None else "not even defined at that point, so it cannot hold as stated"
        yield Paragraph(say(f"The statement is {fault}."), "Conclusion.")
        return
    if verdict.claim is not None and _asks_for_value(verdict):
        yield Paragraph(say("The answer is"), "Conclusion.")
        yield from display(Line(wording.term(verdict.claim)))
    else:
        yield Paragraph(
            say("The statement holds" + " under the hypotheses given" * bool(verdict.facts) + "."), "Conclusion."
        )
    if verdict.proof is not None and verdict.proof.trusted and verdict.proof.premises:
        trusted = [say("{}", _TOOLS.get(name, name)) for name in verdict.proof.trusted]
        yield Paragraph(framed("Beyond the steps shown, this rests on ", listed(trusted)))
