"""How a sum is done by hand: term by term, or from a standard sum or series."""

from __future__ import annotations

from symverify.core.algebra import canonical, factors, split_power
from symverify.core.derivative import derivative
from symverify.core.proof import Phrase, framed, joined, say
from symverify.prover import normal_forms
from symverify.prover.limits import infinite
from symverify.solutions.blocks import listed
from symverify.solutions.methods.evaluations import Evaluation, checked, factors_of, neat, range_of, scaled, value_of
from symverify.solutions.methods.working import Working, need
from symverify.syntax.tree import INFINITY, ONE, ZERO, Node, make, num, substitute

_FEW = 4


def _by_standard_sums(w: Working, operator: Node) -> Evaluation:
    """A polynomial in k, perhaps times q^k."""
    _, k, low, high = operator.args
    constant, moving = factors_of(w, operator)
    geometric = [part for part in moving if k in split_power(part)[1].free]
    weights = w.coefficients(make("mul", 1, *(part for part in moving if part not in geometric)), k)
    ratio = w.tidy(substitute(make("mul", 1, *geometric), {k: ONE}))
    need(w.are_equal(ratio**k, make("mul", 1, *geometric), *range_of(operator)) and (geometric or not infinite(high)))
    q, known, parts = w.unused("q", "r"), [], []
    with w.supposing(make("gt", q, 0), make("lt", q, 1)):
        for degree, weight in ((d, w.tidy(c)) for d, c in enumerate(weights) if c != ZERO):
            power = k**degree if degree > 1 else k if degree else ONE
            standard = operator.with_args((w.product(power, q**k if geometric else ONE), k, low, high))
            known.append(make("eq", standard, w.factored(value_of(w, standard))))
            parts.append(scaled(w, weight, neat(w, substitute(known[-1].args[1], {q: ratio}))))
    sides = [scaled(w, constant, w.sum(*parts))]
    if not geometric:
        return checked(w, operator, sides, framed("using ", listed(known), ""))
    with w.supposing(make("gt", q, 0), make("lt", q, 1)):
        series = operator.with_args((q**k, k, low, high))
        basic = make("eq", series, w.factored(value_of(w, series)))
    remark = joined((framed("The sum is found from ", listed(known), ""), say("at {}.", make("eq", q, ratio))))
    if weights[1:]:
        times = {2: "once", 3: "twice"}.get(len(weights), "repeatedly")
        words = f"That follows from the geometric series {{}}: differentiate in {{}} and multiply by {{}}, {times}."
        remark = joined((remark, say(words, basic, q, q)))
    return checked(w, operator, sides, Phrase(), remark)


def _term_by_term(w: Working, operator: Node) -> Evaluation:
    body, k, low, high = operator.args
    need(low.op == high.op == "num" and high.value - low.value < _FEW)
    values = (substitute(body, {k: num(point)}) for point in range(int(low.value), int(high.value) + 1))
    return checked(w, operator, [w.sum(*(w.simplified(v) for v in values))], Phrase())


def _by_exponential_series(w: Working, operator: Node) -> Evaluation:
    body, k, low, high = operator.args
    need(infinite(high) and not body.ops.isdisjoint(("factorial", "gamma")))
    while low.op == "num" and low.value < _FEW and w.are_equal(substitute(body, {k: low}), ZERO):
        low = canonical(low + 1)
    j, whole = w.unused("j", "m"), range_of(operator.with_args((body, k, low, high)))
    ratio = normal_forms.simplify(substitute(w.expanded(body), {k: k + 1}) / body, w.region(*whole))
    weights = w.coefficients(normal_forms.simplify(1 / ratio, w.region(*whole)), k, *whole, degree=1)
    rate, shift = w.tidy(1 / weights[1]), canonical(normal_forms.simplify(weights[0] / weights[1] - 1, w.region()))
    start = canonical(low + shift)
    need(start.op == "num")
    first = w.simplified(
        substitute(body, {k: -shift})
        if start.value >= 0 and shift.value <= 0
        else substitute(body, {k: low}) * make("factorial", start) / rate**start
    )
    series = make("sum", rate**j / make("factorial", j), j, max(start, ZERO, key=lambda own: own.value), INFINITY)
    change = say("putting {} to get the exponential series", make("eq", j, w.tidy(k + shift)))
    remark = change if shift != ZERO else say("using the exponential series")
    return checked(w, operator, [w.product(first, series), scaled(w, first, value_of(w, series))], remark)


def _by_binomial_theorem(w: Working, operator: Node) -> Evaluation:
    body, k, low, n = operator.args
    need(low == ZERO and not infinite(n))
    region, ways = w.region(*range_of(operator)), make("binomial", n, k)
    rest = normal_forms.simplify(w.expanded(body) / ways, region)
    pairs = [
        (base, derivative(exponent, k))
        for base, exponent in map(split_power, factors(normal_forms.factor(rest, region)))
    ]
    a, b = (
        w.tidy(make("mul", 1, *(base ** (s * e) for base, e in pairs if w.is_evident(make("gt", s * e, 0)))))
        for s in (1, -1)
    )
    kernel = w.product(ways, *(base**power for base, power in ((a, k), (b, n - k)) if base != ONE))
    front = w.tidy(normal_forms.simplify(w.expanded(body) / kernel, region))
    need(k not in front.free)
    sides = [w.product(front, operator.with_args((kernel, k, low, n))), scaled(w, front, w.sum(a, b) ** n)]
    return checked(w, operator, sides, say("using the binomial theorem"))


# In the order in which they are tried.
WAYS = (_term_by_term, _by_standard_sums, _by_exponential_series, _by_binomial_theorem)
