"""The only way to a file: nothing outside the project is read, and all that is read is recorded."""

import hashlib
import io
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path

from symverify.documents import size_limits
from symverify.syntax.errors import InputError

_MAIN_FILE = re.compile(r"^%+ *! *(?i:TeX root) *= *(.*\S)|^ *\\documentclass\[([^\]\n]+)\]\{subfiles\}", re.MULTILINE)
_GENERATED = frozenset({"node_modules", "site-packages", "__pycache__", "_site", "_build", "_book", "_freeze", "renv"})
_LIBRARY = re.compile(r"(?i)(?:mathjax|katex|reveal)[\w.-]*|(?:site_)?libs|.*_files")
_MAY_DEFINE = re.compile(r"(?i)\.(?:tex|sty|cls|def|rnw|[qr]?md|markdown|html|liquid|[cm]?js|ya?ml)$|^conf\.py$")
_DEFINED = re.compile(
    r"\\(?:\w*(?:command|Command|Operator|Delimiter|Alphabet)\w*|[gex]?def|let)\*?\s*\{?\s*\\+([a-zA-Z]+|\d)"
)
_CONFIGURED = re.compile(r"""(?<!\w)(\w++)["']?[ \t]*+:[\s\[]*+(?:r|String\.raw)?(?:["'`][^\n\\]{0,40}+)?\\""")


def repository_of(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)


def roots_of(paths: Iterable[Path]) -> tuple[Path, ...]:
    """For the working folder and each path: its repository, or else the folder itself."""
    resolved = (Path(os.path.realpath(path)) for path in (Path.cwd(), *paths))
    folders = {path if os.path.isdir(path) else path.parent for path in resolved}
    return tuple(sorted({repository_of(folder) or folder for folder in folders}))


def name_of(path: Path | str) -> str:
    """A file's name in reports: relative to the working folder if it lies inside."""
    absolute, here = os.path.abspath(path), os.path.join(os.getcwd(), "")
    return absolute.removeprefix(here).replace(os.sep, "/")


def is_generated(folder: Path) -> bool:
    return folder.name[0] == "." or folder.name in _GENERATED or os.path.exists(folder / "pyvenv.cfg")


def read_text(path: Path, content: bytes | None = None) -> str:
    """The text of a file, or of the `content` that stands in for it.

    A byte that is not UTF-8 becomes U+FFFD, which matters only inside a formula.
    """
    limit = size_limits.NOTEBOOK_BYTES if path.suffix.lower() == ".ipynb" else size_limits.NOTE_BYTES
    try:
        if (path.stat().st_size if content is None else len(content)) > limit:
            raise InputError(f"the file is larger than the limit of {limit // 1_000_000} MB")
        stream = io.BytesIO(path.read_bytes() if content is None else content)
        text = io.TextIOWrapper(stream, "utf-8-sig", "replace").read()
    except OSError as error:
        raise InputError(f"the file cannot be opened: {error.strerror}") from None
    if "\0" in text:
        raise InputError("the file is not text in UTF-8: save it with that encoding")
    return text


@lru_cache(maxsize=1 << 15)
def _commands_defined(path: str, stamp: tuple[int, int]) -> frozenset[str]:
    """The names that a file seems to define. A page that a tool has rendered may be out of date, so it has none."""
    try:
        text = read_text(Path(path))
    except InputError:
        return frozenset()
    if 'name="generator"' in text and "{{" not in text[:2000]:
        return frozenset()
    configured = _CONFIGURED.findall(text) if "macros" in text or "Macros" in text or "\nmath:" in text else []
    return frozenset([*_DEFINED.findall(text), *configured])


def _files_under(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(
            name for name in folders if not (_LIBRARY.fullmatch(name) or is_generated(Path(folder, name)))
        )
        yield folder
        yield from (os.path.join(folder, name) for name in sorted(files))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


@dataclass(slots=True)
class Project:
    """`seen` holds a fingerprint for each name that was looked for, so that a new file counts as a change too.

    The name of a command, with its backslash, stands for the list of files that define it.
    `texts` holds what is not saved, by name. It is read in place of the file, which need not exist.
    """

    roots: tuple[Path, ...]
    seen: dict[str, str] = field(default_factory=dict)
    texts: Mapping[str, bytes] = field(default_factory=dict)
    _commands: dict[str, frozenset[str]] | None = None

    def holds(self, path: Path | str) -> bool:
        if "\0" in str(path):
            return False
        real = os.path.join(os.path.realpath(path), "")
        return any(real.startswith(os.path.join(root, "")) for root in self.roots)

    def find(self, candidates: Iterable[Path | str]) -> Path | None:
        """The first candidate that is a file of the project."""
        for path in candidates:
            if (os.path.isfile(path) or name_of(path) in self.texts) and self.holds(path):
                return Path(name_of(path))
            self.seen[name_of(path)] = ""
        return None

    def read(self, path: Path) -> str:
        self.seen[name_of(path)] = ""
        if not self.holds(path):
            raise InputError("the file lies outside the project")
        unsaved = self.texts.get(name_of(path))
        if unsaved is None and not os.path.isfile(path):
            raise InputError("the file cannot be opened: it is missing, or not an ordinary file")
        text = read_text(path, unsaved)
        self.seen[name_of(path)] = digest(text)
        return text

    def definers(self, command: str) -> list[Path]:
        """The files of the project that seem to define this command."""
        if self._commands is None:
            self._commands = {}
            for path in islice(
                (path for root in self.roots for path in _files_under(root)), size_limits.SEARCHED_FILES
            ):
                with suppress(OSError):
                    status = os.lstat(path) if _MAY_DEFINE.search(os.path.basename(path)) else None
                    if status and stat.S_ISREG(status.st_mode) and status.st_size <= size_limits.SEARCHED_BYTES:
                        self._commands[path] = _commands_defined(path, (status.st_mtime_ns, status.st_size))
        names = [name_of(path) for path, defined in self._commands.items() if command[1:] in defined]
        self.seen[command] = digest("\0".join(names))
        return list(map(Path, names))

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
            if name.startswith("\\"):
                self.definers(name)
            else:
                self.peek(Path(name))
        return all(self.seen.get(name) == fingerprint for name, fingerprint in seen.items())
