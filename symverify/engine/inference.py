"""Whether a claim follows from hypotheses and earlier results, and from which of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from symverify.budget import UNITS_PER_SECOND, meter, remaining, share, with_allowance, within
from symverify.core.parts import free_in, subterms
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved, undecided
from symverify.elaboration.subscripted_means import unsubscripted, with_like_subscripts
from symverify.engine.decide import decide, proof_by_theory, vetted
from symverify.engine.prepare import connected, expand
from symverify.engine.reasoned import reasoned
from symverify.engine.theories import is_plain
from symverify.prover.conditions import evident
from symverify.syntax.tree import (
    DERIVATIVES,
    INEQUALITIES,
    MOMENTS,
    TRUE,
    Facts,
    Node,
    conjuncts,
    make,
    ordered,
    substitute,
)

Grants = Callable[[Node], bool]
_CHANCE = frozenset({*MOMENTS, "P", "opaque"})
_CITED = ("property", "argmin", "argmax")
_LEAST_SECONDS, _MOST_SECONDS = 0.004, 0.03
_SECONDS_TO_VET, _AMPLE = 0.1, 1


@dataclass(frozen=True, slots=True)
class Inference:
    """A proved verdict holds under these `hypotheses` and the premises at these positions, without the others.

    What was `granted` for its terms to be defined is among the hypotheses.
    """

    verdict: Verdict
    hypotheses: Facts = ()
    premises: tuple[int, ...] = ()
    granted: Facts = ()


def follows(
    claim: Node,
    hypotheses: Facts,
    premises: Facts = (),
    presumed: Facts = (),
    grants: Grants = lambda _: False,
    *,
    refuting: bool = True,
) -> Inference:
    """Decide a claim, within the caller's limit on work. Raises InputError as `decide` does.

    `presumed` are hypotheses that the caller would rather do without: only those that the proof needs are returned.

    `premises` are earlier results, the likeliest first. Each is a relation, `implies(conditions, relation)` or
    `forall(relation, variables, conditions)`. One may be false, so they rewrite or bound a term, and never narrow the
    values of the symbols. With premises, only the reasoning by steps is tried, and nothing is refuted. It may take
    for granted those conditions of the claim's being defined that the caller `grants`.

    Unless `refuting`, no work goes into the search for a counterexample among models.
    """
    claim, *earlier = with_like_subscripts(make("tuple", claim, *premises)).args
    premises = tuple(earlier)
    if not premises:
        if all(map(is_plain, (claim, *hypotheses))):
            return _decided(claim, hypotheses, presumed, refuting)
        # The theories must not use up the work that the reasoning by steps needs.
        seconds = min(remaining(), _AMPLE)
        found = within(0.95 * remaining(), partial(_decided, claim, hypotheses, presumed, refuting))
        if found is not None and (
            found.verdict.decided or any(map(grants, conjuncts(found.verdict.undefined or TRUE)))
        ):
            return found
        steps = partial(within, seconds * 2 / 3, partial(_reasoned, claim, hypotheses, (), presumed, grants))
        other = with_allowance(seconds * 2 / 3, steps)
        if other is not None and other.verdict.decided:
            return other
        return found or Inference(replace(undecided("no method was quick enough"), timed_out=True))
    return _reasoned(claim, hypotheses, premises, presumed, grants)


def _reasoned(claim: Node, hypotheses: Facts, premises: Facts, presumed: Facts, grants: Grants) -> Inference:
    facts, start = hypotheses + presumed, meter.spent
    verdict, cited, positions, pending = reasoned(claim, facts, premises, proof_by_theory)
    granted = conjuncts(verdict.undefined) if pending is not None and verdict.undefined is not None else ()
    if pending is not None and all(map(grants, granted)):
        verdict, facts = proved(pending), facts + granted
    if verdict.status is not Status.PROVED:
        return Inference(verdict)
    seconds = min((meter.spent - start) / UNITS_PER_SECOND + _LEAST_SECONDS, _MOST_SECONDS)
    used = tuple(premises[i] for i in positions)
    facts = connected(free_in(*subterms(claim, *used)), facts)
    facts = tuple(fact for fact in facts if fact in cited or _may_be_used_unseen(fact))

    def suffice(fewer: Facts) -> bool:
        found = share(1 / 2, lambda: within(seconds, lambda: reasoned(claim, fewer, used, proof_by_theory)))
        return found is not None and found.verdict.status is Status.PROVED

    # A bound on a function that plays no part may have no model that can be found.
    idle = [x for x in facts if x not in (*cited, *granted) and "call" in x.ops and _is_restriction(x)]
    if idle and suffice(fewer := tuple(fact for fact in facts if fact not in idle)):
        facts = connected(free_in(*subterms(claim, *used)), fewer)
    # One law for all means is a special case, and in a finite model all means are finite.
    tested = [
        tuple(unsubscripted(x) for x in group if not (x in granted and x.ops & _CHANCE)) for group in (facts, used)
    ]
    verdict = with_allowance(_SECONDS_TO_VET, partial(vetted, verdict, unsubscripted(claim), *tested))
    if verdict.status is not Status.PROVED:
        return Inference(verdict)
    return Inference(verdict, _needed(facts, [x for x in presumed if x not in cited], suffice), positions, granted)


def _may_be_used_unseen(fact: Node) -> bool:
    """A property, being a minimizer, and the mean of an unknown function play a part only where they are cited."""
    is_abstract = not fact.ops.isdisjoint(_CHANCE) and "call" in fact.ops
    return fact.op == "define" or (fact.ops.isdisjoint(_CITED) and not is_abstract)


def _needed(facts: Facts, optional: list[Node], suffice: Callable[[Facts], bool]) -> Facts:
    """Without those of the optional restrictions that the proof can spare."""
    optional = [fact for fact in optional if fact in facts and _is_restriction(fact)]
    for dropped in (optional, *([fact] for fact in optional if len(optional) > 1)):
        fewer = tuple(fact for fact in facts if fact not in dropped)
        if fewer != facts and suffice(fewer):
            facts = fewer
    return facts


def _decided(claim: Node, hypotheses: Facts, presumed: Facts, refuting: bool) -> Inference:
    facts, start = hypotheses + presumed, meter.spent
    if (general := share(1 / 2, lambda: _in_general(claim, facts))) is not None:
        return general
    folded = _folded(claim, facts)
    verdict = share(1 / 2, lambda: decide(claim, folded, lemmas=False, refuting=False)) if folded != facts else None
    if verdict is not None and verdict.status is Status.PROVED:
        facts = folded
    else:
        shortcut, start, verdict = verdict, meter.spent, decide(claim, facts, lemmas=False, refuting=refuting)
        if verdict.status is Status.UNDECIDED and shortcut is not None and shortcut.undefined is not None:
            verdict = shortcut
    if verdict.status is not Status.PROVED:
        return Inference(verdict, facts)
    seconds = min(2 * (meter.spent - start) / UNITS_PER_SECOND + _LEAST_SECONDS, _MOST_SECONDS)
    facts = connected(free_in(*subterms(claim)), facts)

    def suffice(fewer: Facts) -> bool:
        nonlocal verdict
        other = within(seconds, lambda: decide(claim, fewer, lemmas=False, refuting=False))
        verdict = other if other is not None and other.status is Status.PROVED else verdict
        return verdict is other

    facts = _needed(facts, list(presumed), suffice)
    return Inference(verdict, facts)


def _in_general(claim: Node, facts: Facts) -> Inference | None:
    """A bound in terms of named numbers may hold for all numbers in their ranges, and is then simpler to prove so."""
    names = [fact for fact in facts if fact.op == "define" and fact.args[0].op == "sym" and len(fact.args[1].free) > 1]
    if claim.op not in INEQUALITIES or not names:
        return None
    folded, stated = (
        expand(claim, tuple(f for f in facts if f not in names)),
        tuple(f for f in facts if f.op != "define"),
    )
    values = {x: expand(x, facts) for x in ordered(folded.free) if any(x == fact.args[0] for fact in names)}
    is_apart = len(values) > 1 and folded.free.isdisjoint(free_in(*values.values()))
    if not is_apart or not all(map(is_plain, (folded, *values.values()))) or folded.ops.isdisjoint(("exp", "log")):
        return None
    inputs = free_in(folded, *values.values())
    stated = tuple(fact for fact in stated if is_plain(fact) and fact.free <= inputs)
    known = tuple(expand(fact, facts) for fact in stated)
    bounds = (make(op, x, end) for x in values for op, end in (("gt", 0), ("lt", 1)))
    ranges = {bound: proof for bound in bounds if (proof := evident(substitute(bound, values), known)) is not None}
    own = tuple(fact for fact in known if fact.free <= folded.free)
    verdict = decide(folded, (*own, *ranges), lemmas=False, refuting=False)
    if verdict.status is not Status.PROVED or verdict.proof is None:
        return None
    facts = connected(claim.free, tuple(fact for fact in facts if fact.op == "define" or fact in stated))
    verdict = vetted(proved(verdict.proof.provided(*ranges.values())), claim, facts)
    return Inference(verdict, facts) if verdict.status is Status.PROVED else None


def _is_restriction(fact: Node) -> bool:
    """Whether it only narrows the values. Without any other fact, a symbol may be read as another sort of thing."""
    if fact.op == "in":
        return fact.args[1].op in ("const", "interval", "set")
    return fact.op in (*INEQUALITIES, "ne", "or") and fact.ops.isdisjoint(_CHANCE)


def _folded(claim: Node, facts: Facts) -> Facts:
    """Without the definitions of numbers that both sides carry along, which could hide simple algebra."""
    definitions = [fact for fact in facts if fact.op == "define"]
    if not definitions or len(claim.args) != 2:
        return facts
    parts = list(claim.walk())
    moving = free_in(*(x for part in parts for x in (part.args[1:] if part.op in DERIVATIVES else part.bound)))
    averaged = free_in(*(part for part in parts if part.op in (*_CHANCE, *DERIVATIVES, "prime")))
    shaped = free_in(*(fact.args[0] for fact in facts if fact.op == "in" and fact.args[1].op in ("pow", "text")))
    folded = []
    for fact in definitions:
        name, body = fact.args[0], expand(fact.args[1], facts)
        parameters = free_in(*name.args[1:]) if name.op in ("call", "index") else frozenset()
        letters, inputs = name.free - parameters, body.free - parameters
        is_array = bool(inputs & shaped or body.ops & {"transpose", "matrix", "tuple", "set", "gradient"})
        is_array = is_array or any("\\mathbf" in x.name for x in inputs)
        is_array = is_array and (body.args[0] if body.op == "pow" else body).op not in ("norm", "trace", "det")
        is_still = moving.isdisjoint(inputs | letters) and averaged.isdisjoint(letters)
        if is_still and not is_array and all(letters <= side.free for side in claim.args):
            folded.append(fact)
    return tuple(fact for fact in facts if fact not in folded)
