"""What reading a note hands to the workers, and what they hand back."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from hashlib import sha256

from symverify.core.status import Status
from symverify.engine.step import Notice, Step
from symverify.syntax.tree import Facts, Node, substitute


class Stance(StrEnum):
    """How firmly the note stands behind a step."""

    CHECKED = "a claim that a directive asks to be proved"
    EXPECTED_FALSE = "a formula that a directive declares false"
    LINK = "a later link of a chain"
    ASSERTED = "a claim that the text asserts"
    PLAIN = "a claim"
    TENTATIVE = "a claim, or else a condition or an equation to be solved"
    RESTATED = "a claim, or else a new meaning for the name"
    SOLVED = "a value that is given as the solution of an equation"
    DISOWNED = "a formula that the text presents as a mistake"

    @property
    def is_firm(self) -> bool:
        return self not in (Stance.TENTATIVE, Stance.RESTATED, Stance.SOLVED, Stance.DISOWNED)

    def unproved(self, reason: str) -> tuple[Status, str]:
        """The status and message of such a step, if it is neither proved nor flagged."""
        if self.is_firm:
            return Status.UNDECIDED, reason
        if self is Stance.DISOWNED:
            return Status.IGNORED, "presented as a mistake"
        if self is Stance.SOLVED:
            return Status.ASSUMED, "a value"
        return Status.ASSUMED, "a new meaning for the name" if self is Stance.RESTATED else "a condition or an equation"


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The context of one step.

    `declared` comes from directives and `stated` from the text. `rewrites` give a meaning to whole terms, such as
    p(y | x), and `values` are those of the example in hand; both are `define` formulas. A proof that needs a
    `presumed` fact is conditional. `doubts` never prove anything, but a step that holds under one is not flagged.
    `natures` say that a symbol varies with another, or is no real number. `withheld` says that some term
    under a sum has a definition which is not among these facts.
    """

    declared: Facts = ()
    stated: Facts = ()
    rewrites: Facts = ()
    values: Facts = ()
    presumed: Facts = ()
    doubts: Facts = ()
    values_are_near: bool = False
    natures: Facts = ()
    withheld: bool = False


@dataclass(frozen=True, slots=True)
class Wording:
    """The LaTeX of a step, and the notation that it was read with, so that it can be read in other ways."""

    text: str = ""
    functions: tuple[str, ...] = ()
    values: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Posed:
    """An equation, and the variable that it is solved for."""

    equation: Node
    unknown: Node

    def at(self, value: Node) -> Node:
        return substitute(self.equation, {self.unknown: value})


@dataclass(frozen=True, slots=True)
class Task:
    """One claim with only the context that it needs. It holds no position, so it may be cached and run anywhere.

    It is `hedged` if the words nearby hint at a hypothesis that was not understood, and `restricted` if its own
    sentence has a condition in words. `rounded` holds those of its numbers that the note got by rounding, and `base` is
    that of a bare `\\log`, if the note names one. `customs` are the kinds of tacit hypothesis in its chapter.
    `variables` are those of the density or likelihood with which its chain begins. `posed` is what a value solves.
    `allowances` are what the words beside it make room for, such as a unit.
    """

    claim: Node
    stance: Stance
    context: Snapshot = Snapshot()
    wording: Wording = Wording()
    hedged: bool = False
    rounded: tuple[Node, ...] = ()
    base: Node | None = None
    restricted: bool = False
    customs: tuple[str, ...] = ()
    variables: tuple[Node, ...] = ()
    posed: Posed | None = None
    allowances: tuple[str, ...] = ()

    @property
    def required(self) -> bool:
        """Whether a directive asks for it."""
        return self.stance in (Stance.CHECKED, Stance.EXPECTED_FALSE)

    @property
    def key(self) -> str:
        return sha256("\0".join(_spelled(self)).encode("utf-8", "replace")).hexdigest()


def _spelled(value: object) -> Iterator[str]:
    if isinstance(value, Node):
        yield from (f"{part.op} {part.name} {part.value} {part.style} {len(part.args)}" for part in value.walk())
    elif is_dataclass(value):
        for field in fields(value):
            yield from _spelled(getattr(value, field.name))
    elif isinstance(value, tuple):
        yield f"({len(value)}"
        for item in value:
            yield from _spelled(item)
    else:
        yield str(value)


@dataclass(frozen=True, slots=True)
class Outcome:
    """The fields of a `Step` that judging fills in. One that `timed_out` is not final."""

    status: Status
    message: str
    details: tuple[str, ...] = ()
    timed_out: bool = False
    rule: str = ""


@dataclass(frozen=True, slots=True)
class Entry:
    """A row of the report. Without a task it is final. `reading` is the step as it was read, if it was."""

    step: Step
    task: Task | None = None
    reading: Node | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    entries: tuple[Entry, ...]
    notices: tuple[Notice, ...] = ()
