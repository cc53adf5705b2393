"""A document as sentences, in which each formula is one character, so that patterns can speak of words and formulas."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from symverify.documents.document import Block, Break, Close, Directive, Formula, Open, Prose

_FIRST_MARK = 0xE000
_MOST_FORMULAS = 200
_MOST_CHARACTERS = 2000

# The pattern of the character that stands for a formula.
MARK = "[\ue000-\uf8ff]"
LIST = rf"{MARK}(?:(?:,? and |, ?){MARK})*"
_MARK = re.compile(MARK)
_ABBREVIATION = re.compile(r"(?:\b(?:[a-z]\.)+[a-z]|\b(?:cf|vs|eqs?|eqn|resp|approx|fig|sec|thm|al|iid|etc))\.$", re.I)
# A condition that is given in a sentence of its own belongs to the one before.
_AFTERTHOUGHT = re.compile(
    r" ?(?:This|That|It) (?:only )?(?:needs|requires|assumes"
    r"|(?:holds|is valid|is true) (?:only )?(?:for|if|when\w*|provided|as long as))\b"
)
_STOP = re.compile(r"[.?!][\"'”’)\]]*(?: +|$)")
_FINAL_STOP = re.compile(r"(?<!\\right)(?<!\.)\.(?:\s|\\[,;:! \\]|[}&]|\\(?:end|label|tag)\*?\{[^{}]*\}|\\[a-z]+)*$")


@dataclass(slots=True)
class Sentence:
    """`text` is in lower case. Each directive comes with the number of formulas that stand before it."""

    text: str = ""
    formulas: list[Formula] = field(default_factory=list)
    directives: list[tuple[int, Directive]] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    opens_paragraph: bool = False
    opens_item: bool = False

    def position(self, number: int) -> int:
        return self.text.index(mark(number))


def mark(number: int) -> str:
    return chr(_FIRST_MARK + number)


def numbers_in(text: str) -> list[int]:
    """Which formulas of its sentence this stretch of text holds."""
    return [ord(found) - _FIRST_MARK for found in _MARK.findall(text)]


def sentences(blocks: tuple[Block, ...]) -> Iterator[Sentence | Open | Close]:
    splitter = _Splitter()
    for block in blocks:
        splitter.take(block)
    splitter.finish()
    return iter(splitter.done)


class _Splitter:
    def __init__(self) -> None:
        self.done: list[Sentence | Open | Close] = []
        self.current = Sentence(opens_paragraph=True)
        self.gap = ""
        self.stopped = False
        self.after_display = False
        self.in_item = False
        self.references: list[str] = []

    def take(self, block: Block) -> None:
        match block:
            case Prose():
                self.references = list(block.references)
                self.words(_MARK.sub(" ", block.text))
            case Formula():
                self.formula(block)
            case Break():
                self.gap = self.gap if self.gap == "paragraph" else block.kind
                self.in_item |= block.kind == "item"
            case Directive():
                if self.stopped or self.gap:
                    self.resume(continues=not self.stopped and not self.after_display)
                self.current.directives.append((len(self.current.formulas), block))
            case _:
                self.finish()
                self.current.opens_paragraph, self.gap = True, ""
                self.done.append(block)

    def words(self, text: str) -> None:
        if not text.strip():
            self.current.text += " "
            return
        start = 0
        for stop in _STOP.finditer(text):
            if not _ABBREVIATION.search(text, max(0, stop.start() - 12), stop.start() + 1):
                self.clause(text[start : stop.end()])
                self.stopped, start = True, stop.end()
        if text[start:].strip():
            self.clause(text[start:])

    def clause(self, text: str) -> None:
        lower = not text.lstrip()[0].isupper()
        if self.current.formulas and (self.after_display or not self.gap) and _AFTERTHOUGHT.match(text):
            self.stopped, lower = False, True
        # Markdown needs blank lines around a display, so they say nothing about the sentence.
        self.resume(continues=lower if self.after_display else not self.gap or (lower and self.gap == "line"))
        self.current.text += text.lower()
        count = text.count("[ref]")
        self.current.references += self.references[:count]
        del self.references[:count]

    def formula(self, formula: Formula) -> None:
        leads_in = formula.display and self.gap in ("paragraph", "line") and not self.after_display
        if leads_in and self.stopped:
            self.gap = ""
        self.resume(continues=leads_in or not (self.gap or (self.after_display and formula.display)))
        self.current.text += mark(len(self.current.formulas))
        self.current.formulas.append(formula)
        self.after_display = formula.display
        tail = formula.text[-80:].rstrip()
        self.stopped = bool(_FINAL_STOP.search(tail))
        self.current.text += "." if self.stopped else "," if tail.endswith(",") else ""

    def resume(self, *, continues: bool) -> None:
        """Go on with the sentence after whatever came last, or start the next."""
        current = self.current
        full = len(current.formulas) >= _MOST_FORMULAS or len(current.text) > _MOST_CHARACTERS
        if self.stopped or full or not continues:
            self.finish()
            self.current.opens_paragraph |= self.gap == "paragraph" and not self.after_display
            self.current.opens_item |= self.in_item
        elif self.gap or self.after_display:
            current.text += " "
        self.gap, self.stopped, self.after_display, self.in_item = "", False, False, False

    def finish(self) -> None:
        if self.current.text.strip() or self.current.directives:
            self.current.text = " ".join(self.current.text.split())
            self.done.append(self.current)
            self.current = Sentence()
        self.stopped = False
