"""Rational functions of kernels, in FLINT. A kernel is a term that algebra cannot look into."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from symverify.budget import spend
from symverify.core.algebra import add, apply, factors, mul, power, scale, split_coefficient
from symverify.numeric.rationals import fraction
from symverify.syntax.tree import ONE, Node, num

Polynomial: TypeAlias = Any
MAX_TERMS = 20_000
# FLINT cannot be interrupted, and beyond these its factoring can take minutes.
_MAX_FACTORED_DEGREE, _MAX_FACTORED_SIZE = 100, 6000


class Intractable(ArithmeticError):
    """The expansion is too large, or divides by zero."""


class Factored(NamedTuple):
    """A rational constant times integer powers of canonical terms."""

    constant: Fraction
    powers: tuple[tuple[Node, int], ...]

    @property
    def node(self) -> Node:
        return mul(num(self.constant), *[power(base, num(k)) for base, k in self.powers])


def kernel(node: Node, exponent: Fraction = ONE.value, wave: str = "") -> Node:
    """A leaf for node^exponent or, with `wave` sin or cos, for wave(exponent * node)."""
    return Node("kernel", (node,), wave, exponent)


def _leaves(tree: Node) -> Iterable[Node]:
    return (tree,) if tree.op == "kernel" else (leaf for arg in tree.args for leaf in _leaves(arg))


class Ratio:
    """A tree of add, mul, integer pow, num and kernel leaves, as a reduced quotient of polynomials.

    Each kernel k has one generator, k^(1/order). `relation(k, order)` may give a tree that is known to be zero.
    """

    def __init__(self, tree: Node, relation: Callable[[Node, int], Node | None]) -> None:
        self._orders: dict[tuple[Node, str], int] = {}
        self._collect(tree)
        relations: dict[Node, Node] = {}
        while todo := [k for k, wave in self._orders if not wave and k not in relations]:
            # Outer kernels first: their relations can raise the order of inner ones.
            k = max(todo, key=lambda node: (node.size, node.key))
            zero = relation(k, self._orders[k, ""]) or num(0)
            if k.op == "zero" and not all(map(self._is_present, _leaves(zero))):
                # Trading z for exp(z) - 2 would only hide it.
                zero = num(0)
            relations[k] = zero
            self._collect(zero)
        # In this order the leading term of each relation is the power of its own generator.
        self._keys = sorted(
            self._orders,
            key=lambda key: (key[1] != "cos", -key[0].size * (relations.get(key[0], num(0)).op != "num"), key[0].key),
        )
        self._context = fmpq_mpoly_ctx.get(("g", max(len(self._keys), 1)), "lex")
        self._generators = dict(zip(self._keys, self._context.gens(), strict=False))
        self._one = self._context.constant(1)
        self._relations = [
            g**2 + self._generators[k, "sin"] ** 2 - 1 for (k, w), g in self._generators.items() if w == "cos"
        ]
        self._relations += [zero for tree in relations.values() if not (zero := self._build(tree)[0]).is_constant()]
        top, bottom = (self._reduced(part) for part in self._build(tree))
        self.top, self.bottom = self._cancelled(top, bottom)

    def _collect(self, tree: Node) -> None:
        for leaf in _leaves(tree):
            for wave in ("sin", "cos") if leaf.name else ("",):
                key = leaf.args[0], wave
                self._orders[key] = math.lcm(self._orders.get(key, 1), leaf.value.denominator)

    def _is_present(self, leaf: Node) -> bool:
        order = self._orders.get((leaf.args[0], leaf.name))
        return leaf.args[0].op == "num" or (order is not None and order % leaf.value.denominator == 0)

    def _reduced(self, polynomial: Polynomial) -> Polynomial:
        for _ in range(3):
            before = polynomial
            for relation in self._relations:
                polynomial = divmod(polynomial, relation)[1]
            if polynomial == before:
                break
        return polynomial

    def _cancelled(self, top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, Polynomial]:
        if bottom.is_zero() or len(top) > MAX_TERMS:
            raise Intractable
        spend(12 + len(top) + len(bottom))
        if not bottom.is_constant():
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        lead = bottom.leading_coefficient()
        return top / lead, bottom / lead

    def _build(self, tree: Node) -> tuple[Polynomial, Polynomial]:
        if tree.op == "num":
            return self._one * fmpq(*tree.value.as_integer_ratio()), self._one
        if tree.op == "kernel":
            return self._leaf(tree)
        top, bottom = self._build(tree.args[0])
        if tree.op == "pow":
            n = int(tree.args[1].value)
            if math.comb(max(len(top), len(bottom)) + abs(n) - 1, abs(n)) > 50 * MAX_TERMS:
                raise Intractable
            return (top**n, bottom**n) if n >= 0 else self._cancelled(bottom**-n, top**-n)
        for arg in tree.args[1:]:
            over, under = self._build(arg)
            if tree.op == "mul":
                if len(top) * len(over) > 100 * MAX_TERMS:
                    raise Intractable
                top, bottom = top * over, bottom * under
            elif under == bottom:
                top += over
            else:
                spend((len(top) + len(bottom)) * (len(over) + len(under)) // 4)
                common = bottom.gcd(under)
                top, bottom = top * (under / common) + over * (bottom / common), bottom * (under / common)
        return self._cancelled(top, bottom)

    def _leaf(self, leaf: Node) -> tuple[Polynomial, Polynomial]:
        key = leaf.args[0], leaf.name
        n = int(leaf.value * self._orders[key])
        if not leaf.name:
            return (self._generators[key] ** n, self._one) if n >= 0 else (self._one, self._generators[key] ** -n)
        s, c = self._generators[key[0], "sin"], self._generators[key[0], "cos"]
        sine, cosine = 0 * self._one, self._one
        for _ in range(abs(n)):
            sine, cosine = sine * c + cosine * s, cosine * c - sine * s
        return cosine if leaf.name == "cos" else sine if n > 0 else -sine, self._one

    def _power(self, key: tuple[Node, str], n: int) -> Node:
        (k, wave), share = key, Fraction(n, self._orders[key])
        if wave:
            return power(apply(wave, scale(share / n, k)), num(n))
        if k.op == "exp" and len(logs := [f for f in factors(k.args[0]) if f.op == "log"]) == 1:
            rest = mul(*[f for f in factors(k.args[0]) if f is not logs[0]])
            return power(logs[0].args[0], scale(share, rest))
        return power(k, num(share))

    def monomials(self, polynomial: Polynomial) -> list[Node]:
        return [
            mul(num(fraction(c)), *[self._power(key, int(n)) for key, n in zip(self._keys, powers, strict=False) if n])
            for powers, c in polynomial.terms()
        ]

    def node(self, polynomial: Polynomial) -> Node:
        return add(*self.monomials(polynomial))

    def factored(self, polynomial: Polynomial) -> Factored:
        degree = polynomial.total_degree()
        if degree > _MAX_FACTORED_DEGREE or degree * len(polynomial) > _MAX_FACTORED_SIZE:
            content = polynomial.term_content()
            constant, parts = fmpq(1), [(content, 1), (polynomial / content, 1)]
        else:
            constant, parts = polynomial.factor()
        value, powers = fraction(constant), []
        for part, k in parts:
            size, base = split_coefficient(self.node(part))
            value *= size ** int(k)
            powers += [(factor, int(k)) for factor in factors(base) if factor != num(1)]
        return Factored(value, tuple(powers))

    def factors(self) -> Factored:
        top, bottom = self.factored(self.top), self.factored(self.bottom)
        return Factored(top.constant / bottom.constant, top.powers + tuple((base, -k) for base, k in bottom.powers))
