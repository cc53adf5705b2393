"""Normal terms as sums of monomials in atoms. Beside those of the tree, they have these operators.

    array(leaf), named column, row or matrix; word(a, b, ...), a product of arrays; inner(a, b) of two arrays;
    E(body, scope), with scope(condition, ...) named by the subscript of the E; holds(event), which is 0 or 1;
    sum_over, product_over, integral_over and sup, whose condition may be range(k, low, high) or between(x, low, high).

A monomial has at most one array, so `core.algebra` may reorder it. A bound variable is named @h, by the height of
its binder, and $d while the binder is open at depth d. The name of a variable of a pattern starts with ? or !.
"""

from collections.abc import Iterator

from symverify.budget import memo
from symverify.core.algebra import add, factors, leading_coefficient, mul, scale, split_coefficient, terms
from symverify.syntax.tree import FUNCTIONS, ONE, TRUE, Node, make, num, substitute, sym

COLUMN, ROW, MATRIX = "column", "row", "matrix"
# The operators that the scalar prover is shown.
SCALAR = frozenset({*FUNCTIONS, "num", "sym", "const", "add", "mul", "pow"})
LINEAR = ("E", "sum_over", "integral_over")
UNCONDITIONAL = Node("scope")
_PLAIN = frozenset({"num", "sym", "const"})


@memo
def kind(node: Node) -> str:
    """COLUMN, ROW or MATRIX, or "" for a scalar."""
    op = node.op
    if op == "array":
        return node.name
    if "array" not in node.ops:
        return ""
    if op in ("add", "mul"):
        return next(filter(None, map(kind, node.args)), "")
    if op == "transpose":
        return {COLUMN: ROW, ROW: COLUMN}.get(kind(node.args[0]), MATRIX)
    if op == "word":
        return ROW if kind(node.args[0]) == ROW else COLUMN if kind(node.args[-1]) == COLUMN else MATRIX
    return kind(node.args[0]) if op in LINEAR else ""


def array(leaf: Node, shape: str) -> Node:
    return make("array", leaf, name=shape) if shape else leaf


def is_plain(factor: Node) -> bool:
    """A number, or a power of one symbol."""
    return factor.op in _PLAIN or (factor.op == "pow" and factor.args[0].op in _PLAIN and factor.args[1].op == "num")


def parts(node: Node) -> list[Node]:
    """The factors of the terms of a polynomial, once each, without the numbers."""
    return list(dict.fromkeys(x for term in terms(node) for x in factors(term) if x.op != "num"))


@memo
def atoms(node: Node) -> tuple[Node, ...]:
    """The outermost subterms that arithmetic does not know."""
    if node.op in SCALAR or node.op in ("ge", "gt", "eq", "ne", "and", "or", "holds"):
        return tuple(dict.fromkeys(x for arg in node.args for x in atoms(arg)))
    return (node,)


def closed_parts(node: Node) -> Iterator[Node]:
    """Every subterm but sums, products and those that hold a bound variable."""
    return (x for x in node.walk() if x.args and x.op not in ("add", "mul") and x.free <= node.free)


@memo
def weight(node: Node) -> int:
    """How much of a polynomial is still to be explained. Coefficients count for little."""
    return len(node.free) + len(terms(node)) + sum(2 + x.size for x in parts(node) if not is_plain(x))


def primitive(node: Node) -> tuple[Node, Node]:
    """The scalar that all terms share, and the rest, whose first coefficient is 1."""
    if node.op != "add":
        core = next(filter(kind, factors(node)), ONE)
        return mul(*[x for x in factors(node) if x is not core]), core
    first, *others = map(factors, node.args)
    shared = [x for x in first if x.op != "num" and not kind(x) and all(x in other for other in others)]
    if shared:
        node = add(*[mul(*[x for x in factors(term) if x not in shared]) for term in node.args])
    lead = leading_coefficient(node)
    return mul(num(lead), *shared), scale(1 / lead, node)


@memo
def collected(node: Node, factor: Node) -> tuple[Node, Node]:
    """(a, b), where the polynomial is a * factor + b."""
    having = [term for term in terms(node) if factor in factors(term)]
    coefficient = add(*[mul(*[x for x in factors(term) if x != factor]) for term in having])
    return coefficient, add(*[term for term in terms(node) if term not in having])


def sides(node: Node) -> tuple[Node, Node]:
    """The terms with a plus sign, and those with a minus sign without it."""
    positive = add(*[term for term in terms(node) if split_coefficient(term)[0] > 0])
    return positive, add(positive, scale(num(-1).value, node))


def bind(op: str, body: Node, variable: Node, condition: Node) -> Node:
    """The binder with its variable named by its height, so that equal terms are equal trees."""
    inner = [x.args[1].name for part in (body, condition) for x in part.walk() if x.bound]
    name = sym(f"@{1 + max((int(x[1:]) for x in inner if x.startswith('@')), default=0)}")
    return Node(op, (substitute(body, {variable: name}), name, substitute(condition, {variable: name})))


def function(body: Node, variable: Node) -> Node:
    """The value of a variable that stands for a function, a sequence or a set."""
    return Node("setof", (body, variable, TRUE), "function")


def is_function(node: Node) -> bool:
    return node.op == "setof" and node.name == "function"


def at(binder: Node, value: Node, place: int = 0) -> Node:
    """Its body, or with `place` 2 its condition, at this value of its variable."""
    return substitute(binder.args[place], {binder.args[1]: value})


def original(variable: Node) -> Node:
    """The symbol that a variable of a pattern was named for."""
    return sym(variable.name.strip("?!~").removesuffix("^b"))


def bare(node: Node) -> Node:
    """Without the marks on its arrays."""
    return bare(node.args[0]) if node.op == "array" else node.map(bare)
