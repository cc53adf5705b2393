"""Proofs about matrices: by the normal form, then as a scalar problem in the atoms."""

from collections.abc import Iterator
from contextlib import suppress

from symverify.budget import memo
from symverify.core.algebra import canonical, is_whole
from symverify.core.parts import chained
from symverify.core.proof import Proof, of_each_part, say
from symverify.elaboration.array_terms import (
    DIAGONAL,
    INJECTIVE,
    INVERTIBLE,
    SCALAR,
    SEMIDEFINITE,
    Shape,
    first_moments,
    has,
    is_internal,
    shape,
    symbols,
    transposed,
    written,
)
from symverify.prover import smt
from symverify.prover.conditions import evident
from symverify.prover.normal import is_zero
from symverify.prover.prove import prove
from symverify.prover.region import Region
from symverify.stats.errors import Uncovered
from symverify.stats.matrices.contraction import probe
from symverify.stats.matrices.inequalities import Lemma, Lemmas
from symverify.stats.matrices.laws import AVERAGES
from symverify.stats.matrices.normal import Normalizer
from symverify.stats.matrices.optimum import degree
from symverify.stats.matrices.problem import Problem
from symverify.stats.matrices.words import Algebra, Polynomial, identity
from symverify.syntax.errors import InputError
from symverify.syntax.tree import CONNECTIVES, FALSE, FUNCTIONS, ONE, ZERO, Facts, Node, all_of, conjuncts, make

_COMPLETIONS = 3
_SECONDS = 0.25
# What stands in one case of a hypothesis need not be defined in the others.
_PARTIAL = ("inverse", "half", "div", "pow", "provided", "grad", *FUNCTIONS)


