"""`near-miss`: a step that fails, and is one token away from provable."""

from __future__ import annotations

from symverify.core.algebra import canonical
from symverify.notes.judge.edits import KINDS, SLIGHT, Edit, edits
from symverify.notes.judge.effort import LOOK
from symverify.notes.judge.failure import Evidence, Failure, hint
from symverify.notes.names import EVALUATED, arrays, head, is_closed, symbols
from symverify.notes.overlap import LIKELIEST
from symverify.notes.tasks import Kind, Stance
from symverify.syntax.tree import INEQUALITIES, MINUS_ONE, ONE, Node, sym

_SHORTEST, _TELLING, _LONGEST = 8, 20, 160
# No hypothesis that went unread, such as that two letters are equal, has the effect of one of these edits.
_FORMAL = (*SLIGHT, "operation")
# Another digit, or another operation, too often makes both sides vanish or overflow together.
_SEEN_IN_FLOATS = ("sign", "coefficient", "power")
_DIFFERENTIAL = sym("d")


def evidence(failure: Failure) -> Evidence | None:
    task = failure.task
    if task.posed is not None or task.stance in (Stance.NAMING, Stance.RESTATED) or task.claim.size > _LONGEST:
        return None
    if _has_field(task.claim):
        return None
    if task.claim.op in INEQUALITIES:
        return _reversed(failure)
    # A value such as a step size that was chosen is a formula, and no number of one example.
    is_chosen = failure.evaluated is not None and not is_closed(failure.evaluated[0].expanded)
    return _mended(failure) or (_mended(Failure(task, *failure.evaluated)) if failure.evaluated and is_chosen else None)


def _mended(failure: Failure) -> Evidence | None:
    task, setting = failure.task, failure.setting
    claim, full, is_firm = task.claim, setting.expanded, task.stance.is_firm
    if full.op != "eq" or full.size < _SHORTEST or not failure.fails:
        return None
    # A term that is set equal to a number is a condition, unless it is worked out.
    is_number = not all(map(symbols, full.args)) and (full == claim or not is_firm)
    if is_number and full.ops.isdisjoint(EVALUATED):
        return None
    if is_closed(full) and any(fact.kind is Kind.TERM for fact in setting.facts):
        return None  # the number may be that of an earlier example
    is_faithful = setting.sieve.is_faithful
    proved = failure.repair(KINDS if is_firm else SLIGHT)
    is_telling = is_firm and is_faithful and claim.size >= _TELLING and all(map(symbols, claim.args))
    if (repair := proved or (next(failure.guesses(_SEEN_IN_FLOATS), None) if is_telling else None)) is None:
        return None
    attempt = failure.attempt if failure.attempt.refuted or not proved else setting.attempt(LOOK, refuting=True)
    if attempt.proved:
        return None
    # What is said of arrays in words is often not read, and may make two of them interchangeable.
    is_misprint = repair.kind in ("letter", "subscript") and not arrays(full, setting.given)
    shown = failure.to_offer(repair) if proved and not (is_misprint and failure.holds_in_another_letter) else None
    # If either side could have the wrong letter, the two may simply be equal.
    is_slip = repair.kind in _FORMAL or _is_off_by_one(repair) or (is_misprint and shown is not None)
    weak = not proved or not is_slip or not is_firm or failure.inherits or _has_differentials(claim)
    verdict, words = attempt.verdict if attempt.refuted else None, hint(shown)
    return Evidence(weak, verdict, tuple(setting.facts), words, repair=shown)


def _is_off_by_one(repair: Edit) -> bool:
    """Whether a subscript or the limit of a sum gains or loses a 1."""
    old, new = (x.args[-1] if x.op == "index" else x for x in (repair.old, repair.new))
    return repair.kind == "subscript" and bool(old.free) and canonical(old - new) in (ONE, MINUS_ONE)


def _has_field(claim: Node) -> bool:
    """Whether it conditions on a σ-field. No model has what the text takes to be known then."""
    conditions = (x for part in claim.walk() if part.op == "given" for x in part.args[1:])
    return any(head(x).name.startswith(("\\mathcal", "\\mathscr")) for x in conditions)


def _has_differentials(claim: Node) -> bool:
    """Whether d stands before another factor in several places, and nowhere else, as in d(XY) = dX Y + X dY."""
    leading = sum(part.args[:-1].count(_DIFFERENTIAL) for part in claim.walk() if part.op == "mul")
    return 2 < leading == sum(part == _DIFFERENTIAL for part in claim.walk())


def _reversed(failure: Failure) -> Evidence | None:
    """Any bound can be mended by weakening it, so only one that points the wrong way counts."""
    task, setting = failure.task, failure.setting
    if not task.stance.is_firm or not all(map(symbols, setting.expanded.args)) or setting.expanded.size < _SHORTEST:
        return None
    if not task.wording.qualified and (repair := failure.repair(("direction",))) is not None:
        return Evidence(failure.inherits, None, tuple(setting.facts), hint(repair), repair=repair)
    if not task.argued or not (task.stance is Stance.LINK or task.wording.display):
        return None
    if setting.sieve.holds(setting.expanded):
        return None
    # The model may know too little to see it, as when the bound is a lemma or rests on a line.
    repair = next(edits(task.claim, ("direction",)))
    lines = [line for line, relation in failure.relations if relation.op in INEQUALITIES]
    found = failure.proves(repair.claim)
    if lines and not found.proved:
        found = failure.proves(repair.claim, lines[:LIKELIEST])
    if not found.proved:
        return None
    return Evidence(failure.inherits or task.wording.qualified, None, found.used, hint(repair), repair=repair)
