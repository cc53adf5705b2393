"""Named laws as pieces of a density, and the named law that a density, or a multiple of one, belongs to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symverify.calculation.iterated_integrals import Cell, Piece
from symverify.calculation.worksheet import Worksheet
from symverify.core.algebra import canonical, is_whole
from symverify.core.derivative import derivative
from symverify.core.named_laws import POINT, Law, law_of
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.limits import infinite
from symverify.prover.normal_forms import coefficients
from symverify.syntax.tree import HALF, INTEGERS, ONE, ZERO, Node, make, substitute


def density_of(law: Law, x: Node) -> Node | None:
    if law.node.name == "Bernoulli":
        return law.node.args[0] ** x * (1 - law.node.args[0]) ** (1 - x)
    density = law.formula("density")
    return density and substitute(density, {POINT: x})


def cells_of(law: Law, x: Node) -> tuple[Cell, ...]:
    if (density := density_of(law, x)) is not None:
        return (Cell(Range(x, *law.ends, law.discrete).facts, density),)
    whole = (make("in", x, INTEGERS),) if all(is_whole(value) for value, _ in law.atoms) else ()
    return tuple(Cell((*whole, make("eq", x, value)), mass) for value, mass in law.atoms)


def named(pieces: Sequence[Piece], work: Worksheet) -> Law | None:
    """Positive functions on one range are proportional if their logarithms have the same derivative, or steps."""
    if len(pieces) != 1:
        return None
    over, formula = pieces[0]
    inside = work.knowing(*over.facts)
    if not inside.holds(make("gt", formula, 0)):
        return None
    if over.whole and not infinite(over.high):
        inside = inside.knowing(make("le", over.x + 1, over.high))
    growth = inside.tidy(_growth(formula, over))
    for guess in (_of_masses if over.whole else _of_density)(growth, over, inside):
        law = law_of(work.tidy(guess)) if over.x not in guess.free else None
        if law is None or not all(map(work.equal, law.ends, (over.low, over.high))):
            continue
        own = _growth(density_of(law, over.x) or ZERO, over)
        if all(map(work.holds, law.valid)) and inside.equal(growth, own):
            return law
    return None


def _growth(formula: Node, over: Range) -> Node:
    return (substitute(formula, {over.x: over.x + 1}) if over.whole else derivative(formula, over.x)) / formula


def _law(name: str, *parameters: Node) -> Node:
    return make("law", *parameters, name=name)


def _line(term: Node, x: Node, work: Worksheet) -> tuple[Node, Node] | None:
    """The intercept and the derivative."""
    found = coefficients(work.tidy(term), x, work.facts)
    return None if found is None or found[2:] else (found[0], found[1] if found[1:] else ZERO)


def _of_density(deriv: Node, over: Range, work: Worksheet) -> Iterator[Node]:
    x = over.x
    if over.finite:
        yield _law("Uniform", over.low, over.high)
        if line := _line(deriv * x * (1 - x), x, work):
            yield _law("Beta", line[0] + 1, 1 - line[0] - line[1])
    elif over.low == ZERO:
        if (line := _line(deriv * x, x, work)) and line[1] != ZERO:
            shape, rate = work.tidy(line[0] + 1), work.tidy(-line[1])
            if shape == ONE:
                yield _law("Exponential", rate)
            if rate == HALF and work.holds(make("in", 2 * shape, INTEGERS)):
                yield _law("ChiSquared", 2 * shape)
            yield _law("Gamma", shape, rate)
        elif (line := _line(deriv * x + 1, make("log", x), work)) and line[1] != ZERO:
            yield _law("LogNormal", -line[0] / line[1], -1 / line[1])
    elif (line := _line(deriv, x, work)) and line[1] != ZERO:
        yield _law("Normal", -line[0] / line[1], -1 / line[1])
    elif canonical(deriv) != ZERO:
        # For the Cauchy law, -2/derivative is (x - m) + s^2/(x - m).
        yield _law("Cauchy", ZERO, work.tidy(-2 * x / deriv - x**2) ** HALF)
        if (line := _line(-x / deriv, x**2, work)) and line[1] != ZERO:
            yield _law("StudentT", line[0] / line[1])


def _of_masses(ratio: Node, over: Range, work: Worksheet) -> Iterator[Node]:
    x = over.x
    if over.finite:
        if (over.low, over.high) == (ZERO, ONE):
            odds = substitute(ratio, {x: ZERO})
            yield _law("Bernoulli", odds / (1 + odds))
        odds = work.tidy(ratio * (x + 1) / (over.high - x))
        yield _law("Binomial", over.high, work.tidy(odds / (1 + odds)))
        yield _law("DiscreteUniform", over.low, over.high)
        return
    yield _law("Geometric", 1 - ratio)
    if line := _line(ratio * (x + 1), x, work):
        yield _law("Poisson", line[0]) if line[1] == ZERO else _law("NegativeBinomial", line[0] / line[1], 1 - line[1])
