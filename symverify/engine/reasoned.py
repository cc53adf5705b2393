"""A claim, its hypotheses and earlier results as `symverify.reasoning` takes them: with the definitions put in."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from symverify.core.no_method import NoMethod
from symverify.core.parts import bundled, free_in, subterms
from symverify.core.proof import Proof
from symverify.core.reasoning_rules import EarlierResult, Hypothesis
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.elaboration.randomness import given_its_parameters
from symverify.elaboration.symbols import has_operator
from symverify.elaboration.typed_problem import elaborate
from symverify.engine.prepare import connected, expander
from symverify.syntax.tree import INEQUALITIES, TRUE, Facts, Node, all_of, conjuncts, is_formula, make, ordered

_UNKNOWN = frozenset({"call", "index", "E", "P", "Var", "Cov"})
_CHOICES = ("argmin", "argmax")


class Reasoned(NamedTuple):
    """A proof cites these `hypotheses`, and the premises at these positions.

    If the verdict names what is `undefined`, `pending` is the proof that stands once that is granted.
    """

    verdict: Verdict
    hypotheses: Facts = ()
    premises: tuple[int, ...] = ()
    pending: Proof | None = None


def reasoned(claim: Node, facts: Facts, premises: Facts, decide: Callable[[Node, Facts], Verdict]) -> Reasoned:
    """Proved or undecided. `decide` settles what is left within one theory."""
    from symverify.reasoning.following import cited, prove

    facts = conjuncts(*facts)
    folded = [fact for fact in facts if _stays_folded(fact, (claim, *facts, *premises))]
    expand = expander(tuple(fact for fact in facts if fact not in folded))
    stated = {}
    for fact in facts:
        if fact in folded and fact.args[1].op in _CHOICES:
            stated[make("in", fact.args[0], expand(fact.args[1]))] = fact
        elif fact in folded:
            name, body = fact.args
            stated[make("forall", expand(make("eq", name, body)), bundled(name.args[1:]), TRUE)] = fact
        elif fact.op != "define":
            stated[given_its_parameters(expand(fact), facts)] = fact
        elif expand(fact.args[0]) == fact.args[0]:
            stated[make("eq", fact.args[0], expand(fact.args[1]))] = fact
    claim, premises = expand(claim), tuple(map(expand, premises))
    stated = {fact: stated[fact] for fact in connected(free_in(*subterms(claim), *premises), tuple(stated))}
    try:
        verdict = prove(claim, tuple(stated), premises, decide)
    except NoMethod as obstacle:
        return Reasoned(Verdict(Status.UNDECIDED, obstacle.reason))
    if (proof := verdict.proof) is None:
        return Reasoned(verdict)
    originals = list(stated.values())
    found = Reasoned(verdict, tuple(originals[i] for i in cited(proof, Hypothesis)), cited(proof, EarlierResult))
    return found if verdict.undefined is None else found._replace(verdict=replace(verdict, proof=None), pending=proof)


def as_premise(formula: Node, own: Facts, facts: Facts) -> Node:
    """A result that holds under its `own` hypotheses, as it holds under these `facts`: for all that they leave free."""
    expand = expander(own)
    stated = {expand(fact): fact in facts for fact in conjuncts(*own) if fact.op != "define"}
    ranges = [fact for fact in stated if fact.op in (*INEQUALITIES, "in") and fact.ops.isdisjoint(_UNKNOWN)]
    pinned = free_in(*(fact for fact, is_shared in stated.items() if is_shared and fact not in ranges))
    formula = expand(formula)
    conditions = [
        fact for fact in connected(formula.free, tuple(stated)) if not stated[fact] or not fact.free <= pinned
    ]
    variables = ordered(free_in(formula, *conditions) - pinned)
    return (
        make("forall", formula, bundled(variables), all_of(conditions))
        if variables
        else make("implies", all_of(conditions), formula)
    )


def _stays_folded(fact: Node, formulas: Facts) -> bool:
    """A minimizer is one of several. And with R(h) := E[l(h, Z)], the mean is not taken over an estimate h."""
    if fact.op == "define" and fact.args[1].op in _CHOICES:
        return True
    if fact.op != "define" or fact.args[0].op != "call" or not (has_operator(fact) or "opaque" in fact.ops):
        return False
    uses = {x for part in subterms(*formulas) if part.args[:1] == fact.args[0].args[:1] for x in part.args[1:]}
    return any(
        elaborate(make("E", x)).roles.random for x in uses - {*fact.args[0].args} if x.op != "num" and not is_formula(x)
    )
