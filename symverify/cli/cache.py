"""A disposable store of JSON values. Whatever goes wrong with it only costs time.

It holds no pickles, since a cache may come from someone else's checkout.
"""

import hashlib
import json
import sqlite3
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import symverify
from symverify.documents.project import digest

_MOST_ENTRIES = 200_000
_PATIENCE = 1.0  # seconds to wait for another run that is writing


@cache
def program() -> str:
    """Stands for the version, and also tells apart two checkouts whose code or lemmas differ."""
    sources = sorted(path for path in Path(symverify.__file__).parent.rglob("*") if path.suffix in (".py", ".toml"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


class Cache:
    """Without a folder it remembers nothing. What is put in is written by `save`, in one transaction."""

    def __init__(self, folder: Path | None) -> None:
        self._file = folder and folder / "cache-1.sqlite"
        self._database: sqlite3.Connection | None = None
        self._unsaved: dict[str, str] = {}
        self._readable = True

    def get(self, *question: object) -> Any:
        if self._file is None:
            return None
        key = _key(question)
        if key in self._unsaved:
            return json.loads(self._unsaved[key])
        try:
            if self._database is None and self._readable and self._file.is_file():
                self._database = sqlite3.connect(self._file, timeout=_PATIENCE)
            query = "select value, checksum from answers where key = ?"
            row = self._database and self._database.execute(query, (key,)).fetchone()
        except (sqlite3.Error, OSError, UnicodeError) as error:
            self._recover(error)
            return None
        return json.loads(row[0]) if row and row[1] == digest(f"{key}{row[0]}") else None

    def put(self, value: object, *question: object) -> None:
        if self._file is not None:
            self._unsaved[_key(question)] = json.dumps(value, separators=(",", ":"))

    def save(self) -> None:
        rows = [(key, value, digest(key + value)) for key, value in self._unsaved.items()]
        self._unsaved.clear()
        try:
            if rows and self._file is not None:
                self._write(self._file, rows)
        except (sqlite3.Error, OSError, UnicodeError) as error:
            self._recover(error)
        self._close()

    def _write(self, file: Path, rows: list[tuple[str, str, str]]) -> None:
        if not file.parent.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            (file.parent / ".gitignore").write_text("*\n", "utf-8")
        self._database = self._database or sqlite3.connect(file, timeout=_PATIENCE)
        with self._database as database:
            database.execute("pragma synchronous = off")
            database.execute("create table if not exists answers (key text primary key, value text, checksum text)")
            database.executemany("insert or replace into answers values (?, ?, ?)", rows)
            database.execute("delete from answers where rowid <= last_insert_rowid() - ?", (_MOST_ENTRIES,))

    def _recover(self, error: Exception) -> None:
        """Start afresh if the file is damaged. If it is only busy or read-only, go on without it."""
        self._readable = False
        self._close()
        if self._file is not None and type(error) in (sqlite3.DatabaseError, UnicodeDecodeError):
            with suppress(OSError):
                self._file.unlink()

    def _close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None


def _key(question: tuple[object, ...]) -> str:
    return digest(repr((program(), *question)))
