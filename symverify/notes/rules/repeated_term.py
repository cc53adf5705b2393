"""A term was copied, and the copy was not changed."""

from collections.abc import Iterator
from itertools import pairwise

from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.token_outline import Outline, Tokens, atoms, flat, letters, spelling
from symverify.syntax.latex.formula_tokens import descend, holds, split


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    copies = [copy for outline in passage.outlines if outline.whole for copy in _copies(outline)]
    for copy, verb in (*copies, *_lists(passage), *_definitions(passage.outlines)):
        quoted = passage.quote(copy[0].start, copy[-1].end)
        yield Fault(copy[0].start, f"{quoted} is {verb}")


def _copies(outline: Outline) -> Iterator[tuple[Tokens, str]]:
    """A term that cancels or doubles on purpose is worked out on the next side."""
    signs = [sign.op for sign in outline.statement.signs]
    if signs in (["lt"], ["gt"], ["ne"]) and _is_copy(*outline.sides):
        yield outline.sides[1], "compared with itself"
    if set(signs) == {"eq"} and not any(side[0].text.endswith(("0", "0}")) for side in outline.sides if side):
        differences = (split(side, ("-",)) for side in outline.sides)
        yield from ((terms[1], "subtracted from itself") for terms in differences if _is_copy(*terms))
    for run in (run for run in descend(outline.sides[-1]) if len(run) > 4):
        terms = [term for term in split(run, ("+",)) if not holds(term[:1], "dots")]
        if _is_copy(*terms) and _is_numbered(terms[0]):
            yield terms[1], "added to itself"


def _lists(passage: Passage) -> Iterator[tuple[Tokens, str]]:
    """The arguments of a function may well be equal, as in Cov(X_1, X_1)."""
    for before, atom in (pair for run in passage.runs for pair in pairwise(run)):
        if atom.head.is_group("()", "{}") and before.head.kind == "sign":
            pairs = pairwise(split(atom.head.items, (",",)))
            yield from ((b, "listed twice") for a, b in pairs if _is_copy(a, b) and _is_numbered(a))


def _definitions(rows: list[Outline]) -> Iterator[tuple[Tokens, str]]:
    """Rows with one left side are mostly the stages of one result, unless other names are defined beside them."""
    if all(row.equations == [0] and len(atoms(row.sides[0])) == 1 and not row.statement.link for row in rows):
        for first, second in pairwise(rows):
            if _is_copy(first.sides[0], second.sides[0]) and len({spelling(r.sides[0]) for r in rows}) == len(rows) - 1:
                old, new = spelling(first.sides[1]).split(), spelling(second.sides[1]).split()
                is_twin = len(old) == len(new) > 2 and sum(map(str.__ne__, old, new)) == 1
                if is_twin or (len(rows) > 2 and len(first.sides[0]) > 1):
                    yield second.sides[0], "defined twice"


def _is_copy(*terms: Tokens) -> bool:
    is_pair = len(terms) == 2 and len(terms[0]) == len(terms[1])
    return is_pair and spelling(terms[0]) == spelling(terms[1]) and bool(letters(terms[0]))


def _is_numbered(term: Tokens) -> bool:
    """Such as x_1, B^{(1)} and P(X = 1)."""
    runs = list(descend(term))
    is_value = any(sign.kind == "sign" and value.kind == "num" for run in runs for sign, value in pairwise(run))
    return is_value or any(holds(list(flat(atom.indices)), "num") for run in runs for atom in atoms(run))
