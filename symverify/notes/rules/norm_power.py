"""A norm is equated to an expression of another degree, since a square or a root is missing."""

import re
from collections.abc import Iterator
from fractions import Fraction

from symverify.core.algebra import canonical
from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.syntax.tree import Node, substitute, sym

_LINEAR = frozenset({"index", "neg", "abs", "transpose", "prime", "sum", "sum_over", "trace", "max_over"})
_WHOLE = sym("@vector")


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    for statement in passage.statements:
        for position, sign in enumerate(statement.signs):
            sides = [side.node for side in statement.sides[position : position + 2] if side.node]
            vector = next(filter(None, map(_measured, sides)), None)
            if sign.op not in ("eq", "define") or len(sides) < 2 or vector is None:
                continue
            if any(side.ops <= _LINEAR - {"sum", "sum_over"} | {"sym"} for side in sides):
                continue  # P'P = P says what kind of matrix P is.
            for scaled in (_WHOLE,) if "mul" in vector.ops else (_WHOLE, vector):
                names = {_unstyled(part.name) for part in scaled.walk() if part.op == "sym"}
                left, right = (_degree(substitute(side, {vector: scaled}), names) for side in sides)
                if left and right and left != right:
                    yield Fault(
                        statement.sides[position + 1].span[0],
                        f"the left side has degree {left} in the vector, and the right side {right}",
                    )
                    break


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
    if node.op in ("pow", "sqrt"):
        base, power = _degree(node.args[0], names), canonical(node.args[1]).value if node.args[1:] else Fraction(1, 2)
        return base * power if base is not None and power else None
    degrees = [degree for arg in node.args if (degree := _degree(arg, names)) is not None]
    if len(degrees) < len(node.args) or node.op not in ("add", "mul", "inner"):
        return None
    return sum(degrees, Fraction(0)) if node.op != "add" else degrees[0] if len(set(degrees)) == 1 else None
