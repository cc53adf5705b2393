"""What the findings of each rule count for. docs/rules/ has a page for each, and the measurements behind this table.

A rule is `suspect` if nine in ten of its findings on published notes are real, and `doubtful` if a third are.
"""

from symverify.core.status import Status

GRADES: dict[str, Status] = {
    "arithmetic": Status.SUSPECT,
    "counterexample": Status.SUSPECT,
}


def grade(rule: str, *, weak: bool = False) -> Status | None:
    """The status of a finding, or None if it is not reported. One on `weak` evidence stands a grade lower."""
    status = GRADES.get(rule)
    if weak:
        return Status.DOUBTFUL if status is Status.SUSPECT else None
    return status
