"""Rewriting a term as a rational function of as few kernels as possible.

Logarithms, powers and absolute values are taken apart only where the signs of their factors are proved. The result is
defined and equal to the term at every point of the region at which the term is defined.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction

from flint import fmpz

from symverify.budget import memo
from symverify.core.algebra import (
    add,
    apply,
    canonical,
    divide,
    factors,
    is_whole,
    mul,
    negate,
    power,
    scale,
    split_coefficient,
    split_constant,
    split_power,
    subtract,
    terms,
)
from symverify.core.functions import TABLE, instance, unfolded
from symverify.core.logic import elementary, negation
from symverify.prover import special
from symverify.prover.region import NEGATIVE, NONZERO, POSITIVE, ZERO_SIGN, Region
from symverify.prover.ring import Factored, Intractable, Ratio, kernel
from symverify.prover.signs import possible_signs
from symverify.syntax.tree import EULER, FALSE, INFINITY, MINUS_ONE, ONE, PI, TRUE, ZERO, Node, make, num, substitute

# A larger exponent, or a finer one, makes a kernel of its own, to keep degrees low.
_MAX_EXPONENT, _MAX_ORDER = 64, 24


def _sum(trees: Iterable[Node]) -> Node:
    return Node("add", (ZERO, *trees))


def _product(trees: Iterable[Node]) -> Node:
    return Node("mul", (ONE, *trees))


def _moderate(exponent: Fraction) -> bool:
    return abs(exponent) <= _MAX_EXPONENT and exponent.denominator <= _MAX_ORDER


def _primes(value: Fraction) -> list[tuple[Node, int]]:
    """Small prime factors, and what is left."""
    parts = ((value.numerator, 1), (value.denominator, -1))
    return [(num(int(p)), side * int(k)) for n, side in parts for p, k in _smooth(abs(n))]


def _smooth(n: int) -> list[tuple[int, int]]:
    return list(fmpz(n).factor()) if n.bit_length() <= 64 else list(fmpz(n).factor(trial_limit=500))


@memo
def rewriter(region: Region, thorough: bool) -> "Rewriter":
    return Rewriter(region, thorough)


class Rewriter:
    """Takes canonical terms. Unless it is `thorough`, it uses only the signs that can be read off."""

    def __init__(self, region: Region, thorough: bool) -> None:
        self.region, self._thorough = region, thorough
        self._relating: set[Node] = set()
        self._trees: dict[Node, Node] = {}
        self._ratios: dict[Node, Ratio] = {}
        self._factored: dict[Node, Factored] = {}

    def ratio(self, node: Node) -> Ratio:
        if node not in self._ratios:
            self._ratios[node] = Ratio(self.tree(node), self._relation)
        return self._ratios[node]

    def factored(self, node: Node) -> Factored:
        if node not in self._factored:
            self._factored[node] = self.ratio(node).factors()
        return self._factored[node]

    def simplified(self, node: Node) -> Node:
        """An expanded numerator over a factored denominator."""
        if not node.args:
            return node
        ratio = self.ratio(node)
        bottom = ratio.factored(ratio.bottom)
        if len(ratio.bottom) == 1:
            return add(*[divide(term, bottom.node) for term in ratio.monomials(ratio.top)])
        return divide(scale(1 / bottom.constant, ratio.node(ratio.top)), Factored(Fraction(1), bottom.powers).node)

    def signs(self, node: Node) -> int:
        return possible_signs(node, self.region) if self._thorough else self.region.signs(node)

    def _keeps_sign(self, node: Node) -> bool:
        return self.signs(node) & NONZERO != NONZERO

    def tree(self, node: Node) -> Node:
        if node not in self._trees:
            self._trees[node] = self._tree(node)
        return self._trees[node]

    def _tree(self, node: Node) -> Node:
        op = node.op
        if op == "num":
            return node
        if node == INFINITY:
            raise Intractable
        if op == "add":
            return _sum(map(self.tree, node.args))
        if op in ("mul", "pow", "exp"):
            return self._monomial(node)
        if op in _RULES:
            return _RULES[op](self, node)
        if (definition := unfolded(node)) is not None:
            return self.tree(canonical(definition))
        if op not in TABLE:
            return kernel(node)
        tidy = apply(op, *map(self.simplified, node.args))
        if tidy.op == op and (shifted := special.reduced(tidy, self.region, self.simplified)) is not None:
            return self.tree(canonical(shifted))
        return kernel(tidy) if tidy.op == op else self.tree(tidy)

    def _relation(self, k: Node, order: int) -> Node | None:
        if k.op in ("add", "mul", "num"):
            return _sum([make("pow", kernel(k, Fraction(1, order)), order), _product([MINUS_ONE, self.tree(k)])])
        if k.op in ("abs", "pow") and (k.op == "abs" or k.args[0] == MINUS_ONE):
            square = make("pow", self.tree(k.args[0]), 2)
            return _sum([kernel(k, Fraction(2)), _product([MINUS_ONE, square])])
        if k.op == "zero" and k not in self._relating:
            # The equation of a zero has the zero inside its own kernels.
            self._relating.add(k)
            try:
                return self.tree(canonical(substitute(k.body, {k.variable: k})))
            finally:
                self._relating.discard(k)
        return None

    # Powers and exponentials

    def _monomial(self, node: Node) -> Node:
        """Exponents are added up before they are split, so that equal products split alike."""
        trees: list[Node] = []
        exponents: list[Node] = []
        for factor in factors(node):
            base, exponent = split_power(factor)
            if base == EULER:
                exponents.append(exponent)
            elif exponent == ONE:
                trees.append(self.tree(base))
            elif exponent.op == "num" and _moderate(exponent.value):
                trees.append(self._rational_power(base, exponent.value))
            else:
                self._symbolic_power(base, self.simplified(exponent), trees, exponents)
        return _product([*trees, *self._exponential(add(*exponents))])

    def _rational_power(self, base: Node, r: Fraction) -> Node:
        if r.denominator == 1:
            return make("pow", self.tree(base), r)
        constant, powers = self.factored(base)
        if not constant:
            return ZERO
        weak = all(k % 2 == 0 or self._keeps_sign(f) for f, k in powers)
        outside, inside = [(p, k * r) for p, k in _primes(constant)], [num(1 if constant > 0 else -1)]
        for f, k in powers:
            signs = self.signs(f)
            if weak or signs in (POSITIVE, NEGATIVE) or (k < 0 and k % 2 == 0):
                outside.append((self._size(f), k * r))
                inside += [MINUS_ONE] * (k % 2 if not signs & POSITIVE else 0)
            else:
                # A denominator is not zero, so an even power of it can leave the root.
                if k < 0:
                    outside.append((self._size(f), 2 * k * r))
                inside.append(power(f, num(abs(k))))
        radicand = mul(*inside)
        if radicand == MINUS_ONE:
            # Then the root is defined only where the base vanishes.
            return ZERO if r > 0 else kernel(Node("pow", (base, num(r))))
        return _product(self._root(f, s) for f, s in [*outside, (radicand, r)] if f != ONE)

    def _size(self, f: Node) -> Node:
        signs = self.signs(f)
        return f if not signs & NEGATIVE else negate(f) if not signs & POSITIVE else apply("abs", f)

    def _root(self, f: Node, r: Fraction) -> Node:
        """f^r, for an f that is not negative and has no more factors to give."""
        base, exponent = split_power(f)
        if r.denominator == 1 and f.op != "abs":
            return make("pow", self.tree(f), r)
        if f.op == "exp" or (f.op == "pow" and not is_whole(exponent) and not self.signs(base) & NEGATIVE):
            return self.tree(power(base, scale(r, exponent)))
        if not _moderate(r):
            return kernel(Node("pow", (f, num(abs(r)))), Fraction(1 if r > 0 else -1))
        if f.op in ("add", "mul", "num"):
            return _product([make("pow", self.tree(f), math.floor(r)), kernel(f, r % 1)])
        return kernel(f, r)

    def _symbolic_power(self, base: Node, exponent: Node, trees: list[Node], exponents: list[Node]) -> None:
        if self.signs(base) == POSITIVE and (exponent.op != "num" or base.op != "sym"):
            exponents.append(mul(exponent, apply("log", base)))
            return
        constant, powers = self.factored(base)
        whole = self.region.is_integer(exponent)
        negative = (sum(k for f, k in powers if not self.signs(f) & POSITIVE) + (constant < 0)) % 2
        if not constant or not (whole or (not negative and all(self._keeps_sign(f) for f, _ in powers))):
            trees.append(self._loose_power(self.simplified(base), exponent))
            return
        exponents.append(mul(exponent, apply("log", num(abs(constant)))))
        for f, k in powers:
            size = f if self.signs(f) & POSITIVE else negate(f)
            if self.signs(size) == POSITIVE and exponent.op != "num":
                exponents.append(mul(scale(Fraction(k), exponent), apply("log", size)))
            else:
                trees.append(make("pow", self._loose_power(size, exponent), k))
        if negative:
            trees.append(self._loose_power(MINUS_ONE, exponent))

    def _loose_power(self, base: Node, exponent: Node) -> Node:
        """A power of a base that may be zero or negative. Its exponent is split only into parts that are defined."""
        signs, whole = self.signs(base), kernel(Node("pow", (base, exponent)))
        if signs == ZERO_SIGN and self.signs(exponent) == POSITIVE:
            return ZERO
        shift, rest = split_constant(exponent)
        trees = []
        for size, part in map(split_coefficient, terms(rest)):
            if size.denominator > 1 or not _moderate(size) or (signs & NEGATIVE and not self.region.is_integer(part)):
                return whole
            if signs & ZERO_SIGN:
                # For n >= 1, x^n is x^(n - 1) x, and both are defined at 0.
                floor = self.region.floor(part)
                if size <= 0 or floor is None or floor.value.denominator > 1:
                    return whole
                shift, part = shift + size * floor.value, add(part, num(-floor.value))
            trees.append(kernel(Node("pow", (base, part)), size))
        if not _moderate(shift) or (signs & ZERO_SIGN and shift < 0) or (signs & NEGATIVE and shift.denominator > 1):
            return whole
        return _product([*trees, self._rational_power(base, shift)])

    def _exponential(self, exponent: Node) -> list[Node]:
        """exp of a sum is a product, with one kernel for each monomial."""
        if exponent == ZERO:
            return []
        ratio = self.ratio(exponent)
        whole, rest = divmod(ratio.top, ratio.bottom)
        under = power(ratio.factored(ratio.bottom).node, MINUS_ONE)
        parts = ratio.monomials(whole) + [mul(term, under) for term in ratio.monomials(rest)]
        return [self._exponential_part(*split_coefficient(part)) for part in parts]

    def _exponential_part(self, size: Fraction, monomial: Node) -> Node:
        if not _moderate(size):
            return kernel(Node("exp", (scale(abs(size), monomial),)), Fraction(1 if size > 0 else -1))
        if monomial.op in ("log", "loggamma"):
            return self._rational_power(
                monomial.args[0] if monomial.op == "log" else apply("gamma", *monomial.args), size
            )
        if monomial.op == "LambertW" and not self.signs(monomial.args[0]) & ZERO_SIGN and size.denominator == 1:
            return make("pow", self.tree(divide(monomial.args[0], monomial)), size)
        return kernel(Node("exp", (monomial,)), size)

    # Functions that split over factors

    def _log(self, node: Node) -> Node:
        constant, powers = self.factored(node.args[0])
        if not constant:
            return kernel(node)
        return _sum(_product([num(k), self._log_of_factor(f)]) for f, k in (*_primes(constant), *powers))

    def _log_of_factor(self, f: Node) -> Node:
        base, exponent = split_power(f)
        if f.op == "exp":
            return self.tree(exponent)
        if f.op == "pow" and (exponent.op == "num" or self.signs(base) == POSITIVE):
            return self.tree(mul(exponent, apply("log", self._size(base))))
        if f.op == "gamma" and self.signs(f.args[0]) == POSITIVE:
            return self.tree(apply("loggamma", *f.args))
        if f.op == "LambertW" and self.signs(f.args[0]) == POSITIVE:
            return self.tree(subtract(apply("log", *f.args), f))
        return kernel(Node("log", (self._size(f),)))

    def _abs(self, node: Node) -> Node:
        if (size := self._size(node.args[0])) != node:
            return self.tree(size)
        constant, powers = self.factored(node.args[0])
        return _product([num(abs(constant)), *(self._root(self._size(f), Fraction(k)) for f, k in powers)])

    def _sign(self, node: Node) -> Node:
        known = {POSITIVE: ONE, NEGATIVE: MINUS_ONE, ZERO_SIGN: ZERO}.get(self.signs(node.args[0]))
        return known or kernel(apply("sign", self.simplified(node.args[0])))

    def _extreme(self, node: Node) -> Node:
        kept = list(dict.fromkeys(map(self.simplified, node.args)))
        beaten = NEGATIVE if node.op == "max" else POSITIVE
        for arg in list(kept):
            if any(rival is not arg and not self.signs(subtract(rival, arg)) & beaten for rival in kept):
                kept.remove(arg)
        tidy = apply(node.op, *kept)
        return kernel(tidy) if tidy.op == node.op else self.tree(tidy)

    def _piecewise(self, node: Node) -> Node:
        def settled(condition: Node) -> Node:
            shows = self.region.shows
            return TRUE if shows(condition) else FALSE if shows(negation(elementary(condition))) else condition

        tidy = canonical(node.with_args(settled(arg) if i % 2 else arg for i, arg in enumerate(node.args)))
        return kernel(tidy) if tidy.op == "piecewise" else self.tree(tidy)

    def _wave(self, node: Node) -> Node:
        first, *others = terms(self.simplified(node.args[0]))
        if others:
            return self.tree(canonical(instance(special.ADDITION[node.op], first, add(*others))))
        size, angle = split_coefficient(first)
        if (value := special.wave(node.op, size, angle, self.region)) is not None:
            return self.tree(canonical(value))
        if abs(size.numerator) > 12 or size.denominator > 6 or angle in (ONE, PI):
            size, angle = Fraction(1 if size > 0 else -1), scale(abs(size), angle)
        return kernel(angle, size, node.op)


_RULES: dict[str, Callable[[Rewriter, Node], Node]] = {
    "log": Rewriter._log,
    "abs": Rewriter._abs,
    "sign": Rewriter._sign,
    "min": Rewriter._extreme,
    "max": Rewriter._extreme,
    "piecewise": Rewriter._piecewise,
    "sin": Rewriter._wave,
    "cos": Rewriter._wave,
}
