"""An operator, a sign or a comma that is doubled, or has nothing to work on."""

from collections.abc import Iterator
from itertools import pairwise

from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.token_outline import letters
from symverify.syntax.latex.formula_tokens import Token, descend

# Other pairs of signs are typed for one: <<, ==, => and -<x, y>.
_RELATIONS = frozenset({"le", "ge", "approx", "propto", "sim", "in", "ne"})


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    text = passage.formula.text
    for run in (run[:-1] if run[-1].kind in (".", ",") else run for run in descend(passage.tokens) if run):
        for position, (first, second) in enumerate(pairwise(run)):
            # A plus may be repeated on a new row, and a lone one may be a value, as in P(T = +).
            is_inside = 0 < position < len(run) - 2 and not text[first.end : second.start].strip(" \n\t&")
            if is_inside and _clash(first, second) and passage.letters:
                yield Fault(second.start, f"nothing stands between the two in {passage.quote(first.start, second.end)}")
            elif second.text == "0" and first.kind == "group" and letters(first.items) and position == len(run) - 2:
                yield Fault(second.start, f"a sign is missing in {passage.quote(first.start, second.end)}")


def _clash(first: Token, second: Token) -> bool:
    if first.kind == second.kind == "sign":
        return {first.text, second.text} <= _RELATIONS | {"eq"} and not first.text == second.text == "eq"
    if first.kind == "+":
        return (
            second.kind in ("+", "/")
            or (second.text in ("times", "eq") and first.end < second.start)
            or second.text == "cdot"
        )
    return first.kind == second.kind == ","
