"""`near-copy`: a step that is one token away from following from another line of its argument."""

from __future__ import annotations

from symverify.notes.judge.edits import KINDS, SLIGHT
from symverify.notes.judge.effort import unmatched
from symverify.notes.judge.failure import Evidence, Failure, hint
from symverify.notes.model import Stance
from symverify.syntax.printer import plain
from symverify.syntax.tree import make

_SHORTEST, _LONGEST = 8, 100
_MOST_LINES = 3


def evidence(failure: Failure) -> Evidence | None:
    task, claim = failure.task, failure.task.claim
    if (
        task.posed is not None
        or not _SHORTEST <= claim.size <= _LONGEST
        or claim.op not in ("eq", "le", "lt", "ge", "gt")
    ):
        return None
    tight = make("eq", *claim.args)
    is_asserted = task.stance in (Stance.LINK, Stance.ASSERTED) and not task.wording.qualified
    for line, relation in failure.relations[:_MOST_LINES]:
        if relation.op != "eq" and claim.op == "eq":
            continue
        for setting in failure.under(relation, tight):
            if len(unmatched(setting.expanded)) > 1 or setting.sieve.holds(setting.expanded) is not False:
                continue
            if edit := next(failure.mends(KINDS if is_asserted else SLIGHT, setting), None):
                edit = edit._replace(claim=claim.with_args(edit.claim.args))
                found = failure.proves(edit.claim, [line])
                if found.proved or is_asserted:
                    message = f"this is one token from following from {plain(relation)}"
                    weak = not (is_asserted and found.proved and edit.kind in SLIGHT)
                    words = hint(edit, proved=found.proved)
                    return Evidence(
                        weak, None, found.used if found.proved else (line,), words, message=message, repair=edit
                    )
    return None
