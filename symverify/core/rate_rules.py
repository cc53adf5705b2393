"""The kinds of step about limits and orders of sequences in n. Their English is in `solutions.rate_reasons`."""

from symverify.core.rules import Classical, Rule
from symverify.syntax.tree import Facts, Node


class Reindexing(Rule):
    """Each premise is the statement for sequences in n, along one of `paths`: a variable and what is put for it."""

    paths: tuple[tuple[tuple[Node, Node], ...], ...]


class Asymptotics(Rule):
    """The statement is about `term`. The premises give the value or the order of each of its parts.

    The conditions are the signs and the explicit limits that were used.
    """

    term: Node


class OrderOfTerms(Asymptotics):
    """In the end the term is the sum of `parts`, each within one of the statement's bounds."""

    parts: tuple[Node, ...]


class LimitInLaw(Asymptotics):
    """The term is the sum of `parts`. Those that do not vanish in probability tend to `law`."""

    parts: tuple[Node, ...]
    law: Node


class VanishingReciprocal(Asymptotics):
    """The term is positive in the end, and its reciprocal tends to 0."""


class LimitOfProbability(Asymptotics):
    """The term is an event. It is settled in the end, or compares a sequence that has a normal limit with 0."""


class StatedRate(Rule):
    """The statement is a hypothesis."""


class Sandwich(Rule):
    """By `bounds` the statement's term lies between 0 and its scale."""

    bounds: Facts


class Oscillation(Rule):
    """`term` is a sine, a cosine, a power of -1 or a rounding, and so stays within 1 of a centre."""

    term: Node


class FixedVariable(Rule):
    """A random variable that does not move with n is O(1)."""

    variable: Node


class LawAtEachIndex(Rule):
    """`variable` has `law` at each n, and the statement's term has the same law at all."""

    variable: Node
    law: Node


class BinomialLimit(Classical):
    title = "the central limit theorem"
    variable: Node
    law: Node


class CentralLimit(Classical):
    """The terms are independent copies of `summand`. The premises give its mean and its variance."""

    title = "the central limit theorem"
    summand: Node


class StrongLaw(Classical):
    """The terms are independent copies of `summand`. The premise gives its mean."""

    title = "the strong law of large numbers"
    summand: Node


class OrderOfMean(Classical):
    """`term` is not negative, so it is O_p of its mean."""

    title = "Markov's inequality"
    term: Node


class OrderOfDeviation(Classical):
    """`term` is O_p of its standard deviation away from its mean. Any premises give the two."""

    title = "Chebyshev's inequality"
    term: Node


class Slutsky(Classical):
    """The statement is the rule by which the parts of a limit in law are combined."""

    title = "Slutsky's theorem"


class ContinuousMapping(Classical):
    """`function` of `variable` is continuous at `point`."""

    title = "the continuous mapping theorem"
    function: Node
    variable: Node
    point: Node


class Linearization(ContinuousMapping):
    """It is also twice differentiable there."""

    title = "the delta method"
