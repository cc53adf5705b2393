"""Inequalities by derivatives, by a tangent of the logarithm, by convexity, by unrolling and by known bounds."""

from itertools import pairwise, product
from math import factorial

from symverify.core import reasoning_rules as steps
from symverify.core.algebra import canonical, factors, terms
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, smoothness
from symverify.core.logic import slack_sign
from symverify.core.parts import ARITHMETIC, MIRRORED, ascending, chained, outermost, replaced
from symverify.core.proof import say
from symverify.core.rules import Descent
from symverify.prover import normal_forms
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods.densities import by_terms_first
from symverify.solutions.methods.variations import less, plain_sign
from symverify.solutions.methods.working import Inapplicable, Link, Working, call, eq, le, need, required
from symverify.stats.customary import cost
from symverify.syntax.tree import (
    BINDERS,
    FUNCTIONS,
    HALF,
    INEQUALITIES,
    INTEGERS,
    ONE,
    ZERO,
    Node,
    make,
    num,
    ordered,
    substitute,
)

_HIGHEST_ORDER = 4
_SMOOTH = ARITHMETIC - {"abs", "min", "max", "floor", "ceil"}


def differentiation(w: Working) -> None:
    """The difference of the sides vanishes at a point with its first derivatives, and the next has a plain sign."""
    small, large = w.sides("le", "lt")
    difference = large if small == ZERO else large - small
    need(difference.ops <= _SMOOTH)
    need(any(part.op in FUNCTIONS or (part.op == "pow" and part.args[1].free) for part in canonical(difference).walk()))
    descents = [step.rule for step in required(w.verdict.proof).walk() if isinstance(step.rule, Descent)]
    anchors = [(rule.variable, rule.anchor) for rule in descents if rule.variable in difference.free]
    places = dict.fromkeys([*anchors, *((x, a) for x in ordered(difference.free) for a in (ZERO, ONE))])
    for of_logarithms, (x, anchor) in product((False, True), places):
        with w.optionally():
            if of_logarithms:
                need(all(w.is_evident(make("gt", side, 0)) for side in (small, large)))
                logarithms = (
                    w.tidy(side.args[0] if side.op == "exp" else make("log", side)) for side in (large, small)
                )
                w.say("Both sides are positive, so take logarithms.")
                difference = w.sum(next(logarithms), -next(logarithms))
            _by_derivatives(w, difference, x, anchor)
            return
    raise Inapplicable


def _by_derivatives(w: Working, difference: Node, x: Node, anchor: Node) -> None:
    bounds = [fact for fact in w.facts if x in fact.free and fact.op != "in"]
    need(all(fact.op in INEQUALITIES and x in fact.args for fact in bounds))
    need(all(w.is_evident(make("le", *ascending(substitute(fact, {x: anchor})))) for fact in bounds))
    is_right = w.is_evident(make("ge", x, anchor))
    chain, strict = [difference], w.claim.op[1] == "t"
    while True:
        there = substitute(chain[-1], {x: anchor})
        need(len(chain) <= _HIGHEST_ORDER and all(map(w.is_evident, conditions(there))) and w.are_equal(there, ZERO))
        need(all(map(w.is_evident, smoothness(chain[-1], x))))
        formal = derivative(chain[-1], x)
        deriv = min(w.tidy(formal), w.simplified(formal), key=cost)
        signed = _with_plain_sign(w, deriv, strict)
        if signed is not None and (is_right or len(chain) % 2 == 0):
            chain.append(signed)
            break
        sides = (
            [_with_plain_sign(w, sign * deriv, strict, make(op, x, anchor)) for sign, op in ((1, "gt"), (-1, "lt"))]
            if len(chain) == 1 and not is_right
            else [None]
        )
        if None not in sides:
            chain.append(w.tidy(normal_forms.factor(deriv, w.region())))
            break
        chain.append(deriv)
    h, order = w.unused("h", "g", "psi"), len(chain) - 1
    w.say("Consider the difference of the two sides,")
    w.state(w.define(call(h, x), difference))
    w.say("Differentiate:")
    w.lines(*(w.line(call(h, x, k), *by_terms_first(w, chain[k - 1], chain[k], x)) for k in range(1, order + 1)))
    zeros = [make("eq", call(h, anchor, k), 0) for k in range(order)]
    word, sign = ("positive", "gt") if strict else ("not negative", "ge")
    if signed is None or not (is_right or order % 2 == 0):
        w.say(
            "The derivative has the sign of {}, so {} is least at {}, and {}.", w.tidy(x - anchor), h, anchor, zeros[0]
        )
    elif order == 1:
        w.say(f"This is {word}, so {{}} increases from {{}}.", h, zeros[0])
    else:
        times = {2: "twice", 3: "three times", 4: "four times"}[order]
        t = w.unused("t", "u", "v")
        kernel = less(x, t) if order == 2 else less(x, t) ** (order - 1) / num(factorial(order - 1))
        w.say(f"Since {{}}, integrating {times} from {{}} gives", listed(zeros), anchor)
        remainder = make("integral", w.product(kernel, call(h, t, order)), t, anchor, x)
        w.lines(Line(make("eq", call(h, x), remainder)), checked=False)
        w.say(f"Here {{}} is {'positive' if strict else 'never negative'}.", call(h, t, order))
    w.say("Hence {}, which is the claim.", make(sign, call(h, x), 0))


