"""Extrema. That of a smooth function with one turning point is found from the sign of its derivative."""

from __future__ import annotations

from contextlib import suppress

from symverify.calculation.isolation import settled
from symverify.calculation.sample_terms import Numbers
from symverify.calculation.stated_laws import Model
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core import method_rules as rules
from symverify.core.derivative import derivative
from symverify.core.domain import defined_and_continuous, smoothness
from symverify.core.logic import elementary
from symverify.core.no_method import NoMethod
from symverify.core.parts import OF_SIGN, equalities, free_in
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.limits import infinite
from symverify.risk import extrema
from symverify.syntax.errors import InputError
from symverify.syntax.tree import EXTREMA, INTEGERS, Facts, Node, conjuncts, make, substitute


def best_point(
    function: Node, x: Node, domain: Facts, work: Worksheet, *, name: Node, sign: int = 1, has_limits: bool = False
) -> Node | None:
    """The one point at which sign * function is largest, or None if it is shown that there is none.

    With `has_limits` the function counts as continuous at the ends that belong to the domain.
    """
    found = settled(domain, x, work)
    if len(found) != 1 or found[0].is_point:
        raise Obstacle("the values of {} do not form an interval", x)
    low, high = found[0].low, found[0].high
    interior = Range(x, low.value, high.value, False).facts
    inside, formal = work.knowing(*interior), derivative(function, x)
    if "derivative" in formal.ops or not all(map(inside.holds, smoothness(function, x))):
        raise Obstacle("{} was not shown to be differentiable", function)
    inside.require(*smoothness(function, x))
    for end in (end.value for end in (low, high) if not end.strict and not has_limits):
        work.require(*(substitute(c, {x: end}) for c in defined_and_continuous(function, x)))
    deriv, up, down = inside.tidy(formal), OF_SIGN[sign], OF_SIGN[-sign]
    rising, falling = (settled((*interior, make(op, deriv, 0)), x, work) for op in (up, down))
    ends = [low.value, *(end.value for span in (*rising, *falling) for end in (span.low, span.high)), high.value]
    if rising[1:] or falling[1:] or not all(map(work.equal, ends[::2], ends[1::2])):
        raise Obstacle("{} was not shown to have one turning point", function)
    shown = work.under(*interior)
    shown.show("derivative", equalities(make("derivative", name, x), formal, deriv))
    if rising and falling:
        point = work.tidy(rising[0].high.value)
        shown.show("stationary point", make("iff", make("eq", deriv, 0), make("eq", x, point)))
        shown.show("maximum" if sign > 0 else "minimum", make("iff", make(up, deriv, 0), make("lt", x, point)))
        return point
    best = high if rising else low
    if best.strict or infinite(best.value):
        return None
    shown.show("boundary", make(down if falling else up, deriv, 0), make("eq", x, best.value))
    return best.value


def extremum(node: Node, model: Model, work: Worksheet) -> Node:
    """Of an explicit body. Its random terms are numbers, since the extremum is taken for each outcome."""
    numbers = Numbers(model, work)
    plain = numbers.plain(node)
    if plain.op not in EXTREMA:
        return numbers.written(plain)
    own = work.blank().knowing(*numbers.facts())
    symbols = free_in(plain, *own.facts)
    with suppress(NoMethod):
        if len(node.bound) == 1 and plain.args[1] not in plain.free:
            value = own.in_cases(plain, symbols - {plain.args[1]}, lambda sheet: _of_one_variable(plain, sheet))
            work.take(own, numbers.written)
            return numbers.written(value)
    try:
        value, proof = extrema.evaluated(plain, own.facts)
    except InputError as error:
        raise Obstacle("{}", str(error)) from None
    except NoMethod as stuck:
        raise Obstacle(stuck.reason.template, *stuck.reason.terms) from None
    work.add(proof.map(numbers.written))
    return numbers.written(value)


def _of_one_variable(node: Node, work: Worksheet) -> Node:
    body, x, condition = node.args
    domain, own = conjuncts(elementary(condition)), work.apart(x).blank()
    if make("in", x, INTEGERS) in domain:
        found = settled(domain, x, own, discrete=True) if body == x and node.op in ("min_over", "inf") else []
        if len(found) != 1 or infinite(value := found[0].low.value):
            raise NoMethod
        own.show("least integer", make("eq", node, value), condition)
        work.add(own.conclude(rules.LeastInteger(node), make("eq", node, value)))
        return value
    sign = 1 if node.op in extrema.MAXIMA else -1
    if (point := best_point(body, x, domain, own, name=body, sign=sign)) is None:
        raise NoMethod
    value = point
    if not node.op.startswith("arg"):
        value = own.tidy(there := substitute(body, {x: point}))
        own.show("value there", equalities(node, there, value))
    work.add(own.conclude(rules.FirstOrderCondition(node), make("eq", node, value)))
    return value
