"""Scripts for Z3, run under its resource limit so that the answer does not depend on the clock.

Z3's count and its models vary a little with what a context has seen before, and a new context costs milliseconds.
So a shared context gives the quick answers, at a flat price, and any other script gets a context of its own.
"""

import math
import time
from functools import cache
from typing import Any, NamedTuple

from symverify.budget import UNITS_PER_SECOND, note_cut, remaining, spend, time_left

RESOURCES_PER_SECOND = 3_000_000
NLSAT = "(then simplify propagate-values purify-arith elim-term-ite solve-eqs simplify tseitin-cnf simplify nlsat)"
_QUICK = 20_000
# The flat price covers this much, so it is the same whichever context answers.
_FREE = 3 * _QUICK
_CALL_UNITS, _MODEL_UNITS = 400, 3_000


class Reply(NamedTuple):
    """`status` is sat, unsat or unknown, and `values` is what Z3 prints for the terms asked about."""

    status: str
    resources: int
    values: str = ""


def resource_limit(seconds: float) -> int:
    """Z3's limit for so many nominal seconds, or for what is left of the budget."""
    return max(int(RESOURCES_PER_SECOND * min(seconds, remaining())), _FREE)


def backstop(resources: int) -> float:
    """Seconds on the clock. Arithmetic on huge algebraic numbers takes time that Z3 does not count."""
    return max(min(time_left(), 1 + 5 * resources / RESOURCES_PER_SECOND), 0.001)


def charge(resources: int, limit: int) -> None:
    """Spend the work of one call, beyond its flat price."""
    spend(max(min(resources, limit) - _FREE, 0) * UNITS_PER_SECOND // RESOURCES_PER_SECOND)


def check(script: str, tactic: str, seconds: float, terms: str = "") -> Reply:
    """Whether the script's assertions can hold together, and if so the values of `terms`."""
    spend(_CALL_UNITS + len(script) // 2)
    reply = _shared().check(script, tactic, _QUICK)
    if reply.resources < _QUICK and not (terms and reply.status == "sat"):
        return reply
    limit = resource_limit(seconds)
    reply = _Context().check(script, tactic, limit, terms)
    spend(_MODEL_UNITS if reply.values else 0)
    charge(reply.resources, limit)
    return reply


class _Context:
    def __init__(self) -> None:
        import z3

        self._z3: Any = z3
        self._context, self._used = z3.Context(), 0
        self._run("(set-option :pp.decimal true)(set-option :pp.decimal_precision 40)(push)")

    def _run(self, script: str) -> str:
        # One call with a script is twenty times as fast as building the terms through Z3's Python classes.
        try:
            return str(self._z3.Z3_eval_smtlib2_string(self._context.ref(), script)).strip()
        except self._z3.Z3Exception:
            return "unknown"

    def check(self, script: str, tactic: str, limit: int, terms: str = "") -> Reply:
        seconds, start, before = backstop(limit), time.monotonic(), self._used
        query = f"(check-sat-using (try-for {tactic} {math.ceil(1000 * seconds)}))"
        status = self._run(f"(pop)(push){script}(set-option :rlimit {limit}){query}")
        self._used = int(self._run("(set-option :rlimit 0)(get-info :rlimit)").removeprefix("(:rlimit").rstrip(")"))
        if status in ("sat", "unsat"):
            values = self._run(f"(get-value ({terms}))") if terms and status == "sat" else ""
            return Reply(status, self._used - before, values)
        if time.monotonic() - start < seconds:
            return Reply("unknown", self._used - before)
        note_cut()
        return Reply("unknown", limit)


@cache
def _shared() -> _Context:
    return _Context()
