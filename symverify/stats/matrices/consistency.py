"""Whether some vectors and matrices meet the hypotheses. From hypotheses that none meet, anything would follow."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from symverify.budget import memo, within
from symverify.core.logic import elementary, involves_infinity
from symverify.numeric.evaluate import holds
from symverify.prover.consistency import is_explicit, is_met
from symverify.prover.search import samples
from symverify.stats.errors import Uncovered
from symverify.stats.matrices.diagonal import Diagonals
from symverify.stats.matrices.entries import Entries
from symverify.stats.matrices.laws import AVERAGES, is_open
from symverify.stats.matrices.problem import Problem
from symverify.stats.matrices.search import counterexample
from symverify.stats.matrices.sizing import about_sizes, lengths_of, unrolled
from symverify.stats.matrices.typed import shape, zeros
from symverify.syntax.tree import FALSE, Facts, Node, all_of, conjuncts, make, ordered

_SECONDS = 0.5
_SIZES, _LARGE, _ATTEMPTS = 4, 50, 40


def has_model(problem: Problem, facts: Facts) -> bool:
    """Whether these hypotheses of the problem were seen to hold together, with the laws of its random vectors."""
    facts = tuple(fact for fact in facts if is_explicit(fact) and not involves_infinity(elementary(fact)))
    # Any model of the hypotheses is a counterexample to what is never true.
    never = problem._replace(claim=FALSE, facts=facts)
    # Uncorrelated vectors can have any means, and any covariances that are semidefinite, which is among the facts.
    uncorrelated = all(is_open(cross) or cross == zeros(shape(cross)) for cross in problem.laws.cross.values())
    if uncorrelated and all_of(facts).ops.isdisjoint(AVERAGES):
        lengths = lengths_of(never)
        if _is_solvable(facts, about_sizes(never, lengths), lengths):
            return True
    return within(_SECONDS, lambda: counterexample(never, range(_ATTEMPTS))) is not None


@memo
def _is_solvable(facts: Facts, own: Node, lengths: frozenset[Node]) -> bool:
    """As a question about scalars at a few sizes: first for diagonal matrices, which is cheap, and then for any."""
    large = conjuncts(own, *(make("ge", x, _LARGE) for x in ordered(lengths)))
    points = (*samples(conjuncts(own), ordered(lengths), wanted=_SIZES), *samples(large, wanted=bool(lengths)))
    sizes = [point for point in points if holds(own, point)]
    for entries in (_of_diagonals, _of_all):
        if any(within(_SECONDS, partial(_is_met_at, point, facts, entries)) for point in sizes):
            return True
    return False


def _is_met_at(sizes: dict[Node, Node], facts: Facts, entries: Callable[[Node], Node]) -> bool:
    with suppress(Uncovered):
        return is_met(conjuncts(entries(unrolled(all_of(facts), sizes))))
    return False


def _of_diagonals(formula: Node) -> Node:
    diagonals = Diagonals(formula)
    return all_of([diagonals.formula(formula), diagonals.domain(formula)])


def _of_all(formula: Node) -> Node:
    entries = Entries.of_unknowns(formula)
    return all_of([entries.formula(formula), *entries.needs])
