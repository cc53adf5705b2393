"""Putting in definitions. One that could be read in two ways is not read at all."""

from __future__ import annotations

from symverify.kernel.semantics import ENTRIES, Unreadable
from symverify.syntax.tree import Facts, Node, make, substitute


class Abbreviations:
    """`y := x^2` is text that stands for y, so its x moves under a derivative. `f(x) := x^2` has an x of its own."""

    def __init__(self, definitions: Facts) -> None:
        self._terms: dict[Node, Node] = {}
        self._families: dict[Node, Node] = {}
        heads = [_head(fact.args[0]) for fact in definitions]
        self.heads, self.unread = set(heads), list[Node]()
        for fact, head in zip(definitions, heads, strict=True):
            name, body = fact.args
            parameters = set(name.args[1:])
            distinct = len(parameters) == len(name.args[1:]) and all(p.op == "sym" for p in parameters)
            is_family = distinct and (name.op == "call" or (name.op == "index" and parameters <= body.free))
            if is_family and heads.count(head) == 1:
                self._families[name.args[0]] = fact
            elif not is_family and sum(other.args[0] == name for other in definitions) == 1 and head not in body.free:
                self._terms[name] = body
            else:
                self.unread.append(fact)

    def expand(self, node: Node, bound: frozenset[Node] = frozenset(), depth: int = 0) -> Node:
        """Raises Unreadable if a defined name would be left."""
        if self.heads.isdisjoint(node.free - bound):
            return node
        if depth > len(self.heads) + len(self._terms) or node.size > 50_000:
            raise Unreadable
        if node in self._terms and bound.isdisjoint(node.free):
            return self.expand(self._terms[node], bound, depth + 1)
        if node.op in ENTRIES and _head(node) in self.heads:
            return self._applied(node, [self.expand(arg, bound, depth) for arg in node.args[1:]], bound, depth)
        moving = node.args[1:] if node.op == "derivative" else node.bound
        if not node.args or node.op == "prime" or not self.heads.isdisjoint(moving):
            raise Unreadable
        return node.map(lambda arg: self.expand(arg, bound, depth))

    def _applied(self, node: Node, arguments: list[Node], bound: frozenset[Node], depth: int) -> Node:
        head, order = node.args[0], 0
        while head.op == "prime":
            head, order = head.args[0], order + 1
        if head not in self._families:
            raise Unreadable
        name, body = self._families[head].args
        parameters = name.args[1:]
        if (name.op, name.name, len(parameters)) != (node.op, node.name, len(arguments)) or (order and arguments[1:]):
            raise Unreadable
        if not bound.isdisjoint(body.free.difference(parameters)):
            raise Unreadable
        body = self.expand(body, frozenset(parameters), depth + 1)
        for _ in range(order):
            body = make("derivative", body, parameters[0])
        values = {p: argument for p, argument in zip(parameters, arguments, strict=True) if p != argument}
        # An argument that the formula ignores still has to be defined.
        return sum([0 * value for p, value in values.items() if p not in body.free], substitute(body, values))


def _head(name: Node) -> Node:
    return _head(name.args[0]) if name.args else name
