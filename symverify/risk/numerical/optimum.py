"""The global minimum, as far as a search can tell. It raises NoMethod unless independent trials agree on it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import mpmath
import numpy as np

from symverify.budget import memo, within
from symverify.core.no_method import NoMethod
from symverify.core.parts import outermost
from symverify.numeric.intervals import enclose
from symverify.numeric.tape import OPERATORS, Array
from symverify.prover.region import Region
from symverify.risk.numerical.landscape import Landscape, landscapes, number
from symverify.risk.numerical.multistart import FAR, End, descend, promising
from symverify.risk.numerical.polishing import Minimum, polished
from symverify.risk.numerical.unattained import escaped
from symverify.risk.survey import Goal
from symverify.syntax.tree import Node

MAX_VARIABLES = 20
# With each round of two trials, the samples and the runs grow so many times.
_ROUNDS = (1, 2, 5)
_MAX_TIES, _RESUMPTIONS = 16, 2
_CONFIRMED_LEVELS, _FEW_LEVELS = 3, 10


class Optimum(NamedTuple):
    """The minima of least value. With none the region is empty. There may be more unless it is `complete`."""

    minima: list[Minimum]
    complete: bool = True
    doubt: NoMethod | None = None
    # What is in doubt is no lower than this.
    doubted: float = -math.inf

    def sure(self) -> Optimum:
        if (best := self.best()) and best.attained is None:
            raise NoMethod("it is not clear whether the infimum is attained")
        return self

    def best(self) -> Minimum | None:
        """For the value alone. A level stretch that runs off to a limit may be a valley, or only a tail."""
        if self.doubt:
            raise self.doubt
        if any(own.flat for own in self.minima) and not all(own.attained for own in self.minima):
            return self.minima[0]._replace(attained=None)
        return next(iter(self.minima), None)

    @property
    def value(self) -> Any:
        return self.minima[0].value if self.minima else mpmath.inf

    @property
    def reached(self) -> list[Minimum]:
        return [minimum for minimum in self.minima if minimum.attained]


@dataclass(eq=False)
class _Basin:
    """The runs of these trials ended here. Only a basin that may be the lowest has its `minimum` worked out."""

    end: End
    trials: set[int] = field(default_factory=set)
    minimum: Minimum | None = None


def working_digits(land: Landscape, digits: int) -> int:
    """Where digits are cheap, twice as many tell near ties and small numbers apart."""
    return max(digits, 12) if land.is_costly else 2 * digits + 20


def is_same(land: Landscape, first: Array, second: Array, tolerance: float) -> bool:
    return bool((abs(first - second) <= tolerance * land.sizes(first.astype(float))).all())


def _is_at_edge(land: Landscape, point: Array) -> Array:
    """For each coordinate, whether it is far out or near to an open end."""
    return (abs(point) > FAR) | (land.is_open.any(axis=1) & (land.sizes(point) < 1 / FAR))


def _priority(land: Landscape, end: End) -> tuple[bool, float, float]:
    """Lowest first, and of those that are level the most central. At an edge the height may be noise."""
    return _is_at_edge(land, end.point).any(), float(f"{round(end.height, 20):.8g}"), abs(end.point).max()


class _Search:
    def __init__(self, land: Landscape, digits: int, floor: float) -> None:
        self.land, self.digits, self.floor = land, working_digits(land, digits), floor
        self.shown = digits + 2
        self.basins: list[_Basin] = []
        self.unresolved: list[End] = []

    @property
    def winners(self) -> list[_Basin]:
        found = [(basin, basin.minimum) for basin in self.basins if basin.minimum]
        return [basin for basin, own in found if not any(is_lower(other, own) for _, other in found)]

    @property
    def has_enough(self) -> bool:
        """Whether so many tie that there seems to be no end of them."""
        minima = [basin.minimum for basin in self.winners if basin.minimum]
        return len(minima) >= _MAX_TIES or sum(not own.strict for own in minima) > 3

    @property
    def least(self) -> float:
        """As a height."""
        return min((float(b.minimum.value - self._offset) for b in self.basins if b.minimum), default=math.inf)

    @property
    def _offset(self) -> Any:
        return number(self.land.offset)

    def may_win(self, end: End) -> bool:
        return not end.height - end.promise > self.least + 1e-7 * abs(self.least)

    def _appraised(self, end: End) -> End:
        """Far out, or near an open end, floats may have lost their digits, and the function may go on falling."""
        land, point = self.land, end.point
        is_far, is_close = abs(point) > FAR, _is_at_edge(land, point)
        if not is_close.any() or not self.may_win(end):
            return end
        edge = np.nan_to_num(land.box[np.arange(len(point)), abs(land.box - point[:, None]).argmin(axis=1)])
        back = [np.where(is_far, point / k, np.where(is_close, edge + (point - edge) * k, point)) for k in (1e4, 1e2)]
        points = np.array([*land.projected(np.array(back))[0], point])
        heights = within(0.3, lambda: land.precise((land.varying,), points, 6)[:, 0].astype(float))
        heights = land.heights(points) if heights is None or np.isnan(heights[-1]) else heights
        earlier, later = -np.diff(heights)
        is_endless = earlier > 0 and later > max(0.9 * earlier, 1e-7 * abs(heights[-1]))
        promise = _whole_fall(land, point, heights[-1]) if is_endless else np.fmax(10 * later, 0)
        return End(point, heights[-1], promise, end.trial, has_converged=False)

    def enter(self, end: End) -> None:
        land = self.land
        end = self._appraised(end)
        for basin in self.basins:
            agree = (
                abs(basin.end.height - end.height)
                <= (basin.end.promise + end.promise) / 100 + 1e-8 * abs(end.height)
                < math.inf
            )
            tolerance = 1e-3 if self.may_win(end) else 0.1
            if agree and (is_same(land, basin.end.point, end.point, tolerance) or _run_off_alike(basin, end)):
                basin.trials.add(end.trial)
                return
        minimum = None
        if self.may_win(end):
            if self.has_enough or len(self.unresolved) > 2 or (minimum := self._minimum(end)) is None:
                self.unresolved.append(end)
                return
            for basin in self.basins:
                if basin.minimum and _coincide(basin.minimum, minimum):
                    basin.trials.add(end.trial)
                    return
        self.basins.append(_Basin(end, {end.trial}, minimum))
        if minimum and minimum.attained:
            for step in np.eye(len(end.point))[land.whole]:
                points, inside = land.projected(np.array([end.point + step, end.point - step]))
                for point, height in zip(points[inside], land.heights(points)[inside], strict=True):
                    self.enter(End(point, height, 0.0, end.trial, has_converged=False))

    def resume(self, rng: np.random.Generator) -> None:
        """A run that stopped well above the lowest, and at no minimum, goes on with steps of a fresh shape."""
        stalled = [end for end in self.unresolved if self.may_win(end) and end.height > self.least]
        if stalled:
            self.unresolved = [end for end in self.unresolved if not any(end is own for own in stalled)]
            points, trials = np.array([end.point for end in stalled]), np.array([end.trial for end in stalled])
            ends = descend(self.land, points, 0.1 * self.land.sizes(points), trials, rng)
            for end in sorted(ends, key=partial(_priority, self.land)):
                self.enter(end)

    def _minimum(self, end: End) -> Minimum | None:
        land, point = self.land, end.point
        if _is_at_edge(land, point).any() and (found := escaped(land, point, self.shown, self.floor)):
            return found
        found = polished(land, point, self.digits)
        if found and found.flat and (edge := _edge_of_plateau(found)) is not None:
            found, point = polished(land, edge, self.digits), edge
        if found and found.flat and _is_at_edge(land, found.near).any():
            found = None
        found = found or escaped(land, point, self.shown, self.floor)
        is_as_low = found and found.value - self._offset <= end.height + 1e-7 * abs(end.height) + end.promise + 1e-12
        return found if is_as_low else None

    def is_sure(self, first_trial: int) -> bool:
        """Whether two trials found each of the lowest minima. A rugged function has some that only one did.

        Where minima are few, one that was seen once before this round is more likely a saddle at which a run stalled.
        """
        winners = self.winners
        if not all(
            len(basin.trials) > 1
            for basin in winners
            if basin.minimum and basin.minimum.strict and basin.minimum.attained
        ):
            return False
        reach = 100 * max((1 + abs(basin.end.point).max() for basin in winners), default=1)
        levels: list[tuple[End, set[int]]] = []
        for basin in sorted(self.basins, key=lambda basin: basin.end.height):
            if levels and (
                basin in winners
                or basin.end.height - levels[-1][0].height <= basin.end.promise / 100 + levels[-1][0].promise / 100
            ):
                levels[-1][1].update(basin.trials)
            elif basin in winners or (basin.end.has_converged and abs(basin.end.point).max() < reach):
                levels.append((basin.end, set(basin.trials)))
        single = [min(trials) for _, trials in levels[:_CONFIRMED_LEVELS] if len(trials) == 1]
        return all(trial < first_trial and len(levels) <= _FEW_LEVELS for trial in single)


def _whole_fall(land: Landscape, point: Array, height: float) -> float:
    """A small power falls like a logarithm over the whole range of floats, and levels off only far beyond it."""
    is_small = (land.is_open & (land.box == 0)).any(axis=1) & (abs(point) < 1 / FAR)
    signs = (abs(point) > FAR).astype(int) - is_small
    if land.is_costly or land.curved or (_is_at_edge(land, point) != (signs != 0)).any():
        return math.inf
    powers = np.array([[mpmath.mpf(10) ** int(k * sign) for sign in signs] for k in (100, 10**4, 10**5)])
    if (heights := within(0.1, lambda: land.precise((land.varying,), point * powers, 6)[:, 0].astype(float))) is None:
        return math.inf
    falls = -np.diff([height, *heights])
    return 2 * falls.sum() if (falls >= 0).all() and falls[-1] < 1e-6 * falls.sum() else math.inf


def is_lower(first: Minimum, second: Minimum) -> bool:
    return bool(first.value < second.value - 100 * (first.noise + second.noise))


def _coincide(first: Minimum, second: Minimum) -> bool:
    if first.attained and second.attained:
        return is_same(first.land, first.point, second.point, 1e-12)
    return not (first.attained or second.attained or is_lower(first, second) or is_lower(second, first))


def _run_off_alike(basin: _Basin, end: End) -> bool:
    """Whether both are on the way to a limit that is known."""
    return basin.minimum is not None and not basin.minimum.attained and _is_at_edge(basin.minimum.land, end.point).any()


def _edge_of_plateau(found: Minimum) -> Array | None:
    """Where the function starts to rise, going inwards along its flat directions.

    Far along a tail it is as flat as on a curve of minimizers. From the edge, Newton's method tells them apart.
    """
    land, near = found.land, found.near
    axes = np.array([(axis / max(abs(axis))).astype(float) for axis in found.flat]).T
    inwards = axes @ np.linalg.lstsq(axes, -near, rcond=1e-9)[0]
    shares = np.concatenate([np.linspace(0, 0.9, 90), 1 - np.logspace(-1, -13, 500), np.linspace(1, 3, 100)])
    points, _ = land.projected(near + shares[:, None] * inwards)
    heights = land.heights(points)
    rises = heights > heights[0] + 1e-9 * abs(heights[0]) + 1e-30
    return points[rises.argmax()] if rises.argmax() > 1 else None


def _searched(land: Landscape, digits: int, enough: float, given: list[Array]) -> Optimum:
    floor = max(enough, _floor(land.f, dict(Region.of(land.goal.region).box)))
    search, rng, size = _Search(land, digits, floor), np.random.default_rng(0), len(land.variables)
    samples, runs = (150 + 150 * size, 4 + 2 * size) if land.is_costly else (1500 * size, 12 + 4 * size)
    for turn, factor in enumerate(_ROUNDS):
        trials = [promising(land, samples * factor, runs * factor, rng) for _ in range(2)]
        if given and not turn:
            points, inside = land.projected(np.array(given))
            trials += [(points[inside], 1e-3 * land.sizes(points[inside]))] * 2
        labels = np.concatenate([[100 * turn + i] * len(points) for i, (points, _) in enumerate(trials)])
        if not len(labels):
            continue
        points, spacing = map(np.concatenate, zip(*trials, strict=True))
        ends = descend(land, points, spacing, labels, rng)
        for end in sorted(ends, key=partial(_priority, land)):
            search.enter(end)
            if lowest := [b.minimum for b in search.winners if b.minimum and b.minimum.value <= enough]:
                return Optimum(lowest, complete=False)
        for _ in range(_RESUMPTIONS):
            search.resume(rng)
        minima = [basin.minimum for basin in search.winners if basin.minimum]
        doubts = [end for end in search.unresolved if search.may_win(end)]
        is_bottom = bool(minima) and minima[0].value <= floor + minima[0].noise
        is_level = search.has_enough and all(end.height >= search.least - 1e-9 * abs(search.least) for end in doubts)
        if is_level or (is_bottom and (doubts or turn == len(_ROUNDS) - 1)):
            return Optimum(minima, complete=False)
        if doubts:
            place = ", ".join(f"{p:.6g}" for p in doubts[0].point)
            doubt = NoMethod("a search led to {}, but found neither a minimum there nor a limit", place)
            return Optimum(minima, False, doubt, float(land.offset) + min(end.height - end.promise for end in doubts))
        if search.is_sure(100 * turn):
            return Optimum(minima)
    if not search.basins:
        return Optimum([])
    return Optimum(minima, False, NoMethod("there are so many local minima that a search may have missed the lowest"))


def _floor(f: Node, box: dict[Node, tuple[float, float]]) -> float:
    """An evident lower bound."""
    for whole in outermost(f, OPERATORS - {"inf"}):
        low, high = (enclose(end, box)[i] for i, end in enumerate(whole.args[2:]))
        if low < high and enclose(whole.args[0], box | {whole.args[1]: (low, high)}).low >= 0:
            box[whole] = (0.0, math.inf)
    return enclose(f, box).low


@memo
def optimum(goal: Goal, digits: int, floor: float = -math.inf, starts: tuple[tuple[float, ...], ...] = ()) -> Optimum:
    """The function is known to be at least `floor`, and one way to reach that is enough. Raises NoMethod."""
    if len(goal.variables) > MAX_VARIABLES:
        raise NoMethod("a numerical search takes at most {} parameters", str(MAX_VARIABLES))
    parts: list[Optimum] = []
    for land in landscapes(goal):
        parts.append(_searched(land, digits, floor, list(map(np.array, starts))))
        if parts[-1].value <= floor:
            return parts[-1]
    found = [minimum for part in parts for minimum in part.minima]
    lowest = [own for own in found if not any(is_lower(other, own) for other in found)]
    distinct = [own for i, own in enumerate(lowest) if not any(_coincide(own, other) for other in lowest[:i])]
    distinct.sort(key=lambda own: (not own.attained, tuple(own.near)))
    parts = [part for part in parts if not (part.doubt and distinct and part.doubted > distinct[0].value)]
    doubts = [part.doubt for part in parts if part.doubt]
    return Optimum(distinct, all(part.complete for part in parts), doubts[0] if doubts else None)
