"""Ways of writing that mean something more exact in a note than they do to the parser."""

from itertools import pairwise

from symverify.core.parts import INDEX_LETTERS, coordinates
from symverify.engine.printed import printed
from symverify.notes.names import head, is_capital, is_quantity, is_signature, is_variable
from symverify.syntax.latex import Statement
from symverify.syntax.tree import INFINITY, ONE, Node, fresh, make, sym

_ONES = sym("\\mathbf{1}")
_ROW_OF_ONES = ONE ** sym("T")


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


def with_arrays(node: Node) -> Node:
    """With a name for what is no plain number: an entry of a power of a matrix, and the 1 of `A 1` or `1^T x`."""
    parts = list(node.walk()) if node.ops & {"index", "mul"} else []
    has_ones = any(map(_has_ones, parts))

    def named(part: Node) -> Node:
        if part == _ROW_OF_ONES:
            return make("transpose", _ONES)
        part = part.map(named)
        if _is_entry_of_power(part):
            return make("index", *part.args, name="super")
        is_product = part.op == "transpose" or (part.op == "mul" and not part.style)
        return part.map(lambda arg: _ONES if arg == ONE else arg) if has_ones and is_product else part

    return named(node) if has_ones or any(map(_is_entry_of_power, parts)) else node


def _has_ones(part: Node) -> bool:
    if part.op == "mul" and not part.style:
        return any(b == ONE and (a.op == "transpose" or is_capital(a)) for a, b in pairwise(part.args))
    return part in (_ROW_OF_ONES, make("transpose", ONE))


def _is_entry_of_power(part: Node) -> bool:
    """A square is that of the entry, as in a norm, unless the matrix is one of transitions."""
    if part.op != "pow" or part.args[0].op != "index" or part.args[0].name:
        return False
    (matrix, *places), exponent = part.args[0].args, part.args[1]
    is_entry = len(places) == 2 and INDEX_LETTERS.issuperset(places) and exponent.free.isdisjoint(places)
    is_matrix = is_capital(matrix) and matrix.name not in ("X", "Y", "Z")
    return is_entry and is_matrix and (bool(exponent.free) or exponent == -ONE or matrix.name == "P")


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


def pointwise(link: Node, functions: frozenset[str]) -> Node:
    """F = f + r as F(x) = f(x) + r(x), where f and r are functions."""
    left, right = link.args[0], link.args[-1]
    is_sum = link.op in ("eq", "define") and left.op == "sym" and right.op == "add"
    if not is_sum or not all(f.op == "sym" and f.name in functions and f != left for f in right.args):
        return link
    x = fresh("x", link)
    return link.with_args([make("call", left, x), right.map(lambda f: make("call", f, x))])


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
