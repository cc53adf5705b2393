"""A bar for long runs, shown only in a terminal."""

import sys
import time
from typing import Self

_QUIET_SECONDS = 1.0
_REFRESH_SECONDS = 0.1
_WIDTH = 30


class Progress:
    def __init__(self, label: str, total: int) -> None:
        self._label, self._total, self._done = label, total, 0
        self._due = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self._shown = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown:
            print(" " * len(self._shown), end="\r", file=sys.stderr, flush=True)

    def advance(self) -> None:
        self._done += 1
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _REFRESH_SECONDS
            bar = "#" * (_WIDTH * self._done // self._total)
            self._shown = f"{self._label} [{bar:<{_WIDTH}}] {self._done}/{self._total}"
            print(self._shown, end="\r", file=sys.stderr, flush=True)
