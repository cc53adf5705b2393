"""The lines of a calculation that find a mean or a probability."""

from __future__ import annotations

from symverify.calculation.sample_terms import rank_of
from symverify.core.algebra import canonical, factors, split_coefficient, terms
from symverify.core.logic import negation
from symverify.core.parts import outermost, replaced
from symverify.core.proof import Proof, framed, say
from symverify.prover import normal_forms
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods import regions
from symverify.solutions.methods.densities import combination, density, model_of
from symverify.solutions.methods.evaluations import OPERATORS, neat, range_of
from symverify.solutions.methods.integration_methods import evaluation
from symverify.solutions.methods.teller import Teller, by_methods, sides_of
from symverify.solutions.methods.working import Working, dotted, need
from symverify.stats.customary import cost
from symverify.syntax.tree import INEQUALITIES, INFINITY, ONE, ZERO, Node, make, num, substitute, sym


def tell_moment_by_density(teller: Teller, step: Proof) -> None:
    mean, value = step.statement.args
    for variable, (x, formula, support) in teller.known.items():
        if variable in mean.walk():
            low, high = (
                next((c.args[1] for c in support if c.op == op), end)
                for op, end in (("gt", -INFINITY), ("lt", INFINITY))
            )
            body = teller.w.tidy(replaced(mean.args[0], {variable: x}) * formula, *support)
            lead = say("Likewise" if teller.role == step.name else "Integrate against this density:")
            teller.line(step, lead, [mean, make("integral", body, x, low, high), value])
            return
    teller.w.told.discard(step.statement)
    teller.moments([step])


def tell_mean(teller: Teller, step: Proof) -> None:
    w, sides = teller.w, sides_of(step.statement)
    if teller.role == step.name:
        lead = say("Likewise")
    elif step.name != "sum":
        lead = say("Integrate against the density:")
    elif sides[0].op == "E" and sides[0] != w.claim.args[0] and sides[0].size < 6:
        lead = say("For {}, sum over the possible values:", sides[0])
    else:
        lead = say("Sum over the possible values:")
    if sides[0].op == "P" and regions.is_double(sides[1]):
        tell_plane(teller, step, sides)
        return
    if sides[0].op == "E" and not evaluation(w, neat(w, sides[1])).sides:
        with w.optionally():
            _tell_by_known_means(teller, sides[0], sides[-1])
            return
    if sides[1].op == "add" and all(part.op == "integral" for part in sides[1].args):
        starts = {canonical(part.args[2]) for part in sides[1].args}
        ends = [part.args for part in sides[1].args if canonical(part.args[3]) in starts]
        cuts = listed([make("eq", x, w.tidy(end)) for _, x, _, end in ends])
        lead = framed("Integrate against the density, separately on each side of ", cuts, ":") if ends else lead
    elif sides[1].op in OPERATORS:
        with w.optionally():
            sides[1:1] = [_as_defined(w, sides[0], sides[1])]
            w.say("{}", lead)
            later = [neat(w, side) for side in sides[2:-1]]
            if cost(later[0]) > cost(sides[1]) - 1:
                del later[0]
            teller.chain([sides[0], sides[1], *later, sides[-1]], teller.where(step), True)
            return
    if sides[0].op == "E" and sides[0].size > 14 and w.claim.args[0].op == "call":
        sides[0] = w.claim.args[0] if w.claim.args[0].args[0] == sym("Fisher") else sides[0]
    teller.line(step, lead, sides)


