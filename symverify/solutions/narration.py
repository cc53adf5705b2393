"""A proof tree told in order: a plan before the steps that carry it out, and a conclusion after them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from symverify.core.parts import subterms
from symverify.core.proof import Phrase, framed, joined, say
from symverify.solutions.blocks import Block, Directive, Heading, Paragraph, listed, sentence
from symverify.solutions.displays import Line, display
from symverify.solutions.passages import Passage
from symverify.solutions.rewriting import Rewriting, as_chain
from symverify.solutions.sign_tables import derivative_of, sign_table
from symverify.solutions.wording import bounded
from symverify.syntax.printing.base import is_chain
from symverify.syntax.tree import TRUE, Facts, Node, conjuncts

# These rules replace a goal by one other.
_REDUCTIONS = ("rearrangement", "factor", "monotone", "definitions", "differentiation", "substitution")
_MAX_CASES = 6
_EARLIER = say("This was shown above.")
_FILLER = re.compile(r"^(This is so|This is|This follows|So) (?=[a-z])")


def note(reason: Phrase) -> Phrase:
    """A sentence as it stands beside a formula."""
    text = _FILLER.sub("", reason.template).removesuffix(".")
    named = re.match(r"[A-Z][a-z]*('s|-[A-Z])|[A-Z][A-Z0-9]", text)
    return Phrase(text if named else text[:1].lower() + text[1:], reason.terms)


def _beside(step: Passage) -> Phrase:
    return say("simplify") if step.kind == "comparison of values" else note(step.reason)


def _is_choice(statement: Node) -> bool:
    """Whether a step picks a point, as in `v = 1/u`, and so asserts nothing about every point."""
    if statement.op in ("and", "or") and not is_chain(statement):
        return statement.op == "or" or all(map(_is_choice, statement.args))
    return statement == TRUE or (statement.op == "eq" and statement.args[0].op in ("sym", "tuple"))


class Narrator:
    """It remembers what has been shown, so that the later parts of a report can refer back to it."""

    def __init__(self) -> None:
        self.shown: set[tuple[Node, frozenset[Node]]] = set()
        self.symbols: set[Node] = set()
        self.deriv: Node | None = None

    def introduce(self, *formulas: Node) -> None:
        self.symbols.update(part for part in subterms(*formulas) if part.op == "sym")

    def solution(self, proof: Passage, stated: bool) -> Iterator[Block]:
        """The last part of a solution. Its cases get headings, under which their conditions are hypotheses."""
        cases, self.deriv = list(_cases(proof)), None
        if len(cases) < 2:
            yield from self.told(proof, proof.given, stated, last=True)
            return
        common = [
            step
            for step in cases[0].premises
            if all(step in case.premises for case in cases) and _is_general(step, cases)
        ]
        yield from self.each(common, ())
        if len(cases) > _MAX_CASES:
            yield Paragraph(say("There are {} cases. All were checked, and the first is shown.", str(len(cases))))
            cases = cases[:1]
        else:
            yield Paragraph(say("Now take the cases in turn." if common else "Take the cases in turn."))
        deriv = self.deriv
        for number, case in enumerate(cases, 1):
            conditions = bounded(case.given)
            yield Heading(3, framed(f"Case {number}: ", listed(conditions)))
            yield from (Directive("assume", condition) for condition in conditions)
            before, self.deriv = set(self.shown), deriv
            case = replace(case, premises=tuple(step for step in case.premises if step not in common))
            yield from self.told(case, (), stated and case.statement == proof.statement)
            self.shown = before

    def told(self, proof: Passage, given: Facts, stated: bool, last: bool = False) -> Iterator[Block]:
        """`stated` says that the statement is the last thing on the page."""
        if (rewriting := as_chain(proof)) is not None:
            yield from self.each(rewriting.support, given)
            yield from self.rewritten(rewriting, given)
        elif not proof.premises and stated:
            yield Paragraph(sentence(proof.reason))
        elif not proof.premises:
            yield from self.leaves([replace(proof, given=())] if not _is_choice(proof.statement) else [proof], given)
        elif proof.kind == "descent":
            for _, run in groupby(proof.premises, lambda step: step.reason):
                yield from self.each(list(run), given)
            yield from _concluded(proof, given, stated)
        elif not proof.concludes:
            yield from self.planned(proof, given, stated, last)
        else:
            yield from self.each(proof.premises, given)
            yield from _concluded(proof, given, stated)

    def rewritten(self, rewriting: Rewriting, given: Facts) -> Iterator[Block]:
        first, *others = rewriting.steps
        if not others:
            yield from self.leaves(
                [Passage("rewriting", rewriting.chain, first.reason, concludes=first.concludes)], given
            )
            return
        yield Paragraph(say("Then" if rewriting.support else "Step by step,"))
        yield from _displayed(Line(rewriting.chain, tuple(map(_beside, rewriting.steps)), given))

    def planned(self, proof: Passage, given: Facts, stated: bool, last: bool) -> Iterator[Block]:
        if not stated and not _is_choice(proof.statement):
            yield from (Paragraph(say("We show that")), *_displayed(Line(proof.statement, given=given)))
        yield Paragraph(sentence(proof.reason))
        goal, *others = proof.premises
        if others or goal.given or proof.kind not in _REDUCTIONS:
            yield from self.each(proof.premises, given)
        elif goal.premises or not is_chain(goal.statement):
            yield from (Paragraph(say("It remains to show that")), *_displayed(Line(goal.statement, given=given)))
            yield from self.solution(goal, stated=True) if last and not given else self.told(goal, given, stated=True)
        else:
            yield from self.leaves([goal], given)

    def each(self, steps: Sequence[Passage], given: Facts) -> Iterator[Block]:
        """Steps with no premises share a display, or a table if they are the signs of one derivative."""
        if steps and all(derivative_of(step) and _key(step, given) in self.shown for step in steps):
            yield Paragraph(say("The signs of the derivative were found above."))
            return
        unseen = [new for step in steps if (new := self.unseen(step, given))]
        for kind, run in groupby(
            unseen, lambda step: derivative_of(step) or bool(step.premises or _is_choice(step.statement))
        ):
            group = list(run)
            if isinstance(kind, Node) and group[1:]:
                yield from sign_table(group, given, derived=kind.args[1] == self.deriv)
                self.deriv = kind.args[1]
            elif kind is not True:
                yield from self.leaves(group, given)
            else:
                for step in group:
                    yield from self.told(step, (*given, *step.given), stated=False)

    def unseen(self, step: Passage, given: Facts) -> Passage | None:
        """A step that was proved before is only recalled."""
        key = _key(step, given)
        if key in self.shown and not _is_choice(step.statement) and derivative_of(step) is None:
            return Passage("earlier", step.statement, _EARLIER, given=step.given) if step.premises else None
        self.shown.add(key)
        return step

    def leaves(self, steps: Sequence[Passage], given: Facts) -> Iterator[Block]:
        if _is_choice(steps[0].statement):
            yield _remark(steps[0])
            return
        lines = [Line(step.statement, given=_bearing((*given, *step.given), step.statement)) for step in steps]
        # What is said of a point that the proof itself chose does not hold of every point with that name.
        is_chosen = any(step.kind == "instance" and step.statement.free - self.symbols for step in steps)
        chosen = [Directive("ignore")] if is_chosen else []
        reason = steps[0].reason
        if any(step.reason != reason for step in steps):
            noted = (replace(line, notes=(_beside(step),)) for line, step in zip(lines, steps, strict=True))
            yield from (Paragraph(say("We have")), *chosen, *_displayed(*noted))
        elif reason == _EARLIER:
            yield from (Paragraph(say("Recall that")), *_displayed(*lines))
        elif steps[0].concludes:
            yield from (Paragraph(say("We have")), *chosen, *_displayed(*lines), Paragraph(sentence(reason)))
        else:
            yield from (Paragraph(sentence(reason, ":")), *chosen, *_displayed(*lines))


def _key(step: Passage, given: Facts) -> tuple[Node, frozenset[Node]]:
    """What a step says. The sign of a derivative names its own interval, and needs no more."""
    return step.statement, frozenset(step.given if derivative_of(step) else (*given, *step.given))


def _bearing(given: Facts, statement: Node) -> Facts:
    """No conditions, if none of them is about the letters of the statement."""
    return given if any(not fact.free.isdisjoint(statement.free) for fact in given) else ()


def _displayed(*lines: Line) -> Iterator[Block]:
    return display(*(replace(line, given=bounded(conjuncts(*line.given))) for line in lines))


def _concluded(proof: Passage, given: Facts, stated: bool) -> Iterator[Block]:
    if stated:
        yield Paragraph(sentence(proof.reason))
    elif _is_choice(proof.statement):
        yield _remark(proof)
    else:
        yield Paragraph(framed("", sentence(proof.reason), " Hence"))
        yield from _displayed(Line(proof.statement, given=given))


def _remark(proof: Passage) -> Paragraph:
    """A step told in a sentence, with no display."""
    said = note(proof.reason) if proof.given else proof.reason
    if proof.statement != TRUE:
        parts = proof.statement.args if proof.statement.op == "or" else (proof.statement,)
        said = joined(
            (said if proof.given else sentence(said, ""), joined((say("{}", part) for part in parts), " or ")), ": "
        )
    if proof.given:
        said = joined((framed("For ", listed(bounded(proof.given)), ","), said))
    return Paragraph(sentence(said))


def _is_general(step: Passage, cases: Sequence[Passage]) -> bool:
    """A step that is proved alike in every case holds in all, but only one that ignores them can come first."""
    deciding = {x for case in cases for condition in case.given for x in condition.free}
    return all(deciding.isdisjoint(each.statement.free) for each in step.walk())


def _cases(proof: Passage) -> Iterator[Passage]:
    """The cases of a proof, with cases inside cases laid side by side."""
    if proof.kind != "cases" or not proof.premises or not all(premise.given for premise in proof.premises):
        yield proof
        return
    for premise in proof.premises:
        yield from _cases(replace(premise, given=proof.given + premise.given))
