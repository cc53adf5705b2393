"""Formal differentiation. The result is the derivative wherever `core.domain.smoothness` holds."""

from symverify.budget import memo
from symverify.core.algebra import add, apply, canonical, mul, power
from symverify.core.functions import BINOMIAL, TABLE, instance, unfolded
from symverify.syntax.tree import MINUS_ONE, ONE, ZERO, Node, all_of, make


def derivative(node: Node, x: Node) -> Node:
    """Canonical. What has no rule, such as an unknown function or a sum, stays under a `derivative` node."""
    return _derivative(canonical(node), x)


def may_depend(node: Node, x: Node) -> bool:
    """The variable may be an entry such as b_j, on which b_k depends when k = j."""
    return x in node.free if x.op == "sym" else may_depend(node, x.args[0]) if x.args else False


@memo
def _derivative(node: Node, x: Node) -> Node:
    if node == x:
        return ONE
    if not may_depend(node, x):
        return ZERO
    op, args = node.op, node.args
    if op == "add":
        return add(*[_derivative(term, x) for term in args])
    if op == "mul":
        derivs = [(i, _derivative(factor, x)) for i, factor in enumerate(args)]
        return add(*[mul(*args[:i], deriv, *args[i + 1 :]) for i, deriv in derivs if deriv != ZERO])
    if op == "pow":
        base, exponent = args
        through_base = mul(exponent, power(base, add(exponent, MINUS_ONE)), _derivative(base, x))
        deriv = _derivative(exponent, x)
        return through_base if deriv == ZERO else add(through_base, mul(node, apply("log", base), deriv))
    if op == "piecewise":
        return canonical(node.with_args(arg if i % 2 else _derivative(arg, x) for i, arg in enumerate(args)))
    if op in ("min", "max"):
        return _of_extreme(node, x)
    if op in TABLE and TABLE[op].derivative and all(_derivative(arg, x) == ZERO for arg in args[:-1]):
        return mul(canonical(instance(TABLE[op].derivative, *args)), _derivative(args[-1], x))
    if (definition := unfolded(node)) is not None:
        return derivative(definition, x)
    if op == "binomial":
        return derivative(instance(BINOMIAL, *args), x)
    if op == "index" and _distinct_entries(node, x):
        return ZERO
    return make("derivative", node, x)


def _distinct_entries(entry: Node, x: Node) -> bool:
    """x_1 does not depend on x_2."""
    return x.op == "index" and all(subscript.op == "num" for subscript in (*entry.args[1:], *x.args[1:]))


def _of_extreme(node: Node, x: Node) -> Node:
    branches: list[Node] = []
    for i, arg in enumerate(node.args):
        wins = all_of(make("ge" if node.op == "max" else "le", arg, rival) for rival in node.args[i + 1 :])
        branches += [_derivative(arg, x), wins]
    return canonical(make("piecewise", *branches))
