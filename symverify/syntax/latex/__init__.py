"""LaTeX formulas as trees."""

from symverify.syntax.latex.braces import braces
from symverify.syntax.latex.command_table import is_standard
from symverify.syntax.latex.display import notation_of, parse, read
from symverify.syntax.latex.display_data import QUALIFIERS, Brace, Guess, Notation, Side, Sign, Statement

__all__ = [
    "QUALIFIERS",
    "Brace",
    "Guess",
    "Notation",
    "Side",
    "Sign",
    "Statement",
    "braces",
    "is_standard",
    "notation_of",
    "parse",
    "read",
]
