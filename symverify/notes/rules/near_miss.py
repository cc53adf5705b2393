"""`near-miss`: a step that fails, and is one token away from provable."""

from __future__ import annotations

from symverify.core.parts import INEQUALITIES
from symverify.notes.judge.edits import KINDS, SLIGHT
from symverify.notes.judge.effort import LOOK, strays
from symverify.notes.judge.failure import Evidence, Failure, hint
from symverify.notes.model import Stance
from symverify.notes.names import EVALUATED, symbols

_SHORTEST, _LONGEST = 8, 160


def evidence(failure: Failure) -> Evidence | None:
    task, setting = failure.task, failure.setting
    claim, full = task.claim, setting.expanded
    if (
        task.posed is not None
        or task.stance in (Stance.NAMING, Stance.RESTATED)
        or full.size < _SHORTEST
        or claim.size > _LONGEST
    ):
        return None
    if claim.op in INEQUALITIES:
        return _reversed(failure)
    if full.op != "eq" or not failure.fails or len(strays(full, setting.given)) > 1:
        return None
    # A term that is set equal to a number is a condition, unless it is worked out.
    if not all(map(symbols, full.args)) and full.ops.isdisjoint(EVALUATED) and full == claim:
        return None
    kinds = KINDS if task.stance.is_firm else SLIGHT
    proved = failure.repair(kinds)
    if (repair := proved or next(failure.guesses(kinds), None)) is None:
        return None
    weak = not proved or repair.kind not in SLIGHT or not task.stance.is_firm or failure.inherits
    attempt = failure.attempt if failure.attempt.refuted or not proved else setting.attempt(LOOK)
    if attempt.proved:
        return None
    shown = repair if failure.is_to_blame(repair.side) else None
    verdict, words = attempt.verdict if attempt.refuted else None, hint(shown, proved=bool(proved))
    return Evidence(weak, verdict, tuple(setting.facts), words, repair=shown)


def _reversed(failure: Failure) -> Evidence | None:
    """Any bound can be mended by weakening it, so only one that points the wrong way counts."""
    task = failure.task
    if not task.stance.is_firm or not all(map(symbols, failure.setting.expanded.args)) or task.wording.qualified:
        return None
    if (repair := failure.repair(("direction",))) is None:
        return None
    return Evidence(failure.inherits, None, tuple(failure.setting.facts), hint(repair), repair=repair)
