"""Lemmas about all laws, reduced to facts about the unknown moments, and the search for those that a goal needs."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from symverify.budget import within
from symverify.core.algebra import canonical, divide, mul, subtract
from symverify.core.domain import conditions
from symverify.core.logic import elementary, negation, slack
from symverify.core.probability_rules import AlgebraOfMoments, BoundOnMoment, ConvexMean, ReducedLemma
from symverify.core.proof import Proof, by, of_each_part
from symverify.prover import smt
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import expand, region_of, simplify
from symverify.prover.prove import prove
from symverify.prover.unknowns_solved import affine
from symverify.stats.random import moment_inequalities
from symverify.stats.random.expectation import Expectations
from symverify.stats.random.moment_inequalities import Subjects
from symverify.stats.random.moment_table import Step
from symverify.stats.random.tails import exponential_tails, polynomial_tails
from symverify.syntax.errors import InputError
from symverify.syntax.tree import FALSE, INEQUALITIES, TRUE, Facts, Node, make

_Source = Callable[[Subjects], Iterator[Proof]]
# Those with an exponential in them come first for a goal that has one.
_EXPONENTIAL: tuple[_Source, ...] = (exponential_tails, moment_inequalities.convexity)
_POLYNOMIAL: tuple[_Source, ...] = (polynomial_tails, moment_inequalities.norms, moment_inequalities.covariances)


class Lemma(NamedTuple):
    proof: Proof
    reduced: Node


class Lemmas:
    """For the terms of these steps."""

    def __init__(self, engine: Expectations, steps: list[Step], facts: Facts) -> None:
        self.engine, self.facts = engine, facts
        # Where laws alone give every value in closed form, the prover needs no help but with tails.
        is_open = any(engine.unknowns.occur_in(step.value) or "sum" in step.value.ops for step in steps)
        self.is_determined = not engine.model.stated and not is_open
        self._found: dict[_Source, list[Lemma]] = {}
        self.subjects = moment_inequalities.subjects_of(engine, steps)

    def stated_by(self, *sources: _Source) -> Iterator[Lemma]:
        """Those whose expectations exist, once each."""
        seen = {TRUE}
        for proof in (proof for source in sources for each in self.subjects for proof in source(each)):
            reduced = self.engine.quietly(proof.statement)
            if reduced is not None and canonical(reduced) not in seen:
                seen.add(canonical(reduced))
                yield Lemma(proof, reduced)

    @cached_property
    def basic(self) -> list[Lemma]:
        found = (
            ()
            if self.is_determined
            else self.stated_by(moment_inequalities.variances, moment_inequalities.signs, moment_inequalities.cells)
        )
        return [lemma for lemma in found if self._is_defined(lemma, [])]

    def of(self, *sources: _Source) -> Iterator[Lemma]:
        """Each source is worked out only when it is reached, and once."""
        for source in sources:
            if source not in self._found:
                self._found[source] = [lemma for lemma in self.stated_by(source) if self._is_defined(lemma, self.basic)]
            yield from self._found[source]

    def _is_defined(self, lemma: Lemma, known: list[Lemma]) -> bool:
        """A fact also asserts that its terms are defined. Jensen's inequality does show that."""
        needed = () if isinstance(lemma.proof.rule, ConvexMean) else conditions(lemma.reduced)
        return all(evident(condition, self.facts) or self.imply(condition, known) for condition in needed)

    def imply(self, goal: Node, lemmas: Iterable[Lemma], seconds: float = 0.05) -> bool:
        return smt.implies(region_of((*self.facts, *(lemma.reduced for lemma in lemmas))), goal, seconds)

    def check_consistency(self, lemmas: Iterable[Lemma]) -> None:
        if self.imply(FALSE, lemmas):
            raise InputError("the hypotheses contradict each other: no law has these moments and bounds")

    def _about(self, goal: Node, lemmas: list[Lemma]) -> list[Lemma]:
        """Those that bring in no further unknown."""
        within = self.engine.unknowns.within
        return [lemma for lemma in lemmas if {*within(lemma.reduced)} <= {*within(goal, *self.facts)}]

    def prove(self, goal: Node) -> Proof | None:
        """From the basic lemmas, then with one more, then from all together."""
        if goal.op == "and":
            return of_each_part(goal, (evident(part, self.facts) or self.prove(part) for part in goal.args))
        if (proof := self._from(goal, self.basic, 0.1)) is not None:
            return proof
        model = self.engine.model
        if goal.op == "eq" and not (model.stated or model.sure):
            return None  # bounds pin a value down only with the help of a hypothesis
        sources = _EXPONENTIAL + _POLYNOMIAL if "exp" in canonical(goal).ops else _POLYNOMIAL + _EXPONENTIAL
        sources = (polynomial_tails, exponential_tails) if self.is_determined else sources
        for lemma in self.of(*sources):
            if proof := self._from(goal, [lemma]) or self._by_substitution(goal, lemma, rounds=0):
                return proof
        further = list(self.of(*sources))
        return None if self._is_hopeless(goal, further) else next(filter(None, self._harder(goal, further)), None)

    def _harder(self, goal: Node, further: list[Lemma]) -> Iterator[Proof | None]:
        yield from (self._from(goal, [*self._near(goal, lemma), lemma]) for lemma in further)
        yield from (self._by_substitution(goal, lemma, rounds=2) for lemma in (*further, *self.basic))
        yield self._from(goal, self.basic + self._about(goal, further), 0.4)
        yield self._from(goal, self.basic + further, 0.4)

    def _is_hopeless(self, goal: Node, further: list[Lemma]) -> bool:
        """Z3 sees all of it, and finds the goal false where every lemma holds."""
        known = (*self.facts, *(lemma.reduced for lemma in (*self.basic, *further)))
        is_algebraic = all(smt.is_algebraic(canonical(formula)) for formula in (goal, *known) if formula.op != "in")
        return is_algebraic and smt.satisfiable(region_of(known), [negation(elementary(goal))], 0.05) is True

    def _near(self, goal: Node, lemma: Lemma) -> list[Lemma]:
        return self._about(make("and", goal, lemma.reduced), self.basic)

    def _from(self, goal: Node, lemmas: list[Lemma], seconds: float = 0.05) -> Proof | None:
        """With only those of the lemmas that are needed."""
        if not self.imply(goal, lemmas, seconds):
            return None
        for lemma in reversed(lemmas):
            if self.imply(goal, fewer := [other for other in lemmas if other is not lemma]):
                lemmas = fewer
        self.check_consistency(lemmas)
        return by(AlgebraOfMoments(), goal, *map(self.shown, lemmas))

    def shown(self, lemma: Lemma) -> Proof:
        written = self.engine.unknowns.written
        if canonical(written(lemma.reduced)) == canonical(written(lemma.proof.statement)):
            return lemma.proof
        return by(ReducedLemma(), lemma.reduced, lemma.proof)

    def _by_substitution(self, goal: Node, lemma: Lemma, *, rounds: int) -> Proof | None:
        """Put in the lemma's bound for a term that it shares with the goal, and leave the rest to the prover."""
        if goal.op not in INEQUALITIES or lemma.reduced.op not in INEQUALITIES:
            return None
        margin, spare = expand(slack(goal), self.facts), expand(slack(lemma.reduced), self.facts)
        for x in dict.fromkeys(margin.walk()):
            if x.op not in ("sum", "erf", "erfc") and not self.engine.unknowns.name_of(x):
                continue
            mine, theirs = affine(margin, x), affine(spare, x)
            if mine is None or theirs is None or not evident(make("gt", mul(mine[0], theirs[0]), 0), self.facts):
                continue
            rest = simplify(subtract(mine[1], mul(divide(mine[0], theirs[0]), theirs[1])), self.facts)
            remainder = make("gt" if goal.op in ("lt", "gt") else "ge", rest, 0)
            helpers = self._about(remainder, self.basic) if rounds else []
            facts = (*self.facts, *(helper.reduced for helper in helpers))
            if proof := within(0.5, partial(prove, remainder, facts, rounds=rounds)):
                self.check_consistency([lemma, *helpers])
                return by(BoundOnMoment(x), goal, *map(self.shown, [lemma, *helpers]), proof)
        return None
