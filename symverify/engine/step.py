"""The rows of a report."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from symverify.core.status import Status


class Place(NamedTuple):
    file: str
    line: int
    column: int


def seen_from(file: str, places: Iterable[Place]) -> str:
    """The places in words, for a message about this file."""
    return ", ".join(dict.fromkeys(f"line {p.line}" if p.file == file else f"{p.file}:{p.line}" for p in places))


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    """`text` takes the place of the source from `line` and `column` up to `end_line` and `end_column`."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


@dataclass(frozen=True, slots=True)
class Step:
    """One relation sign of a note or a derivation, and what was found.

    `line` and `column` place the sign, from 1; `first_line` and `last_line` span both sides, and `text` is their
    source. `message` is one line. `details` are further lines: a counterexample and a likely correction, or a proof.
    A `required` step is one that the author asked to have checked: it fails the run unless it is proved.
    A flag or a doubt names the `rule` that raised it. A fault in a formula with no sign is placed at the fault.

    In a note, `text` runs from `first_column` up to `end_column`, and `sides` holds it with its macros expanded, cut
    before the sign. `repair` is the likely correction, and `assume` is the LaTeX of what a conditional step lacks.
    `follows_from` holds the places of the steps on which it rests, and `stated_at` those of the other facts it uses.
    A step that a change has cost its proof fails the run, and `was` is the status that it had.
    """

    file: str
    line: int
    column: int
    first_line: int
    last_line: int
    display: bool
    text: str
    status: Status = Status.UNDECIDED
    message: str = ""
    details: tuple[str, ...] = ()
    required: bool = False
    rule: str = ""
    first_column: int = 0
    end_column: int = 0
    sides: tuple[str, str] = ("", "")
    repair: Edit | None = None
    assume: str = ""
    follows_from: tuple[Place, ...] = ()
    stated_at: tuple[Place, ...] = ()
    was: str = ""

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.column)


@dataclass(frozen=True, slots=True)
class Theorem:
    """`place` is that of its first conclusion. `open_steps` are the unverified steps that it waits for."""

    title: str
    place: Place
    status: Status
    open_steps: tuple[Place, ...]


@dataclass(frozen=True, slots=True)
class Notice:
    """A warning about a file. It is `fatal` if some of the file could not be checked at all."""

    file: str
    line: int
    column: int
    message: str
    fatal: bool = False
