"""Claims about vectors and matrices."""

from symverify.budget import within
from symverify.core.parts import subterms
from symverify.core.proof import Proof, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict, conditional, proved, undecided
from symverify.prover import decide as scalars
from symverify.stats.errors import Uncovered
from symverify.stats.matrices.consistency import has_model
from symverify.stats.matrices.entries import Entries
from symverify.stats.matrices.problem import Problem, problems
from symverify.stats.matrices.prove import Prover
from symverify.stats.matrices.search import counterexample
from symverify.stats.matrices.shapes import PROPERTIES, sizes, special
from symverify.stats.matrices.sizing import unrolled
from symverify.stats.matrices.typed import is_internal, written
from symverify.syntax.tree import EXTREMA, Facts, Node, all_of, conjuncts

_OPERATORS = frozenset({"transpose", "trace", "det", "rank", "diag", "norm", "inner", "matrix", "gradient"})
_SEARCH_SECONDS = 0.5
_VACUOUS = undecided("No matrices were found that satisfy all the hypotheses; they may contradict each other.")


def applies(claim: Node, facts: Facts) -> bool:
    """Whether the claim has a vector or a matrix, or a symbol that is tied to one other than as its size."""
    counts = {x for part in subterms(*facts) for size in sizes(part) for x in size.free}
    reached, rest = [claim], list(facts)
    for formula in reached:
        if any(map(_is_sign, formula.walk())):
            return True
        tied = [fact for fact in rest if not claim.free or not (formula.free - counts).isdisjoint(fact.free)]
        reached += tied
        rest = [fact for fact in rest if fact not in tied]
    return False


def _is_sign(node: Node) -> bool:
    if node.op == "text":
        return node.name in PROPERTIES and node.name != "scalar"
    if node.op == "law":
        return any(part.op == "index" and special(part) == "identity" for part in node.walk())
    return node.op in _OPERATORS or bool(sizes(node)) or (node.op == "sym" and "\\mathbf" in node.name)


def decide(claim: Node, facts: Facts) -> Verdict:
    calls = [part for part in subterms(claim, *facts) if part.op == "call"]
    if claim.op == "eq" and (lone := [side for side in claim.args if calls.count(side) == 1]):
        return undecided("Nothing is known of {}.", lone[0])
    try:
        verdicts = [_decide(problem) for problem in problems(claim, facts)]
    except Uncovered as error:
        return undecided("The rules for matrices do not cover {}.", error.args[0])
    if not verdicts:
        return undecided("The shapes do not fit, or it is not clear which symbols are vectors: declare them.")
    if len({(verdict.status, verdict.undefined) for verdict in verdicts}) > 1:
        return undecided("The answer depends on which symbols are vectors: declare them.")
    if (proof := verdicts[0].proof) is None or claim.ops.isdisjoint(EXTREMA):
        return verdicts[0]
    reason = say("A convex quadratic is least where its gradient vanishes. Put that point in, and multiply out.")
    return proved(Proof("stationary point", claim, reason, rests_on="; ".join(proof.cited)))


def _decide(problem: Problem) -> Verdict:
    if problem.merged:
        verdict = _refuted(problem, range(8))
        return undecided("The sizes of the matrices do not fit.") if verdict is None else verdict
    explicit = not problem.sizes and not problem.laws.of
    if explicit and "matrix" in problem.claim.ops:
        return _by_entries(problem)
    gap = None
    # An equation that is false is so almost everywhere, unless hypotheses leave few points.
    is_generic = problem.claim.op == "eq" and not any(fact.op == "eq" for fact in problem.facts)
    for thorough, attempts in ((False, range(6)), (True, range(6, 24 if is_generic else 120))):
        try:
            prover = Prover(problem)
            if proof := prover.proof(thorough=thorough):
                return _qualified(proof, prover.provisos) if has_model(problem, prover.used) else _VACUOUS
        except Uncovered as error:
            gap = error
        if (verdict := _refuted(problem, attempts)) is not None:
            return verdict
    if explicit:
        return _by_entries(problem)
    if gap is not None:
        raise gap
    return undecided("No proof was found, and no counterexample among small matrices.")


def _qualified(proof: Proof, provisos: Facts) -> Verdict:
    if not provisos:
        return proved(proof)
    if any(map(is_internal, provisos)):
        return undecided("The two sides agree wherever they are defined, but that was not shown to be everywhere.")
    return conditional("It holds provided that {}, which is not among the hypotheses.", all_of(dict.fromkeys(provisos)))


def _refuted(problem: Problem, attempts: range) -> Verdict | None:
    return within(_SEARCH_SECONDS, lambda: counterexample(problem, attempts)) if problem.refutable else None


def _by_entries(problem: Problem) -> Verdict:
    """Where every size is a number, the claim is one about the entries."""
    claim, *facts = (unrolled(formula, {}) for formula in (problem.claim, *problem.facts))
    given, asked = (Entries.of_unknowns(all_of((claim, *facts))) for _ in range(2))
    hypotheses, scalar = conjuncts(*map(given.formula, facts), *given.needs), asked.formula(claim)
    needs = conjuncts(*asked.needs)
    verdict = scalars.decide(scalar, (*hypotheses, *needs))
    if verdict.proof is None or verdict.status != Status.PROVED:
        return verdict if problem.refutable else undecided("No proof was found.")
    if not has_model(problem, problem.facts):
        return _VACUOUS
    unproved = tuple(need for need in needs if scalars.decide(need, hypotheses).status != Status.PROVED)
    return _qualified(Proof("entries", written(problem.claim), say("Compare the entries."), (verdict.proof,)), unproved)
