"""Whether a step, or an edit of it, seems to hold: a fraction of a millisecond in floats. It never proves anything."""

from contextlib import suppress

import numpy as np

from symverify.budget import memo
from symverify.core.named_laws import law_of
from symverify.core.parts import INDEX_LETTERS, ascending, free_in, subterms
from symverify.elaboration.array_readings import Reading
from symverify.elaboration.array_terms import DEFINITE, SEMIDEFINITE, name_of, shape
from symverify.elaboration.customary_names import customs
from symverify.elaboration.running_subscripts import DECLARATIONS, one_by_one
from symverify.elaboration.subscripted_means import unsubscripted
from symverify.elaboration.symbols import family, has_operator, is_symbol
from symverify.elaboration.typed_problem import elaborate
from symverify.models.generic_model import TAME, TRIALS, GenericModel
from symverify.models.number_systems import TRIAL, Array
from symverify.models.value_ranges import Ranges
from symverify.numeric.balls import Unknown
from symverify.numeric.evaluate import holds
from symverify.syntax.tree import BY_CASES, INEQUALITIES, INFINITY, INTEGERS, Facts, Node, conjuncts, make, ordered

_NO_TIES = ("define", "random", "constant", "maps", "subset")


class Sifter:
    """Values for all that a claim leaves open, which serve for edits of the claim too. Put the definitions in first.

    `meets_hypotheses` tells whether every hypothesis holds at the trials that count.
    """

    def __init__(self, claim: Node, facts: Facts) -> None:
        plain = unsubscripted(claim)
        problem = elaborate(plain, tuple(fact for fact in facts if fact.op != "define"))
        self._reading = problem.readings[0] if problem.readings else Reading(problem.claim, problem.facts)
        typed, hypotheses = self._reading.claim, conjuncts(*self._reading.facts, *self._reading.merged)
        hypotheses += tuple(customs(self._reading)) if problem.has_arrays else ()
        parts = list(subterms(typed, *hypotheses))
        sizes = _sizes(parts, hypotheses, self._reading)
        self._model = GenericModel(
            Ranges((*hypotheses, *_discrete(parts, sizes))),
            sizes,
            {part.args[0]: shape(part) for part in parts if part.op == "block"},
            problem.roles.possibly,
            frozenset(_definite(hypotheses)),
        )
        self._admitted = np.ones((TRIALS, 1, 1), bool)
        with np.errstate(all="ignore"):
            self.meets_hypotheses = all([self._admit(fact, typed) for fact in hypotheses])  # noqa: C419
        is_plain = problem.claim == claim and len(problem.readings) == 1 and not self._reading.unread
        # A function of which nothing is said may be meant to be monotone, or convex.
        is_loose = claim.op in INEQUALITIES and "call" in claim.ops
        self._is_literal = self.meets_hypotheses and is_plain and not is_loose and problem.doubt is None

    @property
    def faithful(self) -> bool:
        """Whether nothing that was evaluated so far was approximated by a stand-in."""
        return self._model.faithful

    @property
    def exact(self) -> bool:
        """Whether all that was evaluated so far had values that it can really have, so that a failure is a real one."""
        return self._is_literal and self._model.faithful

    def _admit(self, fact: Node, claim: Node) -> bool:
        """Keep the trials that meet the hypothesis, and tell whether there are any."""
        if fact.op in _NO_TIES or (fact.op == "lt" and fact.args[1] == INFINITY):
            return True
        if not fact.ops.isdisjoint(DECLARATIONS) or has_operator(fact):
            # A law says little of single values, but a law of Bernoulli or a degenerate one may say enough.
            return claim.op == "eq" and not has_operator(claim) and fact.op != "eq"
        faithful, met = self._model.faithful, np.zeros_like(self._admitted)
        with suppress(Unknown):
            truth = np.broadcast_arrays(self._model.root.value(fact) == 1, self._admitted)[0]
            met = self._admitted & truth.reshape(-1, TRIALS, 1, 1).all(axis=0)
        self._model.faithful = faithful
        self._admitted = met if met.any() else self._admitted
        # Only one entry of a sequence was tested, which is enough for an equation.
        is_running = fact.op != "in" and "index" in fact.ops and not fact.free.isdisjoint(INDEX_LETTERS)
        return bool(met.any()) and (claim.op == "eq" or not is_running)

    def sides(self, claim: Node) -> tuple[Array, Array]:
        """In a row, at the trials that count and at which both are defined. An equation is judged at the tame ones."""
        with np.errstate(all="ignore"):
            try:
                if (typed := self._reading.typed(make("eq", *unsubscripted(claim).args))) is None:
                    raise Unknown
                left, right = np.broadcast_arrays(*map(self._model.root.value, typed.args), self._admitted)[:2]
            except (Unknown, OverflowError, ValueError):  # the last for sides of different sizes
                return np.empty(0), np.empty(0)
            counts = np.isfinite(gap := abs(left - right)) & self._admitted
        if claim.op not in INEQUALITIES and np.count_nonzero(tame := counts & TAME) > 2 * left[..., 0, :, :].size:
            counts = tame
        if left.shape[TRIAL + 1 :] != (1, 1) and claim.op not in INEQUALITIES:
            # Arrays are compared where they differ most.
            gap = np.where(np.isnan(gap), 0, gap).reshape(*left.shape[:-2], -1)
            counts &= (np.arange(gap.shape[-1]) == gap.argmax(-1)[..., None]).reshape(left.shape)
        return left[counts], right[counts]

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

    def _are_close(self, left: Array, right: Array) -> Array:
        return np.asarray(abs(left - right) <= self._model.accuracy * (abs(left) + abs(right) + 1e-2))


