"""A model with finitely many unknown numbers: tables, small polynomials, and a finite probability space."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from symverify.core.no_method import NoMethod
from symverify.core.parts import coordinates
from symverify.elaboration.array_terms import SCALAR, name_of, shape
from symverify.elaboration.named_events import formula_of, is_event
from symverify.elaboration.spaces import arguments_of
from symverify.elaboration.symbols import OPERATORS, family, is_symbol, letter, operands
from symverify.elaboration.unification import is_anonymous
from symverify.models import bound_variables, means, named_draws
from symverify.models import linear_algebra as linear
from symverify.models.blueprint import is_label, is_only_argument
from symverify.models.declared_laws import Source
from symverify.models.interpreter import Model, Scope
from symverify.models.joint_laws import JointLaw
from symverify.models.number_systems import UNDEFINED, Array, Numbers
from symverify.models.value_ranges import Range
from symverify.numeric.balls import Unknown
from symverify.syntax.tree import REALS, TRUE, Node, all_of, conjuncts, make, num, sym

CONSTANT, VALUE, MASS = range(3)
_SHARE, _BIT = Range(0, 1), Range(choices=(1, 0, 1))


class Slot(NamedTuple):
    """One unknown number of a name. Those of a lower `stage` are given simple values first."""

    stage: int
    name: Node
    place: tuple[int, ...] = ()


Unknowns: TypeAlias = Callable[[Slot, Range], Array]


class FiniteModel(Model):
    """`seen` has the value of each name without arguments, or with numbers for them, that was looked up."""

    def __init__(self, joint: JointLaw, numbers: Numbers, unknown: Unknowns, moved: frozenset[Node]) -> None:
        own = dict.fromkeys(OPERATORS, self._moment) | {"indicator": lambda s, node: s.value(_event(node.args[0]))}
        own |= {"subset": _inclusion, "maps": self._maps, "abs": self._size, "eq": self._equation, "ne": self._equation}
        super().__init__(numbers, {**bound_variables.RULES, **own})
        self.joint, self.plan, self.words, self.unknown = joint, joint.plan, joint.words, unknown
        self.parameters, self._moved = joint.parameters | moved, moved
        self.random = frozenset(sym(letter(key)) for key in self.words.random)
        self.seen: dict[Node, Array] = {}
        self._weighing: list[Scope] = []
        self._drawing: set[Node] = set()
        self.root = Scope(self, {})
        if not joint.faithful:
            self.approximate()

    def universe(self) -> Sequence[Fraction]:
        return self.plan.universe

    def shape(self, x: Node) -> tuple[Node, Node]:
        return self.words.shapes.get(x, SCALAR)

    def points(self, scope: Scope, binder: Node, x: Node) -> Sequence[Fraction] | None:
        calls = [part for part in binder.body.walk() if part.op == "call" and x in map(name_of, part.args[1:])]
        if calls:
            is_tabled = all(family(call) in self.words.tables for call in calls) and binder.op[:3] not in ("sum", "pro")
            if (
                binder.op == "sum_over"
                and binder.condition == TRUE
                and all(family(f) in self.words.tables for f in calls)
            ):
                return self.plan.universe
            return self.plan.universe if is_tabled and is_only_argument(binder, x) else None
        if (span := self.plan.running(binder, x)) is None:
            return None
        guards = [
            part for part in conjuncts(binder.args[2]) if x in part.free and part.free.isdisjoint({*binder.bound} - {x})
        ]
        is_endless = any(part.op in ("in", "ge", "gt") for part in guards) and not any(
            part.op in ("le", "lt") for part in guards
        )
        # What is said of infinitely many entries holds of copies of the last, if it is said of each alone.
        # A sequence may be as short as the claim lets it be, unless the claim looks along all of it.
        is_endless |= self.words.is_claim_endless and not any(family(p) in self.words.lists for p in binder.walk())
        if is_endless and (
            len(binder.bound) > 1 or not is_only_argument(binder.with_args([*binder.args[:2], TRUE]), x)
        ):
            self.approximate()
        return list(map(Fraction, span or range(1)))

    def lookup(self, scope: Scope, name: Node, rows: int, columns: int) -> Array:
        words, key = self.words, family(name)
        if is_anonymous(name) or name in self.plan.sizes:
            return scope.number(self.plan.sizes.get(name, 2))
        if (
            not is_symbol(name)
            or key in words.sets
            or (name.op == "call" and name.args[0] in words.wholes)
            or any(i.op == "opaque" for i in name.args[1:] if name.op == "index")
        ):
            self.approximate()
        if (found := words.definitions.get(name) or words.definitions.get(key)) is not None:
            home = scope.laws if key in words.random else self.root
            given = dict(zip(found.parameters, map(scope.value, name.args[1:]), strict=False))
            value = Scope(self, given, scope).value(found.value) if given else home.value(found.value)
            return value if given or key in words.random else self.seen.setdefault(name, value)
        if key in words.tables:
            return scope.shifted(
                name, self._gathered(scope, name, partial(self._named, scope, rows=rows, columns=columns))
            )
        if key in words.random and not name.free.isdisjoint(scope.given.keys() | self.random - {sym(letter(name))}):
            self.approximate()
        if key in words.random or (is_symbol(name) and name.op != "call") or not name.args:
            return self._named(scope, name, rows, columns)
        return self._polynomial(scope, name, rows, columns)

    def _gathered(self, scope: Scope, name: Node, value_at: Callable[[Node], Array]) -> Array:
        """A function is as at the first point wherever it is not tabulated, and a sequence is undefined there."""
        places = [i for i in name.args[1:] if name.op == "call" or not is_label(i)]
        arguments = np.broadcast_arrays(np.zeros((1,) * 4), *[self.numbers.floats(scope.value(i)) for i in places])[1:]
        if not all(map(linear.is_scalar, arguments)):
            raise Unknown
        points = self.plan.universe if name.op == "call" else self.plan.span(family(name))
        allowed, result = {float(point): num(Fraction(point)) for point in points}, scope.number(UNDEFINED)
        if name.op == "call":
            arguments = tuple(np.where(np.isin(a, list(allowed)), a, float(points[0])) for a in arguments)
        for point in sorted(set(zip(*(a.ravel().tolist() for a in arguments), strict=True))) if places else [()]:
            if all(k in allowed for k in point):
                values = dict(zip(places, (allowed[k] for k in point), strict=True))
                is_there = np.all([a == k for a, k in zip(arguments, point, strict=True)], axis=0)
                result = np.where(
                    is_there,
                    value_at(name.with_args([name.args[0], *(values.get(i, i) for i in name.args[1:])])),
                    result,
                )
        return result

    def _named(self, scope: Scope, name: Node, rows: int, columns: int) -> Array:
        if family(name) in self.words.random:
            parts = self.joint.entries_of(name)
            drawn = [
                self.drawn(scope.laws, self.joint.sources[x])[0] for x in parts or [name] if x in self.joint.sources
            ]
            if not drawn:
                return scope.number(UNDEFINED)
            return (
                linear.assembled([drawn[i * columns : (i + 1) * columns] for i in range(rows)]) if parts else drawn[0]
            )
        if name not in self.seen:
            self.seen[name] = self._array(Slot(CONSTANT, name), self._range(name), rows, columns)
        return self.seen[name]

    def _range(self, name: Node) -> Range:
        if family(name) in self.words.points or family(name) in self.words.counts:
            points = self.plan.universe if family(name) in self.words.points else self.plan.subscripts
            return Range(choices=tuple(map(float, points)))
        return self.words.ranges.of(name)

    def _array(self, slot: Slot, own: Range, rows: int, columns: int) -> Array:
        return linear.assembled(
            [[self.unknown(slot._replace(place=(*slot.place, i, j)), own) for j in range(columns)] for i in range(rows)]
        )

    def _polynomial(self, scope: Scope, name: Node, rows: int, columns: int) -> Array:
        """Of degree 2 in each number that it is given, and squeezed into its range."""
        head = name.with_args(name.args[:1]) if name.op == "call" else Node(name.op, name=name.name)
        inputs = [x for arg in _operands(name) for x in linear.entries(scope.value(arg))]
        powers = [scope.number(1), *inputs, *(scope.apply("mul", x, x) for x in inputs)]
        slots = [self._array(Slot(VALUE, head, (k,)), Range(), rows, columns) for k in range(len(powers))]
        value = reduce(partial(scope.apply, "add"), map(partial(scope.apply, "mul"), slots, powers))
        own, x = self.words.ranges.of(name), sym("@value")
        if name.op == "call" and len(inputs) == len(name.args) - 1 and rows == columns == 1:
            self.seen[head] = linear.assembled([slots])
        elif name.op == "call":
            self.seen[head] = np.concatenate(np.broadcast_arrays(*slots), -1)
        if name.op != "call" or (shaped := squeezed(x, own)) == x:
            return value
        return Scope(self, {x: value}, scope).value(shaped)

    def contains(self, scope: Scope, name: Node, point: Array) -> Array:
        def flags(ground: Node) -> Array:
            bits = [self.unknown(Slot(CONSTANT, make("in", k, ground)), _BIT) for k in self.plan.universe]
            self.seen.update({make("in", k, ground): bit for k, bit in zip(self.plan.universe, bits, strict=True)})
            hits = [
                scope.apply("mul", bit, scope.apply("eq", point, scope.number(k)))
                for k, bit in zip(self.plan.universe, bits, strict=True)
            ]
            return reduce(partial(scope.apply, "add"), hits)

        return self._gathered(scope, name, flags) if family(name) in self.words.tables else flags(name)

    def is_set(self, node: Node) -> bool:
        is_explicit = node.op in ("set", "setof", "union", "intersection", "setminus")
        return is_explicit or (is_symbol(node) and family(node) in self.words.sets | self.words.events)

    def compares_sets(self, comparison: Node) -> bool:
        """An event is compared with a number by its indicator."""
        return any(map(self.is_set, comparison.args)) and comparison.args[1].op != "num"

    def _size(self, scope: Scope, node: Node) -> Array:
        if not self.is_set(node.args[0]):
            return scope.apply("abs", scope.value(node.args[0]))
        return scope.value(make("sum_over", 1, _POINT, make("in", _POINT, node.args[0])))

    def _equation(self, scope: Scope, node: Node) -> Array:
        left, right = node.args
        if self.compares_sets(node):
            same = scope.value(all_of([make("subset", left, right), make("subset", right, left)]))
            return scope.negated(same) if node.op == "ne" else same
        truth = scope.apply("ne" if node.op == "ne" else "eq", scope.value(left), scope.value(right))
        return linear.total(self.numbers, truth, "max" if node.op == "ne" else "min")

    def _maps(self, scope: Scope, node: Node) -> Array:
        """The values are in range by the way in which they are made. A named domain is not empty."""
        function, domain, codomain = node.args
        own = self.words.ranges.of(make("call", function))
        is_space = codomain.op == "pow" and codomain.args[0] == REALS
        if not is_space and (codomain.op not in ("const", "interval", "set") or codomain.free):
            self.approximate()
        if (
            make("call", function) in self.words.random
            and codomain.name in ("()", "(]", "[)")
            and not (codomain.name == "[)" and own.high == math.inf)
        ):
            self.approximate()
        is_tabled = make("call", function) in self.words.tables
        if not is_tabled and (own.whole or own.choices):
            self.approximate()
        named = [make("exists", TRUE, _POINT, make("in", _POINT, x)) for x in arguments_of(domain) if is_symbol(x)]
        values = [
            value for name, value in self.seen.items() if is_tabled and name.op == "call" and name.args[0] == function
        ]
        truths = [scope.member(value, codomain) for value in values if codomain.op == "interval"]
        return reduce(partial(scope.apply, "min"), truths, scope.value(all_of(named)))

    def _by_its_law(self, scope: Scope, source: Source) -> tuple[Array, Array, Array]:
        if source.name in self._drawing:  # Its parameters lead back to it.
            raise Unknown
        self._drawing.add(source.name)
        try:
            return named_draws.drawn(scope, self.joint, source)
        finally:
            self._drawing.remove(source.name)

    def drawn(self, scope: Scope, source: Source) -> tuple[Array, Array, Array]:
        """The value of a variable at each outcome, the weight that it gives that, and whether that can happen."""
        if (key := ("source", source.name)) not in scope.kept:
            if source.twin is not None:
                one = scope.number(1)
                scope.kept[key] = self.drawn(scope, self.joint.sources[source.twin])[0], one, one
            elif source.law is None:
                if not self._moved.isdisjoint(scope.given):
                    self.approximate()
                scope.kept[key] = self._tabulated(scope, source)
            else:
                value, weight, possible = self._by_its_law(scope, source)
                if source.given != TRUE:
                    self.seen[make("given", source.name, make("not", source.given))] = other = self.unknown(
                        Slot(VALUE, source.name), Range()
                    )
                    value = self.numbers.where(scope.value(_event(source.given)), value, other)
                scope.kept[key] = value, weight, possible
        return scope.kept[key]  # type: ignore[no-any-return]

    def _tabulated(self, scope: Scope, source: Source) -> tuple[Array, Array, Array]:
        """The masses break a stick, so that any shares between 0 and 1 give a law."""
        joint, name, branch, count = self.joint, source.original or source.name, source.branches[0], source.sizes[0]
        rows, columns = map(scope.size, self.words.shape_of(name))
        cell = np.zeros_like(branch)
        for other in joint.finite_ancestors(source):
            cell = cell * other.sizes[0] + other.branches[0]
        value = weight = scope.number(0)
        is_shared = name in joint.held
        for c in range(joint.cells(source)):
            rest = scope.number(1)
            for k in range(count):
                mass = (
                    rest if k == count - 1 else scope.apply("mul", rest, self.unknown(Slot(MASS, name, (c, k)), _SHARE))
                )
                rest = scope.apply("add", rest, scope.apply("neg", mass))
                if source.choices:
                    point = scope.number(Fraction(source.choices[k]).limit_denominator(10**6))
                else:
                    point = self._array(Slot(VALUE, name, (0 if is_shared else c, k)), self._range(name), rows, columns)
                for place, x in enumerate(self.affine_inputs(scope, source)):
                    slope = self._array(Slot(VALUE, name, (-1 - place, k)), Range(), rows, columns)
                    point = scope.apply("add", point, scope.apply("mul", slope, x))
                is_here = (cell == c) & (branch == k)
                value, weight = np.where(is_here, point, value), np.where(is_here, mass, weight)
        return value, weight, scope.apply("gt", weight, scope.number(0))

    def affine_inputs(self, scope: Scope, source: Source) -> list[Array]:
        parents = [x for x in source.parents if self.joint.is_infinite(x)]
        return [x for parent in parents for x in linear.entries(self.drawn(scope, self.joint.sources[parent])[0])]

    def chances(self, scope: Scope, place: int) -> Array:
        """The weights of the outcomes, at place 1, or whether they can happen, at place 2."""
        if (key := ("chances", place)) not in scope.laws.kept:
            if scope.laws in self._weighing:  # a law has a mean among its parameters
                raise Unknown
            self._weighing.append(scope.laws)
            try:
                parts = [self.drawn(scope.laws, source)[place] for source in self.joint.sources.values()]
            finally:
                self._weighing.pop()
            scope.laws.kept[key] = reduce(partial(scope.apply, "mul"), parts, scope.number(1))
        return scope.laws.kept[key]  # type: ignore[no-any-return]

    def _moment(self, scope: Scope, node: Node) -> Array:
        given = operands(node)[1]
        events = [item for item in given if is_event(item) or family(item) in self.words.events]
        weights = reduce(partial(scope.apply, "mul"), [scope.value(_event(x)) for x in events], self.chances(scope, 1))
        held = [scope.value(item) for item in given if item not in events]
        if node.op == "P" and len(operands(node)[0]) > 1:
            raise Unknown
        return means.moment(scope, node, weights, held, lambda x: scope.value(_event(x) if node.op == "P" else x))


_POINT = sym("@point")


def squeezed(x: Node, own: Range) -> Node:
    """A function of x whose values lie strictly inside the range."""
    low, high = (
        num(Fraction(end).limit_denominator(10**6)) if math.isfinite(end) else None for end in (own.low, own.high)
    )
    if low is not None and high is not None:
        return low + (high - low) / (2 + x**2)
    return low + 1 / (1 + x**2) + x**2 if low is not None else high - 1 / (1 + x**2) - x**2 if high is not None else x


def _operands(name: Node) -> Iterator[Node]:
    for arg in name.args[name.op == "call" :]:
        for part in arg.args if arg.op == "given" else coordinates(arg):
            yield from [part] if part.op not in ("dots", "text") and shape(part) else []


def _event(node: Node) -> Node:
    try:
        return formula_of(node)
    except NoMethod:
        raise Unknown from None


def _inclusion(scope: Scope, node: Node) -> Array:
    part, whole = node.args
    model = scope.model
    if isinstance(model, FiniteModel) and not model.words.events.isdisjoint(map(family, node.walk())):
        return scope.value(make("implies", _event(part), _event(whole)))
    if node.name:
        raise Unknown
    if (part.op == "set" and not part.args) or (whole.op == "pow" and whole.args[0] == REALS):
        return scope.number(1)
    return scope.value(make("forall", make("in", _POINT, whole), _POINT, make("in", _POINT, part)))
