"""What each step rests on. Steps are judged apart, so only here is it known whether their premises hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Literal, NamedTuple

from symverify.core.status import FLAGGED, RAISED, VERIFIED, Status
from symverify.engine.step import Place, Step, Theorem, seen_from

Standing = Literal["stated", "claimed", "guarded"]


class Origin(NamedTuple):
    """The rows that a fact came from, and what they must be for it to count.

    A `stated` fact is a hypothesis or a definition. A proof from a `claimed` one is conditional until its rows are
    proved. A `guarded` one may not mean what it was read as, so it counts only if its rows are verified.
    Those of its rows that are `given` are stated in any case, as the definition is with which a chain begins.
    One that has no rows has the `place` of its sentence or directive, unless it is a convention.
    """

    rows: Sequence[int] = ()
    standing: Standing = "stated"
    given: Sequence[int] = ()
    place: Place | None = None

    @property
    def claims(self) -> list[int]:
        return [] if self.standing == "stated" else [row for row in self.rows if row not in self.given]


class Outline(NamedTuple):
    """A theorem, with the rows of the claims in its statement and in its proof."""

    title: str
    conclusions: Sequence[int]
    proof: Sequence[int]


def grounds(origins: Sequence[Origin], used: Sequence[int], *, restates: int | None) -> list[Origin]:
    """The origins of the facts at these positions. To repeat one line that is not verified verifies nothing."""
    found = {position: origins[position] for position in used if position < len(origins)}
    return [
        Origin(list(o.rows), "guarded" if i == restates and len(o.rows) == 1 else o.standing, list(o.given), o.place)
        for i, o in found.items()
        if o.rows or o.place
    ]


def resolved(steps: Mapping[int, Step], grounds: Mapping[int, Sequence[Origin]]) -> dict[int, Step]:
    """The judged steps, in the light of those that they rest on, which must be among them."""
    order = TopologicalSorter({row: [r for origin in origins for r in origin.rows] for row, origins in grounds.items()})
    found = dict(steps)
    with suppress(CycleError):
        order.prepare()
    waiting = set(grounds)
    while ready := order.get_ready():
        for row in waiting.intersection(ready):
            found[row] = _supported(steps[row], grounds[row], found)
        waiting.difference_update(ready)
        order.done(*ready)
    for row in waiting:
        found[row] = _withdrawn(steps[row], "the argument for it is circular")
    return found


def _supported(step: Step, origins: Sequence[Origin], found: Mapping[int, Step]) -> Step:
    rows = sorted({row for origin in origins for row in origin.rows})
    places = sorted({Place(*origin.place) for origin in origins if origin.place})
    step = replace(step, follows_from=tuple(found[row].place for row in rows), stated_at=tuple(places))
    claimed = [found[row] for row in rows if any(row in origin.claims for origin in origins)]
    if step.status in RAISED:
        slips = [premise for premise in claimed if premise.status in FLAGGED]
        return _withdrawn(step, f"it fails with the slip at {_named(slips, step)}") if slips else step
    if step.status not in VERIFIED:
        return step
    guards = [found[row] for origin in origins if origin.standing == "guarded" for row in origin.claims]
    if unverified := [premise for premise in guards if premise.status not in VERIFIED]:
        return _withdrawn(step, f"it follows only from {_named(unverified, step)}, which is not verified")
    if unproved := [premise for premise in claimed if premise.status is not Status.PROVED]:
        lead = f"{step.message}, and if" if step.status is Status.CONDITIONAL else "holds if"
        return replace(step, status=Status.CONDITIONAL, message=f"{lead} the step at {_named(unproved, step)} does")
    return step


def _withdrawn(step: Step, message: str) -> Step:
    return replace(step, status=Status.UNDECIDED, message=message, details=(), rule="", repair=None, assume="")


def _named(premises: list[Step], step: Step) -> str:
    return seen_from(step.file, (premise.place for premise in premises))


def theorem(outline: Outline, steps: Mapping[int, Step]) -> Theorem:
    """A theorem whose conclusions follow is open at the unverified steps that they rest on, and else at all of them."""
    conclusions = [steps[row] for row in outline.conclusions]
    by_place = {step.place: step for step in steps.values()}
    reached: dict[Place, Step] = {}
    pending = list(conclusions)
    if any(step.status not in VERIFIED for step in conclusions):
        pending += [steps[row] for row in outline.proof]
    while pending:
        step = pending.pop()
        if step.place not in reached:
            reached[step.place] = step
            pending += [by_place[place] for place in step.follows_from]
    claims = {steps[row].place for row in (*outline.conclusions, *outline.proof)}
    unsettled = [
        place
        for place, step in sorted(reached.items())
        if step.status not in VERIFIED and (place in claims or step.status is not Status.ASSUMED)
    ]
    statuses = {step.status for step in conclusions}
    status = Status.PROVED if statuses == {Status.PROVED} else Status.CONDITIONAL
    return Theorem(
        outline.title, conclusions[0].place, status if statuses <= VERIFIED else Status.UNDECIDED, (*unsettled,)
    )
