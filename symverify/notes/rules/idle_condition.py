"""The range that follows a formula is that of a letter which the formula does not have."""

from collections.abc import Iterator

from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.token_outline import Outline, only_letter
from symverify.syntax.latex.formula_tokens import holds


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    if len(passage.outlines) < 2 or not all(outline.whole for outline in passage.outlines):
        return
    *others, last = passage.outlines
    letter, signs = only_letter(last.sides[0]), [sign.op for sign in last.statement.signs]
    used = {use.letter.lower() for other in others for use in other.uses}
    if signs in (["gt"], ["ge"], ["lt"], ["le"]) and not last.letters_of(1) and not last.statement.link:
        # A bound may be one hypothesis among several, unless it is all that follows the definition of a function.
        is_condition = len(others) == 1 and 0 in others[0].equations and holds(others[0].sides[0], "group")
        used |= {each.lower() for other in neighbours.in_sentence() for each in other.letters}
    else:
        is_condition = _counts(last) and not _counts(others[-1]) and bool(others[-1].statement.signs)
    if is_condition and letter and len(last.sides[0]) == 1 and letter.lower() not in used:
        yield Fault(last.sides[0][0].start, f"this gives the range of {letter}, which is not in the formula")


def _counts(outline: Outline) -> bool:
    """Such as i = 1, ..., n."""
    values = outline.sides[-1]
    signs = [sign.op for sign in outline.statement.signs]
    return (signs == ["eq"] and holds(values, "dots")) or (
        signs == ["in"] and any(holds(t.items, "dots") for t in values)
    )
