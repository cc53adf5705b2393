"""Derivatives inside a claim."""

from contextlib import suppress
from fractions import Fraction

from symverify.core.algebra import canonical
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, smoothness
from symverify.core.logic import slack
from symverify.numeric.balls import Real, Undefined, Unknown
from symverify.numeric.evaluate import Point, evaluate, holds
from symverify.prover.conditions import all_evident, evident
from symverify.prover.extent import INFINITIES
from symverify.prover.limits import limit
from symverify.prover.normal_forms import is_zero
from symverify.prover.region import Region
from symverify.prover.zeros import candidate_zeros
from symverify.syntax.tree import FALSE, TRUE, Facts, Node, any_of, make, num, substitute


def differentiated(node: Node, region: Region) -> tuple[Node, Facts]:
    """The node with its derivatives carried out, and the conditions under which that is right in the region."""
    if "derivative" not in node.ops:
        return node, ()
    if node.bound and node.op != "at":
        return node, (FALSE,) if node.op == "forall" else ()
    # Inside another derivative or a substitution, the variable leaves the region.
    inner = Region.of(()) if node.op in ("derivative", "at") else region
    parts = [differentiated(arg, inner) for arg in node.args]
    needed = tuple(condition for _, own in parts for condition in own)
    args = [arg for arg, _ in parts]
    if node.op == "derivative":
        deriv, smooth = _across_kinks(args[0], args[1], region)
        return deriv, (*needed, *smooth)
    if node.op == "at":
        place = {args[1]: args[2]}
        inside = (*parts[0][1], *conditions(args[0]))
        return substitute(args[0], place), (*parts[2][1], *(substitute(condition, place) for condition in inside))
    return node.with_args(args), needed


def _across_kinks(body: Node, x: Node, region: Region) -> tuple[Node, Facts]:
    """The rules of differentiation fail where two branches meet, but the definition may not."""
    smooth, branches = smoothness(body, x), list[Node]()
    seams = [c for c in smooth if c.op == "ne" and c not in conditions(body) and not evident(c, region)]
    for place in dict.fromkeys(zero for c in seams if x.op == "sym" for zero in candidate_zeros(slack(c), x, region)):
        facts = tuple(substitute(fact, {x: place}) for fact in region.facts)
        with suppress(ArithmeticError):
            if all_evident((*conditions(place), *conditions(substitute(body, {x: place}))), facts):
                branches += [_by_definition(body, x, place, facts), make("eq", x, place)]
    if not branches:
        return derivative(body, x), smooth
    return make("piecewise", *branches, derivative(body, x), TRUE), tuple(any_of([*branches[1::2], c]) for c in smooth)


def _by_definition(body: Node, x: Node, place: Node, facts: Facts) -> Node:
    """The common limit of the two one-sided difference quotients."""
    quotient = (body - substitute(body, {x: place})) / (x - place)
    derivs = [found.value for side in "+-" if (found := limit(quotient, x, canonical(place), side, facts))]
    if any(deriv in INFINITIES for deriv in derivs) or (len(derivs) == 2 and holds(make("ne", *derivs))):
        raise Undefined
    if len(derivs) < 2 or not is_zero(derivs[0] - derivs[1], facts):
        raise Unknown
    return derivs[0]


def derivative_at_a_kink(node: Node, point: Point) -> Real:
    """The value of a derivative at a point where the evaluator's rules do not apply."""
    if node.op != "derivative" or "derivative" in node.body.ops:
        raise Unknown
    body, x = node.args
    values = {y: v if isinstance(v, Node) else num(v) for y, v in point.items() if isinstance(v, Node | Fraction | int)}
    if x.op != "sym" or x not in values or not body.free <= values.keys():
        raise Unknown
    return evaluate(_by_definition(substitute(body, {y: v for y, v in values.items() if y != x}), x, values[x], ()))
