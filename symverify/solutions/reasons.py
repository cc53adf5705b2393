"""The sentence for each kind of step. It imports nothing above `core`, since a verdict's message is one of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from symverify.core import calculus_rules as calculus
from symverify.core import rules
from symverify.core.algebra import canonical
from symverify.core.class_rules import EmpiricalMinimizers
from symverify.core.derivative import derivative
from symverify.core.proof import Phrase, Proof, say
from symverify.solutions import class_reasons, matrix_reasons, probability_reasons, rate_reasons, risk_reasons
from symverify.solutions.extremum_reasons import extremum_reason
from symverify.solutions.method_reasons import method_reason
from symverify.solutions.step_reasons import step_reason
from symverify.syntax.tree import INFINITY, ONE, Node, make, num

SIZES = {-1: "minus infinity", 0: "finite", 1: "infinity"}

_FIXED: dict[type[rules.Rule], str] = {
    rules.Signs: "This is plain from the hypotheses and the signs of the terms.",
    rules.Integrality: "Sums and products of integers are integers.",
    rules.Algebra: "The two sides are equal, by algebra.",
    rules.SumOfSquares: "Complete the square.",
    rules.Conjunction: "Each part holds.",
    rules.Disjunction: "It is enough to show one case.",
    rules.Cases: "Take the cases in turn.",
    rules.Rearrangement: "Bring everything to one side.",
    rules.Definitions: "Put in the definitions.",
    rules.Differentiation: "Carry out the differentiation.",
    rules.PrintedNumbers: "Evaluate both sides, to the precision that is printed.",
    rules.Antisymmetry: "It is neither negative nor positive.",
    rules.LawsOfLogarithms: "Take logarithms of products, and split each into a sum.",
    calculus.CasesOfLimit: "The limit is the same in each case.",
    calculus.RiemannSums: "These are Riemann sums.",
    calculus.StolzCesaro: "Use the theorem of Stolz and Cesàro.",
    calculus.Telescoping: "The sum telescopes.",
    calculus.PartialSums: "A series is the limit of its partial sums.",
    calculus.PartialProducts: "It is the limit of the partial products.",
    calculus.ProductOfFactors: (
        "Multiply factor by factor: exponents add up, and linear factors give a ratio of gamma functions."
    ),
    calculus.Convergence: "It converges, by comparison at the ends of the range.",
    calculus.ClosedForms: "Put in these values.",
    calculus.ComparisonOfValues: "Evaluate, and compare the two sides.",
    calculus.StandardNotation: "Spell out the notation.",
    calculus.Linearity: (
        "Expand, take constants out of the sums and integrals, and give their variables the same names."
    ),
    calculus.SignOfTerms: "Each term has that sign.",
    calculus.FactorByFactor: "Compare the two products factor by factor.",
    calculus.NumericalBounds: "Rigorous numerical bounds, on the tails too, give this.",
    calculus.ExtendedRange: "Going on to infinity makes it larger.",
    calculus.DiagonalTerms: "The product has these terms among others, and none is negative.",
    calculus.SingleTerm: "The other terms are not negative.",
    calculus.SetsAndSequences: "There are no more sets than sequences.",
}

# A template, and the fields of the record that fill it.
_FILLED: dict[type[rules.Rule], tuple[str, ...]] = {
    **risk_reasons.FILLED,
    rules.Factorization: ("The difference is {}, and the sign of each factor is known.", "product"),
    rules.Generalization: ("Take any {}.", "variable"),
    rules.Contraposition: ("Otherwise the hypothesis {} would fail.", "hypothesis"),
    rules.CasesOfTerm: ("Take the cases of {} in turn.", "term"),
    rules.CasesOfHypothesis: ("The hypothesis {} leaves these cases.", "hypothesis"),
    rules.CasesOfPosition: (
        "Its derivative in {} vanishes at {}, which may lie on either side of an end.",
        *("variable", "point"),
    ),
    rules.CasesOfValue: ("Take the values of {} up to {} one by one.", "variable", "last"),
    rules.Product: ("It has the sign of the product of {} and {}.", "first", "second"),
    rules.CasesOfFactor: ("It has the sign of the product of {} and {}.", "first", "second"),
    rules.Logarithms: ("It is enough to compare the logarithms of {} and {}.", "larger", "smaller"),
    rules.Angle: ("Compare {} with the angle {}.", "inverse", "angle"),
    rules.Induction: (
        "By induction on {}: it holds at {}, and each value is at least {} times the last.",
        *("variable", "start", "ratio"),
    ),
    **class_reasons.FILLED,
    **matrix_reasons.FILLED,
    **probability_reasons.FILLED,
    **rate_reasons.FILLED,
    rules.Theorem: ("This is {}.", "title"),
    calculus.Continuity: ("The function is continuous at {}.", "point"),
    calculus.AsymptoticExpansion: ("Expand in {} near {} and keep the leading term.", "variable", "point"),
    calculus.Antiderivative: ("An antiderivative is {}, as differentiating it shows.", "primitive"),
    calculus.IntegrationByParts: ("Integrate by parts, differentiating {}.", "differentiated"),
    calculus.Substitution: ("For {} substitute {}.", "variable", "place"),
    calculus.Symmetry: ("By symmetry about {}, the integrand may be replaced by {}.", "middle", "even"),
    calculus.WallisIntegral: ("With u = sin {}, this is the beta integral.", "variable"),
    calculus.IntegralTest: ("The terms are monotone, so compare the sum with {}.", "bound"),
    calculus.MonotoneFactor: ("The factor {} is monotone, and tends to {} at one end.", "factor", "limit"),
    calculus.ChernoffWeights: ("Weight the terms by {}, which is at least 1 here, and add the rest.", "weight"),
    calculus.RatioTest: ("Compare with the geometric series of ratio {}.", "ratio"),
    calculus.Remainder: ("The remainder of the series gives {}, where {}.", "equation", "bounds"),
    calculus.ConstantDifference: (
        "The sides have the same derivative in {}, and agree at {}.",
        "variable",
        "start",
    ),
    calculus.Jensen: ("This is Jensen's inequality for {}.", "function"),
    calculus.InductionOnRange: ("By induction on {}, from {}.", "variable", "start"),
    calculus.GrowthWithRange: (
        "The difference of the two sides grows with {}, from its value at {}.",
        *("variable", "start"),
    ),
    calculus.DecayOfTails: ("The difference of the two sides falls as {} grows, and the tails tend to 0.", "variable"),
}


def reason(proof: Proof) -> Phrase:
    """Why the statement follows from the premises."""
    rule = proof.rule
    if probability_reasons.is_one_mean(proof):
        return reason(proof.premises[0])
    if type(rule) in _FIXED:
        return say(_FIXED[type(rule)])
    if type(rule) in _FILLED:
        template, *names = _FILLED[type(rule)]
        return say(template, *[getattr(rule, name) for name in names])
    found = step_reason(proof) or method_reason(proof) or extremum_reason(proof) or risk_reasons.risk_reason(proof)
    return found or _COMPOSED[type(rule)](rule, proof)


def gist(proof: Proof) -> Phrase:
    """The reason for the first step that does more than restate the claim."""
    restates = isinstance(proof.rule, rules.Rearrangement | calculus.StandardNotation)
    return gist(proof.premises[0]) if restates else reason(proof)


def _solver(rule: rules.Solver, _: Proof) -> Phrase:
    if rule.terms:
        return say("The solver Z3 derives this from the monotonicity of the functions and their standard bounds.")
    return say("The solver Z3 shows, in exact arithmetic, that no point violates this.")


def _combination(rule: rules.LinearCombination, _: Proof) -> Phrase:
    return say("It is {}, which is 0 by the hypotheses.", make("add", *(size * term for size, term in rule.parts)))


def _multiple(rule: rules.Multiple, _: Proof) -> Phrase:
    return say("Multiply out.") if rule.cofactor == ONE else say("Take out {}, which is not negative.", rule.cofactor)


def _isolated(rule: rules.Monotone, kind: str) -> Node:
    """The side that is the root or the logarithm."""
    return rule.larger if rule.larger.op == kind else rule.smaller


def _descent(rule: rules.Descent, proof: Proof) -> Phrase:
    x, anchor = rule.variable, rule.anchor
    if INFINITY in anchor.walk():
        return say("As a function of {}, it is monotone, so it is bounded below by its limit at {}.", x, anchor)
    template = "As a function of {}, it is smallest at {}, by the sign of its derivative {}."
    return say(template, x, make("eq", x, anchor), derivative(proof.statement.args[0], x))


def _concavity(rule: rules.Concavity, proof: Proof) -> Phrase:
    concave = rule.falling == derivative(proof.statement.args[0], rule.variable)
    shape = "is concave" if concave else "first rises and then falls"
    return say(
        f"As a function of {{}}, it {shape}, so it is smallest at {{}} or at {{}}.", rule.variable, rule.low, rule.high
    )


def _summation(rule: calculus.Summation, proof: Proof) -> Phrase:
    links = proof.statement.args if proof.statement.op == "and" else (proof.statement,)
    total, value = links[0].args[0], links[-1].args[1]
    rational = value.ops <= {"num", "sym", "add", "mul", "pow"}
    if rule.methods == ("partial fractions",) and total.args[-1].op != "num" and rational:
        return say("Split into partial fractions, and the sum telescopes.")
    return say("Sum term by term, by {}.", " and ".join(rule.methods) or "counting")


def _classical_integral(rule: calculus.ClassicalIntegral, _: Proof) -> Phrase:
    if rule.places == (rule.new,):
        return say(f"Use {rule.cites} on each term.")
    if rule.places == (rule.new, canonical(-rule.new)):
        return say(f"Add the halves on either side of 0, and use {rule.cites} on each term.")
    places = [make("eq", rule.variable, place) for place in rule.places]
    return say(f"Substitute {' and '.join('{}' for _ in places)}, and use {rule.cites} on each term.", *places)


_COMPOSED: dict[type[rules.Rule], Callable[[Any, Proof], Phrase]] = {
    rules.Evaluation: lambda rule, _: say(
        "This is arithmetic." if rule.exact else "Rigorous numerical bounds on the two sides show this."
    ),
    rules.Value: lambda rule, _: say("Evaluate the function at {}.", make("eq", rule.variable, rule.point)),
    rules.Solver: _solver,
    rules.Conventions: lambda rule, proof: (
        say("Put in what the hypotheses give.") if rule.rewrites else gist(proof.premises[0])
    ),
    rules.ComputedValue: lambda _, proof: gist(proof.premises[0]),
    EmpiricalMinimizers: lambda _, proof: reason(proof.premises[1]),
    **matrix_reasons.COMPOSED,
    **probability_reasons.COMPOSED,
    **rate_reasons.COMPOSED,
    rules.Enclosure: lambda rule, _: say(
        "Interval arithmetic shows it to be positive on each of {} boxes.", num(rule.pieces)
    ),
    rules.Instance: lambda rule, _: say(
        f"Use the lemma with {' and '.join('{}' for _ in rule.values)}.", *[make("eq", *pair) for pair in rule.values]
    ),
    rules.CasesOfInterval: lambda rule, _: say(
        "Near each of {} the signs of the derivatives settle it, and between them interval arithmetic does.",
        make("set", *rule.marks),
    ),
    rules.Elimination: lambda rule, _: say("By the hypotheses, {}.", make("eq", rule.variable, rule.value)),
    rules.Naming: lambda rule, _: say("Write {}.", make("eq", rule.variable, rule.term)),
    rules.LinearCombination: _combination,
    rules.Multiple: _multiple,
    rules.Exponentials: lambda rule, _: say("Isolate {} and exponentiate.", _isolated(rule, "log")),
    rules.Powers: lambda rule, _: say(
        "Isolate {} and raise both sides to the power {}.", _isolated(rule, "pow"), num(rule.degree)
    ),
    rules.Descent: _descent,
    rules.Concavity: _concavity,
    calculus.WrittenOut: lambda rule, _: say("This is arithmetic." if rule.numbers else "Write out the terms."),
    calculus.Summation: _summation,
    calculus.ClassicalIntegral: _classical_integral,
    calculus.Pieces: lambda _, proof: say("Put the pieces together." if proof.premises else "The range is empty."),
    calculus.InfiniteValues: lambda rule, _: say(
        "The left side is {} and the right side is {}.", SIZES[rule.left], SIZES[rule.right]
    ),
    calculus.TermByTerm: lambda rule, _: say(
        f"The difference of the two sides is{'' if rule.exact else ' at least'} {{}}.", rule.total
    ),
    calculus.UseOfBounds: lambda _, proof: say("Use these bounds." if proof.premises[2:] else "Use this bound."),
}
