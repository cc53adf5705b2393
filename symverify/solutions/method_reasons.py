"""The sentence for each method of a calculation, and for each of its usual lines."""

from symverify.core import method_rules as rules
from symverify.core.proof import Phrase, Proof, say

_METHODS: dict[type[object], str] = {
    rules.Calculation: "Work out each term from the laws.",
    rules.Normalization: "Find {} from the total probability.",
    rules.MarginalLaw: "Find the marginal law of {}.",
    rules.DistributionFunction: "Find the distribution function of {}, and differentiate it.",
    rules.ChangeOfVariables: "Find the law of {} by a change of variables.",
    rules.Convolution: "Find the law of {} by convolution.",
    rules.OrderStatistic: "Find the law of the order statistic {}.",
    rules.ConditionalLaw: "Find the conditional law of {}.",
    rules.BayesRule: "Find the posterior law of {} by Bayes' rule.",
    rules.Moments: "Find {} from the law.",
    rules.Quantile: "Find where the distribution function reaches {}.",
    rules.Mode: "Find where the density of {} is largest.",
    rules.Entropy: "The entropy of {} is the mean of minus its log-density.",
    rules.Divergence: "The divergence is the mean of the log-ratio under the first law.",
    rules.MaximumLikelihood: "Maximize the likelihood over {}.",
    rules.MethodOfMoments: "Match the moments of the law to those of the sample, and solve for {}.",
    rules.FisherInformation: "The information about {} is the mean square of the score.",
    rules.FirstOrderCondition: "Find the extremum from the sign of the derivative.",
    rules.LeastInteger: "Solve the condition, and round up.",
    rules.DeltaMethod: "Use the central limit theorem and the delta method.",
    rules.LargeNumbers: "Use the law of large numbers and the continuous mapping theorem.",
    rules.LimitOfDistributions: "Take the limit of the densities.",
}
# A template may leave out the last of the line's terms.
_LINES = {
    "boundary": "The derivative keeps one sign, so the extremum is at the end {}.",
    "case": "In this case:",
    "cases": "Take the cases in turn.",
    "cdf": "The distribution function is:",
    "central limit": "By the central limit theorem.",
    "collect": "Take the mean term by term.",
    "continuous mapping": "By the continuous mapping theorem.",
    "correlation": "Divide the covariance by the standard deviations.",
    "covariance": "The covariance is the mean of the product less the product of the means.",
    "definition": "By definition.",
    "derivative": "Differentiate.",
    "derivative of cdf": "The density is the derivative of the distribution function.",
    "differentiate": "Differentiate.",
    "distribution of one": "One observation has this distribution function.",
    "evidence": "The condition has this probability, or density.",
    "existence": "The likelihood has a maximum only if {}.",
    "hence": "Solve for the constant.",
    "integral": "Integrate against the density.",
    "joint density": "The joint density is:",
    "kernel": "This is the kernel of a known law.",
    "known moment": "This is a moment of the law {}.",
    "known quantile": "This is a quantile of the law {}.",
    "large numbers": "By the law of large numbers.",
    "largest": "The largest observation is below a value exactly when all are, and they are independent.",
    "least": "The least observation is above a value exactly when all are, and they are independent.",
    "least integer": "It is the least integer with {}.",
    "likelihood": "The likelihood is the joint density of the observations.",
    "likelihood kernel": "The likelihood, without the factors that are free of the parameter.",
    "limit of density": "The densities tend to that of {}, and by Scheffé's theorem so do the laws.",
    "limit variance": "The variance of the limit is:",
    "linearity": "By linearity.",
    "log-density": "Take the logarithm of the density.",
    "log-likelihood": "Take its logarithm.",
    "log-ratio": "Take the logarithm of the ratio of the densities, at {} with the law {}.",
    "masses": "The masses are the jumps of the distribution function.",
    "match moment": "Equate the moment with that of the sample.",
    "maximum": "The function rises up to this point and falls after it, so that is the global maximum.",
    "minimum": "The function falls up to this point and rises after it, so that is the global minimum.",
    "named law": "This is a known law.",
    "normalizing constant": "The normalizing constant is:",
    "order statistic": "Count the observations that lie below and above.",
    "posterior": "Divide by it.",
    "prior times likelihood": "The posterior is proportional to the prior times the likelihood.",
    "profile": "Put in this value of {}, and maximize over what is left.",
    "quotient": "Divide the joint law by that of the condition.",
    "score": "Differentiate in {} for the score.",
    "slope at the mean": "At {} this is {}.",
    "smooth function": "The statistic is this function at {} = {}.",
    "solve": "Solve for the point.",
    "solve moments": "Solve for the parameter.",
    "stationary point": "Set the derivative to zero.",
    "sum": "Sum against the masses.",
    "sum of copies": "The terms {} are independent, with the law {}.",
    "total mass": "The total probability is 1.",
    "total variance": "By the law of total variance.",
    "value": "Evaluate.",
    "value there": "Put in this point.",
    "variance": "The variance is the mean square less the square of the mean.",
}


def method_reason(proof: Proof) -> Phrase | None:
    """None if the step is of another kind."""
    rule = proof.rule
    if isinstance(rule, rules.Line):
        template, terms = _LINES[rule.role], rule.terms
    elif isinstance(rule, rules.Method):
        template, terms = _METHODS[type(rule)], (rule.subject,)
    else:
        return None
    return say(template, *terms[: template.count("{}")])
