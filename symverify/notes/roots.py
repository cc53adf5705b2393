"""Whether a value solves the equation that it was got from."""

from dataclasses import replace
from itertools import islice

from symverify.core.status import Status
from symverify.engine.prepare import expander
from symverify.notes.attempts import Attempt, ask, attempt, explicit
from symverify.notes.corrections import hint
from symverify.notes.effort import LOOK
from symverify.notes.findings import Finding, unproved, verified
from symverify.notes.models.model import models, seems_false
from symverify.notes.repairs import Repair, repairs
from symverify.notes.rounding import decimals
from symverify.notes.tasks import Posed, Task
from symverify.syntax.printer import plain
from symverify.syntax.tree import make

_MOST_EDITS = 400
_MOST_PROOFS = 3


def as_solution(task: Task, posed: Posed, found: Attempt) -> Finding:
    """`found` is the attempt on the equation with the value put in. There may be other solutions too."""
    if not _is_open(posed, task):
        return unproved(task, "")
    if found.proved and task.restricted and _has_another_solution(task, posed, found):
        return unproved(task, "")
    if found.proved:
        finding = verified(found)
        condition = f", and {finding.message}" if finding.conditions else ""
        return replace(finding, message=f"it solves {plain(posed.equation)}{condition}")
    # The equation may be the wrong one, so only a value that is nearly its solution is a slip.
    repair = _nearest_solution(task, posed, found) if found.failed and not decimals(task.claim) else None
    if repair is None:
        return unproved(task, "", found.verdict)
    message = f"this does not solve {plain(posed.equation)}"
    return Finding(Status.SUSPECT, message, found.verdict, found.question.used, found.conditions, hint(repair))


def _has_another_solution(task: Task, posed: Posed, found: Attempt) -> bool:
    """Which of several is the positive root or the minimum is not checked."""
    facts = (
        *(fact for fact in found.hypotheses if fact.args[0] != posed.unknown or fact.op != "define"),
        posed.equation,
    )
    return (
        ask(make("eq", posed.unknown, task.claim.args[1]), facts + task.context.presumed, LOOK).status is Status.REFUTED
    )


def _is_open(posed: Posed, task: Task) -> bool:
    """Whether the equation fails for most values. Any value solves an identity."""
    facts = tuple(
        fact
        for fact in task.context.declared + task.context.stated
        if fact.args[0] != posed.unknown or fact.op != "define"
    )
    return seems_false(expander(facts)(posed.equation), explicit(facts))


def _nearest_solution(task: Task, posed: Posed, found: Attempt) -> Repair | None:
    expanded, model = expander(found.question.facts), models(found.expanded, found.given)[-1]
    name = task.claim.args[0]
    edits = (edit for edit in islice(repairs(task.claim), _MOST_EDITS) if edit.side and name not in edit.new.walk())
    likely = (edit for edit in edits if model.holds(expanded(posed.at(edit.claim.args[1]))))
    for edit in islice(likely, _MOST_PROOFS):
        if attempt(replace(found.question, claim=posed.at(edit.claim.args[1]), thorough=True)).proved:
            return edit
    return None