def _with_plain_sign(w: Working, term: Node, strict: bool, *given: Node) -> Node | None:
    return plain_sign(w, w.tidy(term), "gt" if strict else "ge", *given)


def tangent_of_logarithm(w: Working) -> None:
    """Gibbs' argument: log x <= x - 1 in each term of a sum."""
    small, large = w.sides("le")
    sums = list(outermost(w.claim, ("sum",)))
    need(sums and "log" in w.claim.ops and len({total.args[1:] for total in sums}) == 1)
    _, i, low, high = sums[0].args
    totals = [fact for fact in w.facts if fact.op == "eq" and fact.args[0].op == "sum" and fact.args[1] == ONE]
    need(totals)
    inside = (make("in", i, INTEGERS), make("le", low, i), make("le", i, high))
    constant = substitute(small - large, dict.fromkeys(sums, ZERO))
    summand = replaced(small - large, {total: total.args[0] for total in sums}) - constant
    for mass in (substitute(fact.args[0].args[0], {fact.args[0].args[1]: i}) for fact in totals):
        with w.optionally():
            logarithm = w.tidy(normal_forms.expand(summand / mass + constant, w.region(*inside)), *inside)
            sign, logarithm = (-1, logarithm.args[0]) if logarithm.op == "neg" else (1, logarithm)
            need(logarithm.op == "log")
            ratio, x = w.tidy(logarithm.args[0] ** sign, *inside), w.unused("x", "u")

            def total(body: Node) -> Node:
                return make("sum", body, i, low, high)

            w.say("The logarithm is concave, so it lies below its tangent at 1:")
            w.show(make("le", make("log", x), x - 1), given=[make("gt", x, 0)])
            w.say("Use this at {} in each term:", make("eq", x, ratio))
            gap = small if large == ZERO else -large if small == ZERO else _difference(small, large)
            w.chain(
                gap,
                eq(total(make("mul", mass, make("log", ratio)))),
                le(total(make("mul", mass, ratio - 1))),
                eq(total(w.tidy(mass * ratio, *inside)) - total(mass)),
                eq(ZERO),
                stop=",",
            )
            w.say("since both sums are 1. This is the claim.")
            return
    raise Inapplicable


def _difference(small: Node, large: Node) -> Node:
    return large.args[0] - small.args[0] if small.op == large.op == "neg" else small - large


