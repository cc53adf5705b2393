"""From a task to the status of its step: a proof if there is one, and else a flag only on evidence."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, islice

from symverify.budget import within
from symverify.core.parts import subterms
from symverify.core.status import VERIFIED, Status
from symverify.engine.prepare import expand
from symverify.notes.judge import effort
from symverify.notes.judge.demands import demanded
from symverify.notes.judge.derived_laws import reductions
from symverify.notes.judge.failure import Failure
from symverify.notes.judge.findings import Finding, listed, unproved
from symverify.notes.judge.natures import obstacle
from symverify.notes.judge.own_context import in_own_context, inherited_meanings
from symverify.notes.judge.recast_attempts import GENERAL, Recasts, in_each_reading, is_consistent, restated
from symverify.notes.judge.setting import NO_PROOF, Attempt, Setting, ask
from symverify.notes.judge.weighing import weigh
from symverify.notes.names import PROBABILITY_OPERATORS, contains, is_closed, name_of
from symverify.notes.overlap import LIKELIEST, covering
from symverify.notes.tasks import Fact, Kind, Outcome, Posed, Reach, Source, Task
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import EXTREMA, INEQUALITIES, Facts, Node, make

_MOST_REDUCTIONS = 2


def judge(task: Task, seconds: float = 5) -> Outcome:
    return examine(task, seconds).outcome(task)


def examine(task: Task, seconds: float) -> Finding:
    if task.required:
        return demanded(task, seconds)
    try:
        finding = within(seconds, lambda: _examined(task))
    except InputError as error:
        return unproved(task, str(error).splitlines()[0])
    return finding or Finding(Status.UNDECIDED, "out of time", timed_out=True)


def _examined(task: Task) -> Finding:
    found = within(effort.further(task), partial(_by_derived_law, task)) or _in_either_context(task)
    if not isinstance(found, Finding):
        return weigh(found)
    if found.status in VERIFIED and (lost := _lost_arguments(task, found)):
        return unproved(task, f"its definitions do not show how it depends on {listed(lost)}")
    return found


def _by_derived_law(task: Task) -> Finding | None:
    for reduced, grounds, proviso in islice(reductions(task), _MOST_REDUCTIONS):
        found = outcome(reduced)
        if isinstance(found, Finding) and found.status in VERIFIED:
            formulas = {fact.formula for fact in found.used}
            found = replace(found, used=(*(fact for fact in task.facts if fact.formula in formulas), *grounds))
            message = f"holds if {proviso}" + f"; {listed(found.conditions)}" * bool(found.conditions)
            return replace(found, status=Status.CONDITIONAL, message=message) if proviso else found
    return None


def _in_either_context(task: Task) -> Finding | Failure:
    """What a name meant in an earlier passage is put in only if the step does not follow without that."""
    if not (meanings := inherited_meanings(task)):
        return outcome(task)
    found = outcome(in_own_context(task))
    if (isinstance(found, Finding) and found.status in VERIFIED) or not any(fact.direct for fact in meanings):
        return found
    return within(effort.INHERITED, partial(outcome, task)) or unproved(task, NO_PROOF)


def _lost_arguments(task: Task, proved: Finding) -> Facts:
    """With L(t) := f_t(x) and f_t(x) := w x, the w is a part of t, and L(a) is not L(b)."""
    meanings = tuple(
        fact.formula for fact in proved.used if fact.kind is Kind.DEFINITION and fact.source is not Source.DIRECTIVE
    )
    calls = [part for part in task.claim.walk() if part.op == "call"] if meanings else []
    pairs = [(a, b) for a, b in combinations(dict.fromkeys(calls), 2) if a.args[0] == b.args[0]]
    for a, b in pairs:
        if expand(a, meanings) == expand(b, meanings):
            arguments = (expand(make("tuple", *call.args[1:]), meanings) for call in (a, b))
            if len(set(arguments)) > 1:
                return tuple(x for x, y in zip(a.args[1:], b.args[1:], strict=False) if x != y)
    return ()


def outcome(task: Task) -> Finding | Failure:
    """A step is tried with more and more of its context, until it is proved."""
    claim = task.claim if task.posed is None else task.posed.at(task.claim.args[1])
    tried: list[tuple[Setting, Attempt]] = []
    for setting in _settings(task, claim):
        if reason := obstacle(task, setting.expanded):
            recasts = Recasts(task)
            return _further(task, recasts.alone, recasts.from_lines) or unproved(task, reason)
        seconds = (
            None if is_closed(setting.expanded) else effort.alone(task, setting.expanded, setting.given, setting.sieve)
        )
        if (found := in_each_reading(setting, seconds)).proved and is_consistent(task, found):
            return _verified(found) if task.posed is None else _solved(task, task.posed, setting, found)
        tried.append((setting, found))
    evaluated = tried.pop() if any(fact.kind is Kind.VALUE for fact in tried[-1][0].facts) else None
    failure = Failure(task, *tried[-1], evaluated)
    recasts = Recasts(task)
    is_false = failure.attempt.refuted and failure.setting.expanded.ops.isdisjoint(("call", "P", "opaque"))
    from_lines = partial(_from_lines, failure, (evaluated or tried[0])[0])
    if is_false:
        return _further(task, from_lines, recasts.from_lines) or failure
    return _further(task, recasts.alone, from_lines, recasts.from_lines) or failure


def _further(task: Task, *ways: Callable[[], Finding | None]) -> Finding | None:
    """The first proof in one of these ways, which share the work that is left for the step."""
    return within(effort.further(task), lambda: next(filter(None, (way() for way in ways)), None))


def _from_lines(failure: Failure, setting: Setting) -> Finding | None:
    """From the few lines that speak of all that changes, or else from all."""
    task = failure.task
    if not (lines := [fact for fact in task.facts if fact.kind is Kind.LINE]):
        return None
    facts = [fact for fact in setting.facts if fact.kind is not Kind.TERM]
    facts += [fact for fact in task.facts if not fact.direct and fact.kind in GENERAL]
    whole = Setting(task.claim, facts, task.wording, (), tuple(line.formula for line in lines))
    premises = [whole.in_full(line.formula) for line in lines]
    few = [lines[i] for i in covering(whole.expanded, premises, whole.given)] if task.claim.op != "approx" else []
    few = lines[:LIKELIEST] if not few and task.argued and task.claim.op in INEQUALITIES else few
    seconds = effort.with_premises(task, promising=bool(failure.explaining_lines))
    turns = [(few, effort.with_few(task))] * (len(few) < len(lines) or seconds < effort.with_few(task))
    for chosen, worth in (*turns, (lines, seconds)):
        if chosen and worth:
            setting = Setting(task.claim, facts, task.wording, (), tuple(line.formula for line in chosen))
            if (found := setting.attempt(worth, chosen)).proved and is_consistent(task, found):
                return replace(_verified(found), restates=restated(task, found.used))
    return None


def _settings(task: Task, claim: Node) -> Iterator[Setting]:
    """The meaning of a whole term can hide simple algebra, and a value a general truth, so each comes later."""
    facts = [fact for fact in task.facts if fact.direct and fact.kind in GENERAL]
    if (abstract := _without_objectives(claim, facts)) != facts:
        yield Setting(claim, abstract, task.wording)
    yield (setting := Setting(claim, facts, task.wording))
    if terms := [fact for fact in task.facts if fact.kind is Kind.TERM]:
        general = setting
        if (setting := Setting(claim, facts + terms, task.wording)).goal != general.goal:
            facts += terms
            yield setting
    values = [fact for fact in task.facts if fact.direct and fact.kind is Kind.VALUE and _is_evaluated(setting, fact)]
    # "If we double the sample" speaks of other numbers than those in hand.
    is_elsewhere = task.wording.qualified and any(
        f.reach is not Reach.SENTENCE and is_closed(f.formula.args[1]) for f in values
    )
    if values and not is_elsewhere:
        setting = Setting(claim, facts + values, task.wording)
        # The values of an earlier example show nothing about a formula that still has a letter.
        if is_closed(setting.expanded) or not any(fact.is_presumed for fact in values):
            yield setting


def _without_objectives(claim: Node, facts: list[Fact]) -> list[Fact]:
    """A bound by an extremum of risks seldom depends on what the risks are."""
    if claim.op not in INEQUALITIES or not claim.ops.isdisjoint(PROBABILITY_OPERATORS | {"opaque"}):
        return facts
    extrema = [part for part in subterms(claim, *(fact.formula for fact in facts)) if part.op in EXTREMA]
    objectives = {part.args[0] for part in subterms(*extrema) if part.op == "call"}

    def is_risk(formula: Node) -> bool:
        left, right = formula.args[0], formula.args[-1]
        return formula.op == "define" and left.op == "call" and left.args[0] in objectives and "call" in right.ops

    return [fact for fact in facts if not (fact.formula.args and is_risk(fact.formula))]


def _is_evaluated(setting: Setting, value: Fact) -> bool:
    """A formula with the symbol on both sides is general, and no value makes it true."""
    name = name_of(value.formula.args[0])
    return not any(all(contains(side, name) for side in claim.args) for claim in (setting.claim, setting.expanded))


def _verified(found: Attempt) -> Finding:
    if found.conditions:
        return Finding(
            Status.CONDITIONAL, f"holds if {listed(found.conditions)}", found.verdict, found.used, found.conditions
        )
    return Finding(Status.PROVED, str(found.verdict.reason), found.verdict, found.used)


def _solved(task: Task, posed: Posed, setting: Setting, found: Attempt) -> Finding:
    """That the value solves the equation. Any value solves an identity, and which root is meant is not checked."""
    general = Setting(
        posed.equation,
        [f for f in setting.facts if f.formula.args[:1] != (posed.unknown,) or f.kind is Kind.HYPOTHESIS],
        task.wording,
    )
    if not general.sieve.fails:
        return unproved(task, "")
    if posed.unique:
        only = make("eq", posed.unknown, task.claim.args[1])
        if (
            ask(only, (*general.stated, *general.presumed, posed.equation), effort.LOOK).verdict.status
            is Status.REFUTED
        ):
            return unproved(task, "")
    finding = _verified(found)
    return replace(
        finding, message=f"it solves {plain(posed.equation)}" + f", and {finding.message}" * bool(finding.conditions)
    )
