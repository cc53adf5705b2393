"""A step that was not proved is reported only on evidence under a named rule, and if nothing makes it right."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from symverify.budget import within
from symverify.core.status import Status
from symverify.notes.grade import grade
from symverify.notes.judge.failure import Evidence, Failure, how_it_fails
from symverify.notes.judge.findings import Finding, unproved
from symverify.notes.judge.readings import CONSTANT
from symverify.notes.judge.vindication import vindication
from symverify.notes.rules import arithmetic, broken_middle, counterexample, near_copy, near_miss, solution
from symverify.syntax.tree import sym

_RULES: dict[str, Callable[[Failure], Evidence | None]] = {
    "arithmetic": arithmetic.evidence,
    "solution": solution.evidence,
    "broken-middle": broken_middle.evidence,
    "near-miss": near_miss.evidence,
    "counterexample": counterexample.evidence,
    "near-copy": near_copy.evidence,
}
_SECONDS_FOR_A_RULE = 1.2


def weigh(failure: Failure) -> Finding:
    task, verdict = failure.task, failure.attempt.verdict
    found: list[tuple[Status, str, Evidence]] = []
    # A constant that is absorbed may change from one side to the other.
    ends = [side.args[-1] for side in task.claim.args if side.op == "add"]
    is_loose = (CONSTANT in task.claim.free and not task.wording.variables) or ends == [sym("C")] * 2
    is_explained = failure.fails and failure.explaining_lines
    rules = [] if task.wording.reported or is_loose or is_explained else list(_RULES)
    if counterexample.has_declared_context(failure):  # only that rule can then refute
        rules.sort(key=lambda rule: rule not in ("arithmetic", "counterexample"))
    for rule in rules:
        evidence = within(_SECONDS_FOR_A_RULE, partial(_RULES[rule], failure))
        if evidence is not None and (status := grade(rule, weak=evidence.weak)) is not None:
            found.append((status, rule, evidence))
            if status is Status.SUSPECT:
                break
    if not found:
        if verdict.status is Status.NUMERIC and task.stance.is_firm:
            return Finding(Status.NUMERIC, str(verdict.reason), verdict)
        is_open = verdict.status in (Status.UNDECIDED, Status.NUMERIC)
        return unproved(
            task, str(verdict.reason) if is_open else "it fails as read, and may rest on something unsaid", verdict
        )
    status, rule, evidence = found[-1] if found[-1][0] is Status.SUSPECT else found[0]
    if why := vindication(failure, evidence):
        return unproved(task, why, verdict)
    status = Status.REFUTED if evidence.certain and status is Status.SUSPECT else status
    message = evidence.message or how_it_fails(task.claim, evidence.verdict)
    return Finding(
        status, message, evidence.verdict, evidence.used, hint=evidence.hint, rule=rule, repair=evidence.repair
    )
