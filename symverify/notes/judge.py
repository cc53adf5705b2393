"""From a task to the status of its step."""

from collections.abc import Iterator
from dataclasses import replace

from symverify.budget import within
from symverify.core.status import Status
from symverify.engine.prepare import expand
from symverify.notes.attempts import Attempt, Question, ask, attempt, in_base
from symverify.notes.congruence import essential
from symverify.notes.findings import Finding, failure, listed, unproved, verified
from symverify.notes.flags import flag
from symverify.notes.names import contains, head, is_abstract, is_closed, is_variable, mentions, name_of
from symverify.notes.roots import as_solution
from symverify.notes.rounding import to_precision
from symverify.notes.tasks import Outcome, Posed, Snapshot, Stance, Task
from symverify.notes.triage import hopeless
from symverify.syntax.errors import InputError
from symverify.syntax.printer import latex, plain
from symverify.syntax.tree import BINDERS, FALSE, Facts, Node, num, substitute


def judge(task: Task, seconds: float = 5) -> Outcome:
    return examine(task, seconds).outcome


def examine(task: Task, seconds: float) -> Finding:
    if task.required:
        return _demanded(task, seconds)
    finding = within(seconds, lambda: _solved(task, task.posed, seconds) if task.posed else _volunteered(task, seconds))
    return finding or Finding(Status.UNDECIDED, "out of time", timed_out=True)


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
    if task.stance is Stance.EXPECTED_FALSE and status is Status.REFUTED:
        return Finding(Status.PROVED, "false, as expected", verdict, used)
    if task.stance is Stance.EXPECTED_FALSE and status is Status.PROVED:
        return Finding(Status.REFUTED, "expected to be false, but it is proved", verdict, used)
    if status is Status.PROVED and used != context.declared:
        message = f"holds if {listed(prose)}, which no directive declares"
        return Finding(Status.CONDITIONAL, message, verdict, context.declared, prose)
    if status is Status.REFUTED:
        return Finding(status, failure(claim, verdict), verdict, used)
    lacking = verdict.undefined if verdict.undefined != FALSE else None
    hint = "" if lacking is None else f"it needs the directive: assume {latex(lacking)}"
    return Finding(status, str(verdict.reason), verdict, used, hint=hint, timed_out=verdict.timed_out)


def _solved(task: Task, posed: Posed, seconds: float) -> Finding:
    found = None
    for question in _questions(replace(task, claim=posed.at(task.claim.args[1])), seconds):
        if (found := attempt(question)).proved:
            break
    return unproved(task, "") if found is None else as_solution(task, posed, found)


def _volunteered(task: Task, seconds: float) -> Finding:
    """A step of the text is tried with more and more of its context, until it is proved."""
    questions = list(_questions(task, seconds))
    attempts: list[Attempt] = []
    held: Node | None = None
    for question in questions:
        attempts.append(attempt(question))
        if attempts[-1].proved and (held := _held_constant(task, question)) is None:
            return verified(attempts[-1])
        # More context makes a hard question harder, unless it turns it into arithmetic.
        hard = sum(found.verdict.timed_out + (found.verdict.status is Status.UNDECIDED) for found in attempts)
        if hard > 1 and not questions[-1].values:
            break
    if not attempts:
        return unproved(task, hopeless(task.claim, task.context) or "too little is known about its terms")
    if held is not None:
        return unproved(task, f"it holds if {plain(held)} is held constant, but the text lets that vary")
    last = attempts[-1]
    general = max((i for i, question in enumerate(questions) if not question.values), default=0)
    for number, found in reversed(list(enumerate(attempts))):
        is_between = 0 < number < min(general, len(attempts) - 1)
        if not is_between and (finding := flag(task, found, fullest=number >= general)):
            return finding
    if last.verdict.status is Status.NUMERIC and task.stance.is_firm:
        return Finding(Status.NUMERIC, str(last.verdict.reason), last.verdict, last.question.used, last.conditions)
    reason = "it does not follow from what was read, and may rest on something else in the text"
    return unproved(task, reason if last.failed else str(last.verdict.reason), last.verdict)


