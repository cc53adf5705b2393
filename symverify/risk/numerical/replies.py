"""The questions of a risk, answered in decimals: `proved` if a certificate encloses them, and else `numeric`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import mpmath
import numpy as np

from symverify.budget import remaining, within
from symverify.core import risk_rules
from symverify.core.algebra import canonical
from symverify.core.extremum_rules import Excess, Infimum
from symverify.core.no_method import NoMethod
from symverify.core.parts import bundled, equations
from symverify.core.proof import Phrase, Proof, by, joined, say
from symverify.core.status import Status
from symverify.core.verdict import Verdict, computed, proved
from symverify.numeric.balls import Unknown
from symverify.numeric.evaluate import holds
from symverify.numeric.floats import approximate
from symverify.prover import smt
from symverify.risk.numerical import growth_ratios
from symverify.risk.numerical.branch_and_bound import WALL_ERROR
from symverify.risk.numerical.certificates import Bounds, Certificate, checked, rigorous
from symverify.risk.numerical.closed_forms import attained_bound, simple_point
from symverify.risk.numerical.landscape import fraction, number
from symverify.risk.numerical.optimum import is_same, optimum
from symverify.risk.numerical.polishing import Minimum
from symverify.risk.numerical.symmetry import symmetries
from symverify.risk.numerical.targets import Aim, Setting, TooFewDigits, is_isolated
from symverify.risk.parameter_cases import given
from symverify.risk.problem import Problem, extremum, separation_claim
from symverify.risk.several.convexity import is_convex_problem
from symverify.risk.space import positive
from symverify.risk.survey import Point
from symverify.syntax.tree import FALSE, INFINITY, TRUE, ZERO, Node, make, num, sym

Enclosure = tuple[Certificate, Bounds]
_SEARCHED = "A global search found this, and a second precision confirmed its digits. It is not certified."
_ATTAINMENT = {
    True: ("attained at", TRUE),
    False: ("not attained, but approached along a path through", FALSE),
    None: ("attained, as far as the digits show, at", None),
}


def reply(name: str, problem: Problem, *args: Any) -> tuple[Verdict, bool]:
    """The verdict, and whether the exact methods have no prospect of a better one. Raises NoMethod or InputError."""
    if name == "infimum":
        problem, args = replace(problem, domain=problem.domain + (args[0] if args else ())), ()
    more, question = 0, next(own for own in _QUESTIONS if own.__name__ == f"_{name}")
    for _ in range(3):
        setting = Setting(problem, more)
        try:
            with np.errstate(all="ignore"), mpmath.workdps(8 * setting.digits + 300):
                return question(setting, *args), _is_final(setting)
        except TooFewDigits as lack:
            more += lack.count
        except Unknown:
            raise NoMethod("{} could not be evaluated", problem.risk) from None
    raise NoMethod("not all the digits were confirmed; ask for fewer")


def _is_final(setting: Setting) -> bool:
    goal, minima = setting.goal, setting.searched.minima
    if not minima or minima[0].land.is_costly:
        return bool(minima)
    if len(goal.variables) == 1 or not minima[0].attained or (smt.is_algebraic(goal.f) and len(goal.variables) < 4):
        return False
    return simple_point(minima[0]) is None or (bool(minima[0].multipliers) and not smt.is_algebraic(goal.f))


def _verdict(claim: Node, proof: Proof | None, note: Phrase, **fields: Any) -> Verdict:
    """Without a proof, the note says what the search found."""
    if proof is None:
        return Verdict(Status.NUMERIC, joined([note, say(_SEARCHED)]), claim=claim, **fields)
    return replace(proved(proof), claim=claim, **fields)


def _number(setting: Setting, written: Node, found: Minimum | None, enclosure: Enclosure | None = None) -> Verdict:
    """The value of an infimum at this minimum. With none, there are no points to range over."""
    if found is None:
        claim = make("approx", written, INFINITY)
        return _verdict(claim, None, say("No point of the region was found."), value=INFINITY, attained=FALSE)
    value, (certificate, bounds) = setting.decimal(found.value, found.noise), enclosure or (None, None)
    if not bounds or not _is_narrow(bounds[0], bounds[1] - bounds[0], setting):
        certificate = bounds = None
    how, attained = _ATTAINMENT[found.attained]
    witness = tuple(zip(setting.problem.params, setting.shown(found), strict=True)) if found.attained else ()
    fields = {"value": value, "enclosure": bounds, "witness": witness, "attained": attained}
    claim, place = make("approx", written, value), setting.place(found)
    proof = certificate.proof(risk_rules.EnclosedMinimum, claim, place) if certificate else None
    return _verdict(claim, proof, say(f"The infimum is {how} {{}}.", place), **fields)


def _is_narrow(number: Fraction, error: Fraction, setting: Setting) -> bool:
    """Whether an enclosure fixes all the digits, or shows the number to be 0 to so many places."""
    return bool(error * 10 ** (setting.problem.digits + 1) <= (abs(number) if abs(number) > error else 1))


def _infimum(setting: Setting) -> Verdict:
    problem, written = setting.problem, extremum("inf", setting.problem.risk, setting.problem)
    if exact := attained_bound(setting.goal, setting.searched.reached):
        value, point, proof = exact
        point, claim = setting.path.lifted(point), make("eq", written, value)
        witness = tuple(zip(problem.params, point, strict=True))
        proof = by(Infimum(witness, (), TRUE, 1, False), claim, replace(proof, given=setting.goal.region))
        return replace(computed(value, proof), witness=witness, attained=TRUE)
    best, certificate = next(iter(setting.found.minima), None), setting.certificate
    return _number(setting, written, best, (certificate, certificate.value) if certificate else None)


def _minimizers(setting: Setting) -> Verdict:
    problem, reached = setting.problem, setting.found.reached
    if not all(is_isolated(setting, setting.found, own) for own in reached):
        raise NoMethod("the minimizers seem to be infinitely many; one is {}", setting.place(reached[0]))
    value, certificate, bounds = (
        make("set", *[bundled(setting.shown(own)) for own in reached]),
        setting.certificate,
        None,
    )
    bowls = certificate.bowls if certificate and certificate.is_tied else []
    if not bowls or not all(_is_narrow(p, bowl.error, setting) for bowl in bowls for p in bowl.point):
        certificate = None
    elif len(problem.params) == len(bowls) == 1:
        bounds = bowls[0].point[0] - bowls[0].error, bowls[0].point[0] + bowls[0].error
    ties = "Their values agree to all the digits computed."
    note = say(ties if reached[1:] else "" if reached else "No point attains the infimum.")
    claim = make("approx", extremum("argmin", problem.risk, problem), value)
    proof = certificate.proof(risk_rules.EnclosedMinimizers, claim) if certificate else None
    return _verdict(claim, proof, note, value=value, attained=TRUE if reached else FALSE, enclosure=bounds)


def _excess(setting: Setting, target: Node | None = None) -> Verdict:
    aim, least = Aim(setting, target), _infimum(setting)
    value, reason = setting.problem.risk - (least.value or ZERO), say("Subtract the least value of the risk.")
    claim = make("approx", aim.written_excess, value)
    proof = by(Excess(), claim, least.proof) if least.proof and not aim.is_given else None
    return _verdict(claim, proof, reason, value=value, facts=setting.problem.domain)


def _gap(setting: Setting, eps: Node, target: Node | None = None) -> Verdict:
    problem, aim, eps = positive(setting.problem, eps, "eps"), Aim(setting, target), canonical(eps)
    goal, outer = aim.goal._replace(region=aim.beyond(eps)), None
    if aim.land.is_costly or "inf" in aim.distance.ops:
        found = optimum(goal, setting.digits, float(aim.least)).sure()
    else:
        found, outer = checked(goal, setting.digits, min(aim.margin or WALL_ERROR, WALL_ERROR))
    written = extremum("inf", aim.written_excess, problem, make("ge", aim.written_distance, eps))
    if not found.minima:
        return _number(setting, written, None)
    best = found.minima[0]
    best = best._replace(value=best.value - aim.least, noise=best.noise + aim.found.minima[0].noise)
    return _number(setting, written, best, within(remaining() / 2, partial(_enclosed_gap, aim, eps, outer)))


def _enclosed_gap(aim: Aim, eps: Node, outer: Certificate | None) -> Enclosure | None:
    """`outer` is that of the least risk at the distance eps or more."""
    if (margin := aim.margin) is None or (certificate := aim.setting.certificate) is None:
        return None
    with suppress(ArithmeticError):
        if (
            bounds := outer.value
            if outer and margin <= WALL_ERROR
            else not certificate.boxes and _convex_gap(aim, eps, margin)
        ):
            least = aim.least_bounds(aim.setting.digits + 5)
            return outer or certificate, (bounds[0] - least[1], bounds[1] - least[0])
    return None


def _convex_gap(aim: Aim, eps: Node, margin: Fraction) -> Bounds | None:
    """A convex function of one variable rises from its minimizer, so it is least at distance eps."""
    (x, *others), digits = aim.goal.variables, aim.setting.digits + 5
    if others or eps.op != "num" or eps.value <= 2 * margin:
        return None
    centre = fraction(aim.centres[0].point[0])
    sides = [[{x: centre + side * (eps.value + step)} for step in (-margin, margin)] for side in (1, -1)]
    sides = [pair for pair in sides if all(holds(c, pair[0]) is not False for c in aim.goal.region)]
    if not sides or not all(holds(c, pair[1]) for pair in sides for c in aim.goal.region):
        return None
    (near, far), *rest = sorted(sides, key=lambda pair: rigorous(aim.goal.f, pair[0], 8)[0])
    low, high = rigorous(aim.goal.f, near, digits)[0], rigorous(aim.goal.f, far, digits)[1]
    if rest and rigorous(aim.goal.f, rest[0][0], 8)[0] < low:
        low = min(low, rigorous(aim.goal.f, rest[0][0], digits)[0])
    return low, high


def _separated(setting: Setting, target: Node | None = None) -> Verdict:
    found, aim = setting.found, Aim(setting, target, any_minimizer=True)
    problem, land = setting.problem, aim.land
    claim = separation_claim(problem, aim.written_excess, aim.written_distance)
    rivals = [own for own in found.minima if not setting.values(land, [aim.distance], own.point)[0] < 1e-6]
    is_alone = not aim.is_finite or all(is_isolated(setting, found, own) for own in aim.centres)
    if not aim.is_finite and not rivals:
        rivals = _distant_rivals(aim)
    if not rivals and is_alone:
        certificate = setting.certificate if isinstance(problem.metric, str) and not aim.is_given else None
        note = say("So the risk is near to its minimum only near the target.")
        if certificate and certificate.is_tied and aim.is_finite:
            return _verdict(claim, certificate.proof(risk_rules.EnclosedSeparation, claim), note)
        return _verdict(claim, None, note)
    for centre in aim.centres[:1]:
        for rival in [*[own.point for own in rivals if own.attained][:4], None]:
            for guess in symmetries(setting.goal, centre, rival):
                image = centre._replace(point=setting.values(land, guess, centre.point, setting.digits))
                if not any(is_same(land, image.point, own.point, 1e-6) for own in aim.centres):
                    return _by_symmetry(aim, claim, guess, image)
    kind = "tends to its least value along a path through" if rivals and not rivals[0].attained else "is as low at"
    what = "it does not seem to be separated, but that was not proved: to all the digits computed, the risk "
    raise (
        NoMethod(what + f"{kind} {{}}", setting.place(rivals[0]))
        if rivals
        else NoMethod(what + "is level along a valley")
    )


def _distant_rivals(aim: Aim) -> list[Minimum]:
    """A search for the minimum does not look along the whole of an infinite target.

    The weight keeps this one off the edge of its region, along which each step is costly.
    """
    radius, best = Fraction(1, 16), aim.found.minima[0]
    goal = aim.goal._replace(f=canonical(aim.excess * (1 + aim.distance**-6)), region=aim.beyond(num(radius)))
    away = optimum(goal, aim.setting.digits, 0.0).sure().minima
    return [own for own in away if own.value <= 100 * (own.noise + best.noise * (1 + float(radius) ** -6))]


def _by_symmetry(aim: Aim, claim: Node, guess: Point, image: Minimum) -> Verdict:
    setting, change = aim.setting, make("to", bundled(aim.goal.variables), bundled(guess))
    rule = risk_rules.SymmetricRival(bundled(setting.shown(aim.centres[0], 10)), setting.place(image), change)
    witness = tuple(zip(setting.problem.params, setting.shown(image), strict=True))
    proof = by(rule, make("not", claim))
    return Verdict(Status.REFUTED, joined([proved(proof).reason, aim.caveat]), proof, witness, claim=claim)


def _best_constant(setting: Setting, q: Node, target: Node | None = None) -> Verdict:
    problem, aim = positive(setting.problem, q, "q"), Aim(setting, target)
    distance = aim.written_distance
    written = extremum("inf", aim.written_excess / distance**q, problem, make("gt", distance, 0))
    return _number(setting, written, growth_ratios.least_ratio(aim, canonical(q)))


def _power_gap(setting: Setting, c: Node, q: Node, target: Node | None = None) -> Verdict:
    problem, aim = positive(setting.problem, q, "q"), Aim(setting, target)
    claim, q = make("ge", aim.written_excess, c * aim.written_distance**q), canonical(q)
    rest = setting.goal._replace(f=setting.goal.f - c * make("add", *[x**2 for x in problem.params]))
    is_round = q == num(2) and problem.metric == "l2" and not aim.is_given and rest.variables == problem.params
    if is_round and within(0.1, partial(is_convex_problem, rest, given(()))) and aim.margin:
        proof = setting.certificate.proof(risk_rules.EnclosedPowerGap, claim) if setting.certificate else None
        return _verdict(claim, proof, say("The difference of the two sides is convex."), facts=problem.domain)
    best = growth_ratios.least_ratio(aim, q, approximate(c))
    if best is None or best.value >= setting.values(aim.land, [c], best.point)[0] - 100 * best.noise:
        constant = setting.decimal(best.value, best.noise, 10) if best else INFINITY
        return _verdict(claim, None, say("The best constant is about {}.", constant), facts=problem.domain)
    if (point := growth_ratios.violation(aim, c, q, best)) is None:
        raise NoMethod("the bound seems to fail near {}, but that was not confirmed rigorously", setting.place(best))
    witness = dict(zip(problem.params, setting.path.lifted(tuple(map(num, point))), strict=True))
    sides = setting.values(aim.land, [aim.excess, c * aim.distance**q], np.array(list(map(number, point))))
    rule = risk_rules.PointOfFailure(equations(witness.items()), *[setting.decimal(side, 0, 10) for side in sides])
    proof = by(rule, make("not", claim))
    reason = joined([proved(proof).reason, aim.caveat])
    return Verdict(Status.REFUTED, reason, proof, tuple(witness.items()), claim=claim, facts=problem.domain)


def _radius(setting: Setting, c: Node, q: Node, target: Node | None = None) -> Verdict:
    problem, aim = positive(positive(setting.problem, q, "q"), c, "c"), Aim(setting, target)
    fails = make("lt", aim.written_excess, c * aim.written_distance**q)
    written = extremum("inf", aim.written_distance, problem, fails)
    return _number(setting, written, growth_ratios.nearest_failure(aim, canonical(c), canonical(q)))


def _growth_exponent(setting: Setting, target: Node | None = None) -> Verdict:
    aim = Aim(setting, target)
    value = num(growth_ratios.exponent(aim))
    # A certificate bounds the Hessian of an integral only from below.
    is_proved = growth_ratios.is_regular(aim) and not aim.is_given and not aim.land.is_costly
    note = say("Near the target the excess risk grows like this power of the distance.")
    claim, certificate = make("eq", sym("q"), value), setting.certificate if is_proved else None
    proof = certificate.proof(risk_rules.EnclosedExponent, claim) if certificate else None
    return _verdict(claim, proof, note, value=value)


_QUESTIONS: list[Callable[..., Verdict]] = [_infimum, _minimizers, _excess, _gap, _separated, _growth_exponent]
_QUESTIONS += [_best_constant, _power_gap, _radius]
