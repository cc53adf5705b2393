"""The value of a term, as a user asks for it."""

from dataclasses import replace

from symverify.budget import share
from symverify.core import rules
from symverify.core.algebra import canonical
from symverify.core.logic import involves_infinity
from symverify.core.parts import ARITHMETIC
from symverify.core.proof import by
from symverify.core.status import Status
from symverify.core.verdict import Verdict, undecided
from symverify.elaboration.symbols import has_operator
from symverify.elaboration.typed_problem import TypedProblem, elaborate
from symverify.engine.calculated import calculated, has_laws, needs_calculation
from symverify.engine.decide import by_theory, can_hold
from symverify.engine.model_checks import NO_MODEL
from symverify.engine.prepare import prepare
from symverify.prover.normal_forms import factor
from symverify.stats.random.compute import compute as by_means
from symverify.syntax.tree import COMPARISONS, CONNECTIVES, EXTREMA, Facts, Node, make

_CLOSED = ARITHMETIC | COMPARISONS | CONNECTIVES | {"piecewise", "indicator", "in", "notin"}
# In terms of the sequences and the functions that the hypotheses speak of.
_GIVEN = _CLOSED | {"index", "call", "sum", "product"}
_ANALYTIC = EXTREMA | {"derivative", "gradient", "at"}


def compute(term: Node, facts: Facts) -> Verdict:
    """A closed form, or undecided. Raises InputError if the hypotheses contradict each other."""
    verdict = _found(term, facts)
    value = verdict.value
    if value is not None and term.free and value.size >= term.size and canonical(value) == canonical(term):
        return undecided("no other form was found for {}", term)
    return verdict


def _found(term: Node, facts: Facts) -> Verdict:
    problem = elaborate(*prepare(term, facts))
    if scales := [other.reason for other in problem.alternatives() if other.binds_proofs]:
        return Verdict(Status.UNDECIDED, scales[0])
    if problem.has_arrays and problem.doubt is None:
        return _of_arrays(term, facts, problem)
    is_analytic = involves_infinity(term) or not problem.claim.ops.isdisjoint(_ANALYTIC)
    if is_analytic or needs_calculation(term, facts):
        return calculated(term, facts, by_theory)
    if not has_laws(term, facts):
        return _by_rules(term, facts, problem)
    first = share(0.6, lambda: calculated(term, facts, by_theory))
    if first is not None and first.decided:
        return first
    found = _by_rules(term, facts, problem)
    return found if found.decided or found.undefined is not None or first is None else first


def _of_arrays(term: Node, facts: Facts, problem: TypedProblem) -> Verdict:
    """The normal form is proposed, and then proved like any claim."""
    from symverify.stats.matrices import matrix_claims as matrices

    value = matrices.proposed_value(elaborate(make("eq", problem.claim, problem.claim), problem.facts))
    if value is None or has_operator(value) or value.ops & _ANALYTIC or value == problem.claim:
        return undecided("no closed form was found for {}", term)
    if not matrices.applies(elaborate(make("eq", value, value), problem.facts)):
        value = min(value, factor(value, ()), key=lambda form: form.size)
    verdict = by_theory(make("eq", term, value), facts)
    if verdict.status == Status.PROVED:
        return replace(verdict, value=value)
    return verdict if verdict.undefined and not verdict.decided else undecided("no closed form was found for {}", term)


def _by_rules(term: Node, facts: Facts, problem: TypedProblem) -> Verdict:
    if problem.doubt is not None:
        return Verdict(Status.UNDECIDED, problem.doubt)
    verdict = by_means(problem.claim, problem.facts)
    if (value := verdict.value) is None or verdict.proof is None:
        return verdict
    is_worked_out = has_operator(problem.claim) and problem.objection is None
    if not value.ops <= (_GIVEN if is_worked_out else _CLOSED | {"index"}):
        return undecided("no closed form was found: it comes to {}", value)
    if not can_hold(problem):
        return NO_MODEL
    if problem.claim == term:
        return verdict
    claim = make("eq", term, value)
    return replace(
        verdict,
        claim=claim,
        facts=facts,
        proof=by(rules.Definitions(), claim, verdict.proof),
    )
