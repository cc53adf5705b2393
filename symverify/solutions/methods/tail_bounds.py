"""Bounds on tails and on maxima, from Markov's inequality."""

from collections.abc import Iterator
from itertools import pairwise

from symverify.core.algebra import canonical, terms
from symverify.core.derivative import derivative
from symverify.core.parts import ascending, chained, outermost
from symverify.core.proof import Phrase
from symverify.prover import normal_forms
from symverify.solutions.displays import Line
from symverify.solutions.methods.by_first_derivative import solved
from symverify.solutions.methods.curves import Curve
from symverify.solutions.methods.densities import density, termwise_derivative
from symverify.solutions.methods.evaluations import value_of
from symverify.solutions.methods.integration_methods import evaluation
from symverify.solutions.methods.moment_methods import near_zero, random_in
from symverify.solutions.methods.working import Inapplicable, Link, Working, call, eq, le, need, required
from symverify.syntax.tree import INEQUALITIES, INFINITY, ONE, ZERO, Facts, Node, all_of, make, substitute


def _tail(w: Working) -> tuple[Node, Node, Node, Node]:
    """P(Z >= a) <= B, as the probability, Z, a and B."""
    probability, bound = w.sides("le")
    need(probability.op == "P" and probability.args[0].op in INEQUALITIES)
    variable, level = probability.args[0].args
    return probability, variable, level, bound


def _product_form(w: Working, variable: Node, s: Node) -> tuple[Node, Node, Node] | None:
    """If the variable is a sum of independent terms: one of them times s, the index and their number."""
    sums = list(outermost(w.expanded(variable), ("sum",)))
    if len(sums) != 1 or sums[0].args[2] != ONE:
        return None
    body, i, _, n = sums[0].args
    u = w.unused("u")
    weights = normal_forms.coefficients(substitute(w.expanded(variable), {sums[0]: u}), u, w.region())
    if weights is None or len(weights) != 2:
        return None
    shift = w.tidy(-weights[0] / (n * weights[1]))
    return w.product(w.tidy(s * weights[1]), body if shift == ZERO else body - shift), i, n


def _proxy(w: Working, term: Node) -> tuple[Node, str] | None:
    """The variance proxy of the one variable in the term, with the reason for it."""
    for part in term.walk():
        for fact in w.facts:
            if fact.name == "sub-Gaussian" and part in (fact.args[0], *fact.args[0].args[:1]):
                return fact.args[1], "sub-Gaussianity"
    ends = _range(w, term)
    return None if ends is None else ((ends[1] - ends[0]) ** 2 / 4, "Hoeffding's lemma")


def _range(w: Working, term: Node) -> tuple[Node, Node] | None:
    for part in (part for part in term.walk() if part.op in ("sym", "index")):
        if (law := w.law(part)) is not None and law.atoms and all(point.op == "num" for point, _ in law.atoms):
            points = sorted((point for point, _ in law.atoms), key=lambda point: point.value)
            return points[0], points[-1]
        if law is not None and not law.atoms and INFINITY not in make("tuple", *law.ends).walk():
            return law.ends
        bounds = [ascending(fact) for fact in w.facts if fact.op in ("le", "ge")]
        lows, highs = [a for a, b in bounds if b == part], [b for a, b in bounds if a == part]
        if lows and highs and part.op == "index":
            return lows[0], highs[0]
    return None


