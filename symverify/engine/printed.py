"""Decimals as they were typed."""

from fractions import Fraction
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.syntax.tree import Node, num


class Printed(NamedTuple):
    """A number as typed, and one unit in its last place."""

    value: Fraction
    unit: Fraction


def printed(node: Node) -> Printed | None:
    """Reads -0.50, 13.5% and 1.2 \\times 10^{-3}."""
    if node.op == "num":
        digits, _, exponent = node.style.lower().removesuffix("%").partition("e")
        places = len(digits.partition(".")[2]) + 2 * node.style.endswith("%") - int(exponent or 0)
        return Printed(node.value, Fraction(10) ** -places) if node.style or node.value.denominator == 1 else None
    inner = printed(node.args[0]) if node.op in ("neg", "mul") else None
    if inner is not None and node.op == "neg":
        return Printed(-inner.value, inner.unit)
    if inner is not None and len(node.args) == 2 and node.args[1].op == "pow" and node.args[1].args[0] == num(10):
        scale = canonical(node.args[1])
        return Printed(inner.value * scale.value, inner.unit * scale.value) if scale.op == "num" else None
    return None
