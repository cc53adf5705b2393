"""Asymptotic series as x tends to infinity, in powers of x, of its iterated logarithms and of exponentials.

A series is a finite sum of terms, and a remainder that is O(the sum of its `errors`). Coefficients and exponents
may hold parameters, so two monomials are compared only when they must be, and by proof.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import factorial
from typing import NamedTuple, TypeAlias

from symverify.core.algebra import add, apply, divide, is_whole, mul, negate, power, scale
from symverify.core.no_method import NoMethod
from symverify.prover.provisos import Provisos, Unsettled
from symverify.syntax.tree import INTEGERS, MINUS_ONE, ONE, ZERO, Node, make, num

# A basis is k for the k-th iterated logarithm of x, or a large monomial m for exp(m).
Basis: TypeAlias = "int | Monomial"
Monomial: TypeAlias = tuple[tuple[Basis, Node], ...]
UNIT: Monomial = ()
VARIABLE: Monomial = ((0, ONE),)
_EXACT_POWERS = 6


class Cancelled(NoMethod):
    """What is asked for is lost in the remainder. More terms may help."""


class Series(NamedTuple):
    terms: dict[Monomial, Node]
    errors: tuple[Monomial, ...] = ()


def constant(value: Node) -> Series:
    return Series({} if value == ZERO else {UNIT: value})


def times(first: Monomial, second: Monomial) -> Monomial:
    if not first or not second:
        return first or second
    exponents = dict(first)
    for basis, exponent in second:
        exponents[basis] = add(exponents[basis], exponent) if basis in exponents else exponent
    return tuple(sorted((pair for pair in exponents.items() if pair[1] != ZERO), key=lambda pair: repr(pair[0])))


def raised(monomial: Monomial, exponent: Node) -> Monomial:
    return tuple((basis, mul(own, exponent)) for basis, own in monomial) if exponent != ZERO else UNIT


def over(first: Monomial, second: Monomial) -> Monomial:
    return times(first, raised(second, MINUS_ONE))


def as_node(monomial: Monomial, x: Node) -> Node:
    def base(basis: Basis) -> Node:
        if not isinstance(basis, int):
            return apply("exp", as_node(basis, x))
        return apply("log", base(basis - 1)) if basis else x

    return mul(*[power(base(basis), exponent) for basis, exponent in monomial])


def _logarithm(basis: Basis) -> Monomial:
    return ((basis + 1, ONE),) if isinstance(basis, int) else basis


def _exponential(monomial: Monomial) -> Basis:
    basis, exponent = monomial[0]
    return basis - 1 if len(monomial) == 1 and isinstance(basis, int) and basis and exponent == ONE else monomial


class Scale:
    """The arithmetic of series under some hypotheses, with `order` terms kept of each Taylor series."""

    def __init__(self, given: Provisos, order: int) -> None:
        self.given, self.order = given, order
        self._trends: dict[Monomial, int | Unsettled] = {}

    def trend(self, monomial: Monomial) -> int:
        """1 if the monomial tends to infinity, -1 if to zero, and 0 if it is 1."""
        if monomial not in self._trends:
            try:
                self._trends[monomial] = self._trend(dict(monomial))
            except Unsettled as doubt:
                self._trends[monomial] = doubt
        if isinstance(known := self._trends[monomial], Unsettled):
            raise known
        return known

    def _trend(self, exponents: dict[Basis, Node]) -> int:
        while exponents:
            fastest, *others = exponents
            for basis in others:
                fastest = basis if self._outgrows(basis, fastest) else fastest
            if sign := self.given.sign(self.given.simplify(exponents.pop(fastest))):
                return sign
        return 0

    def _outgrows(self, first: Basis, second: Basis) -> bool:
        if isinstance(first, int) and isinstance(second, int):
            return first < second
        if not (trend := self.trend(over(_logarithm(first), _logarithm(second)))):
            raise NoMethod
        return trend > 0

    def _within(self, monomial: Monomial, errors: Iterable[Monomial]) -> bool:
        """Whether the monomial is known to be O(one of the errors)."""
        for error in errors:
            try:
                if self.trend(over(monomial, error)) <= 0:
                    return True
            except Unsettled:
                continue
        return False

    def _largest(self, monomials: Iterable[Monomial]) -> tuple[Monomial, ...]:
        kept: list[Monomial] = []
        for monomial in monomials:
            if not self._within(monomial, kept):
                kept = [*(other for other in kept if not self._within(other, (monomial,))), monomial]
        return tuple(kept)

    def series(self, terms: Iterable[tuple[Monomial, Node]], errors: Iterable[Monomial] = ()) -> Series:
        """Like terms collected, and those that the remainder covers dropped."""
        largest = self._largest(errors)
        like: dict[Monomial, list[Node]] = {}
        for monomial, coefficient in terms:
            like.setdefault(monomial, []).append(coefficient)
        totals = ((monomial, add(*parts)) for monomial, parts in like.items() if not self._within(monomial, largest))
        return Series({monomial: total for monomial, total in totals if total != ZERO}, largest)

    def add(self, *parts: Series) -> Series:
        terms = (term for part in parts for term in part.terms.items())
        return self.series(terms, (error for part in parts for error in part.errors))

    def subtract(self, left: Series, right: Series) -> Series:
        return self.add(left, self.scaled(right, MINUS_ONE))

    def scaled(self, series: Series, coefficient: Node, monomial: Monomial = UNIT) -> Series:
        return self.mul(series, Series({monomial: coefficient}))

    def mul(self, left: Series, right: Series) -> Series:
        errors = [times(error, other) for error in left.errors for other in (*right.terms, *right.errors)]
        errors += [times(error, other) for error in right.errors for other in left.terms]
        terms = ((times(m, n), mul(a, b)) for m, a in left.terms.items() for n, b in right.terms.items())
        return self.series(terms, errors)

    def leading(self, series: Series) -> tuple[Monomial, Node, Series] | None:
        """m, c and r such that the series is c m (1 + r), with c nonzero and r small. None if it is exactly zero."""
        terms = dict(series.terms)
        while terms:
            top, *others = terms
            for monomial in others:
                top = monomial if self.trend(over(monomial, top)) > 0 else top
            peers = [monomial for monomial in terms if not self.trend(over(monomial, top))]
            coefficient = self.given.simplify(add(*[terms.pop(monomial) for monomial in peers]))
            if any(self.trend(over(error, top)) >= 0 for error in series.errors):
                break
            if not self.given.vanishes(coefficient):
                ratios = {over(m, top): self.given.simplify(divide(c, coefficient)) for m, c in terms.items()}
                return top, coefficient, self.series(ratios.items(), [over(error, top) for error in series.errors])
        if series.errors:
            raise Cancelled
        return None

    def sign(self, series: Series) -> int:
        """The sign that the function has from some point on."""
        lead = self.leading(series)
        return self.given.sign(lead[1]) if lead else 0

    def split(self, series: Series) -> tuple[Series, Node, Series]:
        """The large terms, the constant, and the part that tends to zero."""
        if any(self.trend(error) >= 0 for error in series.errors):
            raise Cancelled
        parts: dict[int, list[tuple[Monomial, Node]]] = {1: [], 0: [], -1: []}
        for monomial, coefficient in series.terms.items():
            trend = self.trend(monomial)
            parts[trend].append((monomial, self.given.simplify(coefficient) if trend > 0 else coefficient))
        middle = self.given.simplify(add(*[coefficient for _, coefficient in parts[0]]))
        return self.series(parts[1]), middle, Series(dict(parts[-1]), series.errors)

    def direction(self, series: Series) -> int:
        """1 or -1 if the function tends to an infinity, and 0 if it is bounded."""
        large = Series({m: c for m, c in series.terms.items() if self.trend(m) > 0})
        return self.sign(large._replace(errors=tuple(error for error in series.errors if self.trend(error) > 0)))

    def compose(self, coefficients: Sequence[Node], small: Series) -> Series:
        """A function with these first Taylor coefficients, at an argument that tends to zero."""
        count = num(len(coefficients))
        errors = self._largest(raised(monomial, count) for monomial in (*small.terms, *small.errors))
        parts, current = [Series({}, errors)], constant(ONE)
        for k, coefficient in enumerate(coefficients):
            if k:
                current = self.add(self.mul(current, small), parts[0])
            if coefficient != ZERO:
                parts.append(self.scaled(current, coefficient))
        return self.add(*parts)

    def exp(self, series: Series) -> Series:
        large, middle, small = self.split(series)
        monomial = UNIT
        for term, coefficient in large.terms.items():
            monomial = times(monomial, ((_exponential(term), coefficient),))
        taylor = self.compose([num(Fraction(1, factorial(k))) for k in range(self.order)], small)
        return self.scaled(taylor, apply("exp", middle), monomial)

    def log(self, series: Series) -> Series:
        if (lead := self.leading(series)) is None:
            raise NoMethod
        monomial, coefficient, small = lead
        self.given.require(make("gt", coefficient, 0))
        taylor = [apply("log", coefficient), *(num(Fraction(-((-1) ** k), k)) for k in range(1, self.order + 1))]
        return self.add(self.series((_logarithm(basis), own) for basis, own in monomial), self.compose(taylor, small))

    def power(self, series: Series, exponent: Node) -> Series:
        """To a constant power."""
        if is_whole(exponent) and 0 <= exponent.value <= _EXACT_POWERS:
            return self.mul(series, self.power(series, num(exponent.value - 1))) if exponent.value else constant(ONE)
        if (lead := self.leading(series)) is None:
            self.given.require(make("gt", exponent, 0))
            return constant(ZERO)
        monomial, coefficient, small = lead
        if not is_whole(exponent) and not self.given.decides(make("gt", coefficient, 0)):
            self.given.require(make("in", exponent, INTEGERS))
        binomials = [ONE]
        for k in range(1, self.order):
            binomials.append(mul(binomials[-1], scale(Fraction(1, k), add(exponent, negate(num(k - 1))))))
        return self.scaled(self.compose(binomials, small), power(coefficient, exponent), raised(monomial, exponent))