def _generating_bounds(w: Working, variable: Node, s: Node) -> Iterator[tuple[list[Link], Facts]]:
    """Links from E exp(sZ) to a formula in s, and the range of s: exactly, and then by a variance proxy."""
    mgf, positive = make("E", make("exp", w.product(s, variable))), make("gt", s, 0)
    split = _product_form(w, variable, s)
    exponent, n = (split[0], split[2]) if split else (mgf.args[0].args[0], ONE)
    factor = make("E", make("exp", exponent))
    start = [eq(make("product", factor, split[1], 1, n), "independence")] if split else []
    with w.optionally():
        one = substitute(factor, {split[1]: ONE}) if split else factor
        where = (positive, *near_zero(w, one, s, positive))
        value = w.value(one, *where)
        need("E" not in value.ops)
        yield [*start, eq(value**n if split else value)], where
    if (proxy := _proxy(w, exponent)) is not None:
        member = next(part for part in exponent.walk() if part.op == "index") if split else None
        weight = derivative(substitute(exponent, {member: w.unused("u")}), w.unused("u")) if member else s
        each = make("exp", w.tidy(weight**2 * proxy[0] / 2))
        steps = [le(each**n, proxy[1]), eq(make("exp", w.tidy(n * each.args[0])))] if split else [le(each, proxy[1])]
        if split:
            one = substitute(factor, {split[1]: ONE})
            w.grant(make("le", start[0].term, each**n), make("le", one, each), given=(positive,))
        yield [*start, *steps], (positive,)


def _best(w: Working, exponent: Node, s: Node, where: Facts) -> tuple[Node, Node]:
    """The s that minimizes a bound, which the text has just named, and the least value."""
    curve = Curve(w, exponent, s, all_of(where))
    (piece,) = curve.pieces
    roots = [z for z in curve.zeros(piece) if all(w.holds(substitute(fact, {s: z})) for fact in where)]
    need(roots and w.holds(make("ge", derivative(piece.deriv, s), 0), *where))
    h = w.unused("psi", "h")
    w.state(w.define(call(h, s), exponent))
    w.say("Now choose {} to make this as small as possible. The function is convex, with the derivative", s)
    w.show(make("eq", call(h, s, 1), termwise_derivative(w, exponent, s)), given=[c for c in where if c not in w.facts])
    point = solved(w, piece, s, roots[0])
    w.say("This satisfies {}, as required.", w.bounds(substitute(fact, {s: point}) for fact in where)[0])
    return call(h, point), curve.at(exponent, roots[0])


def chernoff(w: Working) -> None:
    """One tail, two tails or that of a maximum: Markov's inequality for exp(sZ), at the best s."""
    probability, variable, level, bound = _tail(w)
    need(any(part.op == "exp" or (part.op == "pow" and part.args[1].free) for part in canonical(bound).walk()))
    event, s = probability.args[0], w.unused("s", "lambda", "r")
    if variable.op in ("max_over", "sup") and event.op[0] == "g":
        _union(w, probability, bound, s)
        return
    is_lower, is_two_sided = event.op[0] == "l", variable.op == "abs"
    need(not (is_lower and is_two_sided))
    variable = variable.args[0] if is_two_sided else -variable if is_lower else variable
    one_tail = make("P", event.with_args((variable, level))) if is_two_sided else probability
    level = w.tidy(-level) if is_lower else level
    for links, where in list(_generating_bounds(w, variable, s)):
        with w.optionally():
            w.say("Use Chernoff's method on the upper tail." if is_two_sided else "Use Chernoff's method.")
            best = _optimized(w, one_tail, variable, level, s, links, where)
            w.say("Substituting it gives")
            if not is_two_sided:
                w.close(probability, best, bound)
                return
            other, value = make("P", make("l" + event.op[1], variable, -level)), best[-1].term
            w.chain(one_tail, *best)
            w.grant(make("le", one_tail + other, 2 * value), make("le", other, value))
            w.say("The same argument for {} bounds the lower tail. By the union bound,", -variable)
            w.close(probability, [le(one_tail + other), le(2 * value)], bound)
            return
    raise Inapplicable


def _union(w: Working, probability: Node, bound: Node, s: Node) -> None:
    """The tail of a maximum, from that of each term."""
    (event,), (largest, level) = probability.args, probability.args[0].args
    (member, i, _), n = largest.args, _count(largest)
    each = make("P", event.with_args((member, level)))
    for links, where in list(_generating_bounds(w, member, s)):
        with w.optionally():
            w.say("First bound the tail of one term, by Chernoff's method.")
            best = _optimized(w, each, member, level, s, links, where)
            w.say("Substituting it gives")
            w.chain(each, *best)
            total, value = make("sum", each, i, 1, n), w.product(n, best[-1].term)
            w.grant(make("le", probability, total))
            w.grant(make("le", total, value), make("le", each, best[-1].term))
            w.say("The maximum is this large only if some term is. By the union bound, which needs no independence,")
            w.close(probability, [le(total), le(value)], bound)
            return
    raise Inapplicable


