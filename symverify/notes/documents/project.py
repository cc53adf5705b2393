"""The only way to a file: nothing outside the project is read, and all that is read is recorded."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from symverify.notes.documents import limits
from symverify.syntax.errors import InputError


def _repository(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)


def roots_of(paths: Iterable[Path]) -> tuple[Path, ...]:
    """For the working folder and each path: its repository, or else the folder itself."""
    resolved = (Path(os.path.realpath(path)) for path in (Path.cwd(), *paths))
    folders = {path if os.path.isdir(path) else path.parent for path in resolved}
    return tuple(sorted({_repository(folder) or folder for folder in folders}))


def name_of(path: Path | str) -> str:
    """A file's name in reports: relative to the working folder if it lies inside."""
    absolute, here = os.path.abspath(path), os.path.join(os.getcwd(), "")
    return absolute.removeprefix(here).replace(os.sep, "/")


def read_text(path: Path) -> str:
    limit = limits.NOTEBOOK_BYTES if path.suffix.lower() == ".ipynb" else limits.NOTE_BYTES
    try:
        if path.stat().st_size > limit:
            raise InputError(f"the file is larger than the limit of {limit // 1_000_000} MB")
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"the file cannot be opened: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"the file is not in UTF-8 (see line {line}): save it with that encoding") from None
    if "\0" in text:
        raise InputError("the file is not text in UTF-8: save it with that encoding")
    return text


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


@dataclass(slots=True)
class Project:
    """`seen` holds a fingerprint for each name that was looked for, so that a new file counts as a change too."""

    roots: tuple[Path, ...]
    seen: dict[str, str] = field(default_factory=dict)

    def holds(self, path: Path) -> bool:
        if "\0" in str(path):
            return False
        real = os.path.join(os.path.realpath(path), "")
        return any(real.startswith(os.path.join(root, "")) for root in self.roots)

    def find(self, candidates: Iterable[Path]) -> Path | None:
        """The first candidate that is a file of the project."""
        for path in candidates:
            if self.holds(path) and os.path.isfile(path):
                return Path(name_of(path))
            self.seen[name_of(path)] = ""
        return None

    def read(self, path: Path) -> str:
        self.seen[name_of(path)] = ""
        if not self.holds(path):
            raise InputError("the file lies outside the project")
        if not os.path.isfile(path):
            raise InputError("the file cannot be opened: it is missing, or not an ordinary file")
        text = read_text(path)
        self.seen[name_of(path)] = digest(text)
        return text

    def fingerprint(self, name: str) -> str:
        """Empty if the file cannot be read."""
        if name not in self.seen:
            try:
                self.read(Path(name))
            except InputError:
                return ""
        return self.seen[name]
