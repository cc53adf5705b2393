"""The methods of minimization, cheapest first."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symverify.budget import remaining, within
from symverify.core.algebra import add, at
from symverify.core.domain import conditions
from symverify.core.logic import elementary, slack
from symverify.core.no_method import NoMethod
from symverify.core.parts import subterms
from symverify.core.proof import by
from symverify.core.risk_rules import SolvedConstraints
from symverify.prover import smt
from symverify.prover.unknowns_solved import affine, root_of
from symverify.risk.line import monotone
from symverify.risk.line.profile import shifted
from symverify.risk.parameter_cases import Case, inherited
from symverify.risk.several import algebraic_minima, floors, iterated, lattice, programs, stationary
from symverify.risk.several.quadratic import ellipse
from symverify.risk.survey import Candidate, Goal, Point, Survey, union
from symverify.syntax.tree import BINDERS, FALSE, INTEGERS, PI, TRUE, ZERO, Node, conjuncts, make, sym

Method = Callable[[], Survey | None]
_MAX_ITERATED = 6
_FOREIGN = (BINDERS - {"zero"}) | {"call", "derivative", "E", "Var", "P", "opaque"}
# A new variable, with a name that no parameter can have.
_NEW = sym("u'")


class Reduction(NamedTuple):
    """A goal in fewer variables, and all the old variables in terms of them."""

    goal: Goal
    point: Point

    def lifted(self, point: Point) -> Point:
        return tuple(self.goal.at(coordinate, point) for coordinate in self.point)

    def restored(self, survey: Survey) -> Survey:
        def whole(candidate: Candidate) -> Candidate:
            return replace(
                candidate, point=self.lifted(candidate.point), examples=tuple(map(self.lifted, candidate.examples))
            )

        return survey._replace(candidates=tuple(map(whole, survey.candidates)))


def reduced(goal: Goal, case: Case) -> Reduction:
    """Solve the linear equations among the conditions, as long as a variable is left."""
    point = goal.variables
    while len(goal.variables) > 1 and (solved := _solvable(goal, case)):
        equation, x, value = solved
        place, point = goal.variables.index(x), tuple(at(coordinate, x, value) for coordinate in point)
        region = tuple(at(condition, x, value) for condition in goal.region if condition is not equation)
        variables, *hints = (own[:place] + own[place + 1 :] for own in (goal.variables, *goal.hints))
        goal = Goal(at(goal.f, x, value), variables, tuple(c for c in region if c != TRUE), tuple(hints))
    return Reduction(goal, point)


def _solvable(goal: Goal, case: Case) -> tuple[Node, Node, Node] | None:
    for equation in (condition for condition in goal.region if condition.op == "eq"):
        for x in sorted(goal.variables, key=lambda x: make("in", x, INTEGERS) not in goal.region)[::-1]:
            slope, rest = affine(slack(equation), x) or (ZERO, ZERO)
            curved = any(part.op == "pow" and not part.free.isdisjoint(goal.variables) for part in rest.walk())
            if slope.free.isdisjoint(goal.variables) and not curved and 0 not in case.possible(slope):
                return equation, x, root_of((slope, rest))
    return None


def first_of(methods: Sequence[Method], seconds: float = 2.5, *, patient: bool = True) -> Survey:
    """The first method to run out of its share of the time is tried again at the end, if we are `patient`."""
    if patient and len(methods) == 1:
        if (found := methods[0]()) is None:
            raise NoMethod("no method applies")
        return found
    stuck: list[NoMethod] = []
    slow: list[Method] = []
    for method in methods:
        try:
            finished = within(min(seconds, remaining() / 2), partial(_outcome, method))
        except NoMethod as error:
            stuck.append(error)
            continue
        if finished is None:
            slow.append(method)
        elif finished:
            return finished[0]
    if patient and slow and (late := slow[0]()) is not None:
        return late
    raise stuck[0] if stuck else NoMethod("no method applies")


def _outcome(method: Method) -> list[Survey]:
    """Empty if the method does not apply, as None stands for a time-out."""
    found = method()
    return [] if found is None else [found]


@inherited
def survey(goal: Goal, case: Case) -> Survey:
    """The places at which the infimum may lie, by the first method that finds them. Raises NoMethod."""
    goal = goal._replace(f=case.pinned(goal.f), region=conjuncts(*[case.pinned(elementary(c)) for c in goal.region]))
    if FALSE in goal.region:
        return Survey(())
    if foreign := next((part for part in subterms(goal.f, *goal.region) if part.op in _FOREIGN), None):
        raise NoMethod("no closed form was found for {}", foreign)
    if len(goal.variables) == 1:
        return _centred(goal, case) or monotone.survey(goal, case)
    if found := programs.survey(goal):
        return found
    if (reduction := reduced(goal, case)).goal != goal:
        statement = make("eq", make("tuple", *goal.variables), make("tuple", *reduction.point))
        step = by(SolvedConstraints(reduction.goal.f), statement)
        return reduction.restored(survey(reduction.goal, case)).after(step)
    for i, condition in enumerate(goal.region):
        if condition.op == "or" and len(condition.free.intersection(goal.variables)) > 1 and _is_total(condition):
            regions = [(*goal.region[:i], part, *goal.region[i + 1 :]) for part in condition.args]
            return union(survey(goal._replace(region=region), case) for region in regions)
    if found := _on_an_ellipse(goal, case) or lattice.survey(goal, case, survey):
        return found
    orders = iterated.ranked(goal)[:3] if len(goal.variables) <= _MAX_ITERATED else []
    methods: list[Method] = [partial(iterated.survey, goal, case, y, survey) for y in orders]
    others = [partial(method, goal, case) for method in (stationary.survey, by_enclosures, algebraic_minima.survey)]
    last = partial(floors.survey, goal, case)
    return first_of([*methods[:1], *others, *methods[1:], last], 0.6 if smt.is_algebraic(goal.f) else 1.5)


def by_enclosures(goal: Goal, case: Case) -> Survey:
    """For a minimizer that a search finds, if it turns out to be simple or a point of interest. Raises NoMethod."""
    if goal.has_constants:
        raise NoMethod("no closed form was found, and numerical methods need values for the constants")
    from symverify.risk.numerical import closed_forms

    return closed_forms.survey(goal, case)


def _centred(goal: Goal, case: Case) -> Survey | None:
    """In terms of the displacement from the target, if that leaves a transcendental function with no constants."""
    (x,), centre = goal.variables, case.pinned(goal.hints[0][0]) if goal.hints else ZERO
    if centre.free and not smt.is_algebraic(goal.f):
        f, *region = (at(node, x, add(_NEW, centre)) for node in (goal.f, *goal.region))
        if f.free == {_NEW} and not any("in" in c.ops for c in region):
            path = Reduction(Goal(f, (_NEW,), tuple(region), ((ZERO,),)), (add(_NEW, centre),))
            found = path.restored(monotone.survey(path.goal, case))
            return found._replace(steps=tuple(shifted(step, _NEW, x, centre) for step in found.steps))
    return None


def _on_an_ellipse(goal: Goal, case: Case) -> Survey | None:
    """In the plane, half an ellipse is traced as one parameter runs from -1 to 1.

    Rational functions keep an algebraic problem algebraic, whereas an angle gives tighter enclosures.
    """
    half = ((1 - _NEW**2) / (1 + _NEW**2), 2 * _NEW / (1 + _NEW**2))
    if not smt.is_algebraic(goal.f):
        half = (make("cos", PI * _NEW / 2), make("sin", PI * _NEW / 2))
    for equation in (c for c in goal.region if c.op == "eq" and len(goal.variables) == 2):
        if (arcs := ellipse(slack(equation), goal.variables, *half, case)) is not None:
            parts = []
            for arc in arcs:
                f, *region = (goal.at(n, arc) for n in (goal.f, *goal.region) if n is not equation)
                path = Reduction(Goal(f, (_NEW,), (make("ge", _NEW, -1), make("le", _NEW, 1), *region)), arc)
                parts.append(path.restored(survey(path.goal, case)))
            return union(parts)
    return None


def _is_total(condition: Node) -> bool:
    """Whether no part of an `or` relies on those before it to be defined."""
    return not any(conditions(part) for part in condition.args)
