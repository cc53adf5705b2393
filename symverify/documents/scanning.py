"""What the readers of one document share: its macros, its blocks and the files that it has opened."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from symverify.documents import size_limits
from symverify.documents.latex_commands import TEX_SUFFIXES
from symverify.documents.macros import Macro, Macros
from symverify.documents.outline import Outline
from symverify.documents.project import Project, name_of
from symverify.documents.size_limits import Refusal
from symverify.documents.source import Source
from symverify.engine.step import Notice
from symverify.syntax.errors import InputError


class Scanning:
    def __init__(self, root: Path, project: Project) -> None:
        self.root, self.project = root, project
        self.macros, self.outline = Macros(), Outline()
        self.packages: set[Path] = set()
        self.has_class = False
        self.site: Path | None = None  # the folder of the nearest configuration
        self.imports: list[Path] = []  # where the import package looks first
        self.lenders: dict[Path, dict[str, Macro]] = {}
        self._strays: set[str] = set()
        self._reading: list[str] = []
        self._files = self._characters = 0

    def warn(self, source: Source, offset: int, message: str) -> None:
        self.outline.notices.append(source.notice(offset, message))

    def stray(self, source: Source, offset: int, message: str) -> None:
        """Say once for each file that some of its mathematics gave no formula."""
        if source.file not in self._strays and not self.macros.in_preamble:
            self._strays.add(source.file)
            self.warn(source, offset, message)

    @contextmanager
    def for_definitions(self) -> Iterator[None]:
        """Of what is read meanwhile, keep only the macros and the directives."""
        outer, in_preamble = self.outline, self.macros.in_preamble
        self.outline, self.macros.in_preamble = Outline(), True
        try:
            yield
        finally:
            inner, self.outline, self.macros.in_preamble = self.outline, outer, in_preamble
        outer.includes += inner.includes
        # A style file uses TeX's internals, which are not all understood and need not be.
        outer.notices += [
            notice for notice in inner.notices if notice.fatal or notice.file[-4:] not in (".sty", ".cls")
        ]
        for directive in inner.clear():
            outer.add(directive)

    def locate(self, names: Sequence[str], source: Source) -> Path | None:
        """TeX looks beside the main file, and most other tools beside the including one. Then try higher up."""
        folders = [*reversed(self.imports), self.root.parent, Path(source.file).parent]
        if not source.file.lower().endswith(TEX_SUFFIXES):
            folders.reverse()
        if (search_path := self.macros.table.get(r"\input@path")) is not None:
            folders += [self.root.parent / folder for folder in re.findall(r"[^{} ]+", "".join(search_path.body))]
        places = dict.fromkeys(map(os.path.abspath, [*folders, *self._ancestors]))
        return self.project.find(os.path.join(place, name) for place in places for name in names)

    @cached_property
    def _ancestors(self) -> list[Path]:
        return list(takewhile(self.project.holds, Path(os.path.abspath(self.root)).parents))

    def consult(self, path: Path, reader: "Reader") -> None:
        """Take the definitions from a file, once."""
        if path not in self.packages and len(self._reading) < size_limits.INCLUDE_DEPTH:
            self.packages.add(path)
            with self.for_definitions():
                self.read(path, reader, optional=True)

    def include(self, names: Sequence[str], source: Source, reader: "Reader") -> None:
        """Read the first of `names` that exists."""
        path = self.locate(names, source)
        if path is None:
            inside = self.project.holds(self.root.parent / names[0])
            raise Refusal(f"{names[0]} {'was not found' if inside else 'lies outside the project, and was not read'}")
        if os.path.realpath(path) in self._reading:
            raise Refusal(f"{names[0]} includes itself, and was not read again")
        self.outline.includes.append((source.file, name_of(path)))
        self.read(path, reader)

    def read(self, path: Path, reader: "Reader", *, optional: bool = False) -> None:
        self._files += 1
        self._reading.append(os.path.realpath(path))
        try:
            self._check_limits()
            text = self.project.read(path)
            self._characters += len(text)
            reader(Source.of(name_of(path), text), self)
        except InputError as error:
            self.outline.notices.append(Notice(name_of(path), 1, 1, str(error), fatal=not optional))
        finally:
            self._reading.pop()

    def _check_limits(self) -> None:
        if len(self._reading) > size_limits.INCLUDE_DEPTH:
            raise Refusal(f"includes are nested deeper than the limit of {size_limits.INCLUDE_DEPTH}")
        if self._files > size_limits.INCLUDES or self._characters > size_limits.DOCUMENT_CHARACTERS:
            size = size_limits.DOCUMENT_CHARACTERS // 1_000_000
            raise Refusal(
                f"{name_of(self.root)} includes more than the limit of {size_limits.INCLUDES:,} files or {size} MB"
            )


Reader = Callable[[Source, Scanning], None]
