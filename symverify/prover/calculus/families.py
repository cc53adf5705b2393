"""Definite integrals that a substitution turns into Euler's gamma and beta integrals, or another classical one."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from symverify.core import calculus_rules as rules
from symverify.core.algebra import add, apply, at, canonical, divide, is_whole, mul, negate, power
from symverify.core.derivative import derivative
from symverify.core.functions import instance
from symverify.core.no_method import NoMethod
from symverify.core.parts import equalities
from symverify.core.polynomials import assemble
from symverify.core.proof import by
from symverify.prover.calculus.antiderivative import single_waves
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.combinations import binomial_form, degree_of, line, polynomial, powers_of, spread, tidy
from symverify.prover.calculus.pieces import Piece
from symverify.prover.limits import infinite
from symverify.prover.provisos import Provisos, Unsettled
from symverify.prover.special import ADDITION
from symverify.syntax.tree import (
    EULER,
    HALF,
    INFINITY,
    MINUS_ONE,
    ONE,
    PI,
    ZERO,
    Node,
    conjuncts,
    fresh,
    make,
    num,
    substitute,
    sym,
)


class Formula(NamedTuple):
    """A classical integral, in plain notation. The integrand is u^(s - 1) times what `name` is known for."""

    name: str
    condition: str
    value: str

    def at(self, given: Provisos, logs: dict[str, int] | None = None, **values: Node) -> Node:
        """The value, differentiated in a parameter once for each logarithm in the integrand."""
        meaning = {sym(name): value for name, value in values.items()}
        given.require(*conjuncts(substitute(instance(self.condition), meaning)))
        value = instance(self.value)
        for name, count in (logs or {}).items():
            for _ in range(count):
                value = derivative(value, sym(name))
        return canonical(substitute(value, meaning))


# Over u > 0, times exp(-b u^p).
_GAMMA = Formula("the gamma integral", "b > 0 and s/p > 0", "gamma(s/p)*b^(-s/p)/abs(p)")
# Over 0 < u < 1, times (1 - u^p)^t.
_BETA = Formula("the beta integral", "p > 0 and s > 0 and t > -1", "gamma(s/p)*gamma(t + 1)/gamma(s/p + t + 1)/p")
# sin^(s - 1) cos^(t - 1), over a quarter turn.
_WALLIS = Formula("the beta integral", "s > 0 and t > 0", "gamma(s/2)*gamma(t/2)/gamma(s/2 + t/2)/2")
# Over u > 0, times (1 + d u^p)^t.
_BETA_PRIME = Formula(
    "the beta integral", "d > 0 and s/p > 0 and s/p + t < 0", "gamma(s/p)*gamma(-t - s/p)/gamma(-t)*d^(-s/p)/abs(p)"
)
# Over u > 0, with s = 1/2 or -1/2, times exp(-b u - c/u). Its derivatives in b and c give the other half-integers.
_LEVY = Formula(
    "Schlömilch's integral", "b > 0 and c > 0", "sqrt(pi)*exp(-2*sqrt(b*c))*b^(-(s + 1/2)/2)*c^((s - 1/2)/2)"
)
# Over u > 0, times 1/(exp(b u) + d), by d.
_PLANCK = {
    MINUS_ONE: Formula("the zeta integral", "b > 0 and s > 1", "gamma(s)*zeta(s)*b^(-s)"),
    ONE: Formula("the zeta integral", "b > 0 and s > 1", "(1 - 2^(1 - s))*gamma(s)*zeta(s)*b^(-s)"),
}
# Over u > 0, times exp(-b u) and a wave of t u.
_LAPLACE = {
    op: Formula("a Laplace transform", "b > 0 and s > 0", f"gamma(s)*{op}(s*atan(t/b))*(b^2 + t^2)^(-s/2)")
    for op in ("sin", "cos")
}
_LAPLACE_SINC = Formula("a Laplace transform", "b > 0", "atan(t/b)")
_DIRICHLET = Formula("Dirichlet's integral", "True", "pi*sign(t)/2")
_FRESNEL = {
    "sin": Formula("Fresnel's integral", "0 < s < 1 and t != 0", "gamma(s)*sin(pi*s/2)*sign(t)*abs(t)^(-s)"),
    "cos": Formula("Fresnel's integral", "0 < s < 1 and t != 0", "gamma(s)*cos(pi*s/2)*abs(t)^(-s)"),
}
# Over u > 0, with s = 1, times cos(t u) and exp(-b u^2) or 1/(1 + d u^2).
_BELL_WAVE = Formula("the Fourier transform of a Gaussian", "b > 0", "sqrt(pi/b)*exp(-t^2/(4*b))/2")
_CAUCHY_WAVE = Formula("the Fourier transform of Cauchy's density", "d > 0", "pi*exp(-abs(t)/sqrt(d))/(2*sqrt(d))")


class Integrand:
    """A product in u, from which each family takes the factors that it knows. None may be left."""

    def __init__(self, part: Node, u: Node, given: Provisos) -> None:
        self.u, self.given, self.rest = u, given, powers_of(part)
        self.s = add(self.rest.pop(u, ZERO), ONE)
        self.decay: dict[Node, Node] = {}
        for term, coefficient in spread(self.rest.pop(EULER, ZERO), u).items():
            if (degree := degree_of(term, u)) is None:
                raise NoMethod
            self.decay[degree] = negate(coefficient)
        if any(u in exponent.free for exponent in (self.s, *self.rest.values())):
            raise NoMethod

    def logs(self, argument: Node) -> int:
        count = self.rest.pop(make("log", argument), ZERO)
        if not is_whole(count) or not 0 <= count.value <= 6:
            raise NoMethod
        return int(count.value)

    def binomial(self) -> tuple[Node, Node, Node, int]:
        """d, p, t and k of the factors (1 + d u^p)^t log(1 + d u^p)^k."""
        for factor in self.rest:
            base = factor.args[0] if factor.op == "log" else factor
            if (found := binomial_form(base, self.u)) is not None:
                return *found, self.rest.pop(base, ZERO), self.logs(base)
        return MINUS_ONE, ONE, ZERO, 0

    def wave(self) -> tuple[str, Node, Node]:
        """The function, t and p of a factor sin(t u^p) or cos(t u^p)."""
        for base, count in self.rest.items():
            if base.op in ("sin", "cos") and count == ONE and (found := binomial_form(add(ONE, *base.args), self.u)):
                del self.rest[base]
                return base.op, *found
        raise NoMethod

    def use(self, formula: Formula, logs: dict[str, int] | None = None, **values: Node) -> tuple[Formula, Node]:
        if self.rest:
            raise NoMethod
        return formula, formula.at(self.given, logs, s=self.s, **values)


def _on_unit_interval(f: Integrand) -> tuple[Formula, Node]:
    logs = f.logs(f.u)
    d, p, t, others = f.binomial()
    if f.decay or d != MINUS_ONE:
        raise NoMethod
    return f.use(_BETA, {"s": logs, "t": others}, p=p, t=t)


def _on_half_line(f: Integrand) -> tuple[Formula, Node]:
    if any(base.op in ("sin", "cos") for base in f.rest):
        return _oscillating(f)
    if len(f.decay) == 2 and (p := max(f.decay, key=lambda degree: degree.value)).value > 0 and negate(p) in f.decay:
        order = divide(f.s, p)
        if order.op != "num" or order.value.denominator != 2 or (count := int(abs(order.value))) > 8:
            raise NoMethod
        f.s, parameter = (HALF, "b") if order.value > 0 else (negate(HALF), "c")
        formula, value = f.use(_LEVY, {parameter: count}, b=f.decay[p], c=f.decay[negate(p)])
        return formula, divide(mul(num((-1) ** count), value), p)
    if any("exp" in base.ops for base in f.rest):
        return _planck(f)
    logs = f.logs(f.u)
    if len(f.decay) == 1:
        ((p, b),) = f.decay.items()
        f.given.require(make("ne", p, 0))
        return f.use(_GAMMA, {"s": logs}, p=p, b=b)
    d, p, t, others = f.binomial()
    if f.decay:
        raise NoMethod
    f.given.require(make("ne", p, 0))
    return f.use(_BETA_PRIME, {"s": logs, "t": others}, d=d, p=p, t=t)


def _planck(f: Integrand) -> tuple[Formula, Node]:
    base, exponent = f.rest.popitem()
    combination = spread(base, f.u)
    constant = combination.pop(ONE, ZERO)
    if exponent != MINUS_ONE or len(combination) != 1 or constant == ZERO:
        raise NoMethod
    ((growth, size),) = combination.items()
    rate = line(growth.args[0], f.u) if growth.op == "exp" else None
    if rate is None or (d := divide(constant, size)) not in _PLANCK:
        raise NoMethod
    if f.decay == {ONE: negate(rate[0])}:
        formula, value = f.use(_PLANCK[d], b=negate(rate[0]))
        return formula, divide(value, constant)
    if f.decay:
        raise NoMethod
    formula, value = f.use(_PLANCK[d], b=rate[0])
    return formula, divide(value, size)


def _oscillating(f: Integrand) -> tuple[Formula, Node]:
    op, t, p = f.wave()
    if not f.decay and not f.rest:
        f.given.require(make("gt", p, 0))
        f.s = divide(f.s, p)
        formula, value = f.use(_DIRICHLET if (op, f.s) == ("sin", ZERO) else _FRESNEL[op], t=t)
        return formula, divide(value, p)
    if p != ONE:
        raise NoMethod
    if list(f.decay) == [ONE]:
        return f.use(_LAPLACE_SINC if (op, f.s) == ("sin", ZERO) else _LAPLACE[op], t=t, b=f.decay[ONE])
    if list(f.decay) == [num(2)] and is_whole(f.s) and 0 < f.s.value < 20 and f.s.value % 2 == (op == "cos"):
        order = int(f.s.value) - 1
        formula, value = f.use(_BELL_WAVE, {"t": order}, t=t, b=f.decay[num(2)])
        return formula, mul(num((-1) ** ((order + 1) // 2)), value)
    d, p, exponent, logs = f.binomial()
    if f.decay or logs or (op, f.s, p, exponent) != ("cos", ONE, num(2), MINUS_ONE):
        raise NoMethod
    return f.use(_CAUCHY_WAVE, t=t, d=d)


class _Change(NamedTuple):
    """x = each of `values`, one to one on its part of the range, as u runs over (0, 1) or (0, oo)."""

    values: tuple[Node, ...]
    end: Node


def vertex(body: Node, x: Node, given: Provisos) -> Node:
    """The vertex of a quadratic in the term, for choice an exponent, or else 0."""
    exponents = [part.args[0] for part in body.walk() if part.op == "exp"]
    for part in (*exponents, *(part for part in body.walk() if part.op in ("add", "pow"))):
        if (q := polynomial(part, x)) is not None and len(q) == 3 and given.holds(make("ne", q[2], 0)):
            return given.simplify(-q[1] / (2 * q[2]))
    return ZERO


def _rate(body: Node, x: Node, given: Provisos) -> Node | None:
    """The slope of the innermost linear exponent, if it is not 0."""
    found = [rate for part in body.walk() if part.op == "exp" and x in part.free and (rate := line(part.args[0], x))]
    return found[-1][0] if found and given.holds(make("ne", found[-1][0], 0)) else None


def _changes(body: Node, over: Range, u: Node, given: Provisos) -> Iterator[_Change]:
    x, a, b, _ = over
    if over.finite:
        yield _Change((a + (b - a) * u,), ONE)
        if "log" in body.ops:
            for start, end in ((a, b), (b, a)):
                yield _Change((start + (end - start) * make("exp", -u),), INFINITY)
    elif infinite(a) and infinite(b):
        centre = vertex(body, x, given)
        yield _Change((centre + u, centre - u), INFINITY)
        if rate := _rate(body, x, given):
            yield _Change((make("log", u) / rate,), INFINITY)
    else:
        end, outward = (a, 1) if infinite(b) else (b, -1)
        yield _Change((end + outward * u,), INFINITY)
        if given.holds(make("gt", outward * end, 0)):
            yield _Change((end / u,), ONE)
            yield _Change((end * make("exp", u),), INFINITY)
        if end == ZERO and "log" in body.ops:
            centre = vertex(tidy(at(body, x, outward * make("exp", u)), u, given), u, given)
            yield _Change((outward * make("exp", centre + u), outward * make("exp", centre - u)), INFINITY)
        if rate := _rate(body, x, given):
            yield _Change((end - outward * make("log", u) / given.simplify(make("abs", rate)),), ONE)


def _phases_apart(node: Node, u: Node) -> Node:
    node = node.map(lambda arg: _phases_apart(arg, u))
    if node.op in ("sin", "cos") and u in node.free and (found := line(node.args[0], u)) and found[1] != ZERO:
        return instance(ADDITION[node.op], found[0] * u, found[1])
    return node


def _simplified(node: Node, u: Node, given: Provisos) -> Node:
    """With the coefficients in each exponent in normal form, so that those that vanish are gone."""
    if u not in node.free:
        return node
    node = canonical(node.map(lambda arg: _simplified(arg, u, given)))
    if node.op != "exp":
        return node
    return apply("exp", assemble({part: given.simplify(own) for part, own in spread(node.args[0], u).items()}))


def _after(change: _Change, piece: Piece, u: Node, given: Provisos) -> tuple[Node, Node, set[str]]:
    """The integrand in u, its integral, and the names of the formulas used."""
    inside = given.under(*Range(u, ZERO, change.end, False).facts)
    parts = []
    for value in map(canonical, change.values):
        deriv = derivative(value, u)
        size = mul(num(inside.sign(deriv)), deriv)
        parts.append(_simplified(tidy(mul(at(piece.body, piece.over.x, value), size), u, inside), u, inside))
    body = add(*parts)
    if not body.ops.isdisjoint(("sin", "cos")):
        combination = spread(canonical(_phases_apart(body, u)), u)
        body = add(*[mul(coefficient, single_waves(part, u)) for part, coefficient in combination.items()])
    table = _on_unit_interval if change.end == ONE else _on_half_line
    found = [(coefficient, *table(Integrand(part, u, given))) for part, coefficient in spread(body, u).items()]
    if len(change.values) > 1:
        _require_both_halves(parts, u, given, table)
    return body, add(*[mul(coefficient, value) for coefficient, _, value in found]), {f.name for _, f, _ in found}


def _require_both_halves(
    halves: list[Node], u: Node, given: Provisos, table: Callable[[Integrand], tuple[Formula, Node]]
) -> None:
    """What cancels between the halves has to converge too, or x/(1 + x^2) would have the integral 0."""
    for part in spread(halves[0], u):
        bounded = mul(*[power(base, k) for base, k in powers_of(part).items() if not _is_wave(base, k)])
        try:
            table(Integrand(bounded, u, given))
        except NoMethod:
            if bounded == part:
                raise
            table(Integrand(part, u, given))


def _is_wave(base: Node, exponent: Node) -> bool:
    return base.op in ("sin", "cos") and is_whole(exponent) and exponent.value > 0


def _wallis(piece: Piece, given: Provisos) -> Node:
    """Powers of sin x and cos x over a quarter turn."""
    x, values = piece.over.x, []
    for part, coefficient in spread(tidy(piece.body, x, piece.given), x).items():
        powers = powers_of(part)
        s, t = (add(powers.pop(make(op, x), ZERO), ONE) for op in ("sin", "cos"))
        logs = [powers.pop(make("log", make(op, x)), ZERO) for op in ("sin", "cos")]
        if powers or x in s.free | t.free or not all(is_whole(k) and 0 <= k.value <= 6 for k in logs):
            raise NoMethod
        values.append(mul(coefficient, _WALLIS.at(given, {"s": int(logs[0].value), "t": int(logs[1].value)}, s=s, t=t)))
    return add(*values)


def classical(piece: Piece, given: Provisos) -> Node:
    """The integral, if a substitution makes each of its terms a classical one."""
    written, doubt = piece.over.operator(piece.body), None
    if piece.over[1:3] == (ZERO, canonical(PI / 2)) and not piece.body.ops.isdisjoint(("sin", "cos", "tan")):
        value = given.simplify(_wallis(piece, given))
        given.cite(by(rules.WallisIntegral(piece.over.x), make("eq", written, value)))
        return value
    u = fresh("u", written, *given.facts)
    for change in _changes(piece.body, piece.over, u, given):
        steps = given.aside()
        try:
            body, value, names = _after(change, piece, u, steps)
        except Unsettled as unsettled:
            doubt = doubt or (unsettled if u not in unsettled.cases[0].free else None)
            continue
        except NoMethod:
            continue
        value, places = given.simplify(value), tuple(map(canonical, change.values))
        changed = make("integral", body, u, ZERO, change.end)
        if places == (u,):
            changed = piece.over.operator(at(body, u, piece.over.x))
        rule = rules.ClassicalIntegral(piece.over.x, u, places, tuple(sorted(names)))
        given.cite(steps.conclude(rule, equalities(written, changed, value)))
        return value
    raise doubt or NoMethod
