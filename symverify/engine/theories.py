"""The theories that a claim is offered to. Each is imported only when a claim may be one of its own."""

from collections.abc import Iterator
from typing import Protocol

from symverify.core.derivative import may_depend
from symverify.core.status import Status
from symverify.core.verdict import Verdict, undecided
from symverify.elaboration.running_subscripts import recurrences
from symverify.elaboration.typed_problem import TypedProblem
from symverify.prover.entries import instantiated
from symverify.prover.real_claims import decide_real
from symverify.stats import rates
from symverify.syntax.tree import (
    BINDERS,
    COMPARISONS,
    CONNECTIVES,
    EXTREMA,
    FUNCTIONS,
    OPERATIONS,
    TRUE,
    Node,
    is_formula,
)

_ON_NUMBERS = COMPARISONS | set(FUNCTIONS) | OPERATIONS
_SETS = ("interval", "set", "union", "intersection", "setminus")
ELEMENTARY = _ON_NUMBERS | CONNECTIVES | {"num", "sym", "const", "in", "notin", "piecewise", "indicator", *_SETS}
_SCALAR = ELEMENTARY | (BINDERS - EXTREMA - {"exists", "setof"}) | {"derivative", "dots", "index", "call"}


class Theory(Protocol):
    """Rules of proof for some operators. Sorts, shapes and what is random are read from the problem."""

    def applies(self, problem: TypedProblem) -> bool: ...

    def decide(self, problem: TypedProblem, *, thorough: bool) -> Verdict:
        """By the cheap rules alone, unless `thorough`. Whether the hypotheses have a model is left to the engine.

        Raises InputError if the rules show that they contradict each other.
        """


class _Extrema:
    """Of explicit functions of real numbers."""

    def applies(self, problem: TypedProblem) -> bool:
        if problem.claim.ops.isdisjoint(EXTREMA):
            return False
        from symverify.risk import extrema

        return extrema.applies(problem.claim, problem.facts)

    def decide(self, problem: TypedProblem, *, thorough: bool) -> Verdict:
        from symverify.risk import extrema

        return extrema.decide_extrema(problem.claim, problem.facts) if thorough else _LATER


class _Scalars:
    def applies(self, problem: TypedProblem) -> bool:
        return _foreign(problem.claim) is None

    def decide(self, problem: TypedProblem, *, thorough: bool) -> Verdict:
        claim, facts = problem.claim, problem.facts
        if not thorough:
            return _LATER
        verdict = decide_real(claim, facts if claim.ops & BINDERS else instantiated(claim, facts))
        if verdict.status == Status.REFUTED and (fact := next(recurrences(facts), None)) is not None:
            return undecided("it fails if {} holds at one value only, but that may be meant for all", fact)
        return verdict


_LATER = undecided("no method was quick enough")


def is_plain(node: Node) -> bool:
    """About real numbers only, with no name that could stand for a vector or a set."""
    if not node.ops <= _SCALAR or "index" in node.ops or "call" in node.ops:
        return False
    return not any(
        (part.op == "sym" and "\\" in part.name)
        or (part.op in ("in", "notin") and part.args[1].op not in ("const", *_SETS))
        or (part.op in COMPARISONS and any(side.op in _SETS for side in part.args))
        or (part.op in _SETS[2:] and any(side.op == "sym" for side in part.args))
        for part in node.walk()
    )


def _statistical(problem: TypedProblem) -> Iterator[tuple[Theory, bool]]:
    """Each with whether it has the last word, since those after it would take its terms for numbers."""
    if all(map(is_plain, (problem.claim, *problem.facts))):
        return
    from symverify.stats.classes import class_claims as classes

    yield classes, False
    if problem.has_arrays:
        from symverify.stats.matrices import matrix_claims as matrices

        yield matrices, True
    if problem.has_chance:
        from symverify.stats.random import random_claims as random

        yield random, False


def is_statistical(problem: TypedProblem) -> bool:
    """Whether it is about classes, arrays or random variables, of which there are finite models."""
    return not rates.applies(problem) and any(theory.applies(problem) for theory, _ in _statistical(problem))


def suits_models(problem: TypedProblem) -> bool:
    """Whether a model may refute what the theories left open. It would guess at what they declined to:
    the range of an explicit extremum or of a bare sum, and how entries move with a variable that they do not show.
    """
    if is_plain(problem.claim) or _Extrema().applies(problem):
        return False
    return not any(
        (part.op == "sum_over" and part.condition == TRUE)
        or (part.op == "derivative" and "index" in part.body.ops and not may_depend(*part.args))
        for part in problem.claim.walk()
    )


def by_theories(problem: TypedProblem, *, thorough: bool) -> Verdict:
    """The first verdict, or condition that is missing, of a theory that applies."""
    if rates.applies(problem):
        return rates.decide(problem, thorough=thorough)
    first: Verdict | None = None
    general: list[tuple[Theory, bool]] = [(_Extrema(), False), (_Scalars(), False)]
    for theory, is_final in (*_statistical(problem), *general):
        if (
            first is not None
            and isinstance(theory, _Scalars)
            and any(f.op in ("maps", "forall", "sim") for f in problem.facts)
        ):
            # The scalar prover has already been tried, with more to go on.
            break
        if not theory.applies(problem):
            continue
        found = theory.decide(problem, thorough=thorough)
        if found.status == Status.REFUTED and problem.has_chance and (theory, False) in general:
            # The hypotheses on the laws may rule that point out.
            continue
        if found.status != Status.UNDECIDED or found.undefined is not None or is_final:
            return found
        first = found if first is None or isinstance(theory, _Scalars) else first
    return undecided("there is no method for {}", _foreign(problem.claim) or problem.claim) if first is None else first


def _foreign(node: Node) -> Node | None:
    """A part that the scalar prover could only take on trust as a real number."""
    if node.op not in _SCALAR or (node.op in COMPARISONS and any(side.op in _SETS for side in node.args)):
        return node
    if node.op in _ON_NUMBERS and any(map(is_formula, node.args)):
        return node
    inside = [arg for arg in node.args if not node.bound or arg is not node.variable]
    return None if node.op in ("call", "index") else next(filter(None, map(_foreign, inside)), None)
