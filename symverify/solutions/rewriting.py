"""Equations proved from equations, joined into one chain."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.parts import chained
from symverify.core.proof import Phrase
from symverify.solutions.passages import Passage
from symverify.syntax.printing.base import is_chain
from symverify.syntax.tree import Node, conjuncts, make


class Rewriting(NamedTuple):
    """A chain with the step that tells each link, and the other steps that it needs."""

    chain: Node
    steps: tuple[Passage, ...]
    support: tuple[Passage, ...]


def _sides(statement: Node) -> list[Node]:
    """Those of an equation or a chain of them, and none for anything else."""
    links = conjuncts(statement)
    if not links or any(link.op != "eq" for link in links) or (links[1:] and not is_chain(chained(*links))):
        return []
    return [links[0].args[0], *(link.args[1] for link in links)]


def as_chain(proof: Passage) -> Rewriting | None:
    """`a = c`, proved from `b = c` or from `a = b`, is `a = b = c`. All the sides are equal, so each link is true."""
    if not _sides(proof.statement) or proof.statement.ops & {"argmin", "argmax"}:
        return None
    links, support = _links(proof)
    shown = [(_sides(proof.statement)[0], proof)]
    for side, step in links:
        if not _alike(side, shown[-1][0]):
            shown.append((side, step))
        elif shown[1:]:
            shown[-1] = (side, shown[-1][1])
    if len(shown) < 2 or tuple(support) == proof.premises:
        return None
    equations = tuple(make("eq", left, right) for (left, _), (right, _) in pairwise(shown))
    # Even one link is a chain, so that it is not taken for the choice of a point.
    return Rewriting(
        Node("and", equations, style="chain"), tuple(step for _, step in shown[1:]), tuple(dict.fromkeys(support))
    )


def _alike(one: Node, other: Node) -> bool:
    """Whether they differ only in the order of terms, which is not worth a line."""
    return one == other or ("transpose" not in one.ops and canonical(one) == canonical(other))


def _links(proof: Passage) -> tuple[list[tuple[Node, Passage]], list[Passage]]:
    """Each side after the first with its step, and the premises that are no part of the chain."""
    first, *rest = _sides(proof.statement)
    usable = [premise for premise in proof.premises if not premise.given and _sides(premise.statement)]
    opening = next((premise for premise in usable if _sides(premise.statement)[0] == first), None)
    closing = next((p for p in reversed(usable) if p is not opening and _sides(p.statement)[-1] == rest[-1]), None)
    support = [premise for premise in proof.premises if premise is not opening and premise is not closing]
    if rest[1:] or (opening is None and closing is None):
        unworded = replace(proof, reason=Phrase())
        return [(rest[0], proof), *((side, unworded) for side in rest[1:])], list(proof.premises)
    links, earlier = _links(opening) if opening else ([], [])
    if closing is None:
        return [*links, (rest[0], proof)], earlier + support
    ending, later = _links(closing)
    return [*links, (_sides(closing.statement)[0], proof), *ending], earlier + support + later
