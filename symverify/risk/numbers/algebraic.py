"""Numbers built from rationals, radicals and roots of polynomials: an exact test for 0, and short forms.

Such a number is a quotient of algebraic integers whose conjugates are at most u and l in size. If it is not 0 and has
degree at most D, it is at least 1/(l u^(D-1)) in size: the bound of Burnikel, Funke, Mehlhorn, Schirra and Schmitt.
"""

import math
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpz_mat

from symverify.budget import memo
from symverify.core.algebra import subtract
from symverify.numeric.balls import ball, ends
from symverify.numeric.evaluate import evaluate
from symverify.prover.normal_forms import coefficients
from symverify.risk.numbers.polynomial_roots import real_roots
from symverify.syntax.tree import Node

_MAX_BITS = 60_000
_GUESS_BITS = 160


class _Size(NamedTuple):
    """Upper bounds on log2 u and log2 l."""

    top: float
    bottom: float


def _sum(a: _Size, b: _Size) -> _Size:
    return _Size(max(a.top + b.bottom, b.top + a.bottom) + 1, a.bottom + b.bottom)


def _size(node: Node, degrees: dict[Node, int]) -> _Size:
    """Collects the degree of each radical and root. Raises ArithmeticError on anything else."""
    if node.op == "num":
        return _Size(math.log2(abs(node.value.numerator) or 1), math.log2(node.value.denominator))
    if node.op in ("add", "mul"):
        parts = [_size(arg, degrees) for arg in node.args]
        return reduce(_sum, parts) if node.op == "add" else _Size(*map(sum, zip(*parts, strict=True)))
    if node.op == "pow" and node.args[1].op == "num":
        (top, bottom), (n, k) = _size(node.args[0], degrees), node.args[1].value.as_integer_ratio()
        degrees[node.args[0]] = math.lcm(degrees.get(node.args[0], 1), k)
        top = (top + (k - 1) * bottom) / k
        return _Size(n * top, n * bottom) if n > 0 else _Size(-n * bottom, -n * top)
    own = coefficients(node.body, node.variable) if node.op == "zero" else None
    if not own or len(own) < 2 or any(c.op != "num" for c in own):
        raise ArithmeticError
    unit = math.lcm(*[c.value.denominator for c in own])
    degrees[Node("tuple", (node,))] = len(own) - 1
    return _Size(math.log2(int(max(abs(c.value) for c in own) * unit)) + 1, math.log2(int(abs(own[-1].value) * unit)))


def is_nought(term: Node) -> bool:
    """Whether a closed, canonical term is algebraic and shown to be 0."""
    degrees: dict[Node, int] = {}
    try:
        top, bottom = _size(term, degrees)
        bits = math.ceil(1.001 * (bottom + (math.prod(degrees.values()) - 1) * top)) + 8
        return bits < _MAX_BITS and bool(abs(ball(evaluate(term, bits=2 * bits + 200))) < arb(2) ** -bits)
    except ArithmeticError:
        return False


@memo
def _short_polynomial(term: Node) -> tuple[Fraction, ...] | None:
    """The coefficients of a linear or quadratic that seems to vanish at a closed term."""
    try:
        _size(term, {})
        value = ends(evaluate(term, bits=3 * _GUESS_BITS))[0]
    except ArithmeticError:
        return None
    for count in (2, 3):
        rows = [[*(int(i == j) for j in range(count)), round(value**i * 2**_GUESS_BITS)] for i in range(count)]
        *found, _ = map(int, fmpz_mat(rows).lll().tolist()[0])
        if found[-1] and max(map(abs, found)).bit_length() < _GUESS_BITS / count - 16:
            return tuple(map(Fraction, found))
    return None


def shortened(term: Node) -> Node:
    """A closed term as a fraction or a quadratic surd, if it is one."""
    guess = None if term.op in ("num", "zero") else _short_polynomial(term)
    return next((root for root, _ in (real_roots(guess) if guess else ()) if is_nought(subtract(term, root))), term)
