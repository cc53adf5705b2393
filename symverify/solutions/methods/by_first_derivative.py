"""The least or greatest value of a function of one variable, from its derivative."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from symverify.core.algebra import canonical, factors, split_coefficient, terms
from symverify.core.derivative import derivative
from symverify.core.logic import elementary
from symverify.core.parts import branches_of, by_branches, chained, outermost
from symverify.core.proof import say
from symverify.prover import normal_forms
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods.calculations import justify
from symverify.solutions.methods.curves import Curve, Piece
from symverify.solutions.methods.densities import by_terms_first, combination, termwise_derivative
from symverify.solutions.methods.evaluations import neat
from symverify.solutions.methods.moment_methods import by_density
from symverify.solutions.methods.variations import solved_for
from symverify.solutions.methods.working import Working, call, eq, need
from symverify.solutions.wording import bounded
from symverify.stats.customary import cost
from symverify.syntax.tree import (
    EXTREMA,
    INEQUALITIES,
    ONE,
    ZERO,
    Facts,
    Node,
    all_of,
    any_of,
    conjuncts,
    make,
    num,
    substitute,
    sym,
)

_LONG = 5
_LONGEST_VALUE = 60


def derivative_test(w: Working) -> None:
    extremum, _ = w.sides("eq")
    need(extremum.op in EXTREMA)
    body, x, domain = extremum.args
    is_least = extremum.op in ("inf", "min_over", "argmin")
    if body.op == "call" and body.args[1:] == (x,) and w.expanded(body) != body:
        f, body = body.args[0], w.expanded(body)
    else:
        f = w.unused("R", "h") if is_least and "call" not in body.ops else w.unused("h", "g")
        w.say("Let {}.", w.define(call(f, x), body))
    body = _closed(w, f, body, x, domain)
    curve, value = Curve(w, body, x, domain), w.answer()
    if curve.kinks:
        need(is_least)
        by_cases = _at_kinks(w, curve, f, extremum.op == "argmin")
        if value.op == "piecewise" and w.verdict.value is not None and w.holds(make("eq", by_cases, value)):
            value = by_cases if extremum.op == "argmin" else _as_minimum(w, by_cases)
    else:
        point = _stationary_point(w, curve, f, is_least)
        if not extremum.op.startswith("arg"):
            w.say("The {} value is".format("least" if is_least else "greatest"))
            there = substitute(body, {x: w.expanded(point)})
            is_telling = there.op == "add" and cost(w.answer()) + 2 < cost(neat(w, there)) < _LONGEST_VALUE
            steps = [eq(neat(w, there))] if is_telling else []
            w.chain(_named(extremum, f), eq(call(f, point)), *steps, eq(w.answer()))
            return
    w.say("Hence")
    w.lines(Line(make("eq", _named(extremum, f), value)))


def _named(extremum: Node, f: Node) -> Node:
    return extremum.with_args((call(f, extremum.args[1]), *extremum.args[1:]))


def _closed(w: Working, f: Node, body: Node, x: Node, domain: Node) -> Node:
    """The function with its means worked out."""
    if body.ops.isdisjoint(("E", "Var", "P", "call")):
        return body
    value = w.value(body, domain)
    need(value.ops.isdisjoint(("E", "Var", "P", "call")))
    if value.op != "piecewise":
        for mean in dict.fromkeys(part for part in outermost(body, ("E", "Var", "P", "call")) if part.args[0] != f):
            with w.optionally():
                justify(w, mean, domain)
        w.say("So")
    with w.optionally():
        need(body.op == "E" and value.op == "piecewise")
        for branch, where in _branches(value):
            with w.optionally():
                by_density(w, body, call(f, x), branch, (*conjuncts(domain), *where), only_split=True)
        w.say("In all,")
    w.show(make("eq", call(f, x), value), given=[fact for fact in conjuncts(domain) if fact.op != "in"])
    return value


def _branches(value: Node) -> Iterator[tuple[Node, Facts]]:
    before: Facts = ()
    for branch, condition in branches_of(value):
        yield branch, conjuncts(*before, condition)
        before += (elementary(make("not", condition)),)


def _stationary_point(w: Working, curve: Curve, f: Node, is_least: bool) -> Node:
    (piece,), x = curve.pieces, curve.x
    if _is_product_of_powers(piece.body, x) and w.is_evident(make("gt", piece.body, 0), *piece.where):
        logarithm = w.tidy(normal_forms.expand(make("log", piece.body), w.region(*piece.where)), *piece.where)
        w.say("The logarithm is increasing, so work with")
        g = w.unused("ell", "g")
        need(w.holds(make("eq", make("log", call(f, x)), logarithm), *piece.where))
        definition = w.define(call(g, x), logarithm)
        w.state(definition)
        f, piece = g, Piece(piece.where, logarithm, w.tidy(derivative(logarithm, x), *piece.where))
    inside = [z for z in curve.zeros(piece) if all(w.holds(substitute(fact, {x: z})) for fact in piece.where)]
    need(len(set(map(canonical, inside))) == 1)
    w.say("Differentiate:")
    w.chain(call(f, x, 1), *by_terms_first(w, piece.body, piece.deriv, x, *piece.where), given=piece.where)
    point = solved(w, piece, x, inside[0])
    if piece.where:
        need(w.holds(all_of(substitute(fact, {x: inside[0]}) for fact in piece.where)))
        bounds = listed(w.bounds(substitute(fact, {x: point}) for fact in piece.where))
        reasons = [
            fact for fact in w.verdict.facts if fact.op in INEQUALITIES and frozenset() < fact.free <= inside[0].free
        ]
        reasons = [fact for fact in reasons if len(fact.free) > 1]
        if reasons:
            w.say("This point satisfies {}, because {}.", bounds, listed(reasons))
        else:
            w.say("This point satisfies {}.", bounds)
    curvature = w.simplified(derivative(piece.deriv, x), *piece.where)
    sign, shape, kind = ("gt", "convex", "minimizer") if is_least else ("lt", "concave", "maximizer")
    by_terms = termwise_derivative(w, termwise_derivative(w, piece.body, x, *piece.where), x, *piece.where)
    forms = (form for form in (curvature, by_terms) if w.region(*piece.where).shows(canonical(make(sign, form, 0))))
    curvature = next(forms, curvature)
    if curvature.size < 45 and w.is_evident(make(sign, curvature, 0), *piece.where):
        w.say("The second derivative is")
        w.show(chained(make("eq", call(f, x, 2), curvature), make(sign, curvature, 0)), given=piece.where, stop=",")
        w.say(f"so {{}} is strictly {shape}, and this point is its only global {kind}.", f)
        return point
    turned = curve if is_least else Curve(w, -piece.body, x, all_of(curve.domain))
    need(turned.falls_then_rises(inside[0]))
    before, after = ("negative", "positive") if is_least else ("positive", "negative")
    w.say(f"The derivative is {before} below this point and {after} above it, so it is the only global {kind}.")
    return point


def _is_product_of_powers(body: Node, x: Node) -> bool:
    parts = [part for part in factors(canonical(body)) if x in part.free]
    return len(parts) > 1 and any(p.op == "exp" or (p.op == "pow" and p.args[1].op != "num") for p in parts)


def solved(w: Working, piece: Piece, x: Node, root: Node) -> Node:
    """It shows where the derivative is zero, and returns that point, under a name if it is long."""
    need(w.holds(make("iff", make("eq", piece.deriv, 0), make("eq", x, root)), *piece.where))
    step = _isolated(w, piece, x)
    w.say("Setting the derivative to zero gives" + (" {}, whose solution is" if step else ""), *step)
    star = sym(f"{x.name}^*")
    known = make("define", star, root)
    is_named = any(fact.op == "define" and fact.args[0] == star for fact in w.facts)
    need(not is_named or w.are_equal(star, root))
    if not is_named and (root.size < _LONG or star in w.claim.free or any(star in f.free for f in w.facts)):
        w.say("{}.", make("eq", x, root))
        return root
    w.state(known if is_named else w.define(star, root))
    return star


def _isolated(w: Working, piece: Piece, x: Node) -> tuple[Node, ...]:
    """An equation such as exp(2x) = c, on the way to the zero."""
    region = w.region(*piece.where)
    tops = [base for base, k in normal_forms.factored(piece.deriv, region).powers if k > 0 and x in base.free]
    tops = [top for top in tops if top.op == "add"]
    kernels = {part for top in tops for term in terms(top) for part in factors(term) if x in part.free}
    if len(tops) != 1 or len(kernels) != 1 or x in kernels:
        return ()
    (kernel,) = kernels
    constant = make("add", 0, *(term for term in terms(tops[0]) if x not in term.free))
    level = w.tidy(normal_forms.simplify(-constant * kernel / (tops[0] - constant), region))
    equation = make("eq", w.tidy(kernel), level)
    return (equation,) if w.holds(make("iff", make("eq", piece.deriv, 0), equation), *piece.where) else ()


def _at_kinks(w: Working, curve: Curve, f: Node, wants_point: bool) -> Node:
    """A convex function is least where its slope is zero, or at a kink where the slope changes sign.

    Returns that point, or the value there, case by case.
    """
    x, pieces = curve.x, curve.pieces
    derivs = [
        (curve.at(left.deriv, kink), curve.at(right.deriv, kink))
        for kink, (left, right) in zip(curve.kinks, pairwise(pieces), strict=True)
    ]
    need(all(w.is_evident(make("le", *pair)) for pair in derivs))
    need(all(w.is_evident(make("ge", derivative(piece.deriv, x), 0), *piece.where) for piece in pieces))
    if curve.body.op == "piecewise":
        w.say("The function is continuous, with the derivative")
    else:
        cuts = listed([make("eq", x, kink) for kink in curve.kinks])
        w.say("The function is continuous, and its formula changes at {}:", cuts)
        w.lines(*(w.line(call(f, x), eq(_by_powers(w, piece.body, x)), given=piece.where) for piece in pieces))
        w.say("Its derivative is")
    w.lines(*(w.line(call(f, x, 1), eq(piece.deriv), given=piece.where) for piece in pieces))
    w.say("The derivative never decreases, so {} is convex.", f)
    cases = [
        (z, _in_piece(w, curve, piece, z), say("the derivative is zero"))
        for piece in pieces
        for z in curve.zeros(piece)
    ]
    for kink, (left, right) in zip(curve.kinks, derivs, strict=True):
        jump = say("the derivative jumps over 0, from {} to {},", left, right)
        cases.append((kink, _conditions(w, make("le", left, 0), make("ge", right, 0)), jump))
    possible = [(point, where, why) for point, where, why in cases if where is not None]
    need(possible and w.holds(any_of(all_of(where) for _, where, _ in possible)))
    w.say("It is therefore least where its derivative is zero or jumps over 0.")
    branches = []
    for point, where, why in possible:
        piece = next((p for p in pieces if point in curve.zeros(p)), None)
        if not where and piece is not None and point not in curve.kinks:
            point = solved(w, piece, x, point)
        elif where:
            w.paragraph()
            w.say("If {}, {} at {}.", listed(bounded(where)), why, make("eq", x, point))
        else:
            w.say("Here {} at {}.", why, make("eq", x, point))
        body = (piece or pieces[curve.kinks.index(point)]).body
        branches.append((point if wants_point else curve.at(body, point), all_of(bounded(where))))
        if not wants_point:
            w.say("The value there is")
            w.show(make("eq", call(f, point), curve.at(body, point)), given=() if point in curve.kinks else where)
    if possible[1:]:
        w.paragraph()
    return by_branches(branches)


def _by_powers(w: Working, term: Node, x: Node) -> Node:
    """A straight line as its intercept plus its slope times x, unless it is a product."""
    weights = normal_forms.coefficients(term, x, w.region()) or []
    if term.op != "add" or len(weights) != 2:
        return term
    return combination(w, {part: w.tidy(c) for part, c in zip((ONE, x), weights, strict=True) if c != ZERO})


def _as_minimum(w: Working, cases: Node) -> Node:
    values = [value for value, _ in branches_of(cases)]
    weight = num(split_coefficient(canonical(values[0]))[0])
    forms = make("min", *values), w.product(weight, make("min", *(w.tidy(value / weight) for value in values)))
    least = min(forms, key=cost) if weight.value > 0 else forms[0]
    return least if w.holds(make("eq", least, cases)) else cases


def _in_piece(w: Working, curve: Curve, piece: Piece, point: Node) -> Facts | None:
    return _conditions(w, *(substitute(fact, {curve.x: point}) for fact in piece.where))


def _conditions(w: Working, *relations: Node) -> Facts | None:
    """Those that are not sure to hold, each solved for a letter where it is linear. None if one is sure to fail."""
    if any(w.is_evident(make("not", relation)) for relation in relations):
        return None
    return tuple(_for_a_letter(w, relation) for relation in relations if not w.is_evident(relation))


def _for_a_letter(w: Working, relation: Node) -> Node:
    return solved_for(w, relation, *sorted(relation.free, key=lambda x: (w.is_evident(make("ge", x, 0)), x.name)))
