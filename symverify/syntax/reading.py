"""Whatever a caller may pass as a formula: LaTeX, plain notation, a number or a SymPy object."""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from symverify.syntax import plain
from symverify.syntax.errors import InputError
from symverify.syntax.letters import LETTERS
from symverify.syntax.numbers import short_decimal
from symverify.syntax.tree import EULER, FALSE, INFINITY, RELATIONS, TRUE, Facts, Node, make, num, substitute, sym

# A number, but no exponent or subscript, over a number that something follows.
_SLASHED = re.compile(r"(?<![\d.^_])[\d.]+\s*(/)\s*[\d.]+\s*(?:\\[A-Za-z]+|[^\d.\s])")


class Reading(NamedTuple):
    """`declared` is what the caller's SymPy `symbols` assume of themselves."""

    nodes: tuple[Node, ...]
    declared: Facts
    symbols: dict[str, Any]


def is_latex(text: str) -> bool:
    return any(sign in text for sign in ("\\", "$", "_{", "^{"))


def read(item: object) -> Node:
    return read_together([item]).nodes[0]


def read_together(items: Sequence[object]) -> Reading:
    """The formulas of one question. A plain `e` is Euler's number unless one of them treats it as a variable."""
    nodes = [_read(item) for item in items]
    if len(items) > 1 and any(isinstance(item, str) and is_latex(item) for item in items):
        from symverify.syntax import latex

        # One formula can tell how to read another: whether f(x) is a call, or e a variable.
        notation = latex.notation_of(nodes)
        nodes = [
            latex.parse(i, notation) if isinstance(i, str) and is_latex(i) else n
            for i, n in zip(items, nodes, strict=True)
        ]
    _refuse_juxtaposition(items, nodes)
    symbols: dict[str, Any] = {}
    declared: Facts = ()
    if "sympy" in sys.modules and not all(isinstance(item, str | Node) for item in items):
        from symverify.syntax import sympy_bridge

        symbols = sympy_bridge.symbols_in(*items)
        declared = sympy_bridge.declared(symbols, *items)
    e = sym("e")
    if any(e in node.free for node in nodes) and "e" not in symbols and not any(_declares(n, e) for n in nodes[1:]):
        nodes = [
            substitute(node, {e: EULER}) if isinstance(item, str) and not is_latex(item) and node != e else node
            for item, node in zip(items, nodes, strict=True)
        ]
    return Reading(tuple(nodes), declared, symbols)


def other_readings(items: Sequence[object]) -> Iterator[tuple[str, tuple[Node, ...]]]:
    """Each fraction such as 1/2n in LaTeX, which is 1/(2n) or n/2, with the formulas as they are the other way."""
    for place, text in enumerate(items):
        for found in _SLASHED.finditer(text) if isinstance(text, str) and is_latex(text) else ():
            from symverify.syntax import latex

            nodes = read_together(items).nodes
            notation = latex.notation_of(nodes) if items[1:] else latex.Notation()
            other = latex.parse(found.string, notation.overruling(latex.Guess("slash", found.span(1))))
            if other != latex.parse(found.string, notation):
                yield found[0], (*nodes[:place], other, *nodes[place + 1 :])


def _refuse_juxtaposition(items: Sequence[object], nodes: Sequence[Node]) -> None:
    """Plain notation reads XY as one name, which is not what is meant beside LaTeX or a moment of X and Y."""
    texts = [(item, node) for item, node in zip(items, nodes, strict=True) if isinstance(item, str)]
    if not any(is_latex(text) or "E" in node.ops for text, node in texts):
        return
    names = {x.name for node in nodes for x in node.free}
    for text, node in texts:
        for name in () if is_latex(text) else sorted(x.name for x in node.free):
            if name[1:] and name not in LETTERS and names.issuperset(name):
                raise InputError(f"{name} is one name in plain notation: write {'*'.join(name)}, or ${text}$ for LaTeX")


def _declares(formula: Node, x: Node) -> bool:
    """`e > 0` is about e, whereas `n >= e` is about n."""
    return formula == x or any(
        part.op in RELATIONS and x in part.args and not any(side.free - {x} for side in part.args)
        for part in formula.walk()
    )


def _read(item: object) -> Node:
    if isinstance(item, Node):
        return item
    if isinstance(item, str):
        if not is_latex(item):
            return plain.parse(item)
        from symverify.syntax import latex

        return latex.parse(item)
    if (numpy := sys.modules.get("numpy")) and isinstance(item, numpy.ndarray | numpy.generic):
        return _read_array(item)
    if isinstance(item, bool):
        return TRUE if item else FALSE
    if isinstance(item, int | Fraction):
        return num(item)
    if isinstance(item, float | Decimal) and not math.isnan(item):
        if math.isinf(item):
            return INFINITY if item > 0 else -INFINITY
        return short_decimal(Fraction(item)) if isinstance(item, float) else num(Fraction(item))
    if (sympy := sys.modules.get("sympy")) and isinstance(item, sympy.Basic | sympy.MatrixBase):
        from symverify.syntax.sympy_bridge import from_sympy

        return from_sympy(item)
    raise InputError(f"{item!r} is not a formula: give a string, a number or a SymPy expression")


def _read_array(item: Any) -> Node:
    """A number of NumPy, or a column or a matrix of them."""
    if item.ndim in (1, 2) and item.size:
        return make("matrix", *[make("tuple", *map(_read, row.flat)) for row in item.reshape(len(item), -1)])
    if item.ndim:
        raise InputError(f"an array must be a vector or a matrix, and this has the shape {item.shape}")
    # A float of few bits is the decimal that it prints as.
    return _read(float(str(item)) if item.dtype.kind == "f" else item.item())
