"""The search for a proof: reduce the claim, then add what it takes of the lemmas about all laws."""

from dataclasses import replace
from functools import cached_property

from symverify.budget import within
from symverify.core import probability_rules as rules
from symverify.core.algebra import canonical, split_power
from symverify.core.domain import conditions
from symverify.core.logic import slack
from symverify.core.parts import outermost
from symverify.core.proof import Proof, by
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved
from symverify.elaboration.symbols import OPERATORS, operands, operator, symbols
from symverify.prover.conditions import all_evident, evident
from symverify.prover.counterexample_search import CounterexampleSearch
from symverify.prover.limits import limit
from symverify.prover.prove import prove
from symverify.stats.random.expectation import Expectations
from symverify.stats.random.integrability import strongest
from symverify.stats.random.moment_inequalities import covariances
from symverify.stats.random.moment_lemmas import Lemmas
from symverify.stats.random.random_monomials import Expander
from symverify.stats.random.scalar import decide_reduced, needs_calculus
from symverify.stats.random.tails import exponential_tails, polynomial_tails
from symverify.stats.random.unknowns import Moment
from symverify.stats.random.value_steps import working
from symverify.syntax.tree import (
    BINDERS,
    INEQUALITIES,
    INFINITY,
    INTEGERS,
    ONE,
    TRUE,
    ZERO,
    Facts,
    Node,
    conjuncts,
    make,
    ordered,
    substitute,
    sym,
)


def check_consistency(engine: Expectations, stated: int) -> None:
    """Raises InputError if the first so many steps, those of the hypotheses, plainly fit no law."""
    model = engine.model
    if model.stated or model.sure or model.laws:
        facts = engine.facts_about(make("tuple", *model.sure), engine.scope)
        lemmas = Lemmas(engine, engine.steps[:stated], facts)
        numeric = any(
            symbols(each.formula) == model.variables(each.formula) for each in model.stated if each.formula.op == "eq"
        )
        lemmas.check_consistency([*lemmas.basic, *(lemmas.stated_by(covariances) if numeric else ())])


