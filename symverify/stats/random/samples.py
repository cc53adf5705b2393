"""Sums, products and extremes of independent variables, however many there are."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from symverify.core.algebra import add, apply, at, canonical, divide, factors, mul, negate, power, subtract, terms
from symverify.core.proof import say
from symverify.prover.conditions import evident
from symverify.prover.normal import is_zero, simplify
from symverify.stats.random.integration import integral_under
from symverify.stats.random.laws import POINT, Law, extreme, law_of
from symverify.stats.random.model import distinct
from symverify.stats.random.polynomials import (
    Polynomial,
    count,
    in_range,
    index_range,
    indicator,
    new_index,
    rebuilt,
    settled,
    split,
    summation,
    term_at,
)
from symverify.stats.random.scope import Found, Scope
from symverify.stats.random.symbols import assign, entry, family, position
from symverify.syntax.tree import ONE, ZERO, Facts, Node, all_of, make, ordered, substitute

if TYPE_CHECKING:
    from symverify.stats.random.expectation import Expectations

T = TypeVar("T")
MOST_FACTORS = 10


class Row(NamedTuple):
    """The sum of weight * monomial, a function of row k alone, from `low` to `high`."""

    weight: Node
    monomial: Node
    low: Node
    high: Node


def rows_are_independent(engine: Expectations, monomial: Node, scope: Scope) -> bool:
    moving = engine.moving(monomial, scope)
    return engine.model.has_independent_rows(frozenset(map(family, moving))) and engine.model.are_independent(
        moving, scope.given, scope.facts
    )


def row_of(engine: Expectations, part: Node, k: Node, scope: Scope) -> Row | None:
    """A sum over rows, or a function of one row, which is a sum with one term."""
    if part.op == "sum":
        weight, monomial = split(term_at(part, k), lambda factor: bool(engine.moving(factor, scope)))
        fits = all(position(x) == k for x in engine.moving(monomial, scope))
        return Row(weight, monomial, *part.args[2:]) if fits else None
    variables = engine.moving(part, scope)
    places = {position(x) for x in variables}
    if len(places) != 1 or (place := places.pop()) is None:
        return None
    for x in variables:
        part = assign(part, x, entry(x, k))
    return Row(ONE, canonical(part), place, place)


def by_cumulants(engine: Expectations, monomial: Node, scope: Scope) -> Found | None:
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
    return Found(
        value, say("Multiply out: a term splits into factors wherever its subscripts differ, by independence.")
    )


def _blocks(items: tuple[T, ...]) -> Iterator[tuple[tuple[T, ...], tuple[T, ...]]]:
    """Each subset that has the first item in it, with the rest."""
    for size in range(len(items)):
        for chosen in combinations(range(1, len(items)), size):
            rest = tuple(item for i, item in enumerate(items) if i and i not in chosen)
            yield (items[0], *(items[i] for i in chosen)), rest


class _Cumulants:
    def __init__(self, engine: Expectations, k: Node, scope: Scope) -> None:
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


def by_product(engine: Expectations, monomial: Node, scope: Scope) -> Found | None:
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
    return Found(value, say("The factors are independent, and each has the expectation {}.", each))


def _factor_per_row(engine: Expectations, part: Node, k: Node, scope: Scope) -> list[tuple[Node, Node, Node]] | None:
    base, exponent = part.args if part.op == "pow" and part.args[1].op == "num" else (part, ONE)
    if base.op == "product" and exponent.value.denominator == 1:
        return [(power(term_at(base, k), exponent), base.args[2], base.args[3])]
    if part.op != "exp":
        return None
    pieces = [split(term, lambda factor: bool(engine.moving(factor, scope))) for term in terms(part.args[0])]
    if any(total.op != "sum" for _, total in pieces):
        return None
    return [(apply("exp", mul(size, term_at(total, k))), total.args[2], total.args[3]) for size, total in pieces]


def by_statistic(engine: Expectations, monomial: Node, scope: Scope) -> Found | None:
    """A function of one total, maximum or Gaussian combination, whose law is known."""
    variables = engine.model.variables(monomial)
    if scope.given or (len(variables) == 1 and engine.model.law(next(iter(variables)))):
        return None
    forms = {part: engine.expand(part, scope) for part in _linear_parts(engine, monomial)}
    first = next(({m: c for m, c in form.items() if m != ONE} for form in forms.values()), None)
    if not first:
        return None
    pivot = ordered(first)[0]
    statistic = dict.fromkeys(first, ONE) if len(set(first.values())) == 1 else first
    values = {}
    for part, form in forms.items():
        size, shift = divide(form.get(pivot, ZERO), statistic[pivot]), form.get(ONE, ZERO)
        if not is_zero(add(rebuilt(form), negate(shift), negate(mul(size, rebuilt(statistic))))):
            return None
        values[part] = add(mul(size, POINT), shift)
    body = canonical(substitute(monomial, values))
    law = None if engine.model.variables(body) else _law_of_statistic(engine, statistic, scope)
    found = None if law is None else integral_under(engine, body, law, scope)
    if law is None or found is None:
        return None
    shown = law.node if law.node.op == "law" else "an extreme of the sample"
    return found._replace(reason=say("The statistic {} has the law {}.", rebuilt(statistic), shown))


def _linear_parts(engine: Expectations, node: Node) -> Iterator[Node]:
    """The largest parts of a term that are linear in the variables, or are an extreme of them."""
    if not engine.model.variables(node):
        return
    if _is_linear(engine, node):
        yield node
    elif node.op not in ("sum", "product"):
        for arg in node.args:
            yield from _linear_parts(engine, arg)


def _is_linear(engine: Expectations, node: Node) -> bool:
    moving = [arg for arg in node.args if engine.model.variables(arg)]
    if node.op in ("add", "sum") or (node.op == "mul" and len(moving) == 1):
        return all(_is_linear(engine, arg) for arg in moving)
    return node.op in ("max_over", "min_over") or engine.model.variables(node) == {node}


def _law_of_statistic(engine: Expectations, statistic: Polynomial, scope: Scope) -> Law | None:
    model, total = engine.model, rebuilt(statistic)
    k = new_index(total, *scope.facts, *scope.bound)
    if total.op in ("sum", "max_over", "min_over") and (ends := index_range(total)) is not None:
        x, size = term_at(total, k), count(*ends, scope.facts)
        law = model.law(x) if position(x) == k and not model.given(x) else None
        if law is not None and k not in law.node.free and model.has_independent_rows(frozenset([family(x)])):
            for condition in model.within_range(x):
                engine.require(condition, scope.binding(k).assuming(*in_range(k, *ends)))
            engine.require(make("ge", size, 1), scope)
            return law.total(size) if total.op == "sum" else extreme(law, size, total.op[:3])
    if not is_gaussian(engine, statistic, scope):
        return _law_of_total(engine, statistic, scope)
    mean = engine.expect(total, scope)
    variance = simplify(subtract(engine.expect(mul(total, total), scope), mul(mean, mean)), scope.facts)
    engine.require(make("gt", variance, 0), scope)
    return law_of(make("law", simplify(mean, scope.facts), variance, name="Normal"))


def _law_of_total(engine: Expectations, statistic: Polynomial, scope: Scope) -> Law | None:
    """In a family that is closed under sums, the first parameters add up if the others agree."""
    model = engine.model
    laws = [None if size != ONE or model.given(x) else model.law(x) for x, size in statistic.items()]
    totals = [total.node for law in laws if law is not None and (total := law.total(ONE)) is not None]
    if (
        len(totals) < len(laws)
        or len({(node.name, node.args[1:]) for node in totals}) != 1
        or totals[0].name == "Normal"
    ):
        return None
    if not model.are_mutually_independent(frozenset(statistic), scope.facts):
        return None
    return law_of(totals[0].with_args([add(*[node.args[0] for node in totals]), *totals[0].args[1:]]))


def is_gaussian(engine: Expectations, statistic: Polynomial, scope: Scope) -> bool:
    """Linear in Gaussian variables that are mutually independent, or the same."""
    model, k = engine.model, new_index(rebuilt(statistic), *scope.facts, *scope.bound)
    members = [row.monomial if m.op == "sum" and (row := row_of(engine, m, k, scope)) else m for m in statistic]
    laws = [model.law(x) if model.variables(x) == {x} and not model.given(x) else None for x in members]
    if not all(law is not None and law.node.name == "Normal" for law in laws):
        return False
    variables = {family(x) if model.has_independent_rows(frozenset([family(x)])) else x for x in members}
    return all(k not in x.free for x in variables) and model.are_mutually_independent(frozenset(variables), scope.facts)
