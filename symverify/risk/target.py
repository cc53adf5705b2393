"""The target of a question about the geometry of a risk: a minimizer, or a set of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symverify.budget import remaining, within
from symverify.core.algebra import apply, canonical, negate, subtract
from symverify.core.extremum_rules import Minimum
from symverify.core.no_method import NoMethod
from symverify.core.parts import bundled, coordinates, free_in
from symverify.core.proof import Proof, by
from symverify.numeric.evaluate import holds
from symverify.prover.counterexample_search import counterexample
from symverify.prover.limits import infinite
from symverify.prover.prove import prove
from symverify.risk.case_verdicts import with_indices
from symverify.risk.line.analytic_cells import resolved
from symverify.risk.line.charts import Cell
from symverify.risk.minimize import survey
from symverify.risk.parameter_cases import Case, given, inherited
from symverify.risk.problem import Problem, named
from symverify.risk.sets import as_set
from symverify.risk.space import guarded, space_of
from symverify.risk.survey import Candidate, Goal, Point, tidied, winners
from symverify.risk.target_sets import distance_to, distance_to_sphere, families, is_family, members_of
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import ONE, ZERO, Facts, Node, all_of, make, num, substitute

_STEPS = (1, 2, 3, 4, 5, 10, 20, 50, *(10**k for k in (2, 3, 4, 6, 9, 12, 15, 20, 30, 50, 100, 300)))


class Target(NamedTuple):
    """`goal` is the excess risk on the parameter space. `points` is empty for a target that is not a finite set.

    `least` is the risk at the target, and `hints` are those with which that was shown to be its minimum.
    """

    problem: Problem
    goal: Goal
    written: Node
    points: tuple[Point, ...]
    any_distance: Node
    least: Node
    hints: tuple[Point, ...]
    proof: Proof

    @property
    def distance(self) -> Node:
        """Raises NoMethod if `any_distance` is an infimum along a curve."""
        if "inf" in self.any_distance.ops:
            raise NoMethod("the distance to the target has no closed form; give the constants values")
        return self.any_distance

    def beyond(self, radius: Node) -> Facts:
        if not self.points:
            return (make("ge", self.distance, radius),)
        return tuple(self.problem.beyond(point, radius) for point in self.points)

    @property
    def space(self) -> Goal:
        """The risk itself."""
        return space_of(self.problem).goal._replace(hints=self.hints)

    @property
    def single(self) -> Point | None:
        """The point, if there is just one and the metric is a norm."""
        return self.points[0] if len(self.points) == 1 and isinstance(self.problem.metric, str) else None


def instances(candidate: Candidate, case: Case, *context: Node) -> Iterator[tuple[dict[Node, Node], Point]]:
    """Values of the constants, each with points of the candidate. Those of a sequence may not be in the region."""
    constants = free_in(*candidate.members[0], *context) - {*candidate.indices}
    for example, _ in zip(case.examples(*constants), range(4), strict=False):
        for step in _STEPS if candidate.indices else (1,):
            indices = {n: num(step ** (3**i)) for i, n in enumerate(reversed(candidate.indices))}
            for member in candidate.members:
                yield example, tuple(canonical(substitute(p, {**example, **indices})) for p in member)


def violation(claim: Node, goal: Goal, candidate: Candidate, case: Case) -> dict[Node, Node] | None:
    """Values of the constants and a point of the candidate, in the region, at which the claim is certainly false."""
    constants = free_in(claim, *goal.region) - {*goal.variables}
    for example, point in instances(candidate, case, *constants):
        values = {**example, **goal.values(point)}
        if all(holds(c, values) for c in goal.region) and holds(make("not", claim), values):
            return values
    return None


def _refuse(message: str, case: Case) -> Exception:
    """It is an error only if the case is known to arise."""
    message = f"when {plain(all_of(case.conditions))}, {message}" if case.path else message
    return NoMethod("{}", message) if next(case.examples(), None) is None else InputError(message)


@inherited
def target_of(problem: Problem, written: Node | None, case: Case) -> Target:
    """Raises InputError if it is not a minimizer, or if none is written and there is not exactly one."""
    goal = space_of(problem).goal
    if inside := written is None:
        written, premises = _only_minimizer(problem, goal, case), survey(goal, case).steps
    assert written is not None
    points, gaps, anchors = shape_of(problem, written, case)
    if not inside and not all(case.holds(problem.at(c, point)) for point in anchors for c in goal.region):
        raise _refuse(f"the target {plain(written)} is outside the domain, or the risk is not finite there", case)
    least = tidied(resolved(problem.at(goal.f, anchors[0]), case), case)
    if not inside:
        premises = _check_minimum(problem, goal._replace(hints=tuple(anchors)), least, case)
        _check_level(problem, goal, least, anchors[1:], written, case)
    proof = by(Minimum(problem.params, written), make("ge", problem.risk, least), *premises, given=goal.region)
    excess = goal._replace(f=subtract(case.pinned(goal.f), least), hints=tuple(anchors))
    return Target(
        problem,
        excess,
        written,
        () if gaps else points,
        distance_from(problem, points, gaps),
        least,
        () if inside else tuple(anchors),
        proof,
    )


def shape_of(problem: Problem, written: Node, case: Case) -> tuple[tuple[Point, ...], list[Node], list[Point]]:
    """The single points of a target, the distance to each other part, and a point of every part."""
    points, spans, gaps, anchors = list[Point](), _spans(written), list[Node](), list[Point]()
    for part in _parts(written):
        if not is_family(part):
            points += _points(problem, part, case)
            continue
        found, sphere = families(problem, part, case), distance_to_sphere(problem, part)
        points += [own.point for own in found if not own.free and not sphere]
        gaps += [sphere] if sphere else [distance_to(problem, own, case) for own in found if own.free]
        anchors += [point for own in found if own.free for point in members_of(own, case)]
    if not points and not spans and not anchors:
        raise InputError("the target is empty")
    gaps += [apply("max", ZERO, *_overshoots(problem.params[0], span)) for span in spans]
    return tuple(points), gaps, [*points, *anchors, *[(_inner(span, case),) for span in spans]]


def distance_from(problem: Problem, points: Iterable[Point], others: Iterable[Node]) -> Node:
    """To the nearest of these points and of the parts at the other distances."""
    return apply("min", *map(problem.distance, points), *others)


def _parts(written: Node) -> tuple[Node, ...]:
    return written.args if written.op == "union" else (written,)


def _spans(written: Node) -> list[Node]:
    return [part for part in _parts(written) if part.op == "interval"]


def _overshoots(x: Node, span: Node) -> list[Node]:
    low, high = map(canonical, span.args)
    return [subtract(*pair) for pair in ((low, x), (x, high)) if not any(map(infinite, pair))]


def _inner(span: Node, case: Case) -> Node:
    return Cell(*[resolved(end, case) for end in span.args]).inner()


def _points(problem: Problem, written: Node, case: Case) -> tuple[Point, ...]:
    if written.op == "interval" and len(problem.params) == 1 and isinstance(problem.metric, str):
        return ()
    members = written.args if written.op == "set" else (written,)
    points = [coordinates(member) for member in members]
    if not written.ops.isdisjoint(("interval", "setof", "cartesian", "union")):
        raise NoMethod("the distance to the set {} was not found", written)
    if any(len(point) != len(problem.params) for point in points) or not written.free.isdisjoint(problem.params):
        raise InputError(f"the target must give a value to each of {', '.join(map(plain, problem.params))}")
    if not case.defines(written):
        raise _refuse(f"the target {plain(written)} is not real", case)
    return tuple(tuple(resolved(coordinate, case) for coordinate in point) for point in points)


def _only_minimizer(problem: Problem, goal: Goal, case: Case) -> Node:
    found = survey(goal, case)
    best = [candidate for candidate in winners(found, case) if candidate.attained]
    if found.partial:
        raise NoMethod("the minimizer was not shown to be unique; give a target")
    if not best:
        raise _refuse("the risk has no minimizer to take as the target", case)
    first = best[0].members[0]
    if any(not is_same(member, first, case) for candidate in best for member in candidate.members):
        (members,) = with_indices([as_set(best, case)], problem.risk)
        raise _refuse(f"the minimizers are {plain(members)}: give one, or a set of them, as the target", case)
    if any(candidate.free for candidate in best):
        raise NoMethod("the minimizer was not shown to be unique; give a target")
    return bundled([tidied(coordinate, case) for coordinate in first])


def is_same(left: Point, right: Point, case: Case) -> bool:
    return all(case.compare(a, resolved(b, case)) == 0 for a, b in zip(left, right, strict=True))


def _not_a_minimizer(problem: Problem, values: dict[Node, Node], least: Node) -> InputError:
    here, there = (plain(canonical(substitute(node, values))) for node in (problem.risk, least))
    return InputError(f"the target is not a minimizer: at {named(values)} the risk is {here}, less than {there}")


def _check_minimum(problem: Problem, goal: Goal, least: Node, case: Case) -> tuple[Proof, ...]:
    claim = make("ge", problem.risk, least)
    try:
        found = survey(goal, case)
    except NoMethod:
        facts = case.facts + goal.region
        if proof := within(remaining() / 2, lambda: prove(claim, facts, rounds=3)):
            return (proof,)
        if refutation := counterexample(claim, facts):
            raise _not_a_minimizer(problem, dict(refutation.witness), least) from None
        raise
    for candidate in found.candidates:
        if case.compare(candidate.value, least) < 0:
            if values := violation(claim, goal, candidate, case):
                raise _not_a_minimizer(problem, values, least)
            raise NoMethod("the target was not shown to be a minimizer")
    return found.steps


def _check_level(problem: Problem, goal: Goal, least: Node, points: list[Point], written: Node, case: Case) -> None:
    """The whole of a set must be minimizers."""
    level = all(case.compare(resolved(problem.at(goal.f, point), case), least) == 0 for point in points)
    for family in (
        own for part in _parts(written) if level and is_family(part) for own in families(problem, part, case)
    ):
        inside = given((*case.facts, *family.where))
        is_inside = all(inside.knows(problem.at(c, family.point)) for c in goal.region)
        if not is_inside or not inside.vanishes(subtract(problem.at(goal.f, family.point), least)):
            raise NoMethod("the target was not shown to hold only minimizers")
    for span in _spans(written):
        within_span = guarded((make("in", problem.params[0], span),), case.facts)
        outside = survey(Goal(ONE, goal.variables, (*within_span, make("not", all_of(goal.region)))), case)
        level = level and not outside.candidates
        highest = survey(Goal(negate(goal.f), goal.variables, within_span), case).candidates if level else ()
        level = level and all(case.compare(negate(candidate.value), least) == 0 for candidate in highest)
    if not level:
        raise _refuse("the target holds points that are not minimizers", case)
