"""The asymptotic series of a term. To have found it shows that the term is defined from some point on."""

from collections.abc import Callable
from fractions import Fraction
from math import factorial, prod

from symverify.core.algebra import SATISFYING, add, apply, at, canonical, is_whole, mul, negate, power, scale
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.functions import BINOMIAL, INCOMPLETE, TABLE, instance, unfolded
from symverify.core.logic import elementary
from symverify.core.no_method import NoMethod
from symverify.core.parts import branches_of
from symverify.prover.provisos import Provisos, Unsettled
from symverify.prover.transseries import VARIABLE, Scale, Series, as_node, constant
from symverify.syntax.tree import (
    EULER,
    HALF,
    INTEGERS,
    MINUS_ONE,
    ONE,
    PI,
    ZERO,
    Node,
    fresh,
    make,
    num,
    substitute,
    sym,
)

_U = sym("\\argument")
_BERNOULLI = [Fraction(*pair) for pair in ((1, 6), (-1, 30), (1, 42), (-1, 30), (5, 66), (-691, 2730))]
_STEP_UP = {
    "gamma": "gamma(x + 1)/x",
    "loggamma": "loggamma(x + 1) - log(x)",
    "digamma": "digamma(x + 1) - 1/x",
    "polygamma": "polygamma(x, y + 1) - (-1)^x*factorial(x)/y^(x + 1)",
}


