"""`arithmetic`: a comparison of numbers that is false at the precision with which it is printed."""

from __future__ import annotations

import math

from symverify.core.status import Status
from symverify.engine.printed import printed
from symverify.notes.judge.failure import Evidence, Failure
from symverify.notes.names import is_closed
from symverify.notes.tasks import Kind, Stance
from symverify.numeric.floats import approximate
from symverify.syntax.tree import Node, make

# What a number is multiplied by when it changes its unit.
_CONVERSIONS = (
    *(10**k for k in (2, 3, 4, 6, 9, 12)),
    *(1024**k for k in (1, 2, 3)),
    8,
    7,
    12,
    24,
    60,
    365,
    3600,
    180 / math.pi,
)


def evidence(failure: Failure) -> Evidence | None:
    task, (setting, attempt) = failure.task, failure.evaluated or (failure.setting, failure.attempt)
    found, claim, wording = attempt.reckoning, setting.expanded, task.wording
    if found is None or found.status not in (Status.REFUTED, Status.SUSPECT) or task.posed is not None:
        return None
    if make("sign", 0) in task.claim.walk() or task.stance in (Stance.TENTATIVE, Stance.NAMING):
        return None
    # Two bare numbers are labels, or a contradiction on show, unless they end a calculation.
    is_bare = all(map(printed, task.claim.args))
    if is_bare and not (claim.op == "eq" and task.before is not None and is_closed(task.before)):
        return None
    if (wording.unit or wording.qualified or is_bare) and _is_converted(claim):
        return None
    if (wording.unit or wording.qualified) and _is_other_arithmetic(claim, modular=wording.qualified):
        return None
    hint = f"did you mean {found.correction}?" if found.correction else ""
    if is_closed(task.claim):
        return Evidence(
            verdict=attempt.verdict,
            hint=hint,
            certain=found.status is Status.REFUTED and not wording.unit,
        )
    if any(fact.is_presumed or fact.kind is Kind.TERM for fact in attempt.used) or all(map(printed, claim.args)):
        return None
    is_example = any(fact.kind is Kind.VALUE for fact in attempt.used)
    return Evidence(is_example or not task.stance.is_firm, attempt.verdict, attempt.used, hint)


def _is_converted(claim: Node) -> bool:
    """Whether it holds if only the result is in another unit."""
    left, right = map(approximate, claim.args)
    shown = printed(claim.args[1])
    play = min(float(shown.unit) / 2 if shown else 0, abs(right) / 10)
    values = [value for factor in _CONVERSIONS for value in (left * factor, left / factor)]
    if claim.op in ("eq", "approx"):
        return any(math.isclose(value, right, abs_tol=play) for value in values)
    return (100 * left > right) == (claim.op in ("gt", "ge"))


def _is_other_arithmetic(claim: Node, *, modular: bool) -> bool:
    """Whether its result may be a whole number that was rounded up or down, or reduced by a modulus."""
    left, right = map(approximate, claim.args)
    if claim.op not in ("eq", "approx") or claim.args[1].op != "num" or right % 1:
        return False
    return 0 < abs(left - right) < 1 or (modular and left % 1 == 0 and left >= 2 * right + 1)
