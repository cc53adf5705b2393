"""The prover's terms in the author's notation: the order that was typed, decimals, and bounds as chains."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import isclose, isfinite

from symverify.core.algebra import canonical, factors, negate, split_coefficient, split_power
from symverify.core.parts import MIRRORED, chained, subterms
from symverify.numeric.floats import approximate
from symverify.syntax.tree import CONDITIONED_BINDERS, REALS, Facts, Node, conjuncts, fresh, make, num

_PLACES = 6


class Wording:
    """The notation of the formulas that were `written`. A definition among `named` stands in for its right side."""

    def __init__(self, written: Sequence[Node], named: Facts = ()) -> None:
        self.written = written
        parts = list(subterms(*written))
        self.decimal = any(part.op == "num" and "." in part.style for part in parts)
        sums = [part for part in parts if part.op == "add" and part.size < 40 and "transpose" not in part.ops]
        self.orders = {tidy: part for part in reversed(sums) if _is_reordering(part, tidy := canonical(part))}
        self.names = {form: name for name, body in (each.args for each in named) for form in (body, canonical(body))}
        self.roots: dict[Node, Node] = {}
        self.introduced = 0

    def term(self, node: Node) -> Node:
        if node in self.names:
            return self.names[node]
        if node.op == "zero" and (node.free or isfinite(approximate(node))):
            return self._root(node)
        if node.op == "num":
            return node if node.style else _in_powers_of_ten(node) or (in_decimals(node) if self.decimal else node)
        if self.decimal and node.op == "div" and node.span is None and (scaled := _decimal_multiple(node)):
            return scaled.map(self.term) if scaled.args else scaled
        if node.op == "pow" and node.args[1].op == "num":
            base, exponent = node.args
            if (
                base.op == "add"
                and base.span is None
                and exponent.value % 2 == 0
                and canonical(base) not in self.orders
            ):
                base = self.orders.get(canonical(negate(canonical(base))), base)
            squared_length = base.op == "sqrt" and exponent == num(2) and _is_squares(base.args[0])
            return self.term(base.args[0]) if squared_length else node.with_args((self.term(base), exponent))
        node = (self.orders.get(node) or _in_usual_order(node)).map(self.term)
        if node.op in CONDITIONED_BINDERS and (bounds := bounded(conjuncts(node.args[2]))):
            return node.with_args((*node.args[:2], Node("and", bounds) if bounds[1:] else bounds[0]))
        return node

    def _root(self, root: Node) -> Node:
        """One number may be the zero of several functions, and has one name."""
        alike = (own for own in self.roots if not own.free and isclose(approximate(own), approximate(root)))
        if root not in self.roots and (root.free or (root := next(alike, root)) not in self.roots):
            self.roots[root] = fresh(f"r_{len(self.roots) + 1}", *self.written, *self.roots.values())
        return self.roots[root]

    def name_root(self, root: Node, name: Node) -> None:
        """For a number that the caller introduces."""
        self.roots[root], self.introduced = name, self.introduced + 1

    def new_roots(self) -> dict[Node, Node]:
        """The numbers, known only as zeros of functions, that have been given a name since this was last asked."""
        roots = dict(list(self.roots.items())[self.introduced :])
        self.introduced = len(self.roots)
        return roots


def _decimal_multiple(quotient: Node) -> Node | None:
    """2x/5 as 0.4x."""
    (first, *rest), bottom = factors(quotient.args[0]), quotient.args[1]
    if bottom.op != "num" or not bottom.value:
        return None
    weight = in_decimals(num((first.value if first.op == "num" else 1) / bottom.value))
    parts = rest if first.op == "num" else [first, *rest]
    return None if not weight.style else Node("mul", (weight, *parts), span=(0, 0)) if parts else weight


def _is_squares(node: Node) -> bool:
    return node.op == "add" and all(term.op == "pow" and term.args[1] == num(2) for term in node.args)


def _in_usual_order(node: Node) -> Node:
    """What the prover made, with a polynomial in one variable by falling powers, and exponentials last."""
    if node.op == "mul" and node.span is None:
        return node.with_args(sorted(node.args, key=lambda factor: factor.op == "exp"))
    if node.op != "add" or node.span is not None or len(node.free) != 1:
        return node
    powers = [split_power(rest) for _, rest in map(split_coefficient, node.args)]
    if any(base.args or exponent.op != "num" for base, exponent in powers):
        return node
    degrees = {
        term: exponent.value if base.free else 0 for term, (base, exponent) in zip(node.args, powers, strict=True)
    }
    return node.with_args(sorted(node.args, key=lambda term: -degrees[term]))


def _is_reordering(written: Node, tidy: Node) -> bool:
    def letters(node: Node) -> Counter[Node]:
        return Counter(part for part in node.walk() if part.op == "sym")

    return tidy.op == "add" and len(tidy.args) == len(written.args) and letters(tidy) == letters(written)


def _in_powers_of_ten(number: Node) -> Node | None:
    """A number with a long run of zeros."""
    top, bottom = abs(number.value.numerator), number.value.denominator
    if not 10**7 <= max(top, bottom) < 10**1000:
        return None
    exponent = len(str(top)) - 1 if bottom == 1 else len(str(top)) - len(str(bottom))
    mantissa = num(number.value / Fraction(10) ** exponent)
    if abs(exponent) < 6 or (mantissa.value * 1000).denominator != 1:
        return None
    power = make("pow", 10, exponent)
    if abs(mantissa.value) == 1:
        return power if mantissa.value > 0 else -power
    return Node("mul", (in_decimals(mantissa), power), style="times")


def in_decimals(number: Node) -> Node:
    """The same number, to be printed as a decimal if that is exact and short."""
    scaled = abs(number.value) * 10**_PLACES
    if number.value.denominator == 1 or scaled.denominator != 1 or scaled > 10**15:
        return number
    whole, part = divmod(scaled.numerator, 10**_PLACES)
    return Node("num", value=number.value, style=f"{whole}.{part:0{_PLACES}}".rstrip("0"))


def rounded(value: float) -> Node:
    """Five significant digits."""
    digits, _, exponent = f"{value:.5g}".partition("e")
    mantissa = Node("num", value=Fraction(digits), style=digits)
    return Node("mul", (mantissa, make("pow", 10, int(exponent))), style="times") if exponent else mantissa


def with_digits(equation: Node) -> Node:
    """With its value in decimals too, if that is a number whose size is not seen at once."""
    value = equation.args[1]
    is_plain = value.free or value.ops <= {"num", "neg", "div"} or not value.args
    if is_plain or not isfinite(near := approximate(value)):
        return equation
    return chained(equation, make("approx", value, rounded(near)))


def bounded(facts: Iterable[Node]) -> Facts:
    """The facts less those that others make idle, with each lower bound joined to an upper one: `0 < x < 1`."""
    given = list(facts)
    subjects = {fact.args[0] for fact in given if fact.op in MIRRORED and fact.args[0].free}
    turned = (
        _turned(fact) if fact.op in MIRRORED and _is_bound(fact.args[0]) and fact.args[1] in subjects else fact
        for fact in given
    )
    given = list(dict.fromkeys(turned))
    found: list[Node] = []
    for fact in (fact for fact in given if not any(_outdoes(other, fact) for other in given if other != fact)):
        partner = next((other for other in found if _opposed(fact, other)), None)
        if partner is None:
            found.append(fact)
        else:
            low, high = (fact, partner) if fact.op in ("gt", "ge") else (partner, fact)
            found[found.index(partner)] = chained(_turned(low), high)
    return tuple(found)


def _is_bound(side: Node) -> bool:
    return not side.free or side.op in ("neg", "div")


def _outdoes(strong: Node, weak: Node) -> bool:
    """Whether one bound on a term plainly implies another."""
    if weak.op not in MIRRORED or strong.op not in ("eq", *MIRRORED) or strong.args[0] != weak.args[0]:
        return False
    if strong.op != "eq" and strong.op[0] != weak.op[0]:
        return False
    if strong.args[1] == weak.args[1]:
        return weak.op in ("le", "ge")
    margin = approximate(strong.args[1] - weak.args[1])
    return margin > 0 if weak.op[0] == "g" else margin < 0


def _turned(comparison: Node) -> Node:
    return make(MIRRORED[comparison.op], *reversed(comparison.args))


def _opposed(one: Node, other: Node) -> bool:
    if one.op not in MIRRORED or other.op not in MIRRORED or one.op[0] == other.op[0]:
        return False
    return one.args[0] == other.args[0] and bool(one.args[0].free)


def hypotheses(facts: Sequence[Node]) -> Facts:
    """As a person lists them: `a, b > 0`, and nothing about being real where more is said."""
    parts = [part for fact in facts for part in ((fact,) if fact.style == "chain" else conjuncts(fact))]
    limited = {side for part in conjuncts(*parts) if part.op in MIRRORED for side in part.args}
    merged: list[Node] = []
    for fact in bounded(part for part in parts if not (part.args[1:] == (REALS,) and part.args[0] in limited)):
        alike = next((other for other in merged if _says_the_same(fact, other)), None)
        if alike is None:
            merged.append(fact)
        else:
            subjects = alike.args[0].args or alike.args[:1]
            merged[merged.index(alike)] = fact.with_args(
                (Node("tuple", (*subjects, fact.args[0]), style="list"), fact.args[1])
            )
    return tuple(merged)


def _says_the_same(fact: Node, other: Node) -> bool:
    if fact.op != other.op or fact.op not in ("in", *MIRRORED) or fact.args[1] != other.args[1]:
        return False
    return fact.args[0].op == "sym" and all(
        each.op == "sym" for each in (other.args[0].args if other.args[0].style == "list" else other.args[:1])
    )
