"""A term as a series, given one rule for each of some of its sequences.

The series equals the term for all large n, on every path, almost surely or with probability tending to 1, as the
mode has it. That the term is defined is checked elsewhere.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from math import isfinite
from operator import mul as times
from typing import TYPE_CHECKING

from symverify.core.algebra import apply, at, canonical, divide, is_whole, power, subtract
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, continuity, smoothness
from symverify.core.functions import TABLE
from symverify.core.logic import negation
from symverify.core.parts import branches_of
from symverify.core.proof import by
from symverify.core.rate_rules import ContinuousMapping, Linearization
from symverify.prover.provisos import NoMethod
from symverify.stats.rates.known_expansions import Rule
from symverify.stats.rates.statements import Mode
from symverify.stats.rates.unit_series import Series, Unit, is_small
from symverify.syntax.tree import HALF, ONE, Facts, Node, fresh, make, num, substitute, sym

if TYPE_CHECKING:
    from symverify.stats.rates.orders import Orders

_MAX_POWER = 8
_T = sym("#t")


class Expansion:
    def __init__(self, orders: Orders, rules: Iterable[Rule]) -> None:
        self.orders, self.rules = orders, {rule.subject: rule for rule in rules}
        self._open: set[Node] = set()

    def of(self, term: Node) -> Series:
        """The term is canonical."""
        if term in self.rules:
            return self._by_rule(self.rules[term])
        if not (any(part in self.rules for part in term.walk()) if self.rules else self.orders.setting.sequences(term)):
            return Series.of(term)
        if term.op == "add":
            return Series.total(part for arg in term.args for part in self.of(arg))
        if term.op == "mul":
            return reduce(times, map(self.of, term.args))
        if term.op == "piecewise":
            return self._by_cases(term)
        if term.op != "pow" and term.op not in TABLE:
            return Series.of(term)
        if term.op == "pow" and self.orders.setting.varies(term.args[1]) and self.orders.sign(term.args[0]) > 0:
            return self.of(Node("exp", (canonical(term.args[1] * make("log", term.args[0])),)))
        args = [self.of(arg) for arg in term.args]
        if not self.rules and not args[0].noise.terms and (series := self._about_limit(term, args[0].centre)):
            return series
        if not any(arg.noise.terms for arg in args):
            return Series.of(canonical(term.with_args(arg.centre for arg in args)))
        if term.op in ("abs", "min", "max"):
            return self._lipschitz(term, args)
        if any(map(self.orders.setting.varies, term.args[1:])):
            raise NoMethod
        return self._power(term, args[0]) if term.op == "pow" else self._function(term, args[0])

    def _by_rule(self, rule: Rule) -> Series:
        self.orders.cite(rule.proof)
        if rule.subject in self._open:
            raise NoMethod
        self._open.add(rule.subject)
        series = self.of(canonical(rule.centre))
        self._open.remove(rule.subject)
        for place, bound in enumerate(rule.rate.bounds):
            series += Series.of(canonical(bound.scale), Unit(rule.subject, place, bound.small, rule.rate.law))
        return series

    def _by_cases(self, term: Node) -> Series:
        """The branch that is taken from some point on, or else something no larger than all the branches."""
        branches = list(branches_of(term))
        while branches and self.orders.eventually(negation(branches[0][1])):
            branches.pop(0)
        if branches and self.orders.eventually(branches[0][1]):
            return self.of(branches[0][0])
        if any(conditions(value) for value, _ in branches):
            raise NoMethod
        parts = [self.of(value) * Series.of(ONE, Unit(term, place)) for place, (value, _) in enumerate(branches)]
        return Series.total(part for series in parts for part in series)

    def _lipschitz(self, term: Node, args: list[Series]) -> Series:
        """abs, min and max move by no more than their arguments do."""
        if term.op == "abs" and (sign := self.orders.leading_sign(args[0])):
            return args[0] * num(sign)
        centre = Series.of(apply(term.op, *[arg.centre for arg in args]))
        return centre + _envelope(term, [part for arg in args for part in arg.noise], ONE)

    def _power(self, term: Node, base: Series) -> Series:
        exponent = term.args[1]
        if is_whole(exponent) and 0 < exponent.value <= _MAX_POWER:
            return reduce(times, [base] * int(exponent.value))
        if self.orders.is_led_by_centre(base) if is_whole(exponent) else self.orders.leading_sign(base) > 0:
            return self._taylor(term, ONE, base.noise * divide(ONE, base.centre), ONE) * power(base.centre, exponent)
        if self.orders.shows(make("gt", exponent, 0)):
            return _envelope(term, list(base), exponent)
        raise NoMethod

    def _function(self, term: Node, argument: Series) -> Series:
        orders, centre, row = self.orders, argument.centre, TABLE[term.op]
        if term.op == "log" and orders.leading_sign(argument) > 0:
            return self._taylor(term, ONE, argument.noise * divide(ONE, centre), ONE) + Series.of(apply("log", centre))
        if term.op == "exp" and centre.free and all(orders.is_bounded(c) for _, c in argument.noise):
            return self._function(term, argument.noise) * apply("exp", centre)
        function = _function_of(term)
        if orders.all_vanish(argument.noise) and (point := orders.limit(centre)) is not None:
            if self._is_smooth(term, point):
                return self._taylor(term, centre, argument.noise, point)
            if self._hold((*conditions(function), *continuity(function, _T)), point):
                self._cite(term, point, ContinuousMapping)
                return Series.of(at(function, _T, point)) + Series.of(ONE, Unit(term, small=True))
        everywhere = not conditions(function) and all(orders.is_bounded(c) for _, c in argument)
        if everywhere or all(map(isfinite, row.image)):
            return Series.of(ONE, Unit(term))
        raise NoMethod

    def _about_limit(self, term: Node, argument: Node) -> Series | None:
        """In powers of the argument's own distance from its limit."""
        if any(map(self.orders.setting.varies, term.args[1:])) or (point := self.orders.limit(argument)) is None:
            return None
        if (term.op == "pow" and is_whole(term.args[1]) and term.args[1].value > 0) or not self._is_smooth(term, point):
            return None
        return self._taylor(term, point, Series.of(subtract(argument, point)), point)

    def _is_smooth(self, term: Node, point: Node) -> bool:
        function = _function_of(term)
        return self._hold((*smoothness(function, _T), *smoothness(derivative(function, _T), _T)), point)

    def _hold(self, formulas: Facts, point: Node) -> bool:
        return all(self.orders.shows(substitute(formula, {_T: point})) for formula in formulas)

    def _taylor(self, term: Node, centre: Node, delta: Series, point: Node) -> Series:
        """To second order, where the centre tends to a point at which the function is smooth, and delta to 0."""
        function = _function_of(term)
        slope, in_law = derivative(function, _T), any(unit.law for units, _ in delta for unit in units)
        self._cite(term, point, Linearization if in_law else ContinuousMapping)
        bend = Series.of(at(HALF * derivative(slope, _T), _T, point)) + Series.of(ONE, Unit(term, small=True))
        return Series.of(at(function, _T, centre)) + delta * at(slope, _T, centre) + delta * delta * bend

    def _cite(self, term: Node, point: Node, theorem: type[ContinuousMapping]) -> None:
        if self.orders.mode is not Mode.EVERY_PATH:
            t = fresh("t", term, point)
            function = substitute(_function_of(term), {_T: t})
            statement = make("eq", make("limit", function, t, point), at(function, t, point))
            self.orders.cite(by(theorem(function, t, point), statement))


def _function_of(term: Node) -> Node:
    return term.with_args([_T, *term.args[1:]])


def _envelope(origin: Node, parts: list[tuple[tuple[Unit, ...], Node]], exponent: Node) -> Series:
    """Something no larger than a constant times the sum of these terms, each in size and to a positive power."""
    return Series.total(
        ((Unit(origin, place, is_small(units)),), power(apply("abs", coefficient), exponent))
        for place, (units, coefficient) in enumerate(parts)
    )
