"""From a task to the status of its step."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.notes.attempts import Attempt, Question, ask, attempt, in_base, needed
from symverify.notes.congruence import essential
from symverify.notes.evidence import Evidence, evidence
from symverify.notes.names import FOREIGN, contains, head, name_of
from symverify.notes.repairs import Repair
from symverify.notes.rounding import to_precision
from symverify.notes.slips import correction, excuse
from symverify.notes.tasks import Outcome, Snapshot, Stance, Task
from symverify.notes.triage import hopeless
from symverify.syntax.printer import latex, plain
from symverify.syntax.tree import FALSE, ZERO, Facts, Node, num, substitute

_PROOF_LINES = 4


@dataclass(frozen=True, slots=True)
class Finding:
    """`used` is what the text or its directives supplied, and `conditions` is what they did not."""

    status: Status
    message: str
    verdict: Verdict | None = None
    used: Facts = ()
    conditions: Facts = ()
    hint: str = ""
    timed_out: bool = False


def judge(task: Task, seconds: float = 5) -> Outcome:
    finding = examine(task, seconds)
    verdict, details = finding.verdict, []
    if verdict is not None and verdict.proof is not None and verdict.proof.rule != "evaluation":
        details += [f"{plain(step.statement)}: {step.reason}" for step in list(verdict.proof.walk())[:_PROOF_LINES]]
    elif verdict is not None and finding.status in (Status.SUSPECT, Status.REFUTED, Status.PROVED):
        details += [str(verdict.reason)] * (str(verdict.reason) not in finding.message)
    details += [finding.hint] * bool(finding.hint)
    if finding.used and finding.status not in (Status.UNDECIDED, Status.ASSUMED, Status.IGNORED):
        details.append(f"using {listed(finding.used)}")
    return Outcome(finding.status, finding.message, tuple(details), finding.timed_out)


def listed(formulas: Facts) -> str:
    return "; ".join(map(plain, formulas))


def examine(task: Task, seconds: float) -> Finding:
    return _demanded(task, seconds) if task.required else _volunteered(task, seconds)


def _demanded(task: Task, seconds: float) -> Finding:
    """A directive's claim is decided as written, from what the directives declare."""
    context, claim = task.context, task.claim
    goal = (to_precision(claim) if claim.op == "approx" else None) or claim
    verdict, used = ask(goal, context.declared, seconds), context.declared
    prose = context.stated + context.values
    if prose and verdict.status is not Status.PROVED and verdict.undefined != FALSE:
        # A counterexample must not violate what the text says.
        verdict, used = ask(goal, context.declared + prose, seconds), context.declared + prose
    status = verdict.status
    if status is Status.REFUTED and task.hedged:
        return Finding(Status.UNDECIDED, "an assumption of this section could not be read", verdict, used)
    if task.stance is Stance.EXPECTED_FALSE and verdict.decided:
        if status is Status.REFUTED:
            return Finding(Status.PROVED, "false, as expected", verdict, used)
        return Finding(Status.REFUTED, "expected to be false, but it is proved", verdict, used)
    if status is Status.PROVED and used != context.declared:
        return Finding(Status.CONDITIONAL, f"holds if {listed(prose)}, which no directive declares", verdict, context.declared, prose)
    if status is Status.REFUTED:
        return Finding(status, _failure(claim, verdict), verdict, used)
    if verdict.undefined not in (None, FALSE):
        return Finding(status, str(verdict.reason), verdict, used, hint=f"assume {latex(verdict.undefined or FALSE)}")
    return Finding(status, str(verdict.reason), verdict, used, timed_out=verdict.timed_out)


def _failure(claim: Node, verdict: Verdict) -> str:
    if verdict.undefined is not None:
        return "a term is undefined"
    return "the two sides differ" if claim.op in ("eq", "approx") else "the inequality fails" if claim.op in ("lt", "le", "gt", "ge") else "this is false"


def _volunteered(task: Task, seconds: float) -> Finding:
    """A step of the text is tried with more and more of its context, and flagged only if the fullest reading fails."""
    attempts: list[tuple[Attempt, Facts]] = []
    questions, hard = list(_questions(task, seconds)), 0
    for question, used in questions:
        found = attempt(question)
        if found.proved:
            return _verified(task, found, used)
        attempts.append((found, used))
        # More context only makes a question that was too hard harder, unless it closes it.
        hard += found.verdict.timed_out + (found.verdict.status is Status.UNDECIDED)
        if hard > 1 and not task.context.values:
            break
    if not attempts:
        return _unproved(task, hopeless(task.claim, task.context) or "too little is known about its terms", None)
    last = attempts[-1][0]
    for found, used in reversed(attempts):
        if (found.failed or _is_nowhere_defined(found)) and (flag := _flag(task, found, used, fullest=found is last and len(attempts) == len(questions))):
            return flag
    if last.verdict.status is Status.NUMERIC and task.stance.is_firm:
        return Finding(Status.NUMERIC, str(last.verdict.reason), last.verdict, attempts[-1][1], last.conditions)
    reason = "it does not follow from what was read, and may rest on something else in the text"
    return _unproved(task, reason if last.failed else str(last.verdict.reason), last.verdict)


def _is_nowhere_defined(found: Attempt) -> bool:
    return found.verdict.undefined == FALSE and bool(found.conditions) and not contains(found.expanded, ZERO)


