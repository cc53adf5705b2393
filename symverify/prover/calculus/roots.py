"""Complete lists of zeros, unlike the suggestions of `prover.zeros`."""

import math

from symverify.core.algebra import apply, canonical, divide, factors, negate, power, subtract
from symverify.core.domain import own_condition
from symverify.core.functions import instance, inverse_of
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import quadratic_root, separate
from symverify.numeric.intervals import enclose
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.combinations import line, polynomial, powers_of, spread
from symverify.prover.normal_forms import factor
from symverify.prover.provisos import Provisos, Unsettled
from symverify.syntax.tree import ONE, PI, ZERO, Node, conjuncts, make, substitute

_MAX_TURNS = 64


def zeros(node: Node, over: Range, given: Provisos) -> list[Node]:
    """Every zero in the range of a term that is continuous there, and perhaps other points."""
    try:
        return _solve(node, ZERO, over, given)
    except Unsettled:
        raise
    except NoMethod:
        product = factor(node, given.facts)
        return [point for part in factors(product) for point in _solve(part, ZERO, over, given)]


def _solve(node: Node, value: Node, over: Range, given: Provisos) -> list[Node]:
    """A term that is constant has no isolated solutions, and its sign is the same everywhere."""
    x = over.x
    if x not in node.free or given.holds(make("ne", node, value)):
        return []
    if node.op == "mul" and value == ZERO:
        return [point for part in node.args for point in _solve(part, ZERO, over, given)]
    coefficients = polynomial(subtract(node, value), x) if node.op != "pow" else None
    if coefficients is not None and len(coefficients) <= 3:
        return _roots(coefficients, given)
    if node.op in ("add", "mul"):
        return _solve_combination(spread(subtract(node, value), x), node, over, given)
    return [
        point for inner, target in _inverted(node, value, over, given) for point in _solve(inner, target, over, given)
    ]


def _solve_combination(combination: dict[Node, Node], node: Node, over: Range, given: Provisos) -> list[Node]:
    rest = combination.pop(ONE, ZERO)
    parts, coefficients = list(combination), list(combination.values())
    if len(parts) == 1 and (parts[0] != node or rest == ZERO) and (parts[0].op != "mul" or rest == ZERO):
        return (
            []
            if given.vanishes(coefficients[0])
            else _solve(parts[0], negate(divide(rest, coefficients[0])), over, given)
        )
    if rest != ZERO or len(parts) != 2 or any(given.vanishes(coefficient) for coefficient in coefficients):
        raise NoMethod
    ratio = negate(divide(coefficients[1], coefficients[0]))
    if {part.op for part in parts} == {"sin", "cos"} and parts[0].args == parts[1].args:
        slope = ratio if parts[0].op == "sin" else divide(ONE, ratio)
        return _solve(make("sin", subtract(parts[0].args[0], apply("atan", slope))), ZERO, over, given)
    quotient = separate(divide(parts[0], parts[1]), over.x)[1]
    if len(powers_of(quotient)) != 1 or quotient != divide(parts[0], parts[1]):
        raise NoMethod
    return _solve(parts[1], ZERO, over, given) + _solve(quotient, ratio, over, given)


def _roots(coefficients: list[Node], given: Provisos) -> list[Node]:
    if len(coefficients) == 1:
        return []
    if given.vanishes(coefficients[-1]):
        return _roots(coefficients[:-1], given)
    if len(coefficients) == 2:
        return [given.simplify(negate(divide(*coefficients)))]
    c, b, a = coefficients
    discriminant = given.simplify(canonical(b**2 - 4 * a * c))
    if not given.decides(make("ge", discriminant, 0)):
        return []
    return [given.simplify(canonical(quadratic_root(a, b, discriminant, side))) for side in (-1, 1)]


def _inverted(node: Node, value: Node, over: Range, given: Provisos) -> list[tuple[Node, Node]]:
    """Equations for the argument, one of which holds wherever node = value."""
    op, inner = node.op, node.args[0]
    if inverse := inverse_of(op):
        target = make(inverse[0], value)
        return [(inner, canonical(target))] if all(map(given.decides, conjuncts(own_condition(target)))) else []
    if op in ("sin", "cos"):
        return [(inner, angle) for angle in _angles(node, value, over, given)]
    if op != "pow":
        raise NoMethod
    base, exponent = node.args
    if over.x not in base.free:
        given.require(make("gt", base, 0), make("ne", base, 1))
        return [(exponent, canonical(make("log", value, base)))] if given.decides(make("gt", value, 0)) else []
    if over.x in exponent.free:
        raise NoMethod
    if given.vanishes(value):
        return [(base, ZERO)]
    given.require(make("ne", exponent, 0))
    size = given.simplify(power(apply("abs", value), divide(ONE, exponent)))
    return [(base, size), (base, negate(size))]


def _angles(node: Node, value: Node, over: Range, given: Provisos) -> list[Node]:
    ends = line(node.args[0], over.x)
    if ends is None or not over.finite:
        raise NoMethod
    reach = [enclose(given.simplify(canonical(substitute(node.args[0], {over.x: end}) / PI)), {}) for end in over[1:3]]
    low, high = min(bound.low for bound in reach), max(bound.high for bound in reach)
    if not high - low < _MAX_TURNS:
        raise NoMethod
    if not given.decides(make("le", make("abs", value), 1)):
        return []
    firsts = ("asin(x)", "pi - asin(x)") if node.op == "sin" else ("pi/2 - asin(x)", "asin(x) - pi/2")
    turns = range(math.floor(low / 2) - 1, math.ceil(high / 2) + 2)
    return [canonical(instance(first, value) + 2 * k * PI) for k in turns for first in firsts]
