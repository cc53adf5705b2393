"""A checked derivation as a chapter. The author's reasons are shown, and the machine's proofs are not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from symverify.core.figure import Figure
from symverify.core.parts import chained
from symverify.core.proof import Phrase, joined, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.engine.derivation_record import Chain, Claim, Item, Premise, Section, Table
from symverify.solutions.blocks import NEW, Block, Directive, Grid, Paragraph, Picture, sentence
from symverify.solutions.counterexamples import counterexample
from symverify.solutions.displays import Line, display
from symverify.solutions.problems import suppositions, unknown
from symverify.solutions.reports import worked
from symverify.solutions.sheets import has_exercises, heading, led, numbered, posed, sheet
from symverify.solutions.values import definitions, entries, spelt_out
from symverify.solutions.wording import Wording, bounded
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import EXTREMA, Node, make

_OPENINGS: dict[type | None, str] = {Premise: "Then"}
_CAVEATS = {Status.NUMERIC: "checked numerically, not proved", Status.UNDECIDED: "not verified"}


def chapter(derivation: Section, exercise: bool) -> Iterator[Block]:
    """With `exercise`, the sheet without its answers. Raises InputError if a claim is false."""
    for claim in derivation.claims:
        if claim.status == Status.REFUTED:
            fault = "is true, but is presented as a mistake" if claim.mistake else "is false"
            raise InputError(
                f"{claim.place.file}:{claim.place.line}: {plain(claim.formula)} {fault}, so nothing was written"
            )
    is_sheet = has_exercises(derivation)
    if is_sheet:
        derivation = numbered(derivation)
    if exercise:
        yield from sheet(derivation.items) if is_sheet else _tasks(derivation.items, 1)
    else:
        yield from _items(spelt_out(derivation).items, 1, False)


def _items(items: Sequence[Item], level: int, posed_above: bool) -> Iterator[Block]:
    """The hypotheses of an exercise are in its wording, so they are `posed_above` and only the checker is told."""
    before: type | None = None
    claims = Section(Phrase(), tuple(items)).claims
    for kind, run in groupby(items, _kind):
        group = list(run)
        if kind is Premise:
            yield from suppositions(_formulas(group), silently=posed_above)
        elif kind is Claim:
            yield from _for_the_checker(group, claims)
            yield from _steps([item for item in group if isinstance(item, Claim | Chain)], _OPENINGS.get(before, ""))
        else:
            yield from _for_the_checker(group, claims)
            yield from (block for item in group for block in _item(item, level, posed_above))
        before = kind


def _kind(item: Item) -> type:
    """Claims and chains are of one kind."""
    if isinstance(item, Claim) and item.worked:
        return Verdict
    return Claim if isinstance(item, Chain) else type(item)


def _formulas(items: Sequence[Item]) -> list[Node]:
    return [formula for item in items if isinstance(item, Premise) for formula in item.formulas]


def _item(item: Item, level: int, posed_above: bool) -> Iterator[Block]:
    if isinstance(item, Section):
        yield heading(item, level)
        if item.task is not None:
            yield from posed(item.task)
        body = list(_items(item.items, level + 1, posed_above or item.task is not None))
        yield from led(body, "Solution.") if item.task is not None else body
    elif isinstance(item, Phrase):
        yield Paragraph(item, NEW)
    elif isinstance(item, Claim) and item.verdict is not None:
        yield from worked(item.verdict, item.given)
    elif isinstance(item, Table):
        yield Grid(tuple(tuple(say("{}", cell) for cell in row) for row in (item.header, *item.rows)))
    elif isinstance(item, Figure):
        yield Picture(item)


def _tasks(items: Sequence[Item], level: int) -> Iterator[Block]:
    """A chapter as a sheet: its hypotheses, tables and claims. The prose is left out, since it may tell the answers."""
    claims = Section(Phrase(), tuple(items)).claims
    for _, run in groupby(items, type):
        group = list(run)
        yield from suppositions(_formulas(group))
        for item in group:
            if isinstance(item, Claim | Chain):
                yield from _task(item)
            elif isinstance(item, Table):
                yield from (*_for_the_checker([item], claims), *_item(item, level, False))
            elif isinstance(item, Section) and any(map(_is_asked, item.claims)):
                yield from (heading(item, level), *_tasks(item.items, level + 1))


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
        joined_on = isinstance(item, Claim) and isinstance(following, Claim) and not following.mistake
        joined_on = joined_on and following is not None and _standing(following) == _standing(item)
        if remark.template or not joined_on:
            directive, _ = _standing(item)
            yield Paragraph(say(opening))
            if directive:
                yield Directive(directive)
            runs_on = (
                not remark.template
                and following is not None
                and not (isinstance(following, Claim) and following.mistake)
            )
            yield from (*display(*lines, stop="," if runs_on else "."), Paragraph(sentence(remark)))
            lines, opening = [], "and" if runs_on else ""


def _standing(item: Claim | Chain) -> tuple[str, bool]:
    """The directive for a step, and whether it has conditions. What rests on a tool's data cannot be demanded."""
    links = item.links if isinstance(item, Chain) else (item,)
    first, conditional = links[0], any(link.given for link in links)
    if all(link.status == Status.PROVED and link.computed is None for link in links):
        return "check", conditional
    name = first.formula.args[0] if first.computed is not None and first.formula.args else None
    unexplained = name is not None and name.op == "call" and all(name.args[0] not in fact.free for fact in first.facts)
    return "ignore" if unexplained else "", conditional


def _is_sentence(reason: Phrase) -> bool:
    return reason.template[:1].isupper() and (reason.template.endswith(".") or len(reason.template.split()) > 3)


def _line(item: Claim | Chain) -> Line:
    links = item.links if isinstance(item, Chain) else (item,)
    formula = chained(*(link.formula for link in links))
    given = bounded(fact for link in links for fact in link.given)
    notes = tuple(map(_note, links))
    return Line(Wording(()).term(formula), notes if any(note.template for note in notes) else (), given)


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
    if isinstance(item, Claim) and item.computed is not None and item.computed.value is not None:
        if _is_asked(item) and (sought := unknown(item.computed)) is not None:
            given = bounded((*item.given, *(fact for fact in item.computed.facts if fact not in item.facts)))
            yield from (Paragraph(say("Find"), "Exercise."), *display(Line(Wording(()).term(sought), given=given)))
        return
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


def _is_asked(claim: Claim) -> bool:
    """A value can be asked for only by a term that says what it is."""
    if claim.computed is None or claim.computed.value is None:
        return True
    sought = unknown(claim.computed)
    return not claim.mistake and sought is not None and not sought.ops.isdisjoint({"E", "Var", "P", *EXTREMA})
