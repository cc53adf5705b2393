"""The kinds of step about sums, products, integrals and limits. They are trusted, and named in `Proof.trusted`.

Their premises and side conditions are those that the calculation proved on its way.
"""

from __future__ import annotations

from symverify.core.rules import Cases, Rule
from symverify.syntax.tree import Node

# Limits


class Continuity(Rule):
    """The limit is the value at the point."""

    point: Node


class AsymptoticExpansion(Rule):
    """The limit is read from the leading term."""

    variable: Node
    point: Node

    @property
    def cites(self) -> str:
        return "asymptotic series of the standard functions"


class CasesOfLimit(Cases):
    """The limit is the same in each case."""


class RiemannSums(Rule):
    """The limit of a mean is an integral."""


class StolzCesaro(Rule):
    """The limit of a quotient of sums is that of the quotient of their terms."""


# Closed forms


class WrittenOut(Rule):
    """A short sum or product is its terms. `numbers` says that they are rational, and were combined."""

    numbers: bool


class Summation(Rule):
    """Each term is summed by one of `methods`. The middle of the statement is the form that was summed."""

    methods: tuple[str, ...]

    @property
    def cites(self) -> str:
        return "the classical series"


class Telescoping(Rule):
    """All but the terms at the ends cancel."""


class PartialSums(Rule):
    """A series is the limit of its partial sums."""


class PartialProducts(Rule):
    """An infinite product is the limit of its partial products."""


class ProductOfFactors(Rule):
    """Exponents are summed, and linear factors give gamma functions."""


class Antiderivative(Rule):
    """The fundamental theorem, for a `primitive` that was differentiated back."""

    primitive: Node


class IntegrationByParts(Rule):
    differentiated: Node


class Substitution(Rule):
    """`variable` is `place`, which is a smooth and rising function of a new variable."""

    variable: Node
    place: Node


class Symmetry(Rule):
    """The integrand is replaced by its `even` part about the middle of the range."""

    middle: Node
    even: Node


class ClassicalIntegral(Rule):
    """With `variable` as each of `places`, which are terms in `new`, each term is one of the integrals `names`."""

    variable: Node
    new: Node
    places: tuple[Node, ...]
    names: tuple[str, ...]

    @property
    def cites(self) -> str:
        return " and ".join(self.names) or "symmetry"


class WallisIntegral(Rule):
    """Powers of the sine and the cosine of `variable`, over a quarter turn."""

    variable: Node

    @property
    def cites(self) -> str:
        return "the beta integral"


class Convergence(Rule):
    """By comparison at the ends of the range."""


class Pieces(Rule):
    """An operator is put together from the pieces of its range, which are the premises."""


class ClosedForms(Rule):
    """The operators in a term are replaced by the values that the premises give."""


class ComparisonOfValues(Rule):
    """The last premise is the statement, with the values that the others give."""


class StandardNotation(Rule):
    """The premise is the statement, with dots and unstated ranges spelt out."""


class InfiniteValues(Rule):
    """Each side is minus infinity (-1), finite (0) or infinity (1)."""

    left: int
    right: int


# Comparisons


class Linearity(Rule):
    """In a normal form, the operators are numbers of which the premises speak."""


class SignOfTerms(Rule):
    """A sum or an integral has the sign of its terms."""


class TermByTerm(Rule):
    """The difference of the sides is `total`, or at least that unless it is `exact`. The premise is about one term."""

    total: Node
    exact: bool


class FactorByFactor(Rule):
    """The premise compares one factor of each product."""


class UseOfBounds(Rule):
    """The last premise is the statement, with each operator as the others bound it."""


class NumericalBounds(Rule):
    """An operator with no symbols is enclosed, with its tails."""

    @property
    def cites(self) -> str:
        return "Arb"


class IntegralTest(Rule):
    bound: Node


class MonotoneFactor(Rule):
    """A factor of the integrand lies on one side of its `limit` at an end."""

    factor: Node
    limit: Node


class ChernoffWeights(Rule):
    weight: Node


class RatioTest(Rule):
    ratio: Node


class Remainder(Rule):
    """By the `equation`, a partial sum is its series less a multiple of the next term. The multiple has `bounds`."""

    equation: Node
    bounds: Node


class ExtendedRange(Rule):
    """Positive terms, or factors above 1, are added up to infinity."""


class Jensen(Rule):
    function: Node

    @property
    def cites(self) -> str:
        return "Jensen's inequality"


class DiagonalTerms(Rule):
    """A product of two sums of terms that are not negative is at least the sum of the products."""


class SingleTerm(Rule):
    """A sum of terms that are not negative is at least one of them."""


class SetsAndSequences(Rule):
    """binomial(n, k) <= n^k."""


class InductionOnRange(Rule):
    """The premises are the first cases from `start`, and the step, which is given the statement."""

    variable: Node
    start: Node


class GrowthWithRange(Rule):
    """The difference of the sides holds at `start`, and grows with a limit of the range."""

    variable: Node
    start: Node


class ConstantDifference(Rule):
    """The sides are equal where `variable` is `start`, and have the same derivative in it."""

    variable: Node
    start: Node


class DecayOfTails(Rule):
    """The difference of the sides falls as `variable` grows, to a limit that is not negative."""

    variable: Node
