"""The steps of tests/reasoning/*.txt, and how they are put to the engine."""

from pathlib import Path
from typing import NamedTuple

from symverify.budget import afresh
from symverify.engine.decide import proof_by_theory
from symverify.engine.reasoned import reasoned
from symverify.syntax import latex
from symverify.syntax.tree import conjuncts

FOLDER = Path(__file__).with_name("reasoning")


class Case(NamedTuple):
    place: str
    is_true: bool
    claim: str
    hypotheses: tuple
    premises: tuple

    def parsed(self):
        notation = latex.notation_of(map(latex.parse, self.hypotheses))
        groups = [tuple(latex.parse(text, notation) for text in group) for group in (self.hypotheses, self.premises)]
        return latex.parse(self.claim, notation), *groups


def cases():
    """A blank line ends the hypotheses and the earlier results."""
    for path in sorted(FOLDER.glob("*.txt")):
        known = {"H": (), "P": ()}
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            kind, _, text = line.partition(" ")
            if kind in known:
                known[kind] += tuple(text.split(" ; "))
            elif kind in ("T", "F"):
                yield Case(f"{path.stem}:{number}", kind == "T", text, known["H"], known["P"][::-1])
            elif not line:
                known = {"H": (), "P": ()}


def outcome(claim, hypotheses, premises, seconds=2):
    """What is only needed for a term to be defined is granted, as in a note."""
    found = afresh(seconds, lambda: reasoned(claim, hypotheses, premises, proof_by_theory))
    if found is not None and found.verdict.undefined is not None:
        granted = hypotheses + conjuncts(found.verdict.undefined)
        return afresh(seconds, lambda: reasoned(claim, granted, premises, proof_by_theory))
    return found
