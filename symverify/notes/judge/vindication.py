"""What would make a step right after all: another reading, another statement nearby, or a range left unsaid."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symverify.core.parts import free_in, made_strict
from symverify.engine.printed import printed
from symverify.notes.judge.effort import LOOK
from symverify.notes.judge.failure import Evidence, Failure
from symverify.notes.judge.readings import CONSTANT, rivals, variants
from symverify.notes.judge.rounding import decimals
from symverify.notes.judge.setting import Setting
from symverify.notes.names import MOMENTS, arrays, family, head, is_capital, is_closed, is_variable, members, variables
from symverify.notes.prose.lexicon import has
from symverify.notes.tasks import Kind, Source
from symverify.numeric.floats import approximate
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import COMPARISONS, INEQUALITIES, Facts, Node, make

_SIGN_SENSITIVE = frozenset(
    {"abs", "sqrt", "root", "sign", "min", "max", "piecewise", "indicator", "floor", "ceil", "integral", "limit"}
    | {"inf", "sup", "min_over", "max_over"}
)
# The laws whose last parameter is a rate in some books and a scale in others.
_RATE_OR_SCALE = ("Exponential", "Gamma")


def vindication(failure: Failure, evidence: Evidence) -> str:
    """Why the step may be right, or an empty string."""
    if _is_rounding(failure, evidence):
        return "the two sides differ by no more than the rounding of their decimals"
    for why, setting in _alternatives(failure, evidence):
        with suppress(InputError):
            seems = setting.sieve.holds(setting.expanded)
            if (seems and setting.sieve.is_telling(failure.setting.sieve)) or setting.attempt(
                None if seems is False else LOOK
            ).proved:
                return why
    return ""


def _is_rounding(failure: Failure, evidence: Evidence) -> bool:
    """Arithmetic has its own rules, unless the sentence has words that were not understood."""
    setting, attempt = failure.evaluated or (failure.setting, failure.attempt)
    numbers = filter(None, map(printed, decimals(setting.expanded)))
    play = float(sum(number.unit / abs(number.value) for number in numbers if abs(number.value) > 10 * number.unit))
    if not play or (attempt.reckoning is not None and not setting.wording.qualified):
        return False
    exact = (
        [tuple(map(approximate, evidence.verdict.sides))]
        if evidence.verdict is not None and len(evidence.verdict.sides) == 2
        else []
    )
    sides = exact or setting.sieve.sides(make("eq", *setting.expanded.args))
    return bool(sides) and abs(sides[0][0] - sides[0][1]) <= play * abs(sides[0][0])


def _alternatives(failure: Failure, evidence: Evidence) -> Iterator[tuple[str, Setting]]:
    task, setting = failure.task, failure.evaluated[0] if failure.evaluated else failure.setting
    for claim in variants(task.claim, task.wording) if task.posed is None else ():
        yield f"it holds if it is read as {plain(claim)}", setting.varied(claim)
    for reading, (claim, *facts) in rivals(setting.goal, setting.stated):
        yield f"it holds if {reading}", Setting(claim, [], task.wording, tuple(facts))
    for x in task.wording.variables if len(task.wording.variables) > 1 else ():
        alone = Setting(setting.claim, setting.facts, replace(task.wording, variables=(x,)))
        yield f"it holds as a function of {plain(x)}", alone
    if is_closed(task.claim):
        return
    if (
        task.wording.variables
        and task.claim.op == "eq"
        and (evidence.repair is None or evidence.repair.kind in ("factor", "term"))
    ):
        left, right = task.claim.args
        for claim in (make("eq", left, right + CONSTANT), make("propto", left, right)):
            yield "it holds up to a constant", setting.varied(claim)
    named = free_in(
        *(fact.args[0] for fact in task.formulas(Kind.NATURE) if fact.args[1].name in ("rate", "scale", "mean"))
    )
    for fact in setting.facts:
        if (other := _reparametrised(fact.formula)) is not None and other.args[1].free.isdisjoint(named):
            rest = [each for each in setting.facts if each is not fact]
            yield f"it holds if the law is {plain(other.args[1])}", Setting(setting.claim, rest, task.wording, (other,))
    if setting.claim.op == "sim" and (other := _reparametrised(setting.claim, always=True)) is not None:
        changed = [replace(f, formula=_reparametrised(f.formula, always=True) or f.formula) for f in setting.facts]
        yield "it holds if the laws have their other parameters", Setting(other, changed, task.wording)
    for fact in (fact for fact in setting.facts if fact.formula.op == "define" and fact.source is not Source.DIRECTIVE):
        rest = [each for each in setting.facts if each is not fact]
        yield f"it holds if {plain(fact.formula.args[0])} is held fixed", Setting(setting.claim, rest, task.wording)
    numbers = [f for f in task.formulas(Kind.VALUE) if is_closed(f.args[1]) and f not in setting.stated]
    if numbers and evidence.repair is None:
        yield "it holds for the values of an example", setting.varied(extra=tuple(numbers))
    for said in task.formulas(Kind.QUALIFIED):
        why = f"it holds if {plain(said)}, which the text says nearby"
        if said.op in ("eq", "define"):
            yield from ((why, other) for other in failure.under(said))
        if said.op != "define":
            yield why, setting.varied(extra=(said,))
    limits = tuple(said for said in task.formulas(Kind.QUALIFIED) if said.op in INEQUALITIES)
    for bounds in _unsaid(setting):
        bounds += limits
        yield f"it holds if {', '.join(map(plain, bounds))}, which the text leaves open", setting.varied(extra=bounds)


def _reparametrised(fact: Node, *, always: bool = False) -> Node | None:
    """With the rate as a scale, or the variance as a standard deviation: `always`, or if it is not worked out."""
    law = fact.args[1] if fact.op == "sim" else fact
    if law.op == "law" and law.name in _RATE_OR_SCALE:
        return fact.with_args([fact.args[0], law.with_args([*law.args[:-1], 1 / law.args[-1]])])
    if law.op == "law" and law.name == "Normal" and len(law.args) == 2 and (always or law.args[1].op in ("num", "sym")):
        return fact.with_args([fact.args[0], law.with_args([law.args[0], law.args[1] ** 2])])
    return None


def _unsaid(setting: Setting) -> Iterator[Facts]:
    """The hypotheses that authors most often leave out."""
    claim, given = setting.expanded, setting.given
    matrices = arrays(claim, given)
    sized = [fact.args[1].args[1] for fact in given if fact.op == "in" and fact.args[1].op == "pow"]
    if not any(size.op == "cartesian" and len(set(size.args)) > 1 for size in sized) or len(matrices) > 2:
        yield from ((has(x, "symmetric"),) for x in variables(claim) if head(x) in matrices and is_capital(x))
    if claim.op in ("lt", "gt"):
        yield tuple(made_strict(fact) for fact in given if fact.op in ("le", "ge"))
    yield from (
        (make("le", *part.args[::-1]),)
        for part in claim.walk()
        if part.op == "binomial" and part.free <= claim.free and part.args[1].free
    )
    bounds = [fact for fact in given if fact.op in (*INEQUALITIES, "in", "sim") and fact not in setting.needs]
    ranged = {family(x) for fact in bounds for side in fact.args for x in members(side)}
    skipped = matrices | free_in(
        *(fact.args[0] for fact in given if fact.op in COMPARISONS and fact.args[0].op in MOMENTS)
    )
    free = [x for x in variables(claim) if is_variable(x) and family(x) not in ranged and head(x) not in skipped]
    has_root = any(part.op == "pow" and part.args[1].op not in ("num", "neg") for part in claim.walk())
    is_series = any(part.op == "sum" and part.args[3].op == "const" for part in claim.walk())
    if free and (claim.op != "eq" or has_root or is_series or claim.ops & _SIGN_SENSITIVE):
        yield tuple(bound for x in free for bound in (make("gt", x, 0), make("lt", x, 1)))
        yield tuple(make("gt", x, 1) for x in free)
