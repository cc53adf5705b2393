"""Going through a proof: what each step has to show, and what it means if that cannot be done."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from symverify.budget import within
from symverify.core import rules
from symverify.core.proof import Proof
from symverify.kernel.abbreviations import Abbreviations
from symverify.kernel.consequences import Hypotheses
from symverify.kernel.encoding import Effort
from symverify.kernel.refutation import refutes
from symverify.kernel.regularity import differentiated
from symverify.kernel.semantics import Unreadable, needs, normal, slack
from symverify.syntax.tree import COMPARISONS, ZERO, Node, all_of

# It raises, or calls `doubt`, unless the step's statement holds under the hypotheses.
Check: TypeAlias = Callable[["Replay", Proof, Any, Hypotheses], None]

_EFFORTS = (Effort(0.1, lemmas=False), Effort(0.3), Effort(0.3, integers=True))
_REFUTING_SECONDS = 0.25
_STRONGER = {"gt": ("gt",), "ge": ("gt", "ge", "eq"), "eq": ("eq",), "ne": ("gt", "ne")}


class Invalid(Exception):
    """The step is not of the form that its rule has, or something that it needs is false at a point."""

    def __init__(self, step: Proof) -> None:
        self.step = step


class Replay:
    """`done` and `doubted` hold the `id` of steps. One is replayed if it is in the first and not in the second.

    A step can be found invalid only while the replay `is_strict`, which says that it has all the prover's hypotheses.
    """

    def __init__(
        self, checks: Mapping[type[rules.Rule], Check], abbreviations: Abbreviations, root: Proof, *, is_strict: bool
    ) -> None:
        self._checks, self.abbreviations, self.root = checks, abbreviations, root
        self.done, self.doubted = set[int](), set[int]()
        self._step, self._is_strict = root, is_strict

    def check_of(self, step: Proof) -> Check | None:
        return next((self._checks[kind] for kind in type(step.rule).__mro__ if kind in self._checks), None)

    def has_checks(self, step: Proof) -> bool:
        """Whether no step below is of a trusted kind, which may bring hypotheses of its own."""
        return all(map(self.check_of, step.walk()))

    def replay(self, step: Proof, known: Hypotheses) -> Hypotheses:
        """Check a step whose `given` is among the hypotheses. The result also knows its side conditions."""
        outer, self._step = (self._step, self._is_strict), step
        try:
            if (check := self.check_of(step)) is None:
                raise Unreadable
            for condition in step.conditions:
                self.replay(condition, known.assuming(*condition.given))
                with suppress(Unreadable):
                    if not condition.given and not known.is_plain(condition.statement) and condition.premises:
                        known = known.assuming(condition.statement)
            check(self, step, step.rule, known)
            self.done.add(id(step))
            if id(step) in self.doubted and self.has_checks(step):
                self.reject_if_false(known, self.abbreviations.expand(step.statement))
        except (Unreadable, RecursionError, ArithmeticError):
            # Its premises may have had hypotheses that only it knows of, so none of them can be rejected.
            self.doubt()
            self._is_strict = False
            for premise in step.premises:
                if id(premise) not in self.done:
                    self.replay(premise, known.assuming(*premise.given))
        finally:
            self._step, self._is_strict = outer
        return known

    def doubt(self) -> None:
        self.doubted.add(id(self._step))

    def expect(self, is_well_formed: object) -> None:
        """Only a step about real numbers is held to the form of its rule."""
        if not is_well_formed:
            statement = self._step.statement
            normal(all_of(statement.args[::2]) if statement.op == "forall" else statement)
            raise Invalid(self._step) if self._is_strict else Unreadable

    def shows(self, known: Hypotheses, formula: Node, *efforts: Effort) -> bool:
        discrete = "floor" in formula.ops or any("in" in node.ops for node in (formula, *known.facts))
        return known.holds(formula, *efforts, *_EFFORTS[: (3 if discrete else 2) if self._is_strict else 1])

    def require(self, known: Hypotheses, *formulas: Node, efforts: tuple[Effort, ...] = ()) -> None:
        for formula in formulas:
            if not self.shows(known, formula, *efforts):
                self.doubt()
                self.reject_if_false(known, formula)

    def reject_if_false(self, known: Hypotheses, formula: Node) -> None:
        # A defined name that is still there is no free symbol.
        if not self._is_strict or any(self.abbreviations.heads & node.free for node in (formula, *known.facts)):
            return
        if not known.is_plain(formula) and within(_REFUTING_SECONDS, lambda: refutes(known, formula)):
            raise Invalid(self._step)

    def explicit(self, formula: Node, known: Hypotheses) -> Node:
        """With its derivatives carried out. The rules for that may fail where a derivative exists all the same."""
        formula, smooth = differentiated(formula)
        if not all(self.shows(known, condition) for condition in smooth):
            raise Unreadable
        return formula

    def use(self, premise: Proof, formula: Node, known: Hypotheses, *case: Node) -> Hypotheses:
        """Check the premise, and that it gives the formula in this case. The result is all that is known there."""
        was_strict = self._is_strict
        # Nothing is known of what a trusted step takes for granted.
        self._is_strict &= self.check_of(premise) is not None
        try:
            self.require(known.assuming(*case), *premise.given)
            known = self.replay(premise, known.assuming(*premise.given)).assuming(*case)
            self.deduce(premise.statement, formula, known)
        finally:
            self._is_strict = was_strict
        return known

    def lemma(self, premise: Proof, known: Hypotheses) -> None:
        """Check a premise under its own `given`."""
        was_strict = self._is_strict
        # Nothing is known of what a trusted step takes for granted.
        self._is_strict &= self.check_of(premise) is not None
        try:
            self.replay(premise, known.assuming(*premise.given))
        finally:
            self._is_strict = was_strict

    def deduce(self, fact: Node, formula: Node, known: Hypotheses) -> None:
        if fact == formula:
            return
        fact, formula = (normal(self.explicit(each, known)) for each in (fact, formula))
        if fact.op in COMPARISONS and formula.op in COMPARISONS:
            (had, strong), (wanted, weak) = slack(fact), slack(formula)
            is_defined = all(self.shows(known, condition) for condition in needs(formula))
            if is_defined and strong in _STRONGER[weak] and known.normal_form(had - wanted) == ZERO:
                return
        self.require(known.assuming(fact), formula)
