"""Verify derivations, typeset worked solutions and check lecture notes."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from symverify.syntax.errors import InputError as InputError

# Loaded on first use, so that the command line starts quickly.
_HOMES = {
    "InputError": "syntax.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'symverify' has no attribute {name!r}")
    return getattr(import_module(f"symverify.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
