"""How long what a note says stays in force."""

from dataclasses import dataclass

from symverify.documents.model import Open

THEOREMS = frozenset({"theorem", "lemma", "proposition", "corollary", "claim", "thm", "prop", "lem", "cor"})
_ASIDES = THEOREMS | {"proof", "example", "exercise", "problem", "solution", "remark", "question"}


@dataclass(slots=True, eq=False)
class Life:
    """A stretch of the note. `over` is set when the reader leaves it."""

    over: bool = False


class Scopes:
    """The stretches that the reader is in."""

    def __init__(self) -> None:
        self.document, self.chapter = Life(), Life()
        self.paragraph, self.example, self.sentence = Life(), Life(), Life()
        # What a theorem concludes lives here, since it is no fact inside the proof.
        self.conclusion: Life | None = None
        self._stack: list[tuple[Open, Life]] = []
        self._theorem: Life | None = None
        self._concluded = Life()
        self._worked = Life(over=True)

    def open(self, scope: Open) -> None:
        life = Life()
        if scope.kind == "section" and scope.level == 0:
            self.chapter.over, self.chapter = True, Life()
        if scope.kind == "proof" and self._theorem is not None:
            life, self._theorem.over = self._theorem, False
        self.begin(scope.kind)
        self._theorem = life if scope.kind in THEOREMS else None if scope.kind in _ASIDES else self._theorem
        self._stack.append((scope, life))

    def begin(self, kind: str) -> None:
        """Note the start of a theorem, of its proof or of anything else that ends its statement."""
        if kind == "proof":
            self._concluded.over = True
        if kind in _ASIDES or kind == "section":
            self.conclusion = Life() if kind in THEOREMS else None
            self._concluded = self.conclusion or Life()
            self._worked.over = True

    def heading(self, kind: str) -> None:
        """An example that only has a heading, such as "Example:", runs on to the next heading."""
        self.begin(kind)
        if kind == "example":
            self._worked = Life()

    def close(self) -> None:
        scope, life = self._stack.pop()
        life.over = True
        if scope.kind in THEOREMS:
            self.conclusion = None

    def next_sentence(self, *, new_paragraph: bool, new_numbers: bool) -> None:
        """Numbers in the prose may be new values for symbols, so they end an example as a paragraph does."""
        self.sentence.over, self.sentence = True, Life()
        if new_paragraph:
            self.paragraph.over, self.paragraph = True, Life()
        if new_paragraph or new_numbers:
            self.example.over, self.example = True, Life()

    def is_brief(self, life: Life) -> bool:
        return life in (self.sentence, self.example)

    def _innermost(self, kinds: frozenset[str]) -> Life:
        if "example" in kinds and not self._worked.over:
            return self._worked
        return next((life for scope, life in reversed(self._stack) if scope.kind in kinds), self.document)

    @property
    def section(self) -> Life:
        return self._innermost(frozenset({"section"}))

    @property
    def passage(self) -> Life:
        """The section, theorem or example. A slide ends no range, since a talk runs on from one to the next."""
        return self._innermost(_ASIDES | {"section"})

    @property
    def slide(self) -> Life:
        return self._innermost(_ASIDES | {"section", "frame"})

    @property
    def titles(self) -> list[str]:
        """The kind and title of each open scope, up to the innermost section."""
        found = []
        for scope, _ in reversed(self._stack):
            found.append(f"{scope.kind} {scope.title}")
            if scope.kind == "section":
                break
        return found
