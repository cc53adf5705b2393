"""Rolle's theorem as a method: between the zeros of its derivative a function is monotone, so it has at most one."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from symverify.budget import within
from symverify.core.algebra import add, at, canonical, divide, factors, negate, scale, subtract, terms
from symverify.core.derivative import derivative
from symverify.core.domain import defined_and_continuous, smoothness
from symverify.core.no_method import NoMethod
from symverify.numeric import balls
from symverify.numeric.evaluate import evaluate
from symverify.numeric.floats import approximate, compile_float
from symverify.prover.conditions import evident
from symverify.prover.limits import infinite, limit
from symverify.prover.prove import prove
from symverify.risk.line.charts import Cell, Chart, Stretch, constant, crossing, joined
from symverify.risk.numbers.exact_relations import simple_forms
from symverify.risk.parameter_cases import Case, inherited, settled
from symverify.syntax.tree import INFINITY, ONE, ZERO, Node, make, num, ordered, substitute

# Functions that differentiation removes, once their coefficient is a constant.
_PRIMITIVES = ("log", "erf", "erfc", "atan", "asin", "asinh")
_WAVES = ("sin", "cos")
MAX_DEPTH = 6
_MAX_SIZE = 600
_MAX_ORDER = 6
_MAX_INTERVALS = 1500


def edge(f: Node, x: Node, point: Node, side: int, case: Case) -> Node:
    """The limit of f at a point, from the right if `side` is 1 and from the left if it is -1."""
    if x not in f.free:
        return f
    if not infinite(point) and all(case.holds(at(c, x, point)) for c in defined_and_continuous(f, x)):
        return case.pinned(substitute(f, {x: point}))
    found = _by_taylor(f, x, point, side, case) or _limit(case.pinned(f), x, case.pinned(point), side, case)
    if found is None:
        for symbol in ordered((f.free | point.free) - {x}):
            case.sign(symbol)
        raise NoMethod("the limit of {} as {} tends to {} was not found", f, x, point)
    return found


def _by_taylor(f: Node, x: Node, point: Node, side: int, case: Case) -> Node | None:
    """For a smooth function over a power of the distance to a zero, whose equation a series would not use."""
    step = scale(Fraction(side), subtract(x, point)) if "zero" in point.ops else None
    pole = next((p for p in factors(f) if p.op == "pow" and step in (p.args[0], negate(p.args[0]))), None)
    if pole is None or step is None or pole.args[1].op != "num":
        return None
    order, top = -pole.args[1].value, divide(f, pole)
    if not all(case.holds(at(c, x, point)) for c in smoothness(top, x)):
        return None
    top = top if pole.args[0] == step or order % 2 == 0 else negate(top)
    for k in range(math.floor(order) + 1):
        if sign := case.sign(value := at(top, x, point)):
            return value if k == order else scale(Fraction(sign), INFINITY)
        top = scale(Fraction(side, k + 1), derivative(top, x))
    return ZERO


@inherited
def _limit(f: Node, x: Node, point: Node, side: int, case: Case) -> Node | None:
    found = limit(f, x, point, "+" if side > 0 else "-", case.facts)
    return found and canonical(found.value)


def chart(g: Node, axis: Stretch) -> Chart:
    """For a function that does not factor and cannot be inverted."""
    closed = g.free == {axis.x} and not axis.cell.free
    if closed and waves(g, axis.x):
        return by_bisection(g, axis)
    # No derivative of these is any simpler, but they have classical bounds.
    if "polygamma" in g.ops and axis.depth <= 2 and (found := _by_proof(g, axis)):
        return found
    try:
        return _by_derivative(g, axis)
    except NoMethod:
        if axis.depth > 1:
            raise
        if found := _by_proof(g, axis):
            return found
        if closed and not axis.depth:
            return by_bisection(g, axis)
        raise


def waves(g: Node, x: Node) -> list[Node]:
    return [] if g.ops.isdisjoint(_WAVES) else [part for part in g.walk() if part.op in _WAVES and x in part.free]


def _by_proof(g: Node, axis: Stretch) -> Chart | None:
    facts = axis.case.facts + axis.cell.facts(axis.x)
    seen = Case(facts).seen(g)
    if seen not in ({1}, {-1}):
        return None
    claim = make("gt" if 1 in seen else "lt", g, 0)
    proof = evident(claim, facts) if g.free == {axis.x} else within(0.5, lambda: prove(claim, facts))
    return constant(*seen) if proof else None


def _pivot(g: Node, x: Node) -> Node:
    """What to divide by, so that differentiation removes a term for good."""
    parts = [part for term in terms(g) for part in factors(term) if x in part.free]
    if primitive := next((part for part in parts if part.op in _PRIMITIVES), None):
        coefficient = add(*[divide(term, primitive) for term in terms(g) if primitive in factors(term)])
        return coefficient if x in coefficient.free and primitive not in set(coefficient.walk()) else ONE
    if any(part.op == "pow" and x in part.args[0].free for exp in parts if exp.op == "exp" for part in exp.walk()):
        rest = add(*[term for term in terms(g) if not any(p.op == "exp" and x in p.free for p in factors(term))])
        return rest if x in rest.free else ONE
    return ONE


def _by_derivative(g: Node, axis: Stretch) -> Chart:
    x, case = axis.x, axis.case
    if axis.depth >= MAX_DEPTH or g.size > _MAX_SIZE or g.op in ("derivative", "zero"):
        raise NoMethod("the zeros of {} were not found", g)
    if "derivative" in (deriv := derivative(g, x)).ops:
        raise NoMethod("{} has no derivative in closed form", g)
    deeper, pivot = replace(axis, depth=axis.depth + 1), _pivot(g, x)
    if pivot == ONE or (pivots := deeper.chart(pivot)) == constant(0):
        return _from_derivative(g, g, 1, deeper.chart(deriv), axis)
    # The derivative of g/pivot, but for a square.
    turning = canonical(deriv * pivot - g * derivative(pivot, x))
    parts = []
    for cell, sign in pivots.cells(axis.cell):
        if cell.is_point:
            parts.append((cell, constant(case.sign(at(g, x, cell.low)))))
        else:
            parts.append(
                (cell, _from_derivative(g, divide(g, pivot), sign, deeper.on(cell).chart(turning), axis.on(cell)))
            )
    return joined(parts)


def _from_derivative(g: Node, h: Node, sign: int, deriv: Chart, axis: Stretch) -> Chart:
    """The chart of g, which has the sign of h times `sign`, from the chart of the derivative of h."""
    parts = []
    for cell, trend in deriv.cells(axis.cell):
        if cell.is_point or not trend:
            parts.append((cell, constant(axis.case.sign(at(g, axis.x, cell.inner())))))
        else:
            parts.append((cell, monotone_chart(g, h, sign, trend, axis.on(cell))))
    return joined(parts)


def monotone_chart(g: Node, h: Node, sign: int, trend: int, axis: Stretch) -> Chart:
    """The chart of g, which has the sign of h times `sign`, where h has this trend."""
    x, case, cell = axis.x, axis.case, axis.cell
    after = sign * trend
    for hint in axis.hints:
        if hint not in cell and case.vanishes(at(g, x, hint)) and cell.contains(hint, case):
            return crossing(hint, after)
    # A finite end is the cheaper one, and may settle it alone.
    for end, side in sorted(zip(cell, (1, -1), strict=True), key=lambda pair: abs(infinite(pair[0]))):
        if case.compare(edge(h, x, end, side, case), ZERO) * trend * side >= 0:
            return constant(after * side)
    return crossing(_zero(g, after, axis), after)


def _zero(g: Node, after: int, axis: Stretch) -> Node:
    """The only zero of g in the interval, after which it has the sign `after`."""
    x, case, cell = axis.x, axis.case, axis.cell
    if g.free == {x} and not cell.free:
        low, high = (_inside(g, x, cell, side, -side * after) for side in (1, -1))
        root = make("zero", g, x, low, high)
        # Refinement fails just when it hits the zero exactly.
        near = approximate(root)
        guesses = list(simple_forms(_bisected(g, x, float(low), float(high), after) if math.isnan(near) else near))
    else:
        root, guesses = make("zero", g if after > 0 else negate(g), x, *cell), [ZERO, ONE, *ordered(g.free - {x})]
        guesses += [mirror for hint in axis.hints for mirror in (negate(hint), subtract(ONE, hint))]
    for guess in (*guesses, *_by_lambert(g, x)):
        if settled(lambda: case.vanishes(at(g, x, guess)) and cell.contains(guess, case)):  # noqa: B023
            return guess
    return root


def _bisected(g: Node, x: Node, low: float, high: float, after: int) -> float:
    function = compile_float(g, (x,))
    while low < (middle := low / 2 + high / 2) < high:
        low, high = (low, middle) if function([middle]) * after > 0 else (middle, high)
    return low


def _by_lambert(g: Node, x: Node) -> Iterator[Node]:
    """The zero of a exp(k x) + b x + c."""
    growth = add(*[term for term in terms(g) if any(part.op == "exp" and x in part.free for part in factors(term))])
    line = add(g, negate(growth))
    b = derivative(line, x)
    if growth.op != "add" and growth != ZERO != b and x not in b.free:
        k, c = divide(derivative(growth, x), growth), at(line, x, ZERO)
        if x not in k.free:
            yield canonical(-c / b - make("LambertW", k * at(growth, x, canonical(-c / b)) / b) / k)


def _inside(g: Node, x: Node, cell: Cell, side: int, sign: int) -> Fraction:
    """A rational of the interval, on the way to one end, at which g has this sign."""
    start = _between(cell)
    end = cell.start(side)
    for k in (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256, 512):
        if infinite(end):
            point = start - side * (2**k - 1)
        else:
            near = balls.ends(evaluate(end, bits=128 + 2 * k))[side > 0]
            point = _simplest(*sorted(near + (start - near) / 2**j for j in (k, k + 1)))
        try:
            if cell.contains(num(point), Case(())) and balls.sign(evaluate(g, {x: point}, 128 + 4 * k)) == sign:
                return point
        except ArithmeticError:
            continue
    raise NoMethod("the zero of {} could not be bracketed", g)


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """A short binary fraction between two others."""
    unit = Fraction(2) ** ((high - low).numerator.bit_length() - (high - low).denominator.bit_length() - 1)
    return math.ceil(low / unit) * unit


def _between(cell: Cell) -> Fraction:
    """A simple rational near the middle of an interval with numbers as ends."""
    if all(map(infinite, cell)):
        return Fraction(0)
    low, high = (None if infinite(end) else balls.ends(evaluate(end, bits=256))[i == 0] for i, end in enumerate(cell))
    if low is not None and high is not None:
        if low >= high:
            raise NoMethod("{} and {} are too close together", *cell)
        return _simplest((3 * low + 2 * high) / 5, (2 * low + 3 * high) / 5)
    finite = Fraction(math.floor(low or high or 0))
    return finite + (abs(finite) + 1) * (1 if high is None else -1)


def by_bisection(g: Node, axis: Stretch) -> Chart:
    """Halve until an enclosure shows that g or one of its derivatives keeps its sign."""
    x, derivs, waiting = axis.x, [g], [(axis.cell, 0)]
    parts: list[tuple[Cell, Chart]] = []
    for _ in range(_MAX_INTERVALS):
        if not waiting:
            return joined(parts)
        cell, depth = waiting.pop()
        if cell.is_point:
            parts.append((cell, constant(axis.case.sign(at(g, x, cell.low)))))
            continue
        if len(derivs) < min(2 + depth // 5, _MAX_ORDER + 1):
            derivs.append(derivative(derivs[-1], x))
        if found := _by_enclosure(derivs[: 2 + depth // 5], axis.on(cell)):
            parts.append((cell, found))
            continue
        if depth > 70:
            break
        inside = [hint for hint in axis.hints if not hint.free and cell.contains(hint, axis.case)]
        cut = inside[0] if inside else num(_between(cell))
        waiting += [(Cell(cut, cell.high), depth + 1), (Cell(cut, cut), 0), (Cell(cell.low, cut), depth + 1)]
    raise NoMethod("the zeros of {} could not be isolated", g)


def _by_enclosure(derivs: list[Node], axis: Stretch) -> Chart | None:
    for order, deriv in enumerate(derivs):
        low, high = axis.range(deriv)
        if low > 0 or high < 0:
            found = constant(1 if low > 0 else -1)
            for g in reversed(derivs[:order]):
                found = _from_derivative(g, g, 1, found, axis)
            return found
    return None
