"""Explicit sequences that meet every hypothesis and break the claim.

A sequence may use two random variables: a standard normal Z, and a rare event B with probability 1/n, independent
from one n to the next. In probability B is 0. On almost every path it is 1 again and again, by Borel and Cantelli.
"""

from collections.abc import Iterator
from itertools import islice, product

from symverify.core.algebra import add, canonical
from symverify.core.logic import elementary
from symverify.core.proof import Phrase, joined, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.elaboration.symbols import OPERATORS, has_operator, letter
from symverify.elaboration.variation import INDEX
from symverify.numeric.evaluate import holds
from symverify.prover.normal_forms import region_of
from symverify.prover.real_claims import decide_real
from symverify.prover.sampling import sampler
from symverify.prover.unknowns_solved import unknowns
from symverify.stats.rates.explicit_sequences import evaluated
from symverify.stats.rates.known_expansions import Rule, Rules
from symverify.stats.rates.moving_symbols import Setting
from symverify.stats.rates.proofs import instead, obstacles, proof_of
from symverify.stats.rates.statements import Mode, Rate, rate_of
from symverify.syntax.tree import INTEGERS, MINUS_ONE, ONE, ZERO, Node, conjuncts, fresh, make, num, substitute

_ROOT = make("sqrt", INDEX)
_VANISHING = (1 / INDEX, 1 / _ROOT, 1 / make("sqrt", _ROOT), 1 / make("log", INDEX + 2))
_SAMPLES, _COMBINATIONS, _MOST_SEQUENCES, _LARGE = 6, 400, 4, 1000
Values = dict[Node, Node]


def counterexample(claim: Rate, rules: Rules) -> Verdict | None:
    if rules.setting.unread or rules.setting.suspected:
        return None
    search = _Search((claim, *rules.setting.rates), rules)
    refutations = (search.refutation(claim, values) for values in search.trials() or ())
    return next((verdict for verdict in refutations if verdict is not None), None)


def examples(rules: Rules) -> Iterator[Values]:
    """Explicit sequences and constants that meet the hypotheses for large n."""
    search = _Search(rules.setting.rates, rules)
    search.index += (make("ge", INDEX, _LARGE),)
    return filter(search.meets_all, search.trials() or ())


def has_model(rules: Rules) -> bool | None:
    """Whether explicit sequences meet the hypotheses, or None if the sequences cannot be chosen one by one."""
    search = _Search(rules.setting.rates, rules)
    # A hypothesis need only hold for large n.
    search.index += (make("ge", INDEX, _LARGE),)
    trials = search.trials()
    return None if trials is None else any(map(search.meets_all, trials))


def _unknowns(node: Node) -> Iterator[Node]:
    if node.op in ("sym", "index", "call", "prime") or (node.bound and node.op != "limit"):
        yield node
    else:
        yield from (part for arg in node.args for part in _unknowns(arg))


def _unrelated(sequences: list[Node], constants: tuple[Node, ...], setting: Setting) -> bool:
    """Whether each can be given any values, whatever the others have."""
    if len(sequences) > _MOST_SEQUENCES or any(part.bound for part in (*sequences, *constants)):
        return False
    hidden = [x for call in sequences if call.op == "call" for x in call.args[1:] if setting.varies(x) and x != INDEX]
    if any(x.op != "index" or x.args[1:] != (INDEX,) for x in (*hidden, *(s for s in sequences if s.op == "index"))):
        return False
    # A hidden x_n runs through new points, so R(x_n) is free of R(x). But R(n) is not free of R(1), nor X_n of X_1.
    apart = {letter(call) for call in sequences if INDEX not in call.args and not set(call.args).isdisjoint(hidden)}
    moving = [letter(part) for part in (*sequences, *dict.fromkeys(hidden)) if part.args]
    fixed = {letter(part) for part in constants if part.args} - apart
    calls = [letter(part) for part in constants if part.op == "call"]
    return len(set(moving)) == len(moving) and fixed.isdisjoint(moving) and len(set(calls)) == len(calls)


def _resolved(values: Values, constants: Values) -> Values:
    """One sequence may be given in terms of another."""
    for _ in values:
        values = {x: substitute(value, values) for x, value in values.items()}
    return {x: canonical(substitute(value, constants)) for x, value in values.items()} | constants


