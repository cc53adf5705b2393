"""The kinds of step about an infimum that `kernel` takes on trust. Their English is in `solutions.risk_reasons`."""

from __future__ import annotations

from symverify.core.rules import Rule
from symverify.syntax.tree import Node

# Where the infimum may lie


class Periodicity(Rule):
    """The statement says that the function has this period."""

    variable: Node
    period: Node


class SolvedConstraints(Rule):
    """The statement gives the points of the region in fewer variables, in which the function is `reduced`."""

    reduced: Node


class PartialMinimum(Rule):
    """With the others fixed, `value` is a candidate for the infimum over `variable`. The statement says where."""

    variable: Node
    value: Node
    is_attained: bool


class IntegerRange(Rule):
    """The function is somewhere as low as the `given` level, and the statement bounds an integer wherever it is."""


class StationaryPoints(Rule):
    """A polynomial has a minimum on a closed region, so it is among the stationary points of the faces."""

    @property
    def cites(self) -> str:
        return "Z3"


class Coercivity(StationaryPoints):
    """The statement says that its heaviest terms are positive, so it tends to infinity."""


class Compactness(StationaryPoints):
    """The statement bounds the region, or the part of it that is below the `given` level."""


class SolverMinimum(Rule):
    """The statement is a lower bound, with equality somewhere."""

    @property
    def cites(self) -> str:
        return "Z3"


class Convexity(Rule):
    """A step that needs the function and the region to be convex."""


class VanishingGradient(Convexity):
    """The statement gives all the stationary points of a convex quadratic."""

    is_definite: bool


class KuhnTuckerPoint(Convexity):
    """The statement gives the point of a strictly convex quadratic program at which the conditions hold."""


# The excess risk by the distance


class GapOnSphere(Convexity):
    """The statement is the sphere about the target on which the gap is taken."""


class ConvexDifference(Convexity):
    """The excess risk less `constant` times the squared distance is convex."""

    constant: Node


class LagrangeCurves(Rule):
    """The statement gives curves that hold the lowest point of each circle about the target."""


class Homogeneity(Rule):
    """The statement says that the excess risk scales with this power of the displacement."""

    degree: Node


class LeastEigenvalue(Rule):
    """The excess risk is a quadratic form in the displacement, with this least eigenvalue."""

    value: Node


class BelowEigenvalue(Rule):
    """The constant of a power gap is at most the least eigenvalue."""

    constant: Node


class ExponentOnLines(Rule):
    """The statement is the greatest limit of log excess over log distance, on the lines through the target."""


class LocalPowerGap(Rule):
    """The statement holds near the target, and its power is the `ExponentOnLines`."""


class GrowthExponent(Rule):
    """Each premise gives the exponent in one case of the constants."""


class ParameterRate(Rule):
    """The premise gives `constant` as the best one for a power gap, which is solved for the distance."""

    constant: Node


# Separation in several parameters. The premise is a `Minimum` of a continuous risk with no other minimizer.


class SeparationByCompactness(Rule):
    """The region is closed and bounded."""


class SeparationByConvexity(Rule):
    """The problem is convex, and closed near the target."""


class SeparationByGrowth(Rule):
    """The excess risk has a positive lower bound wherever one of the `walls` of a box fails."""

    walls: tuple[Node, ...]


# Refutations. `place` is an equation for the parameters.


class RivalMinimizer(Rule):
    target: Node
    place: Node


class SymmetricRival(RivalMinimizer):
    """`change` maps the target to the place, and leaves the risk and the region as they are."""

    change: Node


class EscapingSequence(Rule):
    """Along it the excess risk tends to 0, and the distance does not."""

    target: Node
    place: Node


class PointOfFailure(Rule):
    """Balls show that the excess risk is below the bound. The two are given to a few digits."""

    place: Node
    excess: Node
    bound: Node

    @property
    def cites(self) -> str:
        return "Arb"


# Answers in decimals


class StrongConvexity(Rule):
    """It holds on so many `bowls`, each with a point that a search found, and the function is higher outside them.

    `boxes` counts those of branch and bound, and is 0 for a convex problem.
    """

    bowls: int
    boxes: int

    @property
    def cites(self) -> str:
        return "Arb, and intervals in floating point"


class EnclosedMinimum(StrongConvexity):
    place: Node


class EnclosedMinimizers(StrongConvexity):
    """If there are several bowls, symmetries map one to the others."""


class EnclosedSeparation(StrongConvexity):
    """The target is the set of the bowls' minimizers."""


class EnclosedPowerGap(StrongConvexity):
    """Also, the difference of the two sides is convex."""


class EnclosedExponent(StrongConvexity):
    """Also, no wall of the region meets the target."""


# A quadratic in a vector of symbolic size. The first premises give its form, and say that its matrix is semidefinite.


class Definiteness(Rule):
    """The side condition shows it, with the symmetry that it includes."""


class QuadraticForm(Rule):
    @property
    def cites(self) -> str:
        return "the spectral theorem"


class NormalEquations(QuadraticForm):
    equation: Node


class CompletedSquare(QuadraticForm):
    """`place` is that of the minimum, unless the statement is about the excess risk."""

    place: Node | None


class RayleighQuotient(QuadraticForm):
    """`bound` is the least eigenvalue times the squared distance."""

    excess: Node
    bound: Node


class QuadraticScaling(QuadraticForm):
    """The best constant for any power but 2 is 0."""


# Extrema in claims


class Extremum(Rule):
    """The statement gives the value of a written extremum. The premises show where it may lie."""

    is_attained: bool


class InnerExtremum(Rule):
    """As `Extremum`, for one in the body of another."""


class Optimizers(Rule):
    """The statement gives the set that a written arg min or arg max is."""


class ValuesOfExtrema(Rule):
    """The premises give the values, and then the statement with them put in, unless that is plainly true."""


class PointwiseBound(Rule):
    """The premise bounds every value, and so the infimum or the supremum."""
