"""Monotonicity: a function that is not negative at an anchor, and grows away from it, is not negative."""

from collections.abc import Iterator
from dataclasses import replace

from symverify.core import rules
from symverify.core.algebra import canonical, mul, negate
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, continuity, smoothness
from symverify.core.proof import Proof, by
from symverify.prover.conditions import all_evident, evident, side_conditions
from symverify.prover.extent import INFINITIES, Extent, approach, between, bounded_by, extent
from symverify.prover.goal import Goal, Prover
from symverify.prover.limits import MINUS_INFINITY
from symverify.prover.normal_forms import expand, factor
from symverify.prover.region import NEGATIVE, POSITIVE
from symverify.prover.sampling import fails_somewhere
from symverify.prover.signs import possible_signs
from symverify.prover.structure import core, difficulty, essential, isolations
from symverify.prover.unknowns_solved import contains, unknowns
from symverify.prover.zeros import candidate_zeros, simple_points
from symverify.syntax.tree import HALF, INFINITY, ONE, ZERO, Node, make


def by_descent(goal: Goal, prove: Prover) -> Proof | None:
    """In some variable, a multiple of the goal holds at an anchor and grows away from it, or is concave."""
    for x, form, cofactor in _forms(goal):
        span = extent(form.region, x, form.value)
        deriv = derivative(form.value, x)
        if "derivative" in deriv.ops or (continuous := side_conditions(continuity(form.value, x), form.region)) is None:
            continue
        attempts = (_from_anchor(form, x, anchor, span, prove) for anchor in _anchors(form, x, deriv, span))
        if proof := next(filter(None, attempts), None) or _by_concavity(form, x, span, prove):
            proof = proof.provided(*continuous)
            if form.value == goal.value:
                return proof
            return by(rules.Multiple(factor(cofactor, goal.region), form.value), goal.statement, proof)
    return None


def by_position(goal: Goal, prove: Prover) -> Proof | None:
    """Split on whether a stationary point lies within the range of its variable."""
    for x in unknowns([goal.value]):
        span = extent(goal.region, x, goal.value) if x.op == "sym" else Extent([], [], goal.region)
        ends = [end.value for end in (*span.lows, *span.highs)]
        if ends:
            for point in candidate_zeros(derivative(goal.value, x), x, goal.region):
                for gap in (canonical(point - end) for end in ends):
                    undecided = all(fails_somewhere(side, goal.region) for side in (gap, negate(gap)))
                    if undecided and all_evident(conditions(point), span.base):
                        cases = [goal.about(goal.value, make(op, gap, 0)) for op in ("ge", "lt")]
                        return goal.follows(rules.CasesOfPosition(x, point), cases, prove)
    return None


def _forms(goal: Goal) -> list[tuple[Node, Goal, Node]]:
    """Each variable with multiples of the goal and their cofactors, those with the simplest derivative first."""
    found = essential(goal)
    reduced, cofactor = canonical(found.term), found.cofactor
    forms: dict[tuple[Node, Node], tuple[int, Node, Goal, Node]] = {}
    for x in (x for x in unknowns([reduced]) if x.op == "sym"):
        isolated = [
            (quotient, mul(cofactor, c)) if signs == POSITIVE else (canonical(-quotient), mul(cofactor, negate(c)))
            for c, quotient in isolations(reduced, x, goal.region)
            if (signs := possible_signs(c, goal.region)) in (POSITIVE, NEGATIVE)
        ]
        for value, own in ((goal.value, ONE), (reduced, cofactor), *isolated[:2]):
            if (key := (x, expand(value, goal.region))) not in forms and contains(value, x):
                forms[key] = difficulty(derivative(value, x), goal.region), x, goal.about(value), own
    return [form[1:] for form in sorted(forms.values(), key=lambda form: form[0])]


def _anchors(goal: Goal, x: Node, deriv: Node, span: Extent) -> Iterator[Node]:
    """Points from which, as far as sampling shows, the function grows on both sides."""

    def candidates() -> Iterator[Node]:
        yield from (end.value for end in (*span.lows, *span.highs))
        yield from (y for y in unknowns([goal.value]) if not contains(y, x))
        yield from (ZERO, ONE, HALF)
        yield from candidate_zeros(deriv, x, goal.region)
        yield from simple_points(goal.value, x, goal.region)

    seen: set[Node] = set()
    for anchor in candidates():
        if anchor not in seen and x not in anchor.free:
            seen.add(anchor)
            if not fails_somewhere(canonical(deriv * (x - anchor)), goal.region):
                yield anchor
    for ends, anchor, outward in ((span.highs, INFINITY, -deriv), (span.lows, MINUS_INFINITY, deriv)):
        if not ends and not fails_somewhere(canonical(outward), goal.region):
            yield anchor


