"""Formulas that this process has expanded before. After an edit, nearly all of a chapter's formulas are among them."""

from collections.abc import Hashable

from symverify.documents.document import Formula
from symverify.documents.macros import Macros
from symverify.documents.source import Origin, Source
from symverify.documents.tokens import OUTPUT

_MOST_FORMULAS = 30_000
_known: dict[Hashable, tuple[str, bool, str, tuple[Origin, ...], int]] = {}


def recall(key: Hashable, start: int, source: Source, macros: Macros) -> Formula | None:
    """`key` is all that the formula at `start` depends on, besides the macros."""
    if (found := _known.get((key, macros.state))) is None:
        return None
    text, display, environment, origins, first_start = found
    return Formula(text, display, environment, source, origins, shift=start - first_start)


def remember(key: Hashable, start: int, formula: Formula, state: int) -> None:
    """Only for a formula that left the macros in the `state` in which it found them, and gave nothing else."""
    if len(_known) >= _MOST_FORMULAS:
        _known.clear()
    if not formula.problem and OUTPUT not in formula.text:
        _known[key, state] = formula.text, formula.display, formula.environment, formula.origins, start
