"""Sums, products, integrals and limits replaced by their values. A value comes with the proof that it exists."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from symverify.budget import memo
from symverify.core import calculus_rules as rules
from symverify.core.algebra import canonical
from symverify.core.domain import conditions, continuity
from symverify.core.logic import elementary, involves_infinity, negation
from symverify.core.no_method import NoMethod
from symverify.core.parts import branches_of
from symverify.core.proof import Proof, by
from symverify.core.rules import Cases
from symverify.prover.calculus.averages import limit_of_sum
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.integrals import integral, orientation, oscillates
from symverify.prover.calculus.pieces import Nonexistent, quickly, require_defined
from symverify.prover.calculus.products import product
from symverify.prover.calculus.sums import summation
from symverify.prover.calculus.written import BY_CONDITION, sizes, standard
from symverify.prover.limits import approach, cluster_points, eventually, infinite, is_index, paths
from symverify.prover.normal_forms import is_zero
from symverify.prover.provisos import Provisos, by_cases
from symverify.syntax.tree import FALSE, INTEGERS, TRUE, Facts, Node, all_of, any_of, fresh, make, substitute

OPERATORS = frozenset({"sum", "product", "integral", "limit"})
_MAX_CASES = 4


class Evaluation(NamedTuple):
    value: Node
    proof: Proof


class Failed(NoMethod):
    """The cases in which an operator got no value, and why."""

    def __init__(self, term: Node, cases: list[tuple[Facts, NoMethod]], good: list[Facts]) -> None:
        self.term, self.cases = term, cases
        # A hypothesis under which it has a value.
        self.needs = any_of(map(all_of, good)) if good else None

    @property
    def missing(self) -> Nonexistent | None:
        """Why it has no value, if that is so whatever the parameters."""
        case, failure = self.cases[0]
        return failure if not case and isinstance(failure, Nonexistent) else None


def closed_form(node: Node, facts: Facts) -> Evaluation | None:
    """The term without sums, products, integrals and limits, each of which is shown to exist."""
    given = Provisos(facts + sizes(standard(node)))
    try:
        value = closed(standard(node), given)
    except NoMethod:
        return None
    statement = make("eq", node, value)
    if len(given.steps) == 1 and given.steps[0].statement == statement:
        return Evaluation(value, given.steps[0])
    return Evaluation(value, given.conclude(rules.ClosedForms(), statement))


def closed(node: Node, given: Provisos, *, partial: bool = False) -> Node:
    """With `partial`, a value may be piecewise, with the operator itself for the cases in which none was found."""
    if node.ops.isdisjoint(OPERATORS):
        return node
    if node.op in OPERATORS:
        value, proof = _operator(node, given.facts, partial)
        given.cite(proof)
        return value
    if node.op == "piecewise":
        return node.with_args(_branches(node, given, partial))
    if node.op == "derivative":
        # The value has to be right on a whole neighbourhood of the point.
        x = node.variable
        open_facts = tuple(fact for fact in given.facts if is_open(fact, x))
        body = closed(node.body, replace(given, facts=open_facts), partial=True)
        unknown = {part: make("piecewise", 0, FALSE) for part in body.walk() if part.op in OPERATORS}
        body = substitute(body, unknown)
        if unknown and not all(map(given.aside().holds, conditions(body))):
            raise NoMethod
        return node.with_args([body, x])
    if node.bound:
        raise NoMethod
    return node.map(lambda arg: closed(arg, given, partial=partial))


def is_open(fact: Node, x: Node) -> bool:
    """Whether the hypothesis stays true as x moves a little."""
    if x.free.isdisjoint(fact.free):
        return True
    strict = fact.op in ("lt", "gt", "ne") and x.op == "sym"
    return strict and not conditions(fact) and not any(continuity(side, x) for side in fact.args)


def _branches(node: Node, given: Provisos, partial: bool) -> Iterator[Node]:
    for value, written in branches_of(node):
        condition = closed(written, given, partial=partial)
        yield from (closed(value, given.under(condition), partial=partial), condition)
        given = given.under(negation(elementary(condition)))


def _operator(node: Node, facts: Facts, partial: bool) -> Evaluation:
    outcomes = _outcomes(node, facts)
    found = [(case, outcome) for case, outcome in outcomes if isinstance(outcome, Evaluation)]
    failures = [(case, outcome) for case, outcome in outcomes if isinstance(outcome, NoMethod)]
    if not found or (failures and not partial):
        raise Failed(node, failures or [((), NoMethod())], [case for case, _ in found])
    if len(outcomes) == 1 and not found[0][0]:
        return found[0][1]
    values = [value for _, (value, _) in found]
    common = next((v for v in values if all(_agrees(v, own, facts + case) for case, (own, _) in found)), None)
    branches = [part for case, (value, _) in found for part in (value, all_of(case))]
    if failures:
        branches += [node, TRUE]
    value = common if common and not failures else make("piecewise", *branches[:-1], TRUE)
    proofs = tuple(replace(proof, given=case) for case, (_, proof) in found)
    return Evaluation(value, by(Cases(), make("eq", node, value), *proofs))


def _agrees(formula: Node, value: Node, facts: Facts) -> bool:
    given = Provisos(facts)
    formula = given.pinned(formula)
    return all(map(given.holds, conditions(formula))) and is_zero(formula - given.pinned(value), facts)


@memo
def _outcomes(node: Node, facts: Facts) -> list[tuple[Facts, Evaluation | NoMethod]]:
    outcomes = by_cases(lambda given: evaluated(node, given), facts, node.free, _MAX_CASES)
    return [(case, outcome) for case, outcome in outcomes if isinstance(outcome, Evaluation) or _may_arise(case, facts)]


def _may_arise(case: Facts, facts: Facts) -> bool:
    return not case or quickly(negation(case[-1]), facts + case[:-1]) is None


def opened(node: Node, given: Provisos) -> tuple[Node, Range, Provisos]:
    """The body and the range of an operator, and the hypotheses as they bear on them."""
    body, x, *ends = node.args
    if any(map(involves_infinity, (body, *(end for end in ends if not infinite(end))))):
        raise NoMethod
    for end in ends:
        if not infinite(end):
            require_defined(end, given)
            if node.op in ("sum", "product") and not given.decides(make("in", end, INTEGERS)):
                raise NoMethod if node.style == BY_CONDITION else Nonexistent("has a limit that is not an integer")
    if any(x in end.free for end in ends):
        body, x = substitute(body, {x: (renamed := fresh(x.name, node, *given.facts))}), renamed
    return body, Range(x, canonical(ends[0]), canonical(ends[-1]), node.op != "integral"), given.binding(x)


def evaluated(written: Node, given: Provisos) -> Evaluation:
    """The value of one operator in one case. Raises Unsettled with the cases to tell apart, or NoMethod."""
    node = given.pinned(written)
    node = node.with_args([*node.args[:2], *(closed(end, given) for end in node.args[2:])])
    if node.op == "limit":
        value = _limit(node, given)
    else:
        body, over, bound = opened(node, given)
        if not body.ops.isdisjoint(OPERATORS):
            forward = over.whole or orientation(over, bound) > 0
            try:
                body = closed(body, (over if forward else over.between(over.high, over.low)).inside(bound, body))
            except Failed:
                raise NoMethod from None
        value = {"sum": summation, "product": product, "integral": integral}[node.op](body, over, bound)
    try:
        require_defined(value, given.aside())
    except Nonexistent:
        raise NoMethod from None
    return Evaluation(value, given.conclude(rules.Pieces(), make("eq", written, value)))


def _constant_parts(node: Node, x: Node) -> Iterator[Node]:
    if x not in node.free:
        yield node
    elif not node.bound:
        yield from (part for arg in node.args for part in _constant_parts(arg, x))


def _limit(node: Node, given: Provisos) -> Node:
    body, x, point = node.args
    if involves_infinity(body) or (involves_infinity(point) and not infinite(point)):
        raise NoMethod
    counted = any(part.op in ("sum", "product") and x in part.args[2].free | part.args[3].free for part in body.walk())
    sequence = bool(infinite(point)) and (counted or is_index(x, given.facts))
    if x in point.free:
        body, x = substitute(body, {x: (renamed := fresh(x.name, node, *given.facts))}), renamed
    near = given.binding(x).under(make("in", x, INTEGERS) if sequence else TRUE)
    far = [make("gt", infinite(point) * x, 1)] if infinite(point) else []
    try:
        body = closed(body, near.under(*far), partial=True)
    except Failed:
        if infinite(point) > 0:
            return closed(limit_of_sum(body, x, given.binding(x)), given)
        raise NoMethod from None
    if not infinite(point):
        require_defined(point, given)
    for part in _constant_parts(body, x):
        if not part.ops.isdisjoint(OPERATORS):
            raise NoMethod
        near.require(*conditions(part))
    try:
        value, proof = approach(body, x, point, node.name, near)
    except NoMethod:
        if _has_no_limit(body, x, point, node.name, near):
            raise Nonexistent("does not exist") from None
        raise
    if infinite(value):
        raise Nonexistent("is infinite", value)
    given.cite(proof)
    return value


def _has_no_limit(body: Node, x: Node, point: Node, side: str, given: Provisos) -> bool:
    """A term that is undefined on one side only may be meant to tend to its limit from the other."""

    def undefined(path: Node) -> bool:
        return not all(eventually(condition, x, given) for condition in conditions(path))

    with suppress(NoMethod):
        return oscillates(cluster_points(body, x, point, side, given), given)
    with suppress(NoMethod):
        return all(map(undefined, paths(body, x, canonical(point), side)))
    return False
