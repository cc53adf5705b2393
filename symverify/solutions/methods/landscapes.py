"""The analysis of a risk as one argument: each question is answered from what the earlier ones found."""

from __future__ import annotations

from collections.abc import Sequence

from symverify.budget import share
from symverify.core.algebra import canonical
from symverify.core.extremum_rules import Excess
from symverify.core.parts import branches_of
from symverify.core.proof import Phrase
from symverify.core.status import Status
from symverify.core.verdict import Verdict
from symverify.solutions.blocks import Block, Directive, Paragraph
from symverify.solutions.displays import Line
from symverify.solutions.methods.bowls import Bowl
from symverify.solutions.methods.profiles import Profile
from symverify.solutions.methods.terrain import Terrain
from symverify.solutions.methods.working import Inapplicable, Working, need
from symverify.solutions.problems import unknown
from symverify.solutions.wording import with_digits
from symverify.syntax.tree import INFINITY, ONE, ZERO, Facts, Node, conjuncts, make, sym


def analysis(verdicts: Sequence[Verdict], named: Facts) -> list[list[Block] | None]:
    """The problem and the solution of each part that has a method. The first asks for the infimum of the named risk."""
    for shape in (Profile, Bowl):
        w = Working(verdicts[0], named)
        try:
            terrain = share(1 / 3, lambda: shape(w, verdicts))  # noqa: B023
        except Inapplicable:
            continue
        if terrain is not None:
            return [share(1 / 2, lambda: _part(terrain, verdict)) for verdict in verdicts]  # noqa: B023
    return [None] * len(verdicts)


def _part(terrain: Terrain, verdict: Verdict) -> list[Block] | None:
    w = terrain.w
    w.blocks = [*(Directive("assume", w.wording.term(name)) for name in terrain.names), Paragraph(Phrase(), "Problem.")]
    try:
        need(verdict.decided and (verdict.status == Status.PROVED or (verdict.claim and verdict.claim.op == "forall")))
        with w.supposing():
            _answer(terrain, verdict)
    except Inapplicable:
        return None
    return w.blocks


def _answer(terrain: Terrain, verdict: Verdict) -> None:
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
    elif sought == sym("q"):
        _growth(terrain, value)
    elif sought.op == "inf" and _far(terrain, sought).op == "ge":
        _gap(terrain, sought, value)
    else:
        need(sought.op == "inf" and sought.args[0].op == "div")
        _best_constant(terrain, verdict, sought, value)


def _far(terrain: Terrain, infimum: Node) -> Node:
    """Its condition on the distance."""
    *domain, far = conjuncts(infimum.args[2]) or (ZERO,)
    need(tuple(domain) == terrain.domain and far.op in ("ge", "gt") and infimum.args[1] == terrain.extremum.args[1])
    return far


def _solution(w: Working) -> None:
    w.blocks.append(Paragraph(Phrase(), "Solution."))


def _infimum(terrain: Terrain) -> None:
    w = terrain.w
    w.say("Find the infimum of the risk.")
    _solution(w)
    terrain.infimum()
    w.lines(Line(with_digits(make("eq", w.claim.args[0], terrain.least))))
    if terrain.floor != terrain.least:
        w.say("Call this {}.", terrain.floor)


def _minimizers(terrain: Terrain, value: Node) -> None:
    w = terrain.w
    w.say("Find all the minimizers.")
    _solution(w)
    terrain.minimizers()


def _excess(terrain: Terrain) -> None:
    w = terrain.w
    need(terrain.targets)
    w.say("Find the excess risk, that is, the risk less its least value.")
    _solution(w)
    terrain.excess()


def _gap(terrain: Terrain, infimum: Node, value: Node) -> None:
    w, (distance, eps) = terrain.w, _far(terrain, infimum).args
    need(terrain.is_excess(infimum.args[0]) and terrain.is_distance(distance) and eps.op == "sym")
    gap = make("call", w.unused("Delta", "G"), eps)
    w.say("For {}, find the gap: the least excess risk at a distance of at least {} from", make("gt", eps, 0), eps)
    w.say("every minimizer," if terrain.targets[1:] else "the minimizer,")
    far = make("and", *terrain.domain, make("ge", terrain.distance, eps))
    definition = make("define", gap, make("inf", terrain.over, infimum.args[1], far if terrain.domain else far.args[0]))
    w.blocks += [Directive("assume", make("gt", eps, 0)), Directive("assume", w.wording.term(definition))]
    is_named = terrain.distance.op == "call"
    w.lines(Line(definition), *[Line(name) for name in terrain.names if is_named and name.args[0] == terrain.distance])
    _solution(w)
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
        _solution(w)
        need(verdict.status == Status.REFUTED)
        one, other = terrain.targets[:2]
        w.say("No. The minimizers {} and {} are at a distance of {},", one, other, w.tidy(other - one))
        w.say("and neither has any excess risk. So the risk cannot tell them apart: the parameter is not identified.")
        return
    need(terrain.is_distance(distance) and terrain.found_gap is not None)
    subject = "the set of minimizers" if terrain.targets[1:] else "the minimizer"
    positive = make("gt", terrain.found_gap or ZERO, 0)
    w.say(f"Is {subject} well separated, that is, is {{}} for every {{}}?", positive, make("gt", eps, 0))
    _solution(w)
    if verdict.status == Status.PROVED:
        w.say("Yes.")
        terrain.separated()
        w.say(f"So a point whose excess risk is small must be close to {subject}.")
    else:
        w.say("No.")
        terrain.escapes()
        w.say(f"So a point can have almost the least risk and yet be far from {subject}.")


def _growth(terrain: Terrain, q: Node) -> None:
    w = terrain.w
    need(q.op == "num" and q.value > 0 and terrain.targets)
    power = terrain.distance ** sym("q")
    w.say("Find the exponent {} for which the excess risk is of the order of {}", sym("q"), power)
    w.say("near the minimizers." if terrain.targets[1:] else "near the minimizer.")
    _solution(w)
    terrain.growth(q)
    w.say("So {}.", make("eq", sym("q"), q))


def _best_constant(terrain: Terrain, verdict: Verdict, infimum: Node, value: Node) -> None:
    w, distance, (top, bottom) = terrain.w, _far(terrain, infimum).args[0], infimum.args[0].args
    q = bottom.args[1] if bottom != distance else ONE
    need(terrain.is_excess(top) and terrain.is_distance(distance))
    q, c = canonical(q), w.unused("c", "kappa")
    need(q.op == "num")
    power = terrain.power(q)
    w.say("Find the largest constant {} such that {}", c, make("ge", terrain.over, make("mul", c, power)))
    w.say("on the whole domain." if terrain.domain else "everywhere.")
    _solution(w)
    value = w.tidy(value)
    terrain.best_constant(q, value, [point for _, point in verdict.witness])
    w.say("Hence the best constant is")
    w.blocks.append(Directive("ignore"))
    w.lines(Line(with_digits(make("eq", c, value))))
    if value == ZERO:
        w.say("No bound of this form with {} holds globally.", make("gt", c, 0))
