"""Words and formulas in each form of document. Users' text stays text in all of them."""

from __future__ import annotations

import html
import re
from collections.abc import Callable
from string import Formatter
from xml.etree.ElementTree import tostring

from symverify.core.proof import Phrase
from symverify.syntax.letters import LETTERS
from symverify.syntax.printer import latex
from symverify.syntax.printing.tex import escape, unescape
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
            maths(latex(term)) if isinstance(term, Node) else words(" ".join(term.split())),
        ]
    return "".join(parts)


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

    return re.sub(
        r"^([-+=]|[0-9]+(?=[.)] ))",
        lambda mark: f"\\{mark[0]}" if len(mark[0]) == 1 and mark[0] in "-+=" else f"{mark[0]}\\",
        _set(phrase, words, maths),
    )


def mathml(formula: str, block: bool = False) -> str:
    """Serialised here, because the library's own function would turn `&lt;` in a text back into markup."""
    from latex2mathml.converter import convert_to_element

    texts: list[str] = []

    def hold(text: re.Match[str]) -> str:
        texts.append(unescape(text[1]).replace(" ", "\u00a0"))
        return rf"\text{{{len(texts) - 1}}}"

    held = re.sub(r"\\text\{((?:\\.|\{\}|[^{}\\])*)\}", hold, formula).replace(r"\operatorname*", r"\operatorname")
    root = convert_to_element(held.replace(r"arg\,", "arg"))
    for element in root.iter():
        text = element.text or ""
        element.text = texts[int(text)] if element.tag == "mtext" and text.isdecimal() else html.unescape(text)
    root.attrib = {"displaystyle": "true"} if block else {}
    return tostring(root, encoding="unicode")


def hypertext(phrase: Phrase) -> str:
    return _set(phrase, html.escape, mathml)
