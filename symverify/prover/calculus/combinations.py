"""A term seen as a function of one variable: a linear combination of products, with the constants left unexpanded."""

from collections.abc import Iterable
from typing import TypeAlias

from symverify.core.algebra import (
    add,
    apply,
    canonical,
    divide,
    factors,
    is_whole,
    mul,
    negate,
    power,
    split_power,
    subtract,
    terms,
)
from symverify.core.functions import unfolded
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import assemble, collected, separate
from symverify.prover.normal_forms import factor
from symverify.prover.provisos import Provisos
from symverify.syntax.tree import EULER, INTEGERS, MINUS_ONE, ONE, ZERO, Node, make

# Each product that depends on the variable, or 1, with its coefficient.
Combination: TypeAlias = dict[Node, Node]

_MAX_POWER, _MAX_TERMS = 24, 600
_UNFOLDED = frozenset({"sinh", "cosh", "tanh", "coth", "sech", "tan", "cot", "sec", "csc", "atanh"})


def collect(pairs: Iterable[tuple[Node, Node]]) -> Combination:
    if len(combination := collected(pairs)) > _MAX_TERMS:
        raise NoMethod
    return combination


def spread(node: Node, x: Node) -> Combination:
    """A canonical term with its products multiplied out."""
    if x not in node.free:
        return collect([(ONE, node)])
    if node.op == "add":
        return collect(pair for term in node.args for pair in spread(term, x).items())
    if node.op == "exp":
        inner = spread(node.args[0], x)
        coefficient = apply("exp", inner.pop(ONE, ZERO))
        return {apply("exp", assemble(inner)): coefficient}
    base, exponent = split_power(node)
    if base.op == "add" and is_whole(exponent) and 0 < exponent.value <= _MAX_POWER:
        return _product([spread(base, x)] * int(exponent.value), x)
    return _product([spread(part, x) for part in node.args], x) if node.op == "mul" else {node: ONE}


def _product(combinations: list[Combination], x: Node) -> Combination:
    result = combinations[0]
    for other in combinations[1:]:
        products = ((separate(mul(p, q), x), mul(a, b)) for p, a in result.items() for q, b in other.items())
        result = collect((part, mul(coefficient, own)) for (own, part), coefficient in products)
    return result


def powers_of(product: Node) -> dict[Node, Node]:
    """The exponent of each base. A number may occur twice, as in 2 * 2^k."""
    return collect(split_power(part) for part in factors(product) if part != ONE)


def degree_of(part: Node, x: Node) -> Node | None:
    """p, if the part is x^p."""
    base, exponent = (x, ZERO) if part == ONE else split_power(part)
    return exponent if base == x and x not in exponent.free else None


def polynomial(node: Node, x: Node) -> list[Node] | None:
    """The coefficients of 1, x, x^2, ..."""
    found: dict[int, Node] = {}
    for part, coefficient in spread(node, x).items():
        degree = degree_of(part, x)
        if degree is None or not is_whole(degree) or not 0 <= degree.value <= 200:
            return None
        found[int(degree.value)] = coefficient
    return [found.get(k, ZERO) for k in range(max(found, default=0) + 1)]


def line(node: Node, x: Node) -> tuple[Node, Node] | None:
    """The slope and the intercept."""
    found = polynomial(node, x)
    return None if found is None or len(found) > 2 else (found[1] if found[1:] else ZERO, found[0])


def binomial_form(node: Node, x: Node) -> tuple[Node, Node] | None:
    """d and p, if the node is 1 + d x^p."""
    combination = spread(node, x)
    if len(combination) != 2 or combination.pop(ONE, None) != ONE:
        return None
    ((part, coefficient),) = combination.items()
    return None if (degree := degree_of(part, x)) is None else (coefficient, degree)


