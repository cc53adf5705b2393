"""The normal form of a term or a formula. Where the input is defined, the output is defined and equal to it.

The folded form multiplies out only where one factor is a sum, so that a lemma can still see a square or an inner
product. The expanded form multiplies out everything. An operator with no entry in FORMS is left as it is written.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from typing import TYPE_CHECKING, Protocol, TypeAlias

from symverify.core.algebra import (
    add,
    apply,
    factors,
    is_whole,
    mul,
    negate,
    power,
    split_coefficient,
    split_constant,
    terms,
)
from symverify.prover.region import NEGATIVE, POSITIVE, ZERO_SIGN
from symverify.reasoning.monomials import MATRIX, array, kind, primitive
from symverify.syntax.tree import EULER, FUNCTIONS, HALF, MINUS_ONE, ONE, ZERO, Node, make, num

if TYPE_CHECKING:
    from symverify.reasoning.typed_step import Sorts

_HIGHEST_POWER = 6


class Surroundings(Protocol):
    """What the normal form asks of a context."""

    sorts: Sorts
    assumed: tuple[Node, ...]

    def form(self, expands: bool = False) -> Form: ...
    def signs(self, node: Node) -> int: ...
    def entering(self, binder: Node) -> tuple[Node, Node, Surroundings]: ...
    def outside(self, node: Node) -> Surroundings: ...
    def value_of(self, mean: Node) -> Node: ...
    def almost_surely(self) -> Surroundings: ...


Rewriting: TypeAlias = "Callable[[Form, Node], Node]"
FORMS: dict[str, Rewriting] = {}


def form_of(*ops: str) -> Callable[[Rewriting], Rewriting]:
    """Register the normal form of these operators. It gets the node as written, and normalizes its arguments."""

    def register(rewriting: Rewriting) -> Rewriting:
        FORMS.update(dict.fromkeys(ops, rewriting))
        return rewriting

    return register


class Form:
    def __init__(self, context: Surroundings, expands: bool) -> None:
        self.context, self.expands = context, expands
        self._found: dict[Node, Node] = {EULER: make("exp", 1)}

    def __call__(self, node: Node) -> Node:
        found = self._found.get(node)
        if found is None and (outer := self.context.outside(node)) is not self.context:
            return outer.form(self.expands)(node)
        if found is None:
            found = self._found[node] = FORMS[node.op](self, node) if node.op in FORMS else node
            self._found.setdefault(found, found)
        return found

    def is_positive(self, node: Node) -> bool:
        return self.context.signs(node) == POSITIVE

    def product(self, *multiplicands: Node) -> Node:
        """Of normal terms, of which at most one is an array."""
        if sum(x.op == "add" or any(map(_is_power_of_sum, factors(x))) for x in multiplicands) > 1:
            multiplicands = tuple(y for x in multiplicands for y in (primitive(x) if x.op == "add" else (x,)))
        whole = mul(*multiplicands)
        if whole.op == "add":
            return whole
        pieces = [piece for factor in factors(whole) for piece in self._pieces(factor)]
        sums = [x for x in pieces if x.op == "add"]
        if not sums or (len(sums) > 1 and not self.expands):
            return whole if pieces == list(factors(whole)) else mul(*pieces)
        rest = self.product(*[x for x in pieces if x.op != "add"])
        return reduce(lambda a, b: add(*[self.product(x, y) for x in terms(a) for y in terms(b)]), sums, rest)

    def _pieces(self, factor: Node) -> list[Node]:
        if _is_power_of_sum(factor) and factor.op == "pow" and factor.args[1].op == "add":
            extra, rest = split_constant(factor.args[1])
            if extra == 1 and not self.context.signs(rest) & NEGATIVE:
                return [power(factor.args[0], rest), factor.args[0]]
        if factor.op != "pow" or not is_whole(factor.args[1]) or not 0 < factor.args[1].value <= _HIGHEST_POWER:
            return [factor]
        base, count = factor.args[0], int(factor.args[1].value)
        if base.op == "holds":
            return [base]
        if self.expands and base.op == "norm" and base.name == "2" and base.args[0].op == "add":
            return [self(make("inner", base.args[0], base.args[0]))] * (count // 2) + [base] * (count % 2)
        return [base] * count if self.expands and base.op == "add" else [factor]

    def power(self, base: Node, exponent: Node) -> Node:
        """Of normal scalars."""
        if base.op == "exp":
            return self.exp(self.product(base.args[0], exponent))
        pieces = [y for x in primitive(base) for y in factors(x)] if base.op == "add" else list(factors(base))
        if is_whole(exponent):
            return self.product(*[power(x, exponent) for x in pieces])
        # A factor that may be 0 hides the sign of the others.
        may_vanish = self.is_positive(exponent) and not any(self.context.signs(x) & NEGATIVE for x in pieces)
        found, rest = [], []
        for x in pieces:
            inner, times = x.args if x.op == "pow" else (x, ONE)
            if x.op == "exp":
                found.append(self.power(x, exponent))
            elif self.is_positive(inner) or (may_vanish and not self.context.signs(inner) & NEGATIVE):
                found.append(power(inner, self.product(times, exponent)))
            elif may_vanish and is_whole(times) and times.value % 2 == 0:
                found.append(power(self.size(inner), self.product(times, exponent)))
            else:
                rest.append(x)
        return self.product(*found, power(self.product(*rest), exponent))

    def exp(self, exponent: Node) -> Node:
        found, rest = [], []
        for term in terms(exponent):
            coefficient, core = split_coefficient(term)
            if core.op == "log":
                found.append(self.power(core.args[0], num(coefficient)))
            else:
                rest.append(term)
        return self.product(*found, apply("exp", add(*rest)))

    def log(self, x: Node) -> Node:
        if x.op == "exp":
            return x.args[0]
        if x.op == "pow" and self.is_positive(x.args[0]):
            return self.product(x.args[1], self.log(x.args[0]))
        if x.op == "num" and x.value > 0 and x.value.denominator > 1:
            return add(self.log(num(x.value.numerator)), negate(self.log(num(x.value.denominator))))
        if x.op == "product_over" and self.is_positive(x):
            return self(make("sum_over", make("log", x.args[0]), *x.args[1:]))
        pieces = [y for part in primitive(x) for y in factors(part) if y != ONE] if x.op in ("add", "mul") else []
        positive = [y for y in pieces if self.is_positive(y)]
        if not positive or len(pieces) == 1:
            return apply("log", x)
        return add(*map(self.log, positive), apply("log", self.product(*[y for y in pieces if y not in positive])))

    def size(self, x: Node) -> Node:
        """The absolute value of a normal scalar."""
        signs = self.context.signs(x)
        if not signs & NEGATIVE or not signs & POSITIVE:
            return negate(x) if signs & NEGATIVE else x if signs != ZERO_SIGN else ZERO
        if x.op == "pow" and is_whole(x.args[1]):
            return self.power(self.size(x.args[0]), x.args[1])
        pieces = [y for part in primitive(x) for y in factors(part) if y != ONE]
        return self.product(*map(self.size, pieces)) if len(pieces) > 1 else make("abs", x)


def _is_power_of_sum(factor: Node) -> bool:
    return factor.op == "add" or (factor.op == "pow" and factor.args[0].op == "add")


def _multiplicands(node: Node) -> Iterator[Node]:
    if node.op == "mul":
        for arg in node.args:
            yield from _multiplicands(arg)
    elif node.op == "div":
        yield from _multiplicands(node.args[0])
        yield node.args[1] ** MINUS_ONE
    elif node.op == "neg":
        yield from (MINUS_ONE, *_multiplicands(node.args[0]))
    else:
        yield node


@form_of("add")
def _sum(form: Form, node: Node) -> Node:
    return add(*map(form, node.args))


@form_of("mul", "div", "neg")
def _product(form: Form, node: Node) -> Node:
    found = list(map(form, _multiplicands(node)))
    if sum(x.op == "opaque" for x in found) > 1:
        # Nothing says that they commute.
        return array(make("unread", make("mul", *found)), MATRIX * any(map(kind, found)))
    arrays = list(filter(kind, found))
    if len(arrays) > 1:
        found = [*(x for x in found if not kind(x)), form(Node("word", tuple(arrays)))]
    return form.product(*found)


@form_of("pow", "sqrt")
def _power(form: Form, node: Node) -> Node:
    base, exponent = node.args if node.op == "pow" else (node.args[0], HALF)
    if is_whole(exponent) and exponent.value < 0 and base.op in ("mul", "div", "pow"):
        # A denominator keeps its factors, so that they can cancel.
        inner = [
            x.args[0] ** (x.args[1] * exponent) if _is_whole_power(x) else x**exponent for x in _multiplicands(base)
        ]
        if base.op != "pow" or _is_whole_power(base):
            return form.product(*map(form, inner))
    return form.power(form(base), form(exponent))


def _is_whole_power(node: Node) -> bool:
    return node.op == "pow" and is_whole(node.args[1])


@form_of(*(FUNCTIONS.keys() - {"sqrt"}))
def _function(form: Form, node: Node) -> Node:
    x, *others = map(form, node.args)
    if node.op == "log":
        return form.product(form.log(x), *[form.power(form.log(base), MINUS_ONE) for base in others])
    if node.op in ("exp", "abs"):
        return form.exp(x) if node.op == "exp" else form.size(x)
    return make(node.op, x, *others) if node.op in ("root", "mod") else apply(node.op, x, *others)


@form_of(
    "index",
    "call",
    "prime",
    "tuple",
    "law",
    "property",
    "sim",
    "indep",
    "iid",
    "interval",
    "scope",
    "given",
    "subset",
    "nabla",
)
def _arguments(form: Form, node: Node) -> Node:
    return node.map(form)
