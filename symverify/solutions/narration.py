"""A proof tree told in order: a plan before the steps that carry it out, and a conclusion after them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from symverify.core.proof import Phrase, Proof, say
from symverify.solutions.blocks import Block, Directive, Heading, Paragraph, framed, listed, sentence
from symverify.solutions.displays import Line, display
from symverify.solutions.polish import chain
from symverify.solutions.slopes import sign_table, slope_of
from symverify.solutions.wording import bounded
from symverify.syntax.printing.base import is_chain
from symverify.syntax.tree import COMPARISONS, TRUE, Facts, Node, conjuncts, make

# A reason that opens like this looks back at its premises, or at the formula that it follows.
_LOOKS_BACK = re.compile(
    r"(So|This|These|The|It is (?!enough)|Each|With the other|Not|Hence|Here|On each|Put (these|in the value))"
)
_LOOKS_AHEAD = re.compile(r"These cases|Each term|The difference of")
# These steps put equals for equals, so their premise continues a chain.
_REWRITES = ("definitions", "differentiate")
_FILLER = re.compile(r"^(This is so|This is|This follows|So) (?=[a-z])")


def _is_plan(proof: Proof) -> bool:
    template = proof.reason.template
    return bool(_LOOKS_AHEAD.match(template)) or not (
        _LOOKS_BACK.match(template) or template.startswith("Compare the values")
    )


def note(reason: Phrase) -> Phrase:
    """A sentence as it stands beside a formula."""
    text = _FILLER.sub("", reason.template).removesuffix(".")
    named = re.match(r"[A-Z][a-z]*('s|-[A-Z])|[A-Z][A-Z0-9]", text)
    return Phrase(text if named else text[:1].lower() + text[1:], reason.terms)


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

    def introduce(self, *formulas: Node) -> None:
        self.symbols.update(part for formula in formulas for part in formula.walk() if part.op == "sym")

    def solution(self, proof: Proof, stated: bool) -> Iterator[Block]:
        """A proof by cases has a heading for each, under which its conditions are hypotheses."""
        cases = list(_cases(proof))
        if len(cases) < 2:
            yield from self.told(proof, proof.given, stated)
            return
        yield Paragraph(say("Take the cases in turn."))
        for number, case in enumerate(cases, 1):
            conditions = bounded(case.given)
            yield Heading(4, framed(f"Case {number}: ", listed(conditions)))
            yield from (Directive("assume", condition) for condition in conditions)
            before = set(self.shown)
            yield from self.told(case, (), stated and case.statement == proof.statement)
            self.shown = before

    def told(self, proof: Proof, given: Facts, stated: bool) -> Iterator[Block]:
        """`stated` says that the statement is the last thing on the page."""
        if (line := _as_chain(proof)) is not None:
            support = [
                step
                for premise in proof.walk()
                if premise in _spine(proof)
                for step in premise.premises
                if step not in _spine(proof)
            ]
            yield from self.each(support, given)
            yield Paragraph(say("Then" if support else "Step by step,"))
            yield self.display([replace(line, given=given)])
        elif not proof.premises and stated:
            yield Paragraph(sentence(proof.reason))
        elif not proof.premises:
            yield from self.leaves([proof], given)
        elif _is_plan(proof):
            yield from self.planned(proof, given, stated)
        else:
            yield from self.each(proof.premises, given)
            yield from self.concluded(proof, given, stated)

    def planned(self, proof: Proof, given: Facts, stated: bool) -> Iterator[Block]:
        if not stated and not _is_choice(proof.statement):
            yield Paragraph(say("We show that"))
            yield self.display([Line(proof.statement, given=given)])
        yield Paragraph(sentence(proof.reason))
        (first, *others) = proof.premises
        reduces = not others and not first.given and first.statement.op in COMPARISONS - {"eq"}
        if reduces and proof.statement.op in COMPARISONS and proof.rule not in ("descent", "concavity"):
            yield Paragraph(say("It remains to show that"))
            yield self.display([Line(first.statement, given=given)])
            yield from (
                self.solution(first, stated=True)
                if not given and proof.rule == "rearrange"
                else self.told(first, given, stated=True)
            )
        else:
            yield from self.each(proof.premises, given)

    def concluded(self, proof: Proof, given: Facts, stated: bool) -> Iterator[Block]:
        if stated or _is_choice(proof.statement):
            yield self.remark(proof, stated)
            return
        yield Paragraph(framed("", sentence(proof.reason), " Hence"))
        yield self.display([Line(proof.statement, given=given)])

    def remark(self, proof: Proof, stated: bool) -> Paragraph:
        if stated or proof.statement == TRUE:
            said = sentence(proof.reason)
        else:
            said = Phrase(sentence(proof.reason, ": {}.").template, (*proof.reason.terms, proof.statement))
        if proof.given and not stated:
            conditions = listed(bounded(proof.given))
            said = Phrase(f"For {conditions.template}: {note(said).template}.", conditions.terms + said.terms)
        return Paragraph(said)

    def each(self, steps: Sequence[Proof], given: Facts) -> Iterator[Block]:
        """Steps with no premises share a display, or a table if they are the signs of one derivative."""
        fresh = []
        for step in steps:
            key = (step.statement, frozenset((*given, *step.given)))
            if key not in self.shown or _is_choice(step.statement):
                fresh.append(step)
            elif step.premises:
                fresh.append(Proof("earlier", step.statement, say("This was shown above."), given=step.given))
            self.shown.add(key)
        for kind, run in groupby(
            fresh, lambda step: slope_of(step) or bool(step.premises or _is_choice(step.statement))
        ):
            group = list(run)
            if isinstance(kind, Node) and group[1:]:
                yield from sign_table(group, given)
            elif kind is not True:
                yield from self.leaves(group, given, own=True)
            else:
                for step in group:
                    yield from self.told(step, (*given, *step.given), stated=False)

    def leaves(self, steps: Sequence[Proof], given: Facts, own: bool = False) -> Iterator[Block]:
        if _is_choice(steps[0].statement):
            yield self.remark(steps[0], stated=False)
            return
        lines = [Line(step.statement, given=(*given, *(step.given if own else ()))) for step in steps]
        yield from self.witnesses(steps)
        reason = steps[0].reason
        if any(step.reason != reason for step in steps):
            yield Paragraph(say("We have"))
            yield self.display(
                [replace(line, notes=(note(step.reason),)) for line, step in zip(lines, steps, strict=True)]
            )
        elif _LOOKS_BACK.match(reason.template):
            yield from (Paragraph(say("We have")), self.display(lines), Paragraph(sentence(reason)))
        else:
            yield from (Paragraph(sentence(reason, ":")), self.display(lines))

    def witnesses(self, steps: Sequence[Proof]) -> Iterator[Directive]:
        """A step that brings in a new symbol says how it is chosen, which for a checker is a hypothesis."""
        for step in steps:
            self.introduce(*step.given)
            if step.rule == "instance" and not step.statement.free <= self.symbols:
                yield Directive("assume", step.statement)
            self.introduce(step.statement)

    def display(self, lines: Sequence[Line]) -> Block:
        return display([replace(line, given=bounded(conjuncts(*line.given))) for line in lines])


def _cases(proof: Proof) -> Iterator[Proof]:
    """The cases of a proof, with cases inside cases laid side by side."""
    if proof.rule != "cases" or not all(premise.given for premise in proof.premises):
        yield proof
        return
    for premise in proof.premises:
        yield from _cases(replace(premise, given=proof.given + premise.given))


def _spine(proof: Proof) -> list[Proof]:
    """The steps through which an equation is rewritten, from its left side to its right."""
    statement = proof.statement
    if statement.op not in COMPARISONS or not proof.premises or any(premise.given for premise in proof.premises):
        return [proof]
    last = proof.premises[-1]
    ending = conjuncts(last.statement)[-1]
    if ending.op != statement.op or ending.args[1] != statement.args[1]:
        return [proof]
    if statement.op == "eq" or proof.rule in _REWRITES:
        rest = _spine(last)
        return [proof, *rest] if rest[-1].rule == "algebra" or statement.op == "eq" else [proof]
    return [proof]


def _as_chain(proof: Proof) -> Line | None:
    """`a = c`, proved from `b = c`, is the chain `a = b = c`."""
    spine = _spine(proof)
    if len(spine) < 2 or proof.statement.op != "eq":
        return None
    sides, notes = [proof.statement.args[0]], []
    for step, following in zip(spine, spine[1:], strict=False):
        middle = conjuncts(following.statement)[0].args[0]
        source = next(
            (
                p
                for p in step.premises
                if p is not following and not p.premises and p.statement.args[:1] == (sides[-1],)
            ),
            step,
        )
        if middle != sides[-1]:
            sides.append(middle)
            notes.append(note(source.reason))
    for link in conjuncts(spine[-1].statement):
        sides.append(link.args[1])
        notes.append(note(spine[-1].reason) if len(notes) < len(spine) else Phrase())
    return Line(chain(*map(lambda a, b: make("eq", a, b), sides, sides[1:])), tuple(notes))
