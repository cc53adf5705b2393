"""The verdict on a claim with sums, products, integrals or limits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from symverify.budget import in_turn
from symverify.core import calculus_rules as rules
from symverify.core.logic import involves_infinity
from symverify.core.parts import subterms
from symverify.core.proof import Proof, by
from symverify.core.status import Status
from symverify.core.verdict import Verdict, conditional, proved, undecided
from symverify.prover.calculus import extended
from symverify.prover.calculus.closed_values import OPERATORS
from symverify.prover.calculus.elementwise import namesakes, quantified, with_heads
from symverify.prover.calculus.existence import operators
from symverify.prover.calculus.proving import by_methods, by_same_terms
from symverify.prover.calculus.question import LEAST_SECONDS, Question
from symverify.prover.calculus.refuting import counterexample, nonexistent, supported
from symverify.prover.calculus.written import CONDITIONED, sizes, standard
from symverify.prover.provisos import Provisos
from symverify.prover.scalar_claims import NO_VERDICT, decide_scalar, without_quantifier
from symverify.syntax.tree import INTEGERS, ONE, TRUE, Facts, Node, make, ordered, substitute

_OWN = OPERATORS | set(CONDITIONED)
# A sum whose closed form has one of these is often easier to bound as a sum.
_SPECIAL = frozenset({"gamma", "digamma", "polygamma", "loggamma"})


def applies(claim: Node, facts: Facts) -> bool:
    return any(not node.ops.isdisjoint(_OWN) for node in (claim, *facts))


def decide_calculus(claim: Node, facts: Facts) -> Verdict:
    if (general := without_quantifier(claim, facts)) is not None:
        return decide_calculus(*general)
    if names := namesakes(claim, *facts):
        return _renamed(claim, facts, names)
    plain, hypotheses = standard(claim), tuple(map(standard, quantified(claim, facts)))
    if any(part.bound and part.op not in OPERATORS and not part.ops.isdisjoint(_OWN) for part in plain.walk()):
        return undecided("the range of a sum or an integral is not understood")
    hypotheses += sizes(plain, *hypotheses)
    if (proof := by_same_terms(plain, Provisos(hypotheses))) is not None:
        return proved(_as_written(claim, proof))
    question = Question(plain, hypotheses)
    verdict = extended.decide_infinite(question) if involves_infinity(plain) else _by_stages(question)
    if verdict.status == Status.REFUTED:
        return _completed(verdict, plain)
    return verdict if verdict.proof is None else proved(_of_the_claim(claim, verdict.proof, question))


def _as_written(claim: Node, proof: Proof) -> Proof:
    return proof if proof.statement == claim else by(rules.StandardNotation(), claim, proof)


def _of_the_claim(claim: Node, proof: Proof, question: Question) -> Proof:
    if question.reduced == question.claim or proof.statement == question.claim:
        return _as_written(claim, proof)
    return by(rules.ComparisonOfValues(), claim, *question.given.steps, proof).provided(*question.given.plain)


def _renamed(claim: Node, facts: Facts, names: dict[Node, Node]) -> Verdict:
    for part in subterms(claim, *facts):
        if part.op == "derivative" and part.variable.op == "index" and part.variable.args[0] in names:
            return undecided("{} may depend on {}", part.variable.args[0], part.variable)
    verdict = decide_calculus(with_heads(claim, names), tuple(with_heads(fact, names) for fact in facts))
    return verdict.map(partial(with_heads, names={new: old for old, new in names.items()}))


def _by_stages(question: Question) -> Verdict:
    """Cheap methods first. Each stage may take a share of the time that is left."""
    scalar = partial(_scalar, question)
    prove, refute = partial(by_methods, question), partial(counterexample, question)
    stages: list[tuple[float, Callable[[], Verdict | None]]]
    summed = question.claim.op != "eq" and not question.claim.ops.isdisjoint(("sum", "product"))
    if question.evaluated and not (summed and _SPECIAL & (question.reduced.ops - question.claim.ops)):
        stages = [(0.7, scalar), (0.8, partial(prove, 2))]
        if "binomial" in question.reduced.ops:
            stages = [(0.04, scalar), (0.15, partial(_by_support, question)), *stages]
    else:
        stages = [
            (0.3, partial(nonexistent, question)),
            *([(0.3, partial(prove, 0))] if question.abstract else []),
            (0.3, partial(refute, thorough=False)),
            (0.4, partial(prove, 1)),
            (0.6, scalar),
            (0.3, partial(refute, thorough=True)),
            (0.7, partial(prove, 3)),
        ]
    stages.append((0.8, partial(supported, question)))
    if (verdict := in_turn(*stages, least=LEAST_SECONDS)) is not None:
        return verdict
    if question.unmet is not None:
        return conditional("it could not be shown to be defined: that needs {}", question.unmet)
    return undecided(NO_VERDICT)


def _scalar(question: Question) -> Verdict | None:
    """The closed forms hold at every admissible point, so a witness against them is one against the claim."""
    if any(operators(question.reduced)):
        return None
    verdict = decide_scalar(question.reduced, question.scalar_facts)
    refuted = verdict.status == Status.REFUTED
    return verdict if (question.evaluated if refuted else verdict.decided or verdict.undefined) else None


def _by_support(question: Question) -> Verdict | None:
    """A binomial coefficient is a ratio of factorials only inside its support."""
    values = {}
    for binomial in (part for part in question.reduced.walk() if part.op == "binomial"):
        n, k = binomial.args
        if all(map(question.given.holds, (make("in", n, INTEGERS), make("ge", n, 0), make("in", k, INTEGERS)))):
            values[binomial] = make("piecewise", 0, make("lt", k, 0), 0, make("gt", k, n), binomial, TRUE)
    verdict = decide_scalar(substitute(question.reduced, values), question.scalar_facts) if values else None
    return verdict if verdict is not None and verdict.status == Status.PROVED else None


def _completed(verdict: Verdict, claim: Node) -> Verdict:
    """A symbol that dropped out of the closed forms may have any value."""
    heads = {part.args[0] for part in claim.walk() if part.op in ("index", "call")}
    named = {x for unknown, _ in verdict.witness for x in unknown.free}
    return replace(verdict, witness=(*verdict.witness, *((x, ONE) for x in ordered(claim.free - heads - named))))
