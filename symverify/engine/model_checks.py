"""What the engine asks of models, in every reading of a problem. NumPy is imported only when one is built."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from symverify.budget import within
from symverify.core.logic import OPPOSITE, negation
from symverify.core.named_laws import law_of
from symverify.core.parts import free_in, outermost
from symverify.core.proof import say
from symverify.core.status import Status
from symverify.core.verdict import Verdict, undecided
from symverify.elaboration.symbols import has_operator
from symverify.elaboration.typed_problem import OUTCOME, TypedProblem, elaborate
from symverify.engine.calculated import judged
from symverify.engine.property_examples import have_functions, have_light_tails, variance_bounds
from symverify.engine.theories import ELEMENTARY, by_theories
from symverify.numeric.floats import approximate
from symverify.prover.consistency import refuse_contradiction
from symverify.stats.rates.statements import is_asymptotic
from symverify.syntax.errors import InputError
from symverify.syntax.tree import EXTREMA, INEQUALITIES, INFINITY, TRUE, ZERO, Facts, Node, all_of, make, substitute

if TYPE_CHECKING:
    from symverify.models.model_search import ModelSearch

NO_MODEL = undecided("nothing was found that satisfies all the hypotheses; they may contradict each other")
_INFINITARY = EXTREMA | {"sum", "product", "integral", "limit"}
_TURNS = 40
_SECONDS_FOR_MODEL, _SECONDS_TO_DENY = 1.5, 0.25


class ModelChecks:
    """`example` gives values that meet the hypotheses about plain numbers."""

    def __init__(self, problem: TypedProblem, example: Callable[[], Iterable[tuple[Node, Node]]]) -> None:
        if any(map(is_asymptotic, (problem.claim, *problem.facts))):
            # The rules for rates test their own hypotheses, on explicit sequences.
            problem = elaborate(TRUE, tuple(fact for fact in problem.facts if not is_asymptotic(fact)))
        self.problem, self._example = problem, example

    @cached_property
    def _searches(self) -> list[ModelSearch]:
        from symverify.models.model_search import ModelSearch

        hints = {x: approximate(value) for x, value in self._example()}
        return [ModelSearch(self.problem, reading, hints) for reading in self.problem.readings]

    @property
    def is_suspect(self) -> bool:
        """Whether the claim has clearly failed where the hypotheses hold."""
        return any(search.is_suspect for search in self._searches)

    def _in_each_reading(self, attempt: Callable[[ModelSearch], Verdict | None]) -> Verdict | None:
        found = list(map(attempt, self._searches))
        return found[0] if found and all(verdict is not None for verdict in found) else None

    def audit(self) -> Verdict | None:
        return self._audit

    @cached_property
    def _audit(self) -> Verdict | None:
        return self._in_each_reading(lambda search: search.audit())

    def quick_search(self) -> Verdict | None:
        return self._in_each_reading(lambda search: search.counterexample(range(7), range(2)))

    def search(self) -> Verdict | None:
        return self._in_each_reading(lambda search: search.counterexample(range(7, _TURNS), range(2, _TURNS)))

    def can_hold(self) -> bool:
        """Whether the hypotheses have a model. Raises InputError if it is shown that they have none."""
        facts = self.problem.facts
        self._refuse_negative_variance()
        has_values = self._has_values() and self._has_means() and self._has_tails() and self._has_properties()
        if has_values and all(within(_SECONDS_FOR_MODEL, search.has_model) for search in self._searches):
            return True
        refuse_contradiction(() if self.problem.has_arrays else facts)
        for fact in (fact for fact in reversed(facts) if fact.op in OPPOSITE):
            within(_SECONDS_TO_DENY, partial(by_theories, elaborate(fact, facts), thorough=False))
            is_sure = not has_operator(fact) and OUTCOME in self.problem.varies_with(fact)
            if is_sure and not fact.free <= self.problem.roles.letters:
                # A constant in it may have been meant to be random.
                continue
            _denied(make("ge", make("P", fact), 1) if is_sure else fact, tuple(f for f in facts if f is not fact))
        return False

    def _refuse_negative_variance(self) -> None:
        """A model has few entries, and covariances that suit a few may be impossible for all the terms of a sum."""
        facts = self.problem.facts
        if any("index" in term.ops for fact in facts for term in outermost(fact, ("Cov", "Corr"))):
            for variance in outermost(self.problem.claim, ("Var",)):
                if "sum" in variance.ops:
                    _denied(make("ge", variance, 0), facts)

    def _has_means(self) -> bool:
        """A model gives every law all its moments, so the rules say whether a stated one exists under a named law."""
        laws = tuple(fact for fact in self.problem.facts if fact.op == "sim" and fact.args[1].op == "law")
        named = free_in(*(law.args[0] for law in laws))
        others = tuple(fact for fact in self.problem.facts if not has_operator(fact))
        for fact in self.problem.facts if laws and not self.problem.has_arrays else ():
            for mean in outermost(fact, ("E", "Var", "Cov", "Corr")) if fact.op in OPPOSITE else ():
                is_explicit = mean.ops.isdisjoint(("call", "given")) and mean.free & self.problem.roles.letters <= named
                if is_explicit and INFINITY not in fact.args:
                    question = elaborate(make("eq", mean, mean), others)
                    verdict = within(_SECONDS_TO_DENY, partial(by_theories, question, thorough=True))
                    if verdict is None or (verdict.status != Status.PROVED and has_operator(verdict.undefined or mean)):
                        return False
        return True

    def _has_tails(self) -> bool:
        """A model cuts off the tails of a named law, so the rules must show what else is said of its values."""
        facts = self.problem.facts
        stated = [fact for fact in facts if fact.op == "sim" and fact.args[0].op == "sym"]
        laws = {fact.args[0]: law for fact in stated if (law := law_of(fact.args[1])) is not None}
        for fact in facts if not self.problem.has_arrays else ():
            random = fact.free & self.problem.roles.letters
            is_bound = fact.op in INEQUALITIES and not has_operator(fact)
            is_of_term = fact.op == "sim" and fact.args[0].op in ("add", "mul", "div", "pow", "neg")
            if (is_bound or is_of_term) and random <= laws.keys() and not all(laws[x].is_bounded for x in random):
                others = tuple(other for other in facts if other is not fact)
                ask = partial(judged, decide=_by_rules) if is_of_term else _by_rules
                verdict = within(_SECONDS_TO_DENY, partial(ask, fact, others))
                # The law of a term may be what makes its variables dependent.
                is_free = is_of_term and len(random) > 1 and all(other.op != "indep" for other in facts)
                if not is_free and (verdict is None or verdict.status != Status.PROVED):
                    return False
        return True

    def _has_properties(self) -> bool:
        facts = self.problem.facts
        if all(fact.op != "property" for fact in facts):
            return True
        others = tuple(fact for fact in facts if fact.op != "property")
        for bound in variance_bounds(facts):
            if any(bound.args[0].free <= fact.free for fact in others if fact.op == "sim" or has_operator(fact)):
                _denied(bound, others)
            if any("P" in fact.ops and bound.args[0].free <= fact.free for fact in others):
                return False
        numbers = tuple(fact for fact in others if fact.ops <= ELEMENTARY | {"call"})
        return have_light_tails(facts) and have_functions(facts, numbers)

    def _has_values(self) -> bool:
        """A model cuts a series short and samples an infimum, so the rules judge those that are plain numbers."""
        facts, closed = self.problem.facts, list[Node]()
        for fact in (fact for fact in facts if fact.op in OPPOSITE and INFINITY not in fact.args):
            parts = [p for p in outermost(fact, _INFINITARY) if not p.free and p.ops.isdisjoint(("index", "call"))]
            closed += [fact] if parts and substitute(fact, dict.fromkeys(parts, ZERO)).ops <= ELEMENTARY else []
            if fact in closed:
                for part in parts:
                    verdict = within(
                        _SECONDS_TO_DENY, partial(by_theories, elaborate(make("eq", part, 0)), thorough=True)
                    )
                    if verdict is not None and verdict.status == Status.REFUTED and verdict.undefined is not None:
                        raise InputError(str(say("the assumptions contradict each other: {} has no value", part)))
                    if verdict is None or not verdict.decided:
                        return False
        values = {fact.args[0]: fact.args[1] for fact in closed if fact.op == "eq" and fact.args[0].op == "sym"}
        rest = [substitute(fact, values) for fact in facts if fact in closed or fact.ops <= ELEMENTARY]
        tested = [fact for fact in rest if not fact.ops <= ELEMENTARY and fact.args[0] != fact.args[-1]]
        verdict = _denied(all_of(tested), tuple(f for f in rest if f.ops <= ELEMENTARY)) if tested else None
        return not tested or (verdict is not None and verdict.status == Status.REFUTED)


def _by_rules(claim: Node, facts: Facts) -> Verdict:
    return by_theories(elaborate(claim, facts), thorough=True)


def _denied(fact: Node, others: Facts) -> Verdict | None:
    """The verdict on the opposite of a hypothesis. Raises InputError if the others prove that."""
    denial = elaborate(negation(fact), others)
    verdict = within(_SECONDS_TO_DENY, lambda: by_theories(denial, thorough=True)) if denial.doubt is None else None
    if verdict is not None and verdict.status == Status.PROVED:
        raise InputError(str(say("the assumptions contradict each other: the others rule out {}", fact)))
    return verdict
