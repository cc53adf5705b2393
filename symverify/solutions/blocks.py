"""A document before it has a form. Templates see these classes, and tell them apart by `kind`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, TypeAlias

from symverify.core.figure import Figure
from symverify.core.proof import Phrase, joined, say
from symverify.syntax.tree import Node

NEW = " "


@dataclass(frozen=True, slots=True)
class Heading:
    """`level` is 1, 2 or 3. A heading ends the hypotheses of the section before it."""

    kind: ClassVar[str] = "heading"
    level: int
    title: Phrase


@dataclass(frozen=True, slots=True)
class Paragraph:
    """`lead` is a word set in bold before the text. With no lead, not even NEW, it runs on from the one before."""

    kind: ClassVar[str] = "paragraph"
    text: Phrase
    lead: str = ""


@dataclass(frozen=True, slots=True)
class Row:
    """One line of a display. `left` and `right` are LaTeX, on either side of the point of alignment."""

    left: str
    right: str
    note: Phrase = field(default_factory=Phrase)


@dataclass(frozen=True, slots=True)
class Display:
    kind: ClassVar[str] = "display"
    rows: tuple[Row, ...]


@dataclass(frozen=True, slots=True)
class Grid:
    """A table, whose first row is its header."""

    kind: ClassVar[str] = "table"
    rows: tuple[tuple[Phrase, ...], ...]


@dataclass(frozen=True, slots=True)
class Picture:
    kind: ClassVar[str] = "figure"
    figure: Figure


@dataclass(frozen=True, slots=True)
class Directive:
    """A comment that tells `symverify check` what the prose says."""

    kind: ClassVar[str] = "directive"
    name: str
    formula: Node | None = None


Block: TypeAlias = Heading | Paragraph | Display | Grid | Picture | Directive


def listed(items: Sequence[Node | Phrase]) -> Phrase:
    """`a`, `a and b`, `a, b and c`."""
    phrases = [item if isinstance(item, Phrase) else say("{}", item) for item in items]
    return joined([joined(phrases[:-1], ", "), *phrases[-1:]], " and ")


def sentence(phrase: Phrase, stop: str = ".") -> Phrase:
    text = phrase.template.strip()
    return Phrase(text[:1].upper() + text[1:].removesuffix(".") + stop, phrase.terms) if text else phrase
