"""What a run found, and whether that passes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from symverify.core.status import FLAGGED, RAISED, VERIFIED, Status
from symverify.engine.step import Notice, Step, Theorem

_UNSETTLED = frozenset({Status.DOUBTFUL, Status.CONDITIONAL, Status.NUMERIC, Status.UNDECIDED, Status.UNREAD})
_ORDER = "proved conditional numeric refuted suspect doubtful undecided assumed unread ignored"


def fails(step: Step, strict: bool) -> bool:
    return step.status in FLAGGED or bool(step.was) or ((strict or step.required) and step.status in _UNSETTLED)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


@dataclass(frozen=True, slots=True)
class Report:
    files: list[str]
    steps: list[Step]
    notices: list[Notice]
    strict: bool = False
    min_verified: int = 0
    theorems: tuple[Theorem, ...] = ()
    texts: Mapping[str, bytes] = field(default_factory=dict)  # of the files that are not read from the disk

    @property
    def failures(self) -> list[Step]:
        return [step for step in self.steps if fails(step, self.strict)]

    @property
    def findings(self) -> list[Step]:
        """The failures, and the doubts that are only warnings."""
        return [step for step in self.steps if step.status in RAISED or fails(step, self.strict)]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(step.status.value for step in self.steps)
        return {status: found[status] for status in _ORDER.split()}

    @property
    def shortfall(self) -> str:
        verified = sum(step.status in VERIFIED for step in self.steps)
        if verified >= self.min_verified:
            return ""
        return f"only {counted(verified, 'step')} verified, and min-verified asks for {self.min_verified}"

    @property
    def exit_status(self) -> int:
        return 2 if any(notice.fatal for notice in self.notices) else int(bool(self.failures or self.shortfall))

    @property
    def totals(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items() if count)
        return f"{counted(len(self.steps), 'step')} in {counted(len(self.files), 'file')}{': ' * bool(counts)}{counts}"
