"""Exact answers that a search suggests: its minimizer may be a simple point, at which exact algebra takes over."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import mpmath
import numpy as np

from symverify.budget import remaining, within
from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof
from symverify.core.risk_rules import StrongConvexity
from symverify.numeric.balls import Unknown
from symverify.numeric.evaluate import holds
from symverify.prover.prove import prove
from symverify.risk.numbers.exact_relations import simple_forms
from symverify.risk.numerical.certificates import checked
from symverify.risk.numerical.polishing import Minimum
from symverify.risk.parameter_cases import Case, given
from symverify.risk.survey import Candidate, Goal, Point, Survey, tidied
from symverify.syntax.tree import Node, make

# With the same digits, the exact methods and the numerical ones share one search.
USUAL_DIGITS = 30


def simple_point(found: Minimum) -> Point | None:
    point = [next(simple_forms(p), None) for p in found.near]
    return None if None in point else tuple(filter(None, point))


def survey(goal: Goal, case: Case) -> Survey:
    """A stationary point in the bowl of a certificate is the minimizer that it encloses. Raises NoMethod."""
    try:
        with np.errstate(all="ignore"), mpmath.workdps(10 * USUAL_DIGITS):
            found, certificate = checked(goal._replace(hints=()), USUAL_DIGITS)
    except Unknown:
        raise NoMethod("{} could not be evaluated", goal.f) from None
    if certificate and len(certificate.bowls) == 1 and not found.minima[0].multipliers:
        (bowl,) = certificate.bowls
        for point in filter(None, (*goal.hints, simple_point(found.minima[0]))):
            close = [
                make("le", make("abs", p - q), bowl.error + Fraction(1, 10**25))
                for p, q in zip(point, bowl.point, strict=True)
            ]
            if all(map(case.knows, close)) and all(
                case.vanishes(goal.at(derivative(goal.f, x), point)) for x in goal.variables
            ):
                value = goal.at(goal.f, point)
                step = certificate.proof(StrongConvexity, make("ge", goal.f, value))
                return Survey((Candidate(value, point),), (step,))
    raise NoMethod("the minimizer of {} has no closed form that was found", goal.f)


def attained_bound(goal: Goal, minima: Sequence[Minimum]) -> tuple[Node, Point, Proof] | None:
    """The value at a simple minimizer, and that point, if a short proof shows that the function is never lower."""
    point = next(filter(None, map(simple_point, minima)), None)
    if (
        point is None
        or minima[0].land.is_costly
        or not all(holds(c, goal.values(point)) for c in (*goal.region, *conditions(goal.f)))
    ):
        return None
    value = tidied(goal.at(goal.f, point), given(()))
    proof = within(
        min(0.4, remaining() / 4), lambda: prove(make("ge", canonical(goal.f), value), goal.region, rounds=2)
    )
    return (value, point, proof) if proof else None
