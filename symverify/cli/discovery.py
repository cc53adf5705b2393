"""Which files a run looks at."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from symverify.cli.report import counted
from symverify.cli.settings import Settings
from symverify.documents.project import Project, is_generated, name_of
from symverify.syntax.errors import InputError

NOTES = (".tex", ".md", ".markdown", ".qmd", ".rmd", ".rnw", ".ipynb")
ONLY_WHEN_NAMED = (".txt", ".ltx", ".py")
_CLASS = re.compile(r"^[^%\n]*\\document(?:class|style)(?![^\n]*\{subfiles\})", re.MULTILINE)
_INCLUDE = re.compile(r"\\(?:input|include(?!graphics)|subfile|(?:sub)?import|SweaveInput)|child *[=(]")


class Found(NamedTuple):
    """The files to check, in order, and the Python programs in `derivations` folders that nobody asked to run."""

    files: list[str]
    unasked: list[str]

    @property
    def warning(self) -> str:
        if not self.unasked:
            return ""
        programs = f"{counted(len(self.unasked), 'Python derivation')}, such as {self.unasked[0]}"
        return f"left out {programs}: checking one runs it, so name it or its folder on the command line or in `paths`"


def discover(paths: Sequence[Path], settings: Settings, *, force_exclude: bool = False) -> Found:
    """A file that is named outright is taken even if it is excluded, unless `force_exclude`."""
    named = {os.path.abspath(path) for path in (*paths, *(settings.folder / path for path in settings.paths))}
    files, unasked = set[str](), set[str]()
    for path in paths:
        if os.path.isdir(path):
            for file in _search(path, settings):
                may_run = os.path.abspath(file) in named or os.path.abspath(file.parent) in named
                (files if may_run or file.suffix != ".py" else unasked).add(name_of(file))
        elif not os.path.exists(path):
            raise InputError(f"{path}: no such file or folder")
        elif path.suffix.lower() not in NOTES + ONLY_WHEN_NAMED:
            raise InputError(f"{path}: not a note. The endings are {', '.join(NOTES + ONLY_WHEN_NAMED)}")
        elif not (force_exclude and is_excluded(path, settings)):
            files.add(name_of(path))
    return Found(sorted(files), sorted(unasked))


def _search(top: Path, settings: Settings) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        raise InputError(f"{error.filename}: the folder cannot be opened: {error.strerror}")

    for folder, folders, files in os.walk(top, onerror=unreadable):
        folders[:] = [name for name in folders if _is_searched(Path(folder, name), settings)]
        holds_derivations = os.path.basename(os.path.abspath(folder)) == "derivations"
        for name in files:
            path = Path(folder, name)
            derivation = holds_derivations and path.suffix == ".py" and name[0] != "_" and name != "conftest.py"
            if (derivation or path.suffix.lower() in NOTES) and name[0] != "." and not is_excluded(path, settings):
                yield path


def _is_searched(folder: Path, settings: Settings) -> bool:
    return not is_generated(folder) and not is_excluded(folder, settings)


def is_excluded(path: Path, settings: Settings) -> bool:
    """A pattern matches a path from the settings' folder, or, if it has no slash, any one name in that path."""
    if not settings.exclude:
        return False
    absolute = Path(os.path.abspath(path))
    parts = absolute.relative_to(settings.folder).parts if absolute.is_relative_to(settings.folder) else (path.name,)
    prefixes = ["/".join(parts[: count + 1]) for count in range(len(parts))]
    for pattern in (pattern.rstrip("/") for pattern in settings.exclude):
        spellings = {pattern.removeprefix("./").lstrip("/"), pattern.replace("**/", "")}
        if any(fnmatch(name, spelling) for name in (prefixes if "/" in pattern else parts) for spelling in spellings):
            return True
    return False


def is_fragment(name: str, project: Project) -> bool:
    """Whether this is LaTeX that cannot be compiled alone."""
    return name.lower().endswith((".tex", ".rnw")) and not _CLASS.search(project.peek(Path(name)))


class Shelves:
    """Finds the main files that may include a fragment: they lie in its folder or above it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._books: dict[Path, dict[str, str]] = {}

    def candidates(self, fragment: str) -> list[str]:
        """The likeliest first: one that the fragment names, then those that name it."""
        path = Path(os.path.abspath(fragment))
        named = self._project.main_file_of(path)
        books = {name: text for folder in path.parents for name, text in self._books_in(folder).items()}
        return [*([name_of(named)] if named else []), *sorted(books, key=lambda name: path.stem not in books[name])]

    def _books_in(self, folder: Path) -> dict[str, str]:
        if folder not in self._books:
            paths = sorted([*folder.glob("*.tex"), *folder.glob("*.[Rr]nw")]) if self._project.holds(folder) else []
            texts = {name_of(path): self._project.peek(path) for path in paths}
            self._books[folder] = {
                name: text for name, text in texts.items() if _CLASS.search(text) and _INCLUDE.search(text)
            }
        return self._books[folder]
