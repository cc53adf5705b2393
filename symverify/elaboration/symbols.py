"""The symbols of a formula, as things that may be random: X, X', the entries X_i of a sequence, and f(x)."""

import re

from symverify.budget import memo
from symverify.core.parts import coordinates
from symverify.syntax.tree import BINDERS, MOMENTS, Node, sym

OPERATORS = frozenset({*MOMENTS, "P"})
# Stands for the subscript in what holds for every entry of a sequence.
ANY = sym("@i")
_DECORATION = re.compile(r"\\[a-z]+\{|\}|[_^].*")
_NAMED = frozenset({"sym", "index", "prime", "call"})


def has_operator(node: Node) -> bool:
    return not OPERATORS.isdisjoint(node.ops)


def is_symbol(node: Node) -> bool:
    return node.op == "sym" or (node.op in _NAMED and is_symbol(node.args[0]))


@memo
def family(symbol: Node) -> Node:
    """The symbol without its subscripts and arguments: X_1 and X_i are of one family, and X is of another."""
    return Node(symbol.op, (family(symbol.args[0]),), symbol.name) if symbol.args else symbol


def letter(symbol: Node) -> str:
    return letter(symbol.args[0]) if symbol.args else symbol.name


def stem(symbol: Node) -> str:
    """Its letter without accents, fonts and labels."""
    return _DECORATION.sub("", letter(symbol))


def subscripts(symbol: Node) -> tuple[Node, ...]:
    if symbol.op not in ("index", "prime"):
        return ()
    return (*subscripts(symbol.args[0]), *symbol.args[1:])


def position(symbol: Node) -> Node | None:
    """The subscript of an entry that has just one."""
    found = subscripts(symbol)
    return found[0] if len(found) == 1 else None


def entry(symbol: Node, subscript: Node) -> Node:
    """The entry of the same sequence at another subscript. The symbol may be a family."""
    if symbol.op == "prime":
        return symbol.with_args([entry(symbol.args[0], subscript)])
    return Node("index", (symbol.args[0], subscript), symbol.name)


@memo
def symbols(node: Node) -> frozenset[Node]:
    """The free symbols, outside subscripts and sizes. An entry whose subscript is bound is given as its family."""
    if is_symbol(node):
        return frozenset([node]).union(*[symbols(arg) for arg in node.args[1:] if node.op == "call"])
    if node.op in ("block", "entry", "identity", "zeros", "ones"):
        return symbols(node.args[0]) if node.op in ("block", "entry") else frozenset()
    if node.op not in BINDERS:
        return frozenset().union(*map(symbols, node.args))
    found: set[Node] = set()
    for place, arg in enumerate(node.args):
        bound = frozenset(node.bound if node.binds_in(place) else ())
        found |= {x if bound.isdisjoint(x.free) else family(x) for x in symbols(arg) - bound}
    return frozenset(found)


def assign(node: Node, variable: Node, value: Node) -> Node:
    """Put in a value, but not into subscripts: the X of sigma_X is a label."""
    if node == variable:
        return value
    if node.op in ("index", "prime") or not variable.free <= node.free:
        return node
    return node.map(lambda arg: assign(arg, variable, value))


def operands(operator: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """Its arguments, and what is given."""
    *first, last = operator.args
    if last.op != "given":
        return operator.args, ()
    conditions = [part for item in last.args[1:] for part in coordinates(item)]
    return (*first, last.args[0]), tuple(conditions)


def operator(op: str, *args: Node, given: tuple[Node, ...] = ()) -> Node:
    return Node(op, (*args[:-1], Node("given", (args[-1], *given)) if given else args[-1]))
