"""What can be said of a claim."""

from enum import StrEnum


class Status(StrEnum):
    """A question gets one of the first four. A step in a note may get any."""

    PROVED = "proved"
    REFUTED = "refuted"
    NUMERIC = "numeric"
    UNDECIDED = "undecided"
    CONDITIONAL = "conditional"
    SUSPECT = "suspect"
    DOUBTFUL = "doubtful"
    ASSUMED = "assumed"
    UNREAD = "unread"
    IGNORED = "ignored"


VERIFIED = frozenset({Status.PROVED, Status.CONDITIONAL})
FLAGGED = frozenset({Status.REFUTED, Status.SUSPECT})
RAISED = FLAGGED | {Status.DOUBTFUL}
