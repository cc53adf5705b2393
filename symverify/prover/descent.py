"""Monotonicity: a function that is not negative at an anchor, and grows away from it, is not negative."""

from collections.abc import Iterator
from dataclasses import replace

from symverify.core.algebra import canonical, mul, negate
from symverify.core.derivative import derivative
from symverify.core.domain import conditions, continuity, smoothness
from symverify.core.proof import Proof, say
from symverify.prover.conditions import all_evident, evident
from symverify.prover.extent import INFINITIES, Extent, approach, between, extent
from symverify.prover.goal import Goal, Prover
from symverify.prover.limits import MINUS_INFINITY
from symverify.prover.linear import contains, unknowns
from symverify.prover.normal import expand, factor
from symverify.prover.region import NEGATIVE, POSITIVE
from symverify.prover.sampling import fails_somewhere
from symverify.prover.signs import possible_signs
from symverify.prover.structure import core, difficulty, essential, isolations
from symverify.prover.zeros import candidate_zeros, simple_points
from symverify.syntax.tree import HALF, INFINITY, ONE, ZERO, Node, conjuncts, make, substitute


def by_descent(goal: Goal, prove: Prover) -> Proof | None:
    for x, form in _forms(goal):
        span = extent(form.region, x, form.value)
        slope = derivative(form.value, x)
        if "derivative" in slope.ops or not all_evident(continuity(form.value, x), form.region):
            continue
        attempts = (_from_anchor(form, x, anchor, span, prove) for anchor in _anchors(form, x, slope, span))
        proof = next(filter(None, attempts), None) or _by_concavity(form, x, span, prove)
        if proof is not None and form.value != goal.value:
            divisor = factor(goal.value / form.value, goal.region)
            reason = say("Multiply out.") if divisor == ONE else say("Take out {}, which is not negative.", divisor)
            return Proof("factor", goal.statement, reason, (proof,))
        if proof is not None:
            return proof
    return None


def by_position(goal: Goal, prove: Prover) -> Proof | None:
    """Split on whether a stationary point lies within the range of its variable."""
    for x in unknowns([goal.value]):
        span = extent(goal.region, x, goal.value) if x.op == "sym" else Extent([], [], goal.region)
        ends = [end.value for end in (*span.lows, *span.highs)]
        for point in candidate_zeros(derivative(goal.value, x), x, goal.region) if ends else ():
            for gap in (canonical(point - end) for end in ends):
                undecided = all(fails_somewhere(side, goal.region) for side in (gap, negate(gap)))
                if undecided and all_evident(conditions(point), span.base):
                    cases = [goal.about(goal.value, make(op, gap, 0)) for op in ("ge", "lt")]
                    reason = say(
                        "Its derivative in {} vanishes at {}, which may lie on either side of an end.", x, point
                    )
                    return goal.follows("cases", reason, cases, prove)
    return None


def _forms(goal: Goal) -> list[tuple[Node, Goal]]:
    """Each variable with multiples of the goal, those with the simplest derivative first."""
    reduced = essential(goal).value
    forms: dict[tuple[Node, Node], tuple[int, Node, Goal]] = {}
    for x in (x for x in unknowns([reduced]) if x.op == "sym"):
        isolated = [
            quotient if signs == POSITIVE else canonical(-quotient)
            for c, quotient in isolations(reduced, x, goal.region)
            if (signs := possible_signs(c, goal.region)) in (POSITIVE, NEGATIVE)
        ]
        for value in (goal.value, reduced, *isolated[:2]):
            if (key := (x, expand(value, goal.region))) not in forms and contains(value, x):
                forms[key] = difficulty(derivative(value, x), goal.region), x, goal.about(value)
    return [form[1:] for form in sorted(forms.values(), key=lambda form: form[0])]


def _anchors(goal: Goal, x: Node, slope: Node, span: Extent) -> Iterator[Node]:
    """Points from which, as far as sampling shows, the function grows on both sides."""

    def candidates() -> Iterator[Node]:
        yield from (end.value for end in (*span.lows, *span.highs))
        yield from (y for y in unknowns([goal.value]) if not contains(y, x))
        yield from (ZERO, ONE, HALF)
        yield from candidate_zeros(slope, x, goal.region)
        yield from simple_points(goal.value, x, goal.region)

    seen: set[Node] = set()
    for anchor in candidates():
        if anchor not in seen and x not in anchor.free:
            seen.add(anchor)
            if not fails_somewhere(canonical(slope * (x - anchor)), goal.region):
                yield anchor
    for ends, anchor, outward in ((span.highs, INFINITY, -slope), (span.lows, MINUS_INFINITY, slope)):
        if not ends and not fails_somewhere(canonical(outward), goal.region):
            yield anchor


