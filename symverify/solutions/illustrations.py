"""The picture that goes with an answer about a function of one variable."""

from __future__ import annotations

import math
from dataclasses import replace

from symverify.core.figure import Figure, Mark
from symverify.core.proof import say
from symverify.core.verdict import Verdict
from symverify.numeric.floats import approximate
from symverify.solutions.plots import gap_curve, risk_with_gap, sampled
from symverify.syntax.errors import InputError
from symverify.syntax.tree import COMPARISONS, INEQUALITIES, Facts, Node, conjuncts


def illustration(verdict: Verdict, named: Facts) -> Figure | None:
    """In the analysis of a `named` risk, that is drawn once, and no other function is drawn in its name."""
    claim, value = verdict.claim, verdict.value
    if claim is None or value is None or claim.op != "eq" or claim.args[0].op not in ("inf", "argmin"):
        return None
    extremum = claim.args[0]
    body, x, region = extremum.args
    try:
        if extremum.op == "inf" and len(value.free) == 1 and value.free <= region.free - body.free:
            (eps,) = value.free
            ends = [abs(end) for end in _numbers_against(value, None)]
            return gap_curve(value, eps, 1.25 * max(ends, default=1.6) or 2.0)
        is_other = any(body != definition.args[1] or extremum.op != "inf" for definition in named)
        return None if extremum.free or x.op != "sym" or is_other else _landscape(verdict, body, x, region)
    except InputError:
        return None


def _numbers_against(formula: Node, x: Node | None) -> list[float]:
    """The numbers with which a formula compares the variable, or anything."""
    comparisons = (part for part in formula.walk() if part.op in COMPARISONS and (x is None or x in part.args))
    values = (approximate(side) for part in comparisons for side in part.args if not side.free)
    return [value for value in values if math.isfinite(value)]


def _landscape(verdict: Verdict, body: Node, x: Node, region: Node) -> Figure | None:
    """The function round the places that the proof speaks of, with its least points ringed."""
    value = verdict.value
    least = value.args if value is not None and value.op == "set" else [point for _, point in verdict.witness]
    best = [place for point in least if not point.free and math.isfinite(place := approximate(point))]
    given = [fact for step in verdict.proof.walk() for fact in step.given] if verdict.proof else []
    places = best + [place for fact in (*given, region) for place in _numbers_against(fact, x)] or [0.0]
    margin = max((max(places) - min(places)) / 2, 1.0 if max(map(abs, places)) < 1e3 else max(map(abs, places)))
    low, high = min(places) - margin, max(places) + margin
    for fact in conjuncts(region):
        if fact.op in INEQUALITIES:
            for end in _numbers_against(fact, x):
                if (fact.op[0] == "l") == (fact.args[0] == x):
                    high = min(high, end)
                else:
                    low = max(low, end)
    curve = risk_with_gap(body, x, low, high).marks[0]
    ys = [y if inside == 1 else math.nan for y, inside in zip(curve.ys, sampled(region, x, curve.xs), strict=True)]
    seen = sorted(y for y in ys if math.isfinite(y))
    if len(seen) < 20 or seen[0] == seen[-1]:
        return None
    ceiling = seen[0] + 4 * (seen[len(seen) * 3 // 4] - seen[0]) or math.inf
    marks = [replace(curve, label=say("the risk"), ys=tuple(y if y <= ceiling else math.nan for y in ys))]
    if best:
        marks.append(Mark("highlight", say("least value"), tuple(best), sampled(body, x, best)))
    return Figure(
        say("The risk" + (", with its least value ringed." if best else ".")), say("{}", x), say("risk"), tuple(marks)
    )
