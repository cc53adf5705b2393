"""Likelihoods: their maximum, their information, and the posterior that they give."""

from __future__ import annotations

import re

from symverify.calculation.sample_terms import rank_of
from symverify.core import method_rules as rules
from symverify.core.algebra import terms
from symverify.core.derivative import derivative
from symverify.core.named_laws import law_of
from symverify.core.parts import ascending, chained, free_in, made_weak, outermost, replaced, subterms
from symverify.core.proof import Proof
from symverify.prover import normal_forms
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods.densities import (
    Density,
    combination,
    density,
    kernel,
    logarithm,
    model_of,
    termwise_derivative,
)
from symverify.solutions.methods.working import Working, call, dotted, need, required
from symverify.solutions.problems import estimator
from symverify.stats.customary import cost
from symverify.syntax.tree import ONE, ZERO, Facts, Node, conjuncts, make, substitute, sym

_PEOPLE = ("Bernoulli", "Cauchy", "Gumbel", "Laplace", "Pareto", "Poisson", "Rayleigh", "Weibull")


def lines_of(proof: Proof, role: str) -> list[Proof]:
    return [step for step in proof.premises if isinstance(step.rule, rules.Line) and step.rule.role == role]


def name_the_mean(w: Working, term: Node) -> None:
    if named := _mean_names(w, term):
        w.say("Write {}.", listed(named))


def _mean_names(w: Working, term: Node) -> list[Node]:
    """A definition for the mean of each sample whose sum is in the term, unless that has a name."""
    definitions = []
    for total in dict.fromkeys(outermost(term, ("sum",))):
        member, n = total.args[0], total.args[3]
        mean = make("mul", 1 / n, total)
        if member.op == "index" and w.name_of(mean) is None:
            definitions.append(w.define(w.unused(rf"\bar{{{member.args[0].name}}}"), mean))
    return definitions


def _log_likelihood(w: Working, product: Node, member: Node, one: Density) -> Node:
    _, i, low, n = product.args
    weights = logarithm(w, one.formula, one.x, *one.support)
    constant = {ONE: w.tidy(n * weights.pop(ONE))} if ONE in weights else {}

    def total(function: Node) -> Node:
        if function.op == "add":
            return w.sum(*map(total, function.args))
        if function.op == "neg":
            return -total(function.args[0])
        if one.x not in function.free:
            return w.tidy(n * function)
        return make("sum", substitute(function, {one.x: member}), i, low, n)

    return combination(w, constant | {total(function): weight for function, weight in weights.items()})


def maximum_likelihood(w: Working, proof: Proof) -> None:
    need(not lines_of(proof, "cases"))
    name, function = _likelihood(w, proof)
    turns, (sought, value) = lines_of(proof, "derivative"), proof.statement.args
    points: dict[Node, Node] = {}
    for turn in turns:
        x, known = conjuncts(turn.statement)[0].args[0].args[1], conjuncts(turn.statement)[-1].args[1]
        following = proof.premises[proof.premises.index(turn) + 1]
        deriv = _derivative(w, function, x, known, turn.given)
        if turns[1:]:
            w.say("Put this in, and maximize over {}:" if points else "First maximize over {}:", x)
        else:
            w.say("Its derivative, the score, is")
        written = Node("derivative", (name, x), style="partial") if turns[1:] else call(name.args[0], x, 1)
        if isinstance(following.rule, rules.Line) and following.rule.role == "boundary":
            points[x] = w.tidy(following.rule.terms[0].args[1])
            _on_the_boundary(w, make("eq", written, deriv), following.statement.op, make("eq", x, points[x]))
        else:
            w.lines(Line(make("eq", written, deriv)))
            named = _mean_names(w, following.statement.args[1].args[1])
            points[x] = _with_squares(w, following.statement.args[1].args[1], function, x)
            if w.claim.args[0] == call(sym("MLE"), x) and turn is turns[-1]:
                points[x] = min(points[x], w.answer(), key=cost)
            if named:
                w.say("Setting this to zero gives {}, where {}.", make("eq", x, points[x]), listed(named))
            else:
                w.say("Setting this to zero gives {}.", make("eq", x, points[x]))
            _why_a_maximum(w, function, x, points[x], None if turns[1:] else call(name.args[0], x, 2))
        function, name = (substitute(term, {x: points[x]}) for term in (function, name))
    for step in lines_of(proof, "existence"):
        w.say("This needs {}; otherwise the likelihood has no maximum.", _proviso(w, step.statement, points[x]))
    if sought.args[1] not in points and len(sought.args) == 2:
        w.say("The estimator of a function of the parameter is that function of its estimator.")
    w.say("So the maximum likelihood estimator is")
    is_stated = sought == w.claim.args[0] and w.verdict.value is None
    found = points[x] if sought.args[1:] == (x,) else w.tidy(value)
    w.conclude(estimator(sought), found, *([w.answer()] if is_stated else []))


