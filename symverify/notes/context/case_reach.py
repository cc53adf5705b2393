"""Where the text leaves a case, what was supposed for that case no longer proves anything."""

from symverify.notes.context.scopes import Lifetime
from symverify.notes.context.store import Context
from symverify.notes.prose.grammar import is_turn, opens_case
from symverify.notes.prose.sentences import Sentence
from symverify.notes.tasks import Kind, Source


class Cases:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._case: Lifetime | None = None
        self._item: Lifetime | None = None
        self._previous = context.scopes.sentence

    def enter(self, sentence: Sentence) -> None:
        """Call it before anything in the sentence is recorded."""
        now, is_case = self.context.scopes.sentence, opens_case(sentence.text)
        if sentence.opens_item:
            # An item that supposes something and goes on is a case. One that only supposes is one of the assumptions.
            if self._item is not self._previous:
                self._leave(self._item)
            self._item = now if is_case else None
        if is_turn(sentence.text):
            latest = [r.sentence for r in self.context.latest if r.kind is Kind.HYPOTHESIS and r.visible][-1:]
            for case in (self._case, *(lifetime for lifetime in latest if lifetime is self._previous)):
                self._leave(case)
        self._case, self._previous = now if is_case else self._case, now

    def _leave(self, case: Lifetime | None) -> None:
        for record in self.context.latest:
            is_supposed = record.kind in (Kind.HYPOTHESIS, Kind.VALUE) and record.source is not Source.CONVENTION
            if record.sentence is case and is_supposed and not record.is_sort:
                record.kind = Kind.QUALIFIED
