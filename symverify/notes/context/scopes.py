"""The stretches of a note within which what it says stays in force."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symverify.documents.document import Open
from symverify.syntax.tree import Node

THEOREMS = frozenset({"theorem", "lemma", "proposition", "corollary", "claim", "thm", "prop", "lem", "cor"})
_PROBLEMS = frozenset({"exercise", "problem", "question"})
# What answers a theorem or a problem speaks of the same symbols.
_ANSWERS = frozenset({"proof", "solution"})
_EXAMPLE = re.compile(r"(?:an? )?(?:worked |numerical )?example\b", re.IGNORECASE)
ASIDES = THEOREMS | _PROBLEMS | _ANSWERS | {"example", "remark"}


@dataclass(slots=True, eq=False)
class Lifetime:
    """A stretch of the note. It is `over` once the reader has left it. A `section` is a stretch of running text.

    An `example` is that or a problem. The `pinned` letters have one value in it, of which something is supposed.
    """

    over: bool = False
    section: bool = False
    example: bool = False
    pinned: frozenset[Node] = frozenset()


class Scopes:
    """The stretches that the reader is in."""

    def __init__(self) -> None:
        self.document, self.chapter = Lifetime(section=True), Lifetime()
        self.paragraph, self.sentence = Lifetime(), Lifetime()
        self.stack: list[tuple[Open, Lifetime]] = []
        self._asked: Lifetime | None = None

    def open(self, scope: Open, answered: Lifetime | None = None) -> Lifetime:
        """A proof or a solution takes up the life of what it answers, which by default is the last one asked."""
        is_section = scope.kind == "section"
        is_example = scope.kind in _PROBLEMS | {"example"} or (is_section and bool(_EXAMPLE.match(scope.title)))
        lifetime = Lifetime(section=is_section, example=is_example)
        if scope.kind == "section" and scope.level == 0:
            self.chapter.over, self.chapter = True, Lifetime()
        if scope.kind in _ANSWERS and (answered := answered or self._asked) is not None and answered.over:
            lifetime, answered.over = answered, False
        if scope.kind in THEOREMS | _PROBLEMS:
            self._asked = lifetime
        elif scope.kind in _ANSWERS | {"example"}:
            self._asked = None
        self.stack.append((scope, lifetime))
        return lifetime

    def close(self) -> None:
        self.stack.pop()[1].over = True

    def next_sentence(self, *, new_paragraph: bool) -> None:
        self.sentence.over, self.sentence = True, Lifetime()
        if new_paragraph:
            self.paragraph.over, self.paragraph = True, Lifetime()

    def _innermost(self, kinds: frozenset[str]) -> Lifetime:
        return next((lifetime for scope, lifetime in reversed(self.stack) if scope.kind in kinds), self.document)

    @property
    def section(self) -> Lifetime:
        return self._innermost(frozenset({"section"}))

    @property
    def passage(self) -> Lifetime:
        """The section, theorem or example. A slide ends nothing, since a talk runs on from one to the next."""
        return self._innermost(ASIDES | {"section"})

    @property
    def in_theorem(self) -> bool:
        """Whether this is the statement of a theorem."""
        return self._aside in THEOREMS

    @property
    def in_proof(self) -> bool:
        return self._aside == "proof"

    @property
    def in_definition(self) -> bool:
        return any(scope.kind == "definition" for scope, _ in self.stack)

    @property
    def _aside(self) -> str:
        return next((scope.kind for scope, _ in reversed(self.stack) if scope.kind in ASIDES), "")

    @property
    def pinned(self) -> frozenset[Node]:
        return self.passage.pinned | self.paragraph.pinned

    def pin(self, letters: frozenset[Node], *, briefly: bool = False) -> None:
        """To the end of the passage, or of the paragraph."""
        (self.paragraph if briefly else self.passage).pinned |= letters
