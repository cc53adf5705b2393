"""Limits of statistics as the sample grows: of smooth functions of sample means, and of densities."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations_with_replacement
from typing import NamedTuple

from symverify.calculation.conditioning import Evidence, distribution
from symverify.calculation.expected_values import means, moment
from symverify.calculation.generating_functions import named_by_transform, transform
from symverify.calculation.iterated_integrals import Piece
from symverify.calculation.recognition import density_of, named
from symverify.calculation.sample_terms import standard_form, summand_of
from symverify.calculation.stated_laws import Model
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core import method_rules as rules
from symverify.core.algebra import canonical, factors
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, defined_and_continuous, smoothness
from symverify.core.logic import slack
from symverify.core.named_laws import POINT
from symverify.core.no_method import NoMethod
from symverify.core.parts import bundled, counting, equalities, free_in, made_strict, replaced, summed
from symverify.prover.limits import infinite, limit
from symverify.prover.normal_forms import factor
from symverify.syntax.tree import COMPARISONS, INEQUALITIES, INFINITY, ONE, ZERO, Node, fresh, make, substitute, sym

_STEP = sym("@h")
# A size from which a condition on it has to hold, and the radius of a neighbourhood of 0.
_LARGE, _NEAR = 1000, ONE / 1000


class _Averages(NamedTuple):
    """A statistic as a `function` of the averages of some summands, for which `letters` stand, and of 1/sqrt(n)."""

    function: Node
    letters: Sequence[Node]
    summands: Sequence[Node]
    written: Sequence[Node]
    centres: Sequence[Node]

    def there(self, node: Node) -> Node:
        return substitute(node, {**dict(zip(self.letters, self.centres, strict=True)), _STEP: ZERO})


def growing_size(term: Node, model: Model, work: Worksheet) -> Node:
    """The symbol that tends to infinity. No hypothesis may bound it above, or tie it to a constant."""
    sizes = free_in(*(sample.size for sample in model.samples)) or (term.free | model.parameters) & {sym("n")}
    if len(sizes) != 1:
        raise Obstacle("it is not clear which symbol tends to infinity")
    (n,) = sizes
    large = work.apart(n).knowing(*counting(n), make("ge", n, _LARGE))
    valid = [condition for law in model.laws if law.law for condition in law.law.valid]

    def is_eventual(fact: Node) -> bool:
        with suppress(NoMethod):
            return fact.op in INEQUALITIES and _at_infinity(slack(fact), n, work) == INFINITY
        return False

    if not all(fact in valid or large.holds(fact) or is_eventual(fact) for fact in work.facts if n in fact.free):
        raise Obstacle("the hypotheses tie {} to other symbols", n)
    return n


def _averages(term: Node, n: Node, scale: Node, model: Model, work: Worksheet) -> _Averages:
    term = standard_form(term, model, work)
    sums = model.atoms(term)
    sample = model.sample_of(sums[0]) if sums else None
    if sample is None or sample.one.parents or n in free_in(*sample.one.formulas):
        raise Obstacle("{} is not a function of the means of one sample", term)
    if any(atom.op != "sum" or model.sample_of(atom) != sample or atom.args[3] != n for atom in sums):
        raise Obstacle("{} is not a function of the means of one sample", term)
    summands = [substitute(summand_of(atom, sample), {POINT: sample.first}) for atom in sums]
    if n in free_in(*summands):
        raise Obstacle("the terms of {} change with {}", term, n)
    letters: list[Node] = []
    for _ in sums:
        letters.append(fresh("u", term, *work.facts, *model.parameters, *letters))
    plain = replaced(term, {atom: n * u for atom, u in zip(sums, letters, strict=True)})
    small = work.apart(n).knowing(make("gt", _STEP, 0), make("lt", 2 * _STEP, 1))
    function = factor(substitute(plain * scale, {n: _STEP**-2}), small.facts)
    found = _Averages(
        function, letters, summands, [atom / n for atom in sums], means(summands, Evidence(), model, work)
    )
    for condition in (made_strict(c) for c in conditions(plain) if not work.knowing(*counting(n)).holds(c)):
        if condition.op not in COMPARISONS:
            raise Obstacle("{} was not shown to be defined", term)
        # Each must hold near the means for all large n, and so may depend on n through a factor only.
        parts = factor(substitute(slack(condition), {n: _STEP**-2}), small.facts)
        moving = [part for part in factors(parts) if part.free & {*letters}]
        work.require(*(found.there(make("ne", part, 0)) for part in moving))
        small.blank().require(substitute(condition, {n: _STEP**-2, **dict(zip(letters, found.centres, strict=True))}))
    return found


def limit_in_probability(term: Node, model: Model, work: Worksheet) -> Node:
    """It is also the almost sure limit."""
    own, n = work.blank(), growing_size(term, model, work)
    found = _averages(term, n, n / n, model, own)
    needs = (c for x in (*found.letters, _STEP) for c in defined_and_continuous(found.function, x))
    own.require(*(found.there(made_strict(condition)) for condition in needs))
    for average, centre in zip(found.written, found.centres, strict=True):
        own.show("large numbers", make("to", average, centre, name="p"))
    value = own.tidy(found.there(found.function))
    own.show("continuous mapping", make("to", term, value, name="p"))
    work.add(own.conclude(rules.LargeNumbers(term), make("to", term, value, name="p")))
    return value


def delta_method(term: Node, n: Node, model: Model, work: Worksheet) -> Node:
    """The term is sqrt(n) g(means, 1/sqrt(n)), where g vanishes at the true means and is smooth there."""
    own = work.blank()
    found = _averages(term, n, 1 / make("sqrt", n), model, own)
    g, letters = found.function, found.letters
    own.require(*(found.there(condition) for x in (*letters, _STEP) for condition in smoothness(g, x)))
    if not own.equal(found.there(g), ZERO):
        raise Obstacle("{} is not centred at its limit", term)
    pairs = list(combinations_with_replacement(range(len(letters)), 2))
    products = means([canonical(found.summands[i] * found.summands[j]) for i, j in pairs], Evidence(), model, own)
    spread = {
        (i, j): own.tidy(product - found.centres[i] * found.centres[j])
        for (i, j), product in zip(pairs, products, strict=True)
    }
    for i, j in pairs:
        name = make("Var", found.summands[i]) if i == j else make("Cov", found.summands[i], found.summands[j])
        own.show("value", make("eq", name, spread[i, j]))
    if not letters[1:]:
        centred = make("sqrt", n) * (found.written[0] - found.centres[0])
        own.show("central limit", make("to", centred, make("law", 0, spread[0, 0], name="Normal"), name="d"))
    g_name, main = make("call", fresh("g", term, *work.facts), *letters), own.tidy(substitute(g, {_STEP: ZERO}))
    own.show("smooth function", make("define", g_name, main), bundled(letters), bundled(found.written))
    derivs = [own.tidy(found.there(derivative(g, u))) for u in letters]
    for u, deriv in zip(letters, derivs, strict=True):
        at_means = bundled([make("eq", *pair) for pair in zip(letters, found.centres, strict=True)])
        own.show(
            "slope at the mean",
            make("eq", make("derivative", g_name, u), own.tidy(derivative(main, u))),
            at_means,
            deriv,
        )
    parts = [(derivs[i] ** 2 if i == j else 2 * derivs[i] * derivs[j]) * spread[i, j] for i, j in pairs]
    own.show("limit variance", equalities(summed(parts), variance := own.tidy(summed(parts))))
    law = make("law", own.tidy(found.there(derivative(g, _STEP))), variance, name="Normal")
    work.add(own.conclude(rules.DeltaMethod(term), make("to", term, law, name="d")))
    return law


def _at_infinity(node: Node, n: Node, work: Worksheet) -> Node:
    found = limit(node, n, INFINITY, "", (*work.apart(n).facts, *counting(n))) if n in node.free else None
    if n in node.free and found is None:
        raise Obstacle("the limit of {} was not found", node)
    return node if found is None else canonical(found.value)


def limit_in_mean_square(term: Node, model: Model, work: Worksheet) -> Node:
    """The limit of the means, if the variances tend to 0. By Chebyshev's inequality it is that in probability."""
    own, n = work.blank(), growing_size(term, model, work)
    own = own.knowing(make("ge", n, _LARGE))
    mean, variance = (moment(make(op, term), model, own) for op in ("E", "Var"))
    value = _at_infinity(mean, n, own)
    if infinite(value) or _at_infinity(variance, n, own) != ZERO:
        raise Obstacle("the mean and the variance of {} do not settle", term)
    for formula, end in ((mean, value), (variance, ZERO)):
        own.show("value", make("eq", make("limit", formula, n, INFINITY), end))
    work.add(own.conclude(rules.MeanSquare(term), make("to", term, value, name="p")))
    return value


