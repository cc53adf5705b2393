"""Laws that are recognized by their moment generating functions, which determine them if they exist near 0."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from symverify.budget import share
from symverify.calculation.conditioning import Distribution, Evidence, distribution
from symverify.calculation.expected_values import moment
from symverify.calculation.iterated_integrals import Piece
from symverify.calculation.joint_densities import dummy
from symverify.calculation.recognition import density_of
from symverify.calculation.sample_terms import monomials
from symverify.calculation.stated_laws import Model
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core import method_rules as rules
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, continuity
from symverify.core.logic import slack
from symverify.core.named_laws import TILT, Law, law_of
from symverify.core.no_method import NoMethod
from symverify.core.parts import free_in
from symverify.core.polynomials import assemble
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.provisos import Unsettled
from symverify.syntax.tree import INEQUALITIES, ZERO, Facts, Node, conjuncts, fresh, make, substitute


class Transform(NamedTuple):
    """E exp(t T) is the `value`, whose logarithm is the `exponent`, where t meets the `needs`."""

    t: Node
    value: Node
    exponent: Node
    needs: Facts


def transform(term: Node, model: Model, work: Worksheet) -> Transform:
    t, needs = fresh("t", term, *work.facts, *model.parameters), conjuncts()
    while True:
        try:
            value = moment(make("E", make("exp", t * term)), model, work.under(*needs))
            return Transform(t, value, assemble(monomials(make("log", value), work.knowing(*needs), t)), needs)
        except (Obstacle, Unsettled) as failure:
            need = failure.cases[0] if isinstance(failure, Unsettled) else failure.needs
            if needs or need is None or any(c.op not in INEQUALITIES or t not in c.free for c in conjuncts(need)):
                raise
            needs = conjuncts(need)


def named_by_transform(exponent: Node, t: Node, work: Worksheet) -> Law:
    """The law whose generating function has this logarithm near 0. Its first two cumulants suggest it."""
    deriv = derivative(exponent, t)
    mean, variance = (work.tidy(substitute(node, {t: ZERO})) for node in (deriv, derivative(deriv, t)))
    guesses = {
        "Normal": (mean, variance),
        "Poisson": (mean,),
        "ChiSquared": (mean,),
        "Exponential": (1 / mean,),
        "Gamma": (mean**2 / variance, mean / variance),
        "Binomial": (mean**2 / (mean - variance), 1 - variance / mean),
        "NegativeBinomial": (mean**2 / (variance - mean), mean / variance),
    }
    for name, parameters in guesses.items():
        if not all(work.holds(condition) for node in parameters for condition in conditions(node)):
            continue
        law = law_of(work.tidy(make("law", *parameters, name=name)))
        if law is not None and all(map(work.holds, law.valid)):
            # Both logarithms are 0 at 0.
            own = substitute(law.formula("mgf") or ZERO, {TILT: t})
            near = work.knowing(*conditions(own), *conditions(exponent))
            if near.equal(deriv, derivative(own, t) / own):
                return law
    raise Obstacle("{} is not the generating function of a named law", make("exp", exponent))


def law_of_term(term: Node, seen: Evidence, model: Model, work: Worksheet, *beside: Node) -> Distribution:
    """As `distribution`, or else from the generating function."""
    if seen.written:
        return distribution(term, seen, model, work, *beside)
    own, failure = work.blank(), NoMethod()
    try:
        if (found := share(1 / 2, lambda: distribution(term, seen, model, own, *beside))) is not None:
            work.take(own)
            return found
    except NoMethod as stuck:
        failure = stuck
    with suppress(NoMethod):
        return _by_transform(term, model, work, dummy(model.label(term), model.parameters | free_in(term, *beside)))
    raise failure


def _by_transform(term: Node, model: Model, work: Worksheet, x: Node) -> Distribution:
    own = work.blank()
    t, _, exponent, needs = transform(term, model, own)
    for margin in map(slack, needs):
        own.require(*(substitute(c, {t: ZERO}) for c in (make("gt", margin, 0), *continuity(margin, t))))
    law = named_by_transform(exponent, t, own)
    own.show("known transform", statement := make("sim", model.label(term), law.node))
    work.add(own.conclude(rules.GeneratingFunction(model.label(term)), statement))
    return Distribution(x, [Piece(Range(x, *law.ends, law.discrete), density_of(law, x) or ZERO)], law.discrete, law)
