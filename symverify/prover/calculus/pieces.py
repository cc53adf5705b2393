"""Cutting a range into pieces, on each of which a term is one formula and is defined."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from symverify.core.algebra import (
    SATISFYING,
    add,
    apply,
    at,
    canonical,
    divide,
    factors,
    mul,
    negate,
    power,
    split_power,
    subtract,
)
from symverify.core.budget import within
from symverify.core.domain import conditions, continuity, own_condition
from symverify.core.functions import TABLE, instance, unfolded
from symverify.core.logic import elementary, negation
from symverify.core.proof import Proof
from symverify.numeric.floats import approximate
from symverify.numeric.intervals import enclose
from symverify.prover.calculus.elementwise import instances
from symverify.prover.calculus.shapes import line, polynomial, powers_of, separate, spread
from symverify.prover.entries import ENTRIES
from symverify.prover.limits import infinite
from symverify.prover.normal import factor
from symverify.prover.prove import prove
from symverify.prover.provisos import NoMethod, Provisos, Unsettled
from symverify.syntax.tree import (
    EULER,
    HALF,
    INTEGERS,
    ONE,
    PI,
    ZERO,
    Facts,
    Node,
    conjuncts,
    make,
    num,
    substitute,
)

_MAX_CUTS, _SECONDS = 64, 0.3
_SQUARED = ("sin(x)", "cos(x)", "sin(x/2)", "cos(x/2)", "sin(x/2) + cos(x/2)", "sin(x/2) - cos(x/2)")
EXPLICIT = frozenset({*TABLE, "add", "neg", "mul", "div", "pow", "sym", "num", "const"})


class Nonexistent(NoMethod):
    """The term is shown to have no real value. `value` is the infinity that it diverges to, if there is one."""

    def __init__(self, why: str, value: Node | None = None) -> None:
        self.why, self.value = why, value


class Range(NamedTuple):
    """The integers from low to high, or else the open interval between them."""

    x: Node
    low: Node
    high: Node
    whole: bool

    @property
    def facts(self) -> Facts:
        ends = ((self.low, "ge" if self.whole else "gt"), (self.high, "le" if self.whole else "lt"))
        bounds = tuple(make(op, self.x, end) for end, op in ends if not infinite(end))
        return (make("in", self.x, INTEGERS), *bounds) if self.whole else bounds

    @property
    def finite(self) -> bool:
        return not infinite(self.low) and not infinite(self.high)

    @property
    def length(self) -> Node:
        return canonical(self.high - self.low + int(self.whole))

    @property
    def middle(self) -> Node:
        if self.finite:
            return mul(HALF, add(self.low, self.high))
        if infinite(self.low):
            return ZERO if infinite(self.high) else canonical(self.high - 1)
        return canonical(self.low + 1)

    def between(self, low: Node, high: Node) -> Range:
        return self._replace(low=canonical(low), high=canonical(high))

    def operator(self, body: Node) -> Node:
        return make("sum" if self.whole else "integral", body, self.x, self.low, self.high)

    def inside(self, given: Provisos, *nodes: Node) -> Provisos:
        """The hypotheses for a point of the range, with what they say of the entries in these nodes."""
        given = given.under(*self.facts)
        return given.under(*instances(nodes, given, self.x))


class Piece(NamedTuple):
    """`given` holds throughout the range."""

    body: Node
    over: Range
    given: Provisos


class _Cut(Exception):
    def __init__(self, point: Node) -> None:
        self.point = point


def quickly(formula: Node, facts: Facts) -> Proof | None:
    """For a side condition that is more than evident."""
    return within(_SECONDS, lambda: prove(formula, facts, rounds=2))


def require_defined(node: Node, given: Provisos) -> None:
    for condition in conditions(node):
        if not _decide(condition, given):
            raise Nonexistent("is undefined")


def _decide(formula: Node, given: Provisos) -> bool:
    try:
        return given.decides(formula)
    except Unsettled:
        if (proof := quickly(formula, given.facts)) is None:
            raise
        given.cite(proof)
        return True


def pieces(body: Node, over: Range, given: Provisos) -> Iterator[Piece]:
    """No piece is empty. The points between real pieces are left out, and the term is continuous on each."""
    pending = [over]
    for _ in range(2 * _MAX_CUTS):
        if not pending:
            return
        part = pending.pop()
        if part.finite and given.sign(part.length) <= 0:
            continue
        resolver = _Resolver(part, given, body)
        try:
            formula = resolver.formula(body)
        except _Cut as cut:
            z, step = cut.point, int(over.whole)
            parts = [part.between(part.low, z - step), *[part.between(z, z)] * step, part.between(z + step, part.high)]
            pending += [p._replace(low=_end(p.low, part.low), high=_end(p.high, part.high)) for p in reversed(parts)]
            continue
        yield Piece(canonical(formula), part, resolver.inside)
    raise NoMethod


def continuous_pieces(body: Node, over: Range, given: Provisos) -> Iterable[Piece]:
    """As `pieces`, but the term may keep its kinks."""
    inside = over.inside(given, body)
    needed = (*conditions(body), *(() if over.whole else continuity(body, over.x)))
    if body.ops <= EXPLICIT and all(map(inside.holds, needed)) and not (over.finite and given.sign(over.length) <= 0):
        return [Piece(canonical(body), over, inside)]
    return pieces(body, over, given)


def _end(new: Node, old: Node) -> Node:
    return old if infinite(new) else new


class _Resolver:
    def __init__(self, over: Range, given: Provisos, body: Node) -> None:
        self.over, self.x, self.given = over, over.x, given
        self.inside = over.inside(given, body)

    def formula(self, node: Node) -> Node:
        if self.x not in node.free:
            require_defined(node, self.inside)
            return node
        if node.op == "piecewise":
            for value, condition in zip(node.args[::2], node.args[1::2], strict=True):
                if self.truth(condition):
                    return self.formula(value)
            raise Nonexistent("is undefined")
        if node.op == "indicator":
            return num(self.truth(node.args[0]))
        if node.op not in EXPLICIT and not (self.over.whole and node.op in ENTRIES):
            raise NoMethod
        node = node.map(self.formula)
        if node.op in ("sqrt", "pow") and (root := self._root_of_square(canonical(node))) is not None:
            return self.formula(root)
        if not all(map(self._allows, conjuncts(own_condition(node)))):
            raise Nonexistent("is undefined")
        if self.over.whole and node.op in ("floor", "ceil", "mod"):
            return node
        return self.formula(unfolded(node) or node) if node.op in ("ceil", "mod", "root") else self._branch(node)

    def _root_of_square(self, node: Node) -> Node | None:
        """sqrt(1 - cos x) is sqrt(2) |sin(x/2)|."""
        base, exponent = split_power(node)
        waves = [part for part in base.walk() if part.op in ("sin", "cos") and self.x in part.free]
        if base.op != "add" or not waves or exponent.op != "num" or exponent.value.denominator != 2:
            return None
        for angle, template in product(dict.fromkeys(wave.args[0] for wave in waves), _SQUARED):
            root = instance(template, angle)
            size = self.inside.simplify(base / root**2)
            if self.x not in size.free and self.inside.holds(make("gt", size, 0)):
                return size**exponent * make("abs", root) ** mul(num(2), exponent)
        return None

    def _branch(self, node: Node) -> Node:
        op, args = node.op, node.args
        if op in ("abs", "sign"):
            sign = self.sign(args[0])
            return sign * args[0] if op == "abs" else num(sign)
        if op in ("min", "max"):
            best = args[0]
            for rival in args[1:]:
                best = best if self.truth(make("ge" if op == "max" else "le", best, rival)) else rival
            return best
        if op == "floor":
            level = apply("floor", at(args[0], self.x, self.over.middle))
            if level.free or not self.over.finite:
                raise NoMethod
            level = num(math.floor(approximate(level.args[0]))) if level.op == "floor" else level
            if self.sign(args[0] - level) < 0 or self.sign(level + 1 - args[0]) <= 0:
                raise NoMethod
            return level
        if op == "pow" and canonical(args[0]) == ZERO:
            return num(self.sign(args[1]) == 0)
        if op in ("sqrt", "pow") and not self.over.whole and canonical(node).op in ("pow", "mul"):
            self._cut_at_zeros_of_root(node)
        return node

    def _cut_at_zeros_of_root(self, node: Node) -> None:
        """A root is not smooth where its argument vanishes, as in sqrt(x^2)."""
        if node.op == "sqrt" or not self.inside.holds(make("in", node.args[1], INTEGERS)):
            try:
                self.sign(node.args[0])
            except NoMethod:
                return

    def _allows(self, condition: Node) -> bool:
        if self.inside.holds(condition):
            return True
        try:
            return self.truth(condition)
        except NoMethod:
            if self.x not in condition.free or (proof := quickly(condition, self.inside.facts)) is None:
                raise
            self.inside.cite(proof)
            return True

    def truth(self, formula: Node) -> bool:
        formula = elementary(formula)
        if self.x not in formula.free:
            require_defined(formula, self.inside)
            return self.inside.decides(formula)
        if formula.op in ("and", "or"):
            return (all if formula.op == "and" else any)(map(self.truth, formula.args))
        if formula.op not in SATISFYING:
            return self.inside.decides(formula)
        formula = formula.map(self.formula)
        if self.inside.holds(formula) or self.inside.holds(negation(formula)):
            return self.inside.holds(formula)
        return self.sign(formula.args[0] - formula.args[1]) in SATISFYING[formula.op]

    def sign(self, node: Node) -> int:
        """The one sign that a resolved term has on the range. If it changes, the range is to be cut."""
        node = canonical(node)
        try:
            return self.inside.sign(node)
        except Unsettled:
            if self.x not in node.free:
                raise
        if self.over.whole:
            return self._sign_on_integers(node)
        for point in zeros(node, self.over, self.inside):
            if all(self._before(a, b) for a, b in ((self.over.low, point), (point, self.over.high))):
                raise _Cut(point)
        # Continuous and without zeros here, so one point tells the sign.
        sign = self.given.sign(self.given.simplify(at(node, self.x, self.over.middle)))
        self.inside = self.inside.under(make(("eq", "gt", "lt")[sign], node, 0))
        return sign

    def _before(self, first: Node, second: Node) -> bool:
        strict = "le" if self.over.whole else "lt"
        return bool(infinite(first) or infinite(second)) or self.given.decides(make(strict, first, second))

    def _sign_on_integers(self, node: Node) -> int:
        low, high = self.over.low, self.over.high
        if low == high:
            return self.given.sign(self.given.simplify(at(node, self.x, low)))
        for point in zeros(node, self.over, self.inside):
            point = point if self.given.holds(make("in", point, INTEGERS)) else apply("floor", point)
            if self._before(low, point) and self._before(point, high):
                raise _Cut(point)
        raise NoMethod


def zeros(node: Node, over: Range, given: Provisos) -> list[Node]:
    """Every zero in the range of a term that is continuous there, and perhaps other points."""
    try:
        return _solve(node, ZERO, over, given)
    except Unsettled:
        raise
    except NoMethod:
        product = factor(node, given.facts)
        return [point for part in factors(product) for point in _solve(part, ZERO, over, given)]


def _solve(node: Node, value: Node, over: Range, given: Provisos) -> list[Node]:
    """A term that is constant has no isolated solutions, and its sign is the same everywhere."""
    x = over.x
    if x not in node.free or given.holds(make("ne", node, value)):
        return []
    if node.op == "mul" and value == ZERO:
        return [point for part in node.args for point in _solve(part, ZERO, over, given)]
    coefficients = polynomial(subtract(node, value), x) if node.op != "pow" else None
    if coefficients is not None and len(coefficients) <= 3:
        return _roots(coefficients, given)
    if node.op in ("add", "mul"):
        return _solve_combination(spread(subtract(node, value), x), node, over, given)
    return [
        point for inner, target in _inverted(node, value, over, given) for point in _solve(inner, target, over, given)
    ]


def _solve_combination(combination: dict[Node, Node], node: Node, over: Range, given: Provisos) -> list[Node]:
    rest = combination.pop(ONE, ZERO)
    parts, coefficients = list(combination), list(combination.values())
    if len(parts) == 1 and (parts[0] != node or rest == ZERO) and (parts[0].op != "mul" or rest == ZERO):
        return (
            []
            if given.vanishes(coefficients[0])
            else _solve(parts[0], negate(divide(rest, coefficients[0])), over, given)
        )
    if rest != ZERO or len(parts) != 2 or any(given.vanishes(coefficient) for coefficient in coefficients):
        raise NoMethod
    ratio = negate(divide(coefficients[1], coefficients[0]))
    if {part.op for part in parts} == {"sin", "cos"} and parts[0].args == parts[1].args:
        slope = ratio if parts[0].op == "sin" else divide(ONE, ratio)
        return _solve(make("sin", subtract(parts[0].args[0], apply("atan", slope))), ZERO, over, given)
    quotient = separate(divide(parts[0], parts[1]), over.x)[1]
    if len(powers_of(quotient)) != 1 or quotient != divide(parts[0], parts[1]):
        raise NoMethod
    return _solve(parts[1], ZERO, over, given) + _solve(quotient, ratio, over, given)


def _roots(coefficients: list[Node], given: Provisos) -> list[Node]:
    if len(coefficients) == 1:
        return []
    if given.vanishes(coefficients[-1]):
        return _roots(coefficients[:-1], given)
    if len(coefficients) == 2:
        return [given.simplify(negate(divide(*coefficients)))]
    c, b, a = coefficients
    discriminant = given.simplify(canonical(b**2 - 4 * a * c))
    if not given.decides(make("ge", discriminant, 0)):
        return []
    return [given.simplify(canonical((side * make("sqrt", discriminant) - b) / (2 * a))) for side in (-1, 1)]


def _inverted(node: Node, value: Node, over: Range, given: Provisos) -> list[tuple[Node, Node]]:
    """Equations for the argument, one of which holds wherever node = value."""
    op, inner = node.op, node.args[0]
    if op in ("log", "sinh", "asinh"):
        return [(inner, apply({"log": "exp", "sinh": "asinh", "asinh": "sinh"}[op], value))]
    if op in ("atan", "asin", "tanh", "erf") and value == ZERO:
        return [(inner, ZERO)]
    if op in ("sin", "cos"):
        return [(inner, angle) for angle in _angles(node, value, over, given)]
    if op not in ("exp", "pow"):
        raise NoMethod
    base, exponent = (EULER, inner) if op == "exp" else node.args
    if over.x not in base.free:
        given.require(make("gt", base, 0), make("ne", base, 1))
        return [(exponent, canonical(make("log", value, base)))] if given.decides(make("gt", value, 0)) else []
    if over.x in exponent.free:
        raise NoMethod
    if given.vanishes(value):
        return [(base, ZERO)]
    given.require(make("ne", exponent, 0))
    size = given.simplify(power(apply("abs", value), divide(ONE, exponent)))
    return [(base, size), (base, negate(size))]


def _angles(node: Node, value: Node, over: Range, given: Provisos) -> list[Node]:
    ends = line(node.args[0], over.x)
    if ends is None or not over.finite:
        raise NoMethod
    reach = [enclose(given.simplify(canonical(substitute(node.args[0], {over.x: end}) / PI)), {}) for end in over[1:3]]
    low, high = min(bound.low for bound in reach), max(bound.high for bound in reach)
    if not high - low < _MAX_CUTS:
        raise NoMethod
    if not given.decides(make("le", make("abs", value), 1)):
        return []
    firsts = ("asin(x)", "pi - asin(x)") if node.op == "sin" else ("pi/2 - asin(x)", "asin(x) - pi/2")
    turns = range(math.floor(low / 2) - 1, math.ceil(high / 2) + 2)
    return [canonical(instance(first, value) + 2 * k * PI) for k in turns for first in firsts]
