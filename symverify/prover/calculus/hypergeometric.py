"""Terms whose ratio is a rational function of the index: products of powers, factorials and a rational function.

A gamma function below the line stands for the entire function 1/Gamma, which is 0 at 0, -1, -2, ... So a binomial
coefficient needs no care outside its support.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from symverify.core.algebra import add, apply, at, canonical, divide, is_whole, mul, power, subtract
from symverify.core.domain import conditions
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import polynomial_in, separate
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.combinations import line, polynomial, powers_of
from symverify.prover.calculus.rational import Polynomial, is_rational
from symverify.prover.normal_forms import factor
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import EULER, HALF, INTEGERS, MINUS_ONE, ONE, PI, ZERO, Node, make, num

_MAX_SHIFT = 24


class Geometric(NamedTuple):
    """base^(rate k + offset)."""

    base: Node
    rate: Node
    offset: Node


class Gamma(NamedTuple):
    """The argument slope k + offset of a gamma function."""

    slope: int
    offset: Node

    def at(self, k: Node) -> Node:
        return add(mul(num(self.slope), k), self.offset)


def rising(z: Node, count: int) -> Node:
    return mul(*[add(z, num(i)) for i in range(count)])


def falling(z: Node, count: int) -> Node:
    return mul(*[add(z, num(-i)) for i in range(count)])


def defined_power(base: Node, exponent: Node, given: Provisos) -> Node:
    """Checked before it is multiplied by anything that could cancel it."""
    exponent = given.simplify(exponent)
    given.require(*conditions(make("pow", base, exponent)))
    return power(base, exponent)


def reciprocal_gamma(z: Node, given: Provisos) -> Node:
    if given.decides(make("gt", z, 0)) or given.decides(make("notin", z, INTEGERS)):
        return power(apply("gamma", z), MINUS_ONE)
    return ZERO


def differences(weight: Node, j: Node, given: Provisos) -> list[Node]:
    """The coefficients of a polynomial in the basis 1, j, j (j - 1), ..."""
    if (coefficients := polynomial(weight, j)) is None:
        raise NoMethod
    found: list[Node] = []
    while coefficients:
        # Horner's division by j - i.
        for degree in range(len(coefficients) - 2, -1, -1):
            coefficients[degree] = add(coefficients[degree], mul(num(len(found)), coefficients[degree + 1]))
        found.append(given.simplify(coefficients.pop(0)))
    return found


@dataclass
class Term:
    """rational(k) times the powers, times the gamma functions at `tops` over those at `bottoms`."""

    k: Node
    given: Provisos
    rational: Node = ONE
    powers: list[Geometric] = field(default_factory=list)
    tops: list[Gamma] = field(default_factory=list)
    bottoms: list[Gamma] = field(default_factory=list)

    @staticmethod
    def of(part: Node, k: Node, inside: Provisos) -> Term:
        term = Term(k, inside)
        for base, exponent in powers_of(part).items():
            term._include(base, exponent)
        return term

    def _line(self, node: Node) -> tuple[Node, Node]:
        if (found := line(canonical(node), self.k)) is None:
            raise NoMethod
        return found

    def _include(self, base: Node, exponent: Node) -> None:
        if self.k not in base.free:
            self.powers.append(Geometric(base, *self._line(exponent)))
            return
        if not is_whole(exponent):
            raise NoMethod
        count = int(exponent.value)
        if is_rational(base, self.k):
            self.rational = mul(self.rational, power(base, exponent))
        elif base.op in ("gamma", "factorial"):
            self._gamma(base.args[0] + int(base.op == "factorial"), count)
        elif base.op == "beta":
            for argument, side in zip((*base.args, add(*base.args)), (1, 1, -1), strict=True):
                self._gamma(argument, side * count)
        elif base.op == "binomial":
            self._binomial(base.args[0], base.args[1], count)
        else:
            raise NoMethod

    def _binomial(self, n: Node, m: Node, count: int) -> None:
        if not self.given.decides(make("gt", n, -1)):
            self.given.require(make("in", m, INTEGERS), make("gt", m, n))
            self._include(MINUS_ONE, mul(m, num(count)))
            n = canonical(m - n - 1)
        for argument, side in ((n, 1), (m, -1), (n - m, -1)):
            self._gamma(argument + 1, side * count)

    def _gamma(self, argument: Node, count: int) -> None:
        slope, offset = self._line(argument)
        if not is_whole(slope) or abs(count) > 4:
            raise NoMethod
        if slope == ZERO:
            value = apply("gamma", offset) if count > 0 else reciprocal_gamma(offset, self.given)
            self.rational = mul(self.rational, power(value, num(abs(count))))
        else:
            (self.tops if count > 0 else self.bottoms).extend([Gamma(int(slope.value), offset)] * abs(count))

    def _distance(self, first: Node, second: Node) -> int | None:
        gap = self.given.simplify(subtract(first, second))
        return int(gap.value) if is_whole(gap) and abs(gap.value) <= _MAX_SHIFT else None

    def _cancel(self) -> None:
        for top in list(self.tops):
            for bottom in self.bottoms:
                if top.slope == bottom.slope and (d := self._distance(top.offset, bottom.offset)) is not None:
                    ratio = divide(rising(bottom.at(self.k), d), rising(top.at(self.k), -d))
                    self.rational = mul(self.rational, ratio)
                    self.tops.remove(top)
                    self.bottoms.remove(bottom)
                    break

    def _duplicate(self) -> None:
        """Legendre's formula for Gamma(2z)."""
        for top in [top for top in self.tops if top.slope == 2]:
            self.tops.remove(top)
            self.tops += [Gamma(1, mul(HALF, add(top.offset, shift))) for shift in (ZERO, ONE)]
            self.powers.append(Geometric(num(2), num(2), add(top.offset, MINUS_ONE)))
            self.rational = divide(self.rational, power(PI, HALF))

    def _absorb(self, divisor: Node) -> None:
        """1/((z + m) Gamma(z)) is z (z + 1) ... (z + m - 1)/Gamma(z + m + 1)."""
        slope, offset = self._line(divisor)
        for i, bottom in enumerate(self.bottoms):
            size = divide(num(bottom.slope), slope)
            if slope.op == "num" and (m := self._distance(mul(size, offset), bottom.offset)) is not None and m >= 0:
                self.rational = mul(self.rational, divisor, size, rising(bottom.at(self.k), m))
                self.bottoms[i] = Gamma(bottom.slope, add(bottom.offset, num(m + 1)))
                return
        raise NoMethod

    def reduce(self) -> None:
        """As few gamma functions as possible and, if any is left, a polynomial for the rational function."""
        self._cancel()
        self._duplicate()
        self._cancel()
        while self.bottoms and polynomial(self.rational, self.k) is None:
            self.rational = factor(self.rational, self.given.facts)
            below = [base for base, e in powers_of(separate(self.rational, self.k)[1]).items() if e.value < 0]
            if not below:
                raise NoMethod
            self._absorb(max(below, key=lambda base: -abs(divide(*self._line(base)[::-1]).value)))

    def ratio(self, given: Provisos) -> Node:
        """The ratio of the powers at k + 1 and k."""
        return mul(*[defined_power(base, rate, given) for base, rate, _ in self.powers])

    def powers_at(self, k: Node, given: Provisos) -> Node:
        return mul(*[defined_power(base, add(mul(rate, k), offset), given) for base, rate, offset in self.powers])

    def square_root(self, given: Provisos) -> tuple[int, list[Geometric]]:
        """s = 1 or -1, and the same powers but for s^k and a constant, with bases that can take half their rate."""
        sign, halved = 1, []
        for base, rate, offset in self.powers:
            if base != EULER and not is_whole(mul(HALF, rate)) and not given.decides(make("ge", base, 0)):
                given.require(make("in", offset, INTEGERS))
                if not is_whole(rate):
                    raise NoMethod
                halved.append(Geometric(MINUS_ONE, ZERO, offset))
                sign, base = -sign, mul(MINUS_ONE, base)
            halved.append(Geometric(base, rate, offset))
        return sign, halved


