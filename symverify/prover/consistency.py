"""Whether hypotheses can hold together. From ones that cannot, anything would follow."""

from functools import partial
from typing import NamedTuple

from symverify.core.algebra import canonical
from symverify.core.budget import within
from symverify.core.domain import conditions
from symverify.core.logic import elementary, negation
from symverify.core.proof import say
from symverify.prover import smt
from symverify.prover.prove import prove
from symverify.prover.region import Region
from symverify.prover.search import Hunt
from symverify.syntax.errors import InputError
from symverify.syntax.tree import COMPARISONS, FALSE, Facts, Node, all_of, conjuncts


class Example(NamedTuple):
    """`values` is empty if the point has no exact form, as for a root of several polynomial equations."""

    exists: bool
    values: tuple[tuple[Node, Node], ...] = ()


def example(facts: Facts) -> Example:
    """A point at which hypotheses about real numbers hold. Raises InputError if it is proved that there is none."""
    hunt = Hunt(FALSE, facts)
    if (found := hunt.glance()) is None:
        if _contradictory(facts):
            raise _contradiction(facts)
        found = within(0.5, hunt.scour)
    if found is not None:
        return Example(True, found.witness)
    region = Region.of(facts)
    if not region.integers and all(smt.is_algebraic(canonical(fact)) for fact in region.facts):
        return Example(smt.solve(region, ()).status == "sat")
    return Example(False)


def refuse_contradiction(facts: Facts) -> None:
    """For hypotheses that no sample can confirm, such as those on unknown functions."""
    if facts and smt.implies(Region.of(facts), FALSE, 0.05):
        raise _contradiction(facts)


def _contradiction(facts: Facts) -> InputError:
    return InputError(str(say("the assumptions contradict each other: {}", all_of(facts))))


def _contradictory(facts: Facts) -> bool:
    region = Region.of(facts)
    if smt.implies(region, FALSE, 0.5) or (region.integers and smt.implies(region, FALSE, 0.5, integers=True)):
        return True
    parts = conjuncts(*map(elementary, facts))
    for fact in parts:
        others = (*conditions(fact), *(other for other in parts if other is not fact))
        proof = within(0.3, partial(prove, negation(fact), others, rounds=3)) if fact.op in COMPARISONS else None
        if proof is not None:
            return True
    return False
