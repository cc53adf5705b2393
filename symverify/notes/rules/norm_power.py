"""A norm is equated to an expression of another degree, since a square or a root is missing."""

import re
from collections.abc import Iterator
from fractions import Fraction

from symverify.core.algebra import canonical
from symverify.notes.names import head
from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.syntax.printer import latex
from symverify.syntax.tree import Node, substitute, sym

_LINEAR = frozenset({"index", "neg", "abs", "transpose", "prime", "sum", "sum_over", "trace", "max_over"})
_WHOLE = sym("@vector")


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    for equation, at in passage.relations.items():
        if equation.op != "eq":
            continue
        # A name stands for what the formula before said of it.
        earlier = (other for each in neighbours.before(3) for other in each.relations if other.op == "eq")
        meanings = [
            other.args[1] for other in earlier if other.args[0] == equation.args[0] and other.args[0].op == "sym"
        ]
        for left in (equation.args[0], *meanings):
            if degrees := _unequal_degrees(left, equation.args[1]):
                subject = "the left side" if left is equation.args[0] else latex(left)
                yield Fault(at, f"{subject} has degree {degrees[0]} in the vector, and the right side {degrees[1]}")
                break


def _unequal_degrees(*sides: Node) -> tuple[Fraction, Fraction] | None:
    vector = next(filter(None, map(_measured, sides)), None)
    if vector is None or any(side.ops <= _LINEAR - {"sum", "sum_over"} | {"sym"} for side in sides):
        return None  # P'P = P says what kind of matrix P is.
    for scaled in (_WHOLE,) if "mul" in vector.ops else (_WHOLE, vector):
        names = {_unstyled(part.name) for part in scaled.walk() if part.op == "sym"}
        left, right = (_degree(substitute(side, {vector: scaled}), names) for side in sides)
        if left and right and left != right:
            return left, right
    return None


def _measured(side: Node) -> Node | None:
    """The v of a side that is a power of ||v|| or of v'v."""
    while side.op in ("pow", "sqrt"):
        side = side.args[0]
    if side.op == "mul" and len(side.args) == 2 and side.args[0].op in ("transpose", "prime"):
        return side.args[1] if side.args[0].args[0] == side.args[1] else None
    return side.args[0] if side.op == "norm" else None


def _unstyled(name: str) -> str:
    """The entries of a bold vector are not bold."""
    return re.sub(r"\\(?:mathbf|vec)\{|\}", "", name)


def _degree(node: Node, names: set[str]) -> Fraction | None:
    """How it grows when these letters are scaled. None if it has any other, which may hide them."""
    if node.op in ("sym", "num"):
        return Fraction(0) if node.op == "num" else Fraction(1) if _unstyled(node.name) in names else None
    if node.op in _LINEAR or (node.op == "norm" and all(p.op != "num" or p.value for p in node.args[1:])):
        return _degree(node.args[0], names)
    if node.op == "call" and len(node.args) == 2 and head(node).name == "sigma":  # a singular value
        return _degree(node.args[1], names)
    if node.op in ("pow", "sqrt"):
        base, power = _degree(node.args[0], names), canonical(node.args[1]).value if node.args[1:] else Fraction(1, 2)
        return base * power if base is not None and power else None
    degrees = [degree for arg in node.args if (degree := _degree(arg, names)) is not None]
    if len(degrees) < len(node.args) or node.op not in ("add", "mul", "inner"):
        return None
    return sum(degrees, Fraction(0)) if node.op != "add" else degrees[0] if len(set(degrees)) == 1 else None