def tidy(node: Node, x: Node, given: Provisos) -> Node:
    """A canonical term with its powers and logarithms taken factor by factor, where the signs allow."""
    if x not in node.free or node.op in ("sym", "index", "call") or node.bound:
        return node
    if node.op in _UNFOLDED:
        return tidy(canonical(unfolded(node) or node), x, given)
    if node.op == "pow" and x in node.args[1].free and given.holds(make("gt", node.args[0], 0)):
        return tidy(apply("exp", mul(node.args[1], apply("log", node.args[0]))), x, given)
    node = canonical(node.map(lambda arg: tidy(arg, x, given)))
    if node.op == "exp":
        return _exponential(spread(node.args[0], x), x, given)
    if node.op == "log":
        parts = _positive_factors(node.args[0], x, given)
        return add(*[mul(exponent, _log(base)) for base, exponent in parts]) if parts else node
    if node.op == "pow" and x not in node.args[1].free and not (is_whole(node.args[1]) and node.args[1].value > 0):
        return _power(node.args[0], node.args[1], x, given)
    return node


def _log(base: Node) -> Node:
    return ONE if base == EULER else apply("log", base)


def _exponential(exponent: Combination, x: Node, given: Provisos) -> Node:
    logs = [_power(part.args[0], exponent.pop(part), x, given) for part in list(exponent) if part.op == "log"]
    return mul(apply("exp", assemble(exponent)), *logs)


def _power(base: Node, exponent: Node, x: Node, given: Provisos) -> Node:
    if parts := _positive_factors(base, x, given):
        return mul(*[power(part, mul(own, exponent)) for part, own in parts])
    if given.holds(make("in", exponent, INTEGERS)) and (parts := _positive_factors(negate(base), x, given)):
        return mul(
            given.simplify(power(MINUS_ONE, exponent)), *[power(part, mul(own, exponent)) for part, own in parts]
        )
    return power(base, exponent)


def _positive_factors(node: Node, x: Node, given: Provisos) -> list[tuple[Node, Node]]:
    """The node as a product of powers of positive bases, or an empty list."""
    coefficient, moving = separate(mul(*[_pulled_apart(part, x, given) for part in factors(node)]), x)
    found = []
    for base, exponent in powers_of(moving).items():
        if not given.holds(make("gt", base, 0)):
            if not is_whole(exponent) or not given.holds(make("lt", base, 0)):
                return []
            base, coefficient = negate(base), mul(coefficient, power(MINUS_ONE, exponent))
        found.append((base, exponent))
    return [*found, (coefficient, ONE)] if given.holds(make("gt", coefficient, 0)) else []


def _pulled_apart(node: Node, x: Node, given: Provisos) -> Node:
    """A sum as a product. One of two powers of x keeps the form c x^q (1 + d x^p), which the tables know."""
    if node.op != "add" or x not in node.free:
        return node
    combination = collect((part, given.simplify(own)) for part, own in spread(node, x).items())
    degrees = {part: degree for part in combination if (degree := degree_of(part, x)) is not None}
    if len(combination) == len(degrees) == 2:
        low, high = degrees
        if given.holds(make("gt", degrees[low], degrees[high])):
            low, high = high, low
        if given.holds(make("ne", combination[low], 0)) and (low == ONE or given.holds(make("gt", x, 0))):
            ratio = mul(divide(combination[high], combination[low]), power(x, subtract(degrees[high], degrees[low])))
            return mul(combination[low], low, add(ONE, ratio))
    whole = assemble(combination)
    if len(combination) < 2 or any("exp" in part.ops or "sin" in part.ops or "cos" in part.ops for part in combination):
        return whole
    product = factor(whole, given.facts)
    moving = powers_of(separate(product, x)[1])
    if list(moving.values()) == [ONE] and len(terms(next(iter(moving)))) > 1:
        return whole
    pieces = [power(_pulled_apart(base, x, given), k) if is_whole(k) else power(base, k) for base, k in moving.items()]
    return mul(separate(product, x)[0], *pieces)
