"""Collects the blocks of a document, and keeps its scopes balanced."""

import re
from dataclasses import replace

from symverify.documents.model import Block, Break, Close, Directive, Document, Open, Prose
from symverify.engine.step import Notice

_SPACES = re.compile(r"\s+")
PARAGRAPH = Break("paragraph")


class Outline:
    def __init__(self) -> None:
        self.notices: list[Notice] = []
        self.includes: list[tuple[str, str]] = []
        self._blocks: list[Block] = []
        self._words: list[str] = []
        self._open: list[tuple[int, Open]] = []

    def write(self, text: str) -> None:
        self._words.append(text)

    def add(self, block: Block) -> None:
        self._flush()
        last = self._blocks[-1] if self._blocks else PARAGRAPH
        if not (isinstance(block, Break) and (block == last or (block == PARAGRAPH and isinstance(last, Break)))):
            self._blocks.append(block)

    def open(self, kind: str, title: str = "", level: int = 0) -> None:
        while kind == "section" and self._open and self._open[-1][1].kind == kind and self._open[-1][1].level >= level:
            self.close(kind)
        self.add(scope := Open(kind, _SPACES.sub(" ", title).strip(), level))
        self._open.append((len(self._blocks) - 1, scope))

    def close(self, kind: str) -> None:
        """Close the innermost scope of this kind, with any that were left open inside it."""
        if any(scope.kind == kind for _, scope in reversed(self._open)):
            while (closed := self._open.pop()[1].kind) != kind:
                self.add(Close(closed))
            self.add(Close(kind))

    def retitle(self, title: str) -> None:
        if self._open:
            index, scope = self._open[-1]
            self._blocks[index] = replace(scope, title=title)

    def clear(self) -> list[Block]:
        """A preamble or a style file prints nothing. Only its directives stay."""
        self._blocks = [block for block in self._blocks if isinstance(block, Directive)]
        self._words, self._open = [], []
        return self._blocks

    def finish(self, file: str) -> Document:
        self.add(PARAGRAPH)
        while self._open:
            self.close(self._open[-1][1].kind)
        return Document(file, tuple(self._blocks), tuple(dict.fromkeys(self.notices)), tuple(self.includes))

    def _flush(self) -> None:
        text = _SPACES.sub(" ", "".join(self._words))
        self._words.clear()
        if not self._blocks or isinstance(self._blocks[-1], Break):
            text = text.lstrip()
        if text.strip():
            self._blocks.append(Prose(text))
