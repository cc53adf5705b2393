"""A letter appears in one place alone, and one that looks like it plays the same part in the formula."""

from collections.abc import Iterator

from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.token_outline import Outline, Use

_PAIRS = {"a": "alpha", "b": "beta", "p": "rho", "u": "mu", "v": "nu", "w": "omega", "epsilon": "varepsilon"}
_ALIKE = _PAIRS | {second: first for first, second in _PAIRS.items()}


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    for outline in passage.outlines:
        names = {use.letter for use in outline.uses}
        uses = [use for use in outline.uses if {use.letter.swapcase(), _ALIKE.get(use.letter)} & names]
        uses = [use for use in uses if outline.equations and _is_plain(use, outline, passage)]
        for use in uses:
            twins = (other for other in uses if other.letter in (use.letter.swapcase(), _ALIKE.get(use.letter)))
            twin = next((other for other in twins if _part(other) == _part(use)), None)
            if twin is None or not use.is_free:
                continue
            sides = {
                (row, other.side)
                for row, each in enumerate(passage.outlines)
                for other in each.uses
                if other.letter == use.letter
            }
            is_new = len(sides) == 1 and not any(use.letter in other.letters for other in neighbours.around(40))
            if is_new and any(twin.letter in other.letters for other in neighbours.around(10)):
                stray, usual = (passage.quote(each.at, each.atom.head.end) for each in (use, twin))
                yield Fault(use.at, f"{stray} appears nowhere else nearby, and looks like {usual}")
                return


def _is_plain(use: Use, outline: Outline, passage: Passage) -> bool:
    """Not a function, a limit, a word, a set, a differential, a transpose, nor what the equation defines."""
    is_call = passage.formula.text[use.atom.span[1] :].lstrip().startswith(("(", "[", r"\left"))
    is_limit = any(binder.at < use.at < binder.atom.span[1] for binder in outline.binders)
    is_subject = use.atom.head is outline.sides[0][0] if outline.sides[0] else False
    is_special = use.letter in "dT" or "mathcal" in use.atom.head.text or len(use.atom.head.note) > 2
    return bool(use.atom.letter) and not (is_call or is_limit or is_subject or is_special)


def _part(use: Use) -> tuple[str, bool]:
    """What it is an index of, and whether it has one."""
    return use.owner.letter if use.owner else "", bool(use.atom.indices)
