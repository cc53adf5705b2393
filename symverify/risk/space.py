"""The part of the parameter space on which a risk is finite."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from symverify.budget import memo, remaining, within
from symverify.core.algebra import canonical, factors, mul, subtract, terms
from symverify.core.derivative import derivative
from symverify.core.domain import Requirement, conditions, requirements, smoothness
from symverify.core.logic import elementary, negation
from symverify.core.no_method import NoMethod
from symverify.core.parts import equations
from symverify.core.proof import Phrase, say
from symverify.prover.conditions import all_evident, evident
from symverify.prover.consistency import example
from symverify.prover.limits import infinite
from symverify.risk.line.analytic_cells import cells_of, pieces, split
from symverify.risk.line.charts import LINE
from symverify.risk.line.rolle import edge
from symverify.risk.line.sign_charts import Axis
from symverify.risk.parameter_cases import Case, given, in_each_case
from symverify.risk.problem import Problem, named
from symverify.risk.survey import Goal
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import INFINITY, INTEGERS, Facts, Node, all_of, any_of, conjuncts, make, substitute


def by_coordinates(formula: Node) -> Node:
    """The membership of a tuple, as conditions on its entries."""
    if formula.op in ("and", "or", "not"):
        return formula.map(by_coordinates)
    if formula.op != "in":
        return formula
    point, members = formula.args
    if members.op == "setof" and members.body == members.variable and len(members.bound) == max(len(point.args), 1):
        return by_coordinates(
            substitute(members.condition, dict(zip(members.bound, point.args or (point,), strict=True)))
        )
    if members.op in ("union", "intersection", "setminus"):
        parts = [by_coordinates(make("in", point, part)) for part in members.args]
        if members.op == "setminus":
            return all_of([parts[0], make("not", parts[1])])
        return (any_of if members.op == "union" else all_of)(parts)
    if point.op != "tuple":
        return formula
    if members.op == "set" and all(len(member.args) == len(point.args) for member in members.args):
        return any_of(equations(zip(point.args, member.args, strict=True)) for member in members.args)
    sets = {"cartesian": members.args, "pow": members.args[:1] * len(point.args)}.get(members.op, ())
    if len(sets) != len(point.args):
        raise InputError(f"{plain(members)} is not a set of points with {len(point.args)} coordinates")
    return all_of(make("in", x, own) for x, own in zip(point.args, sets, strict=True))


def guarded(formulas: Facts, facts: Facts) -> Facts:
    """Each condition after those that make it defined. Where it is undefined, it does not hold."""
    found: Facts = ()
    for formula in conjuncts(*[elementary(by_coordinates(formula)) for formula in formulas]):
        found += tuple(c for c in conditions(formula) if not evident(c, facts + found))
        found += (formula,)
    return tuple(dict.fromkeys(found))


class Space(NamedTuple):
    """The risk is finite on the goal's region. On the rest of its domain, as `note` says, it counts as infinite."""

    goal: Goal
    note: Phrase | None = None


@memo
def space_of(problem: Problem) -> Space:
    """Raises InputError where the risk is not real, unless it tends to +oo there."""
    if problem.facts and not example(problem.facts).exists:
        raise NoMethod("no values were found that satisfy all the assumptions; they may contradict each other")
    if _is_ever_infinite(problem.risk):
        raise InputError("a risk is real: leave the points at which it is infinite out of the domain")
    region = guarded(problem.domain, problem.facts)
    facts = problem.facts + region
    if not problem.risk.ops.isdisjoint(("integral", "sum", "product", "limit")):
        from symverify.prover.calculus.closed_values import closed_form

        if found_form := within(_closing_seconds(problem), lambda: closed_form(problem.risk, facts)):
            return space_of(replace(problem, risk=found_form.value))
    if "derivative" in problem.risk.ops and (formal := _differentiated(problem.risk)) != problem.risk:
        return space_of(replace(problem, risk=formal))
    doubtful = [need for need in requirements(problem.risk) if not evident(need.condition, facts)]
    goal = Goal(canonical(problem.risk), problem.params, region + tuple(r.condition for r in doubtful))
    if not doubtful:
        return Space(goal)
    if len(problem.params) > 1 or any(c.op == "in" and c.args[1] == INTEGERS for c in region):
        _check_walls(problem, region, doubtful)
        places = any_of(negation(requirement.condition) for requirement in doubtful)
    else:
        found = in_each_case(given(problem.facts), lambda case: list(_poles(problem, region, doubtful, case)))
        if not (poles := list(dict.fromkeys(pole for _, own in found for pole in own))):
            return Space(goal._replace(region=region))
        places = make("in", problem.params[0], make("set", *poles))
    return Space(goal, say("The risk tends to +∞ where {}, and counts as +∞ there.", places))