def limit_of_transforms(term: Node, n: Node, model: Model, work: Worksheet) -> Node:
    """Generating functions that tend, near 0, to that of a law give laws that tend to it."""
    own = work.blank()
    t, found, exponent, needs = transform(term, model, own)
    near = own.apart(n).knowing(make("lt", make("abs", t), _NEAR))
    # Each condition has to hold for all large n, and for all t in one neighbourhood of 0.
    for margin in (_at_infinity(slack(need), n, near) for need in needs):
        if margin != INFINITY and (infinite(margin) or not near.holds(make("gt", margin, 0))):
            raise Obstacle("the generating functions of {} do not exist near 0", term)
    if infinite(exponent := _at_infinity(exponent, n, near)):
        raise Obstacle("the generating functions of {} have no limit", term)
    law = named_by_transform(exponent, t, own.apart(n)).node
    own.show("limit of transform", make("eq", make("limit", found, n, INFINITY), make("exp", exponent)), law)
    work.add(own.conclude(rules.LimitOfTransforms(term), make("to", term, law, name="d")))
    return law


def limit_of_densities(term: Node, n: Node, model: Model, work: Worksheet) -> Node:
    """By Scheffé's theorem: densities that tend to a density give laws that tend to its law."""
    own = work.blank()
    law = distribution(term, Evidence(), model, own)
    constants = own.apart(n, law.x)

    def at_infinity(node: Node, *facts: Node) -> Node:
        return _at_infinity(node, n, constants.knowing(*facts))

    if len(law.pieces) != 1:
        raise Obstacle("the density of {} is not one formula", term)
    over, density = law.pieces[0]
    over = over.between(at_infinity(over.low), at_infinity(over.high))
    if over.low == over.high or infinite(value := at_infinity(density, *over.facts)):
        raise Obstacle("the density of {} does not tend to a density", term)
    found = named([Piece(over, value)], constants)
    if found is None or not constants.knowing(*over.facts).equal(value, density_of(found, law.x) or ZERO):
        raise Obstacle("the limit {} is not the density of a named law", value)
    own.under(*over.facts).show("limit of density", make("eq", make("limit", density, n, INFINITY), value), found.node)
    work.add(own.conclude(rules.LimitOfDistributions(term), make("to", term, found.node, name="d")))
    return found.node
