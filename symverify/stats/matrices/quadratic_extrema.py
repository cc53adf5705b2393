"""The extrema of a quadratic function of a vector, in terms of its gradient and Hessian."""

from symverify.core.no_method import Uncovered
from symverify.core.parts import ascending
from symverify.elaboration.array_terms import (
    DEFINITE,
    SCALAR,
    SEMIDEFINITE,
    block,
    gradient,
    has,
    shape,
    written,
    zeros,
)
from symverify.stats.matrices.differential import at_point
from symverify.syntax.tree import INEQUALITIES, ZERO, Node, all_of, conjuncts, make, substitute, sym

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
        raise Uncovered(written(body))
    grad = gradient(body if op in ("argmin", "inf", "min_over") else -body, x)
    return grad, at_point(gradient(grad, x), x, zeros(shape(x)))


def stationary(op: str, body: Node, x: Node, point: Node) -> Node:
    """What it takes for the point to be a minimizer."""
    grad, hessian = _derivatives(op, body, x)
    return all_of([make("eq", at_point(grad, x, point), zeros(shape(x))), has(hessian, SEMIDEFINITE)])


def optimum(op: str, body: Node, x: Node) -> Node:
    """The only minimizer, or the minimum, where the Hessian is positive definite."""
    grad, hessian = _derivatives(op, body, x)
    point = -((1 / hessian if shape(x) == SCALAR else make("inverse", hessian)) * at_point(grad, x, zeros(shape(x))))
    return make("provided", point if op in ("argmin", "argmax") else at_point(body, x, point), has(hessian, DEFINITE))


def as_definiteness(fact: Node) -> Node:
    """That a quadratic form in v is positive for all v is a property of its Hessian. Any other formula stays."""
    if fact.op != "forall" or fact.variable.op != "block" or fact.body.op not in INEQUALITIES:
        return fact
    body, v, region = fact.args
    smaller, larger = ascending(body)
    strict, nonzero = body.op in ("lt", "gt"), conjuncts(region) == (make("ne", v, zeros(shape(v))),)
    if not (nonzero or (not strict and not conjuncts(region))) or _exact_degree(larger - smaller, v) != 2:
        return fact
    own = block(sym(f"#{v.args[0].name}"), shape(v))
    hessian = _derivatives("inf", substitute(larger - smaller, {v: own}), own)[1]
    return has(hessian, DEFINITE if strict else SEMIDEFINITE)


def _exact_degree(node: Node, v: Node) -> int:
    """1 or 2 if the term is a linear or a quadratic form in v; more than 2 if it is mixed."""
    if node.op in ("add", "neg"):
        degrees = {_exact_degree(part, v) for part in node.args if part not in (ZERO, -ZERO)}
        return degrees.pop() if len(degrees) == 1 else 3
    if node.op in ("mul", "inner", "transpose"):
        return sum(_exact_degree(part, v) for part in node.args)
    plain = node.op == "pow" and node.args[0].args == (v,)
    return degree(node, {v}) if plain or node == v or v not in node.walk() else 3
