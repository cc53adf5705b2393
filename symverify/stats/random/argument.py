"""The search for a proof: reduce the claim, then add the lemmas about all laws that it takes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from symverify.core.algebra import canonical, divide, mul, subtract
from symverify.core.budget import within
from symverify.core.domain import conditions
from symverify.core.logic import slack
from symverify.core.proof import Proof, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict, proved
from symverify.prover import smt
from symverify.prover.conditions import all_evident, evident
from symverify.prover.linear import affine
from symverify.prover.normal import expand, region_of, simplify
from symverify.prover.prove import prove
from symverify.stats.random import inequalities
from symverify.stats.random.expectation import Expectations
from symverify.stats.random.explain import in_words, phrase_in_words, working
from symverify.stats.random.inequalities import Subjects
from symverify.stats.random.polynomials import Expander
from symverify.stats.random.scalar import decide_scalar, needs_calculus
from symverify.stats.random.symbols import operands, outermost
from symverify.stats.random.tails import tails
from symverify.syntax.errors import InputError
from symverify.syntax.tree import FALSE, INFINITY, ONE, TRUE, Facts, Node, conjuncts, make, substitute, sym

_ORDERINGS = ("lt", "le", "gt", "ge")
_Source = Callable[[Subjects], Iterator[Proof]]
_BASIC: tuple[_Source, ...] = (inequalities.variances, inequalities.signs, inequalities.cells)
_FURTHER: tuple[_Source, ...] = (tails, inequalities.convexity, inequalities.norms, inequalities.covariances)


class Lemma(NamedTuple):
    proof: Proof
    reduced: Node


class Argument:
    """`unmet` has the conditions for the claim to be defined that have not been shown so far."""

    def __init__(self, claim: Node, engine: Expectations) -> None:
        self.claim, self.engine = claim, engine
        stated = len(engine.steps)
        self.goal, missing = engine.apart(lambda: engine.reduce(claim, engine.scope))
        self.steps = engine.steps[stated:]
        self.facts = engine.facts_about(self.goal, engine.scope)
        self.is_plain = not needs_calculus(self.goal, self.facts)
        needed = (*missing, *(conditions(self.goal) if self.is_plain else ()))
        self.unmet = [c for c in dict.fromkeys(needed) if INFINITY in c.args or not evident(c, self.facts)]
        self.domain: list[Proof] = []

    def directly(self) -> Verdict | None:
        proof = evident(self.goal, self.facts) if self.is_plain and not self.unmet else None
        return None if proof is None else self.conclude(proof)

    def is_defined(self) -> bool:
        for condition in [c for c in self.unmet if INFINITY not in c.args]:
            if (proof := self.by_lemmas(condition) or prove(condition, self.facts, rounds=1)) is not None:
                self.unmet.remove(condition)
                self.domain.append(proof)
        return not self.unmet

    def with_lemmas(self) -> Verdict | None:
        if not self.is_defined() or not (self.is_plain or self.goal.op in _ORDERINGS):
            return None
        if not self.is_plain and (self.goal.ops - {"sum"}) & {"limit", "integral", "derivative"}:
            return None
        if not self.is_plain and not all_evident(conditions(self.goal), self.facts):
            return None
        proof = self.by_lemmas(self.goal) or self.pointwise()
        return None if proof is None else self.conclude(proof)

    def by_scalar_methods(self) -> Verdict | None:
        """A point at which the reduced claim fails need not come from any law, so it refutes nothing."""
        if self.unmet:
            return None
        verdict = decide_scalar(self.goal, self.facts)
        if verdict.proof is not None and verdict.status == Status.PROVED:
            return self.conclude(verdict.proof)
        if verdict.undefined is not None and not self.engine.model.variables(verdict.undefined):
            self.unmet.append(verdict.undefined)
        is_numeric = verdict.status == Status.NUMERIC and not self.engine.unknowns.occur_in(self.goal)
        return replace(verdict, reason=phrase_in_words(self.engine, verdict.reason)) if is_numeric else None

    def conclude(self, last: Proof) -> Verdict:
        engine = self.engine
        if engine.model.stated or engine.model.sure:
            self.check_consistency()
        steps = working(engine, self.steps)
        reason = say(
            "Compute each expectation and compare the two sides." if steps else last.reason.template,
            *(() if steps else last.reason.terms),
        )
        premises = (*steps, *self.domain, last) if steps or self.domain else last.premises
        proof = Proof("moments", self.claim, reason, premises, rests_on="" if steps or self.domain else last.rests_on)
        return proved(in_words(engine, proof))

    def check_consistency(self) -> None:
        lemmas = [lemma.reduced for lemma in self.basic]
        sure = self.engine.model.surely(self.engine.model.variables(make("tuple", *self.engine.model.sure)))
        if smt.implies(region_of((*self.facts, *sure, *lemmas)), FALSE, 0.05):
            raise InputError("the hypotheses contradict each other: no law has these moments and bounds")

    def _lemmas(self, sources: tuple[_Source, ...]) -> list[Lemma]:
        found: dict[Node, Lemma] = {}
        subjects = inequalities.subjects_of(self.engine)
        for proof in (proof for source in sources for each in subjects for proof in source(each)):
            reduced = self.engine.quietly(proof.statement)
            if reduced is not None and (key := canonical(reduced)) != TRUE and self.is_usable(proof, reduced):
                found.setdefault(key, Lemma(proof, reduced))
        return list(found.values())

    def is_usable(self, proof: Proof, reduced: Node) -> bool:
        """As a hypothesis it would also assert that it is defined, which Jensen's inequality alone does show."""
        needed = conditions(reduced)
        return (
            proof.rests_on == "Jensen's inequality"
            or all_evident(needed, self.facts)
            or (all(self.is_implied(c, self.basic) for c in needed))
        )

    @cached_property
    def basic(self) -> list[Lemma]:
        self.basic = []
        return self._lemmas(_BASIC)

    @cached_property
    def further(self) -> list[Lemma]:
        return self._lemmas(_FURTHER)

    def is_implied(self, goal: Node, lemmas: list[Lemma], seconds: float = 0.05) -> bool:
        return smt.implies(region_of((*self.facts, *(lemma.reduced for lemma in lemmas))), goal, seconds)

    def by_lemmas(self, goal: Node) -> Proof | None:
        """The basic lemmas, then with one more, then all together, then each with the scalar prover's help."""
        if goal.op == "and":
            parts = [evident(part, self.facts) or self.by_lemmas(part) for part in conjuncts(goal)]
            return Proof("and", goal, say("Each part holds."), tuple(filter(None, parts))) if all(parts) else None
        if self.is_implied(goal, self.basic, 0.1):
            return self.from_lemmas(goal, self.basic)
        spoken = {*self.engine.unknowns.within(goal, *self.facts)}
        near = [lemma for lemma in self.basic if spoken >= {*self.engine.unknowns.within(lemma.reduced)}]
        for lemma in self.further:
            if self.is_implied(goal, [lemma]) or (near and self.is_implied(goal, [*near, lemma])):
                return self.from_lemmas(goal, [*near, lemma])
        for lemma in (*self.further, *self.basic):
            if (proof := self.by_substitution(goal, lemma, near)) is not None:
                return proof
        for chosen in (
            [lemma for lemma in self.further if spoken >= {*self.engine.unknowns.within(lemma.reduced)}],
            self.further,
        ):
            if self.is_implied(goal, [*self.basic, *chosen], 0.4):
                return self.from_lemmas(goal, [*self.basic, *chosen])
        return None

    def from_lemmas(self, goal: Node, lemmas: list[Lemma]) -> Proof:
        """With only those that are needed."""
        for lemma in reversed(lemmas):
            if self.is_implied(goal, fewer := [other for other in lemmas if other is not lemma]):
                lemmas = fewer
        premises = tuple(step for lemma in lemmas for step in self.shown(lemma))
        return Proof("solver", goal, say("This follows by algebra from the lines above."), premises, rests_on="Z3")

    def shown(self, lemma: Lemma) -> list[Proof]:
        written = self.engine.unknowns.written(lemma.reduced)
        if canonical(written) == canonical(self.engine.unknowns.written(lemma.proof.statement)):
            return [lemma.proof]
        return [Proof("expectation", lemma.reduced, say("Compute the expectations."), (lemma.proof,))]

    def by_substitution(self, goal: Node, lemma: Lemma, near: list[Lemma]) -> Proof | None:
        """Put in the lemma's bound for a term that it shares with the claim."""
        if goal.op not in _ORDERINGS or lemma.reduced.op not in _ORDERINGS:
            return None
        margin, spare = expand(slack(goal), self.facts), expand(slack(lemma.reduced), self.facts)
        shared = [
            x for x in dict.fromkeys(margin.walk()) if x.op in ("sum", "erf", "erfc") or self.engine.unknowns.name_of(x)
        ]
        for x in shared:
            mine, theirs = affine(margin, x), affine(spare, x)
            if mine is None or theirs is None or not evident(make("gt", mul(mine[0], theirs[0]), 0), self.facts):
                continue
            rest = simplify(subtract(mine[1], mul(divide(mine[0], theirs[0]), theirs[1])), self.facts)
            remainder = make("gt" if goal.op in ("lt", "gt") else "ge", rest, 0)
            needed = [other for other in near if x not in other.reduced.walk()]
            facts = (*self.facts, *(other.reduced for other in needed))
            if proof := within(0.5, lambda: prove(remainder, facts, rounds=2)):  # noqa: B023
                used = [step for other in (lemma, *needed) for step in self.shown(other)]
                return Proof("bound", goal, say("Put in this bound."), (*used, proof))
        return None

    def pointwise(self) -> Proof | None:
        """An inequality between expectations holds if it does between the random terms themselves."""
        if self.claim.op not in _ORDERINGS:
            return None
        bodies = {step.term: step for step in self.steps if not operands(step.term)[1] and step.term.op in ("E", "P")}
        names = {term: sym(f"#e{i}") for i, term in enumerate(dict.fromkeys(outermost(self.claim))) if term in bodies}
        margin = self.engine.quietly(substitute(self.claim, names))
        if margin is None or not names:
            return None
        polynomial = Expander(lambda node: not node.free.isdisjoint(names.values()), self.facts)(slack(margin))
        random = {name: bodies[term].bodies[0] for term, name in names.items()}
        values = {name: bodies[term].value for term, name in names.items()}
        parts = [size * (random[m] if m in random else substitute(m, values)) for m, size in polynomial.items()]
        inner = make(self.claim.op.replace("l", "g"), make("add", *parts, 0 * ONE), 0)
        facts: Facts = self.engine.facts_about(inner, self.engine.scope)
        proof = within(1.0, lambda: prove(canonical(inner), facts, rounds=2))
        reason = say("The inequality holds at every outcome, so it holds on average.")
        return None if proof is None else Proof("monotonicity", self.goal, reason, (proof,))
