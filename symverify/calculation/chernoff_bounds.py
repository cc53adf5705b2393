"""Bounds on tails and on the means of maxima, from the moment generating function."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from symverify.budget import in_turn, share
from symverify.calculation.sample_terms import monomials
from symverify.calculation.turning_points import best_point
from symverify.calculation.variance_proxies import SUB_GAUSSIAN, generating_bound, is_linear, proxies
from symverify.calculation.worksheet import Obstacle, Worksheet
from symverify.core import method_rules as rules
from symverify.core.algebra import canonical, split_power
from symverify.core.domain import conditions
from symverify.core.logic import elementary, negation
from symverify.core.named_laws import law_of
from symverify.core.no_method import NoMethod
from symverify.core.parts import ARITHMETIC, ascending, counting, free_in, subterms
from symverify.core.polynomials import assemble, split_product
from symverify.core.proof import Proof
from symverify.core.status import Status
from symverify.core.verdict import Decider
from symverify.elaboration.symbols import has_operator
from symverify.elaboration.typed_problem import TypedProblem
from symverify.prover.normal_forms import coefficients
from symverify.stats.random.compute import compute
from symverify.stats.random.indexed_sums import index_range
from symverify.syntax.tree import INEQUALITIES, ONE, ZERO, Facts, Node, conjuncts, fresh, make, num, substitute


@dataclass(frozen=True, slots=True)
class _Bounds:
    """With `is_exact` the generating function itself is used, and otherwise a normal one that is above it."""

    claim: Node
    facts: Facts
    letters: frozenset[Node]
    s: Node
    is_exact: bool

    def cumulant(self, term: Node, work: Worksheet, *known: Node) -> tuple[Node, Facts]:
        """A bound on log E exp(s term), and what that needs of s."""
        s, mean, needs = self.s, make("E", make("exp", self.s * term)), list[Node]()
        if self.is_exact:
            facts = (*(fact for fact in self.facts if fact.op != "property"), *work.facts, *known, make("constant", s))
            found = compute(mean, facts)
            if found.undefined is not None and not has_operator(found.undefined):
                needs += conjuncts(found.undefined)
                found = compute(mean, (*facts, *needs))
            if found.value is None or has_operator(found.value) or found.value.free & self.letters:
                raise Obstacle("no closed form was found for {}", mean)
            value = found.value
        else:
            value = generating_bound(
                term, s, proxies(self.claim, term.free & self.letters, self.facts, work), self.facts, work
            )
        inside = work.under(*known, *needs)
        inside.show("generating function", make("eq" if self.is_exact else "le", mean, value))
        return assemble(monomials(make("log", value), inside, s)), tuple(needs)

    def proxy(self, term: Node, work: Worksheet) -> tuple[Node, Node]:
        """The mean and the variance of a normal law whose generating function is above that of the term."""
        exponent, needs = self.cumulant(term, work)
        found = coefficients(exponent, self.s, work.facts)
        if needs or found is None or len(found) != 3 or found[0] != ZERO:
            raise NoMethod
        return work.tidy(found[1]), work.tidy(2 * found[2])

    def tail(self, event: Node, work: Worksheet) -> Node:
        """An upper bound on its probability."""
        if event.op == "or":
            return self._union(event, [self.tail(part, work) for part in event.args], work)
        if event.op not in INEQUALITIES:
            raise NoMethod
        level, term = ascending(event)
        if not level.free.isdisjoint(self.letters):
            level, term = (-term, -level) if term.free.isdisjoint(self.letters) else (ZERO, term - level)
        if term.op == "abs":
            sides = make("ge", term.args[0], level), make("le", term.args[0], -level)
            return self._union(event, [self.tail(side, work) for side in sides], work)
        if term.op == "max_over":
            member, size, inside = self._members(term, work)
            each = self._exactly(make("ge", member, level), inside) or self.tail(make("ge", member, level), inside)
            return self._union(event, [self._alike(size * each, term)], work)
        return self._chernoff(event, term, level, work)

    def _exactly(self, event: Node, work: Worksheet) -> Node | None:
        found = compute(make("P", event), (*self.facts, *work.facts)) if self.is_exact else None
        if found is None or found.value is None or not found.value.ops <= ARITHMETIC or found.value.free & self.letters:
            return None
        work.show("value", make("eq", make("P", event), found.value))
        return found.value

    def _union(self, event: Node, bounds: list[Node], work: Worksheet) -> Node:
        value = work.tidy(make("add", 0, *bounds))
        work.show("union bound", make("le", make("P", event), value))
        return value

    def _members(self, largest: Node, work: Worksheet) -> tuple[Node, Node, Worksheet]:
        """The term of a maximum, the number of them, and the sheet for any one."""
        ends, (member, i, _) = index_range(largest), largest.args
        if ends is None or ends[0] != ONE or i in free_in(*work.facts) or ends[1].free & self.letters:
            raise NoMethod
        work.require(*counting(ends[1]))
        return member, ends[1], work.knowing(*counting(i), make("le", i, ends[1]))

    def _alike(self, bound: Node, largest: Node) -> Node:
        if largest.args[1] in bound.free:
            raise Obstacle("the terms of {} do not have one bound", largest)
        return bound

    def _chernoff(self, event: Node, term: Node, level: Node, work: Worksheet) -> Node:
        s, chance = self.s, make("P", event)
        decay = make("exp", canonical(-s * level))
        markov = make("le", chance, decay * make("E", make("exp", s * term)))
        work.under(make("gt", s, 0)).show("exponential Markov", markov, make("exp", s * term))
        exponent, needs = self.cumulant(term, work, make("ge", s, 0))
        exponent = canonical(exponent - s * level)
        domain = [condition for condition in conditions(exponent) if s in condition.free]
        # Any s that is allowed gives a bound, so the search need only find the turning point.
        point = best_point(exponent, s, (*needs, *domain), work, name=exponent, sign=-1)
        if point is None:
            raise NoMethod
        work.require(make("ge", point, 0), *(substitute(need, {s: point}) for need in needs))
        value = make("exp", work.tidy(substitute(exponent, {s: point})))
        work.show("best exponent", make("le", chance, value), make("eq", s, point))
        return value

    def maximum(self, largest: Node, work: Worksheet) -> Node:
        """An upper bound on its mean."""
        member, size, inside = self._members(largest, work)
        mean, variance = self.proxy(member.args[0] if member.op == "abs" else member, inside)
        if member.op == "abs":
            mean, size = canonical(make("abs", mean)), 2 * size
        s, expected, count = self.s, make("E", largest), make("log", size)
        each = work.under(make("gt", s, 0))
        each.show("maximal inequality", make("le", expected, canonical(mean + count / s + s * variance / 2)))
        value = self._alike(canonical(mean + make("sqrt", 2 * variance * count)), largest)
        work.show("best exponent", make("le", expected, value), make("eq", s, make("sqrt", 2 * count / variance)))
        return value

    def moments(self, body: Node, work: Worksheet) -> Iterator[Node]:
        """Upper bounds on the mean of a power of a centred term, or of the exponential of its square."""
        mean = make("E", body)
        size, rest = ZERO, canonical(body)
        if rest.op == "exp":
            size, rest = split_product(rest.args[0], lambda part: part.free & self.letters)
        base, order = split_power(rest)
        is_even = order.op == "num" and order.value % 2 == 0
        if (base.op != "abs" and not is_even) or order.free & self.letters or (size != ZERO and order != num(2)):
            raise NoMethod
        term = base.args[0] if base.op == "abs" else base
        centre, variance = self.proxy(term, work)
        work.require(make("eq", centre, 0), make("gt", order, 0), make("gt", variance, 0))
        if size != ZERO:
            work.require(make("ge", size, 0), make("lt", 2 * size * variance, 1))
            bounds = [("Gaussian smoothing", 1 / make("sqrt", 1 - 2 * size * variance))]
        else:
            bounds = [("integral of tail", order * (2 * variance) ** (order / 2) * make("gamma", order / 2))]
            if work.holds(make("le", order, 2)):
                bounds.append(("second order", variance ** (order / 2)))
        for role, bound in bounds:
            work.show(role, make("le", mean, bound := work.tidy(bound)))
            yield bound
            work.lines.pop()

    def comparisons(self, work: Worksheet) -> Iterator[Node]:
        """Formulas about numbers, any of which gives the claim."""
        claim = self.claim
        if claim.op == "property":
            exponent, needs = self.cumulant(claim.args[0], work)
            if not needs:
                yield make("le", exponent, self.s**2 * claim.args[1] / 2)
            return
        (small, large), op = ascending(claim), "lt" if claim.op in ("lt", "gt") else "le"
        if large.op == "P" and not has_operator(small):
            small, large = large.with_args([negation(large.args[0])]), work.tidy(1 - small)
        if "given" in claim.ops or has_operator(large) or small.op not in ("P", "E"):
            return
        for found in self._upper_bounds(small, work):
            if work.holds(make("gt", large, 0)) and work.holds(make("gt", found, 0)):
                first, second = (assemble(monomials(make("log", side), work, self.s)) for side in (found, large))
                yield make(op, work.tidy(first - second), 0)
            yield make(op, found, large)

    def _upper_bounds(self, node: Node, work: Worksheet) -> Iterator[Node]:
        body = node.args[0]
        if node.op == "P":
            yield self.tail(body, work)
        elif body.op == "max_over":
            yield self.maximum(body, work)
        elif (power := canonical(body)).op == "exp" and is_linear(power.args[0], self.letters):
            exponent, needs = self.cumulant(power.args[0], work)
            work.require(*(substitute(need, {self.s: ONE}) for need in needs))
            found = make("exp", work.tidy(substitute(exponent, {self.s: ONE})))
            work.show("hence bounded", make("eq" if self.is_exact else "le", node, found))
            yield found
        elif not self.is_exact:
            yield from self.moments(body, work)


def proof_of(problem: TypedProblem, decide: Decider) -> Proof | None:
    """Of a bound on a probability, on a generating function or on the mean of a maximum, or of sub-Gaussianity."""
    claim, facts = problem.claim, problem.facts
    said = free_in(*(f.args[0].args[0] if f.args[0].args else f.args[0] for f in facts if f.name == SUB_GAUSSIAN))
    letters = problem.roles.letters | said
    numeric = [f for f in facts if f.free.isdisjoint(letters) and not has_operator(f) and f.op != "constant"]
    laws = [law for part in subterms(*facts) if (law := law_of(part))]
    valid = [condition for law in laws for condition in law.valid if condition.free.isdisjoint(letters)]
    is_property, s = claim.op == "property", fresh("s", claim, *facts)
    if any(law.node.free & letters for law in laws) or (is_property and claim.args[1].free & letters):
        return None

    def attempt(*, is_exact: bool) -> Proof | None:
        work = Worksheet(conjuncts(*map(elementary, numeric), *valid))
        with suppress(NoMethod):
            for rest in _Bounds(claim, facts, letters, s, is_exact).comparisons(work):
                if not rest.free.isdisjoint(letters):
                    return None
                found = share(1 / 2, partial(decide, rest, work.facts))
                if found is not None and found.status == Status.PROVED and found.proof is not None:
                    proof = work.conclude(rules.Chernoff(claim), claim)
                    return replace(proof, premises=(*proof.premises, found.proof))
        return None

    # The bound that holds for more laws is the simpler one.
    by_proxy = (0.4, partial(attempt, is_exact=False))
    return in_turn(by_proxy, (0.9, partial(attempt, is_exact=True))) if laws else in_turn(by_proxy)