def _sizes(parts: list[Node], facts: Facts, reading: Reading) -> dict[Node, int]:
    """The sizes of the arrays. A matrix is tall, so that X'X has an inverse, unless the hypotheses say otherwise."""
    shapes = [shape(part) for part in parts if part.op in ("block", "identity", "ones")]
    tall = free_in(*(rows for rows, columns in shapes if columns.free and rows != columns))
    letters = ordered(free_in(*(size for each in shapes for size in each)))
    own = [fact for fact in facts if fact.free and fact.free <= {*letters}]
    choices = [
        {x: 1 if x in reading.narrow else k if x in tall else m for x in letters} for k, m in ((3, 2), (2, 2), (2, 3))
    ]
    return next((sizes for sizes in choices if all(holds(fact, sizes) is not False for fact in own)), choices[0])


def _discrete(parts: list[Node], sizes: dict[Node, int]) -> Facts:
    """Counts, subscripts of entries, and variables that are tested for equality, which has to hold now and then."""
    tests = subterms(*(part for part in parts if part.op in BY_CASES))
    tested = [x for part in tests if part.op in ("eq", "ne") and all(map(is_symbol, part.args)) for x in part.args]
    facts = [make("in", x, INTEGERS) for x in tested]
    for part in parts:
        if part.op == "sim" and (law := law_of(part.args[1])) and law.discrete:
            values = make("set", *(x for x, _ in law.atoms)) if 0 < len(law.atoms) < 3 else INTEGERS
            facts += one_by_one(make("in", part.args[0], values))
        if part.op == "entry":
            for i, size in zip(part.args[1:], shape(part.args[0]), strict=False):
                facts.append(make("in", i, make("set", *range(1, sizes.get(size, 2) + 1))))
    return tuple(facts)


def _definite(facts: Facts) -> list[Node]:
    definite = [fact.args[0] for fact in facts if fact.op == "has" and fact.name in (DEFINITE, SEMIDEFINITE)]
    definite += [x for fact in facts if fact.op == "eq" for x in fact.args if make("transpose", x) in fact.args]
    definite += [fact.args[1].args[-1] for fact in facts if fact.op == "sim" and fact.args[1].name == "Normal"]
    return [family(name_of(x)) for x in definite if x.op == "block"]


@memo
def sifter(claim: Node, facts: Facts) -> Sifter:
    return Sifter(claim, facts)
