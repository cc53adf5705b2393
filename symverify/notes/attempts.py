"""One question to the engine: a claim, under some of its context and under the conditions that make it defined."""

import sys
from dataclasses import dataclass, replace

from symverify.core.algebra import canonical
from symverify.core.budget import within
from symverify.core.proof import Proof, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict, undecided
from symverify.engine.decide import decide
from symverify.engine.prepare import expand
from symverify.notes.conventions import MATRIX_OPERATORS, conventions, definedness
from symverify.notes.effort import LOOK, STUDY, effort
from symverify.notes.generic import is_attainable, seems_true
from symverify.notes.names import MOMENTS, is_closed
from symverify.notes.rounding import reckon, to_precision
from symverify.prover.conditions import evident
from symverify.syntax.errors import InputError
from symverify.syntax.tree import COMPARISONS, EULER, FALSE, Facts, Node, conjuncts

_MOST_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class Question:
    """`rewrites` were made in the claim, `values` are among the facts, and `rounded` numbers came from rounding.

    `seconds` is the most for one call of the engine. Unless it is `thorough`, a claim that fails at a generic point is not put to the engine.
    """

    claim: Node
    facts: Facts = ()
    presumed: Facts = ()
    rewrites: Facts = ()
    values: Facts = ()
    rounded: tuple[Node, ...] = ()
    seconds: float = 1.0
    thorough: bool = False

    @property
    def used(self) -> Facts:
        return self.facts + self.rewrites


@dataclass(frozen=True, slots=True)
class Attempt:
    """`expanded` is the claim with its definitions put in, and `conditions` is all that was added to the facts."""

    question: Question
    expanded: Node
    conditions: Facts
    verdict: Verdict
    arithmetic: bool = False
    correction: str = ""

    @property
    def proved(self) -> bool:
        return self.verdict.status is Status.PROVED

    @property
    def failed(self) -> bool:
        return self.verdict.status in (Status.REFUTED, Status.SUSPECT)

    @property
    def hypotheses(self) -> Facts:
        return self.question.facts + self.conditions


def ask(claim: Node, facts: Facts, seconds: float) -> Verdict:
    """The engine's verdict. Contradictory facts give one that is undecided, with FALSE as what is `undefined`."""
    loaded = len(sys.modules)
    try:
        verdict = within(seconds, lambda: decide(claim, facts))
        # A method that has just been loaded spends its first moments on setting up.
        if len(sys.modules) > loaded and seconds <= STUDY and (verdict is None or not verdict.decided):
            verdict = within(seconds + LOOK, lambda: decide(claim, facts))
    except InputError as error:
        return replace(undecided("{}", str(error).splitlines()[0]), undefined=FALSE)
    except Exception as error:  # many questions are edits or other readings, and one of them must not end the rest
        return undecided("symverify failed on this: {}", repr(error))
    return replace(undecided("no method was quick enough"), timed_out=True) if verdict is None else verdict


def attempt(question: Question) -> Attempt:
    try:
        return _attempt(question)
    except InputError as error:
        return Attempt(question, question.claim, (), undecided("{}", str(error).splitlines()[0]))


def _attempt(question: Question) -> Attempt:
    claim, facts = question.claim, question.facts
    expanded = expand(claim, facts)
    if expanded.ops.isdisjoint(MOMENTS | {"P"}):
        facts = tuple(fact for fact in facts if not _is_about_chance_only(fact))
        question = replace(question, facts=facts)
    if question.values and any(fact.op in COMPARISONS and canonical(expand(fact, facts)) == FALSE for fact in facts):
        return Attempt(question, expanded, (), undecided("the values of the example contradict the hypotheses"))
    if is_closed(expanded) and (found := reckon(expanded, question.rounded)) is not None:
        reason = say("{}", found.message)
        proof = Proof("evaluation", claim, reason) if found.status is Status.PROVED else None
        return Attempt(question, expanded, (), Verdict(found.status, reason, proof), True, found.correction)
    # Beside a transpose or a trace, shapes are inferred from the claim itself.
    inferred = not expanded.ops.isdisjoint(MATRIX_OPERATORS)
    presumed = tuple(fact for fact in question.presumed if not (inferred and "text" in fact.ops))
    customary = (*presumed, *conventions(expanded, facts + question.presumed))
    expanded = expand(expanded, customary)
    conditions = (*customary, *definedness(expanded, facts + customary))
    conditions = tuple(fact for fact in dict.fromkeys(conditions) if fact not in facts)
    rounding = to_precision(claim)
    seems = None if rounding else seems_true(expanded, facts + conditions)
    seconds = effort(claim, expanded, facts + customary, likely=bool(seems), thorough=question.thorough)
    question = replace(question, seconds=min(question.seconds, seconds))
    if seems is False and not question.thorough:
        return Attempt(question, expanded, conditions, Verdict(Status.SUSPECT, say("it fails at a generic point")))
    found_attempt = None
    for goal in (claim if claim.op != "approx" else None, rounding):
        if goal is not None and not (found_attempt and found_attempt.proved):
            found_attempt = _completed(question, goal, expanded, conditions)
    # The engine finds contradictions among plain numbers, but not among the values of unknown functions.
    added = tuple(fact for fact in conditions if "call" in fact.ops and fact.op in ("lt", "le", "gt", "ge"))
    if found_attempt and found_attempt.proved and not all(is_attainable(expanded, (fact,)) for fact in added):
        return replace(found_attempt, verdict=replace(undecided("it seems to be defined nowhere"), undefined=FALSE))
    return found_attempt or Attempt(question, expanded, (), undecided("an approximation with no stated precision"))


