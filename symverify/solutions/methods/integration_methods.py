"""How an integral is done by hand: by an antiderivative, by parts, by a substitution, or as a standard integral."""

from __future__ import annotations

from collections.abc import Callable

from symverify.core.algebra import canonical, factors, split_power, terms
from symverify.core.derivative import derivative
from symverify.core.no_method import NoMethod
from symverify.core.proof import Phrase, joined, say
from symverify.prover import normal_forms
from symverify.prover.calculus.antiderivative import antiderivative
from symverify.prover.extent import between
from symverify.prover.limits import infinite
from symverify.prover.provisos import Provisos
from symverify.solutions.methods import summation_methods
from symverify.solutions.methods.curves import resolved
from symverify.solutions.methods.evaluations import (
    OPERATORS,
    Evaluation,
    checked,
    factors_of,
    is_unevaluated,
    range_of,
    scaled,
    value_of,
)
from symverify.solutions.methods.variations import less, limit_of, solved_for
from symverify.solutions.methods.working import Inapplicable, Working, need, required
from symverify.stats.customary import cost
from symverify.syntax.tree import EULER, INFINITY, ONE, PI, ZERO, Facts, Node, make, ordered, substitute

_SHORT = 26


def evaluation(w: Working, term: Node) -> Evaluation:
    """For one operator or a sum of several. It has no sides if no way is known that is short to tell."""
    if term.op == "add" and all(part.op in OPERATORS and not is_unevaluated(part.args[0]) for part in term.args):
        with w.optionally():
            parts = [
                _by_antiderivative(w, part) if part.op == "integral" else evaluation(w, part) for part in term.args
            ]
            need(all(len(part.sides) == 1 for part in parts))
            how = next((part.how for part in parts if part.how.template), Phrase())
            return Evaluation(
                [w.sum(*(part.sides[0] for part in parts))], how, joined(dict.fromkeys(p.remark for p in parts))
            )
    if term.op in OPERATORS and not is_unevaluated(term.args[0]):
        for way in _WAYS if term.op == "integral" else summation_methods.WAYS:
            with w.optionally():
                return way(w, term)
    return Evaluation(())


def _primitive(w: Working, body: Node, x: Node, inside: Facts) -> Node:
    """A short antiderivative. That of a polynomial is taken term by term."""
    try:
        found = antiderivative(canonical(w.expanded(body)), x, Provisos(w.scalar_facts(*inside)))
    except NoMethod:
        raise Inapplicable from None
    found = canonical(resolved(w, found, inside) if "abs" in found.ops else found)
    primitive = w.tidy(make("add", 0, *(part for part in terms(found) if x in part.free)), *inside)
    if weights := normal_forms.coefficients(primitive, x, w.region()):
        powers = [w.tidy(weight * x**k) for k, weight in enumerate(weights) if k and weight != ZERO]
        primitive = w.sum(*powers) if len(powers) < 3 or all(weight.op == "num" for weight in weights) else primitive
    need(primitive.ops.isdisjoint(("erf", "erfc", "call", "lowergamma", "piecewise")))
    need(w.are_equal(derivative(primitive, x), body, *inside))
    return primitive


def _bracket(w: Working, term: Node, operator: Node) -> tuple[Node, Node]:
    """The term between the limits of the integral: as it is written, and its value."""
    _, x, low, high = operator.args
    ends = limit_of(w, term, x, low, "+"), limit_of(w, term, x, high, "-")
    need(not any(map(infinite, ends)))
    written = Node("add", (make("at", term, x, high), -make("at", term, x, low)), style="bracket")
    return written, w.simplified(ends[1] - ends[0])


def _to_differentiate(w: Working, operator: Node) -> Node | None:
    """The factor that parts would take off: a logarithm, or a polynomial beside an exponential."""
    x, parts = operator.args[1], factors_of(w, operator)[1]
    logarithms = [part for part in parts if split_power(part)[0].op == "log"]
    if logarithms:
        return logarithms[0]
    others = make("mul", 1, *(part for part in parts if part.op != "exp"))
    is_linear = any(part.op == "exp" and x not in derivative(part.args[0], x).free for part in parts)
    return others if is_linear and (normal_forms.coefficients(others, x, w.region()) or ())[1:] else None


