"""Where a term vanishes."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from symverify.core.algebra import canonical, terms
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.functions import instance, inverse_of
from symverify.core.polynomials import quadratic_root
from symverify.numeric.evaluate import holds
from symverify.numeric.floats import compile_float
from symverify.numeric.intervals import around, satisfied
from symverify.prover.normal_forms import coefficients, expand, factored, simplify
from symverify.prover.region import Region
from symverify.prover.unknowns_solved import affine, contains, root_of
from symverify.syntax.tree import Node, make, num, substitute

_MAX_SIZE = 120
# Some solutions u of f(u) = x, for the functions that have no inverse.
_BRANCHES = {"abs": ("x", "-x"), "sin": ("asin(x)", "pi - asin(x)"), "cos": ("acos(x)", "-acos(x)")}


def candidate_zeros(node: Node, x: Node, region: Region) -> list[Node]:
    """Suggestions, which may be wrong, undefined or incomplete."""
    found = (zero for base, k in factored(node, region).powers if k > 0 for zero in _solve(base, x, region, 4))
    return list(dict.fromkeys(simplify(zero, region) for zero in found))


def simple_points(node: Node, x: Node, region: Region) -> Iterator[Node]:
    """Suggestions for where a logarithm in the term is 0, or an exponential is 1."""
    for part in node.walk():
        if part.op in ("log", "exp") and x in part.free:
            yield from candidate_zeros(part.args[0] - int(part.op == "log"), x, region)


def bracketed_zero(node: Node, x: Node, region: Region) -> Node | None:
    """A `zero` node for a term in x alone: between its ends the term is smooth, monotone and changes sign."""
    function, (least, most) = compile_float(node, [x]), region.box.get(x, (-math.inf, math.inf))
    grid = [t for k in range(-120, 121) if least <= (t := math.sinh(k / 8 + 0.01) / 16) <= most]
    if math.isfinite(most - least):
        grid = sorted({*grid, *(least + (most - least) * (k + 0.01) / 32.02 for k in range(33))})
    if node.free != {x}:
        return None
    for low, high in pairwise(grid):
        if function([low]) * function([high]) < 0:
            for _ in range(12):
                middle = (low + high) / 2
                low, high = (low, middle) if function([low]) * function([middle]) <= 0 else (middle, high)
            unit = Fraction(10) ** math.floor(math.log10(high - low))
            ends = [num(math.floor(Fraction(low) / unit) * unit), num(math.ceil(Fraction(high) / unit) * unit)]
            box = {x: (around(ends[0].value).low, around(ends[1].value).high)}
            smooth = all(satisfied(condition, box) for condition in smoothness(node, x))
            crosses = make("lt", substitute(node, {x: ends[0]}) * substitute(node, {x: ends[1]}), 0)
            if smooth and satisfied(make("ne", derivative(node, x), 0), box) and holds(crosses):
                return make("zero", node, x, *ends)
    return None


def _solve(node: Node, x: Node, region: Region, depth: int) -> Iterator[Node]:
    if not depth or not contains(node, x) or node.size > _MAX_SIZE:
        return
    if (line := affine(node, x)) is not None:
        yield root_of(line)
        return
    for part in dict.fromkeys(node.walk()):
        line = affine(node, part) if contains(part, x) and part.op not in ("add", "mul", "sym") else None
        if line is not None and not contains(line[0], x) and not contains(line[1], x):
            for equation in _inverted(part, root_of(line), x):
                yield from _solve(canonical(equation), x, region, depth - 1)
            return
    quadratic = coefficients(node, x, region)
    if quadratic is not None and len(quadratic) == 3:
        c, b, a = quadratic
        yield from (quadratic_root(a, b, b * b - 4 * a * c, sign) for sign in (1, -1))
    elif quadratic is None:
        for equation in _by_logarithms(node, x, region):
            for base, k in factored(equation, region).powers:
                yield from _solve(base, x, region, depth - 1) if k > 0 else ()


def _inverted(part: Node, value: Node, x: Node) -> list[Node]:
    """Terms that vanish where part = value."""
    if inverse := inverse_of(part.op):
        return [part.args[0] - make(inverse[0], value)]
    if part.op != "pow":
        return [part.args[0] - instance(branch, value) for branch in _BRANCHES.get(part.op, ())]
    base, exponent = part.args
    if not contains(exponent, x):
        return [
            base - value ** (1 / exponent),
            *([base + value ** (1 / exponent)] if exponent.value in (2, 4, -2) else []),
        ]
    return [] if contains(base, x) else [exponent - make("log", value) / make("log", base)]


def _by_logarithms(node: Node, x: Node, region: Region) -> Iterator[Node]:
    """Take logarithms of A = B, and exponentials of a sum of logarithms."""
    parts = terms(node)
    if len(parts) == 2 and "log" not in node.ops:
        yield expand(make("log", make("abs", parts[0] / parts[1])), region)
    logs = [part for part in node.walk() if part.op == "log" and contains(part, x)]
    if logs and (line := affine(node, logs[0])) is not None:
        yield make("exp", expand(node / line[0], region)) - 1
