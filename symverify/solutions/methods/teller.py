"""Tells the lines of a calculation in turn, and remembers what it has told."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from symverify.calculation.posed_questions import from_densities
from symverify.core import method_rules as rules
from symverify.core.algebra import canonical
from symverify.core.parts import free_in, replaced, subterms
from symverify.core.proof import Phrase, Proof, framed, joined, say
from symverify.core.verdict import Verdict
from symverify.engine import computation
from symverify.engine.decide import by_theory
from symverify.solutions.blocks import listed, sentence
from symverify.solutions.displays import Line
from symverify.solutions.methods import likelihood_methods
from symverify.solutions.methods.evaluations import OPERATORS, neat, range_of
from symverify.solutions.methods.integration_methods import evaluation
from symverify.solutions.methods.working import Inapplicable, Working, shown_chain
from symverify.solutions.problems import parameters
from symverify.solutions.reasons import reason
from symverify.syntax.printing.base import is_chain
from symverify.syntax.tree import ZERO, Facts, Node, all_of, conjuncts, sym

Telling = Callable[["Teller", Proof], None]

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


class Teller:
    """`last` is the latest equation, as its two ends. `known` has the density of each order statistic.

    `labels` has the name, such as M_X(t), with which the chain for a mean begins. `families` are the named laws whose
    entropy has been worked out. `deriv` is the latest derivative, with its variable.
    """

    def __init__(self, w: Working, of_lines: Mapping[str, Telling], of_methods: Mapping[type, Telling]) -> None:
        self._of_lines, self._of_methods = of_lines, of_methods
        self.w, self.known = w, dict[Node, tuple[Node, Node, Facts]]()
        self.last: tuple[Node, Node] | None = None
        self.subject, self.role, self.deriv = ZERO, "", (ZERO, ZERO)
        self.values: dict[Node, Node] = {}
        self.labels: dict[Node, Node] = {}
        self.families: set[str] = set()

    def anew(self) -> Teller:
        return Teller(self.w, self._of_lines, self._of_methods)

    def justify(self, term: Node) -> Node:
        """The value of a mean or the like, after the lines that find it."""
        with self.w.supposing(keeping=True):
            proof = by_methods(self.w, term)
            self.steps(in_usual_letters(proof).premises)
            return self.w.tidy(proof.statement.args[1])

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
            put_in = [] if left in self.values else [replaced(left, self.values)]
            w.lines(Line(shown_chain(left, *put_in, w.answer())))
            return
        is_density = w.claim.op == "sim" and self.role == "derivative of cdf"
        w.say("{}", recognized(w, w.claim.args[1], "density") if is_density else say("Hence"))
        w.lines(Line(w.claim.with_args((w.claim.args[0], w.answer())) if w.claim.op == "sim" else w.claim))

    def steps(self, steps: Sequence[Proof]) -> None:
        for step in steps:
            if step.name == "definition" and len(sides := sides_of(step.statement)) > 2:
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
                self._of_lines.get(step.rule.role, Teller.line)(self, step)
                self.role = "named" if step.rule.role == "named law" else step.rule.role
        elif isinstance(step.rule, rules.Method):
            outer, self.subject = self.subject, step.rule.subject
            self.method(step)
            self.w.told.add(step.statement)
            self.subject = outer
        else:
            self.w.say("By the rules for means," if "E" in step.statement.ops else "It can be checked that")
            self.w.lines(Line(self.tidied(step.statement) if step.statement.op == "eq" else step.statement))

    def method(self, step: Proof) -> None:
        told = self._of_methods.get(type(step.rule))
        if told is not None:
            with self.w.optionally():
                told(self, step)
                return
        conditions = _conditions(step.statement)
        if (
            isinstance(step.rule, rules.Moments)
            and conditions
            and not isinstance(step.premises[0].rule, rules.BayesRule)
        ):
            self.w.say("Condition on {}.", listed(conditions))
        self.steps(step.premises)

    def where(self, step: Proof) -> Facts:
        """Its conditions, unless the problem has stated them."""
        stated = conjuncts(*self.w.verdict.facts)
        given = [c for c in step.given if not c.free.isdisjoint(step.statement.free)]
        own = [c for c in given if not any(canonical(c) == canonical(fact) for fact in stated)]
        return tuple(given) if own else ()

    def tidied(self, statement: Node) -> Node:
        """With its right side in the customary form."""
        return statement.with_args((statement.args[0], self.w.tidy(statement.args[1])))

    def lead(self, step: Proof) -> Phrase:
        if step.name in _LEADS:
            return say(_LEADS[step.name])
        return sentence(reason(step), ":")

    def line(self, step: Proof, lead: Phrase | None = None, sides: Sequence[Node] = ()) -> None:
        w = self.w
        w.say("{}", lead or self.lead(step))
        if sides := sides or sides_of(step.statement):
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
        w.lines(Line(shown_chain(*([label] if label != first else []), *shown, last), given=given))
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
            equations = [self.tidied(step.statement) for step in steps]
            self.w.lines(Line(all_of(equations)))
            self.values |= {equation.args[0]: equation.args[1] for equation in equations}
            self.last, self.role = (equations[-1].args[0], equations[-1].args[1]), "known moment"

    def value(self, step: Proof) -> None:
        sides = sides_of(step.statement)
        operator = next((side for side in sides[1:2] if side.op in OPERATORS), None)
        if operator is None:
            self.line(step, say("So"))
            return
        verb, limits = "Sum" if operator.op == "sum" else "Integrate", self.w.bounds(range_of(neat(self.w, operator)))
        whole = "joint masses" if operator.op == "sum" else "joint density"
        over = listed(limits) if limits else say("{}", operator.args[1])
        self.line(step, Phrase(f"{verb} the {whole} over {over.template}:", over.terms))

    def definition(self, step: Proof) -> None:
        sides = sides_of(step.statement)
        if sides[0] not in self.values:
            self.line(step, say("That is,"), [sides[0], sides[-1]])

    def cases(self, step: Proof) -> None:
        for case in step.premises:
            self.w.paragraph()
            self.w.say("Suppose that {}.", listed(self.w.bounds(map(self.w.tidy, case.given))))
            with self.w.supposing(*case.given):
                self.steps([replace(own, given=(*case.given, *own.given)) for own in case.premises])
        self.w.paragraph()
        self.line(step, say("In all,"))


def has_methods(proof: Proof) -> bool:
    is_told = (isinstance(step.rule, rules.Method | rules.Line) for step in proof.premises)
    return isinstance(proof.rule, rules.Calculation) and any(is_told)


def by_methods(w: Working, term: Node) -> Proof:
    for way in (computation.compute, _from_densities):
        verdict = w.derived(term, way=way)
        if verdict.proof is not None and verdict.value is not None and has_methods(verdict.proof):
            return verdict.proof
    raise Inapplicable


def _from_densities(term: Node, facts: Facts) -> Verdict:
    return from_densities(term, facts, by_theory)


def in_usual_letters(proof: Proof) -> Proof:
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


def sides_of(statement: Node) -> list[Node]:
    links = statement.args if is_chain(statement) else (statement,)
    return [links[0].args[0], *(link.args[1] for link in links)] if all(link.op == "eq" for link in links) else []


def recognized(w: Working, law: Node, kind: str) -> Phrase:
    named = say(f"This is {likelihood_methods.family(law)} {kind}")
    return framed("", joined((named, parameters(w.tidy(law))), " with "), ", so")


def _conditions(statement: Node) -> Facts:
    inner = statement.args[0].args[-1:] if statement.args else ()
    return inner[0].args[1:] if inner and inner[0].op == "given" else ()
