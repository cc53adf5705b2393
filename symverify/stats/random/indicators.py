"""Indicators of conditions, as canonical terms."""

from symverify.core.algebra import canonical
from symverify.core.logic import elementary, negation
from symverify.numeric.evaluate import holds
from symverify.prover.conditions import evident
from symverify.syntax.tree import ONE, TRUE, ZERO, Facts, Node, make, num


def indicator(condition: Node) -> Node:
    return canonical(make("indicator", condition))


def is_indicator(node: Node) -> bool:
    return node.op == "piecewise" and node.args[::2] == (ONE, ZERO) and node.args[3] == TRUE


def settled(condition: Node, facts: Facts) -> Node:
    """The indicator of a condition on constants, as a number where the hypotheses decide it."""
    if not condition.free and (known := holds(condition)) is not None:
        return num(known)
    if evident(condition, facts):
        return ONE
    return ZERO if evident(negation(elementary(condition)), facts) else indicator(condition)
