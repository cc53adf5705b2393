"""Proofs of claims about vectors and matrices."""

from symverify.core.matrix_rules import Entrywise, QuadraticOptimum
from symverify.core.no_method import Uncovered
from symverify.core.parts import subterms
from symverify.core.proof import Proof, by
from symverify.core.status import Status
from symverify.core.verdict import Verdict, conditional, proved, undecided
from symverify.elaboration.array_readings import Reading, has_arrays
from symverify.elaboration.array_terms import is_internal, shape, written
from symverify.elaboration.spaces import sizes
from symverify.elaboration.typed_problem import TypedProblem
from symverify.prover.real_claims import decide_real
from symverify.stats.matrices.entrywise import Entries
from symverify.stats.matrices.matrix_problem import Problem, problem_of
from symverify.stats.matrices.matrix_proofs import Prover
from symverify.syntax.tree import EXTREMA, Facts, Node, all_of, conjuncts

_NO_PROOF = undecided("No proof was found, and no counterexample among small matrices.")


def applies(problem: TypedProblem) -> bool:
    """Whether the claim has a vector or a matrix, or a symbol that is tied to one other than as its size."""
    claim, facts = problem.claim, problem.facts
    counts = {x for part in subterms(*facts) for size in sizes(part) for x in size.free}
    reached, rest = [claim], list(facts)
    for formula in reached:
        if has_arrays(formula):
            return True
        tied = [fact for fact in rest if not claim.free or not (formula.free - counts).isdisjoint(fact.free)]
        reached += tied
        rest = [fact for fact in rest if fact not in tied]
    return False


def decide(problem: TypedProblem, *, thorough: bool = True) -> Verdict:
    claim = problem.claim
    calls = [part for part in subterms(claim, *problem.facts) if part.op == "call"]
    if claim.op == "eq" and (lone := [side for side in claim.args if calls.count(side) == 1]):
        return undecided("Nothing is known of {}.", lone[0])
    if not problem.readings and problem.misfit is None:
        return undecided("The shapes do not fit, or it is not clear which symbols are vectors: declare them.")
    if problem.misfit is not None and all(reading.merged for reading in problem.readings):
        return undecided("The shapes in {} do not fit.", problem.misfit)
    try:
        verdicts = [_in_reading(problem, reading, thorough) for reading in problem.readings]
    except Uncovered as error:
        return undecided("The rules for matrices do not cover {}.", error.part)
    if len({(verdict.status, verdict.undefined) for verdict in verdicts}) > 1:
        return undecided("The answer depends on which symbols are vectors: declare them.")
    if (proof := verdicts[0].proof) is None or claim.ops.isdisjoint(EXTREMA):
        return verdicts[0]
    return proved(by(QuadraticOptimum(), claim, proof))


def proposed_value(problem: TypedProblem) -> Node | None:
    """The normal form of the left side of the claim, which is an equation."""
    if len(problem.readings) != 1 or problem.readings[0].merged or problem.misfit is not None:
        return None
    try:
        typed = problem_of(problem, problem.readings[0])
        value = Prover(typed).normal_form(typed.claim.args[0]) if typed.claim.op == "eq" else None
    except Uncovered:
        return None
    return None if value is None or is_internal(value) else value


def _in_reading(typed: TypedProblem, reading: Reading, thorough: bool) -> Verdict:
    if reading.merged:
        return undecided("The sizes of the matrices do not fit.")
    problem = problem_of(typed, reading)
    parts = list(subterms(problem.claim, *problem.facts))
    lengths = [size for part in parts for size in (part.args[3:] if part.op == "sum" else shape(part))]
    explicit = not problem.laws.of and all(size.op == "num" for size in lengths)
    if explicit and "matrix" in problem.claim.ops:
        return _by_entries(problem) if thorough else _NO_PROOF
    try:
        prover = Prover(problem)
        if proof := prover.proof(thorough=thorough):
            shown, provisos = prover.provisos()
            return _qualified(proof.provided(*shown), provisos)
    except Uncovered:
        if not explicit:
            raise
    return _by_entries(problem) if explicit and thorough else _NO_PROOF


def _qualified(proof: Proof, provisos: Facts) -> Verdict:
    if not provisos:
        return proved(proof)
    if any(map(is_internal, provisos)):
        return undecided("The two sides agree wherever they are defined, but that was not shown to be everywhere.")
    return conditional("It holds provided that {}, which is not among the hypotheses.", all_of(dict.fromkeys(provisos)))


def _by_entries(problem: Problem) -> Verdict:
    """Where every size is a number, the claim is one about the entries."""
    given, asked = Entries(), Entries()
    facts = [given.formula(fact) for fact in problem.facts if "forall" not in fact.ops]
    hypotheses, scalar = conjuncts(*facts, *given.needs), asked.formula(problem.claim)
    needs = conjuncts(*asked.needs)
    verdict = decide_real(scalar, (*hypotheses, *needs))
    if verdict.proof is None or verdict.status != Status.PROVED:
        return _NO_PROOF
    domain = {need: decide_real(need, hypotheses) for need in needs}
    unproved = tuple(need for need, found in domain.items() if found.status != Status.PROVED)
    shown = [found.proof for found in domain.values() if found.proof]
    return _qualified(by(Entrywise(), written(problem.claim), verdict.proof).provided(*shown), unproved)
