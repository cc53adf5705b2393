"""Where the text leaves a case, what was supposed for that case stops being a hypothesis."""

from collections import deque
from collections.abc import Callable

from symverify.notes import phrases
from symverify.notes.context import Context, Fact, Kind
from symverify.notes.laws import Terms
from symverify.notes.names import members
from symverify.notes.nouns import listed
from symverify.notes.scopes import Life
from symverify.notes.sentences import Sentence
from symverify.syntax.tree import COMPARISONS

_SUPPOSED = (Kind.RANGE, Kind.CASE, Kind.VALUE, Kind.LAW)
_SENTENCES = 6


class Turns:
    """Follows the last few sentences, each with whether it opened a case."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._recent: deque[tuple[Life, bool]] = deque(maxlen=_SENTENCES)
        self._is_contradicted = False
        self._case: Life | None = None

    def section(self, title: str) -> None:
        if "general" in title.lower():
            self._leave(any_supposition=False)

    def enter(self, sentence: Sentence, terms: Terms) -> None:
        """Call it before anything in the sentence is recorded."""
        text = sentence.text
        if sentence.opens_item:
            self._next_item(text)
        if every := phrases.FOR_EVERY.match(text):
            freed = [x for term in listed(every[1], terms) for x in members(term)]
            self._drop(lambda fact: fact.kind is Kind.VALUE and fact.formula.args[0] in freed)
        if phrases.DEPENDENT.search(text):
            self._drop(lambda fact: fact.formula.op == "indep" and "dots" not in fact.formula.ops)
        if phrases.ASYMMETRIC.search(text):
            self._drop(lambda fact: fact.slot == "symmetric" and fact.sentence in dict(self._recent))
        if phrases.OTHERWISE.search(text) or self._is_contradicted:
            self._leave(any_supposition=True)
        elif phrases.IN_GENERAL.search(text):
            self._leave(any_supposition=False)
        self._is_contradicted = bool(phrases.ABSURD.search(text))
        self._recent.append((self.context.scopes.sentence, bool(phrases.A_CASE.search(text))))

    def _next_item(self, text: str) -> None:
        """An item that supposes something and goes on is a case. One that only supposes is one of the assumptions."""
        case = self._case
        if case is not None and self._recent[-1][0] is not case:
            self._drop(lambda fact: fact.sentence is case and fact.kind in _SUPPOSED)
        self._case = self.context.scopes.sentence if phrases.A_CASE.search(text) else None

    def _leave(self, *, any_supposition: bool) -> None:
        """The latest sentence that supposed something."""
        for sentence, is_case in reversed(self._recent):

            def is_supposed(fact: Fact, sentence: Life = sentence) -> bool:
                return fact.sentence is sentence and fact.kind in _SUPPOSED and not fact.life.over

            if (is_case or any_supposition) and self._drop(is_supposed):
                return

    def _drop(self, is_meant: Callable[[Fact], bool]) -> bool:
        """The text may have meant to keep it, so a step that needs it is not flagged either."""
        context = self.context
        dropped = [fact for fact in context.latest if fact.alive and fact.kind is not Kind.DOUBT and is_meant(fact)]
        for fact in dropped:
            fact.replaced = True
            if fact.formula.op in (*COMPARISONS, "indep", "sim", "in", "define"):
                context.add(fact.formula, Kind.DOUBT, fact.formula, context.scopes.sentence)
        return bool(dropped)
