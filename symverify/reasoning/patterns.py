"""Matching a normal pattern to a normal term, up to the order of sums and products, and under binders.

A match only proposes values. Whatever they are, the instance of a true formula is true, so nothing rests on it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeAlias

from symverify.budget import spend
from symverify.core.algebra import (
    add,
    factors,
    is_whole,
    mul,
    negate,
    power,
    scale,
    split_coefficient,
    split_power,
    terms,
)
from symverify.elaboration.symbols import OPERATORS
from symverify.elaboration.variation import INDEX
from symverify.reasoning.monomials import at, bare, function, is_function, kind, original, primitive
from symverify.reasoning.normal_form import Form
from symverify.syntax.tree import MINUS_ONE, ONE, ZERO, Node, make, num, substitute

Values: TypeAlias = dict[Node, Node]
_MOST_PARTS = 4


class Captured(Exception):
    """A random value would come under a mean, or an inner function under a gradient, that was not meant for it."""


def instance(node: Node, values: Values, is_random: Callable[[Node], bool]) -> Node:
    """With the values put in, and each function among them applied. Raises Captured."""

    def applied(node: Node) -> Node:
        if "setof" not in node.ops:
            return node
        if node.op == "array" and node.args[0].args and is_function(node.args[0].args[0]):
            return applied(node.args[0])
        if node.op in ("gradient", "prime", "nabla") and any(map(is_function, node.walk())):
            raise Captured
        node = node.map(applied)
        if node.op not in ("call", "index", "in") or len(node.args) != 2:
            return node
        head, argument = node.args[::-1] if node.op == "in" else node.args
        if not is_function(head):
            return node
        if is_random(argument) and head.args[1] in averaged(head.args[0]):
            raise Captured
        return at(head, argument)

    if values.keys().isdisjoint(node.free):
        return node
    wrapped = {part: values[part.args[0]] for part in node.walk() if part.op == "array" and part.args[0] in values}
    return applied(substitute(node, values | wrapped if wrapped else values))


def averaged(node: Node) -> frozenset[Node]:
    """The free symbols under a mean, or under an operator that may be one."""
    if node.op in OPERATORS or node.op in ("opaque", "unread", "sim", "indep", "iid", "to", "order"):
        return node.free
    return frozenset().union(*map(averaged, node.args)) & node.free


@dataclass(frozen=True)
class Matcher:
    """`fixed` variables take no random value, and none takes a term with one of the `bound` variables.

    `heads` stand for functions or sequences. In a limit, neither they nor the fixed variables move with n.
    """

    form: Form
    variables: frozenset[Node]
    fixed: frozenset[Node]
    heads: frozenset[Node]
    numbers: frozenset[Node]
    is_limit: bool
    bound: frozenset[Node] = frozenset()

    def match(self, pattern: Node, term: Node, values: Values) -> Iterator[Values]:
        spend(3)
        own = pattern.free & self.variables
        if not own:
            yield from [values] if pattern == term or self._is_renamed(pattern, term) else []
        elif (variable := self._variable(pattern)) is not None:
            is_any = variable.name[0] == "?" if pattern.op == "array" else variable not in self.numbers
            if is_any or kind(term) == kind(pattern):
                yield from self._assigned(variable, term, values)
        elif (abstraction := self._abstraction(pattern, term)) is not None:
            yield from self._assigned(*abstraction, values)
        elif pattern.op == "add":
            yield from self._spread(list(pattern.args), list(terms(term)) if term != ZERO else [], values, "add")
        elif pattern.op == "mul":
            pieces = [y for x in primitive(term) for y in factors(x) if y != ONE]
            yield from self._spread(list(pattern.args), pieces, values, "mul")
        elif pattern.op == "pow" and is_whole(pattern.args[1]) and (root := _root(term, pattern.args[1])) is not None:
            for base in (
                (root, negate(root)) if pattern.args[1].value % 2 == 0 and pattern.args[0].op == "add" else (root,)
            ):
                yield from self.match(pattern.args[0], base, values)
        elif (pattern.op, len(pattern.args)) == (term.op, len(term.args)) and pattern.name == term.name:
            yield from self._alike(pattern, term, values)
        elif pattern.op == "array" and not kind(term):
            yield from self.match(pattern.args[0], term, values)

    def _is_renamed(self, pattern: Node, term: Node) -> bool:
        return (
            bool(self.bound)
            and bool(pattern.bound)
            and pattern.op == term.op
            and at(pattern, term.args[1]) == term.args[0]
        )

    def _variable(self, pattern: Node) -> Node | None:
        leaf = pattern.args[0] if pattern.op == "array" else pattern
        return leaf if leaf in self.variables else None

    def _abstraction(self, pattern: Node, term: Node) -> tuple[Node, Node] | None:
        """A function, a sequence or a set at a bound variable matches any term."""
        if kind(term) and pattern.op != "array":
            return None
        pattern = pattern.args[0] if pattern.op == "array" else pattern
        if pattern.op not in ("call", "index", "in") or len(pattern.args) != 2:
            return None
        head, argument = pattern.args[::-1] if pattern.op == "in" else pattern.args
        argument = argument.args[0] if argument.op == "array" else argument
        if head not in self.variables or argument not in self.bound:
            return None
        is_named = (
            pattern.op == term.op == "call" and bare(term).args[1:] == (argument,) and argument not in term.args[0].free
        )
        # The name alone would lose the mark on a variable that is an array.
        is_named = is_named and (bool(kind(pattern.args[1])) or not kind(term.args[1]))
        return head, term.args[0] if is_named else function(term, argument)

    def _assigned(self, variable: Node, value: Node, values: Values) -> Iterator[Values]:
        if variable in values:
            old = values[variable]
            is_same = is_function(old) and is_function(value) and at(old, value.args[1]) == value.args[0]
            yield from [values] if is_same or old == value else []
        elif self._admits(variable, value):
            yield {**values, variable: value}

    def _admits(self, variable: Node, value: Node) -> bool:
        is_itself = variable.name[0] == "!" and original(variable) == bare(value)
        is_captured = variable in self.fixed and not is_itself and self._is_random(variable, value)
        is_moving = self.is_limit and INDEX in value.free and variable in self.fixed | self.heads
        return self.bound.isdisjoint(value.free) and not is_captured and (is_itself or not is_moving)

    def _is_random(self, variable: Node, value: Node) -> bool:
        uses = (value, make("call", value, 0), make("index", value, 0)) if variable in self.heads else (value,)
        return any(map(self.form.context.sorts.is_random, uses))

    def _alike(self, pattern: Node, term: Node, values: Values) -> Iterator[Values]:
        if pattern.bound:
            inside, x = replace(self, bound=self.bound.union(term.bound)), term.args[1]
            yield from inside._each([at(pattern, x), at(pattern, x, 2)], term.args[::2], values)
            return
        choices = [term.args]
        if pattern.op == "inner" or (pattern.op in ("min", "max", "and", "or") and len(term.args) == 2):
            choices.append(term.args[::-1])
        for place, arg in enumerate(pattern.args if pattern.op in ("inner", "norm", "abs") else ()):
            if arg.op == "add":
                choices += [(*args[:place], negate(args[place]), *args[place + 1 :]) for args in choices]
        for args in choices:
            yield from self._each(pattern.args, args, values)

    def _each(self, patterns: Sequence[Node], found: Sequence[Node], values: Values) -> Iterator[Values]:
        if not patterns:
            yield values
            return
        for more in self.match(patterns[0], found[0], values):
            yield from self._each(patterns[1:], found[1:], more)

    def _loose(self, pattern: Node, op: str) -> Node | None:
        """The variable, if the pattern is one that may take any share of a sum or a product."""
        core = split_coefficient(pattern)[1] if op == "add" else pattern
        abstraction = self._abstraction(core, ZERO)
        return self._variable(core) if abstraction is None else abstraction[0]

    def _spread(self, patterns: list[Node], pieces: list[Node], values: Values, op: str) -> Iterator[Values]:
        """Share the terms of a sum, or the factors of a product, among those of the pattern."""
        if not patterns:
            yield from [] if pieces else [values]
            return

        def rank(pattern: Node) -> int:
            loose = self._loose(pattern, op)
            return (
                0
                if (pattern.free & self.variables) <= values.keys()
                else 1
                if loose is None
                else 3 - (loose in self.fixed and loose.name[-1] != "~" and pattern.free.isdisjoint(self.bound))
            )

        first, *others = sorted(patterns, key=rank)
        if rank(first) == 0:
            if (left := self._without(first, pieces, values, op)) is not None:
                yield from self._spread(others, left, values, op)
            return
        for share in self._shares(first, pieces, op, is_last=not others):
            pattern, piece = first, (add if op == "add" else self.form.product)(*share)
            if op == "add":
                coefficient, pattern = split_coefficient(first)
                piece = scale(1 / coefficient, piece)
            for more in self.match(pattern, piece, values):
                yield from self._spread(others, [x for x in pieces if x not in share], more, op)

    def _without(self, known: Node, pieces: list[Node], values: Values, op: str) -> list[Node] | None:
        try:
            known = instance(known, values, self.form.context.sorts.is_random) if values else known
        except Captured:
            return None
        known = self.form(known) if self.bound.isdisjoint(known.free) or known not in pieces else known
        if op == "add":
            return [x for x in terms(add(*pieces, negate(known))) if x != ZERO]
        divisors = [y for x in primitive(known) for y in factors(x)]
        if known == ZERO or not all(x.op == "num" or x in pieces for x in divisors):
            return None
        left = mul(*[x for x in pieces if x.op == "num"], *[power(x, MINUS_ONE) for x in divisors if x.op == "num"])
        return [x for x in (left, *pieces) if x not in divisors and x.op != "num"] + [left] * (left != ONE)

    def _shares(self, pattern: Node, pieces: list[Node], op: str, *, is_last: bool) -> Iterator[Sequence[Node]]:
        loose = self._loose(pattern, op)
        if loose is None:
            yield from ([x] for x in pieces)
        elif is_last:
            yield from [pieces] if pieces or op == "mul" or loose.name[0] == "!" or loose in self.fixed else []
        else:
            fitting = [x for x in pieces if not pattern.free.isdisjoint(self.bound) or self._admits(loose, x)]
            fitting = [x for x in fitting if kind(pattern) or not kind(x)]
            if len(fitting) < len(pieces):
                yield fitting
            elif len(pieces) <= _MOST_PARTS:
                for size in (*range(1, len(pieces)), *((0, len(pieces)) if op == "mul" else ())):
                    yield from combinations(pieces, size)


def _root(term: Node, degree: Node) -> Node | None:
    """Of a monomial whose exponents are all multiples of the degree."""
    found = []
    for factor in factors(term):
        base, exponent = split_power(factor)
        times = scale(1 / degree.value, exponent)
        if not is_whole(times) and factor.op != "exp":
            return None
        found.append(make("exp", times) if factor.op == "exp" else power(base, num(times.value)))
    return mul(*found)
