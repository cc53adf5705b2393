"""Classical inequalities about the sums and integrals of a claim, as further hypotheses."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from symverify.core import calculus_rules as rules
from symverify.core.algebra import at, canonical, divide, mul
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, smoothness
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof, by
from symverify.core.rules import Theorem
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.elementwise import entries
from symverify.prover.calculus.existence import forward, is_abstract, operators, with_signs
from symverify.prover.limits import infinite
from symverify.prover.normal_forms import is_zero
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import ONE, Node, fresh, make, substitute

_MAX_OPERATORS = 10


class Aggregate(NamedTuple):
    """A sum or an integral over a range that does not run backwards, in a variable shared by all of them."""

    body: Node
    over: Range

    @property
    def node(self) -> Node:
        return self.over.operator(self.body)

    def inside(self, given: Provisos, *more: Node) -> Provisos:
        inside = self.over.inside(given.aside(), self.body, *more)
        return with_signs(make("tuple", self.body, *more), inside)


def aggregate(operator: Node, x: Node, given: Provisos) -> Aggregate | None:
    if operator.op not in ("sum", "integral"):
        return None
    try:
        body, over, _ = forward(operator, given.aside())
    except NoMethod:
        return None
    return Aggregate(at(body, over.x, x), over._replace(x=x))


def aggregates(nodes: list[Node], x: Node, given: Provisos) -> list[Aggregate]:
    found = (aggregate(operator, x, given) for node in nodes for operator in operators(node))
    return list(dict.fromkeys(filter(None, found)))[:_MAX_OPERATORS]


def weights(over: Range, given: Provisos) -> list[Node]:
    """The terms that are known to add up to 1 over the range."""
    found = [divide(ONE, over.length)] if over.finite and given.aside().holds(make("gt", over.length, 0)) else []
    for fact in given.facts:
        if fact.op == "eq":
            for left, right in (fact.args, fact.args[::-1]):
                total = aggregate(left, over.x, given)
                if total and total.over == over and given.aside().holds(make("ne", right, 0)):
                    found.append(divide(total.body, canonical(right)))
    return found


def cauchy_schwarz(sums: list[Aggregate], given: Provisos) -> Iterator[Proof]:
    for over in dict.fromkeys(total.over for total in sums):
        group = [total for total in sums if total.over == over] + ([Aggregate(ONE, over)] if over.finite else [])
        squares = [total for total in group if total.inside(given).holds(make("ge", total.body, 0))]
        for (a, b), c in product(combinations_with_replacement(squares, 2), group):
            if c in (a, b):
                continue
            facts = c.inside(given, a.body, b.body).facts
            if is_zero(c.body**2 - a.body * b.body, facts):
                statement = make("le", c.node**2, a.node * b.node)
                yield by(Theorem("the Cauchy-Schwarz inequality"), statement)
            if over.whole and ONE not in (a.body, b.body) and is_zero(c.body - a.body * b.body, facts):
                statement = make("le", c.node, a.node * b.node)
                yield by(rules.DiagonalTerms(), statement)


def jensen(nodes: list[Node], x: Node, given: Provisos) -> Iterator[Proof]:
    """For each convex or concave function of a sum, with each choice of weights."""
    t = fresh("t", x, *nodes, *given.facts)
    for outer in dict.fromkeys(part for node in nodes for part in _functions_of_sums(node)):
        (operator,) = set(operators(outer.args[0]))
        total, size = aggregate(operator, x, given), divide(outer.args[0], operator)
        if total is None or any(operators(size)) or any(any(operators(arg)) for arg in outer.args[1:]):
            continue
        function = outer.with_args([t, *outer.args[1:]])
        for weight in weights(total.over, given):
            value, inside = divide(mul(size, total.body), weight), total.inside(given, weight)
            if all(map(inside.holds, (make("ge", weight, 0), *conditions(value)))) and (
                sign := _curvature(function, t, value, inside)
            ):
                mean = total.over.operator(mul(weight, at(function, t, value)))
                statement = make("le" if sign > 0 else "ge", outer, mean)
                yield by(rules.Jensen(function), statement)


def _functions_of_sums(node: Node) -> Iterator[Node]:
    if node.op in ("exp", "log", "pow", "abs") and len(set(operators(node.args[0]))) == 1:
        yield node
    if node.bound:
        return
    for arg in node.args:
        yield from _functions_of_sums(arg)


def _curvature(function: Node, t: Node, value: Node, inside: Provisos) -> int:
    """On the line or the half-line, whichever holds the values."""
    if function.op == "abs":
        return 1
    positive = inside.holds(make("gt", value, 0))
    from_zero = (
        function.op == "pow" and inside.holds(make("ge", value, 0)) and inside.holds(make("gt", function.args[1], 0))
    )
    domain = inside.under(make("gt", t, 0)) if positive or from_zero else inside
    if not all(map(domain.holds, smoothness(function, t))):
        return 0
    second = derivative(derivative(function, t), t)
    return 1 if domain.holds(make("ge", second, 0)) else -1 if domain.holds(make("le", second, 0)) else 0


def single_terms(sums: list[Aggregate], claim: Node, given: Provisos) -> Iterator[Proof]:
    """A sum of terms that are not negative is at least any one of them."""
    places = dict.fromkeys(canonical(arg) for entry in entries(claim) for arg in entry.args[1:])
    for total in (total for total in sums if total.over.whole and total.inside(given).holds(make("ge", total.body, 0))):
        ends = [] if is_abstract(total.node) else [end for end in total.over[1:3] if not infinite(end)]
        for place in (*places, *ends):
            if all(given.aside().holds(substitute(fact, {total.over.x: place})) for fact in total.over.facts):
                statement = make("ge", total.node, at(total.body, total.over.x, place))
                yield by(rules.SingleTerm(), statement)
