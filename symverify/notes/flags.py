"""Whether a step that was not proved is reported as a slip."""

from dataclasses import replace

from symverify.core.proof import say
from symverify.core.status import Status
from symverify.engine.printed import printed
from symverify.notes.allowances import allowed, meant_otherwise
from symverify.notes.attempts import Attempt, attempt, needed, rereadings
from symverify.notes.corrections import correction, hint
from symverify.notes.effort import STUDY
from symverify.notes.evidence import Evidence, evidence
from symverify.notes.excuses import excuse
from symverify.notes.findings import Finding, failure, unproved
from symverify.notes.models.model import seems_false
from symverify.notes.names import FOREIGN, contains, is_closed, symbols
from symverify.notes.rounding import decimals
from symverify.notes.tasks import Stance, Task
from symverify.numeric.floats import approximate
from symverify.syntax.tree import BINDERS, FALSE, ZERO

_SHORT = 12
_TABLE_UNIT = 1e-4


def flag(task: Task, found: Attempt, *, fullest: bool) -> Finding | None:
    """`fullest` says that no definition was left out of the question. None if there is no case against the step."""
    weight, advice = _weight(task, found, fullest), ""
    repair = correction(task, found, weight) if Evidence.NONE < weight < Evidence.ENOUGH else None
    if weight is Evidence.NEEDS_REPAIR and repair is None and _may_rest_on_a_slip(task, found):
        spelled = replace(found, question=replace(found.question, claim=found.expanded))
        repair = correction(task, spelled, Evidence.NEEDS_SLIGHT_REPAIR)
        advice = hint(repair, " in a definition") if repair else ""
    if weight is not Evidence.ENOUGH and repair is None:
        return None
    if not found.arithmetic and found.verdict.status is Status.SUSPECT:
        confirmed = attempt(replace(found.question, seconds=STUDY, thorough=True))
        if confirmed.proved or not (
            confirmed.failed or repair or (repair := correction(task, found, Evidence.NEEDS_REPAIR))
        ):
            return None
        found = confirmed if confirmed.failed else found
    if repair is None and not found.arithmetic:
        repair = correction(task, found, Evidence.ENOUGH)
    if why := _by_notation(task, found) or excuse(task, found, repair):
        return unproved(task, why, found.verdict)
    verdict = found.verdict
    if not found.failed and verdict.undefined != FALSE:
        verdict = replace(verdict, reason=say("worked out, the two sides are different expressions"), undefined=None)
    advice = advice or (hint(repair) if repair else f"did you mean {found.correction}?" if found.correction else "")
    status = Status.REFUTED if _is_certain(task, found) else Status.SUSPECT
    finding = Finding(status, failure(task.claim, verdict), verdict, found.question.used, found.conditions, advice)
    return replace(finding, rule="arithmetic") if found.arithmetic else finding


def _by_notation(task: Task, found: Attempt) -> str:
    """Why the step may be right as its author writes things, or an empty string."""
    if why := meant_otherwise(task):
        return why
    if task.claim.args[0].op == "P" and printed(task.claim.args[1]) and _is_tabled(found):
        return "it holds to the precision of a table of the normal law"
    if found.arithmetic:
        return allowed(task, found.expanded)
    if "labels" in task.allowances:
        return "it is not clear which of its superscripts are labels and which are powers"
    return next((f"it holds if {reading}" for reading, other in rereadings(found.question) if other.proved), "")


def _weight(task: Task, found: Attempt, fullest: bool) -> Evidence:
    question = found.question
    if task.stance is Stance.DISOWNED or (question.values and not task.context.values_are_near):
        return Evidence.NONE
    if found.arithmetic:
        meant = task.stance.is_firm or (task.stance is Stance.RESTATED and bool(question.values))
        return Evidence.ENOUGH if found.failed and meant and not question.rewrites else Evidence.NONE
    if found.verdict.status is Status.REFUTED and "matrix" in found.expanded.ops and is_closed(found.expanded):
        is_exact = not decimals(task.claim) or _differs_widely(found)
        return Evidence.ENOUGH if task.stance.is_firm and is_exact and not question.rewrites else Evidence.NONE
    if not found.failed and not _may_have_failed(found):
        return Evidence.NONE
    weight = evidence(task, found)
    # A long expression that is set equal to a constant is a constraint, whatever edit would make it vanish.
    is_constraint = (
        task.stance is not Stance.LINK and task.claim.size > _SHORT and not all(map(symbols, task.claim.args))
    )
    if is_constraint and weight is not Evidence.ENOUGH and task.claim.op == "eq":
        return Evidence.NONE
    if task.context.withheld and task.hedged and weight is not Evidence.ENOUGH:
        return Evidence.NONE
    # A term may be undefined only outside the range that the author has in mind.
    differs = found.failed and found.verdict.undefined in (None, FALSE)
    as_written = differs and fullest and not question.rewrites and found.expanded.ops.isdisjoint(FOREIGN - {"dots"})
    return min(weight, Evidence.ENOUGH if as_written else Evidence.NEEDS_REPAIR)


def _may_rest_on_a_slip(task: Task, found: Attempt) -> bool:
    """Whether a short step uses a definition, in which the slip may lie."""
    claim = found.expanded
    return (
        task.stance.is_firm
        and found.failed
        and claim.op == "eq"
        and found.question.claim != claim
        and claim.size < 4 * _SHORT
        and task.claim.size > 6
        and claim.ops.isdisjoint(BINDERS | {"piecewise"})
    )


def _differs_widely(found: Attempt) -> bool:
    """Whether two entries of matrices differ by more than the rounding of the result could make up for."""
    unit = max((shown.unit for shown in map(printed, decimals(found.expanded.args[1])) if shown), default=1)
    values = [approximate(side) for side in found.verdict.sides]
    return len(values) == 2 and abs(values[0] - values[1]) > 1.5 * unit


def _is_tabled(found: Attempt) -> bool:
    """A difference of two entries with four decimals may be off by one in the last."""
    values = [approximate(side) for side in found.verdict.sides]
    is_normal = any(fact.op == "sim" and fact.args[1].name == "Normal" for fact in found.hypotheses)
    return is_normal and len(values) == 2 and abs(values[0] - values[1]) <= _TABLE_UNIT


def _may_have_failed(found: Attempt) -> bool:
    """A step may be defined nowhere, or have sides that are too hard to evaluate at a counterexample."""
    if found.verdict.undefined == FALSE:
        return bool(found.conditions) and not contains(found.expanded, ZERO)
    return found.expanded.op == "eq" and seems_false(found.expanded, found.given)


def _is_certain(task: Task, found: Attempt) -> bool:
    """Closed arithmetic, or a counterexample that owes nothing to prose or convention."""
    declared = {symbol for fact in task.context.declared for symbol in fact.free}
    by_directives = task.claim.free <= declared and found.question.used == task.context.declared
    return found.verdict.status is Status.REFUTED and by_directives and not needed(found)
