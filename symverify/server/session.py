"""The thread that checks the open files. Each change stops what it is doing, since that is stale."""

import gc
import math
import pkgutil
import sys
import threading
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from symverify.budget import OutOfTime, exempt_imports, meter
from symverify.cli.discovery import NOTES, is_excluded
from symverify.cli.planning import Note, Order
from symverify.cli.settings import Settings, load_settings
from symverify.cli.watch import stamps_of
from symverify.engine import worker
from symverify.engine.step import Notice
from symverify.server.buffers import Buffer
from symverify.server.live import JOBS, Checked, LiveChecker, Result
from symverify.server.snapshots import Reading
from symverify.syntax.errors import InputError

_POLL_SECONDS = 1.0
# After a preview the whole file waits for a pause in the typing.
_PAUSE_SECONDS = 0.2
_START_UP_SECONDS = 60


class Session:
    def __init__(self, publish: Callable[[Result], None]) -> None:
        self.buffers: dict[str, Buffer] = {}
        self.results: dict[str, Result] = {}
        self._publish, self._changed = publish, threading.Event()
        self._checked: dict[str, Checked] = {}
        self._held: dict[Settings, tuple[dict[Order, Note], dict[str, Reading]]] = {}
        self._stamps: dict[str, object] = {}

    def start(self) -> None:
        exempt_imports()
        sys.setrecursionlimit(3000)  # as in a worker
        threading.stack_size(64 << 20)
        gc.set_threshold(50_000, 20, 100)  # A full collection takes longer than an edit may.
        threading.Thread(target=self._run, daemon=True).start()

    def update(self, buffers: dict[str, Buffer]) -> None:
        """These are the open files now. Called from another thread."""
        self.buffers = buffers
        meter.deadline = -math.inf  # Reading ends at its next look at the clock.
        self._changed.set()

    def is_checking(self, buffer: Buffer) -> bool:
        """Whether this is a note as it is now, so that it has a result or will have one. A program is never run."""
        return self.buffers.get(buffer.name) is buffer and buffer.name.lower().endswith((*NOTES, ".txt", ".ltx"))

    def _pause(self) -> None:
        if self._changed.is_set():
            raise OutOfTime

    def _run(self) -> None:
        _warm_workers()
        while True:
            if self._changed.wait(_POLL_SECONDS) or stamps_of(self._stamps) != self._stamps:
                self._changed.clear()
                meter.deadline = math.inf
                try:
                    self._check_all(self.buffers)
                except OutOfTime:
                    self._changed.set()

    def _check_all(self, buffers: dict[str, Buffer]) -> None:
        self.results = {name: result for name, result in self.results.items() if name in buffers}
        self._checked = {name: checked for name, checked in self._checked.items() if name in buffers}
        notes = list(filter(self.is_checking, buffers.values()))
        edited = [note for note in notes if note.name not in self.results or self.results[note.name].buffer is not note]
        for buffer in (buffer for buffer in edited if buffer.name in self._checked):
            try:
                if preview := self._checked[buffer.name].preview(self.results[buffer.name], buffer):
                    self._show(preview)
                    self._changed.wait(_PAUSE_SECONDS)
            except Exception:  # The whole check follows, and reports what is wrong.
                traceback.print_exc()
        texts, stamps = {name: buffer.content for name, buffer in buffers.items()}, dict[str, object]()
        for buffer in dict.fromkeys([*edited, *notes]):
            self._pause()
            self._show(self._check(buffer, texts, stamps))
        self._stamps = stamps
        self._forget_closed(texts)
        _warm_workers()

    def _check(self, buffer: Buffer, texts: dict[str, bytes], stamps: dict[str, object]) -> Result:
        """`stamps` gets those of the saved files on which the result depends."""
        name, path = buffer.name, Path(buffer.name)
        folders = {*path.absolute().parents, Path.cwd()}
        stamps |= stamps_of(str(f / file) for f in folders for file in ("symverify.toml", "pyproject.toml"))
        try:
            settings = load_settings([path])
            stamps |= stamps_of([str(settings.folder / settings.baseline)])
            if is_excluded(path, settings):
                self._checked.pop(name, None)
                return Result(buffer, settings)
            checker = LiveChecker(settings, name, texts, self._pause)
            checker.notes, checker.readings = self._held.setdefault(settings, ({}, {}))
            for order, note in list(checker.notes.items()):
                if name in note.included and name not in checker.readings[note.file].files:
                    del checker.notes[order]  # It was read with no snapshots in this file.
            self._checked[name] = checked = Checked(buffer, checker)
            stamps |= stamps_of(checker.project.seen.keys() - texts.keys())
            return checked.result
        except Exception as error:
            if not isinstance(error, InputError):
                traceback.print_exc()
            self._checked.pop(name, None)
            message = str(error) if isinstance(error, InputError) else f"symverify failed on this file: {error!r}"
            return Result(buffer, Settings(Path()), notices=[Notice(name, 1, 1, message, fatal=True)])

    def _show(self, result: Result) -> None:
        self.results[result.buffer.name] = result
        self._publish(result)

    def _forget_closed(self, names: dict[str, bytes]) -> None:
        in_use = {result.settings for result in self.results.values()}
        self._held = {settings: held for settings, held in self._held.items() if settings in in_use}
        for notes, readings in self._held.values():
            for order, note in list(notes.items()):
                if names.keys().isdisjoint(note.seen):
                    del notes[order]
                    readings.pop(note.file, None)


def _warm_workers() -> None:
    """Otherwise the first edit would wait for a worker to start, and each new kind of step for its imports."""
    list(worker.run_all(_import_checker, range(JOBS), _START_UP_SECONDS, JOBS))


def _import_checker(_: int) -> None:
    if "symverify.notes.explain" not in sys.modules:
        for package in map(
            import_module, ("symverify.prover", "symverify.stats", "symverify.engine", "symverify.notes")
        ):
            for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                import_module(module.name)
        import_module("z3")
