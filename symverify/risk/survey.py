"""What every method of minimization returns: the places at which the infimum may lie."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from symverify.core.algebra import apply, canonical, subtract
from symverify.core.no_method import NoMethod
from symverify.core.parts import free_in
from symverify.core.proof import Proof
from symverify.prover.limits import infinite
from symverify.risk.parameter_cases import ANY, Case, Signs
from symverify.syntax.tree import FALSE, INFINITY, TRUE, Facts, Node, any_of, make, substitute, sym

Point: TypeAlias = tuple[Node, ...]


def index_for(x: Node) -> Node:
    """The index of a sequence or family of values of x. No user can write this name."""
    return sym(f"#{x.name}")


class Goal(NamedTuple):
    """The infimum of f over the variables, where the region's conditions hold.

    Each condition is defined where those before it hold, and f where all do. `hints` are points of interest.
    """

    f: Node
    variables: Point
    region: Facts = ()
    hints: tuple[Point, ...] = ()

    @property
    def has_constants(self) -> bool:
        return not free_in(self.f, *self.region) <= {*self.variables}

    def values(self, point: Point) -> dict[Node, Node]:
        return dict(zip(self.variables, point, strict=True))

    def at(self, term: Node, point: Point) -> Node:
        return canonical(substitute(term, self.values(point)))


@dataclass(frozen=True, slots=True)
class Candidate:
    """A point of the region at which f takes this value, or a family of points, or a sequence.

    In a family, `point` depends on `free` symbols that range over `where`, and `examples` are some of its members.
    A sequence is in the region for large `indices`, and f tends to the value as they grow, first to last.
    """

    value: Node
    point: Point
    indices: Point = ()
    free: Point = ()
    where: Facts = ()
    examples: tuple[Point, ...] = ()

    @property
    def attained(self) -> bool:
        return not self.indices

    @property
    def members(self) -> tuple[Point, ...]:
        return self.examples if self.free else (self.point,)

    def changed(self, change: Callable[[Node], Node]) -> Candidate:
        return replace(
            self,
            value=change(self.value),
            point=tuple(map(change, self.point)),
            where=tuple(map(change, self.where)),
            examples=tuple(tuple(map(change, point)) for point in self.examples),
        )

    def given(self, values: Mapping[Node, Node]) -> Candidate:
        return self.changed(lambda node: canonical(substitute(node, values)))


class Survey(NamedTuple):
    """The infimum is the least of the candidates' values, and every minimizer is among their points.

    If the survey is `partial`, only the first is promised.
    """

    candidates: tuple[Candidate, ...]
    steps: tuple[Proof, ...] = ()
    partial: bool = False

    def after(self, step: Proof) -> Survey:
        return union([Survey((), (step,)), self])


def union(surveys: Iterable[Survey]) -> Survey:
    parts = list(surveys)
    return Survey(
        tuple(dict.fromkeys(candidate for part in parts for candidate in part.candidates)),
        tuple(step for part in parts for step in part.steps),
        any(part.partial for part in parts),
    )


def order(left: Node, right: Node, case: Case) -> Signs:
    """The possible signs of left - right, with no new cases."""
    if left == right or infinite(left) or infinite(right):
        return frozenset((case.compare(left, right),))
    try:
        return case.possible(subtract(left, right))
    except NoMethod:
        return ANY


def contenders(candidates: Sequence[Candidate], beats: Callable[[Candidate, Candidate], bool]) -> list[Candidate]:
    kept: list[Candidate] = []
    for candidate in candidates:
        if not any(beats(other, candidate) for other in kept):
            kept = [*(other for other in kept if not beats(candidate, other)), candidate]
    return kept


def winners(survey: Survey, case: Case) -> list[Candidate]:
    """Those with the least value. This tells apart the cases in which they differ."""
    kept = contenders(survey.candidates, lambda a, b: order(a.value, b.value, case) == {-1})
    return contenders(kept, lambda a, b: case.compare(a.value, b.value) < 0)


class Least(NamedTuple):
    """`attained` is a condition on the constants, if it is known. The value comes from the `rivals`."""

    value: Node
    attained: Node | None
    rivals: list[Candidate]


def least(survey: Survey, case: Case) -> Least:
    """The infimum, as a `min` where that saves telling cases apart."""

    def beats(a: Candidate, b: Candidate) -> bool:
        signs = order(a.value, b.value, case)
        return signs == {-1} or (1 not in signs and (a.attained or not b.attained))

    kept = contenders(survey.candidates[::-1], beats)
    if not kept:
        return Least(INFINITY, FALSE, kept)
    values = [tidied(candidate.value, case) for candidate in kept]
    value = apply("min", *values) if values[1:] else values[0]
    reached = [make("le", own, value) for own, candidate in zip(values, kept, strict=True) if candidate.attained]
    return Least(value, TRUE if len(reached) == len(kept) else None if survey.partial else any_of(reached), kept)


def tidied(term: Node, case: Case) -> Node:
    """The shorter of a term and its normal form."""
    term = case.pinned(term)
    if term.op in ("tuple", "set", "union", "interval"):
        return term.map(lambda part: tidied(part, case))
    return min(term, case.simplify(term), key=lambda node: node.size)


def is_explicit(node: Node) -> bool:
    """Whether it has no zero that is known only to exist for each value of the constants."""
    return "zero" not in node.ops or not any(part.op == "zero" and part.free for part in node.walk())


def pruned(found: Sequence[Candidate], case: Case) -> tuple[Candidate, ...]:
    """Without those that a number shows to be too high."""

    def beats(a: Candidate, b: Candidate) -> bool:
        return not subtract(a.value, b.value).free and order(a.value, b.value, case) == {-1}

    return tuple(contenders(found, beats))
