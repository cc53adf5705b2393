"""Sufficient conditions for a function or a region to be convex."""

from itertools import combinations

from symverify.budget import memo
from symverify.core.algebra import add, canonical, divide, leading_coefficient, mul, negate, scale, subtract, terms
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, smoothness
from symverify.core.logic import slack
from symverify.core.parts import branches_of, made_weak, piecewise
from symverify.core.polynomials import determinant, split_product
from symverify.numeric.rationals import exact
from symverify.prover.conditions import all_evident, evident
from symverify.prover.prove import prove
from symverify.risk.line.analytic_cells import KINKS, pieces
from symverify.risk.line.charts import LINE, Cell
from symverify.risk.line.rolle import edge
from symverify.risk.line.sign_charts import Axis
from symverify.risk.parameter_cases import Case, given, inherited, settled
from symverify.risk.several.quadratic import nullity, quadratic
from symverify.risk.survey import Goal, Point
from symverify.syntax.tree import HALF, INEQUALITIES, INTEGERS, Facts, Node, make, substitute, sym

_MAX_MINORS = 4
_OPERATORS = frozenset({"integral", "sum"})
_RIDGE = sym("#u")


def is_affine(f: Node, variables: Point) -> bool:
    form = quadratic(f, variables)
    return form is not None and form.is_affine


def _has_convex_region(goal: Goal, case: Case) -> bool:
    for i, condition in enumerate(goal.region):
        if condition.op == "eq":
            if not is_affine(slack(condition), goal.variables):
                return False
        elif condition.op not in INEQUALITIES or not is_convex(
            negate(slack(condition)), goal.variables, goal.region[:i], case
        ):
            return False
    return True


def is_convex(f: Node, variables: Point, region: Facts, case: Case) -> bool:
    """On a convex region, where f is defined. Convex terms are set aside until the rest is a quadratic."""
    parts = terms(canonical(f))
    curved = [term for term in parts if quadratic(term, variables) is None] if quadratic(f, variables) is None else []
    form = quadratic(subtract(canonical(f), add(*curved)), variables)
    bowl = form is not None and _is_semidefinite(form.matrix, case)
    if bowl and all(_is_convex_term(term, variables, region, case) for term in curved):
        return True
    kinked = [term for term in curved if not term.ops.isdisjoint(KINKS)]
    return (
        len(curved) > len(kinked)
        and f.ops.isdisjoint(_OPERATORS)
        and all(_is_convex_term(term, variables, region, case) for term in kinked)
        and _by_hessian(subtract(canonical(f), add(*kinked)), variables, case.facts + region)
    )


def is_convex_problem(goal: Goal, case: Case) -> bool:
    """Whether the region and the function are both shown to be convex."""
    return _is_convex_problem(goal, case if goal.has_constants else given(()))


@inherited
def _is_convex_problem(goal: Goal, case: Case) -> bool:
    return _has_convex_region(goal, case) and is_convex(goal.f, goal.variables, goal.region, case)


def _is_semidefinite(matrix: list[list[Node]], case: Case) -> bool:
    if all(entry.op == "num" for row in matrix for entry in row):
        return nullity(exact(matrix)) is not None
    return len(matrix) <= _MAX_MINORS and all(evident(make("ge", minor, 0), case.facts) for minor in _minors(matrix))


def _minors(matrix: list[list[Node]]) -> list[Node]:
    places = (own for size in range(1, len(matrix) + 1) for own in combinations(range(len(matrix)), size))
    return [determinant([[matrix[i][j] for j in own] for i in own]) for own in places]


def _is_convex_term(term: Node, variables: Point, region: Facts, case: Case) -> bool:
    weight, moving = split_product(term, lambda part: not part.free.isdisjoint(variables))
    if moving.op in _OPERATORS:
        return _is_convex_inside(weight, moving, variables, region, case)
    if moving.op != "mul" and case.knows(make("ge", weight, 0)) and _is_composed(moving, variables, region, case):
        return True
    for sign in (1, -1):
        if case.knows(make("ge", sign * weight, 0)) and _is_convex_ridge(canonical(sign * moving), variables):
            return True
    return term.ops.isdisjoint(KINKS | _OPERATORS) and _by_hessian(term, variables, case.facts + region)


def _is_convex_inside(weight: Node, whole: Node, variables: Point, region: Facts, case: Case) -> bool:
    """An integral or a sum over a fixed range, of convex functions."""
    body, y, low, high = whole.args
    if low.free or high.free or y in variables or case.compare(low, high) >= 0:
        return False
    inside = Cell(low, high).facts(y)
    inside = (make("in", y, INTEGERS), *map(made_weak, inside)) if whole.op == "sum" else inside
    parts = _summands(mul(weight, body), variables)
    return all(is_convex(part, variables, region, given(case.facts + inside)) for part in parts)


