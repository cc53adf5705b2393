"""Bounds on one sum, product or integral of an explicit term. Each has the operator as its left side."""

from collections.abc import Iterator
from fractions import Fraction

from symverify.core import calculus_rules as rules
from symverify.core.algebra import at, canonical, divide, factors
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, smoothness
from symverify.core.no_method import NoMethod
from symverify.core.parts import made_weak
from symverify.core.proof import Proof, by
from symverify.core.rules import Rule
from symverify.numeric.balls import ends
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.classical_inequalities import Aggregate, aggregate
from symverify.prover.calculus.closed_values import closed
from symverify.prover.calculus.existence import is_abstract
from symverify.prover.calculus.integral_enclosures import BITS, numerical
from symverify.prover.calculus.pieces import quickly
from symverify.prover.limits import infinite, limit
from symverify.prover.normal_forms import region_of
from symverify.prover.provisos import Provisos
from symverify.prover.zeros import candidate_zeros
from symverify.syntax.tree import INFINITY, ONE, ZERO, Node, all_of, fresh, make


def _bound(operator: Node, op: str, bound: Node, rule: Rule, given: Provisos) -> Iterator[Proof]:
    """If the bound has a closed form."""
    steps = given.aside()
    try:
        value = closed(bound, steps)
    except NoMethod:
        return
    yield steps.conclude(rule, make(op, operator, value))


def _trend(body: Node, x: Node, inside: Provisos) -> int:
    """1 or -1 for a term that is monotone under these hypotheses, which must make an interval."""
    if not all(map(inside.holds, smoothness(body, x))):
        return 0
    deriv = derivative(body, x)
    return -1 if inside.holds(make("le", deriv, 0)) else int(inside.holds(make("ge", deriv, 0)))


def integral_test(total: Aggregate, given: Provisos) -> Iterator[Proof]:
    """A monotone term lies between its integrals over the unit intervals on either side."""
    body, over = total
    k, low, high, _ = over
    if not over.whole or infinite(low) or (over.finite and not given.aside().holds(make("le", low, high))):
        return
    area, after = over._replace(whole=False), high + 1 if over.finite else high
    # Where the term has to be monotone, and a bound, which is an upper one for a term that falls (-1) or rises (1).
    options = [
        (area.between(low - 1, high), area.between(low - 1, high).operator(body), -1),
        (area.between(low, after), area.between(low, after).operator(body), 1),
        (area, at(body, k, low) + area.operator(body), -1),
    ]
    if over.finite:
        options.append((area, at(body, k, high) + area.operator(body), 1))
    for interval, bound, upper in options:
        trend = _trend(body, k, given.aside().under(*map(made_weak, interval.facts)))
        if trend < 0 or (trend and over.finite):
            rule = rules.IntegralTest(bound)
            yield from _bound(total.node, "le" if trend == upper else "ge", bound, rule, given)


def monotone_factor(total: Aggregate, given: Provisos) -> Iterator[Proof]:
    """A monotone factor lies between its values at the ends, if the others are not negative."""
    body, over = total
    inside = given.aside().under(*over._replace(whole=False).facts)
    for factor in (factor for factor in factors(body) if over.x in factor.free and not over.whole):
        rest = divide(body, factor)
        if not inside.holds(make("ge", rest, 0)) or not (trend := _trend(factor, over.x, inside)):
            continue
        for end, side, rising in ((over.low, "+", -1), (over.high, "-", 1)):
            if (found := limit(factor, over.x, end, side, given.facts)) is not None and not infinite(found.value):
                rule = rules.MonotoneFactor(factor, found.value)
                bound = found.value * over.operator(rest)
                yield from _bound(total.node, "le" if trend == rising else "ge", bound, rule, given)


def chernoff(total: Aggregate, given: Provisos) -> Iterator[Proof]:
    """Part of a series of terms that are not negative is at most the whole, with weights that are 1 or more on it."""
    body, (k, low, high, whole) = total
    if not whole or infinite(low) or body.ops.isdisjoint(("binomial", "factorial", "gamma")):
        return
    z, given = fresh("z", total.node, *given.facts), given.aside()
    tops = (part.args[0] for part in factors(body) if part.op == "binomial" and k not in part.args[0].free)
    last = next((n for n in tops if total.over.finite and given.holds(make("le", high, n))), INFINITY)
    series = Range(k, ZERO, last, True)
    if not series.inside(given).holds(make("ge", body, 0)) or not given.holds(make("ge", low, 0)):
        return
    positive = given.under(make("gt", z, 0))
    try:
        generating = closed(series.operator(body * z**k), positive)
    except NoMethod:
        return
    edge, side = (high, "le") if low == ZERO and total.over.finite else (low, "ge")
    # No weights; the best ones for a Poisson law with the same first terms; and the best ones.
    excess = positive.simplify(z * derivative(generating, z) / generating - edge)
    guesses = (
        ONE,
        edge * at(body, k, ZERO) / at(body, k, ONE),
        *candidate_zeros(excess, z, region_of(positive.facts))[:1],
    )
    for value in dict.fromkeys(map(given.simplify, guesses)):
        if all(map(given.holds, (*conditions(value), make("gt", value, 0), make(side, value, 1)))):
            rule = rules.ChernoffWeights(value ** (k - edge))
            yield from _bound(total.node, "le", at(generating * z**-edge, z, value), rule, given)


def ratio_test(total: Aggregate, given: Provisos) -> Iterator[Proof]:
    """Positive terms whose ratio never exceeds the first one lie below a geometric series."""
    body, (k, low, _, whole) = total
    inside = total.inside(given)
    if not whole or infinite(low) or total.over.finite or not inside.holds(make("gt", body, 0)):
        return
    ratio = inside.simplify(at(body, k, k + 1) / body)
    first = given.simplify(at(ratio, k, low))
    if (
        k in ratio.free
        and inside.holds(make("lt", first, 1))
        and (falls := quickly(make("le", ratio, first), inside.facts))
    ):
        statement = make("le", total.node, canonical(at(body, k, low) / (1 - first)))
        yield by(rules.RatioTest(first), statement, falls)


def to_infinity(operator: Node, x: Node, given: Provisos) -> Iterator[Proof]:
    """A finite sum of positive terms is less than the series, and so is a product of factors above 1."""
    total = aggregate(make("sum", *operator.args), x, given) if operator.op in ("sum", "product") else None
    if total is None or not total.over.finite or is_abstract(operator):
        return
    series, body = total.over.between(total.over.low, INFINITY), total.inside(given).simplify(total.body)
    if all(
        map(series.inside(given.aside()).holds, (*conditions(body), make("gt", body, int(operator.op == "product"))))
    ):
        whole, rule = make(operator.op, body, *series[:3]), rules.ExtendedRange()
        found = list(_bound(operator, "lt", whole, rule, given))
        if not found and (near := enclosure(whole, BITS[0])) is not None:
            found = [by(rule, make("lt", operator, near.statement.args[1].args[1]), near)]
        yield from found


def enclosure(operator: Node, bits: int) -> Proof | None:
    """Decimals on either side of an operator without free symbols."""
    if operator.free or (value := numerical(operator, bits)) is None:
        return None
    low, high = ends(value)
    step = Fraction(10) ** (len(str(int((high - low) * 10**90))) - 90)
    statement = all_of([make("le", low // step * step, operator), make("le", operator, -(-high // step) * step)])
    return by(rules.NumericalBounds(), statement)


METHODS = (chernoff, integral_test, ratio_test, monotone_factor)
