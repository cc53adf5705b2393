"""Answers in decimals, for a minimum that has no exact form. They are proved only if it is certified to be global."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial, wraps
from typing import Concatenate, ParamSpec

from symverify.budget import memo, remaining, within
from symverify.core.algebra import canonical
from symverify.core.parts import bundled
from symverify.core.proof import Proof, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.numeric.balls import ends
from symverify.numeric.evaluate import evaluate, holds
from symverify.risk import integrals
from symverify.risk.cases import Stuck, given
from symverify.risk.minimize import reduced
from symverify.risk.problem import Problem, extremum, separation_claim
from symverify.risk.several import newton
from symverify.risk.space import space_of
from symverify.risk.survey import Point
from symverify.syntax.numbers import to_digits
from symverify.syntax.tree import TRUE, Facts, Node, make, num, sym

_PATIENCE = 2.0
P = ParamSpec("P")
Question = Callable[Concatenate[Problem, P], Verdict]


def or_else(estimate: Question[P], *, only_integrals: bool = False) -> Callable[[Question[P]], Question[P]]:
    """Where the exact methods are stuck or slow, and there are no constants, the question goes to `estimate`."""

    def decorate(exact: Question[P]) -> Question[P]:
        @wraps(exact)
        def ask(problem: Problem, /, *args: P.args, **kwargs: P.kwargs) -> Verdict:
            first, second = (partial(way, problem, *args, **kwargs) for way in (exact, estimate))
            if not all(node.free <= {*problem.params} for node in (problem.risk, *problem.domain)):
                return first()
            if not space_of(problem).goal.f.ops.isdisjoint(integrals.OPERATORS):
                return second()
            return first() if only_integrals else _either(first, second)

        return ask

    return decorate


def _either(exact: Callable[[], Verdict], estimate: Callable[[], Verdict]) -> Verdict:
    """A certified estimate saves waiting for the exact methods. If both are stuck, those have the better reason."""
    guess = None
    try:
        if (found := within(min(_PATIENCE, remaining() / 2), exact)) is not None:
            return found
        with suppress(Stuck):
            guess = estimate()
        if guess is None:
            return exact()
        found = None if guess.status == Status.PROVED else within(0.8 * remaining(), exact)
        return guess if found is None else found
    except Stuck:
        with suppress(Stuck):
            return estimate()
        raise


@memo
def _basin(problem: Problem) -> tuple[newton.Basin, Point]:
    """With its point in all the parameters."""
    case = given(())
    path = reduced(space_of(problem).goal, case)
    if path.goal.f.ops.isdisjoint(integrals.OPERATORS):
        found = newton.basin(path.goal, case, problem.digits)
    elif problem.digits > integrals.MAX_DIGITS:
        raise Stuck(
            "an integral or a series with no closed form is minimized to at most {} digits", num(integrals.MAX_DIGITS)
        )
    else:
        found = integrals.basin(path.goal, case)
    point = path.lifted(tuple(map(num, found.point)))
    return found, tuple(
        _decimal(ends(evaluate(p, bits=4 * problem.digits + 40))[0], found.error, problem.digits) for p in point
    )


def _decimal(value: Fraction, error: Fraction, digits: int) -> Node:
    rounded = to_digits(value, digits + 1)
    return Node("num", value=Fraction(rounded), style=format(rounded, "f")) if abs(value) > 4 * error else num(0)


def _verdict(found: newton.Basin, claim: Node) -> Verdict:
    if found.why is None:
        reason = say("It is the lowest minimum that a search found, and is not certified to be the global one.")
        return Verdict(Status.NUMERIC, reason, claim=claim)
    return Verdict(Status.PROVED, found.why, Proof("enclosure", claim, found.why, rests_on="Arb"), claim=claim)


def _number(found: newton.Basin, written: Node, bounds: tuple[Fraction, Fraction], digits: int) -> Verdict:
    value = _decimal(sum(bounds, Fraction(0)) / 2, bounds[1] - bounds[0], digits)
    return replace(
        _verdict(found, make("approx", written, value)),
        value=value,
        attained=TRUE,
        enclosure=bounds if found.why else None,
    )


def infimum(problem: Problem, over: Facts = ()) -> Verdict:
    problem = replace(problem, domain=problem.domain + over)
    found, point = _basin(problem)
    verdict = _number(found, extremum("inf", problem.risk, problem), found.value, problem.digits)
    return replace(verdict, witness=tuple(zip(problem.params, point, strict=True)))


def minimizers(problem: Problem) -> Verdict:
    found, point = _basin(problem)
    if found.tied:
        raise Stuck("there are several minima whose values could not be told apart")
    value = make("set", bundled(point))
    bounds = (found.point[0] - found.error, found.point[0] + found.error) if found.why and not point[1:] else None
    claim = make("approx", extremum("argmin", problem.risk, problem), value)
    return replace(_verdict(found, claim), value=value, attained=TRUE, enclosure=bounds)


def separated(problem: Problem, target: Node | None = None) -> Verdict:
    """The certificate of a minimum also keeps the risk above it everywhere outside a neighbourhood."""
    found, _ = _basin(problem)
    if target is not None or found.why is None or isinstance(problem.metric, Node):
        raise Stuck("separation was not shown; a minimizer with no closed form can only be the default target")
    least = extremum("inf", problem.risk, problem)
    return _verdict(found, separation_claim(problem, problem.risk - least, problem.distance(_names(problem))))


def _names(problem: Problem) -> Point:
    return tuple(sym(f"{x.name}^*") for x in problem.params)


def gap(problem: Problem, eps: Node, target: Node | None = None) -> Verdict:
    """A risk that falls to its minimum and then rises has its gap at one of the two points at that distance."""
    goal, x, eps = space_of(problem).goal, problem.params[0], canonical(eps)
    if target is not None or eps.op != "num" or eps.value <= 0 or isinstance(problem.metric, Node):
        raise Stuck("with no closed form, the gap needs a number for eps, one parameter and the default target")
    found, _ = _basin(problem)
    places = [found.point[0] + side * eps.value for side in (1, -1)]
    near = [[place + side * found.error for side in (1, -1)] for place in places]
    if not all(holds(c, {x: p}) for pair in near for p in pair for c in goal.region):
        raise Stuck("with no closed form, the gap needs both points at that distance to be in the domain")
    values = [[end for p in pair for end in integrals.value_at(goal.f, x, p)] for pair in near]
    bounds = (min(map(min, values)) - found.value[1], min(map(max, values)) - found.value[0])
    excess, far = (
        problem.risk - extremum("inf", problem.risk, problem),
        make("ge", problem.distance(_names(problem)), eps),
    )
    return _number(found, extremum("inf", excess, problem, far), bounds, problem.digits - 2)
