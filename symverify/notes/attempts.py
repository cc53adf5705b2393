"""One question to the engine: a claim, under some of its context and under the conditions that make it defined."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from symverify.budget import memo, within
from symverify.core.algebra import canonical
from symverify.core.parts import INDEX_LETTERS, free_in
from symverify.core.proof import Proof, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict, undecided
from symverify.engine.decide import decide
from symverify.engine.prepare import expand, expander
from symverify.notes.conventions import MATRIX_OPERATORS, conventions, definedness
from symverify.notes.effort import GLANCE, effort
from symverify.notes.models.model import is_attainable, seems_false, seems_true
from symverify.notes.names import CHANCE, MOMENTS, is_closed, is_variable, symbols
from symverify.notes.rivals import rivals
from symverify.notes.rounding import as_printed, reckon, to_precision
from symverify.prover.conditions import evident
from symverify.stats.matrices.typed import EITHER
from symverify.syntax.errors import InputError
from symverify.syntax.tree import COMPARISONS, EULER, FALSE, Facts, Node, conjuncts

_MOST_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class Question:
    """`rewrites` were made in the claim, `values` are among the facts, and `rounded` numbers came from rounding.

    `seconds` is the most for one call of the engine. A claim that is not `firm` may be no claim at all.
    Unless the question is `thorough`, a claim that fails at a generic point is not put to the engine.
    """

    claim: Node
    facts: Facts = ()
    presumed: Facts = ()
    rewrites: Facts = ()
    values: Facts = ()
    rounded: tuple[Node, ...] = ()
    seconds: float = 1.0
    firm: bool = True
    thorough: bool = False

    @property
    def used(self) -> Facts:
        return self.facts + self.rewrites


@dataclass(frozen=True, slots=True)
class Attempt:
    """`expanded` is the claim with its definitions put in, and `conditions` is all that was added to the facts.

    It `is_asked_again` if the engine named some of those.
    """

    question: Question
    expanded: Node
    conditions: Facts
    verdict: Verdict
    arithmetic: bool = False
    correction: str = ""
    is_asked_again: bool = False

    @property
    def proved(self) -> bool:
        return self.verdict.status is Status.PROVED

    @property
    def failed(self) -> bool:
        return self.verdict.status in (Status.REFUTED, Status.SUSPECT)

    @property
    def hypotheses(self) -> Facts:
        return self.question.facts + self.conditions

    @property
    def given(self) -> Facts:
        return explicit(self.hypotheses)


@memo
def explicit(facts: Facts) -> Facts:
    """The hypotheses, with the definitions put in."""
    expanded = expander(facts)
    return tuple(expanded(fact) for fact in facts if fact.op != "define")


def ask(claim: Node, facts: Facts, seconds: float) -> Verdict:
    """The engine's verdict. Contradictory facts give one that is undecided, with FALSE as what is `undefined`."""
    try:
        verdict = within(seconds, lambda: decide(claim, facts))
    except InputError as error:
        return replace(undecided("{}", str(error).splitlines()[0]), undefined=FALSE)
    except Exception as error:  # many questions are edits or other readings, and one of them must not end the rest
        return undecided("symverify failed on this: {}", repr(error))
    return replace(undecided("no method was quick enough"), timed_out=True) if verdict is None else verdict


def attempt(question: Question) -> Attempt:
    found = _as_read(question)
    for reading, other in rereadings(question) if found.proved else ():
        if not other.proved:
            return replace(found, verdict=undecided("it was not shown to hold if {}", reading))
    return found


def rereadings(question: Question) -> Iterator[tuple[str, Attempt]]:
    """The same question under each other natural reading of its notation."""
    for reading, (claim, *facts) in rivals(question.claim, question.facts):
        yield reading, _as_read(replace(question, claim=claim, facts=tuple(facts)))


def _as_read(question: Question) -> Attempt:
    try:
        return _attempt(question)
    except InputError as error:
        return Attempt(question, question.claim, (), undecided("{}", str(error).splitlines()[0]))


def _attempt(question: Question) -> Attempt:
    claim, facts = question.claim, question.facts
    expanded = expand(claim, facts)
    if expanded.ops.isdisjoint(CHANCE):
        facts = tuple(fact for fact in facts if not _is_about_chance_only(fact))
        question = replace(question, facts=facts)
    if question.values and any(fact.op in COMPARISONS and canonical(expand(fact, facts)) == FALSE for fact in facts):
        return Attempt(question, expanded, (), undecided("the values of the example contradict the hypotheses"))
    if (slope := _hidden_dependence(expanded)) is not None:
        return Attempt(question, expanded, (), undecided("it is not said how {} depends on {}", *slope.args))
    if is_closed(expanded) and (found := reckon(expanded, question.rounded)) is not None:
        reason = say("{}", found.message)
        proof = Proof("evaluation", claim, reason) if found.status is Status.PROVED else None
        return Attempt(question, expanded, (), Verdict(found.status, reason, proof), True, found.correction)
    return _symbolic(question, expanded)


