"""The sentence for each kind of step in `core.risk_rules`."""

from symverify.core import risk_rules as rules
from symverify.core.proof import Phrase, Proof, joined, say
from symverify.core.rules import Rule

_STATIONARY = "So a minimum exists. It is at a stationary point of some face, and resultants give all of these."
_EXPONENT = "Near the target the excess risk grows like this power of the distance."

# A template, and the fields of the record that fill it.
FILLED: dict[type[Rule], tuple[str, ...]] = {
    rules.Periodicity: ("So one period holds every value.",),
    rules.SolvedConstraints: ("Solve the constraints, which leaves {} to minimize.", "reduced"),
    rules.IntegerRange: ("So only these values need be tried.",),
    rules.Coercivity: (_STATIONARY,),
    rules.Compactness: (_STATIONARY,),
    rules.SolverMinimum: ("The solver Z3 shows this in exact arithmetic, and that equality holds somewhere.",),
    rules.KuhnTuckerPoint: ("The function is strictly convex, and the Karush-Kuhn-Tucker conditions hold here.",),
    rules.GapOnSphere: ("A convex risk does not fall along a ray from its minimizer, so the gap is taken here.",),
    rules.ConvexDifference: (
        "The difference is convex, and at the target it has the derivatives of the risk, so it is least there.",
    ),
    rules.LagrangeCurves: ("On each circle about the target, the least excess risk is taken on one of these curves.",),
    rules.Homogeneity: ("So the values at distance 1 settle all others.",),
    rules.LeastEigenvalue: (
        "The excess risk is a quadratic form in the displacement, and its least eigenvalue is {}.",
        "value",
    ),
    rules.BelowEigenvalue: ("The constant is no more than the eigenvalue.",),
    rules.ExponentOnLines: ("This is on the side where it grows more slowly.",),
    rules.LocalPowerGap: ("This holds near the target, and along a line no lower power does.",),
    rules.GrowthExponent: (_EXPONENT,),
    rules.ParameterRate: ("Solve the power gap with the constant {} for the distance.", "constant"),
    rules.SeparationByCompactness: ("The risk is continuous, it has no other minimizer, and the space is compact.",),
    rules.SeparationByConvexity: ("The risk is convex and continuous, and it has no other minimizer.",),
    rules.SeparationByGrowth: (
        "The risk is continuous, it has no other minimizer, "
        "and outside a compact set it is bounded away from its minimum.",
    ),
    rules.RivalMinimizer: ("Not separated at {}: the rival minimizer {} has no excess risk.", "target", "place"),
    rules.SymmetricRival: (
        "Not separated at {}: the risk is unchanged by {}, so the rival minimizer {} has no excess risk.",
        *("target", "change", "place"),
    ),
    rules.EscapingSequence: (
        "Not separated at {}: along the escaping sequence {} the excess risk tends to 0.",
        *("target", "place"),
    ),
    rules.PointOfFailure: (
        "At {} the excess risk is about {}, and the bound is about {}.",
        *("place", "excess", "bound"),
    ),
    rules.Definiteness: ("This follows from the hypotheses and the way in which the matrix is built.",),
    rules.NormalEquations: ("A convex quadratic is least where its gradient vanishes, which is where {}.", "equation"),
    rules.RayleighQuotient: (
        "The excess risk is {}. That is at least {}, with equality along an eigenvector.",
        *("excess", "bound"),
    ),
    rules.QuadraticScaling: ("The excess risk scales with the square of the distance.",),
    rules.InnerExtremum: ("Take the inner extremum first.",),
    rules.Optimizers: ("These points give the best value.",),
    rules.ValuesOfExtrema: ("Put in the value.",),
    rules.PointwiseBound: ("The bound holds at every point.",),
}


def risk_reason(proof: Proof) -> Phrase | None:
    """For the steps that have no one template. None if the step is of another kind."""
    match rule := proof.rule:
        case rules.PartialMinimum(y, value, True):
            return say("Minimizing over {} with the other variables fixed gives the candidate {}", y, value)
        case rules.PartialMinimum(y, value, False):
            return say("With the other variables fixed, {} is approached at an end of the range of {}.", value, y)
        case rules.VanishingGradient(True):
            return say("The Hessian is positive definite, and the gradient vanishes here.")
        case rules.VanishingGradient(False):
            return say("The Hessian is positive semidefinite, and the gradient vanishes just here.")
        case rules.CompletedSquare(place):
            return say("Complete the square: the risk is least at {}.", place) if place else say("Complete the square.")
        case rules.Extremum(is_attained):
            return say("Compare the values at the places where it may lie." if is_attained else "It is not attained.")
        case rules.StrongConvexity(bowls, boxes):
            why = f"Interval arithmetic on {boxes} boxes shows that" if boxes else "It is convex, so"
            near = "each point that was found" if bowls > 1 else "the point that was found"
            opening = say(f"The function is strongly convex near {near}. {why} no other minimum is as low.")
            return joined([opening, _conclusion(rule)])
    return None


def _conclusion(rule: rules.StrongConvexity) -> Phrase | None:
    match rule:
        case rules.EnclosedMinimum():
            return say("The infimum is attained at {}.", rule.place)
        case rules.EnclosedMinimizers() if rule.bowls > 1:
            return say("They tie by a symmetry of the risk.")
        case rules.EnclosedSeparation():
            return say("So the risk is near to its minimum only near the target.")
        case rules.EnclosedPowerGap():
            return say("The difference of the two sides is convex too, and has the same slopes at the target.")
        case rules.EnclosedExponent():
            return say(_EXPONENT)
    return None
