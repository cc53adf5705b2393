"""Whether a term is bounded, where it tends and what sign it ends with, in one mode of convergence."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import islice, product
from math import isfinite
from operator import mul as times
from typing import TypeVar

from symverify.budget import memo
from symverify.core.algebra import SATISFYING, add, apply, at, canonical, divide, is_whole, power, subtract, terms
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, defined_and_continuous, smoothness
from symverify.core.functions import TABLE
from symverify.core.logic import elementary, negation
from symverify.core.no_method import NoMethod
from symverify.core.parts import branches_of
from symverify.core.proof import Proof, by
from symverify.core.rate_rules import Asymptotics, ContinuousMapping, Linearization
from symverify.elaboration.variation import INDEX
from symverify.prover import limits
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import simplify
from symverify.prover.provisos import Provisos
from symverify.stats.rates.known_expansions import Rule, Rules
from symverify.stats.rates.moving_symbols import holds_eventually
from symverify.stats.rates.statements import Mode
from symverify.stats.rates.unit_series import Series, Unit, is_small
from symverify.syntax.tree import HALF, INFINITY, MOMENTS, ONE, ZERO, Facts, Node, fresh, make, num, substitute, sym

T = TypeVar("T")
_DEPTH, _CHOICES, _SUBJECTS, _LARGE = 5, 40, 6, 1000
# These may be infinite or have no value, unless a hypothesis speaks of them.
_IMPROPER = frozenset({*MOMENTS, "inf", "sup", "min_over", "max_over", "sum", "integral", "limit"})


class Orders:
    """Each method may fail to find what is true. `steps` and `conditions` hold what the successful ones used."""

    def __init__(self, rules: Rules, mode: Mode) -> None:
        self.rules, self.setting, self.mode = rules, rules.setting, mode
        self.steps: list[Proof] = []
        self.conditions: list[Proof] = []
        self._open: list[tuple[str, Node]] = []

    def cite(self, proof: Proof) -> None:
        if proof not in self.steps:
            self.steps.append(proof)

    def shows(self, formula: Node) -> bool:
        if (proof := evident(formula, self.rules.facts)) is not None:
            self.conditions.append(proof)
        return proof is not None

    def conclude(self, rule: Asymptotics, statement: Node) -> Proof:
        return by(rule, statement, *self.steps).provided(*dict.fromkeys(self.conditions))

    def search(self, question: str, term: Node, read: Callable[[Series], T | None]) -> T | None:
        """The first answer that can be read from some expansion of the term."""
        if (question, term) in self._open or len(self._open) >= _DEPTH:
            return None
        self._open.append((question, term))
        try:
            for choice in islice(self._choices(term), _CHOICES):
                cited, shown = len(self.steps), len(self.conditions)
                try:
                    if (answer := read(self._tidied(Expansion(self, choice).of(term)))) is not None:
                        return answer
                except NoMethod:
                    pass
                del self.steps[cited:], self.conditions[shown:]
            return None
        finally:
            self._open.pop()

    def _tidied(self, series: Series) -> Series:
        return Series.total((units, self.simplified(coefficient)) for units, coefficient in series)

    def simplified(self, term: Node) -> Node:
        return simplify(term, self.rules.facts)

    def _choices(self, term: Node) -> Iterator[list[Rule]]:
        """At most one rule for each sequence, and for each hypothesis. Those with the most rules come first.

        Last comes none at all, which leaves the sequences as they are and expands the functions of them.
        """
        options: dict[Node, list[Rule]] = {}
        waiting = self._subjects(term)
        while waiting and len(options) < _SUBJECTS:
            subject = waiting.pop(0)
            if subject not in options and (rules := self._about(subject)):
                options[subject] = rules
                waiting += [other for rule in rules for other in self._subjects(canonical(rule.centre))]
        for picks in product(*[[*rules, None] for rules in options.values()]):
            choice = [rule for rule in picks if rule is not None]
            if choice and len({rule.rate.formula for rule in choice}) == len(choice):
                yield choice
        if options and len(self._open) == 1:
            yield []

    def _subjects(self, term: Node) -> list[Node]:
        if sequences := self.setting.sequences(term):
            return [*(part for part in self.rules.compounds if part in term.walk()), *sequences]
        return [
            part for part in term.walk() if INDEX in part.free and part.op in ("sin", "cos", "floor", "ceil", "pow")
        ]

    def _about(self, subject: Node) -> list[Rule]:
        return [rule for rule in self.rules.about(subject) if rule.rate.mode <= self.mode]

    def growth(self, term: Node) -> Node | None:
        """A positive formula in n of the same order as this one."""
        with suppress(NoMethod):
            if not self.setting.sequences(term):
                return canonical(limits.leading_term(term, INDEX, Provisos(self.setting.explicit))[1])
        return None

    def _explicit_limit(self, term: Node) -> Node | None:
        """For a formula in n and constants. It may be infinite."""
        if self.setting.sequences(term) or any(
            part.op in _IMPROPER and part not in self.setting.mentioned for part in term.walk()
        ):
            return None
        if not all(self.shows(condition) for condition in conditions(term) if INDEX not in condition.free):
            return None
        if INDEX not in term.free:
            return term
        if (found := _limit(term, self.setting.explicit)) is None:
            return None
        self.conditions.append(found.proof)
        return canonical(found.value)

    def limit(self, term: Node) -> Node | None:
        """The finite limit, which is free of n."""
        if (value := self._explicit_limit(term)) is not None:
            return None if INFINITY in value.walk() else value
        value = self.search("limit", term, lambda s: self.limit(s.centre) if self.all_vanish(s.noise) else None)
        if value is None and term.op == "add":
            parts = [self.limit(part) for part in term.args]
            return add(*filter(None, parts)) if all(parts) else None
        return value

    def vanishes(self, term: Node) -> bool:
        value = self.limit(self.simplified(term))
        return value is not None and (value == ZERO or self.shows(make("eq", value, 0)))

    def all_vanish(self, series: Series) -> bool:
        return all((self.is_bounded if is_small(units) else self.vanishes)(c) for units, c in series)

    def is_bounded(self, term: Node) -> bool:
        term = self.simplified(term)
        if (value := self._explicit_limit(term)) is not None:
            return INFINITY not in value.walk()
        if self.search("bounded", term, lambda series: all(self.is_bounded(c) for _, c in series) or None):
            return True
        if len(terms(term)) > 1 and all(map(self.is_bounded, term.args)):
            return True
        needed = (*conditions(term), make("le", make("abs", term), _LARGE))
        return term.ops.isdisjoint(_IMPROPER) and all(map(self.shows, needed))

    def sign(self, term: Node) -> int:
        """1 or -1 if the term is in the end strictly of that sign, and 0 if that is not known."""
        for sign, op in ((1, "gt"), (-1, "lt")):
            formula = make(op, term, 0)
            if self.shows(formula) or (
                not self.setting.sequences(term) and holds_eventually(formula, self.setting.explicit)
            ):
                return sign
        return self.search("sign", term, lambda series: self.leading_sign(series) or None) or 0

    def leading_sign(self, series: Series) -> int:
        """The sign of the centre, if the rest is small beside it."""
        return self.sign(series.centre) if self.is_led_by_centre(series) else 0

    def is_led_by_centre(self, series: Series) -> bool:
        if series.centre == ZERO or not self.eventually(make("ne", series.centre, 0)):
            return False
        return self.all_vanish(series.noise * divide(ONE, series.centre))

    def eventually(self, formula: Node) -> bool:
        formula = elementary(formula)
        if self.shows(formula):
            return True
        if formula.op in ("and", "or"):
            return (all if formula.op == "and" else any)(map(self.eventually, formula.args))
        if formula.op not in SATISFYING or not self.setting.varies(formula):
            return False
        difference = subtract(*map(canonical, formula.args))
        if formula.op == "ne" and (value := self.limit(difference)) is not None and self.shows(make("ne", value, 0)):
            return True
        return (sign := self.sign(difference)) != 0 and sign in SATISFYING[formula.op]


@memo
def _limit(term: Node, facts: Facts) -> limits.Limit | None:
    return limits.limit(term, INDEX, INFINITY, "", facts)


_MAX_POWER = 8
_T = sym("#t")


class Expansion:
    """A term as a series, given one rule for each of some of its sequences.

    The series equals the term for all large n, on every path, almost surely or with probability tending to 1, as the
    mode has it. That the term is defined is checked elsewhere.
    """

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
            if self._hold(defined_and_continuous(function, _T), point):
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
        deriv, in_law = derivative(function, _T), any(unit.law for units, _ in delta for unit in units)
        self._cite(term, point, Linearization if in_law else ContinuousMapping)
        bend = Series.of(at(HALF * derivative(deriv, _T), _T, point)) + Series.of(ONE, Unit(term, small=True))
        return Series.of(at(function, _T, centre)) + delta * at(deriv, _T, centre) + delta * delta * bend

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
