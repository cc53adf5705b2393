"""One side of an equation has a free index in place of the one that the others have."""

from collections.abc import Iterator

from symverify.notes.rules.passage import Fault, Neighbours, Passage


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    """Two sides alone may be a condition, such as x_i = x_j. So a third must agree, or the index be a bound one."""
    for outline in passage.outlines:
        sides = range(len(outline.sides))
        indices = [use for use in outline.uses if use.letter in "ijk" and use.is_free and use.is_index]
        for side in (number + 1 for number in outline.equations if len({use.letter for use in indices}) > 1):
            elsewhere = [{use.letter for use in indices if use.side == each} for each in sides if each != side]
            lost = set.intersection(*elsewhere) - outline.letters_of(side)
            known = {use.letter for use in outline.free() if use.side != side}
            known |= {use.letter for other in passage.outlines if other is not outline for use in other.uses}
            bound = {letter for binder in outline.binders if binder.side != side for letter in binder.letters}
            for use in (use for use in indices if use.side == side):
                if lost and use.letter not in known and (len(sides) > 2 or use.letter in bound):
                    yield Fault(use.at, f"the index {use.letter} is free on this side alone, which has no {min(lost)}")
                    break
