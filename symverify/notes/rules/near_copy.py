"""`near-copy`: a step that is one token away from following from another line of its argument."""

from __future__ import annotations

from symverify.notes.judge.edits import SLIGHT
from symverify.notes.judge.effort import strays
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
    for line, relation in failure.relations[:_MOST_LINES]:
        if relation.op != "eq" and claim.op == "eq":
            continue
        for setting in failure.under(relation, tight):
            if strays(setting.expanded, setting.given) or setting.sieve.holds(setting.expanded) is not False:
                continue
            for edit in failure.mends(SLIGHT, setting):
                edit = edit._replace(claim=claim.with_args(edit.claim.args))
                if (found := failure.proves(edit.claim, [line])).proved:
                    message = f"this is one token from following from {plain(relation)}"
                    weak = task.stance not in (Stance.LINK, Stance.ASSERTED) or task.wording.qualified
                    return Evidence(weak, None, found.used, hint(edit), message=message, repair=edit)
                break
    return None
