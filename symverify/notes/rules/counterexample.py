"""`counterexample`: a step that stands on its own, and fails at a point that meets all its hypotheses."""

from __future__ import annotations

from symverify.core.algebra import canonical
from symverify.core.parts import INDEX_LETTERS, free_in
from symverify.engine.printed import printed
from symverify.notes.judge.edits import KINDS, Edit, edits
from symverify.notes.judge.effort import STUDY
from symverify.notes.judge.failure import Evidence, Failure, hint
from symverify.notes.judge.setting import Attempt, Setting
from symverify.notes.names import (
    EVALUATED,
    FOREIGN,
    IDENTITIES,
    PROBABILITY_OPERATORS,
    arrays,
    head,
    is_abstract,
    is_capital,
    is_closed,
    is_variable,
    symbols,
    variables,
)
from symverify.notes.tasks import Kind, Reach, Source, Stance
from symverify.syntax.tree import COMPARISONS, INEQUALITIES, INTEGERS, MOMENTS, NATURALS, Node, make

_LONGEST = 110
_DESCRIBING = ("sim", "iid", "eq", "in")


def evidence(failure: Failure) -> Evidence | None:
    task, setting, attempt = failure.task, failure.setting, failure.attempt
    claim = setting.expanded
    if task.posed is not None or attempt.reckoning is not None or not task.stance.is_firm:
        return None
    facts = [fact for fact in task.facts if fact.direct and fact.kind is not Kind.LINE]
    is_declared = has_declared_context(failure)
    if not is_declared and not (claim.size <= _LONGEST and _is_self_contained(failure)):
        return None
    if not attempt.refuted and (
        setting.sieve.verdict or not (attempt := setting.attempt(STUDY / 2, refuting=True)).refuted
    ):
        return None
    # After "at theta = 0", a point with another theta is no counterexample.
    fixed = {f.formula.args[0] for f in task.facts if f.kind is Kind.VALUE and f.reach is Reach.SENTENCE}
    if any(x in fixed for x, _ in attempt.verdict.witness) and not (failure.evaluated and failure.evaluated[1].refuted):
        return None
    repair = (failure.repair(KINDS) or _other_sign(failure)) if claim.op == "eq" else None
    if not (is_declared or repair) and (failure.inherits or _has_unknown_matrix(setting)):
        return None
    is_protected = task.wording.qualified or any(f.kind is Kind.QUALIFIED and f.source is Source.PROSE for f in facts)
    # A bound by a number is often a condition.
    is_condition = claim.op in INEQUALITIES and not claim.args[1].free
    is_loose = claim.op == "approx" or is_abstract(claim) or is_condition
    weak = not is_declared and (is_protected or failure.inherits or is_loose or _may_rest_on_more(failure))
    weak = weak or (not is_declared and (_holds_in_usual_ranges(failure, attempt) or failure.holds_in_another_letter))
    repair = None if repair is None or failure.holds_in_another_letter else failure.to_offer(repair)
    return Evidence(
        weak,
        attempt.verdict,
        tuple(setting.facts),
        hint(repair),
        is_declared and set(setting.presumed) <= set(setting.needs),
        repair=repair,
    )


def _other_sign(failure: Failure) -> Edit | None:
    """Worth a proof even where no model can tell whether it mends the step."""
    edit = next(edits(failure.task.claim, ["sign"], sides=[1]), None)
    return edit if edit is not None and failure.proves(edit.claim).proved else None


def _may_rest_on_more(failure: Failure) -> bool:
    """Whether its symbols may be tied in a way that was not read, or it may give a function a new meaning."""
    setting, written = failure.setting, failure.task.claim
    told = free_in(*(fact for fact in setting.stated if fact.op != "define"))
    untold = [x for x in variables(setting.expanded) if head(x) not in told]
    is_defining = written.op in ("eq", "propto") and written.args[0].op == "call"
    places = [i for part in written.walk() if part.op == "index" for i in part.args[1:]]
    is_defining |= written.op == "eq" and is_variable(written.args[0]) and failure.task.stance is not Stance.LINK
    is_abused = any(_is_mean_of_constant(part, setting) for part in written.walk())
    is_entrywise = any(i.op == "num" or i.free & INDEX_LETTERS for i in places)
    return len(untold) > 2 or is_entrywise or is_defining or is_abused


def _is_mean_of_constant(part: Node, setting: Setting) -> bool:
    """Var(p), for the p of a law, is the variance as a function of p."""
    parameters = free_in(*(fact.args[1] for fact in setting.given if fact.op == "sim"))
    return part.op in MOMENTS and part.args[0] in parameters


def _holds_in_usual_ranges(failure: Failure, attempt: Attempt) -> bool:
    """Whether it fails only where a letter, whose range is left unsaid, is 0 or negative."""
    setting = failure.setting
    ranged = free_in(*(fact for fact in setting.stated if fact.op in (*INEQUALITIES, "in", "sim")))
    values = [(x, canonical(value)) for x, value in attempt.verdict.witness if is_variable(x) and head(x) not in ranged]
    if not any(value.op == "num" and value.value <= 0 for _, value in values):
        return False
    positive = tuple(make("gt", x, 0) for x, value in values if value.op == "num")
    return not setting.varied(extra=positive).attempt(STUDY / 2, refuting=True).refuted


def _has_unknown_matrix(setting: Setting) -> bool:
    """What is said of a matrix in words, as that it is orthogonal, is seldom read."""
    said = (fact for fact in setting.given if fact.op in _DESCRIBING and fact not in setting.presumed)
    described = free_in(*(fact.args[0] for fact in said if fact.args[-1].name != "matrix")) | IDENTITIES
    matrices = [x for x in arrays(setting.expanded, setting.given) if is_capital(x)]
    return setting.expanded.op == "eq" and not described.issuperset(matrices)


