"""The limit of a probability: 0 or 1 if the event is settled in the end, or else what a normal limit gives."""

from collections.abc import Iterator

from symverify.core.algebra import canonical, divide, subtract
from symverify.core.logic import elementary, negation
from symverify.core.parts import ascending
from symverify.core.proof import Proof
from symverify.core.rate_rules import LimitOfProbability
from symverify.stats.rates.known_expansions import Rules
from symverify.stats.rates.orders import Orders
from symverify.stats.rates.slutsky import limit_in_law
from symverify.stats.rates.statements import Bound, Mode, Rate
from symverify.stats.rates.unit_series import Series
from symverify.syntax.tree import INEQUALITIES, ONE, ZERO, Node, make


def probabilities(term: Node, rules: Rules) -> Iterator[tuple[Rate, Proof]]:
    """The limit of each probability in the term, where it can be found."""
    for part in rules.setting.sequences(canonical(term)):
        orders = Orders(rules, Mode.IN_PROBABILITY)
        if part.op == "P" and "given" not in part.ops and (value := _chance(part.args[0], orders)) is not None:
            formula = make("to", part, value)
            proof = orders.conclude(LimitOfProbability(part.args[0]), formula)
            yield Rate(formula, part - value, (Bound(ONE, small=True),)), proof


def _chance(event: Node, orders: Orders) -> Node | None:
    event = elementary(event)
    if orders.eventually(event):
        return ONE
    if orders.eventually(negation(event)):
        return ZERO
    if event.op not in INEQUALITIES:
        return None
    small, large = ascending(event)
    if large.op == "abs":
        opposite = _chance(negation(event), orders)
        return None if opposite is None else canonical(1 - opposite)
    if small.op != "abs":
        return _negative(subtract(small, large), orders)
    below, under = (_negative(canonical(small.args[0] - sign * large), orders) for sign in (1, -1))
    return canonical(below - under) if below and under and orders.sign(large) > 0 else None


def _negative(term: Node, orders: Orders) -> Node | None:
    """The limit of P(term < 0), and of P(term <= 0), if a positive multiple of the term tends to a normal law."""

    def read(series: Series) -> Node | None:
        for units, coefficient in series:
            size = orders.growth(coefficient) if len(units) == 1 and units[0].law else None
            limit = None if size is None else limit_in_law(series * divide(ONE, size), orders)
            if limit is not None and limit.law.name == "Normal" and orders.shows(make("gt", limit.law.args[1], 0)):
                mean, variance = limit.law.args
                return orders.simplified((1 - make("erf", orders.simplified(mean / make("sqrt", 2 * variance)))) / 2)
        return None

    return orders.search("normal", term, read)
