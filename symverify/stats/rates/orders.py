"""Whether a term is bounded, where it tends and what sign it ends with, in one mode of convergence."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, product
from typing import TypeVar

from symverify.budget import memo
from symverify.core.algebra import SATISFYING, add, canonical, divide, subtract, terms
from symverify.core.domain import conditions
from symverify.core.logic import elementary
from symverify.core.proof import Proof, by
from symverify.core.rate_rules import Asymptotics
from symverify.elaboration.variation import INDEX
from symverify.prover import limits
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import simplify
from symverify.prover.provisos import NoMethod, Provisos
from symverify.stats.rates.expansion import Expansion
from symverify.stats.rates.known_expansions import Rule, Rules
from symverify.stats.rates.moving_symbols import holds_eventually
from symverify.stats.rates.statements import Mode
from symverify.stats.rates.unit_series import Series, is_small
from symverify.syntax.tree import INFINITY, MOMENTS, ONE, ZERO, Facts, Node, make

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