def _is_about_chance_only(fact: Node) -> bool:
    """Whether the fact leaves every value of its variables possible."""
    if fact.op == "sim":
        return fact.args[1].name == "Normal" or fact.args[1].op != "law"
    return fact.op in ("iid", "indep", "random", "constant") or (
        fact.op != "define" and not fact.ops.isdisjoint(MOMENTS)
    )


def _completed(question: Question, goal: Node, expanded: Node, conditions: Facts) -> Attempt:
    """Each family of operators names what it lacks for a term to be defined, and is asked again with that."""
    for _ in range(_MOST_ROUNDS):
        verdict = ask(goal, question.facts + conditions, question.seconds)
        lacking = [] if verdict.undefined in (None, FALSE) else conjuncts(verdict.undefined or FALSE)
        new = tuple(
            fact
            for fact in lacking
            if fact not in conditions
            and fact.free
            and fact.free <= expanded.free.union(*(f.free for f in question.facts))
        )
        if not new:
            break
        conditions += new
    return Attempt(question, expanded, conditions, verdict)


def needed(found: Attempt) -> Facts:
    """The added conditions that a proof may rest on, without those that follow from the facts or from each other."""
    question = found.question
    bounds = tuple(fact for fact in question.facts if fact.op in COMPARISONS or fact.op == "in")
    kept: list[Node] = []
    for condition in found.conditions:
        if condition.op == "define" or not within(0.05, lambda c=condition: _follows(c, (*bounds, *kept))):  # type: ignore[misc]
            kept.append(condition)
    if not kept or to_precision(question.claim) is not None and question.claim.op == "approx":
        return tuple(kept)
    # Where the claim is defined anyway, the conventions may have played no part.
    required = definedness(found.expanded, found.hypotheses)
    if all(within(0.05, lambda c=c: _follows(c, bounds)) for c in required):  # type: ignore[misc]
        if ask(question.claim, question.facts, question.seconds / 4).status is Status.PROVED:
            return ()
    return tuple(kept)


def _follows(condition: Node, bounds: Facts) -> bool:
    scalar = condition.ops.isdisjoint({"E", "text", "transpose"}) and not (
        condition.op == "in" and condition.args[1].op == "sym"
    )
    try:
        return scalar and evident(condition, bounds) is not None
    except InputError:
        return False


def with_facts(question: Question, *more: Node) -> Question:
    """A new definition takes the place of the old one."""
    redefined = {fact.args[0] for fact in more if fact.op == "define"}
    kept = tuple(fact for fact in question.facts if fact.op != "define" or fact.args[0] not in redefined)
    return replace(question, facts=kept + more)


def in_base(question: Question, base: Node) -> Question:
    """With this base for each `\\log` that is written without one."""
    facts = tuple(_in_base(fact, base) for fact in question.facts)
    return replace(question, claim=_in_base(question.claim, base), facts=facts)


def _in_base(node: Node, base: Node) -> Node:
    if "log" not in node.ops:
        return node
    node = node.map(lambda arg: _in_base(arg, base))
    if node.op != "log" or not (node.style == "based" or (node.style == "log" and len(node.args) == 1)):
        return node
    return Node("log", node.args[:1] if base == EULER else (node.args[0], base), style="based")
