"""The limit in distribution of a series, by Slutsky's theorem."""

from typing import NamedTuple

from symverify.core.algebra import add, canonical, mul
from symverify.core.proof import by
from symverify.core.rate_rules import Slutsky
from symverify.stats.rates.order_theorems import is_iid, moment
from symverify.stats.rates.orders import Orders
from symverify.stats.rates.unit_series import Series, Units, is_small
from symverify.syntax.tree import FALSE, ONE, ZERO, Node, all_of, make

# Within these families, different parameters give different laws.
_IDENTIFIED = ("Normal", "ChiSquared")


class Limit(NamedTuple):
    """`factor` times a variable of that law. A constant is a normal law with variance 0."""

    law: Node
    factor: Node = ONE

    @property
    def is_zero(self) -> Node | None:
        """A formula that holds if the limit is surely 0."""
        if self.law.name == "Normal":
            return all_of(make("eq", parameter, 0) for parameter in self.law.args if parameter != ZERO)
        return make("eq", self.factor, 0) if self.law.name == "ChiSquared" else None

    def equals(self, law: Node) -> Node | None:
        """A formula that is enough for the limit to have that law."""
        if (law.name, len(law.args)) != (self.law.name, len(self.law.args)) or law.name == "Finite":
            return FALSE if law.name != self.law.name and self.is_told_from(law) else None
        pairs = [(self.factor, ONE), *zip(self.law.args, law.args, strict=True)]
        return all_of(make("eq", ours, theirs) for ours, theirs in pairs if ours != theirs)

    def is_told_from(self, law: Node) -> bool:
        """Whether that formula is also necessary."""
        return law.name in _IDENTIFIED and self.law.name in _IDENTIFIED


def limit_in_law(series: Series, orders: Orders) -> Limit | None:
    lasting: dict[Units, Node] = {}
    for units, coefficient in series:
        if orders.all_vanish(Series.of(coefficient, *units)):
            continue
        if is_small(units) or any(unit.law is None for unit in units) or (end := orders.limit(coefficient)) is None:
            return None
        lasting[units] = end
    shift = lasting.pop((), ZERO)
    limit = _of_polynomial(shift, lasting, orders)
    if limit is not None and lasting and any(lasting.get(units, shift) != c for units, c in series):
        statement = make("eq", make("order", ONE, name="O_p") * (o := make("order", ONE, name="o_p")), o)
        orders.cite(by(Slutsky(), statement))
    return limit


def _of_polynomial(shift: Node, lasting: dict[Units, Node], orders: Orders) -> Limit | None:
    if all(len(units) == 1 for units in lasting):
        law = _of_combination({units[0].law or ZERO: c for units, c in lasting.items()}, len(lasting), orders)
        if law is not None and law.name == "Normal":
            return Limit(make("law", orders.simplified(shift + law.args[0]), law.args[1], name="Normal"))
        return Limit(law) if law is not None and shift == ZERO else None
    (units, factor), *others = lasting.items()
    if others or shift != ZERO or len(units) != 2 or units[0] != units[1]:
        return None
    law = _of_combination({units[0].law or ZERO: ONE}, 1, orders)
    if law is None or law.name != "Normal" or law.args[0] != ZERO:
        return None
    return Limit(make("law", 1, name="ChiSquared"), orders.simplified(factor * law.args[1]))


def _of_combination(weights: dict[Node, Node], count: int, orders: Orders) -> Node | None:
    """Separate limits say nothing of a joint one, except for sums over one sample."""
    if not weights:
        return make("law", 0, 0, name="Normal")
    if len(weights) == count and all(law.op == "sample" for law in weights):
        summand = add(*[mul(weight, canonical(law.args[0])) for law, weight in weights.items()])
        found = moment("Var", summand, orders.setting, []) if is_iid(summand, orders.setting) else None
        return None if found is None else make("law", 0, found[0], name="Normal")
    if count > 1:
        return None
    ((law, weight),) = weights.items()
    if law.name == "Normal" and len(law.args) == 2:
        mean, variance = weight * law.args[0], weight**2 * law.args[1]
        return make("law", orders.simplified(mean), orders.simplified(variance), name="Normal")
    return law if weight == ONE else None
