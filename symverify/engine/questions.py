"""What callers send to a worker. The prover is imported there, and so never in the caller's process."""

import math
from collections.abc import Callable
from dataclasses import replace

from symverify.budget import remaining, share
from symverify.core.status import Status
from symverify.core.verdict import Verdict, undecided
from symverify.syntax.errors import InputError
from symverify.syntax.tree import Facts, Node

# The part of the work that is left which the checker may use.
_CHECKER_SHARE = 0.9
# It gets so many nominal seconds, and so many times the work of the search, so that a quick answer stays quick.
_CHECKER_SECONDS, _CHECKER_FACTOR = 0.5, 3


def checked(verdict: Verdict, seconds: float = math.inf) -> Verdict:
    """With its proof replayed against its claim and facts. If the checker rejects a step, nothing is proved."""
    if verdict.status != Status.PROVED or verdict.proof is None or verdict.claim is None:
        return verdict
    from symverify.kernel.certify import Invalid, certify

    try:
        return replace(
            verdict,
            proof=certify(verdict.proof, verdict.claim, verdict.facts, min(seconds, _CHECKER_SHARE * remaining())),
        )
    except Invalid as invalid:
        why = "a proof was found, but the checker rejected its step {} ({}), which is a fault in symverify"
        return replace(
            undecided(why, invalid.step.statement, invalid.step.name), claim=verdict.claim, facts=verdict.facts
        )


def with_check(question: Callable[..., Verdict], *args: object) -> Verdict:
    before = remaining()
    verdict = question(*args)
    return checked(verdict, _CHECKER_SECONDS + _CHECKER_FACTOR * (before - remaining()))


def decide(claim: Node, facts: Facts) -> Verdict:
    from symverify.engine import decide

    return decide.decide(claim, facts)


def by_lemmas(claim: Node, facts: Facts, lemmas: list[tuple[Node, Facts]]) -> Verdict | None:
    """A proof with these results, each given with its own hypotheses, or what the claim lacks for one."""
    from symverify.engine.decide import by_theory, vetted
    from symverify.engine.reasoned import as_premise, reasoned

    premises = tuple(as_premise(formula, own, facts) for formula, own in lemmas)
    found = share(1 / 2, lambda: reasoned(claim, facts, premises, by_theory).verdict)
    if found is None or not (found.decided or found.undefined is not None):
        return None
    return vetted(found, claim, facts, premises)


def compute(term: Node, facts: Facts) -> Verdict:
    from symverify.engine import computation

    return computation.compute(term, facts)


def decide_alike(claim: Node, facts: Facts, others: tuple[tuple[str, Node, Facts], ...]) -> Verdict:
    """The verdict, if each other reading of the question has it too. Each is named by the text that is in doubt."""
    verdict = decide(claim, facts)
    if verdict.status != Status.UNDECIDED:
        for text, other, hypotheses in others:
            try:
                alike = decide(other, hypotheses).status == verdict.status
            except InputError:  # Hypotheses that contradict each other were not meant.
                continue
            if not alike:
                return undecided(
                    "the answer depends on how far the denominator of {} goes: use brackets or {}", text, r"\frac"
                )
    return verdict


def readable(verdict: Verdict) -> Verdict:
    """The verdict with the solver's steps redone by hand where that is short. Only a worked solution needs it."""
    from symverify.prover.prove import by_hand

    redone = checked(replace(verdict, proof=verdict.proof and by_hand(verdict.proof)))
    return redone if redone.status == verdict.status else verdict
