"""Algebra keeps x^(-1), x^(1/2) and (-1)x. A person writes 1/x, a root and -x."""

from collections.abc import Sequence

from symverify.syntax.tree import HALF, ONE, Node, make, num

_TEN = num(10)


def as_written(node: Node) -> Node:
    """The same value with its outermost operator in the usual shape. A tree that was typed is left as it is."""
    if node.op == "num":
        return _number(node)
    if node.op == "pow" and node.args[1].op == "num" and not node.args[1].style:
        if node.args[1] == ONE:
            return as_written(node.args[0])
        return _product(node, (node,)) if _is_reciprocal(node) else _power(*node.args)
    if node.op == "mul" and node.span is None:
        return _product(node, _flat(node))
    if node.op == "add" and node.span is None and _has_minus(node.args[0]) and node.args[0].op != "neg":
        first = next((i for i, term in enumerate(node.args) if not _has_minus(term)), 0)
        return node.with_args((node.args[first], *node.args[:first], *node.args[first + 1 :]))
    return node


def _number(node: Node) -> Node:
    if node.value < 0:
        return make("neg", Node("num", value=-node.value, style=node.style.lstrip("-")))
    if node.value.denominator == 1 or node.style:
        return node
    return make("div", node.value.numerator, node.value.denominator)


def _has_minus(node: Node) -> bool:
    return _has_minus(node.args[0]) if node.op == "mul" else node.op == "neg" or node.value < 0


def _power(base: Node, exponent: Node) -> Node:
    return base if exponent == ONE else make("sqrt", base) if exponent == HALF else make("pow", base, exponent)


def _is_reciprocal(node: Node) -> bool:
    return node.op == "pow" and node.args[1].value < 0 and node.args[0] != _TEN and not _is_matrix(node.args[0])


def _is_matrix(node: Node) -> bool:
    return not node.ops.isdisjoint(("transpose", "matrix")) or any("mathbf" in each.name for each in node.free)


def _flat(node: Node) -> list[Node]:
    return [part for arg in node.args for part in (_flat(arg) if arg.op == "mul" and arg.span is None else (arg,))]


def _product(whole: Node, factors: Sequence[Node]) -> Node:
    """The sign in front, and reciprocals below the line."""
    first, *rest = factors
    if first.op == "neg" or first.value < 0:
        size = as_written(first).args[0]
        return make("neg", _joined(rest if size == ONE else [size, *rest]))
    above = [factor for factor in factors if not _is_reciprocal(factor)]
    below = [_power(factor.args[0], num(-factor.args[1].value)) for factor in factors if _is_reciprocal(factor)]
    if first.op == "num" and not first.style and first.value.denominator > 1 and (below or all(map(_is_small, rest))):
        above[0] = num(first.value.numerator)
        below.insert(0, num(first.value.denominator))
    if rest and first == ONE and not first.style:
        return as_written(_joined(rest))
    if not below:
        return whole.with_args(factors)
    above = above[1:] if above[:1] == [ONE] else above
    large = [factor for factor in above if not factor.ops.isdisjoint(_LARGE)]
    quotient = make("div", _joined([factor for factor in above if factor not in large]), _joined(below))
    return Node("mul", (quotient, *large), span=(0, 0)) if large else quotient


_LARGE = ("sum", "product", "integral", "sum_over", "integral_over", "piecewise", "matrix")


def _is_small(node: Node) -> bool:
    return node.ops.isdisjoint(_LARGE) and not any(
        part.op == "div" or _is_reciprocal(part) or (part.value.denominator > 1 and part != HALF)
        for part in node.walk()
    )


def _joined(factors: Sequence[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Node("mul", tuple(factors)) if factors else ONE
