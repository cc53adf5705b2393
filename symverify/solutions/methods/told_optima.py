"""The lines of a calculation that solve an equation or find an optimum."""

from __future__ import annotations

from symverify.core import method_rules as rules
from symverify.core.algebra import canonical, factors, terms
from symverify.core.parts import before_bar, replaced
from symverify.core.proof import Proof, framed
from symverify.prover import normal_forms
from symverify.prover.zeros import candidate_zeros
from symverify.solutions.blocks import listed
from symverify.solutions.displays import Line
from symverify.solutions.methods import likelihood_methods
from symverify.solutions.methods.densities import combination, density, logarithm
from symverify.solutions.methods.evaluations import neat
from symverify.solutions.methods.teller import Teller, sides_of
from symverify.solutions.methods.working import Working, need
from symverify.solutions.problems import estimator
from symverify.syntax.tree import Node, make


def tell_solve(teller: Teller, step: Proof) -> None:
    equation, solution = step.statement.args
    w = teller.w
    words = "Set this equal to {}" if equation.op == "eq" else "Find where this reaches {}"
    steps = _unwrapped(w, equation, solution)
    w.say(words + (", rearrange, and solve:" if steps else " and solve:"), equation.args[1])
    if (
        step.given
        and len(candidate_zeros(canonical(equation.args[0] - equation.args[1]), solution.args[0], w.region())) > 1
    ):
        w.qualify(framed("keeping only the root with ", listed(w.bounds(step.given)), ""))
    w.lines(Line(make("iff", *steps or [w.tidy(equation)], w.tidy(solution))), checked=False)


def tell_derivative(teller: Teller, step: Proof) -> None:
    sides = sides_of(step.statement)
    first = sides[0] if sides[0].size < 16 else neat(teller.w, sides[0])
    teller.w.say("Differentiate:")
    teller.w.lines(
        Line(
            make("eq", first, neat(teller.w, sides[1]) if sides[1].size < 30 else teller.w.tidy(sides[-1])),
            given=teller.where(step),
        )
    )
    teller.deriv = (sides[-1], sides[0].args[1])


def tell_stationary(teller: Teller, step: Proof) -> None:
    teller.w.say("Setting this to zero gives {}.", teller.w.tidy(step.statement.args[1]))


def tell_turning(teller: Teller, step: Proof) -> None:
    before, after = ("positive", "negative") if step.name == "maximum" else ("negative", "positive")
    deriv, x = teller.deriv
    with teller.w.optionally():
        likelihood_methods.sign_change(teller.w, deriv, x, step.name, *step.given)
        return
    teller.w.say(
        f"The derivative is {before} below this point and {after} above it, so this is the global {step.name}."
    )


def tell_solve_moments(teller: Teller, step: Proof) -> None:
    w, (sought, value) = teller.w, step.statement.args
    w.say("Solving for {} gives the estimator", sought.args[1])
    w.conclude(estimator(sought), w.answer() if sought == w.claim.args[0] else w.tidy(value))


def tell_match(teller: Teller, step: Proof) -> None:
    likelihood_methods.name_the_mean(teller.w, step.statement)
    teller.w.say("{}", teller.lead(step))
    teller.w.lines(Line(step.statement.map(teller.w.tidy)), checked=False)


def tell_likelihood(teller: Teller, step: Proof) -> None:
    likelihood_methods.maximum_likelihood(teller.w, step)


def tell_mode(teller: Teller, step: Proof) -> None:
    w, found = teller.w, [own for own in step.premises if isinstance(own.rule, rules.Method)]
    first, *rest = step.premises[len(found) :]
    need(first.name == "log-density" and (not found or found[-1].statement.op == "sim"))
    name = first.statement.args[0]
    x = before_bar(name.args[0].args[1])
    teller.steps(found)
    one = density(w, found[-1].statement.args[1] if found else teller.subject, x)
    function = combination(w, logarithm(w, one.formula, x, *one.support))
    w.say("The mode is the point at which the density is largest. It is easier to maximize its logarithm,")
    w.lines(Line(make("eq", name, function), given=first.given))
    teller.steps(rest)


def _unwrapped(w: Working, equation: Node, solution: Node) -> list[Node]:
    """The equation solved for the one exponential or power that has the unknown in it."""
    x, u = solution.args[0], w.unused("u")
    left = canonical(equation.args[0])
    kernels = {part for term in terms(left) for part in factors(term) if x in part.free}
    if equation.op != "eq" or len(kernels) != 1 or left in kernels or x in kernels:
        return []
    (kernel,) = kernels
    weights = normal_forms.coefficients(replaced(left, {kernel: u}) - equation.args[1], u, w.region()) or []
    return [make("eq", w.tidy(kernel), w.tidy(-weights[0] / weights[1]))] if len(weights) == 2 else []
