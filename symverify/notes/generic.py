"""The two sides at a point in general position. This saves questions to the engine, and never proves anything."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from math import isfinite
from random import Random

from quicktions import Fraction

from symverify.core.budget import within
from symverify.notes.conventions import MATRIX_OPERATORS, variables
from symverify.notes.names import IDENTITIES, INDEX_LETTERS, MOMENTS, head
from symverify.numeric.balls import Real, Undefined, Unknown, ball
from symverify.numeric.evaluate import Point, evaluate, holds
from symverify.prover.calculus.written import standard
from symverify.syntax.tree import (
    BINDERS,
    COMPARISONS,
    INTEGERS,
    NATURALS,
    ONE,
    ZERO,
    Facts,
    Node,
    make,
    ordered,
    substitute,
    sym,
)

_TRIES = 20
_SECONDS = 0.05
_STEP = Fraction(1, 2**20)
FUNCTIONALS = frozenset({"sum", "sum_over", "integral", "integral_over"})
_SIZED = frozenset({"trace", "det", "abs", "sum", "product", "opaque"})


def _is_special(symbol: Node) -> bool:
    return symbol in IDENTITIES or "\\mathbf" in symbol.name


@lru_cache(maxsize=1 << 12)
def _scalar(node: Node) -> Node:
    """With every matrix 1 by 1."""
    if node in IDENTITIES or (node.op == "index" and node.args[0] in IDENTITIES):
        return ONE
    if node.name == "\\mathbf{0}":
        return ZERO
    if not node.args or (node.ops.isdisjoint(MATRIX_OPERATORS) and not any(map(_is_special, node.free))):
        return node
    args = tuple(map(_scalar, node.args))
    if node.op in ("transpose", "trace", "det") or (node.op == "prime" and _is_special(head(node))):
        return args[0]
    if node.op == "norm" or (node.op, len(args)) in (("inner", 2), ("gradient", 2)):
        return make("abs", args[0]) if node.op == "norm" else make("mul" if node.op == "inner" else "derivative", *args)
    return node.with_args(args)


def _foreign(node: Node, point: Point) -> Real:
    """Unknown functions and sequences get arbitrary values."""
    if node.op in ("index", "call", "opaque", "text", "prime"):
        return Fraction(9 + hash(node) % 111, 128)
    if node.op in ("sum_over", "product_over") and (written := standard(node)) != node:
        return evaluate(written, point, 64, _foreign)
    if node.op == "derivative" and node.args[1] in point and "call" not in node.ops:
        return _slope(node.args[0], node.args[1], point)
    if node.op == "given":
        return evaluate(make("add", 1, *(i * arg for i, arg in enumerate(node.args, 2))), point, 64, _foreign)
    raise Unknown


def _slope(body: Node, x: Node, point: Point) -> Real:
    here, rest = (
        evaluate(x, point),
        {key: value for key, value in point.items() if key != x and (key.op == "sym" or not x.free <= key.free)},
    )
    if type(here) is not Fraction:
        raise Unknown
    low, high = (ball(evaluate(body, {**rest, x: here + step}, 192, _foreign)) for step in (-_STEP, _STEP))
    return (high - low) / ball(2 * _STEP)


def averaged(node: Node, random: frozenset[Node]) -> Node:
    """With each moment taken over three outcomes, on which these symbols are unknown functions."""
    if node.ops.isdisjoint(MOMENTS):
        return node
    node = node.map(lambda arg: averaged(arg, random))
    if node.op not in ("E", "Var", "Cov"):
        return node
    w = sym("outcome")

    def mean(term: Node) -> Node:
        drawn = {
            x: make("call", sym(f"{head(x).name} at"), w, *x.args[1:]) for x in variables(term) if head(x) in random
        }
        return make("sum", substitute(term, drawn), w, 1, 3) / 3

    first, second = node.args[0], node.args[-1]
    return mean(first) if node.op == "E" else mean(first * second) - mean(first) * mean(second)


def _linear(node: Node, point: Point) -> Real:
    """Any sum or integral as some linear functional, which is enough to tell whether it was only rearranged."""
    if node.op not in FUNCTIONALS or node.args[1].op != "sym" or (node.op == "sum_over" and standard(node) != node):
        return _foreign(node, point)
    x = node.args[1]
    inner = {key: value for key, value in point.items() if x not in key.free}
    terms = [ball(evaluate(node.args[0], {**inner, x: Fraction(at)}, 64, _linear)) for at in (2, 3)]
    return terms[0] + terms[1] / 4


def _points(claim: Node, facts: Facts, tries: int) -> Iterator[dict[Node, Real]]:
    """Points that meet the bounds. The first lie between 0 and 1, where most formulas are defined."""
    counts = {fact.args[0] for fact in facts if fact.op == "in" and fact.args[1] in (INTEGERS, NATURALS)}
    bounds = [fact for fact in facts if fact.op in COMPARISONS or (fact.op == "in" and fact.args[1].op == "set")]
    names = [x for x in variables(make("tuple", claim, *bounds)) if x.op != "index" or x.free.isdisjoint(INDEX_LETTERS)]
    if not claim.ops.isdisjoint({"sum", "product"}):
        summed = {part.args[0] for part in claim.walk() if part.op == "index" and not part.free <= claim.free}
        names = [x for x in names if x.op != "index" or x.args[0] not in summed]
    rng = Random(0)
    for attempt in range(tries):
        point: dict[Node, Real] = {}
        for x in dict.fromkeys((*names, *ordered(claim.free))):
            scale = 1 if attempt < 2 else rng.choice((1, 1, 4, 4, 20, -2))
            whole = x in counts or x in INDEX_LETTERS - {sym("t")}
            value = Fraction(rng.randint(2, 4)) if whole else Fraction(scale * (2 * rng.randint(5, 60) + 1), 128)
            point[x] = value
        if all(holds(_scalar(bound), point, _foreign, (64,)) is not False for bound in bounds):
            yield point


def sides_at(claim: Node, point: Point, *, loosely: bool = False) -> tuple[float, ...] | None:
    """Raises Undefined."""
    try:
        sides = tuple(
            float(ball(evaluate(_scalar(side), point, 64, _linear if loosely else _foreign))) for side in claim.args
        )
    except Unknown:
        return None
    return sides if all(map(isfinite, sides)) else None


def compares(op: str, left: float, right: float) -> bool:
    if abs(left - right) <= 1e-10 * max(abs(left), abs(right), 1e-4):
        return op in ("eq", "approx", "le", "ge")
    return op == "ne" or op in (("lt", "le") if left < right else ("gt", "ge"))


def agrees(claim: Node, point: Point, *, loosely: bool = False) -> bool | None:
    """Whether a comparison seems to hold at the point, or None if there is no telling."""
    try:
        sides = sides_at(claim, point, loosely=loosely)
    except Undefined:
        return False
    return None if sides is None else compares(claim.op, *sides)


def generic_point(claim: Node, facts: Facts) -> dict[Node, Real] | None:
    return None if _is_tied(claim, facts) else next(_points(claim, facts, _TRIES), None)


def _is_tied(claim: Node, facts: Facts) -> bool:
    """Whether the hypotheses tie the symbols together, so that no point is in general position."""
    tied = any(fact.op in ("eq", "sim", "forall", "indep", "iid") or _is_property(fact) for fact in facts)
    has_arrays = not claim.ops.isdisjoint(MATRIX_OPERATORS) or any("text" in fact.ops for fact in facts)
    # In tr(I) = n, and between a vector and its entries, the size matters.
    primed = any(part.op == "prime" and not _is_special(head(part)) for part in claim.walk())
    return tied or (has_arrays and primed) or (has_arrays and claim.args[0].ops & _SIZED != claim.args[1].ops & _SIZED)


def _is_property(fact: Node) -> bool:
    return fact.op == "in" and (fact.args[1].name in ("orthogonal", "idempotent", "projection") or "argmin" in fact.ops)


def seems_true(claim: Node, facts: Facts, points: int = 1) -> bool | None:
    """False only if the sides are defined, and fail the comparison, at a point that meets the hypotheses."""
    if claim.op not in COMPARISONS or _is_tied(claim, facts):
        return None
    try:
        values = within(_SECONDS, lambda: [sides_at(claim, at) for at in islice(_points(claim, facts, _TRIES), points)])
    except Undefined:
        return None
    return all(compares(claim.op, *sides) for sides in values if sides) if values and all(values) else None


def remember_parts(node: Node, point: dict[Node, Real]) -> None:
    """Add the value of each part to the point, so that a small edit costs little to evaluate."""
    node = _scalar(node)
    if node.op not in BINDERS and node.op not in ("derivative", "index", "call"):
        for arg in node.args:
            remember_parts(arg, point)
    if node.args and node.op not in COMPARISONS and "derivative" not in node.ops:
        try:
            point[node] = evaluate(node, point, 64, _foreign)
        except (Undefined, Unknown):
            return


def is_attainable(claim: Node, conditions: Facts) -> bool:
    """Whether some point is seen to meet the conditions, or at least not to break them."""
    return next(_points(claim, conditions, 5 * _TRIES), None) is not None


def changes_sign(claim: Node, facts: Facts) -> bool:
    """Whether each side is seen to be the larger somewhere."""
    points = list(_points(claim, facts, 3 * _TRIES))
    return all(any(agrees(make(op, *claim.args), point) for point in points) for op in ("lt", "gt"))
