"""What callers send to a worker. The prover is imported there, and so never in the caller's process."""

import math
from collections.abc import Callable
from dataclasses import replace

from symverify.budget import remaining, share
from symverify.core.method_rules import Calculation
from symverify.core.parts import free_in, subterms
from symverify.core.proof import by
from symverify.core.status import Status
from symverify.core.verdict import Verdict, undecided
from symverify.syntax.errors import InputError
from symverify.syntax.tree import Facts, Node, make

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

    facts = _with_sample_means(claim, facts)
    plain = _with_normal_cdf(claim, facts)
    verdict = decide.decide(*plain)
    return verdict if plain == (claim, facts) else _as_posed(verdict, claim, facts)


def _as_posed(verdict: Verdict, claim: Node, facts: Facts) -> Verdict:
    proof = verdict.proof
    if proof is not None and verdict.status == Status.PROVED:
        proof = (
            by(Calculation(claim), claim, proof)
            if not isinstance(proof.rule, Calculation)
            else replace(proof, statement=claim)
        )
    return replace(verdict, claim=claim, facts=facts, proof=proof)


def _with_sample_means(node: Node, facts: Facts) -> Facts:
    if not any(x.name.startswith(r"\bar") for x in free_in(node, *facts)):
        return facts
    from symverify.elaboration.sample_notation import sample_means

    return (*facts, *sample_means(node, facts))


def _with_normal_cdf(node: Node, facts: Facts) -> tuple[Node, Facts]:
    """In a question of its own, unlike a note, a Phi that nothing describes is the normal distribution function."""
    from symverify.elaboration.customary_names import PHI, with_normal_cdf
    from symverify.engine.prepare import connected

    # Beside a normal law, a Phi in the claim alone is read so anyway.
    if PHI not in free_in(*facts) and any(part.name == "Normal" for part in subterms(*connected(node.free, facts))):
        return node, facts
    spelt = with_normal_cdf(node), tuple(map(with_normal_cdf, facts))
    is_described = any(f.op in ("define", "forall") and PHI in f.args[0].free for f in facts) or PHI in free_in(
        *spelt[1]
    )
    return (node, facts) if is_described or PHI in spelt[0].free else spelt


def by_lemmas(claim: Node, facts: Facts, lemmas: list[tuple[Node, Facts]]) -> Verdict | None:
    """A proof with these results, each given with its own hypotheses, or what the claim lacks for one."""
    from symverify.engine.decide import proof_by_theory, vetted
    from symverify.engine.reasoned import as_premise, reasoned

    premises = tuple(as_premise(formula, own, facts) for formula, own in lemmas)
    found = share(1 / 2, lambda: reasoned(claim, facts, premises, proof_by_theory).verdict)
    if found is None or not (found.decided or found.undefined is not None):
        return None
    return vetted(found, claim, facts, premises)


def compute(term: Node, facts: Facts) -> Verdict:
    from symverify.engine import computation

    facts = _with_sample_means(term, facts)
    plain = _with_normal_cdf(term, facts)
    verdict = computation.compute(*plain)
    if plain == (term, facts) or verdict.claim is None or verdict.claim.op != "eq":
        return verdict
    added = (fact for fact in verdict.facts if fact not in plain[1])
    return _as_posed(verdict, make("eq", term, verdict.claim.args[1]), (*facts, *added))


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
