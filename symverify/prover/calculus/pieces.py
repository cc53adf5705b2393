"""Cutting a range into pieces, on each of which a term is one formula and is defined."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from symverify.budget import within
from symverify.core.algebra import SATISFYING, apply, at, canonical, mul, split_power
from symverify.core.domain import conditions, continuity, own_condition
from symverify.core.functions import instance, unfolded
from symverify.core.logic import elementary, negation
from symverify.core.no_method import NoMethod
from symverify.core.parts import ARITHMETIC, OF_SIGN, branches_of
from symverify.core.proof import Proof
from symverify.numeric.floats import approximate
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.roots import zeros
from symverify.prover.entries import ENTRIES
from symverify.prover.limits import infinite
from symverify.prover.prove import prove
from symverify.prover.provisos import Provisos, Unsettled
from symverify.syntax.tree import BINDERS, INTEGERS, ZERO, Facts, Node, conjuncts, make, num

_MAX_CUTS, _SECONDS = 64, 0.3
_SQUARED = ("sin(x)", "cos(x)", "sin(x/2)", "cos(x/2)", "sin(x/2) + cos(x/2)", "sin(x/2) - cos(x/2)")


class Nonexistent(NoMethod):
    """The term is shown to have no real value. `value` is the infinity that it diverges to, if there is one."""

    def __init__(self, why: str, value: Node | None = None) -> None:
        self.why, self.value = why, value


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
    if not formula.ops.isdisjoint((*BINDERS, *ENTRIES)):
        return None
    return within(_SECONDS, lambda: prove(formula, facts, rounds=2))


def require_defined(node: Node, given: Provisos) -> None:
    """Raises Nonexistent if the term is shown to be undefined, and Unsettled if that is open."""
    for condition in conditions(node):
        if not _settled(condition, given):
            raise Nonexistent("is undefined")


def _settled(formula: Node, given: Provisos) -> bool:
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
            z = cut.point
            if over.whole:
                pending += [part.between(z + 1, part.high), part.between(z, z), part.between(part.low, z - 1)]
            else:
                pending += [part.between(z, part.high), part.between(part.low, z)]
            continue
        yield Piece(canonical(formula), part, resolver.inside)
    raise NoMethod


def continuous_pieces(body: Node, over: Range, given: Provisos) -> Iterable[Piece]:
    """As `pieces`, but the term may keep its kinks."""
    inside = over.inside(given, body)
    needed = (*conditions(body), *(() if over.whole else continuity(body, over.x)))
    if body.ops <= ARITHMETIC and all(map(inside.holds, needed)) and not (over.finite and given.sign(over.length) <= 0):
        return [Piece(canonical(body), over, inside)]
    return pieces(body, over, given)


class _Resolver:
    def __init__(self, over: Range, given: Provisos, body: Node) -> None:
        self.over, self.x, self.given = over, over.x, given
        self.inside = over.inside(given, body)

    def formula(self, node: Node) -> Node:
        if self.x not in node.free:
            require_defined(node, self.inside)
            return node
        if node.op == "piecewise":
            for value, condition in branches_of(node):
                if self.truth(condition):
                    return self.formula(value)
            raise Nonexistent("is undefined")
        if node.op == "indicator":
            return num(self.truth(node.args[0]))
        if node.op not in ARITHMETIC and not (self.over.whole and node.op in ENTRIES):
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
            with suppress(NoMethod):
                self.sign(node.args[0])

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
        self.inside = self.inside.under(make(OF_SIGN[sign], node, 0))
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
