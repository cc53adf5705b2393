"""The relation signs of a formula, each with its two sides and its row in the report."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache  # noqa: TID251 (reading a note is no question)
from typing import NamedTuple

from symverify.core.status import Status
from symverify.documents.document import Formula
from symverify.engine.step import Step
from symverify.notes.context.idioms import by_squares, with_arrays
from symverify.notes.tasks import Entry
from symverify.syntax import latex
from symverify.syntax.latex import Notation, Side, Statement
from symverify.syntax.latex.display_data import relate
from symverify.syntax.tree import EULER, PI, Node

# Nobody subtracts 3.14 from 1.
_CHANCE_PI = re.compile(r"(?<![\d.])1 ?- ?\\pi(?![a-z_(])")
# Whatever p was before, "p(x) =" is no product.
_SIGNATURE = re.compile(r" ?\\?([a-zA-Z]+) ?\( ?\\?[a-zA-Z]+ ?(?:, ?\\?[a-zA-Z]+ ?)*\) ?&? ?:?=")


class Link(NamedTuple):
    """`node` is None if a side was not read, and then `problem` says why. `text` is the LaTeX that was read."""

    statement: Statement
    position: int
    step: Step
    node: Node | None
    problem: str
    text: str

    def final(self, status: Status, message: str) -> Entry:
        return Entry(replace(self.step, status=status, message=message), None, self.node)


class Loose(NamedTuple):
    """The end of a chain, which the next display may carry on."""

    side: Side
    text: str


def read(formula: Formula, notation: Notation) -> tuple[Statement, ...]:
    if _CHANCE_PI.search(formula.text):
        notation = replace(notation, values=notation.values | {"pi"})
    if (defined := _SIGNATURE.match(formula.text)) and defined[1] in notation.values:
        notation = replace(notation, functions=notation.functions | {defined[1]}, values=notation.values - {defined[1]})
    # Most inline formulas are one name, and the same few names again and again.
    statements = _read(formula.text, notation if "(" in formula.text or len(formula.text) > 12 else _bare(notation))
    if named := _constants_as_names(statements):
        return _read(formula.text, replace(notation, values=notation.values | named))
    return statements


def _constants_as_names(statements: tuple[Statement, ...]) -> set[str]:
    """A π or an e that is set equal to something variable is a proportion or a residual."""
    starts = (statement.step(0) for statement in statements if statement.signs)
    equations = (link.args for link in starts if link is not None and link.op in ("eq", "define"))
    return {left.name for left, right in equations if left in (EULER, PI) and right.free}


@lru_cache(maxsize=256)
def _bare(notation: Notation) -> Notation:
    special = {"e", "pi", "E", "P", "T", "Gamma", "B", "O", "d", "V", "N"}
    return Notation(notation.functions & special, notation.values & special, literal=notation.literal)


@lru_cache(maxsize=4096)
def _read(text: str, notation: Notation) -> tuple[Statement, ...]:
    return latex.read(text, notation)


def links(formula: Formula, statements: tuple[Statement, ...], loose: Loose | None = None) -> Iterator[Link]:
    for statement in statements:
        for position, sign in enumerate(statement.signs):
            left, right = statement.sides[position : position + 2]
            step = formula.step(left.span[0], sign.span[0], right.span[1])
            text, node = formula.text[left.span[0] : right.span[1]], statement.step(position)
            if loose is not None and statement is statements[0] and position == 0 and is_missing(left):
                left, text = loose.side, f"{loose.text} {text}"
                node = relate(sign.op, sign.name, left.node, right.node) if left.node and right.node else None
            error = left.error or right.error
            problem = formula.problem or (error.message if error else "")
            meant = None if problem or node is None else with_arrays(by_squares(node))
            yield Link(statement, position, step, meant, problem, text)


def is_missing(side: Side) -> bool:
    return side.span[0] >= side.span[1]


def loose_end(formula: Formula, statements: tuple[Statement, ...]) -> Loose | None:
    chains = [statement for statement in statements if statement.link not in latex.QUALIFIERS]
    sides = [side for side in chains[-1].sides if not is_missing(side)] if chains and not formula.problem else []
    return Loose(sides[-1], formula.text[slice(*sides[-1].span)]) if sides else None
