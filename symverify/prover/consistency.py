"""Whether hypotheses can hold together. From ones that cannot, anything would follow."""

from symverify.core.budget import within
from symverify.core.domain import conditions
from symverify.core.logic import elementary, negation
from symverify.prover import smt
from symverify.prover.linear import unknowns
from symverify.prover.prove import prove
from symverify.prover.region import Region
from symverify.prover.search import Hunt
from symverify.syntax.tree import COMPARISONS, FALSE, Facts, Node, conjuncts


def example(facts: Facts) -> tuple[tuple[Node, Node], ...] | None:
    """Exact values at which every hypothesis holds."""
    hunt = Hunt(FALSE, facts)
    found = hunt.glance()
    if found is None:
        found = hunt.probe()
    return None if found is None else found.witness


def contradictory(facts: Facts) -> bool:
    """True only if no point satisfies the hypotheses."""
    region = Region.of(facts)
    if smt.implies(region, FALSE, 0.5) or (region.integers and smt.implies(region, FALSE, 0.5, integers=True)):
        return True
    parts = conjuncts(*map(elementary, facts))
    for fact in parts:
        if fact.op in COMPARISONS and all(unknown.op == "sym" for unknown in unknowns([fact])):
            others = (*conditions(fact), *(other for other in parts if other is not fact))
            if within(0.5, lambda: prove(negation(fact), others)):  # noqa: B023
                return True
    return False