class Prover:
    """`provisos` lists what a proof took on trust, to make the claim defined."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        averaged = not all_of((problem.claim, *problem.facts)).ops.isdisjoint(AVERAGES)
        self.algebra = Algebra(Region.of(()))
        self.normalizer = Normalizer(self.algebra, problem.laws, averaged)
        self._inverses, self._qualities = self.normalizer.inverses, self.normalizer.inverses.qualities
        self._scalar_facts: list[Node] = []
        self._learn([part for fact in problem.facts for part in _restated(fact)])

    def _learn(self, facts: list[Node]) -> None:
        normalizer, algebra = self.normalizer, self.algebra
        for fact in sorted(facts, key=_urgency):
            with suppress(Uncovered):
                if fact.op == "has" and shape(fact.args[0]) != SCALAR:
                    self._learn_quality(fact)
                elif fact.op == "eq" and shape(fact.args[0]) != SCALAR:
                    algebra.relate(normalizer.polynomial(fact.args[0] - fact.args[1]))
                elif fact.op not in CONNECTIVES or fact.ops.isdisjoint(_PARTIAL):
                    algebra.region = algebra.region.given(normalizer.formula(fact))
                    self._scalar_facts.append(fact)
        # A hypothesis is defined, so what it needs is granted.
        for doubt in list(self._inverses.doubts):
            self._qualities.state(doubt)
        algebra.region = algebra.region.given(*normalizer.needs)
        _refuse_if_empty(algebra.region)
        for record in (self._inverses.doubts, normalizer.needs, normalizer.moments, normalizer.known):
            record.clear()

    def _learn_quality(self, fact: Node) -> None:
        x, normalizer = fact.args[0], self.normalizer
        self._qualities.state(fact)
        if fact.name == INJECTIVE:
            self.algebra.region = self.algebra.region.given(make("ge", *shape(x)))
        if fact.name == DIAGONAL:
            self.algebra.relate(normalizer.polynomial(transposed(x) - x))
            for other in list(self._qualities.stated[DIAGONAL]):
                if shape(other) == shape(x):
                    self.algebra.relate(normalizer.polynomial(x * other - other * x))

    def proof(self, *, thorough: bool) -> Proof | None:
        goals = conjuncts(self.problem.claim)
        proofs = (self._goal(goal, thorough) for goal in goals)
        return next(proofs) if len(goals) == 1 else of_each_part(written(self.problem.claim), proofs)

    def normal_form(self, term: Node) -> Node:
        """As a person would write it. Only a proof says that it is the value of the term."""
        return self._shown(self.algebra.node(self.algebra.tidy(self.normalizer.polynomial(term))))

    @property
    def provisos(self) -> Facts:
        """Call it after a proof. Each scalar condition is proved without the help of those outside it."""
        unproved = [need for need in list(self.normalizer.needs) if self._scalar(need, thorough=True) is None]
        doubts = [written(doubt) for doubt in self._inverses.doubts]
        return (*doubts, *map(self._shown, unproved), *self.normalizer.moments)

    def _shown(self, value: Node) -> Node:
        return written(self.algebra.spelled(value))

    def _goal(self, goal: Node, thorough: bool) -> Proof | None:
        if goal.op == "normal":
            return self._gaussian(goal, thorough)
        if goal.op == "eq" and (proof := self._by_multiplying(goal)):
            return proof
        proof = self._by_normal_form(goal)
        for _ in range(_COMPLETIONS if thorough else 0):
            if proof is None and self.algebra.complete():
                self.normalizer.known.clear()
                proof = self._by_normal_form(goal)
        return proof or (self._by_estimates(goal, thorough) if thorough or goal.op != "eq" else None)

    def _region(self) -> Region:
        """With the hypotheses in terms of the current atoms."""
        needs = dict(self.normalizer.needs)
        region = self.algebra.region.given(*map(self.normalizer.formula, self._scalar_facts))
        self.normalizer.needs.clear()
        self.normalizer.needs.update(needs)
        return region

    def _vanishes(self, p: Polynomial) -> bool:
        rest = self.algebra.tidy(p).terms.values()
        if not rest:
            return True
        signs = () if all(map(_is_rational, rest)) else Lemmas(self.normalizer, make("tuple", *rest)).signs()
        region = self._region().given(*[lemma.formula for lemma in signs])
        return all(is_zero(coefficient, region) for coefficient in rest)

    def _cited(self) -> str:
        gaussian = any(law.gaussian for law in self.problem.laws.of.values()) and self.problem.claim.ops & {"E", "Cov"}
        return "; ".join([*self._inverses.cited, *(["the moments of a Gaussian vector"] if gaussian else [])])

    def _by_multiplying(self, goal: Node) -> Proof | None:
        """MN = I shows at once that the square matrix M is invertible and that N is its inverse."""
        for side, other in (goal.args, goal.args[::-1]):
            if side.op == "inverse" and side not in other.walk() and (other.op != "inverse" or side is goal.args[0]):
                product = side.args[0] * other
                if self._vanishes(self.normalizer.polynomial(product).minus(identity(shape(side).rows))):
                    check = written(make("eq", product, make("identity", shape(side).rows)))
                    step = Proof("matrix algebra", check, say("Multiply out and cancel."), rests_on=self._cited())
                    return Proof(
                        "inverse", written(goal), say("A right inverse of a square matrix is its inverse."), (step,)
                    )
        return None

    def _by_normal_form(self, goal: Node) -> Proof | None:
        if goal.op == "has" and shape(goal.args[0]) != SCALAR:
            self.normalizer.polynomial(goal.args[0])
            reason = say("This is plain from the hypotheses and the way in which the matrix is built.")
            return Proof("structure", written(goal), reason) if self._qualities.shows(goal) else None
        if goal.op not in ("eq", "le", "ge"):
            return None
        left, right = map(self.normalizer.polynomial, goal.args)
        if not self._vanishes(left.minus(right)):
            return None
        middle = written(self.algebra.node(self.algebra.tidy(left)))
        first, last = map(written, goal.args)
        plain = canonical(middle) in map(canonical, (first, last)) or is_internal(middle)
        links = [make(goal.op, first, last)] if plain else [make("eq", first, middle), make(goal.op, middle, last)]
        return Proof("matrix algebra", chained(*links), say(_method(goal)), rests_on=self._cited())

    def _by_estimates(self, goal: Node, thorough: bool) -> Proof | None:
        if goal.op == "has" and shape(goal.args[0]) != SCALAR:
            return self._by_quadratic_form(goal) if thorough and goal.name != DIAGONAL else None
        used = self._scalar(self.normalizer.formula(goal), thorough=thorough)
        if used is None:
            return None
        steps = [
            Proof("lemma", self._shown(formula), say("By {}." if name[:3] == "the" else "Here {}.", name))
            for formula, name in used
        ]
        steps = [step for step in steps if not is_internal(step.statement)]
        trusted = "; ".join(dict.fromkeys([*self._inverses.cited, *(name for _, name in used), "Z3"]))
        reason = say("Multiplied out, this is an inequality between inner products, which these bounds imply.")
        return Proof("inner products", written(goal), reason, tuple(steps), rests_on=trusted)

    def _by_quadratic_form(self, goal: Node) -> Proof | None:
        """The symmetry that definiteness includes is a goal of its own."""
        x = goal.args[0]
        self.algebra.letter(v := probe(self.algebra, Shape(shape(x).columns, ONE)))
        forms = [make("inner", x * v, x * v)] if goal.name in (INVERTIBLE, INJECTIVE) else []
        forms += [make("inner", v, x * v)] if shape(x).rows == shape(x).columns else []
        for form in forms:
            positive = make("ge" if goal.name == SEMIDEFINITE else "gt", form, 0)
            claim = make("or", make("le", make("inner", v, v), 0), positive) if positive.op == "gt" else positive
            if (used := self._scalar(self.normalizer.formula(claim), thorough=True)) is not None:
                trusted = "; ".join(dict.fromkeys([*(name for _, name in used), "Z3"]))
                reason = say("The quadratic form has the right sign at every vector.")
                return Proof("quadratic form", written(goal), reason, rests_on=trusted)
        return None

    def _scalar(self, goal: Node, *, thorough: bool) -> list[Lemma] | None:
        """The lemmas from which the goal follows."""
        region = self._region()
        if region.shows(goal):
            return []
        lemmas = Lemmas(self.normalizer, all_of([goal, *region.facts]))
        signs = list(dict.fromkeys([*lemmas.signs(), *lemmas.norms()]))
        signed = region.given(*[lemma.formula for lemma in signs])
        _refuse_if_empty(signed)
        if evident(goal, signed):
            return _fewest(goal, region, signs)
        if not thorough:
            return None
        squares, products = list(dict.fromkeys(lemmas.squares())), list(dict.fromkeys(lemmas.products()))
        singles = dict.fromkeys([*sorted(products, key=lambda lemma: lemma.formula.size)[:1], *products[:12]])
        for extra in (squares, *([lemma] for lemma in singles), products, squares + products):
            seconds = _SECONDS / 2 if len(extra) == 1 else _SECONDS
            if extra and smt.implies(signed.given(*[lemma.formula for lemma in extra]), goal, seconds):
                return _fewest(goal, signed, extra)
        return signs if not smt.is_algebraic(canonical(goal)) and prove(goal, signed.facts) else None

    def _gaussian(self, goal: Node, thorough: bool) -> Proof | None:
        """An affine function of independent Gaussian vectors is Gaussian."""
        x, mean, spread = goal.args
        laws, random = self.problem.laws.of, {y for y in symbols(x) if y in self.problem.laws.of}
        if goal.name or not self.problem.laws.are_independent(random) or not all(laws[y].gaussian for y in random):
            return None
        if degree(x, random) > 1 or any(y in laws for part in (mean, spread) for y in symbols(part)):
            return None
        steps = [self._goal(moment, thorough) for moment in first_moments(goal)]
        reason = say("An affine function of a Gaussian vector is Gaussian, with this mean and covariance.")
        claim = make("sim", written(x), make("law", written(mean), written(spread), name="Normal"))
        return Proof("gaussian", claim, reason, tuple(filter(None, steps))) if all(steps) else None


@memo
def _refuse_if_empty(region: Region) -> None:
    if smt.implies(region, FALSE, _SECONDS / 25):
        raise InputError("the assumptions contradict each other")


def _fewest(goal: Node, region: Region, lemmas: list[Lemma]) -> list[Lemma]:
    """A single lemma if one is enough, for the reader's sake."""
    if len(lemmas) > 1:
        for lemma in lemmas[:12]:
            if smt.implies(region.given(lemma.formula), goal, 0.005):
                return [lemma]
    return lemmas


