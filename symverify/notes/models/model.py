"""Whether a comparison seems to hold, where its hypotheses do."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from symverify.budget import memo
from symverify.core.parts import INDEX_LETTERS, INEQUALITIES, ascending, free_in, subterms
from symverify.notes.models.draws import POINTS, TAME, Array, Ranges
from symverify.notes.models.terms import Scope, World
from symverify.notes.names import CHANCE, IDENTITIES, MATRIX_OPERATORS, MOMENTS, arrays, head, is_variable
from symverify.numeric.balls import Unknown
from symverify.syntax.tree import COMPARISONS, INFINITY, INTEGERS, REALS, Facts, Node, make

_INTEGRALS = ("integral", "integral_over")
# What an arbitrary positive matrix of size 1 has.
_GENERIC = ("scalar", "vector", "matrix", "square", "symmetric", "invertible", "diagonal", "positive", "full")
_NO_TIES = ("define", "random", "constant", "maps")


class Model:
    """Values for all that a step leaves open, which serve for edits of the step too.

    If it is `exact`, a failure here is a real one, so that no proof exists. With `unit_sizes`, the sizes of the
    matrices are 1, as the matrices are.
    """

    def __init__(self, claim: Node, facts: Facts, *, unit_sizes: bool = False) -> None:
        self._plain = _without_subscripts(claim)
        written, claim = claim, self._plain(claim)
        vectors = arrays(claim, facts)
        vectors |= IDENTITIES if vectors else set()
        integrals = [part for part in claim.walk() if part.op in _INTEGRALS]
        self._world = World(
            Ranges(facts + _categories(claim)), _randomness(claim, facts), vectors, any(map(_is_abstract, integrals))
        )
        self._scope = Scope(self._world, dict.fromkeys(sizes(claim, facts) if unit_sizes else (), np.ones(1)))
        self._admitted = np.ones(POINTS, bool)
        with np.errstate(all="ignore"):
            met = [self._admit(fact, claim) for fact in facts]
        self.meets_hypotheses = all(met)
        self._is_literal = all(met) and claim is written and not _is_loose(claim, integrals, vectors, unit_sizes)

    @property
    def exact(self) -> bool:
        return self._is_literal and self._world.exact

    def _admit(self, fact: Node, claim: Node) -> bool:
        """Keep the points that meet the hypothesis, and tell whether there are any."""
        if fact.op in _NO_TIES or (fact.op == "lt" and fact.args[1] == INFINITY):
            return True
        if fact.op in ("sim", "iid", "indep") or not fact.ops.isdisjoint(CHANCE):
            # A law says little of single values, but a law of Bernoulli or a degenerate one may say enough.
            return claim.op == "eq" and claim.ops.isdisjoint(CHANCE) and fact.op != "eq"
        if fact.op == "in" and fact.args[1].op not in ("interval", "const"):
            return fact.args[1].op != "argmin" and (fact.args[1].op != "text" or fact.args[1].name.startswith(_GENERIC))
        if fact.op not in COMPARISONS and fact.op not in ("in", "or", "and"):
            return False
        exact, met = self._world.exact, np.zeros(POINTS, bool)
        with suppress(Unknown):
            truth = np.broadcast_arrays(self._scope.truth(fact), self._admitted)[0]
            met = self._admitted & truth.reshape(-1, POINTS).all(axis=0)
        self._world.exact = exact
        self._admitted = met if met.any() else self._admitted
        # Only one entry of a sequence was tested, which is enough for an equation.
        is_running = fact.op != "in" and "index" in fact.ops and not fact.free.isdisjoint(INDEX_LETTERS)
        return bool(met.any()) and (claim.op == "eq" or not is_running)

    def sides(self, claim: Node) -> tuple[Array, Array]:
        """At the points that count and at which both are defined. An equation is judged at the tame ones."""
        with np.errstate(all="ignore"):
            try:
                left, right = (self._scope.value(side) for side in self._plain(claim).args)
            except (Unknown, OverflowError):
                return np.empty(0), np.empty(0)
            counts = np.isfinite(left - right) & self._admitted
        if claim.op not in INEQUALITIES and np.count_nonzero(tame := counts & TAME) > 2:
            counts = tame
        return (left + (nought := np.zeros(counts.shape)))[counts], (right + nought)[counts]

    def holds(self, claim: Node) -> bool | None:
        """None if there is no telling."""
        left, right = self.sides(claim)
        if not len(left):
            return None
        is_close = self._are_close(left, right)
        if claim.op in INEQUALITIES:
            return bool((is_close | (left < right if ascending(claim) is claim.args else left > right)).all())
        share = np.count_nonzero(is_close) / len(left)
        if claim.op == "ne":
            return None if share else True
        return True if share > 0.7 else False if share < 0.4 else None

    def is_identity(self, claim: Node) -> bool:
        """Whether an equation holds at every point, and not only because both sides vanish."""
        left, right = self.sides(make("le", *claim.args))
        return bool(self._are_close(left, right).mean() > 0.95 and (abs(left) > 1e-9).any()) if len(left) else False

    def _are_close(self, left: Array, right: Array) -> NDArray[np.bool_]:
        return np.asarray(abs(left - right) <= self._world.accuracy * (abs(left) + abs(right) + 1e-2))


def _without_subscripts(claim: Node) -> Callable[[Node], Node]:
    """All means are taken under one law."""
    if "opaque" not in claim.ops:
        return lambda node: node
    from symverify.elaboration.subscripted_means import unsubscripted

    return unsubscripted


def _randomness(claim: Node, facts: Facts) -> Callable[[Node], bool]:
    """The variables that a proof would have to treat as random."""
    if claim.ops.isdisjoint(MOMENTS):
        return lambda _: False
    from symverify.elaboration.randomness import roles_of
    from symverify.elaboration.symbols import family

    random = frozenset().union(*roles_of(claim, tuple(fact for fact in facts if fact.op != "define")))
    return lambda x: family(x) in random


def _categories(claim: Node) -> Facts:
    """Variables that are tested for equality have to be equal now and then."""
    tests = [part for side in claim.args for part in side.walk() if part.op in ("indicator", "piecewise")]
    equations = [part for part in subterms(*tests) if part.op in ("eq", "ne") and all(map(is_variable, part.args))]
    return tuple(make("in", x, INTEGERS) for equation in equations for x in equation.args)


def _is_abstract(integral: Node) -> bool:
    return any(
        (part.op == "call" or part.op in CHANCE) and not part.free.isdisjoint(integral.bound)
        for part in integral.walk()
    )


def sizes(claim: Node, facts: Facts) -> frozenset[Node]:
    """The sizes of the matrices, if the step has a trace or a determinant, which may depend on them."""
    vectors = arrays(claim, facts)
    if not any(part.op in ("trace", "det") or (part.op == "abs" and part.free & vectors) for part in claim.walk()):
        return frozenset()
    parts = list(subterms(claim, *facts))
    spaces = [part.args[1] for part in parts if part.op == "pow" and part.args[0] == REALS]
    return free_in(*spaces, *(part.args[-1] for part in parts if part.op == "index" and head(part) in IDENTITIES))


def _is_loose(claim: Node, integrals: list[Node], vectors: set[Node], unit_sizes: bool) -> bool:
    """Whether the step may rest on a tie that the model lacks, as between a vector and its entries."""
    ranges = {part.args[2:] if part.op == "integral" else part.args[2].args[1:] for part in integrals}
    is_analytic = not claim.ops.isdisjoint({"derivative", "gradient"})
    if integrals and (len(ranges) > 1 or is_analytic or not all(map(_is_abstract, integrals))):
        return True
    has_entries = any(part.op == "index" and not part.free <= claim.free for part in claim.walk())
    has_ones = any(part.op == "index" and head(part).op == "num" for part in claim.walk())
    is_matrix = bool(vectors & claim.free) or not claim.ops.isdisjoint(MATRIX_OPERATORS)
    return (
        (is_analytic and "prime" in claim.ops)
        or (is_matrix and (has_entries or has_ones or "\\mathbf{1}" in {x.name for x in claim.free}))
        or (is_matrix and not claim.ops.isdisjoint(MOMENTS))
        or (claim.op in INEQUALITIES and "call" in claim.ops)
    )


@memo
def models(claim: Node, facts: Facts) -> tuple[Model, ...]:
    """The last is the most faithful."""
    generic = Model(claim, facts)
    return (generic, Model(claim, facts, unit_sizes=True)) if sizes(claim, facts) else (generic,)


def seems_true(claim: Node, facts: Facts) -> bool | None:
    """False only if the sides are defined, and fail the comparison, where the hypotheses hold."""
    if claim.op not in COMPARISONS and claim.op != "approx":
        return None
    found = models(claim, facts)
    answers = [model.holds(claim) for model in found]
    return True if any(answers) else False if answers[-1] is False and found[-1].exact else None


def seems_false(claim: Node, facts: Facts) -> bool:
    """Whether it fails as far as can be told, if perhaps only for want of a hypothesis."""
    return claim.op in COMPARISONS and all(model.holds(claim) is False for model in models(claim, facts))


def changes_sign(claim: Node, facts: Facts) -> bool:
    """Whether each side is seen to be the larger somewhere."""
    if "matrix" in claim.ops:
        return False
    left, right = models(claim, facts)[-1].sides(make("le", *claim.args))
    slack = 1e-9 * (abs(left) + abs(right))
    return bool((left < right - slack).any() and (left > right + slack).any())


def is_attainable(claim: Node, condition: Node) -> bool:
    """Whether some point is seen to meet a condition on the terms of the claim."""
    return Model(claim, (condition,)).meets_hypotheses
