"""How much processor time the engine gets for a step that no directive asks for.

Most proofs take milliseconds, and most longer waits are vain, unless the step is short and self-contained.
"""

from symverify.notes.conventions import variables
from symverify.notes.names import CHANCE, FOREIGN, IDENTITIES, head, symbols
from symverify.syntax.tree import EXTREMA, Facts, Node

GLANCE, LOOK, STUDY = 0.022, 0.14, 1.0

_SHORT, _SHORT_EXPANDED = 50, 110
_INTEGRALS = frozenset({"integral", "at", "product"})
_UNKNOWN = FOREIGN | {"call", "sum_over", "product_over", "integral_over"}
_TIES = ("eq", "sim", "iid", "indep", "forall")


def effort(written: Node, claim: Node, facts: Facts, seems: bool | None, *, firm: bool, thorough: bool) -> float:
    """`claim` is the step with its definitions put in, and `seems` is how it fared in a model."""
    if claim.size > _SHORT_EXPANDED and not (seems or thorough or claim.ops & EXTREMA):
        return 0
    least = 2 * LOOK if thorough else 2 * GLANCE if seems else GLANCE
    is_bound = claim.op not in ("eq", "approx")
    if any(node.ops & EXTREMA for node in (claim, *facts)) and claim.ops.isdisjoint(FOREIGN | CHANCE | {"sum"}):
        if "call" not in claim.ops:
            return STUDY if claim.ops & EXTREMA and firm else max(least, LOOK)
        return STUDY / 2 if is_bound or claim.ops & {"inf", "sup"} else least
    unknown = claim.ops & (_UNKNOWN - {"opaque"} if "P" in claim.ops else _UNKNOWN)
    # Such a step can follow only from a hypothesis that the model has left out.
    if unknown and seems is False and not thorough:
        return GLANCE * (2 if any(fact.op in _TIES for fact in facts) else 1) / 3
    if not thorough and (unknown or claim.size > _SHORT_EXPANDED):
        return least * 2 / 3
    if unknown or not (firm or seems) or written.size > _SHORT or claim.size > _SHORT_EXPANDED:
        return least
    described = {head(x) for fact in facts if fact.op != "define" for x in variables(fact)}
    unranged = len(symbols(claim) - described - IDENTITIES)
    if unranged > (1 if claim.ops & _INTEGRALS or "index" in claim.ops else 2):
        return max(least, LOOK if seems else 2 * GLANCE)
    is_elementary = claim.ops.isdisjoint(CHANCE | _INTEGRALS | {"index"})
    return STUDY if is_bound and is_elementary else max(least, 2 * LOOK if is_elementary or not unranged else LOOK)
