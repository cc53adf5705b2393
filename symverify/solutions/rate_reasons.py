"""The sentence for each kind of step in `core.rate_rules`."""

from collections.abc import Callable
from typing import Any

from symverify.core import rate_rules as rules
from symverify.core.parts import summed
from symverify.core.proof import Phrase, Proof, say
from symverify.core.rules import Rule

_REGULAR = ("The function {} is regular enough at {} for {}.", "function", "point", "title")

# A template, and the fields of the record that fill it.
FILLED: dict[type[Rule], tuple[str, ...]] = {
    rules.Reindexing: ("Write the claim in terms of sequences in n.",),
    rules.LimitInLaw: (
        "Up to terms that vanish in probability, continuous mapping gives the limit law {}.",
        "law",
    ),
    rules.VanishingReciprocal: ("It is positive in the end, and its reciprocal tends to 0.",),
    rules.LimitOfProbability: ("This is the probability of the event in the limit.",),
    rules.StatedRate: ("This is a hypothesis.",),
    rules.Oscillation: ("This holds at every n.",),
    rules.FixedVariable: ("This random variable does not change with n.",),
    rules.LawAtEachIndex: ("This is its law at every n.",),
    rules.BinomialLimit: ("A binomial count has the law of a sum of i.i.d. terms.",),
    rules.CentralLimit: ("The central limit theorem applies: the terms are i.i.d., with a finite variance.",),
    rules.StrongLaw: ("The strong law of large numbers applies: the terms are i.i.d., with a finite mean.",),
    rules.OrderOfMean: ("This is {}.", "title"),
    rules.OrderOfDeviation: ("This is {}.", "title"),
    rules.Slutsky: ("By Slutsky's theorem, a part that converges in probability may be replaced by its limit.",),
    rules.ContinuousMapping: _REGULAR,
    rules.Linearization: _REGULAR,
}


def _order_of_terms(rule: rules.OrderOfTerms, _: Proof) -> Phrase:
    if not rule.parts:
        return say("The two sides agree for all large n.")
    return say("The difference is {}, and each of these terms is small enough.", summed(rule.parts))


COMPOSED: dict[type[Rule], Callable[[Any, Proof], Phrase]] = {
    rules.OrderOfTerms: _order_of_terms,
    rules.Sandwich: lambda rule, _: say(f"It is squeezed by {' and '.join('{}' for _ in rule.bounds)}.", *rule.bounds),
}
