"""A derivation as data: what the author stated and, once it is checked, what was found."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from symverify.core.proof import Phrase
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.engine.step import Step
from symverify.syntax.tree import Facts, Node

if TYPE_CHECKING:
    from symverify.core.figure import Figure

_TURNED = {Status.REFUTED: Status.PROVED, Status.PROVED: Status.REFUTED}


@dataclass(frozen=True, slots=True)
class Premise:
    """Hypotheses, or definitions (each a `define` node), in force to the end of the section."""

    formulas: Facts
    place: Step


@dataclass(frozen=True, slots=True)
class Claim:
    """A formula as it is shown, and every hypothesis in force, of which `given` hold for this claim alone.

    `reason` is the author's, and may be empty. A `mistake` is meant to be false. If a tool has `computed` the left
    side, that side is only a name, and the tool's value is compared with the right side. `verdict` is about the
    formula, so a mistake that is as expected has a refuted one, with its counterexample. It is None until checked.
    A lemma has a `name`, and a claim may be `using` earlier lemmas. One that is `worked` is printed with a solution.
    """

    formula: Node
    facts: Facts
    place: Step
    reason: Phrase
    given: Facts = ()
    mistake: bool = False
    computed: Verdict | None = None
    verdict: Verdict | None = None
    name: str = ""
    using: tuple[Claim, ...] = ()
    worked: bool = False

    @property
    def status(self) -> Status:
        """Proved if the formula is as true, or as false, as the author says."""
        if self.verdict is None:
            return Status.UNDECIDED
        if not self.mistake:
            return self.verdict.status
        return Status.UNDECIDED if self.verdict.undefined else _TURNED.get(self.verdict.status, Status.UNDECIDED)


@dataclass(frozen=True, slots=True)
class Chain:
    """Each link is a relation whose left side is the right side of the link before."""

    links: tuple[Claim, ...]


@dataclass(frozen=True, slots=True)
class Table:
    header: tuple[Node, ...]
    rows: tuple[tuple[Node, ...], ...]


@dataclass(frozen=True, slots=True)
class Task:
    """What a student is given of an exercise or of one of its parts."""

    wording: tuple[Phrase, ...]
    points: float = 0
    hints: tuple[Phrase, ...] = ()


@dataclass(frozen=True, slots=True)
class Section:
    """A scope. `kind` is "" for a plain section, or else "Example" or "Theorem". A whole derivation is one too.

    An "Exercise" and a "Part" have a `task`, and their items are its solution.
    """

    title: Phrase
    items: tuple[Item, ...] = ()
    kind: str = ""
    task: Task | None = None

    @property
    def points(self) -> float:
        """Its own, or else those of its parts together."""
        own = self.task.points if self.task else 0
        return own or sum(item.points for item in self.items if isinstance(item, Section))

    def walk(self) -> Iterator[Item]:
        """Every item in reading order, with sections and chains taken apart."""
        for item in self.items:
            yield from item.walk() if isinstance(item, Section) else item.links if isinstance(item, Chain) else (item,)

    @property
    def claims(self) -> list[Claim]:
        return [item for item in self.walk() if isinstance(item, Claim)]

    def map(self, change: Callable[[Claim], Claim]) -> Section:
        """This section with each claim changed, in reading order."""

        def changed(item: Item) -> Item:
            if isinstance(item, Chain):
                return Chain(tuple(map(change, item.links)))
            return item.map(change) if isinstance(item, Section) else change(item) if isinstance(item, Claim) else item

        return replace(self, items=tuple(map(changed, self.items)))


# A Phrase is a paragraph of prose.
Item: TypeAlias = "Phrase | Premise | Claim | Chain | Table | Figure | Section"