def jensen(w: Working) -> None:
    """f(E X) <= E f(X), for a function that is given by a formula."""
    for sign, (outer, mean) in (("ge", w.sides("le")), ("le", w.sides("le")[::-1])):
        inner = list(dict.fromkeys(outermost(outer, ("E",))))
        if mean.op != "E" or len(inner) != 1 or inner[0] == outer or "given" in w.claim.ops:
            continue
        x, f = w.unused("x", "u", "t"), w.unused("g", "varphi")
        body, variable = replaced(outer, {inner[0]: x}), inner[0].args[0]
        need(body.ops <= _SMOOTH and canonical(substitute(body, {x: variable})) == canonical(mean.args[0]))
        where = [replaced(fact, {variable: x}) for fact in w.facts if variable in fact.args and fact.op[0] in "lg"]
        curvature = w.tidy(derivative(derivative(body, x), x), *where)
        w.say("Let {}. Then", w.define(call(f, x), body))
        w.show(chained(make("eq", call(f, x, 2), curvature), make(sign, curvature, 0)), given=where, stop=",")
        w.say(f"so {{}} is {'convex' if sign == 'ge' else 'concave'}. By Jensen's inequality,", f)
        need(w.holds(cited := make(sign, make("E", call(f, variable)), call(f, inner[0]))))
        w.show(cited, stop=",")
        w.say("which is the claim.")
        return
    raise Inapplicable


def _recursion(w: Working, last: Node) -> tuple[Node, Node, Node, Node]:
    """Of a hypothesis a_{t+1} <= ... on the sequence of this term: t, a_t, a_0 and the bound."""
    need(last.op == "index" and len(last.args) == 2)
    for fact in (fact for fact in w.facts if fact.op == "forall" and fact.body.op == "le"):
        t, (following, right) = fact.variable, fact.body.args
        if following == make("index", last.args[0], t + 1):
            return t, make("index", last.args[0], t), make("index", last.args[0], ZERO), right
    raise Inapplicable


def _apply_repeatedly(w: Working, rate: Node, count: Node, *sides: Node) -> None:
    w.say("The factor {} is not negative, so we may apply the recursion {} times:", rate, count)
    w.lines(Line(chained(*(make("le", *pair) for pair in pairwise(sides)))), checked=False)


def _by_tangent_of_exp(w: Working, tangent: Node, place: Node, start: Node, end: Node, bound: Node) -> None:
    """The tangent at 0 lies below the exponential. At this place that leads from start to end, and so to the bound."""
    need(w.holds(tangent))
    w.say("Now {} for every {}. At {} this gives", tangent, place.args[0], place)
    w.chain(start, le(end), eq(bound) if w.are_equal(end, bound) else le(bound))


def unrolling(w: Working) -> None:
    """A sequence that contracts by a constant factor."""
    last, bound = w.sides("le")
    t, current, first, right = _recursion(w, last)
    written = [part for part in factors(right) if part != current]
    need(len(written) == 1 and t not in written[0].free and w.is_evident(make("ge", written[0], 0)))
    rate, steps_taken = written[0], last.args[1]
    unrolled = make("mul", rate**steps_taken, first)
    need(w.holds(make("le", last, unrolled)))
    once = w.product(rate, make("index", last.args[0], steps_taken - 1))
    _apply_repeatedly(w, rate, steps_taken, last, once, make("dots"), unrolled)
    if not w.are_equal(unrolled, bound):
        u, loss = w.unused("u", "x"), w.tidy(1 - rate)
        decayed = make("mul", make("exp", -loss) ** steps_taken, first)
        _by_tangent_of_exp(w, make("le", 1 - u, make("exp", -u)), make("eq", u, loss), unrolled, decayed, bound)


