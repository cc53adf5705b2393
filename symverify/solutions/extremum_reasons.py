"""The sentence for each kind of step about an infimum."""

from symverify.core import extremum_rules as rules
from symverify.core.parts import bundled
from symverify.core.proof import Phrase, Proof, say
from symverify.syntax.tree import FALSE, make

_TRENDS = {1: "increases", -1: "decreases", 0: "is constant"}
_FIXED: dict[type[object], str] = {
    rules.LowerBound: "The difference of the two sides is never negative.",
    rules.Pruning: "Interval arithmetic shows this, so the infimum does not lie there.",
    rules.Excess: "Subtract the least value of the risk.",
    rules.Separation: "So the risk comes near to its minimum only near the target.",
    rules.CasesOfConstants: "These cases cover all values of the constants.",
}


def extremum_reason(proof: Proof) -> Phrase | None:
    """None if the step is of another kind."""
    match rule := proof.rule:
        case rules.MonotonePiece(_, low, high, trend):
            return say(f"So the function {_TRENDS[trend]} on {{}}.", make("interval", low, high, name="()"))
        case rules.Infimum():
            return _place_of_infimum(rule)
        case rules.Minimizers(value):
            is_attained = bool(proof.statement.args[1].args)
            template = "The least value is {}." if is_attained else "The infimum is {}, and no point attains it."
            return say(template, value)
        case rules.Minimum():
            return say("So the risk is least at {}.", rule.target)
    return say(_FIXED[type(rule)]) if type(rule) in _FIXED else None


def _place_of_infimum(rule: rules.Infimum) -> Phrase:
    if not rule.rivals:
        return say("The region is empty" + (", or the risk is +∞ all over it." if rule.has_poles else "."))
    if rule.rivals > 1:
        return say("The infimum is the least of the values at the places where it may lie.")
    if not rule.witness:
        return say("The infimum is attained.")
    names, point = zip(*rule.witness, strict=True)
    place = make("eq", bundled(names), bundled(point))
    if not rule.indices:
        return say("The infimum is attained at {}.", place)
    opening = "The infimum is not attained, but" if rule.attained == FALSE else "The infimum is"
    turns = ", and then ".join(["{} grows"] * len(rule.indices))
    return say(f"{opening} approached along {{}} as {turns}.", place, *rule.indices)
