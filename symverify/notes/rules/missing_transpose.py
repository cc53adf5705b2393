"""A quadratic form in which the vector is transposed on neither side, or on both."""

from collections.abc import Iterator
from itertools import takewhile

from symverify.notes.rules.passage import Fault, Neighbours, Passage
from symverify.notes.rules.token_outline import Atom, atoms, flat, joined, letters, spelling
from symverify.syntax.latex.formula_tokens import holds, split
from symverify.syntax.latex.vocabulary import TRANSPOSES


def find(passage: Passage, neighbours: Neighbours) -> Iterator[Fault]:
    for run in (run for run in passage.runs if len(run) > 2):
        for position, first in enumerate(run[:-2]):
            if first.head.kind not in ("name", "group") or not _is_matrix(run[position + 1]) or not _is_vector(first):
                continue
            middle = list(takewhile(_is_matrix, run[position + 1 :]))
            after = run[position + 1 + len(middle) :]
            if not after or spelling(first.tokens) != spelling(after[0].tokens):
                continue
            is_call = bool(first.letter) and any(atom.head.is_group("()") for atom in after[1:2])
            is_product = _is_transposed(first) or any(map(_is_surely_matrix, middle))
            if is_product and not is_call and first.letter not in letters(joined(middle)):
                form = passage.quote(first.head.start, after[0].span[1])
                yield Fault(first.head.start, f"{form} needs a transpose on one side, and one only")


def _is_transposed(atom: Atom) -> bool:
    return holds(atom.scripts, "'") or any(token.text in TRANSPOSES | {"'"} for token in atom.script("^"))


def _is_vector(atom: Atom) -> bool:
    """A small letter, or a bracket such as (y - Xb), with no power."""
    if atom.script("^") and not _is_transposed(atom) and not holds(atom.indices[-1:], "group"):
        return False
    if not atom.head.is_group("()", "[]"):
        return atom.letter.islower() and atom.letter not in ("d", "sigma")
    terms = [atoms(term) for term in split(atom.head.items, ("+", "-")) if term]
    return len(terms) > 1 and all(_is_vector(term[-1]) for term in terms)


def _is_matrix(atom: Atom) -> bool:
    if not atom.head.is_group("()", "[]"):
        return atom.letter[:1].isupper()
    is_term = not holds(atom.head.items, ",", "mid", "sign") and not _is_vector(atom)
    return is_term and any(letter[0].isupper() for letter in letters(atom.head.items))


def _is_surely_matrix(atom: Atom) -> bool:
    is_inverse = spelling(atom.script("^")) == "- 1"
    return _is_transposed(atom) or is_inverse or any("mathbf" in token.text for token in flat(atom.tokens))
