"""What the sentence calls a density does not integrate to 1."""

import math
import re
from collections.abc import Iterator

from symverify.core.logic import elementary
from symverify.core.parts import ascending, branches_of
from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.usual_forms import operators, value_of
from symverify.numeric.floats import approximate
from symverify.syntax.tree import INFINITY, ZERO, Node, conjuncts

_DENSITY = re.compile(r"\b(?:density|pdf|p\.d\.f)\b")
# Wide enough for a constant that was rounded, and for a kink in the integrand.
TOLERANCE = 0.03


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    claim, *conditions = [statement.node for statement in passage.statements] or [None]
    if not claim or claim.op != "eq" or claim.args[0].op != "call" or not _DENSITY.search(passage.sentence):
        return
    (name, x, *parameters), value = claim.args[0].args, claim.args[1]
    if parameters or not all(symbol.name.islower() for symbol in name.args[:1] or [name]) or len(conditions) > 1:
        return
    pieces = list(branches_of(value)) if value.op == "piecewise" else [(value, condition) for condition in conditions]
    total = sum(_piece(body, condition, x) for body, condition in pieces if body != ZERO)
    if total and abs(total - 1) > TOLERANCE:
        yield Fault(passage.statements[0].sides[1].span[0], f"this density integrates to about {total:.3g}")


def _piece(body: Node, condition: Node | None, x: Node) -> float:
    """nan unless it has no parameter, and its condition is an interval."""
    if condition is None or operators(body) or not body.free | condition.free <= {x}:
        return math.nan
    low, high = -math.inf, math.inf
    for bound in conjuncts(elementary(condition)):
        if bound.op not in ("lt", "le", "gt", "ge") or x not in bound.args:
            return math.nan
        first, second = ascending(bound)
        if INFINITY not in bound.walk():
            low, high = (approximate(first), high) if second == x else (low, approximate(second))
    return mass(body, x, {}, low, high)


def mass(body: Node, variable: Node, point: dict[Node, float], low: float, high: float) -> float:
    """A rough integral, by the double exponential rule. What overflows far out in a tail counts as nothing."""
    total = 0.0
    for k in range(-96, 97):
        u, weight = math.sinh(k / 32) * math.pi / 2, math.cosh(k / 32) * math.pi / 64
        if math.isinf(low) and math.isinf(high):
            x, stretch = math.sinh(u), math.cosh(u)
        elif math.isinf(low) or math.isinf(high):
            x, stretch = low + math.exp(u) if math.isinf(high) else high - math.exp(u), math.exp(u)
        else:
            x, stretch = low + (high - low) * (1 + math.tanh(u)) / 2, (high - low) / 2 / math.cosh(u) ** 2
        value = value_of(body, point | {variable: x}) * stretch * weight
        total += value if math.isfinite(value) or abs(k) < 32 else 0
    return total
