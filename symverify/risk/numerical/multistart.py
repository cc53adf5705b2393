"""The search in floats: samples at all scales, and an evolution strategy from each that is lower than its neighbours.

The strategy is Beyer and Sendhoff's MA-ES. It uses only the order of the values, so kinks and jumps do not stop it.
"""

import math
from typing import NamedTuple

import numpy as np

from symverify.budget import spend
from symverify.core.no_method import NoMethod
from symverify.numeric.floats import approximate
from symverify.numeric.tape import Array
from symverify.risk.numerical.landscape import Landscape

# Far out, floats often lose all their digits.
FAR = 1e5
# A run goes no further than this, with a formula and with an integral.
_FARTHEST = (1e12, 1e7)
# What a run may yet gain is taken to be at most so many times the spread of its last values.
_PROMISE = 1e4
_GRAPH = 900


class End(NamedTuple):
    """The best point of a run, its height, and how much lower the run might still have gone."""

    point: Array
    height: float
    promise: float
    trial: int
    has_converged: bool = True


def _samples(land: Landscape, count: int, rng: np.random.Generator) -> Array:
    size, (low, high) = len(land.variables), land.box.T
    centres = np.array([[0.0] * size, *[list(map(approximate, hint)) for hint in land.goal.hints]])
    shared = np.choose(
        rng.choice(3, count, p=(0.65, 0.25, 0.1)),
        rng.uniform((-0.5, -3, 3), (1.2, 3, 6 if land.is_costly else 12), (count, 3)).T,
    )
    exponents = np.where(rng.random((count, size)) < 0.15, rng.uniform(-2, 1.5, (count, size)), shared[:, None])
    steps = rng.standard_normal((count, size)) * 10**exponents
    points = centres[rng.integers(len(centres), size=count)] + steps
    # Beyond an end they are mirrored, and near to it they come from all scales.
    for end, inward, is_open in zip(land.box.T, (1, -1), land.is_open.T, strict=True):
        reach = np.where(is_open & (rng.random((count, size)) < 0.15), 1 / abs(steps), abs(steps))
        points = np.where((points - end) * inward < 0, end + inward * reach, points)
    even = low + (high - low) * rng.uniform(-0.04, 1.04, (count, size))
    is_even = (rng.random((count, 1)) < 0.7) | (points < low) | (points > high)
    points = np.where(np.isfinite(high - low) & is_even, even, points)
    if len(lines := land.lines()):
        points[: count // 3] = _on_lines(points[: count // 3], lines, rng)
    points[-len(centres) :] = centres
    return points


def _on_lines(points: Array, lines: Array, rng: np.random.Generator) -> Array:
    """Moved to where a few affine subterms vanish: to a data point, or to the fit through some of them."""
    (count, size), unknowns = points.shape, lines.shape[1] - 1
    spend(count * unknowns * 6)
    picks = lines[rng.integers(len(lines), size=(count, unknowns))] * (rng.random((count, unknowns, 1)) < 0.85)
    start = np.hstack([points, np.zeros((count, unknowns - size))])[:, :, None]
    moved = start - np.linalg.pinv(picks[:, :, :-1]) @ (picks[:, :, :-1] @ start + picks[:, :, -1:])
    blur = rng.standard_normal((count, size)) * rng.choice([0, 1e-6, 0.03, 0.5], (count, 1))
    return moved[:, :size, 0] + blur


def promising(land: Landscape, count: int, runs: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Samples that are lower than those around them, each with the distance to these in every coordinate."""
    points, inside = land.projected(drawn := _samples(land, count, rng))
    if not inside.any():
        return points[:0], points[:0]
    is_plain = ((points == drawn) & (abs(points) < 30)).all(axis=1)[inside]
    heights = land.heights(points := points[inside])
    if np.isnan(heights[is_plain]).sum() > 0.2 * is_plain.sum() or not (heights < math.inf).any():
        place = ", ".join(f"{p:.3g}" for p in points[np.argmax(np.isnan(heights) * (1 + is_plain))])
        raise NoMethod("the risk could not be evaluated at {}: it may be undefined there, or diverge", place)
    _, kept = np.unique(points.round(9), axis=0, return_index=True)
    kept = kept[np.argsort(heights[kept], kind="stable")][: np.count_nonzero(heights[kept] < math.inf)]
    if len(kept) > _GRAPH:
        rest = rng.choice(kept[_GRAPH * 2 // 3 :], _GRAPH // 3, replace=False)
        kept = kept[np.isin(kept, rest) | (np.arange(len(kept)) < _GRAPH * 2 // 3)]
    points, (count, size) = points[kept], points[kept].shape
    spend(count * count // 80 + 2 * len(drawn))
    # Ranks make the distances the same at every scale.
    ranks = np.stack([np.searchsorted(np.sort(column), column) for column in points.T], axis=1).astype(float)
    squares = (ranks**2).sum(axis=1)
    apart = squares[:, None] + squares - 2 * ranks @ ranks.T
    to_lower = np.where(np.tri(count, k=-1, dtype=bool), apart, math.inf).min(axis=1)
    isolation = (apart < to_lower[:, None]).sum(axis=1)
    dips, is_far = np.flatnonzero(isolation > 2 * size + 1), abs(points).max(axis=1) > FAR
    near = dips[~is_far[dips]]
    order = [0, *dips[is_far[dips]][:2], *near[: runs // 2], *near[np.argsort(-isolation[near], kind="stable")]]
    chosen = list(dict.fromkeys(order))[:runs]
    around = points[np.argsort(apart[chosen], axis=1, kind="stable")[:, : 2 * size + 3]]
    spacing = np.median(abs(around - points[chosen][:, None]), axis=1)
    sizes = land.sizes(points[chosen])
    return points[chosen], np.clip(spacing / 2, np.maximum(1e-2 * sizes, 0.7 * land.whole), sizes)


class _Strategy:
    """The state of several runs, each with a mean and a matrix that shapes its steps."""

    def __init__(self, means: Array, spacing: Array, brood: int) -> None:
        size = means.shape[1]
        self.means, self.shapes, self.paths = means.copy(), spacing[:, :, None] * np.eye(size), np.zeros(means.shape)
        weights = math.log(brood / 2 + 0.5) - np.log(np.arange(1, brood // 2 + 1))
        self.weights = weights / weights.sum()
        self.mass = 1 / (self.weights**2).sum()

    def adapt(self, live: Array, elite: Array) -> None:
        """To the best steps of these runs, in order, as they were before they were shaped."""
        size, mass, step = elite.shape[2], self.mass, self.weights @ elite
        fading, rank_one = (mass + 2) / (size + mass + 5), 2 / ((size + 1.3) ** 2 + mass)
        rank_many = min(1 - rank_one, 2 * (mass - 2 + 1 / mass) / ((size + 2) ** 2 + mass))
        identity, usual = np.eye(size), math.sqrt(size) * (1 - 1 / (4 * size) + 1 / (21 * size**2))
        self.means[live] += (self.shapes[live] @ step[:, :, None])[:, :, 0]
        path = self.paths[live] = (1 - fading) * self.paths[live] + math.sqrt(mass * fading * (2 - fading)) * step
        spread = (elite * self.weights[:, None]).transpose(0, 2, 1) @ elite
        change = rank_one * (path[:, :, None] * path[:, None, :] - identity) + rank_many * (spread - identity)
        growth = np.exp(np.minimum(0.8 * fading * (np.linalg.norm(path, axis=1) / usual - 1), 1))
        self.shapes[live] = self.shapes[live] @ (identity + change / 2) * growth[:, None, None]


def descend(land: Landscape, best: Array, spacing: Array, trials: Array, rng: np.random.Generator) -> list[End]:
    """All the runs go on side by side. One that stops finding lower points goes back to its best, in smaller steps."""
    runs, size = best.shape
    brood = 6 + 2 * size + 8 * (not land.is_costly)
    strategy, heights, live, leaders = (
        _Strategy(best, spacing, brood),
        land.heights(best),
        np.arange(runs),
        np.arange(runs),
    )
    promises, idle, calm, history = np.full(runs, math.inf), np.full(runs, math.inf), np.zeros(runs), [heights.copy()]
    crawls, farthest = np.zeros(runs, dtype=bool), np.maximum(_FARTHEST[land.is_costly], 10 * abs(best).max(axis=1))
    for _ in range(150 + 60 * size):
        spend(350 + len(live) * brood * size // 4)
        z, each = rng.standard_normal((len(live), brood, size)), np.arange(len(live))
        drawn = strategy.means[live, None] + z @ strategy.shapes[live].transpose(0, 2, 1)
        points, inside = land.projected(drawn.reshape(-1, size))
        values = np.where(inside, np.fmin(land.heights(points), math.inf), math.inf).reshape(len(live), brood)
        points, reach = points.reshape(drawn.shape), np.sqrt((strategy.shapes[live] ** 2).sum(axis=2))
        # A point that was drawn outside the region also counts for less, the further out it was.
        outside = (((drawn - points) / reach[:, None]) ** 2 * ~land.whole).sum(axis=2)
        ranks = sum((part[:, :, None] > part[:, None, :]).sum(axis=2) * w for part, w in ((values, 1), (outside, 0.7)))
        strategy.adapt(live, z[each[:, None], np.argsort(ranks, axis=1, kind="stable")[:, : brood // 2]])

        lowest = values.argmin(axis=1)
        is_better = values[each, lowest] < heights[live]
        best[live[is_better]] = points[each, lowest][is_better]
        heights[live], idle[live] = np.fmin(heights[live], values[each, lowest]), np.where(is_better, 0, idle[live] + 1)
        back = live[idle[live] > 6 + 2 * size]
        strategy.means[back], strategy.paths[back], idle[back] = best[back], 0, idle[back] - 6
        strategy.shapes[back] *= 0.3

        history.append(heights.copy())
        spread, sizes = np.sort(values, axis=1)[:, brood * 2 // 3] - heights[live], land.sizes(best[live])
        promises[live] = _PROMISE * np.maximum(spread, 0)
        margin = heights[live] - heights[abs(best).max(axis=1) < FAR].min(initial=math.inf)
        # A slow run is judged by what it has gained of late.
        gains = np.fmin(100 * (history[-20:][0] - heights)[live] + 1e-9 * abs(heights[live]), promises[live])
        is_gone = np.maximum(abs(best[live]), land.is_open.any(axis=1) / sizes) > farthest[live, None]
        is_slow = (len(history) > 40 + 10 * size) & (idle[live] < math.inf) & (gains < margin)
        promises[live] = np.where(is_slow, gains, promises[live])
        crawls[live] = is_slow
        calm[live] = np.where((spread <= 1e-9 * abs(heights[live])) | (promises[live] < margin), calm[live] + 1, 0)
        is_over = (
            (calm[live] > 2) | is_gone.any(axis=1) | (reach < np.where(land.whole, 0.05, 1e-9 * sizes)).all(axis=1)
        )
        if land.is_costly:
            # A run that closes in on the point of a lower one would end as that does.
            is_near = (abs(best[live, None] - best) < np.minimum(2 * reach, 2e-2 * sizes)[:, None]).all(axis=2)
            is_near &= (
                (heights < heights[live, None])
                & (reach < 3e-2 * sizes).all(axis=1)[:, None]
                & (leaders == np.arange(runs))
            )
            leaders[live] = np.where(is_near.any(axis=1), is_near.argmax(axis=1), live)
            leaders = leaders[leaders]
        if not len(live := live[~is_over & (leaders[live] == live)]):
            break
    return [
        End(best[i], heights[i], promises[i], trial, not crawls[i])
        for i, trial in zip(leaders[leaders], trials, strict=True)
    ]
