"""A checked derivation as a chapter. The author's reasons are shown, and the machine's proofs are not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from symverify.core.figure import Figure
from symverify.core.proof import Phrase, say
from symverify.core.status import Status
from symverify.engine.derivation import Chain, Claim, Item, Premise, Section, Table
from symverify.solutions.blocks import Block, Directive, Grid, Heading, Paragraph, Picture, framed, joined, sentence
from symverify.solutions.counterexamples import counterexample
from symverify.solutions.displays import Line, display
from symverify.solutions.problems import suppositions
from symverify.solutions.wording import Wording, bounded
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import Node

_CAVEATS = {Status.NUMERIC: "checked numerically, not proved", Status.UNDECIDED: "not verified"}


def chapter(derivation: Section, exercise: bool) -> Iterator[Block]:
    for claim in derivation.claims:
        if claim.status == Status.REFUTED:
            fault = "is true, but is presented as a mistake" if claim.mistake else "is false"
            raise InputError(
                f"{claim.place.file}:{claim.place.line}: {plain(claim.formula)} {fault}, so nothing was written"
            )
    yield from _items(derivation.items, 1, exercise)


def _items(items: Sequence[Item], level: int, exercise: bool) -> Iterator[Block]:
    for kind, run in groupby(items, type):
        group = list(run)
        if kind is Premise:
            yield from suppositions(
                [formula for item in group if isinstance(item, Premise) for formula in item.formulas]
            )
        elif kind is Claim and not exercise:
            yield from _claims([item for item in group if isinstance(item, Claim)])
        else:
            for position, item in enumerate(group):
                yield from _item(item, level, exercise, first=not position)


def _item(item: Item, level: int, exercise: bool, first: bool) -> Iterator[Block]:
    if isinstance(item, Section):
        yield Heading(min(level, 3), framed(f"{item.kind}: ", item.title, "") if item.kind else item.title)
        yield from _items(item.items, level + 1, exercise)
    elif isinstance(item, Phrase):
        yield Paragraph(item, "" if first else " ")
    elif exercise and isinstance(item, Claim | Chain):
        yield from _task(item)
    elif isinstance(item, Chain):
        links = item.links
        given = tuple(dict.fromkeys(fact for link in links for fact in link.given))
        formula = Node("and", tuple(link.formula for link in links), style="chain")
        yield from display(Line(formula, tuple(map(_note, links)), bounded(given)))
    elif isinstance(item, Table) and not exercise:
        yield Grid(tuple(tuple(say("{}", cell) for cell in row) for row in (item.header, *item.rows)))
    elif isinstance(item, Figure) and not exercise:
        yield Picture(item)


def _claims(claims: Sequence[Claim]) -> Iterator[Block]:
    for mistaken, run in groupby(claims, lambda claim: claim.mistake):
        if not mistaken:
            yield from display(*[Line(claim.formula, (_note(claim),), bounded(claim.given)) for claim in run])
            continue
        for claim in run:
            yield from _mistake(claim)


def _note(claim: Claim) -> Phrase:
    caveat = say(_CAVEATS.get(claim.status, ""))
    return joined((Phrase(claim.reason.template.removesuffix("."), claim.reason.terms), caveat), "; ")


def _mistake(claim: Claim) -> Iterator[Block]:
    refuted = claim.status == Status.PROVED and claim.verdict is not None
    yield Paragraph(say("It is not true in general that"), "Warning.")
    yield Directive("expect-false" if refuted else "ignore")
    yield from display(Line(claim.formula, given=bounded(claim.given)))
    yield Paragraph(sentence(claim.reason))
    if refuted and claim.verdict is not None:
        yield from counterexample(claim.verdict, Wording((claim.formula, *claim.facts)))
    else:
        yield Paragraph(say("No counterexample was confirmed."))


def _task(item: Claim | Chain) -> Iterator[Block]:
    """A claim as an exercise. Of a chain only the two ends are left."""
    links = item.links if isinstance(item, Chain) else (item,)
    signs = {link.formula.op for link in links} - {"eq"}
    formula, mistake = links[0].formula, links[0].mistake
    if links[1:] and (len(signs) < 2 or signs in ({"le", "lt"}, {"ge", "gt"})):
        sign = max(signs, default="eq")
        formula = Node(
            sign,
            (formula.args[0], links[-1].formula.args[1]),
            next(link.formula.name for link in links if link.formula.op == sign),
        )
    elif links[1:]:
        formula = Node("and", tuple(link.formula for link in links), style="chain")
    yield Paragraph(say("Find a counterexample to" if mistake else "Show that"), "Exercise.")
    if mistake:
        yield Directive("expect-false" if links[0].status == Status.PROVED else "ignore")
    yield from display(Line(formula, given=bounded(fact for link in links for fact in link.given)))