def _likelihood(w: Working, proof: Proof) -> tuple[Node, Node]:
    """Returns the name of the log-likelihood, and its formula."""
    (start,), (logged,) = lines_of(proof, "likelihood"), lines_of(proof, "log-likelihood")
    (name, product), ell = start.statement.args, logged.statement.args[0]
    head = model_of(w).samples[0].head if product.op == "product" else _observed(w, name)
    one = density(w, head, w.unused("x", "k", "y", "z"))
    member = make("index", head, product.args[1]) if product.op == "product" else head
    each = substitute(one.formula, {one.x: member})
    if start.given:
        support = listed(w.bounds(map(made_weak, one.support)))
        w.say(f"The {one.word} is {{}} for {{}}, and 0 elsewhere.", one.formula, support)
        for x in dict.fromkeys(x for x in subterms(*start.given) if rank_of(x) is not None):
            w.say(f"Write {{}} for the {'least' if rank_of(x) == ONE else 'largest'} observation.", x)
        w.say("The likelihood is 0 unless {}, and then it is", listed(start.given))
    else:
        if one.law is not None:
            w.say(f"The {one.word} of {{}} at {{}} is {{}}.", one.law.node, one.x, one.formula)
        w.say("The likelihood is" if member == head else "The observations are independent, so the likelihood is")
    if member == head:
        function = substitute(combination(w, logarithm(w, one.formula, one.x, *one.support)), {one.x: head})
    else:
        each, function = product.with_args((each, *product.args[1:])), _log_likelihood(w, product, member, one)
    if start.given and one.x not in one.formula.free:
        each = w.tidy(one.formula ** product.args[3]) if product.op == "product" else each
    w.state(w.define(name, each))
    w.say("Its logarithm is")
    w.state(w.define(ell, function))
    return ell, function


def _observed(w: Working, likelihood: Node) -> Node:
    """The one variable whose law has these parameters."""
    found = [own.names[0] for own in model_of(w).factors if not free_in(*own.formulas).isdisjoint(likelihood.args[1:])]
    need(len(found) == 1)
    return found[0]


def _on_the_boundary(w: Working, deriv: Node, sign: str, point: Node) -> None:
    w.lines(Line(chained(deriv, make(sign, deriv.args[1], ZERO))), stop=",")
    way, end = ("decreases", "least") if sign == "lt" else ("increases", "greatest")
    w.say(f"so the likelihood {way} in {{}}.", point.args[0])
    w.say(f"It is largest on the boundary, at the {end} value allowed: {{}}.", point)


def _proviso(w: Working, proviso: Node, point: Node) -> Node:
    """As a condition on the estimator, if it is one."""
    sides = [side for side in proviso.args if side != ZERO]
    sizes = [ONE, *(total.args[3] for total in outermost(proviso, ("sum",)))]
    is_positivity = len(sides) == 1 and proviso.op in ("lt", "gt") and ascending(proviso)[0] == ZERO
    if is_positivity and any(w.holds(make("eq", sides[0], size * point)) for size in sizes):
        return make("gt", point, 0)
    return w.tidy(proviso)


def _derivative(w: Working, function: Node, x: Node, known: Node, given: Facts) -> Node:
    """Term by term, which the proof's own derivative must confirm."""
    own = termwise_derivative(w, function, x)
    if any(x in part.free for part in outermost(own, ("sum",))):
        return w.tidy(known)
    return own if w.holds(make("eq", own, known), *(fact for fact in given if "sum" not in fact.ops)) else w.tidy(known)


def _with_squares(w: Working, point: Node, function: Node, x: Node) -> Node:
    """The point, as the mean of a sum in the log-likelihood if it is one."""
    means = (make("mul", 1 / total.args[3], total) for total in outermost(function, ("sum",)) if x not in total.free)
    forms = [w.tidy(point), *(mean for mean in means if w.holds(make("eq", mean, point)))]
    return min(forms, key=cost)


