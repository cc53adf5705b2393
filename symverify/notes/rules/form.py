"""Runs the rules that need no judging on the formulas of a note."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module

from symverify.budget import within
from symverify.engine.step import Step
from symverify.notes.grade import grade
from symverify.notes.respelling import respelling
from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.syntax.latex import Notation
from symverify.syntax.printer import latex
from symverify.syntax.tree import Node

# Of two faults of one grade in a step, the earlier rule's is reported.
_NAMES = (
    "unpaired-bracket stray-operator rebound-index unused-index free-index idle-condition wrong-differential "
    "unused-argument repeated-term stray-symbol missing-transpose shape-mismatch norm-power standard-law "
    "standard-formula total-mass changed-copy"
)
RULES: dict[str, Callable[[Passage, Neighbours], Iterator[Fault]]] = {
    name: import_module(f"{__package__}.{name.replace('-', '_')}").find for name in _NAMES.split()
}
_SHORTEST, _LONGEST = 4, 5000
_SECONDS = 1


def faults(passages: Sequence[Passage], first: int = 0) -> Iterator[Step]:
    """A row for each fault in the formulas of a note, which come in their order, from the `first` on.

    One inside a step has the place and the text of that step, so that the report can keep the graver of the two.
    """
    for number, passage in enumerate(passages[first:], first):
        if not passage.silenced and not passage.formula.problem and _SHORTEST <= len(passage.formula.text) <= _LONGEST:
            yield from within(_SECONDS, partial(_rows, passage, Neighbours(passages, number))) or ()


def _rows(passage: Passage, neighbours: Neighbours) -> list[Step]:
    rows = []
    for rule, find in reversed(RULES.items()):
        for fault in find(passage, neighbours):
            if status := grade(rule, weak=fault.weak):
                row = replace(_row(passage, fault.at), status=status, message=fault.message, rule=rule)
                rows.append(_repaired(row, passage, *fault.repair) if fault.repair else row)
    return rows


def _repaired(row: Step, passage: Passage, old: Node, new: Node) -> Step:
    change = respelling(passage.formula.text, old, new, Notation())
    return replace(row, details=(f"did you mean {latex(new)}?",), repair=change and passage.formula.edit(*change))


def _row(passage: Passage, at: int) -> Step:
    for statement in passage.statements:
        for left, sign, right in zip(statement.sides, statement.signs, statement.sides[1:], strict=False):
            if left.span[0] <= at < right.span[1]:
                return passage.formula.step(left.span[0], sign.span[0], right.span[1])
    spans = (statement.span for statement in passage.statements)
    start, end = next(((low, high) for low, high in spans if low <= at < high), (at, at + 1))
    return passage.formula.step(start, at, end)
