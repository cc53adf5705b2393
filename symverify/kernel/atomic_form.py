"""Terms as quotients in as few atoms as possible. The value is that of the term wherever the term is defined."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Protocol

from flint import fmpz

from symverify.core.functions import (
    AT_INVERSE,
    BINOMIAL,
    INCOMPLETE,
    INCOMPLETE_RECURRENCES,
    INCOMPLETE_VALUES,
    RECURRENCES,
    SINES,
    TABLE,
    instance,
)
from symverify.kernel.interval_arithmetic import Interval, exactly
from symverify.kernel.quotients import Atom, Polynomial, Quotient, Restart, Ring
from symverify.kernel.regularity import definition
from symverify.kernel.semantics import ENTRIES, Unreadable, branches, conditions, negation
from symverify.syntax.tree import BY_CASES, EULER, INTEGERS, MINUS_ONE, ONE, PI, Node, all_of, make, num

# A larger multiple, or a finer part, of a term gets an atom of its own, to keep degrees low.
_MAX_MULTIPLE, _MAX_ORDER, _MAX_TURNS = 200, 60, 24


class Knowledge(Protocol):
    """What the hypotheses show. A sign is that at the points where the atoms are defined."""

    def sign(self, value: Quotient) -> int:
        """1 if it is never negative, else -1 if it is never positive, and else 0."""

    def settles(self, formula: Node) -> bool:
        """Whether it is shown to be defined and true."""

    def enclosures(self, term: Node) -> Iterator[Interval]: ...


class NormalForm:
    """`orders` says into how many parts each exponent, radicand and angle is cut, and outlives a restart."""

    def __init__(self, ring: Ring, known: Knowledge, orders: dict[Node, int], solved: dict[Node, Node]) -> None:
        self.ring, self._known, self._orders, self._solved = ring, known, orders, solved
        self.values: dict[Node, Quotient] = {}
        self._used: set[Node] = set()

    def __call__(self, term: Node) -> Quotient:
        if (found := self.values.get(term)) is None:
            found = self.values[term] = self._value(term)
        return found

    def _value(self, term: Node) -> Quotient:
        op, args, ring = term.op, term.args, self.ring
        if op == "num":
            return ring.number(term.value)
        if op == "add":
            return ring.sum(map(self, args))
        if op == "neg":
            return ring.scaled(-1, self(args[0]))
        if op in ("mul", "div", "pow", "exp") or term == EULER:
            exponents: list[Quotient] = []
            factors = list(self._factors(term, 1, exponents))
            return ring.product([*factors, self._exp(ring.sum(exponents))] if exponents else factors)
        if op == "sym" or term == PI or op in ENTRIES:
            values = tuple(map(self, args[1:]))
            name = term.with_args([*args[:1], *map(ring.node, values)])
            return self(self._solved[name]) if name in self._solved else ring.atom(Atom(name, op, values))
        if op in BY_CASES:
            return self._piecewise(term)
        if (other := definition(term)) is not None:
            return self(other)
        if op not in TABLE:
            raise Unreadable
        return self._function(op, tuple(map(self, args)))

    def _order(self, key: Node, denominator: int) -> int:
        """A multiple of the denominator, the same for all uses of the key if that is small."""
        order = math.lcm(self._orders.get(key, 1), denominator)
        if order > _MAX_ORDER:
            return denominator
        changed, self._orders[key] = order != self._orders.get(key, 1), order
        if changed and key in self._used:
            raise Restart
        self._used.add(key)
        return order

    # Powers

    def _factors(self, term: Node, n: int, exponents: list[Quotient]) -> Iterator[Quotient]:
        """The factors of term^n, but for its exponentials, whose exponents are gathered so that they split alike."""
        op, args, ring = term.op, term.args, self.ring
        if op in ("mul", "div"):
            for i, arg in enumerate(args):
                yield from self._factors(arg, -n if op == "div" and i else n, exponents)
        elif op == "exp" or term == EULER or (op == "pow" and args[0] == EULER):
            exponents.append(ring.scaled(n, self(args[-1] if args else ONE)))
        elif op != "pow":
            yield ring.power(self(term), n) if n != 1 else self(term)
        elif (r := self(args[1]).constant) is not None and abs(r) <= 50 * _MAX_MULTIPLE and r.denominator == 1:
            yield from self._factors(args[0], n * int(r), exponents)
        elif r is not None and abs(r) <= _MAX_MULTIPLE:
            yield ring.power(self._fractional_power(self(args[0]), r), n)
        elif self._known.settles(make("gt", args[0], 0)):
            exponents.append(self(n * args[1] * make("log", args[0])))
        else:
            yield ring.power(self._loose_power(ring.node(self(args[0])), args[1]), n)

    def _fractional_power(self, base: Quotient, r: Fraction) -> Quotient:
        """The base is not negative, so it is the product of the sizes of its factors."""
        ring = self.ring
        constant, factors = ring.factors(base)
        if not constant or r.denominator == 1:
            return ring.power(base, math.ceil(r))
        parts, mixed = [self._root(prime, k * r) for prime, k in self._primes(constant)], ring.one
        for factor, k in factors:
            if k % 2 and not self._known.sign(ring.whole(factor)):
                mixed, k = mixed * factor, k - 1
            parts += [self._root(self._size(factor), k * r)] if k else []
        return ring.product([*parts, self._root(self._size(mixed), r)])

    def _primes(self, number: Fraction) -> list[tuple[Polynomial, int]]:
        """Of its size. A large factor may be left whole."""
        sides = zip(abs(number).as_integer_ratio(), (1, -1), strict=True)
        found = [(fmpz(n).factor(**({"trial_limit": 500} if n >> 64 else {})), side) for n, side in sides]
        return [(self.ring.one * p, side * int(k)) for primes, side in found for p, k in primes]

    def _size(self, polynomial: Polynomial) -> Polynomial:
        value = self.ring.whole(polynomial)
        if sign := self._known.sign(value):
            return sign * polynomial
        return self.ring.atom(Atom(make("abs", self.ring.node(value)), "abs", (value,), 2), polynomial**2).top

    def _root(self, base: Polynomial, r: Fraction) -> Quotient:
        """base^r, for a base that is not negative."""
        ring, value = self.ring, self.ring.whole(base)
        if r.denominator == 1 or base.is_one():
            return ring.power(value, math.floor(r))
        if (atom := ring.as_atom(base)) is not None and atom.kind in ("exp", "root"):
            inner = atom.args[0]
            return self._exp(ring.scaled(r, inner)) if atom.kind == "exp" else self._root(inner.top, r / atom.degree)
        if (order := self._order(make("sqrt", ring.node(value)), r.denominator)) > _MAX_ORDER:
            return ring.atom(Atom(ring.node(value) ** r, "pow", (value, ring.number(r))))
        root = ring.atom(Atom(ring.node(value) ** Fraction(1, order), "root", (value,), order), base)
        return ring.product([ring.power(value, math.floor(r)), ring.power(root, int(r % 1 * order))])

    def _loose_power(self, base: Node, exponent: Node) -> Quotient:
        """The base may be 0 or negative. The exponent is split only into parts for which the power is defined."""
        ring, settles = self.ring, self._known.settles
        if self(base).constant == 0 and settles(make("gt", exponent, 0)):
            return ring.number(0)
        constant, factors = ring.factors(self(base))
        signed = [(self._known.sign(ring.whole(factor)) or 1, factor, k) for factor, k in factors]
        bases = [(ring.node(ring.whole(sign * factor)), k) for sign, factor, k in signed]
        constant *= math.prod(sign ** (k % 2) for sign, _, k in signed)
        bases += [(number, 1) for number in (num(-1 if constant < 0 else 1), num(abs(constant))) if number != ONE]
        pieces = make("mul", *[(each**exponent) ** k for each, k in bases])
        if bases != [(base, 1)] and settles(all_of(conditions(pieces))):
            return self(pieces)
        for parity in (0, 1):
            if base == MINUS_ONE and settles(make("in", (exponent - parity) / 2, INTEGERS)):
                return ring.number(1 - 2 * parity)
        parts = [(size, base ** ring.node(part)) for size, part in ring.monomials(self(exponent))]
        sizes, pieces = [size for size, _ in parts], make("mul", *[part**size for size, part in parts])
        splits = sizes != [1] and all(size.denominator == 1 and abs(size) <= _MAX_MULTIPLE for size in sizes)
        if splits and settles(all_of(conditions(pieces))):
            return self(pieces)
        # For n >= 1, x^(n - 1) is defined at 0 although x^n/x is not.
        if (
            not settles(make("ne", base, 0))
            and settles(make("ge", exponent, 1))
            and not settles(make("ge", exponent, _MAX_ORDER))
        ):
            return self(base * base ** (exponent - 1))
        atom = Atom(base ** ring.node(self(exponent)), "pow", (self(base), self(exponent)), 2)
        return ring.atom(atom, ring.one if base == MINUS_ONE else None)

    def _exp(self, exponent: Quotient) -> Quotient:
        ring, parts = self.ring, []
        for size, monomial in ring.monomials(exponent):
            atom = ring.as_atom(monomial.top) if monomial.bottom.is_one() else None
            if atom is not None and atom.kind == "log" and abs(size) <= _MAX_MULTIPLE:
                parts.append(self._fractional_power(atom.args[0], size))
                continue
            is_lambert = atom is not None and atom.kind == "LambertW" and size.denominator == 1
            if atom is not None and is_lambert and self._known.settles(make("ne", atom.node, 0)):
                parts.append(self((atom.node.args[0] / atom.node) ** size))
                continue
            unit = self._unit("exp", size, monomial, _MAX_MULTIPLE)
            value = ring.scaled(unit, monomial)
            parts.append(ring.power(ring.atom(Atom(make("exp", ring.node(value)), "exp", (value,))), int(size / unit)))
        return ring.product(parts)

    def _unit(self, op: str, size: Fraction, monomial: Quotient, most: int) -> Fraction:
        """The part of the monomial that gets an atom. `size` is a whole multiple of it."""
        if abs(size.numerator) > most or size.denominator > _MAX_ORDER:
            return abs(size)
        return Fraction(1, self._order(make(op, self.ring.node(monomial)), size.denominator))

    # Other functions

    def _function(self, op: str, args: tuple[Quotient, ...]) -> Quotient:
        ring, row, x = self.ring, TABLE[op], args[-1]
        if op == "log":
            return self._log(x)
        if op == "abs":
            return self._abs(x)
        if op in ("sin", "cos"):
            return self._turn(x)[op == "sin"]
        if row.parity and x.top.leading_coefficient() < 0:
            return ring.scaled(row.parity, self._function(op, (ring.scaled(-1, x),)))
        node = make(op, *map(ring.node, args))
        for place, value in row.values.items():
            if not node.free and self(instance(place)) == x:
                return self(instance(value))
        simpler = self._simpler(node, x)
        return ring.atom(Atom(node, op, args)) if simpler is None else self(simpler)

    def _log(self, x: Quotient) -> Quotient:
        ring, parts = self.ring, []
        constant, factors = ring.factors(x)
        if not constant:
            raise Unreadable
        for factor, k in (*self._primes(constant), *factors):
            size = ring.whole(self._size(factor))
            atom = ring.as_atom(size.top)
            if atom is not None and atom.kind == "exp":
                parts.append(ring.scaled(k, atom.args[0]))
            elif atom is not None and atom.kind == "root":
                parts.append(ring.scaled(Fraction(k, atom.degree), self._log(atom.args[0])))
            else:
                parts.append(ring.scaled(k, ring.atom(Atom(make("log", ring.node(size)), "log", (size,)))))
        return ring.sum(parts)

    def _abs(self, x: Quotient) -> Quotient:
        ring = self.ring
        if sign := self._known.sign(x):
            return ring.scaled(sign, x)
        constant, factors = ring.factors(x)
        sizes = [ring.power(ring.whole(self._size(factor) if k % 2 else factor), k) for factor, k in factors]
        return ring.scaled(abs(constant), ring.product(sizes))

    def _turn(self, angle: Quotient) -> tuple[Quotient, Quotient]:
        """The cosine and the sine, by the addition formulas."""
        ring = self.ring
        cosine, sine = ring.number(1), ring.number(0)
        for size, monomial in ring.monomials(angle):
            c, s, count = self._unit_turn(size, monomial)
            s = ring.scaled(-1 if count < 0 else 1, s)
            for _ in range(abs(count)):
                cosine, sine = (
                    ring.sum([ring.product([cosine, c]), ring.scaled(-1, ring.product([sine, s]))]),
                    ring.sum([ring.product([sine, c]), ring.product([cosine, s])]),
                )
        return cosine, sine

    def _unit_turn(self, size: Fraction, monomial: Quotient) -> tuple[Quotient, Quotient, int]:
        """The cosine and the sine of an angle, and how many of it make size * monomial."""
        ring, angle = self.ring, self.ring.node(monomial)
        if angle == PI and (12 * size).denominator == 1:
            twelfths = [(int(12 * size) + 6) % 24, int(12 * size) % 24]
            c, s = (self(instance(SINES[min(k % 12, -k % 12)]) * (1 if k < 12 else -1)) for k in twelfths)
            return c, s, 1
        if PI in angle.args and self._known.settles(make("in", size * angle / PI, INTEGERS)):
            return self(MINUS_ONE ** (size * angle / PI)), ring.number(0), 1
        if f"sin {angle.op}" in AT_INVERSE and size.denominator == 1 and abs(size) <= _MAX_TURNS:
            c, s = (self(instance(AT_INVERSE[f"{op} {angle.op}"], *angle.args)) for op in ("cos", "sin"))
            return c, s, int(size)
        unit = self._unit("sin", size, monomial, _MAX_TURNS) if angle.free else abs(size)
        value = ring.scaled(unit, monomial)
        s = ring.atom(Atom(make("sin", ring.node(value)), "sin", (value,)))
        return ring.atom(Atom(make("cos", ring.node(value)), "cos", (value,), 2), 1 - s.top**2), s, int(size / unit)

    def _simpler(self, node: Node, value: Quotient) -> Node | None:
        """Another term for a function whose last argument has this value."""
        op, x, settles = node.op, node.args[-1], self._known.settles
        if op == "sign":
            return next((num(k) for k in (1, -1, 0) if settles(make(("eq", "gt", "lt")[k], x, 0))), None)
        if op == "floor":
            return self._floor(x, value)
        if op == "binomial":
            return self._binomial(*node.args)
        if op in INCOMPLETE:
            return self._incomplete(op, node.args)
        if op == "loggamma":
            return make("log", make("gamma", x))
        if (op, x.op) in (("erf", "erfinv"), ("erfinv", "erf")):
            return x.args[0]
        if op == "gamma" and x.op == "num" and x.value.denominator == 1 and 0 < x.value <= 10 * _MAX_MULTIPLE:
            return num(math.factorial(int(x.value) - 1))
        shift = self._constant_part(value)
        if op in RECURRENCES and shift < 0 and -shift <= _MAX_ORDER and (x.op != "num" or shift % 1):
            return instance(RECURRENCES[op][1], x, node.args[0])
        if op in RECURRENCES and 1 <= shift <= _MAX_ORDER and settles(make("gt", x, 1)):
            return instance(RECURRENCES[op][0], x - 1, node.args[0])
        return None

    def _constant_part(self, value: Quotient) -> Fraction:
        return sum((size for size, part in self.ring.monomials(value) if part.constant is not None), Fraction(0))

    def _incomplete(self, op: str, args: tuple[Node, ...]) -> Node | None:
        settles, parameters = self._known.settles, args[:-1]
        if not all(settles(make("gt", parameter, 0)) for parameter in parameters):
            return None
        if op == "uppergamma":
            return instance("gamma(x) - lowergamma(x, y)", *args)
        for place, argument, value in INCOMPLETE_VALUES[op]:
            if self(args[place]) == self(instance(argument)):
                return instance(value, *args)
        shifts = [self._constant_part(self(parameter)) for parameter in parameters]
        for place, shift in enumerate(shifts if sum(map(abs, shifts)) <= _MAX_ORDER else ()):
            if shift < 0 or (shift >= 1 and settles(make("gt", args[place], 1))):
                return instance(INCOMPLETE_RECURRENCES[op, place][shift < 0], *args)
        if op == "betainc" and (args[1].key, self.ring.node(self(1 - args[2])).key) < (args[0].key, args[2].key):
            return instance("beta(x, y) - betainc(y, x, 0, 1 - z)", *args)
        return None

    def _floor(self, x: Node, value: Quotient) -> Node | None:
        if x.op == "num":
            return num(math.floor(x.value))
        for ends in self._known.enclosures(make("floor", x)):
            if ends.is_finite and ends.low == ends.high and abs(ends.low) < 2**10_000:
                return num(exactly(ends.low))
        parts = [size * self.ring.node(part) for size, part in self.ring.monomials(value)]
        whole = [part for part in parts if self._known.settles(make("in", part, INTEGERS))]
        return make("add", *whole, make("floor", x - make("add", *whole))) if whole else None

    def _binomial(self, n: Node, k: Node) -> Node | None:
        settles = self._known.settles
        natural = settles(make("in", n, INTEGERS)) and settles(make("ge", n, 0))
        for count in (self(k).constant, self(n - k).constant if natural else None):
            if count is not None and count.denominator == 1 and count <= _MAX_ORDER:
                falling = make("mul", 1, *[n - i for i in range(int(count))])
                return falling / math.factorial(int(count)) if count >= 0 else num(0)
        return instance(BINOMIAL, n, k) if settles(instance(TABLE["binomial"].continuous, n, k)) else None

    def _piecewise(self, term: Node) -> Quotient:
        left = [value for value, case in branches(term) if not self._known.settles(negation(case))]
        return self(left[0]) if len(left) == 1 else self.ring.atom(Atom(term, "piecewise"))
