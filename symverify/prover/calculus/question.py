"""A claim with the closed forms of its operators put in, and a record of those that have none."""

from contextlib import suppress
from functools import partial

from symverify.budget import share
from symverify.core import calculus_rules as rules
from symverify.core.algebra import at, canonical
from symverify.core.logic import slack
from symverify.core.no_method import NoMethod
from symverify.core.parts import bound_in, subterms
from symverify.prover.calculus.closed_values import OPERATORS, Failed, closed, opened
from symverify.prover.calculus.elementwise import instances
from symverify.prover.calculus.existence import CONVERGENT, is_abstract, operators
from symverify.prover.calculus.integral_enclosures import operator_at
from symverify.prover.calculus.integrals import by_primitive
from symverify.prover.calculus.pieces import require_defined
from symverify.prover.counterexample_search import samples
from symverify.prover.limits import is_index
from symverify.prover.provisos import Provisos
from symverify.prover.unknowns_solved import affine, root_of
from symverify.prover.witness import settled
from symverify.syntax.tree import CONNECTIVES, INTEGERS, Facts, Node, make, ordered, substitute

# No share of the time is so small that even the cheap methods would be cut short.
LEAST_SECONDS = 0.08
# What lies under one of these need not be defined everywhere, or has to be known on a neighbourhood.
_GUARDS = CONNECTIVES | {"piecewise", "derivative"}


class Question:
    """`failures` are those of operators that the claim always needs. `unmet` is a condition for it to be defined."""

    def __init__(self, claim: Node, facts: Facts) -> None:
        self.claim, self.failures = claim, list[Failed]()
        self.unmet: Node | None = None
        plain = Provisos(tuple(fact for fact in facts if not any(operators(fact))))
        stated = tuple(fact if CONVERGENT in fact.args else _reduced(fact, plain.aside(), []) for fact in facts)
        self.given = Provisos(stated + instances([claim], plain))
        self.reduced = _reduced(claim, self.given, self.failures)
        if self.failures and (known := share(0.3, self._by_other_side, least=LEAST_SECONDS)) is not None:
            self.reduced, self.failures = known, []
        variables = ordered({part.variable for part in claim.walk() if part.op == "limit"})
        self.counters = tuple(make("in", x, INTEGERS) for x in variables if is_index(x, facts))
        self.operator_at = partial(operator_at, facts=self.counters)
        # The hypotheses that a witness has to meet: not those on bound variables, nor that polynomials converge.
        bound = bound_in(claim) - claim.free
        self.facts = tuple(f for f in self.given.facts if not (f.free and f.free <= bound) and CONVERGENT not in f.args)
        self.scalar_facts = tuple(fact for fact in self.facts if fact.op != "forall" and not any(operators(fact)))
        self.evaluated = self.facts == self.scalar_facts and not any(operators(self.reduced))
        self.defined = not any(operators(self.reduced))
        parts = subterms(self.reduced, *self.facts)
        self.abstract = any(part.op == "forall" or (part.op in OPERATORS and is_abstract(part)) for part in parts)

    def _by_other_side(self) -> Node | None:
        """An equation for an integral with a moving end proposes an antiderivative, as a distribution function does."""
        term, *others = {*operators(self.reduced), self.failures[0].term}
        if self.reduced.op != "eq" or others or term.op != "integral" or is_abstract(term):
            return None
        if (line := affine(slack(self.reduced), canonical(term))) is None:
            return None
        steps = self.given.aside()
        with suppress(NoMethod):
            body, over, bound = opened(term, steps)
            for end, sign in ((over.high, 1), (over.low, -1)):
                for t in ordered(end.free - body.free):
                    if over.x not in self.reduced.free and (place := affine(canonical(end - over.x), t)) is not None:
                        primitive = at(sign * root_of(line), t, root_of(place))
                        value = by_primitive(primitive, body, over, bound)
                        require_defined(value, steps)
                        self.given.cite(steps.conclude(rules.Pieces(), make("eq", term, value)))
                        return substitute(self.reduced, {term: value})
        return None

    def point(self, case: Facts = ()) -> dict[Node, Node] | None:
        """One at which the hypotheses are seen to hold."""
        facts, heads = self.facts + case, {part.args[0] for part in self.claim.walk() if part.op in ("index", "call")}
        found = samples(facts, ordered(self.claim.free - heads), 12)
        return next((point for point in found if all(settled(fact, point, self.operator_at) for fact in facts)), None)


def _reduced(node: Node, given: Provisos, failures: list[Failed]) -> Node:
    if node.ops.isdisjoint(OPERATORS) or (node.bound and node.op not in OPERATORS):
        return node
    if node.op not in OPERATORS | _GUARDS:
        return node.map(lambda arg: _reduced(arg, given, failures))
    try:
        return share(0.5, lambda: closed(node, given), least=LEAST_SECONDS) or node
    except NoMethod as failure:
        if isinstance(failure, Failed) and failure.term == node:
            failures.append(failure)
        return node
