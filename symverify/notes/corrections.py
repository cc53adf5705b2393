"""The search for what the author meant. Numbers sift the edits, and the engine must prove the one that is shown."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

from symverify.core.algebra import SATISFYING
from symverify.core.budget import within
from symverify.core.parts import ARITHMETIC, free_in, outermost
from symverify.engine.prepare import expander
from symverify.notes.attempts import Attempt, attempt, explicit
from symverify.notes.conventions import MATRIX_OPERATORS
from symverify.notes.effort import GLANCE, LOOK, STUDY
from symverify.notes.evidence import Evidence, convinces
from symverify.notes.models.model import models
from symverify.notes.moments import lawless, worked_out
from symverify.notes.names import CHANCE, FOREIGN, IDENTITIES, is_abstract, is_closed, symbols
from symverify.notes.repairs import Repair, repairs
from symverify.notes.tasks import Stance, Task
from symverify.notes.triage import strays
from symverify.numeric.floats import approximate, compile_float
from symverify.syntax.printer import latex
from symverify.syntax.tree import COMPARISONS, FALSE, Node, substitute

_MOST_PROOFS = 16
_MOST_GUESSES = 40
_SHORT = 36
_EXPLICIT = ARITHMETIC | COMPARISONS | {"piecewise", "indicator", "and", "or", "sum", "product", "derivative"}
_MOST_EDITS = 1500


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
        self.faithful = models(claim, facts)[-1]
        self.known = worked_out(claim, found.given)
        self.reduced = worked = substitute(claim, self.known) if self.known else claim
        self.worked = (
            [model for model in models(worked, lawless(facts)) if not model.holds(worked)] if self.known else []
        )

    @property
    def is_exact(self) -> bool:
        """Whether the step really fails in a model, so that an edit which holds there is likely to be true."""
        return self.faithful.exact and self.faithful in self.models

    def passes(self, repair: Repair) -> bool | None:
        claim = self.expanded(repair.claim)
        seems = [model.holds(claim) for model in self.models]
        # An order of factors makes no difference to matrices of size 1, but its repair must hold for them too.
        is_decisive = self.is_exact or (self.faithful.exact and self.faithful.holds(claim) is False)
        if self.worked and all(part in self.known for part in outermost(claim, CHANCE)):
            worked = substitute(claim, self.known)
            seems, is_decisive = [*seems, *(model.holds(worked) for model in self.worked)], True
        if (not any(seems) and is_decisive) or (any(seems) and self._is_vacuous(claim)):
            return False
        at_witness = None if any(seems) and claim.op == "eq" else self._at_witness(claim, repair.side)
        return (any(seems) or None) if at_witness is None else at_witness

    def _is_vacuous(self, claim: Node) -> bool:
        """Whether it makes both sides vanish, although neither was written as 0."""
        sides = [model.sides(claim) for model in self.models]
        is_nought = bool(sides) and all(len(left) and (abs(left) + abs(right)).max() < 1e-12 for left, right in sides)
        return is_nought and all(side.free for side in self.found.question.claim.args)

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


def correction(task: Task, found: Attempt, weight: Evidence) -> Repair | None:
    """One small edit after which the step is proved. More is tried for a step that is flagged in any case."""
    as_a_test = 0.25 if found.expanded.size <= 3 * _SHORT else 0.08
    seconds = 1.5 if is_abstract(found.expanded) else as_a_test if weight < Evidence.ENOUGH else 0.4
    return within(seconds, lambda: _search(task, found, weight))


def _search(task: Task, found: Attempt, weight: Evidence) -> Repair | None:
    question = found.question
    for repair, likely in _candidates(task, found, weight):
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


def _candidates(task: Task, found: Attempt, weight: Evidence) -> Iterator[tuple[Repair, bool]]:
    """The edits that numbers speak for, and then a few of those that they cannot judge."""
    sieve, claim, as_evidence = Sieve(found), found.question.claim, weight < Evidence.ENOUGH
    guesses = _guesses(found, sieve, weight)
    if not (sieve.models or sieve.worked or sieve.witness or guesses):
        return
    untested: list[Repair] = []
    proofs = 3 if sieve.is_exact and claim.op == "eq" else _MOST_PROOFS
    for repair in _offered(task, found, sieve, weight):
        seems = sieve.passes(repair)
        is_guess = seems is None and len(untested) < 4 * guesses and (repair.slight or repair.side == 1)
        # Of the digits that could stand in one place, the nearest two will do.
        is_guess = is_guess and not (
            as_evidence and repair.old.op == "num" and sum(other.place == repair.place for other in untested) > 1
        )
        if not (seems or is_guess) or (as_evidence and not convinces(task, found, repair)):
            continue
        if is_guess:
            untested.append(repair)
        elif (proofs := proofs - 1) >= 0:
            yield repair, True
    yield from ((repair, False) for repair in sorted(untested, key=lambda repair: -repair.side)[:guesses])


def _guesses(found: Attempt, sieve: Sieve, weight: Evidence) -> int:
    """How many edits the engine is asked about unsifted."""
    claim = found.expanded
    if weight is Evidence.ENOUGH:
        return _MOST_GUESSES
    if weight is not Evidence.NEEDS_REPAIR or not found.failed or found.question.claim.size > _SHORT:
        return 0
    if is_abstract(claim):
        return _MOST_GUESSES // 2
    is_opaque = claim.ops & (FOREIGN | {"call"}) or (claim.ops & CHANCE and sieve.models and not sieve.known)
    is_tractable = not is_opaque or not claim.ops.isdisjoint(MATRIX_OPERATORS)
    return _MOST_GUESSES // 5 if is_tractable and found.question.seconds >= LOOK / 2 else 0


def _offered(task: Task, found: Attempt, sieve: Sieve, weight: Evidence) -> Iterator[Repair]:
    claim, expanded = found.question.claim, found.expanded
    if weight is not Evidence.ENOUGH and "matrix" in expanded.ops and claim.size > _SHORT:
        return iter(())  # numbers cannot sift these
    # What stands on both sides alike was copied, and is no place to look.
    left, right = (Counter(part for part in side.walk() if part.size > 2) for side in claim.args)
    copied = frozenset(part for part in left if claim.size > _SHORT and left[part] == right[part])
    tied = free_in(*(fact for fact in found.given if fact.op in ("eq", "sim"))) | IDENTITIES
    is_untied = claim.op == "eq" and (
        sieve.is_exact or (bool(sieve.models) and expanded.ops.isdisjoint(MATRIX_OPERATORS))
    )
    edits = repairs(claim, strays=strays(expanded) - tied if is_untied else frozenset(), sound=copied)
    # Against a step that may yet be true, or whose sides differ in much else, only the slightest edits count.
    is_explicit = bool(sieve.models) and expanded.ops <= _EXPLICIT | {"integral", "limit"}
    has_failed = found.failed or found.verdict.undefined == FALSE or bool(sieve.known) or is_explicit
    apart = len(symbols(sieve.reduced.args[0]) ^ symbols(sieve.reduced.args[1]))
    is_close = apart <= 1 + (claim.size <= _SHORT) + bool(sieve.known) and claim.size <= (2 if apart else 3) * _SHORT
    if weight is Evidence.NEEDS_SLIGHT_REPAIR or (weight is Evidence.NEEDS_REPAIR and not (has_failed and is_close)):
        edits = takewhile(lambda edit: edit.slight, edits)
    return islice((edit for edit in edits if edit.side or task.stance is not Stance.RESTATED), _MOST_EDITS)


def hint(repair: Repair, place: str = "") -> str:
    """The corrected side, or the smallest part of a long one that shows where the edit is."""
    shown = repair.claim if repair.new == repair.claim else repair.claim.args[repair.side]
    if shown.size > _SHORT:
        around = [p for p in shown.walk() if p.size > repair.new.size + 2 and any(q is repair.new for q in p.walk())]
        shown = min(around, key=lambda part: part.size, default=shown)
    return f"did you mean {latex(shown)}{place}? With that the step is proved."
