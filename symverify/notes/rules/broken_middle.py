"""`broken-middle`: in a = b = c, a = c is provable and neither link holds, so b is wrong."""

from __future__ import annotations

from symverify.notes.judge.edits import KINDS
from symverify.notes.judge.failure import Evidence, Failure, hint
from symverify.notes.names import FOREIGN
from symverify.syntax.tree import make


def evidence(failure: Failure) -> Evidence | None:
    claim, after, setting = failure.task.claim, failure.task.after, failure.setting
    if after is None or not (claim.op == after.op == "eq") or not failure.task.stance.is_firm or not failure.fails:
        return None
    ends = make("eq", claim.args[0], after.args[1])
    if ends.args[0] == ends.args[1] or not failure.seems(ends) or not (found := failure.proves(ends)).proved:
        return None
    repair = failure.repair(KINDS, sides=(1,))
    # A middle with a letter or a sign of its own may say something that was not read.
    middle, outer = setting.in_full(claim).args[1], setting.in_full(ends)
    is_read = middle.free <= outer.free and (middle.ops - outer.ops).isdisjoint(FOREIGN | {"call"})
    if repair is None and not is_read:
        return None
    message = "this is equal neither to what comes before it nor to what comes after, though those two are equal"
    return Evidence(repair is None or failure.inherits, None, found.used, hint(repair), message=message, repair=repair)