class _Search:
    def __init__(self, rates: tuple[Rate, ...], rules: Rules) -> None:
        self.rules = rules
        self.formulas = formulas = (*(rate.formula for rate in rates), *rules.setting.facts)
        self.normal, self.rare = fresh("Z", *formulas), make("index", fresh("B", *formulas), INDEX)
        self.laws = {
            self.normal: make("law", 0, 1, name="Normal"),
            self.rare: make("law", 1 / INDEX, name="Bernoulli"),
        }
        self.index = tuple(fact for fact in rules.setting.facts if fact.free == {INDEX})
        self.by_chance = rules.setting.by_chance or any(map(has_operator, formulas))
        self.by_chance |= any(rate.mode > Mode.EVERY_PATH for rate in rates)
        self._scalar = conjuncts(*map(elementary, rules.setting.scalar))
        self._met: dict[Node, bool] = {}

    def trials(self) -> Iterator[Values] | None:
        """Values for the sequences and the constants, the likeliest first. None if they are tied to each other."""
        setting = self.rules.setting
        parts = [part for formula in self.formulas for part in _unknowns(formula) if part != INDEX]
        sequences = list(dict.fromkeys(part for part in parts if setting.varies(part)))
        constants = unknowns(part for part in parts if not setting.varies(part))
        if not _unrelated(sequences, constants, setting):
            return None
        region = region_of(tuple(fact for fact in setting.explicit if INDEX not in fact.free))
        points = [sample.point for sample in sampler(region, constants).samples(_SAMPLES if sequences else 40)]
        options = [self.candidates(sequence) for sequence in sequences]
        ranks = sorted(product(*[range(len(each)) for each in options], range(len(points))), key=sum)
        found = (
            _resolved({x: each[pick] for x, each, pick in zip(sequences, options, picks, strict=True)}, points[point])
            for *picks, point in islice(ranks, _COMBINATIONS)
        )
        return (v for v in found if all(set(_unknowns(value)) <= {INDEX, *self.laws} for value in v.values()))

    def candidates(self, sequence: Node) -> list[Node]:
        """What the hypotheses on it suggest, then some that often serve."""
        found = [value for rule in self.rules.about(sequence) for value in self._following(rule)]
        found += [ZERO, ONE, *_VANISHING[:2], INDEX, -INDEX, INDEX**2, MINUS_ONE**INDEX]
        found += [self.normal, self.rare, INDEX * self.rare] if self.by_chance else []
        found += [make("ceil", _ROOT)] if make("in", sequence, INTEGERS) in self._scalar else []
        found += [add(canonical(rule.centre), canonical(-1 / INDEX)) for rule in self.rules.about(sequence)]
        fixed = sequence.free.isdisjoint(self.rules.setting.moving)
        return [value for value in dict.fromkeys(map(canonical, found)) if not (fixed and INDEX in value.free)][:18]

    def _following(self, rule: Rule) -> Iterator[Node]:
        law, bounds = rule.rate.law, rule.rate.bounds
        if law is not None and law.name == "Normal":
            units = [law.args[0] + sign * make("sqrt", law.args[1]) * self.normal for sign in (ONE, MINUS_ONE)]
        else:
            units = list(_VANISHING) if any(bound.small for bound in bounds) else [ONE, MINUS_ONE, ZERO]
            units += [self.rare, INDEX * self.rare, self.normal] if rule.rate.mode is Mode.IN_PROBABILITY else []
        for unit in units:
            yield add(canonical(rule.centre), *[canonical(bound.scale * unit) for bound in bounds])

    def _instances(self, values: Values) -> list[Node]:
        setting = self.rules.setting
        hypotheses = [*(fact for fact in setting.facts if fact not in self.index), *(r.formula for r in setting.rates)]
        return [substitute(fact, values) for fact in hypotheses]

    def meets_all(self, values: Values) -> bool:
        instances = self._instances(values)
        return all(self._met.get(instance, True) for instance in instances) and all(map(self._meets, instances))

    def refutation(self, claim: Rate, values: Values) -> Verdict | None:
        instances = self._instances(values)
        if any(self._met.get(instance) is False for instance in instances):
            return None
        reason = self._broken(claim, values)
        if reason is None or not all(map(self._meets, instances)):
            return None
        used = [(x, law) for x, law in self.laws.items() if any(x in value.walk() for value in values.values())]
        if values:
            equations = make("and", *[make("eq", *pair) for pair in values.items()], *[make("sim", *u) for u in used])
            lead = "With {}, every hypothesis holds, but" if instances else "With {},"
            reason = joined([say(lead, equations), reason])
        return Verdict(Status.REFUTED, reason, witness=(*values.items(), *used))

    def _branches(self, formula: Node) -> list[Node]:
        """The formula as it usually is and, if that differs, as it is when the rare event happens."""
        rare = fresh("B", formula, self.normal)
        known = (*self.index, *(make("sim", rare if x == self.rare else x, law) for x, law in self.laws.items()))
        settled = evaluated(substitute(formula, {self.rare: rare}), known, chance=True)[0]
        if not settled.ops.isdisjoint(OPERATORS):
            return []
        return list(dict.fromkeys(substitute(settled, {rare: num(value)}) for value in (0, 1)))

    def _rules(self) -> Rules:
        facts = (*self.index, make("sim", self.normal, self.laws[self.normal]))
        return Rules(Setting(facts, random=frozenset({self.normal})))

    def _rates(self, formula: Node) -> list[Rate]:
        rates = list(filter(None, map(rate_of, self._branches(formula))))
        return rates[:1] if rates and rates[0].mode is Mode.IN_PROBABILITY else rates

    def _broken(self, claim: Rate, values: Values) -> Phrase | None:
        for rare, rate in enumerate(self._rates(substitute(claim.formula, values))):
            for obstacle, reason in obstacles(rate, self._rules()):
                if not obstacle.free and holds(make("not", obstacle)):
                    when = " along the n at which {} is 1, and by Borel–Cantelli these never end" * rare
                    return instead(claim, Phrase(reason.template + when, reason.terms + (self.rare,) * rare))
        return None

    def _meets(self, hypothesis: Node) -> bool:
        if hypothesis not in self._met:
            self._met[hypothesis] = self._proves(hypothesis)
        return self._met[hypothesis]

    def _proves(self, hypothesis: Node) -> bool:
        if rate_of(hypothesis) is not None:
            rates = self._rates(hypothesis)
            return bool(rates) and all(proof_of(rate, self._rules()) for rate in rates)
        branches = conjuncts(*self._branches(hypothesis))
        if not branches or any(not set(_unknowns(branch)) <= {INDEX, self.normal} for branch in branches):
            return False
        return all(decide_real(branch, self.index).status is Status.PROVED for branch in branches)
