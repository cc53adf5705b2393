"""The search among finite models: for one of the hypotheses, and for one in which the claim fails."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice

import numpy as np

from symverify.budget import within
from symverify.core.parts import subterms
from symverify.core.verdict import Verdict
from symverify.elaboration.array_readings import Reading
from symverify.elaboration.symbols import has_operator
from symverify.elaboration.typed_problem import TypedProblem
from symverify.models.blueprint import Blueprint, Vocabulary
from symverify.models.confirmation import confirmed
from symverify.models.explicit_forms import as_normal, existence, made_explicit, shrunk, weakened
from symverify.models.joint_laws import JointLaw, Style
from symverify.models.number_systems import Array
from symverify.models.solving import Solver
from symverify.numeric.balls import Unknown
from symverify.syntax.tree import Node, num

_UNIVERSES = [tuple(map(Fraction, row.split())) for row in ("1 2", "1 2 3", "0 1", "0 1/2 1", "0 1 -1", "1 2 3 4")]
_STYLES = (
    Style(2, True),
    Style(3, True),
    Style(2, twinned=True),
    Style(2),
    Style(3, True, True),
    Style(5),
    Style(2, True, True),
)
_ITERATIONS, _MANY = 20, 60
_SECONDS_TO_CONFIRM = 0.8


class ModelSearch:
    """For one reading of a problem. `is_suspect` is set once the claim has clearly failed in a faithful model."""

    def __init__(self, problem: TypedProblem, reading: Reading, hints: Mapping[Node, float]) -> None:
        self.problem, self.reading, self.hints = problem, reading, hints
        self.is_suspect = self._has_model = False
        self._moved = frozenset(m.variable for m, found in problem.variations.items() if found.symbols)

    def _words(self, *, strict: bool, small: bool = False, by_means: bool = True, normal: bool = False) -> Vocabulary:
        facts = self.problem.hypotheses(self.reading, strict=strict)
        facts = as_normal(facts) if normal else facts
        roles = self.problem.roles
        claim = weakened(self.reading.claim, facts, roles.letters) if strict else existence(self.reading.claim, facts)
        claim, facts = made_explicit(claim, facts)
        return Vocabulary(
            claim,
            shrunk(facts) if small else facts,
            self.reading,
            roles.random if strict else roles.possibly,
            by_means=by_means,
        )

    @cached_property
    def _strict(self) -> tuple[Vocabulary, Vocabulary]:
        words = self._words(strict=True)
        has_means = any(has_operator(found.value) for found in words.definitions.values())
        return words, self._words(strict=True, by_means=False) if has_means else words

    def _solvers(self, words: Vocabulary, other: Vocabulary | None = None, *, turns: range) -> Iterator[Solver]:
        """The smallest models first. Where there is little else to vary, the same frame is tried from other starts."""
        sizes = list(islice(words.size_choices(words.facts), 3 if words.random and len(words.sizes) < 2 else 5))
        if words.dimensions and len(sizes) > 3 and (ones := dict.fromkeys(words.sizes, num(1))) not in sizes:
            sizes[3 if not words.sets else 0 : 3 if not words.sets else 0] = [ones]
        universes = _UNIVERSES if words.sets or words.tables else _UNIVERSES[:1]
        styles = _STYLES if words.random else _STYLES[:1]
        if sizes:
            for turn in turns:
                # Each list is gone through at its own pace, and the first items of all come often.
                size = sizes[turn % len(sizes)]
                universe = universes[turn // (1 + len(sizes) // 2) % len(universes) if turn % 3 else 0]
                with suppress(Unknown):
                    joint = JointLaw(
                        Blueprint(other if other and turn % 2 else words, size, universe), styles[turn % len(styles)]
                    )
                    yield Solver(joint, self._moved, self.hints, turn)

    def audit(self) -> Verdict | None:
        """Try the claim in a few models of the hypotheses. A failure there is a counterexample once it is confirmed."""
        if self.problem.objection is not None:
            return None
        with np.errstate(all="ignore"):
            for solver in self._solvers(self._words(strict=True, normal=True), turns=range(2)):
                with suppress(Unknown):
                    states = solver.solutions(refuting=False, iterations=_ITERATIONS)
                    self._has_model |= bool(states.shape[1])
                    if states.shape[1] and solver.faithful:
                        states = solver.varied(states)
                        return self._first_confirmed(solver, states[:, solver.fails(states)])
        return None

    def _first_confirmed(self, solver: Solver, states: Array) -> Verdict | None:
        if not solver.faithful or not states.shape[1]:
            return None
        self._has_model = True
        # A rough rule for the means is trusted only with a wide margin, which floats cannot be behind.
        self.is_suspect |= solver.accuracy > 0.01
        if solver.accuracy < 0.01:
            for masses_first in (True, False):
                column = states[:, 0 if masses_first else -1]
                values = partial(solver.simplified, column, masses_first=masses_first)
                found = within(_SECONDS_TO_CONFIRM, partial(confirmed, solver, values, self.reading.claim))
                if found is not None:
                    self.is_suspect = True
                    return found
        return None

    def counterexample(self, by_luck: range, by_newton: range) -> Verdict | None:
        """In the frames with these numbers. Luck is the cheaper, so it is tried first."""
        if self.problem.objection is not None:
            return None
        with np.errstate(all="ignore"):
            for turns, iterations in ((by_luck, 0), (by_newton, _ITERATIONS)):
                for solver in (s for s in self._solvers(*self._strict, turns=turns) if s.joint.is_exact and s.faithful):
                    with suppress(Unknown):
                        states = solver.solutions(refuting=True, iterations=iterations)
                        if (found := self._first_confirmed(solver, states)) is not None:
                            return found
        return None

    def has_model(self) -> bool:
        """Whether all the hypotheses were seen to hold together, in floats.

        Where sizes must be large, that they are is left out, and a law with infinitely many values that has to depend
        on another variable keeps only its range and three moments.
        """
        if not self._has_model:
            with np.errstate(all="ignore"):
                self._has_model = any(map(_is_solved, self._for_hypotheses()))
        return self._has_model

    def _for_hypotheses(self) -> Iterator[Solver]:
        words, small = self._words(strict=False), self._words(strict=False, small=True)
        if small.facts != words.facts:
            yield from self._solvers(words, turns=range(1))
            words = small
        yield from self._solvers(words, turns=range(14))
        if (
            words.sizes
            and not words.random
            and not words.dimensions
            and any(p.op == "sum" for p in subterms(*words.facts))
        ):
            words = self._words(strict=False)
            joint = JointLaw(Blueprint(words, dict.fromkeys(words.sizes, num(_MANY)), _UNIVERSES[0]), Style())
            yield Solver(joint, self._moved, self.hints, 0)


def _is_solved(solver: Solver) -> bool:
    with suppress(Unknown):
        return bool(solver.solutions(refuting=False, iterations=_ITERATIONS).shape[1])
    return False


def refutation(problem: TypedProblem) -> Verdict | None:
    """A counterexample among the first few models, to a problem that has one reading."""
    if len(problem.readings) != 1 or problem.doubt is not None:
        return None
    return ModelSearch(problem, problem.readings[0], {}).counterexample(range(8), range(8))
