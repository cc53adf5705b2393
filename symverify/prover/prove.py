"""The search for a proof: the logic of a formula, then the methods for a comparison, cheapest first."""

from dataclasses import replace
from functools import partial

from symverify.budget import memo, remaining, within
from symverify.core import rules
from symverify.core.algebra import canonical
from symverify.core.logic import elementary, involves_infinity, negation, slack, slack_sign
from symverify.core.proof import Proof, by, of_each_part
from symverify.prover import case_splits, equations, integers, smt, structure
from symverify.prover.conditions import by_solver, evident
from symverify.prover.descent import by_descent, by_position
from symverify.prover.enclosures import by_enclosures
from symverify.prover.goal import Goal, Prover
from symverify.prover.normal_forms import is_zero, region_of, simplify
from symverify.prover.region import Region
from symverify.prover.special import unified_gammas
from symverify.syntax.tree import INEQUALITIES, Facts, Node, fresh, make, substitute

# Each round: its budget of costly steps, whether enclosures are used, and its seconds.
_ROUNDS = (
    (1, False, 0.3),
    (2.5, False, 0.3),
    (1, True, 1.2),
    (3.5, False, 0.6),
    (3.5, True, 0.8),
    (6, True, 1.5),
    (12, True, 20.0),
)
_MAX_NESTING = 30
_MAX_READABLE = 14
_SEARCHED = INEQUALITIES | {"eq"}


def prove(formula: Node, facts: Facts | Region = (), *, rounds: int | None = None) -> Proof | None:
    """A proof that the formula holds wherever the hypotheses do and it is defined."""
    region, goal = region_of(facts), elementary(formula)
    if involves_infinity(goal):
        return None
    if goal.op in _SEARCHED:
        return _restated(formula, _compare(formula, _goal(goal, region), rounds))
    if proof := evident(formula, region):
        return proof
    if region.integers and (proof := by_solver(formula, region, 0.3, integers=True)):
        return proof
    if goal.op == "and":
        return of_each_part(formula, (prove(part, region, rounds=rounds) for part in goal.args))
    if goal.op == "forall" and goal.variable.op == "sym":
        return _for_all(formula, goal, region, rounds)
    if goal.op == "ne":
        apart = _one_of(formula, [make("gt", *goal.args), make("lt", *goal.args)], region, rounds)
        return apart or _restated(
            formula, _compare(formula, Goal(canonical(make("abs", slack(goal))), "gt", region), rounds)
        )
    return _one_of(formula, list(goal.args), region, rounds) if goal.op == "or" else None


def by_hand(proof: Proof) -> Proof:
    """The proof, with each step of the solver replaced by a short argument that a person would give, if any."""
    if not isinstance(proof.rule, rules.Solver) or proof.statement.op not in _SEARCHED:
        # Each interval of an enclosure is told in one sentence, however it is settled.
        is_told = not isinstance(proof.rule, rules.CasesOfInterval)
        return replace(proof, premises=tuple(map(by_hand, proof.premises))) if is_told else proof
    goal = _goal(proof.statement, Region.of(proof.rule.hypotheses))
    search = _Search(goal, solver=False)
    for budget in (1, 2.5):
        found = _restated(proof.statement, within(0.25, partial(search.prove, goal, budget)))
        if found is not None and _length(found) <= _MAX_READABLE:
            return replace(found, given=proof.given).provided(*proof.conditions, *proof.premises)
    return proof


def _length(proof: Proof) -> int:
    return 1 + sum(map(_length, proof.premises))


def _goal(comparison: Node, region: Region) -> Goal:
    return Goal(slack(comparison), slack_sign(comparison.op), region)


def _restated(formula: Node, proof: Proof | None) -> Proof | None:
    if proof is None or proof.statement == formula:
        return proof
    return by(rules.Rearrangement(), formula, proof)


def _one_of(formula: Node, options: list[Node], region: Region, rounds: int | None) -> Proof | None:
    """Where the other alternatives all fail, this one holds."""
    for option in reversed(options):
        others = () if formula.op == "ne" else tuple(negation(other) for other in options if other is not option)
        if proof := prove(option, region.given(*others), rounds=rounds):
            return by(rules.Disjunction(), formula, replace(proof, given=others))
    return None


def _for_all(formula: Node, goal: Node, region: Region, rounds: int | None) -> Proof | None:
    x = goal.args[1]
    u = fresh(x.name, goal, *region.facts) if any(x in fact.free for fact in region.facts) else x
    body, condition = (substitute(goal.args[i], {x: u}) for i in (0, 2))
    proof = prove(body, region.given(condition), rounds=rounds)
    return proof and by(rules.Generalization(u), formula, replace(proof, given=(condition,)))


def _compare(formula: Node, goal: Goal, rounds: int | None) -> Proof | None:
    if direct := evident(formula, goal.region):
        return direct
    if goal.hopeless:
        return None
    if proof := _search_for(goal).up_to(len(_ROUNDS) if rounds is None else rounds):
        return proof
    return by_solver(goal.statement, goal.region, min(remaining(), 20)) if rounds is None else None


