"""`solution`: a value that does not solve the equation which it was got from, and is one token from one that does."""

from __future__ import annotations

from itertools import islice

from symverify.notes.judge.edits import SLIGHT, edits
from symverify.notes.judge.failure import Evidence, Failure, hint
from symverify.notes.judge.rounding import decimals
from symverify.syntax.printer import plain

_MOST_PROOFS = 3


def evidence(failure: Failure) -> Evidence | None:
    task, setting = failure.task, failure.setting
    posed, name = task.posed, task.claim.args[0]
    if posed is None or decimals(task.claim) or not failure.fails:
        return None
    values = (edit for edit in edits(task.claim, SLIGHT) if edit.side and name not in edit.new.walk())
    likely = (edit for edit in values if setting.sieve.holds(setting.in_full(posed.at(edit.claim.args[1]))))
    for edit in islice(likely, _MOST_PROOFS):
        if (found := failure.proves(posed.at(edit.claim.args[1]))).proved:
            message = f"this does not solve {plain(posed.equation)}"
            return Evidence(failure.inherits, None, found.used, hint(edit), message=message, repair=edit)
    return None
