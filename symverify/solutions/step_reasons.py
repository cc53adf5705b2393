"""The sentence for each kind of step by which one line follows from others."""

from symverify.core import reasoning_rules as rules
from symverify.core.proof import Phrase, Proof, say

_TERMWISE = {"E": "Take expectations of", "sum_over": "Add up", "integral_over": "Integrate"}
_FIXED: dict[type[object], str] = {
    rules.Hypothesis: "By hypothesis.",
    rules.EarlierResult: "By an earlier result.",
    rules.Assumption: "By assumption.",
    rules.Presumption: "This is finite.",
    rules.Combination: "These together give the claim.",
    rules.Expansion: "Multiply out, and collect the terms.",
    rules.Conditioning: "Condition, by the tower property.",
}


def step_reason(proof: Proof) -> Phrase | None:
    """None if the step is of another kind."""
    match rule := proof.rule:
        case rules.Lemma():
            return say("By {}.", rule.title)
        case rules.Replacement():
            cited = step_reason(proof.premises[0]) or say("")
            verb = ", replace {}." if rule.is_equal else ", bound {}."
            return Phrase(cited.template.removesuffix(".") + verb, (*cited.terms, rule.term))
        case rules.Congruence():
            return say("Compare {} with {} by their arguments.", rule.old, rule.new)
        case rules.Termwise():
            return say(_TERMWISE[rule.operator] + " {}.", proof.premises[0].statement)
        case rules.InductionOnIndex():
            return say("Use induction on {}, from {}.", rule.variable, rule.start)
    return say(_FIXED[type(rule)]) if type(rule) in _FIXED else None
