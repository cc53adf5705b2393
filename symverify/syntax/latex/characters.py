"""Numbers and Unicode characters as people type them."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from symverify.syntax.latex.formula_tokens import Token

MAX_DIGITS = 1000

NUMBER = r"""
    [1-9][0-9]{0,2} (?: (?:\{,\}|\\,|,\\!\s*|\\\ |[\u202f\u2009\u00a0]) [0-9]{3} (?![0-9]) )+ (?:\.[0-9]+)?
  | [0-9]+ \{[,.]\} [0-9]+
  | [0-9]* \. [0-9]+ (?: (?<=[0-9]{3}) \\, [0-9]+ )*
  | [0-9]+
"""
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?(?![0-9]|,[0-9])")
_FONTS = {"BOLD": r"\mathbf", "DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal"}
_OVERPRINT = r"(?:(?:\\!|\\m?kern *-[\d.]+ *[a-z]{2}|\\hspace\{-[\d.]+[a-z]{2}\}) *){1,6}"
_ASSEMBLED = re.compile(
    rf"(?<![a-zA-Z\d_^])(?:I *{_OVERPRINT}(?P<letter>[RNEP])|1 *{_OVERPRINT}[1Il])(?![a-zA-Z\d])"
    r"|\\mathbb ?(?:\{(?P<first>[VC])\}) *(?:\\!)?"
    r"(?P<font>\\(?:text|mathrm|textrm)\{)?(?P<rest>ar|ov|orr?)\b(?(font)\})"
    r"|\\buildrel(?P<above>.{1,100}?)\\over(?![a-zA-Z])"
)


def respelt(source: str) -> str:
    r"""With `I\!R`, `\mathbb{V}ar` and `\buildrel` in their plain spelling, and everything at the same offset."""

    def plain(match: re.Match[str]) -> str:
        if match["above"]:
            return rf"\overset{{{match['above']}}}"
        if match["first"]:
            return f"\\{match['first']}{match['rest']}"
        return dict(zip("RNEP", "ℝℕ𝔼ℙ", strict=True)).get(match["letter"], "𝟙")

    return _ASSEMBLED.sub(lambda match: plain(match).ljust(len(match[0])), source)


def digits_of(typed: str) -> str:
    """The number with no thousands separators, and a point for a decimal comma."""
    if typed.count("{") == 1 and not re.fullmatch(r"[1-9][0-9]{0,2}\{,\}[0-9]{3}(\.[0-9]+)?", typed):
        typed = re.sub(r"\{[,.]\}", ".", typed)
    return re.sub(r"[^0-9.]", "", typed)


@lru_cache(maxsize=1 << 10)
def value_of(digits: str) -> Fraction:
    whole, _, decimals = digits.partition(".")
    return Fraction(int(whole + decimals), 10 ** len(decimals))


def number(typed: str, start: int) -> Token:
    digits = typed if typed.isdecimal() else digits_of(typed)
    if len(digits) > MAX_DIGITS:
        return Token("bad", f"a number may have at most {MAX_DIGITS} digits", start, start + len(typed))
    return Token("num", digits, start, start + len(typed), note=typed)


def form_of(character: str) -> tuple[str, str]:
    """How a character varies a plain one ("<super>", "<sub>", "<font>", "<fraction>"), and the plain text."""
    tag = unicodedata.decomposition(character).partition(" ")[0]
    return tag, unicodedata.normalize("NFKD", character)


def font_of(character: str) -> str:
    name = unicodedata.name(character, "")
    return next((font for word, font in _FONTS.items() if word in name), "")
