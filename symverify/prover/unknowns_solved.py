"""Unknowns, and hypotheses solved for one of them."""

from collections.abc import Iterable, Iterator

from symverify.budget import memo
from symverify.core.algebra import add, divide, factors, mul, negate, terms
from symverify.core.functions import TABLE
from symverify.syntax.tree import BINDERS, CONNECTIVES, ONE, OPERATIONS, RELATIONS, ZERO, Node, ordered

_TRANSPARENT = RELATIONS | CONNECTIVES | set(TABLE) | {*OPERATIONS, "piecewise", "indicator"}
_TRANSPARENT |= {"interval", "set", "union", "intersection", "setminus", "derivative"}


def unknowns(nodes: Iterable[Node]) -> tuple[Node, ...]:
    """The symbols, entries such as x_i and f(x), and foreign terms, that take values of their own at a point."""
    return tuple(ordered({unknown for node in nodes for unknown in unknowns_of(node)}))


@memo
def unknowns_of(node: Node) -> frozenset[Node]:
    if node.op in _TRANSPARENT:
        return frozenset().union(*map(unknowns_of, node.args))
    if node.op in BINDERS:
        return frozenset(_under_binder(node))
    return frozenset() if node.op in ("num", "const") else frozenset((node,))


def _under_binder(node: Node) -> Iterator[Node]:
    """Entries that move with the bound variable are no single unknown."""
    for position, arg in enumerate(node.args):
        bound = node.bound if node.binds_in(position) else ()
        yield from (unknown for unknown in unknowns_of(arg) if unknown.free.isdisjoint(bound))


def contains(node: Node, x: Node) -> bool:
    return x in node.free if x.op == "sym" else x.free <= node.free and x in node.walk()


@memo
def affine(node: Node, x: Node) -> tuple[Node, Node] | None:
    """(a, b) such that the canonical term is a*x + b, with neither containing x."""
    if node == x:
        return ONE, ZERO
    if not contains(node, x):
        return ZERO, node
    if node.op == "add":
        parts = [affine(term, x) for term in terms(node)]
        known = [part for part in parts if part is not None]
        return (add(*[a for a, _ in known]), add(*[b for _, b in known])) if len(known) == len(parts) else None
    moving = [factor for factor in factors(node) if contains(factor, x)]
    if node.op != "mul" or len(moving) != 1 or (inner := affine(moving[0], x)) is None:
        return None
    rest = [factor for factor in node.args if factor is not moving[0]]
    return mul(inner[0], *rest), mul(inner[1], *rest)


def root_of(line: tuple[Node, Node]) -> Node:
    """Where a*x + b vanishes, provided that a does not."""
    return divide(negate(line[1]), line[0])
