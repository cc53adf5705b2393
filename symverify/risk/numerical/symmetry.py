"""Exact ties between minimizers that have no closed form: a map is guessed from their digits, and then checked."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product

from symverify.core.algebra import add, at, canonical, subtract
from symverify.core.logic import involves_infinity
from symverify.core.parts import outermost, replaced
from symverify.numeric.tape import OPERATORS, Array
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import is_zero
from symverify.risk.numbers.exact_relations import simple_forms
from symverify.risk.numerical.polishing import Minimum
from symverify.risk.survey import Goal, Point
from symverify.syntax.tree import ZERO, Node, num

_MAX_GUESSES = 30


def _reflections(variables: Point, point: Array, image: Array) -> Iterator[Point]:
    """Each coordinate of the image is plus or minus one of the point, and a simple number."""
    options = []
    for i, wanted in enumerate(image):
        found = [
            (shift, j, side)
            for j, p in enumerate(point)
            for side in (1, -1)
            for shift in islice(simple_forms(float(wanted - side * p)), 1)
        ]
        found.sort(key=lambda option: (option[0] != ZERO, option[1] != i, option[2]))
        options.append(found)
    for choice in islice((c for c in product(*options) if len({j for _, j, _ in c}) == len(c)), _MAX_GUESSES):
        yield tuple(canonical(shift + side * variables[j]) for shift, j, side in choice)


def _slides(variables: Point, found: Minimum) -> Iterator[Point]:
    """Along a flat direction: a translation, or a scaling of some coordinates up and others down."""
    for axis in found.flat[:3]:
        steps = (axis / max(abs(axis))).astype(float)
        yield tuple(canonical(x + Fraction(s).limit_denominator(1000)) for x, s in zip(variables, steps, strict=True))
        rates = steps / (found.near + 1e-300)
        yield tuple(
            canonical(x * Fraction(2) ** round(r / abs(rates).max())) for x, r in zip(variables, rates, strict=True)
        )


def _is_same(left: Node, right: Node, shifts: list[Node], goal: Goal) -> bool:
    """Whether two integrals or sums are equal, as they stand or with the range of one reversed."""
    body, y, low, high = right.args
    if left.op != right.op or left.args[1:] != right.args[1:]:
        return False
    is_line = right.op == "integral" and involves_infinity(low) and involves_infinity(high)
    centres = shifts if is_line else [] if involves_infinity(low + high) else [add(low, high)]
    forms = [body, *[at(body, y, subtract(centre, y)) for centre in centres]]
    return any(is_zero(subtract(left.args[0], form), goal.region) for form in forms)


def symmetries(goal: Goal, found: Minimum, image: Array | None = None) -> Iterator[Point]:
    """Maps of the region into itself that keep the function, and take the minimum to `image` or along a valley."""
    variables, f = goal.variables, canonical(goal.f)
    for guess in _slides(variables, found) if image is None else _reflections(variables, found.point, image):
        moved, shifts = (
            goal.at(f, guess),
            list(dict.fromkeys([ZERO, *[goal.at(p, (num(0),) * len(guess)) for p in guess]])),
        )
        pairs = product(outermost(moved, OPERATORS), outermost(f, OPERATORS))
        moved = canonical(replaced(moved, {new: old for new, old in pairs if _is_same(old, new, shifts, goal)}))
        if all(evident(goal.at(c, guess), goal.region) for c in goal.region) and is_zero(
            subtract(moved, f), goal.region
        ):
            yield guess
