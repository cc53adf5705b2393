"""Entries of unknown sequences and functions, such as x_i and f(x)."""

from collections.abc import Iterable

from symverify.core.parts import free_in, subterms
from symverify.syntax.tree import Facts, Node, ordered, substitute, sym

ENTRIES = ("index", "call")


def by_head(nodes: Iterable[Node]) -> dict[Node, list[Node]]:
    found: dict[Node, list[Node]] = {}
    for entry in ordered({part for part in subterms(*nodes) if part.op in ENTRIES}):
        found.setdefault(entry.args[0], []).append(entry)
    return found


def independent(claim: Node, facts: Facts) -> dict[Node, Node]:
    """A symbol for each subscripted name that is a variable of its own: D_n alone, or x_1 and x_2 but no x_i."""
    nodes = (claim, *facts)
    if not any("index" in node.ops for node in nodes):
        return {}
    parts = list(subterms(*nodes))
    moving = {x for part in parts for x in (part.args[1:] if part.op == "derivative" else part.bound)}
    heads = by_head(nodes)
    return {
        entry: sym(repr(entry))
        for entries in heads.values()
        if len(entries) == 1 or all(subscript.op == "num" for entry in entries for subscript in entry.args[1:])
        for entry in entries
        if entry.op == "index" and entry.free.isdisjoint(moving) and entry not in heads
    }


def _general(fact: Node, claim: Node, heads: dict[Node, list[Node]]) -> list[tuple[Node, Node]]:
    """The entries of a hypothesis whose argument means nothing to the claim, which has other entries of that name."""
    return [
        (entry, i)
        for entry in fact.walk()
        if entry.op in ENTRIES and len(heads[entry.args[0]]) > 1
        for i in entry.args[1:]
        if i in fact.free and i not in claim.free
    ]


def has_general_hypothesis(claim: Node, facts: Facts) -> bool:
    """`f(x) > 0` may be meant for every x, and then no single point can confirm it."""
    heads = by_head((claim, *facts))
    if not heads:
        return False
    stated = [entry for entries in by_head(facts).values() for entry in entries]
    unstated = {head for head, entries in heads.items() if not set(entries).issubset(stated)}
    return any(_general(fact, claim, heads) or _runs(fact, unstated) for fact in facts)


def _runs(fact: Node, heads: set[Node]) -> bool:
    """Whether it speaks of one of these through a single variable, as x_{n+1} >= x_n does."""
    places = [arg for part in fact.walk() if part.op in ENTRIES and part.args[0] in heads for arg in part.args[1:]]
    return len(fact.free & free_in(*places)) == 1


def instantiated(claim: Node, facts: Facts) -> Facts:
    """`x_i > 0`, with nothing else said of i, is about every entry of x."""
    heads, result = by_head((claim, *facts)), list[Node]()
    for fact in facts:
        general = [
            (entry, i) for entry, i in _general(fact, claim, heads) if entry.op == "index" and entry.args[1:] == (i,)
        ]
        if len({i for _, i in general}) != 1 or not all(_only_subscript(general[0][1], other) for other in facts):
            result.append(fact)
            continue
        places = {other.args[1] for entry, _ in general for other in heads[entry.args[0]] if other.free <= claim.free}
        result += [substitute(fact, {general[0][1]: place}) for place in ordered(places)] or [fact]
    return tuple(result)


def _only_subscript(i: Node, node: Node) -> bool:
    return node.op == "index" or (node != i and all(_only_subscript(i, arg) for arg in node.args))
