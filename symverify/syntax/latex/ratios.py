"""Which colons make a ratio, as in `2:4 = 1:2`. Any other colon ends a label or a quantifier."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from symverify.syntax.latex.formula_tokens import Token, descend, holds, split

_BREAKS = frozenset({"row", "quad", ",", ";", ".", "link"})


def with_ratios(tokens: Sequence[Token]) -> Sequence[Token]:
    """The tokens, with each such colon as an operator."""
    if not holds(tokens, ":"):
        return tokens
    quantified = any(token.kind == "link" and token.text in ("forall", "exists") for token in tokens)
    runs = (list(run) for _, run in groupby(tokens, lambda token: token.kind in _BREAKS))
    starts = {colon.start for run in runs for colon in _ratios(run, quantified)}
    return [Token("binary", ":", t.start, t.end) if t.kind == ":" and t.start in starts else t for t in tokens]


def _ratios(run: list[Token], quantified: bool) -> Iterator[Token]:
    sides = split([token for token in run if token.kind != "&"], ("sign",))
    equation = all(token.text in ("eq", "approx") for token in run if token.kind == "sign")
    proportion = equation and len(sides) > 1 and all(holds(side, ":") for side in sides)
    for number, side in enumerate(sides):
        for i, token in enumerate(side):
            if token.kind != ":" or not 0 < i < len(side) - 1:
                continue
            # The label in `n = 1: 1 = 1^2` has a space only after its colon.
            even = (token.start > side[i - 1].end) == (side[i + 1].start > token.end)
            if proportion or (_is_numeric(side) and not quantified and (even or not number)):
                yield token


def _is_numeric(side: Sequence[Token]) -> bool:
    return not any(holds(row, "name", "text") for row in descend(side))
