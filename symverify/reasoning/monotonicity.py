"""The places in a goal, and whether the goal rises or falls with what stands there."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from symverify.core.algebra import is_whole
from symverify.core.functions import TABLE
from symverify.prover.region import NEGATIVE, POSITIVE
from symverify.reasoning.contexts import Context
from symverify.reasoning.monomials import at, collected, kind, parts
from symverify.reasoning.ranges import orientation
from symverify.syntax.tree import FUNCTIONS, TRUE, Node, make

# Equal arguments give equal values, and no more is known.
_TRANSPARENT = frozenset({*FUNCTIONS, "word", "inner", "norm", "transpose", "inverse", "half", "trace", "det"})
_RISING = frozenset({"exp", "log", "min", "max", "floor", "ceil"})
_TOTALS = ("sum_over", "integral_over", "product_over", "sup")


class Opening(NamedTuple):
    """An argument of a factor, which rises or falls with it by `trend`, as long as it `keeps` this sign with 0."""

    inner: Node
    context: Context
    rebuild: Callable[[Node], Node]
    trend: Callable[[], int] = lambda: 0
    keeps: str = ""


def direction(signs: int) -> int:
    return 1 if not signs & NEGATIVE else -1 if not signs & POSITIVE else 0


def _put(node: Node, place: int, new: Node) -> Node:
    return node.with_args([*node.args[:place], new, *node.args[place + 1 :]])


def openings(factor: Node, context: Context) -> Iterator[Opening]:
    op, args = factor.op, factor.args
    if op == "add":
        yield Opening(factor, context, lambda new: new, lambda: 1)
    elif op == "pow":
        yield from _of_power(factor, context)
    elif op == "E":
        yield Opening(args[0], context.almost_surely(), partial(_put, factor, 0), lambda: 1)
    elif op in _TOTALS:
        x, condition, inside = context.entering(factor)
        body, is_product = at(factor, x), op == "product_over"

        def trend() -> int:
            return int(direction(inside.signs(body)) == 1 if is_product else context.shows(orientation(condition)))

        yield Opening(body, inside, lambda new: make(op, new, x, condition), trend, "ge" * is_product)
    elif op == "holds" and args[0].op in ("ge", "gt", "eq", "ne"):
        rises = int(args[0].op in ("ge", "gt"))
        yield Opening(args[0].args[0], context, lambda new: make(op, make(args[0].op, new, 0)), lambda: rises)
    elif op == "array" and args[0].op in ("call", "inverse", "half"):
        for inner in openings(args[0], context):
            yield inner._replace(rebuild=lambda new, inner=inner: _put(factor, 0, inner.rebuild(new)))  # type: ignore[misc]
    elif op in _TRANSPARENT or op == "entry" or (op == "call" and "given" not in factor.ops):
        is_regular = op in TABLE and TABLE[op].domain == TABLE[op].regular == "True"
        rises = 1 if op in _RISING else TABLE[op].trend if is_regular else 0
        # A function of a random variable may be one of its law.
        inside = context.almost_surely() if op == "call" else context
        for place in range(op == "call", 1 if op == "entry" else len(args)):
            yield Opening(args[place], inside, partial(_put, factor, place), lambda: rises, "gt" * (op == "log"))


def _of_power(factor: Node, context: Context) -> Iterator[Opening]:
    base, exponent = factor.args
    if is_whole(exponent) and exponent.value > 0 and exponent.value % 2:
        yield Opening(base, context, partial(_put, factor, 0), lambda: 1)
        return
    rises = direction(context.signs(exponent))
    side = 1 if exponent.op == "num" and not is_whole(exponent) else direction(context.signs(base))
    is_even = is_whole(exponent) and exponent.value % 2 == 0
    keeps = {1: "g", -1: "l"}.get(side, "") + ("e" if context.signs(exponent) == POSITIVE else "t")
    trend = rises if side == 1 else -rises if side == -1 and is_even else 0
    yield Opening(base, context, partial(_put, factor, 0), lambda: trend, keeps if trend else "")
    if exponent.free:
        grows = partial(lambda: direction(context.signs(context.form()(base - 1))) * (context.signs(base) == POSITIVE))
        yield Opening(exponent, context, partial(_put, factor, 1), grows)


@dataclass(frozen=True, eq=False)
class Place:
    """A polynomial: the goal's own, or the argument `opening` of a `factor` of the polynomial at `outer`."""

    value: Node
    context: Context
    outer: Place | None = None
    factor: Node = TRUE
    opening: Opening | None = None

    @cached_property
    def polarity(self) -> int:
        """1 if the goal's polynomial rises with this one, -1 if it falls, and 0 if that is not known."""
        if self.outer is None or self.opening is None:
            return 1
        trend = self.outer.polarity and not kind(self.value) and self.opening.trend()
        coefficient = collected(self.outer.value, self.factor)[0]
        return (
            trend
            and not kind(coefficient)
            and trend * self.outer.polarity * direction(self.outer.context.proven_signs(coefficient))
        )

    def outermost(self, factor: Node) -> Node:
        """The factor of the goal's polynomial that holds this factor."""
        return factor if self.outer is None else self.outer.outermost(self.factor)

    def replaced(self, new: Node, *, is_equal: bool) -> tuple[Node, list[tuple[Node, Context]]]:
        """The goal's polynomial with a bound or an equal here, and what must hold for it to be no larger."""
        if self.outer is None or self.opening is None:
            return new, []
        coefficient, rest = collected(self.outer.value, self.factor)
        whole, conditions = self.outer.replaced(coefficient * self.opening.rebuild(new) + rest, is_equal=is_equal)
        keeps = self.opening.keeps
        if keeps and not is_equal and (self.polarity > 0) == (keeps[0] == "g"):
            conditions.append((make(keeps, new, 0), self.context))
        return whole, conditions


def places(place: Place) -> Iterator[Place]:
    """This one, and all that lie in it."""
    yield place
    for factor in parts(place.value):
        for opening in openings(factor, place.context):
            if opening.inner.op != "num":
                yield from places(Place(opening.inner, opening.context, place, factor, opening))


def rewritten(node: Node, old: Node, new: Node, *, is_pointwise: bool) -> Node:
    """With an equal wherever the value depends on nothing else of the term: not under a derivative, say."""
    if node == old:
        return new
    op = node.op
    if not old.free <= node.free or (is_pointwise and op in ("E", "call")):
        return node
    if op in ("E", "entry", *_TOTALS) or (op == "array" and node.args[0].op in ("call", "inverse", "half")):
        own = range(1)
    elif op in _TRANSPARENT or op in ("add", "mul", "pow", "holds", "ge", "gt", "eq", "ne", "and", "or", "call"):
        own = range(op == "call", 0 if "given" in node.ops else len(node.args))
    else:
        return node
    return node.with_args(
        rewritten(x, old, new, is_pointwise=is_pointwise) if i in own else x for i, x in enumerate(node.args)
    )
