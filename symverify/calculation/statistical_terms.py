"""Each statistical term of a formula replaced by its value, from the inside out."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from symverify.calculation import functionals, limit_laws, point_estimates
from symverify.calculation.conditioning import Evidence, conditioned, observing
from symverify.calculation.expected_values import first_of, moment
from symverify.calculation.generating_functions import law_of_term
from symverify.calculation.iterated_integrals import as_term, total
from symverify.calculation.joint_densities import density_name, dummy, value_at
from symverify.calculation.proper_laws import require_proper
from symverify.calculation.sample_terms import Numbers
from symverify.calculation.stated_laws import Model
from symverify.calculation.turning_points import extremum
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core.derivative import derivative
from symverify.core.domain import smoothness
from symverify.core.no_method import NoMethod
from symverify.core.parts import equalities, free_in, made_weak
from symverify.elaboration.law_notation import INVERSE, head_of, split_given
from symverify.elaboration.symbols import OPERATORS, operator
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.closed_values import is_open
from symverify.syntax.tree import EXTREMA, INFINITY, Node, all_of, conjuncts, fresh, make, substitute, sym

_DECLARATIONS = ("maps", "property", "forall", "define", "in")
_ESTIMATES: dict[str, Callable[[Node, Model, Worksheet], Node]] = {
    "MLE": point_estimates.maximum_likelihood,
    "MoM": point_estimates.method_of_moments,
    "Score": point_estimates.score,
    "Fisher": point_estimates.fisher_information,
}


@dataclass(frozen=True, slots=True)
class Evaluator:
    """With `is_whole`, sums, integrals, derivatives and extrema must have values too. Otherwise they may stay."""

    model: Model
    is_whole: bool
    solves_extrema: bool = True

    def value(self, node: Node, work: Worksheet) -> Node:
        if not node.args or node.op in ("index", "law") or self.model.sample_of(node):
            return self._spelt_out(node, work)
        if node.op in OPERATORS:
            return self._moment(node, work)
        if node.op == "call" or node.name == INVERSE:
            return self._call(node, work)
        if node.op == "limit" and node.args[0].op == "call" and node.args[0].args[0].name == "Law":
            return self._limit(node, work)
        if node.op == "derivative" and len(node.args) == 2:
            return self._derivative(node, work)
        if node.op == "at":
            return self._at(node, work)
        if node.bound:
            return self._bound(node, work)
        return node.map(lambda arg: self.value(arg, work))

    def _spelt_out(self, node: Node, work: Worksheet) -> Node:
        """A name, an entry, a law or a sum over a sample, with the values of the terms in it."""
        if node.op == "index":
            if not node.free.isdisjoint(self.model.definitions):
                raise Obstacle("{} was not understood", node)
            return node
        return self.model.definitions.get(node) or node.map(lambda arg: self.value(arg, work))

    def _cases(self, node: Node, work: Worksheet, find: Callable[[Worksheet], Node]) -> Node:
        return work.in_cases(node, (free_in(node, *work.facts) | self.model.parameters) - self.model.letters, find)

    def random_term(self, node: Node, work: Worksheet) -> Node:
        """Its value, as a variable whose law is asked for. An estimator must then be one for every sample."""
        start = len(work.provisos)
        value = self.value(node, work)
        provisos, work.provisos[start:] = work.provisos[start:], []
        if provisos:
            numbers = Numbers(self.model, work)
            weak = [made_weak(part) for part in conjuncts(*map(numbers.plain, provisos))]
            if not all(map(work.knowing(*numbers.facts()).holds, weak)):
                raise Obstacle("the estimator in {} exists only if {}", node, all_of(provisos))
        return value

    def _moment(self, node: Node, work: Worksheet, label: Node | None = None) -> Node:
        if call := next((part for part in node.walk() if part.op == "call" and part.args[0].name in ("H", "I")), None):
            raise Obstacle("under a mean, {} may be a function of the variable", call)
        return moment(node.map(lambda arg: self.random_term(arg, work)), self.model, work, label)

    def _call(self, node: Node, work: Worksheet) -> Node:
        if node.args[0].op == "prime":
            t = fresh("t", node, *work.facts)
            return self._at(make("at", _primes(node.args[0], t), t, node.args[1]), work) if not node.args[2:] else node
        (kind, subscripts), model = head_of(node), self.model
        if not subscripts and any(
            fact.op in _DECLARATIONS and node.args[0] in fact.args[0].free for fact in model.rest
        ):
            raise Obstacle("{} is a function of the hypotheses' own", node.args[0])
        if kind in _ESTIMATES and not subscripts:
            return _ESTIMATES[kind](node, model, work)
        if kind == "KL" and len(node.args) == 3:
            inner = node.with_args([node.args[0], *(model.definitions.get(side, side) for side in node.args[1:])])
            return self._cases(node, work, partial(functionals.divergence, inner, model))
        arguments = tuple(self.value(arg, work) for arg in node.args[1:])
        subjects, given = split_given(tuple(self.random_term(part, work) for part in subscripts) or arguments)
        if not subjects or not all(subject.free & (model.letters | model.undescribed) for subject in subjects):
            return node.with_args([node.args[0], *arguments])
        if not subscripts:
            return self._of_variable(node, kind, subjects, given, work)
        points, values = split_given(arguments)
        if len(points) != len(subjects) or len(values) not in (0, len(given)) or free_in(*points) & model.letters:
            raise Obstacle("{} was not understood", node)
        if any(value != name and value.free & model.letters for name, value in zip(given, values, strict=False)):
            raise Obstacle("{} was not understood", node)
        if values:
            given = tuple(x if x == y else make("eq", x, y) for x, y in zip(given, values, strict=True))
        return self._at_point(
            node, "quantile" if node.op == "opaque" and kind == "F" else kind, subjects, points, given, work
        )

    def _at_point(
        self,
        node: Node,
        kind: str,
        subjects: tuple[Node, ...],
        points: tuple[Node, ...],
        given: tuple[Node, ...],
        work: Worksheet,
    ) -> Node:
        model, term, point = self.model, subjects[0], points[0]
        pairs = list(zip(subjects, points, strict=True))
        asked = operator("tuple", make("tuple", *subjects, *points), given=given)
        if kind == "quantile":
            return observing(
                asked, given, model, work, lambda seen, w: functionals.quantile(node, term, point, seen, model, w)
            )
        if node.op == "call" and kind == "F":
            return moment(operator("P", all_of(make("le", *pair) for pair in pairs), given=given), model, work, node)
        if node.op == "call" and kind in ("M", "G") and not pairs[1:]:
            body = make("exp", point * term) if kind == "M" else point**term
            return moment(operator("E", body, given=given), model, work, node)
        if node.op != "call" or kind not in ("f", "p") or (pairs[1:] and given):
            raise Obstacle("there is no method for {}", node)

        def density(seen: Evidence, own: Worksheet) -> Node:
            if not pairs[1:]:
                return own.tidy(value_at(law_of_term(term, seen, model, own).pieces, point, own))
            whole, inside = conditioned([], Evidence(values=tuple(pairs)), model, own)
            steps = total(whole.cells, whole.variables, whole.discrete, inside)
            own.show("joint density", equalities(node, *steps))
            return steps[-1]

        return observing(asked, given, model, work, density)

    def _of_variable(
        self, node: Node, kind: str, subjects: tuple[Node, ...], given: tuple[Node, ...], work: Worksheet
    ) -> Node:
        model, term = self.model, subjects[0]
        asked = operator("tuple", make("tuple", *subjects), given=given)

        def entropy(*terms: Node, given: tuple[Node, ...] = ()) -> Node:
            return self.value(operator("call", sym("H"), *terms, given=given), work)

        if kind == "I" and len(subjects) == 2 and not given:
            return entropy(subjects[1]) - entropy(subjects[1], given=(term,))
        if kind == "H" and len(subjects) == 2 and not given:
            return entropy(term) + entropy(subjects[1], given=(term,))
        if kind == "SD" and not subjects[1:]:
            return make("sqrt", moment(operator("Var", term, given=given), model, work))
        if subjects[1:] or kind not in ("H", "median", "mode", "Law"):
            raise Obstacle("there is no method for {}", node)

        def find(seen: Evidence, own: Worksheet) -> Node:
            name = seen.of("call", node.args[0], model.label(term))
            if kind == "median":
                return functionals.quantile(name, term, None, seen, model, own)
            if kind != "Law":
                return (functionals.entropy if kind == "H" else functionals.mode)(name, term, seen, model, own)
            law = law_of_term(term, seen, model, own)
            if law.law:
                return law.law.node
            written = density_name([model.label(term)], [law.x], seen.written, discrete=law.discrete)
            return make("define", written, as_term(law.pieces))

        value = observing(asked, given, model, work, find)
        # The conditional entropy is the mean of the entropies of the conditional laws.
        return moment(make("E", value), model, work) if kind == "H" and value.free & model.letters else value

    def limit_law(self, term: Node, work: Worksheet) -> Node:
        term = self.random_term(term, work)
        n = limit_laws.growing_size(term, self.model, work)
        methods = (limit_laws.delta_method, limit_laws.limit_of_densities, limit_laws.limit_of_transforms)
        return first_of(work, *(partial(method, term, n, self.model) for method in methods))

    def _limit(self, node: Node, work: Worksheet) -> Node:
        body, n, end = node.args
        if end != INFINITY or len(body.args) != 2 or n != limit_laws.growing_size(body, self.model, work):
            raise Obstacle("the limit in {} must be that of the size of the sample", node)
        return self.limit_law(body.args[1], work)

    def _moving(self, variables: tuple[Node, ...], inside: Worksheet, *nodes: Node) -> Worksheet:
        """The laws must stay laws as these variables move, and no other symbol may have to move with them."""
        for fact in self.model.rest:
            if "eq" in fact.ops and fact.free & {*variables} and fact.free - {*variables}:
                raise Obstacle("it is not clear what moves with {}, given {}", variables[0], fact)
        is_used = any(node.ops & {*OPERATORS, "call"} for node in nodes)
        if is_used and self.model.parameters & {*variables}:
            require_proper(self.model, inside)
        return inside

    def _derivative(self, node: Node, work: Worksheet) -> Node:
        body, x = node.args
        if x.op != "sym" or x in self.model.letters:
            raise Obstacle("there is no method for {}", node)
        # The value has to be right on a whole neighbourhood of the point.
        near = work.apart(x).knowing(*(fact for fact in work.facts if x in fact.free and is_open(fact, x)))
        value = self.value(body, self._moving((x,), near, body))
        deriv = derivative(value, x)
        if "derivative" in deriv.ops or not all(map(near.holds, smoothness(value, x))):
            if self.is_whole:
                near.require(*smoothness(value, x))
                raise Obstacle("there is no rule for the derivative of {}", value)
            return node.with_args([value, x])
        near.require(*smoothness(value, x))
        work.show("differentiate", equalities(node.with_args([value, x]), deriv, near.tidy(deriv)))
        return near.tidy(deriv)

    def _at(self, node: Node, work: Worksheet) -> Node:
        body, x, point = node.args
        if x in point.free or x in self.model.letters:
            raise Obstacle("there is no method for {}", node)
        point, near = self.value(point, work), work.apart(x)
        try:
            value = self.value(body, self._moving((x,), near, body))
        except Obstacle as obstacle:
            if obstacle.needs is None or not work.holds(substitute(obstacle.needs, {x: point})):
                raise
            value = self.value(body, near.under(obstacle.needs))
        return substitute(value, {x: point})

    def _bound(self, node: Node, work: Worksheet) -> Node:
        body, variable, *rest = node.args
        model, near = self.model, work.apart(*node.bound)
        if any(x.op != "sym" for x in node.bound):
            raise Obstacle("there is no method for {}", node)
        if model.letters & {*node.bound}:
            # In the maximum of f_theta(theta) over theta, only the argument is bound.
            names = {x: dummy(x, free_in(node, *work.facts) | model.letters | model.parameters) for x in node.bound}
            if not body.ops.isdisjoint(OPERATORS):
                raise Obstacle("{} is both random and bound in {}", variable, node)
            return self._bound(node.map(partial(_renamed, names)), work)
        if node.op in EXTREMA:
            plain = [part for part in conjuncts(rest[0]) if part.ops.isdisjoint({*OPERATORS, "call"})]
            near = self._moving(node.bound, near.under(*plain), body, rest[0])
            inner = node.with_args([self.value(body, near), variable, self.value(rest[0], near)])
            if self.is_whole:
                return extremum(inner, model, work)
            with suppress(NoMethod):
                return extremum(inner, model, work) if self.solves_extrema else inner
            return inner
        if node.op not in ("sum", "product", "integral", "limit"):
            raise Obstacle("there is no method for {}", node)
        inner = node.with_args([body, variable, *(self.value(end, work) for end in rest)])
        if node.op == "limit":
            near = near.knowing(*(fact for fact in work.facts if fact.free == {variable} and _is_count(fact, inner)))
        elif not work.holds(make("le", *inner.args[2:])) and body.ops & {*OPERATORS, "call"} and Range.of(inner).finite:
            raise Obstacle("the range of {} may be empty", node)
        else:
            near = near.under(*Range.of(inner).facts)
        inner = inner.with_args([self.value(body, self._moving(node.bound, near, body)), *inner.args[1:]])
        if not self.is_whole or inner.free & model.letters:
            return inner
        return self._cases(inner, work, partial(_closed, inner))


def _closed(node: Node, work: Worksheet) -> Node:
    value = work.closed(node)
    work.show("value", equalities(node, value))
    return value


def _is_count(fact: Node, limit: Node) -> bool:
    """Whether the hypothesis holds for all large whole values."""
    is_low = fact.op in ("ge", "gt") and fact.args[0].op == "sym" and not fact.args[1].free
    return limit.args[2] == INFINITY and (is_low or (fact.op == "in" and fact.args[1].op == "const"))


def _primes(head: Node, t: Node) -> Node:
    return make("derivative", _primes(head.args[0], t), t) if head.op == "prime" else make("call", head, t)


def _renamed(names: dict[Node, Node], node: Node) -> Node:
    return node if node.op == "index" else names.get(node) or node.map(partial(_renamed, names))
