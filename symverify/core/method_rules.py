"""The methods of a calculation. Their English is in `solutions.method_reasons`."""

from symverify.core.rules import Rule
from symverify.syntax.tree import Node


class Line(Rule):
    """One of the usual lines of a method. `role` says which, and `terms` are what its sentence mentions."""

    role: str
    terms: tuple[Node, ...] = ()

    @property
    def name(self) -> str:
        return self.role


class Method(Rule):
    """Its premises are its lines, and the methods that it calls on, in the order in which they are written."""

    subject: Node


class Calculation(Method):
    """Each statistical term of the statement is replaced by its value."""


class Normalization(Method):
    """The subject is the constant that makes a density integrate to 1."""


class MarginalLaw(Method):
    pass


class DistributionFunction(Method):
    """The law of a function of random variables, from the probability that it is at most t."""


class ChangeOfVariables(Method):
    pass


class Convolution(Method):
    pass


class GeneratingFunction(Method):
    pass


class OrderStatistic(Method):
    pass


class ConditionalLaw(Method):
    pass


class BayesRule(Method):
    pass


class Moments(Method):
    pass


class Quantile(Method):
    pass


class Mode(Method):
    pass


class Entropy(Method):
    pass


class Divergence(Method):
    pass


class MaximumLikelihood(Method):
    pass


class MethodOfMoments(Method):
    pass


class FisherInformation(Method):
    pass


class FirstOrderCondition(Method):
    """The extremum of a smooth function of one variable, from the sign of its derivative."""


class LeastInteger(Method):
    pass


class Chernoff(Method):
    """A bound from the moment generating function. The last premise compares it with the bound that is claimed."""


class DeltaMethod(Method):
    @property
    def cites(self) -> str:
        return "the central limit theorem"


class LargeNumbers(Method):
    @property
    def cites(self) -> str:
        return "the law of large numbers"


class MeanSquare(Method):
    @property
    def cites(self) -> str:
        return "Chebyshev's inequality"


class LimitOfTransforms(Method):
    @property
    def cites(self) -> str:
        return "the continuity theorem"


class LimitOfDistributions(Method):
    pass
