"""The printer's LaTeX as MathML, which a browser sets with no script and no download."""

import html
import re
import unicodedata
from contextlib import suppress
from xml.etree.ElementTree import Element, tostring

from symverify.syntax.printing.tex import unescape

_TEXT = re.compile(r"\\text\{((?:\\.|\{\}|[^{}\\])*)\}")
_WITH_LIMITS = re.compile(r"(\\(?:inf|sup|min|max|lim|sum|prod))(?=_)")
_RESPELT = {rf"\operatorname*{{arg\,{end}}}": rf"\operatorname{{arg}}\,\{end}" for end in ("min", "max")} | {":=": "≔"}
_RESPELT |= {r"\operatorname*": r"\operatorname", r"\operatorname{\psi}": r"\psi"}
_FUNCTIONS = re.compile(r"log|ln|exp|det|arg|(arc)?(sin|cos|tan|cot|sec|csc)h?")


def mathml(formula: str, block: bool = False) -> str:
    """Texts are kept from the library, whose own output would turn `&lt;` back into markup."""
    from latex2mathml.converter import convert_to_element

    texts: list[str] = []

    def hold(text: re.Match[str]) -> str:
        texts.append(unescape(text[1]).replace(" ", "\u00a0"))
        return rf"\text{{{len(texts) - 1}}}"

    formula = _TEXT.sub(hold, formula)
    for old, new in _RESPELT.items():
        formula = formula.replace(old, new)
    root = convert_to_element(_WITH_LIMITS.sub(r"\1\\limits", formula) if block else formula)
    for element in root.iter():
        text = element.text or ""
        element.text = texts[int(text)] if element.tag == "mtext" and text.isdecimal() else html.unescape(text)
        if element.get("mathvariant", "normal") != "normal":
            variant = element.attrib.pop("mathvariant")
            element.text = "".join(in_alphabet(letter, variant) for letter in element.text)
    for element in root.iter():
        _space(list(element))
    root.attrib = {"displaystyle": "true"} if block else {}
    return tostring(root, encoding="unicode")


def in_alphabet(letter: str, variant: str) -> str:
    """Browsers ignore `mathvariant`, so a bold or script letter must be a character of its own."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    font = variant.upper().replace("BOLD-", "BOLD ")
    # The letters that Unicode had before its mathematical alphabets have shorter names.
    for full in (f"MATHEMATICAL {font} {name}", f"{font} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(full)
    return letter


def _space(row: list[Element]) -> None:
    """TeX's spacing, where the library leaves it to the browser."""
    for before, element, after in zip([None, *row], row, [*row[1:], None], strict=False):
        text = element.text or ""
        opens = before is None or (before.tag == "mo" and before.text not in (")", "]", "}", "|", "!"))
        if element.tag == "mi" and _FUNCTIONS.fullmatch(text):
            bracketed = after is None or next(after.itertext(), "") in ("(", "[")
            element.tag, element.attrib = (
                "mo",
                {"lspace": "0" if opens else "0.17em", "rspace": "0" if bracketed else "0.17em"},
            )
        elif text in ("∞", "∂", "∇", "∅"):
            element.tag, element.attrib = "mi", {"mathvariant": "normal"}
        elif text == "≔" or (text == "~" and element.tag == "mi"):
            element.tag, element.attrib = "mo", {"lspace": "0.28em", "rspace": "0.28em"}
            element.text = text.replace("~", "∼")
        elif element.tag == "mo" and (text in (".", "|", "/") or (text == "−" and opens)):
            element.attrib |= {"lspace": "0", "rspace": "0"}