def _from_anchor(goal: Goal, x: Node, anchor: Node, span: Extent, prove: Prover) -> Proof | None:
    """On each side, the function is differentiable on an open interval that reaches from the anchor to x."""
    f, infinite = goal.value, anchor in INFINITIES
    if not infinite and not all_evident(conditions(anchor), span.base):
        return None
    apart = None if infinite else evident(make("ne", x, anchor), goal.region)
    is_apart, checks = infinite or apart is not None, [apart] if apart else []
    sides: dict[int, tuple[Proof, tuple[Proof, ...]]] = {}
    starts: list[Goal] = []
    derivs: list[Goal] = []
    for side in (1, -1):
        if anchor == (INFINITY if side > 0 else MINUS_INFINITY):
            continue
        optional = not infinite and (derivs or side > 0)
        if optional and (never := evident(make("le" if side > 0 else "ge", x, anchor), goal.region)):
            checks.append(never)
            continue
        outer = [end.value for end in (span.highs if side > 0 else span.lows)]
        stretch = bounded_by(x, [anchor], outer) if side > 0 else bounded_by(x, outer, [anchor])
        region = span.base.given(*stretch)
        if (smooth := side_conditions(smoothness(f, x), region)) is None:
            return None
        start = approach(f, x, anchor, side, span.base)
        if start is None or start.value in INFINITIES or not (start.is_reached or is_apart):
            return None
        # Strictness comes from the start, or else from the derivative.
        at_start = Goal(start.value, goal.op, span.base)
        by_derivative = goal.op == "gt" and is_apart and at_start.hopeless
        starts.append(at_start._replace(op="ge") if by_derivative else at_start)
        derivs.append(Goal(canonical(side * derivative(f, x)), "gt" if by_derivative else "ge", region, stretch))
        sides[side] = start.proof, smooth
    rule = rules.Descent(x, anchor, tuple(sides), span.base.facts)
    if (proof := goal.follows(rule, [*starts, *derivs], prove, *checks)) is None:
        return None
    premises: list[Proof] = []
    for i, (source, smooth) in enumerate(sides.values()):
        premises += [source, proof.premises[i], proof.premises[len(sides) + i].provided(*smooth)]
    return replace(proof, premises=tuple(premises))


def _by_concavity(goal: Goal, x: Node, span: Extent, prove: Prover) -> Proof | None:
    """A function whose derivative goes only from positive to negative is smallest at an end."""
    f = goal.value
    low = span.lows[0].value if span.lows else MINUS_INFINITY
    high = span.highs[0].value if span.highs else INFINITY
    stretch = between(x, low, high)
    region, deriv = span.base.given(*stretch), derivative(f, x)
    if not fails_somewhere(deriv, region) or (smooth := side_conditions(smoothness(f, x), region)) is None:
        return None
    reduced = core(deriv, region, strict=True)
    for g in dict.fromkeys([deriv, reduced.term]):
        falling = Goal(canonical(-derivative(g, x)), "ge", region, stretch)
        if falling.hopeless or (twice := side_conditions(smoothness(g, x), region)) is None:
            continue
        ends = []
        for point, side in ((low, 1), (high, -1)):
            end = approach(f, x, point, side, span.base)
            reached = point not in INFINITIES and not evident(make("ne", x, point), goal.region)
            if end is None or end.value in INFINITIES or (reached and not end.is_reached):
                return None
            ends.append(end)
        rule = rules.Concavity(x, low, high, ONE if g == deriv else reduced.cofactor, g, span.base.facts)
        proof = goal.follows(rule, [*(Goal(end.value, goal.op, span.base) for end in ends), falling], prove)
        if proof is None:
            return None
        left, right, falls = proof.premises
        return replace(proof, premises=(ends[0].proof, left, ends[1].proof, right, falls.provided(*smooth, *twice)))
    return None
