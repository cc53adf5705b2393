"""Verify derivations, typeset worked solutions and check lecture notes."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from symverify.api.assertions import assert_proved as assert_proved
    from symverify.api.assertions import assert_refuted as assert_refuted
    from symverify.api.claims import check as check
    from symverify.api.course import CountableClass as CountableClass
    from symverify.api.course import FiniteClass as FiniteClass
    from symverify.api.course import NestedClasses as NestedClasses
    from symverify.api.course import Sieve as Sieve
    from symverify.api.course import TieExample as TieExample
    from symverify.api.derivation import Derivation as Derivation
    from symverify.api.result import Result as Result
    from symverify.api.result import write as write
    from symverify.api.risk import Risk as Risk
    from symverify.api.sampling_laws import Proportion as Proportion
    from symverify.api.sampling_laws import bootstrap as bootstrap
    from symverify.api.statistics import Law as Law
    from symverify.api.statistics import compute as compute
    from symverify.core.status import Status as Status
    from symverify.syntax.errors import InputError as InputError

# Loaded on first use, so that the command line starts quickly.
_HOMES = {
    "assert_proved": "api.assertions",
    "assert_refuted": "api.assertions",
    "check": "api.claims",
    "Result": "api.result",
    "write": "api.result",
    "Risk": "api.risk",
    "Derivation": "api.derivation",
    "CountableClass": "api.course",
    "FiniteClass": "api.course",
    "NestedClasses": "api.course",
    "Sieve": "api.course",
    "TieExample": "api.course",
    "Law": "api.statistics",
    "compute": "api.statistics",
    "Proportion": "api.sampling_laws",
    "bootstrap": "api.sampling_laws",
    "Status": "core.status",
    "InputError": "syntax.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'symverify' has no attribute {name!r}")
    return getattr(import_module(f"symverify.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
