"""A step with some of its context: what it then says in full, and whether the engine proves it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from symverify.budget import within
from symverify.core.algebra import canonical
from symverify.core.logic import elementary
from symverify.core.parts import INDEX_LETTERS, free_in
from symverify.core.proof import by, say
from symverify.core.rules import PrintedNumbers
from symverify.core.status import Status
from symverify.core.verdict import Verdict, undecided
from symverify.elaboration.array_terms import EITHER
from symverify.engine.inference import Inference, follows
from symverify.engine.prepare import expand, expander
from symverify.notes.context.conventions import conventions, implicit_ranges, with_ranges
from symverify.notes.judge import effort, numeric_trials
from symverify.notes.judge.readings import TWIN, in_base, up_to_constants
from symverify.notes.judge.rewritings import put_in
from symverify.notes.judge.rounding import NumericComparison, as_printed, compare_numbers, to_precision
from symverify.notes.judge.tacit_conditions import definedness, in_domains
from symverify.notes.names import MATRIX_OPERATORS, MOMENTS, PROBABILITY_OPERATORS, is_closed
from symverify.notes.tasks import Fact, Kind, Wording
from symverify.prover.conditions import evident
from symverify.syntax.errors import InputError
from symverify.syntax.tree import COMPARISONS, EULER, FALSE, Facts, Node, conjuncts, substitute

NO_PROOF = "it does not follow from what was read, and may rest on something else in the text"
_MOST_ROUNDS = 3
_DECIDABLE = COMPARISONS | {"num", "neg", "add", "mul", "div", "in", "set", "or"}
_EITHER = Node("text", name=EITHER)


@dataclass(frozen=True, slots=True)
class Attempt:
    """`used` are the facts that a proof rests on, and `conditions` what it takes for granted, inherited facts included.

    `reckoning` is there if the step came down to arithmetic.
    """

    verdict: Verdict
    used: tuple[Fact, ...] = ()
    conditions: Facts = ()
    reckoning: NumericComparison | None = None

    @property
    def proved(self) -> bool:
        return self.verdict.status is Status.PROVED

    @property
    def refuted(self) -> bool:
        return self.verdict.status is Status.REFUTED and self.verdict.undefined is None


class Setting:
    """`facts` are all put to use. `extra` hypotheses are tried out, and are none of the task's.

    The conventions reach the `premises` too.

    Raises InputError, also from its properties, if the definitions cannot be put in.
    """

    def __init__(
        self, claim: Node, facts: Sequence[Fact], wording: Wording, extra: Facts = (), premises: Facts = ()
    ) -> None:
        self.claim, self.wording, self.extra = claim, wording, extra
        valued = {fact.formula.args[0] for fact in facts if fact.kind is Kind.VALUE}
        valued |= {formula.args[0] for formula in extra if formula.op == "define"}
        self.facts = [fact for fact in facts if fact.kind is Kind.VALUE or not _gives_way(fact, valued)]
        self._terms = {fact.formula.args[0]: fact.formula.args[1] for fact in self.facts if fact.kind is Kind.TERM}
        premises = tuple(premise for premise in premises if premise.op != "forall")
        self._ranges = implicit_ranges(claim, (*(fact.formula for fact in self.facts), *extra, *premises))
        formulas = [self._based(fact.formula) for fact in self.facts if fact.kind is not Kind.TERM]
        self._expand = expander((*formulas, *extra))
        self.goal = self.rewritten(claim)
        is_random = not self._expand(self.goal).ops.isdisjoint(PROBABILITY_OPERATORS | {"opaque", "sim", "to"})
        self.facts = [fact for fact in self.facts if is_random or not _is_about_chance_only(fact.formula)]
        self.stated = (*self._formulas(presumed=False), *extra)
        inherited = self._formulas(presumed=True)
        # Beside a transpose or a trace, shapes are inferred from the claim itself.
        has_shapes = not self._expand(self.goal).ops.isdisjoint(MATRIX_OPERATORS)
        self._guessed = [
            fact.formula for fact in self.facts if fact.source == "convention" and "text" in fact.formula.ops
        ]
        customary = tuple(f for f in inherited if not (has_shapes and f in self._guessed))
        customary += conventions(self._expand(self.goal), self.stated + inherited, tuple(map(self._based, premises)))
        self._expand = expander(self.stated + customary)
        self.expanded = self.in_full(claim)
        # An argument may reach a function through a name, or through another function.
        unranged = tuple(fact.formula for fact in self.facts if fact.formula.op == "define" and fact.domain is None)
        has_domains = any(fact.domain is not None for fact in self.facts)
        self.domains = in_domains(expand(self.goal, unranged), self.facts) if has_domains else ()
        self.needs = (*definedness(self._expand(self.goal), self.stated + customary), *self.domains)
        added = (*customary, *self.needs)
        self.presumed = tuple(formula for formula in dict.fromkeys(added) if formula not in self.stated)

    def _based(self, node: Node) -> Node:
        node = with_ranges(node, self._ranges)
        return node if self.wording.base in (None, EULER) else in_base(node, self.wording.base)

    def _formulas(self, *, presumed: bool) -> Facts:
        return tuple(
            self._based(f.formula) for f in self.facts if f.kind is not Kind.TERM and f.is_presumed == presumed
        )

    def rewritten(self, claim: Node) -> Node:
        """With the meanings of whole terms put in."""
        for _ in range(min(len(self._terms), 3)):
            claim = put_in(claim, self._terms)
        return self._based(claim)

    def in_full(self, claim: Node) -> Node:
        """This claim or a variant of it, with all definitions put in."""
        return up_to_constants(self._expand(self.rewritten(claim)), self.wording.variables)

    @cached_property
    def given(self) -> Facts:
        """The hypotheses, with the definitions put in."""
        found = tuple(self._expand(self._softened(f)) for f in self.stated + self.presumed if f.op != "define")
        return found + self._twins(found)

    def _twins(self, facts: Facts) -> Facts:
        """A claim up to a constant compares two points, and the hypotheses hold at both."""
        twins = {x: y for x in self.wording.variables if (y := Node("sym", name=x.name + TWIN)) in self.expanded.free}
        return tuple(substitute(f, twins) for f in facts if f.op != "define" and not f.free.isdisjoint(twins))

    @cached_property
    def sieve(self) -> numeric_trials.Sieve:
        return numeric_trials.Sieve(self.expanded, self.given, tuple(map(self._expand, self.needs)))

    def varied(self, claim: Node | None = None, extra: Facts = ()) -> Setting:
        return Setting(claim or self.claim, self.facts, self.wording, self.extra + extra)

    def attempt(self, seconds: float | None = None, lines: Sequence[Fact] = (), *, refuting: bool = False) -> Attempt:
        """By default with the effort that the step seems to be worth, which is none if it fails in a model.

        Unless `refuting`, only a counterexample in plain numbers is looked for.
        """
        if any(
            canonical(elementary(fact)) == FALSE for fact in self.given if is_closed(fact) and fact.ops <= _DECIDABLE
        ):
            return Attempt(undecided("its values are outside the range that the text gives"))
        if is_closed(self.expanded) and (sums := compare_numbers(self.expanded, self.wording.rounded)) is not None:
            reason = say("{}", sums.message)
            proof = by(PrintedNumbers(self.wording.rounded), self.claim) if sums.status is Status.PROVED else None
            used = tuple(fact for fact in self.facts if fact.formula.op == "define")
            inherited = tuple(fact.formula for fact in used if fact.is_presumed)
            return Attempt(Verdict(sums.status, reason, proof), used, inherited, sums)
        if seconds is None and not (seconds := effort.worth(self.claim, self.expanded, self.given, self.sieve)):
            return Attempt(undecided(NO_PROOF))
        found = self._symbolic(seconds, lines, refuting)
        if found.proved and not self.admits(found.conditions):
            return Attempt(undecided("it seems to be defined nowhere in the range that the text gives"))
        return found

    def admits(self, conditions: Facts) -> bool:
        """Whether those on unknown functions, and on the domains of known ones, are seen to hold somewhere."""
        doubtful = [fact for fact in conditions if "call" in fact.ops or fact in self.domains]
        return numeric_trials.can_hold(self.expanded, self.given, tuple(map(self._expand, doubtful)))

    def _symbolic(self, seconds: float, lines: Sequence[Fact], refuting: bool) -> Attempt:
        goal = self.goal if self.expanded == self._expand(self.goal) else self.expanded
        rounding = to_precision(goal)
        found = Attempt(undecided("an approximation with no stated precision"))
        if goal.op != "approx":
            found = self._completed(goal, seconds, lines, refuting)
        if rounding is not None and not found.proved:
            found = self._completed(rounding, seconds, lines, refuting)
            found = replace(found, verdict=as_printed(goal, rounding, found.verdict))
        return found

    def _completed(self, goal: Node, seconds: float, lines: Sequence[Fact], refuting: bool) -> Attempt:
        """The engine names what it lacks for a term to be defined, and is asked again with that."""
        needs = tuple(fact for fact in self.presumed if fact in self.needs)
        presumed, stated = tuple(self._softened(f) for f in self.presumed if f not in needs), self.stated + needs
        stated, presumed = stated + self._twins(stated), presumed + self._twins(presumed)
        premises = tuple(self.rewritten(line.formula) for line in lines)
        known = INDEX_LETTERS | free_in(self.expanded, *stated, *presumed)
        known |= free_in(*premises)

        def grants(fact: Node) -> bool:
            """To suppose the claim itself, or any equation, would be no convention."""
            return fact.op != "eq" and fact not in (goal, self.expanded) and frozenset() < fact.free <= known

        for _ in range(_MOST_ROUNDS):
            found = guarded(seconds, partial(follows, goal, stated, premises, presumed, grants, refuting=refuting))
            lacking = conjuncts(found.verdict.undefined or FALSE)
            if not (new := tuple(fact for fact in lacking if fact not in stated + presumed and grants(fact))):
                break
            stated, needs = stated + new, needs + new
        needs += found.granted
        if found.verdict.status is not Status.PROVED:
            return Attempt(found.verdict, tuple(self.facts))
        terms = [fact for fact in self.facts if fact.kind is Kind.TERM]
        used = (
            [f for f in self.facts if self._based(f.formula) in found.hypotheses]
            + terms
            + [lines[i] for i in found.premises]
        )
        conditions = [f for f in found.hypotheses if f in presumed and _EITHER not in f.args]
        conditions += _unimplied(needs, (*self.stated, *conditions))
        conditions += [f.formula for f in terms if f.is_presumed]
        conditions += [f for f in self._ranges.values() if f not in self.stated]
        return Attempt(
            found.verdict, tuple(used), tuple(f for f in conditions if not any(TWIN in x.name for x in f.free))
        )

    def _softened(self, fact: Node) -> Node:
        """A capital that is only presumed a matrix may be a number after all, unless it stands as A does in e^A."""
        if fact not in self._guessed:
            return fact
        powers = (p for p in self.expanded.walk() if p.op in ("exp", "sqrt") or (p.op == "pow" and p.args[1].free))
        blocks = (p for p in self.expanded.walk() if p.op == "matrix")
        if fact.free & free_in(*blocks, *(powers if self.expanded.ops.isdisjoint(PROBABILITY_OPERATORS) else ())):
            return fact
        return fact.with_args((fact.args[0], _EITHER))


def ask(claim: Node, hypotheses: Facts, seconds: float) -> Inference:
    return guarded(seconds, lambda: follows(claim, hypotheses))


def guarded(seconds: float, question: Callable[[], Inference]) -> Inference:
    """Contradictory hypotheses give a verdict that is undecided, with FALSE as what is `undefined`."""
    try:
        found = within(seconds, question)
    except InputError as error:
        return Inference(replace(undecided("{}", str(error).splitlines()[0]), undefined=FALSE))
    except Exception as error:  # many questions are edits or other readings, and one of them must not end the rest
        return Inference(undecided("symverify failed on this: {}", repr(error)))
    return found or Inference(replace(undecided("no method was quick enough"), timed_out=True))


def _unimplied(conditions: Facts, facts: Facts) -> Facts:
    """Without those that plainly follow from the bounds among the facts, or from each other."""
    bounds = tuple(
        fact
        for fact in facts
        if fact.op in (*COMPARISONS, "in") and fact.ops.isdisjoint(PROBABILITY_OPERATORS | {"text"})
    )
    kept: Facts = ()
    for condition in conditions:
        is_open = condition.free.isdisjoint(free_in(*bounds, *kept)) or condition.ops & {"E", "text", "transpose"}
        try:
            proof = None if is_open else within(effort.GLANCE, partial(evident, condition, bounds + kept))
        except InputError:
            proof = None
        kept += (condition,) if proof is None else ()
    return kept


def _gives_way(fact: Fact, valued: set[Node]) -> bool:
    """A value takes the place of a definition, and of a range that is only presumed."""
    return (
        fact.formula.args[:1] != ()
        and fact.formula.args[0] in valued
        and (fact.formula.op == "define" or fact.is_presumed)
    )


def _is_about_chance_only(fact: Node) -> bool:
    """Whether the fact leaves every value of its variables possible."""
    if fact.op == "sim":
        return fact.args[1].name == "Normal" or fact.args[1].op != "law"
    is_moment = fact.op != "define" and not fact.ops.isdisjoint(MOMENTS)
    return fact.op in ("iid", "indep", "random", "constant") or is_moment
