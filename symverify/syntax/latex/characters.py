"""Numbers and Unicode characters as people type them."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from symverify.syntax.latex.tokens import Token

MAX_DIGITS = 1000

NUMBER = r"""
    [1-9][0-9]{0,2} (?: (?:\{,\}|\\,|,\\!\s*|\\\ |[\u202f\u2009\u00a0]) [0-9]{3} (?![0-9]) )+ (?:\.[0-9]+)?
  | [0-9]+ \{[,.]\} [0-9]+
  | [0-9]* \. [0-9]+ (?: (?<=[0-9]{3}) \\, [0-9]+ )*
  | [0-9]+
"""
THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?(?![0-9]|,[0-9])")
_FONTS = {"BOLD": r"\mathbf", "DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal"}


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
