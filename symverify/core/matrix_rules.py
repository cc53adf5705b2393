"""The kinds of step about vectors and matrices. Their English is in `solutions.matrix_reasons`."""

from symverify.core.rules import Classical, Rule
from symverify.syntax.tree import Node


class MatrixAlgebra(Rule):
    """Both sides have the normal form `common`. It was reached by rules for `operators`, and by `identities`."""

    common: Node
    operators: tuple[str, ...]
    identities: tuple[str, ...]

    @property
    def cites(self) -> str:
        return "; ".join(self.identities)


class RightInverse(Rule):
    """The premise is that `matrix`, which is square, times `inverse` is the identity."""

    matrix: Node
    inverse: Node


class MatrixStructure(Rule):
    """The matrix has the property by the hypotheses and by the operations that build it."""


class InnerProducts(Rule):
    """Multiplied out, with `identities`, the statement is `reduced`, which is about numbers.

    That follows from the premises, and from the signs among the conditions.
    """

    reduced: Node
    identities: tuple[str, ...]

    @property
    def cites(self) -> str:
        return "; ".join((*self.identities, "Z3"))


class SignOfForm(Rule):
    """The premise is the sign of a quadratic form of the matrix, at a new `vector`."""

    vector: Node


class AffineGaussian(Rule):
    """The term is affine in `vectors`, which are independent and Gaussian. The premises give its two moments."""

    vectors: tuple[Node, ...]


class QuadraticOptimum(Rule):
    """The premise is the statement with each extremum of a convex quadratic taken where its gradient vanishes."""


class Entrywise(Rule):
    """All sizes are numbers. The premise is the statement about the entries, and the conditions make it defined."""


# Each of these states a fact about the lengths, inner products or determinants of its `arrays`.


class ArrayFact(Classical):
    arrays: tuple[Node, ...]


class SquaredLength(ArrayFact):
    title = "the sign of a squared length"


class DefiniteForm(ArrayFact):
    title = "the definiteness of a form"


class SignOfDeterminant(ArrayFact):
    title = "the signs of the eigenvalues"


class NonzeroDeterminant(ArrayFact):
    title = "the determinant of an invertible matrix"


class ProductOfDeterminants(ArrayFact):
    title = "the product rule for determinants"


class BoundsOnRank(ArrayFact):
    title = "the bounds on a rank"


class ComparisonOfNorms(ArrayFact):
    title = "the comparison of norms"


class NormOfProduct(ArrayFact):
    title = "the bound on the norm of a product"


class NormOfSum(ArrayFact):
    title = "the triangle inequality"


class EuclideanPairing(ArrayFact):
    title = "the Cauchy-Schwarz inequality"


class DualPairing(ArrayFact):
    title = "Hölder's inequality"