def _why_a_maximum(w: Working, function: Node, x: Node, point: Node, name: Node | None) -> None:
    """The proof has shown the signs of the score, and concavity is told instead where it is plain."""
    curvature = termwise_derivative(w, termwise_derivative(w, function, x), x)
    if name is not None and w.holds(make("le", curvature, 0)):
        w.say("The second derivative {} is negative,", make("eq", name, curvature))
        w.say("so the log-likelihood is concave and this point is its global maximum.")
        return
    with w.optionally():
        sign_change(w, termwise_derivative(w, function, x), x, "maximum", point=point)
        return
    w.say("The derivative is positive below this point and negative above it, so this is the maximum.")


def sign_change(w: Working, deriv: Node, x: Node, kind: str, *given: Node, point: Node | None = None) -> None:
    """Why a stationary point is a maximum or a minimum: the derivative is a positive factor times a monotone one."""
    sign, trend, turn = ("lt", "decreasing", "positive to negative")
    if kind == "minimum":
        sign, trend, turn = "gt", "increasing", "negative to positive"
    sums = {total: w.unused(f"S_{k}") for k, total in enumerate(dict.fromkeys(outermost(w.expanded(deriv), ("sum",))))}
    plain = replaced(w.expanded(deriv), sums)
    if point is None:
        weight = required(
            next((c for c in (ONE, 1 / x) if w.is_evident(make(sign, derivative(plain / c, x), 0), *given)), None)
        )
        factor = w.tidy(normal_forms.expand(plain / weight, w.region(*given)), *given)
    else:
        factor = w.sum(point, -x)
        weight = normal_forms.simplify(plain / replaced(w.expanded(factor), sums), w.region(*given))
        need(not sums or weight.free.isdisjoint(sums.values()))
        need(weight != ONE and plain != factor)
    need(w.is_evident(make("gt", weight, 0), *given))
    if weight == ONE:
        w.say(f"The derivative is {trend} in {{}},", x)
    else:
        w.say("The derivative can be written as")
        w.lines(Line(w.product(w.tidy(weight), factor)), checked=False)
        w.say(f"The first factor is positive and the second is {trend} in {{}},", x)
    w.say(f"so the derivative changes sign from {turn}, and this point is the global {kind}.")


def information(w: Working, proof: Proof) -> Node:
    """Of one parameter. Returns minus the derivative of the score at the first observation, or 0 if that is no help."""
    sought, samples = proof.statement.args[0], model_of(w).samples
    need(len(sought.args) == 2 and sought.args[1].op == "sym" and samples)
    theta, head = sought.args[1], samples[0].head
    one = density(w, head, w.unused("x", "y"))
    need("abs" not in one.formula.ops)
    function, ell = combination(w, logarithm(w, one.formula, one.x, *one.support)), w.unused("ell", "g")
    w.say(f"The logarithm of the {one.word} at {{}} is", one.x)
    w.state(w.define(call(ell, theta), function))
    score = termwise_derivative(w, function, theta)
    w.say("Its derivative, the score, is")
    name = w.wording.names.setdefault(sought, call(w.unused("I", "J"), theta))
    w.lines(Line(make("eq", call(ell, theta, 1), score)))
    curvature = termwise_derivative(w, score, theta)
    weights = normal_forms.coefficients(curvature, one.x, w.region(*one.support))
    if weights is None:
        w.say("The Fisher information {} is the expected square of the score.", name)
        return ZERO
    first = make("index", head, 1)
    w.say("Differentiate again:")
    w.lines(Line(make("eq", call(ell, theta, 2), curvature)))
    w.say("The Fisher information {} is minus the expectation of this at {}.", name, make("eq", one.x, first))
    return substitute(
        w.sum(*(part.args[0] if part.op == "neg" else -part for part in terms(curvature))), {one.x: first}
    )


