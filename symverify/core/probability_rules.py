"""The kinds of step about random variables. Their English is in `solutions.probability_reasons`."""

from symverify.core.rules import Classical, Rule
from symverify.syntax.tree import Facts, Node

# From a claim to one about numbers


class ReductionToMoments(Rule):
    """The premises give the value of each operator, and show that it is defined. With those put in, it is `reduced`.

    The conditions are what the rules for the values needed: ranges of subscripts, domains and finite moments.
    """

    reduced: Node


class ComparisonOfMoments(ReductionToMoments):
    """The statement is a claim, and the last premise proves what is left of it."""


class LinearityOfMean(Rule):
    """The statement gives the value of `operator`. Each premise is the mean of one monomial of its definition."""

    operator: str
    is_conditional: bool


class FiniteMoment(Rule):
    """A stated moment, a bound or a law shows that the mean in the statement is finite."""


class AvoidedValue(Rule):
    """The statement fails only at one value of a variable or a statistic that has a density."""


class ReducedLemma(Rule):
    """The statement is the premise, with the value of each operator put in."""


class AlgebraOfMoments(Classical):
    """The statement follows from the premises, with each unknown moment taken for a number."""

    title = "Z3"


class BoundOnMoment(Rule):
    """The first premise bounds `term`. The last is the statement with that bound put in, given those between."""

    term: Node


class OutcomeByOutcome(Rule):
    """The premise is the statement with each mean left off."""


class VanishingBound(Rule):
    """The premises are a bound on the probability of the event or of its opposite, and that this tends to 0."""


class AlmostSurely(Rule):
    """The premise is that the statement has the probability 1."""


class NullMean(Rule):
    """The premise is that the square or the size of the difference of the two sides has the mean 0."""


# The mean of one monomial


class TowerRule(Rule):
    """It has the mean of `body`, by conditioning on `variables`."""

    body: Node
    variables: tuple[Node, ...]


class StatedConditional(TowerRule):
    """The hypotheses give the body as its conditional mean."""


class RandomSize(TowerRule):
    """The variables are the numbers of terms in its sums, and are independent of the terms."""


class Independence(Rule):
    """It is the product of two independent factors."""

    first: Node
    second: Node


class Cumulants(Rule):
    """It is a product of sums over independent rows, whose joint cumulants add up."""


class IndependentFactors(Rule):
    """It is a product over independent rows, and the factor of the row `index` has the mean `each`."""

    index: Node
    each: Node


class MeanOfSum(Rule):
    """The finite sum `total` is taken out of the mean."""

    total: Node


class Outcomes(Rule):
    """The sum or product `total` is written out, and each of its variables has a finite law."""

    total: Node


class FewValues(Rule):
    variable: Node
    values: Node


class UnderLaw(Rule):
    """It is a function of `term`, which has `law`. Unless that `is_finite`, its formulas come from the table."""

    term: Node
    law: Node
    is_finite: bool

    @property
    def cites(self) -> str:
        return "" if self.is_finite else "the table of named laws"


class StatedMoment(Rule):
    """The hypotheses give its mean, or leave it unknown."""


class CasesOfSubscripts(Rule):
    """The hypotheses give its mean where the two differ, and otherwise it is that of a monomial in one row."""

    first: Node
    second: Node


# Inequalities that hold for every law


class SignOfVariance(Rule):
    term: Node


class SignOfMean(Rule):
    """`term` almost surely compares with 0 as its mean does in the statement."""

    term: Node


class SignOfProbability(Rule):
    event: Node


class ImpossibleEvent(Rule):
    event: Node


class CovarianceDeterminant(Rule):
    terms: tuple[Node, ...]


class MeanOfProduct(Classical):
    """For the two terms, under a `weight` that is not negative. They are `centred` in a covariance."""

    title = "the Cauchy-Schwarz inequality"
    first: Node
    second: Node
    weight: Node
    centred: bool


class ConvexMean(Classical):
    """`function` of `variable` is convex or concave where the variable meets `interval`, as `term` and its mean do."""

    title = "Jensen's inequality"
    function: Node
    variable: Node
    term: Node
    interval: Facts


class BelowChord(Rule):
    """`function` of `variable` is convex or concave between the ends, where `term` lies."""

    function: Node
    variable: Node
    term: Node
    low: Node
    high: Node


class BoundedExponent(Classical):
    title = "Hoeffding's lemma"
    term: Node
    low: Node
    high: Node


class Lyapunov(Classical):
    title = "Lyapunov's inequality"
    term: Node
    lower: Node
    higher: Node


class TailBound(Classical):
    """The event is that `term`, or its size if `two_sided`, passes `threshold`."""

    term: Node
    threshold: Node
    two_sided: bool


class Markov(TailBound):
    """`body` is not negative, and throughout the event it is at least `level`, which is positive."""

    title = "Markov's inequality"
    body: Node
    level: Node


class Chebyshev(TailBound):
    """For the even moment of this `order` about `centre`."""

    title = "Chebyshev's inequality"
    centre: Node
    order: int


class Cantelli(TailBound):
    title = "Cantelli's inequality"


class PaleyZygmund(TailBound):
    title = "the Paley-Zygmund inequality"


class GaussianTail(TailBound):
    title = "the Gaussian tail bound"


class Hoeffding(TailBound):
    """The term is a sum of independent parts, and the squares of their ranges add up to `squares`."""

    title = "Hoeffding's inequality"
    squares: Node


class Bernstein(TailBound):
    """The term is a sum of independent parts, and none has a range above `widest`."""

    title = "Bernstein's inequality"
    widest: Node


class UnionBound(TailBound):
    title = "the union bound"


# Estimators


class BoundBySquaredError(Classical):
    """The premise gives the mean square of `error`."""

    title = "Markov's inequality"
    error: Node
    distance: Node


class Consistency(Rule):
    """The premises give the mean squared error, and its limit 0."""


class SampleSize(Rule):
    """The premise gives the variance. It is at most `variance` exactly under `condition`."""

    variance: Node
    condition: Node


# Exact laws of a count


class Counting(Rule):
    """The count has `law`, and each of its values is gone through. The result is `enclosed` by Arb, or rational."""

    law: Node
    enclosed: bool

    @property
    def cites(self) -> str:
        return "Arb" if self.enclosed else ""


class ChanceOfMiss(Counting):
    distance: Node


class PowerOfTest(Counting):
    null: Node
    level: Node


class Coverage(Counting):
    """The interval reaches so many standard errors either way, which may be `estimated`."""

    width: Node
    estimated: bool


class KolmogorovDistance(Counting):
    pass


class DensityGap(Counting):
    pass
