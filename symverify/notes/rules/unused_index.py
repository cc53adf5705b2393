"""A sum, a product or an extremum ignores its variable, and another symbol stands where that should."""

from collections.abc import Iterator
from dataclasses import replace

from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.token_outline import EXTREMA, SUMS, Binder, Outline, Use, letters, only_letter


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    for outline in passage.outlines:
        idle = list(_idle(outline)) if outline.whole else []
        for binder in idle:
            found = sorted(_stand_ins(binder, idle, outline), key=lambda pair: pair[1])
            for use, weak in found[:1]:
                variable, other = passage.quote(*binder.variables[0].span), passage.quote(*(use.owner or use.atom).span)
                yield Fault(binder.at, f"this ranges over {variable}, but has {other} and no {variable}", weak=weak)


def _idle(outline: Outline) -> Iterator[Binder]:
    for binder in outline.binders:
        reached = {use.letter for use in outline.uses if binder in use.binders and use.at >= binder.atom.span[1]}
        if not binder.term and binder.side and binder.sign in EXTREMA:
            # In "f(x) -> min" the objective comes first.
            binder = replace(binder, term=outline.sides[binder.side - 1])
            reached = letters(binder.term)
        if binder.sign in SUMS | EXTREMA and binder.variables and binder.term and binder.letters.isdisjoint(reached):
            yield binder


def _stand_ins(binder: Binder, idle: list[Binder], outline: Outline) -> Iterator[tuple[Use, bool]]:
    """Each symbol of the term that may have been meant as the variable, and whether the evidence is weak."""
    free = [
        use for use in outline.free() if not any(other.at < use.at < other.atom.span[1] for other in outline.binders)
    ]
    known = {use.letter for use in free if not any(other.spans(use.at) for other in idle)}
    bound = {letter for other in outline.binders if other.sign in SUMS for letter in other.letters}
    indexed = {use.owner.head.text for use in outline.uses if use.owner and use.letter in binder.letters}
    indexed -= {use.atom.head.text for use in free if not use.atom.indices and not binder.spans(use.at)}
    if any(token.text in ("E", "Var", "P") for token in binder.term):
        indexed = set()  # Copies of X have the moments of X.
    last = only_letter(binder.atom.script("^")).lower()
    for use in (use for use in free if binder.spans(use.at)):
        is_new, is_bare = use.letter not in known, not use.atom.indices and not use.owner
        if binder.sign in EXTREMA and not binder.letters <= set("ijk"):
            if use.letter.swapcase() in binder.letters and is_bare:
                yield use, False
        elif use.is_index and use.owner and use.owner.letter and "bar" not in use.owner.head.text:
            # A mean such as \bar x_n is summed as a constant.
            if is_new or use.letter in "ijk" + last:
                yield use, not is_new and use.letter != last
        elif (is_new and use.letter in bound) or (is_bare and use.atom.head.text in indexed):
            yield use, False
