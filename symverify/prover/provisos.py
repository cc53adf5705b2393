"""The side conditions of a calculation: each is proved and kept, or else the calculation is done by cases."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from symverify.core.algebra import at, canonical, negate, scale, subtract
from symverify.core.derivative import derivative
from symverify.core.logic import negation
from symverify.core.no_method import NoMethod
from symverify.core.parts import OF_SIGN
from symverify.core.proof import Proof
from symverify.core.rules import Integrality, Rule, Signs
from symverify.prover.conditions import evident
from symverify.prover.entries import by_head
from symverify.prover.normal_forms import factored, region_of, simplify
from symverify.prover.region import ZERO_SIGN
from symverify.syntax.tree import FALSE, TRUE, ZERO, Facts, Node, conjuncts, fresh, make, ordered, substitute

T = TypeVar("T")


class Unsettled(NoMethod):
    """The calculation depends on which of these exhaustive cases holds. The first is the ordinary one."""

    def __init__(self, *cases: Node) -> None:
        self.cases = cases


@dataclass(frozen=True, slots=True)
class Provisos:
    """The hypotheses at hand, of which `local` are those on bound variables, and the steps taken so far.

    `plain` keeps the side conditions that needed no argument.
    """

    facts: Facts
    local: Facts = ()
    steps: list[Proof] = field(default_factory=list)
    plain: dict[Proof, None] = field(default_factory=dict)

    def under(self, *facts: Node) -> Provisos:
        """With further hypotheses on bound variables. The steps stay shared."""
        added = conjuncts(*facts)
        return Provisos(self.facts + added, self.local + added, self.steps, self.plain)

    def binding(self, x: Node) -> Provisos:
        """A hypothesis on x says nothing of a bound variable of that name."""
        if not any(x in fact.free for fact in self.facts):
            return self
        outer = {x: fresh(x.name, *self.facts)}
        facts = tuple(substitute(fact, outer) for fact in self.facts if fact.free != {x})
        return replace(self, facts=facts)

    def aside(self) -> Provisos:
        """For an attempt, whose steps are not kept unless it succeeds."""
        return Provisos(self.facts)

    def cite(self, proof: Proof) -> None:
        proof = replace(proof, given=self.local + proof.given) if self.local else proof
        if proof not in self.steps:
            self.steps.append(proof)

    def conclude(self, rule: Rule, statement: Node) -> Proof:
        return Proof(rule, statement, premises=tuple(self.steps), conditions=tuple(self.plain))

    def holds(self, formula: Node) -> bool:
        """Whether the formula is evident. If so, its proof is kept."""
        if (plainly := canonical(formula)) in (TRUE, FALSE):
            return plainly == TRUE
        proof = evident(formula, self.facts)
        if proof is None:
            return False
        if formula.free and not isinstance(proof.rule, Signs | Integrality):
            self.cite(proof)
        else:
            self.plain[replace(proof, given=self.local) if self.local else proof] = None
        return True

    def decides(self, formula: Node) -> bool:
        """Whether it holds or its negation does. Raises Unsettled if neither is evident."""
        if self.holds(formula):
            return True
        if self.holds(negation(formula)):
            return False
        raise Unsettled(formula, negation(formula))

    def require(self, *formulas: Node) -> None:
        """Raises NoMethod if one is false, and Unsettled if one is open."""
        for formula in formulas:
            if not self.decides(formula):
                raise NoMethod

    def simplify(self, node: Node) -> Node:
        return node if not node.args else simplify(node, self.facts)

    def vanishes(self, node: Node) -> bool:
        return not self.decides(make("ne", node, 0))

    def sign(self, node: Node) -> int:
        """1, -1 or 0. Raises Unsettled if it is not the same for all values."""
        if node.op == "num":
            return (node.value > 0) - (node.value < 0)
        cases = {sign: make(op, node, 0) for sign, op in OF_SIGN.items()}
        for sign, case in cases.items():
            if self.holds(case):
                return sign
        raise Unsettled(*cases.values())

    def pinned(self, node: Node) -> Node:
        """With each symbol that an equation among the hypotheses determines replaced by its value."""
        pending = [canonical(fact) for fact in self.facts if fact.op == "eq"]
        while pending:
            # To put in a value for x must not change x_i.
            if (solution := _solution(pending.pop(), self.facts)) and solution.keys().isdisjoint(by_head([node])):
                node, pending = substitute(node, solution), [canonical(substitute(eq, solution)) for eq in pending]
        return node


def _solution(equation: Node, facts: Facts) -> dict[Node, Node]:
    if equation.op != "eq" or not equation.ops <= {"eq", "add", "mul", "pow", "sym", "num", "const"}:
        return {}
    difference = subtract(*equation.args)
    if (solution := _linear_solution(difference)) or len(difference.free) != 1:
        return solution
    # A pole of the general formula is often a multiple root.
    vanishing = [base for base, k in factored(difference).powers if k > 0 and region_of(facts).signs(base) & ZERO_SIGN]
    return _linear_solution(vanishing[0]) if len(vanishing) == 1 else {}


def _linear_solution(difference: Node) -> dict[Node, Node]:
    for x in ordered(difference.free):
        if (slope := derivative(difference, x)).op == "num" and slope != ZERO:
            return {x: negate(scale(1 / slope.value, at(difference, x, ZERO)))}
    return {}


def by_cases(
    work: Callable[[Provisos], T], facts: Facts, symbols: frozenset[Node], depth: int, case: Facts = ()
) -> Iterator[tuple[Facts, T | NoMethod]]:
    """The outcome in each of some exhaustive and exclusive cases, which are conditions on `symbols`."""
    try:
        yield case, work(Provisos(facts + case))
        return
    except Unsettled as doubt:
        if not depth or not doubt.cases[0].free or not doubt.cases[0].free <= symbols or doubt.cases[0] in case:
            yield case, doubt
            return
        cases = doubt.cases
    except NoMethod as failure:
        yield case, failure
        return
    for further in cases:
        if evident(negation(further), facts + case) is None:
            yield from by_cases(work, facts, symbols, depth - 1, case + conjuncts(further))