def unrolling_with_noise(w: Working) -> None:
    """A sequence that contracts by a constant factor, and gains a constant at each step."""
    last, bound = w.sides("le")
    t, current, first, right = _recursion(w, last)
    gain = w.tidy(replaced(right, {current: ZERO}))
    rate, count, k = w.tidy(replaced(right, {current: ONE}) - gain), last.args[1], w.unused("k", "j")
    need(t not in (rate + gain).free and w.are_equal(right, rate * current + gain))
    need(all(map(w.is_evident, (make("ge", rate, 0), make("lt", rate, 1), make("gt", gain, 0)))))
    start, series, loss = w.product(rate**count, first), make("sum", rate**k, k, 0, count - 1), w.tidy(1 - rate)
    need(w.holds(make("le", last, start + gain / loss)))
    before = [make("index", last.args[0], count - back) for back in (1, 2)]
    once = w.sum(w.product(rate, before[0]), gain)
    twice = w.sum(w.product(rate**2, before[1]), w.product(rate, gain), gain)
    unrolled = w.sum(start, w.product(gain, series))
    _apply_repeatedly(w, rate, count, last, once, twice, make("dots"), unrolled)
    w.say("The geometric sum is at most that of the whole series, which is {}. Hence", 1 / loss)
    w.close(unrolled, [le(w.sum(start, gain / loss))], bound)


def binomial_weights(w: Working) -> None:
    """Sauer's argument: weight the first binomial coefficients, and complete the sum."""
    total, bound = w.sides("le")
    need(total.op == "sum" and total.args[0].op == "binomial" and total.args[0].args[1] == total.args[1])
    (ways, i, low, d), m, u = total.args, total.args[0].args[0], w.unused("u", "x")
    front, term = (m / d) ** d, w.product(ways, (d / m) ** i)
    w.say(
        "For {} we have {}, so multiplying each term by this factor can only increase the sum:",
        make("le", i, d),
        make("ge", (m / d) ** (d - i), 1),
    )
    closed = w.product(front, (1 + d / m) ** m)
    need(w.holds(make("le", total, closed)) and w.holds(make("eq", make("sum", term, i, low, m), (1 + d / m) ** m)))
    need(w.holds(make("ge", (m / d) ** (d - i), 1), make("le", i, d)))
    sides = [total, total.with_args((w.product(ways, (m / d) ** (d - i)), i, low, d))]
    sides += [w.product(front, make("sum", term, i, low, m)), closed]
    links = (make(op, *pair) for op, pair in zip(("le", "le", "eq"), pairwise(sides), strict=True))
    w.lines(Line(chained(*links), (say(""), say("add the missing terms"), say("binomial theorem"))))
    tangent, last = make("le", w.sum(ONE, u), make("exp", u)), w.product(front, make("exp", d))
    _by_tangent_of_exp(w, tangent, make("eq", u, d / m), closed, last, bound)


def squaring(w: Working) -> None:
    """One square root is put on a side of its own, and both sides are squared."""
    small, large = w.sides("le", "lt")
    sign, parts = slack_sign(w.claim.op), terms(canonical(large - small))
    roots = [
        part for part in parts if any(own.op == "pow" and own.args[1] == HALF and own.free for own in factors(part))
    ]
    need(len(roots) == 1 and w.claim.ops <= _SMOOTH | {w.claim.op, "abs"})
    root, rest = roots[0], make("add", 0, *(part for part in parts if part != roots[0]))
    upper, lower = map(w.tidy, (rest, -root) if w.is_evident(make("le", root, 0)) else (root, -rest))
    need(w.holds(make("ge", upper, 0)))
    gap = required(plain_sign(w, w.tidy(normal_forms.expand(upper**2 - lower**2, w.region())), sign))
    w.say(
        "The claim says that {}. The left side is not negative, so it is enough to compare the squares:",
        make(sign, upper, lower),
    )
    w.chain(w.sum(upper**2, -(lower**2)), eq(gap), Link(sign, ZERO, say("")))


def factoring(w: Working) -> None:
    """The difference of the sides is a product whose sign is plain."""
    small, large = w.sides("le", "lt")
    need(w.claim.ops <= _SMOOTH | {w.claim.op} and small != ZERO)
    sign = slack_sign(w.claim.op)
    gap = w.factored(large - small)
    need(gap.op != "add" and w.region().shows(canonical(make(sign, gap, 0))))
    w.say("Factor the difference of the two sides:")
    w.chain(w.sum(large, -small), eq(gap), Link(sign, ZERO, say("")))