def _held_constant(task: Task, question: Question) -> Node | None:
    """A symbol whose meaning the question left out, and which moves with a variable of a binder or derivative."""
    claim, context = question.claim, task.context
    slopes = [part.args[1] for part in claim.walk() if part.op in ("derivative", "gradient") and part.args[1:]]
    if not slopes and claim.ops.isdisjoint(BINDERS):
        return None
    meanings = [f for f in (*context.stated, *context.values, *context.natures) if f.op == "define"]
    for name, body in (f.args for f in context.stated if f.op == "define" and len(f.args[1].free) == 1):
        # With v = s^2, a derivative in v does not leave s alone.
        if name in slopes and name not in body.free and body.free <= claim.free:
            return next(iter(body.free))
    for name, body in (f.args for f in meanings if f not in question.facts and is_variable(f.args[0])):
        body = expand(body, tuple(fact for fact in meanings if fact not in context.natures))
        for part in claim.walk():
            moving = part.args[1:] if part.op in ("derivative", "gradient") else part.bound
            if any(
                name != x and mentions(body, x) and x not in name.args and mentions(part.args[0], name) for x in moving
            ):
                return name
    return None


def _questions(task: Task, seconds: float) -> Iterator[Question]:
    """Definitions can hide simple algebra, and an example's values can hide a general truth, so each comes later."""
    context, claim = task.context, task.claim
    given = tuple(fact for fact in context.stated if fact.op != "define")
    definitions = tuple(fact for fact in context.stated if fact.op == "define")
    defined = {head(fact.args[0]) for fact in definitions}
    explicit = tuple(fact for fact in definitions if fact.args[0].op != "call" or _functions(fact) <= defined)
    levels: list[tuple[Facts, Facts, Facts]] = [
        ((), (), ()),
        (explicit, (), ()),
        (definitions, (), ()),
        (definitions, context.rewrites, ()),
        (definitions, context.rewrites, context.values),
    ]
    if any(map(is_abstract, explicit)):  # bounds over a class hold whatever the functions are
        levels = [(explicit, (), ()), (explicit, (), context.values)]
    needs_definitions = (
        len(levels) > 2 and claim.op == "eq" and not defined.isdisjoint(claim.args[0].free ^ claim.args[1].free)
    )
    for chosen, rewrites, values in dict.fromkeys(levels[needs_definitions:]):
        valued = {value.args[0] for value in values}
        facts = (*context.declared, *given, *(fact for fact in chosen if fact.args[0] not in valued), *values)
        presumed = tuple(fact for fact in context.presumed if valued.isdisjoint(fact.args[:1]))
        rewritten = _rewritten(claim, rewrites)
        if values and not context.values_are_near and _is_general(rewritten, values, facts):
            continue
        if not hopeless(rewritten, Snapshot(stated=facts, presumed=presumed)):
            goal = essential(rewritten, facts + presumed)
            question = Question(goal, facts, presumed, rewrites, values, task.rounded, seconds, task.stance.is_firm)
            yield in_base(question, num(2)) if task.base == num(2) else question


def _is_general(claim: Node, values: Facts, facts: Facts) -> bool:
    """Whether the claim says more than the values of an earlier example could show."""
    if claim.op not in ("eq", "approx") or any(
        all(contains(side, name_of(value.args[0])) for side in claim.args) for value in values
    ):
        return True
    try:
        return any(is_closed(value.args[1]) for value in values) and bool(expand(claim, facts).free)
    except InputError:
        return True


def _functions(formula: Node) -> set[Node]:
    return {head(part) for part in formula.walk() if part.op == "call"}


def _rewritten(claim: Node, rewrites: Facts) -> Node:
    table = {fact.args[0]: fact.args[1] for fact in rewrites}
    for _ in range(min(len(table), 3)):
        claim = substitute(claim, table)
    return claim
