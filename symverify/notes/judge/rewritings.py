"""The ways in which an equation lets one term take the place of another."""

from collections.abc import Iterator, Mapping

from symverify.core.parts import NAMES
from symverify.notes.names import mentions
from symverify.syntax.tree import Node, make

_INVERSES = {"log": "exp", "exp": "log"}


def relation_of(premise: Node) -> Node:
    """Without its quantifier and its conditions."""
    return premise.args[0] if premise.op == "forall" else premise.args[1] if premise.op == "implies" else premise


def rewritings(equation: Node, claim: Node) -> Iterator[tuple[Node, Node]]:
    """Each side that stands in the claim, with the other. If none does, a letter with the equation solved for it.

    A solution holds where it is defined.
    """
    parts = set(claim.walk())
    whole = [(old, new) for old, new in (equation.args, equation.args[::-1]) if old.free and old in parts]
    yield from ((old, new) for old, new in whole if not mentions(new, old))
    if whole or not equation.free <= claim.free:
        return
    for side, other in (equation.args, equation.args[::-1]):
        for x, value in _solved(side, other):
            if x in parts and x not in value.walk():
                yield x, value
                return


def _solved(side: Node, other: Node) -> Iterator[tuple[Node, Node]]:
    """Factors are divided out as numbers, so a product of several capitals is left alone."""
    args = side.args
    if side.op == "add" or (
        side.op == "mul" and sum(any(x.name[:1].isupper() or "\\" in x.name for x in a.free) for a in args) < 2
    ):
        for i, arg in enumerate(args):
            rest = make(side.op, *args[:i], *args[i + 1 :]) if len(args) > 2 else args[1 - i]
            yield from _solved(arg, other - rest if side.op == "add" else other / rest)
    elif side.op == "neg":
        yield from _solved(args[0], -other)
    elif side.op == "div":
        yield from _solved(args[0], other * args[1])
    elif side.op in _INVERSES and len(args) == 1:
        yield from _solved(args[0], make(_INVERSES[side.op], other))
    elif side.op in (*NAMES, "call", "sum", "E", "Var", "P") and side.free:
        yield side, other


def put_in(node: Node, terms: Mapping[Node, Node]) -> Node:
    """With each term in place of its key, but not as the name of a sequence or function, or where it is bound."""
    if node in terms:
        return terms[node]
    if node.op == "gradient" and len(node.args) == 1 and (x := _variable_of(node.args[0], terms)) is not None:
        node = node.with_args([node.args[0], x])
    if node.bound:
        terms = {old: new for old, new in terms.items() if (old.free | new.free).isdisjoint(node.bound)}
    if node.op in ("index", "prime") or not any(old.free <= node.free for old in terms):
        return node
    kept = 0 if node.op == "call" else 1 if node.op in ("derivative", "gradient") else -1
    return node.with_args(arg if i == kept else put_in(arg, terms) for i, arg in enumerate(node.args))


def _variable_of(function: Node, terms: Mapping[Node, Node]) -> Node | None:
    """The w of a gradient of f(w), which would be lost with the name."""
    if function.op == "gradient" and len(function.args) == 1:
        return _variable_of(function.args[0], terms)
    is_replaced = function in terms and function.op == "call" and len(function.args) == 2
    return function.args[1] if is_replaced and function.args[1].op == "sym" else None
