"""Hypotheses on every entry of an unknown sequence or function, such as x_i > 0."""

from collections.abc import Iterable, Iterator

from symverify.core.algebra import canonical
from symverify.core.parts import bound_in, subterms
from symverify.prover.entries import ENTRIES, by_head
from symverify.prover.provisos import Provisos
from symverify.syntax.printer import latex
from symverify.syntax.tree import TRUE, Facts, Node, all_of, conjuncts, make, ordered, substitute, sym


def entries(node: Node) -> Iterator[Node]:
    """The entries that lie under no binder of their own variables."""
    return (part for part in node.walk() if part.op in ENTRIES and part.free <= node.free)


def depends_on_entry(node: Node, x: Node) -> bool:
    return any(part.op in ENTRIES and x in part.free for part in node.walk())


def quantified(claim: Node, facts: Facts) -> Facts:
    """`x_i > 0` is about every i, if i is a bound variable elsewhere and is not free in the claim.

    The hypotheses on such an i alone, as in `1 <= i <= n`, say which i are meant.
    """
    facts = conjuncts(*facts)
    indices = bound_in(claim, *facts) - claim.free
    kept = []
    for fact in facts:
        running = [x for x in ordered(indices & fact.free) if any(x in entry.free for entry in entries(fact))]
        for x in running:
            guards = [other for other in facts if x in other.free and not depends_on_entry(other, x)]
            fact = make("forall", fact, x, all_of(guards))
        kept.append(fact)
    return tuple(kept)


def generalized(facts: Facts, limits: frozenset[Node]) -> Facts:
    """`x_j > 0` may be meant for every j even if the claim has a j of its own, so a witness has to allow for that."""
    return tuple(
        make("forall", fact, j, TRUE)
        for fact in facts
        for j in ordered({j for entry in entries(fact) for j in entry.args[1:] if j.op == "sym"} - limits)
    )


def namesakes(*nodes: Node) -> dict[Node, Node]:
    """Another name for each sequence x_i that stands beside a number x, since substitution would confuse them."""
    heads = {head for head in by_head(nodes) if head.op == "sym"}
    numbers = {arg for part in subterms(*nodes) for arg in (part.args[1:] if part.op in ENTRIES else part.args)}
    return {head: sym(f"{{{latex(head)}}}") for head in heads & numbers}


def with_heads(node: Node, names: dict[Node, Node]) -> Node:
    node = node.map(lambda arg: with_heads(arg, names))
    return node.with_args([names.get(node.args[0], node.args[0]), *node.args[1:]]) if node.op in ENTRIES else node


def instances(nodes: Iterable[Node], given: Provisos, *points: Node) -> Facts:
    """The universal hypotheses, at the arguments of the entries in these nodes and at these points."""
    universal = [fact for fact in given.facts if fact.op == "forall" and fact.variable.op == "sym"]
    present = [entry for node in nodes for entry in entries(node)] if universal else []
    found = (instance for fact in universal for instance in _instances(fact, present, points, given))
    return tuple(instance for instance in dict.fromkeys(found) if instance not in given.facts)


def _instances(fact: Node, present: list[Node], points: tuple[Node, ...], given: Provisos) -> Iterator[Node]:
    if fact.op != "forall" or fact.variable.op != "sym":
        yield fact
        return
    body, x, guard = fact.args
    patterns = [part for part in body.walk() if part.op in ENTRIES and x in part.args[1:]]
    values = [
        canonical(entry.args[pattern.args.index(x, 1)])
        for pattern in patterns
        for entry in present
        if (entry.op, entry.name, entry.args[0], len(entry.args))
        == (pattern.op, pattern.name, pattern.args[0], len(pattern.args))
    ]
    for value in dict.fromkeys((*values, *points)):
        if given.aside().holds(substitute(guard, {x: value})):
            yield from _instances(substitute(body, {x: value}), present, points, given)
