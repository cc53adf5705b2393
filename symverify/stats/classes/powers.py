"""Facts about powers and products, which linear arithmetic knows only as unknown numbers."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

from symverify.core.algebra import (
    add,
    canonical,
    factors,
    is_whole,
    leading_coefficient,
    mul,
    power,
    split_power,
    terms,
)
from symverify.syntax.tree import COMPARISONS, HALF, MINUS_ONE, Node, all_of, make


def as_power(node: Node) -> tuple[Node, Node] | None:
    """The base and the exponent, unless the exponent is a whole number."""
    if node.op == "sqrt":
        return node.args[0], HALF
    if node.op == "pow" and not is_whole(canonical(node.args[1])):
        return node.args[0], node.args[1]
    return None


def joined_roots(node: Node) -> Iterator[tuple[Node, Node]]:
    """a^e b^-e is (a/b)^e: each law, with the joined power."""
    parts = [split_power(part) for part in factors(canonical(node))] if node.op in ("mul", "div") else []
    if len(parts) == 2 and parts[0][1].free:
        (a, e), (b, f) = parts if leading_coefficient(parts[0][1]) > 0 else parts[::-1]
        if (sign := canonical(f / e)).op == "num" and abs(sign.value) == 1:
            joined = canonical(a * b**sign) ** e
            yield _when([make("ge", a, 0), make("gt", b, 0)], make("eq", node, joined)), joined


def power_laws(powers: Sequence[tuple[Node, Node]], roots: Sequence[tuple[Node, Node]]) -> Iterator[Node]:
    """Signs and monotonicity, and x <= y^e as x^(1/e) <= y for each root y^e that the claim has."""
    for base, exponent in powers:
        yield _when([make("gt", base, 0)], make("gt", base**exponent, 0))
        yield _when([make("eq", base, 0), make("gt", exponent, 0)], make("eq", base**exponent, 0))
    for y, e in roots:
        for x, f in powers:
            if (x, f) != (y, e):
                yield from _against_root(x, f, y, e)
    for (x, f), (y, e) in permutations(roots, 2):
        if canonical(x - y).op == "num" and not canonical(x - y).value and is_whole(gap := canonical(f - e)):
            yield _when([make("gt", x, 0)], make("eq", x**f, y**e * x**gap))


def _against_root(x: Node, f: Node, y: Node, e: Node) -> Iterator[Node]:
    proper = [make("ge", x, 0), make("ge", y, 0), make("gt", e, 0)]
    if canonical(f) == canonical(e):
        yield _when(proper, _same_order(x, y, x**f, y**e))
    inverse = canonical(1 / e)
    if is_whole(gap := canonical(f - inverse)):
        # With the denominator multiplied across, Z3 needs only linear arithmetic.
        bottom = _denominator(y)
        cleared = _same_order(x, y**e, mul(bottom, power(canonical(x), inverse)), _times(bottom, y))
        yield _when([*proper, make("gt", bottom, 0)], cleared)
        if gap.value:
            raised = _same_order(x, y**e, bottom * x**f, _times(bottom, y) * x**gap)
            yield _when([*proper, make("gt", bottom, 0), make("gt", x, 0)], raised)


def product_laws(met: Sequence[Node], written: Sequence[Node]) -> Iterator[Node]:
    """A positive factor keeps the order: in a product that is written, or as the denominator of a comparison."""
    products = [[canonical(node) for node in nodes if node.op == "mul"] for nodes in (met, written)]
    for first, second in product(*products):
        shared = [part for part in factors(first) if part in factors(second) and part.free]
        a, b = (mul(*[part for part in factors(whole) if part not in shared]) for whole in (first, second))
        if shared and a.free and b.free and a != b:
            yield _when([make("gt", mul(*shared), 0)], _same_order(a, b, first, second))
    for left, right in (node.args for node in written if node.op in COMPARISONS):
        if (bottom := mul(_denominator(left), _denominator(right))).free:
            yield _when([make("gt", bottom, 0)], _same_order(left, right, _times(bottom, left), _times(bottom, right)))


def _times(factor: Node, node: Node) -> Node:
    return add(*[mul(factor, term) for term in terms(canonical(node))])


def _denominator(node: Node) -> Node:
    parts = {part for term in terms(canonical(node)) for part in factors(term)}
    return mul(*[power(part, MINUS_ONE) for part in parts if split_power(part)[1].value < 0])


def _same_order(a: Node, b: Node, c: Node, d: Node) -> Node:
    return all_of(make("iff", make(op, a, b), make(op, c, d)) for op in ("le", "lt"))


def _when(conditions: list[Node], law: Node) -> Node:
    return make("implies", all_of(conditions), law)
