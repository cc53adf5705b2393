"""A calculation from stated laws, told from its own lines, with each sum and integral done as by hand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from symverify.calculation.posed_questions import from_densities
from symverify.calculation.sample_terms import rank_of
from symverify.core import method_rules as rules
from symverify.core.algebra import canonical, split_coefficient, terms
from symverify.core.parts import free_in, outermost, replaced, subterms
from symverify.core.proof import Phrase, Proof, joined, say
from symverify.core.verdict import Verdict
from symverify.engine import computation
from symverify.engine.decide import by_theory
from symverify.prover import normal_forms
from symverify.prover.limits import infinite
from symverify.solutions.blocks import listed, sentence
from symverify.solutions.displays import Line
from symverify.solutions.methods import likelihood_methods
from symverify.solutions.methods.densities import Density, combination, density, logarithm, model_of
from symverify.solutions.methods.integration_methods import OPERATORS, constants_first, evaluation, neat, range_of
from symverify.solutions.methods.working import Inapplicable, Working, call, need, shown_chain
from symverify.solutions.problems import estimator
from symverify.solutions.reasons import reason
from symverify.stats.customary import cost
from symverify.syntax.printing.base import is_chain
from symverify.syntax.tree import INEQUALITIES, INFINITY, ONE, ZERO, Facts, Node, conjuncts, make, num, substitute, sym

# The words before a line, where they differ from its sentence in a proof. They may use the first of its terms.
_LEADS = {
    "cdf": "The distribution function is",
    "collect": "Take the mean term by term:",
    "correlation": "So the correlation is",
    "covariance": "Hence",
    "definition": "That is,",
    "derivative of cdf": "Differentiate for the density:",
    "distribution of one": "One observation has the distribution function",
    "hence": "So",
    "kernel": "This is the kernel of a known law:",
    "largest": "The largest observation is at most a value exactly when all of them are. By independence,",
    "least": "The least observation exceeds a value exactly when all of them do. By independence,",
    "linearity": "By linearity,",
    "match moment": "Equate this with the moment of the sample:",
    "normalizing constant": "To normalize it, integrate:",
    "order statistic": "Count the ways in which the other observations can fall below, between and above:",
    "posterior": "So the posterior density is",
    "quotient": "Divide the joint law by this:",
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


def justify(w: Working, term: Node, *given: Node) -> Node:
    """The value of a mean or the like, after the lines that find it."""
    with w.supposing(*given, keeping=True):
        proof = _by_methods(w, term)
        Teller(w).steps(_in_usual_letters(proof).premises)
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
        if part.op == "sum" and part.args[1] == sym("x") and sym("x") not in free and sym("k") not in taken:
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
    """`last` is the latest equation, as its two ends. `known` has the density of each order statistic."""

    def __init__(self, w: Working) -> None:
        self.w, self.known = w, dict[Node, tuple[Node, Node, Facts]]()
        self.last: tuple[Node, Node] | None = None
        self.subject, self.role = ZERO, ""
        self.values: dict[Node, Node] = {}

    def finish(self) -> None:
        w = self.w
        if w.is_concluded:
            return
        if w.claim.op == "eq" and self.last is not None and self.last[0] == w.claim.args[0]:
            return
        if w.claim.op == "eq":
            w.say("That is," if self.last is not None and "given" in self.last[0].ops else "Hence")
            left = w.claim.args[0]
            w.lines(Line(shown_chain(left, *[replaced(left, self.values)] * (left not in self.values), w.answer())))
            return
        is_density = w.claim.op == "sim" and self.role == "derivative of cdf"
        w.say(f"This is {likelihood_methods.family(w.claim.args[1])} density, so" if is_density else "Hence")
        w.lines(Line(w.claim.with_args((w.claim.args[0], w.answer())) if w.claim.op == "sim" else w.claim))

    def steps(self, steps: Sequence[Proof]) -> None:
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
        last = w.answer() if w.claim.op == "eq" and first == w.claim.args[0] and not given else w.tidy(sides[-1])
        shown, remark = [neat(w, first) if first.op in OPERATORS else first, *middle], Phrase()
        places = [
            k
            for k, side in enumerate(shown)
            if side.op in OPERATORS or (side.op == "add" and side.args[0].op in OPERATORS)
        ]
        if places:
            found = evaluation(w, shown[places[-1]])
            shown[places[-1] + 1 : places[-1] + 1], remark = found.sides, found.remark
        w.lines(Line(shown_chain(*shown, last), given=given))
        w.say("{}", remark)
        self.last, self.values[first], self.role = (first, last), last, ""

    def moments(self, steps: Sequence[Proof]) -> None:
        steps = [step for step in steps if step.statement not in self.w.told]
        if steps and isinstance(rule := steps[0].rule, rules.Line):
            self.w.told.update(step.statement for step in steps)
            self.w.say(*(("This law has",) if self.role == "named" else ("The law {} has", self.w.tidy(rule.terms[0]))))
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
                self.line(
                    step, say("Integrate against this density:"), [mean, make("integral", body, x, low, high), value]
                )
                return
        self.w.told.discard(step.statement)
        self.moments([step])

    def mean(self, step: Proof) -> None:
        w, sides = self.w, _sides(step.statement)
        is_again = self.role == step.name
        lead = (
            say("Likewise")
            if is_again
            else say("Sum over the possible values:" if step.name == "sum" else "Integrate against the density:")
        )
        if sides[0].op == "P":
            lead = _over_region(w, sides[1]) or lead
        elif sides[1].op == "add" and all(part.op == "integral" for part in sides[1].args):
            cuts = [make("eq", part.args[1], w.tidy(part.args[3])) for part in sides[1].args[:-1]]
            lead = say(
                "The integrand changes its formula at {}, so split the integral there:", *[listed(cuts).terms[0]]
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

    def cdf(self, step: Proof) -> None:
        w, sides = self.w, _sides(step.statement)
        if len(sides) > 3 and sides[1].op == "P":
            if region := _over_region(w, sides[2]):
                w.say("First find the distribution function.")
                self.line(step, region, sides)
                return
            with w.optionally():
                sides[2 : 2 + (sides[2].args[0] == ONE)] = [_solved_event(w, sides[1], sides[2])]
                self.line(step, say("First find the distribution function, by solving the inequality:"), sides)
                return
        self.line(step)

    def evidence(self, step: Proof) -> None:
        first = _sides(step.statement)[0]
        self.line(step, say("The marginal density is" if first.op == "call" else "The condition has the probability"))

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
        w.say(f"This is {likelihood_methods.family(law)} {kind}, so")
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
        w.say(
            "Set this equal to {} and solve," if equation.op == "eq" else "Find where this reaches {},",
            equation.args[1],
        )
        w.say("with {}:" if step.given else "as follows:", *[listed(w.bounds(step.given))] * bool(step.given))
        w.lines(Line(make("iff", w.tidy(equation), w.tidy(solution))), checked=False)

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
        self.w.say("This is zero exactly when {}.", self.w.tidy(step.statement.args[1]))

    def turning(self, step: Proof) -> None:
        before, after = ("positive", "negative") if step.name == "maximum" else ("negative", "positive")
        self.w.say(f"It is {before} below this point and {after} above it, so this is the global {step.name}.")

    def solve_moments(self, step: Proof) -> None:
        w, (sought, value) = self.w, step.statement.args
        w.say("Solve for {}. The estimator is", sought.args[1])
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
        self.line(step, None, [sides[0], *sides[1:-1][: sides[1].op == "derivative"], sides[-1]])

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
            self.line(first, say("By independence, the law of the sum is the convolution"), sides)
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
        w.say("The mode maximizes the density, and so its logarithm,")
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
        w.say(f"The entropy of {{}} is the mean of minus the logarithm of its {one.word},", variable)
        w.lines(Line(make("eq", -make("log", one.formula), combination(w, weights)), given=one.support))
        self.averaged(sought, weights, one, variable, value, [make("sim", variable, source)] if found else [])

    def divergence(self, step: Proof) -> None:
        w, (sought, value) = self.w, step.statement.args
        x, variable = w.unused("x", "k", "u"), sought.args[1] if sought.args[1].op != "law" else w.unused("X", "Y", "Z")
        p, q = (density(w, side, x) for side in sought.args[1:])
        weights = logarithm(w, p.formula / q.formula, x, *p.support)
        names = w.unused("p", "f"), w.unused("q", "g")
        w.say("The two mass functions are" if p.discrete else "The two densities are")
        w.lines(*(Line(w.define(call(name, x), own.formula)) for name, own in zip(names, (p, q), strict=True)))
        w.say("The logarithm of their ratio is")
        w.lines(
            Line(
                make("eq", make("log", call(names[0], x) / call(names[1], x)), combination(w, weights)), given=p.support
            )
        )
        laws = [make("sim", variable, sought.args[1])] * (variable != sought.args[1])
        w.say("The divergence is its mean under the first law" + (", so let {}." if laws else "."), *laws)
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
            w.say(
                "From the mean and the variance of this law,"
                if any("pow" in own.ops for own in simple)
                else "This law has"
            )
            w.lines(Line(make("and", *simple) if simple[1:] else simple[0]))
        numbers = [
            combination(w, {values.get(mean, ONE): c}, dotted=True) if values.get(mean) != ONE else c
            for mean, c in means.items()
            if values.get(mean) != ZERO
        ]
        total = w.sum(*(term for part in numbers for term in (part.args if part.op == "add" else (part,))))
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


def _over_region(w: Working, term: Node) -> Phrase | None:
    """The words for a double integral, or a sum of them."""
    parts = term.args if term.op == "add" else (term,)
    if not all(part.op == "integral" == part.args[0].op for part in parts):
        return None
    regions = [listed(w.bounds(map(w.tidy, (*range_of(part), *range_of(part.args[0]))))) for part in parts]
    where = joined(regions, ", and also where ")
    return Phrase(
        f"The event happens where {where.template}. Integrate the joint density over this region:", where.terms
    )


def _solved_event(w: Working, probability: Node, operator: Node) -> Node:
    """The probability that the one variable lies between the ends of the integral."""
    model = model_of(w)
    atoms = [x for x in probability.free if model.factor_of(x)]
    need(operator.op == "integral" and len(atoms) == 1)
    (variable,), (x, low, high) = atoms, operator.args[1:]
    ends = {canonical(side) for fact in density(w, variable, x).support for side in fact.args}
    bounds = [
        make(op, variable, w.tidy(end))
        for op, end in (("ge", low), ("le", high))
        if canonical(end) not in ends and not infinite(end)
    ]
    need(bounds)
    return make("P", w.bounds(bounds)[0])
