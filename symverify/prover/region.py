"""The set of points that the hypotheses allow, and the signs that can be read off it without search."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from symverify.budget import memo
from symverify.core.algebra import (
    add,
    canonical,
    factors,
    is_whole,
    mul,
    negate,
    scale,
    split_coefficient,
    split_constant,
    terms,
)
from symverify.core.domain import conditions
from symverify.core.functions import TABLE
from symverify.core.logic import elementary, involves_infinity, slack, slack_sign
from symverify.core.polynomials import content
from symverify.numeric.intervals import Box, around, enclose
from symverify.syntax.tree import (
    COMPARISONS,
    INTEGERS,
    NATURALS,
    RELATIONS,
    TRUE,
    ZERO,
    Facts,
    Node,
    conjuncts,
    make,
    substitute,
)

# A set of possible signs is a sum of these.
NEGATIVE, ZERO_SIGN, POSITIVE = 1, 2, 4
NONZERO, NONNEGATIVE, ANY = 5, 6, 7
# The signs of the slack that satisfy each comparison.
ALLOWED = {"eq": ZERO_SIGN, "ne": NONZERO, "lt": POSITIVE, "gt": POSITIVE, "le": NONNEGATIVE, "ge": NONNEGATIVE}


class Floor(NamedTuple):
    """A lower bound. The larger of two is the stronger."""

    value: Fraction
    strict: bool


def mirrored(signs: int) -> int:
    return (signs & ZERO_SIGN) | (signs & NEGATIVE) << 2 | signs >> 2


def product_signs(a: int, b: int) -> int:
    return ((a | b) & ZERO_SIGN) | ((b if a & POSITIVE else 0) | (mirrored(b) if a & NEGATIVE else 0))


def _primitive(node: Node) -> tuple[Node, Fraction, Fraction]:
    """node = size * part + constant, where the size is positive and the part has coprime integer coefficients."""
    constant, rest = split_constant(node)
    sizes = [split_coefficient(term)[0] for term in terms(rest)]
    size = content(sizes) or Fraction(1)
    return scale(1 / size, rest), size, constant


@memo
def digest(fact: Node) -> Facts:
    """A hypothesis as comparisons of a canonical term with 0, and whatever else it says. To hold, it is defined."""
    found: list[Node] = []
    stated = conjuncts(fact)
    defined = [condition for part in stated if part.op in RELATIONS for condition in conditions(part)]
    for part in conjuncts(*map(elementary, (*defined, *stated))):
        if involves_infinity(part):
            continue
        if part.op in COMPARISONS:
            op, value = slack_sign(part.op), _without_odd_power(slack(part))
            pieces = _pieces(value) if op in ("gt", "ge") else [_cleared(value) if op == "eq" else value]
            found += [make(op, piece, ZERO) for piece in pieces]
        else:
            # An `or` can collapse into a comparison, which then has to be turned the right way round.
            tidy = canonical(part)
            found += digest(tidy) if tidy.op in COMPARISONS or tidy.op == "and" else [tidy]
    return tuple(part for part in found if canonical(part) != TRUE)


def _without_odd_power(value: Node) -> Node:
    """An odd power has the sign of its base."""
    size, part = split_coefficient(value)
    is_odd = part.op == "pow" and is_whole(k := part.args[1]) and k.value > 0 and k.value % 2
    return scale(size, part.args[0]) if is_odd else value


def _cleared(value: Node) -> Node:
    """1/p + 1/q - 1 = 0 is q + p - p*q = 0, which can be solved for p."""
    under = {part for term in terms(value) for part in factors(term) if part.op == "pow" and part.args[1].value == -1}
    return add(*[mul(term, *[part.args[0] for part in under]) for term in terms(value)])


def _pieces(value: Node) -> list[Node]:
    """b - |x| >= 0 is b - x >= 0 and b + x >= 0."""
    for term in terms(value):
        size, part = split_coefficient(term)
        if part.op == ("min" if size > 0 else "max") or (part.op == "abs" and size < 0):
            cases = (part.args[0], negate(part.args[0])) if part.op == "abs" else part.args
            return [value, *(p for case in cases for p in _pieces(canonical(value - term + size * case)))]
    return [value]


class Region:
    """Every answer is about the points of the region at which the term asked about is defined."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.integers = {fact.args[0] for fact in facts if fact.op == "in" and fact.args[1] == INTEGERS}
        self.nonzero: set[Node] = set()
        self._floors: dict[Node, Floor] = {}
        self._signs: dict[Node, int] = {}
        comparisons = [fact for fact in facts if fact.op in COMPARISONS]
        for fact in comparisons:
            value = fact.args[0]
            if fact.op == "ne":
                part, size, constant = _primitive(value)
                self.nonzero.add(canonical(part + constant / size))
            else:
                self._raise(value, Floor(Fraction(0), fact.op == "gt"))
            if fact.op == "eq":
                self._raise(negate(value), Floor(Fraction(0), False))
        self._propagate([fact for fact in comparisons if fact.op != "ne" and len(fact.args[0].free) > 1])

    @staticmethod
    @memo
    def of(facts: Facts) -> Region:
        return Region._shared(tuple(dict.fromkeys(part for fact in facts for part in digest(fact))))

    @staticmethod
    @memo
    def _shared(digested: Facts) -> Region:
        plain = tuple(fact for fact in digested if fact.op not in ("or", "ne"))
        if plain == digested:
            return Region(digested)
        # Most conditions of domains are redundant, and would only invite case splits.
        region = Region._shared(plain)
        kept = tuple(fact for fact in digested if fact in plain or not region.shows(fact))
        return region if kept == plain else Region(kept)

    def given(self, *facts: Node) -> Region:
        """The part of the region in which these hold too."""
        return Region._shared(tuple(dict.fromkeys((*self.facts, *(part for f in facts for part in digest(f))))))

    def at(self, x: Node, value: Node, *, without: Node | None = None) -> Region:
        """With the value put in for x in each hypothesis, but for the one that it may have come from."""
        return Region.of(tuple(substitute(fact, {x: value}) for fact in self.facts if fact is not without))

    def _raise(self, value: Node, floor: Floor) -> None:
        part, size, constant = _primitive(value)
        least, strict = (floor.value - constant) / size, floor.strict
        if self.is_integer(part):
            least, strict = Fraction(math.floor(least) + 1 if strict else math.ceil(least)), False
        self._floors[part] = max(Floor(least, strict), self._floors.get(part, Floor(least, strict)))

    def _propagate(self, facts: list[Node]) -> None:
        """From x - y >= 0 and y > 0, x > 0."""
        for fact in facts + facts[::-1]:
            for term in terms(fact.args[0]):
                if split_coefficient(term)[1].op in ("sym", "index"):
                    rest = self._termwise(canonical(term - fact.args[0]), signed=False)
                    if rest is not None:
                        self._raise(term, Floor(rest.value, rest.strict or fact.op == "gt"))

    def _stated(self, node: Node) -> Floor | None:
        if node.op == "num":
            return Floor(node.value, False)
        part, size, constant = _primitive(node)
        floor = self._floors.get(part)
        return None if floor is None else Floor(floor.value * size + constant, floor.strict)

    def _termwise(self, node: Node, *, signed: bool) -> Floor | None:
        total, strict = Fraction(0), False
        for term in terms(node):
            floor = self._stated(term)
            if signed and term.op != "num" and not self.signs(term) & NEGATIVE:
                by_sign = Floor(Fraction(0), self.signs(term) == POSITIVE)
                floor = max(floor or by_sign, by_sign)
            if floor is None:
                return None
            total, strict = total + floor.value, strict or floor.strict
        return Floor(total, strict)

    def floor(self, node: Node) -> Floor | None:
        """A rational lower bound on a canonical term."""
        bounds = [self._stated(node), self._termwise(node, signed=True) if node.op == "add" else None]
        return max((bound for bound in bounds if bound is not None), default=None)

    @cached_property
    def box(self) -> Box:
        box: dict[Node, tuple[float, float]] = {}
        for part, floor in self._floors.items():
            for key in (part, negate(part)):
                low, high = box.get(key, (-math.inf, math.inf))
                least = around(floor.value).low
                box[key] = (max(low, least), high) if key is part else (low, min(high, -least))
        for fact in self.facts:
            self._bound_by_constants(fact, box)
        return box

    def _bound_by_constants(self, fact: Node, box: dict[Node, tuple[float, float]]) -> None:
        """x <= pi/2 bounds x too."""
        if fact.op in ("gt", "ge") and len(fact.free) == 1:
            moving = [term for term in terms(fact.args[0]) if term.free]
            size, x = split_coefficient(moving[0])
            if len(moving) == 1 and x.op == "sym":
                edge, (low, high) = enclose((moving[0] - fact.args[0]) / size, {}), box.get(x, (-math.inf, math.inf))
                box[x] = (max(low, edge.low), high) if size > 0 else (low, min(high, edge.high))

    def is_integer(self, node: Node) -> bool:
        op, args = node.op, node.args
        if node in self.integers or is_whole(node) or op in ("floor", "ceil", "sign"):
            return True
        if op in ("add", "mul", "abs", "min", "max", "binomial", "factorial"):
            return all(map(self.is_integer, args))
        if op == "piecewise":
            return all(map(self.is_integer, args[::2]))
        if op == "pow" and all(map(self.is_integer, args)):
            floor = self._termwise(args[1], signed=False)
            return args[0].value == -1 or (floor is not None and floor.value >= 0)
        return False

    def signs(self, node: Node) -> int:
        """The signs that a canonical term may have."""
        if node.op == "num":
            return POSITIVE if node.value > 0 else NEGATIVE if node.value else ZERO_SIGN
        if node not in self._signs:
            signs = self._structural(node)
            if signs not in (POSITIVE, NEGATIVE):
                signs &= self._one_sided(node) & mirrored(self._one_sided(negate(node)))
            if signs not in (POSITIVE, NEGATIVE) and node.op not in ("sym", "mul", "pow"):
                low, high = enclose(node, self.box)
                signs &= (low < 0) * NEGATIVE | (low <= 0 <= high) * ZERO_SIGN | (high > 0) * POSITIVE
            self._signs[node] = signs or ZERO_SIGN
        return self._signs[node]

    def _one_sided(self, node: Node) -> int:
        floor, signs = self.floor(node), ANY
        if floor is not None and floor.value >= 0:
            signs = POSITIVE if floor.strict or floor.value else NONNEGATIVE
        if self.nonzero:
            part, size, constant = _primitive(node)
            signs &= NONZERO if canonical(part + constant / size) in self.nonzero else ANY
        return signs

    def _structural(self, node: Node) -> int:
        op, args = node.op, node.args
        if op == "mul":
            signs = POSITIVE
            for factor in args:
                signs = product_signs(signs, self.signs(factor))
            return signs
        if op == "pow":
            return self._power_signs(*args)
        if op in ("exp", "cosh", "erfc", "sech", "beta") or (op == "const" and node.name == "pi"):
            return POSITIVE
        if op == "abs":
            return POSITIVE | (self.signs(args[0]) & ZERO_SIGN)
        if op == "log":
            return self.signs(canonical(args[0] - 1))
        if op == "sign" or (op in TABLE and TABLE[op].parity < 0 < TABLE[op].trend):
            return self.signs(args[0])
        if op in ("gamma", "factorial"):
            return POSITIVE if self.signs(canonical(args[0] + (op == "factorial"))) == POSITIVE else NONZERO
        if op in ("min", "max"):
            each = [self.signs(arg) if op == "max" else mirrored(self.signs(arg)) for arg in args]
            least, most = max(signs & -signs for signs in each), max(1 << signs.bit_length() >> 1 for signs in each)
            return 2 * most - least if op == "max" else mirrored(2 * most - least)
        if op == "binomial" and all(map(self.is_integer, args)) and not self.signs(args[0]) & NEGATIVE:
            inside = not (self.signs(args[1]) | self.signs(canonical(args[0] - args[1]))) & NEGATIVE
            return POSITIVE if inside else NONNEGATIVE
        return ANY

    def _power_signs(self, base: Node, exponent: Node) -> int:
        signs = self.signs(base)
        nought = signs & ZERO_SIGN if self.signs(exponent) & POSITIVE else 0
        if is_whole(exponent) and exponent.value % 2:
            return signs & NONZERO | nought
        even = exponent.op == "num" or self.is_integer(scale(Fraction(1, 2), exponent))
        return nought | (POSITIVE if even or not signs & NEGATIVE else NONZERO)

    def shows(self, formula: Node) -> bool:
        """Whether a formula is plain from the signs and the hypotheses."""
        formula = elementary(formula)
        if formula.op in COMPARISONS:
            return not self.signs(slack(formula)) & ~ALLOWED[formula.op]
        if formula.op in ("and", "or"):
            plain = (all if formula.op == "and" else any)(map(self.shows, formula.args))
            return plain or canonical(formula) in self.facts
        if formula.op == "in" and formula.args[1] in (INTEGERS, NATURALS):
            return self.is_integer(canonical(formula.args[0]))
        if formula.op == "notin" and formula.args[1] == INTEGERS and canonical(formula.args[0]).op == "num":
            return not is_whole(canonical(formula.args[0]))
        return formula == TRUE or canonical(formula) in self.facts