def _hidden_dependence(claim: Node) -> Node | None:
    """A derivative such as dy/dx, which would be 0 if it were taken as written."""
    slopes = (part for part in claim.walk() if part.op == "derivative") if "derivative" in claim.ops else ()
    return next(
        (
            d
            for d in slopes
            if d.args[0].free and d.args[0].free.isdisjoint(symbols(d.args[1]) - INDEX_LETTERS or d.args[1].free)
        ),
        None,
    )


def _symbolic(question: Question, expanded: Node) -> Attempt:
    claim, facts = question.claim, question.facts
    # Beside a transpose or a trace, shapes are inferred from the claim itself.
    presumed = tuple(fact for fact in question.presumed if not (expanded.ops & MATRIX_OPERATORS and "text" in fact.ops))
    customary = (*presumed, *conventions(expanded, facts + question.presumed))
    expanded = expand(expanded, customary)
    added = dict.fromkeys((*customary, *definedness(expanded, facts + customary)))
    conditions = tuple(fact for fact in added if fact not in facts)
    rounding = to_precision(claim)
    seems = None if rounding else seems_true(expanded, given := explicit(facts + conditions))
    loosely = False if seems is None and not rounding and seems_false(expanded, given) else seems
    seconds = effort(claim, expanded, facts + customary, loosely, firm=question.firm, thorough=question.thorough)
    question = replace(question, seconds=min(question.seconds, seconds))
    found = Attempt(question, expanded, conditions, undecided("an approximation with no stated precision"))
    if seems is False and not question.thorough:
        return replace(found, verdict=Verdict(Status.SUSPECT, say("it fails at a generic point")))
    if not seconds:
        return replace(found, verdict=undecided("it is too long to try without a check directive"))
    if claim.op != "approx":
        found = _completed(found, claim)
    if rounding is not None and not found.proved:
        found = _completed(found, rounding)
        found = replace(found, verdict=as_printed(claim, rounding, found.verdict))
    # The engine finds contradictions among plain numbers, but not among the values of unknown functions.
    unchecked = (fact for fact in conditions if "call" in fact.ops and fact.op in ("lt", "le", "gt", "ge"))
    if found.proved and not all(is_attainable(expanded, fact) for fact in unchecked):
        return replace(found, verdict=replace(undecided("it seems to be defined nowhere"), undefined=FALSE))
    return found


def _is_about_chance_only(fact: Node) -> bool:
    """Whether the fact leaves every value of its variables possible."""
    if fact.op == "sim":
        return fact.args[1].name == "Normal" or fact.args[1].op != "law"
    return fact.op in ("iid", "indep", "random", "constant") or (
        fact.op != "define" and not fact.ops.isdisjoint(MOMENTS)
    )


def _completed(found: Attempt, goal: Node) -> Attempt:
    """Each family of operators names what it lacks for a term to be defined, and is asked again with that."""
    known = INDEX_LETTERS.union(found.expanded.free, *(fact.free for fact in found.hypotheses))
    for _ in range(_MOST_ROUNDS):
        found = replace(found, verdict=ask(goal, _softened(found), found.question.seconds))
        lacking = [fact for fact in conjuncts(found.verdict.undefined or FALSE) if fact not in found.conditions]
        # To suppose the claim itself, or any equation, would be no convention.
        open_conditions = [fact for fact in lacking if fact.op != "eq" and fact not in (goal, found.expanded)]
        if not (new := tuple(fact for fact in open_conditions if fact.free and fact.free <= known)):
            break
        found = replace(found, conditions=found.conditions + new, is_asked_again=True)
    return found


def _softened(found: Attempt) -> Facts:
    """A capital that is only presumed a matrix may be a number after all, unless it stands as A does in e^A."""
    claim = found.expanded
    powers = (p for p in claim.walk() if p.op in ("exp", "sqrt") or (p.op == "pow" and p.args[1].free))
    firm = free_in(*powers) if claim.ops.isdisjoint(CHANCE) else frozenset()
    guessed = [f for f in found.question.presumed if f.op == "in" and f.args[1].name == "matrix" and not f.free & firm]
    either = Node("text", name=EITHER)
    conditions = (f.with_args((f.args[0], either)) if f in guessed else f for f in found.conditions)
    return (*found.question.facts, *conditions)


def needed(found: Attempt) -> Facts:
    """The added conditions that a proof may rest on, without those that follow from the facts or from each other."""
    question = found.question
    bounds = tuple(fact for fact in question.facts if fact.op in COMPARISONS or fact.op == "in")
    kept: Facts = ()
    for condition in found.conditions:
        kept += () if _follows(condition, bounds + kept) else (condition,)
    # Where the claim is defined anyway, the conventions may have played no part.
    if (
        kept
        and not found.is_asked_again
        and all(_follows(condition, bounds) for condition in definedness(found.expanded, found.hypotheses))
    ):
        return () if ask(question.claim, question.facts, question.seconds / 4).status is Status.PROVED else kept
    return kept


def _follows(condition: Node, bounds: Facts) -> bool:
    is_membership = condition.op == "in" and condition.args[1].op == "sym"
    if is_membership or condition.ops & {"define", "E", "text", "transpose"}:
        return False
    if any(is_variable(x) and x.free.isdisjoint(free_in(*bounds)) for x in condition.args[:1]):
        return False
    try:
        return within(2 * GLANCE, lambda: evident(condition, bounds)) is not None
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
