"""The value of any term, at all points at once.

Each bound variable runs along an axis of its own, so a subterm has one array, and an edit of a step costs only the
path from the edit to the root. A matrix is 1 by 1. What has no rule is an arbitrary function of its arguments.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import numpy as np

from symverify.budget import spend
from symverify.core.functions import BINOMIAL, TABLE, instance, unfolded
from symverify.core.logic import elementary, negation
from symverify.core.parts import branches_of, coordinates
from symverify.elaboration.named_events import formula_of
from symverify.elaboration.symbols import Unsupported
from symverify.notes.models.draws import OUTCOMES, POINTS, Array, Ranges, level, wave
from symverify.notes.models.rules import STENCIL, Rule, coarse, fine
from symverify.notes.names import IDENTITIES, head, is_variable
from symverify.numeric.balls import Unknown
from symverify.numeric.floats import floating
from symverify.prover.calculus.written import standard
from symverify.syntax.tree import BINDERS, COMPARISONS, FALSE, INFINITY, INTEGERS, NATURALS, REALS, TRUE, Node, make

_MOST_TERMS = 64
_MOST_NUMBERS = 30_000
_FAR = 1e7
_CONSTANTS = {"pi": math.pi, "e": math.e, "oo": math.inf}
_ARRAY_CONSTANTS = {"\\mathbf{0}": 0.0, "\\mathbf{1}": 1.0}
_NAMED = ("index", "call", "prime")


@dataclass(slots=True)
class World:
    """What is chosen once for a step.

    `is_random` and `arrays` tell the random variables and the matrices. Integrals of unknown functions need only be
    linear, so they are `coarse`. `exact` is cleared as soon as something gets a value that it could not really have,
    and `accuracy` is the relative error of the rest.
    """

    ranges: Ranges
    is_random: Callable[[Node], bool]
    arrays: set[Node]
    coarse: bool
    exact: bool = True
    accuracy: float = 1e-8


class Scope:
    """The values of terms under some binders. `shifts` are added to one entry of a sequence, to differentiate by it."""

    def __init__(self, world: World, given: Mapping[Node, Array], outer: Scope | None = None) -> None:
        self.world, self.outer = world, outer
        self.moved = frozenset().union(*[x.free for x in given])
        inherited = {x: value for x, value in outer.given.items() if x.free.isdisjoint(given)} if outer else {}
        self.given: dict[Node, Array] = inherited | dict(given)
        self.axes: int = outer.axes + 1 if outer else 2
        self.shifts: list[tuple[int, list[Array], Array]] = list(outer.shifts) if outer else []
        self._values = dict(self.given)
        self._inner: dict[tuple[Node, ...], tuple[Scope, Array]] = {}

    def value(self, node: Node) -> Array:
        if (found := self._values.get(node)) is None:
            if self.outer and (node.op == "sym" or self.moved.isdisjoint(node.free)):
                found = self.outer.value(node)
            else:
                spend(15)
                found = _RULES.get(node.op, Scope.other)(self, node)
            self._values[node] = found
        return found

    def truth(self, formula: Node) -> Array:
        """As 1 and 0."""
        op, args = formula.op, formula.args
        if op in COMPARISONS and "tuple" not in formula.ops:
            return np.asarray(getattr(operator, op)(self.value(args[0]), self.value(args[1])), float)
        if op in ("and", "or"):
            return reduce(np.minimum if op == "and" else np.maximum, map(self.truth, args))
        if op == "not":
            return 1 - self.truth(args[0])
        if formula == TRUE or (op == "in" and args[1] == REALS):
            return np.ones(1)
        if op == "in" and args[1] in (INTEGERS, NATURALS) and args[0].op != "tuple":
            return np.asarray(self.value(args[0]) % 1 == 0, float)
        if (reduced := elementary(formula)) != formula:
            return self.truth(reduced)
        return np.round(self.arbitrary(formula, exact=False))

    def other(self, node: Node) -> Array:
        if node.op in TABLE:
            return self.function(node)
        if node.op in BINDERS:
            return self.extremum(node)
        return self.arbitrary(node, exact=node.op in ("text", "given", "tuple", *COMPARISONS))

    def arbitrary(self, node: Node, *, exact: bool) -> Array:
        self.world.exact &= exact
        return wave(hash(Node(node.op, name=node.name)), [self.value(arg) for arg in node.args])

    def constant(self, node: Node) -> Array:
        return np.full(1, _CONSTANTS[node.name]) if node.name in _CONSTANTS else self.arbitrary(node, exact=True)

    def function(self, node: Node) -> Array:
        op = node.op
        if op == "binomial":
            n, k = map(self.value, node.args)
            outside = (k % 1 == 0) & ((k < 0) | ((n % 1 == 0) & (n >= 0) & (n < k)))
            return np.where(outside, 0, self.value(instance(BINOMIAL, *node.args)))
        if op in ("min", "max"):
            return reduce(np.minimum if op == "min" else np.maximum, map(self.value, node.args))
        built_in = getattr(np, op, None) if len(node.args) == 1 else None
        if built_in is None and (definition := unfolded(node)) is not None:
            return self.value(definition)
        arguments = [self.value(arg) for arg in node.args]
        return np.asarray((built_in or np.frompyfunc(floating(op), len(arguments), 1))(*arguments), float)

    def unknown(self, node: Node) -> Array:
        """A symbol, an entry of a sequence, or a value of an unknown function."""
        world, letter = self.world, head(node)
        if node.op != "call" and node.op != "prime" and letter in IDENTITIES and letter in world.arrays:
            return np.ones(1)
        if letter.op == "num" or letter.name in _ARRAY_CONSTANTS:
            return np.full(1, _ARRAY_CONSTANTS.get(letter.name, float(letter.value)))
        if node.op == "prime" and (letter in world.arrays or not is_variable(node)):
            world.exact = False
            return self.value(node.args[0])
        name, arguments = self._signature(node)
        if world.is_random(node):
            return world.ranges.of(node).draw(name, [*arguments, level(name, arguments)])
        value = world.ranges.of(node).draw(name, arguments)
        for _, place, shift in (entry for entry in self.shifts if entry[0] == name):
            value = value + shift * math.prod(np.equal(a, b) for a, b in zip(arguments, place, strict=True))
        return value

    def _signature(self, node: Node) -> tuple[int, list[Array]]:
        """A number for the name with its labels, and the values of its subscripts and arguments."""
        if node.op not in _NAMED:
            return hash(node), []
        name, arguments = self._signature(node.args[0])
        for arg in node.args[1:]:
            is_label = arg.op == "text" or (is_variable(arg) and not self._is_number(arg))
            if node.op == "index" and is_label:
                name = hash((name, arg))
            else:
                arguments.append(self.value(arg))
        return hash((name, _NAMED.index(node.op), len(node.name), len(arguments))), arguments

    def _is_number(self, subscript: Node) -> bool:
        return self.world.ranges.of(subscript).whole or not subscript.free.isdisjoint(self.given)

    def piecewise(self, node: Node) -> Array:
        value = np.full(1, math.nan)
        for branch, condition in reversed(list(branches_of(node))):
            value = np.where(self.truth(condition), self.value(branch), value)
        return value

    def along(self, numbers: Array) -> Array:
        """These numbers, on the next free axis."""
        return numbers.reshape(-1, *(1,) * self.axes)

    def inside(self, key: tuple[Node, ...], rule: Callable[[], Rule]) -> tuple[Scope, Array]:
        """The scope in which the first node of the key takes the points of a rule, with the rule's weights."""
        if key not in self._inner:
            points, weights = rule()
            if len(points) * math.prod(map(len, self.given.values())) * POINTS > _MOST_NUMBERS:
                raise Unknown
            self._inner[key] = Scope(self.world, {key[0]: points}, self), weights
        return self._inner[key]

    def counted(self, node: Node) -> Array:
        """A sum or a product. One with too many terms is cut short."""
        body, k, low, high = node.args

        def rule() -> Rule:
            first, last = self.value(low), self.value(high)
            count = float(np.nanmax(last - first + 1, initial=1))
            if count > _MOST_TERMS:
                self.world.exact, self.world.accuracy = False, 1e-4
                count = _MOST_TERMS if high == INFINITY and not self.world.coarse else 3
            points = first + self.along(np.arange(float(int(count))))
            return points, np.asarray(points <= last, float)

        inner, within = self.inside((k, low, high), rule)
        terms = np.where(within, inner.value(body), node.op == "product")
        return np.asarray((np.sum if node.op == "sum" else np.prod)(terms, axis=0))

    def conditioned(self, node: Node) -> Array:
        """Every set that is not spelt out is one and the same set of three points."""
        body, x, condition = node.args
        is_unknown = condition == TRUE or (condition.op == "in" and condition.args[1].op not in ("set", "interval"))
        if not is_unknown or (node.op == "integral_over" and condition.op == "in" and condition.args[1] == REALS):
            return self.value(written) if (written := standard(node)) != node else self.extremum(node)
        if x.op == "tuple":
            return self.value(reduce(lambda term, y: make(node.op, term, y, TRUE), x.args, body))
        inner, weights = self.inside((x,), lambda: coarse(self.along))
        terms = np.broadcast_arrays(inner.value(body), weights)[0]
        return np.asarray(np.prod(terms, axis=0) if node.op == "product_over" else np.sum(terms, axis=0))

    def integral(self, node: Node) -> Array:
        body, x, low, high = node.args
        is_improper = (low == -INFINITY, high == INFINITY)
        if self.world.coarse and any(is_improper):
            return self.value(make("integral_over", body, x, TRUE))
        if not self.world.coarse:
            self.world.exact, self.world.accuracy = False, 1e-4
        rule = coarse if self.world.coarse else fine
        inner, weights = self.inside((x, low, high, TRUE), lambda: rule(self.along, self.value(low), self.value(high)))
        terms = inner.value(body) * weights
        # Far out, a product of 0 and infinity stands for a term that is too small to matter.
        total = np.sum(np.where(np.isfinite(terms), terms, 0), axis=0)
        return np.where(np.isfinite(terms[len(terms) // 2]), total, math.nan)

    def extremum(self, node: Node) -> Array:
        """Over three points. Any other binder is some function of that."""
        self.world.exact = False
        scope, axes = self, tuple(range(len(node.bound)))
        for x in node.bound:
            scope, weights = scope.inside((x,), lambda scope=scope: coarse(scope.along))  # type: ignore[misc]
        values = np.broadcast_arrays(scope.value(node.args[0]), weights)[0]
        found = np.asarray((np.min if node.op in ("inf", "min_over", "argmin") else np.max)(values, axis=axes))
        return found if node.op in ("inf", "sup", "min_over", "max_over") else wave(len(node.op), [found])

    def at(self, body: Node, x: Node, place: Node) -> Array:
        inner, weights = self.inside((x, place), lambda: (self.value(place) * self.along(np.ones(1)),) * 2)
        return np.asarray(np.broadcast_arrays(inner.value(body), weights)[0][0])

    def limit(self, node: Node) -> Array:
        self.world.exact, self.world.accuracy = False, 1e-4
        body, x, point = node.args
        if INFINITY in point.walk():
            return self.at(body, x, make("mul", make("sign", point), int(_FAR)))
        side = -1 if node.name == "-" else 1
        nearest, near = (self.at(body, x, point + make("div", side * k, int(_FAR))) for k in (1, 3))
        return np.where(np.isclose(nearest, near, rtol=1e-4, atol=1e-6), nearest, np.nan)

    def slope(self, node: Node) -> Array:
        if len(node.args) == 1:
            return self.arbitrary(node, exact=False)
        body, x = node.args
        self.world.accuracy = max(self.world.accuracy, 1e-5)
        self.world.exact &= is_variable(x) and head(x) not in self.world.arrays
        steps, weights = map(self.along, STENCIL)
        is_new = (x, x, x) not in self._inner
        if x.op == "pow" and x.args[1].value == 2:
            inner, _ = self.inside((x.args[0], x), lambda: (np.sqrt(self.value(x) + steps), weights))
        else:
            inner, _ = self.inside((x, x, x), lambda: (self.value(x) + steps, weights))
        if x.op == "index" and is_new:
            inner.shifts.append((*self._signature(x), steps))
        return np.asarray(np.sum(inner.value(body) * weights, axis=0))

    def moment(self, node: Node) -> Array:
        *terms, last = node.args
        last, *conditions = last.args if last.op == "given" else (last,)
        read = self.event if node.op == "P" else self.value
        first, second = read(terms[0] if terms else last), read(last)
        self.world.exact &= node.op != "P"
        alike = np.ones((len(OUTCOMES), len(OUTCOMES), 1))
        for condition in (part for listed in conditions for part in coordinates(listed)):
            self.world.exact &= is_variable(condition) and self.world.is_random(condition)
            if node.op == "P":
                alike = alike * np.atleast_2d(self.event(condition))[..., None, :, :]
            else:
                known = np.atleast_2d(self.value(condition.args[0] if condition.op == "eq" else condition))
                alike = alike * (known[..., None, :] == known[..., None, :, :])

        def mean(values: Array) -> Array:
            values = np.atleast_2d(values)
            if not conditions:
                return np.asarray(values.mean(axis=-2, keepdims=True))
            return np.asarray((values[..., None, :, :] * alike).sum(axis=-2) / alike.sum(axis=-2))

        def covariance(a: Array, b: Array) -> Array:
            return mean((a - mean(a)) * (b - mean(b)))

        if node.op == "Corr":
            return np.asarray(
                covariance(first, second) / np.sqrt(covariance(first, first) * covariance(second, second))
            )
        return mean(first) if node.op in ("E", "P") else covariance(first, second)

    def event(self, node: Node) -> Array:
        """Its indicator. Any relation is an event of its own, which moves with the values of its sides."""
        with suppress(Unsupported):
            node = formula_of(node)
        if node.op in ("or", "and"):
            return reduce(np.maximum if node.op == "or" else np.minimum, map(self.event, node.args))
        if node.op in ("gt", "ge", "ne", "notin"):
            return 1 - self.event(negation(node))
        if node in (TRUE, FALSE):
            return np.full(1, float(node == TRUE))
        return np.sign(level(hash(Node(node.op, name=node.name)), [self.value(part) for part in node.args]))


def _folded(operation: Callable[[Array, Array], Array]) -> Callable[[Scope, Node], Array]:
    return lambda scope, node: reduce(operation, map(scope.value, node.args))


_RULES: dict[str, Callable[[Scope, Node], Array]] = {
    "num": lambda scope, node: np.full(1, float(node.value)),
    "const": Scope.constant,
    "add": _folded(operator.add),
    "div": _folded(operator.truediv),
    "pow": _folded(operator.pow),
    "neg": lambda scope, node: -scope.value(node.args[0]),
    "norm": lambda scope, node: abs(scope.value(node.args[0])),
    "indicator": lambda scope, node: scope.truth(node.args[0]),
    "piecewise": Scope.piecewise,
    "integral": Scope.integral,
    "limit": Scope.limit,
    "at": lambda scope, node: scope.at(*node.args),
    **dict.fromkeys(("mul", "inner"), _folded(operator.mul)),
    **dict.fromkeys(("transpose", "trace", "det"), lambda scope, node: scope.value(node.args[0])),
    **dict.fromkeys(("sym", *_NAMED), Scope.unknown),
    **dict.fromkeys(("sum", "product"), Scope.counted),
    **dict.fromkeys(("sum_over", "product_over", "integral_over"), Scope.conditioned),
    **dict.fromkeys(("derivative", "gradient"), Scope.slope),
    **dict.fromkeys(("E", "Var", "Cov", "Corr", "P"), Scope.moment),
}
