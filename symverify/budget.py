"""Limits on work. Work is counted, not timed, so a question gets the same answer on any machine under any load.

Building a node spends work, as does each step of an evaluator or of Z3. Amounts are in *nominal seconds*: what
the work takes on an ordinary core at rest. The clock is only a backstop, and what it stops is a time-out.

A count must not depend on what the process did before. So whatever does counted work is cached with `memo`,
which every question starts without, and imports are free.
"""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

UNITS_PER_SECOND = 1_000_000
# The work allowed for each second of a time limit. The rest is a margin, so that the clock seldom ends a question.
_WORK_PER_SECOND = 0.6
_UNITS_BETWEEN_CLOCKS = 5_000
# With no limit, shares are of this many nominal seconds.
_AMPLE = 20.0


class OutOfWork(BaseException):
    """The nearest limit is used up. Not an Exception, so that no handler of errors swallows it."""


class OutOfTime(BaseException):
    """The clock has ended the question."""


class Meter:
    """The units spent, the count at which the nearest limit ends, and the next count at which `check` is due."""

    __slots__ = ("deadline", "due", "limit", "spent", "was_cut")

    def __init__(self) -> None:
        self.spent = 0
        self.limit = self.due = self.deadline = math.inf
        self.was_cut = False

    def set_limit(self, limit: float) -> None:
        self.limit, self.due = limit, min(limit, self.spent + _UNITS_BETWEEN_CLOCKS)

    def check(self) -> None:
        if self.spent > self.limit:
            raise OutOfWork
        if time.monotonic() > self.deadline:
            raise OutOfTime
        self.set_limit(self.limit)


meter = Meter()
_memos: list[Any] = []


def spend(units: int) -> None:
    """Count work of about so many microseconds. A loop that builds no nodes has to call this."""
    meter.spent += units
    if meter.spent > meter.due:
        meter.check()


def within(seconds: float, work: Callable[[], T]) -> T | None:
    """The result of `work`, or None if it needs more than so many nominal seconds. Limits nest."""
    outer = meter.limit
    meter.set_limit(min(outer, meter.spent + seconds * UNITS_PER_SECOND))
    try:
        return work()
    except OutOfWork:
        if meter.spent > outer:
            raise
        return None
    finally:
        meter.set_limit(outer)


def share(part: float, work: Callable[[], T], *, least: float = 0) -> T | None:
    """With a part of the work that is left, but at least so many nominal seconds."""
    return within(max(part * min(remaining(), _AMPLE), least), work)


def with_allowance(seconds: float, work: Callable[[], T]) -> T:
    """For a test that a finished result must pass. Its first so many nominal seconds count against no limit."""
    start = meter.spent
    meter.spent -= round(seconds * UNITS_PER_SECOND)
    try:
        return work()
    finally:
        meter.spent = max(meter.spent, start)


def in_turn(*stages: tuple[float, Callable[[], T | None]], least: float = 0) -> T | None:
    """The first result, with each stage given its share."""
    return next((found for part, work in stages if (found := share(part, work, least=least)) is not None), None)


def remaining() -> float:
    """Nominal seconds until the nearest limit."""
    return (meter.limit - meter.spent) / UNITS_PER_SECOND


def time_left() -> float:
    """Seconds on the clock until the question ends. Only a backstop for a library may use it."""
    return meter.deadline - time.monotonic()


def before_the_end(part: float, work: Callable[[], T]) -> T | None:
    """For work that the answer can do without: None if it takes more than a part of the time left on the clock."""
    outer = meter.deadline
    meter.deadline = time.monotonic() + part * time_left()
    try:
        return work()
    except OutOfTime:
        return None
    finally:
        meter.deadline = outer


def note_cut() -> None:
    """Record that the clock stopped a library, so that a failure to decide is reported as a time-out."""
    meter.was_cut = True


def afresh(timeout: float, work: Callable[[], T]) -> T | None:
    """Answer one question, with empty memos and the work that goes with a time limit. None if that is too little.

    Raises OutOfTime. Afterwards `meter.was_cut` tells whether the clock had any part in the result.
    """
    forget()
    outer, meter.deadline, meter.was_cut = meter.deadline, time.monotonic() + timeout, False
    try:
        return within(_WORK_PER_SECOND * timeout, work)
    finally:
        meter.deadline = outer


def forget() -> None:
    """Empty the memos."""
    for memoized in _memos:
        memoized.cache_clear()


def memo(function: Callable[P, T]) -> Callable[P, T]:
    """Remember the results until the next question."""
    _memos.append(memoized := lru_cache(maxsize=1 << 15)(function))
    return cast(Callable[P, T], memoized)


@contextmanager
def uncounted() -> Iterator[None]:
    """For set-up that a process does once. It must call no memo, since that would make later work cheaper."""
    spent, limit, deadline = meter.spent, meter.limit, meter.deadline
    meter.limit = meter.due = meter.deadline = math.inf
    try:
        yield
    finally:
        meter.spent, meter.deadline = spent, deadline
        meter.set_limit(limit)


class _UncountedLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        with uncounted():
            super().exec_module(module)


class _UncountedImports:
    """Modules build their tables as they are imported, which happens in the first question that needs them."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name.startswith("symverify.") else None
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _UncountedLoader(name, spec.loader.path)
        return spec


def exempt_imports() -> None:
    """From now on, importing a part of symverify costs no work."""
    sys.meta_path.insert(0, _UncountedImports)
