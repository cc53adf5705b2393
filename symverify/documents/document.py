"""A note as a flat run of blocks, whatever its format."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from symverify.documents.macros import Macros
from symverify.documents.source import Origin, Source
from symverify.engine.step import Edit, Notice, Place, Step


@dataclass(frozen=True, slots=True)
class Prose:
    """Words without markup and with single spaces. A sentence runs on through formulas until a `Break`.

    Each reference is the word "[ref]", and `references` holds their labels in order. A cited work has an empty one.
    """

    text: str
    references: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Break:
    kind: Literal["paragraph", "item", "cell", "line"]


@dataclass(frozen=True, slots=True)
class Formula:
    """LaTeX without its delimiters and comments, and with the author's macros expanded.

    `environment` is the outer one without its star ("align"), or empty for dollars and brackets. `problem` says why
    the text is incomplete, such as a macro that never stops expanding; nothing may be concluded from it then.
    A display that `continues` is the rest of the display before it, after an `\\intertext`. Labels of every format
    stand in the text as `\\label{...}`.
    """

    text: str
    display: bool
    environment: str
    source: Source = field(repr=False)
    origins: tuple[Origin, ...] = field(repr=False)
    problem: str = ""
    continues: bool = False
    shift: int = field(default=0, repr=False)  # how far the formula has moved since its origins were noted

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of the source that gave `text[start:end]`."""
        end = max(end, start + 1)
        first = max(bisect_right(self.origins, (start + 1,)) - 1, 0)
        spans = [
            (origin.start + max(start - origin.offset, 0), min(origin.start + end - origin.offset, origin.end))
            if origin.typed
            else (origin.start, origin.end)
            for origin in self.origins[first : bisect_right(self.origins, (end,))]
        ]
        return min(low for low, _ in spans) + self.shift, max(high for _, high in spans) + self.shift

    def written(self, start: int, end: int) -> str:
        """What the author typed for `text[start:end]`."""
        return self.source.text[slice(*self.span(start, end))]

    def step(self, start: int, sign: int, end: int) -> Step:
        """The undecided row for the relation sign at offset `sign`, whose two sides span `text[start:end]`."""
        start, end = min(start, sign), max(end, sign + 1)
        sides = self.text[start:end]
        start, end = end - len(sides.lstrip()), start + len(sides.rstrip())
        low, high = self.span(start, end)
        line, column = self.source.position(self.span(sign, sign + 1)[0])
        (first_line, first_column), (last_line, end_column) = self.source.position(low), self.source.end(high)
        return Step(
            *(self.source.file, line, column, first_line, last_line, self.display, self.source.text[low:high]),
            first_column=first_column,
            end_column=end_column,
            sides=(self.text[start:sign], self.text[sign:end]),
        )

    @property
    def extent(self) -> tuple[Place, Place]:
        """Where it starts, and the place after its end."""
        source, (start, end) = self.source, self.span(0, len(self.text))
        return Place(source.file, *source.position(start)), Place(source.file, *source.end(end))

    def offset_of(self, step: Step) -> int | None:
        """Where the sides of one of its steps begin in its text."""
        left, sides = step.sides[0], "".join(step.sides)
        start = self.text.find(sides)
        while start >= 0 and self.step(start, start + len(left), start).place != step.place:
            start = self.text.find(sides, start + 1)
        return start if start >= 0 else None

    def edit_step(self, step: Step, start: int, end: int, text: str) -> Edit | None:
        """As `edit`, with offsets that count back from the end of a step."""
        first, length = self.offset_of(step), len("".join(step.sides))
        return (
            None
            if first is None or length + start < 0
            else self.edit(first + length + start, first + length + end, text)
        )

    def edit(self, start: int, end: int, text: str) -> Edit | None:
        """The change of the source that puts `text` for `self.text[start:end]`. None if a macro made some of that."""
        old = self.text[start:end]
        if not old:  # An insertion takes a character beside it along.
            is_after = start > 0 and self.written(start - 1, start) == self.text[start - 1]
            if is_after:
                return self.edit(start - 1, start, self.text[start - 1] + text)
            return self.edit(start, start + 1, text + self.text[start]) if start < len(self.text) else None
        low, high = self.span(start, end)
        if self.source.text[low:high].split() != old.split():
            return None
        return Edit(self.source.file, *self.source.position(low), *self.source.end(high), text)


@dataclass(frozen=True, slots=True)
class Directive:
    """A `symverify:` comment. `name` is its first word as typed, right or wrong, and `formula` is the rest."""

    name: str
    formula: Formula | None
    source: Source = field(repr=False)
    offset: int

    def notice(self, message: str) -> Notice:
        return self.source.notice(self.offset, message)


@dataclass(frozen=True, slots=True)
class Open:
    """The start of a scope. Scopes nest, and each has its `Close`.

    `kind` is "section", "frame", "quote", or in lower case the name of an environment or callout ("theorem", "proof",
    "alertblock", "warning"); one made by `\\newtheorem` goes by its printed name. Only a section has a `level`:
    0 for a chapter, 1 for a section or `#`, and so on. The blocks of the title come next, then a `Break`.
    A `run_in` scope starts with a word such as "Theorem." in a plain paragraph. Its end is not marked, so it lasts
    until the next such word, heading or end-of-proof sign.
    """

    kind: str
    title: str = ""
    level: int = 0
    label: str = ""
    run_in: bool = False


@dataclass(frozen=True, slots=True)
class Close:
    kind: str


Block = Prose | Break | Formula | Directive | Open | Close


@dataclass(frozen=True, slots=True)
class Document:
    """A note with all that it includes. `includes` pairs each including file with an included one."""

    file: str
    blocks: tuple[Block, ...]
    notices: tuple[Notice, ...] = ()
    includes: tuple[tuple[str, str], ...] = ()
    macros: Macros = field(default_factory=Macros, repr=False, compare=False)  # as they are at its end


class Formulas:
    """Those of some blocks, by their place."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        formulas = (block.formula if isinstance(block, Directive) else block for block in blocks)
        self._at = {f.extent[0]: f for f in formulas if isinstance(f, Formula) and f.origins}
        self._starts = sorted(self._at)

    def of(self, step: Step) -> Formula | None:
        at = bisect_right(self._starts, step.place)
        formula = self._at[self._starts[at - 1]] if at else None
        return formula if formula and step.place < formula.extent[1] and "".join(step.sides) in formula.text else None
