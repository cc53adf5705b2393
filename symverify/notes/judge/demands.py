"""A claim that a directive asks for is decided as written, from what the directives declare."""

from symverify.core.status import Status
from symverify.engine.decide import decide
from symverify.engine.inference import Inference
from symverify.notes.judge.failure import how_it_fails
from symverify.notes.judge.findings import Finding, listed
from symverify.notes.judge.rounding import to_precision
from symverify.notes.judge.setting import guarded
from symverify.notes.tasks import Fact, Kind, Source, Stance, Task
from symverify.syntax.printer import latex
from symverify.syntax.tree import FALSE


def demanded(task: Task, seconds: float) -> Finding:
    claim = task.claim
    goal = (to_precision(claim) if claim.op == "approx" else None) or claim
    used = declared = tuple(fact for fact in task.facts if fact.source is Source.DIRECTIVE)
    prose = tuple(filter(_is_stated, task.facts))
    verdict = guarded(seconds, lambda: Inference(decide(goal, tuple(fact.formula for fact in used)))).verdict
    if prose and verdict.status is not Status.PROVED and verdict.undefined != FALSE:
        # A counterexample must not violate what the text says.
        used = declared + prose
        verdict = guarded(seconds, lambda: Inference(decide(goal, tuple(fact.formula for fact in used)))).verdict
    status = verdict.status
    if status is Status.REFUTED and task.wording.qualified:
        return Finding(Status.UNDECIDED, "an assumption of this section could not be read", verdict, used)
    if task.stance is Stance.EXPECTED_FALSE and status is Status.REFUTED:
        return Finding(Status.PROVED, "false, as expected", verdict, used)
    if task.stance is Stance.EXPECTED_FALSE and status is Status.PROVED:
        return Finding(Status.REFUTED, "expected to be false, but it is proved", verdict, used, rule="counterexample")
    if status is Status.PROVED and used != declared:
        conditions = tuple(fact.formula for fact in prose)
        message = f"holds if {listed(conditions)}, which no directive declares"
        return Finding(Status.CONDITIONAL, message, verdict, declared, conditions)
    if status is Status.REFUTED:
        return Finding(status, how_it_fails(claim, verdict), verdict, used, rule="counterexample")
    lacking = verdict.undefined if verdict.undefined != FALSE else None
    hint = "" if lacking is None else f"it needs the directive: assume {latex(lacking)}"
    return Finding(status, str(verdict.reason), verdict, used, hint=hint, timed_out=verdict.timed_out)


def _is_stated(fact: Fact) -> bool:
    """All that the text says, but for the ranges of other passages."""
    is_lapsed = fact.is_presumed and fact.formula.op in ("lt", "le", "gt", "ge", "ne")
    is_usable = fact.kind in (Kind.DEFINITION, Kind.VALUE, Kind.HYPOTHESIS)
    return is_usable and fact.source in (Source.FORMULA, Source.PROSE) and not is_lapsed
