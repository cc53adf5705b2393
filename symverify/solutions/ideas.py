"""The idea of a proof, in a sentence."""

from symverify.solutions.passages import Passage
from symverify.syntax.tree import EXTREMA

# The first rule of a proof that is listed here gives its idea.
_IDEAS = {
    "algebra": "Bring both sides to the same form.",
    "factor": "Factor the difference of the two sides.",
    "sum of squares": "Write the difference of the two sides as a sum of squares.",
    "descent": "Find where the difference of the two sides is least, from the sign of its derivative.",
    "concavity": "A concave function is least at an end of its interval.",
    "cases": "Split into cases, in each of which the formula is simpler.",
    "differentiation": "Differentiate, and simplify.",
    "induction": "Use induction.",
    "evaluate": "Find a closed form, and compare.",
    "evaluation": "This is a matter of arithmetic.",
    "signs": "The sign can be read off from the terms.",
    "moments": "Reduce everything to moments, by the linearity of expectation.",
    "expectation": "Reduce everything to moments, by the linearity of expectation.",
    "instances": "Use what an infimum and a supremum are, at well chosen points.",
    "chain": "Pass from one side to the other through the hypotheses, one bound at a time.",
    "matrix algebra": "Multiply out, keeping the matrices in their order.",
    "convex": "A convex function is least where its slope vanishes or points out of the region.",
    "eigenvalue": "A quadratic form grows most slowly along the eigenvector of its least eigenvalue.",
    "profile": "Minimize over one variable at a time.",
    "slope": "The sign of the derivative shows where the function can be least.",
    "solver": "No short argument was found. The claim is decided by an exact solver.",
    "enclosure": "No short argument was found. The claim is decided by interval arithmetic.",
}


def idea(proof: Passage) -> str:
    return next((_IDEAS[kind] for kind in map(_kind, proof.walk()) if kind in _IDEAS), "")


def _kind(step: Passage) -> str:
    if step.kind == "monotone" and "derivative" in step.statement.ops:
        return "slope"
    if step.kind == "cases":
        return "" if step.statement.ops & EXTREMA else "cases"
    return "" if step.kind == "factor" and step.premises else step.kind