def _summands(node: Node, variables: Point) -> list[Node]:
    """With a factor that is free of the variables multiplied through a sum."""
    if node.op == "add":
        return [part for term in node.args for part in _summands(term, variables)]
    weight, moving = split_product(node, lambda part: not part.free.isdisjoint(variables))
    if moving.op == "piecewise":
        # SymPy moves a density into every branch.
        longest = max(moving.args[::2], key=lambda arg: arg.size)
        shared, _ = split_product(longest, lambda part: not part.free.isdisjoint(variables))
        return [mul(weight, shared, piecewise((divide(value, shared), case) for value, case in branches_of(moving)))]
    return _summands(add(*[mul(weight, term) for term in moving.args]), variables) if moving.op == "add" else [node]


def _is_convex_ridge(f: Node, variables: Point) -> bool:
    """A convex function, on the whole line, of one affine function."""
    arguments = [arg for part in f.walk() if part.op not in ("add", "mul") for arg in part.args]
    line = next((arg for arg in arguments if not arg.free.isdisjoint(variables) and is_affine(arg, variables)), None)
    if line is None:
        return False
    ratios = {arg: leading_coefficient(arg) / leading_coefficient(line) for arg in arguments if arg.free == line.free}
    g = canonical(substitute(f, {arg: r * _RIDGE for arg, r in ratios.items() if scale(r, line) == arg}))
    return g.free == {_RIDGE} and bool(settled(lambda: _is_convex_on_the_line(g)))


@memo
def _is_convex_on_the_line(g: Node) -> bool:
    """It is continuous, and its derivative rises on each piece and from one to the next."""
    case, u = given(()), _RIDGE
    if not all_evident(conditions(g), ()):
        return False
    parts = list(pieces(g, Axis(u, LINE, case)))
    for i, (cell, formula) in enumerate(parts):
        if not cell.is_point:
            if not prove(make("ge", derivative(derivative(formula, u), u), 0), cell.facts(u), rounds=1):
                return False
            continue
        values = [edge(parts[i + side][1], u, cell.low, side, case) for side in (-1, 1)]
        derivs = [edge(derivative(parts[i + side][1], u), u, cell.low, side, case) for side in (-1, 1)]
        if any(case.compare(value, formula) for value in values) or case.compare(*derivs) > 0:
            return False
    return True


def _is_composed(f: Node, variables: Point, region: Facts, case: Case) -> bool:
    """A norm of affine functions, or an increasing convex function of convex ones."""
    if f.op == "abs":
        return is_affine(f.args[0], variables)
    if f.op in ("max", "exp"):
        return all(is_convex(arg, variables, region, case) for arg in f.args)
    if f.op == "log":
        return _is_log_convex(f.args[0], variables, region, case)
    if f.op != "pow" or f.args[1].op != "num":
        return False
    base, exponent = f.args
    if exponent == HALF:
        return _is_sum_of_squares(base, variables, case)
    rising = exponent.value >= 1 and evident(make("ge", base, 0), case.facts + region) is not None
    return rising and is_convex(base, variables, region, case)


def _is_log_convex(f: Node, variables: Point, region: Facts, case: Case) -> bool:
    """Sums and products of positive constants and exponentials of convex functions."""
    if f.free.isdisjoint(variables):
        return case.knows(make("gt", f, 0))
    if f.op in ("add", "mul"):
        return all(_is_log_convex(arg, variables, region, case) for arg in f.args)
    return f.op == "exp" and is_convex(f.args[0], variables, region, case)


def _is_sum_of_squares(f: Node, variables: Point, case: Case) -> bool:
    """Of affine functions, so that its root is a norm of them."""
    form = quadratic(f, variables)
    if form is None:
        return False
    border = [mul(HALF, entry) for entry in form.linear]
    return _is_semidefinite(
        [*[[*row, b] for row, b in zip(form.matrix, border, strict=True)], [*border, form.constant]], case
    )


def hessian(f: Node, variables: Point) -> list[list[Node]]:
    return [[derivative(derivative(f, x), y) for y in variables] for x in variables]


def _by_hessian(f: Node, variables: Point, facts: Facts) -> bool:
    own = tuple(x for x in variables if x in f.free)
    smooth = tuple(c for x in own for g in (f, derivative(f, x)) for c in smoothness(g, x))
    if len(own) > _MAX_MINORS or not all_evident(smooth, facts):
        return False
    return all(prove(make("ge", minor, 0), facts, rounds=1) for minor in _minors(hessian(f, own)))
