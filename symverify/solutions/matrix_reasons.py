"""The sentence for each kind of step in `core.matrix_rules`."""

from collections.abc import Callable
from typing import Any

from symverify.core import matrix_rules as rules
from symverify.core.proof import Phrase, Proof, say
from symverify.core.rules import Rule

# A template, and the fields of the record that fill it.
FILLED: dict[type[Rule], tuple[str, ...]] = {
    **dict.fromkeys(rules.ArrayFact.__subclasses__(), ("By {}.", "title")),
    rules.SquaredLength: ("A squared length is not negative.",),
    rules.DefiniteForm: ("A definite form vanishes only at 0.",),
    rules.RightInverse: ("A right inverse of a square matrix is its inverse.",),
    rules.MatrixStructure: ("This is plain from the hypotheses and the way in which the matrix is built.",),
    rules.InnerProducts: ("Multiplied out, this is an inequality between inner products, which these bounds imply.",),
    rules.SignOfForm: ("The quadratic form has the right sign at every vector.",),
    rules.AffineGaussian: ("An affine function of a Gaussian vector is Gaussian, with this mean and covariance.",),
    rules.QuadraticOptimum: (
        "A convex quadratic is least where its gradient vanishes. Put that point in, and multiply out.",
    ),
    rules.Entrywise: ("Compare the entries.",),
}


def _matrix_algebra(rule: rules.MatrixAlgebra, _: Proof) -> Phrase:
    used = set(rule.operators)
    steps = [
        *(["differentiate by the product rule"] if "grad" in used else []),
        *(["write each random vector as its mean plus a centred one"] if used & {"E", "Cov"} else []),
        *(["write the sums as matrix products"] if "sum" in used else []),
        "multiply out without changing the order of matrices",
        *(["rotate the factors under each trace"] if "trace" in used else []),
    ]
    return say(f"{', '.join(steps).capitalize()}, and cancel.")


COMPOSED: dict[type[Rule], Callable[[Any, Proof], Phrase]] = {rules.MatrixAlgebra: _matrix_algebra}
