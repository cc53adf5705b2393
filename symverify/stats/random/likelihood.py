"""The score, the information and the maximum of the likelihood."""

from functools import partial

from symverify.core.algebra import add, at, canonical, mul, negate
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.named_laws import POINT, Law
from symverify.core.parts import bundled, made_strict
from symverify.core.polynomials import assemble
from symverify.core.proof import say
from symverify.core.verdict import Verdict, conditional, undecided
from symverify.prover.conditions import evident
from symverify.prover.normal import factor
from symverify.risk.problem import Problem
from symverify.risk.questions import minimizers
from symverify.stats.random.description import Copies
from symverify.stats.random.estimators import answer, determined
from symverify.stats.random.indicators import indicator
from symverify.stats.random.polynomials import Expander
from symverify.syntax.errors import InputError
from symverify.syntax.tree import INFINITY, ONE, Facts, Node, all_of, fresh, make, substitute, sym


def _log_density(law: Law, x: Node, parameters: tuple[Node, ...]) -> Node:
    moving: tuple[Node, ...]
    if (density := law.formula("density")) is not None:
        moving, body = law.ends, make("log", substitute(density, {POINT: x}))
    else:
        moving = tuple(value for value, _ in law.atoms)
        first = make("log", law.atoms[0][1])
        body = make(
            "add", first, *(indicator(make("eq", x, v)) * (make("log", mass) - first) for v, mass in law.atoms[1:])
        )
        if len(set(moving)) < len(moving) or any(value.op != "num" for value in moving):
            raise InputError("a finite law has a likelihood only if its values are different numbers")
    if not law.node.free >= {*parameters} or any(end.free.intersection(parameters) for end in moving):
        raise InputError("the parameter must occur in the law and leave its support unchanged")
    return body


def _interior(law: Law, parameters: tuple[Node, ...]) -> Facts:
    """The likelihood is smooth only inside the range of its parameters."""
    return tuple(made_strict(c) if c.free.intersection(parameters) else c for c in law.valid)


def score(law: Law, theta: Node, x: Node, facts: Facts) -> Verdict:
    facts, body = facts + _interior(law, (theta,)), _log_density(law, x, (theta,))
    known = (*facts, *law.support(x))
    expanded = Expander(lambda node: theta in node.free, known)(canonical(body))
    value = factor(derivative(assemble(expanded), theta), known)
    if "derivative" in value.ops:
        return undecided("the density is not differentiable in {}", theta)
    # A kink whose place depends on the observation is met with probability 0, if the law has a density.
    kinks = [c for c in smoothness(body, theta) if (law.discrete or x not in c.free) and not evident(c, known)]
    if kinks:
        return conditional("the density is differentiable in the parameter only if {}", kinks[0])
    reason = say("Differentiate the logarithm of the density.")
    return answer(make("eq", make("derivative", body, theta), value), value, facts, reason)


def information(law: Law, theta: Node, x: Node, facts: Facts) -> Verdict:
    """Of one observation x."""
    slope = score(law, theta, x, facts)
    if slope.value is None or slope.proof is None:
        return slope
    found = determined(make("E", slope.value**2), slope.facts)
    if found.value is None or found.proof is None:
        return found
    claim, reason = make("eq", make("call", sym("I"), theta), found.value), say("This is the mean square of the score.")
    return answer(claim, found.value, found.facts, reason, slope.proof, found.proof)


def cramer_rao(law: Law, theta: Node, x: Node, size: Node, facts: Facts) -> Verdict:
    found = information(law, theta, x, facts)
    if found.value is None or found.proof is None:
        return found
    if not evident(make("gt", found.value, 0), found.facts):
        return undecided("the information {} was not shown to be positive", found.value)
    bound = factor(1 / (size * found.value), found.facts)
    claim = make("eq", 1 / (size * make("call", sym("I"), theta)), bound)
    reason = say("No unbiased estimator of {} has a smaller variance than this.", theta)
    return answer(claim, bound, found.facts, reason, found.proof, rests_on="the Cramér-Rao inequality")


def most_likely(sample: Copies, parameters: tuple[Node, ...], facts: Facts) -> Verdict:
    """The mean log-likelihood is a formula in a few sample means, and its maximum is a question about a risk."""
    law, x = sample.description.law, sample.name
    region, body = _interior(law, parameters), canonical(_log_density(law, x, parameters))
    polynomial = Expander(lambda node: x in node.free, (*facts, *region, *law.support(x)))(body)
    kept = {m: c for m, c in polynomial.items() if (m.free | c.free).intersection(parameters)}
    if any(m.free.intersection(parameters) for m in kept):
        return undecided("the likelihood does not depend on the sample through sums alone")
    means: dict[Node, Node] = {ONE: ONE}
    for monomial in kept:
        means.setdefault(monomial, fresh("t", body, *facts, *means.values()))
    risk = negate(add(*[mul(size, means[m]) for m, size in kept.items()]))
    typical = _typical(law, x, means)
    own = tuple(fact for fact in (*facts, *region) if fact.free.intersection(parameters))
    others = tuple(fact for fact in (*facts, *region) if fact not in own and x not in fact.free)
    found = minimizers(Problem(risk, parameters, own, others + typical))
    if found.value is None or found.proof is None or found.value.op != "set" or len(found.value.args) != 1:
        return undecided("no single formula was found for the maximum of the likelihood")
    averages = {t: sample.total(partial(at, m, x)) / sample.size for m, t in means.items() if m != ONE}
    value, assumed = (substitute(node, averages) for node in (found.value.args[0], all_of(typical)))
    named = all_of(make("define", *pair) for pair in averages.items())
    reason = say("With {}, the mean log-likelihood is {}, up to a constant.", named, negate(risk))
    estimate = bundled(parameters)
    claim = make("eq", make("index", estimate, Node("text", name="ML")), value)
    return answer(claim, value, (*facts, assumed), reason, found.proof)


def _typical(law: Law, x: Node, means: dict[Node, Node]) -> Facts:
    """The sample is not all at one value, where the maximum may lie on the edge or not exist."""
    square, found = canonical(x**2), []
    if x in means and law.row:
        low, high = law.ends
        found += [make(op, means[x], end) for op, end in (("gt", low), ("lt", high)) if INFINITY not in end.walk()]
    if square in means:
        found.append(make("gt", means[square], means[x] ** 2 if x in means else 0))
    shares = [t for m, t in means.items() if m.op == "piecewise"]
    found += [make("lt", add(*shares), 1)] if shares else []
    return (*found, *(make("gt", t, 0) for m, t in means.items() if m.op in ("piecewise", "abs")))
