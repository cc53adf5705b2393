"""The search for what the author meant. Numbers sift the edits, and the engine must prove the one that is shown."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

from symverify.core.algebra import SATISFYING
from symverify.core.budget import within
from symverify.core.parts import ARITHMETIC
from symverify.engine.prepare import expander
from symverify.notes.attempts import Attempt, attempt, explicit
from symverify.notes.conventions import MATRIX_OPERATORS
from symverify.notes.effort import GLANCE, LOOK, STUDY
from symverify.notes.evidence import convinces
from symverify.notes.models.model import models
from symverify.notes.names import MOMENTS, is_abstract, is_closed
from symverify.notes.repairs import Repair, repairs
from symverify.notes.tasks import Task
from symverify.numeric.floats import approximate, compile_float
from symverify.syntax.errors import InputError
from symverify.syntax.printer import latex
from symverify.syntax.tree import COMPARISONS, FALSE, Node, substitute

_MOST_PROOFS = 16
_MOST_GUESSES = 40
_SHORT = 36
_EXPLICIT = ARITHMETIC | COMPARISONS | {"piecewise", "indicator", "and", "or", "sum", "product", "derivative"}
_CHANCE = MOMENTS | {"P"}
# The number of edits that are sifted, times the size of the step.
_SIFTING = 16_000


class Sieve:
    """Tells, where numbers can, whether an edit of a failing step seems to hold."""

    def __init__(self, found: Attempt) -> None:
        claim = found.expanded
        self.found, self.expanded = found, expander(found.hypotheses)
        self.witness = {x: value for x, value in found.verdict.witness if is_closed(value)}
        self.place = [approximate(value) for value in self.witness.values()]
        # The conditions of a step that is defined nowhere would leave no points.
        facts = explicit(found.question.facts if found.verdict.undefined == FALSE else found.hypotheses)
        self.models = [model for model in models(claim, facts) if not model.holds(claim)]
        self.known = _moments(found)
        lawless = tuple(fact for fact in facts if fact.op != "sim" and fact.ops.isdisjoint(_CHANCE))
        worked = substitute(claim, self.known) if self.known else claim
        self.worked = [model for model in models(worked, lawless) if not model.holds(worked)] if self.known else []

    def passes(self, repair: Repair) -> bool | None:
        claim = self.expanded(repair.claim)
        seems = [model.holds(claim) for model in self.models]
        is_decisive = bool(self.models) and self.models[-1].exact
        if self.worked and (worked := substitute(claim, self.known)).ops.isdisjoint(_CHANCE):
            seems, is_decisive = [*seems, *(model.holds(worked) for model in self.worked)], True
        if not any(seems) and is_decisive:
            return False
        at_witness = None if any(seems) and claim.op == "eq" else self._at_witness(claim, repair.side)
        return (any(seems) or None) if at_witness is None else at_witness

    def _at_witness(self, claim: Node, side: int) -> bool | None:
        """The other side keeps the value that the counterexample gave it, however hard that was to find."""
        values, edited = self.found.verdict.sides, claim.args[side]
        if (
            len(values) != 2
            or not edited.free <= self.witness.keys()
            or not edited.ops <= _EXPLICIT
            or claim.ops & MATRIX_OPERATORS
        ):
            return None
        sides = [approximate(values[1 - side]), compile_float(edited, [*self.witness])(self.place)]
        if not all(map(math.isfinite, sides)):
            return None if math.isnan(sides[0]) else False
        left, right = sides if side else sides[::-1]
        sign = 0 if math.isclose(left, right, abs_tol=1e-14) else 1 if left > right else -1
        return sign in SATISFYING.get(claim.op, (0,))


def _moments(found: Attempt) -> dict[Node, Node]:
    """The value of each moment and probability in the step, if the laws and moments that are given settle them all."""
    facts = tuple(fact for fact in found.hypotheses if fact.op != "define")
    if found.expanded.ops & MATRIX_OPERATORS or not any(fact.op == "sim" or fact.op == "eq" for fact in facts):
        return {}
    values = {}
    for part in (part for part in found.expanded.walk() if part.op in _CHANCE):
        from symverify.stats.random.compute import compute

        try:
            value = compute(part, facts).value
        except InputError:
            return {}
        if value is None or value.ops & _CHANCE:
            return {}
        values[part] = value
    return values


def correction(task: Task, found: Attempt, *, as_evidence: bool) -> Repair | None:
    """One small edit after which the step is proved. More is tried for a step that is flagged in any case."""
    as_a_test = 0.25 if found.expanded.size <= 3 * _SHORT else 0.08
    seconds = 1.5 if is_abstract(found.expanded) else as_a_test if as_evidence else 0.4
    return within(seconds, lambda: _search(task, found, as_evidence))


def _search(task: Task, found: Attempt, as_evidence: bool) -> Repair | None:
    question = found.question
    for repair, likely in _candidates(task, found, as_evidence):
        thorough = likely and question.claim.op == "eq"
        trial = attempt(
            replace(
                question,
                claim=repair.claim,
                seconds=STUDY if likely or is_abstract(found.expanded) else GLANCE,
                thorough=thorough,
            )
        )
        # An edit that shrinks the domain may leave only points at which anything holds.
        narrower = found.failed and any(
            c.op not in ("ne", "lt") and c not in found.conditions for c in trial.conditions
        )
        if trial.proved and (likely or not narrower):
            return repair
    return None


def _candidates(task: Task, found: Attempt, as_evidence: bool) -> Iterator[tuple[Repair, bool]]:
    """The edits that numbers speak for, and then a few of those that they cannot judge."""
    sieve, claim = Sieve(found), found.question.claim
    worth_guessing = found.failed and found.question.seconds >= LOOK and claim.size <= _SHORT
    guesses = (
        _MOST_GUESSES if not as_evidence else _MOST_GUESSES // 4 * (1 + is_abstract(found.expanded)) * worth_guessing
    )
    if not (sieve.models or sieve.worked or sieve.witness or guesses):
        return
    # Against a step that may yet be true, or whose sides differ in much else, only the slightest edits count.
    has_failed = found.failed or found.verdict.undefined == FALSE or bool(sieve.known)
    is_close = len(claim.args[0].free ^ claim.args[1].free) <= 1 or claim != found.expanded or claim.size <= _SHORT
    offered = repairs(claim) if has_failed and is_close else takewhile(lambda edit: edit.slight, repairs(claim))
    is_balanced = claim.size <= 3 * _SHORT and (bool(sieve.known) or claim.args[0].free == claim.args[1].free)
    most = max(_SIFTING // found.expanded.size, 100) * (3 if is_balanced or not as_evidence else 1)
    untested, proofs = [], 0
    for repair in islice(offered, most):
        seems = sieve.passes(repair)
        if seems is False or (
            as_evidence and (seems or len(untested) < 4 * guesses) and not convinces(task, found, repair)
        ):
            continue
        if seems and (proofs := proofs + 1) <= (3 if sieve.models and claim.op == "eq" else _MOST_PROOFS):
            yield repair, True
        elif seems is None and len(untested) < 4 * guesses and (repair.slight or repair.side == 1):
            untested.append(repair)
    yield from ((repair, False) for repair in sorted(untested, key=lambda repair: -repair.side)[:guesses])


def hint(repair: Repair) -> str:
    """The corrected side, or the smallest part of a long one that shows where the edit is."""
    shown = repair.claim if repair.new == repair.claim else repair.claim.args[repair.side]
    if shown.size > _SHORT:
        around = [p for p in shown.walk() if p.size > repair.new.size + 2 and any(q is repair.new for q in p.walk())]
        shown = min(around, key=lambda part: part.size, default=shown)
    return f"did you mean {latex(shown)}? With that the step is proved."
