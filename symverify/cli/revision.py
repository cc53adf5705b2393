"""The notes as they were at a git revision. Git is only read: no hook, filter or program of the revision is run."""

import os
import shutil
import subprocess
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from symverify.documents import size_limits
from symverify.syntax.errors import InputError

_LINK = "120000"


class Revision:
    def __init__(self, name: str, path: Path) -> None:
        """`name` is anything that names a commit in the repository that holds `path`."""
        self.name, self.top = name, next(filter(Path.is_dir, (path, *path.absolute().parents)))
        self.top = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel").removesuffix(b"\n")))
        try:
            found = self._git("rev-parse", "--verify", "--quiet", "--end-of-options", name).decode().strip()
            self._commit = self._git("rev-parse", "--verify", "--quiet", f"{found}^{{commit}}").decode().strip()
        except InputError:
            self._commit = ""
        if not self._commit.isalnum():
            raise InputError(f"--since {name}: there is no such commit. Commit first, or fetch it in a shallow clone")

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        try:
            run = subprocess.run(["git", *arguments], cwd=self.top, input=given, capture_output=True)
        except FileNotFoundError:
            raise InputError("--since needs git, which is not installed") from None
        if run.returncode:
            raise InputError(f"--since {self.name}: {run.stderr.decode(errors='replace').strip()}")
        return run.stdout

    def write_to(self, folder: Path, endings: Collection[str]) -> None:
        """Fill an empty folder with the revision's files that have these endings, and with its symbolic links."""
        wanted = []
        for entry in self._git("ls-tree", "-r", "-l", "-z", self._commit).split(b"\0")[:-1]:
            facts, _, name = os.fsdecode(entry).partition("\t")
            mode, kind, blob, size = facts.split()
            path = Path(os.path.normpath(folder / name))
            is_read = mode == _LINK or PurePosixPath(name).suffix.lower() in endings
            if kind == "blob" and is_read and int(size) <= size_limits.NOTEBOOK_BYTES and path.is_relative_to(folder):
                wanted.append((mode == _LINK, path, blob, int(size)))
        wanted.sort()  # Links come last, so that no file is written through one.
        blobs, end = self._git("cat-file", "--batch", given="".join(f"{w[2]}\n" for w in wanted).encode()), -1
        for is_link, path, _, length in wanted:
            start = blobs.index(b"\n", end + 1) + 1
            end = start + length
            with suppress(OSError):  # a name that this system does not allow
                if _prepared(path, folder) and is_link:
                    path.symlink_to(os.fsdecode(blobs[start:end]))
                elif not is_link:
                    path.write_bytes(blobs[start:end])
        (folder / ".git").mkdir(exist_ok=True)  # It marks the top of the project.

    def add_unversioned(self, folder: Path, files: Iterable[Path]) -> None:
        """Of these files, those in a submodule or ignored by git have no past here. They are taken as they are now."""
        listed = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split(b"\0")
        versioned = {self.top / os.fsdecode(name) for name in listed}
        for path in {file.resolve() for file in files if file.is_file()} - versioned:
            copy = folder / path.relative_to(self.top) if path.is_relative_to(self.top) else None
            with suppress(OSError):
                if copy is not None and not os.path.lexists(copy) and _prepared(copy, folder):
                    shutil.copyfile(path, copy)


def _prepared(path: Path, folder: Path) -> bool:
    """Make the folder of `path`, unless a link would lead it out of `folder`."""
    if not Path(os.path.realpath(path.parent)).is_relative_to(folder):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    return True
