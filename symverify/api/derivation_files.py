"""Running a Python file that states a derivation."""

import linecache
import runpy
import sys
import traceback
from contextlib import redirect_stdout
from os import PathLike
from pathlib import Path

from symverify.api.derivation import SEED, STATED, Derivation
from symverify.core.proof import Phrase
from symverify.engine.derivation_record import Section
from symverify.syntax.errors import InputError


def load(path: str | PathLike[str], seed: int | None = None) -> Section:
    """Run a Python file and return the derivation that it states, unchecked. Several become sections of one."""
    file = str(path)
    stated: list[Derivation] = []
    token, search, modules = STATED.set(stated), list(sys.path), set(sys.modules)
    seeded = SEED.set(seed)
    sys.path.insert(0, str(Path(file).parent.absolute()))
    linecache.checkcache(file)
    try:
        # What the file prints must not end up inside a JSON report.
        with redirect_stdout(sys.stderr):
            runpy.run_path(file, run_name="__derivation__")
    except (Exception, SystemExit) as error:
        raise InputError(_failure(file, error)) from None
    finally:
        STATED.reset(token)
        SEED.reset(seeded)
        sys.path[:] = search
        _forget(set(sys.modules) - modules, Path(file).parent)
    if not stated:
        raise InputError(f"{file}: no derivation is stated here; start one with symverify.Derivation(title)")
    parts = tuple(derivation.outline for derivation in stated)
    return Section(Phrase("{}", (Path(file).stem,)), parts) if parts[1:] else parts[0]


def _forget(modules: set[str], folder: Path) -> None:
    """A helper beside the file may be edited before the next run, or share its name with one in another folder."""
    for name in modules:
        top = name.partition(".")[0]
        if top != "symverify" and any((folder / local).is_file() for local in (f"{top}.py", f"{top}/__init__.py")):
            del sys.modules[name]


def _failure(file: str, error: BaseException) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    if isinstance(error, SyntaxError) and not lines:
        return f"{file}:{error.lineno or 1}: {error.msg}"
    if isinstance(error, OSError) and not lines:
        return f"{file}: {error.strerror}"
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return f"{file}:{lines[-1] if lines else 1}: {cause}"
