"""The sentence for each kind of step in `core.probability_rules`."""

from collections.abc import Callable
from typing import Any

from symverify.core import probability_rules as rules
from symverify.core.named_laws import LAWS
from symverify.core.proof import Phrase, Proof, say
from symverify.core.rules import Rule
from symverify.syntax.tree import num

_CITED = (rules.MeanOfProduct, rules.ConvexMean, rules.BoundedExponent, rules.Lyapunov)
_SIGNS = {"ge": "not negative", "gt": "positive", "eq": "zero"}
_DEFINITIONS = {
    "E": "",
    "P": "A probability is the expectation of an indicator. ",
    "Var": "A variance is the mean of the square less the square of the mean. ",
    "Cov": "A covariance is the mean of the product less the product of the means. ",
    "Corr": "A correlation is the covariance over the two standard deviations. ",
}
_ADDED = " Add up the masses of these counts."

# A template, and the fields of the record that fill it.
FILLED: dict[type[Rule], tuple[str, ...]] = {
    **dict.fromkeys((*_CITED, *rules.TailBound.__subclasses__()), ("This is {}.", "title")),
    rules.ReductionToMoments: ("Compute the expectations and simplify.",),
    rules.ComparisonOfMoments: ("Compute the expectations and compare the sides.",),
    rules.FiniteMoment: ("The hypotheses make this mean finite.",),
    rules.AvoidedValue: ("A variable with a density almost surely avoids any one value.",),
    rules.ReducedLemma: ("Compute the expectations.",),
    rules.AlgebraOfMoments: ("This follows by algebra from the lines above.",),
    rules.BoundOnMoment: ("Put in this bound.",),
    rules.OutcomeByOutcome: ("This holds at every outcome, so it holds on average.",),
    rules.VanishingBound: ("A probability is never negative, and this bound on it tends to 0.",),
    rules.AlmostSurely: ("It has the probability 1.",),
    rules.NullMean: ("A term that is not negative and has the mean 0 is 0.",),
    rules.TowerRule: ("This is the tower rule.",),
    rules.StatedConditional: ("By the tower rule, since the conditional expectation is {}.", "body"),
    rules.RandomSize: ("Given the number of terms, the expectation is {}.", "body"),
    rules.Independence: ("The expectation factors, by independence.",),
    rules.Cumulants: ("Multiply out: a term splits into factors wherever its subscripts differ, by independence.",),
    rules.IndependentFactors: ("The factors are independent, and each has the expectation {}.", "each"),
    rules.MeanOfSum: ("The expectation of a sum is the sum of those of its terms.",),
    rules.Outcomes: ("Sum over all the outcomes of the sample.",),
    rules.FewValues: ("{} takes only the values {}.", "variable", "values"),
    rules.StatedMoment: ("This follows from the moments that are given.",),
    rules.CasesOfSubscripts: ("The two subscripts may be equal or not.",),
    rules.SignOfVariance: ("A variance is the mean of a square.",),
    rules.SignOfProbability: ("No probability is negative.",),
    rules.ImpossibleEvent: ("The event is impossible.",),
    rules.CovarianceDeterminant: ("The determinant of a covariance matrix is not negative.",),
    rules.BelowChord: ("A convex function lies below its chord.",),
    rules.BoundBySquaredError: ("Apply Markov's inequality to the squared error.",),
    rules.Consistency: (
        "The mean squared error tends to 0, and by Markov's inequality so does the chance of any fixed error.",
    ),
    rules.SampleSize: ("The variance is at most {} exactly when {}.", "variance", "condition"),
    rules.KolmogorovDistance: ("Compare the two distribution functions on both sides of each jump.",),
    rules.DensityGap: ("Compare the height of each bar with that of the curve.",),
}


def is_one_mean(proof: Proof) -> bool:
    """Whether the step only restates its premise, the mean of a single monomial."""
    rule = proof.rule
    is_plain = isinstance(rule, rules.LinearityOfMean) and rule.operator in ("E", "P") and not rule.is_conditional
    return is_plain and len(proof.premises) == 1 and len(set(proof.premises[0].statement.args)) > 1


def _under_law(rule: rules.UnderLaw, _: Proof) -> Phrase:
    if rule.law.op != "law":
        return say("Use the density of the extreme.")
    convention = LAWS[rule.law.name].convention if rule.law.name in LAWS else ""
    return say("{} has the law {}" + (f", {convention}" if convention else "") + ".", rule.term, rule.law)


COMPOSED: dict[type[Rule], Callable[[Any, Proof], Phrase]] = {
    rules.LinearityOfMean: lambda rule, _: say(_DEFINITIONS[rule.operator] + "Multiply out and use linearity."),
    rules.UnderLaw: _under_law,
    rules.SignOfMean: lambda _, proof: say(
        f"The term under the expectation is almost surely {_SIGNS[proof.statement.op]}."
    ),
    rules.ChanceOfMiss: lambda rule, _: say(
        "The proportion is at least {} away from {}." + _ADDED, rule.distance, rule.law.args[1]
    ),
    rules.PowerOfTest: lambda rule, _: say(
        "The test rejects where a tail of the null law has a mass of at most {}." + _ADDED, num(rule.level.value / 2)
    ),
    rules.Coverage: lambda rule, _: say("These are the counts whose interval covers {}." + _ADDED, rule.law.args[1]),
}
