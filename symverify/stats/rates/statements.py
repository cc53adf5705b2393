"""What a formula with an arrow or an order symbol says.

`X = c + O(a)` is no equation. It says that X - c is a times a bounded sequence, and it cannot be turned round.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from symverify.core.algebra import canonical, negate
from symverify.elaboration.variation import INDEX
from symverify.syntax.tree import INFINITY, ONE, ZERO, Facts, Node, fresh, make, substitute, sym


class Mode(IntEnum):
    """How a bound holds for random sequences. Each mode implies the next."""

    EVERY_PATH = 0
    ALMOST_SURELY = 1
    IN_PROBABILITY = 2


_ARROWS = {"": Mode.EVERY_PATH, "a.s.": Mode.ALMOST_SURELY, "p": Mode.IN_PROBABILITY, "d": Mode.IN_PROBABILITY}


class Bound(NamedTuple):
    """O(scale), or o(scale) if `small`."""

    scale: Node
    small: bool = False
    mode: Mode = Mode.EVERY_PATH


@dataclass(frozen=True, slots=True)
class Rate:
    """`term` is a sum of one sequence for each bound. With a `law`, it converges to that law in distribution.

    If it `diverges`, it tends to +oo, and the bound is on its reciprocal.
    """

    formula: Node
    term: Node
    bounds: tuple[Bound, ...]
    law: Node | None = None
    diverges: bool = False

    @property
    def mode(self) -> Mode:
        return max((bound.mode for bound in self.bounds), default=Mode.EVERY_PATH)


def is_asymptotic(formula: Node) -> bool:
    return "order" in formula.ops or "to" in formula.ops


def with_indices(node: Node) -> Node:
    """In plain notation and in SymPy, X_n is one symbol. Here it is the sequence X at n."""
    if node.op == "sym" and node.name.endswith("_n"):
        return make("index", sym(node.name.removesuffix("_n")), INDEX)
    return node.map(with_indices)


def as_arrow(formula: Node) -> Node:
    """`lim a = c` as `a -> c`, if the limit is at infinity."""
    if formula.op != "eq" or formula.args[0].op != "limit" or formula.args[0].args[1:] != (INDEX, INFINITY):
        return formula
    return make("to", formula.args[0].body, formula.args[1])


def rate_of(formula: Node) -> Rate | None:
    """None if the formula is of no form that is understood."""
    relation = as_arrow(_by_definition(formula))
    if len(relation.args) != 2 or is_asymptotic(relation.args[0]) or "to" in relation.args[1].ops:
        return None
    left, right = relation.args
    if relation.op == "to":
        return None if "order" in right.ops or relation.name not in _ARROWS else _arrow(formula, relation)
    if relation.op not in ("eq", "le", "ge", "in") or (relation.op == "in" and right.op != "order"):
        return None
    if "order" not in right.ops or (parts := _apart(right)) is None:
        return None
    rest, bounds = parts
    term = left if rest == ZERO else left - rest
    one_sided = {"le": make("max", term, 0), "ge": make("min", term, 0)}
    return Rate(formula, one_sided.get(relation.op, term), bounds)


def _by_definition(formula: Node) -> Node:
    """That P(|X| > e) tends to 0 for every e > 0 is what X -> 0 in probability means."""
    if formula.op != "forall" or formula.condition != make("gt", formula.variable, 0):
        return formula
    arrow, e = as_arrow(formula.body), formula.variable
    if arrow.op != "to" or arrow.args[0].op != "P" or arrow.args[1] != ZERO:
        return formula
    event = arrow.args[0].args[0]
    if event.op not in ("gt", "ge") or event.args[1] != e or event.args[0].op != "abs" or e in event.args[0].free:
        return formula
    return make("to", event.args[0].args[0], 0, name="p")


def _arrow(formula: Node, arrow: Node) -> Rate | None:
    (left, right), mode = arrow.args, _ARROWS[arrow.name]
    if right.op == "law":
        return (
            Rate(formula, left, (Bound(ONE, False, Mode.IN_PROBABILITY),), right) if arrow.name in ("", "d") else None
        )
    vanishing, end = (Bound(ONE, True, mode),), canonical(right)
    if end in (INFINITY, negate(INFINITY)):
        return Rate(formula, left if end == INFINITY else -left, vanishing, diverges=True)
    return Rate(formula, left if end == ZERO else left - right, vanishing)


def _apart(side: Node) -> tuple[Node, tuple[Bound, ...]] | None:
    """(1 + o(1))*a is a, and the bound o(a). Two order symbols that look alike stand for different sequences."""
    from symverify.prover.unknowns_solved import affine

    named, orders = with_orders_named(side, "xi")
    rest, bounds = canonical(named), []
    for name, order in orders:
        line = affine(rest, name)
        if line is None or not line[0].free.isdisjoint(dict(orders)) or "order" in order.args[0].ops:
            return None
        rest, scale = line[1], order.args[0] if line[0] == ONE else line[0] * order.args[0]
        mode = Mode.IN_PROBABILITY if order.name.endswith("_p") else Mode.EVERY_PATH
        bounds.append(Bound(scale, order.name.startswith("o"), mode))
    return rest, tuple(bounds)


def with_orders_named(term: Node, stem: str, *others: Node) -> tuple[Node, list[tuple[Node, Node]]]:
    """The term with a new symbol for each outermost order symbol, and what each stands for."""
    orders: list[tuple[Node, Node]] = []

    def named(node: Node) -> Node:
        if node.op != "order":
            # Under a sum or an expectation an order symbol would have to be uniform, which is not known.
            return node if node.bound or node.op in ("E", "Var", "Cov", "P") else node.map(named)
        orders.append((fresh(stem, term, *others, *dict(orders)), node))
        return orders[-1][0]

    return named(term), orders


def with_sequences_on_left(claim: Node, facts: Facts) -> tuple[Node, Facts]:
    """An order symbol on the left of a claim is any sequence of that order."""
    if len(claim.args) != 2 or "order" not in claim.args[0].ops:
        return claim, facts
    left, orders = with_orders_named(claim.args[0], "xi", claim, *facts)
    sequences = {name: make("index", name, INDEX) for name, _ in orders}
    described = tuple(make("eq", sequences[name], order) for name, order in orders)
    return claim.with_args([substitute(left, sequences), claim.args[1]]), facts + described