def gosper(part: Node, over: Range, inside: Provisos, given: Provisos) -> tuple[Node, Node]:
    """A finite sum and its antidifference.

    The part is w(k) t(k), with b(k) t(k + 1) = a(k) t(k). If a polynomial X has a(k) X(k + 1) - b(k - 1) X(k) = w(k),
    the part is the difference of b(k - 1) X(k) t(k).
    """
    k, low, high, _ = over
    weight = mul(*[power(base, e) for base, e in powers_of(part).items() if is_rational(power(base, e), k)])
    kernel = divide(part, weight)
    term = Term.of(kernel, k, inside)
    a, b = term.ratio(given), ONE
    for gammas, side in ((term.tops, 1), (term.bottoms, -1)):
        for gamma in gammas:
            step = rising(add(gamma.at(k), num(min(gamma.slope, 0))), abs(gamma.slope))
            a, b = (mul(a, step), b) if side * gamma.slope > 0 else (a, mul(b, step))
    before = at(b, k, k - 1)
    solution = _solve_difference(a, before, _trimmed(weight, k, given), k, given)
    first, last = mul(before, solution, kernel), mul(a, at(solution, k, k + 1), kernel)
    return subtract(at(last, k, high), at(first, k, low)), first


def _trimmed(node: Node, k: Node, given: Provisos) -> Polynomial:
    if (coefficients := polynomial(node, k)) is None:
        raise NoMethod
    coefficients = [given.simplify(coefficient) for coefficient in coefficients]
    while coefficients and coefficients[-1] == ZERO:
        coefficients.pop()
    return coefficients


def _solve_difference(a: Node, b: Node, rest: Polynomial, k: Node, given: Provisos) -> Node:
    solution = ZERO
    for degree in range(len(rest), -1, -1):
        image = _trimmed(canonical(a * (k + 1) ** degree - b * k**degree), k, given)
        if rest and len(image) == len(rest):
            given.require(make("ne", image[-1], 0))
            size = divide(rest[-1], image[-1])
            solution = add(solution, mul(size, power(k, num(degree))))
            rest = _trimmed(subtract(polynomial_in(k, rest), mul(size, polynomial_in(k, image))), k, given)
    if rest:
        raise NoMethod
    return solution