def _is_rational(value: Node) -> bool:
    return value.ops <= {"num", "sym", "add", "mul", "pow"} and all(
        is_whole(part.args[1]) for part in value.walk() if part.op == "pow"
    )


def _method(goal: Node) -> str:
    steps = [
        *(["differentiate by the product rule"] if "grad" in goal.ops else []),
        *(["write each random vector as its mean plus a centred one"] if goal.ops & {"E", "Cov"} else []),
        *(["write the sums as matrix products"] if "sum" in goal.ops else []),
        "multiply out without changing the order of matrices",
        *(["rotate the factors under each trace"] if "trace" in goal.ops else []),
    ]
    return f"{', '.join(steps).capitalize()}, and cancel."


def _urgency(fact: Node) -> tuple[bool, int, int]:
    """Scalars first, then symmetry, which keeps the other rules few; what has an inverse comes last."""
    arrays = any(part.op == "block" for part in fact.walk())
    return "inverse" in fact.ops, arrays + (arrays and fact.op != "eq"), fact.size


def _restated(fact: Node) -> Iterator[Node]:
    """The hypothesis, and the property that it amounts to."""
    yield fact
    if fact.op in ("eq", "ne", "lt", "gt"):
        for side, other in (fact.args, fact.args[::-1]):
            if side.op == "rank" and fact.op == "eq":
                x = side.args[0]
                yield from (has(y, INJECTIVE) for y in (x, transposed(x)) if shape(y).columns == canonical(other))
            if (
                side.op == "det"
                and not other.free
                and canonical(fact.with_args(ZERO if a is side else a for a in fact.args)) == FALSE
            ):
                yield has(side.args[0], INVERTIBLE)
