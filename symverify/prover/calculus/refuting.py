"""The search for a counterexample to a claim whose operators do not all have closed forms."""

from dataclasses import replace

from symverify.core.algebra import SATISFYING
from symverify.core.logic import slack
from symverify.core.no_method import NoMethod
from symverify.core.parts import equations, subterms
from symverify.core.proof import Phrase, joined, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.prover.calculus import examples
from symverify.prover.calculus.closed_values import OPERATORS, Failed, closed
from symverify.prover.calculus.elementwise import generalized
from symverify.prover.calculus.existence import operators
from symverify.prover.calculus.leibniz_rule import differentiated
from symverify.prover.calculus.linearity import normalized
from symverify.prover.calculus.pieces import Nonexistent
from symverify.prover.calculus.question import Question
from symverify.prover.calculus.written import has_unknown_points, sizes
from symverify.prover.counterexample_search import CounterexampleSearch
from symverify.prover.limits import infinite
from symverify.prover.provisos import Provisos
from symverify.prover.scalar_claims import ONLY_NUMERIC
from symverify.syntax.tree import COMPARISONS, ONE, Node, num, ordered, substitute

_ENOUGH_SUPPORT = 12
_FAR = (2, 3, 5, 6, 7, 9, 12, 18, 30, 60)


def refuted_at(point: dict[Node, Node], reason: Phrase) -> Verdict:
    place = say("at {},", equations(point.items())) if point else None
    return Verdict(Status.REFUTED, joined([place, reason]), witness=tuple(point.items()))


def nonexistent(question: Question) -> Verdict | None:
    """A point at which an operator was shown to diverge, or to be undefined."""
    for failure in question.failures:
        for case, why in failure.cases:
            if not isinstance(why, Nonexistent) or _true_in_a_sense(question.reduced, failure.term, why):
                continue
            if (point := question.point(case)) is not None:
                verdict = refuted_at(point, say("{} " + why.why, failure.term))
                return replace(verdict, undefined=failure.needs or question.claim)
    return None


def _true_in_a_sense(claim: Node, term: Node, why: Nonexistent) -> bool:
    """What diverges to infinity exceeds any number, and equals what else does. That is not called false."""
    if why.value is None or claim.op not in COMPARISONS:
        return False
    if all(infinite(side) or any(operators(side)) for side in claim.args):
        return True
    if term not in claim.args:
        return claim.op != "eq"
    return infinite(why.value) * (1 if claim.args[0] == term else -1) in SATISFYING[claim.op]


def counterexample(question: Question, *, thorough: bool) -> Verdict | None:
    try:
        claim = differentiated(question.reduced, question.given.aside())
    except NoMethod:
        return None
    if sizes(claim, *question.facts) and not _has_one_meaning(question):
        return None
    if any(map(has_unknown_points, (claim, *question.facts))):
        return None
    verdict = _with_unknowns(claim, question, thorough) if question.abstract else _explicit(claim, question, thorough)
    if verdict is None or verdict.undefined is None:
        return verdict
    if _diverges_harmlessly(claim, dict(verdict.witness), question):
        return None
    if not question.abstract and verdict.undefined != claim:
        return verdict
    needs = next((failure.needs for failure in question.failures if failure.needs), None)
    return replace(verdict, undefined=needs or question.unmet or question.claim)


def _has_one_meaning(question: Question) -> bool:
    """A sum with no range may have the size, or the range, of something else in the claim."""
    claim, nodes = question.claim, (question.claim, *question.facts)
    if claim.op not in COMPARISONS or not all(any(operators(side)) for side in claim.args):
        return False
    form = normalized(slack(claim), question.given)
    counted = sizes(substitute(form, dict.fromkeys(operators(form), ONE)))
    return not counted and all(sizes(part.args[-1]) for part in subterms(*nodes) if part.op in OPERATORS)


def _with_unknowns(claim: Node, question: Question, thorough: bool) -> Verdict | None:
    limits = frozenset(x for operator in operators(claim) for end in operator.args[2:] for x in end.free)
    facts = question.facts + generalized(question.facts, limits)
    verdict = examples.with_few_terms(claim, facts, question.operator_at, thorough=thorough)
    if verdict is None and not thorough:
        return examples.with_simple_functions(claim, question.facts, question.operator_at)
    return verdict


def _explicit(claim: Node, question: Question, thorough: bool) -> Verdict | None:
    if thorough:
        searcher = CounterexampleSearch(claim, question.facts, question.operator_at)
        verdict = _far_out(claim, searcher)
        return searcher.thorough_search() if verdict is None else verdict
    cases = [case for failure in question.failures for case, _ in failure.cases]
    found = (
        CounterexampleSearch(claim, question.facts + case, question.operator_at).quick_search()
        for case in dict.fromkeys(((), *cases))
    )
    return next((verdict for verdict in found if verdict is not None), None)


def _far_out(claim: Node, searcher: CounterexampleSearch) -> Verdict | None:
    """A constant in a bound on a sum may fail only after very many terms."""
    counts = {x for part in claim.walk() if part.op in ("sum", "product") for x in part.args[3].free} & claim.free
    if claim.op == "eq":
        return None
    for start in searcher.sampler.samples(1):
        for point in ({**start.point, n: num(10**digits)} for digits in _FAR for n in ordered(counts)):
            if (failure := searcher.examiner.failure(point, exact=False)) is not None:
                return searcher.examiner.verdict(failure)
    return None


def _diverges_harmlessly(claim: Node, point: dict[Node, Node], question: Question) -> bool:
    for operator in operators(claim):
        try:
            closed(substitute(operator, point), Provisos(question.counters))
        except NoMethod as failure:
            if isinstance(failure, Failed) and failure.missing and _true_in_a_sense(claim, operator, failure.missing):
                return True
    return False


def supported(question: Question) -> Verdict | None:
    if question.abstract or not question.defined:
        return None
    searcher = CounterexampleSearch(question.reduced, question.facts, question.operator_at)
    if searcher.support() < (_ENOUGH_SUPPORT if searcher.variables else 1):
        return None
    return Verdict(Status.NUMERIC, say(ONLY_NUMERIC))
