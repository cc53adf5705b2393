"""One term is given two values that differ by a slip: by a theorem and its proof, or twice in one argument."""

from collections.abc import Iterator, Sequence
from itertools import product

from symverify.notes.rules.outline import letter_of
from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.tree_difference import Slip, slip_between
from symverify.notes.rules.usual_forms import fingerprint, variables
from symverify.syntax.printer import latex
from symverify.syntax.tree import Node, make, ordered

_SHORTEST = 7
_LONGEST_PROOF, _NEARBY = 120, 20


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    """Most variants of a formula are other cases or other models. A proof has no reason to end in one."""
    if passage.in_theorem:
        proof = [each for each in neighbours.after(_LONGEST_PROOF) if each.part is passage.part and not each.in_theorem]
        yield from _copies(passage, [each for each in proof[::-1] if not each.conditional], proof, weak=False)
    elif passage.formula.display and not passage.conditional:
        near = [each for each in neighbours.before(_NEARBY) if each.heading == passage.heading]
        rivals = [
            each
            for each in near
            if each.sentence is passage.sentence or (passage.derived and each.formula.display and not each.conditional)
        ]
        yield from _copies(passage, [each for each in rivals if each.part is passage.part], near, weak=True)


def _copies(passage: Passage, rivals: Sequence[Passage], near: Sequence[Passage], *, weak: bool) -> Iterator[Fault]:
    """What is also written `near` is no slip, and nor is a term in place of one that is said to equal it."""
    known = [chain for each in near for chain in each.equalities]
    for own, rival in product(passage.equalities, rivals):
        for other in (other for other in rival.equalities if any(side.free and side in other for side in own)):
            for written, model in product(ordered(own.keys() - other.keys()), ordered(other.keys() - own.keys())):
                slip = slip_between(written, model) if written.size >= _SHORTEST else None
                if slip is None or _is_variant(slip, written, model, weak=weak):
                    continue
                if any(written in chain or (slip.old in chain and slip.new in chain) for chain in known):
                    continue
                source = f"line {rival.formula.step(*[other[model]] * 3).line}" + " of the proof" * (not weak)
                message = f"this has {latex(slip.old)} where {source} has {latex(slip.new)}"
                yield Fault(own[written], message, weak=weak)
                return


def _is_variant(slip: Slip, written: Node, model: Node, *, weak: bool) -> bool:
    """An estimate in place of a parameter, a model with one more term, or the same value in another layout."""
    if slip.kind == "a letter" and letter_of(slip.old.name) == letter_of(slip.new.name):
        return True
    letters = variables(make("tuple", written, model))[:6]
    is_equal = (value := fingerprint(written, letters)) and value == fingerprint(model, letters)
    return (weak and slip.kind == "a term") or bool(is_equal)
