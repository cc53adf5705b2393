"""Minimization in several variables, one at a time: the others are constants while it is done."""

from collections.abc import Callable
from dataclasses import replace

from symverify.budget import memo
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof, by
from symverify.core.risk_rules import PartialMinimum
from symverify.prover.limits import infinite
from symverify.prover.unknowns_solved import affine
from symverify.risk.line import monotone
from symverify.risk.line.analytic_cells import plainly
from symverify.risk.parameter_cases import Case, given, in_each_case
from symverify.risk.survey import Candidate, Goal, Point, Survey, is_explicit, union
from symverify.syntax.tree import Facts, Node, all_of, make


def ranked(goal: Goal) -> list[Node]:
    """The variables, with those that look easiest to minimize over first."""

    def difficulty(x: Node) -> tuple[int, ...]:
        solved = any(c.op == "eq" and x in c.free and affine(plainly(c.args[0] - c.args[1]), x) for c in goal.region)
        whole = any(c.op == "in" and x in c.free for c in goal.region)
        parts = [part for node in (goal.f, *goal.region) for part in plainly(node).walk() if x in part.free]
        special = sum(part.op in ("loggamma", "gamma", "digamma", "erf", "sin", "cos") for part in parts)
        return not solved, whole, special, _degree(plainly(goal.f), x), sum(part.size for part in parts)

    return sorted(goal.variables, key=lambda x: (difficulty(x), -goal.variables.index(x)))


def _degree(node: Node, x: Node) -> int:
    """A rough one: any other function of x counts as a cubic."""
    if x not in node.free or node == x:
        return int(node == x)
    degrees = [_degree(arg, x) for arg in node.args]
    if node.op == "pow" and node.args[1].op == "num":
        return degrees[0] * max(abs(node.args[1].value.numerator), 2)
    return sum(degrees) if node.op == "mul" else max(degrees) * (1 if node.op in ("add", "abs", "max", "min") else 3)


@memo
def _inner(goal: Goal, facts: Facts) -> list[tuple[Case, Survey]]:
    return in_each_case(given(facts), lambda case: monotone.survey(goal, case))


def survey(goal: Goal, case: Case, y: Node, solve: Callable[[Goal, Case], Survey]) -> Survey:
    """Minimize over y, and then let `solve` minimize each of its candidates' values over the other variables."""
    place = goal.variables.index(y)
    others = _without(goal.variables, place)
    outer = tuple(case.pinned(c) for c in goal.region if y not in c.free)
    inner = Goal(
        case.pinned(goal.f),
        (y,),
        tuple(case.pinned(c) for c in goal.region if y in c.free),
        tuple((hint[place],) for hint in goal.hints),
    )
    hints = tuple(_without(hint, place) for hint in goal.hints)
    found = []
    for branch, first in _inner(inner, case.facts + outer):
        for candidate in first.candidates:
            if not all(map(is_explicit, (*candidate.point, *candidate.where, *branch.conditions))):
                raise NoMethod("the best {} has no closed form in the other parameters", y)
            value = candidate.value if infinite(candidate.value) else plainly(candidate.value)
            second = solve(Goal(value, others, outer + branch.conditions, hints), case)
            if not all(rest.members for rest in second.candidates):
                raise NoMethod("no point was found at which {} is least", value)
            whole = tuple(_composed(candidate, rest, others, place) for rest in second.candidates)
            if whole:
                steps = (_step(candidate, y, outer + branch.conditions, first.steps), *second.steps)
                found.append(Survey(whole, steps, second.partial))
    return union(found)


def _without(point: Point, place: int) -> Point:
    return point[:place] + point[place + 1 :]


def _step(candidate: Candidate, y: Node, region: Facts, premises: tuple[Proof, ...]) -> Proof:
    if candidate.attained:
        statement = all_of(candidate.where) if candidate.free == (y,) else make("eq", y, candidate.point[0])
    else:
        statement = make("eq", make("inf", candidate.value, y, all_of(region)), candidate.value)
    return by(PartialMinimum(y, candidate.value, candidate.attained), statement, *premises, given=region)


def _composed(inner: Candidate, outer: Candidate, others: Point, place: int) -> Candidate:
    def joined(rest: Point, own: Point) -> Point:
        return (*rest[:place], *own, *rest[place:])

    def over(rest: Point) -> Candidate:
        return replace(inner, value=outer.value).given(dict(zip(others, rest, strict=True)))

    if indices := inner.indices + outer.indices:
        rest = outer.members[0]
        return Candidate(outer.value, joined(rest, over(rest).members[0]), indices)
    moved, free = over(outer.point), outer.free + inner.free
    examples = [joined(rest, own) for rest in outer.members for own in over(rest).members] if free else []
    return Candidate(
        outer.value, joined(outer.point, moved.point), (), free, outer.where + moved.where, tuple(examples[:3])
    )
