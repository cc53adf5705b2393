"""Deciding the claims of a derivation, and reporting them."""

from dataclasses import replace

from symverify.core.proof import by, say
from symverify.core.reasoning_rules import EarlierResult
from symverify.core.rules import ComputedValue
from symverify.core.status import Status
from symverify.core.verdict import Verdict, undecided
from symverify.engine import worker
from symverify.engine.derivation_record import Claim, Premise, Section
from symverify.engine.printed import printed
from symverify.engine.questions import by_lemmas, checked, decide
from symverify.engine.step import Step
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import CONNECTIVES, Facts, Node, all_of, fresh, make


def verified(derivation: Section, timeout: float = 5, jobs: int = 1) -> Section:
    """The derivation with a verdict on every claim. The time limit is for each."""
    settled = iter(_all_settled(derivation.claims, timeout, jobs))
    return derivation.map(lambda _: next(settled))


def verified_claim(claim: Claim, timeout: float = 5) -> Claim:
    def with_lemmas(claim: Claim) -> dict[str, Claim]:
        return {name: each for lemma in claim.using for name, each in with_lemmas(lemma).items()} | {claim.name: claim}

    return _all_settled(list(with_lemmas(claim).values()), timeout)[-1]


def _all_settled(claims: list[Claim], timeout: float, jobs: int = 1) -> list[Claim]:
    """A claim that rests on a lemma is proved only if the lemma is."""
    settled: list[Claim] = []
    for claim, outcome in zip(claims, list(worker.run_all(_outcome, claims, timeout, jobs)), strict=True):
        proof = outcome.proof if isinstance(outcome, Verdict) else None
        used = (
            {claim.using[step.rule.position].name for step in proof.walk() if isinstance(step.rule, EarlierResult)}
            if proof
            else set()
        )
        doubted = [lemma.name for lemma in settled if lemma.name in used and lemma.status is not Status.PROVED]
        reason = undecided("it follows from the lemma {}, which is not proved", *doubted[:1]) if doubted else outcome
        settled.append(_settled(claim, reason))
    return settled


def _settled(claim: Claim, outcome: Verdict | str | worker.Overrun) -> Claim:
    if isinstance(outcome, str):
        raise InputError(f"{claim.place.file}:{claim.place.line}: {outcome}")
    return replace(claim, verdict=outcome if isinstance(outcome, Verdict) else undecided("{}", str(outcome)))


def _outcome(claim: Claim) -> Verdict | str:
    """Or what is wrong with the question, such as assumptions that contradict each other."""
    try:
        return judge(claim)
    except InputError as error:
        return str(error)


def judge(claim: Claim) -> Verdict:
    """Whether the formula is true, whatever the author expects."""
    computed = claim.computed
    if computed is None and claim.using:
        lemmas = [(lemma.formula, lemma.facts) for lemma in claim.using]
        if (found := by_lemmas(exact(claim.formula), claim.facts, lemmas)) is not None:
            return replace(found, claim=claim.formula, facts=claim.facts)
    if computed is None:
        return replace(checked(decide(exact(claim.formula), claim.facts)), claim=claim.formula)
    if computed.value is None or computed.status is not Status.PROVED or claim.formula == computed.claim:
        return computed
    comparison = checked(decide(_comparison(claim.formula, computed.value, claim.facts), claim.facts))
    if comparison.status is Status.REFUTED:
        comparison = replace(comparison, reason=say("The computed value is {}.", computed.value), sides=())
    elif comparison.proof and computed.proof:
        proof = by(ComputedValue(computed.value), claim.formula, computed.proof, comparison.proof)
        comparison = replace(comparison, reason=computed.reason, proof=proof)
    return replace(comparison, claim=claim.formula)


def _comparison(formula: Node, value: Node, facts: Facts) -> Node:
    """The computed value in place of its name. Two sets are equal if they have the same members."""
    stated = formula.args[1]
    if value == stated and formula.op != "approx":
        return make(formula.op, 0, 0)
    if formula.op != "eq" or not {value.op, stated.op} <= {"set", "interval", "union"}:
        return exact(formula.with_args([value, stated]))
    if value.op == stated.op == "set" and all(member.op in ("sym", "index") for member in value.args + stated.args):
        return make("eq", len(set(map(plain, value.args)) ^ set(map(plain, stated.args))), 0)
    x = fresh("x", value, stated, *facts)
    return make("iff", make("in", x, value), make("in", x, stated))


def exact(formula: Node) -> Node:
    """The formula with each `x ≈ 0.27` as the interval that rounds to the printed digits."""
    if formula.op in CONNECTIVES:
        return formula.map(exact)
    if formula.op != "approx":
        return formula
    term, number = formula.args[0], printed(formula.args[1])
    if number is None:
        raise InputError("the right side of ≈ must be a decimal, whose digits say how close it is")
    return all_of([make("ge", term, number.value - number.unit / 2), make("le", term, number.value + number.unit / 2)])


def steps(derivation: Section) -> list[Step]:
    """A row for each premise and each claim."""
    return [
        step(item) if isinstance(item, Claim) else replace(item.place, status=Status.ASSUMED, message="a premise")
        for item in derivation.walk()
        if isinstance(item, Claim | Premise)
    ]


def step(claim: Claim) -> Step:
    if claim.verdict is None:
        return replace(claim.place, message="not checked")
    message = str(claim.verdict.reason)
    if claim.mistake and claim.status is Status.PROVED:
        message = f"false, as expected: {message}"
    elif claim.mistake and claim.status is Status.REFUTED:
        message = "this is meant to be false, but it is true"
    rule = "counterexample" if claim.status is Status.REFUTED else ""
    return replace(claim.place, status=claim.status, message=message, rule=rule)