class Argument:
    """`unmet` has the conditions for the claim to be defined that have not been shown so far."""

    def __init__(self, claim: Node, engine: Expectations) -> None:
        self.claim, self.engine = claim, engine
        self.stated = len(engine.steps)
        self.goal, missing = engine.apart(lambda: engine.reduce(claim, engine.scope))
        self.steps, self.cited = engine.steps[self.stated :], list(engine.cited)
        self.shown = tuple(dict.fromkeys(engine.shown))
        self.facts = engine.facts_for_prover(self.goal)
        self.is_plain = not needs_calculus(self.goal, self.facts)
        needed = (*missing, *(conditions(self.goal) if self.is_plain else ()))
        self.unmet = strongest([c for c in dict.fromkeys(needed) if INFINITY in c.args or not evident(c, self.facts)])
        self.domain: list[Proof] = []

    @cached_property
    def lemmas(self) -> Lemmas:
        return Lemmas(self.engine, self.engine.steps, self.facts)

    def directly(self) -> Verdict | None:
        proof = evident(self.goal, self.facts) if self.is_plain and not self.unmet else None
        return None if proof is None else self.conclude(proof)

    def is_defined(self) -> bool:
        if any(INFINITY in condition.args for condition in self.unmet):
            return False
        for condition in list(self.unmet):
            if (proof := self.lemmas.prove(condition) or prove(condition, self.facts, rounds=1)) is not None:
                self.unmet.remove(condition)
                self.domain.append(proof)
        return not self.unmet

    def missing(self) -> Facts:
        """The moments first, since the other conditions may follow once those exist."""
        moments = [condition for condition in self.unmet if INFINITY in condition.args]
        return tuple(map(self.engine.unknowns.written, moments or self.unmet))

    def with_lemmas(self) -> Verdict | None:
        if not self.is_defined() or not (
            self.is_plain or (self.goal.op in INEQUALITIES and self.has_only_finite_sums())
        ):
            return None
        proof = self.lemmas.prove(self.goal) or self.pointwise()
        return None if proof is None else self.conclude(proof)

    def has_only_finite_sums(self) -> bool:
        """Whether the goal is defined, with no calculus in it but finite sums, which may be taken as they come."""
        sums = [part for part in self.goal.walk() if part.op in BINDERS or part.op == "derivative"]
        if any(part.op not in ("sum", "product") or INFINITY in part.walk() for part in sums):
            return False
        computed = {part for step in self.steps for part in step.value.walk()}
        written = [part for part in sums if part not in computed]
        whole = tuple(make("in", end, INTEGERS) for part in written for end in part.args[2:])
        return not any(conditions(part.args[0]) for part in written) and all_evident(
            (*whole, *conditions(self.goal)), self.facts
        )

    def by_squeezing(self) -> Verdict | None:
        """A probability tends to 0, or to 1, if a bound on the chance of the event, or of its opposite, tends to 0."""
        whole, end = self.claim.args if self.claim.op == "eq" else (self.claim, self.claim)
        if whole.op != "limit" or whole.body.op != "P" or whole.args[2] != INFINITY or end not in (ZERO, ONE):
            return None
        chance, n = whole.args[:2]
        # The hypotheses must all stay true as n grows.
        if "given" in chance.ops or self.unmet or {*self.engine.scope.facts} != {*self.steps[-1].scope.facts}:
            return None
        inner = Argument(chance if end == ZERO else make("P", make("not", chance.args[0])), self.engine)
        for lemma in inner.lemmas.of(polynomial_tails, exponential_tails):
            is_bound = lemma.reduced.op == "le" and lemma.reduced.args[0] == inner.goal
            found = limit(lemma.reduced.args[1], n, INFINITY, "", self.facts) if is_bound else None
            if found is not None and canonical(found.value) == ZERO:
                return self.conclude(by(rules.VanishingBound(), self.claim, inner.lemmas.shown(lemma), found.proof))
        return None

    def by_scalar_methods(self) -> Verdict | None:
        """A point at which the reduced claim fails need not come from any law, so it refutes nothing."""
        if self.unmet:
            return None
        verdict = decide_reduced(self.goal, self.facts)
        if verdict.proof is not None and verdict.status == Status.PROVED:
            return self.conclude(verdict.proof)
        if (
            verdict.undefined is not None
            and verdict.undefined != self.goal
            and not self.engine.model.variables(verdict.undefined)
        ):
            self.unmet.append(verdict.undefined)
        is_numeric = verdict.status == Status.NUMERIC and not self.engine.unknowns.occur_in(self.goal)
        return replace(verdict, reason=verdict.reason.map(self.engine.unknowns.written)) if is_numeric else None

    def by_values(self, *, thorough: bool) -> Verdict | None:
        """Where the hypotheses give every mean a value, constants at which the values differ are a counterexample."""
        engine, model, occur_in = self.engine, self.engine.model, self.engine.unknowns.occur_in
        if model.unread or any(INFINITY in condition.args for condition in self.unmet):
            return None
        ranges = [c for x in model.laws if (law := model.law(x)) for c in law.support(x)]
        if not all_evident(model.sure, (*ranges, *model.scalar)):
            return None
        unknowns = engine.unknowns
        general = [make("index", name, *indices) for name, (indices, _) in unknowns.patterns.items()]
        stated = list(map(unknowns.moment, (*unknowns.values, *general)))
        needed = [self._is_attained(moment, stated) for moment in stated]
        if None in needed:
            return None
        facts = conjuncts(*engine.scope.facts, *self.unmet, *filter(None, needed))
        if any(occur_in(node) or model.variables(node) for node in (self.goal, *facts)):
            return None
        if thorough or (not self.is_plain and self.goal.ops.isdisjoint(("sum", "product"))):
            verdict: Verdict | None = decide_reduced(self.goal, facts)
        else:
            verdict = CounterexampleSearch(self.goal, (*facts, *conditions(self.goal))).quick_search()
        is_refuted = verdict is not None and verdict.status == Status.REFUTED and verdict.undefined is None
        return verdict if is_refuted else None

    def _is_attained(self, moment: Moment, stated: list[Moment]) -> Node | None:
        """What it takes for some law to have this moment. A mean and a variance are those of a normal law."""
        engine, (x, order) = self.engine, split_power(moment.monomial)
        model, given = engine.model, tuple(ordered(moment.given))
        is_alone = all(other.given == moment.given for other in stated if x in model.variables(other.monomial))
        is_forward = not given or (not model.independent and not x.args and all(map(model.law, given)))
        if model.variables(x) != {x} or order.value not in (1, 2) or not (is_alone and is_forward) or model.law(x):
            return None
        if order.value == 1:
            return TRUE
        for term in (operator("Var", x, given=given), operator("E", x**2, given=given)):
            if (spread := engine.quietly(term)) is not None and not engine.unknowns.occur_in(spread):
                condition = make("ge", spread, 0)
                if evident(condition, engine.facts_about(condition, engine.scope)):
                    return TRUE
                return condition if spread.free.isdisjoint(x.free) else None
        return None

    def conclude(self, last: Proof) -> Verdict:
        engine = self.engine
        check_consistency(engine, self.stated)
        steps = (*working(engine, self.steps, self.cited), *self.domain)
        if len(steps) == 1 and steps[0].statement == self.claim:
            whole = steps[0]
        elif steps:
            whole = by(rules.ComparisonOfMoments(self.goal), self.claim, *steps, last)
        else:
            return proved(replace(last, statement=self.claim).map(engine.unknowns.written))
        return proved(whole.provided(*self.shown).map(engine.unknowns.written))

    def pointwise(self) -> Proof | None:
        """An inequality between expectations holds if it does between the random terms themselves."""
        if self.claim.op not in (*INEQUALITIES, "eq") or self.engine.model.variables(self.goal):
            return None
        bodies = {step.term: step for step in self.steps if not operands(step.term)[1] and step.term.op in ("E", "P")}
        means = dict.fromkeys(term for term in outermost(self.claim, OPERATORS | BINDERS) if term in bodies)
        names = {term: sym(f"@e{i}") for i, term in enumerate(means)}
        margin = self.engine.quietly(substitute(self.claim, names))
        if margin is None or not names:
            return None
        polynomial = Expander(lambda node: not node.free.isdisjoint(names.values()), self.facts)(slack(margin))
        random = {name: bodies[term].bodies[0] for term, name in names.items()}
        values = {name: bodies[term].value for term, name in names.items()}
        parts = [size * (random[m] if m in random else substitute(m, values)) for m, size in polynomial.items()]
        inner = make(self.claim.op.replace("l", "g"), make("add", *parts, 0), 0)
        facts = self.engine.facts_about(inner, self.engine.scope)
        proof = within(1.0, lambda: prove(canonical(inner), facts, rounds=2))
        return None if proof is None else by(rules.OutcomeByOutcome(), self.goal, proof)
