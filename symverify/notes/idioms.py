"""Ways of writing that mean something more exact in a note than they do to the parser."""

from symverify.engine.printed import printed
from symverify.notes.names import is_quantity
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
