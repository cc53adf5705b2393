"""Proposals for an antiderivative. None is trusted: the caller differentiates it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from symverify.core.algebra import (
    add,
    apply,
    at,
    canonical,
    divide,
    factors,
    is_whole,
    mul,
    negate,
    power,
    scale,
    split_power,
    subtract,
)
from symverify.core.derivative import derivative
from symverify.core.functions import instance
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import assemble, polynomial_in, quadratic_root
from symverify.prover.calculus.combinations import line, polynomial, powers_of, spread, tidy
from symverify.prover.calculus.rational import Pole, is_rational, partial_fractions
from symverify.prover.normal_forms import factor
from symverify.prover.provisos import Provisos, Unsettled
from symverify.syntax.tree import EULER, HALF, ONE, ZERO, Node, fresh, make, num, ordered, substitute

_MAX_DEPTH, _MAX_SUBSTITUTIONS = 5, 16
_BY_PARTS = ("log", "atan", "asin", "acos", "asinh", "erf", "erfc")
# The share of the angle whose tangent is x, and the angle's sine and cosine, up to a common sign.
_TANGENTS = (
    (Fraction(1), "x/sqrt(1 + x^2)", "1/sqrt(1 + x^2)"),
    (Fraction(1, 2), "2*x/(1 + x^2)", "(1 - x^2)/(1 + x^2)"),
)
_PRODUCT_TO_SUM = {
    ("cos", "cos"): "(cos(x - y) + cos(x + y))/2",
    ("cos", "sin"): "(sin(x + y) - sin(x - y))/2",
    ("sin", "sin"): "(cos(x - y) - cos(x + y))/2",
}


def antiderivative(node: Node, x: Node, given: Provisos) -> Node:
    """Raises NoMethod, or Unsettled where the form depends on the parameters."""
    return _Search(x, given, _MAX_DEPTH, iter(range(_MAX_SUBSTITUTIONS))).of(node)


def _is_pole(node: Node) -> bool:
    return node.op == "pow" and node.args[0].op == "add" and node.args[1].value < 0


def single_waves(part: Node, x: Node) -> Node:
    """A product with its sines and cosines multiplied out into a sum."""
    waves = [
        base
        for base, k in powers_of(part).items()
        if base.op in ("sin", "cos") and x in base.free and is_whole(k) and k.value <= 12
        for _ in range(int(k.value))
    ]
    if len(waves) < 2:
        return part
    first, second = waves[:2]
    pair = instance(_PRODUCT_TO_SUM[first.op, second.op], *first.args, *second.args)
    combination = spread(mul(divide(part, mul(first, second)), canonical(pair)), x)
    return add(*[mul(coefficient, single_waves(term, x)) for term, coefficient in combination.items()])


@dataclass(frozen=True, slots=True)
class _Search:
    """`substitutions` is what the whole search has left of them."""

    x: Node
    given: Provisos
    depth: int
    substitutions: Iterator[int]

    def of(self, node: Node) -> Node:
        if not self.depth:
            raise NoMethod
        x, deeper = self.x, replace(self, depth=self.depth - 1)
        if is_rational(node, x) and any(map(_is_pole, node.walk())):
            return deeper.attempt(node, (deeper.rational, deeper.product))
        return add(*[mul(own, deeper.product(part)) for part, own in spread(tidy(node, x, self.given), x).items()])

    def attempt(self, part: Node, rules: tuple[Callable[[Node], Node], ...]) -> Node:
        for rule in rules:
            try:
                return rule(part)
            except Unsettled as doubt:
                if self.x not in doubt.cases[0].free:
                    raise
            except NoMethod:
                continue
        raise NoMethod

    def product(self, part: Node) -> Node:
        if part == ONE:
            return self.x
        rules = (self.standard, self.exponential, self.rational, self.chain, self.waves, self.by_parts)
        return self.attempt(part, (*rules, self.euler, self.inverse, self.tangent))

    def slope(self, node: Node) -> Node:
        if (found := line(node, self.x)) is None:
            raise NoMethod
        self.given.require(make("ne", found[0], 0))
        return found[0]

    def standard(self, part: Node) -> Node:
        """A power of a linear or quadratic term."""
        base, exponent = split_power(part)
        coefficients = polynomial(base, self.x)
        if part.op == "mul" or coefficients is None or self.x in exponent.free:
            raise NoMethod
        if len(coefficients) == 3 and exponent.op == "num" and exponent.value.denominator == 2:
            return self._root_of_quadratic(base, coefficients, exponent.value)
        slope, higher = self.slope(base), add(exponent, ONE)
        if self.given.vanishes(higher):
            return divide(apply("log", apply("abs", base)), slope)
        return divide(power(base, higher), mul(higher, slope))

    def _root_of_quadratic(self, base: Node, coefficients: list[Node], r: Fraction) -> Node:
        c, b, a = coefficients
        deriv, discriminant = canonical(2 * a * self.x + b), canonical(b**2 - 4 * a * c)
        if r == -HALF.value and self.given.sign(a) < 0:
            return canonical(-make("asin", deriv / make("sqrt", discriminant)) / make("sqrt", -a))
        if r == -HALF.value:
            return canonical(
                make("log", make("abs", deriv + 2 * make("sqrt", a) * make("sqrt", base))) / make("sqrt", a)
            )
        return self._reduction(
            base, a, deriv, discriminant, r, lambda s: self._root_of_quadratic(base, coefficients, s)
        )

    def _reduction(
        self, q: Node, a: Node, deriv: Node, discriminant: Node, r: Fraction, other: Callable[[Fraction], Node]
    ) -> Node:
        """From (q' q^r)' = 2a (2r + 1) q^r + r D q^(r - 1), for a quadratic q with discriminant D."""
        if r > 0:
            return canonical((deriv * q**r - r * discriminant * other(r - 1)) / (2 * a * (2 * r + 1)))
        lower = 2 * a * (2 * r + 3) * other(r + 1) if 2 * r + 3 else ZERO
        return canonical((deriv * q ** (r + 1) - lower) / ((r + 1) * discriminant))

    def exponential(self, part: Node) -> Node:
        """x^m times an exponential and a wave, by parts, or times a Gaussian."""
        x, powers = self.x, powers_of(part)
        m, exponent = powers.pop(x, ZERO), polynomial(powers.pop(EULER, ZERO), x)
        waves = [base for base, k in powers.items() if base.op in ("sin", "cos") and k == ONE]
        if not is_whole(m) or not 0 <= m.value <= 60 or exponent is None or len(powers) > len(waves[:1]):
            raise NoMethod
        if len(exponent) == 3 and not waves:
            return self._gaussian(int(m.value), exponent, divide(part, power(x, m)))
        if len(exponent) > 2:
            raise NoMethod
        rate, turn = exponent[1] if exponent[1:] else ZERO, self.slope(waves[0].args[0]) if waves else ZERO
        norm = canonical(rate**2 + turn**2)
        self.given.require(make("ne", turn if waves else rate, 0))
        total, current, weight = ZERO, divide(part, power(x, m)), power(x, m)
        while weight != ZERO:
            # A function f of this kind has f'' = 2 rate f' - norm f.
            current = assemble(spread(canonical((2 * rate * current - derivative(current, x)) / norm), x))
            total, weight = add(total, mul(weight, current)), negate(derivative(weight, x))
        return total

    def _gaussian(self, m: int, exponent: list[Node], bell: Node) -> Node:
        x, (c, b, a) = self.x, exponent
        self.given.require(make("lt", a, 0))
        root = self.given.simplify(power(negate(a), HALF))
        height = make("exp", c - b**2 / (4 * a)) * instance("sqrt(pi)/(2*x)", root)
        found = [ZERO, canonical(height * make("erf", root * (x + b / (2 * a))))]
        for k in range(m):
            found.append(canonical((x**k * bell - b * found[-1] - k * found[-2]) / (2 * a)))
        return found[-1]

    def rational(self, part: Node) -> Node:
        if not is_rational(part, self.x):
            raise NoMethod
        whole, poles = partial_fractions(part, self.x, self.given)
        powers = [ZERO, *(scale(Fraction(1, k + 1), coefficient) for k, coefficient in enumerate(whole))]
        return add(polynomial_in(self.x, powers), *map(self._pole, poles))

    def _pole(self, pole: Pole) -> Node:
        q, m = polynomial_in(self.x, pole.bottom), pole.order
        plain = apply("log", apply("abs", q)) if m == 1 else scale(Fraction(1, 1 - m), power(q, num(1 - m)))
        if len(pole.top) == 1:
            return mul(pole.top[0], plain)
        half = mul(HALF, pole.top[1])
        rest = self.given.simplify(subtract(pole.top[0], mul(half, pole.bottom[1])))
        return add(mul(half, plain), mul(rest, self._quadratic(q, pole.bottom, Fraction(-m))) if rest != ZERO else ZERO)

    def _quadratic(self, q: Node, monic: list[Node], r: Fraction) -> Node:
        deriv, discriminant = canonical(2 * self.x + monic[1]), canonical(monic[1] ** 2 - 4 * monic[0])
        if not (sign := self.given.sign(discriminant)):
            return canonical((deriv / 2) ** (2 * r + 1) / (2 * r + 1))
        if r < -1:
            return self._reduction(q, ONE, deriv, discriminant, r, lambda s: self._quadratic(q, monic, s))
        root = self.given.simplify(power(scale(Fraction(sign), discriminant), HALF))
        return canonical(
            instance("2*atan(x/y)/y" if sign < 0 else "(log(abs(x - y)) - log(abs(x + y)))/y", deriv, root)
        )

    def _inner_terms(self, part: Node) -> Iterator[Node]:
        inner = (node for node in part.walk() if self.x in node.free and node not in (part, self.x))
        return iter(dict.fromkeys(inner))

    def _substituted(self, body: Node, u: Node, inner: Node) -> Node:
        """The antiderivative in u, at u = inner."""
        if next(self.substitutions, None) is None:
            raise NoMethod
        positive = [make("gt", u, 0)] if self.given.holds(make("gt", inner, 0)) else []
        return at(replace(self, x=u, given=self.given.under(*positive)).of(body), u, inner)

    def chain(self, part: Node) -> Node:
        """f(g(x)) g'(x)."""
        x, u = self.x, fresh("u", part, *self.given.facts)
        higher = power(x, add(powers_of(part).get(x, ZERO), ONE))
        for inner in (*self._inner_terms(part), *([higher] if higher not in (x, ONE) else [])):
            if (deriv := derivative(inner, x)) == ZERO or x not in deriv.free:
                continue
            body = _in_terms_of(divide(part, deriv), inner, u, x)
            if x in body.free and "add" in deriv.ops:
                body = _in_terms_of(self.given.simplify(divide(part, deriv)), inner, u, x)
            if x not in body.free:
                with suppress(NoMethod):
                    return self._substituted(body, u, inner)
        raise NoMethod

    def waves(self, part: Node) -> Node:
        if (expanded := single_waves(part, self.x)) == part:
            raise NoMethod
        return self.of(expanded)

    def by_parts(self, part: Node) -> Node:
        for candidate in factors(part):
            base, k = split_power(candidate)
            if base.op in _BY_PARTS and is_whole(k) and k.value > 0:
                if (deriv := derivative(candidate, self.x)) == ZERO:
                    continue
                other = self.of(divide(part, candidate))
                if other.ops.isdisjoint(_BY_PARTS) or base.op in ("erf", "erfc"):
                    return subtract(mul(candidate, other), self.of(mul(other, deriv)))
        raise NoMethod

    def inverse(self, part: Node) -> Node:
        """Substitute for a linear term, its root or its logarithm."""
        x, u = self.x, fresh("u", part, *self.given.facts)
        for inner in (part, *self._inner_terms(part)):
            base, k = split_power(inner)
            if inner.op == "log":
                base, undone = inner.args[0], apply("exp", u)
            elif k.op == "num" and k.value.denominator > 1:
                inner, undone = power(base, num(Fraction(1, k.value.denominator))), power(u, num(k.value.denominator))
            elif inner.op == "add" and self.depth == _MAX_DEPTH - 1:
                undone = u
            else:
                continue
            if (found := line(base, x)) is not None:
                value = divide(subtract(undone, found[1]), self.slope(base))
                body = mul(at(substitute(part, {inner: u, base: undone}), x, value), derivative(value, u))
                with suppress(NoMethod):
                    return self._substituted(body, u, inner)
        raise NoMethod

    def tangent(self, part: Node) -> Node:
        """Weierstrass's substitution, for a rational function of the sine and cosine of one angle."""
        x, u = self.x, fresh("u", part, *self.given.facts)
        angles = {node.args[0] for node in part.walk() if node.op in ("sin", "cos") and x in node.free}
        if len(angles) != 1:
            raise NoMethod
        (angle,) = angles
        for share, sine, cosine in _TANGENTS:
            body = substitute(part, {make("sin", angle): instance(sine, u), make("cos", angle): instance(cosine, u)})
            body = factor(body / (share * self.slope(angle) * (1 + u**2)), self.given.facts)
            if x not in body.free and is_rational(body, u):
                return self._substituted(body, u, make("tan", scale(share, angle)))
        raise NoMethod

    def euler(self, part: Node) -> Node:
        """Euler's substitutions, for a rational function of x and of the root of one quadratic."""
        x, u = self.x, fresh("u", part, *self.given.facts)
        radicands = {
            node.args[0] for node in part.walk() if node.op == "pow" and x in node.free and not is_whole(node.args[1])
        }
        radicand = self.given.simplify(mul(*radicands)) if len(radicands) == 2 else next(iter(radicands), ZERO)
        if not 0 < len(radicands) < 3 or (q := polynomial(radicand, x)) is None or len(q) != 3:
            raise NoMethod
        c, b, a = q
        root = power(radicand, HALF)
        if self.given.sign(a) > 0:
            lead = power(a, HALF)
            inner, value = root + lead * x, (u**2 - c) / (b + 2 * lead * u)
            surd = u - lead * value
        else:
            first, last = (self.given.simplify(canonical(quadratic_root(a, b, b**2 - 4 * a * c, s))) for s in (1, -1))
            inner, value = root / (x - first), (first * u**2 - a * last) / (u**2 - a)
            surd = u * (value - first)
        one, *other = ordered(radicands)
        body = _in_terms_of(part, power(one, HALF), (w := fresh("w", part, u)), x)
        body = substitute(body, {w: surd / power(other[0], HALF) if other else surd})
        body = factor(at(canonical(body), x, value) * derivative(value, u), self.given.facts)
        if not is_rational(body, u):
            raise NoMethod
        return self._substituted(body, u, canonical(inner))


def _in_terms_of(node: Node, inner: Node, u: Node, x: Node) -> Node:
    """With u for the inner term, in its powers too, and with sin^2 and cos^2 traded for each other."""
    base, exponent = split_power(inner)

    def rewritten(part: Node) -> Node:
        if part == inner:
            return u
        own_base, own = split_power(part)
        if own_base == base and x in part.free and exponent != ONE:
            ratio = assemble(spread(divide(own, exponent), x))
            if x not in ratio.free and (base == EULER or is_whole(ratio)):
                return power(u, ratio)
        if {own_base.op, inner.op} == {"sin", "cos"} and own_base.args == inner.args and is_whole(mul(HALF, own)):
            return power(canonical(1 - u**2), mul(HALF, own))
        return part.map(rewritten)

    return canonical(rewritten(node))
