"""Side conditions: the methods that cost a few milliseconds at most."""

from collections.abc import Iterable

from symverify.budget import memo, within
from symverify.core import rules
from symverify.core.algebra import canonical
from symverify.core.logic import elementary, involves_infinity, slack, slack_sign
from symverify.core.proof import Proof, all_proved, by, of_each_part
from symverify.numeric.evaluate import holds
from symverify.prover import smt
from symverify.prover.normal_forms import factor, is_zero, region_of, simplify
from symverify.prover.region import ALLOWED, Region
from symverify.prover.sampling import fails_somewhere, is_violated
from symverify.syntax.tree import COMPARISONS, INTEGERS, Facts, Node, make

_SECONDS = 0.08
_FEW = 6
_MULTILINEAR = COMPARISONS | {"num", "sym", "add", "mul"}


def evident(formula: Node, facts: Facts | Region = ()) -> Proof | None:
    """A proof that the formula holds wherever the hypotheses do and it is defined."""
    return _evident(formula, region_of(facts))


def side_conditions(formulas: Iterable[Node], facts: Facts | Region = ()) -> tuple[Proof, ...] | None:
    """A proof of each, if all are evident."""
    return all_proved(evident(formula, facts) for formula in formulas)


def all_evident(formulas: Facts, facts: Facts | Region = ()) -> bool:
    return all(evident(formula, facts) for formula in formulas)


@memo
def _evident(formula: Node, region: Region) -> Proof | None:
    goal = elementary(formula)
    if involves_infinity(goal):
        return None
    if not goal.free and (verdict := holds(goal)) is not None:
        return by_evaluation(formula) if verdict else None
    if region.shows(goal):
        return by(rules.Signs(), formula)
    if goal.op == "and":
        return of_each_part(formula, (_evident(part, region) for part in goal.args))
    if goal.op == "or" and (part := next(filter(None, (_evident(p, region) for p in goal.args)), None)):
        return by(rules.Disjunction(), formula, part)
    if goal.op == "in" and goal.args[1] == INTEGERS and region.is_integer(simplify(goal.args[0], region)):
        return by(rules.Integrality(), formula)
    if goal.op not in COMPARISONS:
        return None if is_violated(goal, region, _FEW) else by_solver(formula, region, _SECONDS)
    value = slack(goal)
    if goal.op not in ("eq", "ne") and fails_somewhere(value, region, strict=goal.op in ("lt", "gt"), wanted=12):
        return None
    if goal.op in ("eq", "le", "ge") and _vanishes(value, region):
        return by(rules.Algebra(), formula)
    product = factor(value, region)
    reduced = make(slack_sign(goal.op), product, 0)
    if not region.signs(product) & ~ALLOWED[goal.op]:
        return by(rules.Factorization(product), formula)
    if goal.op in ("eq", "ne") and is_violated(make(goal.op, value, 0), region, _FEW):
        return None
    return by_solver(formula, region, _SECONDS) or (
        by_solver(reduced, region, _SECONDS, statement=formula) if not smt.is_algebraic(canonical(goal)) else None
    )


def _vanishes(value: Node, region: Region) -> bool:
    """Z3 is quicker than a long elimination, where there is nothing but sums and products."""
    if any(fact.op == "eq" for fact in region.facts) and all(n.ops <= _MULTILINEAR for n in (value, *region.facts)):
        return bool(within(_SECONDS, lambda: is_zero(value, region)))
    return is_zero(value, region)


def by_evaluation(formula: Node) -> Proof:
    return by(rules.Evaluation(canonical(formula).op == "const"), formula)


def by_solver(
    formula: Node, region: Region, seconds: float, *, statement: Node | None = None, integers: bool = False
) -> Proof | None:
    terms = smt.terms_used(region, formula, seconds, integers=integers)
    return None if terms is None else by(rules.Solver(terms, integers, region.facts), statement or formula)