def posterior(w: Working, proof: Proof) -> bool:
    """Up to the kernel of the posterior. Returns whether its law has been named."""
    need(isinstance(proof.rule, rules.BayesRule) and len(products := lines_of(proof, "prior times likelihood")) == 1)
    step, model = products[0], model_of(w)
    written, shape = conjuncts(step.statement)[0].args[0], conjuncts(step.statement)[-1].args[1]
    variable = proof.rule.subject if isinstance(proof.rule, rules.Method) else ZERO
    at = written.args[1]
    theta, seen = (at.args[0], at.args[1:]) if at.op == "given" else (at, ())
    prior, p, name = density(w, variable, theta), w.unused("p", "f", "q"), w.unused("L", "K")
    if pooled := lines_of(proof, "likelihood kernel"):
        product, short = pooled[0].statement.args
        one = density(w, model.samples[0].head, make("index", model.samples[0].head, product.args[1]))
        whole = product.with_args((substitute(one.formula, {variable: theta}), *product.args[1:]))
        short, support = _merged(w, short, theta), pooled[0].given
        data = written.args[0].args[1].args[1:]
    else:
        children = [factor.names[0] for factor in model.factors if factor.parents == (variable,)]
        need(len(children) == 1 == len(seen))
        one, data = density(w, children[0], seen[0]), seen
        whole = substitute(one.formula, {variable: theta})
        short = kernel(w, whole, theta)
        support = tuple(substitute(c, {variable: theta}) for c in one.support if variable in c.free)
    before = kernel(w, prior.formula, theta)
    law = law_of(proof.statement.args[1]) if proof.statement.op == "sim" else None
    after = kernel(w, density(w, law.node, theta).formula, theta) if law else w.tidy(shape)
    for form in (w.product(before, short), after):
        need(w.are_equal(derivative(form, theta) / form, derivative(shape, theta) / shape, *step.given))
    if w.blocks:
        w.paragraph()
    w.say(*(("Suppose that {} is observed.", make("eq", children[0], seen[0])) if not pooled else ("",)))
    w.say("As functions of {}, the prior density and the likelihood are", theta)
    likelihood = chained(make("eq", call(name, theta), whole), make("propto", whole, short))
    w.lines(
        Line(make("propto", call(p, theta), before)),
        Line(likelihood if not w.are_equal(whole, short) else likelihood.args[0], given=support),
        checked=False,
    )
    w.say("By Bayes' rule the posterior is proportional to their product,")
    start, product = call(p, make("given", theta, *data)), dotted(before, short) if before != ONE else short
    is_normal = law is not None and law.node.name == "Normal"
    links = [make("propto", start, product)]
    if not is_normal and product != after:
        links.append(make("eq" if w.are_equal(product, after, *step.given) else "propto", product, after))
    w.lines(Line(chained(*links), given=step.given), checked=False)
    if law is None:
        return False
    if is_normal:
        _completed_square(w, before, short, theta, law.node, start)
    else:
        w.say(f"This is the kernel of {family(law.node)} density, so")
    return True


def family(law: Node) -> str:
    """With its article: "an exponential", "a Poisson"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", law.name)
    words = words if law.name in _PEOPLE else words.lower()
    return f"{'an' if words[0] in 'aeio' else 'a'} {words}"


def _merged(w: Working, term: Node, theta: Node) -> Node:
    return w.tidy(term, make("gt", theta, 0)) if theta not in free_in(*w.facts) else w.tidy(term)


def _completed_square(w: Working, prior: Node, likelihood: Node, theta: Node, law: Node, start: Node) -> None:
    precisions, pulls = [], []
    for part in (prior, likelihood):
        deriv = normal_forms.simplify(derivative(part, theta) / part, w.region())
        precisions.append(w.tidy(-derivative(deriv, theta)))
        pulls.append(w.tidy(substitute(deriv, {theta: ZERO})))
    m, v = w.unused("m", "mu_n", "c"), w.unused("v", "tau_n", "u")
    precision, pull = w.sum(*precisions), w.sum(*pulls)
    need(w.are_equal(precision * law.args[1], ONE) and w.are_equal(pull * law.args[1], law.args[0]))
    name_the_mean(w, pull)
    pull = w.sum(*map(w.tidy, pulls))
    w.say("Multiply out the exponent, and keep only the terms with {} in them:", theta)
    exponent = w.sum(-w.product(theta**2 / 2, precision), w.product(theta, pull))
    w.lines(Line(make("propto", start, make("exp", exponent))), checked=False)
    w.say("This is quadratic in {}, and completing the square gives", theta)
    w.lines(Line(make("propto", start, make("exp", -((theta - m) ** 2 / (2 * v))))), stop=",", checked=False)
    w.say("where {} and {} are found by matching the coefficients of {} and of {}:", v, m, theta**2, theta)
    w.lines(Line(make("and", make("eq", 1 / v, precision), make("eq", m / v, pull))), checked=False)
    share = w.tidy(precisions[1] / precision)
    centres = [w.tidy(own / weight) for own, weight in zip(pulls, precisions, strict=True)]
    words = "So the precisions add, and the posterior mean {} is a weighted average: it gives the weight {} to {},"
    w.say(words + " and the rest to the prior mean {}. Hence", m, share, centres[1], centres[0])
