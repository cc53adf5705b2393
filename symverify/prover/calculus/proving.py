"""The search for a proof of a claim whose operators do not all have closed forms."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from symverify.budget import in_turn
from symverify.core import calculus_rules as rules
from symverify.core.algebra import add, canonical, mul
from symverify.core.logic import involves_infinity
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof
from symverify.core.verdict import Verdict, conditional, proved
from symverify.prover.calculus import comparison
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.closed_values import OPERATORS
from symverify.prover.calculus.combinations import spread, tidy
from symverify.prover.calculus.existence import (
    forward,
    is_abstract,
    operators,
    presumptions,
    require_exists,
    with_signs,
)
from symverify.prover.calculus.leibniz_rule import differentiated
from symverify.prover.calculus.linearity import atom, normalized
from symverify.prover.calculus.question import LEAST_SECONDS, Question
from symverify.prover.calculus.range_induction import by_induction
from symverify.prover.calculus.remainders import by_remainder
from symverify.prover.normal_forms import is_zero
from symverify.prover.provisos import Provisos, Unsettled
from symverify.syntax.tree import COMPARISONS, TRUE, Facts, Node, all_of, substitute

_MAX_CONDITIONS = 4


def by_same_terms(claim: Node, given: Provisos) -> Proof | None:
    """Both sides have the same operators once they are multiplied out, so no value is needed."""
    if claim.op != "eq" or not all(any(operators(side)) for side in claim.args) or involves_infinity(claim):
        return None
    if not claim.ops.isdisjoint(("limit", "product", "derivative")) or presumptions(claim, *given.facts):
        return None
    try:
        parts = {}
        for operator in dict.fromkeys(operators(claim)):
            body, over, bound = forward(operator, given.aside())
            combination = spread(tidy(canonical(body), over.x, over.inside(bound, body)), over.x)
            parts[operator] = add(*[mul(own, atom(part, over)) for part, own in combination.items()])
        if not is_zero(substitute(claim.args[0] - claim.args[1], parts), _inequalities(given)):
            return None
        require_exists(claim, given)
    except NoMethod:
        return None
    return given.conclude(rules.Linearity(), claim)


def _inequalities(given: Provisos) -> Facts:
    return tuple(fact for fact in given.facts if fact.op != "eq" and not any(operators(fact)))


def by_methods(question: Question, rounds: int) -> Verdict | None:
    """A proof that needs a hypothesis which authors leave out gives an undecided verdict that names it."""
    if question.claim.op not in COMPARISONS:
        return None
    given, claim = question.given, question.reduced
    understood = tuple(fact for fact in dict.fromkeys(_subscripts_in_range(claim)) if not given.aside().holds(fact))
    for extra in dict.fromkeys(((), understood)):
        steps = given.aside().under(*extra)
        try:
            plain, steps = _defined(claim, steps)
        except Unsettled as doubt:
            if not extra and doubt.cases[0].free <= question.claim.free:
                question.unmet = doubt.cases[0]
            continue
        except NoMethod:
            continue
        question.defined = question.defined or not extra
        as_sums = question.claim if not question.abstract and "derivative" not in question.claim.ops else plain
        if (proof := _prove(plain, as_sums, steps, rounds)) is not None:
            missing = all_of((*(p for p in presumptions(claim, *question.facts) if not _granted(p, given)), *extra))
            if missing != TRUE:
                return conditional("it holds provided that {}", missing)
            return proved(replace(proof, premises=(*steps.steps, *proof.premises)).provided(*steps.plain))
    return None


def _defined(claim: Node, given: Provisos) -> tuple[Node, Provisos]:
    """The claim with its derivatives carried out, once it is shown to be defined."""
    for _ in range(_MAX_CONDITIONS):
        try:
            plain = differentiated(claim, given)
            require_exists(_without_derivatives(claim), given)
            require_exists(plain, given)
        except Unsettled as doubt:
            condition = doubt.cases[0]
            if condition.op not in COMPARISONS or not any(operators(condition)):
                raise
            if (proof := comparison.by_linearity(condition, with_signs(condition, given.aside()))) is None:
                raise
            given.cite(proof)
            given = replace(given, facts=(*given.facts, condition))
        else:
            return plain, given
    raise NoMethod


def _without_derivatives(node: Node) -> Node:
    return _without_derivatives(node.body) if node.op == "derivative" else node.map(_without_derivatives)


def _prove(claim: Node, as_sums: Node, given: Provisos, rounds: int) -> Proof | None:
    """`as_sums` is the same claim, perhaps with sums that `claim` has in closed form."""
    ordering = claim.op not in ("eq", "ne")
    signs = with_signs(claim, given.aside()) if claim.op != "eq" else given.aside()
    # One explicit sum is seldom bounded term by term.
    lone = comparison.is_lone(as_sums)
    termwise = partial(comparison.term_by_term, as_sums, signs, rounds)
    methods: tuple[tuple[bool, Callable[[], Proof | None]], ...] = (
        (rounds > 0 and claim.op != "eq", partial(comparison.by_enclosures, claim, signs)),
        (True, partial(comparison.by_linearity, claim, signs)),
        (claim.op != "ne" and not lone, termwise),
        (ordering, partial(comparison.factor_by_factor, as_sums, signs, rounds)),
        (rounds > 0 and ordering, partial(by_remainder, as_sums, given, rounds)),
        (rounds > 0 and claim.op != "eq", partial(comparison.by_classical_facts, as_sums, signs, rounds)),
        (rounds > 0 and not presumptions(claim), partial(by_induction, as_sums, given, rounds)),
        (claim.op != "ne" and lone, termwise),
    )
    proof = in_turn(*((0.5, method) for suits, method in methods if suits), least=LEAST_SECONDS)
    if proof is None or not isinstance(proof.rule, rules.Linearity):
        return proof
    premises = {canonical(step.statement): step for step in (*signs.steps, *proof.premises)}
    return replace(proof, premises=tuple(premises.values()))


def _granted(presumption: Node, given: Provisos) -> bool:
    """By a hypothesis, or because each of its parts is a single integral or series that a hypothesis speaks of."""
    if presumption in given.facts:
        return True
    stated = (operator for fact in given.facts if fact.op in COMPARISONS for operator in operators(fact))
    known = {form for operator in stated if (form := normalized(operator, given)).op in OPERATORS}
    operator = presumption.args[0]
    body, x = operator.args[:2]
    if operator.op == "product" or any(operators(body)):
        return False
    parts = (operator.with_args([part, *operator.args[1:]]) for part in spread(canonical(body), x))
    return all(normalized(part, given) in known for part in parts if is_abstract(part))


def _subscripts_in_range(claim: Node) -> Iterator[Node]:
    """The free subscript of x_j, beside a sum over x_i, is meant to be one of the indices."""
    for total in (part for part in claim.walk() if part.op in ("sum", "product")):
        body, i, low, high = total.args
        heads = {part.args[0] for part in body.walk() if part.op == "index" and part.args[1:] == (i,)}
        others = [part.args[1] for part in claim.walk() if part.op == "index" and part.args[0] in heads]
        others += [j for part in body.walk() if part.op in ("eq", "ne") and i in part.args for j in part.args]
        ends = low.free | high.free
        if ends <= claim.free:
            for j in others:
                if j in claim.free - ends:
                    yield from Range(j, low, high, True).facts
