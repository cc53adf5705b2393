"""The derivative of a typed term in a given direction, by the product and chain rules."""

from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.no_method import Uncovered
from symverify.elaboration.array_terms import SCALAR, name_of, shape, written, zeros
from symverify.syntax.tree import FUNCTIONS, ZERO, Node, all_of, make, substitute, sym

_LINEAR = ("neg", "transpose", "trace", "sum", "E", "entry", "diag", "grad")


def at_point(node: Node, x: Node, point: Node) -> Node:
    """The value at x = point. A derivative in x is taken first."""
    if node == x:
        return point
    if node.op == "grad" and node.args[1] == x:
        return node.with_args([node.args[0], x, at_point(node.args[2], x, point)])
    name = name_of(node)
    captured = node.op in ("grad", "sum") and node.args[1] in point.walk() and x in node.walk()
    if captured or (name.op in ("index", "call") and any(x in arg.walk() for arg in name.args[1:])):
        raise Uncovered(written(node))
    return node if node.op in ("block", "index") else node.map(lambda arg: at_point(arg, x, point))


def directional_derivative(grad: Node, direction: Node) -> Node:
    """grad(body, x, point), applied to a direction."""
    body, x, point = grad.args
    return at_point(directional(body, x, direction), x, point)


def directional(node: Node, x: Node, direction: Node) -> Node:
    """The derivative of node(x + t direction) in t at 0. It is defined only where the term is differentiable."""
    _check_independent(node, x)
    return _differential(node, x, direction) or zeros(shape(node))


def _check_independent(node: Node, x: Node) -> None:
    """f(x), w_x and, beside x_k, a sum over x_i may all depend on the variable in ways that are not written."""
    name = name_of(x)
    for part in node.walk():
        hidden = part.op in ("call", "index") and part != name and any(name in arg.walk() for arg in part.args[1:])
        sibling = name.op == part.op == "index" and part != name and part.args[0] == name.args[0]
        entry = part.op == "index" and x.op != "block" and part.args[0] == name
        if hidden or entry or (sibling and (part.args[-1].free or name.args[-1].free)) or x.op == "entry":
            raise Uncovered(written(part))


def _differential(node: Node, x: Node, direction: Node) -> Node | None:
    """None stands for zero."""
    if node == x:
        return direction
    if node.op in ("block", "index", "call") or x not in node.walk():
        return None
    op, args = node.op, node.args
    if op == "pow" and args[0].op == "norm" and args[0].name == "2" and args[1].value % 2 == 0 < args[1].value:
        square = make("inner", *args[0].args * 2)
        return _differential(square if args[1].value == 2 else square ** (args[1].value / 2), x, direction)
    if op == "provided":
        return make(op, _differential(args[0], x, direction) or zeros(shape(node)), args[1])
    if op in ("rank", "half") or (op == "norm" and node.name != "2") or (op == "grad" and args[1] != args[2]):
        raise Uncovered(written(node))
    if op == "matrix":
        return node.map(lambda row: row.map(lambda entry: _differential(entry, x, direction) or ZERO))
    derivs = {
        i: d for i, arg in enumerate(args[: 1 if op in _LINEAR else None]) if (d := _differential(arg, x, direction))
    }
    if not derivs:
        return None
    if op == "add":
        return make("add", *derivs.values())
    if op in ("mul", "inner", "Cov", *_LINEAR):
        return make("add", *[node.with_args((*args[:i], d, *args[i + 1 :])) for i, d in derivs.items()])
    if op == "div":
        return make("add", *[-(args[0] * d) / args[1] ** 2 if i else d / args[1] for i, d in derivs.items()])
    if op == "inverse":
        return -make("mul", node, derivs[0], node)
    if op == "det":
        return node * make("trace", make("inverse", args[0]) * derivs[0])
    if op == "norm":
        return make("inner", args[0], derivs[0]) / node
    if op in (*FUNCTIONS, "pow") and shape(node) == SCALAR:
        return make("add", *[_partial(node, i) * d for i, d in derivs.items()])
    raise Uncovered(written(node))


def _partial(node: Node, position: int) -> Node:
    """The derivative of a scalar function in one argument."""
    names = [arg if arg.op in ("num", "const") else sym(f"#x{i}") for i, arg in enumerate(node.args)]
    if node.op == "pow" and not node.args[1].free:
        names[1] = node.args[1]
    function, values = node.with_args(names), dict(zip(names, node.args, strict=True))
    deriv = derivative(function, names[position])
    if not deriv.ops.isdisjoint(("derivative", "piecewise")):
        raise Uncovered(written(node))
    return substitute(make("provided", deriv, all_of(smoothness(function, names[position]))), values)
