"""A term to compute or a claim to decide, under hypotheses that give laws."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from symverify.calculation.claim_reduction import reduced
from symverify.calculation.law_settings import Setting, setting_of
from symverify.calculation.sample_terms import Numbers
from symverify.calculation.statistical_terms import Evaluator
from symverify.calculation.witness_places import refutation
from symverify.calculation.worksheet import Obstacle
from symverify.core import method_rules as rules
from symverify.core.domain import conditions
from symverify.core.logic import elementary, involves_infinity
from symverify.core.no_method import NoMethod
from symverify.core.parts import ARITHMETIC, free_in
from symverify.core.status import Status
from symverify.core.verdict import Decider, Verdict, computed, conditional, proved, undecided
from symverify.elaboration.customary_names import PHI, with_normal_cdf
from symverify.prover.limits import infinite
from symverify.prover.provisos import Unsettled
from symverify.syntax.tree import (
    BINDERS,
    COMPARISONS,
    CONNECTIVES,
    Facts,
    Node,
    all_of,
    conjuncts,
    make,
    ordered,
    substitute,
    sym,
)

_EXPLICIT = (
    ARITHMETIC | COMPARISONS | CONNECTIVES | {"piecewise", "indicator", "in", "notin", "index", "set", "interval"}
)
_SETS = ("set", "interval", "union", "setof")
_RANGES = COMPARISONS | {"interval", "neg"}
# Euler's constant, where no hypothesis has the letter and the calculation has given the digamma function.
_EULER = sym("gamma")


def _prepared(node: Node, facts: Facts, setting: Setting) -> Node:
    node = with_normal_cdf(node) if PHI not in free_in(*facts) else node
    return substitute(node, setting.solved) if setting.solved else node


def _answering(ask: Callable[[], Verdict]) -> Verdict:
    """Being stuck is an answer: undecided, with the reason."""
    try:
        return ask()
    except Obstacle as obstacle:
        return Verdict(Status.UNDECIDED, obstacle.reason, undefined=obstacle.needs)
    except Unsettled as doubt:
        return undecided("it was not settled whether {}", doubt.cases[0])
    except NoMethod as obstacle:
        return Verdict(Status.UNDECIDED, obstacle.reason)


def compute(term: Node, facts: Facts, decide: Decider) -> Verdict:
    """The facts of the verdict include what the laws presuppose, and where an estimator exists."""
    return _answering(partial(_computed, term, facts, decide))


def from_densities(term: Node, facts: Facts, decide: Decider) -> Verdict:
    """As `compute`, without the short cut of the rules for means, so that the proof has each integral."""
    return _answering(partial(_computed, term, facts, decide, by_rules=False))


def _computed(term: Node, facts: Facts, decide: Decider, by_rules: bool = True) -> Verdict:
    setting = setting_of(term, facts)
    model, work = setting.model, setting.work
    if not by_rules:
        model.statements = []
    value = Evaluator(model, is_whole=True).value(_prepared(term, facts, setting), work)
    numbers = Numbers(model, work)
    plain, provisos = numbers.plain(value), [numbers.plain(proviso) for proviso in work.provisos]
    there = work.knowing(*numbers.facts(), *provisos)
    if (
        not plain.ops <= _EXPLICIT | {"law", "tuple", "matrix", "define", "call", "P", "given"}
        or plain.free & model.undescribed
    ):
        return undecided("no closed form was found: it comes to {}", value)
    if plain.op != "define" and not plain.ops.isdisjoint(("call", "P")):
        return undecided("no closed form was found: it comes to {}", value)
    if any(not part.bound and part.op not in _RANGES and any(map(infinite, part.args)) for part in plain.walk()):
        return undecided("it comes to {}, which computes with infinity", value)
    if any(part.op in ARITHMETIC and any(arg.op in _SETS for arg in part.args) for part in plain.walk()):
        return undecided("it comes to {}, which computes with a set", value)
    if missing := [c for c in conditions(plain) if not involves_infinity(c) and not there.holds(c)]:
        return conditional("it has a value only if {}", numbers.written(all_of(missing)))
    # This raises InputError if the hypotheses contradict each other.
    if work.facts and decide(work.facts[0], work.facts).status != Status.PROVED:
        return undecided("no values were found that satisfy all the hypotheses")
    value = value if value.op == "define" else numbers.written(there.tidy(plain))
    claim = make("eq", term, value)
    if value.op in ("law", "define") and term.op == "call":
        claim = make("sim", term.args[1], value) if value.op == "law" else make("eq", *value.args)
    proof = work.conclude(rules.Calculation(term), claim)
    return computed(claim.args[1], proof, (*facts, *setting.presupposed, *work.provisos))


def judge(claim: Node, facts: Facts, decide: Decider) -> Verdict:
    """`decide` judges the claim about numbers that is left. It raises InputError if the hypotheses cannot hold."""
    return _answering(partial(_judged, claim, facts, decide))


def _judged(claim: Node, facts: Facts, decide: Decider) -> Verdict:
    setting = setting_of(claim, facts)
    model, work, prepared = setting.model, setting.work, _prepared(claim, facts, setting)
    if model.undescribed:
        return undecided("the law of {} is not given", ordered(model.undescribed)[0])
    while prepared.op == "implies" and prepared.args[0].ops <= _EXPLICIT | {"dots"}:
        if not prepared.args[0].free.isdisjoint(model.letters | {*model.definitions}):
            break
        work, prepared = work.under(elementary(prepared.args[0])), prepared.args[1]
    if prepared.op == "eq" and prepared.args[0].op == "call":
        # An estimator that mentions a parameter takes it as known.
        model.known |= prepared.args[1].free
    evaluator = Evaluator(model, is_whole=False, solves_extrema=claim.op in COMPARISONS and "set" not in claim.ops)
    rest = all_of(reduced(part, evaluator, work) for part in conjuncts(prepared))
    if _EULER in rest.free - free_in(*facts) and "digamma" in rest.ops - claim.ops:
        rest = substitute(rest, {_EULER: -make("digamma", 1)})
    numbers = Numbers(model, work)
    plain, provisos = numbers.plain(rest), [numbers.plain(proviso) for proviso in work.provisos]
    if not plain.ops <= _EXPLICIT | BINDERS | {"derivative", "dots", "tuple"}:
        return undecided("it comes to {}, for which there is no method", rest)
    if work.provisos and claim.op != "eq":
        return undecided("the estimator in it exists only if {}", all_of(work.provisos))
    verdict = decide(plain, conjuncts(*work.facts, *numbers.facts(), *provisos))
    if verdict.status == Status.PROVED and verdict.proof is not None:
        proof = work.conclude(rules.Calculation(claim), claim)
        last = replace(verdict.proof.map(numbers.written), given=work.local)
        if claim.op in ("sim", "to", "eq"):
            return proved(proof.provided(last))
        return proved(replace(proof, premises=(*proof.premises, last)))
    if verdict.status == Status.REFUTED:
        return refutation(claim, rest, setting._replace(work=work), verdict, decide)
    return verdict.map(numbers.written) if verdict.status == Status.UNDECIDED else undecided("it comes to {}", rest)
