"""Words and formulas in each form of document. Users' text stays text in all of them."""

from __future__ import annotations

import html
import re
from collections.abc import Callable
from string import Formatter

from symverify.core.proof import Phrase
from symverify.solutions.mathml import mathml
from symverify.syntax.letters import LETTERS
from symverify.syntax.printer import latex
from symverify.syntax.printing.tex import Latex, escape
from symverify.syntax.tree import Node

# What pdfLaTeX sets only as mathematics.
_SIGNS = {letter: f"\\{name}" for name, letter in LETTERS.items()}
_SIGNS |= {"∞": r"\infty", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "−": "-", "∈": r"\in", "√": r"\surd"}
_SIGNS |= {"→": r"\to", "⇒": r"\Rightarrow", "∑": r"\sum", "∇": r"\nabla", "∂": r"\partial", "ℝ": r"\mathbb{R}"}


def _set(phrase: Phrase, words: Callable[[str], str], maths: Callable[[str], str]) -> str:
    terms, parts = iter(phrase.terms), []
    for text, field, _, _ in Formatter().parse(phrase.template):
        term = next(terms) if field is not None else ""
        parts += [
            words(re.sub(r"\s+", " ", text)),
            maths(_in_prose(term)) if isinstance(term, Node) else words(" ".join(term.split())),
        ]
    return "".join(parts)


def _in_prose(term: Node) -> str:
    """A list that was typed with no brackets gets none."""
    return Latex().side(term) if term.op == "tuple" and term.style == "list" else latex(term)


def _tex_words(text: str) -> str:
    quoted = re.sub(r'"([^"]*)"', r"``\1''", escape(text))
    return "".join(f"${_SIGNS[character]}$" if character in _SIGNS else character for character in quoted).replace(
        "$$", ""
    )


def tex(phrase: Phrase) -> str:
    return _set(phrase, _tex_words, "${}$".format)


def tex_note(phrase: Phrase) -> str:
    """A phrase for use inside a display."""
    return _set(phrase, lambda text: rf"\text{{{_tex_words(text)}}}" if text else "", str)


def markdown(phrase: Phrase) -> str:
    def words(text: str) -> str:
        return re.sub(r"([\\`*_{}\[\]<>#$|&~])", r"\\\1", text)

    def maths(formula: str) -> str:
        return "$" + formula.replace(r"\|", r"\Vert{}").replace("|", r"\vert{}") + "$"

    # Nor may a paragraph open like a list item.
    return re.sub(r"^([0-9]*)([-+=]|(?<=[0-9])[.)] )", r"\1\\\2", _set(phrase, words, maths))


def hypertext(phrase: Phrase) -> str:
    return _set(phrase, html.escape, mathml)
