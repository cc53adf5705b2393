"""How far one variable can move while the others stay fixed."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from symverify.core import rules
from symverify.core.algebra import add, at, negate, scale
from symverify.core.domain import conditions, defined_and_continuous
from symverify.core.proof import Proof, by
from symverify.prover.conditions import all_evident, evident, side_conditions
from symverify.prover.limits import MINUS_INFINITY, infinite, limit
from symverify.prover.normal_forms import simplify
from symverify.prover.region import NEGATIVE, POSITIVE, Region
from symverify.prover.signs import possible_signs
from symverify.prover.unknowns_solved import affine, root_of
from symverify.syntax.tree import HALF, INFINITY, MINUS_ONE, ONE, ZERO, Facts, Node, make, num, substitute

INFINITIES = (INFINITY, MINUS_INFINITY)


class End(NamedTuple):
    value: Node
    strict: bool


class Extent(NamedTuple):
    """At each point of the region, x is above all `lows` and below all `highs`, and the rest lies in `base`."""

    lows: list[End]
    highs: list[End]
    base: Region


def extent(region: Region, x: Node, term: Node) -> Extent:
    """The base also knows that the parts of the term without x are defined."""
    rest = [fact for fact in (*region.facts, *conditions(term)) if x not in fact.free]
    lows: list[End] = []
    highs: list[End] = []
    for fact in region.facts:
        line = affine(fact.args[0], x) if fact.op in ("gt", "ge") and x in fact.free else None
        if line is not None and (signs := possible_signs(line[0], region)) in (POSITIVE, NEGATIVE):
            rest.append(make("gt" if signs == POSITIVE else "lt", line[0], 0))
            (lows if signs == POSITIVE else highs).append(End(root_of(line), fact.op == "gt"))
    for ends, side in ((lows, 1), (highs, -1)):
        floor = region.floor(x if side > 0 else negate(x))
        if floor is not None and (x in region.integers or not ends or all(end.value.op == "num" for end in ends)):
            ends[:] = [End(num(side * floor.value), floor.strict), *(end for end in ends if end.value.op != "num")]
        elif not ends and abs(edge := region.box.get(x, (-1e400, 1e400))[side < 0]) < 1e300:
            ends.append(End(num(Fraction(edge)), False))
    rest += [make("lt" if a.strict or b.strict else "le", a.value, b.value) for a in lows for b in highs]
    base = Region.of(tuple(rest))
    return Extent(_tightest(lows, "ge", base), _tightest(highs, "le", base), base)


def _tightest(ends: list[End], beyond: str, base: Region) -> list[End]:
    kept = list(dict.fromkeys(ends))
    for end in list(kept):
        if any(rival is not end and evident(make(beyond, rival.value, end.value), base) for rival in kept):
            kept.remove(end)
    return kept


def bounded_by(x: Node, lows: Iterable[Node], highs: Iterable[Node]) -> Facts:
    """That x is above each of `lows` and below each of `highs`. An infinite end says nothing."""
    above = [make("gt", x, low) for low in lows if not infinite(low)]
    return (*above, *(make("lt", x, high) for high in highs if not infinite(high)))


def between(x: Node, low: Node, high: Node) -> Facts:
    """That x is in the open interval."""
    return bounded_by(x, [low], [high])


def inner_point(low: Node, high: Node) -> Node:
    """A point of an interval with canonical ends: its middle, if it has one."""
    if infinite(low):
        return ZERO if infinite(high) else add(high, MINUS_ONE)
    return add(low, ONE) if infinite(high) else scale(HALF.value, add(low, high))


class Approach(NamedTuple):
    """The limit of a term at a point, with its proof."""

    value: Node
    proof: Proof

    @property
    def is_reached(self) -> bool:
        """Whether it is the value there, and the term is continuous."""
        return isinstance(self.proof.rule, rules.Value)


def approach(term: Node, x: Node, point: Node, side: int, base: Region) -> Approach | None:
    """The limit as x tends to the point from the right (side 1) or the left (side -1)."""
    if point not in INFINITIES:
        needed = (*conditions(point), *(substitute(c, {x: point}) for c in defined_and_continuous(term, x)))
        if (continuous := side_conditions(needed, base)) is not None:
            value = simplify(at(term, x, point), base)
            statement = make("eq", substitute(term, {x: point}), value)
            return Approach(value, by(rules.Value(x, point), statement).provided(*continuous))
        if not all_evident(conditions(point), base):
            return None
    found = limit(term, x, point, "" if point in INFINITIES else "+" if side > 0 else "-", base.facts)
    return None if found is None else Approach(found.value, found.proof)
