"""A task for each claim. It stays a draft while the text after it may still bear on it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from symverify.engine.step import Step
from symverify.notes.context.gathering import declared, gather
from symverify.notes.context.lines import Line, Lines
from symverify.notes.context.scopes import Lifetime
from symverify.notes.context.store import Context, Record
from symverify.notes.support import Origin
from symverify.notes.tasks import Entry, Fact, Kind, Reach, Source, Task
from symverify.syntax.tree import COMPARISONS, Node, make

_MOST_AFTERTHOUGHTS = 4


@dataclass(slots=True, eq=False)
class Draft:
    """The facts of `task` are in `facts` until the end. `records` are those that its claim leads to."""

    row: int
    step: Step
    task: Task
    facts: dict[Fact, Origin]
    records: list[Record]
    sentence: Lifetime
    afterthoughts: int = 0

    def entry(self) -> Entry:
        task = replace(self.task, facts=tuple(self.facts))
        return Entry(self.step, task, task.claim, tuple(self.facts.values()))


class Claims:
    def __init__(self, context: Context, lines: Lines) -> None:
        self.context, self.lines = context, lines
        self.drafts: list[Draft] = []

    def draft(self, row: int, step: Step, task: Task) -> Draft:
        """With the facts that are in force now, and as yet no lines."""
        context, sentence = self.context, self.context.scopes.sentence
        asked = task.posed.at(task.claim.args[1]) if task.posed else task.claim
        terms = [link for link in (asked, task.before, task.after) if link is not None]
        assumed = declared(context, make("tuple", *terms))
        records = gather(context, terms, tuple(fact.formula for fact in assumed))
        facts = {fact: Origin(place=context.declared_at.get(fact.formula)) for fact in assumed}
        facts |= {self._fact(record, sentence, task): record.origin for record in records}
        return Draft(row, step, task, facts, records, sentence)

    def _fact(self, record: Record, sentence: Lifetime, task: Task) -> Fact:
        """Under a condition in words, what earlier sentences supposed may be the very thing that is given up.

        A proof cannot give up the hypotheses of its theorem.
        """
        fact, wording = record.fact(sentence), task.wording
        is_supposed = fact.kind in (Kind.HYPOTHESIS, Kind.VALUE) and fact.reach is Reach.ARGUMENT and not record.is_sort
        is_limited = wording.qualified and not (wording.reported or self.context.scopes.in_proof)
        return replace(fact, reach=Reach.INHERITED) if is_supposed and is_limited else fact

    def support(
        self, draft: Draft, cited: Sequence[Line], near: Sequence[Line], is_given: Callable[[Record], bool]
    ) -> dict[Node, Origin]:
        """Add the premises, and the facts that they need. A record that `is_given` may be used without ado."""
        draft.task = replace(draft.task, argued=bool(cited) or not self.context.scopes.passage.section)
        known = {fact.formula for fact in draft.facts if fact.kind in (Kind.DEFINITION, Kind.HYPOTHESIS, Kind.VALUE)}
        premises = self.lines.premises(draft.task.claim, cited, near, is_given, known)
        for formula, origin in premises.items():
            draft.facts.setdefault(Fact(formula, Kind.LINE, Source.FORMULA, Reach.ARGUMENT), origin)
        for record in gather(self.context, [draft.task.claim, *premises]) if premises else []:
            if record.formula not in known and record.kind is not Kind.TERM and is_given(record):
                draft.facts[replace(self._fact(record, draft.sentence, draft.task), direct=False)] = record.origin
        return premises

    def afterthought(self, formula: Node, row: int, sentences: Sequence[Lifetime]) -> None:
        """What is supposed or named just after a claim may be what makes it right."""
        for draft in reversed(self.drafts[-40:] if formula.op in (*COMPARISONS, "define", "in") else []):
            if draft.sentence not in sentences:
                return
            symbols = draft.task.claim.free
            is_about = not formula.args[0].free.isdisjoint(symbols) or formula.free <= symbols
            if is_about and draft.row < row and draft.afterthoughts < _MOST_AFTERTHOUGHTS:
                draft.facts.setdefault(Fact(formula, Kind.QUALIFIED, Source.FORMULA, Reach.ARGUMENT), Origin())
                draft.afterthoughts += 1
