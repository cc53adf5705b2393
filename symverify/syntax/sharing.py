"""Unpickles trees so that equal subtrees are one object, within a pickle and from one to the next.

Neighbouring steps of a note have a side and most hypotheses in common. Caches then find those by identity.
"""

import io
import pickle
from fractions import Fraction
from typing import Any

from symverify.syntax.tree import Node, Span, sym

_MOST_KEPT = 20_000
# Each node keeps its arguments alive, so the ids in its key stay theirs.
_kept: dict[tuple[object, ...], Node] = {}


def loads(data: bytes) -> Any:
    """The nodes lose their spans."""
    if len(_kept) > _MOST_KEPT:
        _kept.clear()
    return _Unpickler(io.BytesIO(data)).load()


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return _shared if found is Node else found


def _shared(op: str, args: tuple[Node, ...], name: str, value: Fraction, style: str, _: Span | None) -> Node:
    if op == "sym" and not style:
        return sym(name)
    key = (op, name, value, style, *map(id, args))
    if key not in _kept:
        _kept[key] = Node(op, args, name, value, style)
    return _kept[key]
