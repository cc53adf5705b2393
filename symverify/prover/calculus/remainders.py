"""Partial sums and single terms of a series whose whole sum is known."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symverify.core import calculus_rules as rules
from symverify.core.algebra import at, canonical, divide, factors, terms
from symverify.core.domain import conditions
from symverify.core.logic import slack, slack_sign
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof, by
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.closed_values import closed
from symverify.prover.calculus.comparison import as_numbers, is_lone
from symverify.prover.calculus.existence import forward, operators
from symverify.prover.limits import infinite, limit
from symverify.prover.normal_forms import is_zero
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import INFINITY, INTEGERS, ZERO, Facts, Node, all_of, fresh, make, ordered, substitute


def by_remainder(claim: Node, given: Provisos, rounds: int) -> Proof | None:
    """A partial sum is the series less some multiple of the first term left out, and that multiple has bounds."""
    if not is_lone(claim) or (partial := next(operators(claim))).op != "sum":
        return None
    with suppress(NoMethod):
        steps = given.aside()
        body, over, bound = forward(partial, steps)
        if not over.finite or not over.high.free or not bound.holds(make("ge", over.length, 0)):
            return None
        series, first = over.between(over.low, INFINITY), canonical(over.high + 1)
        ratio = _ratio(body, series, bound)
        total, theta = closed(series.operator(body), steps), fresh("theta", claim, *given.facts)
        value = total - theta * at(body, over.x, first)
        for bounds in _multiples(theta, ratio, series.between(first, INFINITY), bound.aside()):
            if proof := as_numbers(substitute(claim, {partial: value}), given.facts + bounds, rounds):
                rule = rules.Remainder(make("eq", partial, value), all_of(bounds))
                return by(rule, claim, *steps.steps, replace(proof, given=bounds))
    return None


def _ratio(body: Node, series: Range, given: Provisos) -> Node:
    """What each term is multiplied by to give the next, also where the terms vanish."""
    inside, later = series.inside(given.aside()), at(body, series.x, series.x + 1)
    inside.require(*conditions(body))
    ratio = inside.simplify(divide(later, canonical(body)))
    if not all(map(inside.holds, conditions(ratio))) or not is_zero(later - ratio * body, inside.facts):
        raise NoMethod
    return ratio


def _multiples(theta: Node, ratio: Node, tail: Range, given: Provisos) -> Iterator[Facts]:
    """Bounds on 1 + r(n) + r(n) r(n + 1) + ..., for the ratio r of the terms in the tail."""
    k, inside = tail.x, tail.inside(given)
    yield from _by_lagrange(theta, ratio, tail, given)
    if inside.holds(make("le", ratio, 0)) and inside.holds(make("ge", ratio, -1)):
        yield make("ge", theta, 0), make("le", theta, 1)
    far = limit(ratio, k, INFINITY, "", given.facts)
    for extreme in (*([far.value] if far and not infinite(far.value) else []), at(ratio, k, tail.low)):
        most = given.simplify(make("abs", extreme))
        if given.holds(make("lt", most, 1)) and inside.holds(make("le", ratio**2, most**2)):
            least = make("ge", theta, 1) if inside.holds(make("ge", ratio, 0)) else make("ge", theta, -1 / (1 - most))
            yield least, make("le", theta, 1 / (1 - most))


def _by_lagrange(theta: Node, ratio: Node, tail: Range, given: Provisos) -> Iterator[Facts]:
    """The terms z^d/d!, for every d or every other, leave a mean of exp, cos or cosh between 0 and z."""
    k, inside = tail.x, tail.inside(given)
    for step, shift in ((step, shift) for step in (1, 2) for shift in range(-2, 4)):
        degree = step * k + shift
        z = inside.simplify(ratio * make("mul", *(degree + i + 1 for i in range(step))))
        if k in z.free or not inside.holds(make("ge", degree, 0)):
            continue
        if step == 1:
            yield make("ge", theta, make("exp", make("min", z, 0))), make("le", theta, make("exp", make("max", z, 0)))
        elif given.holds(make("le", z, 0)):
            yield make("ge", theta, -1), make("le", theta, 1)
        elif given.holds(make("ge", z, 0)):
            yield make("ge", theta, 1), make("le", theta, make("cosh", make("sqrt", z)))


def by_single_term(claim: Node, facts: Facts) -> Proof | None:
    """A term with n! below the line is at most its sum over all n, if none is negative."""
    given = Provisos(facts)
    for part in terms(slack(claim)):
        below = [f.args[0] for f in factors(part) if f.op == "pow" and f.args[0].op == "factorial"]
        for n in ordered({n for factorial in below for n in factorial.free}):
            if not (given.holds(make("in", n, INTEGERS)) and given.holds(make("ge", n, 0))):
                continue
            series, steps = Range(fresh("k", claim, *facts), ZERO, INFINITY, True), given.aside()
            body = at(-part, n, series.x)
            if not all(map(series.inside(given.aside()).holds, (*conditions(body), make("ge", body, 0)))):
                continue
            with suppress(NoMethod):
                total = closed(series.operator(body), steps)
                if proof := as_numbers(make(slack_sign(claim.op), slack(claim) - part - total, 0), facts, 2):
                    lemma = steps.conclude(rules.SingleTerm(), make("le", canonical(-part), total))
                    return by(rules.UseOfBounds(), claim, lemma, proof)
    return None
