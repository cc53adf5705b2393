"""The search for what the author meant. Numbers sift the edits, and the engine must prove the one that is shown."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

from symverify.core.budget import within
from symverify.engine.prepare import expand
from symverify.notes.attempts import Attempt, attempt
from symverify.notes.conventions import MATRIX_OPERATORS
from symverify.notes.effort import GLANCE, LOOK, STUDY
from symverify.notes.evidence import convinces, objects
from symverify.notes.generic import FUNCTIONALS, agrees, averaged, generic_point, remember_parts
from symverify.notes.names import MOMENTS, is_abstract, is_closed
from symverify.notes.repairs import Repair, repairs
from symverify.notes.tasks import Task
from symverify.syntax.errors import InputError
from symverify.syntax.printer import latex
from symverify.syntax.tree import FALSE, Node, substitute

_MOST_PROOFS = 16
_MOST_GUESSES = 40
_SHORT = 36
_CHANCE = MOMENTS | {"P"}
# The number of edits that are sifted, times the size of the step.
_SIFTING = 16_000


class Sieve:
    """Tells, where numbers can, whether an edit of a failing step seems to hold."""

    def __init__(self, found: Attempt) -> None:
        claim = found.expanded
        self.found, self.random = found, frozenset(objects(found))
        self.defined = tuple(f for f in found.hypotheses if f.op == "define") if claim != found.question.claim else ()
        self.loosely = all(not side.ops.isdisjoint(FUNCTIONALS) for side in claim.args)
        self.witness = {x: value for x, value in found.verdict.witness if is_closed(value)}
        facts = found.hypotheses if found.failed else found.question.facts
        self.known = _moments(found)
        facts = tuple(fact for fact in facts if not self.known or not (fact.op == "sim" or fact.ops & MOMENTS))
        claim = substitute(claim, self.known)
        self.point = generic_point(
            claim, tuple(fact for fact in facts if fact.ops.isdisjoint(MOMENTS) or fact.op == "eq")
        )
        if self.point is not None:
            remember_parts(averaged(claim, self.random), self.point)
            if self._at_point(claim) is not False and claim.op == "eq":
                self.point = None

    def passes(self, repair: Repair) -> bool | None:
        claim = expand(repair.claim, self.defined) if self.defined else repair.claim
        seems = self._at_point(substitute(claim, self.known) if self.known else claim)
        if seems is False or (seems and claim.op == "eq"):
            return seems
        at_witness = self._at_witness(claim, repair.side)
        return seems if at_witness is None else at_witness

    def _at_point(self, claim: Node) -> bool | None:
        if self.known and claim.ops & _CHANCE:  # the edit is inside a moment
            return None
        return None if self.point is None else agrees(averaged(claim, self.random), self.point, loosely=self.loosely)

    def _at_witness(self, claim: Node, side: int) -> bool | None:
        """The other side keeps the value that the counterexample gave it, however hard that was to find."""
        values, edited = self.found.verdict.sides, claim.args[side]
        if (
            len(values) != 2
            or not edited.free <= self.witness.keys()
            or claim.ops & MATRIX_OPERATORS
            or "index" in edited.ops
        ):
            return None
        return agrees(claim.with_args((values[0], edited) if side else (edited, values[1])), self.witness)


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
    if sieve.point is None and not sieve.witness and not guesses:
        return
    # Against a step that may yet be true, or whose sides differ in much else, only the slightest edits count.
    has_failed = found.failed or found.verdict.undefined == FALSE or bool(sieve.known)
    is_close = len(claim.args[0].free ^ claim.args[1].free) <= 1 or claim != found.expanded or claim.size <= _SHORT
    offered = repairs(claim) if has_failed and is_close else takewhile(lambda edit: edit.slight, repairs(claim))
    edits = (edit for edit in offered if not as_evidence or convinces(task, found, edit))
    is_balanced = claim.size <= 3 * _SHORT and (bool(sieve.known) or claim.args[0].free == claim.args[1].free)
    most = max(_SIFTING // found.expanded.size, 100) * (3 if is_balanced or not as_evidence else 1)
    untested, proofs = [], 0
    for repair in islice(edits, most):
        seems = sieve.passes(repair)
        if seems and (proofs := proofs + 1) <= (2 if sieve.point is not None and claim.op == "eq" else _MOST_PROOFS):
            yield repair, True
        elif seems is None and (repair.slight or repair.side == 1):
            untested.append(repair)
    yield from ((repair, False) for repair in sorted(untested, key=lambda repair: -repair.side)[:guesses])


def hint(repair: Repair) -> str:
    """The corrected side, or the smallest part of a long one that shows where the edit is."""
    shown = repair.claim if repair.new == repair.claim else repair.claim.args[repair.side]
    if shown.size > _SHORT:
        around = [p for p in shown.walk() if p.size > repair.new.size + 2 and any(q is repair.new for q in p.walk())]
        shown = min(around, key=lambda part: part.size, default=shown)
    return f"did you mean {latex(shown)}? With that the step is proved."