def _count(largest: Node) -> Node:
    """The number of terms in a maximum."""
    _, i, indices = largest.args
    ends = [fact.args[1] for fact in indices.walk() if fact.op == "le" and fact.args[0] == i]
    need(len(ends) == 1)
    return ends[0]


def _optimized(
    w: Working, tail: Node, variable: Node, level: Node, s: Node, links: list[Link], where: Facts
) -> list[Link]:
    """The bound for each s, and then the best s. Returns the links from the tail to the best bound."""
    mgf, pull = make("E", make("exp", w.product(s, variable))), w.product(s, level)
    decay = make("exp", pull.args[0] if pull.op == "neg" else -pull)
    w.assume(*where)
    w.say("For any {}, Markov's inequality for {} gives", w.bounds(where)[0], mgf.args[0])
    raised = make("P", make("g" + tail.args[0].op[1], mgf.args[0], make("exp", pull)))
    w.chain(tail, eq(raised), le(w.product(decay, mgf)), if_finite=True)
    is_exact = all(link.sign == "eq" for link in links)
    known = [law.node for x in w.expanded(variable).free if (law := w.law(x))]
    if is_exact and len(links) == 1 == len(known):
        w.say("From the moment generating function of {},", known[0])
    elif len(links) == 1 and links[0].note.template:
        w.say("By {},", links[0].note)
        links = [links[0]._replace(note=Phrase())]
    else:
        w.say("The moment generating function " + ("is" if is_exact else "satisfies"))
    w.chain(mgf, *links, if_finite=True)
    logarithm = w.tidy(normal_forms.expand(make("log", w.expanded(links[-1].term)), w.region()))
    if not is_exact and links[0].term.op == "product":
        w.say("That is, {} is sub-Gaussian with the variance proxy {}.", variable, w.tidy(2 * logarithm / s**2))
    w.say("So {}, where", make("le", tail, make("exp", call(w.unused("psi", "h"), s))))
    best, least = _best(w, w.sum(logarithm, decay.args[0]), s, where)
    return [le(make("exp", best)), eq(make("exp", least))]


def hoeffding(w: Working) -> None:
    """For a claim that follows from Hoeffding's inequality, and is not that inequality itself."""
    probability, variable, level, bound = _tail(w)
    sides, s = 2 if variable.op == "abs" else 1, w.unused("s")
    split = required(_product_form(w, variable.args[0] if sides == 2 else variable, s))
    ends = required(_range(w, split[0]))
    member, u = next(part for part in split[0].walk() if part.op == "index"), w.unused("u")
    weight = derivative(substitute(split[0], {member: u}), u) / s
    exponent = w.tidy(-2 * level**2 / (split[2] * (weight * (ends[1] - ends[0])) ** 2))
    own = make("exp", exponent) if sides == 1 else 2 * make("exp", exponent)
    need(not w.are_equal(own, bound))
    w.say(
        "The {} are independent and lie in {}, so by Hoeffding's inequality", member, make("interval", *ends, name="[]")
    )
    w.show(make("le", probability, own))
    needed = make("ge", w.tidy(-exponent), make("log", w.tidy(sides / bound)))
    need(w.holds(needed))
    w.say("The hypothesis on {} gives {}, so", split[2], needed)
    w.chain(
        probability,
        le(own),
        le(make("exp", -needed.args[1]) if sides == 1 else 2 * make("exp", -needed.args[1])),
        eq(bound),
    )


