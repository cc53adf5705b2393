"""Work in a subprocess that is reused, and killed if it overruns.

`multiprocessing` is not used: without fork it would run the user's script again.
"""

from __future__ import annotations

import atexit
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

from symverify.syntax.errors import InputError

if TYPE_CHECKING:
    from symverify.core.verdict import Verdict

T = TypeVar("T")
# The worker stops itself at the limit. This is how much longer a call into FLINT or Z3 may hold it up.
_GRACE = 1.0
# The first call of each function also has to import it.
_START_UP = 5.0
_RUN = 24
_LAUNCH = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); from symverify.engine.serve import serve; serve()"


class Overrun(Exception):
    """The work gave no result: it ran out of time or memory, or failed."""


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C waits, since a process that is started and not yet listed would be left behind."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    held: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            signal.raise_signal(signal.SIGINT)


class _Worker:
    @_uninterrupted()
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _LAUNCH, json.dumps([os.path.abspath(entry) for entry in sys.path if entry])],
            cwd=os.sep,  # It may outlive the working folder, as it does that of a git revision.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # NumPy's arrays are small here, and each thread of its BLAS would count against the limit on memory.
            env=os.environ | {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"},
        )
        self.owner = os.getpid()
        self.known: set[object] = set()
        self.replies: SimpleQueue[tuple[_Worker, str, Any]] = SimpleQueue()
        self.deadline, self.has_ended = 0.0, threading.Event()
        _alive.add(self)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as replies, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                kind, content = pickle.load(replies)
                self.replies.put((self, kind, content))
        self.has_ended.set()
        self.replies.put((self, "dead", None))

    def send(self, function: Callable[..., Any], args: tuple[Any, ...], timeout: float) -> None:
        assert self.process.stdin is not None
        self.deadline = time.monotonic() + timeout + (_GRACE if function in self.known else _START_UP)
        self.known.add(function)
        with suppress(OSError):
            self.process.stdin.write(pickle.dumps((function, args, timeout)))
            self.process.stdin.flush()

    def kill(self) -> None:
        _alive.discard(self)
        if self.owner == os.getpid():
            self.process.kill()
            self.process.wait()
            assert self.process.stdin is not None
            with suppress(OSError):
                self.process.stdin.close()


_alive: set[_Worker] = set()
_idle: list[_Worker] = []


@atexit.register
def stop() -> None:
    """End every worker. New ones start when they are needed."""
    _idle.clear()
    for worker in list(_alive):
        worker.kill()


def _hire() -> _Worker:
    with suppress(IndexError):
        while True:
            worker = _idle.pop()
            if worker.owner == os.getpid() and worker.process.poll() is None:
                return worker
            worker.kill()
    return _Worker()


def _outcomes(
    function: Callable[..., T], calls: Iterable[tuple[Any, ...]], timeout: float, jobs: int
) -> Generator[T | Exception, None, None]:
    if not isinstance(timeout, int | float) or not 0 < timeout <= 1e6:
        raise InputError(f"the time limit must be a positive number of seconds, not {timeout!r}")
    replies: SimpleQueue[tuple[_Worker, str, Any]] = SimpleQueue()
    waiting, busy, due = OrderedDict(enumerate(calls)), dict[_Worker, int](), 0
    last = -1
    done: dict[int, T | Exception] = {}
    spare: dict[int, tuple[Any, ...]] = {}

    def start(number: int, args: tuple[Any, ...]) -> None:
        worker = _hire()
        busy[worker], worker.replies = number, replies
        worker.send(function, args, timeout)
        if worker.has_ended.is_set():
            # It may have said so on the queue of its last caller.
            replies.put((worker, "dead", None))

    try:
        while True:
            while len(busy) < jobs and waiting:
                number = last + 1 if last + 1 in waiting else _untouched(waiting, busy.values())
                spare[number] = waiting.pop(number)
                start(number, spare[number])
            while due in done:
                due += 1
                yield done.pop(due - 1)
            if not busy:
                return
            first = min(busy, key=lambda worker: worker.deadline)
            try:
                worker, kind, content = replies.get(timeout=max(first.deadline - time.monotonic(), 0.05))
            except Empty:
                if time.monotonic() < first.deadline:  # A wait can end early.
                    continue
                worker, kind, content = first, "late", None
            args = spare.pop(busy.get(worker, -1), None)
            if kind == "dead" and args is not None:
                # Something else may have killed it, so the call gets one more try.
                worker.kill()
                start(busy.pop(worker), args)
            elif worker in busy:
                done[busy[worker]] = content if kind in ("result", "refused") else _overrun(kind, content, timeout)
                last = busy.pop(worker)
                if kind in ("result", "refused", "slow", "failed"):
                    _idle.append(worker)
                else:
                    worker.kill()
    finally:
        for worker in busy:
            worker.kill()


def _untouched(waiting: Collection[int], busy: Collection[int]) -> int:
    """Where a worker starts a new run of calls. Neighbours share much, so each should go on from its last."""
    run = min(_RUN, len(waiting) // (2 * len(busy) + 1))
    return next((n for n in waiting if not any(0 < n - taken <= run for taken in busy)), next(iter(waiting)))


def _overrun(kind: str, detail: str | None, timeout: float) -> Overrun:
    if kind in ("late", "slow"):
        return Overrun(f"the time limit of {timeout:g} s was reached; a longer one may help")
    return Overrun(detail or "the worker process ended unexpectedly")


def run(function: Callable[..., T], *args: Any, timeout: float) -> T:
    """Call a module-level function in a worker. Raises its InputError, or Overrun."""
    (outcome,) = _outcomes(function, [args], timeout, 1)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def ask(function: Callable[..., Verdict], *args: Any, timeout: float) -> Verdict:
    """As `run`, but the checker sees any proof, and an overrun is undecided."""
    from symverify.core.proof import say
    from symverify.core.status import Status
    from symverify.core.verdict import Verdict
    from symverify.engine.questions import with_check

    try:
        return run(with_check, function, *args, timeout=timeout)
    except Overrun as overrun:
        return Verdict(Status.UNDECIDED, say("{}", str(overrun)), timed_out=True)


def run_all(
    function: Callable[[Any], T], items: Iterable[Any], timeout: float, jobs: int = 1
) -> Generator[T | Overrun, None, None]:
    """The results in order, with an Overrun in place of each that is missing. The limit is for each item."""
    for outcome in _outcomes(function, ((item,) for item in items), timeout, max(jobs, 1)):
        yield Overrun(str(outcome)) if isinstance(outcome, Exception) else outcome