def has_declared_context(failure: Failure) -> bool:
    """Whether directives speak of all its symbols, and the text of none."""
    facts = [fact for fact in failure.task.facts if fact.direct and fact.kind is not Kind.LINE]
    is_covered = failure.setting.expanded.free <= free_in(*(fact.formula for fact in facts))
    return bool(facts) and is_covered and all(fact.source is Source.DIRECTIVE for fact in facts)


def _is_self_contained(failure: Failure) -> bool:
    """Whether all that it speaks of is explicit, and both sides speak of the same things."""
    setting, stance = failure.setting, failure.task.stance
    claim = setting.expanded
    if (
        claim.op not in (*COMPARISONS, "approx", "sim", "to")
        or claim.op == "ne"
        or not claim.ops.isdisjoint(FOREIGN | {"prime"})
    ):
        return False
    if is_abstract(claim) or is_closed(claim):
        return all(part.free for part in claim.walk() if part.op in PROBABILITY_OPERATORS) and (
            claim.op != "eq" or is_closed(claim)
        )
    if "call" in claim.ops:
        return False
    described = {head(x) for fact in setting.given if fact.op in _DESCRIBING for x in variables(fact.args[0])}
    if not _objects(claim) <= described:
        return False
    if claim.op in ("sim", "to") and claim.args[1].op == "law":
        return _has_all_laws(claim, setting.given)
    left, right = (_reach(side, setting.given) for side in claim.args)
    if claim.op not in ("eq", "approx"):
        ranged = {x for fact in setting.given if fact.op != "ne" for x in variables(fact)}
        is_asserted = stance is not Stance.PLAIN or failure.task.wording.display
        if "P" in claim.ops and not any(fact.op in ("sim", "eq") for fact in setting.given):
            return False  # a tail bound rests on a law, which was not read
        return bool(left) and (left == right or (right <= left <= ranged and is_asserted))
    if not _names(claim.args[1]) <= left and not (printed(claim.args[0]) and not left):
        return False
    if not claim.ops.isdisjoint(PROBABILITY_OPERATORS):
        return _are_means_settled(setting, left - right)
    if claim.ops.isdisjoint(EVALUATED) and claim == setting.claim:
        if claim.size <= 6 or not right or (stance is not Stance.LINK and setting.sieve.changes_sign):
            return False
    elif not right and claim.ops.isdisjoint(EVALUATED - {"derivative", "gradient"}):
        return False
    # A letter of the left side alone may have the value that makes the step true. A count cannot be so tuned.
    counts = {fact.args[0] for fact in setting.given if fact.op == "in" and fact.args[1] in (INTEGERS, NATURALS)}
    return setting.sieve.ignores(claim.args[0], left - right - (counts if right else set()))


def _are_means_settled(setting: Setting, lost: frozenset[Node]) -> bool:
    """Whether what the text says fixes the left side, so that the step cannot be one more fact about the laws."""
    claim = setting.expanded
    if setting.sieve.knows_moments:
        return setting.sieve.ignores(claim.args[0], lost.intersection(variables(setting.sieve.worked_out)))
    drawn = [fact.args[0] for fact in setting.given if fact.op == "sim" and fact.args[1].op == "law"]
    spread = [fact.args[0] for fact in setting.given if fact.op == "eq" and fact.args[0].op in ("Var", "Cov")]
    means = (part for part in claim.walk() if part.op in PROBABILITY_OPERATORS)
    is_known = all(not part.free.isdisjoint(free_in(*drawn, *spread * (part.op != "P"))) for part in means)
    return bool(claim.args[1].free) and (is_known or not lost)


def _has_all_laws(claim: Node, facts: tuple[Node, ...]) -> bool:
    """Whether the law of a term is stated in the parameters of its variables, and is not a normal approximation."""
    term, law = claim.args[:2]
    given = [fact for fact in facts if fact.op in ("sim", "iid") and not fact.args[0].free.isdisjoint(term.free)]
    families = {part.name for fact in given for part in fact.walk() if part.op == "law"}
    is_approximate = claim.op == "sim" and law.name == "Normal" and families != {"Normal"}
    return bool(families) and not is_approximate and not is_variable(term) and law.free <= free_in(term, *given)


def _names(term: Node) -> frozenset[Node]:
    """Its variables. The entries of a sequence that is summed go by one name."""
    return frozenset(x if x.free <= term.free else head(x) for x in variables(term) if head(x) not in IDENTITIES)


def _objects(claim: Node) -> set[Node]:
    """The symbols that stand for more than a number: random variables, sequences and arrays."""
    inside = {
        x
        for part in claim.walk()
        if part.op in PROBABILITY_OPERATORS | {"transpose", "trace", "det", "norm", "inner"}
        for x in symbols(part)
        if is_capital(x)
    }
    sequences = {head(part) for part in claim.walk() if part.op == "index" and not part.free <= claim.free}
    return (inside | sequences) - IDENTITIES


def _reach(side: Node, facts: tuple[Node, ...]) -> frozenset[Node]:
    """The symbols of a side, with the parameters of their laws and shapes if the side is worked out from those."""
    found = _names(side)
    for fact in facts if not side.ops.isdisjoint(EVALUATED) else ():
        subjects = {head(x) for x in variables(fact.args[0])} if fact.op in _DESCRIBING else set()
        if not subjects.isdisjoint(side.free):
            found |= _names(fact) | symbols(fact)
    return found - IDENTITIES