def _by_antiderivative(w: Working, operator: Node, longest: float = _SHORT) -> Evaluation:
    body, x = operator.args[:2]
    need(x in body.free)
    primitive = _primitive(w, body, x, range_of(operator))
    bracket, value = _bracket(w, primitive, operator)
    need(cost(primitive) <= longest and w.are_equal(value, value_of(w, operator)))
    curved = [p.args[0] for p in factors_of(w, operator)[1] if p.op == "exp" and x in derivative(p.args[0], x).free]
    # The substitution is the exponent of the primitive, since the integrand may have the derivative in its own.
    curved = [p.args[0] for p in factors(canonical(primitive)) if p.op == "exp" and x in p.free] if curved else []
    if curved and (found := _or_nothing(w, lambda: _by_exponent(w, operator, w.tidy(-curved[0])))):
        return found
    how = say("integrating by parts") if _to_differentiate(w, operator) else Phrase()
    return Evaluation([bracket], how, _convergence(w, primitive, operator))


def _by_exponent(w: Working, operator: Node, inner: Node) -> Evaluation:
    """The integrand is a constant times exp(-u) du, with u this term."""
    (body, x, low, high), u, inside = operator.args, w.unused("u", "v"), range_of(operator)
    weight = w.tidy(
        normal_forms.simplify(w.expanded(body) * make("exp", inner) / derivative(inner, x), w.region(*inside))
    )
    need(x not in weight.free)
    ends = [limit_of(w, inner, x, end, side) for end, side in ((low, "+"), (high, "-"))]
    if weight.op == "neg":
        weight, ends = weight.args[0], ends[::-1]
    standard = make("integral", make("exp", -u), u, *ends)
    bracket, _ = _bracket(w, -make("exp", -u), standard)
    sides = [*checked(w, operator, [w.product(weight, standard)], Phrase()).sides, w.product(weight, bracket)]
    return Evaluation(sides, say("substituting {}", make("eq", u, inner)))


def _at_sight(w: Working, operator: Node) -> Evaluation:
    """By an antiderivative that needs no parts, and is hardly longer than the integrand."""
    x, moving = operator.args[1], factors_of(w, operator)[1]
    need(_to_differentiate(w, operator) is None)
    for part in (part for part in moving if part.op == "exp" and x in derivative(part.args[0], x).free):
        rest = make("mul", *moving) / (part * derivative(part.args[0], x))
        need(x not in normal_forms.simplify(rest, w.region(*range_of(operator))).free)
    return _by_antiderivative(w, operator, max(_SHORT / 2, cost(operator.args[0]) + 8))


def _by_parts(w: Working, operator: Node) -> Evaluation:
    (body, x, *ends), inside, u = operator.args, range_of(operator), required(_to_differentiate(w, operator))
    v = _primitive(w, w.simplified(w.expanded(body) / u, *inside), x, inside)
    bracket, boundary = _bracket(w, w.tidy(u * v, *inside), operator)
    rest = w.simplified(-v * derivative(u, x), *inside)
    integral = operator.with_args((rest.args[0] if rest.op == "neg" else rest, x, *ends))
    values = [boundary, value_of(w, integral)]
    if rest.op == "neg":
        integral, values[1] = -integral, -values[1]
    need(w.are_equal(make("add", *values), value_of(w, operator)))
    sides, remarks = [w.sum(bracket, integral)], [_convergence(w, v, operator)]
    if boundary != ZERO:
        sides.append(Node("add", tuple(values), span=(0, 0)))
    else:
        remarks.insert(0, say("The boundary term {} tends to 0 at both ends.", bracket.args[0].args[0]))
        sides += [integral, *(evaluation(w, integral).sides[:2] if integral.op == "integral" else ())]
    return Evaluation(sides, say("by parts"), joined(remarks))


