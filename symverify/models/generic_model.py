"""A model with arbitrary values for everything, at many trials at once, in which no hypothesis has to be solved."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from random import Random

import numpy as np

from symverify.budget import memo, spend
from symverify.core.logic import negation
from symverify.core.no_method import NoMethod
from symverify.core.parts import INDEX_LETTERS
from symverify.elaboration.array_terms import SCALAR, Shape, name_of
from symverify.elaboration.named_events import formula_of
from symverify.elaboration.symbols import OPERATORS, family, is_symbol, operands
from symverify.models import bound_variables, means
from symverify.models import linear_algebra as linear
from symverify.models.interpreter import Model, Scope
from symverify.models.number_systems import FLOATS, Array
from symverify.models.value_ranges import Range, Ranges
from symverify.numeric.balls import Unknown
from symverify.syntax.tree import APPLICATIONS, FALSE, TRUE, Node, is_formula, sym

TRIALS = 32
# At the first trials everything lies between 0 and 1, where most formulas are defined and rounding does no harm.
TAME = (np.arange(TRIALS) < 12).reshape(-1, 1, 1)
_OUTCOMES = np.arange(9.0).reshape(-1, 1, 1, 1)
_COUNTERS = INDEX_LETTERS - {sym("t")}
_POINTS = tuple(map(Fraction, ("1/8", "1/2", "7/8")))


@memo
def _constants(name: int) -> tuple[Array, Array, list[Array]]:
    """A phase, a scale and some frequencies, for each trial."""
    rows = np.frombuffer(Random(name).randbytes(16 * TRIALS), "<u2").reshape(8, 1, TRIALS, 1, 1) / 2**16
    scale = np.where(TAME, 1.0, np.array([1.0, 1, 4, 4, 20, -2])[(6 * rows[1]).astype(int)])
    return 2 * math.pi * rows[0], scale, list(0.6 + 1.2 * rows[2:])


def _wave(name: int, arguments: Sequence[Array]) -> Array:
    """A smooth function with values between 0 and 1, different for each name and at each trial."""
    spend(15 + 5 * len(arguments))
    phase, _, frequencies = _constants(name)
    for position, argument in enumerate(arguments):
        phase = phase + frequencies[position % len(frequencies)] * (1 + position // len(frequencies) / 7) * argument
    return np.asarray(0.5 + 0.42 * np.sin(phase))


def _level(name: int, arguments: Sequence[Array]) -> Array:
    """One of three levels at each outcome, so that conditioning on a variable leaves some chance."""
    return np.floor(3 * (1e3 * _wave(~name, [*arguments, _OUTCOMES]) % 1))


def _draw(own: Range, name: int, arguments: Sequence[Array]) -> Array:
    share, scale = _wave(name, arguments), _constants(name)[1]
    if own.choices:
        return np.take(np.array(own.choices, float), np.nan_to_num(1e3 * share).astype(int), mode="wrap")
    if own.whole:
        first = math.floor(min(max(own.low + 1, 2), own.high - 3))
        return np.asarray(np.clip(first + np.floor(4 * (1e3 * share % 1)), np.ceil(own.low), np.floor(own.high)))
    if math.isfinite(own.high - own.low):
        return own.low + (own.high - own.low) * share
    if own.low >= 0:
        return np.asarray(own.low + abs(scale) * share)
    return np.asarray(own.high - abs(scale) * share if own.high < 1 else scale * share)


class GenericModel(Model):
    """Every set that is not spelt out has the same three points. The `definite` families are symmetric too."""

    def __init__(
        self,
        ranges: Ranges,
        sizes: Mapping[Node, int],
        shapes: Mapping[Node, Shape],
        random: frozenset[Node],
        definite: frozenset[Node],
    ) -> None:
        own = dict.fromkeys(OPERATORS, self._moment) | {"indicator": self._indicator, "call": self._call}
        super().__init__(FLOATS, {**bound_variables.RULES, **own})
        self.ranges, self.sizes, self.shapes, self.families, self.definite = ranges, sizes, shapes, random, definite
        self.root = Scope(self, {})

    def universe(self) -> Sequence[Fraction]:
        return _POINTS

    def shape(self, x: Node) -> tuple[Node, Node]:
        return self.shapes.get(x, SCALAR)

    def contains(self, scope: Scope, name: Node, point: Array) -> Array:
        return np.ones_like(point)

    def points(self, scope: Scope, binder: Node, x: Node) -> Sequence[Fraction] | None:
        """A sum with no range is over a vector's entries, or else over some three points."""
        entries = [part for part in binder.body.walk() if part.op == "entry" and x in part.args[1:]]
        if entries:
            size = scope.value(entries[0].args[0]).shape[entries[0].args.index(x) - 3]
            return list(map(Fraction, range(1, size + 1)))
        is_sum = binder.op in ("sum_over", "product_over") and self.shape(x) == SCALAR
        if is_sum and binder.args[2] == TRUE and x in _COUNTERS:
            return list(map(Fraction, range(2, 6)))  # all that is drawn for the same letter outside the sum
        return (_POINTS if binder.args[2] == TRUE else list(map(Fraction, (1, 2, 3)))) if is_sum else None

    def _range(self, name: Node) -> Range:
        own = self.ranges.of(name)
        is_count = name in _COUNTERS or name.name.startswith(r"\mathit{N}")
        return Range(own.low, own.high, whole=True) if is_count and not own.choices else own

    def lookup(self, scope: Scope, name: Node, rows: int, columns: int) -> Array:
        if name.op == "sym" and (name in self.sizes or name.name.startswith("#")):
            return scope.number(self.sizes.get(name, 2))
        if not is_symbol(name) and name.op not in ("text", "const", "given", "tuple"):
            self.approximate()
        code, arguments = self._signature(scope, name)
        if is_symbol(name) and family(name) in self.families:
            arguments.append(_level(code, arguments))
        own = self._range(name) if is_symbol(name) else Range(0, 1)
        value = linear.assembled(
            [
                [_draw(own, hash((code, i, j)) if i or j else code, arguments) for j in range(columns)]
                for i in range(rows)
            ]
        )
        if rows == columns > 1 and family(name) in self.definite:
            value = value @ linear.transposed(value) / rows + np.eye(rows) / 4
        return scope.shifted(name, value)

    def _signature(self, scope: Scope, node: Node) -> tuple[int, list[Array]]:
        """A number for the name with its labels, and the values of its subscripts and arguments."""
        if not node.args:
            return hash(node), []
        is_named = node.op in APPLICATIONS
        code, arguments = self._signature(scope, node.args[0]) if is_named else (0, [])
        for arg in node.args[is_named:]:
            is_word = arg.op == "sym" and not self._range(arg).whole and arg not in scope.given
            if node.op == "index" and (arg.op == "text" or (is_word and arg not in self.sizes)):
                code = hash((code, arg))
            else:
                arguments += linear.entries(self._argument(scope, arg))
        return hash((code, Node(node.op, name=node.name), len(arguments))), arguments

    def _argument(self, scope: Scope, node: Node) -> Array:
        """An equation among the arguments, as in p(Y = y), moves with its sides."""
        return self.lookup(scope, Node("tuple", node.args, node.op), 1, 1) if is_formula(node) else scope.value(node)

    def _call(self, scope: Scope, node: Node) -> Array:
        """A prime may mark another function, and not a derivative."""
        if node.args[0].op == "prime":
            self.approximate()
        return bound_variables.RULES["call"](scope, node)

    def _indicator(self, scope: Scope, node: Node) -> Array:
        with suppress(Unknown):
            if is_formula(node.args[0]):
                return scope.value(node.args[0])
        self.approximate()
        return self._event(scope, node.args[0])

    def _moment(self, scope: Scope, node: Node) -> Array:
        """A mean given X = x is taken as one given X."""
        given, weights = operands(node)[1], np.ones_like(_OUTCOMES)
        if node.op == "P" or not all(is_symbol(x := name_of(item)) and family(x) in self.families for item in given):
            self.approximate()
        if node.op == "P":
            weights = reduce(np.multiply, [self._event(scope, item) for item in given], weights)
            return means.moment(scope, node, weights, [], lambda event: self._event(scope, event))
        held = [self._argument(scope, item.args[0] if item.op == "eq" else item) for item in given]
        return means.moment(scope, node, weights, held, scope.value)

    def _event(self, scope: Scope, node: Node) -> Array:
        """Its indicator. Any relation is an event of its own, which moves with the values of its sides."""
        with suppress(NoMethod):
            node = formula_of(node)
        if node.op in ("or", "and"):
            return reduce(np.maximum if node.op == "or" else np.minimum, [self._event(scope, arg) for arg in node.args])
        if node.op in ("gt", "ge", "ne", "notin"):
            return 1 - self._event(scope, negation(node))
        if node in (TRUE, FALSE):
            return scope.value(node)
        sides = [x for part in node.args for x in linear.entries(self._argument(scope, part))]
        return np.sign(_level(hash(Node(node.op, name=node.name)), sides))
