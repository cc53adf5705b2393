"""The extrema of a quadratic function of a vector, in terms of its gradient and Hessian."""

from symverify.stats.matrices.typed import DEFINITE, SEMIDEFINITE, Unsupported, has, shape, written, zeros
from symverify.syntax.tree import Node, all_of, make

_LINEAR = ("add", "neg", "transpose", "trace", "sum", "E", "entry")


def degree(node: Node, variables: set[Node]) -> int:
    """An upper bound; 3 or more if the term may not be a polynomial in the variables."""
    if node in variables or node.op in ("block", "index") or variables.isdisjoint(node.walk()):
        return int(node in variables)
    degrees = [degree(arg, variables) for arg in node.args]
    if node.op in _LINEAR or (node.op == "div" and not degrees[1]):
        return max(degrees)
    if node.op == "pow" and node.args[1].op == "num" and node.args[1].value == 2:
        base = node.args[0]
        euclidean = base.op in ("norm", "vector norm") and base.name in ("", "2")
        return 2 * degree(base.args[0] if euclidean else base, variables)
    return sum(degrees) if node.op in ("mul", "inner", "Cov") else 3


def _derivatives(op: str, body: Node, x: Node) -> tuple[Node, Node]:
    """The gradient and the constant Hessian of the function that is to be made small."""
    if degree(body, {x}) > 2:
        raise Unsupported(written(body))
    gradient = make("grad", body if op in ("argmin", "inf", "min_over") else -body, x, name="gradient")
    return gradient, make("evaluated", make("grad", gradient, x, name="gradient"), x, zeros(shape(x)))


def stationary(op: str, body: Node, x: Node, point: Node) -> Node:
    """What it takes for the point to be a minimizer."""
    gradient, hessian = _derivatives(op, body, x)
    return all_of([make("eq", make("evaluated", gradient, x, point), zeros(shape(x))), has(hessian, SEMIDEFINITE)])


def optimum(op: str, body: Node, x: Node) -> Node:
    """The only minimizer, or the minimum, where the Hessian is positive definite."""
    gradient, hessian = _derivatives(op, body, x)
    point = -(make("inverse", hessian) * make("evaluated", gradient, x, zeros(shape(x))))
    value = point if op in ("argmin", "argmax") else make("evaluated", body, x, point)
    return make("provided", value, has(hessian, DEFINITE))
