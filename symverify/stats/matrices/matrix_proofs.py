"""Proofs about matrices: by the normal form, then as a scalar problem in the atoms."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symverify.budget import memo
from symverify.core import matrix_rules as rules
from symverify.core.algebra import canonical, is_whole
from symverify.core.no_method import Uncovered
from symverify.core.proof import Proof, by, of_each_part
from symverify.elaboration.array_terms import (
    DIAGONAL,
    INJECTIVE,
    INVERTIBLE,
    SCALAR,
    SEMIDEFINITE,
    Shape,
    first_moments,
    has,
    shape,
    symbols,
    transposed,
    written,
)
from symverify.prover import smt
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import is_zero
from symverify.prover.prove import prove
from symverify.prover.region import Region
from symverify.stats.matrices.contraction import probe
from symverify.stats.matrices.matrix_problem import Problem
from symverify.stats.matrices.norm_inequalities import Lemma, Lemmas
from symverify.stats.matrices.quadratic_extrema import degree
from symverify.stats.matrices.random_vectors import AVERAGES
from symverify.stats.matrices.word_polynomials import Normalizer
from symverify.stats.matrices.words import Algebra, Polynomial, identity
from symverify.syntax.errors import InputError
from symverify.syntax.tree import (
    CONNECTIVES,
    FALSE,
    FUNCTIONS,
    ONE,
    ZERO,
    Facts,
    Node,
    all_of,
    conjuncts,
    make,
    ordered,
)

_COMPLETIONS = 3
_SECONDS = 0.25
# The normal form has rules of its own for these.
_REWRITTEN = ("grad", "E", "Cov", "sum", "trace")
# What stands in one case of a hypothesis need not be defined in the others.
_PARTIAL = ("inverse", "half", "div", "pow", "provided", "grad", *FUNCTIONS)


class Prover:
    """A proof holds where the claim is defined, which `provisos` tries to show."""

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

    def provisos(self) -> tuple[list[Proof], Facts]:
        """After a proof: the conditions that hold, and those left open. Each is proved without those outside it."""
        needs = {need: self._scalar(need, thorough=True) for need in list(self.normalizer.needs)}
        unproved = [self._shown(need) for need, proof in needs.items() if proof is None]
        doubts = [written(doubt) for doubt in self._inverses.doubts]
        return list(filter(None, needs.values())), (*doubts, *unproved, *self.normalizer.moments)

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

    def _normal_form(self, goal: Node, common: Node) -> Proof:
        gaussian = any(law.gaussian for law in self.problem.laws.of.values()) and self.problem.claim.ops & {"E", "Cov"}
        identities = (*self._inverses.cited, *(["the moments of a Gaussian vector"] if gaussian else []))
        operators = tuple(op for op in _REWRITTEN if op in goal.ops)
        return by(rules.MatrixAlgebra(written(common), operators, identities), written(goal))

    def _by_multiplying(self, goal: Node) -> Proof | None:
        """MN = I shows at once that the square matrix M is invertible and that N is its inverse."""
        for side, other in (goal.args, goal.args[::-1]):
            if side.op == "inverse" and side not in other.walk() and (other.op != "inverse" or side is goal.args[0]):
                product = side.args[0] * other
                if self._vanishes(self.normalizer.polynomial(product).minus(identity(shape(side).rows))):
                    unit = make("identity", shape(side).rows)
                    rule = rules.RightInverse(written(side.args[0]), written(other))
                    return by(rule, written(goal), self._normal_form(make("eq", product, unit), unit))
        return None

    def _by_normal_form(self, goal: Node) -> Proof | None:
        if goal.op == "has" and shape(goal.args[0]) != SCALAR:
            self.normalizer.polynomial(goal.args[0])
            return by(rules.MatrixStructure(), written(goal)) if self._qualities.shows(goal) else None
        if goal.op not in ("eq", "le", "ge"):
            return None
        left, right = map(self.normalizer.polynomial, goal.args)
        if not self._vanishes(left.minus(right)):
            return None
        return self._normal_form(goal, self.algebra.node(self.algebra.tidy(left)))

    def _by_estimates(self, goal: Node, thorough: bool) -> Proof | None:
        if goal.op == "has" and shape(goal.args[0]) != SCALAR:
            return self._by_quadratic_form(goal) if thorough and goal.name != DIAGONAL else None
        proof = self._scalar(self.normalizer.formula(goal), thorough=thorough)
        return proof and replace(proof, statement=written(goal))

    def _by_quadratic_form(self, goal: Node) -> Proof | None:
        """The symmetry that definiteness includes is a goal of its own."""
        x = goal.args[0]
        self.algebra.letter(v := probe(self.algebra, Shape(shape(x).columns, ONE)))
        forms = [make("inner", x * v, x * v)] if goal.name in (INVERTIBLE, INJECTIVE) else []
        forms += [make("inner", v, x * v)] if shape(x).rows == shape(x).columns else []
        for form in forms:
            positive = make("ge" if goal.name == SEMIDEFINITE else "gt", form, 0)
            claim = make("or", make("le", make("inner", v, v), 0), positive) if positive.op == "gt" else positive
            if (proof := self._scalar(self.normalizer.formula(claim), thorough=True)) is not None:
                return by(rules.SignOfForm(written(v)), written(goal), proof)
        return None

    def _scalar(self, goal: Node, *, thorough: bool) -> Proof | None:
        """Of a formula in the atoms."""
        region = self._region()
        if region.shows(goal):
            return self._from(goal, [])
        lemmas = Lemmas(self.normalizer, all_of([goal, *region.facts]))
        signs = list(dict.fromkeys([*lemmas.signs(), *lemmas.norms()]))
        signed = region.given(*[lemma.formula for lemma in signs])
        _refuse_if_empty(signed)
        if evident(goal, signed):
            return self._from(goal, _fewest(goal, region, signs))
        if not thorough:
            return None
        squares, products = list(dict.fromkeys(lemmas.squares())), list(dict.fromkeys(lemmas.products()))
        singles = dict.fromkeys([*sorted(products, key=lambda lemma: lemma.formula.size)[:1], *products[:12]])
        for extra in (squares, *([lemma] for lemma in singles), products, squares + products):
            seconds = _SECONDS / 2 if len(extra) == 1 else _SECONDS
            if extra and smt.implies(signed.given(*[lemma.formula for lemma in extra]), goal, seconds):
                return self._from(goal, _fewest(goal, signed, extra)).provided(*map(self._step, signs))
        proof = None if smt.is_algebraic(canonical(goal)) else prove(goal, signed.facts)
        return proof and self._from(goal, signs).provided(proof.map(self._shown))

    def _from(self, goal: Node, lemmas: list[Lemma]) -> Proof:
        reduced = self._shown(goal)
        return by(rules.InnerProducts(reduced, tuple(self._inverses.cited)), reduced, *map(self._step, lemmas))

    def _step(self, lemma: Lemma) -> Proof:
        arrays = tuple(written(x if isinstance(x, Node) else self.algebra.node(x)) for x in lemma.arrays)
        return by(lemma.fact(arrays), self._shown(lemma.formula))

    def _gaussian(self, goal: Node, thorough: bool) -> Proof | None:
        """An affine function of independent Gaussian vectors is Gaussian."""
        x, mean, spread = goal.args
        laws, random = self.problem.laws.of, {y for y in symbols(x) if y in self.problem.laws.of}
        if goal.name or not self.problem.laws.are_independent(random) or not all(laws[y].gaussian for y in random):
            return None
        if degree(x, random) > 1 or any(y in laws for part in (mean, spread) for y in symbols(part)):
            return None
        steps = [self._goal(moment, thorough) for moment in first_moments(goal)]
        rule = rules.AffineGaussian(tuple(map(written, ordered(random))))
        claim = make("sim", written(x), make("law", written(mean), written(spread), name="Normal"))
        return by(rule, claim, *filter(None, steps)) if all(steps) else None


@memo
def _refuse_if_empty(region: Region) -> None:
    if smt.implies(region, FALSE, _SECONDS / 25):
        raise InputError("the assumptions contradict each other")


def _fewest(goal: Node, region: Region, lemmas: list[Lemma]) -> list[Lemma]:
    """A single lemma if one is enough."""
    if len(lemmas) > 1:
        for lemma in lemmas[:12]:
            if smt.implies(region.given(lemma.formula), goal, 0.005):
                return [lemma]
    return lemmas


def _is_rational(value: Node) -> bool:
    return value.ops <= {"num", "sym", "add", "mul", "pow"} and all(
        is_whole(part.args[1]) for part in value.walk() if part.op == "pow"
    )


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
