"""What stands in a font or in `\\text`: a name, an operator, or prose."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symverify.syntax.latex import vocabulary as known
from symverify.syntax.latex.decorations import in_font, word_token
from symverify.syntax.latex.formula_tokens import Token, holds
from symverify.syntax.latex.scanner import Scanner
from symverify.syntax.letters import LETTERS

_WORD = re.compile(r"[^\W\d_][^\W_]*(?:[-.][^\W_]+)*\.?")
_SPACING = re.compile(r"\\[,;:! ]|~|\\q?quad|\s")
_INNER_MARKUP = re.compile(r"\\(?:text[a-z]*|emph|bf|it|rm|sf|tt|sc|em|small|tiny|footnotesize|scriptsize)\b *|[{}]")
_LETTER = re.compile(rf"[a-zA-Z01]|\\(?:{'|'.join(LETTERS)}) ?")
_LETTER_FONTS = {r"\textbf": r"\mathbf", r"\textit": r"\mathit"}
_BOLD = re.compile(r"[\s{]*+\\(?:boldmath[\s{]*+\$([^$]*)\$|bf[\s{]*+([a-zA-Z01]))[\s}]*")
_REMARK = re.compile(r"[ ~]+\([^$]*\$.*\)[ .,]*", re.DOTALL)
_INNER_MATHS = re.compile(r"\$([^$]*)\$|\\\((.*?)\\\)", re.DOTALL)


def font(scanner: Scanner, command: str, start: int) -> None:
    font = known.FONTS["".join(command.split())]
    if command in known.FONT_SWITCHES:
        first = scanner.at
        scanner.at = last = scanner.group_end() or scanner.end
    elif scanner.ahead() == "{":
        first, last = scanner.verbatim()
    else:
        scanner.emit(*in_font(font, scanner.argument(), start, scanner.at))
        return
    content = scanner.source[first:last]
    word = _SPACING.sub("", content)
    if font in (r"\mathrm", r"\mathit") and _phrase(content).rstrip(":") in known.LINKS:
        _prose(scanner, first, last, start)
    elif font == r"\mathbf" and word in ("R", "N", "Z") and scanner.last and scanner.last.text in ("in", "subset"):
        scanner.emit(*in_font(r"\mathbb", scanner.inside(first, last), start, scanner.at))
    elif command == r"\operatorname" and word in known.SPECIAL_FUNCTIONS:
        scanner.emit(Token("op", known.SPECIAL_FUNCTIONS[word], start, scanner.at))
    elif (font == r"\mathrm" or word in known.OPERATORS) and len(word) > 1 and _WORD.fullmatch(word):
        scanner.emit(*_upright(word, start, scanner.at))
    else:
        scanner.emit(*in_font(font, scanner.inside(first, last), start, scanner.at))


def _phrase(content: str) -> str:
    return " ".join(_SPACING.sub(" ", content).split())


def _upright(word: str, start: int, end: int) -> Sequence[Token]:
    if len(word) == 2 and word[0] == "d" and word[1] in "xyztuvsr":
        return Token("name", r"\mathrm{d}", start, end), Token("name", word[1], start, end)
    return (word_token(word, start, end),)


def text(scanner: Scanner, command: str, start: int) -> None:
    first, last = scanner.verbatim()
    if command in _LETTER_FONTS and _LETTER.fullmatch(scanner.source, first, last):
        scanner.emit(*in_font(_LETTER_FONTS[command], scanner.inside(first, last), start, scanner.at))
        return
    if bold := _BOLD.fullmatch(scanner.source, first, last):
        scanner.emit(*in_font(r"\mathbf", scanner.inside(*bold.span(bold.lastindex or 0)), start, scanner.at))
        return
    if _REMARK.fullmatch(scanner.source, first, last):
        scanner.spaced += known.WIDE
    for maths in _INNER_MATHS.finditer(scanner.source, first, last):
        _prose(scanner, first, maths.start(), first)
        scanner.emit(*scanner.inside(*maths.span(maths.lastindex or 0)))
        start = first = maths.end()
    _prose(scanner, first, last, start)


def reference(scanner: Scanner, command: str, start: int) -> None:
    scanner.verbatim()
    scanner.emit(Token("text", "[ref]", start, scanner.at))


def _prose(scanner: Scanner, first: int, last: int, start: int) -> None:
    """One word with no space beside it is a name, unless it is a word that joins formulas."""
    content = known.REFERENCE.sub("[ref]", scanner.source[first:last])
    content = _INNER_MARKUP.sub("", content).replace("\\_", "-")
    phrase = _phrase(content)
    end = last + 1 if scanner.source[last : last + 1] == "}" else last
    is_name = content == phrase and _WORD.fullmatch(phrase) and phrase not in known.LINKS
    if not phrase:
        scanner.spaced += known.WIDE if len(content) > 3 else 5
    elif phrase in (",", ".", ";", "%", r"\%", *"ℝℕ𝔼ℙ𝟙") or re.fullmatch(r"[0-9.]+", phrase):
        scanner.emit(*scanner.inside(first, last))
    elif phrase == "mod" and scanner.last is not None and scanner.last.kind != "open":
        scanner.emit(Token("binary", r"\mod", start, end))
    elif content.lower() in ("-value", "-score", "-statistic") and holds(scanner.out[-1:], "name"):
        letter = scanner.out.pop()
        scanner.emit(Token("name", letter.text + content.lower(), letter.start, end))
    elif phrase in ("arg min", "arg max"):
        scanner.emit(word_token(phrase.replace(" ", ""), start, end))
    elif is_name or phrase in known.OPERATORS or phrase.lower().rstrip(".") in known.CONSTANTS:
        scanner.emit(word_token(phrase, start, end))
    else:
        if scanner.out and scanner.out[-1].kind == "text" and scanner.out[-1].text == r"\#":
            phrase, start = f"number {phrase}", scanner.out.pop().start
        scanner.emit(Token("text", phrase, start, end))
