"""Each thing that is known of a sequence, as an expansion: the sequence is a centre plus terms of known order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

from symverify.core.algebra import add, canonical, factors, mul, split_power, terms
from symverify.core.logic import elementary, slack
from symverify.core.parts import ascending
from symverify.core.proof import Proof, by
from symverify.core.rate_rules import Sandwich, StatedRate
from symverify.elaboration.variation import INDEX
from symverify.prover.conditions import evident
from symverify.prover.unknowns_solved import affine, root_of
from symverify.stats.rates import order_theorems
from symverify.stats.rates.moving_symbols import Setting
from symverify.stats.rates.statements import Bound, Mode, Rate
from symverify.syntax.tree import INEQUALITIES, ONE, ZERO, Facts, Node, conjuncts, fresh, make, substitute, sym


@dataclass(frozen=True, slots=True)
class Rule:
    """`subject` is the centre plus one sequence for each bound of the rate, whose formula `proof` shows."""

    subject: Node
    centre: Node
    rate: Rate
    proof: Proof


class Rules:
    """All that the hypotheses, and the limit theorems whose conditions they meet, say of each sequence."""

    def __init__(self, setting: Setting, known: tuple[tuple[Rate, Proof], ...] = ()) -> None:
        self.setting, self.missing = setting, list[Node]()
        self._known = [*known, *((rate, by(StatedRate(), rate.formula)) for rate in setting.rates)]
        self._found: dict[Node, list[Rule]] = {}
        self.facts = setting.scalar + _instances(setting)
        self.facts += tuple(make("ge", moment, 0) for moment in order_theorems.nonnegative_moments(setting, self.facts))
        for rate, proof in list(self._known):
            if rate.diverges:
                self._reciprocal(rate, proof)

    def about(self, subject: Node) -> list[Rule]:
        if subject not in self._found:
            cited = order_theorems.about(subject, self.setting, self.missing)
            self._found[subject] = [rule for rule in self._stated if rule.subject == subject]
            self._found[subject] += [Rule(subject, centre, rate, proof) for centre, rate, proof in cited]
        return self._found[subject]

    @cached_property
    def compounds(self) -> list[Node]:
        """The subjects that are made of several sequences, such as a product."""
        return [rule.subject for rule in self._stated if self.setting.sequences(rule.subject) != [rule.subject]]

    def _reciprocal(self, rate: Rate, proof: Proof) -> None:
        """What tends to infinity is the reciprocal of a positive sequence that tends to 0."""
        w = make("index", fresh("w", *self.facts, *[rate.term for rate, _ in self._known]), INDEX)
        self.facts += (make("gt", w, 0), *([make("gt", rate.term, 0)] if rate.mode is Mode.EVERY_PATH else []))
        self._known.remove((rate, proof))
        exact = Rate(rate.formula, rate.term - 1 / w, (Bound(ZERO, True, rate.mode),))
        self._known += [(exact, proof), (Rate(make("to", w, 0), w, rate.bounds), proof)]

    @cached_property
    def _stated(self) -> list[Rule]:
        known = [*self._known, *self._dominated(), *order_theorems.by_markov(self.setting, self.facts)]
        rules = [rule for rate, proof in known for rule in self._solved(rate, proof)]
        return sorted(rules, key=lambda rule: rule.rate.law is None)

    def _dominated(self) -> Iterator[tuple[Rate, Proof]]:
        """What lies between 0 and b is O(b)."""
        facts = [fact for fact in self.facts if fact.op in (*INEQUALITIES, "eq") and self.setting.sequences(fact)]
        for fact in facts:
            small, large = ascending(fact)
            if fact.op == "eq":
                yield Rate(fact, small - large, ()), by(StatedRate(), fact)
            elif all(self._nonnegative(part) for part in terms(canonical(small))):
                yield from (_sandwiched(part, large, fact) for part in terms(canonical(small)))
            elif self._nonnegative(small):
                yield _sandwiched(small, large, fact)
            if fact.op != "eq" and self.setting.sequences(large) and evident(make("gt", small, 0), self.facts):
                yield _sandwiched(1 / large, 1 / small, fact)
        for one, other in permutations([fact for fact in facts if fact.op != "eq"], 2):
            yield _sandwiched(slack(one), add(slack(one), slack(other)), one, other)

    def _nonnegative(self, term: Node) -> bool:
        return evident(make("ge", term, 0), self.facts) is not None

    def _solved(self, rate: Rate, proof: Proof) -> Iterator[Rule]:
        term = canonical(rate.term)
        sequences, solved = self.setting.sequences(term), False
        gauges = [part for bound in rate.bounds for part in self.setting.sequences(canonical(bound.scale))]
        for subject in sequences:
            line = _line(term, subject, sequences)
            if line is None or subject in gauges:
                continue
            if evident(make("ne", line[0], 0), (*self.facts, make("ge", INDEX, 100))):
                solved = True
                bounds = tuple(bound._replace(scale=bound.scale / line[0]) for bound in rate.bounds)
                yield Rule(subject, root_of(line), replace(rate, bounds=bounds), proof)
        if not set(sequences) <= set(gauges) and not solved and term != sequences[0]:
            if (inner := self._unwrapped(term, rate)) is not None:
                yield from self._solved(inner, proof)
            elif term.op == "add" and all(map(self._nonnegative, term.args)):
                yield from (
                    rule for part in term.args for rule in self._solved(Rate(rate.formula, part, rate.bounds), proof)
                )
            yield Rule(term, ZERO, rate, proof)

    def _unwrapped(self, term: Node, rate: Rate) -> Rate | None:
        """From c*|X|^q = O(a) to X = O((a/c)^(1/q))."""
        moving = [part for part in factors(term) if self.setting.sequences(part)]
        base, exponent = (moving[0].args[0], ONE) if moving[0].op == "abs" else split_power(moving[0])
        coefficient = mul(*[part for part in factors(term) if part not in moving])
        if moving[1:] or base == moving[0] or self.setting.varies(exponent):
            return None
        if not evident(make("and", make("gt", exponent, 0), make("ne", coefficient, 0)), self.facts):
            return None
        scales = [make("abs", bound.scale / coefficient) ** (1 / exponent) for bound in rate.bounds]
        return Rate(rate.formula, base, tuple(b._replace(scale=s) for b, s in zip(rate.bounds, scales, strict=True)))


def _line(term: Node, subject: Node, sequences: list[Node]) -> tuple[Node, Node] | None:
    """The slope and the rest. E X is a sequence of its own, and no function of X."""
    names = {sequence: sym(f"#{place}") for place, sequence in enumerate(sequences)}
    line = affine(canonical(substitute(term, names)), names[subject])
    meanings = {name: sequence for sequence, name in names.items()}
    return line and (canonical(substitute(line[0], meanings)), canonical(substitute(line[1], meanings)))


def _sandwiched(term: Node, limit: Node, *facts: Node) -> tuple[Rate, Proof]:
    formula = make("eq", term, make("order", limit, name="O"))
    return Rate(formula, term, (Bound(limit, False, Mode.EVERY_PATH),)), by(Sandwich(facts), formula)


def _instances(setting: Setting) -> Facts:
    """What holds for every member of a set holds along each sequence in it, and a function stays in its range."""
    members = [fact.args for fact in setting.facts if fact.op == "in" and setting.varies(fact.args[0])]
    instances = [
        substitute(fact.body, {fact.variable: member})
        for fact in setting.facts
        for member, among in members
        if fact.op == "forall" and fact.condition == make("in", fact.variable, among)
    ]
    ranges = {fact.args[0]: fact.args[2] for fact in setting.facts if fact.op == "maps"}
    calls = [part for fact in (*setting.scalar, *instances) for part in setting.sequences(fact) if part.op == "call"]
    values = [elementary(make("in", call, ranges[call.args[0]])) for call in calls if call.args[0] in ranges]
    return tuple(dict.fromkeys(conjuncts(*instances, *values)))
