"""A statement is one slip from another that says the same: a theorem from its proof, or a line from one above."""

from collections.abc import Iterator, Sequence
from itertools import product

from symverify.elaboration.unification import special
from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.token_outline import letter_of
from symverify.notes.rules.tree_difference import Slip, slip_between
from symverify.notes.rules.usual_forms import fingerprint, variables
from symverify.syntax.printer import latex
from symverify.syntax.tree import Node, make

_SHORTEST = 9
_LONGEST_PROOF, _NEARBY = 120, 20


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    """Most variants of a formula are other cases or other models. A proof has no reason to end in one."""
    if not passage.relations:
        return
    if passage.in_theorem:
        near = [each for each in neighbours.after(_LONGEST_PROOF) if each.part is passage.part and not each.in_theorem]
        rivals = [each for each in near[::-1] if not each.conditional]
    else:
        near = [each for each in neighbours.before(_NEARBY) if each.heading == passage.heading]
        rivals = [each for each in near if _is_restated(passage, each)]
    yield from _copies(passage, rivals, near)


def _is_restated(passage: Passage, earlier: Passage) -> bool:
    if not passage.formula.display or passage.conditional or earlier.in_theorem or earlier.part is not passage.part:
        return False
    is_plain = earlier.formula.display and not earlier.conditional
    return earlier.sentence is passage.sentence or (passage.derived and is_plain)


def _copies(passage: Passage, rivals: Sequence[Passage], near: Sequence[Passage]) -> Iterator[Fault]:
    """What is also written `near` is no slip, and nor is a term in place of one that is said to equal it."""
    known = {relation for each in near for relation in each.relations} if rivals else set()
    for rival in rivals:
        for written, model in product(passage.relations, rival.relations):
            if written.size < _SHORTEST or written in known or model in passage.relations or written.op != model.op:
                continue
            changed = [(old, new) for old, new in zip(written.args, model.args, strict=True) if old != new]
            slip = slip_between(*changed[0]) if len(changed) == 1 and all(side.free for side in model.args) else None
            if slip is None or _is_variant(slip, *changed[0], known | passage.relations.keys()):
                continue
            weak = not passage.in_theorem or written.op != "eq" or changed[0][0] is written.args[0]
            if not (weak and slip.kind == "a term"):
                place = f"line {rival.line(rival.relations[model])}" + " of the proof" * passage.in_theorem
                message = f"this has {latex(slip.old)} where {place} has {latex(slip.new)}"
                yield Fault(passage.relations[written], message, weak=weak)
                return


def _is_variant(slip: Slip, written: Node, model: Node, known: set[Node]) -> bool:
    """Another name, an estimate in place of a parameter, a term for its equal, or the same value in another layout."""
    if slip.kind in ("a letter", "a number") and written.size <= 3:
        return True
    if slip.kind == "a letter" and letter_of(slip.old.name) == letter_of(slip.new.name):
        return True
    if slip.kind == "a factor" and any(map(special, {*slip.old.args} ^ {*slip.new.args})):  # such as the identity
        return True
    if not known.isdisjoint((make("eq", slip.old, slip.new), make("eq", slip.new, slip.old))):
        return True
    letters = variables(make("tuple", written, model))[:6]
    return bool(value := fingerprint(written, letters)) and value == fingerprint(model, letters)
