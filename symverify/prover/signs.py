"""The sign of a term, with a short call to Z3 where it cannot be read off."""

from symverify.budget import memo
from symverify.core.algebra import negate
from symverify.prover import smt
from symverify.prover.region import NEGATIVE, POSITIVE, ZERO_SIGN, Region
from symverify.prover.sampling import fails_somewhere
from symverify.syntax.tree import Node, make

_SECONDS = 0.05


@memo
def possible_signs(node: Node, region: Region) -> int:
    """A subset of `region.signs(node)`."""
    signs = region.signs(node)
    if signs in (POSITIVE, NEGATIVE, ZERO_SIGN) or (node.op == "sym" and not _is_tied(node, region)):
        return signs
    for excluded, value in ((NEGATIVE, node), (POSITIVE, negate(node))):
        if not signs & excluded or (
            not fails_somewhere(value, region, wanted=12) and smt.implies(region, make("ge", value, 0), _SECONDS)
        ):
            signs &= ~excluded
            if signs & ZERO_SIGN and smt.implies(region, make("gt", value, 0), _SECONDS):
                signs &= ~ZERO_SIGN
            break
    return signs or ZERO_SIGN


def _is_tied(x: Node, region: Region) -> bool:
    return any(x in fact.free and fact.op != "in" for fact in region.facts)
