"""The analysis of a risk as one argument: each question is answered from what the earlier ones found."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from symverify.budget import share
from symverify.core.algebra import canonical
from symverify.core.extremum_rules import Excess
from symverify.core.parts import branches_of
from symverify.core.proof import Phrase, say
from symverify.core.risk_rules import SeparationByCompactness, SeparationByConvexity, SeparationByGrowth
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.prover.limits import infinite
from symverify.solutions.blocks import Block, Directive, Paragraph
from symverify.solutions.displays import Line
from symverify.solutions.methods.bowls import Bowl
from symverify.solutions.methods.minorants import Minorant
from symverify.solutions.methods.profile_bounds import ProfileBounds
from symverify.solutions.methods.profile_gaps import ProfileGaps
from symverify.solutions.methods.surfaces import Surface
from symverify.solutions.methods.terrain import Terrain
from symverify.solutions.methods.working import Inapplicable, Working, need
from symverify.solutions.problems import unknown
from symverify.solutions.reasons import reason
from symverify.solutions.wording import with_digits
from symverify.syntax.tree import INFINITY, ONE, ZERO, Facts, Node, conjuncts, make, num, sym

_SEPARATIONS = (SeparationByCompactness, SeparationByConvexity, SeparationByGrowth)
_LARGEST_DENOMINATOR = 1000
_SOLUTION = Paragraph(Phrase(), "Solution.")


class Part(NamedTuple):
    """The problem, and perhaps its solution. It has no blocks if the question is not one of the usual ones."""

    blocks: list[Block]
    is_solved: bool


class _Tabulated(ProfileGaps, ProfileBounds):
    """All that the table of a risk of one parameter answers."""


def analysis(verdicts: Sequence[Verdict], named: Facts) -> list[Part]:
    """The first verdict is on the infimum of the named risk."""
    for shape in (_Tabulated, Bowl, Surface, Minorant, Terrain):
        w = Working(verdicts[0], named)
        try:
            terrain = share(1 / 3, lambda: shape(w, verdicts))  # noqa: B023
        except Inapplicable:
            continue
        if terrain is not None:
            return [_part(terrain, verdict) for verdict in verdicts]
    return []


def _part(terrain: Terrain, verdict: Verdict) -> Part:
    w = terrain.w
    w.blocks = [*(Directive("assume", w.wording.term(name)) for name in terrain.names), Paragraph(Phrase(), "Problem.")]
    with suppress(Inapplicable), w.supposing():
        if share(1 / 2, lambda: _answered(terrain, verdict)):
            return Part(w.blocks, is_solved=True)
    return Part(w.blocks[: w.blocks.index(_SOLUTION)] if _SOLUTION in w.blocks else [], is_solved=False)


def _answered(terrain: Terrain, verdict: Verdict) -> bool:
    sought, claim, value = unknown(verdict), verdict.claim, verdict.value
    if claim is not None and claim.op == "forall" and claim.args[0].args[0].op == "inf":
        _separation(terrain, verdict, claim.args[0].args[0])
    elif sought is None or value is None:
        raise Inapplicable
    elif sought == terrain.extremum:
        _infimum(terrain)
    elif sought == make("argmin", *terrain.extremum.args):
        _minimizers(terrain, value)
    elif verdict.proof is not None and any(isinstance(step.rule, Excess) for step in verdict.proof.walk()):
        _excess(terrain)
    elif sought.op == "sym":
        _growth(terrain, value)
    elif sought.op == "inf" and _far(terrain, sought).op == "ge":
        _gap(terrain, sought, value)
    else:
        need(sought.op == "inf" and sought.args[0].op == "div")
        _best_constant(terrain, verdict, sought, value)
        return True
    return verdict.status == Status.PROVED or (verdict.decided and sought is None)


def _far(terrain: Terrain, infimum: Node) -> Node:
    """Its condition on the distance."""
    *domain, far = conjuncts(infimum.args[2]) or (ZERO,)
    need(tuple(domain) == terrain.domain and far.op in ("ge", "gt") and infimum.args[1] == terrain.extremum.args[1])
    return far


def _infimum(terrain: Terrain) -> None:
    w = terrain.w
    w.say("Find the infimum of the risk.")
    w.blocks.append(_SOLUTION)
    terrain.infimum()
    w.lines(Line(with_digits(make("eq", w.claim.args[0], terrain.least))))
    if terrain.floor != terrain.least:
        w.say("Call this {}.", terrain.floor)


def _minimizers(terrain: Terrain, value: Node) -> None:
    w = terrain.w
    w.say("Find all the minimizers.")
    w.blocks.append(_SOLUTION)
    terrain.minimizers()
    if value.op == "set" and not value.args:
        w.paragraph()
        if infinite(terrain.least):
            w.say("With no finite infimum there is no excess risk either.")
        else:
            w.say("The excess risk is {}, which is positive everywhere.", terrain.over)
        w.say("The gap, separation and a power bound measure distances from a minimizer, so none of them applies.")


def _excess(terrain: Terrain) -> None:
    w = terrain.w
    w.say("Find the excess risk, that is, the risk minus its least value.")
    w.blocks.append(_SOLUTION)
    terrain.excess()


def _gap(terrain: Terrain, infimum: Node, value: Node) -> None:
    w, (distance, eps) = terrain.w, _far(terrain, infimum).args
    need(terrain.is_excess(infimum.args[0]) and terrain.is_distance(distance))
    gap = make("call", w.unused("Delta", "G"), eps)
    w.say("{}", say("For {}, find", make("gt", eps, 0)) if eps.free else say("Find"))
    w.say("the gap: the least excess risk at a distance of at least {} from", eps)
    w.say("every minimizer," if terrain.targets[1:] else "the minimizer,")
    far = make("and", *terrain.domain, make("ge", terrain.distance, eps))
    definition = make("define", gap, make("inf", terrain.over, infimum.args[1], far if terrain.domain else far.args[0]))
    w.blocks += [Directive("assume", fact) for fact in (make("gt", eps, 0), w.wording.term(definition)) if eps.free]
    is_named = terrain.distance.op == "call"
    w.lines(Line(definition), *[Line(name) for name in terrain.names if is_named and name.args[0] == terrain.distance])
    w.blocks.append(_SOLUTION)
    need(eps.op == "sym")
    with w.supposing(make("gt", eps, 0)):
        value = terrain.gap(eps, value)
        w.lines(Line(make("eq", gap, value)), checked="zero" not in value.ops)
    if value.op == "piecewise" and any(branch == INFINITY for branch, _ in branches_of(value)):
        w.say("In the last case no point is that far away, and the infimum over the empty set is {}.", INFINITY)
    terrain.found_gap = gap


def _separation(terrain: Terrain, verdict: Verdict, infimum: Node) -> None:
    w, (distance, eps) = terrain.w, _far(terrain, infimum).args
    if terrain.targets[1:] and not terrain.is_distance(distance):
        w.say("Is any one minimizer well separated: does the excess risk stay away from 0 outside its neighbourhoods?")
        w.blocks.append(_SOLUTION)
        need(verdict.status == Status.REFUTED)
        one, other = terrain.targets[:2]
        w.say("No. The minimizers {} and {} are at a distance of {},", one, other, w.tidy(other - one))
        w.say("and neither has any excess risk. So the risk cannot tell them apart: the parameter is not identified.")
        return
    need(terrain.is_distance(distance))
    subject = "the set of minimizers" if terrain.targets[1:] else "the minimizer"
    positive = make("gt", make("call", w.unused("Delta", "G"), eps), 0)
    w.say(f"Is {subject} well separated, that is, is {{}} for every {{}}?", positive, make("gt", eps, 0))
    w.blocks.append(_SOLUTION)
    if verdict.status == Status.PROVED:
        w.say("Yes.")
        if terrain.found_gap is None:
            steps = [s for s in verdict.proof.walk() if isinstance(s.rule, _SEPARATIONS)] if verdict.proof else []
            if (bound := _power_bound(terrain, eps)) is not None:
                w.say("The last part shows that {}, so {}.", bound[0], make("ge", positive.args[0], bound[1]))
            else:
                need(steps)
                w.say("{}", reason(steps[0]))
        else:
            terrain.separated()
        w.say(f"So a point whose excess risk is small must be close to {subject}.")
    else:
        w.say("No.")
        terrain.escapes()
        w.say(f"So a point can have almost the least risk and yet be far from {subject}.")


def _power_bound(terrain: Terrain, eps: Node) -> tuple[Node, Node] | None:
    """The bound with the best constant, if the last question found one, and its value at the distance eps."""
    verdict, w = terrain.verdicts[-1], terrain.w
    sought, c = unknown(verdict), verdict.value
    if sought is None or c is None or verdict.status != Status.PROVED or sought.op != "inf" or sought.body.op != "div":
        return None
    distance, (top, bottom) = _far(terrain, sought).args[0], sought.body.args
    if not terrain.is_excess(top) or not terrain.is_distance(distance) or not w.holds(make("gt", c, 0)):
        return None
    q, c = canonical(bottom.args[1] if bottom != distance else ONE), w.tidy(c)
    return make("ge", terrain.over, w.product(c, terrain.power(q))), w.product(c, w.tidy(eps**q))


def _growth(terrain: Terrain, q: Node) -> None:
    w = terrain.w
    need(terrain.targets)
    name = sym("q") if sym("q") not in terrain.body.free else w.unused("k", "r")
    w.say("Find the exponent {} for which the excess risk is of the order of {}", name, terrain.distance**name)
    w.say("near the minimizers." if terrain.targets[1:] else "near the minimizer.")
    w.blocks.append(_SOLUTION)
    need(q.op == "num" and q.value > 0)
    terrain.growth(q)
    w.say("So {}.", make("eq", name, q))


def _best_constant(terrain: Terrain, verdict: Verdict, infimum: Node, value: Node) -> None:
    w, distance, (top, bottom) = terrain.w, _far(terrain, infimum).args[0], infimum.args[0].args
    q = bottom.args[1] if bottom != distance else ONE
    need(terrain.is_excess(top) and terrain.is_distance(distance))
    q, c = canonical(q), w.unused("c", "kappa")
    need(q.op == "num")
    power = terrain.power(q)
    w.say("Find the largest constant {} such that {}", c, make("ge", terrain.over, make("mul", c, power)))
    w.say("on the whole domain." if terrain.domain else "everywhere.")
    w.blocks.append(_SOLUTION)
    if verdict.status == Status.PROVED:
        value = w.tidy(value)
        terrain.best_constant(q, value, [point for _, point in verdict.witness])
    elif isinstance(terrain, ProfileBounds) and value.op == "num":
        # The digits that a search found suggest a fraction, and this argument proves it.
        value = num(value.value.limit_denominator(_LARGEST_DENOMINATOR))
        w.say("Consider the ratio of the excess risk to {}.", power)
        terrain.by_tangency(q, value)
    else:
        raise Inapplicable
    w.say("Hence the best constant is")
    w.blocks.append(Directive("ignore"))
    w.lines(Line(with_digits(make("eq", c, value))))
    if value == ZERO:
        w.say("That is, no bound of this form with {} holds on the whole domain.", make("gt", c, 0))
