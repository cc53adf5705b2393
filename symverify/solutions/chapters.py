"""A checked derivation as a chapter. The author's reasons are shown, and the machine's proofs are not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from symverify.core.figure import Figure
from symverify.core.proof import Phrase, framed, joined, say
from symverify.core.status import Status
from symverify.engine.derivation import Chain, Claim, Item, Premise, Section, Table
from symverify.solutions.blocks import NEW, Block, Directive, Grid, Heading, Paragraph, Picture, sentence
from symverify.solutions.counterexamples import counterexample
from symverify.solutions.displays import Line, display
from symverify.solutions.problems import suppositions
from symverify.solutions.rewriting import chain
from symverify.solutions.values import definitions, entries, spelt_out
from symverify.solutions.wording import Wording, bounded
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import make

_OPENINGS: dict[type | None, str] = {Premise: "Then", Claim: "Also,", Chain: "Also,"}
_CAVEATS = {Status.NUMERIC: "checked numerically, not proved", Status.UNDECIDED: "not verified"}


def chapter(derivation: Section, exercise: bool) -> Iterator[Block]:
    for claim in derivation.claims:
        if claim.status == Status.REFUTED:
            fault = "is true, but is presented as a mistake" if claim.mistake else "is false"
            raise InputError(
                f"{claim.place.file}:{claim.place.line}: {plain(claim.formula)} {fault}, so nothing was written"
            )
    yield from _items((derivation if exercise else spelt_out(derivation)).items, 1, exercise)


def _items(items: Sequence[Item], level: int, exercise: bool) -> Iterator[Block]:
    before: type | None = None
    claims = Section(Phrase(), tuple(items)).claims
    for kind, run in groupby(items, type):
        group = list(run)
        if kind is Premise:
            yield from suppositions(
                [formula for item in group if isinstance(item, Premise) for formula in item.formulas]
            )
        elif kind in (Claim, Chain) and not exercise:
            yield from _for_the_checker(group, claims)
            yield from _steps([item for item in group if isinstance(item, Claim | Chain)], _OPENINGS.get(before, ""))
        else:
            yield from _for_the_checker(group, claims)
            yield from (block for item in group for block in _item(item, level, exercise))
        before = kind


def _item(item: Item, level: int, exercise: bool) -> Iterator[Block]:
    if isinstance(item, Section):
        yield Heading(min(level, 3), framed(f"{item.kind}: ", item.title, "") if item.kind else item.title)
        yield from _items(item.items, level + 1, exercise)
    elif isinstance(item, Phrase):
        yield Paragraph(item, NEW)
    elif isinstance(item, Claim | Chain):
        yield from _task(item)
    elif isinstance(item, Table):
        yield Grid(tuple(tuple(say("{}", cell) for cell in row) for row in (item.header, *item.rows)))
    elif isinstance(item, Figure) and not exercise:
        yield Picture(item)


def _for_the_checker(items: Sequence[Item], claims: Sequence[Claim]) -> Iterator[Directive]:
    """The entries of tables and the names of values, as far as other steps use them."""
    for item in items:
        facts = entries(item) if isinstance(item, Table) else definitions(item) if isinstance(item, Claim) else ()
        used = {plain(part) for claim in claims if claim is not item for part in claim.formula.walk()}
        for fact in facts:
            name = fact.args[0]
            if plain(name) in used or (isinstance(item, Table) and name.op == "index" and plain(name.args[0]) in used):
                # With the name first, R(h_1) = 0 would define R at every point.
                yield Directive("assume", fact.with_args(fact.args[::-1]) if name.op == "call" else fact)


def _steps(items: Sequence[Claim | Chain], opening: str) -> Iterator[Block]:
    """Claims share a display until one has a whole sentence for its reason, which then follows it."""
    lines: list[Line] = []
    for item, following in zip(items, (*items[1:], None), strict=True):
        if isinstance(item, Claim) and item.mistake:
            yield from _mistake(item)
            opening = "However,"
            continue
        remark = item.reason if isinstance(item, Claim) and _is_sentence(item.reason) else Phrase()
        lines.append(_line(item if isinstance(item, Chain) or not remark.template else replace(item, reason=Phrase())))
        joined_on = isinstance(following, Claim) and not following.mistake and _standing(following) == _standing(item)
        if remark.template or not joined_on:
            directive, _ = _standing(item)
            yield Paragraph(say(opening))
            yield from [Directive(directive)] * bool(directive)
            yield from (*display(*lines), Paragraph(sentence(remark)))
            lines, opening = [], "Also,"


def _standing(item: Claim | Chain) -> tuple[str, bool]:
    """The directive for a step, and whether it has conditions. What rests on a tool's data cannot be demanded."""
    links = item.links if isinstance(item, Chain) else (item,)
    first, conditional = links[0], any(link.given for link in links)
    if all(link.status == Status.PROVED and link.computed is None for link in links):
        return "check", conditional
    name = first.formula.args[0] if first.computed is not None and first.formula.args else None
    unexplained = name is not None and name.op == "call" and all(name.args[0] not in fact.free for fact in first.facts)
    return "ignore" * unexplained, conditional


def _is_sentence(reason: Phrase) -> bool:
    return reason.template[:1].isupper() and (reason.template.endswith(".") or len(reason.template.split()) > 3)


def _line(item: Claim | Chain) -> Line:
    links = item.links if isinstance(item, Chain) else (item,)
    formula = chain(*(link.formula for link in links)) if links[1:] else links[0].formula
    given = bounded(fact for link in links for fact in link.given)
    return Line(Wording(()).term(formula), tuple(map(_note, links)), given)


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
    """A claim as an exercise. Of a chain only the two ends are left, if they can be compared."""
    line, first = replace(_line(item), notes=()), item.links[0] if isinstance(item, Chain) else item
    if isinstance(item, Chain):
        signs = {link.formula.op for link in item.links} - {"eq"}
        if signs <= {"le", "lt"} or signs <= {"ge", "gt"}:
            line = replace(
                line, formula=make(max(signs, default="eq"), first.formula.args[0], item.links[-1].formula.args[1])
            )
    yield Paragraph(say("Find a counterexample to" if first.mistake else "Show that"), "Exercise.")
    if first.mistake:
        yield Directive("expect-false" if first.status == Status.PROVED else "ignore")
    yield from display(line)
