"""What the findings of each rule count for. docs/rules/ has a page for each, with its measured precision."""

from symverify.core.status import Status

GRADES: dict[str, Status] = {
    "arithmetic": Status.SUSPECT,
    "counterexample": Status.SUSPECT,
    "broken-middle": Status.SUSPECT,
    "near-miss": Status.SUSPECT,
    "changed-copy": Status.SUSPECT,
    "near-copy": Status.SUSPECT,
    "solution": Status.SUSPECT,
    "idle-condition": Status.SUSPECT,
    "missing-transpose": Status.SUSPECT,
    "norm-power": Status.SUSPECT,
    "rebound-index": Status.SUSPECT,
    "repeated-term": Status.SUSPECT,
    "standard-formula": Status.SUSPECT,
    "standard-law": Status.SUSPECT,
    "stray-operator": Status.SUSPECT,
    "unpaired-bracket": Status.SUSPECT,
    "unused-argument": Status.SUSPECT,
    "unused-index": Status.SUSPECT,
    "wrong-differential": Status.SUSPECT,
    "free-index": Status.DOUBTFUL,
    "shape-mismatch": Status.DOUBTFUL,
    "stray-symbol": Status.DOUBTFUL,
    "total-mass": Status.DOUBTFUL,
}


def grade(rule: str, *, weak: bool = False) -> Status | None:
    """The status of a finding, or None if it is not reported. One on `weak` evidence stands a grade lower."""
    status = GRADES.get(rule)
    if weak:
        return Status.DOUBTFUL if status is Status.SUSPECT else None
    return status
