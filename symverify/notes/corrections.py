"""The search for what the author meant. Numbers sift the edits, and the engine must prove the one that is shown."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

from symverify.budget import within
from symverify.core.parts import free_in
from symverify.notes.attempts import Attempt, attempt
from symverify.notes.conventions import MATRIX_OPERATORS
from symverify.notes.effort import GLANCE, LOOK, STUDY
from symverify.notes.evidence import Evidence
from symverify.notes.names import CHANCE, FOREIGN, IDENTITIES, is_abstract, symbols
from symverify.notes.plausibility import convinces
from symverify.notes.repairs import Repair, repairs
from symverify.notes.sieve import EXPLICIT, Sieve
from symverify.notes.tasks import Stance, Task
from symverify.notes.triage import strays
from symverify.syntax.printer import latex
from symverify.syntax.tree import FALSE

_MOST_PROOFS = 16
_MOST_GUESSES = 40
_SHORT = 36
_MOST_EDITS = 1500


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
    is_explicit = bool(sieve.models) and expanded.ops <= EXPLICIT | {"integral", "limit"}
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
