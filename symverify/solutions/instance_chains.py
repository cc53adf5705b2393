"""A proof from instances as it is told: its main case only and, where it is linear, as one chain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from symverify.core.algebra import add, scale, split_coefficient, subtract, terms
from symverify.core.class_rules import Bookkeeping, GroundFact, Instantiation
from symverify.core.logic import denial, slack
from symverify.core.parts import ascending, chained, disjuncts, subterms
from symverify.core.proof import Proof
from symverify.stats.classes.first_order import BOUND_OF, PREDICATES, identity
from symverify.stats.classes.ground_problems import Solver
from symverify.syntax.tree import COMPARISONS, FALSE, ONE, Node, all_of, conjuncts, make, substitute

_GLANCE = 0.01
_LONGEST_CHAIN = 8
_HIDDEN = {*PREDICATES, "forall"}


def main_case(proof: Proof, rule: Instantiation) -> tuple[Node | None, tuple[Proof, ...]]:
    """The chain, if any, and the bounds that are needed where each region has points and each extremum is finite."""
    linear, known = Solver(linear=True), [step.statement for step in proof.premises]
    solver = linear if rule.linear else Solver()
    proper = [make(op, extremum) for extremum in rule.extrema for op in ("nonempty", "bounded")]
    proper = proper if linear.check([*known, *proper], _GLANCE) != "unsat" else []
    needed, readable = known, [step for step in proof.premises if not isinstance(step.rule, Bookkeeping)]
    for step in reversed(readable):
        others = [formula for formula in needed if formula != step.statement]
        if solver.check([rule.doubt, *proper, *others], _GLANCE) == "unsat":
            needed = others
    shown = (_possible(step, [*known, *proper], linear) for step in readable if step.statement in needed)
    steps = tuple(filter(None, shown))
    return _chain(proof.statement, steps, rule.delta) or (None, steps)


def _possible(step: Proof, known: list[Node], solver: Solver) -> Proof | None:
    """The instance without the cases that cannot arise. None if it compares nothing."""
    assert isinstance(step.rule, GroundFact)
    cases = [case for part in (step.rule.escapes, step.rule.fact) for case in disjuncts(part) if case != FALSE]
    while len(cases) > 1 and solver.check([*known, cases[0]], _GLANCE) == "unsat":
        cases.pop(0)
    shown = [part for part in conjuncts(*cases[-1:]) if part.ops.isdisjoint(_HIDDEN)]
    if not any(part.op in COMPARISONS or part.op == "iff" for part in shown):
        return None
    given = tuple(denial(case) for case in cases[:-1] if case.ops.isdisjoint(_HIDDEN))
    return replace(step, statement=all_of(shown), given=given)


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
