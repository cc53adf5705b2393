"""`symverify.toml`, or `[tool.symverify]` in `pyproject.toml`. Nothing is needed by default."""

import os
import tomllib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from symverify.documents.project import Project, name_of, read_text, roots_of
from symverify.documents.source import SPACES
from symverify.notes.grade import GRADES
from symverify.syntax.errors import InputError

DEFAULT_TIMEOUT, LONGEST_TIMEOUT = 5.0, 3600


@dataclass(frozen=True, slots=True)
class Settings:
    """Paths and patterns are relative to `folder`."""

    folder: Path
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    macros: tuple[str, ...] = ()
    assume: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()
    timeout: float = DEFAULT_TIMEOUT
    min_verified: int = 0
    strict: bool = False
    baseline: str = "symverify-baseline.json"
    cache_dir: str = ".symverify_cache"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value.strip() != "" and "\0" not in value


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def is_timeout(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value <= LONGEST_TIMEOUT


_KEYS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "paths": (_is_texts, 'a list of files and folders, such as ["notes"]'),
    "exclude": (_is_texts, 'a list of patterns, such as ["drafts", "*-old.tex"]'),
    "macros": (_is_texts, 'a list of files, such as ["macros.tex"]'),
    "assume": (_is_texts, r"a list of formulas, such as ['\sigma > 0']"),
    "disable": (_is_texts, 'a list of rules, such as ["arithmetic"]'),
    "timeout": (is_timeout, f"a number of seconds above 0 and up to {LONGEST_TIMEOUT}"),
    "min-verified": (lambda value: type(value) is int and value >= 0, "a whole number"),
    "strict": (lambda value: isinstance(value, bool), "true or false"),
    "baseline": (_is_text, "the name of a file"),
    "cache-dir": (_is_text, "the name of a folder"),
}


def load_settings(paths: Sequence[Path], file: Path | None = None) -> Settings:
    """From `file`, or else those that `find_settings` finds, or else the defaults."""
    if file is not None:
        return _settings(file, _table(file) or {})
    if found := find_settings(paths):
        return found
    here = Path.cwd()
    above, default = list(filter(Project(roots_of(())).holds, (here, *here.parents))), Settings(here)
    return Settings(here, baseline=_nearest(default.baseline, above), cache_dir=_nearest(default.cache_dir, above))


def find_settings(paths: Sequence[Path]) -> Settings | None:
    """The nearest settings above all of `paths`, or else the nearest above the working folder."""
    here = Path.cwd()
    given = [Path(os.path.abspath(path)) for path in paths] or [here]
    shared = [folder for folder in (given[0], *given[0].parents) if all(path.is_relative_to(folder) for path in given)]
    for folder in filter(Project(roots_of(paths)).holds, (*shared, here, *here.parents)):
        for path in (folder / "symverify.toml", folder / "pyproject.toml"):
            if os.path.isfile(path) and (table := _table(path)) is not None:
                return _settings(path, table)
    return None


def _nearest(name: str, folders: Sequence[Path]) -> str:
    """With no settings, a run from a subfolder still finds the project's baseline and cache."""
    return next((str(folder / name) for folder in folders if os.path.exists(folder / name)), name)


def _table(path: Path) -> dict[str, Any] | None:
    try:
        content = tomllib.loads(read_text(path).translate(SPACES))
    except InputError as error:
        raise InputError(f"{name_of(path)}: {error}") from None
    except (ValueError, RecursionError) as error:
        hint = (
            ". Put formulas and Windows paths in 'single quotes'" if "\\" in str(error) or "hex" in str(error) else ""
        )
        raise InputError(f"{name_of(path)}: not valid TOML: {error}{hint}") from None
    tools = content.get("tool")
    table = tools.get("symverify") if isinstance(tools, dict) else None
    if path.name != "pyproject.toml" and (table is None or len(content) > 1):
        return content
    if not isinstance(table, dict | None):
        raise InputError(f"{name_of(path)}: tool.symverify must be a table")
    return table


def _settings(path: Path, table: dict[str, Any]) -> Settings:
    values: dict[str, Any] = {}
    for key, value in table.items():
        if fault := _fault(key, value):
            raise InputError(f"{name_of(path)}: {fault}")
        if key in ("paths", "exclude", "macros"):
            value = [item.replace("\\", "/") for item in value]
        values[key.replace("-", "_")] = tuple(value) if isinstance(value, list) else value
    return Settings(Path(os.path.abspath(path)).parent, **values)


def unknown(kind: str, name: str, known: Collection[str]) -> str:
    """The complaint about a name that is not among the known ones, or else an empty string."""
    if name in known:
        return ""
    close = get_close_matches(name.lower(), known, 1)
    advice = f"Did you mean {close[0]!r}?" if close else f"The {kind}s are {', '.join(known)}"
    return f"unknown {kind} {name!r}. {advice}"


def _fault(key: str, value: Any) -> str:
    if key not in _KEYS:
        return unknown("key", key, _KEYS)
    accepts, wanted = _KEYS[key]
    if not accepts(value):
        return f"{key} must be {wanted}, and is {value!r}"
    # In double quotes, TOML reads the start of \theta as a tab and of \nu as a new line.
    if isinstance(value, list) and any(character < " " for item in value for character in item):
        return f"{key} holds a control character: put text with a backslash in 'single quotes'"
    if key == "disable":
        return next((unknown("rule", name, GRADES) for name in value if name not in GRADES), "")
    return ""
