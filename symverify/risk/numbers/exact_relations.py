"""Exact relations between numbers that have no closed form, guessed from their digits and then proved."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, product

from symverify.core.algebra import at, canonical
from symverify.numeric.evaluate import holds
from symverify.numeric.floats import approximate
from symverify.prover.normal_forms import factored, is_zero
from symverify.syntax.tree import PI, Node, make, num, ordered, substitute, sym

_X = sym("#x")


def simple_forms(near: float) -> Iterator[Node]:
    """Fractions, multiples of pi, square roots and logarithms that agree with a float."""
    if not abs(near) < 1e100:
        return
    forms: list[tuple[float, Callable[[Fraction], Node]]] = [
        (near, num),
        (near / math.pi, lambda r: r * PI),
        (near * near, lambda r: (1 if near > 0 else -1) * make("sqrt", r)),
    ]
    if 1e-6 < abs(near) < 12:
        forms.append((math.exp(near), lambda r: make("log", r)))
    for image, form in forms:
        guess = Fraction(image).limit_denominator(5000)
        if abs(guess - image) <= 1e-13 * max(abs(image), 1e-1):
            yield canonical(form(guess))


def _identified(term: Node) -> Node:
    """The closed term, with each zero that is a shift or mirror image of another written as such."""
    zeros = ordered({part for part in term.walk() if part.op == "zero"})
    for (first, second), side in product(combinations(zeros, 2), (1, -1)):
        for shift in simple_forms(approximate(second - side * first)):
            if _is_image(first, second, side, shift):
                return _identified(canonical(substitute(term, {second: side * first + shift})))
    return term


def _is_image(first: Node, second: Node, side: int, shift: Node) -> bool:
    """Whether side * first + shift is a zero of the second body, in the range where that has only one."""
    (body, y, low, high), image = second.args, side * first + shift
    inside = holds(make("and", make("lt", low, image), make("lt", image, high)))
    return bool(inside) and _divides(first, at(body, y, side * _X + shift))


def _divides(zero: Node, function: Node) -> bool:
    """Whether a function of _X has every factor of the zero's body that may vanish there."""
    own = factored(at(zero.args[0], zero.args[1], _X)).powers
    others = factored(function)
    shared = {base for base, k in others.powers if k > 0}
    poles = [base for base, k in others.powers if k < 0]
    return all(
        holds(make("ne", base, 0), {_X: zero}, precisions=(96,))
        for base in (*poles, *[b for b, k in own if k > 0 and b not in shared])
    )


def vanishes_by_its_zeros(term: Node) -> bool:
    """Whether a closed term is 0 by the equations of the zeros in it."""
    if "zero" not in term.ops:
        return False
    term = _identified(term)
    zeros = ordered({part for part in term.walk() if part.op == "zero"})
    return any(_divides(zero, substitute(term, {zero: _X})) for zero in zeros) or is_zero(term)
