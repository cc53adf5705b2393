"""Collects the blocks of a document, and keeps its scopes balanced."""

import re
from dataclasses import replace
from typing import NamedTuple
from unicodedata import normalize

from symverify.budget import spend
from symverify.documents import size_limits
from symverify.documents.document import Block, Break, Close, Directive, Document, Formula, Open, Prose
from symverify.documents.source import Origin
from symverify.engine.step import Notice

_SPACES = re.compile(r"\s+")
_BLOCK_UNITS = 50
PARAGRAPH = Break("paragraph")
_SCOPED = ("theorem", "lemma", "proposition", "corollary", "claim", "proof", "example", "exercise", "solution")
_HEADS = (*_SCOPED, "definition", "remark", "assumption")
_HEAD = re.compile(
    rf"(?P<kind>{'|'.join(map(str.title, _HEADS))})(?: sketch| of [^.:]{{1,60}})?(?P<number> [A-Z]?[\d.]*\d)?"
    r"(?: ?\((?P<title>[^()]*)(?:\)|$))?(?: ?[.:](?!\d)| ?$|(?(number) [A-Z]|(?!)))"
)
_END_OF_PROOF = re.compile(r"(?:\\(?:qed|blacksquare|square|Box)|[∎□■]|Q\.?E\.?D\.?)(?:\W|\\end\{\w+\})*$")
_UNFINISHED = re.compile(r"(?<![_^])(?:[=+]|\\(?:[lg]eq?|approx|times|cdot))(?:\s|\\\\)*$")


class _Scope(NamedTuple):
    """`name` is what closes it, and `position` is the place of its `Open` among the blocks."""

    name: str
    position: int


class Outline:
    def __init__(self) -> None:
        self.notices: list[Notice] = []
        self.includes: list[tuple[str, str]] = []
        self._blocks: list[Block] = []
        self._words: list[str] = []
        self._references: list[str] = []
        self._open: list[_Scope] = []

    def write(self, text: str) -> None:
        self._words.append(text)

    def refer(self, label: str) -> None:
        self._words.append("[ref]")
        self._references.append(label.strip())

    def add(self, block: Block) -> None:
        spend(_BLOCK_UNITS)
        self._flush()
        if isinstance(block, Formula) and block.display and self._carry_on(block):
            return
        last = self._blocks[-1] if self._blocks else PARAGRAPH
        if not (isinstance(block, Break) and (block == last or (block == PARAGRAPH and isinstance(last, Break)))):
            self._blocks.append(block)
        if isinstance(block, Formula) and self._open and _END_OF_PROOF.search(block.text[-40:]):
            self.end_run_in()

    def open(self, name: str, title: str = "", level: int = 0, label: str = "") -> None:
        """A plain box that has the title "Theorem" is one."""
        title = _SPACES.sub(" ", title).strip()
        head = _HEAD.match(title) if name not in ("section", "frame", *_HEADS) else None
        kind = head["kind"].lower() if head else name
        if kind in ("section", *_HEADS):
            self.end_run_in()
        while kind == "section" and (outer := self._innermost()) and outer.kind == kind and outer.level >= level:
            self.close(kind)
        self.add(Open(kind, title, level, label))
        self._open.append(_Scope(name, len(self._blocks) - 1))

    def close(self, name: str) -> None:
        """Close the innermost scope of this name, with any that were left open inside it."""
        self._flush()
        if any(scope.name == name for scope in reversed(self._open)):
            while self._pop() != name:
                pass

    def end_run_in(self) -> None:
        self._flush()
        if (scope := self._innermost()) and scope.run_in:
            self._pop()

    def retitle(self, title: str) -> None:
        if scope := self._innermost():
            self._blocks[self._open[-1].position] = replace(scope, title=title)

    def label(self, label: str) -> None:
        """Name the innermost scope. A label further down in a section is that of a figure or an item."""
        if _HEAD.match("".join(self._words[:50]).lstrip()):
            self._flush()
        if (scope := self._innermost()) and not scope.label:
            position = self._open[-1].position
            since = self._blocks[position : position + 50]
            is_late = PARAGRAPH in (since if any(map(str.strip, self._words[:50])) else since[:-1])
            if not (is_late and scope.kind in ("section", "frame")):
                self._blocks[position] = replace(scope, label=label.strip())

    def clear(self) -> list[Block]:
        """A preamble or a style file prints nothing. Only its directives stay."""
        self._blocks = [block for block in self._blocks if isinstance(block, Directive)]
        self._words, self._references, self._open = [], [], []
        return self._blocks

    def finish(self, file: str) -> Document:
        self.add(PARAGRAPH)
        while self._open:
            self._pop()
        return Document(file, tuple(self._blocks), tuple(dict.fromkeys(self.notices)), tuple(self.includes))

    def _carry_on(self, rest: Formula) -> bool:
        """A display that ends in a sign goes on in the one that comes straight after it."""
        index = -2 if self._blocks[-1:] == [PARAGRAPH] else -1
        first = self._blocks[index] if len(self._blocks) >= -index else None
        if not (isinstance(first, Formula) and first.display and first.source is rest.source):
            return False
        if (
            not _UNFINISHED.search(first.text[-20:])
            or len(first.text) + len(rest.text) > size_limits.FORMULA_CHARACTERS
        ):
            return False
        text = first.text + r" \\ "
        shift = rest.shift - first.shift
        moved = (Origin(at + len(text), start + shift, end + shift, typed) for at, start, end, typed in rest.origins)
        origins = (*first.origins, *moved)
        self._blocks[index:] = [
            replace(first, text=text + rest.text, origins=origins, problem=first.problem or rest.problem)
        ]
        return True

    def _innermost(self) -> Open | None:
        scope = self._blocks[self._open[-1].position] if self._open else None
        return scope if isinstance(scope, Open) else None

    def _pop(self) -> str:
        if scope := self._innermost():
            self._blocks.append(Close(scope.kind))
        return self._open.pop().name

    def _flush(self) -> None:
        if not self._words:
            return
        text, references = _SPACES.sub(" ", "".join(self._words)), tuple(self._references)
        self._words.clear()
        self._references.clear()
        last = self._blocks[-1] if self._blocks else PARAGRAPH
        if isinstance(last, Break | Close) or (isinstance(last, Open) and last.kind == "quote"):
            text = text.lstrip()
            if head := _HEAD.match(text):
                self._run_in(head["kind"].lower(), head["title"] or "")
        if text.strip():
            self._blocks.append(Prose(normalize("NFC", text), references))
            if _END_OF_PROOF.search(text[-12:]):
                self.end_run_in()

    def _run_in(self, kind: str, title: str) -> None:
        self.end_run_in()
        if kind in _SCOPED and not ((scope := self._innermost()) and scope.kind == kind):
            self._blocks.append(Open(kind, title, run_in=True))
            self._open.append(_Scope("", len(self._blocks) - 1))
