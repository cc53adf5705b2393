"""An integral whose differential is not its variable or is missing, and a differential after a sum or a limit."""

from collections.abc import Iterator
from itertools import pairwise

from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.token_outline import (
    INTEGRALS,
    Binder,
    Outline,
    atoms,
    differentials,
    flat,
    letter_of,
    only_letter,
)
from symverify.syntax.latex.formula_tokens import descend, split


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    integrals = _integrals(passage)
    for outline in (outline for outline in passage.outlines if outline.whole):
        for binder in outline.binders:
            if binder.sign in ("sum", "lim") and not integrals:
                last = [token for token in binder.rest[-2:] if not (token.items or token.parts)]
                for d, variable in differentials(last):
                    if variable.letter in binder.letters:
                        yield Fault(d.head.start, f"{passage.quote(d.head.start, variable.head.end)} ends no integral")
            elif binder in integrals and any(differentials(binder.rest)):
                yield from _mismatch(passage, outline, binder)
            elif binder in integrals and {"d", "partial"}.isdisjoint(letter_of(t.text) for t in flat(passage.tokens)):
                # Some authors never write one.
                others = [each for other in neighbours.around(15) for each in _integrals(other)]
                if passage.formula.display and all(any(differentials(other.rest)) for other in others):
                    yield Fault(binder.at, "this integral has no differential", weak=True)


def _integrals(passage: Passage) -> list[Binder]:
    return [binder for each in passage.outlines for binder in each.binders if binder.sign in INTEGRALS and binder.rest]


def _mismatch(passage: Passage, outline: Outline, binder: Binder) -> Iterator[Fault]:
    """The variable is not in the integrand, or is still free after it; and another is left over in its place."""
    (d, variable), *further = differentials(binder.rest)
    name = variable.letter
    inside = [use for use in outline.uses if binder.rest[0].start <= use.at < d.head.start]
    if further or not name.islower() or variable.scripts or not inside:
        return
    outside = [use for use in outline.free() if use not in inside and use.side != binder.side]
    points = _points(binder)
    if all(use.letter != name for use in inside) and binder.atom.scripts:
        # Without limits it is often a density that is integrated over a parameter which it does not show.
        others = {use.letter for use in inside if use.is_free and use.letter in points}
    elif any(use.letter == name and not use.atom.scripts for use in outside):
        # The values of a random variable on the other side are what is integrated out.
        others = {use.letter.lower() for use in outside if use.letter.isupper()} & points
    else:
        return
    for other in sorted(others - {use.letter for use in outside})[:1]:
        yield Fault(binder.at, f"this integrates over {passage.quote(*variable.span)}, and leaves {other} free")


def _points(binder: Binder) -> set[str]:
    """The bare letters at which the integrand takes a function: y in f(y) and in p(y | x)."""
    pairs = (pair for run in descend(binder.rest) for pair in pairwise(atoms(run)))
    calls = (after.head.items for name, after in pairs if name.head.kind == "name" and after.head.is_group("()"))
    firsts = (split(items, (",", ";", "mid"))[0] for items in calls)
    return {only_letter(first) for first in firsts if len(first) == 1}
