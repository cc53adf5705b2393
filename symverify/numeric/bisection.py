"""Branch and bound: a term is positive on a box if it is on each piece."""

import math
from collections.abc import Sequence
from fractions import Fraction

from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.numeric.evaluate import evaluate
from symverify.numeric.intervals import WHOLE, Box, Interval, around, enclose, plus, satisfied, times
from symverify.syntax.tree import Node


def tight_enclosure(node: Node, box: Box, order: int = 2) -> Interval:
    """The natural enclosure, narrowed by the mean value theorem up to `order` times."""
    natural = enclose(node, box)
    variables = [x for x in box if x in node.free]
    if (
        natural.low > 0
        or natural.high < 0
        or not order
        or not all(math.isfinite(end) for x in variables for end in box[x])
    ):
        return natural
    if not all(satisfied(condition, box) for x in variables for condition in smoothness(node, x)):
        return natural
    derivs = {x: tight_enclosure(derivative(node, x), box, order - 1) for x in variables}
    lowest, highest = (_from_centre(node, box, derivs, direction) for direction in (1, -1))
    return Interval(max(natural.low, lowest.low), min(natural.high, highest.high))


def _from_centre(node: Node, box: Box, derivs: dict[Node, Interval], direction: int) -> Interval:
    """Expanded around the corner where a monotone function is least (direction 1) or greatest."""
    centre = {
        x: box[x][direction < 0] if deriv.low >= 0 else box[x][direction > 0] if deriv.high <= 0 else _middle(*box[x])
        for x, deriv in derivs.items()
    }
    try:
        total = around(evaluate(node, {x: Fraction(value) for x, value in centre.items()}))
    except ArithmeticError:
        return WHOLE
    for x, deriv in derivs.items():
        total = plus(total, times(deriv, plus(Interval(*box[x]), Interval(-centre[x], -centre[x]))))
    return total


def _middle(low: float, high: float) -> float:
    if low > 0 and high > 16 * low:
        return math.sqrt(low) * math.sqrt(high)
    return -_middle(-high, -low) if high < 0 and low < 16 * high else low / 2 + high / 2


def positive_on(node: Node, box: Box, constraints: Sequence[Node] = (), pieces: int = 4000) -> int | None:
    """The number of pieces that show the term to be positive wherever it is defined and the constraints hold."""
    stack, order = [dict(box)], 3 if len(box) == 1 else 1
    for used in range(pieces):
        if not stack:
            return used
        piece = stack.pop()
        if any(satisfied(constraint, piece) is False for constraint in constraints):
            continue
        low, high = tight_enclosure(node, piece, order)
        if low > 0:
            continue
        x = max(piece, key=lambda x: (piece[x][1] - piece[x][0]) / (box[x][1] - box[x][0] or 1))
        middle = _middle(*piece[x])
        if (high < 0 and not constraints) or not piece[x][0] < middle < piece[x][1]:
            return None
        stack += [{**piece, x: (piece[x][0], middle)}, {**piece, x: (middle, piece[x][1])}]
    return None
