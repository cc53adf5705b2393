"""Where the text leaves a case, what was supposed for that case no longer proves anything."""

from collections.abc import Callable
from dataclasses import replace

from symverify.notes.context.chains import Chains
from symverify.notes.context.induction import STEP_LETTERS
from symverify.notes.context.scopes import Lifetime
from symverify.notes.context.store import Record
from symverify.notes.prose import signposts
from symverify.notes.prose.sentences import Sentence
from symverify.notes.tasks import Kind, Source


class Cases:
    def __init__(self, chains: Chains) -> None:
        self.context, self.lines, self.theorems = chains.context, chains.lines, chains.theorems
        self._case: Lifetime | None = None
        self._item: Lifetime | None = None
        self._previous = self._last_with_formulas = self.context.scopes.sentence
        self._supposition: Lifetime | None = None
        self._supposed_at = 0

    def enter(self, sentence: Sentence) -> None:
        """Call it before anything in the sentence is recorded."""
        scopes = self.context.scopes
        now, is_case = scopes.sentence, bool(signposts.CASE.search(sentence.text))
        if sentence.opens_item:
            # An item that supposes something and goes on is a case. One that only supposes is one of the assumptions.
            if self._item is not self._previous:
                self._leave(self._item)
            self._item = now if is_case else None
        if signposts.TURN.search(sentence.text):
            latest = [r.sentence for r in self.context.latest if r.kind is Kind.HYPOTHESIS and r.visible][-1:]
            for case in (self._case, *(lifetime for lifetime in latest if lifetime is self._last_with_formulas)):
                self._leave(case)
        # One direction of an equivalence supposes what the other is to show.
        if signposts.CONVERSE.search(sentence.text) and not scopes.in_theorem:
            self._withdraw(self.theorems.start)
        if signposts.CONCLUDING.match(sentence.text.lstrip()):
            self.theorems.begin_conclusions()
        if signposts.INDUCTION.search(sentence.text):
            scopes.pin(STEP_LETTERS)
        if signposts.SUPPOSITION.search(sentence.text):
            self._supposition = now
            self._supposed_at = self.context.clock = self.context.clock + 1
        self._previous, self._last_with_formulas = now, now if sentence.formulas else self._last_with_formulas

    def finish(self, sentence: Sentence) -> None:
        """Call it after the sentence is recorded."""
        now = self.context.scopes.sentence
        if signposts.CASE.search(sentence.text) and any(record.sentence is now for record in self.context.latest):
            self._case = now
        if signposts.CONCLUDING.search(sentence.text):
            self.theorems.begin_conclusions()
        if signposts.CONTRADICTION.search(sentence.text):
            self._withdraw(max(self._supposed_at, self.theorems.start))

    def _leave(self, case: Lifetime | None) -> None:
        self._end(lambda record: record.sentence is case)
        self.lines.leave(lambda line: case is not None and line.supposed_in is case)

    def _withdraw(self, start: int) -> None:
        """All that this passage has supposed and derived since the context's clock showed `start`."""
        passage = self.context.scopes.passage
        self._end(lambda record: record.lifetime is passage and record.number > start)
        self.lines.leave(lambda line: line.lifetime is passage and line.clock >= start and not line.lemma)

    def _end(self, belongs: Callable[[Record], bool]) -> None:
        """The lines that rest on such a fact keep it as a condition."""
        for record in [record for record in self.context.latest if record.visible and belongs(record)]:
            is_equated = record.kind is Kind.TERM and record.sentence is self._supposition
            is_supposed = record.kind in (Kind.HYPOTHESIS, Kind.VALUE) and record.source is not Source.CONVENTION
            if (is_supposed or is_equated) and not record.is_sort:
                self.context.file(replace(record, kind=Kind.QUALIFIED))
                record.limit = Lifetime(over=True)
