"""What a rule of form is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from symverify.budget import memo
from symverify.documents.document import Formula
from symverify.notes.context.scopes import Lifetime
from symverify.notes.rules.token_outline import Atom, Outline, Tokens, atoms, letters, outline
from symverify.syntax.latex import QUALIFIERS, Statement
from symverify.syntax.latex.command_table import scan
from symverify.syntax.latex.formula_tokens import descend
from symverify.syntax.tree import Node

_scanned = memo(scan)
_RELATIONS = {"eq", "le", "lt", "ge", "gt", "sim", "propto"}


@dataclass
class Passage:
    """A formula as it was read. It stands at `place` in its `sentence`, which is in lower case, under `heading`.

    One that is `silenced` by a directive gets no finding, but is still a neighbour of the others. It stands in
    the section, theorem or example `part`, which a proof shares with its theorem. Its sentence has `derived` it if it
    says "so" or "we get", and is `conditional` if it supposes anything.
    """

    formula: Formula
    statements: tuple[Statement, ...]
    sentence: str = ""
    place: int = 0
    heading: str = ""
    part: Lifetime | None = None
    in_theorem: bool = False
    derived: bool = False
    conditional: bool = False
    silenced: bool = False

    @cached_property
    def tokens(self) -> Tokens:
        return _scanned(self.formula.text)

    @cached_property
    def outlines(self) -> list[Outline]:
        """One for each statement."""
        return [outline(statement, self.tokens) for statement in self.statements]

    @cached_property
    def runs(self) -> list[list[Atom]]:
        """Its atoms, and those inside each bracket, script and fraction that holds several."""
        return [atoms(run) for run in descend(self.tokens) if len(run) > 1]

    @cached_property
    def letters(self) -> set[str]:
        return letters(self.tokens)

    @cached_property
    def relations(self) -> dict[Node, int]:
        """What its chains say of their first side and of each two sides in a row, and where the later side begins."""
        found = {}
        for statement in (statement for statement in self.statements if statement.link not in QUALIFIERS):
            ops = ["eq" if sign.op == "define" else sign.op for sign in statement.signs]
            for last, side in enumerate(statement.sides[1:], 1):
                for first in dict.fromkeys((0, last - 1)):
                    signs, start = set(ops[first:last]) - {"eq"} or {"eq"}, statement.sides[first].node
                    if start and side.node and len(signs) == 1 and signs <= _RELATIONS:
                        found[Node(signs.pop(), (start, side.node))] = side.span[0]
        return found

    def line(self, at: int) -> int:
        return self.formula.step(at, at, at).line

    def quote(self, start: int, end: int) -> str:
        return " ".join(self.formula.written(start, end).split())


class Neighbours(NamedTuple):
    """The formulas of a note, and the number of the one in hand."""

    passages: Sequence[Passage]
    number: int

    def before(self, count: int) -> Sequence[Passage]:
        """Nearest first."""
        return self.passages[max(self.number - count, 0) : self.number][::-1]

    def after(self, count: int) -> Sequence[Passage]:
        return self.passages[self.number + 1 : self.number + 1 + count]

    def around(self, count: int) -> Sequence[Passage]:
        return [*self.before(count), *self.after(count)]

    def in_sentence(self) -> Iterator[Passage]:
        sentence = self.passages[self.number].sentence
        return (other for other in self.around(12) if other.sentence is sentence)


class Fault(NamedTuple):
    """`at` is an offset in the formula's text. A fault is `weak` if it rests on the lesser evidence of its rule.

    `repair` holds a part of the formula, and what was probably meant instead.
    """

    at: int
    message: str
    repair: tuple[Node, Node] | None = None
    weak: bool = False
