"""One symbol may have two laws or values side by side: a null and an alternative, or a prior and a posterior."""

from symverify.notes.context import Context, Fact, Kind
from symverify.notes.names import CHANCE, head
from symverify.notes.phrases import word_start
from symverify.notes.scopes import Life
from symverify.notes.sentences import Sentence
from symverify.notes.tasks import Snapshot
from symverify.syntax.printer import plain
from symverify.syntax.tree import Node

_SIDES = {
    "null": word_start(r"null\b(?! space)|type i\b|size of the test|the size is|h_\{?0\}?$"),
    "alternative": word_start(r"the alternative\b|type ii\b|the power\b(?! of \d| series| rule)|h_\{?[1a]\}?$"),
    "prior": word_start(r"prior\b(?! to)"),
    "posterior": word_start(r"posterior|having observed|after (?:seeing|observing)"),
    "approximate": word_start(r"approximate"),
    "exact": word_start(r"exact\b"),
}
_OPPOSED = ({"null", "alternative"}, {"prior", "posterior"}, {"approximate", "exact"})
_RESCALED = word_start(r"""(?:if|when) (?:we|you) (?:doubl|halv|tripl|quadrupl)|after (?:standardi|cent(?:e?r)|rescal)
    |^over (?:two|three|\d+) |^adding (?:one|an)|twice that""")


class Scenarios:
    """Remembers of which side each sentence speaks."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._sides: dict[Life, set[str]] = {}
        self._is_rescaled = False

    def enter(self, sentence: Sentence) -> None:
        texts = [sentence.text, *(f.text.strip().lower() for f in sentence.formulas if f.text.lstrip()[:2] == "H_")]
        if sentence.formulas and (sides := {side for side, words in _SIDES.items() if any(map(words.search, texts))}):
            self._sides[self.context.scopes.sentence] = sides
        self._is_rescaled = bool(_RESCALED.search(sentence.text))

    def doubt(self, claim: Node, known: Snapshot) -> str:
        """Why it is not clear which law, value or definition the claim means, or an empty string."""
        used = {*known.stated, *known.values}
        facts = [f for f in self.context.latest if f.formula in used and _has_rivals(f)] if used else []
        for fact in facts:
            if fact.alive and fact.sentence is not self.context.scopes.sentence and self._is_contested(fact, claim):
                return f"it is not clear that {plain(fact.formula)} is the case that is meant here"
        return ""

    def _is_contested(self, fact: Fact, claim: Node) -> bool:
        if fact.kind is Kind.LAW and (claim.ops.isdisjoint(CHANCE) or "given" in claim.ops):
            return False
        here, there = (self._sides.get(life, set()) for life in (self.context.scopes.sentence, fact.sentence))
        rivals = [f for f in self.context.latest if (f.name, f.kind) == (fact.name, fact.kind) and _differ(f, fact)]
        if any(rival.sentence is fact.sentence and _has_rivals(rival) for rival in rivals):
            return True
        if fact.kind is Kind.DEFINITION:
            return False
        if self._is_rescaled and head(fact.name) in claim.free:
            return True
        is_opposed = here.isdisjoint(there) and any(pair & here and pair & there for pair in _OPPOSED)
        is_one_of_two = bool(there) and here != there and any(f.section is fact.section for f in rivals)
        return is_opposed or (is_one_of_two and fact.kind is Kind.LAW)


def _has_rivals(fact: Fact) -> bool:
    return fact.kind is Kind.VALUE or fact.formula.op == "sim" or _is_function(fact)


def _is_function(fact: Fact) -> bool:
    return fact.kind is Kind.DEFINITION and fact.formula.args[0].op == "call"


def _differ(first: Fact, second: Fact) -> bool:
    """By custom f(x) and f(y) are two functions, but f(x) in two forms is one."""
    side = 0 if _is_function(second) else 1
    return first.formula.op == second.formula.op and first.formula.args[side] != second.formula.args[side]
