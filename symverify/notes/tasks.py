"""What reading a note hands to the workers, and what they hand back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from functools import lru_cache  # noqa: TID251 (it builds no node)
from hashlib import sha256

from symverify.core.status import Status
from symverify.engine.step import Notice, Step
from symverify.notes.support import Origin, Outline
from symverify.syntax.tree import Facts, Node, substitute


class Kind(StrEnum):
    """What a fact may be used for. The first three are `define` formulas."""

    DEFINITION = "definition"  # of a variable or a function
    TERM = "term"  # of a whole term, such as p(y | x)
    VALUE = "value"  # of a variable, where the text is evaluating
    HYPOTHESIS = "hypothesis"
    NATURE = "nature"  # that a symbol varies with another, or is no real number
    LINE = "line"  # an earlier statement
    QUALIFIED = "qualified"  # it proves nothing, but a step that holds under it is not flagged


class Source(StrEnum):
    DIRECTIVE = "directive"
    FORMULA = "formula"
    PROSE = "prose"
    CONVENTION = "convention"


class Reach(StrEnum):
    """A proof that needs an inherited fact is conditional, and a flag may not rest on one."""

    SENTENCE = "this sentence"
    ARGUMENT = "this argument"
    INHERITED = "inherited"


@dataclass(frozen=True, slots=True)
class Fact:
    """`domain` is the condition on its arguments under which a function was defined.

    A fact that is not `direct` bears on the lines of its task, and not on the claim.
    """

    formula: Node
    kind: Kind
    source: Source
    reach: Reach
    domain: Node | None = None
    direct: bool = True

    @property
    def is_presumed(self) -> bool:
        return self.reach is Reach.INHERITED or self.source is Source.CONVENTION


class Stance(StrEnum):
    """How firmly the note stands behind a step."""

    CHECKED = "a claim that a directive asks to be proved"
    EXPECTED_FALSE = "a formula that a directive declares false"
    LINK = "a later link of a chain"
    ASSERTED = "a claim that the text asserts"
    PLAIN = "a claim"
    TENTATIVE = "a claim, or else a condition or an equation to be solved"
    NAMING = "a claim, or else the definition of its left side"
    RESTATED = "a claim, or else a new meaning for the name"
    SOLVED = "a value that is given as the solution of an equation"

    @property
    def is_firm(self) -> bool:
        return self not in _UNPROVED

    def unproved(self, reason: str) -> tuple[Status, str]:
        """The status and message of such a step, if it is neither proved nor flagged."""
        return (Status.UNDECIDED, reason) if self.is_firm else (Status.ASSUMED, _UNPROVED[self])


_UNPROVED = {
    Stance.TENTATIVE: "a condition or an equation",
    Stance.NAMING: "a definition",
    Stance.RESTATED: "a new meaning for the name",
    Stance.SOLVED: "a value",
}


@dataclass(frozen=True, slots=True)
class Wording:
    """The LaTeX of a step and the notation that it was read with, so that it can be read in other ways.

    `base` is that of a bare `\\log`, if the note names one, and `rounded` holds the numbers that it got by rounding.
    The sentence is `qualified` if it has words that may limit the step, and `reported` if it may not be the author's
    own claim. `variables` are the arguments with which its chain begins, and `unit` is the word after a number.
    """

    text: str = ""
    functions: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    base: Node | None = None
    rounded: tuple[Node, ...] = ()
    variables: tuple[Node, ...] = ()
    display: bool = False
    qualified: bool = False
    reported: bool = False
    unit: str = ""


@dataclass(frozen=True, slots=True)
class Posed:
    """An equation, and the variable that it is solved for. A `unique` solution is said to be the only one."""

    equation: Node
    unknown: Node
    unique: bool = False

    def at(self, value: Node) -> Node:
        return substitute(self.equation, {self.unknown: value})


@dataclass(frozen=True, slots=True)
class Task:
    """One claim with only the context that it needs. It holds no position, so it may be cached and run anywhere.

    `before` and `after` are the links beside it in its chain. The lines among its facts are in order of promise.
    It is `argued` if it cites a line or stands in a theorem, a proof or an example.
    """

    claim: Node
    stance: Stance
    facts: tuple[Fact, ...] = ()
    wording: Wording = Wording()
    before: Node | None = None
    after: Node | None = None
    posed: Posed | None = None
    argued: bool = False

    @property
    def required(self) -> bool:
        """Whether a directive asks for it."""
        return self.stance in (Stance.CHECKED, Stance.EXPECTED_FALSE)

    @property
    def key(self) -> str:
        return sha256("\0".join(_spelled(self)).encode("utf-8", "replace")).hexdigest()

    def formulas(self, *kinds: Kind) -> Facts:
        """Those of these kinds that bear on the claim."""
        return tuple(fact.formula for fact in self.facts if fact.kind in kinds and fact.direct)


@lru_cache(maxsize=1 << 12)
def _written(_: int, node: Node) -> str:
    """Nodes that are equal may differ in style, so they are told apart by identity."""
    return " ".join([f"{part.op} {part.name} {part.value} {part.style} {len(part.args)}" for part in node.walk()])


def _spelled(value: object) -> Iterator[str]:
    if isinstance(value, Node):
        yield _written(id(value), value)
    elif isinstance(value, tuple):
        yield f"({len(value)}"
        for item in value:
            yield from _spelled(item)
    elif is_dataclass(value):
        for field in fields(value):
            yield from _spelled(getattr(value, field.name))
    else:
        yield str(value)


@dataclass(frozen=True, slots=True)
class Outcome:
    """The fields of a `Step` that judging fills in. One that `timed_out` is not final.

    `used` holds the positions of the facts on which it rests. It says no more than the one that it `restates`.
    `assume` is the LaTeX of the conditions of a proof, and `repair` is a change of the task's `Wording.text`.
    """

    status: Status
    message: str
    details: tuple[str, ...] = ()
    timed_out: bool = False
    rule: str = ""
    used: tuple[int, ...] = ()
    restates: int | None = None
    assume: str = ""
    repair: tuple[int, int, str] | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """A row of the report. Without a task it is final. `reading` is the step as it was read, if it was.

    `origins` names, for each fact of the task, the rows that it came from.
    """

    step: Step
    task: Task | None = None
    reading: Node | None = None
    origins: tuple[Origin, ...] = ()


@dataclass(frozen=True, slots=True)
class Plan:
    entries: tuple[Entry, ...]
    notices: tuple[Notice, ...] = ()
    outlines: tuple[Outline, ...] = ()
