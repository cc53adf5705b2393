"""Derivatives inside a claim."""

from fractions import Fraction

from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, smoothness
from symverify.numeric.balls import Real, Undefined, Unknown
from symverify.numeric.evaluate import Point, evaluate, holds
from symverify.prover.extent import INFINITIES
from symverify.prover.limits import limit
from symverify.prover.normal import is_zero
from symverify.syntax.tree import Facts, Node, make, num, substitute


def differentiated(node: Node) -> tuple[Node, Facts]:
    """The node with its derivatives carried out, and the conditions under which that is right."""
    if "derivative" not in node.ops or (node.bound and node.op != "at"):
        return node, ()
    parts = [differentiated(arg) for arg in node.args]
    needed = tuple(condition for _, inner in parts for condition in inner)
    args = [arg for arg, _ in parts]
    if node.op == "derivative":
        return derivative(*args), (*needed, *smoothness(*args))
    if node.op == "at":
        place = {args[1]: args[2]}
        inside = (*parts[0][1], *conditions(args[0]))
        return substitute(args[0], place), (*parts[2][1], *(substitute(condition, place) for condition in inside))
    return node.with_args(args), needed


def slope_at_a_kink(node: Node, point: Point) -> Real:
    """Where the rules of differentiation do not apply, compare the two one-sided difference quotients."""
    if node.op != "derivative" or "derivative" in node.args[0].ops:
        raise Unknown
    body, x = node.args
    values = {y: v if isinstance(v, Node) else num(v) for y, v in point.items() if isinstance(v, Node | Fraction | int)}
    if x not in values or not body.free <= values.keys():
        raise Unknown
    here, body = values[x], substitute(body, {y: value for y, value in values.items() if y != x})
    quotient = (body - substitute(body, {x: here})) / (x - here)
    sides = [limit(quotient, x, canonical(here), side, ()) for side in "+-"]
    slopes = [side.value for side in sides if side is not None]
    if any(slope in INFINITIES for slope in slopes) or (len(slopes) == 2 and holds(make("ne", *slopes))):
        raise Undefined
    if len(slopes) < 2 or not is_zero(slopes[0] - slopes[1]):
        raise Unknown
    return evaluate(slopes[0])
