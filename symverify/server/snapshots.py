"""The reading of a note, with snapshots from which it can be resumed after an edit."""

import io
import pickle
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import dropwhile, islice
from typing import Any

from symverify.documents.document import Document, Formula
from symverify.engine.step import Step
from symverify.notes.plan import Event, Reader, events
from symverify.notes.prose.sentences import Sentence
from symverify.notes.rules.passage import Passage
from symverify.notes.tasks import Entry, Fact, Task
from symverify.server.excerpts import Splice
from symverify.syntax.latex import Notation, Statement
from symverify.syntax.tree import Node

# Between two snapshots, and read past an edit, since what follows a step may bear on it.
_ROWS_APART, _FORMULAS_AFTER = 12, 4
# More than any sentence has.
_SENTENCE_BLOCKS = 400
_UNCHANGING = frozenset({Node, Step, Entry, Fact, Task, Formula, Statement, Notation, Passage})


class _Snapshot:
    """A copy of a reader, which shares with it all that never changes. Pickling copies far faster than `deepcopy`."""

    def __init__(self, reader: Reader) -> None:
        shared: list[object] = []

        class Pickler(pickle.Pickler):
            def reducer_override(self, value: object) -> Any:
                if type(value) not in _UNCHANGING:
                    return NotImplemented
                shared.append(value)
                return _Snapshot, (len(shared) - 1,)

        Pickler(stream := io.BytesIO()).dump(reader)
        self._state, self._shared, self.rows = stream.getvalue(), shared, reader.rows

    def restored(self) -> Reader:
        shared = self._shared

        class Unpickler(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                return shared.__getitem__ if module == __name__ else super().find_class(module, name)

        reader: Reader = Unpickler(io.BytesIO(self._state)).load()
        return reader


class Reading:
    """`plan` is that of the whole document. Snapshots are taken only in the `files` that may be edited."""

    def __init__(self, document: Document, files: Collection[str]) -> None:
        self.document, self.files = document, set(files)
        formulas = {id(block): at for at, block in enumerate(document.blocks) if isinstance(block, Formula)}
        blocks = enumerate(document.blocks)
        editable = [at for at, block in blocks if isinstance(block, Formula) and block.source.file in files] or [-1]
        reader = Reader()
        # By the place of the first formula of the sentence that is read next.
        self._snapshots, rows = {-1: _Snapshot(reader)}, 0
        for event, following in events(document.blocks):
            at = formulas.get(id(_first_formula(event)), -1)
            if editable[0] - _SENTENCE_BLOCKS <= at <= editable[-1] and at >= 0 and reader.rows >= rows + _ROWS_APART:
                self._snapshots[at], rows = _Snapshot(reader), reader.rows
            reader.take(event, following)
        self.plan = reader.finish(document)

    def resumed(self, splice: Splice) -> tuple[int, tuple[Entry, ...]]:
        """The entries around a change, and how many stand before them. The note is read as if it ended soon after."""
        blocks = self.document.blocks
        at = max(at for at in self._snapshots if at < splice.start)
        later = (n for n in range(splice.end, len(blocks)) if isinstance(blocks[n], Formula))
        end = next(islice(later, _FORMULAS_AFTER, None), len(blocks))
        edited = (*blocks[max(at - _SENTENCE_BLOCKS, 0) : splice.start], *splice.blocks, *blocks[splice.end : end])
        unread: Iterator[tuple[Event, Sentence]] = events(edited)
        if at >= 0:
            unread = dropwhile(lambda pair: _first_formula(pair[0]) is not blocks[at], unread)
        reader = self._snapshots[at].restored()
        reader.start_afresh()
        for event, following in unread:
            reader.take(event, following)
        return self._snapshots[at].rows, reader.finish(replace(self.document, blocks=edited)).entries


def _first_formula(event: Event) -> Formula | None:
    return event.formulas[0] if isinstance(event, Sentence) and event.formulas else None
