"""LaTeX formulas as trees."""

from symverify.syntax.latex.model import QUALIFIERS, Guess, Notation, Side, Sign, Statement

__all__ = ["QUALIFIERS", "Guess", "Notation", "Side", "Sign", "Statement"]