def _convergence(w: Working, primitive: Node, operator: Node) -> Phrase:
    """What the constants must satisfy for the integral to converge at its infinite ends, unless that is plain."""
    x, remarks = operator.args[1], []
    product = normal_forms.factor(primitive, w.region()) if primitive.op == "add" else primitive
    for end in filter(infinite, operator.args[2:]):
        for base, exponent in map(split_power, factors(canonical(product))):
            rate = exponent if base == x else derivative(exponent, x) if base == EULER else ZERO
            parts = terms(normal_forms.expand(-infinite(end) * rate, w.region()))
            plus = [part for part in parts if w.is_evident(make("gt", part, 0))]
            if x not in rate.free and 0 < len(plus) < len(parts):
                sides = make("add", *plus), -make("add", *(part for part in parts if part not in plus))
                condition = make("gt", *map(w.tidy, sides))
                signless = (own for own in ordered(rate.free) if not w.is_evident(make("gt", own, 0)))
                condition = solved_for(w, condition, *signless)
                need(w.holds(condition))
                remarks.append(say("At {} the integral converges because {}.", end, condition))
    return joined(remarks)


def _by_gamma(w: Working, operator: Node) -> Evaluation:
    """x^p exp(-c x^q) over the positive numbers."""
    _, x, low, high = operator.args
    constant, moving = factors_of(w, operator)
    powers = dict(map(split_power, moving))
    need(low == ZERO and high == INFINITY and EULER in powers and powers.keys() <= {x, EULER})
    inner = w.tidy(-powers[EULER])
    q = w.tidy(normal_forms.simplify(x * derivative(inner, x) / inner, w.region(make("gt", x, 0))))
    need(x not in q.free)
    u, rate, shape = w.unused("u", "v"), substitute(inner, {x: ONE}), w.tidy((powers.get(x, ZERO) + 1) / q)
    weight = w.simplified(constant / (q * rate**shape))
    standard = make("integral", w.tidy(u ** (shape - 1) * make("exp", -u)), u, 0, INFINITY)
    sides = [w.product(weight, standard), w.product(weight, make("gamma", shape))]
    how = say("substituting {} to get a gamma integral", make("eq", u, w.factored(inner)))
    if inner == x:
        sides, how = sides[1:], say("as a gamma integral")
    is_half = not shape.free and canonical(shape).value.denominator == 2
    known = make("eq", make("gamma", shape), w.tidy(normal_forms.simplify(make("gamma", shape))))
    remark = say("The last step uses {}.", known) if is_half else None
    return checked(w, operator, sides, how, remark)


def _by_beta(w: Working, operator: Node) -> Evaluation:
    """x^p (c - x)^q from 0 to c."""
    _, x, low, high = operator.args
    need(low == ZERO and not infinite(high))
    u = w.unused("u", "v") if high != ONE else x
    inside = between(u, ZERO, ONE)
    body = normal_forms.factor(w.expanded(high * substitute(operator.args[0], {x: high * u})), w.region(*inside))
    growth = normal_forms.simplify(u * (1 - u) * derivative(body, u) / body, w.region(*inside))
    weights = w.coefficients(growth, u, *inside, degree=1)
    p, q = w.tidy(weights[0]), w.tidy(-weights[0] - weights[1])
    need(ZERO not in (p, q) and (p.free or q.free))
    kernel = w.product(u**p if p != ONE else u, (1 - u) ** q if q != ONE else 1 - u)
    weight = w.simplified(body / kernel, *inside)
    need(u not in weight.free)
    gammas = [w.tidy(make("gamma", shape)) for shape in (p + 1, q + 1, p + q + 2)]
    ratio = w.product(*(part for part in gammas[:2] if canonical(part) != ONE)) / gammas[2]
    sides = [w.product(weight, make("integral", kernel, u, 0, 1)), scaled(w, weight, ratio)]
    change = say("substituting {} to get a beta integral", make("eq", x, w.product(high, u)))
    return checked(w, operator, sides, change if u != x else say("as a beta integral"))


