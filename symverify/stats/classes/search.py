"""A small explicit class that satisfies every hypothesis and breaks the claim."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, pairwise, product

from symverify.core.algebra import canonical
from symverify.core.parts import free_in, subterms
from symverify.core.proof import say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.numeric.evaluate import holds
from symverify.stats.classes.finiteness import strictly
from symverify.stats.classes.formulas import Language, denial
from symverify.stats.classes.solver import Solver
from symverify.stats.classes.tables import Tables
from symverify.stats.errors import Uncovered
from symverify.syntax.tree import COMPARISONS, FUNCTIONS, Facts, Node, all_of, conjuncts, make, num, ordered, substitute

_SIMPLE = tuple(map(Fraction, ("0", "1", "1/2", "2", "-1", "3", "1/4", "3/4", "4", "1/10")))
_PARAMETERS = tuple(map(Fraction, ("2", "1/2", "1", "3", "1/4", "10", "-1")))
UNIVERSES = tuple(tuple(map(Fraction, row.split())) for row in ("1 2", "1 2 3", "0 1", "0 1/2 1", "0 1 -1", "1 2 3 4"))
_PIECEWISE_ALGEBRAIC = ("abs", "min", "max", "sign", "sqrt")
_SECONDS = 0.3
_MOST_POINTS = 12


def counterexample(
    claim: Node, hypotheses: Facts, language: Language, universe: tuple[Fraction, ...]
) -> Verdict | None:
    formula = language.formula(claim)
    wanted = tuple(strictly(part, language) for part in (*hypotheses, denial(formula)))
    tables = Tables(wanted, universe)
    shown = [tables.expand(side) for side in formula.args] if formula.op in COMPARISONS else []
    expanded = [tables.expand(part) for part in wanted]
    problem = conjuncts(*tables.rules, *expanded)
    for fixed in islice(_parameters(problem), 4):
        point = _model([substitute(part, fixed) for part in problem], [x for x in tables.unknowns if x not in fixed])
        if point is not None and holds(all_of(problem), point := {**point, **fixed}):
            where = " Elsewhere each function is as at the first point." if tables.beyond else ""
            reason = say(f"It fails for a class of at most {len(universe)} points that meets every hypothesis.{where}")
            sides = tuple(canonical(substitute(side, point)) for side in shown)
            return Verdict(Status.REFUTED, reason, witness=_witness(tables, point), sides=sides)
    return None


def has_model(hypotheses: Facts, language: Language) -> bool:
    """Whether a small class meets those of the hypotheses that can be written as tables."""
    wanted = tuple(strictly(part, language) for part in hypotheses)
    for universe in (UNIVERSES[0][:1], *UNIVERSES, *_around_numbers(hypotheses)):
        problem = _as_tables(wanted, universe)
        for fixed in islice(_parameters(problem), 4):
            solver = Solver(integers=True)
            solver.add(substitute(part, fixed) for part in problem)
            if solver.check([], _SECONDS) == "sat":
                return True
    return False


def _around_numbers(hypotheses: Facts) -> Iterator[tuple[Fraction, ...]]:
    """Universes for hypotheses that say where the points lie."""
    numbers = sorted({part.value for part in subterms(*hypotheses) if part.op == "num"})
    for low, high in pairwise([*numbers, *(last + 2 for last in numbers[-1:])]):
        yield low, (low + high) / 2, high
    if numbers and 4 < numbers[-1] <= _MOST_POINTS:
        yield tuple(map(Fraction, range(int(numbers[-1]) + 1)))


def _as_tables(formulas: Facts, universe: tuple[Fraction, ...]) -> Facts:
    expanded = []
    with suppress(Uncovered):
        tables = Tables(formulas, universe)
        for formula in formulas:
            with suppress(Uncovered):
                expanded.append(tables.expand(formula))
        expanded += tables.rules
    return conjuncts(*expanded)


def _parameters(problem: Facts) -> Iterator[dict[Node, Node]]:
    """Values for the constants in exponents and in transcendental functions, which Z3 cannot choose."""
    awkward = [
        part.args[-1]
        for formula in problem
        for part in formula.walk()
        if part.op == "pow" or (part.op in FUNCTIONS and part.op not in _PIECEWISE_ALGEBRAIC)
    ]
    constants = ordered(free_in(*awkward))
    own = all_of(part for part in problem if part.free <= set(constants))
    for values in islice(product(map(num, _PARAMETERS), repeat=len(constants)), 500):
        if holds(own, fixed := dict(zip(constants, values, strict=True))):
            yield fixed


def _model(problem: list[Node], unknowns: list[Node]) -> dict[Node, Node] | None:
    """A solution in which each unknown in turn has the simplest value that is still possible."""
    solver = Solver(integers=True)
    solver.add(problem)
    if solver.check([], _SECONDS) != "sat":
        return None
    values = solver.model(unknowns)
    for x in unknowns:
        for value in (*_SIMPLE, values[x].limit_denominator(100), values[x]):
            choice = make("eq", x, value)
            if value == values[x] and value in _SIMPLE:
                break
            if solver.check([choice], _SECONDS / 10) == "sat":
                values = solver.model(unknowns)
                break
        solver.add([make("eq", x, values[x])])
    return {x: num(value) for x, value in values.items()}


def _witness(tables: Tables, point: dict[Node, Node]) -> tuple[tuple[Node, Node], ...]:
    """The sets, then the values of the functions, then the named points and constants."""
    members: dict[Node, list[Node]] = {}
    for entry, unknown in tables.entries.items():
        if entry.op == "in":
            members.setdefault(entry.args[1], []).extend(entry.args[:1] * int(point[unknown].value))
    sets = [(name, make("set", *ordered(members[name]))) for name in ordered(members)]
    values = [(entry, point[tables.entries[entry]]) for entry in ordered(tables.entries) if entry.op != "in"]
    return (*sets, *sorted(values, key=lambda pair: pair[0].op != "call"))
