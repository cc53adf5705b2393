"""LaTeX formulas as trees."""

from symverify.syntax.latex.display import notation_of, parse, read
from symverify.syntax.latex.model import QUALIFIERS, Guess, Notation, Side, Sign, Statement

__all__ = ["QUALIFIERS", "Guess", "Notation", "Side", "Sign", "Statement", "notation_of", "parse", "read"]
