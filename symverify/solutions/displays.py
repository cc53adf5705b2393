"""Formulas set as aligned rows that fit the line, each with its reason."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symverify.core.proof import Phrase, framed, say
from symverify.solutions.blocks import Block, Display, Paragraph, Row, sentence
from symverify.solutions.widths import LINE, broken, prose_width, width
from symverify.syntax.printer import latex
from symverify.syntax.printing.base import is_chain
from symverify.syntax.printing.tex import Latex
from symverify.syntax.tree import RELATIONS, Facts, Node

_PRINTER = Latex()
_INDENT = r"\quad "
_GUTTER = 1.5
_MARK = 3.0


@dataclass(frozen=True, slots=True)
class Line:
    """A formula that holds for `given`. A chain may have a note for each link, or one for all."""

    formula: Node
    notes: tuple[Phrase, ...] = ()
    given: Facts = ()


@dataclass(frozen=True, slots=True)
class _Chain:
    """A line in LaTeX: its first side, each sign with the side after it, and the words that end it."""

    first: str
    links: tuple[str, ...]
    notes: tuple[Phrase, ...]
    qualifier: str


def display(*lines: Line, stop: str = ".") -> Iterator[Block]:
    """One aligned display. A note that does not fit beside its row is marked there, and follows as a sentence."""
    chains = [chain for line in lines for chain in _chains(line)]
    room = LINE - _MARK if any(note.template for line in lines for note in line.notes) else LINE
    margin = _margin(chains, room)
    rows: list[Row] = []
    for position, chain in enumerate(chains, 1):
        *upper, last = _rows(chain, margin, room - margin)
        rows += [*upper, replace(last, right=last.right + (stop if position == len(chains) else ","))]
    spare = LINE - margin - max(width(row.right) for row in rows) - _GUTTER
    long = dict.fromkeys(row.note for row in rows if row.note.template and not _fits(row.note, spare))
    marks = {note: f"({chr(ord('a') + position % 26)})" for position, note in enumerate(long)}
    if marks and len(lines) == 1 and len(lines[0].notes) == 1:
        yield Display(tuple(replace(row, note=Phrase()) for row in rows))
        yield Paragraph(sentence(lines[0].notes[0]))
        return
    yield Display(tuple(replace(row, note=say(marks[row.note])) if row.note in marks else row for row in rows))
    yield from (Paragraph(framed(f"{mark} ", sentence(note), "")) for note, mark in marks.items())


def _fits(note: Phrase, spare: float) -> bool:
    """A formula in a note would be taken for a step of the display."""
    related = any(isinstance(term, Node) and not RELATIONS.isdisjoint(term.ops) for term in note.terms)
    return not related and prose_width(note) <= spare


def _chains(line: Line) -> list[_Chain]:
    """Several statements share a row if they are short."""
    if line.formula.op != "and" or is_chain(line.formula):
        return [_chain(line)]
    first, *rest = line.formula.args
    beside = "".join(rf", \qquad {latex(part)}" for part in rest)
    chain = _chain(replace(line, formula=first))
    if chain.links and width(latex(first) + beside + chain.qualifier) < 0.7 * LINE:
        return [replace(chain, links=(*chain.links[:-1], chain.links[-1] + beside))]
    return [chain, *(_chain(Line(part, given=line.given)) for part in rest)]


def _chain(line: Line) -> _Chain:
    formula, qualifier = line.formula, ""
    if formula.op in ("forall", "exists"):
        qualifier = f"{_PRINTER.SIGNS[formula.op]} {_PRINTER.region(formula)}"
        formula = formula.args[0]
    if line.given:
        word = "for" if all(fact.ops.isdisjoint(("call", "to", "E", "order")) for fact in line.given) else "if"
        qualifier += rf"\quad \text{{{word} }} " + re.sub("^-", "{-}", r",\ ".join(map(latex, line.given)))
    links = formula.args if is_chain(formula) else (formula,)
    if not all(link.op in RELATIONS and len(link.args) == 2 and link.args[1].op != "text" for link in links):
        return _Chain(latex(formula), (), line.notes[:1], qualifier)
    texts = tuple(f"{_PRINTER.sign(link)} {_PRINTER.side(link.args[1])}" for link in links)
    return _Chain(_PRINTER.side(links[0].args[0]), texts, line.notes, qualifier)


def _margin(chains: Sequence[_Chain], room: float) -> float:
    """The widest first side that leaves room for what is aligned after it. A wider one gets a row to itself."""
    widest = max((width(link) for chain in chains for link in (*chain.links, chain.qualifier)), default=0.0)
    firsts = (width(chain.first) for chain in chains if chain.links)
    return max((first for first in firsts if first + widest <= room or first <= room / 4), default=0.0)


def _rows(chain: _Chain, margin: float, room: float) -> list[Row]:
    links, notes = chain.links, chain.notes
    if len(notes) < 2 and links and width(" ".join(links)) <= room * 0.8:
        links = (" ".join(links),)
    hanging = bool(links) and width(chain.first) <= margin
    if not hanging and len(links) == 1 and width(chain.first + links[0]) <= room:
        links, rows = (f"{chain.first} {links[0]}",), []
    else:
        rows = [] if hanging else _continued(chain.first, room)
    indent = _INDENT if rows else ""
    for link, note in zip(links, (*notes, *[Phrase()] * len(links)), strict=False):
        first, *rest = _continued(indent + link, room)
        rows += [replace(first, left=chain.first if hanging and not rows else ""), *rest]
        rows[-1] = replace(rows[-1], note=note)
    if chain.qualifier and width(rows[-1].right + chain.qualifier) <= room:
        rows[-1] = replace(rows[-1], right=f"{rows[-1].right} {chain.qualifier}")
    elif chain.qualifier:
        rows += _continued(chain.qualifier, room)
    if notes and not links:
        rows[-1] = replace(rows[-1], note=notes[0])
    return rows


def _continued(text: str, room: float) -> list[Row]:
    first, *rest = [text] if width(text) <= room else broken(text, room - 2)
    return [Row("", first), *(Row("", _INDENT * 2 + line) for line in rest)]
