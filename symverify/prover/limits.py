"""Limits, for all values of the parameters at once: by continuity, or else from an asymptotic series."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from symverify.core import calculus_rules as rules
from symverify.core.algebra import at, canonical, negate
from symverify.core.domain import smoothness
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof, by
from symverify.prover.asymptotics import Expansion
from symverify.prover.provisos import Provisos, by_cases
from symverify.prover.transseries import Cancelled, Series, as_node
from symverify.syntax.tree import INFINITY, INTEGERS, NATURALS, PI, ZERO, Facts, Node, fresh, make, substitute

T = TypeVar("T")
MINUS_INFINITY = -INFINITY
_ORDERS = (1, 2, 3, 5, 8, 12)


class Limit(NamedTuple):
    value: Node
    proof: Proof


def infinite(node: Node) -> int:
    """1 for infinity, -1 for minus infinity, and 0 for any other term."""
    value = canonical(node)
    return (value == INFINITY) - (value == negate(INFINITY))


def limit(node: Node, x: Node, point: Node, side: str, facts: Facts) -> Limit | None:
    """The limit, if it is the same term for all values that the facts allow. `side` is "+", "-", or "" for both.

    The node is shown to be defined near the point, given that its parts without x are defined. If x is an integer by
    the facts, a limit at infinity is that of a sequence.
    """
    symbols = (node.free - {x}).union(point.free, *[fact.free - {x} for fact in facts])
    found: list[Limit] = []
    for case, outcome in by_cases(lambda given: approach(node, x, point, side, given), facts, symbols, 2):
        if isinstance(outcome, NoMethod):
            return None
        found.append(Limit(outcome.value, replace(outcome.proof, given=case)))
    if len({value for value, _ in found}) != 1:
        return None
    if len(found) == 1 and not found[0].proof.given:
        return found[0]
    cases = tuple(proof for _, proof in found)
    return Limit(found[0].value, by(rules.CasesOfLimit(), cases[0].statement, *cases))


def approach(node: Node, x: Node, point: Node, side: str, given: Provisos) -> Limit:
    """As `limit`, but it raises NoMethod, or Unsettled with the cases to tell apart."""
    written, given = make("limit", node, x, point, name=side), given.aside()
    sequence = bool(infinite(point)) and is_index(x, given.facts)
    if x in point.free:
        node, x = substitute(node, {x: (t := fresh("t", written, *given.facts))}), t
    given = given.binding(x)
    node, point = given.pinned(node), canonical(given.pinned(point))
    if not infinite(point) and all(given.holds(substitute(c, {x: point})) for c in smoothness(node, x)):
        value = given.simplify(at(node, x, point))
        return Limit(value, given.conclude(rules.Continuity(point), make("eq", written, value)))
    given = given.aside()
    values = [_value(path, x, given, sequence) for path in paths(node, x, point, side)]
    if values[0] != values[-1] and (any(map(infinite, values)) or not given.holds(make("eq", *values))):
        raise NoMethod
    return Limit(values[0], given.conclude(rules.AsymptoticExpansion(x, point), make("eq", written, values[0])))


def is_index(x: Node, facts: Facts) -> bool:
    return make("in", x, INTEGERS) in facts or make("in", x, NATURALS) in facts


def paths(node: Node, x: Node, point: Node, side: str) -> list[Node]:
    """The node from each side, in a variable that tends to infinity."""
    if direction := infinite(point):
        return [node if direction > 0 else substitute(node, {x: -x})]
    steps = [step for sign, step in (("+", 1 / x), ("-", -1 / x)) if side in ("", sign)]
    return [substitute(node, {x: point + step}) for step in steps]


def expanded(
    node: Node, x: Node, given: Provisos, read: Callable[[Expansion, Series], T], phase: Node | None = None
) -> T:
    """What can be read from the series, with as few terms as will do."""
    for order in _ORDERS:
        expansion = Expansion(x, given, order, phase)
        try:
            return read(expansion, expansion.of(node))
        except Cancelled:
            continue
    raise NoMethod


def _end(expansion: Expansion, series: Series) -> Node:
    if direction := expansion.direction(series):
        return INFINITY if direction > 0 else MINUS_INFINITY
    value = expansion.split(series)[1]
    if not value.free.isdisjoint(expansion.waves.values()):
        raise NoMethod
    return value


def _value(node: Node, x: Node, given: Provisos, sequence: bool) -> Node:
    if not sequence:
        return expanded(node, x, given, _end)
    try:
        return expanded(node, x, given.under(make("in", x, INTEGERS)), _end)
    except NoMethod:
        if node.ops.isdisjoint(("pow", "sin", "cos", "floor")) or len(values := _along(node, x, given, True)) > 1:
            raise
        return values[0]


def _along(node: Node, x: Node, given: Provisos, sequence: bool) -> list[Node]:
    """The distinct limits along the even and the odd terms, or along the quarter turns of an angle."""
    if sequence:
        given = given.under(make("in", x, INTEGERS))
        values = [expanded(substitute(node, {x: 2 * x + parity}), x, given, _end) for parity in (0, 1)]
    else:
        values = [expanded(node, x, given, _end, canonical(k * PI / 2)) for k in range(4)]
    return list(dict.fromkeys(values))


def cluster_points(node: Node, x: Node, point: Node, side: str, given: Provisos) -> list[Node]:
    """Some limits of subsequences. If two differ, there is no limit."""
    sequence = bool(infinite(point)) and is_index(x, given.facts)
    given = given.binding(x)
    routes = paths(given.pinned(node), x, canonical(point), side)
    return [value for path in routes for value in _along(path, x, given, sequence)]


def leading_term(node: Node, x: Node, given: Provisos) -> tuple[Node, Node]:
    """c and m such that node/m tends to c as x tends to infinity. m is positive, and c is 0 only if the node is."""

    def read(expansion: Expansion, series: Series) -> tuple[Node, Node]:
        lead = expansion.leading(series)
        if expansion.waves:
            raise NoMethod
        return (lead[1], as_node(lead[0], x)) if lead else (ZERO, x)

    return expanded(node, x, given, read)


def eventually(formula: Node, x: Node, given: Provisos) -> bool:
    """Whether the formula holds for all large x. Raises NoMethod if neither it nor its negation is shown to."""
    return expanded(x, x, given, lambda expansion, _: expansion.eventually(formula))
