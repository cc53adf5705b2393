"""The loop of a worker process: read a call, make it within its limits, write the reply."""

import gc
import os
import pickle
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from symverify.budget import OutOfTime, afresh, exempt_imports, forget, meter
from symverify.core.status import Status
from symverify.syntax.errors import InputError

MAX_MEMORY = 2 << 30
# With what Z3 and Arb hold, a worker then has about 350 MB.
_FULL = 1_680_000
_YOUNG = 20_000


def serve() -> None:
    calls, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    exempt_imports()
    sys.setrecursionlimit(3000)
    # Numbers are bounded as they are read and computed, and Z3 takes them as text.
    sys.set_int_max_str_digits(0)
    # Most of what a call builds lives until it ends, so collections wait until then.
    gc.set_threshold(50 * _YOUNG)
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    with suppress(EOFError, OSError, KeyboardInterrupt):
        for served in count(1):
            replies.write(_reply(*pickle.load(calls)))
            replies.flush()
            forget()  # while the caller is busy with the reply
            if gc.get_count()[0] > _YOUNG:
                # What survives is in some cache, and is not looked at again.
                gc.collect()
                gc.freeze()
            if served % 16 == 0 and sys.getallocatedblocks() > _FULL:
                # Ending empties every cache. The next call goes to a new worker.
                os._exit(0)


def _reply(function: Callable[..., Any], args: tuple[Any, ...], timeout: float) -> bytes:
    try:
        found = afresh(timeout, lambda: [function(*args)])
        # Z3 might have decided it, had the clock not stopped it.
        if found is None or (meter.was_cut and getattr(found[0], "status", None) is Status.UNDECIDED):
            return pickle.dumps(("slow", None))
        return pickle.dumps(("result", found[0]))
    except OutOfTime:
        return pickle.dumps(("slow", None))
    except InputError as error:
        return pickle.dumps(("refused", error))
    except MemoryError:
        return pickle.dumps(("spent", f"it needs more than {MAX_MEMORY >> 30} GB of memory"))
    except RecursionError:
        return pickle.dumps(("failed", "the formula is nested too deeply to work with"))
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return pickle.dumps(("failed", f"symverify failed on this, in {place.name}: {error!r}"))
