"""Two sums in a row bind the same index."""

from collections.abc import Iterator

from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.token_outline import SUMS, atoms, joined, spelling


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    """With a factor between them, the inner sum is a quantity of its own, such as a mean, and may reuse the letter."""
    for binder in (binder for outline in passage.outlines for binder in outline.binders):
        if binder.sign not in SUMS or not binder.variables:
            continue
        name = spelling(joined(binder.variables))
        for outer in binder.outer:
            between = atoms([token for token in outer.term if token.start < binder.at])
            is_next = binder.atom.head in outer.term and all(atom.head.text in SUMS for atom in between)
            if outer.sign in SUMS and is_next and spelling(joined(outer.variables)) == name:
                yield Fault(
                    binder.at, f"two sums or products in a row range over {passage.quote(*binder.variables[0].span)}"
                )
