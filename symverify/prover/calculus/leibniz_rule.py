"""Derivatives of sums and integrals that have no closed form."""

from symverify.core.algebra import add, at, canonical, mul
from symverify.core.derivative import derivative
from symverify.core.domain import DIFFERENTIABLE, defined_and_continuous, smoothness
from symverify.core.no_method import NoMethod
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.closed_values import OPERATORS, opened
from symverify.prover.calculus.elementwise import depends_on_entry
from symverify.prover.calculus.existence import operators, require_exists, with_signs
from symverify.prover.provisos import Provisos, Unsettled
from symverify.syntax.tree import ZERO, Node, all_of, fresh, make, substitute


def differentiated(node: Node, given: Provisos) -> Node:
    """With each derivative that involves an operator carried out. Raises NoMethod, or Unsettled."""
    if "derivative" not in node.ops:
        return node
    if node.op in ("sum", "product", "integral"):
        body, over, bound = opened(node, given)
        inside = over.inside(bound, body) if over.whole else bound
        return make(node.op, differentiated(body, inside), over.x, *node.limits)
    if node.bound:
        raise NoMethod
    node = node.map(lambda arg: differentiated(arg, given))
    if node.op != "derivative":
        return node
    body, x = node.args
    if x.op != "sym":
        x = fresh("t", node, *given.facts)
        body, given = _nudged(body, node.variable, x), given.under(make("eq", x, 0))
    if x not in body.free and "index" in body.ops:
        # The entries are meant to depend on the variable, in a way that is not written.
        raise NoMethod
    return leibniz(body, x, given) if x == node.variable else at(leibniz(body, x, given), x, ZERO)


def _nudged(node: Node, entry: Node, t: Node) -> Node:
    """With t added to one entry of a sequence, wherever it may occur."""
    if entry.op != "index" or node == entry.args[0]:
        raise NoMethod
    if not entry.free.isdisjoint(node.bound):
        other = {node.args[1]: fresh("k", node, entry, t)}
        node = node.with_args([substitute(node.args[0], other), other[node.args[1]], *node.args[2:]])
    if node.op != "index":
        return node.map(lambda arg: _nudged(arg, entry, t))
    if (node.name, node.args[0], len(node.args)) != (entry.name, entry.args[0], len(entry.args)):
        if node.args[0].op == "index" and node.args[0].args[0] == entry.args[0]:
            raise NoMethod
        return node
    pairs = [pair for pair in zip(node.args[1:], entry.args[1:], strict=True) if pair[0] != pair[1]]
    return node + make("mul", t, *(make("indicator", make("eq", *pair)) for pair in pairs))


def leibniz(node: Node, x: Node, given: Provisos) -> Node:
    """The derivative, where the term is shown to have one."""
    moving = [operator for operator in dict.fromkeys(operators(node)) if x in operator.free]
    names: dict[Node, Node] = {}
    for operator in moving:
        names[operator] = fresh("S", node, x, *names.values(), *given.facts)
    outer = substitute(node, names)
    back = {name: operator for operator, name in names.items()}
    signed = with_signs(given.pinned(node), given.aside())
    for condition in dict.fromkeys(c for y in (x, *back) for c in smoothness(outer, y)):
        if (condition := substitute(condition, back)).args[1:] == (DIFFERENTIABLE,):
            raise NoMethod
        signed.require(signed.pinned(condition))
    chain = [mul(derivative(outer, name), _of_operator(operator, x, given)) for operator, name in names.items()]
    return canonical(substitute(add(derivative(outer, x), *chain), back))


def _of_operator(node: Node, x: Node, given: Provisos) -> Node:
    if node.op == "limit":
        raise NoMethod
    body, over, bound = opened(node, given)
    if over.x == x:
        body, over = substitute(body, {x: (t := fresh("t", node, *given.facts))}), over._replace(x=t)
        bound = given
    if not over.whole:
        return _leibniz(body, over, x, bound)
    if not over.finite or x in over.low.free | over.high.free:
        raise NoMethod
    inside = over.inside(bound, body)
    try:
        if node.op == "sum":
            return over.operator(leibniz(body, x, inside))
        inside.require(inside.pinned(make("ne", body, 0)))
        return mul(node, over.operator(canonical(leibniz(body, x, inside) / body)))
    except Unsettled as doubt:
        if over.x not in doubt.cases[0].free:
            raise
        raise Unsettled(make("forall", doubt.cases[0], over.x, all_of(over.facts))) from None


def _leibniz(body: Node, over: Range, x: Node, given: Provisos) -> Node:
    """For an integrand that is smooth on the closed range, or lacks x and is continuous around the ends that move."""
    t = over.x
    if depends_on_entry(body, t) or not body.ops.isdisjoint(OPERATORS):
        raise NoMethod
    require_exists(over.operator(body), given)
    parts, everywhere = [], defined_and_continuous(body, t)
    is_continuous = x not in body.free and all(map(given.aside().holds, everywhere))
    for end, sign in ((over.high, 1), (over.low, -1)):
        if x in end.free:
            needed = () if is_continuous else smoothness(body, t)
            given.require(*(substitute(condition, {t: end}) for condition in needed))
            parts.append(canonical(sign * at(body, t, end) * leibniz(end, x, given)))
    if x in body.free:
        if not over.finite:
            raise NoMethod
        ends = [make("ge", t, over.low), make("le", t, over.high)] if given.holds(make("ge", over.length, 0)) else []
        given.under(*ends).require(*smoothness(body, t), *smoothness(body, x))
        parts.append(over.operator(derivative(body, x)))
    return add(*parts)
