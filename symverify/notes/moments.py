"""The moments and probabilities in a step, worked out as far as the laws and moments that are given allow."""

from symverify.budget import memo, within
from symverify.core.parts import outermost
from symverify.notes.conventions import MATRIX_OPERATORS
from symverify.notes.effort import LOOK
from symverify.notes.names import CHANCE
from symverify.syntax.errors import InputError
from symverify.syntax.tree import Facts, Node


@memo
def worked_out(claim: Node, facts: Facts) -> dict[Node, Node]:
    """The value of each. Empty if one of them has none, or if nothing is given."""
    if claim.ops.isdisjoint(CHANCE) or claim.ops & MATRIX_OPERATORS:
        return {}
    is_given = any(fact.op in ("sim", "eq", "iid", "indep") for fact in facts)
    return (is_given and within(LOOK, lambda: _values(claim, facts))) or {}


def lawless(facts: Facts) -> Facts:
    """The hypotheses that are left once the laws have been used."""
    return tuple(fact for fact in facts if fact.op not in ("sim", "iid", "indep") and fact.ops.isdisjoint(CHANCE))


def _values(claim: Node, facts: Facts) -> dict[Node, Node]:
    from symverify.stats.random.compute import compute

    values = {}
    for part in outermost(claim, CHANCE):
        try:
            value = compute(part, facts).value
        except InputError:
            return {}
        if value is None or "P" in value.ops:
            return {}
        values[part] = value
    return values
