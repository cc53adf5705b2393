"""How much an earlier line has to do with a step, by the terms that both calculate with."""

from collections.abc import Sequence

from symverify.notes.judge.rewritings import relation_of
from symverify.notes.names import family, is_initial, unbarred
from symverify.syntax.tree import COMPARISONS, Facts, Node, make, sym

_ARITHMETIC = COMPARISONS | {"add", "neg", "mul", "div", "pow", "abs", "sqrt", "exp", "log", "transpose", "prime"}
_TRANSPARENT = _ARITHMETIC | {"sum", "sum_over", "product", "forall"}
_MOST_COVERING = 3
# So many of the first lines stand in for a cover, where none is found.
LIKELIEST = 2


def terms_of(node: Node) -> frozenset[Node]:
    """What arithmetic does not take apart. All the entries of a sequence count as one."""
    if node.op in _TRANSPARENT or node.op == "implies":
        parts = node.args[:1] if node.bound else node.args[node.op == "implies" :]
        return frozenset().union(*map(terms_of, parts)).difference(node.bound)
    if node.op == "sym" and unbarred(node) != node:  # a mean of such entries
        return frozenset([make("index", unbarred(node), sym("i"))])
    return frozenset([_without_subscripts(node)] if node.free else [])


def _without_subscripts(node: Node) -> Node:
    return family(node) if node.op == "index" else node.map(_without_subscripts) if "index" in node.ops else node


def changed_terms(claim: Node) -> frozenset[Node]:
    """The terms of one side only, or else all."""
    left, right = terms_of(claim.args[0]), terms_of(claim.args[-1])
    return left ^ right or left


def changed_summands(claim: Node) -> set[Node]:
    """Those of one side only. Such a one may still stand inside a term of the other side."""
    sides = [side.args if side.op == "add" else (side,) for side in (claim.args[0], claim.args[-1])]
    left, right = ({x.args[0] if x.op == "neg" else x for x in side if x.free} for side in sides)
    return left ^ right


def likeness(wanted: frozenset[Node], own: frozenset[Node]) -> float:
    """More for a line whose `own` terms have more of those `wanted`, and fewer others."""
    shared, whole = (sum(term.size for term in terms) for terms in (wanted & own, own))
    return shared * shared / max(whole, 1)


def covering(claim: Node, premises: Sequence[Node], hypotheses: Facts) -> list[int]:
    """The positions of a few premises after which no term stands alone, or none if there are no such."""
    told = frozenset().union(*(terms_of(fact) for fact in hypotheses if fact.op == "eq"))
    is_any = claim.op != "eq"
    own = {i: terms_of(x) for i, x in enumerate(premises) if is_any or relation_of(x).op == "eq"}
    seen, alone, chosen = terms_of(claim), changed_terms(claim) - told, list[int]()
    while len(chosen) < _MOST_COVERING and (alone or not chosen):
        useful = [i for i in own if i not in chosen and own[i] & (alone or seen)]
        if not useful:
            return []
        chosen.append(best := max(useful, key=lambda i: likeness(seen, own[i]) + likeness(alone, own[i])))
        alone, seen = (alone - own[best]) | (own[best] - seen - told), seen | own[best]
    # A recurrence is of little use without its start.
    general = frozenset().union(*(own[i] for i in chosen if premises[i].op == "forall"))
    starts = [i for i in own if i not in chosen and own[i] & general and _is_start(relation_of(premises[i]))]
    return [] if alone else chosen + starts


def _is_start(line: Node) -> bool:
    return line.op == "eq" and is_initial(line.args[0].args[0] if line.args[0].op == "call" else line.args[0])
