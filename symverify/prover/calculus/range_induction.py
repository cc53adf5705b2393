"""Following a comparison as one limit of its sums or integrals moves: upwards from the start, or down from infinity."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symverify.core import calculus_rules as rules
from symverify.core.algebra import at, canonical, negate, subtract
from symverify.core.domain import conditions
from symverify.core.logic import slack, slack_sign
from symverify.core.no_method import NoMethod
from symverify.core.proof import Proof, by
from symverify.prover.calculus.bound_ranges import Range
from symverify.prover.calculus.closed_values import closed
from symverify.prover.calculus.comparison import as_numbers
from symverify.prover.calculus.existence import is_abstract, operators, with_signs
from symverify.prover.calculus.leibniz_rule import leibniz
from symverify.prover.calculus.linearity import aligned, atom
from symverify.prover.calculus.sums import combined, listed
from symverify.prover.limits import infinite, limit
from symverify.prover.normal_forms import region_of
from symverify.prover.provisos import Provisos
from symverify.prover.unknowns_solved import affine, root_of
from symverify.syntax.tree import INFINITY, INTEGERS, ZERO, Facts, Node, fresh, make, num, ordered, substitute

_MAX_BASE_CASES = 4


def by_induction(claim: Node, given: Provisos, rounds: int) -> Proof | None:
    """The claim must be defined wherever the hypotheses hold."""
    found = [operator for operator in operators(claim) if operator.op != "limit"]
    moving = {x for operator in found for end in operator.args[2:] for x in end.free}
    if claim.op == "ne":
        return None
    for n in ordered(moving):
        sweep = _Sweep(claim, n, given, rounds)
        methods = [sweep.upwards] if sweep.whole else [sweep.from_anchor, sweep.from_empty_range]
        for method in (*methods, sweep.downwards):
            with suppress(NoMethod):
                if proof := method():
                    return proof
    return None


def _plain(node: Node, given: Provisos) -> Node:
    """With operators of no length gone, short ones written out, and the others in standard variables."""
    if node.op not in ("sum", "product", "integral"):
        return node if node.bound or not node.args else node.map(lambda arg: _plain(arg, given))
    body, over = node.body, Range.of(node)
    parts = listed(body, over, 3 * _MAX_BASE_CASES) if over.whole else [] if over.low == over.high else None
    if parts is None:
        return atom(body, over, node.op)
    return combined("sum" if node.op == "integral" else node.op, (_plain(part, given) for part in parts))


def _without_binomials(goal: Node, given: Provisos, rounds: int) -> Proof | None:
    """With n^k for a binomial coefficient that counts against the goal."""
    found = {part for part in goal.walk() if part.op == "binomial"}
    if goal.op == "eq" or len(found) != 1 or (line := affine(goal.args[0], binomial := found.pop())) is None:
        return None
    natural = (fact for arg in binomial.args for fact in (make("in", arg, INTEGERS), make("ge", arg, 0)))
    if not all(map(given.holds, (*natural, make("le", line[0], 0)))):
        return None
    n, k = binomial.args
    bound = by(rules.SetsAndSequences(), make("le", binomial, n**k))
    proof = as_numbers(substitute(goal, {binomial: n**k}), given.facts, rounds)
    return proof and by(rules.UseOfBounds(), goal, bound, proof)


class _Sweep:
    def __init__(self, claim: Node, n: Node, given: Provisos, rounds: int) -> None:
        self.claim, self.n, self.given, self.rounds = claim, n, given.aside(), rounds
        self.op = slack_sign(claim.op)
        self.weak = "eq" if self.op == "eq" else "ge"
        self.value = canonical(_plain(slack(claim), given))
        self.whole = given.aside().holds(make("in", n, INTEGERS))
        self.abstract = any(map(is_abstract, operators(claim)))
        self.own = [fact for fact in given.facts if n in fact.free]

    def _at(self, place: Node) -> Node:
        return canonical(_plain(at(self.value, self.n, place), self.given))

    def _prove(self, op: str, value: Node, *extra: Node, facts: Facts | None = None) -> Proof | None:
        given = Provisos(self.given.facts if facts is None else facts).under(*extra)
        parts = make("tuple", value, *(make("tuple", *fact.args) for fact in extra))
        # A term that is peeled off may hold a sum of its own.
        for _ in range(2):
            parts = aligned(canonical(_plain(parts, given)), given)
        stated = tuple(make(fact.op, *sides.args) for fact, sides in zip(extra, parts.args[1:], strict=True))
        goal = make(op, parts.args[0], 0)
        with suppress(NoMethod):
            goal = closed(goal, given.aside()) if facts is not None else goal
        known = with_signs(parts, Provisos(given.facts + stated))
        proof = as_numbers(goal, known.facts, self.rounds) or _without_binomials(goal, known, self.rounds)
        return proof and replace(proof, given=extra + proof.given)

    def _starts(self) -> Iterator[Node]:
        """Lower bounds on the variable."""
        region = region_of(self.given.facts)
        for fact in region.facts:
            line = affine(fact.args[0], self.n) if fact.op in ("ge", "gt") else None
            if line is not None and line[0].op == "num" and line[0].value > 0 and line[1].free:
                yield canonical(root_of(line) + int(self.whole and fact.op == "gt"))
        if (floor := region.floor(self.n)) is not None:
            yield num(floor.value)

    def _inherited(self, place: Node, *extra: Node) -> bool:
        """Whether the hypotheses pass from the variable to that place."""
        moved = [substitute(fact, {self.n: place}) for fact in self.own]
        return all(self.given.under(*extra).holds(part) for fact in moved for part in (*conditions(fact), fact))

    def _base(self, start: Node, op: str) -> Proof | None:
        facts = tuple(substitute(fact, {self.n: start}) for fact in self.given.facts)
        proof = self._prove(op, self._at(start), facts=facts)
        return proof and replace(proof, given=(make("eq", self.n, start),))

    def upwards(self) -> Proof | None:
        n = self.n
        for first in self._starts():
            later = make("ge", n, first + 1)
            if not self.given.holds(make("in", first, INTEGERS)) or not self.given.holds(make("ge", n, first)):
                continue
            if not self._inherited(n - 1, later):
                continue
            bases: list[Proof] = []
            for i in range(_MAX_BASE_CASES):
                if (base := self._base(canonical(first + i), self.op)) is None:
                    break
                bases.append(base)
                if step := self._step(make("ge", n, canonical(first + i + 1))):
                    return by(rules.InductionOnRange(n, first), self.claim, *bases, step)
        return None

    def _step(self, later: Node) -> Proof | None:
        before = self._at(self.n - 1)
        return (
            self._prove(self.weak, subtract(self.value, before), later)
            or self._with_hypothesis(before, later)
            or (self._prove(self.op, self.value, later, make(self.op, before, 0)) if self.abstract else None)
        )

    def _with_hypothesis(self, before: Node, later: Node) -> Proof | None:
        """Solve the last case for its one operator, which enters this case with a coefficient of known sign."""
        given = self.given.under(later)
        now, before = aligned(make("tuple", self.value, before), given).args
        shared = list(dict.fromkeys(operators(make("tuple", now, before))))
        if len(shared) != 1 or not (old := affine(before, shared[0])) or not (new := affine(now, shared[0])):
            return None
        ratio = given.simplify(canonical(new[0] / old[0]))
        if not given.holds(make("ne", old[0], 0)) or not (self.op == "eq" or given.holds(make(self.op, ratio, 0))):
            return None
        return self._prove(self.weak, canonical(new[1] - ratio * old[1]), later)

    def downwards(self) -> Proof | None:
        """The difference falls to its limit, in which each tail of a convergent series or integral is 0."""
        n = self.n
        beyond = n + 1 if self.whole else n + make("abs", fresh("h", self.claim, *self.given.facts))
        tails = list(operators(self.value))
        if not self._inherited(beyond) or not all(self._is_tail(tail) for tail in tails):
            return None
        lines = [affine(self.value, tail) for tail in tails]
        if any(line is None or n in line[0].free or any(operators(line[0])) for line in lines):
            return None
        end = limit(substitute(self.value, dict.fromkeys(tails, ZERO)), n, INFINITY, "", self.given.facts)
        if end is None or infinite(end.value) < 0 or (infinite(end.value) and self.op == "eq"):
            return None
        if not infinite(end.value) and not self.given.holds(make(self.weak, end.value, 0)):
            return None
        fall = subtract(self.value, self._at(n + 1)) if self.whole else negate(leibniz(self.value, n, self.given))
        step = self._prove(self.op, fall)
        return step and by(rules.DecayOfTails(n), self.claim, step, end.proof)

    def _is_tail(self, operator: Node) -> bool:
        if operator.op not in ("sum", "integral") or self.n in operator.body.free or infinite(operator.args[3]) <= 0:
            return False
        start = limit(operator.args[2], self.n, INFINITY, "", self.given.facts)
        return start is not None and infinite(start.value) > 0

    def from_anchor(self) -> Proof | None:
        """The difference grows from its value at the lower end of the variable's range."""
        n = self.n
        for start in self._starts():
            t = fresh("t", self.claim, *self.given.facts)
            if not self.given.holds(make("ge", n, start)) or not self._inherited(
                t, make("gt", t, start), make("le", t, n)
            ):
                continue
            # Smooth at the anchor too, and so continuous there.
            closed_range = Provisos(tuple(fact for fact in self.given.facts if fact not in self.own))
            rise = leibniz(self.value, n, closed_range.under(make("ge", n, start)))
            strict = self.op == "gt" and self.given.holds(make("gt", n, start))
            base = self._prove(self.weak if strict else self.op, self._at(start), facts=self.given.facts)
            if base and (step := self._prove(self.op if strict else self.weak, rise, make("gt", n, start))):
                return by(rules.GrowthWithRange(n, start), self.claim, base, step)
        return None

    def from_empty_range(self) -> Proof | None:
        """An equation whose sides have the same derivative, and agree where the ends of an integral meet."""
        n, t = self.n, fresh("t", self.claim, *self.given.facts)
        if self.op != "eq" or self.abstract:
            return None
        integrals = (part for part in operators(self.claim) if part.op == "integral")
        lines = (affine(Range.of(part).length, n) for part in integrals if Range.of(part).finite)
        for start in dict.fromkeys(root_of(line) for line in lines if line and line[0].op == "num" and line[0].value):
            if not self._inherited(t, make("ge", t, make("min", start, n)), make("le", t, make("max", start, n))):
                continue
            rise = leibniz(self.value, n, self.given)
            base = self._base(start, "eq")
            if base and (step := self._prove("eq", rise)):
                return by(rules.ConstantDifference(n, start), self.claim, base, step)
        return None
