"""A random term as a sum of random monomials with constant coefficients: all that linearity needs.

The factors of a monomial are variables, indicators of comparisons, finite sums, and functions of random terms.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import TypeAlias

from symverify.core.algebra import (
    add,
    apply,
    at,
    canonical,
    divide,
    factors,
    is_whole,
    leading_coefficient,
    mul,
    negate,
    power,
    split_power,
    subtract,
)
from symverify.core.logic import elementary, negation, slack, slack_sign
from symverify.core.no_method import NoMethod
from symverify.core.parts import branches_of, in_range
from symverify.core.polynomials import assemble, collected, separate, split_product
from symverify.elaboration.symbols import ANY
from symverify.numeric.evaluate import holds
from symverify.prover.conditions import evident
from symverify.stats.random.indexed_sums import (
    FEW_TERMS,
    index_range,
    new_index,
    summation,
    term_at,
    with_first_letter,
    written_out,
)
from symverify.stats.random.indicators import indicator, is_indicator
from symverify.syntax.tree import (
    COMPARISONS,
    FALSE,
    HALF,
    INFINITY,
    MINUS_ONE,
    ONE,
    TRUE,
    ZERO,
    Facts,
    Node,
    make,
    num,
    ordered,
    substitute,
)

Polynomial: TypeAlias = dict[Node, Node]

MAX_DEGREE = 40
MAX_MONOMIALS = 20_000


def plus(polynomials: Iterable[Polynomial]) -> Polynomial:
    total = collected(term for polynomial in polynomials for term in polynomial.items())
    if len(total) > MAX_MONOMIALS:
        raise NoMethod("the expansion has too many terms")
    return total


def scaled(factor: Node, polynomial: Polynomial) -> Polynomial:
    return {monomial: mul(factor, coefficient) for monomial, coefficient in polynomial.items()}


def complement(polynomial: Polynomial) -> Polynomial:
    return plus([{ONE: ONE}, scaled(MINUS_ONE, polynomial)])


class Expander:
    """`moves` tells the random terms, and `spelt_out` the sums that are better taken term by term."""

    def __init__(
        self, moves: Callable[[Node], bool], facts: Facts, spelt_out: Callable[[Node], bool] = lambda _: False
    ) -> None:
        self.moves, self.facts, self.spelt_out = moves, facts, spelt_out

    def __call__(self, node: Node) -> Polynomial:
        """The term must be canonical."""
        if not self.moves(node):
            value = self.constant(node)
            return {} if value == ZERO else {ONE: value}
        rule = _RULES.get(node.op)
        return rule(self, node) if rule else {node: ONE}

    def constant(self, node: Node) -> Node:
        """With the comparisons of numbers in it carried out."""
        if "piecewise" not in node.ops:
            return node
        closed = [part for part in node.walk() if part.op in COMPARISONS and not part.free]
        known = {part: TRUE if truth else FALSE for part in closed if (truth := holds(part)) is not None}
        return canonical(substitute(node, known))

    def positive(self, node: Node) -> bool:
        return evident(make("gt", node, 0), self.facts) is not None

    def times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        return plus(scaled(mul(a, b), self.tidied(mul(m, n))) for m, a in left.items() for n, b in right.items())

    def tidied(self, product: Node) -> Polynomial:
        """Like factors may have merged into a number, a sum or the power of an indicator."""
        for part in factors(product):
            base, exponent = split_power(part)
            if part.op in ("num", "add") or (
                part.op == "pow" and base.op in ("add", "piecewise") and _natural(exponent)
            ):
                return self(product)
        return {product: ONE}

    def product(self, polynomials: Iterable[Polynomial]) -> Polynomial:
        return reduce(self.times, polynomials, {ONE: ONE})

    def power(self, node: Node) -> Polynomial:
        base, exponent = node.args
        if is_indicator(base) and _natural(exponent):
            return self(base)
        if _natural(exponent) and exponent.value <= MAX_DEGREE:
            return self.product([self(base)] * int(exponent.value))
        if not self.moves(base) and self.positive(base):
            return self(apply("exp", mul(apply("log", base), exponent)))
        if self.moves(exponent) or len(inner := self(base)) != 1:
            return {node: ONE}
        ((monomial, size),) = inner.items()
        if size != ONE and (is_whole(exponent) or self.positive(size)):
            return scaled(power(size, exponent), self(power(monomial, exponent)))
        return {node: ONE}

    def exponential(self, node: Node) -> Polynomial:
        exponent = self(node.args[0])
        constant = apply("exp", exponent.pop(ONE, ZERO))
        rest = apply("exp", assemble(exponent))
        return scaled(constant, {rest: ONE} if rest.op == "exp" else self(rest))

    def logarithm(self, node: Node) -> Polynomial:
        inner = node.args[0]
        if inner.op == "pow" and self.positive(inner.args[0]):
            return self(mul(inner.args[1], apply("log", inner.args[0])))
        rest, positive = split_product(inner, self.positive)
        if inner.op != "mul" or positive == ONE:
            return {node: ONE}
        return self(add(*[apply("log", part) for part in (*factors(positive), rest)]))

    def absolute(self, node: Node) -> Polynomial:
        inner = node.args[0]
        if inner.op == "mul":
            return self(mul(*[apply("abs", part) for part in inner.args]))
        if inner.op == "pow" and is_whole(inner.args[1]):
            return self(power(apply("abs", inner.args[0]), inner.args[1]))
        return self(inner) if evident(make("ge", inner, 0), self.facts) else {node: ONE}

    def extreme(self, node: Node) -> Polynomial:
        if len(node.args) != 2:
            return {node: ONE}
        gap = apply("abs", subtract(*node.args))
        return self(mul(HALF, add(*node.args, gap if node.op == "max" else negate(gap))))

    def cases(self, node: Node) -> Polynomial:
        parts, left = [], {ONE: ONE}
        for value, condition in branches_of(node):
            chosen = self.event(condition)
            if value != ZERO:
                parts.append(self.product([left, chosen, self(value)]))
            left = self.times(left, complement(chosen))
        return plus(parts)

    def event(self, condition: Node) -> Polynomial:
        """The indicator, in terms of those of w >= c, w > c and w = c with one scale and sign for each w."""
        condition = elementary(condition)
        op = condition.op
        if not self.moves(condition):
            return self(indicator(condition))
        if op == "and":
            return self.product(map(self.event, condition.args))
        if op == "or":
            return complement(self.product(complement(self.event(part)) for part in condition.args))
        if op in ("ne", "notin", "not"):
            return complement(self.event(negation(condition)))
        if op not in COMPARISONS:
            return {indicator(condition): ONE}
        return self.comparison(slack_sign(op), self(slack(condition)))

    def comparison(self, op: str, margin: Polynomial) -> Polynomial:
        threshold = negate(margin.pop(ONE, ZERO))
        if not margin:
            return self(indicator(make(op, 0, threshold)))
        first = margin[ordered(margin)[0]]
        size = first if self.positive(first) or self.positive(negate(first)) else num(leading_coefficient(first))
        side, threshold = assemble(scaled(power(size, MINUS_ONE), margin)), divide(threshold, size)
        if op == "eq" or self.positive(size):
            return self.passing(op, side, threshold)
        return complement(self.passing("gt" if op == "ge" else "ge", side, threshold))

    def passing(self, op: str, side: Node, threshold: Node) -> Polynomial:
        """A minimum passes a threshold if every term does, and a maximum unless none does."""
        ends = index_range(side) if side.op in ("max_over", "min_over") and op != "eq" else None
        if ends is None or not evident(make("le", *ends), self.facts):
            return {indicator(make(op, side, threshold)): ONE}
        k = new_index(side, threshold)
        each = make(op, term_at(side, k), threshold)
        every = {
            with_first_letter("product", indicator(each if side.op == "min_over" else negation(each)), k, *ends): ONE
        }
        return every if side.op == "min_over" else complement(every)

    def total(self, node: Node) -> Polynomial:
        body, k, low, high = node.args
        if INFINITY in (*low.walk(), *high.walk()):
            raise NoMethod("the series {} has random terms", node)
        if self.spelt_out(node) and (explicit := written_out(node, FEW_TERMS)) is not None:
            return self(canonical(explicit))
        if self.moves(low) or self.moves(high):
            return {node: ONE}
        if any(k in fact.free for fact in self.facts):
            body, k = at(body, k, other := new_index(node, *self.facts)), other
        facts = (*self.facts, *(substitute(fact, {ANY: k}) for fact in self.facts if ANY in fact.free))
        parts = []
        for monomial, coefficient in Expander(self.moves, facts + in_range(k, low, high), self.spelt_out)(body).items():
            outer, inner = separate(monomial, k)
            if inner == ONE:
                parts.append({outer: summation(coefficient, k, low, high, self.facts)})
            else:
                constant, weight = separate(coefficient, k)
                parts.append({mul(outer, with_first_letter("sum", mul(weight, inner), k, low, high)): constant})
        return plus(parts)


def _natural(node: Node) -> bool:
    return is_whole(node) and node.value > 0


_RULES: dict[str, Callable[[Expander, Node], Polynomial]] = {
    "add": lambda expand, node: plus(map(expand, node.args)),
    "mul": lambda expand, node: expand.product(map(expand, node.args)),
    "pow": Expander.power,
    "exp": Expander.exponential,
    "log": Expander.logarithm,
    "abs": Expander.absolute,
    "max": Expander.extreme,
    "min": Expander.extreme,
    "piecewise": Expander.cases,
    "sum": Expander.total,
}
