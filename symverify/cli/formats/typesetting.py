"""An author's formula as MathML, with its steps marked. Only known elements and attributes reach the page."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring, tostring

from markupsafe import Markup

from symverify.cli.formats.text import printable
from symverify.solutions.mathml import in_alphabet, mathml
from symverify.syntax.latex.vocabulary import ALIGNMENTS, TEXTS

_MARK = "\ue000"
_ROWS = ("math", "mrow", "mstyle", "mtd")
_TAGS = re.compile(r"m(ath|[ino]|text|space|row|frac|sqrt|root|style|phantom|(sub)?(sup)?|(under)?(over)?|t(r|d|able))")
_KEPT = re.compile(r"accent|columnalign|displaystyle|form|linethickness|m..size|movablelimits|[lr]space|stretchy|width")
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_WORDS = re.compile(rf"(?:{'|'.join(map(re.escape, TEXTS))})\s*({_BRACED})")
# What the library would print as it stands, or refuse.
_RESPELT = {
    rf"\\(?:label|tag\*?|color|textcolor|vspace\*?){_BRACED}|\\kern *[-\d.]+ *[a-z]{{2}}": "",
    r"(?<=\})\s*\\limits": "",
    r"\\(?:nonumber|notag|qedhere|allowbreak|displaybreak|xspace|protect|hfill|ensuremath|alert|lefteqn|smash|boldmath"
    r"|hline|nolimits|math(?:op|rel|bin|ord|open|close|clap)|(?:script|footnote|normal)size|small)(?![a-zA-Z])": "",
    r"\\(?:enskip|\n)": r"\\ ",
    r"\\hdots": r"\\dots",
    r"\\arg(?![a-z])": r"\\operatorname{arg}",
    r"(?<=\\\\)\s*\[[-\d. ]+[a-z]{2}\]": "",
    r"\\(?:eq|auto|[cC])?ref\{([^{}]*)\}": r"\\text{[\1]}",
    rf"\\(begin|end)\{{(?:{'|'.join(ALIGNMENTS)})\*?\}}(?:\[[tbc]\])?": r"\\\1{align*}",
    r"\\(begin|end)\{dcases\}": r"\\\1{cases}",
    r"\\math(?:bbm|ds)(?![a-z])": r"\\mathbb",
    r"\\(?:nice|s)frac": r"\\frac",
    r"\\operatorname\*?\s*\{\s*\\math(?:rm|sf)\s*(\{\w+\})\s*\}": r"\\operatorname\1",
}


class Stretch(NamedTuple):
    """The part of a formula's text that belongs to the step with this number."""

    start: int
    end: int
    number: int
    status: str


def typeset(formula: str, display: bool, stretches: Sequence[Stretch] = ()) -> Markup:
    """The stretches are in order, and do not overlap. What cannot be typeset is shown as code."""
    parts, reached = [], 0
    for index, (start, end, _, _) in enumerate(stretches):
        parts += [formula[reached:start], rf"\text{{{_MARK}{index}}}", formula[start:end], rf"\text{{{_MARK}}}"]
        reached = end
    with suppress(Exception):  # The library raises all kinds on what it does not know.
        root = fromstring(mathml(_respelt("".join(parts) + formula[reached:], display), display))
        _clean(root)
        _Marker(stretches).mark(root)
        return Markup(tostring(root, encoding="unicode", short_empty_elements=False))
    code, reached = Markup(), 0
    for start, end, number, status in stretches:
        step = Markup('<span class="step {}" data-step="{}" tabindex="0">{}</span>')
        code += formula[reached:start] + step.format(status, number, formula[start:end])
        reached = end
    return Markup("<code>{}{}</code>").format(code, formula[reached:])


def _respelt(formula: str, display: bool) -> str:
    def words(text: re.Match[str]) -> str:
        pieces = enumerate(text[1][1:-1].split("$"))
        return "{" + "".join(p if at % 2 else rf"\text{{{re.sub('[{}]', '', p)}}}" for at, p in pieces if p) + "}"

    formula = _WORDS.sub(lambda text: text[0] if text[1][1] == _MARK else words(text), printable(formula))
    for old, new in _RESPELT.items():
        formula = re.sub(old, new, formula)
    outside = re.sub(r"(?s)\\begin\{(\w+\*?)\}.*?\\end\{\1\}|\\substack" + _BRACED, "", formula)
    return rf"\begin{{align*}}{formula}\end{{align*}}" if display and re.search(r"(?<!\\)&|\\\\", outside) else formula


def _clean(root: Element) -> None:
    for element in root.iter():
        element.tag = element.tag if _TAGS.fullmatch(element.tag) else "mrow"
        font = element.get("mathvariant", "")
        element.attrib = {name: value for name, value in element.attrib.items() if _KEPT.fullmatch(name)}
        text = element.text or ""
        if element.tag == "mi" and text in (":", "~", "⟹", "⟸", "⟺"):
            element.tag, element.text = "mo", text.replace("~", "∼")
        elif element.tag == "mtr" and [cell.get("columnalign") for cell in element] == ["right", "left", "right"]:
            element[2].set("columnalign", "left")  # as in an eqnarray
        elif element.get("form") in ("prefix", "postfix"):
            element.attrib |= {"lspace": "0", "rspace": "0"}
        elif element.tag == "mo" and text[:2].isalpha() and "lspace" not in element.attrib:
            element.attrib |= {"lspace": "0.1em", "rspace": "0.1em"}
        if font == "normal":
            element.set("mathvariant", font)
        elif font and text:
            element.text = "".join(in_alphabet(letter, font) for letter in text)


class _Marker:
    """Wraps what lies between two marks. A step may run over several rows and cells, and then has several parts."""

    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self._stretches = stretches
        self._current: Stretch | None = None

    def mark(self, parent: Element) -> None:
        children, parent[:], part = list(parent), [], None
        for child in children:
            if child.tag == "mtext" and (child.text or "").startswith(_MARK):
                index = (child.text or "")[1:]
                self._current, part = self._stretches[int(index)] if index else None, None
                parent.extend([] if parent.tag in _ROWS else [Element("mrow")])
            elif child.tag in ("mtr", "mtd") or _MARK in "".join(child.itertext()):
                self.mark(child)
                parent.append(child)
                part = None
            elif self._current is None or parent.tag not in _ROWS:
                parent.append(child)
            else:
                if part is None:
                    _, _, number, status = self._current
                    part = Element("mrow", {"class": f"step {status}", "data-step": str(number), "tabindex": "0"})
                    parent.append(part)
                part.append(child)
