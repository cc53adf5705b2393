"""The sign chart of an analytic function on an interval: by factors, by inverting, or else from its derivative."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from symverify.core.algebra import (
    add,
    apply,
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
    terms,
)
from symverify.core.functions import inverse_of
from symverify.core.no_method import NoMethod
from symverify.core.polynomials import collected, content, separate
from symverify.prover.limits import infinite
from symverify.prover.normal_forms import expand, factor
from symverify.prover.unknowns_solved import affine, root_of
from symverify.risk.line import rolle
from symverify.risk.line.charts import Cell, Chart, Stretch, clipped, combined, constant, crossing, product, tidy
from symverify.risk.numbers.polynomial_roots import real_roots
from symverify.syntax.tree import HALF, MINUS_ONE, ONE, PI, ZERO, Node, make, num

_MAX_DEGREE = 400
_MAX_TURNS = 200


def shapes(node: Node, x: Node) -> dict[Node, Node]:
    """The terms of a sum, collected by their part in x."""
    return collected(separate(term, x)[::-1] for term in terms(node))


@dataclass(frozen=True, slots=True)
class Axis(Stretch):
    """Finds a chart from the form of a term, and else by Rolle's theorem."""

    def chart(self, g: Node) -> Chart:
        g = self.case.pinned(g)
        if self.x not in g.free:
            return constant(self.case.sign(g))
        if line := affine(g, self.x):
            return self._line(*line)
        low, high = self.range(g)
        if low > 0 or high < 0:
            return constant(1 if low > 0 else -1)
        # The normal form would expand cos(x - m) and sin(3x), and the powers of a zero.
        wavy, closed = rolle.waves(g, self.x), g.free == {self.x} and not self.cell.free and g.op != "mul"
        if wavy and g.op != "mul" and (found := self._in_one_kernel(shapes(g, self.x))):
            return found
        methods: list[Callable[[Node], Chart]] = [self._by_factors]
        if closed and not self.depth:
            awkward = "zero" in g.ops or (wavy and not any(map(infinite, self.cell)))
            methods.insert(0 if awkward else 1, self._by_bisection)
        with suppress(NoMethod):
            if methods[1:]:
                return methods[0](g)
        return methods[-1](g)

    def _by_bisection(self, g: Node) -> Chart:
        """Enclosures are useless beside a pole, so denominators are cleared first."""
        poles: dict[Node, Fraction] = {}
        for base, exponent in (split_power(part) for term in terms(g) for part in factors(term)):
            if self.x in base.free and is_whole(exponent) and exponent.value < 0:
                low, high = self.range(base)
                if low <= 0 <= high:
                    poles[base] = max(poles.get(base, Fraction(0)), -exponent.value)
        below = [power(base, num(k)) for base, k in poles.items()]
        cleared = add(*[mul(term, *below) for term in terms(g)])
        signs = [self.chart(base) for base, k in poles.items() if k % 2]
        return product([*signs, rolle.by_bisection(cleared, self)], self.case)

    def _by_factors(self, g: Node) -> Chart:
        whole = g if g.op in ("mul", "pow") else canonical(factor(g, self.case.facts + self.cell.facts(self.x)))
        parts = factors(whole)
        scalar = self.case.sign(separate(whole, self.x)[0])
        if not scalar:
            return constant(0)
        written, moving = g.op in ("mul", "pow"), [part for part in parts if self.x in part.free]
        if not written and len(moving) == 1 and moving[0].op == "add" and rolle.waves(g, self.x):
            return (
                chart.times(scalar)
                if (chart := self._in_one_kernel(shapes(moving[0], self.x)))
                else rolle.chart(g, self)
            )
        return product([self._factor(part, written) for part in moving], self.case).times(scalar)

    def _factor(self, part: Node, reducible: bool) -> Chart:
        if part.op == "exp":
            return constant(1)
        base, exponent = split_power(part)
        if not is_whole(exponent):
            if exponent.op != "num" and self.chart(base) != constant(1):
                raise NoMethod("the sign of {} was not found", part)
            return constant(1)
        if exponent.value < 0 and exponent.value % 2 == 0:
            return constant(1)
        chart = self.chart(base) if reducible else self._irreducible(base)
        return chart if exponent.value % 2 else tidy(chart.points, [abs(sign) for sign in chart.signs])

    def _line(self, slope: Node, intercept: Node) -> Chart:
        if not (trend := self.case.sign(slope)):
            return constant(self.case.sign(intercept))
        root = root_of((slope, intercept))
        return clipped(crossing(root if slope.op == "num" else self.case.simplify(root), trend), self.cell, self.case)

    def _irreducible(self, g: Node) -> Chart:
        parts = shapes(g, self.x)
        if len(parts) > 1 and any(part.op == "add" for shape in parts for part in factors(shape)):
            parts = shapes(canonical(expand(g, self.case.facts)), self.x)
        if self.x not in g.free or parts.keys() <= {self.x, ONE}:
            return self._line(parts.get(self.x, ZERO), parts.get(ONE, ZERO))
        low, high = self.range(g)
        if low > 0 or high < 0:
            return constant(1 if low > 0 else -1)
        return (
            self._in_one_kernel(parts)
            or self._of_logarithms(parts)
            or self._with_square_root(g)
            or rolle.chart(g, self)
        )

    def _in_one_kernel(self, parts: dict[Node, Node]) -> Chart | None:
        """A polynomial in x, in exp(u), in a power or in one function."""
        if ONE not in parts and len(parts) > 1:
            unit = min(parts, key=lambda shape: shape.key)
            if all(part.op == "exp" or not is_whole(split_power(part)[1]) for part in factors(unit)) or len(parts) == 2:
                if self.chart(unit) != constant(1):
                    return None
                parts = {divide(shape, unit): coefficient for shape, coefficient in parts.items()}
        powers = {shape: split_power(shape) for shape in parts if shape != ONE}
        base, first = next(iter(powers.values()))
        ratios = {shape: _ratio(exponent, first) for shape, (_, exponent) in powers.items()}
        if base.op == "mul" or any(powers[shape][0] != base or not ratio for shape, ratio in ratios.items()):
            return None
        step = content(ratios.values())
        if base == self.x and all(is_whole(e) and e.value > 0 for _, e in powers.values()):
            step = 1 / first.value if all(c.op == "num" for c in parts.values()) else step
        degrees = {int(ratios[shape] / step) if shape != ONE else 0: c for shape, c in parts.items()}
        if min(degrees) < 0 or max(degrees) > _MAX_DEGREE:
            return None
        kernel = power(base, scale(step, first))
        return self._polynomial([degrees.get(k, ZERO) for k in range(max(degrees) + 1)], kernel)

    def _polynomial(self, coefficients: list[Node], kernel: Node) -> Chart | None:
        case = self.case
        if len(coefficients) > 3 and any(c.op != "num" for c in coefficients):
            return None
        lead = case.sign(coefficients[-1])
        if len(coefficients) == 1:
            return constant(lead)
        if not lead:
            return self._polynomial(coefficients[:-1], kernel)
        if all(c.op == "num" for c in coefficients):
            roots = real_roots(tuple(c.value for c in coefficients))
        elif len(coefficients) == 2:
            roots = [(case.simplify(divide(negate(coefficients[0]), coefficients[1])), 1)]
        else:
            roots = self._quadratic_roots(*coefficients)
        charts = []
        for root, multiplicity in roots:
            if (chart := self._level(kernel, root)) is None:
                return None
            charts += [chart] * (2 - multiplicity % 2)
        return product(charts, case).times(lead)

    def _quadratic_roots(self, c: Node, b: Node, a: Node) -> list[tuple[Node, int]]:
        middle = self.case.simplify(divide(b, scale(Fraction(-2), a)))
        square = self.case.simplify(subtract(mul(middle, middle), divide(c, a)))
        if (sign := self.case.sign(square)) <= 0:
            return [] if sign else [(middle, 2)]
        spread = self.case.simplify(power(square, HALF))
        return [(subtract(middle, spread), 1), (add(middle, spread), 1)]

    def _level(self, kernel: Node, level: Node) -> Chart | None:
        """The chart of kernel - level."""
        case = self.case
        if kernel == self.x:
            return clipped(crossing(level), self.cell, case)
        if found := inverse_of(kernel.op):
            low, high = map(canonical, found[1:])
            if case.compare(level, low) <= 0 or case.compare(level, high) >= 0:
                return constant(1 if case.compare(level, low) <= 0 else -1)
            return self.chart(subtract(kernel.args[0], case.simplify(canonical(make(found[0], level)))))
        if kernel.op == "pow" and self.x not in kernel.args[1].free:
            return self._power_level(kernel.args[0], kernel.args[1], level)
        if kernel.op == "pow" and self.x not in kernel.args[0].free and case.sign(kernel.args[0]) > 0:
            return self._level(make("exp", mul(kernel.args[1], apply("log", kernel.args[0]))), level)
        if kernel.op in ("sin", "cos") and (line := affine(kernel.args[0], self.x)):
            return self._wave_level(kernel.op, *line, level)
        return None

    def _power_level(self, base: Node, exponent: Node, level: Node) -> Chart | None:
        case, side = self.case, self.case.sign(level)
        whole = is_whole(exponent) and exponent.value > 0
        if not whole and (self.chart(base) != constant(1) or not case.sign(exponent)):
            return None
        odd = whole and exponent.value % 2 == 1
        if (side < 0 and not odd) or (not side and not whole):
            return constant(1)
        root = case.simplify(power(scale(Fraction(side), level), power(exponent, MINUS_ONE)))
        if whole and not odd:
            return product([self.chart(subtract(base, root)), self.chart(add(base, root))], case)
        return self.chart(subtract(base, scale(Fraction(side), root))).times(case.sign(exponent))

    def _wave_level(self, op: str, slope: Node, intercept: Node, level: Node) -> Chart | None:
        """cos(u) - cos(a) changes sign at u = a and -a, and at whole turns from them."""
        case = self.case
        if case.compare(level, ONE) > 0 or case.compare(level, MINUS_ONE) < 0:
            return constant(-case.sign(level))
        if any(map(infinite, self.cell)) or not (trend := case.sign(slope)):
            return None
        phase = subtract(intercept, scale(HALF.value, PI)) if op == "sin" else intercept
        slope, phase = scale(Fraction(trend), slope), scale(Fraction(trend), phase)
        low, high = Cell(*[case.simplify(add(mul(slope, end), phase)) for end in self.cell]).hull(case)
        if not high - low < 6 * _MAX_TURNS:
            return None
        angle = case.simplify(canonical(PI / 2 - make("asin", level)))
        edge = 0 if case.compare(level, ONE) == 0 else 1 if case.compare(level, MINUS_ONE) == 0 else None
        points, signs = [], [1 if edge == 1 else -1]
        for turn in range(math.floor(low / math.tau) - 1, math.ceil(high / math.tau) + 2):
            for side, after in ((-1, 1), (1, -1)) if edge is None else ((1, signs[0]),):
                points.append(canonical((2 * turn * PI + side * angle - phase) / slope))
                signs += [0, after]
        return clipped(Chart(tuple(points), tuple(signs)), self.cell, case)

    def _of_logarithms(self, parts: dict[Node, Node]) -> Chart | None:
        """a log(u) - a log(v) + c has the sign of a (u - v exp(-c/a))."""
        logs = [shape for shape in parts if shape != ONE]
        if len(logs) != 2 or any(shape.op != "log" for shape in logs):
            return None
        a, ratio = parts[logs[0]], _ratio(parts[logs[1]], parts[logs[0]])
        if not ratio or max(map(abs, ratio.as_integer_ratio())) > 4 or not (sign := self.case.sign(a)):
            return None
        u, v = (
            power(shape.args[0], num(k)) for shape, k in zip(logs, (ratio.denominator, -ratio.numerator), strict=True)
        )
        weight = apply("exp", divide(scale(Fraction(-ratio.denominator), parts.get(ONE, ZERO)), a))
        return self.chart(subtract(u, mul(self.case.simplify(weight), v))).times(sign)

    def _with_square_root(self, g: Node) -> Chart | None:
        """a + b sqrt(u) has the sign of a where a^2 > b^2 u, and that of b where a^2 < b^2 u."""
        roots = [part for term in terms(g) for part in factors(term) if self.x in part.free and _is_half_power(part)]
        if not roots or self.depth > 2 or not g.ops <= {"add", "mul", "pow", "sym", "num", "zero"}:
            return None
        base = max((root.args[0] for root in roots), key=lambda node: node.size)
        outside, inside = [], []
        for term in terms(g):
            odd = any(_is_half_power(part) and part.args[0] == base for part in factors(term))
            if odd:
                inside.append(mul(term, power(base, negate(HALF))))
            else:
                outside.append(term)
        a, b = add(*outside), add(*inside)
        deeper = replace(self, depth=self.depth + 1)
        first, second = deeper.chart(a), deeper.chart(b)
        agreed = combined(first, second, lambda s, t: 2 * s if s * t < 0 else s or t, self.case)
        if all(abs(sign) < 2 for sign in agreed.signs):
            return agreed
        squares = deeper.chart(subtract(mul(a, a), mul(b, b, base)))
        return combined(agreed, squares, lambda s, t: s // 2 * t if abs(s) == 2 else s, self.case)


def _is_half_power(node: Node) -> bool:
    return node.op == "pow" and node.args[1].op == "num" and node.args[1].value.denominator == 2


def _ratio(top: Node, bottom: Node) -> Fraction:
    """top/bottom if that is a plain number, and else 0."""
    ratio = divide(terms(top)[0], terms(bottom)[0])
    return ratio.value if ratio.op == "num" and scale(ratio.value, bottom) == top else Fraction(0)
