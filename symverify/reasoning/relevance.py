"""Which facts can have a part in a step, judged by their symbols alone. Most steps that are hopeless end here."""

from collections import Counter
from collections.abc import Iterator

from symverify.budget import memo, spend
from symverify.core.parts import ARITHMETIC, free_in
from symverify.syntax.tree import COMPARISONS, INEQUALITIES, ZERO, Facts, Node

# Through these, a term takes any value that its argument makes it. A square has a sign, and so may be dropped.
_UNBOUNDED = frozenset({"add", "neg", "mul", "div", "index", "call", "inner", "transpose", "gradient", "prime"})
_FAITHFUL = _UNBOUNDED | ARITHMETIC - {"min", "max", "floor", "ceil", "sign"} | {"norm", "trace"}
_HOPS = 3


def _relation(fact: Node) -> Node:
    return _relation(fact.args[fact.op == "implies"]) if fact.op in ("forall", "implies") else fact


def _exposed(node: Node, through: frozenset[str]) -> Iterator[Node]:
    if node.op == "sym":
        yield node
    elif node.op in through and ZERO not in node.args:
        # A subscript is only a label.
        for arg in node.args[:1] if node.op == "index" else node.args:
            yield from _exposed(arg, through)


@memo
def _lone(fact: Node, is_exact: bool) -> frozenset[Node]:
    """The symbols that stand once in a comparison, in a place from which they cannot drop out.

    Unless the claim `is_exact`, it may need only the sign of a term.
    """
    relation = _relation(fact)
    if relation.op not in ("eq", *INEQUALITIES):
        return frozenset()
    spend(relation.size)
    counts = Counter(x for x in relation.walk() if x.op == "sym")
    through = _FAITHFUL if relation.op == "eq" and is_exact else _UNBOUNDED
    found = {x for side in relation.args for x in _exposed(side, through) if counts[x] == 1}
    # These have a meaning of their own.
    return frozenset(
        x for x in found & fact.free if x.name not in ("I", "Pi", "const") and not x.name.endswith(("1}", "0}", "I}"))
    )


def _explains(fact: Node, claim: Node) -> bool:
    """A sign or a shape does nothing to remove a symbol from an equation."""
    relation = _relation(fact)
    if relation.op in ("random", "constant", "maps", "ne") or (
        relation.op == "in" and relation.args[1].op in ("const", "pow")
    ):
        return False
    return claim.op != "eq" or relation.op not in INEQUALITIES or not relation.ops <= ARITHMETIC | COMPARISONS


def _applies(premise: Node, reached: frozenset[Node]) -> bool:
    relation = _relation(premise)
    if relation.op not in COMPARISONS:
        return not premise.free or not premise.free.isdisjoint(reached)
    pieces = [x for side in relation.args for x in (side.args if side.op == "add" else (side,)) if x.free]
    return any(x.free & premise.free <= reached and (x.args or x in premise.free) for x in pieces)


def useful(claim: Node, hypotheses: Facts, premises: Facts) -> list[int] | None:
    """The positions of the premises that are worth a look, or None if nothing could remove some symbol of the claim."""
    kept: dict[int, Node] = {}
    reached = claim.free | free_in(*(x for x in hypotheses if _relation(x).op == "eq" and _applies(x, claim.free)))
    for _ in range(_HOPS):
        for position, premise in enumerate(premises):
            relation = _relation(premise)
            is_empty = (relation.op in COMPARISONS and relation.args[0] == relation.args[1]) or premise in hypotheses
            is_weak = claim.op == "eq" and relation.op in INEQUALITIES and claim.ops.isdisjoint(("sup", "inf", "P"))
            if not is_empty and not (is_weak and not relation.free <= claim.free) and _applies(premise, reached):
                kept[position] = premise
        reached |= free_in(*kept.values())
    stated = free_in(*(fact for fact in hypotheses if _explains(fact, claim)))

    def is_stuck(fact: Node, others: list[Node]) -> bool:
        is_general = any(other.op == "forall" and not other.free for other in others)
        return not is_general and not _lone(fact, claim.op == "eq") <= stated | free_in(*others)

    while stuck := [i for i in kept if is_stuck(kept[i], [claim, *(kept[j] for j in kept if j != i)])]:
        kept = {i: premise for i, premise in kept.items() if i not in stuck}
    return None if is_stuck(claim, list(kept.values())) else sorted(kept)
