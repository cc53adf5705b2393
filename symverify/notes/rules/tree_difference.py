"""How two terms differ, if it is by what one slip of the pen would do."""

from collections.abc import Iterator
from typing import NamedTuple

from symverify.syntax.tree import Node

_WRAPPERS = {"neg": "a sign", "pow": "a power", "sqrt": "a root", "transpose": "a transpose", "prime": "a prime"}
_WRAPPERS |= {"log": "a logarithm", "exp": "an exponential"}
_SMALL = 4


class Slip(NamedTuple):
    """`old` of the first term is `new` in the second, in one place or in several. `kind` says what changes."""

    old: Node
    new: Node
    kind: str


def slip_between(first: Node, second: Node) -> Slip | None:
    pairs = set(_differing(first, second))
    if len(pairs) != 1:
        return None
    old, new = pairs.pop()
    kind = _kind(old, new) or _kind(new, old)
    return Slip(old, new, kind) if kind else None


def _differing(first: Node, second: Node) -> Iterator[tuple[Node, Node]]:
    if first.args and (first.op, first.name, len(first.args)) == (second.op, second.name, len(second.args)):
        for old, new in zip(first.args, second.args, strict=True):
            yield from _differing(old, new) if old != new else ()
    elif first != second:
        yield first, second


def _kind(short: Node, long: Node) -> str:
    if short.op == long.op and not short.args:
        return {"num": "a number", "sym": "a letter"}.get(short.op, "")
    if long.args[:1] == (short,) and long.op in _WRAPPERS:
        return _WRAPPERS[long.op]
    if long.op in ("mul", "add"):
        rest = short.args if short.op == long.op else (short,)
        extra = (arg for i, arg in enumerate(long.args) if long.args[:i] + long.args[i + 1 :] == rest)
        if any(arg.size <= _SMALL for arg in extra):
            return "a factor" if long.op == "mul" else "a term"
    return "a factor" if long.op == "div" and long.args[0] == short and long.args[1].size <= _SMALL else ""
