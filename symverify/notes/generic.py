"""The two sides at a point in general position. This only guides the search; it never gives a verdict."""

from fractions import Fraction
from random import Random

from symverify.notes.conventions import variables
from symverify.numeric.balls import Real, Undefined, Unknown, ball
from symverify.numeric.evaluate import Point, evaluate, holds
from symverify.syntax.tree import BINDERS, COMPARISONS, INTEGERS, NATURALS, Facts, Node, make

_TRIES = 12
_IDENTITY = ("I", "\\mathbf{I}")


def _foreign(node: Node, point: Point) -> Real:
    """Unknown functions get arbitrary values, and matrices are 1 by 1."""
    if node.op in ("transpose", "trace", "det", "norm", "inner"):
        first = value_at(node.args[0], point)
        return abs(first) if node.op == "norm" else first * value_at(node.args[1], point) if node.op == "inner" else first
    if node.op == "index" and node.args[0].name in _IDENTITY:
        return Fraction(1)
    if node.op in ("index", "call", "opaque", "text", "prime"):
        return Fraction(10 + hash(node) % 83, 101)
    raise Unknown


def value_at(term: Node, point: Point) -> Real:
    return evaluate(term, point, 64, _foreign)


def generic_point(claim: Node, facts: Facts) -> dict[Node, Real] | None:
    """A point that meets the bounds, with the value of each part that is defined there, so that edits cost little."""
    counts = {fact.args[0] for fact in facts if fact.op == "in" and fact.args[1] in (INTEGERS, NATURALS)}
    bounds = [fact for fact in facts if fact.op in COMPARISONS and fact.op != "eq"]
    names = [*variables(make("tuple", claim, *bounds)), *sorted(claim.free, key=repr)]
    rng = Random(0)
    for attempt in range(_TRIES):
        point: dict[Node, Real] = {}
        for x in names:
            if x.name in _IDENTITY:
                point[x] = Fraction(1)
            elif x in counts or x.name in tuple("ijk"):
                point[x] = Fraction(rng.randint(2, 5))
            elif x.op == "sym":
                point[x] = Fraction(rng.randint(11, 90 if attempt < 3 or rng.random() < 0.6 else 400), 97)
        if all(holds(bound, point, _foreign, (64,)) is not False for bound in bounds):
            _fill(claim, point)
            return point
    return None


def _fill(node: Node, point: dict[Node, Real]) -> None:
    if node.op not in BINDERS and node.op not in ("derivative", "index", "call"):
        for arg in node.args:
            _fill(arg, point)
    if node.args and node.op not in COMPARISONS and "derivative" not in node.ops:
        try:
            point[node] = value_at(node, point)
        except (Undefined, Unknown):
            return


def agrees(claim: Node, point: Point) -> bool | None:
    """Whether a comparison seems to hold at the point, or None if there is no telling."""
    try:
        left, right = (float(ball(value_at(side, point))) for side in claim.args)
    except Undefined:
        return False
    except Unknown:
        return None
    return compares(claim.op, left, right)


def compares(op: str, left: float, right: float) -> bool:
    if abs(left - right) <= 1e-10 * max(abs(left), abs(right), 1e-3):
        return op in ("eq", "le", "ge")
    return op == "ne" or op in (("lt", "le") if left < right else ("gt", "ge"))