class Expansion(Scale):
    """Series in x at infinity. What oscillates becomes a new symbol, a wave, that ranges over a compact set.

    Every proviso is proved on the whole of that set, so the series holds uniformly. With a `phase`, x runs only
    through the points at which the one growing angle in the term is that phase, modulo 2 pi.
    """

    def __init__(self, x: Node, given: Provisos, order: int, phase: Node | None = None) -> None:
        super().__init__(given, order)
        self.x, self.phase = x, phase
        self.waves: dict[Node, Node] = {}
        self._known: dict[Node, Series] = {x: Series({VARIABLE: ONE})}
        self._angle: Node | None = None

    def of(self, node: Node) -> Series:
        if self.x not in node.free:
            return constant(canonical(node))
        if node not in self._known:
            self._known[node] = _RULES.get(node.op, Expansion._function)(self, node)
        return self._known[node]

    def eventually(self, formula: Node) -> bool:
        """The truth value that the formula keeps from some point on."""
        formula = elementary(formula)
        if formula.op in ("and", "or"):
            return (all if formula.op == "and" else any)(map(self.eventually, formula.args))
        if formula.op in SATISFYING and self.x in formula.free:
            return self.sign(self.of(formula.args[0] - formula.args[1])) in SATISFYING[formula.op]
        return self.given.decides(formula)

    def _wave(self, meaning: Node, *, low: int = -1) -> Node:
        if meaning not in self.waves:
            wave = self.waves[meaning] = fresh("\\wave", self.x, *self.given.facts)
            self.given = self.given.under(make("ge", wave, low), make("le", wave, 1))
        return self.waves[meaning]

    def _whole(self, node: Node) -> bool:
        return make("in", self.x, INTEGERS) in self.given.facts and self.given.holds(make("in", node, INTEGERS))

    def _written(self, series: Series) -> Node:
        return add(*[mul(coefficient, as_node(monomial, self.x)) for monomial, coefficient in series.terms.items()])

    def _product(self, node: Node) -> Series:
        result = constant(ONE)
        for factor in node.args:
            result = self.mul(result, self.of(factor))
        return result

    def _power(self, node: Node) -> Series:
        base, exponent = node.args
        if self.x not in exponent.free:
            return self.power(self.of(base), canonical(exponent))
        if base == EULER:
            return self.exp(self.of(exponent))
        sign = self.sign(self.of(base))
        if sign == 0 and self.sign(self.of(exponent)) > 0:
            return constant(ZERO)
        if sign == 0 or (sign < 0 and not self._whole(exponent)):
            raise NoMethod
        size = self.exp(self.mul(self.of(exponent), self.log(self.of(sign * base))))
        if sign > 0 or self._whole(canonical(exponent / 2)):
            return size
        odd = self._whole(canonical((exponent - 1) / 2))
        return self.scaled(size, MINUS_ONE if odd else self._wave(power(MINUS_ONE, canonical(exponent))))

    def _piecewise(self, node: Node) -> Series:
        for value, condition in branches_of(node):
            if self.eventually(condition):
                return self.of(value)
        raise NoMethod

    def _extreme(self, node: Node) -> Series:
        best, *rivals = node.args
        for rival in rivals:
            best = rival if self.eventually(make("gt" if node.op == "max" else "lt", rival, best)) else best
        return self.of(best)

    def _absolute(self, node: Node) -> Series:
        series = self.of(node.args[0])
        try:
            return self.scaled(series, num(self.sign(series)))
        except Unsettled as doubt:
            if doubt.cases[0].free.isdisjoint(self.waves.values()):
                raise
        # ||a + b| - |a|| <= |b|, whichever term is a.
        top, *rest = (*self._largest(series.terms), *series.terms)
        errors = (*(monomial for monomial in rest if monomial != top), *series.errors)
        return self.series([(top, apply("abs", series.terms[top]))], errors)

    def _floor(self, node: Node) -> Series:
        series = self.of(node.args[0])
        if self.direction(series) and not self._whole(self._written(self.split(series)[0])):
            return self.subtract(series, constant(self._wave(canonical(node), low=0)))
        large, middle, small = self.split(series)
        if not middle.free.isdisjoint(self.waves.values()):
            raise NoMethod
        if not self.given.decides(make("notin", middle, INTEGERS)) and self.sign(small) < 0:
            middle = add(middle, MINUS_ONE)
        return self.add(large, constant(apply("floor", middle)))

    def _trigonometric(self, node: Node) -> Series:
        large, middle, small = self.split(self.of(node.args[0]))
        angle = self._written(large)
        if angle == ZERO or self._whole(canonical(angle / (2 * PI))):
            return self._taylor(make(node.op, _U), middle, small)
        if self.phase is not None:
            if self._angle not in (None, angle) or not self.direction(large):
                raise NoMethod
            self._angle = angle
            return self._taylor(make(node.op, _U), add(middle, self.phase), small)
        sine, cosine = self._wave(make("sin", angle)), self._wave(make("cos", angle))
        first, second = (sine, cosine) if node.op == "sin" else (cosine, negate(sine))
        return self._taylor(first * make("cos", _U) + second * make("sin", _U), middle, small)

    def _taylor(self, function: Node, centre: Node, small: Series) -> Series:
        """Each function of the table is analytic where it is smooth."""
        coefficients = []
        for k in range(self.order + 1):
            coefficients.append(self.given.simplify(scale(Fraction(1, factorial(k)), at(function, _U, centre))))
            function = derivative(function, _U)
        if any("derivative" in coefficient.ops for coefficient in coefficients):
            raise NoMethod
        return self.compose(coefficients, small)

    def _function(self, node: Node) -> Series:
        row, z = TABLE.get(node.op), node.args[-1] if node.args else node
        if row is None:
            raise NoMethod
        if row.derivative and not any(self.x in arg.free for arg in node.args[:-1]):
            series = self.of(z)
            if direction := self.direction(series):
                if node.op in _AT_INFINITY and (direction > 0 or row.parity):
                    outward = _AT_INFINITY[node.op](self, direction * z, node)
                    return self.scaled(outward, num(1 if direction > 0 else row.parity))
            else:
                return self._bounded(node, *self.split(series)[1:])
        if (definition := unfolded(node)) is None or not self.eventually(instance(row.domain, *node.args)):
            raise NoMethod
        return self.of(definition)

    def _bounded(self, node: Node, centre: Node, small: Series) -> Series:
        function = node.with_args([*node.args[:-1], _U])
        if all(self.given.decides(substitute(c, {_U: centre})) for c in smoothness(function, _U)):
            return self._taylor(function, centre, small)
        if node.op == "asin":
            return self.of(instance("2*atan(x/(1 + sqrt(1 - x^2)))", *node.args))
        if node.op in _STEP_UP and is_whole(centre) and centre.value > -50:
            return self.of(instance(_STEP_UP[node.op], *node.args))
        raise NoMethod

    def _binomial(self, node: Node) -> Series:
        n, k = node.args[0], canonical(node.args[1])
        if is_whole(k) and 0 <= k.value <= 20:
            return self.of(make("mul", Fraction(1, factorial(int(k.value))), *(n - i for i in range(int(k.value)))))
        if not self.eventually(instance(TABLE["binomial"].continuous, n, k)):
            raise NoMethod
        return self.of(instance(BINOMIAL, n, k))

    def _incomplete(self, node: Node) -> Series:
        """By the series at the ends of the integral. Its parameters must stand still."""
        *parameters, z = node.args
        s, t = parameters[0], parameters[-1]
        if self.x in s.free | t.free or not self.eventually(instance(TABLE[node.op].domain, *node.args)):
            raise NoMethod
        series, counts = self.of(z), range(self.order)
        if self.direction(series):
            falling = [canonical(make("mul", 1, *(s - 1 - i for i in range(k)))) for k in counts]
            tail = self.mul(self.compose(falling, self.of(1 / z)), self.of(z ** (s - 1) * make("exp", -z)))
            return tail if node.op == "uppergamma" else self.subtract(self.of(make("gamma", s)), tail)
        _, centre, small = self.split(series)
        if node.op == "betainc" and centre == ONE:
            self.given.require(make("gt", t, 0))
            return self.of(make("beta", s, t) - make("betainc", t, s, 1 - z))
        if centre != ZERO:
            return self._bounded(node, centre, small)
        if node.op == "uppergamma":
            return self.of(make("gamma", s) - make("lowergamma", s, z))
        steps = [i + 1 - t if node.op == "betainc" else MINUS_ONE for i in counts]
        sizes = [canonical(make("mul", 1, *steps[:k]) / (factorial(k) * (s + k))) for k in counts]
        return self.mul(self.compose(sizes, small), self.of(z**s))

    def _zeta(self, node: Node) -> Series:
        z = node.args[0]
        if self.direction(self.of(z)) > 0:
            return self._up_to(1 + num(2) ** -z + num(3) ** -z, num(4) ** -z)
        _, centre, small = self.split(self.of(z))
        if centre == ONE:
            return self._up_to(1 / (z - 1) - make("digamma", 1), z - 1)
        self.given.require(make("ne", centre, 1))
        return self.compose([apply("zeta", centre)], small)

    def _up_to(self, main: Node, remainder: Node) -> Series:
        """main + O(remainder)."""
        bound = self.of(remainder)
        return self.add(self.of(main), Series({}, (*bound.terms, *bound.errors)))

    def _stirling(self, z: Node, node: Node) -> Series:
        """The series of log gamma, which may be differentiated term by term."""
        count = min(self.order // 2 + 1, len(_BERNOULLI))
        series = instance("(x - 1/2)*log(x) - x + log(2*pi)/2", _U)
        for k in range(1, count + 1):
            series += _BERNOULLI[k - 1] / (2 * k * (2 * k - 1)) * _U ** (1 - 2 * k)
        times = canonical(node.args[0] + 1) if node.op == "polygamma" else num(node.op == "digamma")
        if not is_whole(times) or not 0 <= times.value <= 20:
            raise NoMethod
        for _ in range(int(times.value)):
            series = derivative(series, _U)
        logarithm = self._up_to(substitute(series, {_U: z}), z ** (-1 - 2 * count - times.value))
        return self.exp(logarithm) if node.op == "gamma" else logarithm

    def _erf(self, z: Node, _: Node) -> Series:
        odd_factorials = [num(prod(range(-1, -2 * k, -2))) for k in range(self.order)]
        mills = self.compose(odd_factorials, self.of(1 / (2 * z**2)))
        return self.subtract(constant(ONE), self.mul(mills, self.of(instance("exp(-x^2)/(x*sqrt(pi))", z))))

    def _lambert(self, z: Node, _: Node) -> Series:
        ratio = instance("log(log(x))/log(x)", z)
        return self._up_to(instance("log(x) - log(log(x)) + y", z, ratio), ratio**2)

    def _inverse_erf(self, node: Node) -> Series:
        _, centre, small = self.split(self.of(node.args[0]))
        if centre not in (ONE, MINUS_ONE):
            return self._bounded(node, centre, small)
        size = -make("log", 1 - centre * node.args[0])
        square = self._up_to(instance("x - log(pi*x)/2", size), make("log", size) / size)
        return self.scaled(self.power(square, HALF), centre)


_AT_INFINITY: dict[str, Callable[[Expansion, Node, Node], Series]] = {
    **dict.fromkeys(_STEP_UP, Expansion._stirling),
    "atan": lambda self, z, _: self.of(PI / 2 - make("atan", 1 / z)),
    "erf": Expansion._erf,
    "LambertW": Expansion._lambert,
}
_RULES: dict[str, Callable[[Expansion, Node], Series]] = {
    "add": lambda self, node: self.add(*map(self.of, node.args)),
    "neg": lambda self, node: self.scaled(self.of(node.args[0]), MINUS_ONE),
    "mul": Expansion._product,
    "div": lambda self, node: self.mul(self.of(node.args[0]), self.power(self.of(node.args[1]), MINUS_ONE)),
    "pow": Expansion._power,
    "sqrt": lambda self, node: self.power(self.of(node.args[0]), HALF),
    "exp": lambda self, node: self.exp(self.of(node.args[0])),
    "log": lambda self, node: self._function(node) if node.args[1:] else self.log(self.of(node.args[0])),
    "sign": lambda self, node: constant(num(self.sign(self.of(node.args[0])))),
    "indicator": lambda self, node: constant(num(self.eventually(node.args[0]))),
    "piecewise": Expansion._piecewise,
    "abs": Expansion._absolute,
    "floor": Expansion._floor,
    "binomial": Expansion._binomial,
    "zeta": Expansion._zeta,
    "erfinv": Expansion._inverse_erf,
    **dict.fromkeys(INCOMPLETE, Expansion._incomplete),
    **dict.fromkeys(("min", "max"), Expansion._extreme),
    **dict.fromkeys(("sin", "cos"), Expansion._trigonometric),
}
