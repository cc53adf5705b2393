"""A risk in one parameter that is an integral or a series with no closed form.

Its values and slopes are rigorous balls. The minimum that they lead to is certified only if the risk is convex.
"""

import math
from fractions import Fraction

from symverify.core.algebra import at, canonical, factors, mul
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.parts import made_weak
from symverify.core.proof import say
from symverify.numeric.balls import Ball, Unknown, ends
from symverify.numeric.evaluate import evaluate
from symverify.prover.calculus.enclosures import numerical
from symverify.prover.conditions import all_evident
from symverify.prover.prove import prove
from symverify.risk.cases import Case, Stuck, given
from symverify.risk.line.cells import cells_of
from symverify.risk.line.charts import Cell
from symverify.risk.line.profile import axis_of
from symverify.risk.several.newton import Basin
from symverify.risk.survey import Goal
from symverify.syntax.tree import INTEGERS, Facts, Node, make, num

OPERATORS = frozenset({"integral", "sum"})
MAX_DIGITS = 32
_GRID = tuple(map(Fraction, ("1/64", "1/4", "1/2", "1", "3/2", "2", "3", "5", "8", "16")))


def value_at(f: Node, x: Node, point: Fraction, bits: int = 256) -> tuple[Fraction, Fraction]:
    def operator(node: Node, _: object) -> Ball:
        if (value := numerical(at(node, x, num(point)), bits // 2)) is None:
            raise Unknown
        return value

    try:
        return ends(evaluate(f, {x: point}, bits, operator))
    except ArithmeticError:
        raise Stuck("{} could not be evaluated", f) from None


def _about(f: Node, x: Node, point: Fraction, bits: int = 48) -> Fraction:
    low, high = value_at(f, x, point, bits)
    return (low + high) / 2


def _slope(node: Node, x: Node) -> Node:
    """Differentiated under the integral sign."""

    def inside(part: Node) -> Node:
        if part.op != "derivative":
            return part.map(inside)
        whole = part.args[0]
        if whole.op not in OPERATORS or any(x in end.free for end in whole.args[2:]):
            raise Stuck("{} could not be differentiated", whole)
        return whole.with_args([_slope(whole.args[0], x), *whole.args[1:]])

    return inside(derivative(node, x))


def _is_convex(term: Node, x: Node, facts: Facts) -> bool:
    """Term by term, and under each integral or sum."""
    if term.op == "add" and not term.ops.isdisjoint(OPERATORS):
        return all(_is_convex(part, x, facts) for part in term.args)
    if whole := next((part for part in factors(term) if part.op in OPERATORS and x in part.free), None):
        weight, (body, y, low, high) = mul(*[part for part in factors(term) if part is not whole]), whole.args
        if weight.free or low.free or high.free or given(()).compare(low, high) >= 0:
            return False
        inside = Cell(low, high).facts(y)
        if whole.op == "sum":
            inside = (make("in", y, INTEGERS), *map(made_weak, inside))
        return _is_convex(mul(weight, body), x, facts + inside)
    slope = derivative(term, x)
    smooth = all_evident(smoothness(term, x) + smoothness(slope, x), facts)
    return smooth and prove(make("ge", derivative(slope, x), 0), facts, rounds=1) is not None


def basin(goal: Goal, case: Case) -> Basin:
    x, f = goal.variables[0], canonical(goal.f)
    gaps = [cell for cell in cells_of(goal.region, axis_of(goal, case)) if not cell.is_point] if f.free == {x} else []
    if len(goal.variables) > 1 or len(gaps) != 1 or gaps[0].free:
        raise Stuck(
            "{} has no closed form, and numerical methods need one parameter on an interval, and no constants", f
        )
    convex, slope = _is_convex(f, x, goal.region), _slope(f, x)
    low, high = gaps[0].hull(case)
    grid = _grid(low, high)
    left, right = _descent(slope, x, grid) if convex else _valley(f, x, grid)
    point = _secant(slope, x, left, right)
    error = max(abs(point), Fraction(1, 1000)) / 10 ** (MAX_DIGITS + 1)
    before, after = (value_at(slope, x, point + side * error) for side in (-1, 1))
    if not before[1] < 0 < after[0]:
        raise Stuck("the minimum of {} could not be enclosed", f)
    value = value_at(f, x, point)
    # Finite values on both sides allow a convex integrand to be differentiated under the sign.
    for end in (left, right):
        value_at(f, x, end, 48)
    why = say(
        "The integrand is convex in {}, so the risk is, and rigorous quadrature shows where its slope changes sign.", x
    )
    return Basin([point], error, (value[0] - error * max(-before[0], after[1]), value[1]), why if convex else None)


def _grid(low: float, high: float) -> list[Fraction]:
    if math.isfinite(high - low):
        return [Fraction(low + (high - low) * k / 20).limit_denominator(10**6) for k in (0.02, *range(1, 20), 19.98)]
    start = Fraction(low if math.isfinite(low) else high if math.isfinite(high) else 0)
    return sorted(p for size in _GRID for side in (1, -1) if low < (p := start + side * size) < high)


def _descent(slope: Node, x: Node, grid: list[Fraction]) -> tuple[Fraction, Fraction]:
    """Two points between which a rising slope changes sign."""
    first, last = -1, len(grid)
    while last - first > 1:
        middle = (first + last) // 2
        first, last = (middle, last) if _about(slope, x, grid[middle]) < 0 else (first, middle)
    if first < 0 or last == len(grid):
        raise Stuck("no interior minimum was found")
    return grid[max(first - 1, 0)], grid[min(last + 1, len(grid) - 1)]


def _valley(f: Node, x: Node, grid: list[Fraction]) -> tuple[Fraction, Fraction]:
    """The neighbours of the lowest point, if the values fall to it and then rise."""
    values = [_about(f, x, point) for point in grid]
    best, noise = values.index(min(values)), 1e-6 * float(max(values) - min(values))
    rises = [(values[i + 1] - values[i]) * (1 if i >= best else -1) for i in range(len(grid) - 1)]
    if best in (0, len(grid) - 1) or min(rises) < -noise or min(values[0], values[-1]) < values[best] + noise:
        raise Stuck("the values of {} do not show a single minimum", f)
    return grid[best - 1], grid[best + 1]


def _secant(slope: Node, x: Node, left: Fraction, right: Fraction) -> Fraction:
    """More bits are spent as the steps shrink."""
    older, newer = [(point, _about(slope, x, point)) for point in (left, right)]
    for _ in range(40):
        if newer[1] == older[1]:
            break
        step = newer[1] * (newer[0] - older[0]) / (newer[1] - older[1])
        point = Fraction(round((newer[0] - step) * 2**160), 2**160)
        if (size := abs(float(step))) < 1e-26:
            return point
        point = point if left < point < right else (newer[0] + older[0]) / 2
        older, newer = newer, (point, _about(slope, x, point, 256 if size < 1e-3 else 96))
    raise Stuck("the search for a zero of {} did not converge", slope)