def _tell_by_known_means(teller: Teller, mean: Node, value: Node) -> None:
    """A combination of powers and exponentials of one variable with a named law."""
    w = teller.w
    laws = {x: law for x in w.expanded(mean).free if (law := w.law(x))}
    need(len(laws) == 1 and mean.ops.isdisjoint(("given", "index")))
    (x,), weights = laws, dict[Node, Node]()
    for part in terms(normal_forms.expand(w.expanded(mean.args[0]), w.region())):
        own = normal_forms.simplify(part / substitute(part, {x: ZERO}), w.region()) if "exp" in part.ops else part
        function = w.tidy(make("mul", 1, *(f for f in factors(canonical(own)) if x in f.free)))
        need(function.op == "exp" or function.ops <= {"sym", "num", "pow"})
        key = ONE if function == ONE else make("E", function)
        weights[key] = w.tidy(weights.get(key, ZERO) + normal_forms.simplify(part / function, w.region()))
    values = {key: w.value(key) for key in weights if key != ONE}
    linear = combination(w, weights)
    need(linear != mean and w.are_equal(replaced(linear, values), value))
    source = "moment generating function" if "exp" in linear.ops else "moments"
    w.say(f"From the known {source} of {{}},", laws[x].node)
    w.lines(*(Line(make("eq", *pair)) for pair in values.items()))
    w.say("By linearity,")
    teller.chain([mean, linear, value], tidied=True)


def tell_plane(teller: Teller, step: Proof, sides: list[Node]) -> None:
    """The probability of an event in two variables, which is the side before the first double integral."""
    w, place = teller.w, next(k for k, side in enumerate(sides) if regions.is_double(side))
    with w.optionally():
        lead, steps = regions.conditioned(w, sides[place - 1], sides[-1])
        w.say("{}", lead)
        teller.chain([*sides[:place], *steps, sides[-1]], teller.where(step), True)
        return
    if len(terms(sides[place])) > 2 and sides[place - 1].args[0].op in INEQUALITIES:
        with w.optionally():
            other = make("P", negation(sides[place - 1].args[0]))
            lines = [own for own in by_methods(w, other).walk() if own.name == "integral"]
            need(len(lines) == 1 and len(terms((rest := sides_of(lines[0].statement))[1])) < len(terms(sides[place])))
            w.say("The complement is simpler.")
            teller.line(step, regions.described(w, rest[1]), rest)
            teller.line(step, say("So"), [*sides[:place], w.sum(ONE, -other), sides[-1]])
            return
    teller.line(step, regions.described(w, sides[place]), sides)


def tell_quotient(teller: Teller, step: Proof) -> None:
    w, sides = teller.w, sides_of(step.statement)
    if len(sides) > 2 and sides[1].op == "div" and "div" in w.tidy(sides[1].args[1]).op:
        del sides[1]
    kind = "probability" if sides[0].op == "P" else "density"
    teller.line(step, say(f"The conditional {kind} is the joint {kind} divided by this:"), sides)


def tell_evidence(teller: Teller, step: Proof) -> None:
    is_density = sides_of(step.statement)[0].op == "call"
    teller.line(step, say(f"First find the {'marginal density' if is_density else 'probability of the condition'}:"))


def tell_linearity(teller: Teller, step: Proof) -> None:
    w, (mean, value) = teller.w, step.statement.args
    parts = dict(map(_weighted, terms(normal_forms.expand(mean.args[0], w.region())))) if mean.op == "E" else {}
    known = {canonical(first.args[0]): first for first in teller.values if first.op == "E" and "given" not in first.ops}
    if not parts or not parts.keys() <= {ONE, *known}:
        teller.line(step)
        return
    means = combination(w, {known.get(part, ONE): w.tidy(weight) for part, weight in parts.items()})
    teller.w.say("By linearity,")
    teller.chain([mean, means, replaced(means, teller.values), value], tidied=True)


def _as_defined(w: Working, mean: Node, operator: Node) -> Node:
    """The operator with the function and the density side by side."""
    need(mean.op == "E" and "given" not in mean.ops)
    model, x = model_of(w), operator.args[1]
    atoms = list(outermost(mean, ("index",))) or [part for part in mean.free if model.factor_of(part)]
    need(not any(map(rank_of, atoms)))
    need(len(set(atoms)) == 1)
    body = dotted(replaced(mean.args[0], {atoms[0]: x}), density(w, atoms[0], x).formula)
    need(mean.size < 12 and w.are_equal(body, operator.args[0], *range_of(operator)))
    return operator.with_args((body, *operator.args[1:]))


def _weighted(term: Node) -> tuple[Node, Node]:
    weight, rest = split_coefficient(term)
    return rest, num(weight)
