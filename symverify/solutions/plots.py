"""The standard figures, as data. They are sampled in floating point, and illustrate what is proved elsewhere."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from symverify.core.figure import Figure, Mark
from symverify.core.proof import Phrase, say
from symverify.numeric.floats import approximate, compile_float
from symverify.syntax.errors import InputError
from symverify.syntax.printer import plain
from symverify.syntax.tree import Node, make, num, ordered, substitute, sym

Number: TypeAlias = Node | Fraction | float

_SAMPLES = 400
_EPSILON = sym("varepsilon")


def _float(value: Number) -> float:
    if isinstance(value, Node):
        _require_closed(value)
        return approximate(value)
    return float(value)


def _require_closed(term: Node, *variables: Node) -> None:
    if constants := ordered(term.free.difference(variables)):
        raise InputError(f"a figure needs a value for {', '.join(map(plain, constants))}")


def _grid(low: float, high: float) -> tuple[float, ...]:
    if not -math.inf < low < high < math.inf:
        raise InputError("a figure needs a finite range, from a lower end to a higher one")
    return tuple(low + (high - low) * i / _SAMPLES for i in range(_SAMPLES + 1))


def sampled(term: Node, x: Node, xs: Sequence[float]) -> tuple[float, ...]:
    """The values, with nan where there is none to draw."""
    _require_closed(term, x)
    return tuple(y if math.isfinite(y) else math.nan for y in at_points(term, {x: xs}))


def at_points(term: Node, columns: Mapping[Node, Sequence[float]]) -> list[float]:
    """An integral or a series is computed at all the points at once."""
    if not term.ops.isdisjoint(("integral", "sum", "inf")):
        from symverify.numeric.arrays import FLOATS

        with suppress(ArithmeticError):
            return list(FLOATS.compute((term,), {x: FLOATS.numbers(own) for x, own in columns.items()})[0].tolist())
    return list(map(compile_float(term, tuple(columns)), zip(*columns.values(), strict=True)))


def curves(terms: Mapping[Node, Node], x: Node, low: Number, high: Number, log: bool = False) -> Figure:
    """Each term under its label, the first drawn solid and the others dashed."""
    ends = _float(low), _float(high)
    if log and min(ends) <= 0:
        raise InputError("a logarithmic axis needs a positive range")
    xs = tuple(map(math.exp, _grid(*map(math.log, ends)))) if log else _grid(*ends)
    marks = tuple(
        Mark("dashed" if position else "curve", say("{}", label), xs, sampled(term, x, xs))
        for position, (label, term) in enumerate(terms.items())
    )
    return Figure(Phrase(), say("{}", x), marks[0].label if len(marks) == 1 else Phrase(), marks, log)


def risk_with_gap(
    risk: Node,
    x: Node,
    low: Number,
    high: Number,
    target: Number | None = None,
    eps: Number | None = None,
    gap: Number | None = None,
    minorant: Node | None = None,
) -> Figure:
    """The risk and its target. `gap` and `minorant` are measured from the risk at the target."""
    xs = _grid(_float(low), _float(high))
    marks = [Mark("curve", say("risk"), xs, sampled(risk, x, xs))]
    caption = "The risk"
    if target is None:
        return Figure(say("The risk."), say("{}", x), say("risk"), tuple(marks))
    centre = _float(target)
    (floor,) = sampled(risk, x, (centre,))
    if minorant is not None:
        marks.append(Mark("dashed", say("minorant"), xs, tuple(floor + y for y in sampled(minorant, x, xs))))
        caption += " and its minorant"
    if eps is not None:
        near = (max(xs[0], centre - _float(eps)), min(xs[-1], centre + _float(eps)))
        marks.append(Mark("band", say("within {} of the target", _EPSILON), near))
    if gap is not None and math.isfinite(height := _float(gap)):
        marks.append(Mark("dashed", say("least risk plus the gap"), (xs[0], xs[-1]), (floor + height,) * 2))
        caption += ". Outside the shaded band the risk stays above the level line"
    marks.append(Mark("highlight", say("target"), (centre,), (floor,)))
    return Figure(say(caption + "."), say("{}", x), say("risk"), tuple(marks))


def gap_curve(gap: Node, eps: Node, high: Number) -> Figure:
    xs = _grid(0, _float(high))[1:]
    curve = Mark("curve", say("gap"), xs, sampled(gap, eps, xs))
    return Figure(say("The gap against the distance {} from the target.", eps), say("{}", eps), say("gap"), (curve,))


def _least(values: Sequence[float]) -> list[int]:
    lowest = min(values)
    return [i for i, value in enumerate(values) if math.isclose(value, lowest)]


def tradeoff(sizes: Sequence[Number], approximation: Sequence[Number], estimation: Sequence[Number]) -> Figure:
    xs, bias, variance = (tuple(map(_float, series)) for series in (sizes, approximation, estimation))
    total = tuple(a + b for a, b in zip(bias, variance, strict=True))
    best = _least(total)
    marks = (
        Mark("curve", say("total"), xs, total),
        Mark("dashed", say("approximation error"), xs, bias),
        Mark("dashed", say("estimation error"), xs, variance),
        Mark("highlight", say("oracle"), tuple(xs[i] for i in best), tuple(total[i] for i in best)),
    )
    caption = say("Approximation error falls and estimation error grows with the class. The oracle has the least sum.")
    return Figure(caption, say("size of the class"), say("excess risk"), marks)


def standard_error(se: Node, n: Node, low: Number = 1, high: Number = 10_000) -> Figure:
    caption = say("The standard error against the sample size, on logarithmic axes.")
    return replace(curves({se: se}, n, low, high, log=True), caption=caption, y_label=say("standard error"))


def binomial_law(n: int, p: Number) -> Figure:
    """The law of the proportion K/n, scaled to a density, under the normal density with its mean and variance."""
    chance, k = _float(p), sym("k")
    if n < 1 or not 0 < chance < 1:
        raise InputError("a binomial law needs n >= 1 and 0 < p < 1")
    spread = math.sqrt(chance * (1 - chance) / n)
    counts = range(max(0, math.floor(n * (chance - 4.5 * spread))), min(n, math.ceil(n * (chance + 4.5 * spread))) + 1)
    shown = counts[:: 1 + len(counts) // _SAMPLES]
    exact = num(Fraction(chance))
    density = n * make("binomial", n, k) * exact**k * (1 - exact) ** (n - k)
    heights = tuple(approximate(substitute(density, {k: num(count)})) for count in shown)
    xs = _grid(chance - 4.5 * spread, chance + 4.5 * spread)
    bell = tuple(math.exp(-(((x - chance) / spread) ** 2) / 2) / (spread * math.sqrt(math.tau)) for x in xs)
    marks = (
        Mark("bars", say("exact law"), tuple(count / n for count in shown), heights),
        Mark("curve", say("Gaussian limit"), xs, bell),
    )
    caption = say("The exact law of the proportion for {}, under its Gaussian limit.", make("eq", sym("n"), n))
    return Figure(caption, say("proportion"), say("density"), marks)


def ties(names: Sequence[Node | str], population: Sequence[Number], empirical: Sequence[Number]) -> Figure:
    true, seen = (tuple(map(_float, series)) for series in (population, empirical))
    places = tuple(map(float, range(len(names))))
    tied = _least(seen)
    marks = (
        Mark("bars", say("population risk"), places, true),
        Mark("points", say("empirical risk"), places, seen),
        Mark("highlight", say("empirical minimizers"), tuple(places[i] for i in tied), tuple(seen[i] for i in tied)),
    )
    caption = say("Population and empirical risk. The hypotheses with the least empirical risk are ringed.")
    return Figure(caption, say("hypothesis"), say("risk"), marks, ticks=tuple(say("{}", name) for name in names))
