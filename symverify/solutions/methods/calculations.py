"""A calculation from stated laws, told from its own lines, with each sum and integral done as by hand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from symverify.calculation.posed_questions import from_densities
from symverify.calculation.sample_terms import rank_of
from symverify.core import method_rules as rules
from symverify.core.algebra import canonical, factors, split_coefficient, terms
from symverify.core.logic import negation
from symverify.core.parts import free_in, outermost, replaced, subterms
from symverify.core.proof import Phrase, Proof, framed, joined, say
from symverify.core.verdict import Verdict
from symverify.engine import computation
from symverify.engine.decide import by_theory
from symverify.prover import normal_forms
from symverify.prover.zeros import candidate_zeros
from symverify.solutions.blocks import listed, sentence
from symverify.solutions.displays import Line
from symverify.solutions.methods import likelihood_methods, regions
from symverify.solutions.methods.densities import Density, combination, density, logarithm, model_of
from symverify.solutions.methods.integration_methods import OPERATORS, constants_first, evaluation, neat, range_of
from symverify.solutions.methods.working import Inapplicable, Working, call, need, shown_chain
from symverify.solutions.problems import estimator, parameters
from symverify.solutions.reasons import reason
from symverify.stats.customary import cost
from symverify.syntax.printing.base import is_chain
from symverify.syntax.tree import INEQUALITIES, INFINITY, ONE, ZERO, Facts, Node, conjuncts, make, num, substitute, sym

# The words before a line, where they differ from its sentence in a proof. They may use the first of its terms.
_LEADS = {
    "cdf": "First find the distribution function:",
    "collect": "Take the mean term by term:",
    "correlation": "So the correlation is",
    "covariance": "Hence",
    "definition": "That is,",
    "derivative of cdf": "Differentiate for the density:",
    "distribution of one": "One observation has the distribution function",
    "hence": "So",
    "kernel": "This is the kernel of a known law:",
    "largest": "The maximum is at most a given level exactly when every observation is. By independence,",
    "least": "The minimum exceeds a given level exactly when every observation does. By independence,",
    "linearity": "By linearity,",
    "match moment": "The method of moments equates this with its counterpart in the sample:",
    "normalizing constant": "To normalize it, integrate:",
    "order statistic": "Count the ways in which the other observations can fall below, between and above:",
    "posterior": "So the posterior density is",
    "total mass": "The total probability must be 1, so",
    "total variance": "By the law of total variance,",
    "value there": "The value there is",
    "variance": "Hence",
}


def calculation(w: Working) -> None:
    proof = w.verdict.proof
    if proof is not None and not _has_methods(proof) and w.claim.op == "eq":
        proof = _by_methods(w, w.claim.args[0])
        need(w.are_equal(proof.statement.args[1], w.claim.args[1]) or w.verdict.value is not None)
    if proof is None or not _has_methods(proof) or w.claim.op in INEQUALITIES:
        raise Inapplicable
    teller = Teller(w)
    teller.steps(_in_usual_letters(proof).premises)
    teller.finish()


def justify(w: Working, term: Node, *given: Node, teller: Teller | None = None) -> Node:
    """The value of a mean or the like, after the lines that find it. A `teller` goes on from what it has told."""
    with w.supposing(*given, keeping=True):
        proof = _by_methods(w, term)
        (teller or Teller(w)).steps(_in_usual_letters(proof).premises)
        return w.tidy(proof.statement.args[1])


def _has_methods(proof: Proof) -> bool:
    is_told = (isinstance(step.rule, rules.Method | rules.Line) for step in proof.premises)
    return isinstance(proof.rule, rules.Calculation) and any(is_told)


def _by_methods(w: Working, term: Node) -> Proof:
    for way in (computation.compute, _from_densities):
        verdict = w.derived(term, way=way)
        if verdict.proof is not None and verdict.value is not None and _has_methods(verdict.proof):
            return verdict.proof
    raise Inapplicable


def _from_densities(term: Node, facts: Facts) -> Verdict:
    return from_densities(term, facts, by_theory)


def _in_usual_letters(proof: Proof) -> Proof:
    """x for a value of X_1, and y for one of Y."""
    steps = [step for step in proof.walk() if isinstance(step.rule, rules.Line)]
    taken = set(subterms(*(node for step in steps for node in (step.statement, *step.given))))
    free, names = free_in(*(step.statement for step in steps if step.name != "log-density")), dict[Node, Node]()
    for part in taken:
        if part.op == "integral" and part.args[1].name.endswith("_1"):
            names[part.args[1]] = sym(part.args[1].name[:-2])
        if part.op == "sum" and part.args[1].name in ("x", "x_1") and sym("x") not in free and sym("k") not in taken:
            names[part.args[1]] = sym("k")
        if part.op == "call" and part.args[0].op == "index" and part.args[0].args[1].op == part.args[1].op == "given":
            variable, point = part.args[0].args[1].args[0], part.args[1].args[0]
            if (
                variable.name.isupper()
                and point.op == "sym"
                and point not in proof.statement.free
                and sym(variable.name.lower()) not in taken
            ):
                names[point] = sym(variable.name.lower())
    return proof.map(lambda node: replaced(node, names)) if names else proof


def _sides(statement: Node) -> list[Node]:
    links = statement.args if is_chain(statement) else (statement,)
    return [links[0].args[0], *(link.args[1] for link in links)] if all(link.op == "eq" for link in links) else []


class Teller:
    """`last` is the latest equation, as its two ends. `known` has the density of each order statistic.

    `labels` has the name, such as M_X(t), with which the chain for a mean begins. `families` are the named laws whose
    entropy has been worked out.
    """

    def __init__(self, w: Working) -> None:
        self.w, self.known = w, dict[Node, tuple[Node, Node, Facts]]()
        self.last: tuple[Node, Node] | None = None
        self.subject, self.role = ZERO, ""
        self.values: dict[Node, Node] = {}
        self.labels: dict[Node, Node] = {}
        self.families: set[str] = set()

    def finish(self) -> None:
        w = self.w
        if w.is_concluded:
            return
        if w.claim.op == "eq" and self.last is not None and self.last[0] == w.claim.args[0]:
            return
        if w.claim.op == "eq":
            is_observed = self.last is not None and "given" in self.last[0].ops and "given" in w.claim.args[0].ops
            w.say("This holds for each observed value, so" if is_observed else "Hence")
            left = w.claim.args[0]
            w.lines(Line(shown_chain(left, *[replaced(left, self.values)] * (left not in self.values), w.answer())))
            return
        is_density = w.claim.op == "sim" and self.role == "derivative of cdf"
        w.say("{}", _recognized(w, w.claim.args[1], "density") if is_density else say("Hence"))
        w.lines(Line(w.claim.with_args((w.claim.args[0], w.answer())) if w.claim.op == "sim" else w.claim))

    def steps(self, steps: Sequence[Proof]) -> None:
        for step in steps:
            if step.name == "definition" and len(sides := _sides(step.statement)) > 2:
                self.labels[sides[1]] = sides[0]
        for role, run in groupby(steps, lambda step: step.name):
            group = [step for step in run if step.statement not in self.w.told or isinstance(step.rule, rules.Line)]
            if role == "known moment" and group and not self.known:
                self.moments(group)
                continue
            for step in group:
                with self.w.supposing(*step.given, keeping=True):
                    self.step(step)

    def step(self, step: Proof) -> None:
        if isinstance(step.rule, rules.Line):
            if step.statement not in self.w.told:
                self.w.told.add(step.statement)
                getattr(self, _LINES.get(step.rule.role, "line"))(step)
                self.role = "named" if step.rule.role == "named law" else step.rule.role
        elif isinstance(step.rule, rules.Method):
            outer, self.subject = self.subject, step.rule.subject
            self.method(step)
            self.w.told.add(step.statement)
            self.subject = outer
        else:
            self.w.say("By the rules for means," if "E" in step.statement.ops else "It can be checked that")
            self.w.lines(
                Line(
                    step.statement.with_args((step.statement.args[0], self.w.tidy(step.statement.args[1])))
                    if step.statement.op == "eq"
                    else step.statement
                )
            )

    def method(self, step: Proof) -> None:
        told = _METHODS.get(type(step.rule))
        if told is not None:
            with self.w.optionally():
                getattr(self, told)(step)
                return
        conditions = _conditions(step.statement)
        if (
            isinstance(step.rule, rules.Moments)
            and conditions
            and not isinstance(step.premises[0].rule, rules.BayesRule)
        ):
            self.w.say("Condition on {}.", listed(conditions))
        self.steps(step.premises)

    # Lines

    def where(self, step: Proof) -> Facts:
        """Its conditions, unless the problem has stated them."""
        stated = conjuncts(*self.w.verdict.facts)
        given = [c for c in step.given if not c.free.isdisjoint(step.statement.free)]
        own = [c for c in given if not any(canonical(c) == canonical(fact) for fact in stated)]
        return tuple(given) if own else ()

    def lead(self, step: Proof) -> Phrase:
        if step.name in _LEADS:
            return say(_LEADS[step.name])
        return sentence(reason(step), ":")

    def line(self, step: Proof, lead: Phrase | None = None, sides: Sequence[Node] = ()) -> None:
        w = self.w
        w.say("{}", lead or self.lead(step))
        if sides := sides or _sides(step.statement):
            self.chain(sides, self.where(step))
        elif step.statement.op == "define":
            w.state(w.define(step.statement.args[0], w.tidy(step.statement.args[1])))
        else:
            w.lines(Line(w.tidy(step.statement), given=self.where(step)))

    def chain(self, sides: Sequence[Node], given: Facts = (), tidied: bool = False) -> None:
        """The steps of the last operator are put in, and explained afterwards."""
        w, first = self.w, sides[0]
        first = (
            w.tidy(first) if first.ops.isdisjoint(("E", "P", "Var", "Cov", "call", "derivative", *OPERATORS)) else first
        )
        middle = list(sides[1:-1]) if tidied else [neat(w, side) for side in sides[1:-1]]
        label = self.labels.get(first, first)
        last = w.answer() if w.claim.op == "eq" and label == w.claim.args[0] and not given else w.tidy(sides[-1])
        shown, remark = [neat(w, first) if first.op in OPERATORS else first, *middle], Phrase()
        places = [
            k
            for k, side in enumerate(shown)
            if side.op in OPERATORS or (side.op == "add" and side.args[0].op in OPERATORS)
        ]
        if places:
            found = evaluation(w, shown[places[-1]])
            shown[places[-1] + 1 : places[-1] + 1], remark = found.sides, found.remark
            w.qualify(found.how)
        w.lines(Line(shown_chain(*[label] * (label != first), *shown, last), given=given))
        w.say("{}", remark)
        self.last, self.values[first], self.values[label], self.role = (label, last), last, last, ""

    def moments(self, steps: Sequence[Proof]) -> None:
        steps = [step for step in steps if step.statement not in self.w.told]
        if steps and isinstance(rule := steps[0].rule, rules.Line):
            self.w.told.update(step.statement for step in steps)
            is_mean = not steps[1:] and "pow" not in steps[0].statement.args[0].ops
            if self.role == "named":
                self.w.say("Its mean is" if is_mean else "The moments of this law are known:")
            else:
                self.w.say("The mean of {} is" if is_mean else "The law {} has", self.w.tidy(rule.terms[0]))
            equations = [
                step.statement.with_args((step.statement.args[0], self.w.tidy(step.statement.args[1])))
                for step in steps
            ]
            self.w.lines(Line(make("and", *equations) if equations[1:] else equations[0]))
            self.values |= {equation.args[0]: equation.args[1] for equation in equations}
            self.last, self.role = (equations[-1].args[0], equations[-1].args[1]), "known moment"

    def moment_by_density(self, step: Proof) -> None:
        mean, value = step.statement.args
        for variable, (x, formula, support) in self.known.items():
            if variable in mean.walk():
                low, high = (
                    next((c.args[1] for c in support if c.op == op), end)
                    for op, end in (("gt", -INFINITY), ("lt", INFINITY))
                )
                body = self.w.tidy(replaced(mean.args[0], {variable: x}) * formula, *support)
                lead = say("Likewise" if self.role == step.name else "Integrate against this density:")
                self.line(step, lead, [mean, make("integral", body, x, low, high), value])
                return
        self.w.told.discard(step.statement)
        self.moments([step])

    def mean(self, step: Proof) -> None:
        w, sides = self.w, _sides(step.statement)
        is_again = self.role == step.name
        lead = (
            say("Likewise")
            if is_again
            else say("For {}, sum over the possible values:", sides[0])
            if step.name == "sum" and sides[0].op == "E" and sides[0] != w.claim.args[0] and sides[0].size < 6
            else say("Sum over the possible values:" if step.name == "sum" else "Integrate against the density:")
        )
        if sides[0].op == "P" and regions.is_double(sides[1]):
            self.plane(step, sides)
            return
        if sides[0].op == "E" and not evaluation(w, neat(w, sides[1])).sides:
            with w.optionally():
                self.by_known_means(sides[0], sides[-1])
                return
        if sides[1].op == "add" and all(part.op == "integral" for part in sides[1].args):
            starts = {canonical(part.args[2]) for part in sides[1].args}
            ends = [part.args for part in sides[1].args if canonical(part.args[3]) in starts]
            cuts = listed([make("eq", x, w.tidy(end)) for _, x, _, end in ends])
            lead = (
                framed("To find the mean, integrate against the density, separately on each side of ", cuts, ":")
                if ends
                else lead
            )
        elif sides[1].op in OPERATORS:
            with w.optionally():
                sides[1:1] = [_as_defined(w, sides[0], sides[1])]
                w.say("{}", lead)
                later = [neat(w, side) for side in sides[2:-1]]
                later = later[cost(later[0]) > cost(sides[1]) - 1 :]
                self.chain([sides[0], sides[1], *later, sides[-1]], self.where(step), True)
                return
        if sides[0].op == "E" and sides[0].size > 14 and w.claim.args[0].op == "call":
            sides[0] = w.claim.args[0] if w.claim.args[0].args[0] == sym("Fisher") else sides[0]
        self.line(step, lead, sides)

    def by_known_means(self, mean: Node, value: Node) -> None:
        """A combination of powers and exponentials of one variable with a named law."""
        w = self.w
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
        self.chain([mean, linear, value], tidied=True)

    def plane(self, step: Proof, sides: list[Node]) -> None:
        """The probability of an event in two variables, which is the side before the first double integral."""
        w, place = self.w, next(k for k, side in enumerate(sides) if regions.is_double(side))
        with w.optionally():
            lead, steps = regions.conditioned(w, sides[place - 1], sides[-1])
            w.say("{}", lead)
            self.chain([*sides[:place], *steps, sides[-1]], self.where(step), True)
            return
        if len(terms(sides[place])) > 2 and sides[place - 1].args[0].op in INEQUALITIES:
            with w.optionally():
                other = make("P", negation(sides[place - 1].args[0]))
                lines = [own for own in _by_methods(w, other).walk() if own.name == "integral"]
                need(len(lines) == 1 and len(terms((rest := _sides(lines[0].statement))[1])) < len(terms(sides[place])))
                w.say("The complement is simpler.")
                self.line(step, regions.described(w, rest[1]), rest)
                self.line(step, say("So"), [*sides[:place], w.sum(ONE, -other), sides[-1]])
                return
        self.line(step, regions.described(w, sides[place]), sides)

    def quotient(self, step: Proof) -> None:
        w, sides = self.w, _sides(step.statement)
        if len(sides) > 2 and sides[1].op == "div" and "div" in w.tidy(sides[1].args[1]).op:
            del sides[1]
        kind = "probability" if sides[0].op == "P" else "density"
        self.line(step, say(f"The conditional {kind} is the joint {kind} divided by this:"), sides)

    def cdf(self, step: Proof) -> None:
        w, sides = self.w, _sides(step.statement)
        if len(sides) > 3 and sides[1].op == "P":
            if regions.is_double(sides[2]):
                w.say("First find the distribution function.")
                self.plane(step, sides)
                return
            with w.optionally():
                sides[2 : 2 + (sides[2].args[0] == ONE)] = [regions.solved_event(w, sides[1], sides[2])]
                self.line(step, say("First find the distribution function, by solving the inequality:"), sides)
                return
        self.line(step)

    def evidence(self, step: Proof) -> None:
        first = _sides(step.statement)[0]
        self.line(
            step,
            say(
                "First find the marginal density:"
                if first.op == "call"
                else "First find the probability of the condition:"
            ),
        )

    def value(self, step: Proof) -> None:
        sides = _sides(step.statement)
        operator = next((side for side in sides[1:2] if side.op in OPERATORS), None)
        if operator is None:
            self.line(step, say("So"))
            return
        verb, limits = "Sum" if operator.op == "sum" else "Integrate", self.w.bounds(range_of(neat(self.w, operator)))
        whole = "joint masses" if operator.op == "sum" else "joint density"
        over = listed(limits) if limits else say("{}", operator.args[1])
        self.line(step, Phrase(f"{verb} the {whole} over {over.template}:", over.terms))

    def named_law(self, step: Proof) -> None:
        w, law = self.w, step.statement.args[1]
        if (
            w.claim.op != "sim"
            and step.statement.args[0] == self.subject
            and w.claim.args[0].op == "call"
            and w.claim.args[0].args[0].op == "index"
        ):
            return
        kind = "mass function" if self.last and self.last[0].op == "P" else "density"
        w.say("{}", _recognized(w, law, kind))
        self.law(step.statement)

    def law(self, statement: Node) -> None:
        w = self.w
        is_claim = (
            w.claim.op == "sim"
            and w.claim.args[0].args[:1] in (statement.args[0].args[:1], ())
            and (w.claim.args[0].args or w.claim.args[0] == statement.args[0])
        )
        w.lines(
            Line(
                w.claim.with_args((w.claim.args[0], w.answer()))
                if is_claim
                else statement.with_args((statement.args[0], w.tidy(statement.args[1])))
            )
        )
        w.is_concluded, self.role = bool(is_claim), "named"

    def definition(self, step: Proof) -> None:
        sides = _sides(step.statement)
        if sides[0] not in self.values:
            self.line(step, say("That is,"), [sides[0], sides[-1]])

    def linearity(self, step: Proof) -> None:
        w, (mean, value) = self.w, step.statement.args
        parts = dict(map(_weighted, terms(normal_forms.expand(mean.args[0], w.region())))) if mean.op == "E" else {}
        known = {
            canonical(first.args[0]): first for first in self.values if first.op == "E" and "given" not in first.ops
        }
        if not parts or not parts.keys() <= {ONE, *known}:
            self.line(step)
            return
        means = combination(w, {known.get(part, ONE): w.tidy(weight) for part, weight in parts.items()})
        self.w.say("By linearity,")
        self.chain([mean, means, replaced(means, self.values), value], tidied=True)

    def solve(self, step: Proof) -> None:
        equation, solution = step.statement.args
        w = self.w
        words = "Set this equal to {}" if equation.op == "eq" else "Find where this reaches {}"
        steps = _unwrapped(w, equation, solution)
        w.say(words + (", rearrange, and solve:" if steps else " and solve:"), equation.args[1])
        if (
            step.given
            and len(candidate_zeros(canonical(equation.args[0] - equation.args[1]), solution.args[0], w.region())) > 1
        ):
            w.qualify(framed("keeping only the root with ", listed(w.bounds(step.given)), ""))
        w.lines(Line(make("iff", *steps or [w.tidy(equation)], w.tidy(solution))), checked=False)

    def derivative(self, step: Proof) -> None:
        sides = _sides(step.statement)
        first = sides[0] if sides[0].size < 16 else neat(self.w, sides[0])
        self.w.say("Differentiate:")
        self.w.lines(
            Line(
                make("eq", first, neat(self.w, sides[1]) if sides[1].size < 30 else self.w.tidy(sides[-1])),
                given=self.where(step),
            )
        )
        self.deriv = (sides[-1], sides[0].args[1])

    def stationary(self, step: Proof) -> None:
        self.w.say("Setting this to zero gives {}.", self.w.tidy(step.statement.args[1]))

    def turning(self, step: Proof) -> None:
        before, after = ("positive", "negative") if step.name == "maximum" else ("negative", "positive")
        deriv, x = self.deriv
        with self.w.optionally():
            likelihood_methods.sign_change(self.w, deriv, x, step.name, *step.given)
            return
        self.w.say(
            f"The derivative is {before} below this point and {after} above it, so this is the global {step.name}."
        )

    def solve_moments(self, step: Proof) -> None:
        w, (sought, value) = self.w, step.statement.args
        w.say("Solving for {} gives the estimator", sought.args[1])
        w.conclude(estimator(sought), w.answer() if sought == w.claim.args[0] else w.tidy(value))

    def match(self, step: Proof) -> None:
        likelihood_methods.name_the_mean(self.w, step.statement)
        self.w.say("{}", self.lead(step))
        self.w.lines(Line(step.statement.map(self.w.tidy)), checked=False)

    def order_statistic(self, step: Proof) -> None:
        sides = _sides(step.statement)
        name = sides[0]
        if name.op == "call" and name.args[0].op == "index" and len(name.args) == 2:
            self.known[name.args[0].args[1]] = (name.args[1], sides[-1], step.given)
        lead, rank = None, rank_of(name.args[0].args[1]) if name.op == "call" and len(name.args) == 2 else None
        if step.name == "order statistic" and rank is not None:
            counts = self.w.tidy(rank - 1), self.w.tidy(model_of(self.w).samples[0].size - rank)
            words = (
                "For {} to lie at {}, one observation must be there, {} below it and {} above it. Counting the ways,"
            )
            lead = say(words, name.args[0].args[1], name.args[1], *counts)
        if lead is not None:
            self.w.say("{}", lead)
            self.w.lines(Line(make("eq", name, constants_first(self.w, sides[-1], name.args[1])), given=step.given))
            return
        slopes = list(sides[1:-1][: sides[1].op == "derivative"])
        if not slopes and step.name == "derivative of cdf" and self.last is not None and self.last[0].op == "P":
            deriv = make("derivative", self.last[1], name.args[1])
            slopes = [own for own in (deriv, -deriv) if self.w.holds(make("eq", own, sides[-1]), *step.given)]
        self.line(step, None, [sides[0], *slopes, sides[-1]])

    def cases(self, step: Proof) -> None:
        for case in step.premises:
            self.w.paragraph()
            self.w.say("Suppose that {}.", listed(self.w.bounds(map(self.w.tidy, case.given))))
            with self.w.supposing(*case.given):
                self.steps([replace(own, given=(*case.given, *own.given)) for own in case.premises])
        self.w.paragraph()
        self.line(step, say("In all,"))

    # Methods

    def likelihood(self, step: Proof) -> None:
        likelihood_methods.maximum_likelihood(self.w, step)

    def information(self, step: Proof) -> None:
        w = self.w
        curvature = likelihood_methods.information(w, step)
        if curvature == ZERO:
            self.steps([own for own in step.premises if own.name not in ("log-density", "score")])
            return
        sought, value = step.statement.args
        means = {part: make("E", part) for part in _random_parts(w, curvature)}
        values = {mean: justify(w, mean) for mean in means.values()}
        weights = _weights(w, curvature, list(means))
        linear = combination(w, {means.get(part, ONE): c for part, c in weights.items()})
        need(w.are_equal(replaced(linear, values), value))
        w.say("Hence" if means else "It does not depend on the observation, so")
        self.chain([sought, linear, value], tidied=True)

    def posterior(self, step: Proof) -> None:
        if likelihood_methods.posterior(self.w, step):
            self.law(step.statement)
        else:
            self.steps([own for own in step.premises if own.name in ("normalizing constant", "posterior")])

    def convolution(self, step: Proof) -> None:
        w, law = self.w, step.statement.args[-1]
        parts = [x for x in w.expanded(self.subject).free if w.law(x) is not None]
        if (
            step.statement.op == "sim"
            and law.name == "Normal"
            and all((own := w.law(x)) and own.node.name == "Normal" for x in parts)
        ):
            w.say("A sum of independent normal variables is normal, and their means and variances add:")
            self.law(step.statement)
            return
        (first, *rest), summands = step.premises, w.expanded(self.subject).args
        sides = _sides(first.statement)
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
            self.line(first, say("By independence, the law of the sum is a convolution. Work it out:"), sides)
        self.steps(rest)

    def extreme(self, step: Proof) -> None:
        """The least or the largest of independent variables."""
        w, term, (first, *rest) = self.w, self.w.expanded(self.subject), step.premises
        need(term.op in ("min", "max") and first.name == "cdf" and all(part.op == "sym" for part in term.args))
        sides = _sides(first.statement)
        y, op = sides[0].args[1], "gt" if term.op == "min" else "le"
        with w.supposing(*first.given):
            chances = [make("P", make(op, part, y)) for part in term.args]
            values = [w.value(chance) for chance in chances]
            whole = w.tidy(1 - sides[-1] if op == "gt" else sides[-1])
            need(w.are_equal(make("mul", *values), whole))
            extreme, verb = ("minimum", "exceeds") if op == "gt" else ("maximum", "is at most")
            w.say(f"The {extreme} {verb} {{}} exactly when that is so of each variable. By independence,", y)
            product = Node("mul", tuple(values), style="cdot", span=(0, 0))
            self.chain([make("P", make(op, self.subject, y)), w.product(*chances), product, whole], first.given, True)
            self.line(first, say("So the distribution function is"), [sides[0], sides[-1]])
        self.steps(rest)

    def mode(self, step: Proof) -> None:
        w, found = self.w, [own for own in step.premises if isinstance(own.rule, rules.Method)]
        first, *rest = step.premises[len(found) :]
        need(first.name == "log-density" and (not found or found[-1].statement.op == "sim"))
        name = first.statement.args[0]
        x = name.args[0].args[1].args[0] if name.args[0].args[1].op == "given" else name.args[0].args[1]
        self.steps(found)
        one = density(w, found[-1].statement.args[1] if found else self.subject, x)
        function = combination(w, logarithm(w, one.formula, x, *one.support))
        w.say("The mode is the point at which the density is largest. It is easier to maximize its logarithm,")
        w.lines(Line(make("eq", name, function), given=first.given))
        self.steps(rest)

    def entropy(self, step: Proof) -> None:
        w, (sought, value) = self.w, step.statement.args
        need("given" not in sought.ops)
        found = [own for own in step.premises if isinstance(own.rule, rules.Method)]
        variable = self.subject
        source = found[-1].statement.args[1] if found and found[-1].statement.op == "sim" else variable
        one = density(w, source, w.unused(variable.name.lower(), "x", "u"))
        one = density(w, source, w.unused("k", "j")) if one.discrete else one
        self.steps(found)
        weights = {f: w.tidy(-c) for f, c in logarithm(w, one.formula, one.x, *one.support).items()}
        family = one.law.node.name if one.law else ""
        if family and family in self.families:
            w.say("The same calculation for {} gives", variable)
            self.chain([sought, value])
            return
        self.families.add(family)
        name = w.unused("p", "g") if one.discrete else make("index", sym("f"), variable)
        meaning = make("eq", sought, make("E", -make("log", call(name, variable))))
        w.say(f"By definition {{}}, where {{}} is the {one.word} of {{}}. Here", meaning, name, variable)
        logged = (-make("log", term) for term in (call(name, one.x), one.formula))
        w.lines(Line(shown_chain(*logged, combination(w, weights)), given=one.support), checked=False)
        self.averaged(sought, weights, one, variable, value, [make("sim", variable, source)] if found else [])

    def divergence(self, step: Proof) -> None:
        w, (sought, value) = self.w, step.statement.args
        x, variable = w.unused("x", "k", "u"), sought.args[1] if sought.args[1].op != "law" else w.unused("X", "Y", "Z")
        p, q = (density(w, side, x) for side in sought.args[1:])
        weights = logarithm(w, p.formula / q.formula, x, *p.support)
        names = w.unused("p", "f"), w.unused("q", "g")
        w.say("The two mass functions are" if p.discrete else "The two densities are")
        pairs = zip(names, (p, q), strict=True)
        w.lines(*(Line(w.define(call(name, x), own.formula), given=own.support) for name, own in pairs))
        w.say("The logarithm of their ratio is")
        w.lines(
            Line(
                make("eq", make("log", call(names[0], x) / call(names[1], x)), combination(w, weights)), given=p.support
            )
        )
        laws = [make("sim", variable, sought.args[1])] * (variable != sought.args[1])
        mean = make("E", make("log", call(names[0], variable) / call(names[1], variable)))
        w.say("By definition the divergence is {}" + (", where {}." if laws else "."), mean, *laws)
        w.assume(*laws)
        self.averaged(sought, weights, p, variable, value, laws)

    def averaged(
        self, sought: Node, weights: dict[Node, Node], one: Density, variable: Node, value: Node, laws: Sequence[Node]
    ) -> None:
        """The mean of a combination of functions of the variable."""
        w, means, values, simple = self.w, {}, {}, []
        for function, weight in weights.items():
            mean = make("E", substitute(function, {one.x: variable})) if function != ONE else ONE
            means[mean] = weight
            if function != ONE and one.law is not None and normal_forms.coefficients(function, one.x) is not None:
                values[mean] = w.value(mean)
                simple.append(make("eq", mean, values[mean]))
            elif function != ONE:
                values[mean] = justify(w, mean)
        if simple:
            is_square = any("pow" in own.ops for own in simple)
            w.say("From the mean and the variance of {}," if is_square else "The mean of {} is", variable)
            w.lines(Line(make("and", *simple) if simple[1:] else simple[0]))
        total = combination(w, means, values)
        need(w.are_equal(total, value))
        w.say("Hence")
        self.chain([sought, combination(w, means), total, value], tidied=True)


_LINES = {
    "cases": "cases",
    "cdf": "cdf",
    "definition": "definition",
    "derivative": "derivative",
    "derivative of cdf": "order_statistic",
    "evidence": "evidence",
    "integral": "mean",
    "known moment": "moment_by_density",
    "linearity": "linearity",
    "match moment": "match",
    "maximum": "turning",
    "minimum": "turning",
    "named law": "named_law",
    "order statistic": "order_statistic",
    "quotient": "quotient",
    "solve": "solve",
    "solve moments": "solve_moments",
    "stationary point": "stationary",
    "sum": "mean",
    "value": "value",
}
_METHODS: dict[type[object], str] = {
    rules.BayesRule: "posterior",
    rules.Convolution: "convolution",
    rules.Divergence: "divergence",
    rules.DistributionFunction: "extreme",
    rules.Entropy: "entropy",
    rules.FisherInformation: "information",
    rules.MaximumLikelihood: "likelihood",
    rules.Mode: "mode",
}


def _recognized(w: Working, law: Node, kind: str) -> Phrase:
    named = say(f"This is {likelihood_methods.family(law)} {kind}")
    return framed("", joined((named, parameters(w.tidy(law))), " with "), ", so")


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


def _weighted(term: Node) -> tuple[Node, Node]:
    weight, rest = split_coefficient(term)
    return rest, num(weight)


def _conditions(statement: Node) -> Facts:
    inner = statement.args[0].args[-1:] if statement.args else ()
    return inner[0].args[1:] if inner and inner[0].op == "given" else ()


def _random_parts(w: Working, term: Node) -> list[Node]:
    """The powers of the one observation in a polynomial."""
    entries = list(dict.fromkeys(outermost(term, ("index",))))
    weights = _coefficients(w, term, entries[0]) if entries else []
    return [entries[0] ** k if k > 1 else entries[0] for k, c in enumerate(weights) if k and c != ZERO]


def _coefficients(w: Working, term: Node, entry: Node) -> list[Node]:
    u = w.unused("u")
    return normal_forms.coefficients(replaced(term, {entry: u}), u, w.region()) or []


def _weights(w: Working, term: Node, parts: Sequence[Node]) -> dict[Node, Node]:
    if not parts:
        return {ONE: term}
    entry = next(outermost(term, ("index",)))
    found = _coefficients(w, term, entry)
    return {
        entry**k if k > 1 else entry if k else ONE: w.tidy(c) for k, c in reversed(list(enumerate(found))) if c != ZERO
    }


def _as_defined(w: Working, mean: Node, operator: Node) -> Node:
    """The operator with the function and the density side by side."""
    need(mean.op == "E" and "given" not in mean.ops)
    model, x = model_of(w), operator.args[1]
    atoms = list(outermost(mean, ("index",))) or [part for part in mean.free if model.factor_of(part)]
    need(not any(map(rank_of, atoms)))
    need(len(set(atoms)) == 1)
    body = Node(
        "mul", (replaced(mean.args[0], {atoms[0]: x}), density(w, atoms[0], x).formula), style="cdot", span=(0, 0)
    )
    need(mean.size < 12 and w.are_equal(body, operator.args[0], *range_of(operator)))
    return operator.with_args((body, *operator.args[1:]))