def _unproved(task: Task, reason: str, verdict: Verdict | None) -> Finding:
    return Finding(*task.stance.unproved(reason), verdict)


def _questions(task: Task, seconds: float) -> Iterator[tuple[Question, Facts]]:
    """Definitions can hide simple algebra, and an example's values can hide a general truth, so each comes later."""
    context, claim = task.context, task.claim
    given = tuple(fact for fact in context.stated if fact.op != "define")
    definitions = tuple(fact for fact in context.stated if fact.op == "define")
    explicit = tuple(fact for fact in definitions if fact.args[0].op != "call" or _is_explicit(fact, definitions))
    defined = [head(fact.args[0]) for fact in definitions]
    levels = [(explicit, (), ()), (definitions, (), ()), (definitions, context.rewrites, ()), (definitions, context.rewrites, context.values)]
    if claim.op != "eq" or all(name not in claim.free or all(name in side.free for side in claim.args) for name in defined):
        levels.insert(0, ((), (), ()))
    for chosen, rewrites, values in dict.fromkeys(levels):
        valued = {value.args[0] for value in values}
        facts = (*context.declared, *(f for f in (*given, *chosen) if f.op != "define" or f.args[0] not in valued), *values)
        rewritten = _rewritten(claim, rewrites)
        if not hopeless(rewritten, Snapshot(stated=facts, presumed=context.presumed)):
            presumed = tuple(fact for fact in context.presumed if valued.isdisjoint(fact.args[:1]))
            question = Question(essential(rewritten, facts + presumed), facts, presumed, task.rounded, seconds)
            yield in_base(question, task.base) if task.base == num(2) else question, facts + rewrites


def _is_explicit(formula: Node, facts: Facts) -> bool:
    """Whether every function that it applies is defined."""
    known = {head(fact.args[0]) for fact in facts if fact.op == "define"}
    return all(head(part) in known for part in formula.walk() if part.op == "call")


def _rewritten(claim: Node, rewrites: Facts) -> Node:
    table = {fact.args[0]: fact.args[1] for fact in rewrites}
    for _ in range(min(len(table), 3)):
        claim = substitute(claim, table)
    return claim


def _verified(task: Task, found: Attempt, used: Facts) -> Finding:
    values = [fact for fact in task.context.values if fact in used]
    general = any(all(contains(side, name_of(value.args[0])) for side in task.claim.args) for value in values)
    if values and (general or task.claim.op not in ("eq", "approx")) and not task.context.values_are_near:
        return _unproved(task, f"it was proved only for {listed(tuple(values))}, the values of an earlier example", None)
    conditions = needed(found)
    if conditions:
        return Finding(Status.CONDITIONAL, f"holds if {listed(conditions)}", found.verdict, used, conditions)
    return Finding(Status.PROVED, str(found.verdict.reason), found.verdict, used)


def _flag(task: Task, found: Attempt, used: Facts, *, fullest: bool) -> Finding | None:
    valued = any(value in used for value in task.context.values)
    if task.stance is Stance.DISOWNED or (valued and not task.context.values_are_near):
        return None
    if found.arithmetic:
        sure = task.stance.is_firm or (task.stance is Stance.RESTATED and valued)
        weight = Evidence.ENOUGH if sure and not any(rewrite in used for rewrite in task.context.rewrites) else Evidence.NONE
    else:
        weight = evidence(task, found)
    only_with_values = not fullest and bool(task.context.values) and found.failed
    if weight is Evidence.ENOUGH and (not found.failed or not (fullest or only_with_values) or any(r in used for r in task.context.rewrites) or not task.claim.ops.isdisjoint(FOREIGN - {"dots"})):
        weight = Evidence.NEEDS_REPAIR
    repair = correction(task, found, as_evidence=True) if weight is Evidence.NEEDS_REPAIR else None
    if weight is not Evidence.ENOUGH and repair is None:
        return None
    if not found.arithmetic and found.verdict.status is Status.SUSPECT:
        confirmed = attempt(replace(found.question, seconds=1, thorough=True))
        if confirmed.proved:
            return _verified(task, confirmed, used)
        if not confirmed.failed and repair is None and (repair := correction(task, found, as_evidence=True)) is None:
            return None
        found = confirmed if confirmed.failed else found
    if repair is None and not found.arithmetic:
        repair = correction(task, found, as_evidence=False)
    if why := excuse(task, found, repair):
        return _unproved(task, why, found.verdict)
    declared = {symbol for fact in task.context.declared for symbol in fact.free}
    certain = found.verdict.status is Status.REFUTED and task.claim.free <= declared and used == task.context.declared and not found.conditions
    hint = f"did you mean {found.correction}?" if found.correction else _hint(repair)
    message = _failure(task.claim, found.verdict)
    return Finding(Status.REFUTED if certain else Status.SUSPECT, message, found.verdict, used, found.conditions, hint)


def _hint(repair: Repair | None) -> str:
    if repair is None:
        return ""
    side = repair.claim.args[repair.side]
    shown = repair.claim if repair.new == repair.claim else side
    if shown.size > 30:
        shown = min((part for part in side.walk() if part.size > repair.new.size + 2 and any(p is repair.new for p in part.walk())), key=lambda part: part.size, default=side)
    return f"did you mean {latex(shown)}? With that the step is proved."
