"""A calculation under way: what is known of the numbers in it, its lines so far, and its side conditions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from symverify.core.algebra import canonical
from symverify.core.domain import conditions
from symverify.core.logic import involves_infinity, negation
from symverify.core.method_rules import Line
from symverify.core.no_method import NoMethod
from symverify.core.parts import ARITHMETIC, branches_of, by_branches, piecewise
from symverify.core.proof import Proof, by
from symverify.core.rules import Rule
from symverify.prover.calculus.closed_values import Failed, closed
from symverify.prover.conditions import evident
from symverify.prover.normal_forms import expand, factor, is_zero, simplify
from symverify.prover.provisos import Provisos, Unsettled, by_cases
from symverify.syntax.tree import FALSE, TRUE, Facts, Node, all_of, any_of, conjuncts, is_formula, make

_MOST_CASES = 5


class Obstacle(NoMethod):
    """What stops the calculation, in words for the caller. `needs` is a hypothesis that would remove it."""

    def __init__(self, template: str, *terms: Node | str, needs: Node | None = None) -> None:
        super().__init__(template, *terms)
        self.needs = needs


@dataclass(frozen=True, slots=True)
class Worksheet:
    """`local` are those of the facts that a line has to state, since the reader was not given them.

    Two lists are shared by a whole question. `provisos` are the conditions on a sample under which an estimator exists.
    `generic` says that a point is not on the edge of a support, where the value of a density is a matter of choice.
    """

    facts: Facts
    local: Facts = ()
    lines: list[Proof] = field(default_factory=list)
    checks: dict[Proof, None] = field(default_factory=dict)
    provisos: list[Node] = field(default_factory=list)
    generic: list[Node] = field(default_factory=list)

    def under(self, *facts: Node) -> Worksheet:
        added = conjuncts(*facts)
        return replace(self, facts=self.facts + added, local=self.local + added)

    def knowing(self, *facts: Node) -> Worksheet:
        """As `under`, for what goes without saying."""
        return replace(self, facts=self.facts + conjuncts(*facts))

    def apart(self, *variables: Node) -> Worksheet:
        """A hypothesis on x says nothing of a variable of that name."""

        def kept(facts: Facts) -> Facts:
            return tuple(fact for fact in facts if fact.free.isdisjoint(variables))

        return replace(self, facts=kept(self.facts), local=kept(self.local))

    def blank(self) -> Worksheet:
        """For a method, or an attempt, whose lines are its own."""
        return replace(self, local=(), lines=[], checks={})

    def holds(self, formula: Node) -> bool:
        """Whether the formula is evident. Unlike `require`, it keeps no proof."""
        if (plainly := canonical(formula)) in (TRUE, FALSE):
            return plainly == TRUE
        return evident(formula, self.facts) is not None

    def decides(self, formula: Node) -> bool:
        """Whether it holds or its negation does. Raises Unsettled if neither is evident."""
        if self.holds(formula):
            return True
        if self.holds(negation(formula)):
            return False
        raise Unsettled(formula, negation(formula))

    def require(self, *formulas: Node) -> None:
        """Prove and keep these side conditions."""
        for formula in formulas:
            if not self.decides(formula):
                raise Obstacle("it needs {}, which is false", formula)
            if formula.free and (proof := evident(formula, self.facts)) is not None:
                self.checks[replace(proof, given=self.local)] = None

    def equal(self, left: Node, right: Node) -> bool:
        if involves_infinity(left) or involves_infinity(right):
            return canonical(left) == canonical(right)
        return left == right or is_zero(left - right, self.facts)

    def tidy(self, node: Node) -> Node:
        """The shortest of its normal forms."""
        if node.op == "piecewise":
            return piecewise((self.knowing(case).tidy(value), case) for value, case in branches_of(node))
        if node.op in ("law", "set", "tuple", "matrix"):
            return node.map(self.tidy)
        if not node.args or involves_infinity(node):
            return node
        forms = (factor(node, self.facts), simplify(node, self.facts), expand(node, self.facts), canonical(node))
        return min(forms, key=lambda form: form.size)

    def closed(self, node: Node) -> Node:
        """Without its sums, integrals and limits, each of which is shown to exist."""
        given = Provisos(self.facts)
        try:
            value = closed(node, given)
        except Failed as failure:
            if failure.missing is not None:
                raise Obstacle("{} has no finite value", failure.term) from None
            if failure.needs is not None and failure.needs.op != "or":
                raise Unsettled(conjuncts(failure.needs)[0], negation(conjuncts(failure.needs)[0])) from None
            raise Obstacle("no closed form was found for {}", failure.term) from None
        self.checks.update(dict.fromkeys(replace(step, given=self.local + step.given) for step in given.steps))
        return self.tidy(value)

    def add(self, proof: Proof) -> None:
        proof = replace(proof, given=self.local + proof.given) if self.local else proof
        if proof not in self.lines:
            self.lines.append(proof)

    def take(self, other: Worksheet, change: Callable[[Node], Node] | None = None) -> None:
        """Its lines and side conditions, perhaps in other notation."""
        for line in other.lines:
            self.add(line.map(change) if change else line)
        self.checks.update(dict.fromkeys(check.map(change) if change else check for check in other.checks))

    def show(self, role: str, statement: Node, *terms: Node) -> None:
        """Write a line. `role` selects its sentence, which may name the `terms`."""
        self.add(by(Line(role, terms), statement))

    def conclude(self, rule: Rule, statement: Node) -> Proof:
        return Proof(rule, statement, premises=tuple(self.lines), conditions=tuple(self.checks))

    def in_cases(self, term: Node, symbols: frozenset[Node], work: Callable[[Worksheet], Node]) -> Node:
        """The value of the term, piecewise where it depends on conditions on these symbols."""
        outcomes = self.outcomes(symbols, work)
        found = [(case, *outcome) for case, outcome in outcomes if not isinstance(outcome, NoMethod)]
        failures = [outcome for _, outcome in outcomes if isinstance(outcome, NoMethod)]
        if failures and found:
            if wider := [f for f in failures if isinstance(f, Unsettled) and f.cases[0].free.isdisjoint(symbols)]:
                raise wider[0]
            needs = any_of(all_of(case) for case, _, _ in found)
            raise Obstacle("{} was found only if {}", term, needs, needs=needs)
        if failures or not found:
            raise failures[0] if failures else NoMethod
        return self.joined(term, found)

    def outcomes(
        self, symbols: frozenset[Node], work: Callable[[Worksheet], Node]
    ) -> list[tuple[Facts, tuple[Node, Worksheet] | NoMethod]]:
        """For each case of these symbols, the value with the sheet that found it, or why there is none."""

        def attempt(given: Provisos) -> tuple[Node, Worksheet]:
            own = replace(self.blank(), facts=given.facts)
            return work(own), own

        return list(by_cases(attempt, self.facts, symbols, _MOST_CASES))

    def joined(self, term: Node, found: list[tuple[Facts, Node, Worksheet]]) -> Node:
        """One value from that in each case, with the lines of each."""
        if len(found) == 1:
            self.take(found[0][2])
            return found[0][1]
        value = self._merged([(value, all_of(case)) for case, value, _ in found])
        proofs = [
            replace(own.conclude(Line("case"), _stating(term, own_value)), given=case) for case, own_value, own in found
        ]
        self.add(by(Line("cases"), _stating(term, value), *proofs))
        return value

    def _merged(self, branches: list[tuple[Node, Node]]) -> Node:
        def serves(formula: Node, value: Node, case: Node) -> bool:
            there = self.knowing(case)
            if formula == value or not (formula.ops | value.ops) <= ARITHMETIC:
                return formula == value
            return all(map(there.holds, (*conditions(formula), make("eq", formula, value))))

        for formula, _ in branches:
            if all(serves(formula, value, case) for value, case in branches):
                return formula
        if is_formula(branches[0][0]):
            return all_of(make("implies", case, formula) for formula, case in branches)
        return by_branches(branches)


def _stating(term: Node, value: Node) -> Node:
    return make("iff" if is_formula(value) else "eq", term, value)
