"""Hypotheses that cannot be solved for a symbol, but are linear in other terms: monomials, or logarithms."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from flint import fmpq, fmpq_mat

from symverify.budget import spend
from symverify.core import rules
from symverify.core.algebra import negate, split_coefficient, terms
from symverify.core.proof import Proof, by
from symverify.prover.conditions import by_solver
from symverify.prover.goal import Goal
from symverify.prover.normal_forms import expand
from symverify.prover.region import POSITIVE, Region
from symverify.prover.signs import possible_signs
from symverify.syntax.tree import COMPARISONS, Node, make, num

_SECONDS = 0.15


def by_combination(goal: Goal) -> Proof | None:
    """An equation that is a sum of rational multiples of the equations among the hypotheses."""
    sides = [fact.args[0] for fact in goal.region.facts if fact.op == "eq"]
    if goal.op != "eq" or not sides:
        return None
    columns = [_monomials(side, goal.region) for side in (*sides, goal.value)]
    monomials = dict.fromkeys(monomial for column in columns for monomial in column)
    spend(len(monomials) * len(columns))
    entries = [column.get(monomial, fmpq(0)) for monomial in monomials for column in columns]
    echelon, rank = fmpq_mat(len(monomials), len(columns), entries).rref()
    parts = []
    for row in echelon.tolist()[:rank]:
        pivot = next(i for i, entry in enumerate(row) if entry)
        if pivot == len(sides):
            return None
        if row[-1]:
            parts.append((num(Fraction(int(row[-1].p), int(row[-1].q))), sides[pivot]))
    return by(rules.LinearCombination(tuple(parts)), goal.statement) if parts else None


def _monomials(value: Node, region: Region) -> dict[Node, fmpq]:
    pairs = map(split_coefficient, terms(expand(value, region)))
    return {monomial: fmpq(*size.as_integer_ratio()) for size, monomial in pairs}


def by_laws_of_logarithms(goal: Goal) -> Proof | None:
    """Z3, once every logarithm is taken apart, and each hypothesis that compares two products has its logarithm."""
    region = goal.region
    stated = [fact for fact in region.facts if fact.op in COMPARISONS and "log" in fact.ops]
    if not stated and "log" not in goal.value.ops:
        return None
    products = tuple(_products(region))
    logs = [make(fact.op, make("log", fact.args[0]) - make("log", fact.args[1]), 0) for fact in products]
    given = tuple(make(fact.op, expand(fact.args[0], region), 0) for fact in (*stated, *logs))
    if not given:
        return None
    # Z3 is quicker without the forms that were replaced.
    rest = tuple(fact for fact in region.facts if fact not in stated)
    proof = by_solver(make(goal.op, expand(goal.value, region), 0), Region.of(rest + given), _SECONDS)
    return proof and by(rules.LawsOfLogarithms(products), goal.statement, replace(proof, given=given))


def _products(region: Region) -> Iterator[Node]:
    """The hypotheses that compare two positive products, but for a bound on one symbol."""
    for fact in region.facts:
        if fact.op in COMPARISONS and "log" not in fact.ops and len(pair := terms(fact.args[0])) == 2:
            if all(split_coefficient(part)[1].op in ("sym", "num") for part in pair):
                continue
            for first, second in (pair, pair[::-1]):
                if all(possible_signs(side, region) == POSITIVE for side in (first, negate(second))):
                    yield make(fact.op, first, negate(second))