def markov(w: Working) -> None:
    """Markov's inequality from an indicator, or Chebyshev's from Markov's."""
    probability, variable, level, bound = _tail(w)
    event = probability.args[0]
    need(event.op[0] == "g")
    if variable.op == "abs" and any(part.op == "Var" or part.value == 2 for part in bound.walk()):
        square = variable.args[0] ** 2
        w.say("This is Chebyshev's argument: apply Markov's inequality to the square.")
        moment = make("E", square)
        links = [eq(make("P", event.with_args((square, level**2)))), le(moment / level**2, "Markov's inequality")]
        with w.optionally():
            need((value := w.value(moment)).ops.isdisjoint(("E", "Var")) and random_in(w, moment))
            w.say("The mean of the square is")
            centred = w.holds(make("eq", make("E", variable.args[0]), 0))
            random = w.sum(*(part for part in terms(variable.args[0]) if random_in(w, part)))
            w.chain(moment, *([eq(make("Var", random))] if centred else []), eq(value), stop=",")
            w.say("so")
            links.append(eq(w.tidy(value / level**2)))
        w.close(probability, links, bound)
        return
    indicator = make("indicator", event)
    need(w.holds(make("eq", make("E", variable) / level, bound)))
    w.say("Since {} is not negative, it is at least {}. Take means:", variable, make("mul", level, indicator))
    w.chain(probability, eq(make("E", indicator)), le(make("E", variable) / level), eq(bound))


def weighted_tail(w: Working) -> None:
    """Mills' argument: beyond t the density is at most x/t times itself."""
    probability, variable, level, bound = _tail(w)
    need(probability.args[0].op[0] == "g" and variable.op == "sym" and w.is_evident(make("gt", level, 0)))
    one = density(w, variable, w.unused("x", "u"))
    need(not one.discrete and all(w.is_evident(fact, make("gt", one.x, level)) for fact in one.support))
    formula = w.tidy(one.formula)
    tail, weighted = (make("integral", f, one.x, level, INFINITY) for f in (formula, w.product(one.x / level, formula)))
    need(w.are_equal(value_of(w, weighted), bound))
    w.say("In the tail {}, so multiplying the density by this makes the integral larger:", make("ge", one.x / level, 1))
    links = [make("eq", *pair) for pair in pairwise((weighted, *evaluation(w, weighted).sides, bound))]
    w.lines(Line(chained(make("eq", probability, tail), make("le", tail, weighted), *links)))


def maximal_inequality(w: Working) -> None:
    """The mean of a maximum, from the generating function of one of its terms."""
    mean, bound = w.sides("le")
    need(mean.op == "E" and mean.args[0].op in ("max_over", "sup"))
    largest, s = mean.args[0], w.unused("s", "lambda", "r")
    member, i, _ = largest.args
    n, raised = _count(largest), make("exp", w.product(s, member))
    for links, where in list(_generating_bounds(w, substitute(member, {i: ONE}), s)):
        with w.optionally():
            w.assume(*where)
            w.say("Fix {}. The exponential is convex and increasing, so", where[0])
            w.chain(
                make("exp", w.product(s, mean)),
                le(make("E", make("exp", w.product(s, largest))), "Jensen's inequality"),
                le(make("sum", make("E", raised), i, 1, n), "a maximum is at most the sum"),
                Link(links[-1].sign, w.product(n, links[-1].term), links[-1].note),
                if_finite=True,
            )
            if links[-1].sign == "eq":
                w.say(
                    "The last step uses the moment generating function, {}.",
                    make("eq", make("E", raised), links[-1].term),
                )
            w.say(
                "Taking logarithms and dividing by {} gives {}, where",
                s,
                make("le", mean, call(w.unused("psi", "h"), s)),
            )
            each = normal_forms.expand(make("log", links[-1].term) / s, w.region(*where))
            best, least = _best(w, make("log", n) / s + w.tidy(each, *where), s, where)
            w.say("With this choice,")
            w.chain(best, eq(least), eq(bound) if w.are_equal(least, bound) else le(bound), stop=",")
            w.say("and so")
            w.show(w.claim)
            return
    raise Inapplicable
