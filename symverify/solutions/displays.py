"""Formulas set as aligned rows that fit the line, each with its reason."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symverify.core.proof import Phrase
from symverify.solutions.blocks import Display, Row
from symverify.solutions.widths import LETTER, LINE, broken, prose_width, width
from symverify.syntax.printer import latex
from symverify.syntax.printing.base import is_chain
from symverify.syntax.printing.tex import Latex
from symverify.syntax.tree import RELATIONS, Facts, Node

_PRINTER = Latex()
_INDENT = r"\quad "


@dataclass(frozen=True, slots=True)
class Line:
    """A formula that holds for `given`. A chain may have a note for each link, or one for all."""

    formula: Node
    notes: tuple[Phrase, ...] = ()
    given: Facts = ()


@dataclass
class _Chain:
    first: str
    links: list[str]
    notes: list[Phrase]
    qualifier: str = ""


def display(lines: Sequence[Line], stop: str = ".") -> Display:
    chains = [_chain(line) for line in lines]
    margin = max((width(chain.first) for chain in chains if _hangs(chain)), default=0.0)
    if any(margin + width(link) > LINE for chain in chains for link in chain.links) and margin > LINE / 4:
        margin = 0.0
    rows: list[Row] = []
    for position, chain in enumerate(chains, 1):
        own = list(_rows(chain, margin))
        rows += [*own[:-1], replace(own[-1], right=own[-1].right + (stop if position == len(chains) else ","))]
    return Display(tuple(_annotated(rows)))


def _chain(line: Line) -> _Chain:
    formula, qualifier = line.formula, ""
    if formula.op in ("forall", "exists"):
        qualifier = f"{_PRINTER.SIGNS[formula.op]} {_PRINTER.region(formula)}"
        formula = formula.args[0]
    if line.given:
        qualifier += r"\quad \text{for } " + r",\ ".join(map(latex, line.given))
    links = formula.args if is_chain(formula) else (formula,)
    if not all(link.op in RELATIONS and len(link.args) == 2 and link.args[1].op != "text" for link in links):
        return _Chain(latex(formula), [], list(line.notes[:1]), qualifier)
    texts = [f"{_PRINTER.sign(link)} {_PRINTER.side(link.args[1])}" for link in links]
    notes = [*line.notes, *[Phrase()] * (len(links) - len(line.notes))]
    return _Chain(_PRINTER.side(links[0].args[0]), texts, notes, qualifier)


def _hangs(chain: _Chain) -> bool:
    """Whether the first side leaves room for the rest beside it."""
    return bool(chain.links) and width(chain.first) + min(max(map(width, chain.links)), 0.7 * LINE) <= LINE


def _rows(chain: _Chain, margin: float) -> Iterator[Row]:
    room = LINE - margin
    hanging = bool(margin) and _hangs(chain)
    links, notes = chain.links, chain.notes
    if not any(note.template for note in notes[1:]) and width(" ".join(links)) <= room * 0.8:
        links, notes = [" ".join(links)] * bool(links), notes[:1]
    rows: list[Row] = []
    if not hanging and links and len(links) == 1 and width(chain.first) + width(links[0]) <= room:
        links = [f"{chain.first} {links[0]}"]
    elif not hanging:
        rows += [Row("", (_INDENT * 2 if i else "") + text) for i, text in enumerate(broken(chain.first, room - 2))]
    indent = _INDENT if rows else ""
    for link, note in zip(links, notes or [Phrase()], strict=False):
        first, *rest = broken(link, room - (2.5 if width(indent + link) > room else 0))
        rows += [
            Row(chain.first if hanging and not rows else "", indent + first),
            *(Row("", _INDENT * 2 + text) for text in rest),
        ]
        rows[-1] = replace(rows[-1], note=note)
    if not links and notes:
        rows[-1] = replace(rows[-1], note=notes[0])
    if chain.qualifier and width(rows[-1].right + chain.qualifier) <= room:
        rows[-1] = replace(rows[-1], right=f"{rows[-1].right} {chain.qualifier}")
    elif chain.qualifier:
        rows += [Row("", _INDENT + text) for text in broken(chain.qualifier, room - 2)]
    yield from rows


def _annotated(rows: list[Row]) -> Iterator[Row]:
    """Notes stand in a column on the right if they all fit there, and else each under its row."""
    margin = max(width(row.left) for row in rows)
    spare = LINE - margin - max(width(row.right) for row in rows) - 2
    if all(prose_width(row.note) * 0.92 <= spare for row in rows if row.note.template):
        yield from rows
        return
    for row in rows:
        yield replace(row, note=Phrase())
        if row.note.template:
            yield from (Row("", "", part) for part in _wrapped(row.note, LINE - margin - 3))


def _wrapped(note: Phrase, room: float) -> Iterator[Phrase]:
    """The note in brackets, line by line."""
    terms = iter(note.terms)
    line = Phrase()
    for word in f"({note.template})".split():
        own = Phrase(word, tuple(next(terms) for _ in re.findall(r"\{\}", word.replace("{{", "").replace("}}", ""))))
        if line.template and prose_width(line) + LETTER + prose_width(own) > room:
            yield line
            line = Phrase()
        line = Phrase(f"{line.template} {word}".lstrip(), line.terms + own.terms)
    yield line
