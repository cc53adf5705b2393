"""The places at which a function of one variable has a kink, a jump or a peak, for many values of its parameters."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from symverify.budget import memo, spend
from symverify.core.algebra import add, at, canonical, divide, factors, is_whole, mul, negate, subtract
from symverify.core.derivative import derivative
from symverify.numeric.tape import Arithmetic, Array, Columns
from symverify.syntax.tree import BINDERS, COMPARISONS, PI, ZERO, Node, make, substitute

_SHARP_POWER = 8
_MAX_NESTED = 3
_EVEN = np.linspace(0, 1, 9)


def _parts(node: Node, x: Node) -> Iterator[Node]:
    """The subterms with x, but for those under a binder."""
    if x in node.free:
        yield node
        for arg in node.args[2:] if node.op in BINDERS else node.args:
            yield from _parts(arg, x)


def _switches(node: Node) -> list[Node]:
    """Terms at whose zeros this operator is not smooth."""
    if node.op in ("abs", "sign") or (node.op == "pow" and not is_whole(node.args[1]) and node.args[0].op == "pow"):
        return [node.args[0].args[0] if node.op == "pow" else node.args[0]]
    if node.op in COMPARISONS or node.op in ("min", "max"):
        return [subtract(a, b) for a, b in combinations(node.args, 2)]
    return [canonical(make("sin", PI * node.args[0]))] if node.op == "floor" else []


def _unsigned(term: Node, depth: int = 0) -> list[Node]:
    """With each sign for the absolute values in it, which mostly leaves lines."""
    size = next((part for part in term.walk() if part.op == "abs"), None)
    if size is None or depth == _MAX_NESTED:
        return [term]
    sides = [canonical(substitute(term, {size: side})) for side in (size.args[0], negate(size.args[0]))]
    return [found for side in sides for found in _unsigned(side, depth + 1)]


def _peaks(node: Node, x: Node) -> Iterator[Node]:
    """Terms that vanish where an exponential times high powers is greatest, or where the weights c^x/x! are."""
    if node.op == "pow" and x not in node.args[0].free:
        yield subtract(x, node.args[0])
    rates = []
    for part in factors(node):
        if part.op == "exp":
            rates.append(derivative(part.args[0], x))
        elif part.op == "pow" and x not in part.args[1].free and not 0 < abs(part.args[1].value) < _SHARP_POWER:
            rates.append(mul(part.args[1], divide(derivative(part.args[0], x), part.args[0])))
    if (rate := add(*rates)).ops.isdisjoint(("derivative", "exp", "piecewise", "sign")):
        yield rate


@memo
def landmarks(body: Node, x: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """Places in closed form, and terms whose zeros are the other places."""
    parts = list(dict.fromkeys(_parts(body, x)))
    wanted = [term for part in parts for switch in _switches(part) for term in _unsigned(switch)]
    wanted += [term for part in parts for term in _peaks(part, x)]
    arguments = [arg for part in parts if part.op not in ("add", "mul", *BINDERS) for arg in part.args]
    places, others = [], []
    for term in dict.fromkeys((*wanted, *[arg for arg in arguments if arg.op in ("add", "mul", "sym")])):
        slope = derivative(term, x)
        if x in term.free and x not in slope.free and term.ops.isdisjoint(("sign", "floor", "piecewise")):
            places.append(negate(divide(at(term, x, ZERO), slope)))
        elif x in term.free and term in wanted:
            others.append(term)
    return tuple(dict.fromkeys(places)), tuple(others)


def taken(columns: Columns, rows: Array) -> dict[Node, Array]:
    return {name: column[rows] for name, column in columns.items()}


def zeros(term: Node, x: Node, columns: Columns, grid: Array, floats: Arithmetic) -> tuple[Array, Array]:
    """The row and the place of each change of sign along the rows of a grid."""
    rows = np.arange(len(grid))
    for turn in range(6):
        spend(150 + grid.size // 15)
        (values,) = floats.compute((term,), {**taken(columns, np.repeat(rows, grid.shape[1])), x: grid.ravel()})
        values = values.reshape(grid.shape)
        own, steps = np.nonzero(np.diff(values > 0, axis=1) & ~np.isnan(np.diff(values, axis=1)))
        rows, low, high = rows[own], grid[own, steps], grid[own, steps + 1]
        share = np.nan_to_num(values[own, steps] / (values[own, steps] - values[own, steps + 1]), nan=0.5)
        # The next grid is even, but for a narrow cell around the secant's zero.
        near = np.clip(share[:, None] + np.array([-1, 1]) * 10.0 ** -(1 + turn), 0, 1)
        grid = low[:, None] + (high - low)[:, None] * np.sort(np.hstack([near, _EVEN + 0 * near[:, :1]]), axis=1)
        grid[:, -1] = high
        if not len(rows) or (high - low < 1e-7 * abs(low)).all():
            break
    return rows, low + share * (high - low)
