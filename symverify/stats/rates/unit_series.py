"""Sums of terms, each a coefficient times a product of units: sequences known only to be bounded, or to vanish."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from symverify.core.algebra import mul
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import collected
from symverify.syntax.tree import ZERO, Node

MAX_TERMS = 200


class Unit(NamedTuple):
    """It stands for one sequence, which `origin` and `place` tell apart from others, and may tend to a `law`."""

    origin: Node
    place: int = 0
    small: bool = False
    law: Node | None = None


Units: TypeAlias = tuple[Unit, ...]


@dataclass(frozen=True, slots=True)
class Series:
    """Coefficients are canonical. They may hold sequences that have not been expanded yet."""

    terms: dict[Units, Node]

    @staticmethod
    def of(coefficient: Node, *units: Unit) -> Series:
        return Series({} if coefficient == ZERO else {units: coefficient})

    @staticmethod
    def total(parts: Iterable[tuple[Units, Node]]) -> Series:
        terms = collected((tuple(sorted(units, key=lambda u: (u.origin.key, u.place))), c) for units, c in parts)
        if len(terms) > MAX_TERMS:
            raise NoMethod
        return Series(terms)

    def __iter__(self) -> Iterator[tuple[Units, Node]]:
        return iter(self.terms.items())

    def __add__(self, other: Series) -> Series:
        return Series.total([*self, *other])

    def __mul__(self, other: Series | Node) -> Series:
        other = Series.of(other) if isinstance(other, Node) else other
        return Series.total((u + v, mul(a, b)) for u, a in self for v, b in other)

    @property
    def centre(self) -> Node:
        return self.terms.get((), ZERO)

    @property
    def noise(self) -> Series:
        return Series({units: coefficient for units, coefficient in self if units})


def is_small(units: Units) -> bool:
    return any(unit.small for unit in units)
