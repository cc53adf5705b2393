"""What reading a note hands to the workers, and what they hand back."""

from dataclasses import dataclass
from hashlib import sha256

from symverify.core.status import Status
from symverify.engine.step import Notice, Step
from symverify.syntax.tree import Facts, Node


@dataclass(frozen=True, slots=True)
class Task:
    """One claim with only the context that it needs. It holds no position, so it may be cached and run anywhere."""

    claim: Node
    facts: Facts = ()

    @property
    def key(self) -> str:
        return sha256(repr(self).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Outcome:
    """The fields of a `Step` that judging fills in. One that `timed_out` is not final."""

    status: Status
    message: str
    details: tuple[str, ...] = ()
    timed_out: bool = False


@dataclass(frozen=True, slots=True)
class Entry:
    """A row of the report. Without a task it is final."""

    step: Step
    task: Task | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    entries: tuple[Entry, ...]
    notices: tuple[Notice, ...] = ()
