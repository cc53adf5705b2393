"""`symverify check --watch`"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from symverify.cli.check_run import Run
from symverify.documents.project import Project
from symverify.syntax.errors import InputError

_POLL_SECONDS = 0.3


def watch(prepare: Callable[[], Run]) -> NoReturn:
    """Check again whenever the settings, the list of files, or a file that was read changes. Ctrl-C ends it."""
    prepare()  # A wrong path at the start is an error. Later it may be a file in the middle of being saved.
    checked: object = None
    read: set[str] = set()
    while True:
        try:
            run = prepare()
            watched = {*run.files, str(run.settings.folder / run.settings.baseline)}
            helpers = {Path(name).parent for name in run.files if name.lower().endswith(".py")}
            watched |= {str(path) for folder in helpers for path in folder.glob("*.py")}
            stamps = stamps_of(watched | read)
            if checked != (run.settings, stamps):
                _check(run)
                project = run.checker.project
                read |= project.seen.keys()
                checked = (run.settings, stamps_of(read) | stamps)
                if not Project(project.roots).still_has(project.seen):  # a file was edited during the check
                    checked = None
        except InputError as error:
            if checked != str(error):
                print(f"error: {error}", file=sys.stderr, flush=True)
            checked = str(error)
        time.sleep(_POLL_SECONDS)


def _check(run: Run) -> None:
    print(f"\n[{time.strftime('%X')}] checking; Ctrl-C stops watching", file=sys.stderr, flush=True)
    try:
        run.check()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)


def stamps_of(files: Iterable[str]) -> dict[str, tuple[int, int] | None]:
    return {file: _stamp(file) for file in files}


def _stamp(file: str) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
