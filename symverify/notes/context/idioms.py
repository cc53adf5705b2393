"""Ways of writing that mean something more exact in a note than they do to the parser."""

from symverify.core.parts import coordinates
from symverify.engine.printed import printed
from symverify.notes.names import head, is_quantity, is_signature, is_variable
from symverify.syntax.latex import Statement
from symverify.syntax.tree import INFINITY, Node, make, sym


def by_squares(node: Node) -> Node:
    """A derivative in \\sigma^2 is that in \\sigma, over 2 \\sigma."""
    if "opaque" not in node.ops:
        return node
    node = node.map(by_squares)
    if node.op != "opaque" or not node.name.startswith("\\frac{\\partial") or not all(map(is_quantity, node.args[1:])):
        return node
    body = node.args[0]
    for x in node.args[1:]:
        body = make("derivative", body, x.args[0]) / (2 * x.args[0]) if x.op == "pow" else make("derivative", body, x)
    return body if node.name.startswith(f"\\frac{{\\partial^{{{len(node.args) - 1}}}") else node


def by_partials(link: Node) -> Node:
    """Beside a list of entries, the gradient of f(x, y) is the list of its partial derivatives, and so the Hessian."""
    deriv, listed = link.args[0], link.args[-1]
    if link.op != "eq" or deriv.op != "gradient" or len(deriv.args) != 1:
        return link
    is_hessian = deriv.args[0].op == "gradient" and len(deriv.args[0].args) == 1
    function = deriv.args[0].args[0] if is_hessian else deriv.args[0]
    is_column = listed.op == "transpose" or (listed.op == "matrix" and len(listed.args) > 1)
    if not is_signature(function) or len(function.args) < 3 or listed.ops.isdisjoint({"matrix", "tuple", "interval"}):
        return link
    partials = [make("derivative", function, x) for x in function.args[1:]]
    if is_hessian:
        rows = [make("tuple", *(make("derivative", partial, x) for x in function.args[1:])) for partial in partials]
    else:
        rows = [make("tuple", partial) for partial in partials] if is_column else [make("tuple", *partials)]
    return make("eq", make("matrix", *rows), _as_matrix(listed))


def _as_matrix(node: Node) -> Node:
    if node.op in ("tuple", "interval"):
        return make("matrix", make("tuple", *node.args))
    return node.map(_as_matrix) if node.op == "transpose" else node


def without_dots(link: Node) -> Node:
    """A decimal that trails off, as 0.367... does, is right to within one unit in its last place."""
    left, right = link.args[0], link.args[-1]
    trails = link.op in ("eq", "approx") and right.op == "opaque" and "dots" in right.name and len(right.args) == 1
    shown = printed(right.args[0]) if trails else None
    return link if shown is None else make("lt", make("abs", left - shown.value), shown.unit)


def as_limit(link: Node, tending: Node | None) -> Node:
    """An arrow is a limit as the variable of `tending` moves, or else as n grows."""
    if link.op != "to" or link.name or link.ops & {"index", "call"}:
        return link
    (term, value), (x, point) = link.args, (sym("n"), INFINITY) if tending is None else tending.args
    is_meant = x in term.free - value.free and term != x and (tending is not None or value != INFINITY)
    return make("eq", make("limit", term, x, point), value) if is_meant else link


def relabelled(node: Node, labelled: frozenset[Node]) -> Node:
    """x^{k+1} as a member of a family, where the text has named such a member. A square or an inverse stays one."""
    if "pow" not in node.ops or labelled.isdisjoint(node.free):
        return node
    node = node.map(lambda arg: relabelled(arg, labelled))
    if node.op != "pow" or not is_variable(node.args[0]) or head(node) not in labelled:
        return node
    mark = node.args[1]
    is_power = mark.value == 2 or (not mark.free and mark.op != "num")
    return node if is_power else make("index", *node.args, name="super")


def as_definition(statements: tuple[Statement, ...]) -> tuple[Node, Node] | None:
    """The two sides of f(x) = y, where it is written f : A → B, x ↦ y."""
    nodes = [statement.node for statement in statements]
    if (
        len(nodes) != 2
        or nodes[0] is None
        or nodes[1] is None
        or nodes[0].op != "maps"
        or "mapsto" not in nodes[1].name
    ):
        return None
    signature = make("call", nodes[0].args[0], *coordinates(nodes[1].args[0]))
    return (signature, nodes[1].args[1]) if is_signature(signature) else None
