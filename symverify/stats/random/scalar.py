"""What is left of a claim once its expectations are computed goes to the layers below."""

from symverify.core.algebra import canonical
from symverify.core.domain import conditions
from symverify.core.logic import negation
from symverify.core.verdict import Verdict
from symverify.prover.normal_forms import simplify
from symverify.prover.real_claims import decide_real
from symverify.stats.random.indicators import is_indicator
from symverify.syntax.tree import BINDERS, EXTREMA, FALSE, TRUE, Facts, Node, make, substitute


def needs_calculus(claim: Node, facts: Facts) -> bool:
    """Whether there is more to it than algebra and inequalities."""
    return not (BINDERS | {"derivative"}).isdisjoint(claim.ops) or any("sum" in fact.ops for fact in facts)


def by_cases(value: Node, facts: Facts, depth: int = 3) -> Node:
    """Simplified, with one distinction of cases at the top instead of the same one in several terms."""
    piece = next((part for part in value.walk() if part.op == "piecewise" and not is_indicator(part)), None)
    if piece is None or not depth or not BINDERS.isdisjoint(value.ops) or conditions(piece.args[1]):
        return simplify(value, facts)
    condition = piece.args[1]
    branches = [
        by_cases(canonical(substitute(value, {condition: truth})), (*facts, case), depth - 1)
        for truth, case in ((TRUE, condition), (FALSE, negation(condition)))
    ]
    rest = branches[1].args if branches[1].op == "piecewise" else (branches[1], TRUE)
    return branches[0] if branches[0] == branches[1] else make("piecewise", branches[0], condition, *rest)


def decide_reduced(claim: Node, facts: Facts) -> Verdict:
    if not EXTREMA.isdisjoint(claim.ops):
        from symverify.risk import extrema

        if extrema.applies(claim, facts):
            return extrema.decide_extrema(claim, facts)
    return decide_real(claim, facts)
