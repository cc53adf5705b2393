"""The lines of a calculation that find a law."""

from __future__ import annotations

from symverify.calculation.sample_terms import rank_of
from symverify.core.proof import Proof, say
from symverify.solutions.displays import Line
from symverify.solutions.methods import likelihood_methods, regions
from symverify.solutions.methods.densities import density, model_of
from symverify.solutions.methods.evaluations import OPERATORS, constants_first, range_of
from symverify.solutions.methods.teller import Teller, recognized, sides_of
from symverify.solutions.methods.told_means import tell_plane
from symverify.solutions.methods.working import call, dotted, need
from symverify.syntax.tree import ONE, Node, make, sym


def tell_cdf(teller: Teller, step: Proof) -> None:
    w, sides = teller.w, sides_of(step.statement)
    if len(sides) > 3 and sides[1].op == "P":
        if regions.is_double(sides[2]):
            w.say("First find the distribution function.")
            tell_plane(teller, step, sides)
            return
        with w.optionally():
            sides.insert(2, regions.solved_event(w, sides[1], sides[2]))
            if sides[3].args[0] == ONE:
                del sides[3]
            teller.line(step, say("First find the distribution function, by solving the inequality:"), sides)
            return
    teller.line(step)


def tell_named_law(teller: Teller, step: Proof) -> None:
    w, law = teller.w, step.statement.args[1]
    if (
        w.claim.op != "sim"
        and step.statement.args[0] == teller.subject
        and w.claim.args[0].op == "call"
        and w.claim.args[0].args[0].op == "index"
    ):
        return
    kind = "mass function" if teller.last and teller.last[0].op == "P" else "density"
    w.say("{}", recognized(w, law, kind))
    _tell_law(teller, step.statement)


def _tell_law(teller: Teller, statement: Node) -> None:
    w = teller.w
    is_claim = (
        w.claim.op == "sim"
        and w.claim.args[0].args[:1] in (statement.args[0].args[:1], ())
        and (w.claim.args[0].args or w.claim.args[0] == statement.args[0])
    )
    w.lines(Line(w.claim.with_args((w.claim.args[0], w.answer())) if is_claim else teller.tidied(statement)))
    w.is_concluded, teller.role = bool(is_claim), "named"


def tell_order_statistic(teller: Teller, step: Proof) -> None:
    sides = sides_of(step.statement)
    name = sides[0]
    if name.op == "call" and name.args[0].op == "index" and len(name.args) == 2:
        teller.known[name.args[0].args[1]] = (name.args[1], sides[-1], step.given)
    rank = rank_of(name.args[0].args[1]) if name.op == "call" and len(name.args) == 2 else None
    if step.name == "order statistic" and rank is not None:
        counts = teller.w.tidy(rank - 1), teller.w.tidy(model_of(teller.w).samples[0].size - rank)
        words = "For {} to lie at {}, one observation must be there, {} below it and {} above it. Counting the ways,"
        teller.w.say(words, name.args[0].args[1], name.args[1], *counts)
        teller.w.lines(Line(make("eq", name, constants_first(teller.w, sides[-1], name.args[1])), given=step.given))
        return
    slopes = [side for side in sides[1:-1][:1] if side.op == "derivative"]
    if not slopes and step.name == "derivative of cdf" and teller.last is not None and teller.last[0].op == "P":
        deriv = make("derivative", teller.last[1], name.args[1])
        slopes = [own for own in (deriv, -deriv) if teller.w.holds(make("eq", own, sides[-1]), *step.given)]
    teller.line(step, None, [sides[0], *slopes, sides[-1]])


def tell_posterior(teller: Teller, step: Proof) -> None:
    if likelihood_methods.posterior(teller.w, step):
        _tell_law(teller, step.statement)
    else:
        teller.steps([own for own in step.premises if own.name in ("normalizing constant", "posterior")])


def tell_convolution(teller: Teller, step: Proof) -> None:
    w, law = teller.w, step.statement.args[-1]
    parts = [x for x in w.expanded(teller.subject).free if w.law(x) is not None]
    if (
        step.statement.op == "sim"
        and law.name == "Normal"
        and all((own := w.law(x)) and own.node.name == "Normal" for x in parts)
    ):
        w.say("A sum of independent normal variables is normal, and their means and variances add:")
        _tell_law(teller, step.statement)
        return
    (first, *rest), summands = step.premises, w.expanded(teller.subject).args
    sides = sides_of(first.statement)
    need(len(summands) == 2 and set(summands) == set(parts) and sides[1].op in OPERATORS and not rest[1:])
    k, total = sides[1].args[1], sides[0].args[-1] if sides[0].op == "call" else sides[0].args[0].args[1]
    points = list(zip(summands, (k, total - k), strict=True))
    with w.supposing(*first.given):
        product = make("mul", *(density(w, x, point).formula for x, point in points))
        need(w.are_equal(product, sides[1].args[0], *range_of(sides[1])))
        names = (
            make("P", make("eq", *pair)) if sides[0].op == "P" else call(make("index", sym("f"), pair[0]), pair[1])
            for pair in points
        )
        sides.insert(1, sides[1].with_args((w.product(*names), *sides[1].args[1:])))
        teller.line(first, say("By independence, the law of the sum is a convolution. Work it out:"), sides)
    teller.steps(rest)


def tell_extreme(teller: Teller, step: Proof) -> None:
    """The least or the largest of independent variables."""
    w, term, (first, *rest) = teller.w, teller.w.expanded(teller.subject), step.premises
    need(term.op in ("min", "max") and first.name == "cdf" and all(part.op == "sym" for part in term.args))
    sides = sides_of(first.statement)
    y, op = sides[0].args[1], "gt" if term.op == "min" else "le"
    with w.supposing(*first.given):
        chances = [make("P", make(op, part, y)) for part in term.args]
        values = [w.value(chance) for chance in chances]
        whole = w.tidy(1 - sides[-1] if op == "gt" else sides[-1])
        need(w.are_equal(make("mul", *values), whole))
        extreme, verb = ("minimum", "exceeds") if op == "gt" else ("maximum", "is at most")
        w.say(f"The {extreme} {verb} {{}} exactly when that is so of each variable. By independence,", y)
        product = dotted(*values)
        teller.chain([make("P", make(op, teller.subject, y)), w.product(*chances), product, whole], first.given, True)
        teller.line(first, say("So the distribution function is"), [sides[0], sides[-1]])
    teller.steps(rest)
