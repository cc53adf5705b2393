"""Quotients of polynomials in atoms, by FLINT. An atom is a term that the ring cannot look into."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from symverify.budget import memo, spend
from symverify.kernel.semantics import Unreadable
from symverify.syntax.tree import ONE, Node, make, num

Polynomial: TypeAlias = Any
# FLINT cannot be interrupted, so these bound the terms of a product, and the degree and size of what is factored.
_MAX_TERMS, _MAX_DEGREE, _MAX_FACTORED = 2_000_000, 100, 6000


class Restart(Exception):
    """The ring has to be made again, with more or finer atoms."""


class Quotient(NamedTuple):
    """It stands for a term, and its `bottom` is not 0 where that is defined."""

    top: Polynomial
    bottom: Polynomial

    @property
    def constant(self) -> Fraction | None:
        return fraction(self.top.leading_coefficient()) if self.top.is_constant() and self.bottom.is_one() else None


class Atom(NamedTuple):
    """The value of `node`, which is a function of `args`. If `kind` is "root", its `degree`-th power is args[0]."""

    node: Node
    kind: str
    args: tuple[Quotient, ...] = ()
    degree: int = 0


def fraction(value: Any) -> Fraction:
    top, bottom = int(value.p), int(value.q)
    return Fraction(top) if bottom == 1 else Fraction(top, bottom)


class _Tables:
    """What depends on a polynomial alone, by its text. All rings of one size share it, whatever their atoms are."""

    def __init__(self) -> None:
        self.terms: dict[str, list[tuple[Fraction, dict[int, int]]]] = {}
        self.factors: dict[str, list[tuple[Polynomial, int]]] = {}
        self.primitives: dict[str, tuple[Fraction, Polynomial]] = {}
        self.splits: dict[str, tuple[Fraction, Polynomial, Fraction]] = {}


@memo
def _tables(size: int) -> _Tables:
    return _Tables()


class Ring:
    def __init__(self, size: int) -> None:
        self.size, self.atoms = size, list[Atom]()
        self._context = fmpq_mpoly_ctx.get(("g", size), "lex")
        self._zero, self.one = map(self._context.constant, (0, 1))
        self._generators: dict[Node, Polynomial] = {}
        self.relations: dict[int, Polynomial] = {}
        self._tables = _tables(size)

    def number(self, value: Fraction | int) -> Quotient:
        return Quotient(self._context.constant(fmpq(*value.as_integer_ratio())), self.one)

    def whole(self, polynomial: Polynomial) -> Quotient:
        return Quotient(polynomial, self.one)

    def generator(self, index: int) -> Polynomial:
        # A later atom is greater in the order, so its power leads its relation.
        return self._context.gen(self.size - 1 - index)

    def atom(self, atom: Atom, power: Polynomial | None = None) -> Quotient:
        """`power` is what the atom's `degree`-th power equals, in earlier atoms."""
        if atom.node not in self._generators:
            if len(self.atoms) == self.size:
                raise Restart
            generator = self._generators[atom.node] = self.generator(len(self.atoms))
            if power is not None:
                self.relations[len(self.atoms)] = generator**atom.degree - power
            self.atoms.append(atom)
        return self.whole(self._generators[atom.node])

    def as_atom(self, polynomial: Polynomial) -> Atom | None:
        if len(polynomial) == 1:
            ((coefficient, powers),) = self.terms(polynomial)
            if coefficient == 1 and list(powers.values()) == [1]:
                return self.atoms[next(iter(powers))]
        return None

    def _remainder(self, polynomial: Polynomial) -> Polynomial:
        for relation in reversed(self.relations.values()):
            polynomial %= relation
        return polynomial

    def reduced(self, top: Polynomial, bottom: Polynomial) -> Quotient:
        """In lowest terms, with no root as a factor of the bottom."""
        spend(4 + len(top) + len(bottom))
        if self.relations:
            top, bottom = self._remainder(top), self._remainder(bottom)
        if bottom.is_one():
            return Quotient(top, bottom)
        for generator in map(self.generator, reversed(self.relations)):
            while not bottom.is_zero() and (bottom % generator).is_zero():
                top, bottom = self._remainder(top * generator), self._remainder(bottom * generator)
        if bottom.is_zero():
            raise Unreadable
        common = top.gcd(bottom)
        common *= bottom.leading_coefficient() / common.leading_coefficient()
        return Quotient(top / common, bottom / common)

    def sum(self, parts: Iterable[Quotient]) -> Quotient:
        top, bottom = self._zero, self.one
        for over, under in parts:
            if under == bottom:
                top = top + over
            else:
                common = bottom.gcd(under)
                top = _times(top, under / common) + _times(over, bottom / common)
                bottom = _times(bottom, under / common)
        return self.reduced(top, bottom)

    def product(self, parts: Iterable[Quotient]) -> Quotient:
        top = bottom = self.one
        for over, under in parts:
            top, bottom = _times(top, over), bottom if under.is_one() else _times(bottom, under)
        return self.reduced(top, bottom)

    def scaled(self, size: Fraction | int, value: Quotient) -> Quotient:
        return Quotient(value.top * fmpq(*size.as_integer_ratio()), value.bottom if size else self.one)

    def power(self, base: Quotient, n: int) -> Quotient:
        if abs(n) > 10_000 or math.comb(max(map(len, base)) + abs(n) - 1, abs(n)) > _MAX_TERMS // 2:
            raise Unreadable
        return self.reduced(*[part ** abs(n) for part in (base if n >= 0 else base[::-1])])

    def terms(self, polynomial: Polynomial) -> list[tuple[Fraction, dict[int, int]]]:
        """Each coefficient, with the exponent of each atom by its index."""
        if (key := str(polynomial)) not in self._tables.terms:
            spend(len(polynomial) * (8 + self.size // 4))
            self._tables.terms[key] = [
                (fraction(coefficient), {self.size - 1 - i: int(n) for i, n in enumerate(powers) if n})
                for powers, coefficient in polynomial.terms()
            ]
        return self._tables.terms[key]

    def monomials(self, value: Quotient) -> list[tuple[Fraction, Quotient]]:
        """A value as a sum of multiples of monomials, some of them over its bottom."""
        found = []
        for polynomial, bottom in zip(divmod(value.top, value.bottom), (self.one, value.bottom), strict=True):
            for coefficient, powers in self.terms(polynomial):
                top = math.prod([self.generator(i) ** n for i, n in powers.items()], start=self.one)
                found.append((coefficient, self.reduced(top, bottom)))
        return found

    def primitive(self, polynomial: Polynomial) -> tuple[Fraction, Polynomial]:
        """A number, and the rest with coprime integer coefficients of which the first is positive."""
        if polynomial.is_one():
            return Fraction(1), polynomial
        if (key := str(polynomial)) not in self._tables.primitives:
            numbers = polynomial.coeffs()
            size = abs(reduce(fmpq.gcd, numbers))
            size = size if numbers[0] > 0 else -size
            self._tables.primitives[key] = fraction(size), polynomial / size
        return self._tables.primitives[key]

    def split(self, polynomial: Polynomial) -> tuple[Fraction, Polynomial, Fraction]:
        """The polynomial is size * (part + offset), with a primitive part that has no constant term."""
        if (key := str(polynomial)) not in self._tables.splits:
            last, powers = self.terms(polynomial)[-1]
            constant = Fraction(0) if powers else last
            size, part = self.primitive(polynomial - self.number(constant).top)
            self._tables.splits[key] = size, part, constant / size
        return self._tables.splits[key]

    def factors(self, value: Quotient) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
        """A number, and powers of primitive polynomials."""
        if (constant := value.constant) is not None:
            return constant, []
        (over, top), (under, bottom) = map(self.primitive, value)
        return over / under, [*self._factored(top), *[(factor, -k) for factor, k in self._factored(bottom)]]

    def _factored(self, polynomial: Polynomial) -> list[tuple[Polynomial, int]]:
        if (degree := polynomial.total_degree()) <= 1:
            return [(polynomial, 1)] if degree else []
        if (key := str(polynomial)) not in self._tables.factors:
            content = polynomial.term_content()
            rest, ((_, powers),) = polynomial / content, self.terms(content)
            found = [] if rest.is_constant() else [(rest, 1)]
            if 1 < (degree := rest.total_degree()) <= _MAX_DEGREE and degree * len(rest) <= _MAX_FACTORED:
                spend(10 * (self.size + len(rest)))
                found = [(self.primitive(factor)[1], int(k)) for factor, k in rest.factor()[1]]
            self._tables.factors[key] = [*[(self.generator(i), n) for i, n in powers.items()], *found]
        return self._tables.factors[key]

    def node(self, value: Quotient) -> Node:
        top, bottom = map(self._written, value)
        return top if bottom == ONE else top / bottom

    def _written(self, polynomial: Polynomial) -> Node:
        summands = []
        for coefficient, powers in self.terms(polynomial):
            parts = [self.atoms[i].node ** n if n > 1 else self.atoms[i].node for i, n in powers.items()]
            parts = parts if parts and coefficient == 1 else [num(coefficient), *parts]
            summands.append(make("mul", *parts) if parts[1:] else parts[0])
        return make("add", *summands) if summands[1:] else summands[0] if summands else num(0)


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    if (size := len(a) * len(b)) > _MAX_TERMS:
        raise Unreadable
    spend(2 + size // 16)
    return a * b
