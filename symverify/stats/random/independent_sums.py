"""Sums and products of independent variables, however many there are."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple, TypeVar

from symverify.core.algebra import add, apply, at, canonical, factors, mul, power, subtract, terms
from symverify.core.parts import in_range
from symverify.core.polynomials import split_product
from symverify.core.probability_rules import Cumulants, IndependentFactors
from symverify.elaboration.symbols import assign, entry, family, position
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import simplify
from symverify.stats.random.indexed_sums import count, new_index, summation, term_at
from symverify.stats.random.indicators import indicator, settled
from symverify.stats.random.moment_table import MomentTable
from symverify.stats.random.random_variables import distinct
from symverify.stats.random.scope import Found, Scope
from symverify.syntax.tree import ONE, ZERO, Facts, Node, all_of, make, ordered

T = TypeVar("T")
MOST_FACTORS = 10


class Row(NamedTuple):
    """The sum of weight * monomial, a function of row k alone, from `low` to `high`."""

    weight: Node
    monomial: Node
    low: Node
    high: Node


def rows_are_independent(engine: MomentTable, monomial: Node, scope: Scope) -> bool:
    moving = engine.moving(monomial, scope)
    return engine.model.has_independent_rows(frozenset(map(family, moving))) and engine.model.are_independent(
        moving, scope.given, scope.facts
    )


def row_of(engine: MomentTable, part: Node, k: Node, scope: Scope) -> Row | None:
    """A sum over rows, or a function of one row, which is a sum with one term."""
    if part.op == "sum":
        weight, monomial = split_product(term_at(part, k), lambda factor: engine.moving(factor, scope))
        fits = all(position(x) == k for x in engine.moving(monomial, scope))
        return Row(weight, monomial, *part.limits) if fits else None
    variables = engine.moving(part, scope)
    places = {position(x) for x in variables}
    if len(places) != 1 or (place := places.pop()) is None:
        return None
    for x in variables:
        part = assign(part, x, entry(x, k))
    return Row(ONE, canonical(part), place, place)


def by_cumulants(engine: MomentTable, monomial: Node, scope: Scope) -> Found | None:
    """A moment is a sum, over set partitions, of joint cumulants, and those add up over independent rows."""
    if not rows_are_independent(engine, monomial, scope):
        return None
    k = new_index(monomial, *scope.facts, *scope.bound)
    sums = [part.args[0] if part.op == "pow" else part for part in factors(monomial)]
    rows: list[Row | None] = []
    singles: dict[frozenset[Node | None], Node] = {}
    for part, base in zip(factors(monomial), sums, strict=True):
        exponent = part.args[1] if part.op == "pow" else ONE
        if base.op == "sum" and exponent.op == "num" and exponent.value in range(1, MOST_FACTORS + 1):
            rows += [row_of(engine, base, k, scope)] * int(exponent.value)
        else:
            places = frozenset(position(x) for x in engine.moving(part, scope))
            singles[places] = mul(singles.get(places, ONE), part)
    if not rows and len(singles) == 1:
        return None
    rows += [row_of(engine, part, k, scope) for part in singles.values()]
    if None in rows or len(rows) > MOST_FACTORS:
        return None
    value = _Cumulants(engine, k, scope).moment(tuple(filter(None, rows)))
    return Found(value, Cumulants())


def _blocks(items: tuple[T, ...]) -> Iterator[tuple[tuple[T, ...], tuple[T, ...]]]:
    """Each subset that has the first item in it, with the rest."""
    for size in range(len(items)):
        for chosen in combinations(range(1, len(items)), size):
            rest = tuple(item for i, item in enumerate(items) if i and i not in chosen)
            yield (items[0], *(items[i] for i in chosen)), rest


class _Cumulants:
    def __init__(self, engine: MomentTable, k: Node, scope: Scope) -> None:
        self.engine, self.k, self.scope = engine, k, scope
        self.moment: Callable[[tuple[Row, ...]], Node] = cache(self._moment)
        self.joint: Callable[[tuple[Row, ...]], Node] = cache(self._joint)
        self.cumulant: Callable[[tuple[Node, ...], Scope], Node] = cache(self._cumulant)

    def _moment(self, rows: tuple[Row, ...]) -> Node:
        if not rows:
            return ONE
        return simplify(add(*[mul(self.joint(block), self.moment(rest)) for block, rest in _blocks(rows)]))

    def _joint(self, rows: tuple[Row, ...]) -> Node:
        """The joint cumulant of sums is the sum, over the rows that they share, of that of their terms."""
        k, facts = self.k, self.scope.facts
        weight, monomials = mul(*[row.weight for row in rows]), tuple(row.monomial for row in rows)
        if (place := next((row.low for row in rows if row.low == row.high), None)) is not None:
            shared = mul(*[_contains(row, place, facts) for row in rows])
            if shared == ZERO:
                return ZERO
            return mul(
                shared, at(weight, k, place), self.cumulant(tuple(at(m, k, place) for m in monomials), self.scope)
            )
        low, high = (
            _extreme("max", [row.low for row in rows], facts),
            _extreme("min", [row.high for row in rows], facts),
        )
        if evident(make("gt", low, high), facts):
            return ZERO
        inner = self.scope.binding(k).assuming(*in_range(k, low, high))
        return summation(mul(weight, self.cumulant(monomials, inner)), k, low, high, facts)

    def _cumulant(self, monomials: tuple[Node, ...], scope: Scope) -> Node:
        def mean(parts: tuple[Node, ...]) -> Node:
            return canonical(self.engine.unknowns.resolved(self.engine.expect(mul(*parts), scope)))

        lower = [mul(self.cumulant(block, scope), mean(rest)) for block, rest in _blocks(monomials) if rest]
        return simplify(subtract(mean(monomials), add(*lower)))


def _contains(row: Row, place: Node, facts: Facts) -> Node:
    if row.low != row.high:
        return settled(all_of(in_range(place, row.low, row.high)[1:]), facts)
    if row.low == place:
        return ONE
    return ZERO if distinct(place, row.low, facts) else indicator(make("eq", *ordered([place, row.low])))


def _extreme(op: str, values: list[Node], facts: Facts) -> Node:
    for value in values:
        if all(other == value or evident(make("ge" if op == "max" else "le", value, other), facts) for other in values):
            return value
    return apply(op, *values)


def by_product(engine: MomentTable, monomial: Node, scope: Scope) -> Found | None:
    """The expectation of a product over the rows, such as the exponential of a sum."""
    if not rows_are_independent(engine, monomial, scope):
        return None
    k = new_index(monomial, *scope.facts, *scope.bound)
    parts = [_factor_per_row(engine, part, k, scope) for part in factors(monomial)]
    found = [piece for pieces in parts for piece in pieces or ()]
    if None in parts or len({piece[1:] for piece in found}) != 1:
        return None
    body, (low, high) = mul(*[piece[0] for piece in found]), found[0][1:]
    if any(position(x) != k for x in engine.moving(body, scope)):
        return None
    each = canonical(engine.unknowns.resolved(engine.expect(body, scope.binding(k).assuming(*in_range(k, low, high)))))
    value = make("product", each, k, low, high) if k in each.free else power(each, count(low, high, scope.facts))
    return Found(value, IndependentFactors(k, each))


def _factor_per_row(engine: MomentTable, part: Node, k: Node, scope: Scope) -> list[tuple[Node, Node, Node]] | None:
    base, exponent = part.args if part.op == "pow" and part.args[1].op == "num" else (part, ONE)
    if base.op == "product" and exponent.value.denominator == 1:
        return [(power(term_at(base, k), exponent), base.args[2], base.args[3])]
    if part.op != "exp":
        return None
    pieces = [split_product(term, lambda factor: engine.moving(factor, scope)) for term in terms(part.args[0])]
    if any(total.op != "sum" for _, total in pieces):
        return None
    return [(apply("exp", mul(size, term_at(total, k))), total.args[2], total.args[3]) for size, total in pieces]