@memo
def _search_for(goal: Goal) -> "_Search":
    """One for each goal, so that a later stage goes on where an earlier one stopped."""
    return _Search(goal)


def _patient_solver(goal: Goal) -> Proof | None:
    discrete = goal.region.integers or not goal.value.ops.isdisjoint(("floor", "ceil"))
    if discrete and (proof := by_solver(goal.statement, goal.region, 0.3, integers=True)):
        return proof
    return by_solver(goal.statement, goal.region, 0.6) if smt.is_algebraic(goal.value) else None


class _Search:
    """Depth-first within a budget, remembering what has been proved and what has failed with how much.

    A step takes its cost from the budget, and more if its goal is larger than the first.
    """

    def __init__(self, first: Goal, *, solver: bool = True) -> None:
        self.first, self.enclosures, self._solver = first, False, solver
        self._rounds = 0
        sizes = [node.size for node in (first.value, *first.region.facts)]
        self._usual = max(structure.difficulty(first.value, first.region), *sizes, 30)
        self._known: dict[Goal, Proof] = {}
        self._failed: dict[tuple[Goal, bool], float] = {}
        self._enclosed: dict[Goal, Proof | None] = {}

    def up_to(self, rounds: int) -> Proof | None:
        """The rounds that have not been finished yet."""
        for budget, enclosures, seconds in _ROUNDS[self._rounds : rounds]:
            self.enclosures = enclosures
            if not self._rounds and (proof := equations.by_combination(self.first)):
                return proof
            if proof := within(seconds, partial(self.prove, self.first, budget)):
                return proof
            if not self._rounds and (proof := equations.by_laws_of_logarithms(self.first)):
                return proof
            if budget == 1 and (proof := _patient_solver(self.first)):
                return proof
            self._rounds += 1
        return None

    def prove(self, goal: Goal, budget: float, path: tuple[Goal, ...] = (), *, cost: float = 0) -> Proof | None:
        key = goal._replace(given=())
        if cost:
            budget -= cost * max(1, structure.difficulty(goal.value, goal.region) / self._usual) ** 2
        if key in path or len(path) > _MAX_NESTING or self._failed.get((key, self.enclosures), -2) >= budget:
            return self._known.get(key) and replace(self._known[key], given=goal.given)
        proof = self._known.get(key) or self._at_once(goal) or self._attack(key, budget, (*path, key))
        if proof is None:
            self._failed[key, self.enclosures] = budget
            return None
        self._known[key] = proof
        return replace(proof, given=goal.given) if goal.given else proof

    def _at_once(self, goal: Goal) -> Proof | None:
        proof = evident(goal.statement, goal.region)
        if proof is None or not isinstance(proof.rule, rules.Solver) or self._solver:
            return proof
        return structure.by_squares(goal) if goal.op != "eq" and smt.is_algebraic(goal.value) else None

    def _attack(self, goal: Goal, budget: float, path: tuple[Goal, ...]) -> Proof | None:
        free = partial(self.prove, budget=budget, path=path)
        costly, cheap = partial(free, cost=1), partial(free, cost=0.4)
        if budget < 0 or goal.hopeless:
            return None
        if proof := case_splits.by_elimination(goal, free):
            return proof
        if (split := case_splits.splits(goal)) is not None:
            proof = goal.follows(split.rule, split.subgoals, free, *split.impossible)
            return proof or (integers.by_induction(goal, costly) if budget >= 1 and goal.op != "eq" else None)
        if goal.op == "eq":
            return _equation(goal, free)
        if (proof := structure.by_factors(goal, free) or structure.by_logarithms(goal, free)) or budget < 1:
            return proof
        return (
            (structure.by_inverting(goal, cheap) if structure.is_best_inverted(goal.value) else None)
            or by_descent(goal, costly)
            or structure.by_inverting(goal, cheap)
            or self._enclose(goal)
            or integers.by_listing(goal, costly)
            or integers.by_induction(goal, costly)
            or case_splits.by_new_variable(goal, free)
            or structure.by_dropping_factors(goal, partial(structure.by_inverting, prove=cheap))
            or case_splits.by_alternatives(goal, free)
            or by_position(goal, costly)
            or (case_splits.by_contraposition(goal, costly) if len(path) < 3 else None)
        )

    def _enclose(self, goal: Goal) -> Proof | None:
        if self.enclosures and goal not in self._enclosed:
            self._enclosed[goal] = within(1.0, partial(by_enclosures, goal))
        return self._enclosed.get(goal)


def _equation(goal: Goal, prove: Prover) -> Proof | None:
    if "gamma" in (value := simplify(goal.value, goal.region)).ops and is_zero(
        unified_gammas(value, goal.region), goal.region
    ):
        return by(rules.Theorem("the duplication and reflection formulas"), goal.statement)
    both = [goal.about(goal.value, op="ge"), goal.about(-goal.value, op="ge")]
    return (
        structure.by_angles(goal, prove)
        or case_splits.by_alternatives(goal, prove)
        or integers.by_listing(goal, prove)
        or goal.follows(rules.Antisymmetry(), both, prove)
    )
