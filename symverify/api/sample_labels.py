"""The letter of a sample in SymPy expressions. Two samples stay apart, though both print as X."""

from __future__ import annotations

from itertools import count
from typing import Any

import sympy as sp

_SERIALS = count()


class SampleLabel(sp.Symbol):  # type: ignore[misc]
    __slots__ = ("sample", "serial")

    def __new__(cls, name: str, sample: Any) -> SampleLabel:
        label: SampleLabel = sp.Symbol.__xnew__(cls, name)
        label.sample, label.serial = sample, next(_SERIALS)
        return label

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), self.serial)

    def __deepcopy__(self, memo: Any) -> SampleLabel:
        return self

    def __reduce_ex__(self, protocol: Any) -> Any:
        return sp.Symbol, (self.name,)


def labels_in(*items: object) -> list[SampleLabel]:
    """In the order in which their samples were made."""
    found = {label for item in items if isinstance(item, sp.Basic) for label in item.atoms(SampleLabel)}
    return sorted(found, key=lambda label: label.serial)


def relabelled(item: object, names: dict[SampleLabel, str], own: SampleLabel) -> object:
    """With other letters for these samples. Any plain symbol with the letter of the `own` one stands for that."""
    if not isinstance(item, sp.Basic):
        return item
    letters = {label: sp.Symbol(name) for label, name in names.items()} | {sp.Symbol(own.name): own}
    return item.xreplace(
        {base: sp.IndexedBase(letters[base.label]) for base in item.atoms(sp.IndexedBase) if base.label in letters}
    )
