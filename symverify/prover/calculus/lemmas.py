"""Classical inequalities about the sums and integrals of a claim, as further hypotheses."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import NamedTuple

from symverify.core.algebra import at, canonical, divide, mul
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, smoothness
from symverify.core.proof import Proof, say
from symverify.numeric.balls import ends
from symverify.prover.calculus.closed import closed
from symverify.prover.calculus.elementwise import entries
from symverify.prover.calculus.enclosures import numerical
from symverify.prover.calculus.existence import forward, is_abstract, operators, with_signs
from symverify.prover.calculus.pieces import Range
from symverify.prover.normal import is_zero, region_of
from symverify.prover.provisos import NoMethod, Provisos
from symverify.prover.zeros import candidate_zeros
from symverify.syntax.tree import INFINITY, ONE, ZERO, Node, all_of, fresh, make, substitute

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
        for left, right in (fact.args, fact.args[::-1]) if fact.op == "eq" else ():
            total = aggregate(left, over.x, given)
            if total and total.over == over and given.aside().holds(make("ne", right, 0)):
                found.append(divide(total.body, canonical(right)))
    return found


def _fact(name: str, statement: Node, reason: str, *terms: Node) -> Proof:
    return Proof("classical fact", statement, say(reason, *terms), rests_on=name)


def cauchy_schwarz(sums: list[Aggregate], given: Provisos) -> Iterator[Proof]:
    for over in dict.fromkeys(total.over for total in sums):
        group = [total for total in sums if total.over == over] + [Aggregate(ONE, over)] * over.finite
        squares = [total for total in group if total.inside(given).holds(make("ge", total.body, 0))]
        for (a, b), c in ((pair, c) for pair in combinations_with_replacement(squares, 2) for c in group if c not in pair):
            facts = c.inside(given, a.body, b.body).facts
            if is_zero(c.body**2 - a.body * b.body, facts):
                statement = make("le", c.node**2, a.node * b.node)
                yield _fact("the Cauchy-Schwarz inequality", statement, "This is the Cauchy-Schwarz inequality.")
            if over.whole and ONE not in (a.body, b.body) and is_zero(c.body - a.body * b.body, facts):
                statement = make("le", c.node, a.node * b.node)
                yield _fact("", statement, "The product has these terms among others, and none is negative.")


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
            if all(map(inside.holds, (make("ge", weight, 0), *conditions(value)))) and (sign := _curvature(function, t, value, inside)):
                mean = total.over.operator(mul(weight, at(function, t, value)))
                statement = make("le" if sign > 0 else "ge", outer, mean)
                yield _fact("Jensen's inequality", statement, "This is Jensen's inequality for {}.", function)


def _functions_of_sums(node: Node) -> Iterator[Node]:
    if node.op in ("exp", "log", "pow", "abs") and len(set(operators(node.args[0]))) == 1:
        yield node
    for arg in node.args if not node.bound else ():
        yield from _functions_of_sums(arg)


def _curvature(function: Node, t: Node, value: Node, inside: Provisos) -> int:
    """On the line or the half-line, whichever holds the values."""
    if function.op == "abs":
        return 1
    positive = inside.holds(make("gt", value, 0))
    from_zero = function.op == "pow" and inside.holds(make("ge", value, 0)) and inside.holds(make("gt", function.args[1], 0))
    domain = inside.under(*[make("gt", t, 0)] * (positive or from_zero))
    if not all(map(domain.holds, smoothness(function, t))):
        return 0
    second = derivative(derivative(function, t), t)
    return 1 if domain.holds(make("ge", second, 0)) else -domain.holds(make("le", second, 0))


def single_terms(sums: list[Aggregate], claim: Node, given: Provisos) -> Iterator[Proof]:
    """A sum of terms that are not negative is at least any one of them."""
    places = dict.fromkeys(canonical(arg) for entry in entries(claim) for arg in entry.args[1:])
    for total in (total for total in sums if total.over.whole and total.inside(given).holds(make("ge", total.body, 0))):
        for place in places:
            if all(given.aside().holds(substitute(fact, {total.over.x: place})) for fact in total.over.facts):
                statement = make("le", at(total.body, total.over.x, place), total.node)
                yield _fact("", statement, "The other terms are not negative.")


def integral_test(total: Aggregate, given: Provisos) -> Iterator[Proof]:
    """A monotone term lies between the integrals over the unit intervals on its two sides."""
    body, (k, low, high, whole) = total
    line = given.aside().under(*total.over.facts[1:2])
    if not whole or len(total.over.facts) < 2 + total.over.finite or not all(map(line.holds, smoothness(body, k))):
        return
    if total.over.finite and not given.aside().holds(make("le", low, high)):
        return
    slope = derivative(body, k)
    falling = line.holds(make("le", slope, 0))
    if not falling and not (total.over.finite and line.holds(make("ge", slope, 0))):
        return
    after = high + 1 if total.over.finite else high
    area = Range(k, low, high, False)
    options = [(area.between(low, after).operator(body), not falling), (at(body, k, low) + area.operator(body), falling)]
    if total.over.finite:
        options.append((at(body, k, high) + area.operator(body), not falling))
    for bound, upper in options:
        try:
            value = closed(bound, steps := given.aside())
        except NoMethod:
            continue
        reason = say("The terms are monotone, so compare the sum with {}.", bound)
        yield steps.conclude("integral test", make("le" if upper else "ge", total.node, value), reason)


def whole_series(total: Aggregate, given: Provisos) -> Iterator[Proof]:
    """A partial sum of positive terms is less than the series."""
    series = total.over.between(total.over.low, INFINITY)
    body, steps = total.inside(given).simplify(total.body), given.aside()
    inside = series.inside(given.aside())
    if total.over.whole and total.over.finite and all(map(inside.holds, (*conditions(body), make("gt", body, 0)))):
        try:
            value = closed(series.operator(body), steps)
        except NoMethod:
            return
        yield steps.conclude("whole series", make("lt", total.node, value), say("The terms left out are positive."))


def chernoff(total: Aggregate, given: Provisos) -> Iterator[Proof]:
    """Part of a series of terms that are not negative is at most the whole, with weights that are 1 or more on it."""
    body, (k, low, high, whole) = total
    if not whole or is_abstract(total.node) or body.ops.isdisjoint(("binomial", "factorial", "gamma")):
        return
    z, series = fresh("z", total.node, *given.facts), Range(k, ZERO, INFINITY, True)
    if not series.inside(given.aside()).holds(make("ge", body, 0)) or not given.aside().holds(make("ge", low, 0)):
        return
    try:
        generating = closed(series.operator(body * z**k), given.aside().under(make("gt", z, 0)))
    except NoMethod:
        return
    edge, side = (high, "le") if low == ZERO and total.over.finite else (low, "ge")
    first = given.simplify(canonical(at(body, k, ONE) / at(body, k, ZERO)))
    for value in dict.fromkeys(given.simplify(guess) for guess in (ONE, divide(edge, first), *_stationary(generating, z, edge, given))):
        needed = (*conditions(value), make("gt", value, 0), make(side, value, 1))
        if all(map(given.aside().holds, needed)):
            statement = make("le", total.node, at(generating * z**-edge, z, value))
            yield _fact("", statement, "Weight the terms by {}, which is at least 1 here, and add the rest.", value ** (k - edge))


def _stationary(generating: Node, z: Node, edge: Node, given: Provisos) -> list[Node]:
    positive = given.under(make("gt", z, 0))
    return candidate_zeros(positive.simplify(z * derivative(generating, z) / generating - edge), z, region_of(positive.facts))[:1]


def enclosure(operator: Node, bits: int) -> Iterator[Proof]:
    if not operator.free and (value := numerical(operator, bits)) is not None:
        low, high = ends(value)
        step = Fraction(10) ** (len(str(int((high - low) * 10**90))) - 90)
        bounds = [make("le", low // step * step, operator), make("le", operator, -(-high // step) * step)]
        yield _fact("Arb", all_of(bounds), "Rigorous numerical bounds, on the tails too, give this.")
