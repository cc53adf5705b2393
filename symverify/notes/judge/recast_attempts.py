"""The attempts at a step in its other forms, and the tests that every proof in a note must pass."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

from symverify.budget import within
from symverify.core.algebra import canonical
from symverify.core.no_method import NoMethod
from symverify.core.status import Status
from symverify.core.verdict import undecided
from symverify.notes.judge import effort
from symverify.notes.judge.block_matrices import by_blocks
from symverify.notes.judge.changed_parts import changed_parts, substitutions, with_premises
from symverify.notes.judge.findings import Finding, listed
from symverify.notes.judge.natures import obstacle
from symverify.notes.judge.readings import CONSTANT, rivals
from symverify.notes.judge.recasting import Recast, by_densities
from symverify.notes.judge.rewritings import put_in, relation_of
from symverify.notes.judge.setting import Attempt, Setting
from symverify.notes.names import head, is_closed
from symverify.notes.overlap import LIKELIEST, covering
from symverify.notes.tasks import Fact, Kind, Reach, Source, Task
from symverify.syntax.errors import InputError
from symverify.syntax.tree import COMPARISONS, FALSE, INEQUALITIES, Node, substitute, sym

GENERAL = (Kind.DEFINITION, Kind.HYPOTHESIS)
_MOST_PARTS, _MOST_SIFTED = 2, 6


class Recasts:
    """A proof that is found in this way is conditional: at the least, what was left out must be defined."""

    def __init__(self, task: Task) -> None:
        self.task, claim = task, task.claim
        facts = tuple(
            f for f in task.facts if f.kind in (*GENERAL, Kind.TERM) or (f.kind, f.formula.op) == (Kind.NATURE, "sim")
        )
        # With T = T(X), the T under a mean is the T(x) under an integral.
        applied = {part.args[0] for part in claim.walk() if part.op == "call"}
        statistics = (f.args for f in task.formulas(Kind.NATURE) if f.op == "define" and f.args[0] in applied)
        claim = put_in(claim, {name: body for name, body in statistics if body.args[:1] == (name,)})
        self.step = Recast(claim, facts, tuple((f.formula, f) for f in task.facts if f.kind is Kind.LINE))
        self.moving = task.wording.variables if claim.op == "propto" or CONSTANT in claim.free else ()

    @cached_property
    def _forms(self) -> list[Recast]:
        claim = self.task.claim
        if self.task.posed is not None or claim.op not in ("eq", "propto", *INEQUALITIES) or is_closed(claim):
            return []
        return [*by_blocks(self.step), *by_densities(self.step)]

    def alone(self) -> Finding | None:
        return _first(lambda: (found for form in self._forms for found in self._by_parts(iter([form]))))

    def from_lines(self) -> Finding | None:
        def findings() -> Iterator[Finding | None]:
            for form in (form for form in self._forms if form.premises):
                yield from self._by_parts(substitutions(form))
                yield self._by_premises(form)

        return _first(findings)

    def _by_parts(self, forms: Iterator[Recast]) -> Iterator[Finding | None]:
        parts = islice((part for form in forms for part in changed_parts(form, self.moving)), _MOST_SIFTED)
        settings = ((part, setting) for part in parts if (setting := self._setting(part)) is not None)
        for part, setting in islice((pair for pair in settings if not pair[1].sieve.fails), _MOST_PARTS):
            yield self._finding(part, in_each_reading(setting, effort.LOOK if setting.sieve.verdict else effort.GLANCE))

    def _by_premises(self, form: Recast) -> Finding | None:
        part = with_premises(form, self.moving)
        names = {head(f.formula.args[0]) for f in form.facts if f.formula.op == "define" and f not in part.used}
        names |= {head(value.args[0]) for value in self.task.formulas(Kind.VALUE)}
        if form is self.step and names.isdisjoint(part.claim.free) and not part.extra:
            return None  # nothing but hypotheses was left out
        chosen = covering(part.claim, [premise for premise, _ in part.premises], ())
        chosen = chosen or list(range(LIKELIEST if self.task.argued and self.task.wording.display else 0))
        few = [pair for i, pair in enumerate(part.premises) if i in chosen or pair[1] is None]
        lines = {Fact(premise, Kind.LINE, Source.FORMULA, Reach.ARGUMENT): line for premise, line in few}
        if not lines or (setting := self._setting(part)) is None:
            return None
        return self._finding(part, setting.attempt(effort.with_few(self.task), list(lines)), lines)

    def _setting(self, part: Recast) -> Setting | None:
        facts = [fact for fact in part.facts if fact.kind is Kind.HYPOTHESIS]
        setting = Setting(part.claim, facts, self.task.wording, part.extra, tuple(x for x, _ in part.premises))
        return None if obstacle(self.task, setting.expanded) else setting

    def _finding(self, part: Recast, found: Attempt, lines: dict[Fact, Fact | None] | None = None) -> Finding | None:
        task = self.task
        used = tuple(filter(None, ((lines or {}).get(fact, fact) for fact in (*part.used, *found.used))))
        if not found.proved or not is_consistent(task, replace(found, used=used)):
            return None
        whole = Setting(task.claim, [fact for fact in task.facts if fact.direct and fact.kind in GENERAL], task.wording)
        if not whole.admits(whole.needs):
            return None
        conditions = (*map(part.shown, found.conditions), *(fact.formula for fact in part.used if fact.is_presumed))
        message = f"holds if {part.proviso}" + f"; {listed(conditions)}" * bool(conditions)
        verdict = found.verdict.map(part.shown)
        return Finding(Status.CONDITIONAL, message, verdict, used, conditions, restates=restated(task, used))


def _first(findings: Callable[[], Iterator[Finding | None]]) -> Finding | None:
    with suppress(InputError, NoMethod):
        return within(effort.STUDY, lambda: next(filter(None, findings()), None))
    return None


def is_consistent(task: Task, found: Attempt) -> bool:
    """A proof may not take for granted what the values in hand rule out, nor use an equation that is now denied.

    Nor may it cancel the "+ const" of one line against that of another.
    """
    relations = [relation_of(fact.formula) for fact in found.used]
    ends = [r.args[1].args[-1] for r in relations if r.op in ("eq", "define") and r.args[1].op == "add"]
    if any(ends.count(constant) > 1 for constant in {CONSTANT, sym("C")} - task.claim.free):
        return False
    equal = {frozenset(relation.args) for relation in relations if relation.op in ("eq", "define")}
    if any(fact.op in ("ne", "lt", "gt") and frozenset(fact.args) in equal for fact in task.formulas(Kind.HYPOTHESIS)):
        return False
    values = {f.formula.args[0]: f.formula.args[1] for f in task.facts if f.kind is Kind.VALUE and not f.is_presumed}
    conditions = (substitute(fact, values) for fact in found.conditions if values and fact.op in COMPARISONS)
    return all(canonical(condition) != FALSE for condition in conditions)


def in_each_reading(setting: Setting, seconds: float | None = None) -> Attempt:
    """A proof must hold under the rival readings of its letters too."""
    found = setting.attempt(seconds or None)
    for reading, (claim, *facts) in rivals(setting.goal, setting.stated) if found.proved else ():
        if not Setting(claim, [], setting.wording, tuple(facts)).attempt(effort.LOOK).proved:
            return Attempt(undecided("it was not shown to hold if {}", reading))
    return found


def _says_the_same(claim: Node, line: Node) -> bool:
    return set(map(canonical, relation_of(line).args)) == set(map(canonical, claim.args))


def restated(task: Task, used: tuple[Fact, ...]) -> Fact | None:
    """The line, among those used, that says no more than the claim."""
    return next((fact for fact in used if fact.kind is Kind.LINE and _says_the_same(task.claim, fact.formula)), None)
