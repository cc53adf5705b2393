"""`near-copy`: a step that is one token away from following from another line of its argument."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.notes.judge.edits import KINDS, SLIGHT, Edit
from symverify.notes.judge.failure import Evidence, Failure, hint
from symverify.notes.tasks import Stance
from symverify.syntax.printer import plain
from symverify.syntax.tree import INEQUALITIES, Node, make

_SHORTEST, _LONGEST = 8, 100
_MOST_LINES = 3


def evidence(failure: Failure) -> Evidence | None:
    task, claim = failure.task, failure.task.claim
    if task.posed is not None or not _SHORTEST <= claim.size <= _LONGEST or claim.op not in ("eq", *INEQUALITIES):
        return None
    if claim.op == "eq" and not failure.fails:
        return None
    is_asserted = task.stance in (Stance.LINK, Stance.ASSERTED) and not task.wording.qualified
    for line, relation in failure.relations[:_MOST_LINES]:
        # A number that a term had in one example says nothing of the next.
        if (relation.op != "eq" and claim.op == "eq") or not all(side.free for side in claim.args):
            continue
        edit = _edit(failure, relation, KINDS if is_asserted and claim.op == "eq" else SLIGHT)
        if edit is not None and (found := failure.proves(edit.claim, [line])).proved:
            message = f"this is one token from following from {plain(relation)}"
            # A sign that is wrong in a bound may be right for a term that is known to be positive.
            weak = not is_asserted or edit.kind not in SLIGHT or (claim.op != "eq" and edit.kind == "sign")
            return Evidence(weak or failure.inherits, None, found.used, hint(edit), message=message, repair=edit)
    return None


def _edit(failure: Failure, relation: Node, kinds: Sequence[str]) -> Edit | None:
    """One after which the line gives the step exactly. One that only makes it the line again shows a sibling of it."""
    claim = failure.task.claim
    for setting in failure.under(relation, make("eq", *claim.args)):
        if setting.sieve.holds(setting.expanded) is False and (edit := next(failure.mends(kinds, setting), None)):
            is_sibling = claim.args[1 - edit.side] in relation.args and failure.task.stance is not Stance.LINK
            if not is_sibling and set(edit.claim.args) != set(relation.args):
                return edit._replace(claim=claim.with_args(edit.claim.args))
    return None