def _from_anchor(goal: Goal, x: Node, anchor: Node, span: Extent, prove: Prover) -> Proof | None:
    """On each side, the function is differentiable on an open interval that reaches from the anchor to x."""
    f, infinite = goal.value, anchor in INFINITIES
    if not infinite and not all_evident(conditions(anchor), span.base):
        return None
    apart = infinite or evident(make("ne", x, anchor), goal.region) is not None
    starts: dict[Goal, Proof | None] = {}
    slopes: list[Goal] = []
    for side in (1, -1):
        if anchor == (INFINITY if side > 0 else MINUS_INFINITY) or (
            not infinite and (slopes or side > 0) and evident(make("le" if side > 0 else "ge", x, anchor), goal.region)
        ):
            continue
        outer = [end.value for end in (span.highs if side > 0 else span.lows)]
        stretch = between(x, [anchor], outer) if side > 0 else between(x, outer, [anchor])
        region = span.base.given(*stretch)
        start = approach(f, x, anchor, side, span.base) if all_evident(smoothness(f, x), region) else None
        if start is None or start.value in INFINITIES or (start.proof is not None and not apart):
            return None
        # Strictness comes from the start, or else from the slope.
        at_start = Goal(start.value, goal.op, span.base)
        by_slope = goal.op == "gt" and apart and at_start.hopeless
        starts[at_start._replace(op="ge") if by_slope else at_start] = start.proof
        slopes.append(Goal(canonical(side * derivative(f, x)), "gt" if by_slope else "ge", region, stretch))
    reason = (
        say("As a function of {}, it is monotone, so it is bounded below by its limit at {}.", x, anchor)
        if infinite
        else say(
            "As a function of {}, it is smallest at {}, by the sign of its derivative {}.",
            x,
            make("eq", x, anchor),
            derivative(f, x),
        )
    )
    proof = goal.follows("descent", reason, [*starts, *slopes], prove)
    return proof and _retold(proof, f, x, [(anchor, limit) for limit in starts.values()])


def _retold(proof: Proof, f: Node, x: Node, anchors: list[tuple[Node, Proof | None]]) -> Proof:
    """The first premises are about the anchors: show where their values come from."""
    premises: list[Proof] = []
    for (anchor, limit), premise in zip(anchors, proof.premises, strict=False):
        value = conjuncts(premise.statement)[0].args[0]
        source = limit or Proof(
            "algebra", make("eq", substitute(f, {x: anchor}), value), say("Put {}.", make("eq", x, anchor))
        )
        premises += [source] if value.op == "num" else [source, premise]
    for premise in proof.premises[len(anchors) :]:
        falling = premise.statement.args[0] in (negate(derivative(f, x)), negate(derivative(derivative(f, x), x)))
        turned = make("le" if premise.statement.op == "ge" else "lt", negate(premise.statement.args[0]), 0)
        premises.append(replace(premise, statement=turned) if falling and premise.statement.op != "and" else premise)
    return replace(proof, premises=tuple(premises))


def _by_concavity(goal: Goal, x: Node, span: Extent, prove: Prover) -> Proof | None:
    """A function whose slope goes only from positive to negative is smallest at an end."""
    f = goal.value
    low = span.lows[0].value if span.lows else MINUS_INFINITY
    high = span.highs[0].value if span.highs else INFINITY
    stretch = between(x, [low], [high])
    region, slope = span.base.given(*stretch), derivative(f, x)
    if not fails_somewhere(slope, region) or not all_evident(smoothness(f, x), region):
        return None
    sign, kept = core(slope, region, strict=True)
    reduced = mul(sign, *kept)
    for g in dict.fromkeys([slope, reduced]):
        falling = Goal(canonical(-derivative(g, x)), "ge", region, stretch)
        if falling.hopeless or not all_evident(smoothness(g, x), region):
            continue
        ends = []
        for point, side in ((low, 1), (high, -1)):
            end = approach(f, x, point, side, span.base)
            reached = point not in INFINITIES and not evident(make("ne", x, point), goal.region)
            if end is None or end.value in INFINITIES or (end.proof is not None and reached):
                return None
            ends.append(end)
        shape = "is concave" if g == slope else "first rises and then falls"
        reason = say(f"As a function of {{}}, it {shape}, so it is smallest at {{}} or at {{}}.", x, low, high)
        subgoals = [*(Goal(end.value, goal.op, span.base) for end in ends), falling]
        proof = goal.follows("concavity", reason, subgoals, prove)
        return proof and _retold(proof, f, x, [(low, ends[0].proof), (high, ends[1].proof)])
    return None