def _by_shift(w: Working, operator: Node) -> Evaluation:
    """Over the whole line, of a function of x less a constant."""
    body, x, low, high = operator.args
    need(infinite(low) and infinite(high))
    u = w.unused("u", "v")
    for centre in ordered(body.free - {x}):
        shifted = w.simplified(substitute(body, {x: u + centre}))
        if centre not in shifted.free:
            moved = operator.with_args((shifted, u, low, high))
            rest = _or_nothing(w, lambda: _by_tangent(w, moved)) or evaluation(w, moved)  # noqa: B023
            how = joined((say("substituting {}", make("eq", u, x - centre)), rest.how), " and then ")
            return Evaluation([*checked(w, operator, [moved], how).sides, *rest.sides], how, rest.remark)
    raise Inapplicable


def _or_nothing(w: Working, way: Callable[[], Evaluation]) -> Evaluation | None:
    with w.optionally():
        return way()
    return None


def _by_tangent(w: Working, operator: Node) -> Evaluation:
    """u^(2j) / (1 + u^2)^k over the line."""
    _, u, low, high = operator.args
    constant, moving = factors_of(w, operator)
    powers, base = dict(map(split_power, moving)), canonical(1 + u**2)
    need(infinite(low) and infinite(high) and base in powers and powers.keys() <= {u, base})
    t, sines = w.unused("t", "phi"), powers.get(u, ZERO)
    cosines = canonical(-2 * powers[base] - 2 - sines)
    need(sines.op == cosines.op == "num" and cosines.value >= 0)
    waves = [make(op, t) ** k for op, k in (("sin", sines), ("cos", cosines)) if k != ZERO]
    quarter = PI / 2
    angular = make("integral", w.product(*waves), t, -quarter, quarter)
    sides = [w.product(constant, angular), scaled(w, constant, value_of(w, angular))]
    reduced = _in_multiple_angles(w, angular.args[0], t, int(sines.value + cosines.value))
    remark = say("The last integral uses {}, in which the cosines integrate to 0.", reduced) if reduced else None
    return checked(w, operator, sides, say("putting {}", make("eq", u, make("tan", t))), remark)


def _in_multiple_angles(w: Working, body: Node, t: Node, degree: int) -> Node | None:
    """The identity that writes even powers of the sine and the cosine as a constant plus cosines of 2t, 4t, ..."""
    parts = []
    for k in range(0, degree + 1, 2):
        wave = make("cos", k * t) if k else ONE
        weight = w.tidy(value_of(w, make("integral", body * wave, t, -PI / 2, PI / 2)) * (2 if k else 1) / PI)
        if weight != ZERO:
            parts.append(w.tidy(weight * wave) if not k else w.product(weight, wave))
    identity = make("eq", body, w.sum(*parts))
    return identity if degree and w.holds(identity) else None


def _by_square(w: Working, operator: Node) -> Evaluation:
    """exp of a quadratic, over the line."""
    _, x, low, high = operator.args
    constant, moving = factors_of(w, operator)
    need(infinite(low) and infinite(high) and len(moving) == 1 and moving[0].op == "exp")
    weights = w.coefficients(moving[0].args[0], x, degree=2)
    centre, variance = w.tidy(-weights[1] / (2 * weights[2])), w.tidy(-1 / (2 * weights[2]))
    front = w.tidy(constant * make("exp", normal_forms.simplify(centre**2 / (2 * variance), w.region())))
    bell = make("exp", -(less(x, centre) ** 2 / w.tidy(2 * variance)))
    remark = say(
        "The last integral is Gaussian, and equals {}.",
        w.tidy(make("sqrt", 2 * PI * variance)),
    )
    sides = [w.product(front, operator.with_args((bell, x, low, high)))]
    return checked(w, operator, sides, say("completing the square in the exponent"), remark)


_WAYS = (_by_beta, _at_sight, _by_gamma, _by_parts, _by_square, _by_shift, _by_tangent, _by_antiderivative)
