"""A proof from instances, cut down to those that it needs and, where it is linear, laid out as one chain."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from symverify.core.algebra import add, scale, split_coefficient, subtract, terms
from symverify.core.logic import slack
from symverify.core.parts import ascending, chained, disjuncts, subterms
from symverify.core.proof import Proof, say
from symverify.stats.classes.finiteness import as_goal, as_hypothesis
from symverify.stats.classes.formulas import BOUND_OF, PREDICATES, Language, denial, identity
from symverify.stats.classes.instances import Instance, Instances
from symverify.stats.classes.solver import Solver
from symverify.syntax.errors import InputError
from symverify.syntax.tree import COMPARISONS, FALSE, ONE, Facts, Node, all_of, conjuncts, make, substitute

_ROUNDS = 4
_SECONDS = 0.6
_GLANCE = 0.01
_LONGEST_CHAIN = 8
_RESTS_ON = "Z3, on instances of the definitions of infimum and supremum"


class Argument:
    """A search for a proof by contradiction, which can be resumed after a counterexample has been looked for."""

    def __init__(self, claim: Node, hypotheses: Facts, language: Language) -> None:
        self.claim = claim
        told = tuple(as_hypothesis(hypothesis, language) for hypothesis in hypotheses)
        self._instances = Instances(language, told, denial(as_goal(language.formula(claim), language)), claim)
        self._linear = Solver(linear=True)
        self._rounds: list[list[Instance]] = []

    def proof(self, rounds: int = _ROUNDS) -> Proof | None:
        """By linear arithmetic, from so many rounds of instances."""
        while len(self._rounds) < rounds and (self._instances.grow() or not self._rounds):
            self._rounds.append(list(self._instances.found))
            if proof := self._from(self._rounds[-1], self._linear):
                return proof
        return None

    def nonlinear_proof(self) -> Proof | None:
        """From the first two of the rounds so far."""
        if self._linear.is_exact:
            return None
        return next(filter(None, (self._from(found, Solver()) for found in self._rounds[:2])), None)

    def _from(self, found: list[Instance], solver: Solver) -> Proof | None:
        known = {item.formula: item for item in reversed(found)}
        formulas = [self._instances.doubt, *reversed(known)]
        if solver.check(formulas, _SECONDS) != "unsat":
            return None
        core = [formula for formula in solver.core(formulas) if formula in known]
        if "unsat" in (self._linear.check(formulas[1:], _SECONDS), solver.check(core, _GLANCE)):
            raise InputError("the assumptions contradict each other")
        return self._written([known[formula] for formula in core], formulas[1:], solver)

    def _written(self, core: list[Instance], known: list[Node], solver: Solver) -> Proof:
        # A reader is shown the main case, in which each region has points and each bound is finite.
        proper = [make(op, extremum) for extremum in self._instances.extrema for op in ("nonempty", "bounded")]
        proper = proper if self._linear.check([*known, *proper], _GLANCE) != "unsat" else []
        needed = [item.formula for item in core]
        for item in reversed(core):
            others = [formula for formula in needed if formula != item.formula]
            rest = [self._instances.doubt, *proper, *others]
            if item.reason and solver.check(rest, _GLANCE) == "unsat":
                needed = others
        shown = [item for item in core if item.reason and item.formula in needed]
        steps = [step for item in shown if (step := self._step(item, [*known, *proper]))]
        if (chain := _chain(self.claim, steps, self._instances.delta)) is not None:
            ending = " This holds for every {} > 0." if self._instances.delta in chain[0].free else ""
            reason = say(f"Each link uses one of the bounds above.{ending}", *[self._instances.delta][: bool(ending)])
            steps = [Proof("chain", chain[0], reason, chain[1])]
        return Proof("instances", self.claim, say("These bounds together give the claim."), tuple(steps), (), _RESTS_ON)

    def _step(self, item: Instance, known: list[Node]) -> Proof | None:
        """The instance as a reader would see it: without the cases that cannot arise."""
        cases = [item.escape, item.statement]
        cases = [case for part in cases for case in disjuncts(part) if case != FALSE]
        while len(cases) > 1 and self._linear.check([*known, cases[0]], _GLANCE) == "unsat":
            cases.pop(0)
        hidden = {*PREDICATES, "forall"}
        shown = [part for part in conjuncts(cases[-1]) if part.ops.isdisjoint(hidden)]
        if item.reason is None or not any(part.op in COMPARISONS or part.op == "iff" for part in shown):
            return None
        given = tuple(denial(case) for case in cases[:-1] if case.ops.isdisjoint(hidden))
        return Proof("instance", all_of(shown), item.reason, given=given)


def _chain(claim: Node, steps: Sequence[Proof], delta: Node) -> tuple[Node, tuple[Proof, ...]] | None:
    """From the smaller side to the larger, up to a multiple of delta, by adding one known slack at a time."""
    if claim.op not in ("le", "ge"):
        return None
    low, high = ascending(claim)
    pool = [(value, step) for step in steps if not step.given for value in _slacks(step.statement)]
    path = _path(identity(low), identity(high), pool, delta, _LONGEST_CHAIN)
    if not path:
        return None
    parts = list(subterms(*[step.statement for step in steps], claim))
    names = {identity(part): part for part in parts if part.op in BOUND_OF}
    stations = [low, *[substitute(station, names) for station, _ in path]]
    if path[-1][0] == identity(high):
        stations[-1] = high
    links = tuple(make("le", a, b) for a, b in pairwise(stations))
    return chained(*links), tuple(dict.fromkeys(s for _, s in path))


def _slacks(statement: Node) -> Iterator[Node]:
    """Terms that the statement shows to be nonnegative. A bound on |t| bounds t and -t."""
    for part in conjuncts(statement):
        if part.op in COMPARISONS and part.op != "ne":
            value = slack(part.map(identity))
            yield from (value, scale(Fraction(-1), value)) if part.op == "eq" else (value,)
            for term in terms(value):
                weight, inner = split_coefficient(term)
                if inner.op == "abs" and weight < 0:
                    yield from (add(subtract(value, term), scale(sign * weight, inner.args[0])) for sign in (1, -1))


def _path(
    here: Node, end: Node, pool: list[tuple[Node, Proof]], delta: Node, length: int
) -> list[tuple[Node, Proof]] | None:
    left = {part: weight for weight, part in map(split_coefficient, terms(subtract(here, end))) if weight}
    left.pop(delta, None)
    if not left:
        return []
    # Terms of the smaller side go first, as when the chain is written by hand.
    own = [split_coefficient(term)[1] for term in terms(here)]
    target = next((part for part in own if part in left and part != ONE), next(iter(left)))
    if length:
        for value, step in pool:
            weight = next((w for w, part in map(split_coefficient, terms(value)) if part == target), Fraction(0))
            if weight * left[target] < 0:
                there = add(here, scale(-left[target] / weight, value))
                rest = _path(there, end, [entry for entry in pool if entry[0] != value], delta, length - 1)
                if rest is not None:
                    return [(there, step), *rest]
    return None