def smoothness_bound(w: Working) -> None:
    """The quadratic upper bound of a smooth function, after a step along its gradient."""
    after, bound = w.sides("le")
    smooth = [fact for fact in w.facts if fact.op == "property" and fact.name == "smooth" and fact.args[1:]]
    need(smooth and after.op == "call" and after.args[0] == smooth[0].args[0])
    point = next(
        (fact.args[1] for fact in w.facts if fact.op == "define" and fact.args[0] == after.args[1]), after.args[1]
    )
    need(point.op == "add" and len(point.args) == 2 and point.args[1].op == "neg")
    (f, constant), x, (*weights, deriv) = smooth[0].args, point.args[0], factors(point.args[1].args[0])
    rate, length = w.product(*weights), make("norm", deriv) ** 2
    step = less(after.args[1], x) if after.args[1] != point else point.args[1]
    upper = w.sum(call(f, x), make("inner", deriv, step), w.product(constant / 2, make("norm", step) ** 2))
    w.say("A smooth function lies below its tangent plus a quadratic. At the new point this gives")
    worked_out = w.sum(call(f, x), -w.product(rate, length), w.product(w.tidy(constant * rate**2 / 2), length))
    w.close(after, [le(upper), eq(worked_out)], bound)
    if not w.are_equal(worked_out, bound) and w.holds(is_short := make("le", w.product(rate, constant), 1)):
        w.say("The last step uses {}.", is_short)


def known_bounds(w: Working) -> None:
    """A proof that multiplies out and then puts in a few lemmas is told in that order."""
    small, large = w.sides("le")
    need(small.ops.isdisjoint(BINDERS))
    proof = list(required(w.verdict.proof).walk())
    lemmas = {step.statement: step.rule.title for step in proof if isinstance(step.rule, steps.Lemma)}
    need(0 < len(lemmas) <= 4 and not any(step.given for step in proof))
    need(all(step.name in _PLAIN_STEPS or isinstance(step.rule, steps.Citation) for step in proof))
    if (square := _multiplied_out(small, large)) is not None:
        w.say("Multiply out the square:")
        w.chain(small, eq(square))
    for statement, title in lemmas.items():
        w.say(f"By {title},")
        w.show(_as_bound_on(w, statement, square))
    w.say("Substituting {} gives".format("these bounds" if len(lemmas) > 1 else "this bound"))
    w.show(w.claim)


def _as_bound_on(w: Working, lemma: Node, square: Node | None) -> Node:
    """Solved for the inner product of the square, and with that written as it is there."""
    for inner in (part for part in (square.walk() if square else ()) if part.op == "inner"):
        if lemma.op in ("le", "ge"):
            for side, other in (lemma.args, lemma.args[::-1]):
                vectors = set(map(canonical, inner.args))
                rest = [part for part in terms(side) if part.op != "inner" or set(map(canonical, part.args)) != vectors]
                sign = lemma.op if side is lemma.args[0] else MIRRORED[lemma.op]
                if len(rest) == len(terms(side)) - 1 and w.holds(
                    bound := make(sign, inner, w.sum(other, *(-x for x in rest)))
                ):
                    return bound
    return lemma


_PLAIN_STEPS = {"rearrangement", "replacement", "expansion", "algebra", "signs", "combination", "definitions"}


def _multiplied_out(small: Node, large: Node) -> Node | None:
    """|a + b|^2, where the other side has |a|^2."""
    if small.op != "pow" or small.args[1] != num(2) or small.args[0].op != "norm":
        return None
    parts = terms(small.args[0].args[0])
    for norm in (part for part in large.walk() if part.op == "norm" and set(terms(part.args[0])) < set(parts)):
        rest = [part for part in parts if part not in terms(norm.args[0])]
        if len(rest) == 1:
            step = rest[0].args[0] if rest[0].op == "neg" else rest[0]
            *weights, vector = factors(step)
            cross = make("mul", 2, *weights, make("inner", vector, norm.args[0]))
            length = make("mul", *(weight**2 for weight in weights), norm.with_args((vector, *norm.args[1:])) ** 2)
            return make("add", norm**2, -cross if rest[0].op == "neg" else cross, length if weights else length.args[0])
    return None
