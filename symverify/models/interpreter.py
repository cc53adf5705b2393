"""The value of any typed term in a model, at all trials at once.

A subterm has one array in each scope, so an edit of a formula costs only the path from the edit to the root.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np

from symverify.budget import spend
from symverify.core.functions import TABLE
from symverify.core.logic import elementary
from symverify.core.parts import branches_of
from symverify.elaboration.array_terms import name_of
from symverify.elaboration.symbols import has_operator, is_symbol
from symverify.models import linear_algebra as linear
from symverify.models.number_systems import AXES, TERMS, UNDEFINED, Array, Numbers, constant
from symverify.numeric.balls import Unknown
from symverify.syntax.tree import (
    COMPARISONS,
    CONNECTIVES,
    EULER,
    FALSE,
    INTEGERS,
    NATURALS,
    ONE,
    REALS,
    TRUE,
    Node,
    is_formula,
    make,
)

_MOST_NUMBERS = 2_000_000
MOST_ROWS = 8


class TooLarge(Unknown):
    """The term has a meaning, but its value does not fit in this model."""


class Model(ABC):
    """What the symbols mean.

    `faithful` is cleared as soon as something gets a value that it could not really have, and `accuracy` is the
    relative error of the rest. In exact numbers, either raises Unknown.
    """

    # The symbols on which a law depends, and those that have a law.
    parameters: frozenset[Node] = frozenset()
    random: frozenset[Node] = frozenset()

    def __init__(self, numbers: Numbers, rules: Mapping[str, Callable[[Scope, Node], Array]]) -> None:
        self.numbers, self.rules = numbers, {**_RULES, **rules}
        self.faithful, self.accuracy = True, 1e-8
        self.first_range: tuple[Node, ...] = ()

    def approximate(self, accuracy: float | None = None) -> None:
        if self.numbers is TERMS:
            raise Unknown
        self.faithful &= accuracy is not None
        self.accuracy = max(self.accuracy, accuracy or 0)

    @abstractmethod
    def lookup(self, scope: Scope, name: Node, rows: int, columns: int) -> Array:
        """A symbol, an entry of a sequence, a value of a function, or a term that has no rule."""

    @abstractmethod
    def contains(self, scope: Scope, name: Node, point: Array) -> Array:
        """Whether the point is in the set of this name."""

    @abstractmethod
    def points(self, scope: Scope, binder: Node, x: Node) -> Sequence[Fraction] | None:
        """Finitely many values that are all that a bound variable with no written range can take, if there are."""

    @abstractmethod
    def universe(self) -> Sequence[Fraction]:
        """The points of which every named set is made."""

    @abstractmethod
    def shape(self, x: Node) -> tuple[Node, Node]:
        """Of a bound variable."""


class Scope:
    """The values of terms under some binders. `shifts` are added to one entry of a sequence, to differentiate by it."""

    def __init__(
        self, model: Model, given: Mapping[Node, Array], outer: Scope | None = None, body: Node = TRUE
    ) -> None:
        self.model, self.numbers, self.outer = model, model.numbers, outer
        self.moved = frozenset().union(*[x.free for x in given])
        self.given: dict[Node, Array] = (outer.given if outer else {}) | dict(given)
        self.axes: int = max([outer.axes if outer else AXES, *(value.ndim for value in given.values())])
        self.shifts: list[tuple[Node, list[Array], Array]] = list(outer.shifts) if outer else []
        # A mean moves with the parameters of its law, but an observation outside any mean stays where it is.
        is_new_law = outer is None or (has_operator(body) and not model.parameters.isdisjoint(given))
        self.laws: Scope = self if is_new_law or outer is None else outer.laws
        self.moved |= model.random if is_new_law else frozenset()
        self._values = dict(given)
        self.kept: dict[Any, Any] = {}

    def value(self, node: Node) -> Array:
        """Of a term, or the truth of a formula at each outcome."""
        if (found := self._values.get(node)) is None:
            if self.outer and self.moved.isdisjoint(node.free):
                found = self.outer.value(node)
            elif node.op == "sym" and node in self.given:
                found = self.given[node]
            else:
                spend(10)
                found = self.model.rules.get(node.op, _other)(self, node)
            self._values[node] = found
        return found

    def number(self, value: Node | Fraction | int) -> Array:
        return constant(self.numbers, value)

    def apply(self, op: str, *arguments: Array) -> Array:
        try:
            return self.numbers.apply(op, *arguments)
        except ValueError:  # NumPy's word for arrays of different sizes
            raise Unknown from None

    def folded(self, op: str, nodes: Sequence[Node]) -> Array:
        return reduce(partial(self.apply, op), map(self.value, nodes))

    def negated(self, truth: Array) -> Array:
        return self.apply("add", self.number(1), self.apply("neg", truth))

    def only_if(self, truth: Array, value: Array) -> Array:
        return self.numbers.where(truth, value, self.number(UNDEFINED))

    def shifted(self, name: Node, value: Array) -> Array:
        """The value of an entry of a sequence, moved where it is the one that is differentiated by."""
        for head, places, shift in self.shifts:
            if name.op == "index" and head == name.args[0] and len(places) == len(name.args) - 1:
                same = [self.apply("eq", a, self.value(b)) for a, b in zip(places, name.args[1:], strict=True)]
                value = self.apply("add", value, reduce(partial(self.apply, "mul"), same, shift))
        return value

    def size(self, node: Node) -> int:
        size, *others = set(self.numbers.floats(self.value(node)).ravel().tolist())
        if others or not size >= 1 or size % 1:
            raise Unknown
        if size > MOST_ROWS:
            raise TooLarge
        return int(size)

    def along(self, points: Sequence[Any]) -> Array:
        """These numbers, on the next free axis."""
        if len(points) * max(map(np.size, self.given.values()), default=1) * 32 > _MOST_NUMBERS:
            raise TooLarge
        return self.numbers.array(points).reshape(-1, *(1,) * self.axes)

    def folded_over(self, op: str, values: Array, inner: Scope, weights: Array) -> Array:
        """Along the axes that the inner scope adds to this one. The weights span them."""
        values = np.broadcast_arrays(values, weights.reshape((1,) * (inner.axes - weights.ndim) + weights.shape))[0]
        for _ in range(inner.axes - self.axes):
            values = self.numbers.fold(op, values, 0)[0]
        return values

    def member(self, point: Array, space: Node) -> Array:
        op, parts = space.op, space.args
        if op in ("union", "intersection", "setminus"):
            first, *others = (self.member(point, part) for part in parts)
            others = list(map(self.negated, others)) if op == "setminus" else others
            return reduce(partial(self.apply, "max" if op == "union" else "min"), others, first)
        if space == REALS:
            return linear.total(self.numbers, self.apply("eq", point, point), "min")
        if space in (INTEGERS, NATURALS):
            is_whole = self.apply("eq", self.apply("floor", point), point)
            return (
                is_whole if space == INTEGERS else self.apply("min", is_whole, self.apply("ge", point, self.number(1)))
            )
        if name_of(space).op in ("argmin", "argmax", "setof"):
            return self.model.rules["member"](Scope(self.model, {MEMBER: point}, self), name_of(space))
        if is_symbol(space) and space.op != "call" and linear.is_scalar(point):
            return self.model.contains(self, space, point)
        if (explicit := elementary(make("in", MEMBER, space))).op != "in":
            return Scope(self.model, {MEMBER: point}, self).value(explicit)
        raise Unknown


MEMBER = Node("sym", name="@member")


def _other(scope: Scope, node: Node) -> Array:
    if node.op in ("min", "max"):
        return scope.folded(node.op, node.args)
    if node.op in TABLE:
        return scope.apply(node.op, *map(scope.value, node.args))
    if is_formula(node):
        raise Unknown
    return scope.model.lookup(scope, node, 1, 1)


def _block(scope: Scope, node: Node) -> Array:
    name = node.args[0]
    if name in scope.given:
        return scope.given[name]
    if name.op in ("argmin", "argmax", "gradient"):
        return scope.value(name)
    return scope.model.lookup(scope, name, *map(scope.size, node.args[1:]))


def _constant(scope: Scope, node: Node) -> Array:
    if node.name[:1].isupper():
        return scope.model.lookup(scope, node, 1, 1)
    return scope.number(int(node == TRUE) if node in (TRUE, FALSE) else node)


def _power(scope: Scope, node: Node) -> Array:
    base, exponent = node.args
    if base == EULER:
        return scope.apply("exp", scope.value(exponent))
    if base.op == "norm" and base.name in ("", "2") and exponent.value == 2:
        # Without the root, which is irrational, and has no derivative at 0.
        return scope.value(make("inner", *base.args[:1] * 2))
    return scope.apply("pow", scope.value(base), scope.value(exponent))


def _piecewise(scope: Scope, node: Node) -> Array:
    value = scope.number(UNDEFINED)
    for branch, condition in reversed(list(branches_of(node))):
        value = scope.numbers.where(scope.value(condition), scope.value(branch), value)
    return value


def _comparison(scope: Scope, node: Node) -> Array:
    truth = scope.apply(node.op, *map(scope.value, node.args))
    return linear.total(scope.numbers, truth, "max" if node.op == "ne" else "min")


def _connective(scope: Scope, node: Node) -> Array:
    """From the left: what is undefined does not matter once the answer is settled."""
    op, parts = node.op, [scope.value(arg) for arg in node.args]
    if op == "not":
        return scope.negated(parts[0])
    if op == "iff":
        return scope.apply("eq", *parts)
    if op == "implies":
        return scope.numbers.where(parts[0], parts[1], scope.number(1))
    if op == "and":
        return reduce(lambda first, second: scope.numbers.where(first, second, scope.number(0)), parts)
    return reduce(lambda first, second: scope.numbers.where(first, scope.number(1), second), parts)


def _membership(scope: Scope, node: Node) -> Array:
    if node.args[0].op == "tuple":
        raise Unknown
    point = scope.value(node.args[0])
    parts = linear.entries(point) if node.op == "entries in" else [point]
    truth = reduce(partial(scope.apply, "min"), [scope.member(part, node.args[1]) for part in parts])
    return scope.negated(truth) if node.op == "notin" else truth


def _quality(scope: Scope, node: Node) -> Array:
    needed = linear.conditions(scope.numbers, scope.value(node.args[0]), node.name)
    truths = [linear.total(scope.numbers, scope.apply(op, value, scope.number(0)), "min") for op, value in needed]
    return reduce(partial(scope.apply, "min"), truths)


def _entry(scope: Scope, node: Node) -> Array:
    whole = scope.value(node.args[0])
    picked = scope.numbers.where(mask := unit(scope, node), whole, scope.number(0))
    return scope.only_if(linear.total(scope.numbers, mask), linear.total(scope.numbers, picked))


def unit(scope: Scope, entry: Node) -> Array:
    """The matrix that is 1 at this entry of its array, and 0 elsewhere."""
    rows, columns = (scope.numbers.array(range(1, size + 1)) for size in scope.value(entry.args[0]).shape[-2:])
    i, j = map(scope.value, (*entry.args[1:], ONE)[:2])
    return scope.apply("mul", scope.apply("eq", i, rows[:, None]), scope.apply("eq", j, columns[None, :]))


def _filled(scope: Scope, node: Node) -> Array:
    sizes = (*map(scope.size, node.args), 1)[:2]
    return np.broadcast_to(scope.number(int(node.op == "ones")), (1, 1, *sizes))


def _diagonal(scope: Scope, node: Node) -> Array:
    column = scope.value(node.args[0])
    return scope.apply("mul", column, linear.identity(scope.numbers, column.shape[-2]))


def _of_matrix(function: Callable[[Numbers, Array], Array]) -> Callable[[Scope, Node], Array]:
    return lambda scope, node: function(scope.numbers, scope.value(node.args[0]))


_RULES: dict[str, Callable[[Scope, Node], Array]] = {
    "num": Scope.number,
    "const": _constant,
    "block": _block,
    "add": lambda scope, node: scope.folded("add", node.args),
    "div": lambda scope, node: scope.folded("div", node.args),
    "neg": lambda scope, node: scope.apply("neg", scope.value(node.args[0])),
    "mul": lambda scope, node: reduce(partial(linear.product, scope.numbers), map(scope.value, node.args)),
    "pow": _power,
    "piecewise": _piecewise,
    "has": _quality,
    "entry": _entry,
    "diag": _diagonal,
    "identity": lambda scope, node: linear.identity(scope.numbers, scope.size(node.args[0])),
    "matrix": lambda scope, node: linear.assembled([list(map(scope.value, row.args)) for row in node.args]),
    "transpose": lambda scope, node: linear.transposed(scope.value(node.args[0])),
    "inner": lambda scope, node: linear.total(scope.numbers, scope.folded("mul", node.args)),
    "norm": lambda scope, node: linear.norm(scope.numbers, scope.value(node.args[0]), node.name),
    "trace": _of_matrix(linear.trace),
    "det": _of_matrix(linear.determinant),
    "rank": _of_matrix(linear.rank),
    "inverse": _of_matrix(linear.inverse),
    "half": _of_matrix(linear.square_root),
    **dict.fromkeys(("zeros", "ones"), _filled),
    **dict.fromkeys(("in", "notin", "entries in"), _membership),
    **dict.fromkeys(COMPARISONS, _comparison),
    **dict.fromkeys(CONNECTIVES, _connective),
}
