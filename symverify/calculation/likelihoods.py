"""The likelihood of a sample, as a function of its parameters and of a few statistics."""

from __future__ import annotations

from typing import NamedTuple

from symverify.calculation.isolation import settled
from symverify.calculation.iterated_integrals import Cell
from symverify.calculation.sample_terms import Numbers, monomials, order_statistic, total_of, within
from symverify.calculation.stated_laws import Model, Sample
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core.algebra import add, canonical, mul
from symverify.core.named_laws import POINT
from symverify.syntax.tree import INFINITY, ONE, Facts, Node, make, substitute


class Likelihood(NamedTuple):
    """It is exp(logarithm + constant) where the `constraints` hold, and 0 elsewhere. `written` is the product."""

    written: Node
    logarithm: Node
    constant: Node
    constraints: Facts


def _as_one_formula(cells: tuple[Cell, ...], work: Worksheet) -> Cell | None:
    """Masses at a few numbers, as a product in which each has the indicator of its number for its exponent."""
    points = [cell.conditions[-1] for cell in cells if cell.conditions]
    values = {canonical(point.args[1]) for point in points if point.op == "eq" and point.args[0] == POINT}
    if len(values) < len(cells) or any(value.op != "num" for value in values):
        return None
    if not all(work.holds(make("gt", cell.weight, 0)) for cell in cells):
        return None
    exponents = [make("indicator", point) for point in points[:-1]]
    exponents.append(1 - make("add", 0, *exponents))
    return Cell((), make("mul", *(cell.weight**k for cell, k in zip(cells, exponents, strict=True))))


def likelihood(
    sample: Sample, size: Node, unknown: frozenset[Node], numbers: Numbers, model: Model, work: Worksheet
) -> Likelihood:
    """Of the first so many terms. A sample whose size is 0 stands for the one observation that is its head."""
    cells, is_single = sample.one.cells, sample.size.op == "num" and not sample.size.value
    inside = within(sample, model, work)
    if cells[1:] and (merged := _as_one_formula(cells, inside)) is not None:
        cells = (merged,)
    if size == INFINITY or len(cells) != 1 or not inside.holds(make("gt", cells[0].weight, 0)):
        raise Obstacle("the density of {} was not shown to be one positive formula", sample.head)

    def total(monomial: Node) -> Node:
        return substitute(monomial, {POINT: sample.head}) if is_single else total_of(sample, monomial, size)

    moving, fixed = [], []
    for monomial, coefficient in monomials(make("log", cells[0].weight), inside).items():
        if not monomial.free.isdisjoint(unknown):
            raise Obstacle("the likelihood does not depend on the sample through sums alone")
        if coefficient.free.isdisjoint(unknown):
            fixed.append(mul(coefficient, size if monomial == ONE else total(monomial)))
        else:
            moving.append(mul(coefficient, size if monomial == ONE else numbers.plain(total(monomial))))
    constraints = []
    if any(not condition.free.isdisjoint(unknown) for condition in cells[0].conditions):
        ranges = settled(cells[0].conditions, POINT, work, discrete=sample.one.discrete)
        if len(ranges) != 1 or (not is_single and size != sample.size):
            raise Obstacle("the support of {} is not one interval", sample.head)
        for op, rank, end in (("ge", ONE, ranges[0].low.value), ("le", size, ranges[0].high.value)):
            if not end.free.isdisjoint(unknown):
                extreme = sample.head if is_single else order_statistic(sample, rank)
                constraints.append(make(op, numbers.symbol(extreme), end))
    product = total(cells[0].weight)
    return Likelihood(
        product if is_single else Node("product", product.args), add(*moving), add(*fixed), (*constraints,)
    )
