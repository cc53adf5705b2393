"""The kinds of step about classes of hypotheses and sieves. Their English is in `solutions.class_reasons`."""

from symverify.core.rules import Classical, Rule
from symverify.syntax.tree import Node

# Unspecified classes


class Instantiation(Classical):
    """`doubt` denies the statement, with a name for each point that it speaks of. The premises contradict it.

    `delta` is positive, and chosen before the points that come that near to `extrema`. If `linear`, each product is
    an unknown of its own.
    """

    title = "Z3, on instances of the definitions of infimum and supremum"
    doubt: Node
    delta: Node
    extrema: tuple[Node, ...]
    linear: bool


class GroundFact(Rule):
    """A premise of an `Instantiation`. The statement is `fact`, unless one of `escapes` holds."""

    escapes: Node
    fact: Node


class GroundHypothesis(GroundFact):
    pass


class AtPoint(GroundFact):
    """`binder` is a "for all", an infimum or a supremum, and the fact is what that says of `point`."""

    binder: Node
    point: Node


class UniversalAtPoint(AtPoint):
    pass


class InfimumAtPoint(AtPoint):
    pass


class SupremumAtPoint(AtPoint):
    pass


class NearExtremum(AtPoint):
    """The point is new, and comes within `delta`."""

    delta: Node


class AttainedExtremum(AtPoint):
    """The point is new."""


class PowerLaw(GroundFact):
    """A sign or a comparison of powers or of products."""


class Bookkeeping(GroundFact):
    """That a region has points or a bound is finite or attained, the size of a new constant, or a congruence."""


class Samplewise(Classical):
    """The premise holds on every sample, and the statement is its image under `operator`, which is P or E."""

    title = "monotonicity of probability and expectation, for measurable events and integrable terms"
    operator: str


# Classes that are given by a table or by formulas


class LeastInTable(Rule):
    """The statement lists the value in each of the rows `members`."""

    members: tuple[Node, ...]


class RowsOfTable(Rule):
    """The set has each member whose row meets `condition`."""

    condition: Node


class TiesInTable(Rule):
    """The premise gives the least value, and the set has each member whose row takes it."""


class ColumnFormulas(Rule):
    """The formula of each column is put in for its head."""

    columns: tuple[tuple[Node, Node], ...]


class ChangeOfSign(Rule):
    """The premise is the infimum of the negative."""


class EmpiricalMinimizers(Rule):
    """The premises are the least empirical risk, and the members that come within `tolerance` of it."""

    tolerance: Node


class Quantity(Rule):
    """The statement is its definition with the values of the premises put in, and then simplified."""


class ExcessInClass(Quantity):
    pass


class Tolerance(Quantity):
    pass


class WorstExcess(Quantity):
    pass


class BasicBound(Quantity):
    pass


class SlackOfBound(Quantity):
    pass


class TotalError(Quantity):
    pass


class ApproximationError(Quantity):
    pass


class EstimationError(Quantity):
    pass


class ErrorDecomposition(Quantity):
    pass


class RoundedSize(Rule):
    """The premises are the best real `size`, the total there, and its order at any whole size near to that."""

    size: Node


class EmptyCells(Rule):
    """The set is half of [0, 1), and misses `sample`."""

    sample: tuple[Node, ...]
