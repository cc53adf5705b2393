"""The equation that a value is given as the solution of: "setting f'(x) = 0 gives x^* = 2"."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from symverify.core.parts import INEQUALITIES
from symverify.notes import phrases
from symverify.notes.cues import Mood
from symverify.notes.names import FOREIGN, head, is_signature, is_variable, mentions
from symverify.notes.scopes import Life, Scopes
from symverify.notes.tasks import Posed
from symverify.syntax.tree import Node, make, sym

_DECORATED = re.compile(r"\\(?:wide)?(?:hat|tilde)\{(.+)\}|(.+?)(?:\^\*|_\*|_\\star|[_^]\\text\{\w+\})")
_MOST_SENTENCES = 3


class _Relation(NamedTuple):
    link: Node
    is_equation: bool
    sentence: Life


class Equations:
    """The relations of the last few sentences."""

    def __init__(self, scopes: Scopes) -> None:
        self.scopes = scopes
        self._recent: deque[_Relation] = deque(maxlen=8)
        self._passage = scopes.passage
        self._solved = Life()

    def notice(self, link: Node, *, is_equation: bool) -> None:
        self._retire()
        if link.op in ("eq", *INEQUALITIES) and link.ops.isdisjoint(FOREIGN):
            self._recent.append(_Relation(link, is_equation, self.scopes.sentence))
            self._passage = self.scopes.passage

    def solved_by(self, link: Node, mood: Mood, words: str) -> Posed | None:
        """`words` are those of the sentence up to the link."""
        name, value = link.args
        self._retire()
        if link.op != "eq" or not is_variable(name) or mood in (Mood.DEFINE, Mood.GIVEN, Mood.WITH):
            return None
        unknowns = [x for x in dict.fromkeys((name, _undecorated(name))) if not mentions(value, x)]
        for equation in self._offered(words) if phrases.RESULT.search(words) and not self._passage.over else ():
            for x in unknowns:
                if mentions(equation, x) and equation.args[0] != x:
                    self._solved = self.scopes.sentence
                    return Posed(equation, x)
        return None

    def _retire(self) -> None:
        """The sentence that gives the solutions of an equation is the last about it."""
        if self._solved.over:
            self._recent.clear()
            self._solved = Life()

    def _offered(self, words: str) -> Iterator[Node]:
        """The latest comes first."""
        sentences = list(dict.fromkeys(relation.sentence for relation in self._recent))[-_MOST_SENTENCES:]
        for link, is_equation, sentence in reversed(self._recent):
            if sentence not in sentences:
                return
            if link.op != "eq":
                yield from [make("eq", *link.args)] * bool(phrases.EQUALITY.search(words))
            elif _is_slope(link):
                yield from [make("eq", link.args[1], 0)] * bool(phrases.STATIONARY.search(words))
            elif is_equation:
                yield link


def _is_slope(link: Node) -> bool:
    """Whether it works out a first derivative."""
    term = link.args[0]
    if link.op != "eq" or not link.args[1].free:
        return False
    if term.op == "call" and term.args[0].op == "prime":
        return is_signature(term.with_args([term.args[0].args[0], *term.args[1:]]))
    return term.op in ("derivative", "gradient") and term.args[0].op != "derivative"


def _undecorated(name: Node) -> Node:
    found = _DECORATED.fullmatch(head(name).name)
    return sym(found[1] or found[2]) if found else head(name)
