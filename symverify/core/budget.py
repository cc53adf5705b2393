"""The one way to limit time inside a process.

A watchdog thread raises an exception in the working thread, so no signals are needed. It cannot interrupt a call
into FLINT or Z3; the worker process is killed for those.
"""

import ctypes
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import CodeType, FrameType
from typing import TypeVar

T = TypeVar("T")
_TICK = 0.005
# With no limit, shares are of this much.
_AMPLE = 20.0


class OutOfTime(BaseException):
    """Not an Exception, so that library code does not swallow it."""


@dataclass(slots=True)
class _Limit:
    clock: Callable[[], float]
    deadline: float
    thread: int

    @property
    def left(self) -> float:
        return self.deadline - self.clock()


_limits: list[_Limit] = []
_lock = threading.Lock()


def within(seconds: float, work: Callable[[], T], *, wall: bool = False) -> T | None:
    """The result of `work`, or None if it takes longer. Limits nest.

    Processor time is counted unless `wall` is set, so that a busy machine does not change which method succeeds.
    """
    clock = time.monotonic if wall else time.process_time
    depth, thread = len(_limits), threading.get_ident()
    _start_watchdog()
    try:
        try:
            _limits.append(_Limit(clock, clock() + seconds, thread))
            return work()
        finally:
            with _lock:
                del _limits[depth:]
            remaining()  # An exception that was already on its way lands in this call, not in the caller.
    except OutOfTime:
        del _limits[depth:]
    if remaining() <= 0:
        raise OutOfTime
    return None


def share(part: float, work: Callable[[], T], *, least: float = 0, wall: bool = False) -> T | None:
    """With a part of the time that is left, but at least so many seconds."""
    return within(max(part * min(remaining(), _AMPLE), least), work, wall=wall)


def in_turn(*stages: tuple[float, Callable[[], T | None]], least: float = 0) -> T | None:
    """The first result, with each stage given its share."""
    return next((found for part, work in stages if (found := share(part, work, least=least)) is not None), None)


def remaining() -> float:
    """Seconds until the nearest limit."""
    return min([limit.left for limit in _limits], default=float("inf"))


@cache
def _start_watchdog() -> None:
    threading.Thread(target=_watch, name="symverify-watchdog", daemon=True).start()


def _fragile(frame: FrameType | None) -> bool:
    """An interrupted import or Z3 constructor leaves a broken object behind, and a finalizer swallows the exception.

    ctypes turns it into an error of its own.
    """
    while frame is not None and frame.f_code is not within.__code__:
        # CPython 3.11 can hand out the frame of another thread before it is complete.
        if not isinstance(code := frame.f_code, CodeType) or code.co_name == "__del__":
            return True
        if code.co_filename.startswith("<frozen importlib") or code.co_filename.endswith(("z3.py", "z3types.py")):
            return True
        frame = frame.f_back
    return False


def _watch() -> None:
    while True:
        before = time.process_time()
        time.sleep(_TICK)
        with _lock:
            limits = list(_limits)
            if not limits:
                continue
            thread = limits[-1].thread
            if _fragile(sys._current_frames().get(thread)):
                for limit in limits:
                    limit.deadline += time.process_time() - before
            elif any(limit.left <= 0 for limit in limits):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(OutOfTime))
