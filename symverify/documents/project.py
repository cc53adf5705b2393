"""The only way to a file: nothing outside the project is read, and all that is read is recorded."""

import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from symverify.documents import limits
from symverify.syntax.errors import InputError

_MAIN_FILE = re.compile(r"^%+ *! *(?i:TeX root) *= *(.*\S)|^ *\\documentclass\[([^\]\n]+)\]\{subfiles\}", re.MULTILINE)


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

    def main_file_of(self, path: Path) -> Path | None:
        """The one that a chapter names, in a comment for editors or as the option of the subfiles class."""
        names = [comment or option for comment, option in _MAIN_FILE.findall(self.peek(path))]
        main = self.find(path.parent / f"{name.removesuffix('.tex')}.tex" for name in names)
        return None if main is None or name_of(main) == name_of(path) else main

    def peek(self, path: Path) -> str:
        """Empty if the file cannot be read, which is reported when it is scanned."""
        try:
            return self.read(path)
        except InputError:
            return ""

    def still_has(self, seen: dict[str, str]) -> bool:
        """Whether the files are as they were seen. Each is read once, however many notes ask."""
        for name in [name for name in seen if name not in self.seen]:
            self.peek(Path(name))
        return all(self.seen.get(name) == fingerprint for name, fingerprint in seen.items())
