"""A proof as it is told: each step with its sentence, and without side conditions or mere restatements."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from symverify.core import calculus_rules as calculus
from symverify.core import class_rules, matrix_rules, rules
from symverify.core import risk_rules as risk
from symverify.core.algebra import canonical, negate
from symverify.core.derivative import derivative
from symverify.core.extremum_rules import MonotonePiece, Pruning
from symverify.core.parts import chained
from symverify.core.probability_rules import LinearityOfMean
from symverify.core.proof import Phrase, Proof, say
from symverify.elaboration.array_terms import is_internal
from symverify.risk.case_verdicts import rounded
from symverify.solutions.instance_chains import main_case
from symverify.solutions.placement import concludes
from symverify.solutions.probability_reasons import is_one_mean
from symverify.solutions.reasons import reason
from symverify.syntax.tree import COMPARISONS, ZERO, Facts, Node, conjuncts, make

# Steps that are laid out alike. Any other is a kind of its own, under its name.
_KINDS: dict[str, tuple[type[rules.Rule], ...]] = {
    "enclosure": (rules.Enclosure, rules.CasesOfInterval, calculus.NumericalBounds, Pruning, risk.StrongConvexity),
    "cases": (rules.Cases,),
    "factor": (rules.Factorization, rules.Multiple, rules.Product, rules.CasesOfFactor),
    "monotone": (rules.Monotone, calculus.GrowthWithRange, MonotonePiece),
    "substitution": (rules.Elimination, rules.Naming),
    "solver": (risk.SolverMinimum,),
    "convex": (risk.Convexity,),
    "eigenvalue": (risk.LeastEigenvalue, risk.BelowEigenvalue, risk.QuadraticForm),
    "profile": (risk.PartialMinimum,),
    "induction": (rules.Induction, calculus.InductionOnRange),
    "instance": (class_rules.GroundFact,),
}
_MOST_MEANS = 8
# These are told without their premises.
_SUMMARIES = (rules.CasesOfInterval, Pruning, matrix_rules.SignOfForm, matrix_rules.QuadraticOptimum)


@dataclass(frozen=True, slots=True)
class Passage:
    """Like a `Proof`, but free to be shortened and reworded. `rule` is that of the step which it tells, if one.

    If it `concludes`, its sentence comes after its formulas. `interval` is where it gives the sign of a derivative.
    """

    kind: str
    statement: Node
    reason: Phrase
    premises: tuple[Passage, ...] = ()
    given: Facts = ()
    rule: rules.Rule | None = None
    cites: str = ""
    concludes: bool = False
    interval: Node | None = None

    def map(self, change: Callable[[Node], Node]) -> Passage:
        return Passage(
            self.kind,
            change(self.statement),
            self.reason.map(change),
            tuple(premise.map(change) for premise in self.premises),
            tuple(map(change, self.given)),
            concludes=self.concludes,
            interval=self.interval and change(self.interval),
        )

    def walk(self) -> Iterator[Passage]:
        yield self
        for premise in self.premises:
            yield from premise.walk()


def passage(proof: Proof) -> Passage:
    """The proof with its sentences. A step that only restates its premise is told as that premise."""
    rule, statement = proof.rule, proof.statement
    kind = next((kind for kind, types in _KINDS.items() if isinstance(rule, types)), proof.name)
    is_summary = isinstance(rule, _SUMMARIES)
    if isinstance(rule, class_rules.Instantiation):
        premises = _bounds(proof, rule)
    else:
        premises = () if is_summary else tuple(map(passage, proof.premises))
    cites = proof.cites or ("; ".join(proof.cited) if is_summary else "")
    told = Passage(kind, statement, reason(proof).map(rounded), premises, proof.given, rule, cites, concludes(proof))
    match rule:
        case MonotonePiece(_, low, high):
            return replace(told, interval=rounded(make("interval", low, high, name="()")))
        case rules.Rearrangement() if statement.args[1:] == (ZERO,) and statement.op[0] != "l":
            return told if premises[0].statement.op == "and" else _in_place_of(told, premises[0], statement)
        case rules.Disjunction() if statement.op != "ne" and not premises[0].given:
            return _in_place_of(told, premises[0], premises[0].statement)
        case rules.Disjunction() if statement.op == "implies" and premises[0].statement == statement.args[1]:
            return _in_place_of(told, premises[0], statement.args[1])
        case calculus.StandardNotation():
            return _in_place_of(told, premises[0], statement)
        case rules.SumOfSquares(total):
            return replace(told, statement=chained(make("eq", statement.args[0], total), make(statement.op, total, 0)))
        case rules.Descent(x):
            return _from_ends(told, x, premises[0::3], premises[1::3], premises[2::3])
        case rules.Concavity(x):
            return _from_ends(told, x, premises[0:4:2], premises[1:4:2], premises[4:])
        case calculus.Pieces() if len(premises) == 1:
            return _one_calculation(told, lambda start: start.op == statement.args[0].op, None)
        case calculus.ComparisonOfValues() if len(premises) == 2 and statement.op == "eq":
            return _one_calculation(told, lambda start: start == statement.args[0], statement.args[1])
        case class_rules.EmpiricalMinimizers():
            return replace(told, premises=(premises[0], *premises[1].premises))
        case matrix_rules.MatrixAlgebra(common) if statement.op in COMPARISONS and not is_internal(common):
            first, last = statement.args
            if canonical(common) not in (canonical(first), canonical(last)):
                return replace(told, statement=chained(make("eq", first, common), make(statement.op, common, last)))
        case LinearityOfMean() if is_one_mean(proof):
            return _in_place_of(told, premises[0], statement)
        case LinearityOfMean():
            means = tuple(step for step in premises if len(set(step.statement.args)) > 1)
            cites = next((step.cites for step in means if step.cites), "")
            return replace(told, premises=means if len(means) <= _MOST_MEANS else (), cites=cites)
        case matrix_rules.InnerProducts():
            return replace(told, premises=tuple(step for step in premises if not is_internal(step.statement)))
    return told


def _bounds(proof: Proof, rule: class_rules.Instantiation) -> tuple[Passage, ...]:
    chain, steps = main_case(proof, rule)
    bounds = tuple(map(passage, steps))
    if chain is None:
        return bounds
    words = "Each link uses one of the bounds above."
    said = say(words + " This holds for every {} > 0.", rule.delta) if rule.delta in chain.free else say(words)
    return (Passage("chain", chain, said, bounds, concludes=True),)


def _in_place_of(step: Passage, premise: Passage, statement: Node) -> Passage:
    return replace(premise, statement=statement, given=step.given + premise.given)


def _one_calculation(step: Passage, opens: Callable[[Node], bool], last: Node | None) -> Passage:
    """An equation that its first premise has all but proved is told as that premise."""
    links, (left, right) = conjuncts(step.premises[0].statement), step.statement.args
    if not links or links[0].op != "eq" or not opens(links[0].args[0]):
        return step
    if canonical(links[-1].args[1]) != canonical(right):
        return step
    sides = [left, *(link.args[1] for link in links[:-1]), last or links[-1].args[1]]
    shown = [make("eq", a, b) for a, b in pairwise(sides) if a != b]
    return _in_place_of(step, step.premises[0], chained(*shown) if shown else step.statement)


def _from_ends(
    step: Passage, x: Node, sources: tuple[Passage, ...], starts: tuple[Passage, ...], derivs: tuple[Passage, ...]
) -> Passage:
    """The values at the ends, each once, and then the signs of the derivative itself and not of its negative."""
    told: list[Passage] = []
    for source, start in dict.fromkeys(zip(sources, starts, strict=True)):
        told += [source] if source.statement.args[1].op == "num" else [source, start]
    first = derivative(step.statement.args[0], x)
    for deriv in derivs:
        term, op = deriv.statement.args[0], deriv.statement.op
        falling = op != "and" and term in (negate(first), negate(derivative(first, x)))
        told.append(replace(deriv, statement=make(op.replace("g", "l"), negate(term), 0)) if falling else deriv)
    return replace(step, premises=tuple(told))