def _differentiated(term: Node) -> Node:
    """With the derivatives that plainly exist worked out."""
    term = term.map(_differentiated)
    is_plain = term.op == "derivative" and "derivative" not in term.body.ops and all_evident(smoothness(*term.args), ())
    return derivative(*term.args) if is_plain and "derivative" not in derivative(*term.args).ops else term


def _closing_seconds(problem: Problem) -> float:
    """With no constants there is a numerical way too, which needs most of the work."""
    return remaining() / 3 if problem.risk.free - {*problem.params} else min(remaining() / 8, 0.5)


def _is_ever_infinite(term: Node) -> bool:
    return term == INFINITY or (not term.bound and term.op != "in" and any(map(_is_ever_infinite, term.args)))


def _not_real(doubtful: Sequence[Requirement], place: str, case: Case) -> Exception:
    values = next(case.examples(), None)
    if values is None:
        return NoMethod("the risk was not shown to be defined {}", place)
    needs = ", ".join(f"{plain(term)} needs {plain(condition)}" for condition, term in doubtful)
    when = f" when {named(values)}" if values else ""
    return InputError(f"the risk is not a real number {place}{when}: {needs}. Restrict the domain or the constants")


def _poles(problem: Problem, region: Facts, doubtful: Sequence[Requirement], case: Case) -> Iterator[Node]:
    x, needed = problem.params[0], tuple(requirement.condition for requirement in doubtful)
    axis = Axis(x, LINE, case)
    parts = [part for cell in cells_of(region, axis) for part in split(needed, axis.on(cell))]
    for cell, defined in parts:
        if not defined and not cell.is_point:
            raise _not_real(doubtful, f"for {plain(make('in', x, make('interval', *cell, name='()')))}", case)
    for pole in (cell.low for cell, defined in parts if not defined):
        gaps = [(cell, side) for cell, _ in parts for side in (1, -1) if not cell.is_point and cell.start(side) == pole]
        if not gaps or any(_limit_from(problem.risk, axis.on(cell), side) <= 0 for cell, side in gaps):
            raise _not_real(doubtful, f"at {named({x: pole})}", case)
        yield pole


def _limit_from(f: Node, axis: Axis, side: int) -> int:
    cell, formula = list(pieces(f, axis))[0 if side > 0 else -1]
    return infinite(edge(formula, axis.x, cell.start(side), side, axis.case))


def _check_walls(problem: Problem, region: Facts, doubtful: Sequence[Requirement]) -> None:
    facts = problem.facts + region
    if is_barrier(problem.risk, [requirement.condition for requirement in doubtful], facts):
        return
    for condition, term in doubtful:
        if (values := next(Case((*facts, negation(condition))).examples(problem.risk), None)) is not None:
            raise _not_real([Requirement(condition, term)], f"at {named(values)}", given(()))
    raise NoMethod("the risk was not shown to be defined on the whole domain")


def is_barrier(f: Node, walls: Sequence[Node], facts: Facts) -> bool:
    """Whether f tends to +oo wherever a wall, u > 0 or u != 0, comes to fail on the edge of the region.

    So it does if each wall has a term -c log(u) or c/u^p with c > 0, and every other term is defined there.
    """
    sides = [subtract(*wall.args) for wall in walls if wall.op in ("gt", "ne")]
    if len(sides) < len(walls) or not all(evident(make("ge", side, 0), facts) for side in sides):
        return False
    inside = (*facts, *[make("gt", side, 0) for side in sides])
    rising: set[Node] = set()
    for term in terms(canonical(f)):
        if all_evident(conditions(term), facts):
            continue
        singular = [part for part in factors(term) if not all_evident(conditions(part), facts)]
        weight = mul(*[part for part in factors(term) if part not in singular])
        powers = all(p.op == "pow" and p.args[1].op == "num" and p.args[1].value < 0 for p in singular)
        logarithm = len(singular) == 1 and singular[0].op == "log"
        if not (powers or logarithm) or not evident(make("gt" if powers else "lt", weight, 0), facts):
            return False
        for part in singular:
            if not all_evident(conditions(part.args[0]), facts) or not evident(make("gt", part.args[0], 0), inside):
                return False
            rising.add(part.args[0])
    return all(any(evident(make("eq", u, 0), (*facts, make("eq", side, 0))) for u in rising) for side in sides)


def positive(problem: Problem, term: Node, name: str) -> Problem:
    """A symbol is taken to be positive, and any other term has to be."""
    if not term.free.isdisjoint(problem.params):
        raise InputError(f"{name} must not depend on the parameters")
    claim = make("gt", term, 0)
    if evident(claim, problem.facts):
        return problem
    if term.op == "sym" and next(Case((*problem.facts, claim)).examples(), None) is not None:
        return replace(problem, facts=(*problem.facts, claim))
    raise InputError(f"{name} must be positive, and {plain(term)} is not known to be")
