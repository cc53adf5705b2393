"""Proving a rate from the rules, and finding a condition on the constants without which it fails."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from symverify.core.algebra import add, canonical, divide, factors
from symverify.core.domain import conditions
from symverify.core.logic import slack
from symverify.core.named_laws import law_of
from symverify.core.proof import Phrase, Proof, framed, joined, say
from symverify.core.rate_rules import Asymptotics, LimitInLaw, OrderOfTerms, VanishingReciprocal
from symverify.elaboration.variation import INDEX
from symverify.prover.prove import prove
from symverify.stats.rates.known_expansions import Rules
from symverify.stats.rates.orders import Orders
from symverify.stats.rates.slutsky import Limit, limit_in_law
from symverify.stats.rates.statements import Bound, Mode, Rate
from symverify.stats.rates.unit_series import Series, Units
from symverify.syntax.tree import FALSE, INTEGERS, ONE, TRUE, ZERO, Facts, Node, conjuncts, make, substitute

T = TypeVar("T")


def proof_of(rate: Rate, rules: Rules) -> Proof | None:
    orders = Orders(rules, rate.mode)
    if not is_defined(rate, orders):
        return None
    term = canonical(rate.term)
    rule: Asymptotics | None
    if rate.diverges:
        rule = VanishingReciprocal(term) if orders.sign(term) > 0 and orders.vanishes(divide(ONE, term)) else None
    else:
        rule = _in_law(term, rate.law, orders) if rate.law else _within(term, rate.bounds, orders)
    return None if rule is None else orders.conclude(rule, rate.formula)


def is_defined(rate: Rate, orders: Orders) -> bool:
    """In the end, and with no scale that is 0. An unknown sequence inside an order symbol is taken not to be."""
    scales = [bound.scale for bound in rate.bounds]
    needed: Facts = conjuncts(*conditions(rate.term), *(c for scale in scales for c in conditions(scale)))
    needed += tuple(make("ne", scale, 0) for scale in scales if not orders.setting.sequences(canonical(scale)))
    if rate.law is not None:
        if (law := law_of(rate.law)) is None or orders.setting.varies(rate.law):
            return False
        # The delta method gives a variance of 0 at a flat point.
        needed += (
            *conditions(rate.law),
            *([make("ge", rate.law.args[1], 0)] if rate.law.name == "Normal" else law.valid),
        )
    unmet = [condition for condition in needed if not orders.eventually(condition)]
    for condition in unmet:
        parts = factors(slack(condition)) if condition.op == "ne" else ()
        options = [make("ne", part, 0) for part in parts] or [condition]
        orders.rules.missing += [option for option in options if option.free and not orders.setting.varies(option)]
    return not unmet


def _expansions(term: Node, orders: Orders, read: Callable[[Series], T | None]) -> T | None:
    return orders.search("claim", term, read) or read(Series.of(orders.simplified(term)))


def _within(term: Node, bounds: tuple[Bound, ...], orders: Orders) -> OrderOfTerms | None:
    alike = [bound for bound in bounds if not bound.small and bound.mode == orders.mode]
    if alike[1:]:
        bounds += (alike[0]._replace(scale=add(*[canonical(make("abs", bound.scale)) for bound in alike])),)

    def read(series: Series) -> OrderOfTerms | None:
        if not all(any(_fits(units, c, bound, orders) for bound in bounds) for units, c in series):
            return None
        return OrderOfTerms(term, _parts(series, orders.mode))

    return _expansions(term, orders, read)


def _fits(units: Units, coefficient: Node, bound: Bound, orders: Orders) -> bool:
    if bound.mode < orders.mode and (units or orders.setting.sequences(coefficient)):
        return False
    ratio = divide(coefficient, canonical(bound.scale))
    return orders.all_vanish(Series.of(ratio, *units)) if bound.small else orders.is_bounded(ratio)


def _parts(series: Series, mode: Mode) -> tuple[Node, ...]:
    suffix = "_p" if mode is Mode.IN_PROBABILITY else ""
    parts = [
        make("order", c, name=("o" if any(u.small for u in units) else "O") + suffix) if units else c
        for units, c in series
    ]
    return tuple(dict.fromkeys(parts))


def _in_law(term: Node, law: Node, orders: Orders) -> LimitInLaw | None:
    def read(series: Series) -> LimitInLaw | None:
        if (limit := limit_in_law(series, orders)) is None or (same := limit.equals(law)) is None:
            return None
        if same != TRUE:
            if (proof := prove(same, orders.rules.facts)) is None:
                return None
            orders.conditions.append(proof)
        return LimitInLaw(term, _parts(series, orders.mode), limit.law)

    return _expansions(term, orders, read)


def obstacles(rate: Rate, rules: Rules) -> Iterator[tuple[Node, Phrase]]:
    """Formulas on the constants. Wherever one is false, the rate fails in every mode.

    Each comes with what the term, divided by its scale, does instead.
    """
    orders, term = Orders(rules, Mode.IN_PROBABILITY), canonical(rate.term)
    if len(rate.bounds) != 1 or not is_defined(rate, orders):
        return
    small = rate.bounds[0].small
    if rate.diverges:
        if orders.is_bounded(term) or orders.sign(term) < 0:
            yield FALSE, say("stays bounded above" if rate.term.op != "neg" else "stays bounded below")
        return
    ratio = divide(term, canonical(rate.bounds[0].scale))
    if small and rules.setting.by_chance and ratio.free.isdisjoint(rules.setting.moving):
        yield make("eq", make("E", rate.term**2), 0), say("is the same for every n, and is not surely 0")
    for path, along in zip(_paths(ratio, rules), ("", " along the even n", " along the odd n"), strict=False):
        if found := _expansions(path, orders, lambda series: _obstacle(series, rate, orders)):
            yield found[0], framed("", found[1], along)


def instead(rate: Rate, behaviour: Phrase) -> Phrase:
    """The sentence for what an obstacle has found."""
    scale, term = rate.bounds[0].scale, rate.term.args[0] if rate.diverges and rate.term.op == "neg" else rate.term
    return joined([say("{}", term if scale == ONE else term / scale), framed("", behaviour)])


def _paths(term: Node, rules: Rules) -> list[Node]:
    """What oscillates with the parity of n is followed along the even and the odd n."""
    alternates = any(part.op == "pow" and INDEX in part.args[1].free for part in term.walk())
    if not alternates or rules.setting.sequences(term) or make("in", INDEX, INTEGERS) not in rules.facts:
        return [term]
    return [term, *(canonical(substitute(term, {INDEX: 2 * INDEX + parity})) for parity in (0, 1))]


def _obstacle(series: Series, rate: Rate, orders: Orders) -> tuple[Node, Phrase] | None:
    if (limit := limit_in_law(series, orders)) is not None:
        if rate.law is None:
            formula = limit.is_zero if rate.bounds[0].small else TRUE
        else:
            formula = limit.equals(rate.law) if limit.is_told_from(rate.law) else None
        return None if formula is None else (formula, _tending(limit))
    for _, coefficient in series:
        if (growth := orders.growth(coefficient)) is not None and orders.vanishes(divide(ONE, growth)):
            limit = limit_in_law(series * divide(ONE, growth), orders)
            if limit is not None and limit.is_zero not in (None, TRUE):
                return limit.is_zero or TRUE, say("grows like {}", growth)
    return None


def _tending(limit: Limit) -> Phrase:
    if limit.law.name == "Normal" and limit.law.args[1] == ZERO:
        return say("tends to {}", limit.law.args[0])
    if limit.factor != ONE:
        return say("tends in distribution to {} times a variable of law {}", limit.factor, limit.law)
    return say("tends in distribution to {}", limit.law)
